"""The parts of a table become one: repeated headers go, and a row that a page break cut is made whole."""

from collections.abc import Sequence
from dataclasses import replace

from gridsight.read.image.cell_text import unwrapped
from gridsight.table import Cell, Table
from gridsight.table.values.headers import top_rows
from gridsight.table.values.numbers import is_missing, parse_number

Row = Sequence[str]
_DEEPEST_HEADER = 6


def stitched(parts: Sequence[Table]) -> Table:
    first, *others = parts
    if not others:
        return first
    bodies = [
        first,
        *(p.keeping(range(repeated_rows(first, p) + 1, p.height + 1), range(1, p.width + 1)) for p in others),
    ]
    bodies = [body for body in bodies if body.height]
    rows = [row for body in bodies for row in body.rows()]
    records = rows[first.header_rows :]
    needed = [
        i
        for i in range(first.width)
        if sum(not row[i] for row in records) <= max(len(bodies) - 1, len(records) / 10)
    ]
    numeric = [i for i in range(first.width) if _holds_numbers(records, i)]
    cells: dict[tuple[int, int], Cell] = {}
    height, last = 0, None
    for body in bodies:
        own = body.rows()
        if last and height > first.header_rows and _is_cut(last, own[0], needed, numeric):
            height -= 1
            corners = {
                at: corner
                for corner, cell in cells.items()
                if cell.row + cell.row_span > height + 1
                for at in range(cell.column, cell.column + cell.column_span)
            }
        else:
            corners = {}
        for cell in body.cells():
            if cell.row == 1 and cell.column in corners:
                start = cells[corners[cell.column]]
                cells[corners[cell.column]] = replace(start, text=unwrapped([start.text, cell.text]))
            else:
                cells[cell.row + height, cell.column] = replace(cell, row=cell.row + height)
        height, last = height + body.height, own[-1]
    return Table.from_cells(cells.values(), first.header_rows, first.title)


def repeated_rows(first: Table, part: Table) -> int:
    """How many rows at the top of `part` repeat the header of `first`, or the end of that header."""
    header = [_letters(row) for row in top_rows(first, min(max(first.header_rows, 1) + 1, _DEEPEST_HEADER))]
    own = [_letters(row) for row in top_rows(part, _DEEPEST_HEADER)]
    if not first.header_rows:
        return 0
    # Only the first part may have a title above its header.
    skipped = header.index(own[0]) if own[0] in header[: first.header_rows] else 0
    count = next(
        (i for i, (a, b) in enumerate(zip(header[skipped:], own, strict=False)) if a != b),
        min(len(header) - skipped, len(own)),
    )
    # One more row than the header was thought to have may be a record that happens to recur.
    if skipped + count > first.header_rows and any(
        parse_number(t) is not None for t in top_rows(part, count)[-1]
    ):
        count -= 1
    whole, other = (
        sorted("".join(c.text for c in t.cells() if c.row <= t.header_rows).replace(" ", ""))
        for t in (first, part)
    )
    return part.header_rows if whole == other and part.header_rows > count else count


def has_own_header(first: Table, part: Table) -> bool:
    """Whether `part` begins with words in the columns where `first` has numbers."""
    records, [row] = first.rows()[first.header_rows :], top_rows(part, 1)
    texts = [text for i, text in enumerate(row) if _holds_numbers(records, i) and not is_missing(text)]
    is_banner = len(set(row)) == 1
    return bool(texts) and not is_banner and all(parse_number(text) is None for text in texts)


def _letters(row: Row) -> str:
    return "".join("".join(row).split())


def _holds_numbers(rows: Sequence[Row], index: int) -> bool:
    texts = [row[index] for row in rows[:200] if not is_missing(row[index])]
    return bool(texts) and sum(parse_number(text) is not None for text in texts) > 0.7 * len(texts)


def _is_cut(end: Row, start: Row, needed: list[int], numeric: list[int]) -> bool:
    """Whether the last row of a page and the first of the next are one row.

    One of them lacks what every row has, or all that the second holds begins in mid-sentence.
    """
    both = [i for i in range(len(end)) if end[i] and start[i]]
    if any(i in numeric for i in both) or len(set(end)) == 1 or len(set(start)) == 1:
        return False
    lacks = [any(not row[i] for i in needed) for row in (end, start)]
    runs_on = all(text[0].islower() for text in start if text) and any(text[:1].isupper() for text in end)
    # A name with nothing beside it heads a group of rows.
    is_heading = [not any(row[1:]) for row in (end, start)]
    if 0 in both or any(is_heading):
        return runs_on or (
            0 in both
            and lacks[1]
            and not any(is_heading)
            and any(i > 0 and start[i][0].islower() for i in both)
            and bool(numeric)
            and not any(start[i] for i in numeric)
        )
    return runs_on or any(lacks)
