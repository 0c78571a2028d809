"""The cells in the XML of one sheet."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING
from xml.parsers import expat

from gridsight.read.workbook.date_formats import day_zero
from gridsight.read.workbook.number_formats import Format, general, number_format
from gridsight.read.workbook.package import Tab, is_on
from gridsight.read.workbook.sheet import Sheet, clean, position, span_of
from gridsight.table.formats.limits import MAX_SHEET_COLUMNS
from gridsight.table.model import Position

if TYPE_CHECKING:
    from gridsight.read.workbook.xlsx import XlsxBook

_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F])([0-9A-Fa-f]{4})_")
_column = cache(lambda letters: position(letters + "1")[1])


class Scan:
    """One pass over a sheet's XML. A cell is finished when the next one starts, which halves the calls."""

    def __init__(self, book: XlsxBook, tab: Tab) -> None:
        self.sheet = Sheet(tab.name)
        self.formulas: dict[Position, str] = {}
        #: The formulas whose result is not stored.
        self.pending: set[Position] = set()
        self._book = book
        self._styles: dict[str, tuple[Format, bool]] = {
            str(i): (number_format(code, book.from_1904), bold)
            for i, (code, bold) in enumerate(book.format_codes)
        }
        # Programs that cannot compute store 0, and ask whoever opens the file to do it.
        self._placeholder = "0" if book.package.setting("calcPr", "fullCalcOnLoad") else None
        self._row = self._column = 0
        self._cell: dict[str, str] | None = None
        self._text: list[str] = []
        self._runs: list[str] = []
        self._has_formula = self._is_phonetic = False
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = self._text.append
        self._parser.StartDoctypeDeclHandler = _refuse_doctype
        with book.package.archive.open(tab.part) as file:
            while chunk := file.read(1 << 18):
                self._parser.Parse(chunk)
        self._parser.Parse(b"", True)
        self._finish()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "c":
            self._finish()
            self._cell = attributes
            if at := attributes.get("r"):
                letters = at.rstrip("0123456789")
                self._row, self._column = int(at[len(letters) :]), _column(letters)
            else:
                self._column += 1
        elif name == "v":
            return
        elif name == "row":
            self._finish()
            self._row, self._column = int(attributes.get("r") or self._row + 1), 0
            if is_on(attributes.get("hidden")):
                self.sheet.hidden_rows.add(self._row)
        elif name in ("f", "t") and self._cell is not None:
            self._text.clear()
            self._parser.EndElementHandler = self._end_formula if name == "f" else self._end_run
        elif name == "rPh":
            self._is_phonetic = True
        elif name == "mergeCell":
            self.sheet.merges.append(span_of(attributes["ref"]))
        elif name == "col" and is_on(attributes.get("hidden")):
            last = min(int(attributes["max"]), MAX_SHEET_COLUMNS)
            self.sheet.hidden_columns.update(range(max(int(attributes["min"]), 1), last + 1))
        elif ":" in name:
            self._start(name.rpartition(":")[2], attributes)
        elif self._cell and self._cell.get("t") != "inlineStr":
            self._finish()  # The last cell of all, before the text of page headers can join it.

    def _end_formula(self, _: str) -> None:
        self.formulas[self._row, self._column] = "".join(self._text)
        self._text.clear()
        self._has_formula, self._parser.EndElementHandler = True, None

    def _end_run(self, _: str) -> None:
        if not self._is_phonetic:
            self._runs += self._text
        self._text.clear()
        self._is_phonetic, self._parser.EndElementHandler = False, None

    def _finish(self) -> None:
        cell, self._cell = self._cell, None
        value = "".join(self._text).strip()
        self._text.clear()
        if cell is None:
            return
        kind = cell.get("t", "n")
        if self._runs:
            kind, value = "str", "".join(self._runs)
            self._runs.clear()
        if self._has_formula:
            self._has_formula = False
            if value == self._placeholder or (not value and kind != "str"):
                self.pending.add((self._row, self._column))
        if not value:
            return
        show, bold = self._styles.get(cell.get("s", "0"), (general, False))
        if kind == "n":
            shown, exact = show(float(value))
        elif kind == "s":
            shown = exact = self._book.strings[int(value)]
        elif kind == "d":
            shown, exact = self._iso_date(value, show)
        else:
            shown = exact = ("TRUE" if is_on(value) else "FALSE") if kind == "b" else unescaped(value)
        if shown:
            self.sheet.put(self._row, self._column, shown, exact, bold)

    def _iso_date(self, value: str, show: Format) -> tuple[str, str]:
        if show is general or "-" not in value:
            return value, value
        moment = datetime.fromisoformat(value).replace(tzinfo=None)
        return show((moment - day_zero(self._book.from_1904)) / timedelta(days=1))


def _refuse_doctype(*_: object) -> None:
    raise ValueError("No spreadsheet declares entities.")


def unescaped(text: str) -> str:
    return clean(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text)
