"""Which cells of a sheet are a table, its title or a note."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from gridsight.read.workbook.sheet import Row, Sheet
from gridsight.table.values.headers import holds_amounts, is_amount, labels_numbers

#: A part of a sheet, by row number, from the top.
Area = dict[int, Row]
_NOTE = re.compile(r"(?i)(?:sources?|notes?)\b ?[:(]|[*†#] ?\w")
_SAMPLE = 30


@dataclass
class Region:
    rows: list[int]
    #: The lines of text above and under it.
    above: list[int] = field(default_factory=list)
    under: list[int] = field(default_factory=list)


@dataclass
class Found:
    title: str
    area: Area


class Layout:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._merges = {span[:2]: span for span in sheet.merges}
        self.tables: list[Found] = []
        self._prose: list[tuple[int, int, str]] = []
        area = {number: dict(row) if sheet.merges else row for number, row in sheet.rows.items() if row}
        for (row, column), span in self._merges.items():
            # A merged cell ties its rows together, even where nothing else is in them.
            if text := area.get(row, {}).get(column):
                for below in range(row + 1, row + span.row_span):
                    area.setdefault(below, {})[column] = text
        if area:
            self._cut(dict(sorted(area.items())), alone=True)
        self.tables.sort(key=lambda found: (min(found.area), min(_columns(found.area))))

    @property
    def prose(self) -> list[str]:
        return list(dict.fromkeys(text for *_, text in sorted(self._prose)))

    def _cut(self, area: Area, alone: bool) -> None:
        """Into strips that stand side by side, and each of those into tables, one above the other."""
        if len(strips := self._strips(area)) > 1:
            for strip in strips:
                self._cut(strip, alone=False)
            return
        regions = self._regions(area)
        for index, region in enumerate(regions):
            whole = {n: area[n] for n in region.above + region.rows + region.under}
            cells = {n: area[n] for n in region.rows}
            following = [{n: area[n] for n in later.rows[:_SAMPLE]} for later in regions[index + 1 :][:1]]
            if len(regions) > 1 and len(self._strips(whole)) > 1:
                self._cut(whole, alone=False)
            elif self._is_table(cells, following, alone and len(regions) == 1):
                heading = self._heading(area, region.above)
                self.tables.append(Found(_sentence(area[heading]) if heading else "", cells))
                self._tell(area, [n for n in region.above + region.under if n != heading])
            else:
                self._tell(area, list(whole))

    def _tell(self, area: Area, numbers: list[int]) -> None:
        self._prose += [(n, min(area[n]), _sentence(area[n])) for n in numbers]

    def _heading(self, area: Area, above: list[int]) -> int | None:
        """The first line of the last paragraph that is not a note or a `Date:` line."""
        lines = [n for n in above if len(area[n]) == 1 and not _NOTE.match(_sentence(area[n]))]
        starts = [n for n in lines if n - 1 not in lines]
        bold = [n for n in starts if self._is_bold(n, area[n])]
        return bold[-1] if bold else starts[0] if starts else None

    def _strips(self, area: Area) -> list[Area]:
        used = sorted(_columns(area))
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
            if not self._continues(strips[-1], piece):
                strips.append({})
            for number, row in piece.items():
                strips[-1].setdefault(number, {}).update(row)
        return [dict(sorted(strip.items())) for strip in strips]

    def _continues(self, left: Area, right: Area) -> bool:
        """Whether the empty column between them only sets apart the columns of one table."""
        columns, shared = _columns(right), len(left.keys() & right.keys())
        first = min(columns)
        if (min(right), first) in self._sheet.declared or shared < 2 or 4 * shared < 3 * len(right):
            return False
        is_level = max(right) <= max(left) and 2 * shared > len(left)
        if len(columns) == 1 or all(len(row) == 1 for row in left.values()):
            return is_level or (len(left.get(min(right), ())) > 1 and min(right) == _first_full(left))
        cells = [[row.get(first, "")] for row in list(right.values())[:_SAMPLE]]
        last = max(n for n, row in left.items() if len(row) > 1)
        return max(right) == last and is_level and holds_amounts(cells, 0)

    def _regions(self, area: Area) -> list[Region]:
        runs = list(self._runs(area))
        if all(len(row) == 1 for row in area.values()):
            # One column: a line on its own at the top is its title.
            titled = len(runs[0]) == 1 and len(runs) > 1 and len(runs[1]) > 1
            titled = titled and not is_amount(_sentence(area[runs[1][0]]))
            return [Region(list(area)[titled:], list(area)[:titled])]
        regions: list[Region] = []
        loose: list[int] = []
        for run in runs:
            start = self._header_index(area, run)
            loose += run[:start]
            if start == len(run):
                continue
            if regions and not self._starts_table(area, run[start:], regions[-1].rows, bool(loose)):
                regions[-1].rows += loose + run[start:]
            else:
                regions.append(Region(run[start:], loose))
            loose = []
        if not regions:
            return [Region([], loose)]
        for region in regions:
            while len(region.rows) > 1 and self._is_footnote(region.rows[-1], area[region.rows[-1]]):
                region.under.insert(0, region.rows.pop())
        regions[-1].under += loose
        return regions

    def _runs(self, area: Area) -> Iterator[list[int]]:
        run: list[int] = []
        tops = {row for row, column in self._sheet.declared if column in area.get(row, ())}
        for number in area:
            if run and (number > run[-1] + 1 or number in tops):
                yield run
                run = []
            run.append(number)
        yield run

    def _header_index(self, area: Area, run: list[int]) -> int:
        """How many lines of text open this run of rows."""
        for index, number in enumerate(run):
            row, below = area[number], [area[n] for n in run[index + 1 : index + _SAMPLE]]
            first = min(row)
            span = self._merges.get((number, first))
            names_group = span and any(len(other) > 1 and min(other) < first for other in below)
            is_stub = span and span.row_span > 1 and below and len(below[0]) > 1
            is_line = len(row) == 1 and not (is_amount(row[first]) or names_group or is_stub)
            is_field = row[first].endswith(":") and len(row) == 2 and below and len(below[-1]) > 2
            if not (is_line or is_field):
                return index
        return len(run)

    def _starts_table(self, area: Area, run: list[int], previous: list[int], titled: bool) -> bool:
        """Empty rows alone do not end a table: what follows must have a header of its own."""
        head = area[run[0]]
        if (run[0], min(head)) in self._sheet.declared:
            return True
        earlier = {n: area[n] for n in previous[:_SAMPLE]}
        later = {n: area[n] for n in run[:_SAMPLE]}
        old, new = _columns(earlier), _columns(later)
        if head == area[previous[0]]:
            return titled
        if any(map(is_amount, head.values())):
            return not old & new or (len(run) > 1 and titled and self._is_styled_header(later))
        if len(previous) == 1 or _is_fields(earlier):
            return len(head) > len(area[previous[0]]) or _is_fields(earlier) or _has_header(later)
        if len(run) < 2:
            return not new <= old
        old_rows, new_rows = _dense(earlier, old | new), _dense(later, old | new)
        words = {text for row in old_rows[1:] for text in row}
        fresh = [text * (text not in words) for text in new_rows[0]]
        changes_kind = any(
            holds_amounts(old_rows[1:], i)
            and all(row[i][:1].isalpha() and row[i] not in words for row in new_rows)
            for i in range(len(fresh))
        )
        is_narrower = new < old and len(head) == len(new) and (titled or run[0] > previous[-1] + 2)
        return (
            labels_numbers(fresh, new_rows[1:])
            or self._is_styled_header(later)
            or not head.keys() <= old
            or changes_kind
            or is_narrower
        )

    def _is_table(self, cells: Area, following: list[Area], is_all: bool) -> bool:
        if not cells or _is_fields(cells):
            return False
        width = len(_columns(cells))
        if len(cells) == 1 or (width == 1 and not is_all):
            return (is_all and width > 1) or (
                len(cells) > 2 and (_has_header(cells) or self._is_styled_header(cells))
            )
        # A few lines such as `Account | 1234`, above a wider table.
        is_preamble = width == 2 and len(cells) <= 10 and any(len(_columns(later)) > 2 for later in following)
        if is_preamble and not (_has_header(cells) or self._is_styled_header(cells)):
            return len(cells) > 2 and not any(map(str.isdigit, _sentence(cells[min(cells)])))
        return True

    def _is_footnote(self, number: int, row: Row) -> bool:
        span = self._merges.get((number, min(row)))
        return len(row) == 1 and bool(_NOTE.match(row[min(row)]) or (span and span.column_span > 1))

    def _is_bold(self, number: int, row: Row) -> bool:
        return all((number, column) in self._sheet.bold for column in row)

    def _is_styled_header(self, area: Area) -> bool:
        first, last = min(area), max(area)
        return self._is_bold(first, area[first]) and not all(
            self._is_bold(n, area[n]) for n in area if n != first or n == last
        )


def _columns(area: Area) -> set[int]:
    return set().union(*area.values())


def _dense(area: Area, columns: set[int]) -> list[list[str]]:
    ordered = sorted(columns)
    return [[row.get(column, "") for column in ordered] for row in list(area.values())[:_SAMPLE]]


def _first_full(area: Area) -> int | None:
    return next((number for number, row in area.items() if len(row) > 1), None)


def _has_header(area: Area) -> bool:
    rows = _dense(area, _columns(area))
    return labels_numbers(rows[0], rows[1:])


def _is_fields(area: Area) -> bool:
    """Whether these are a few lines such as `Printed: | 3 May`."""
    return len(area) <= 5 and all(len(row) <= 2 and row[min(row)].endswith(":") for row in area.values())


def _sentence(row: Row) -> str:
    return " ".join(" ".join(row[column] for column in sorted(row)).split())
