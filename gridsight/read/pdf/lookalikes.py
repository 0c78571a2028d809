"""Things that lie in rows and columns but are no table: lists, contents, columns of prose and charts."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from gridsight.read.image.locate import shared
from gridsight.read.pdf.lines import NOTE
from gridsight.read.pdf.parts import Part
from gridsight.read.pdf.view import View
from gridsight.read.pdf.words import MARKER, Phrase, bounds, inside, levels_of, usual_size
from gridsight.table import Table
from gridsight.table.values.numbers import parse_number

#: Fewer entries than this make a table only if they are orderly.
_FEW = 14
#: Marks of a program or a formula.
_CODE = re.compile(r"[;{}(,]$|(?:^| )[=∑∫](?: |$)")


def is_table(view: View, part: Part, ruled: bool) -> bool:
    """`ruled` says that it stands in a grid of rules."""
    is_sideways = sum(phrase.angle != 0 for phrase in part.phrases) > 0.8 * len(part.phrases)
    if is_sideways or not has_records(part.table) or _is_chart(view, part, ruled):
        return False
    is_barred = bool(view.floors(part.extent, 0.8))
    if ruled and is_barred:
        return True
    levels, columns = levels_of(part.phrases), part.by_column()
    is_terse = not any(phrase.is_wordy for phrase in part.phrases)
    # The labels of a diagram and the pieces of a formula seldom share a line.
    if not is_barred and is_terse and sum(len(level) > 1 for level in levels) < 0.45 * len(levels):
        return False
    if ruled:
        return True
    is_code = sum(any(_CODE.search(phrase.text) for phrase in level) for level in levels) > 0.4 * len(levels)
    is_text = is_code or _is_note(view, part) or _is_prose(view, columns)
    if _is_legend(view, part.phrases) or (is_text and not is_barred):
        return False
    return not is_list(part.table) and _is_aligned(columns, part, 2 if is_barred else 3)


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


def _is_legend(view: View, phrases: list[Phrase]) -> bool:
    """Names, each after a sample of a line or a colour."""

    def has_key(p: Phrase) -> bool:
        key = np.s_[
            int(p.middle - p.size / 3) : int(p.middle + p.size / 3),
            max(int(p.left - 1.5 * p.size), 0) : int(p.left),
        ]
        return bool(view.artwork[key].size and np.ptp(view.artwork[key], axis=1).max() > 20)

    return sum(map(has_key, phrases)) > 0.9 * len(phrases) and not view.walls(bounds(phrases))


def _is_note(view: View, part: Part) -> bool:
    """Whether it is a key to abbreviations, in a note that begins on its first line or the one above."""
    first = part.phrases[0]
    start = part.extent._replace(left=0, top=int(first.middle - 1.5 * first.size), bottom=int(first.bottom))
    return any(
        NOTE.match(phrase.text) and phrase.size >= first.size - 0.1 for phrase in inside(view.phrases, start)
    )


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
            if any(p.lines_up(o) for o in column[max(i - 3, 0) : i + 4] if o is not p)
        ]
        for column in columns
    ]
    if part.table.height < least_rows and not any(p.is_number for column in columns[1:] for p in column):
        return False
    good = sum(len(own) >= 0.6 * len(column) > 0 for own, column in zip(aligned, columns, strict=True))
    full = sum(len(level) > 1 for level in levels_of(part.phrases))
    return good >= max(2, len(columns) / 2) and full >= 0.4 * part.table.height


def _is_chart(view: View, part: Part, ruled: bool) -> bool:
    """It has curves or bars, and its text is sparse or scattered. Or it has an axis."""
    left, top, right, bottom = part.extent
    size, table, count = usual_size(part.phrases), part.table, len(part.phrases)
    curves = np.count_nonzero(view.rules.other[top:bottom, left:right]) / (count * size**2)
    edges = [edge for column in part.columns for edge in column]
    strokes = view.rules.lines(part.extent, True, min(size / (bottom - top), 0.3))
    has_bars = sum(min(abs(x - edge) for edge in edges) > size for x in strokes) >= 3
    filled = sum(bool(cell.text) for cell in table.cells()) / (table.height * table.width)
    # A legend lies within the frame of its chart, and the axis just outside it.
    frames = [box for box in view.rules.frames() if count < _FEW and shared(part.extent, box) > 0.5]
    around = bounds([part.extent, *(box._replace(left=box.left - round(5 * size)) for box in frames)])
    if _has_axis(view, inside(view.phrases, around)) or (curves > 0.5 and count < _FEW):
        return True
    if curves > 0.25 or has_bars:
        return filled < 0.5 or count < 0.4 * len(levels_of(part.phrases)) * table.width
    return not ruled and filled < (0.65 if count < _FEW else 0.25)


def _has_axis(view: View, phrases: list[Phrase]) -> bool:
    """Numbers that fall in even steps, each level with a tick or a line of the grid."""
    stacks: dict[int, list[float]] = defaultdict(list)
    for p in phrases:
        beside = np.s_[
            int(p.middle - p.size / 4) : int(p.middle + p.size / 4) + 1,
            int(p.right) : int(p.right + 2 * p.size),
        ]
        is_ticked = view.artwork[beside].size and np.ptp(view.artwork[beside], axis=0).max() > 20
        if is_ticked and (number := parse_number(p.text)) is not None:
            stacks[round(p.right / p.size)].append(number)
    steps = ([round(above - below, 6) for above, below in pairwise(stack)] for stack in stacks.values())
    return any(len(own) > 1 and own[0] > 0 and own.count(own[0]) > 0.7 * len(own) for own in steps)
