from dataclasses import replace

import pytest
from PIL import Image

from gridsight.models import Reply
from gridsight.solve import Problem, solve
from gridsight.table import Box, Document, Table, formats

TOWNS = Table.from_rows([["Town", "Pop", "Rate"], ["Ash", "68", "12.5%"], ["Elm", "91", "3%"]])
STOCK = Table.from_rows([["Part", "Qty"], ["Bolts", "35"], ["Nuts", "12"]])
ONES = Table.from_rows([["Note", "n"], *[["nothing much to say about this row", "1"]] * 500])
PICTURE = Image.new("RGB", (8, 8))


def about(*tables, question="How many?", name="file.csv", text="", **more):
    return Problem(question, [Document(tables, text, name)], **more)


def tagged(code="", answer=""):
    return f"<reason>Look it up.</reason><code>{code}</code><answer>{answer}</answer>"


def places(answer):
    return [(cell.table, cell.row, cell.column) for cell in answer.evidence]


def test_program_result_is_the_answer_with_the_cells_that_it_read(scripted):
    table = replace(TOWNS, boxes={(2, 3): Box(1, 2, 3, 4)})

    answer = solve(about(table), scripted(tagged('print(value("Ash", "Rate"))', "12.5%")))

    assert answer.to_dict() == {
        "answer": ["12.5%"],
        "basis": "code",
        "confident": True,
        "reason": "Look it up.",
        "code": 'print(value("Ash", "Rate"))',
        "evidence": [
            {"table": "file", "row": 2, "column": 1, "box": None, "text": "Ash"},
            {"table": "file", "row": 2, "column": 3, "box": [1, 2, 3, 4], "text": "12.5%"},
        ],
        "method": "grounded",
        "model": "scripted",
        "computed": "the Rate of Ash",
        "summary": "",
        "alternatives": [],
    }


def test_program_wins_over_the_written_answer_and_the_clash_is_told(scripted):
    answer = solve(about(TOWNS), scripted(tagged("df.Pop.sum()", "160")))

    assert (answer.answer, answer.basis, answer.confident) == (["159"], "code", False)
    assert "160" in answer.reason


def test_evidence_of_pandas_is_the_result_cell_and_the_columns_named(scripted):
    answer = solve(about(TOWNS), scripted(tagged('df.loc[df.Pop.idxmax(), "Town"]', "Elm")))

    assert places(answer) == [("file", 3, 1), ("file", 2, 1), ("file", 2, 2), ("file", 3, 2)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("df.Pop.sum() / 7", ["22.7143"]),
        ("df.Pop.min() / 7e6", ["0.000009714"]),
        ("df.Pop.min() + 0.123456", ["68.123456"]),
        ("df.Pop.min() > 70", ["no"]),
        ("df.Pop.min() * 0", ["0"]),
        ("df.Town", ["Ash", "Elm"]),
    ],
)
def test_values_are_written_as_people_read_them(scripted, code, expected):
    assert solve(about(TOWNS), scripted(tagged(code))).answer == expected


def test_failed_program_is_repaired_once_with_its_error(scripted):
    model = scripted(tagged('df["People"].sum()'), tagged('df["Pop"].sum()'))

    answer = solve(about(TOWNS), model)

    assert (answer.answer, answer.confident) == (["159"], True)
    assert "KeyError: 'People'" in model.requests[1].messages[-1].text


def test_written_answer_stands_in_for_a_program_that_fails_twice(scripted):
    model = scripted(tagged("1 / 0", '["Ash", "Elm"]'))

    answer = solve(about(TOWNS), model)

    assert (answer.answer, answer.basis, answer.confident) == (["Ash", "Elm"], "text", False)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I like tables.",
        tagged(answer="Cannot tell."),
        tagged("df[df.Pop > 99].Town"),
        tagged("df[df.Pop > 99].Pop.max()"),
        Reply("<reason>Add.</reason><code>print(df.Pop[0])", finished=False),
    ],
)
def test_no_usable_result_is_cannot_tell(scripted, reply):
    answer = solve(about(TOWNS), scripted(reply))

    assert (answer.answer, answer.confident) == ([], False)
    assert answer.reason
    assert str(answer).startswith("Cannot tell.")


def test_typed_in_result_is_not_confident(scripted):
    answer = solve(about(TOWNS), scripted(tagged("print(159)", "159")))

    assert (answer.answer, answer.confident) == (["159"], False)


def test_doubtful_cell_matters_only_when_it_was_used(scripted):
    problem = about(replace(TOWNS, confidence={(2, 2): 0.5, (3, 2): 0.99}))

    doubted = solve(problem, scripted(tagged('value("Ash", "Pop")')))

    assert not doubted.confident
    assert "68 (row 2, column 2)" in doubted.reason
    assert solve(problem, scripted(tagged('value("Elm", "Pop")'))).confident


REBUILDS = [
    'df = pd.DataFrame({"n": [1, 1, 1, 1, 1]})\nprint(df.n.sum())',
    'print(df.head())\ndf = pd.DataFrame([["", 1]] * 5, columns=df.columns)\nprint(df.n.sum())',
    'import io\ndata = pd.read_csv(io.StringIO("n\\n1\\n1\\n1\\n1\\n1"))\nprint(data.n.sum())',
    'def main():\n    df = pd.DataFrame({"n": [1] * 5})\n    print(df.n.sum())\nmain()',
    "total = 0\nfor n in [1, 1, 1, 1, 1]:\n    total += n\nprint(total)",
]


@pytest.mark.parametrize("code", REBUILDS)
def test_frame_rebuilt_from_the_preview_never_gives_the_total(scripted, code):
    assert solve(about(ONES), scripted(tagged(code, "5"))).answer == []
    assert solve(about(ONES), scripted(tagged(code, "5"), tagged("df.n.sum()", "5"))).answer == ["500"]


@pytest.mark.parametrize(
    "code",
    [
        "def add():\n    return df.n.sum()\nprint(add())",
        "ones = []\nfor n in df.n:\n    ones.append(n)\nprint(sum(ones))",
        "try:\n    s = total('n')\nexcept ValueError:\n    s = 0\nprint(s)",
        "df = df[df.n > 0]\nif True:\n    print(len(df))",
        "out = {}\nout['n'] = df.n.sum()\nout['n']",
    ],
)
def test_programs_that_reach_the_table_by_other_roads_are_trusted(scripted, code):
    answer = solve(about(ONES), scripted(tagged(code)))

    assert (answer.answer, answer.confident) == (["500"], True)


def test_big_table_is_previewed_by_the_rows_that_the_question_meets(scripted):
    rows = [[f"Order {n} came on time and in good shape, as it has done on every day"] for n in range(2000)]
    rows[172] = ["The parcel came damaged"]
    model = scripted(tagged(answer="yes"))

    answer = solve(about(Table.from_rows([["Review"], *rows]), question="Any damage reported?"), model)

    request = model.requests[0].messages[-1].text
    assert "The parcel came damaged" in request
    assert " 173" in request
    assert len(request) < model.context_tokens
    assert "only some of the rows" in answer.reason


def test_long_text_is_cut_to_the_passages_that_matter_and_the_user_is_told(scripted):
    model = scripted(tagged(answer="1850"))
    text = "It rained all week. " * 2000 + "Ash was founded in 1850."

    answer = solve(about(TOWNS, question="When was Ash founded?", text=text), model)

    assert "founded in 1850" in model.requests[0].messages[-1].text
    assert "passages" in answer.notes[0]


def test_tables_of_several_files_can_be_joined(scripted):
    prices = Table.from_rows([["Part", "Price"], ["Nuts", "2"]])
    problem = Problem("Join them", [Document((STOCK,), name="a.csv"), Document((prices,), name="a.html")])

    answer = solve(problem, scripted(tagged('use("a").merge(use("a 2"))')))

    assert answer.table.rows() == [["Part", "Qty", "Price"], ["Nuts", "12", "2"]]
    assert {cell.table for cell in answer.evidence} <= {"a", "a 2"}


def test_answer_takes_the_words_of_its_choice(scripted):
    model = scripted(tagged("df.Pop.min() > 70"))

    assert solve(about(TOWNS, choices=["True", "False"]), model).answer == ["False"]
    assert not solve(about(TOWNS, choices=["Ash", "Elm"]), model).confident


def test_fixed_part_of_the_small_prompt_is_the_same_for_every_table(scripted):
    model = scripted("count()", is_small=True)

    solve(about(TOWNS), model)
    solve(about(STOCK, question="Count the parts"), model)

    first, second = model.requests
    assert first.messages[: first.fixed_messages] == second.messages[:-1]


def test_vision_program_carries_its_own_data_and_its_literals_are_the_evidence(scripted):
    model = scripted(tagged('pop = {"Ash": 68, "Oak": 7}\nprint(sum(pop.values()))', "75"), sees_images=True)

    answer = solve(about(TOWNS, images=[PICTURE]), model, "vision")

    assert (answer.answer, answer.confident) == (["75"], True)
    assert [(cell.text, cell.row) for cell in answer.evidence] == [
        ("Ash", 2),
        ("68", 2),
        ("Oak", None),
        ("7", None),
    ]
    assert model.requests[0].messages[-1].images == (PICTURE,)


def test_vision_program_sees_no_table_and_earns_no_trust_by_echoing(scripted):
    problem = about(TOWNS, images=[PICTURE])

    assert solve(problem, scripted(tagged("df.Pop.sum()"), sees_images=True), "vision").answer == []
    assert not solve(
        problem, scripted(tagged("x = 75\nprint(x)", "75"), sees_images=True), "vision"
    ).confident


def test_document_method_answers_with_the_closing_sentence(scripted):
    model = scripted("Ash has 68 and Elm has 91. Therefore, Elm is larger.")

    answer = solve(about(TOWNS, text="A census."), model, "document")

    assert (answer.answer, answer.basis) == (["Elm is larger."], "text")
    assert (
        "A census.\n\n### [Table]\n```\nTown,Pop,Rate\nAsh,68,12.5%\n" in model.requests[0].messages[0].text
    )


def test_spreadsheet_method_shows_ten_rows_and_runs_on_all(scripted):
    model = scripted("import pandas as pd\nprint(pd.read_csv('data.csv')['n'].sum())")

    answer = solve(about(ONES), model, "spreadsheet")

    assert (answer.answer, answer.confident) == (["500"], True)
    assert model.requests[0].messages[0].text.count("nothing much") == 10


def test_spreadsheet_method_takes_two_files(scripted):
    model = scripted(
        "```python\nprint(len(pd.read_csv('data1.csv')) + pd.read_csv('data2.csv').Qty.sum())\n```"
    )

    assert solve(about(TOWNS, STOCK), model, "spreadsheet").answer == ["49"]


@pytest.mark.parametrize(
    ("problem", "traits", "method"),
    [
        (about(TOWNS, images=[PICTURE]), {}, "grounded"),
        (about(TOWNS, images=[PICTURE]), {"sees_images": True}, "grounded"),
        (Problem("How many?", images=[PICTURE]), {"sees_images": True}, "vision"),
        (about(TOWNS, images=[PICTURE]), {"sees_images": True, "trained_method": "vision"}, "vision"),
        (about(TOWNS), {"name": "RUCKBReasoning/TableLLM-8b"}, "spreadsheet"),
        (about(TOWNS, name="report.html"), {"trained_method": "spreadsheet"}, "document"),
    ],
)
def test_auto_suits_the_method_to_the_model_and_the_files(scripted, problem, traits, method):
    model = scripted(tagged(answer="2"), **traits)

    assert solve(problem, model).method == method
    assert bool(model.requests[0].messages[-1].images) == model.sees_images


def test_answer_in_a_notebook_keeps_markup_as_text(scripted):
    table = Table.from_rows([["Name"], ["<script>alert(1)</script>"]])

    page = solve(about(table), scripted(tagged("df.Name[0]")))._repr_html_()

    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def sizes(*cells):
    return about(Table.from_rows([["Name", "Size"], *([f"n{i}", cell] for i, cell in enumerate(cells))]))


@pytest.mark.parametrize(
    ("cells", "code", "cause"),
    [
        (["1.084", "330", "3.645"], 'row_with_highest("Size")["Name"]', "decimal point"),
        (["1.084", "closed", "330"], 'total("Size")', "decimal point"),
        (["0.5", "40%"], 'row_with_highest("Size")["Name"]', "mixes percentages"),
        (["900 MB", "1.2 GB"], "df.Size.max()", "mixes GB and MB"),
        (["01/02/2024", "02/01/2024"], "pd.to_datetime(df.Size).max()", "day or the month"),
        (["9"] * 2500 + ["100", "5-7"], "df.Size.max()", "'5-7'"),
    ],
)
def test_result_over_a_column_of_unsettled_reading_is_not_confident(scripted, cells, code, cause):
    answer = solve(sizes(*cells), scripted(tagged(code)))

    assert (answer.basis, answer.confident, answer.notes) == ("code", False, ())
    assert cause in answer.reason


@pytest.mark.parametrize(("team", "confident"), [("Red", False), ("Blue", True)])
def test_group_named_only_on_its_first_row_is_not_summed_with_confidence(scripted, team, confident):
    rows = [["Team", "Name", "Goals"], ["Red", "Ann", "1"], ["", "Bo", "2"], ["Blue", "Cy", "4"]]
    code = f'total("Goals", rows_where("Team", "==", "{team}"))'

    assert solve(about(Table.from_rows(rows)), scripted(tagged(code))).confident == confident


def test_look_up_in_an_unsettled_column_and_a_sum_past_a_word_stay_confident(scripted):
    assert solve(sizes("1.084", "330"), scripted(tagged('value("n0", "Size")'))).confident
    assert solve(sizes("4", "DNF", "6"), scripted(tagged('total("Size")'))).confident


def test_capable_model_is_told_which_columns_are_not_parsed(scripted):
    model = scripted(tagged("len(df)"))

    solve(about(Table.from_rows([["Lap", "Time"], ["1", "59:10"], ["2", "9:59"]])), model)

    assert "stay text: Time\n" in model.requests[0].messages[-1].text


def test_spreadsheet_program_gets_the_value_of_european_numbers(scripted):
    table = Table.from_rows([["Town", "Qty", "Price"], ["Ash", "1.200", "1,5"], ["Elm", "950", ""]])
    model = scripted("d = pd.read_csv('data.csv')\nprint(d.Qty.sum(), d.Price.sum())")

    assert solve(about(table), model, "spreadsheet").answer == ["2150", "1.5"]
    assert "Ash,1200,1.5" in model.requests[0].messages[0].text


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (tagged('df["x"]'), "The program failed with KeyError: 'x'."),
        (tagged("x = 1", "7"), "The program gave no result. The answer is the model's own word."),
        ("I may\nnot say.", 'The reply holds neither a program nor an answer. It reads: "I may not say."'),
    ],
)
def test_failure_is_told_in_sentences(scripted, reply, reason):
    assert solve(about(TOWNS), scripted(reply)).reason == reason


def test_whole_column_of_evidence_is_listed_by_its_rows_without_the_totals(scripted):
    rows = [["Item", "Cost"], ["a", "1"], ["b", "2"], ["Subtotal", "3"], ["c", "4"], ["d", "6"]]
    model = scripted(tagged("df.Cost.sum()"))

    assert solve(about(Table.from_rows(rows)), model).list_cells() == "Cost (rows 2-3, 5-6)"


def test_cut_evidence_says_so_and_names_its_table_among_several(scripted):
    many = solve(sizes(*["1"] * 2500), scripted(tagged("df.Size.sum()")))
    second = solve(about(TOWNS, STOCK), scripted(tagged('use("file 2")\ncell_at(2, 2)')))

    assert many.list_cells() == "Size (rows 2-2001); and more"
    assert second.list_cells() == "file 2: 35 (row 2, column 2)"


@pytest.mark.parametrize(
    ("cells", "total", "confident"),
    [
        ("1.084 330", "1414", False),
        ("1,250 3", "4.25", False),
        ("1.084 2.5", "3.584", True),
        ("1 2", "3", True),
    ],
)
def test_semicolons_suggest_a_decimal_comma(scripted, cells, total, confident):
    table = formats.parse("Town;n\nAsh;{}\nElm;{}\n".format(*cells.split()), "csv")[0]

    answer = solve(about(table), scripted(tagged('total("n")')))

    assert (answer.answer, answer.confident) == ([total], confident)


def test_written_answer_that_the_program_contradicts_is_an_alternative(scripted):
    answer = solve(about(TOWNS), scripted(tagged('print(total("Pop"))', "160")))

    assert (answer.answer, [other.answer for other in answer.alternatives]) == (["159"], [["160"]])


@pytest.mark.parametrize(("seen", "alternatives"), [("68", []), ("63", [["63"]])])
def test_doubtful_cell_is_checked_against_what_a_vision_model_sees(scripted, seen, alternatives):
    model = scripted(tagged('print(value("Ash", "Pop"))'), tagged(answer=seen), sees_images=True)

    answer = solve(about(replace(TOWNS, confidence={(2, 2): 0.5}), images=[PICTURE]), model)

    assert (answer.answer, answer.confident, len(model.requests)) == (["68"], False, 2)
    assert [other.answer for other in answer.alternatives] == alternatives


def test_typed_in_copy_of_a_table_that_the_model_saw_whole_is_no_answer(scripted):
    ones = Table.from_rows([["n"], *[["1"]] * 500])
    model = scripted(tagged('df = pd.DataFrame({"n": [1, 1, 1, 1, 1]})\nprint(df.n.sum())'))

    assert solve(about(ones), model).answer == []
