import json

import openpyxl
import pytest
from model_server import Endless, Raw
from playwright.sync_api import expect
from serving import EXAMPLES, program

expect.set_options(timeout=30_000)

COSTS = "Item,Cost\nRent,900\nFood,240\nBus,60\n"
TOTAL = program("print(df['Cost'].sum())", "1200")


@pytest.fixture
def page(browser, server):
    """It must raise no error, break no rule of its security policy, and ask no other server for anything."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 850}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console",
        lambda line: line.type == "error" and "status of" not in line.text and faults.append(line.text),
    )
    page.on(
        "request",
        lambda sent: sent.url.removeprefix("blob:").startswith(server.url) or faults.append(sent.url),
    )
    page.goto(server.url)
    yield page
    page.close()
    assert not faults


def add(page, name, content):
    page.set_input_files("#chooser", {"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")
    return page.locator(".turn").last


def send(page, event, name, content):
    """A paste or a drop that carries a file."""
    script = """([kind, name, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name));
        const options = {bubbles: true, clipboardData: data, dataTransfer: data};
        document.body.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
    }"""
    page.evaluate(script, [event, name, list(content)])


def test_an_example_is_answered_lit_up_corrected_and_rated(page, server, vision_model):
    vision_model.script(program("print(row_with_highest('Revenue')['Shop'])", "Airport"))

    page.get_by_text("A screenshot", exact=True).click()
    page.locator("#suggestions").get_by_role("button", name="Which shop has the highest revenue?").click()

    expect(page.locator(".value")).to_have_text("Airport")
    expect(page.locator("td.result")).to_have_text("Airport")
    expect(page.locator(".program pre")).to_contain_text("row_with_highest")
    picture, box = page.locator(".picture img").bounding_box(), page.locator("rect.result").bounding_box()
    assert (
        (box["x"] - picture["x"]) / picture["width"]
        < 0.1
        < 0.8
        < (box["y"] - picture["y"]) / picture["height"]
    )

    page.get_by_role("gridcell", name="$71,840").click()
    page.keyboard.type("$171,840\n")

    expect(page.locator(".value")).to_have_text("Canal Street")
    expect(page.locator("td.result")).to_have_text("Canal Street")
    assert len(vision_model.requests) == 1

    page.get_by_role("button", name="Right").click()

    expect(page.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "true")
    example = json.loads((server.folder / "feedback/examples.jsonl").read_text().splitlines()[-1])
    assert (example["answers"], example["teacher"]) == (["Canal Street"], "seer")

    page.get_by_role("button", name="Undo").click()

    expect(page.locator(".value")).to_have_text("Airport")


def test_the_keyboard_alone_corrects_a_cell_and_a_program_and_follows_up(page, text_model):
    text_model.script(program("costs = df['Cost']\nprint(costs.sum())", "999"))
    add(page, "costs.csv", COSTS)
    turn = ask(page, "Total cost?")
    expect(turn.locator(".badge")).to_have_text("Not sure")

    page.locator(".grid [tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter", "5", "Escape", "ArrowDown", "Enter", "4", "0", "Enter"):
        page.keyboard.press(key)

    expect(turn.locator(".value")).to_have_text("1000")
    expect(turn).to_contain_text("Before the correction: The model wrote 999")
    expect(turn.locator(".badge.unsure")).to_have_text("Recomputed")
    expect(page.locator("td.corrected")).to_be_focused()

    turn.get_by_role("button", name="Edit").press("Enter")
    turn.get_by_role("textbox", name="Program").fill("df['Cost'].min()")
    page.keyboard.press("Control+Enter")

    expect(turn.locator(".value")).to_have_text("40")
    assert len(text_model.requests) == 1

    expect(ask(page, "And again?").locator(".value")).to_have_text("1000")
    assert (
        "Asked: Total cost?\nProgram: df['Cost'].min()" in text_model.requests[-1]["messages"][-1]["content"]
    )


def test_a_correction_elsewhere_leaves_an_answer_and_its_doubt_as_they_were(page, text_model):
    text_model.script(program("value('Rent', 'Cost')", "999"), TOTAL)
    add(page, "costs.csv", COSTS)
    expect(ask(page, "Rent?").locator(".value")).to_have_text("900")
    expect(ask(page, "Total?").locator(".value")).to_have_text("1200")

    page.get_by_role("gridcell", name="60").click()
    page.keyboard.type("70\n")

    expect(page.locator(".value")).to_have_text(["900", "1210"])
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator(".badge")).to_have_text(["Not sure", "Recomputed"])


def test_evidence_far_down_a_long_table_is_brought_into_view_and_can_be_corrected(page, text_model):
    text_model.script(program("value('n4321', 'Amount')"))
    add(page, "long.csv", "Name,Amount\n" + "".join(f"n{n},{n * 2}\n" for n in range(5000)))
    for name in ("b.csv", "c.csv", "d.csv"):
        add(page, name, COSTS)
    expect(page.locator(".sheet")).to_have_count(4)
    page.get_by_role("button", name="Start over").scroll_into_view_if_needed()

    turn = ask(page, "Amount of n4321 in long?")

    expect(page.locator("td.result")).to_have_text("8642")
    expect(page.locator("td.result")).to_be_in_viewport()
    page.locator("td.result").click()
    page.keyboard.type("7\n")
    expect(turn.locator(".value")).to_have_text("7")


def test_a_table_at_the_foot_of_a_pdf_page_is_shown_large_with_its_evidence(page, browser, text_model):
    text_model.script(program("value('Bus', 'Cost')"))
    rows = "".join(f"<tr><td>{line.replace(',', '<td>')}" for line in COSTS.split())
    with browser.new_page() as sheet:
        sheet.set_content(f"<table border=1 cellpadding=8 style='margin: 850px 0 0 500px'>{rows}</table>")
        pdf = sheet.pdf()
    page.set_viewport_size({"width": 1400, "height": 500})
    send(page, "drop", "costs.pdf", pdf)

    ask(page, "Bus?")

    expect(page.locator("rect.result")).to_be_in_viewport(ratio=0.9)
    assert page.locator(".picture img").bounding_box()["width"] > 900


def test_leaving_is_confirmed_once_there_is_work_to_lose(page, text_model):
    def asks():
        return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    text_model.script(TOTAL)
    add(page, "costs.csv", COSTS)
    assert not asks()
    expect(ask(page, "Total?").locator(".value")).to_have_text("1200")
    assert asks()


def test_a_copied_result_pastes_as_the_same_cells_and_no_formula(page, text_model):
    text_model.script(program("print(df)"))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    add(page, "notes.csv", 'Note,Change\n=1+1,-2.5\n"two\nlines",3\n')

    ask(page, "Show it").get_by_role("button", name="Copy the answer").click()

    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == 'Note\tChange\n\'=1+1\t-2.5\n"two\nlines"\t3'


def test_a_pasted_screenshot_is_merged_with_a_dropped_file_and_downloaded(page, text_model):
    send(page, "paste", "stock.png", (EXAMPLES / "stock.png").read_bytes())
    send(page, "drop", "prices.csv", (EXAMPLES / "prices.csv").read_bytes())

    page.get_by_role("button", name="Merge two tables").click()
    page.get_by_label("Keep").select_option("inner")
    page.get_by_role("button", name="Merge", exact=True).click()

    expect(page.locator(".summary")).to_contain_text("Washer")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download result as Excel").click()
    with download.value.path().open("rb") as file:
        rows = list(openpyxl.load_workbook(file).active.values)
    assert (len(rows), rows[1]) == (6, ("Hinge", "A2", 340, 100, "Northgate", 3.4))
    assert not text_model.requests


def test_a_change_is_applied_on_request_and_leaves_earlier_answers_alone(page, text_model):
    text_model.script(TOTAL, program("print(df[df['Item'] != 'Bus'])"), program("df['Cost'].sum()"))
    add(page, "costs.csv", COSTS)
    expect(ask(page, "Total cost?").locator(".value")).to_have_text("1200")

    ask(page, "Delete the Bus row").get_by_role("button", name="Apply to the table").click()

    expect(page.locator(".source tr")).to_have_count(3)
    expect(ask(page, "Total cost?").locator(".value")).to_have_text("1140")
    expect(page.locator(".value").first).to_have_text("1200")


def test_a_chart_is_shown_and_nothing_overflows_a_phone(page, text_model):
    text_model.script(program("df.plot.bar(x='Trail', y='Ascent (m)')"))
    page.set_viewport_size({"width": 360, "height": 700})

    page.get_by_role("button", name="A spreadsheet").click()
    chart = ask(page, "Chart it").get_by_role("img")

    assert chart.evaluate("image => image.decode().then(() => image.naturalWidth)") > 300
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.get_by_role("textbox", name="Question")).to_be_in_viewport()


def test_a_reply_streams_can_be_stopped_and_is_tried_again_after_a_failure(page, text_model):
    text_model.script(endless := Endless("hmm "))
    add(page, "costs.csv", COSTS)
    turn = ask(page, "Total cost?")

    expect(turn.locator(".draft")).to_contain_text("hmm hmm")
    page.get_by_role("button", name="Stop").click()
    expect(turn).to_contain_text("Stopped.")
    assert endless.abandoned.wait(60)

    text_model.script(Raw(400, {"error": {"message": "Too long"}}), TOTAL)
    turn.get_by_role("button", name="Try again").click()
    expect(turn.get_by_role("alert")).to_contain_text("Too long")
    turn.get_by_role("button", name="Try again").click()
    expect(turn.locator(".value")).to_have_text("1200")


def test_markup_in_names_cells_and_replies_stays_text(page, text_model):
    markup = "<img src=x onerror=alert(1)>"
    text_model.script(program(f"print(df['Item'][0])  # {markup}", markup))
    add(page, f"{markup}.csv", f"Item,Cost\n{markup},1\nBus,2\n")

    expect(ask(page, markup).locator(".value")).to_have_text(markup)
    expect(page.locator("td.result")).to_have_text(markup)
    expect(page.locator("#workspace img")).to_have_count(0)


def test_doubtful_cells_are_marked_until_corrected_and_a_bad_file_says_why(page):
    table = {
        "header_rows": 1,
        "rows": [["A", "B"], ["x", "l2"]],
        "confidence": [{"row": 2, "column": 2, "value": 0.4}],
    }
    add(page, "table.json", json.dumps(table))
    add(page, "table.txt", "Just words.")

    expect(page.get_by_role("alert")).to_contain_text("No table was found in table-2.txt")
    expect(page.locator("#toast")).to_contain_text("No table was found in table-2.txt")
    page.locator("td.doubtful").click()
    page.keyboard.type("12\n")

    expect(page.locator("td.corrected")).to_have_text("12")
    expect(page.locator("td.doubtful")).to_have_count(0)


def test_the_api_reference_is_drawn_here_and_follows_the_theme(page, server):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.get_by_role("button", name="Switch between").click()
    page.goto(f"{server.url}/docs")

    expect(page.locator("section", has_text="/v1/ask").locator("pre")).to_contain_text("-F 'file=@table.png'")
    assert background() != light


def test_an_edit_is_downloaded_with_its_files_separator(page, text_model):
    text_model.script(program('delete_rows("Bus")'))
    add(page, "costs.csv", "Item;Cost\nRent;1.200\nBus;60\n")

    with page.expect_download() as download:
        ask(page, "Delete Bus").get_by_role("button", name="Download costs changed as CSV").click()

    assert download.value.path().read_text("utf-8-sig") == "Item;Cost\nRent;1.200\n"
