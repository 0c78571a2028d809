import io

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from gridsight.errors import InputError
from gridsight.sandbox import run
from gridsight.table import Cell, Table

SALES = Table.from_rows([["Shop", "Units"], ["Ash", "3"], ["Elm", "5"], ["Ash", "4"]])


def result_of(code, table=SALES):
    outcome = run(f"import numpy as np\n{code}", tables={"sales": table})
    assert outcome.error is None
    return outcome.result


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("df['Units'].sum()", [12]),
        ("print(1)\nprint('two', 3.5)\n4", [1, "two", 3.5]),
        ("x = [1]\nprint(x)\nx.append(2)\nprint(x)", [1, 1, 2]),
        ("print('Total:', 12)", [12]),
        ("print('Total:')\nprint(df['Units'].sum())", [12]),
        ("print(f'The total is {3 * 4}.')", [12]),
        ("print(f'Share = {1 / 3:.1f}%')", ["0.3%"]),
        ("print('Best', df['Shop'][1])", ["Elm"]),
        ("print(f'Rate: {0.125:.1%}')", ["12.5%"]),
        ("print(f'{3} of {4}')", ["3 of 4"]),
        ("print('Yes')", ["Yes"]),
        ("for shop, n in [('Ash', 7), ('Elm', 5)]: print(shop, n)", ["Ash", 7, "Elm", 5]),
        ("print(df.head())\nprint(len(df))", [3]),
        ("print(pd.Series(range(500)))", list(range(500))),
        ("print(np.arange(2000).reshape(2, -1))", list(range(2000))),
        ("df[df['Units'] > 3]['Shop']", ["Elm", "Ash"]),
        ("df[df['Units'] > 9]['Shop']", []),
        ("df[['Units']].tail(1)", [4]),
        ("df['Shop'].unique()", ["Ash", "Elm"]),
        ("{10, 9, 'b', 'a'}", [9, 10, "a", "b"]),
        ("{'b': 1, 'a': 2}.keys()", ["b", "a"]),
        ("{'total': 12}", [12]),
        ("np.int8(3), np.float32(0.1), np.True_, False, np.str_('a')", [3, 0.1, True, False, "a"]),
        ("np.nan, pd.NA, pd.NaT, None, -np.inf", [None, None, None, None, "-inf"]),
        ("0.1 + 0.2, 100.1 - 100, 1.1 * 3, 4.35 * 100, 42.0", [0.3, 0.1, 3.3, 435, 42]),
        ("1e12 + 0.25, 1.5e-20, 2**70, 1 / 3", [1000000000000.25, 1.5e-20, 2**70, 0.333333333333333]),
        (
            "pd.Timestamp('2024-03-01'), np.datetime64('2024-03-01T09:30')",
            ["2024-03-01", "2024-03-01 09:30:00"],
        ),
        ("pd.Timestamp('2024-03-01') - pd.Timestamp('2024-02-01')", ["29 days"]),
        ("pd.Timestamp('2024-07-01', tz='Europe/Paris').utcoffset().seconds", [7200]),
        ("table.cell(3, 1)", ["Elm"]),
        ("import sys\nprint('note', file=sys.stderr)\nprint(5)\nsys.exit()\nprint(6)", [5]),
        ("import pprint\npprint.pprint(7)", ["7"]),
        ("print('\\ud800')", ["?"]),
        ("x = 1", None),
        ("", None),
    ],
)
def test_values_are_what_was_printed_or_else_the_last_expression(code, values):
    assert repr(result_of(code)) == repr(values)


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("print(df[df['Units'] > 3])", [["Shop", "Units"], ["Elm", "5"], ["Ash", "4"]]),
        ("print(df)\ndf.loc[0, 'Units'] = 9", SALES.rows()),
        ("df[df['Units'] > 9]", [["Shop", "Units"]]),
        ("df.groupby('Shop')['Units'].mean()", [["Shop", "Units"], ["Ash", "3.5"], ["Elm", "5"]]),
        ("df.groupby('Shop')[['Units']].sum().head(1)", [["Shop", "Units"], ["Ash", "7"]]),
        (
            "df.groupby('Shop').agg({'Units': ['min', 'max']})",
            [["Shop", "Units min", "Units max"], ["Ash", "3", "4"], ["Elm", "5", "5"]],
        ),
        ("df.groupby('Shop')['Shop'].count()", [["Shop", "Shop"], ["Ash", "2"], ["Elm", "1"]]),
        ("{'Ash': [3, 4], 'Elm': 5}", [["key", "value"], ["Ash", "3, 4"], ["Elm", "5"]]),
        ("print(f'Rows:\\n{df}')", SALES.rows()),
        (
            "pd.DataFrame({'a': pd.to_datetime(['2024-03-01', None]), 'b': np.float32([0.1, 0.1])})",
            [["a", "b"], ["2024-03-01", "0.1"], ["", "0.1"]],
        ),
        ("df.to_dict('records')", SALES.rows()),
        ("rows_where('Shop', '==', 'Elm')", [["Shop", "Units"], ["Elm", "5"]]),
        (
            "pd.DataFrame({'a': [0.1 + 0.2, None], 'b': ['x', None], 'c': pd.array([1, None])})",
            [["a", "b", "c"], ["0.3", "x", "1"], ["", "", ""]],
        ),
    ],
)
def test_frames_and_labelled_values_are_tables(code, rows):
    assert result_of(code).rows() == rows


def test_a_helper_gives_the_cells_own_text_and_records_it():
    rates = Table.from_rows([["Loan", "Rate"], ["Car", "12.5%"], ["Home", "4%"]])

    outcome = run("rows_where('Loan', '==', 'Car')['Rate']", tables={"rates": rates})

    assert outcome.result == ["12.5%"]
    assert outcome.cells_read == {("rates", 2, 1), ("rates", 2, 2)}


def test_a_printed_million_row_table_comes_back_whole():
    numbers = pa.concat_arrays([pa.array(["n"]), pa.array(np.arange(1_000_000)).cast(pa.string())])
    table = Table((numbers.cast(pa.large_string()),))

    assert result_of("print(df)", table) == table


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.lists(st.text(max_size=5), min_size=2, max_size=2), min_size=1, max_size=4))
def test_any_table_survives_the_trip_there_and_back(rows):
    whole = Table.from_rows([["skipped", "row"], *rows])
    table = Table(tuple(column[1:] for column in whole.columns), title="Título")

    assert result_of("table", table) == table


def test_merged_cells_survive_the_trip():
    table = Table.from_cells([Cell("Year", 1, 1, 1, 2), Cell("1", 2, 1), Cell("2", 2, 2)])

    assert result_of("table", table) == table


def test_files_are_in_the_working_directory():
    outcome = run(
        "n = pd.read_csv('data.csv')['a'].sum()\nprint('Sum:', n, f'So it is {n}.')",
        files={"data.csv": b"a\n1\n2\n"},
    )

    assert (outcome.result, outcome.stdout) == ([3, 3], "Sum: 3 So it is 3.\n")


@pytest.mark.parametrize("name", ["../data.csv", "/data.csv", "..", ""])
def test_a_file_name_with_a_folder_is_refused(name):
    with pytest.raises(InputError, match="no folder"):
        run("1", files={name: b""})


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("print(1)\ndf['Cost']", "KeyError: 'Cost' (line 2)"),
        ("def f():\n    return 1 / 0\nf()", "ZeroDivisionError: division by zero (line 2)"),
        ("x = 1\ny = (", "SyntaxError: '(' was never closed (line 2)"),
        ("raise ValueError('a\\n\\x1b[2Jb')", "ValueError: a [2Jb (line 1)"),
        ("raise SystemExit('no such row')", "SystemExit: no such row (line 1)"),
        (
            "df.groupby('Shop')",
            "TypeError: The result is a DataFrameGroupBy object. Print a value or a table.",
        ),
        ("print(df['Units'].sum)", "TypeError: The result is a method object. Print a value or a table."),
        ("input()", "EOFError: EOF when reading a line (line 1)"),
    ],
)
def test_an_error_is_one_line_with_the_programs_line_number(code, error):
    outcome = run(code, tables={"sales": SALES})

    assert (outcome.result, outcome.error) == (None, error)


def test_a_long_error_is_shortened_but_keeps_its_line_number():
    error = run("raise ValueError('x' * 100_000)").error

    assert len(error) <= 400
    assert error.endswith("(line 1)")


def chart_of(code):
    return Image.open(io.BytesIO(result_of(f"import matplotlib.pyplot as plt\n{code}"))).convert("RGB")


def has_red(chart):
    return (255, 0, 0) in {colour for _, colour in chart.getcolors(100_000)}


@pytest.mark.parametrize("ending", ["", "plt.show()", "plt.close()", "plt.savefig('a.pdf'); plt.clf()"])
def test_a_chart_comes_back_however_the_program_ends(ending):
    chart = chart_of(f"df.plot.bar(x='Shop', color='#ff0000', title='Units')\n{ending}")

    assert has_red(chart)


def test_a_figure_made_without_pyplot_is_a_chart():
    chart = chart_of("figure = plt.Figure()\nfigure.subplots().bar([0], [1], color='#ff0000')\nfigure")

    assert has_red(chart)


def test_what_is_drawn_after_saving_is_in_the_chart():
    chart = chart_of("plt.plot([1, 2])\nplt.savefig('a.png')\nplt.bar([0], [1], color='#ff0000')")

    assert has_red(chart)


def test_several_charts_share_one_picture_and_empty_figures_are_left_out():
    one = chart_of("plt.figure()\nplt.figure()\nplt.plot([1, 2])")
    two = chart_of("for _ in range(2):\n    plt.plot([1, 2])\n    plt.show()")

    assert two.size == (one.width, 2 * one.height)
    assert result_of("import matplotlib.pyplot as plt\nplt.subplots()\nprint(1)") == [1]
