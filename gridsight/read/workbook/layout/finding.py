"""A sheet is cut along its empty columns and rows until each piece is a table or some text."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from gridsight.read.workbook.layout.areas import (
    NOTE,
    SAMPLE,
    Area,
    columns_of,
    has_header,
    is_bold,
    is_fields,
    is_styled_header,
    sentence,
)
from gridsight.read.workbook.layout.regions import regions_of
from gridsight.read.workbook.layout.strips import strips_of
from gridsight.read.workbook.sheet import Sheet


@dataclass
class Found:
    title: str
    area: Area


class Layout:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.tables: list[Found] = []
        self._prose: list[tuple[int, int, str]] = []
        area = {number: dict(row) if sheet.merges else row for number, row in sheet.rows.items() if row}
        for (row, column), span in sheet.merge_at.items():
            # A merged cell ties its rows together, even where nothing else is in them.
            if text := area.get(row, {}).get(column):
                for below in range(row + 1, row + span.row_span):
                    area.setdefault(below, {})[column] = text
        if area:
            self._cut(dict(sorted(area.items())), alone=True)
        self.tables.sort(key=lambda found: (min(found.area), min(columns_of(found.area))))

    @property
    def prose(self) -> list[str]:
        return list(dict.fromkeys(text for *_, text in sorted(self._prose)))

    def _cut(self, area: Area, alone: bool) -> None:
        """Into strips that stand side by side, and each of those into tables, one above the other."""
        if len(strips := strips_of(self._sheet, area)) > 1:
            for strip in strips:
                self._cut(strip, alone=False)
            return
        regions = regions_of(self._sheet, area)
        for index, region in enumerate(regions):
            whole = {n: area[n] for n in region.above + region.rows + region.under}
            cells = {n: area[n] for n in region.rows}
            following = [
                {n: area[n] for n in later.rows[:SAMPLE]} for later in regions[index + 1 : index + 2]
            ]
            if len(regions) > 1 and len(strips_of(self._sheet, whole)) > 1:
                self._cut(whole, alone=False)
            elif self._is_table(cells, following, alone and len(regions) == 1):
                heading = self._heading(area, region.above)
                self.tables.append(Found(sentence(area[heading]) if heading else "", cells))
                self._tell(area, [n for n in region.above + region.under if n != heading])
            else:
                self._tell(area, list(whole))

    def _tell(self, area: Area, numbers: list[int]) -> None:
        self._prose += [(n, min(area[n]), sentence(area[n])) for n in numbers]

    def _heading(self, area: Area, above: list[int]) -> int | None:
        """The first line of the last bold paragraph, or else the first line. Notes are no titles."""
        lines = [n for n in above if len(area[n]) == 1 and not NOTE.match(sentence(area[n]))]
        starts = [n for previous, n in pairwise([-1, *lines]) if n > previous + 1]
        bold = [n for n in starts if is_bold(self._sheet, n, area[n])]
        return bold[-1] if bold else starts[0] if starts else None

    def _is_table(self, cells: Area, following: list[Area], is_all: bool) -> bool:
        if not cells or is_fields(cells):
            return False
        width = len(columns_of(cells))
        if len(cells) == 1 or (width == 1 and not is_all):
            return (is_all and width > 1) or (
                len(cells) > 2 and (has_header(cells) or is_styled_header(self._sheet, cells))
            )
        # A few lines such as `Account | 1234`, above a wider table.
        is_preamble = (
            width == 2 and len(cells) <= 10 and any(len(columns_of(later)) > 2 for later in following)
        )
        if is_preamble and not (has_header(cells) or is_styled_header(self._sheet, cells)):
            return len(cells) > 2 and not any(map(str.isdigit, sentence(cells[min(cells)])))
        return True
