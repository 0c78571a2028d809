import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner
from model_server import ModelServer

import gridsight
from gridsight.cli import main

COSTS = "Item,Cost\nRent,900\nFood,240\nBus,60\nTotal,1200\n"
CHART = '<code>chart("bar", "Item", "Cost")</code>'


@pytest.fixture(autouse=True)
def costs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "costs.csv").write_text(COSTS)
    return tmp_path / "costs.csv"


def ask(reply, *options, file="costs.csv"):
    with ModelServer(reply) as server:
        return CliRunner().invoke(
            main, ["ask", "What?", file, *options], env={"GRIDSIGHT_BASE_URL": server.url}
        )


def test_pipe_gets_the_answer_first_then_the_program_and_cells():
    result = ask('<code>value("Bus", "Cost")</code>')

    assert result.stdout.splitlines() == [
        "60",
        "",
        "Computed: the Cost of Bus",
        "Program:",
        'value("Bus", "Cost")',
        "Cells: Bus (row 4, column 1); 60 (row 4, column 2)",
        "Model: scripted (grounded)",
    ]


def test_json_has_the_documented_fields():
    record = json.loads(ask("<code>df.Cost.sum()</code><answer>1200</answer>", "--json").stdout)

    assert " ".join(record) == (
        "answer basis confident reason code evidence method model computed summary alternatives"
    )
    assert (record["answer"], record["confident"]) == (["1200"], True)


def test_cannot_tell_is_no_failure_and_writes_no_file(tmp_path):
    result = ask("<answer>cannot tell</answer>", "-o", "out.csv")

    assert (result.exit_code, result.stdout[:12]) == (0, "Cannot tell.")
    assert not (tmp_path / "out.csv").exists()


def test_table_result_is_csv_in_a_pipe_and_saved_in_the_format_of_its_name(tmp_path):
    result = ask("<code>df[df.Cost > 100]</code>", "-o", "big.html")

    assert result.stdout == "Item,Cost\nRent,900\nFood,240\n"
    assert gridsight.load(tmp_path / "big.html").tables[0].rows()[1:] == [["Rent", "900"], ["Food", "240"]]


def test_chart_is_saved_under_a_new_name_that_is_printed(tmp_path):
    (tmp_path / "chart.png").write_text("mine")

    result = ask(CHART)

    assert result.stdout.startswith("Saved the chart as chart-2.png")
    assert (tmp_path / "chart-2.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "chart.png").read_text() == "mine"


def test_input_is_never_overwritten_even_through_a_link(costs, tmp_path):
    (tmp_path / "link.csv").symlink_to(costs)

    result = ask("<code>df</code>", "-o", "link.csv")

    assert (result.exit_code, costs.read_text()) == (1, COSTS)
    assert "is an input" in result.stderr


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("lost.csv", [], "lost.csv"),
        ("costs.csv", ["-o", "out.doc"], "Cannot save as out.doc"),
        ("costs.csv", ["-o", "nowhere/out.csv"], "no folder nowhere"),
        ("costs.csv", ["--method", "vision"], "needs an image"),
    ],
)
def test_bad_input_gets_one_line(file, options, cause):
    result = ask("<code>df</code>", *options, file=file)

    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_terminal_draws_the_cells_and_obeys_nothing_in_them(costs):
    costs.write_text("Item,Cost\n[red]Rent[/red]\x1b]0;title\x07,900\nBus,60\n")
    watcher, terminal = pty.openpty()
    with ModelServer('<code>row_with_highest("Cost")["Item"]</code>') as server:
        command = [
            "-c",
            "from gridsight.cli import main; main()",
            "ask",
            "What?",
            costs,
            "--base-url",
            server.url,
        ]
        subprocess.run([sys.executable, *command], stdout=terminal, check=True)
    os.close(terminal)
    drawn = b""
    with suppress(OSError):
        while piece := os.read(watcher, 4096):
            drawn += piece
    os.close(watcher)

    assert "│" in drawn.decode()
    assert drawn.count(b"[red]Rent[/red]") == 2
    assert b"\x1b]" not in drawn


def test_python_api_takes_paths_and_loaded_documents(costs):
    with ModelServer('<code>total("Cost")</code>') as server:
        by_path = gridsight.ask("Total?", costs, base_url=server.url)
        by_document = gridsight.ask("Total?", gridsight.load(costs), base_url=server.url)

    assert isinstance(by_path, gridsight.Answer)
    assert by_path.answer == by_document.answer == ["1200"]


def test_help_imports_nothing_heavy():
    check = "import sys, gridsight.cli; print(sorted({'numpy', 'pandas', 'rich'} & set(sys.modules)))"

    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "[]\n"
