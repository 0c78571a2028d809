"""Each command reads what the one before it wrote, unchanged."""

import json

from click.testing import CliRunner
from model_server import ModelServer
from serving import Serving, program

from gridsight.cli import main

ROWS = [["Van", "Load"], ["Ash", "4"], ["Elm", "7"]]
SIZE = program(f"rows = {ROWS}\nprint(row_count(rows), column_count(rows))", '["3", "2"]')


def gridsight(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_model_trained_on_a_folder_of_tables_is_served_and_scored(tmp_path):
    tables, drawn, data, scores = (tmp_path / name for name in ("tables", "drawn", "data.jsonl", "scores"))
    tables.mkdir()
    (tables / "vans.csv").write_text("\n".join(map(",".join, ROWS)))

    gridsight("render", tables, "-o", drawn, "--look", "excel", "--workers", 1)
    with ModelServer(f"<think>Copy it.</think>{SIZE}") as teacher:
        gridsight("annotate", drawn / "examples.jsonl", "-o", data, "--base-url", teacher.url, "--retries", 0)
    changes = [f"reasoning.data={data}", "reasoning.batch=1", "reasoning.epochs=60"]
    options = [part for change in changes for part in ("--set", change)]
    model = gridsight("train", "tiny", "-o", tmp_path / "run", "--stage", "reasoning", *options)
    with Serving("--vision-model", model) as served:
        client = ["--vision-base-url", f"{served.url}/v1", "--vision-model", "gridsight"]
        gridsight("eval", "questions", data, "-o", scores, "--method", "verbatim", *client)

    assert [(kept["task"], kept["reply"]) for kept in lines(data)] == [("TSD", SIZE)]
    assert json.loads((scores / "scores.json").read_text())["TSD"]["corrected"] == {"accuracy": 100}
