"""Real PDFs, printed by Chromium from plain HTML."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from screenshots import BASE, RULED

BOOKTABS = "table{border-top:2px solid;border-bottom:2px solid}tr:first-child{border-bottom:1px solid}"
LOOKS = {
    "ruled": RULED,
    "booktabs": BOOKTABS,
    "striped": "tr:nth-child(odd){background:#e8eef8}th{background:#246;color:white}",
    "bare": "",
}
STAFF = [["Site", "People"], ["Harbour", "12"], ["Airport", "7"], ["Old Town", "23"]]
STOCK = [
    ["Part", "Count", "Price"],
    ["Bolts", "35", "0.20"],
    ["Nuts", "120", "0.05"],
    ["Washers", "64", "0.02"],
]
PROSE = (
    "<p>The depots were visited twice during the year, and each manager was asked the same questions about "
    "staffing and stock. Where the two visits disagreed, the later figure was taken, since the earlier one "
    "often rested on estimates that had been made before the books were closed.</p>"
)


@contextmanager
def printer():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)

        def to_pdf(body, css=RULED, **options):
            page.set_content(f"<!doctype html><title>Depots</title><style>{BASE}{css}</style>{body}")
            margin = dict.fromkeys(["top", "right", "bottom", "left"], "2cm")
            return page.pdf(format="A4", margin=margin, print_background=True, **options)

        yield to_pdf
        browser.close()
