"""Tables that programs give: edits, merges and the results of queries."""

import pytest

from gridsight.solve import METHODS, Audience, Conversation, Problem, rerun, solve
from gridsight.table import Document, Table

ROWS = [
    ["Item", "Code", "Kind", "Cost", "Tax"],
    ["Rent", "007", "home", "$1,900.00", "0%"],
    ["Food", "012", "home", "$240.50", "7.5%"],
    ["Bus", "003", "travel", "$60.00", "19%"],
    ["Total", "", "", "$2,200.50", ""],
]
COSTS = Document((Table.from_rows(ROWS),), name="costs.csv")
SHOPS = Document(
    (Table.from_rows([["Item", "Shop"], ["Food", "Market"], ["Tea", "Cafe"]]),), name="shops.csv"
)


def run(request, code, *documents):
    return rerun(Problem(request, documents or [COSTS]), code)


@pytest.mark.parametrize("request_", ["Set the cost of Bus to 75", "Setze die Kosten von Bus auf 75"])
def test_edit_by_pandas_keeps_the_text_and_the_total_and_says_what_changed(request_):
    answer = run(request_, 'df.loc[df.Item == "Bus", "Cost"] = 75\nprint(df)')

    assert answer.table.rows() == [
        *ROWS[:3],
        ["Bus", "003", "travel", "$75.00", "19%"],
        ["Total", "", "", "$2,215.50", ""],
    ]
    assert (answer.edited, answer.summary) == ("costs", "1 cell changed in Cost.")


def test_query_keeps_units_and_is_no_edit():
    answer = run("Which rows cost over 100?", "df[df.Cost > 100]")

    assert (answer.table.rows(), answer.edited, answer.summary) == (ROWS[:3], None, "")


@pytest.mark.parametrize(("how", "home"), [("sum", "$2,140.50"), ("count", "2")])
def test_sums_by_group_keep_their_unit_and_counts_get_none(how, home):
    assert run("By kind?", f'df.groupby("Kind").Cost.{how}()').table.rows()[1] == ["home", home]


def test_edit_that_loses_rows_is_doubted():
    answer = run("Double the costs", "df.loc[0, 'Cost'] *= 2\nprint(df[:2])")

    assert (answer.confident, answer.reason) == (False, "The result has lost rows, which was not asked for.")


def test_merge_by_pandas_counts_the_rows_with_no_partner():
    answer = run("Merge them", 'df.merge(use("shops"), how="left")', COSTS, SHOPS)

    assert answer.summary == "Rows with no partner: 2 of 3 in costs (kept); 1 of 2 in shops (left out)."
    assert (answer.table.rows()[2], answer.merged) == ([*ROWS[2], "Market"], ("costs", "shops"))


def test_steps_of_a_program_build_on_one_another_and_are_put_into_words():
    code = 'merge("costs", "shops", how="left")\nkeep_rows(rows_where("Cost", "<", 500))\nsort_rows("Cost")'

    answer = run("Merge them", code, COSTS, SHOPS)

    assert [row[0] for row in answer.table.rows()] == ["Item", "Bus", "Food"]
    assert answer.computed == (
        "merge costs with shops, keeping all rows of the first; "
        "then keep only the rows where Cost is under 500; then sort by Cost, ascending"
    )


def test_conversation_builds_on_edits_and_merges_and_can_take_them_back():
    talk = Conversation(Problem("?", [COSTS, SHOPS]))
    for request, code in [("Delete Rent", 'delete_rows("Rent")'), ("Merge", 'merge("costs", "shops")')]:
        talk.record(request, rerun(talk.ask(request), code))

    assert rerun(talk.ask("Which?"), 'df["Item"]').answer == ["Food", "Bus", "Tea"]
    assert talk.undo()
    assert rerun(talk.ask("Which?"), 'df["Item"]').answer == ["Food", "Bus"]


def test_released_tablellm_gets_its_layout_and_its_bare_program_edits_the_table(scripted):
    program = "import pandas as pd\n\ndf = pd.read_csv('data.csv')\ndf = df[df['Item'] != 'Bus']\nprint(df)"
    model = scripted(f" {program}", name="RUCKBReasoning/TableLLM-8b")

    answer = solve(Problem("Delete the bus.", [COSTS]), model)

    (message,) = model.requests[0].messages
    assert message.text.startswith(
        "Below are the first few lines of a CSV file. You need to write a Python program to solve the "
        "provided question.\n\nHeader and first few lines of CSV file:\nItem,Code,Kind,Cost,Tax\nRent,"
    )
    assert message.text.endswith("\n\nQuestion: Delete the bus.")
    assert answer.table.rows() == [*ROWS[:3], ["Total", "", "", "$2,140.50", ""]]
    assert answer.summary == "1 row removed."


def test_released_tablellm_gets_the_closest_of_many_sheets(scripted):
    book = Document((*SHOPS.tables, *SHOPS.tables, *COSTS.tables), name="book.xlsx")
    model = scripted("import pandas as pd\nprint(len(pd.read_csv('data.csv')))", name="TableLLM-8b")

    answer = solve(Problem("How many costs have a tax?", [book]), model)

    assert (answer.answer, answer.notes) == (
        ["3"],
        ("The model saw the table closest to the question, of 3.",),
    )


@pytest.mark.parametrize("method", ["grounded", "document"])
@pytest.mark.parametrize("stop", [". ", " "])
def test_long_document_gives_the_passage_and_the_table_that_matter_and_says_so(method, stop):
    filler = [f"The report of the year covers the cost of item {number}" for number in range(2000)]
    text = stop.join([*filler, "The warranty was extended", "It now lasts 36 months", *filler])
    others = [Table.from_rows([["Part", "Size"], *[[f"p{n}", "1"]] * 200]) for n in range(30)]
    problem = Problem(
        "What does the report say of the warranty for the Bus?", [Document((*others, *COSTS.tables), text)]
    )

    prompt = METHODS[method].prompt(problem, Audience())

    assert all(words in prompt.messages[-1].text for words in ("36 months", "Bus,003"))
    assert ["closest to the question" in note for note in prompt.notes] == [True, True]
