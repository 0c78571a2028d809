import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridsight.serve.chat.pasted import split
from gridsight.table import Table, formats

ROWS = [["Item", "Cost"], ["Rent", "900"], ["Food", "240"]]
TABLES = {
    **{name: formats.write(Table.from_rows(ROWS), name) for name in ("markdown", "html", "latex", "csv")},
    "tabs": "Item\tCost\nRent\t900\nFood\t240",
    "semicolons": "Item;Cost\r\nRent;900\r\nFood;240",
    "spaced": "Item, Cost\nRent, 900\nFood, 240",
    "padded": "Item,  Cost\nRent,   900\nFood,   240",
    "pipes": "Item | Cost\nRent | 900\nFood | 240",
    "psql": "Item | Cost\n-----+-----\nRent |  900\nFood |  240",
    "mysql": "+------+------+\n| Item | Cost |\n+------+------+\n| Rent |  900 |\n| Food |  240 |\n+------+",
    "boxes": "┌──────┬──────┐\n│ Item │ Cost │\n├──────┼──────┤\n│ Rent │  900 │\n│ Food │  240 │\n└──────┘",
    "aligned": "Item    Cost\nRent     900\nFood     240",
    "underlined": "Item  Cost\n----  ----\nRent   900\nFood   240",
    "records": '[{"Item": "Rent", "Cost": 900},\n {"Item": "Food", "Cost": 240}]',
}
QUESTION = "In total, roughly, what is the cost?"


@pytest.mark.parametrize("layout", ["{q}\n{t}", "{t}\n{q}", "{t}\n\n{q}", "{q}\n```\n{t}\n```"])
@pytest.mark.parametrize("name", TABLES)
def test_a_pasted_table_is_parted_from_its_question(name, layout):
    words, ((code, _),) = split(layout.format(q=QUESTION, t=TABLES[name].strip()))

    assert words == QUESTION
    assert formats.parse(code, formats.guess_format(code))[0].rows() == ROWS


def test_a_question_with_as_many_commas_as_a_row_is_no_row():
    assert split(f"{TABLES['csv']}Now, the total?") == ("Now, the total?", [(TABLES["csv"], ".csv")])


def test_a_printed_table_keeps_its_empty_cells_and_its_index():
    drawn, frame = " A | B\n---+---\n   | 1\n x |\n", "   A  B\n0  x  1\n1  y  2\n"

    assert split(drawn)[1] == [("A\tB\r\n\t1\r\nx\t\r\n", ".tsv")]
    assert split(frame)[1] == [("\tA\tB\r\n0\tx\t1\r\n1\ty\t2\r\n", ".tsv")]


def test_thousands_marks_do_not_part_an_aligned_table():
    ((code, _),) = split("Item   Cost\nRent  1,900\nFood  2,400\nFuel  1,100\n")[1]

    assert code.splitlines()[:2] == ["Item\tCost", "Rent\t1,900"]


def test_two_tables_stay_two():
    words, tables = split(f"January:\n{TABLES['csv']}\nFebruary:\n{TABLES['csv']}\nMerge them")

    assert (words, len(tables)) == ("January:\n\nFebruary:\n\nMerge them", 2)


@pytest.mark.parametrize(
    "text",
    [
        "Hello, how are you?\nFine, thanks.\nWell, goodbye.",
        "Roses are red, they say\nViolets are blue, I hear\nSugar is sweet, my dear",
        "Fix this:\nint a = 1;\nint b = 2;\nint c = 3;",
        "Fix this:\n```python\nf(1,2)\ng(3,4)\nh(5,6)\n```",
        "Fix this:\nif x:\n\ta = 1\n\tb = 2\n\tc = 3",
        "What does `ls | wc` do?\nAnd `ps | less`?",
        "What is the <table> tag for?",
        "Fix this:\na = 1  # one\nb = 2  # two\nc = 3  # three",
        "It rained.  We stayed in.\n---\nIt cleared.  We went out.",
        "I earn 1,200 a month\nand spend 1,100 of it",
        "Born on May 4, 1990\nMarried on June 2, 2015\nMoved on July 9, 2020",
    ],
)
def test_prose_and_code_are_not_tables(text):
    assert split(text) == (text, [])


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*'ab1,;|\t-\n\n\r"? ', "```", "<table>", "</table>", '[{"', "\0", "\x85"])))
def test_nothing_but_fences_and_spaces_is_ever_lost(pieces):
    text = "".join(pieces)

    words, tables = split(text)

    kept = words + "".join(code for code, _ in tables)
    assert sorted(filter(str.isalnum, kept)) == sorted(filter(str.isalnum, text))
