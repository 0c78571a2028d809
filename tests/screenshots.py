"""Real Chromium screenshots of plain HTML pages, which share no code with `gridsight render`."""

import io
import shutil
from contextlib import contextmanager
from html import escape

from PIL import Image
from playwright.sync_api import sync_playwright

BASE = "body{margin:0;font:15px 'Liberation Sans',sans-serif}main{display:inline-block;padding:12px}"
BASE += "table{border-collapse:collapse}td,th{padding:5px 12px;text-align:left}"
RULED = "td,th{border:1px solid #999}th{background:#eee}"


def table_html(rows):
    tags = ["th"] + ["td"] * len(rows)
    lines = (
        "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row)
        for tag, row in zip(tags, rows, strict=False)
    )
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


@contextmanager
def photographer():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = {}

        def photograph(body, css=RULED, scale=1, transparent=False):
            if scale not in pages:
                pages[scale] = browser.new_page(device_scale_factor=scale, offline=True)
            html = body if isinstance(body, str) else table_html(body)
            pages[scale].set_content(f"<!doctype html><style>{BASE}{css}</style><main>{html}</main>")
            return Image.open(
                io.BytesIO(pages[scale].locator("main").screenshot(omit_background=transparent))
            )

        yield photograph
        browser.close()
