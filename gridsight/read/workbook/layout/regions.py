"""Which rows of a strip belong together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from gridsight.read.workbook.layout.areas import (
    NOTE,
    SAMPLE,
    Area,
    columns_of,
    dense,
    has_header,
    is_fields,
    is_styled_header,
    sentence,
)
from gridsight.read.workbook.sheet import Row, Sheet
from gridsight.table.values.headers import holds_amounts, is_amount, labels_numbers
from gridsight.table.values.numbers import is_missing, parse_number


@dataclass
class Region:
    rows: list[int]
    #: The lines of text above and under it.
    above: list[int] = field(default_factory=list)
    under: list[int] = field(default_factory=list)


def regions_of(sheet: Sheet, area: Area) -> list[Region]:
    runs = list(_runs(sheet, area))
    if all(len(row) == 1 for row in area.values()):
        # One column: a line on its own at the top is its title.
        titled = len(runs[0]) == 1 and len(runs) > 1 and len(runs[1]) > 1
        titled = titled and not is_amount(sentence(area[runs[1][0]]))
        return [Region(list(area)[titled:], list(area)[:titled])]
    regions: list[Region] = []
    loose: list[int] = []
    for run in runs:
        start = _header_index(sheet, area, run)
        loose += run[:start]
        if start == len(run):
            continue
        if regions and not _starts_table(sheet, area, run[start:], regions[-1].rows, bool(loose)):
            regions[-1].rows += loose + run[start:]
        else:
            regions.append(Region(run[start:], loose))
        loose = []
    if not regions:
        return [Region([], loose)]
    for region in regions:
        while len(region.rows) > 1 and _is_footnote(sheet, region.rows[-1], area[region.rows[-1]]):
            region.under.insert(0, region.rows.pop())
    regions[-1].under += loose
    return regions


def _runs(sheet: Sheet, area: Area) -> Iterator[list[int]]:
    run: list[int] = []
    tops = {row for row, column in sheet.declared if column in area.get(row, ())}
    for number in area:
        if run and (number > run[-1] + 1 or number in tops):
            yield run
            run = []
        run.append(number)
    yield run


def _header_index(sheet: Sheet, area: Area, run: list[int]) -> int:
    """How many lines of text open this run of rows."""
    for index, number in enumerate(run):
        row, below = area[number], [area[n] for n in run[index + 1 : index + SAMPLE]]
        first = min(row)
        span = sheet.merge_at.get((number, first))
        names_group = span and any(len(other) > 1 and min(other) < first for other in below)
        is_stub = span and span.row_span > 1 and below and len(below[0]) > 1
        is_line = len(row) == 1 and not (is_amount(row[first]) or names_group or is_stub)
        is_field = row[first].endswith(":") and len(row) == 2 and below and len(below[-1]) > 2
        if not (is_line or is_field):
            return index
    return len(run)


def _starts_table(sheet: Sheet, area: Area, run: list[int], previous: list[int], titled: bool) -> bool:
    """Empty rows alone do not end a table: what follows must have a header of its own."""
    head = area[run[0]]
    if (run[0], min(head)) in sheet.declared:
        return True
    earlier = {n: area[n] for n in previous[:SAMPLE]}
    later = {n: area[n] for n in run[:SAMPLE]}
    old, new = columns_of(earlier), columns_of(later)
    if head == area[previous[0]]:
        return titled
    # Several years head columns, but one 2000 among words is a quantity.
    numbers = sum(parse_number(text) is not None for text in head.values())
    if any(map(is_amount, head.values())) or (
        numbers == 1 and not titled and new <= old and not is_styled_header(sheet, later)
    ):
        return not old & new or (len(run) > 1 and titled and is_styled_header(sheet, later))
    if len(previous) == 1 or is_fields(earlier):
        return len(head) > len(area[previous[0]]) or is_fields(earlier) or has_header(later)
    if len(run) < 2:
        return not new <= old
    old_rows, new_rows = dense(earlier, old | new), dense(later, old | new)
    words = {text for row in old_rows[1:] for text in row}
    fresh = [text * (text not in words) for text in new_rows[0]]
    changes_kind = any(
        holds_amounts(old_rows[1:], i)
        and all(row[i][:1].isalpha() and not is_missing(row[i]) and row[i] not in words for row in new_rows)
        for i in range(len(fresh))
    )
    is_narrower = new < old and len(head) == len(new) and (titled or run[0] > previous[-1] + 2)
    return (
        labels_numbers(fresh, new_rows[1:])
        or is_styled_header(sheet, later)
        or not head.keys() <= old
        or changes_kind
        or is_narrower
    )


def _is_footnote(sheet: Sheet, number: int, row: Row) -> bool:
    span = sheet.merge_at.get((number, min(row)))
    return len(row) == 1 and bool(NOTE.match(row[min(row)]) or (span and span.column_span > 1))
