"""Which of the segmenter's borders stand, and which it missed, by the exact places of rules and words.

Each function takes the inner borders in pixels, and gives a flag for each that stays, and those to add.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from gridsight.read.pdf.edges import gutters_of
from gridsight.read.pdf.words import MARKER, Level, Phrase, levels_of, usual_size

Changes = tuple[np.ndarray, list[float]]
_CURRENCY = frozenset("$€£¥%")


def row_borders(
    borders: np.ndarray, floors: list[int], walled: bool, phrases: Sequence[Phrase], body: float
) -> Changes:
    """`body` is where the header ends."""
    size, levels = usual_size(phrases), levels_of(phrases)
    on_rule = _near(borders, floors, size)
    is_ruled = on_rule.sum() >= 3 and on_rule.mean() >= (0.4 if walled else 0.6)
    kept, added = on_rule.copy() if is_ruled else np.ones(len(borders), bool), []
    pairs = list(pairwise(levels))
    between = [slice(*np.searchsorted(borders, (upper[0].middle, lower[0].middle))) for upper, lower in pairs]
    pitches = [(lower[0].middle - upper[0].middle) / size for upper, lower in pairs]
    usual = median(
        [pitch for pitch, own in zip(pitches, between, strict=True) if own.stop > own.start] or [0]
    )
    first = (
        min(level[0].right for level in levels if len(level) > 1) if any(len(l) > 1 for l in levels) else 0
    )
    for (upper, lower), own, pitch in zip(pairs, between, pitches, strict=True):
        if on_rule[own].any():
            continue
        in_body = upper[0].middle > body
        is_named = upper[0].left < first and lower[0].left < first
        # Rows with padding lie further apart than the lines of one cell.
        is_spaced = usual > 1.35 and pitch > usual - 0.05 and not is_ruled
        is_whole = min(len(upper), len(lower)) > 1 or upper[-1].text.endswith(":")
        is_restyled = {phrase.font for phrase in upper}.isdisjoint(phrase.font for phrase in lower)
        is_new = is_spaced and (is_restyled or (is_named and is_whole and not lower[0].text[0].islower()))
        if is_new or (in_body and (_are_records(upper, lower) or (is_named and _has_heading(upper, lower)))):
            kept[own] = True
            added += [(upper[0].middle + lower[0].middle) / 2] * int(own.stop == own.start)
        elif in_body and pitch < 1.4 and _wraps(upper, lower, pitch < usual - 0.2, is_named):
            kept[own] = False
    return kept, added


def column_borders(borders: np.ndarray, walls: list[int], phrases: Sequence[Phrase], body: float) -> Changes:
    """A gap parts columns if it has values on both sides. In a grid of rules, it must have in most rows."""
    levels = levels_of(phrases)
    on_rule = _near(borders, walls, usual_size(phrases))
    is_ruled = on_rule.mean() >= 0.5
    kept, edges = np.ones(len(borders), bool), borders.tolist()
    sides = [[(bisect_left(edges, phrase.centre), phrase.text) for phrase in level] for level in levels]
    for index in np.flatnonzero(~on_rule):
        left, right = ([text for side in sides for at, text in side if at == index + more] for more in (0, 1))
        both = sum({index, index + 1} <= {at for at, _ in side} for side in sides)
        is_sign = (left and set(left) <= _CURRENCY - {"%"}) or set(right) == {"%"}
        is_bullet = is_ruled and sum(
            MARKER.fullmatch(text) is not None and text not in "-–—" for text in left
        ) >= max(both, 1)
        # A name need not stand right over its column.
        is_offset = (
            not both
            and 0 < min(len(left), len(right)) < 3
            and len({index, index + 1} & {at for at, _ in sides[-1]}) == 1
        )
        kept[index] = not (
            is_sign or is_bullet or is_offset or (is_ruled and both < max(len(left), len(right)) / 2)
        )
    rows = [level for level in levels if len(level) > 1 and level[0].middle > body]
    added = []
    for start, end in gutters_of(rows).tolist() if len(rows) > 1 and not is_ruled else []:
        pairs = [(a, b) for row in rows for a, b in pairwise(row) if a.right <= start + 1 and end <= b.left]
        within = [
            b.apart or (a.is_number and b.is_number)
            for a, b in pairs
            if bisect_left(edges, a.centre) == bisect_left(edges, b.centre)
        ]
        if sum(within) >= max(2, len(rows) / 2):
            added.append((start + end) / 2)
    return kept, added


def _near(borders: np.ndarray, rules: list[int], size: float) -> np.ndarray:
    return (abs(borders[:, None] - np.array(rules, int)) <= size / 3 + 1).any(axis=1)


def _are_records(upper: Level, lower: Level) -> bool:
    """Whether both lines have a label, and numbers under each other. A bracket may be a second line."""
    pairs = ((a, b) for a in upper[1:] for b in lower[1:] if a.is_number and b.is_number and a.overlaps(b))
    return upper[0].overlaps(lower[0]) and any(b.text[0] not in "([" or a.text[0] in "([" for a, b in pairs)


def _has_heading(upper: Level, lower: Level) -> bool:
    """Whether one line is a bold name alone, and the other a plain name with its numbers."""
    heading, record = sorted((upper, lower), key=len)
    is_bold = [b"bold" in level[0].font.lower() for level in (heading, record)]
    return len(heading) == 1 and is_bold == [True, False] and any(phrase.is_number for phrase in record[1:])


def _wraps(upper: Level, lower: Level, is_closer: bool, is_named: bool) -> bool:
    """Whether the lower line goes on with cells of the upper."""
    stacked = [(a, b) for a in upper for b in lower if a.overlaps(b)]
    if not stacked or any(a.is_number and b.is_number for a, b in stacked):
        return False
    runs_on = all(b.text[0].islower() and not a.text.endswith(":") for a, b in stacked)
    is_partial = len(stacked) < max(len(upper), len(lower)) - (not is_named)
    begins_sentence = stacked[0][0].text[0].isupper() and " " in stacked[0][0].text
    return (is_closer and (runs_on or len(stacked) == len(lower) < len(upper))) or (
        runs_on and is_partial and begins_sentence
    )
