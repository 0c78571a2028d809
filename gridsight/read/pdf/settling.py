"""A table's grid, built as for an image, with the page's own words and rules overruling the segmenter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridsight.read.image.grid import Grid, find_joins, grid_of
from gridsight.read.image.locate import CloseUp
from gridsight.read.image.segmenter import CORE, TEXT_SIZE, mark
from gridsight.read.image.tracks import Tracks, find_tracks
from gridsight.read.pdf.view import View
from gridsight.read.pdf.words import MARKER, Phrase, Word, chains_of, inside, levels_of, usual_size
from gridsight.table import Box

#: In font sizes: words this close are in one cell, and words further apart than the next are in two lines.
TIGHT, _LOOSE = 0.4, 1.5
#: Where this share of the borders is ruled, those that are not are doubted.
_MOSTLY = 0.6


class _Axis(NamedTuple):
    """Converts between the page and the marks, along one axis."""

    origin: float
    step: float

    def to_marks(self, pixels: float) -> int:
        return round((pixels - self.origin) / self.step)

    def to_page(self, marks: np.ndarray) -> np.ndarray:
        return (marks * self.step + self.origin).round().astype(int).clip(0)


def settled_grid(view: View, extent: Box) -> Grid | None:
    """Its edges are in the view's pixels."""
    words, phrases = inside(view.words, extent), inside(view.phrases, extent)
    marks, origin, own = _close_up(view, extent, words)
    x, y = (_Axis(*pair) for pair in zip(origin, marks.step, strict=True))
    walls = _between(view.rules.lines(extent, True, 0.35), [(p.left + p.right) / 2 for p in phrases])
    floors = _between(_floors(view, extent, phrases), [phrase.middle for phrase in phrases])
    marks = replace(
        marks,
        rows=_parted(marks.rows, [y.to_marks(at) for at in floors]),
        columns=_parted(marks.columns, [x.to_marks(at) for at in walls]),
    )
    if not (tracks := find_tracks(marks, own)):
        return None
    rows, columns = tracks
    rows = _settled_rows(rows, y, floors, phrases, marks.rows[2], ruled=bool(walls))
    columns = _settled_columns(columns, x, walls, phrases)
    if not (len(rows.gutters) and len(columns.gutters)):
        return None
    across, down = find_joins(marks, rows, columns)
    ys, xs = y.to_page(rows.edges), x.to_page(columns.edges)
    filled = np.histogram2d([p.middle for p in phrases], [p.centre for p in phrases], (ys, xs))[0] > 0
    _overrule(across, _ruled(view.rules.upright, ys, xs), filled, lattice=bool(walls))
    _overrule(down.T, _ruled(view.rules.level.T, xs, ys), filled.T, lattice=bool(walls))
    return replace(grid_of(marks, rows, columns, across, down), rows=ys, columns=xs)


def _close_up(view: View, extent: Box, words: Sequence[Word]) -> CloseUp:
    """The segmenter's marks for the table with no text around it. Where the text lies is known exactly."""
    picture, (left, top) = view.alone(extent)
    marks = mark(picture, TEXT_SIZE / usual_size(words))
    x, y = _Axis(left, marks.step[0]), _Axis(top, marks.step[1])
    own = Box(
        *np.clip(
            [
                x.to_marks(extent.left),
                y.to_marks(extent.top),
                x.to_marks(extent.right),
                y.to_marks(extent.bottom),
            ],
            0,
            marks.text.shape[::-1] * 2,
        ).tolist()
    )
    written, table = np.zeros_like(marks.text), np.zeros_like(marks.text)
    table[own.top : own.bottom, own.left : own.right] = 1
    for space in (_LOOSE, TIGHT):
        for chain in chains_of(words, view.rules.upright, space):
            main = max(chain, key=lambda word: word.size)
            half = (main.bottom - main.top) / 2 if main.angle else CORE * main.size
            core = np.s_[
                y.to_marks(main.middle - half) : y.to_marks(main.middle + half),
                x.to_marks(chain[0].left) : max(x.to_marks(chain[-1].right), x.to_marks(chain[0].left) + 1),
            ]
            # Whether a wider gap is a space or a gutter is for the segmenter to say.
            written[core] = 1 if space == TIGHT else marks.text[core]
    return CloseUp(replace(marks, text=written, table=table), (left, top), own)


def _floors(view: View, extent: Box, phrases: Sequence[Phrase]) -> list[int]:
    """The level rules, but not those that only underline text."""
    width = extent.right - extent.left

    def underlines(at: int) -> bool:
        over = [p for p in phrases if 0 < at - p.middle < 0.75 * p.size]
        return (
            view.rules.level[at, extent.left : extent.right].sum()
            < sum(p.right - p.left + p.size / 2 for p in over)
            < 0.9 * width
        )

    return [at for at in view.rules.lines(extent, False, 0.3) if not underlines(at)]


def _between(lines: list[int], middles: list[float]) -> list[int]:
    return [at for at in lines if min(middles) < at < max(middles)]


def _parted(profiles: np.ndarray, places: list[int]) -> np.ndarray:
    """With a gutter, and a cell's edge, at each of these places."""
    profiles = profiles.copy()
    for place in places:
        profiles[0, max(place - 1, 0) : place + 1] = 1
        profiles[1, min(place, profiles.shape[1] - 1)] = 2
    return profiles


def _settled_rows(
    rows: Tracks, y: _Axis, floors: list[int], phrases: Sequence[Phrase], header: np.ndarray, ruled: bool
) -> Tracks:
    """Lines of numbers are rows, whatever was marked. Between the rules of a grid, other lines are one."""
    levels, stacked = levels_of(phrases), []
    for upper, lower in zip(levels, levels[1:], strict=False):
        place = y.to_marks((upper[0].middle + lower[0].middle) / 2)
        if _are_records(upper, lower) and header[min(place, len(header) - 1)] < 0.5:
            stacked.append((y.to_marks(upper[0].middle), y.to_marks(lower[0].middle)))
    inner = rows.edges[1:-1]
    on_rule = _near(inner, [y.to_marks(at) for at in floors])
    kept = np.ones(len(inner), bool)
    if (ruled and on_rule.sum() >= 3 and on_rule.mean() >= 0.4) or (
        on_rule.sum() >= 3 and on_rule.mean() >= _MOSTLY
    ):
        kept = on_rule | [any(top <= edge <= bottom for top, bottom in stacked) for edge in inner]
    missed = [
        (top + bottom) // 2 for top, bottom in stacked if not ((top <= inner) & (inner <= bottom)).any()
    ]
    return _changed(rows, kept, missed)


def _are_records(upper: list[Phrase], lower: list[Phrase]) -> bool:
    """Whether both lines have a label, and numbers under each other."""
    pairs = ((a, b) for a in upper[1:] for b in lower[1:] if a.is_number and b.is_number and a.overlaps(b))
    return upper[0].overlaps(lower[0]) and any(b.text[0] not in "([" or a.text[0] in "([" for a, b in pairs)


def _settled_columns(columns: Tracks, x: _Axis, walls: list[int], phrases: Sequence[Phrase]) -> Tracks:
    """In a grid of rules, a gap with no rule parts columns only if numbers stand on both its sides."""
    inner = columns.edges[1:-1]
    on_rule = _near(inner, [x.to_marks(at) for at in walls])
    if on_rule.mean() < 0.5:
        return columns
    edges = x.to_page(columns.edges)
    texts = [
        [p for p in phrases if left < p.centre < right] for left, right in zip(edges, edges[1:], strict=False)
    ]
    full = [sum(not MARKER.fullmatch(p.text) and len(p.text.strip("$€£")) > 0 for p in own) for own in texts]
    rows = len(levels_of(phrases))
    return _changed(
        columns, on_rule | [min(pair) > rows / 2 for pair in zip(full, full[1:], strict=False)], []
    )


def _near(edges: np.ndarray, places: list[int]) -> np.ndarray:
    return (abs(edges[:, None] - np.array(places, int)) <= 2).any(axis=1)


def _changed(tracks: Tracks, kept: np.ndarray, added: list[int]) -> Tracks:
    inner = np.array([*tracks.edges[1:-1][kept], *added], int)
    gutters = np.array([*tracks.gutters[kept], *((at, at + 1) for at in added)], int).reshape(-1, 2)
    order = np.argsort(inner)
    return Tracks(np.array([tracks.edges[0], *inner[order], tracks.edges[-1]]), gutters[order])


def _ruled(mask: np.ndarray, tracks: np.ndarray, borders: np.ndarray) -> np.ndarray:
    """Whether a rule runs along each inner border in each track that crosses it."""
    along = np.stack([mask[:, max(at - 4, 0) : at + 5].any(axis=1) for at in borders[1:-1]], axis=1)
    ends = tracks.clip(0, len(mask))
    return np.array(
        [
            along[start:end].sum(axis=0) > 0.7 * (end - start)
            for start, end in zip(ends, ends[1:], strict=False)
        ]
    )


def _overrule(joins: np.ndarray, ruled: np.ndarray, filled: np.ndarray, lattice: bool) -> None:
    """A rule parts cells. In a grid, a break in one joins them, unless each has text of its own."""
    if lattice:
        broken = ~ruled & (ruled.mean(axis=0) >= 0.5)
        joins[broken & ~(filled[:, :-1] & filled[:, 1:])] = 1
    joins[ruled] = 0
