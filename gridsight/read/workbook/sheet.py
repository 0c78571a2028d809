"""A sheet's filled cells, in the one form that every kind of workbook is read into."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from gridsight.errors import InputError
from gridsight.table import Span
from gridsight.table.model import Position

MAX_CELLS = 10_000_000
#: Text by column number.
Row = dict[int, str]


@dataclass
class Sheet:
    """Rows and columns count from 1, as on the screen."""

    name: str
    rows: defaultdict[int, Row] = field(default_factory=lambda: defaultdict(dict))
    #: By column and then by row, the texts for `Table.exact`, where they differ from what is shown.
    exact: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    bold: set[Position] = field(default_factory=set)
    merges: list[Span] = field(default_factory=list)
    #: The top-left corners of ranges that were made tables with Format as Table.
    declared: set[Position] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    #: Formulas that have no result, and why.
    uncomputed: dict[Position, str] = field(default_factory=dict)
    size: int = 0

    @cached_property
    def merge_at(self) -> dict[Position, Span]:
        return {(span.row, span.column): span for span in self.merges}

    def put(self, row: int, column: int, shown: str, exact: str, bold: bool) -> None:
        self.size += 1
        if self.size > MAX_CELLS:
            raise too_many_cells(self.name)
        self.rows[row][column] = shown
        if exact != shown:
            self.exact[column][row] = exact
        if bold:
            self.bold.add((row, column))


def too_many_cells(name: str) -> InputError:
    return InputError(f"Sheet {name!r} is over the limit of {MAX_CELLS:,} cells. Save it as CSV.")


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().replace("\r\n", "\n"))


def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def column_number(letters: str) -> int:
    return 26 * column_number(letters[:-1]) + ord(letters[-1].upper()) - ord("A") + 1 if letters else 0


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def position(address: str) -> Position:
    letters = address.rstrip("0123456789")
    if not (letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"{address!r} is no address")
    return int(address[len(letters) :]), column_number(letters)


def span_of(cells: str) -> Span:
    """From `B2:C4`."""
    corners = cells.replace("$", "").split(":")
    (top, left), (bottom, right) = position(corners[0]), position(corners[-1])
    return Span(top, left, bottom - top + 1, right - left + 1)
