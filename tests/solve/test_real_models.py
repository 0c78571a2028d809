"""Real engines. These models are too small to be right, so these check what holds whatever they say."""

import pytest
import tiny_models
from llguidance import LLMatcher, LLTokenizer
from PIL import Image, ImageDraw

import gridsight
from gridsight import sandbox
from gridsight.models import Reply, open_model
from gridsight.solve import Audience, Problem, solve
from gridsight.solve.methods.guided import Guided
from gridsight.table import Document, Table

CREW = Table.from_rows(
    [
        ["Name", "Role", "Trips", 'Pay "net"\\day'],
        ["Ines Okafor", "pilot", "31", "$1,200"],
        ["Jörg Lind", "cook", "12", "$800"],
        ["Mei Tan", "pilot", "7", "$950"],
    ]
)


def allows(question, program, *tables, after=None):
    problem = Problem(question, [Document(tables or (CREW,), name="crew.csv")])
    prompt = Guided().prompt(problem, Audience())
    lark = Guided().rival_grammar(prompt, Reply(after, logprob=-20)) if after else prompt.grammar
    grammar = LLMatcher.grammar_from_lark(lark)
    tokenizer = LLTokenizer("byte")
    matcher = LLMatcher(tokenizer, grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(tokenizer.tokenize_str(program)) and matcher.is_accepting()


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("How many trips has Lind made?", 'value("Jörg Lind", "Trips")'),
        ("How many trips has Lind made?", 'value("Lind", "Trips")'),
        ("How many trips has Novak made?", 'value("Novak", "Trips")'),
        ("How tall is Lind?", "cannot tell"),
        ("Who earns over $1.1k?", 'rows_where("Pay \\"net\\"\\\\day", ">", 1100)["Name"]'),
        ("Which pilot flew least?", 'row_with_lowest("Trips", rows_where("Role", "==", "pilot"))["Name"]'),
        (
            "Who, besides the cook, flew least?",
            'row_with_lowest("Trips", rows_where("Role", "!=", "cook"))["Name"]',
        ),
        ("How many flew more than Tan?", 'count(rows_where("Trips", ">", value("Tan", "Trips")))'),
        ("What share of trips are Tan's?", 'percent_of(value("Mei Tan", "Trips"), total("Trips"))'),
        ("Who has no trips?", 'rows_where("Trips", "==", 0)["Name"]'),
        ("Who flew second most?", 'row_with_highest("Trips", place=2)["Name"]'),
        ("What is in the third row, column 2?", "cell_at(3, 2)"),
    ],
)
def test_grammar_allows_the_right_program(question, program):
    assert allows(question, program)


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Who flew most?", 'row_with_highest("Flights")["Name"]'),
        ("Who flew most?", 'row_with_highest("Role")["Name"]'),
        ("Who flew over 10 times?", 'rows_where("Trips", ">", 11)["Name"]'),
        ("How many trips did pilots make?", 'total("Trips")'),
        ("How many trips did pilots make?", 'count(rows_where("Role", "==", "pilot"))'),
        ("Who flew most?", 'highest("Trips")'),
        ("Which role flew most?", 'row_with_highest("Trips")["Name"]'),
        ("Who flew in Q1?", 'rows_where("Trips", "==", 1)["Name"]'),
        ("Who flew least?", 'rows_where("Trips", "<", 0)["Name"]'),
        ("What is 2 and 3?", "2 + 3"),
        ("Who?", "__import__('os')"),
    ],
)
def test_grammar_refuses_made_up_names_and_numbers_and_ignored_conditions(question, program):
    assert not allows(question, program)


def test_grammar_for_a_second_start_bars_the_first_word_of_the_first():
    assert allows("Who is last?", 'last_row()["Name"]', after='row_with_lowest("Trips")["Name"]')
    assert not allows(
        "Who is last?", 'row_with_highest("Trips")["Name"]', after='row_with_lowest("Trips")["Name"]'
    )


def test_second_start_after_a_filter_may_still_pass_one_to_another_call():
    question, pilots = "Which pilot flew least?", 'rows_where("Role", "==", "pilot")'

    assert allows(question, f'row_with_lowest("Trips", {pilots})["Name"]', after=f'{pilots}["Name"]')
    assert not allows(question, f'{pilots}["Role"]', after=f'{pilots}["Name"]')


def test_grammar_lets_the_model_choose_between_tables_that_fit_equally():
    parts = Table.from_rows([["Part", "Qty"], ["Bolts", "35"]])

    assert allows("Any fasteners?", 'use("crew 2")\nvalue("Bolts", "Qty")', CREW, parts)
    assert not allows("Any fasteners?", 'use("crew 1")\nvalue("Bolts", "Qty")', CREW, parts)


def test_every_example_in_the_prompt_is_a_program_that_the_grammar_allows_and_that_runs():
    tables = [
        [
            ["Ship", "Type", "Port", "Built", "Crew", "Tons"],
            ["Sea Lark", "ferry", "Oslo", "1994", "12", "4,100"],
            ["Old Harriet", "tug", "Cork", "1971", "4", "300"],
            ["Nordwind", "ferry", "Cork", "2003", "20", "6,000"],
            ["Puffin", "tug", "Oslo", "1999", "3", "250"],
        ],
        [
            ["Item", "2021", "2022"],
            ["Rent", "$900", "$950"],
            ["Wages", "$700", "$720"],
            ["Fuel", "$80", "$60"],
        ],
        [["Code", "Title", "Price"], ["7", "Dune", "$9.50"], ["12", "Emma", "$6"]],
    ]
    messages = Guided().prompt(Problem("?", [Document((CREW,))]), Audience()).messages[1:-1]
    for request, reply in zip(messages[::2], messages[1::2], strict=True):
        if request.text.startswith("Table"):
            table = Table.from_rows(tables.pop(0))
        assert allows(request.text.rpartition("Q: ")[2], reply.text, table), reply.text
        assert reply.text == "cannot tell" or sandbox.run(reply.text, tables={"t": table}).result, reply.text


def test_small_model_answers_by_a_program_on_real_cells():
    model = open_model("HuggingFaceTB/SmolLM2-135M-Instruct")

    answer = solve(Problem("Who has the most trips?", [Document((CREW,))]), model)

    assert (answer.basis, answer.method) == ("code", "grounded")
    assert answer.evidence
    assert all(CREW.cell(cell.row, cell.column).text == cell.text for cell in answer.evidence)


def test_vision_runs_through_qwen_and_nonsense_is_never_confident(tmp_path):
    image = Image.new("RGB", (112, 56), "white")
    ImageDraw.Draw(image).text((5, 5), "Town Pop\nAsh 68", fill="black")
    image.save(tmp_path / "towns.png")
    folder = str(tiny_models.qwen_vl(tmp_path / "qwen"))

    answer = gridsight.ask("Pop of Ash?", tmp_path / "towns.png", vision_model=folder, method="vision")

    assert (answer.method, answer.confident) == ("vision", False)
    assert answer.reply.startswith("<reason>")
