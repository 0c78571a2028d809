"""Tables as programs print them: drawn with lines, as by psql or mysql, or lined up with spaces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from gridsight.table.values import parse_number

_BAR = re.compile("[|│┃║┆]")
_BORDER = re.compile(r"(?=.*?[-=─━═]{2})[-=+|: \u2500-\u257f]+\r?\n?")
_GAP = re.compile(" {2,}")


def places(text: str) -> Iterator[tuple[int, int]]:
    """Where each such table starts and ends."""
    position = 0
    for in_table, group in groupby(text.splitlines(keepends=True), _may_be_row):
        lines = list(group)
        start, position = position, position + sum(map(len, lines))
        if in_table and _is_table(lines):
            yield start, position


def rows(code: str) -> list[list[str]]:
    lines = [line for line in code.splitlines() if not _BORDER.fullmatch(line)]
    if not all(map(_BAR.search, lines)):
        found = [_GAP.split(line.strip()) for line in lines]
        # pandas gives its index no heading.
        is_short = len(found) > 1 and len(found[0]) == len(found[1]) - 1 and lines[0].startswith(" ")
        return [["", *found[0]], *found[1:]] if is_short else found
    is_framed = all(_BAR.match(line.lstrip()) and _BAR.match(line.rstrip()[-1]) for line in lines)
    return [list(map(str.strip, _BAR.split(line.strip()[1:-1] if is_framed else line))) for line in lines]


def _may_be_row(line: str) -> bool:
    return bool(_BAR.search(line) or _GAP.search(line.strip()) or _BORDER.fullmatch(line))


def _is_table(lines: list[str]) -> bool:
    """Prose and code are lined up too, so without bars and a border it takes a column of numbers."""
    found = rows("".join(lines))
    if len(found) < 2 or len(found[0]) < 2 or any(len(row) != len(found[0]) for row in found):
        return False
    has_numbers = any(
        parse_number(name) is None and None not in map(parse_number, cells)
        for name, *cells in zip(*found[:50], strict=True)
    )
    is_drawn = len(found) < len(lines) and any(map(_BAR.search, lines))
    return is_drawn or (len(found) > 2 and has_numbers)
