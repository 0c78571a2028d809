import json
import os
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from model_server import ModelServer

from gridsight.cli import main

COSTS = "Item,Cost\nRent,$900\nFood,$240\nBus,$60\n"
DELETE, DOUBLE = '<code>delete_rows("Bus")</code>', '<code>df["Cost"] *= 2\nprint(df)</code>'
TOTAL, CHART = '<code>total("Cost")</code>', '<code>chart("bar", "Item", "Cost")</code>'


@pytest.fixture(autouse=True)
def costs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "costs.csv").write_text(COSTS)
    return tmp_path / "costs.csv"


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Costs"
    for row in [["Item", "Cost"], ["Rent", 900], ["Food", 240], ["Bus", 60], ["Total", "=SUM(B2:B4)"]]:
        workbook.active.append(row)
    staff = workbook.create_sheet("Staff")
    for row in [["Name", "Age"], ["Ana", 31], ["Ben", 45]]:
        staff.append(row)
    workbook.save(tmp_path / "book.xlsx")


def invoke(arguments, *replies, input=None):
    with ModelServer(*replies) as server:
        return CliRunner().invoke(main, [*arguments, "--base-url", server.url], input=input), server.requests


def chat(lines, *replies, options=("costs.csv",)):
    return invoke(["chat", *options], *replies, input="\n".join(lines))


def test_edits_build_on_one_another_and_are_saved(costs, tmp_path):
    lines = ["Delete Bus", "", "Double the costs", "Total?", "save as my costs.csv"]

    result, requests = chat(lines, DELETE, DOUBLE, TOTAL, options=["costs.csv", "--json"])

    assert json.loads(result.stdout.splitlines()[-1])["answer"] == ["2280"]
    assert (tmp_path / "my costs.csv").read_text() == "Item,Cost\nRent,$1800\nFood,$480\n"
    assert "Asked: Delete Bus" in requests[-1]["messages"][-1]["content"]
    assert (result.exit_code, costs.read_text()) == (0, COSTS)


def test_undo_takes_an_edit_back():
    result, _ = chat(["Delete Bus", "/undo", "Total?"], DELETE, TOTAL)

    assert "\n1200\n" in result.stdout
    assert "not saved" not in result.stderr


def test_bad_line_gets_its_message_and_the_rest_go_on(costs):
    result, _ = chat(["Delete Bus", "/save costs.csv", "/nonsense", "Total?"], DELETE, TOTAL)

    assert (result.exit_code, costs.read_text()) == (1, COSTS)
    assert all(words in result.stderr for words in ("is an input", "no command /nonsense", "not saved"))
    assert "\n1140\n" in result.stdout


def test_edits_to_two_sheets_are_saved_in_one_copy_of_the_workbook(book):
    replies = '<code>set_cells("Cost", 75, "Bus")</code>', '<code>use("book 2")\ndelete_rows("Ana")</code>'

    result, _ = chat(["Set Bus to 75", "Delete Ana"], *replies, options=["book.xlsx", "-o", "out.xlsx"])

    assert result.exit_code == 0, result.output
    saved = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in saved["Costs"]["B"]] == ["Cost", 900, 240, 75, "=SUM(B2:B4)"]
    assert [row for row in saved["Staff"].values if any(row)] == [("Name", "Age"), ("Ben", 45)]


def test_ask_reads_one_sheet_or_standard_input(book):
    count = "<code>len(df)</code>"

    sheet, _ = invoke(["ask", "How many?", "book.xlsx", "--sheet", "Staff"], count)
    piped, _ = invoke(["ask", "How many?", "-"], count, input=COSTS)

    assert (sheet.stdout[:2], piped.stdout[:2]) == ("2\n", "3\n")


def test_screenshot_merges_with_a_csv(tmp_path):
    (tmp_path / "towns.csv").write_text("Name,Town\nmei tanabe,Osaka\nNobody,Leeds\n")
    squad = str(Path(__file__).parents[2] / "examples" / "squad.png")

    result, _ = invoke(
        ["ask", "Merge", squad, "towns.csv"], '<code>merge("squad", "towns", how="inner")</code>'
    )

    assert result.stdout.splitlines()[1:] == ["8,Mei Tanabe,Midfielder,29,88,17,Osaka"]
    assert "6 of 7 in squad" in result.stderr
    assert "1 of 2 in towns (left out: Nobody)" in result.stderr


def test_chart_is_saved_as_svg(tmp_path):
    invoke(["ask", "Plot it", "costs.csv", "-o", "out.svg"], CHART)

    assert b"<svg" in (tmp_path / "out.svg").read_bytes()


@pytest.mark.parametrize(
    ("request_", "reply", "output"),
    [
        ("Total?", TOTAL, "out.png"),
        ("Total?", "<answer>cannot tell</answer>", "out.svg"),
        ("Delete Zed", '<code>delete_rows("Zed")</code>', "out.csv"),
    ],
)
def test_chart_or_edit_that_was_not_made_is_a_failure(request_, reply, output, tmp_path):
    result, _ = invoke(["ask", request_, "costs.csv", "-o", output], reply)

    assert (result.exit_code, (tmp_path / output).exists(), bool(result.stdout)) == (1, False, True)


def test_ctrl_c_stops_a_question_and_ctrl_d_warns_of_unsaved_changes():
    asked, released = threading.Event(), threading.Event()

    def stall(_):
        asked.set()
        released.wait(30)
        return TOTAL

    keyboard, terminal = pty.openpty()
    with ModelServer(stall, DELETE) as server:
        command = [sys.executable, "-c", "from gridsight.cli import main; main()", "chat", "costs.csv"]
        process = subprocess.Popen(
            [*command, "--base-url", server.url],
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.write(keyboard, b"Total?\n")
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        os.write(keyboard, b"Delete Bus\n\x04\x04")
        shown, told = process.communicate(timeout=60)
        released.set()
    os.close(keyboard)
    os.close(terminal)

    assert (process.returncode, shown) == (0, "Item,Cost\nRent,$900\nFood,$240\n")
    assert told.index("Stopped.") < told.index("There are unsaved changes")
