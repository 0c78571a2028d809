"""A workbook's formulas follow an edit, whoever asks for it."""

import openpyxl
import pytest
from model_server import ModelServer

import gridsight
from gridsight.solve import Conversation, Problem, rerun

BILL = [["Item", "Qty", "Amount"], ["Tea", 2, "=B2*4"], ["Jam", 1, "=B3*3"]]


@pytest.fixture
def saved(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "bill.xlsx")
        return tmp_path / "bill.xlsx"

    return save


@pytest.mark.parametrize("code", ['set_cells("Qty", 5, "Tea")', 'df.loc[0, "Qty"] = 5\nprint(df)'])
def test_ask_gives_what_the_formulas_now_give_even_after_the_file_is_gone(saved, code):
    document = gridsight.load(path := saved(Bill=BILL))
    path.unlink()

    with ModelServer(f"<code>{code}</code>") as server:
        answer = gridsight.ask("Set the Qty of Tea to 5", document, base_url=server.url)

    assert (answer.table.rows()[1], answer.notes) == (["Tea", "5", "20"], ())


def test_later_questions_see_other_sheets_and_moved_tables_follow(saved):
    below = [[], [], ["Figure", "Value"], ["Units", "=SUM(B2:B3)"], ["Lines", "=COUNT(B2:B3)"]]
    path = saved(Bill=BILL + below, Sums=[["What", "Value"], ["Sales", "=SUM(Bill!C2:C3)"]])
    talk = Conversation(Problem("?", [gridsight.load(path)]))

    for code in ('add_row({"Item": "Rye", "Qty": 10})', 'set_cells("Qty", 5, "Tea")'):
        talk.record("Change it", rerun(talk.ask("Change it"), code))

    assert [table.rows()[1:] for table in talk.tables.values()] == [
        [["Tea", "5", "20"], ["Jam", "1", "3"], ["Rye", "10", "30"]],
        [["Units", "16"], ["Lines", "3"]],
        [["Sales", "53"]],
    ]


@pytest.mark.parametrize(("total", "shown", "notes"), [("=SUM(C2:C3)*2", "46", 0), (22, "22", 1)])
@pytest.mark.parametrize("code", ['set_cells("Amount", 20, "Tea")', 'df.loc[0, "Amount"] = 20\nprint(df)'])
def test_note_on_a_total_that_was_left_stays_unless_a_formula_renews_it(saved, code, total, shown, notes):
    rows = [["Item", "Qty", "Amount"], ["Tea", 2, 8], ["Jam", 1, "=B3*3"], ["Total", 3, total]]

    answer = rerun(Problem("Set the Amount of Tea to 20", [gridsight.load(saved(Bill=rows))]), code)

    assert (answer.table.rows()[-1][-1], len(answer.notes)) == (shown, notes)
