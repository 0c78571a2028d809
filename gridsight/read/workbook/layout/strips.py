"""Which columns of a sheet belong together."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from gridsight.read.workbook.layout.areas import (
    SAMPLE,
    Area,
    columns_of,
)
from gridsight.read.workbook.sheet import Sheet
from gridsight.table.values.headers import holds_amounts


def strips_of(sheet: Sheet, area: Area) -> list[Area]:
    used = sorted(columns_of(area))
    starts = [right for left, right in pairwise(used) if right > left + 1]
    if not starts:
        return [area]
    strip_of, index = {}, 0
    for column in used:
        index += column in starts[index : index + 1]
        strip_of[column] = index
    pieces: list[Area] = [defaultdict(dict) for _ in range(len(starts) + 1)]
    for number, row in area.items():
        for column, text in row.items():
            pieces[strip_of[column]][number][column] = text
    strips = [dict(pieces[0])]
    for piece in pieces[1:]:
        if not _continues(sheet, strips[-1], piece):
            strips.append({})
        for number, row in piece.items():
            strips[-1].setdefault(number, {}).update(row)
    return [dict(sorted(strip.items())) for strip in strips]


def _continues(sheet: Sheet, left: Area, right: Area) -> bool:
    """Whether the empty column between them only sets apart the columns of one table."""
    columns, shared = columns_of(right), len(left.keys() & right.keys())
    first = min(columns)
    if max(left) < min(right) and all(len(row) == 1 for row in left.values()) and len(left) < 4:
        return True  # A title in the margin.
    if (min(right), first) in sheet.declared or shared < 2 or 4 * shared < 3 * len(right):
        return False
    is_level = max(right) <= max(left) and 2 * shared > len(left)
    if len(columns) == 1 or all(len(row) == 1 for row in left.values()):
        return is_level or (len(left.get(min(right), ())) > 1 and min(right) == _first_full(left))
    cells = [[row.get(first, "")] for row in list(right.values())[:SAMPLE]]
    last = max(n for n, row in left.items() if len(row) > 1)
    return max(right) == last and is_level and holds_amounts(cells, 0)


def _first_full(area: Area) -> int | None:
    return next((number for number, row in area.items() if len(row) > 1), None)
