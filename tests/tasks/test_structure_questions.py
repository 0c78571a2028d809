import random
import re
from dataclasses import replace

from gridsight.table import Cell, Table
from gridsight.tasks.structure import structure_questions

SALES = Table.from_cells(
    [
        Cell("Region", 1, 1, row_span=2),
        Cell("2024", 1, 2, column_span=2),
        *(Cell("H1", 2, 2), Cell("H2", 2, 3)),
        *(Cell("East", 3, 1), Cell("7", 3, 2), Cell("7", 3, 3)),
        *(Cell("EAST", 4, 1), Cell("", 4, 2), Cell("9", 4, 3)),
    ],
    header_rows=2,
)
GRID = [["Region", "2024", "2024"], ["Region", "H1", "H2"], ["East", "7", "7"], ["EAST", "", "9"]]


def asked(task):
    questions = [
        q for seed in range(60) for q in structure_questions(SALES, random.Random(seed)) if q.task == task
    ]
    assert len(questions) == 60
    assert len({question.question for question in questions}) >= 5
    return questions


def numbers(question):
    """Those in the question itself, without the closing sentence on how to count."""
    return [int(number) for number in re.findall(r"\d+", re.split(r"[.?] ", question.question)[0])]


def test_size_counts_headers():
    assert {tuple(question.answers) for question in asked("TSD")} == {("4", "3")}


def test_cells_are_those_at_the_positions_asked():
    for question in asked("TCE"):
        places = numbers(question)
        assert question.answers == [
            GRID[r - 1][c - 1] for r, c in zip(places[::2], places[1::2], strict=True)
        ]


def test_only_text_with_one_position_is_to_be_located():
    places = {"H1": "(2, 2)", "H2": "(2, 3)", "9": "(4, 3)"}
    for question in asked("TCL"):
        assert question.answers == [places[text] for text in re.findall(r'"(.*?)"', question.question)]


def test_merged_regions_are_listed_or_none():
    assert {tuple(question.answers) for question in asked("MCD")} == {
        ("(1, 1) to (2, 1)", "(1, 2) to (1, 3)")
    }
    plain = structure_questions(Table.from_rows(GRID), random.Random(0))
    assert [question.answers for question in plain if question.task == "MCD"] == [["none"]]


def test_a_row_or_column_is_given_whole():
    for question in asked("RCE"):
        [number] = numbers(question)
        is_row = "row" in re.split(r"[.?] ", question.question)[0]
        assert question.answers == (GRID[number - 1] if is_row else [row[number - 1] for row in GRID])


def test_a_question_states_each_convention_that_its_gold_follows():
    assert all("Repeat a merged cell" in question.question for question in asked("RCE"))
    for question in asked("TCE") + asked("TCL"):
        assert ("in that order" in question.question) == (len(question.answers) > 1)
    for title in ("", "Sales"):
        questions = structure_questions(replace(SALES, title=title), random.Random(0))
        assert questions[0].answers == ["4", "3"]
        assert {"is not a row" in question.question for question in questions} == {bool(title)}


def test_an_empty_table_is_asked_only_about_its_shape():
    questions = structure_questions(Table.from_rows([["", ""]]), random.Random(0))

    assert [question.task for question in questions] == ["TSD", "MCD"]
