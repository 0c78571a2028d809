"""Where a table begins and ends, judged by how the lines of text at its edges stand to its columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gridsight.read.captions import FIGURE_CAPTION, is_caption
from gridsight.read.image.tracks import runs
from gridsight.read.pdf.view import View
from gridsight.read.pdf.words import MARKER, Level, bounds, inside, levels_of, usual_size
from gridsight.table import Box

NOTE = re.compile(
    r"(?:[^\W\d]+ )?(?:notes?|sources?|abbreviations|legend|quelle|fuente|fonte|n\.?b\.?) ?[:.]|[*†‡]+ ?[^\W\d]{2}",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"[A-Z]\d")
#: Headings and wrapped lines between two rows are seldom more.
_MOST_BETWEEN = 3


def entries(level: Level) -> Level:
    """A bullet or a footnote's mark is no entry of its own."""
    first = level[0]
    is_mark = MARKER.fullmatch(first.text) or (len(first.text) < 3 and first.size < 0.85 * level[-1].size)
    return level[1:] if is_mark and len(level) == 2 and not level[1].is_number else level


def is_row(view: View, level: Level) -> bool:
    return len(entries(level)) > 1 and not view.prose.issuperset(level)


def grown(view: View, box: Box, taken: Sequence[Box], reach: float = 3) -> Box:
    """With the lines above and below that keep to its columns, each within `reach` font sizes of the last."""
    rows = [level for level in levels_of(inside(view.phrases, box)) if len(entries(level)) > 1]
    if not rows:
        return box
    gutters = gutters_of(rows)
    for way in (-1, 1):
        between: list[Level] = []
        for level in _outward(view, box, way, reach):
            if len(between) > _MOST_BETWEEN or any(inside(level, other) for other in taken):
                break
            ends = rows[:8] if way < 0 else rows[-8:]
            if way < 0 and not between and _tops_header(view, box, level, ends, gutters):
                box = bounds([box, *level])
            elif len(entries(level)) == 1:
                if view.prose.issuperset(level) and _crosses(level, gutters):
                    break
                between.append(level)
                continue
            elif _heads(level, ends) if way > 0 else between and _heads(rows[0], rows[1:4]):
                break
            elif _fits(level, ends, gutters):
                box, between = bounds([box, *level]), []
            else:
                break
            if len(level) > 1:
                rows.insert(0 if way < 0 else len(rows), level)
    return box


def _outward(view: View, box: Box, way: int, reach: float) -> Iterator[Level]:
    """The lines above (-1) or below (1) a box, up to a wide gap, a caption, a note or a larger heading."""
    edge, size = box.top if way < 0 else box.bottom, usual_size(inside(view.phrases, box))
    for level in levels_of(p for p in view.phrases if p.overlaps(box) and (p.middle - edge) * way >= 0)[
        ::way
    ]:
        _, top, _, bottom = bounds(level)
        near, far = (top, bottom)[::way]
        if (near - edge) * way > reach * size or _is_label(level) or _is_heading(level, size):
            return
        edge = far
        yield level


def _is_heading(level: Level, size: float) -> bool:
    return len(entries(level)) == 1 and level[-1].size > 1.2 * size


def _tops_header(view: View, box: Box, level: Level, rows: Sequence[Level], gutters: np.ndarray) -> bool:
    """A header's lines need not be aligned as their columns are, and may reach over several."""
    place, size = bounds(level), level[0].size
    first = min(inside(view.phrases, box), key=lambda phrase: phrase.middle)
    has_header = not any(phrase.is_number for phrase in rows[0][1:]) or rows[0][0].left > rows[-1][0].right
    is_shut = view.rules.lines(box._replace(top=int(level[0].middle), bottom=int(first.middle)), False, 0.9)
    if first.top - place.bottom > (1 if has_header else 2) * size or not len(gutters):
        return False
    if (
        has_header
        and is_shut
        and not view.rules.lines(
            box._replace(top=max(int(place.top - 3 * size), 0), bottom=place.top), False, 0.9
        )
    ):
        return False
    if place.right > box.right + 2 * size or view.prose.issuperset(level) or _crosses(level, gutters[:1]):
        return False
    return len(entries(level)) > 1 or place.left > gutters[0, 0]


def pieces(view: View, box: Box) -> list[Box]:
    """The tables in a box, without the captions, paragraphs and notes around and between them."""
    slack = 2 * view.size
    phrases = [
        phrase
        for phrase in inside(view.phrases, box)
        if phrase not in view.prose or (box.left - slack < phrase.left and phrase.right < box.right + slack)
    ]
    levels = levels_of(phrases)
    rows = [level for level in levels if len(entries(level)) > 1 and not _is_label(level)]
    if not rows:
        return []
    gutters = gutters_of(rows)
    walls = view.walls(box)

    def is_walled(level: Level) -> bool:
        return bool(view.rules.upright[int(level[0].middle), walls].any())

    def is_outside(level: Level) -> bool:
        alone = len(entries(level)) == 1
        spills = _crosses(level, gutters[:1]) or (level[-1].is_wordy and _crosses(level, gutters))
        return not is_walled(level) and (_is_label(level) or (alone and spills))

    groups: list[list[Level]] = [[]]
    for index, level in enumerate(levels):
        if groups[-1] and not is_walled(level) and _starts_anew(view, groups[-1], levels[index : index + 6]):
            groups.append([])
        groups[-1].append(level)
    found = []
    for group in groups:
        inner = [i for i, level in enumerate(group) if len(entries(level)) > 1 and not _is_label(level)]
        if not inner:
            continue
        first, last = inner[0], inner[-1]
        while (
            first
            and not is_outside(group[first - 1])
            and _tops(view, group[first - 1], group[first], gutters)
        ):
            first -= 1
        while last + 1 < len(group) and not is_outside(group[last + 1]):
            if not is_walled(group[last + 1]) and not _trails(view, group[last], group[last + 1], box):
                break
            last += 1
        if last > first:
            found.append(
                _padded([phrase for level in group[first : last + 1] for phrase in level], box, walls)
            )
    return found


def _padded(phrases: Level, box: Box, walls: list[int]) -> Box:
    text, pad = bounds(phrases), round(usual_size(phrases) / 4)
    left, right = text.left - pad, text.right + pad
    if walls:
        left, right = min(left, box.left), max(right, box.right)
    return Box(max(left, 0), max(text.top - pad, 0), right, text.bottom + pad)


def _is_label(level: Level) -> bool:
    """Whether it begins a caption or a note."""
    text = " ".join(phrase.text for phrase in level)
    if len(level) > 2 or (len(level) == 2 and level[1].is_number):
        return False
    is_named = is_caption(text) or FIGURE_CAPTION.match(text)
    return bool(NOTE.match(text) or (is_named and (len(level) == 1 or level[1].is_wordy)))


def _starts_anew(view: View, group: list[Level], coming: list[Level]) -> bool:
    """A caption or a paragraph parts two tables, and so does a second header after a heading or a gap."""
    level, last = coming[0], group[-1]
    rows = [own for own in group[-6:] if len(entries(own)) > 1]
    if _is_label(level) or (rows and _is_heading(level, rows[-1][-1].size)):
        return True
    if not rows:
        return False
    gutters = gutters_of(rows)
    spilling = [_crosses([p for p in own if p in view.prose], gutters) for own in coming[:3]]
    if spilling[0] and (sum(spilling) == 3 or (sum(spilling) == 2 and level[0].right > rows[-1][-1].left)):
        return True
    is_apart = (len(last) == 1 and last[0].left < rows[-1][0].right) or level[0].top - last[0].bottom > level[
        0
    ].size
    if not (is_apart and len(rows) > 1 and any(phrase.is_number for phrase in rows[-1][1:])):
        return False
    texts, after = [phrase.text for phrase in level], [own for own in coming[1:] if len(own) > 1]
    if (
        len(group) > 4
        and texts == [phrase.text for phrase in group[0]]
        and level[-1].left > rows[-1][0].right
    ):
        return True
    return len(level) > 1 and _heads(level, after) and not _heads(rows[-1], after)


def _tops(view: View, level: Level, under: Level, gutters: np.ndarray) -> bool:
    """Whether a lone phrase above the first row is part of the header: a group's name, or a wrapped line."""
    phrase = level[-1]
    strip = bounds(level)._replace(top=int(phrase.bottom), bottom=int(under[0].top) + 1)
    across = strip._replace(left=int(under[0].left), right=int(under[-1].right))
    if not len(gutters) or phrase.left > gutters[0, 0]:
        return under[0].top - phrase.bottom < 1.5 * phrase.size and (
            phrase.size < 1.1 * under[-1].size
            and not (phrase.text[0] == "(" and view.rules.lines(across, False, 0.9))
        )
    is_alike = phrase.font == under[0].font and abs(phrase.size / under[0].size - 1) < 0.05
    return (
        is_alike
        and under[0].top - phrase.bottom < phrase.size / 2
        and not view.rules.lines(across, False, 0.9)
    )


def _trails(view: View, last: Level, level: Level, box: Box) -> bool:
    """Whether a lone phrase under the last row belongs to it, or is a row itself."""
    phrase = level[-1]
    above = box._replace(top=int(last[0].middle), bottom=int(phrase.middle))
    below = box._replace(top=int(phrase.middle), bottom=int(phrase.bottom + 1.5 * phrase.size))
    if view.rules.lines(below, False, 0.8):
        return True
    is_close = phrase.top - max(own.bottom for own in last) < 0.7 * phrase.size
    return is_close and phrase.size > 0.9 * last[-1].size and not view.rules.lines(above, False, 0.8)


def _heads(level: Level, rows: Sequence[Level]) -> bool:
    """Whether its entries are words that stand over or under columns of numbers."""
    verdicts = [
        not phrase.text[0].isdigit()
        and (sum(map(str.isalpha, phrase.text)) > 2 or bool(_PERIOD.fullmatch(phrase.text)))
        for phrase in level[1:]
        if (column := [other.is_number for row in rows for other in row if other.overlaps(phrase)])
        and sum(column) > len(column) / 2
    ]
    return bool(verdicts) and all(verdicts)


def gutters_of(rows: Sequence[Level]) -> np.ndarray:
    """The start and end of each upright strip that nearly all rows leave clear."""
    span = bounds([phrase for row in rows for phrase in row])
    counts = np.zeros(span.right - span.left + 1, int)
    for row in rows:
        for phrase in row:
            counts[int(phrase.left) - span.left : int(phrase.right) - span.left] += 1
    parted = np.zeros_like(counts)
    for row in rows:
        for before, after in pairwise(row):
            parted[int(before.right) - span.left : int(after.left) - span.left] += 1
    return runs((parted > 3 * counts) & (parted >= len(rows) / 3)) + span.left


def _crosses(level: Level, gutters: np.ndarray) -> bool:
    return any(((phrase.left < gutters[:, 0]) & (gutters[:, 1] < phrase.right)).any() for phrase in level)


def _fits(level: Level, rows: Sequence[Level], gutters: np.ndarray) -> bool:
    others = [phrase for row in rows for phrase in row]
    lined_up = sum(any(map(phrase.lines_up, others)) for phrase in level)
    # A long label may run on under a column that its row leaves empty.
    return lined_up > 0.6 * len(level) and not _crosses(level[1:] if lined_up > 2 else level, gutters)
