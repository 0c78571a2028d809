"""Real engines. These models are too small to be right, so these check what holds whatever they say."""

import tiny_models
from PIL import Image, ImageDraw

import gridsight
from gridsight import sandbox
from gridsight.models import open_model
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


def test_every_example_in_the_prompt_is_a_program_that_runs():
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
