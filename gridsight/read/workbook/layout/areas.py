"""Parts of a sheet, and what their first rows look like."""

from __future__ import annotations

import re

from gridsight.read.workbook.sheet import Row, Sheet
from gridsight.table.values.headers import labels_numbers

#: A part of a sheet, by row number, from the top.
Area = dict[int, Row]
NOTE = re.compile(r"(?i)(?:sources?|notes?)\b ?[:(]|[*†#] ?\w")
SAMPLE = 30


def columns_of(area: Area) -> set[int]:
    return set().union(*area.values())


def dense(area: Area, columns: set[int]) -> list[list[str]]:
    ordered = sorted(columns)
    return [[row.get(column, "") for column in ordered] for row in list(area.values())[:SAMPLE]]


def has_header(area: Area) -> bool:
    rows = dense(area, columns_of(area))
    return labels_numbers(rows[0], rows[1:])


def is_fields(area: Area) -> bool:
    """Whether these are a few lines such as `Printed: | 3 May`."""
    return len(area) <= 5 and all(len(row) <= 2 and row[min(row)].endswith(":") for row in area.values())


def sentence(row: Row) -> str:
    return " ".join(" ".join(row[column] for column in sorted(row)).split())


def is_bold(sheet: Sheet, number: int, row: Row) -> bool:
    return all((number, column) in sheet.bold for column in row)


def is_styled_header(sheet: Sheet, area: Area) -> bool:
    first, last = min(area), max(area)
    return is_bold(sheet, first, area[first]) and not all(
        is_bold(sheet, n, area[n]) for n in area if n != first or n == last
    )
