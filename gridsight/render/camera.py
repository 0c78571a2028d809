"""`Camera`: one Chromium page that photographs many tables at a time."""

from __future__ import annotations

import base64
import io
import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import NamedTuple

from PIL import Image

from gridsight.render.look import Look
from gridsight.render.markup import Markup
from gridsight.table.model import Box, Position, Table

_PAGE = """<!doctype html><meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'"><style>
body{margin:0;white-space:pre-line;font-variant-ligatures:no-contextual}
body>div{position:absolute;left:0;top:0;width:max-content;box-sizing:border-box}
table:not(.sized) td{width:auto}
</style><body>"""
_FLAGS = ["--disable-gpu", "--disable-lcd-text", "--force-color-profile=srgb"]


class Line(NamedTuple):
    """One line of text as the browser wrapped it, in image pixels."""

    text: str
    #: The top-left position of its cell, or None for the title.
    cell: Position | None
    #: Tight left and right; from the font's ascent to its descent.
    box: Box
    baseline: float
    font_size: float


@dataclass(frozen=True)
class Shot:
    image: Image.Image
    #: What the image shows, with a box for every cell.
    table: Table
    lines: tuple[Line, ...]


class Camera:
    def __enter__(self) -> Camera:
        from playwright.sync_api import sync_playwright

        with ExitStack() as stack:
            playwright = stack.enter_context(sync_playwright())
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
            stack.callback(browser.close)
            page = browser.new_page(offline=True)
            page.set_content(_PAGE)
            self._cdp = page.context.new_cdp_session(page)
            self._evaluate((files(__package__) / "page.js").read_text())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def shoot(self, subjects: Sequence[tuple[Table, Look]]) -> list[Shot]:
        return [shot for i in range(0, len(subjects), 8) for shot in self._shoot(subjects[i : i + 8])]

    def _shoot(self, subjects: Sequence[tuple[Table, Look]]) -> list[Shot]:
        tables = [_as_shown(table, look) for table, look in subjects]
        items = [
            {
                "html": Markup(table, look, f"t{i}").html(),
                "stretch": look.stretch,
                "equal": look.equal_columns,
                "maxWidth": look.max_width * look.size * look.scale,
            }
            for i, (table, (_, look)) in enumerate(zip(tables, subjects, strict=True))
        ]
        measured = json.loads(self._evaluate(f"layOut({json.dumps(items)})"))
        width, height = (max(m["place"][i] for m in measured) for i in (2, 3))
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        reply = self._cdp.send(
            "Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True, "optimizeForSpeed": True}
        )
        sheet = Image.open(io.BytesIO(base64.b64decode(reply["data"])))
        shots = []
        for table, found in zip(tables, measured, strict=True):
            corners = [(cell.row, cell.column) for cell in table.cells()]
            boxes = {corner: Box(*box) for corner, box in zip(corners, found["cells"], strict=True)}
            lines = tuple(
                Line(text, None if index is None else corners[index], Box(*box), baseline, size)
                for text, index, box, baseline, size in found["lines"]
            )
            shots.append(Shot(sheet.crop(found["place"]).convert("RGB"), replace(table, boxes=boxes), lines))
        return shots

    def _evaluate(self, expression: str) -> str:
        reply = self._cdp.send("Runtime.evaluate", {"expression": expression})
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"]["description"])
        return reply["result"].get("value", "")


def _as_shown(table: Table, look: Look) -> Table:
    if not look.uppercase_header:
        return table
    cells = (replace(c, text=c.text.upper()) if c.row <= table.header_rows else c for c in table.cells())
    return Table.from_cells(cells, table.header_rows, table.title)
