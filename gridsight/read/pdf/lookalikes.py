"""Things that lie in rows and columns but are no table: lists, contents, columns of prose and charts."""

from itertools import pairwise

import numpy as np

from gridsight.read.pdf.parts import Part
from gridsight.read.pdf.view import View
from gridsight.read.pdf.words import MARKER, Phrase, levels_of, usual_size
from gridsight.table import Box, Table


def is_table(view: View, part: Part, ruled: bool) -> bool:
    """`ruled` says that it stands in a grid of rules."""
    if not has_records(part.table) or _is_chart(view, part, ruled):
        return False
    if ruled:
        return True
    columns = part.by_column()
    has_rules = len(view.rules.lines(_around(part), False, 0.8)) > 1
    if _is_prose(view, columns) and not has_rules:
        return False
    return not is_list(part.table) and _is_aligned(columns, part, 2 if has_rules else 3)


def has_records(table: Table) -> bool:
    written = np.zeros((table.height, table.width), bool)
    for cell in table.cells():
        written[cell.row - 1, cell.column - 1] = bool(cell.text)
    return bool((written.sum(axis=1) > 1).sum() > 1 and (written.sum(axis=0) > 1).sum() > 1)


def is_list(table: Table) -> bool:
    """Items after bullets or numbers, or headings before page numbers, with no header over them."""
    columns = [[text for text in column.to_pylist() if text] for column in table.columns]
    texts = [column for column in columns if not all(map(MARKER.fullmatch, column))]
    if len(texts) == 1 and texts[0] is not columns[0]:
        return True
    first, last = columns[0], columns[-1]
    if table.width == 2 and _rises(first) and sum(map(len, last)) > 25 * len(last):
        return True
    pages = [text for text in last if text.strip("ivx") and text.lower() != "page"]
    named = sum(map(len, columns[-2])) > 12 * len(columns[-2])
    return table.width <= 3 and len(pages) > 3 and _rises(pages) and named


def _rises(texts: list[str]) -> bool:
    return all(text.isdecimal() and len(text) < 4 for text in texts) and all(
        int(before) <= int(after) for before, after in pairwise(texts)
    )


def _around(part: Part) -> Box:
    reach = round(usual_size(part.phrases))
    return part.extent._replace(top=max(part.extent.top - reach, 0), bottom=part.extent.bottom + reach)


def _is_prose(view: View, columns: list[list[Phrase]]) -> bool:
    def is_running(column: list[Phrase]) -> bool:
        flowing = sum(len(p.text) for p in column if p in view.prose or p.is_wordy)
        runs_on = sum(p.text[0].islower() for p in column)
        return flowing > 0.6 * sum(len(p.text) for p in column) and runs_on > len(column) / 4

    return all(is_running(c) or all(MARKER.fullmatch(p.text) for p in c) for c in columns)


def _is_aligned(columns: list[list[Phrase]], part: Part, least_rows: int) -> bool:
    """In two columns or more, most entries line up with one of the next few."""
    aligned = [
        [
            p
            for i, p in enumerate(column)
            if any(_under(p, o) for o in column[max(i - 3, 0) : i + 4] if o is not p)
        ]
        for column in columns
    ]
    if part.table.height < least_rows and not any(p.is_number for column in columns[1:] for p in column):
        return False
    good = sum(len(own) >= 0.6 * len(column) > 0 for own, column in zip(aligned, columns, strict=True))
    full = sum(len(level) > 1 for level in levels_of(part.phrases))
    return good >= max(2, len(columns) / 2) and full >= 0.4 * part.table.height


def _under(phrase: Phrase, other: Phrase) -> bool:
    # Numbers may line up on their decimal points.
    return phrase.lines_up(other) or (
        phrase.is_number and other.is_number and abs(phrase.centre - other.centre) < phrase.size
    )


def _is_chart(view: View, part: Part, ruled: bool) -> bool:
    """It holds more drawing than text, or is mostly empty and has bars or an axis."""
    left, top, right, bottom = part.extent
    size = usual_size(part.phrases)
    drawn = np.count_nonzero(view.rules.other[top:bottom, left:right]) / size**2
    cells = list(part.table.cells())
    filled = sum(
        cell.row_span * cell.column_span
        for cell in cells
        if cell.text and cell.row_span * cell.column_span < 4
    ) / (part.table.height * part.table.width)
    edges = [edge for column in part.columns for edge in column]
    short = view.rules.lines(part.extent, True, min(size / (bottom - top), 0.3))
    strays = [x for x in short if min(abs(x - edge) for edge in edges) > size]
    has_bars = len(strays) >= 3
    return filled < 0.6 and (drawn > len(part.phrases) / 4 or has_bars) or (filled < 0.25 and not ruled)
