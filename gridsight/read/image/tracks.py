"""The rows and columns of a table, from the segmenter's marks by plain geometry."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from gridsight.read.image.segmenter import TEXT_SIZE, Marks
from gridsight.table import Box

#: Training counts a missed merge double, so even odds lie above one half.
MERGED = 0.6
#: A row with no text is kept only if it is marked this surely.
_SURELY_BLANK = 0.8
_HINT = 0.1
_SPECK, _NARROWEST_GUTTER = 2, 3


class Tracks(NamedTuple):
    """The rows or the columns of a table, in the marks' own units."""

    #: One more than there are tracks.
    edges: np.ndarray
    #: The start and end of the gutter after each track but the last.
    gutters: np.ndarray


def find_tracks(marks: Marks, extent: Box) -> tuple[Tracks, Tracks] | None:
    """The rows and the columns, or None unless there are two of each."""
    left, top, right, bottom = extent
    written = marks.written_in_table
    rows = _tracks(marks.rows, top, bottom, np.asarray(written[:, left:right].any(axis=1)))
    columns = _tracks(marks.columns, left, right, np.asarray(written[top:bottom].any(axis=0)))
    if not (rows and columns and len(rows.gutters)):
        return None
    # A line is marked whole, so a gap that most rows share is a gutter, whatever a heading runs across.
    columns = _split(columns, _shared_gaps(columns, rows, written, 0.5), _NARROWEST_GUTTER)
    # A gap that all columns share may be wrapped text, so it takes some sign of a gutter too.
    hinted = (marks.rows[0] > _HINT) & (marks.rows[2] < 0.5)
    rows = _split(rows, _shared_gaps(rows, columns, written.T, 1) & hinted, 1)
    columns = _without_prose(columns, marks.written[top:bottom])
    columns = _without_false_splits(columns, rows, marks)
    return (rows, columns) if len(columns.gutters) else None


def certainty(gutter: np.ndarray, tracks: Tracks) -> list[float]:
    """That the gutters beside each track are real, and that none lies inside it."""
    beside = [1, *(gutter[start:end].max() for start, end in tracks.gutters), 1]
    insides = np.concatenate([[tracks.edges[0]], tracks.gutters.ravel(), [tracks.edges[-1]]]).reshape(-1, 2)
    chances = []
    for (start, end), before, after in zip(insides, beside, beside[1:], strict=False):
        sure = start + np.flatnonzero(gutter[start:end] < 0.1)
        within = gutter[sure[0] : sure[-1] + 1].max() if len(sure) else 0.5
        # A split that was undone for lack of text on both sides is settled.
        chances.append(float(min(before, after, 1 - within if within < 0.5 else 1)))
    return chances


def joined_across(marks: Marks, rows: Tracks, columns: Tracks) -> np.ndarray:
    """Cells are joined where the marks say so, and wherever a line of text bridges their wide gutter."""
    chances = joined(marks.across, rows.edges, columns.gutters)
    for index, (start, end) in enumerate(columns.gutters):
        if end - start > TEXT_SIZE / 2:
            bridged = np.asarray(marks.written_in_table[:, start:end].all(axis=1))
            chances[means(bridged, rows.edges[:-1], rows.edges[1:]) > 0, index] = 1
    return chances


def joined(joins: np.ndarray, edges: np.ndarray, gutters: np.ndarray) -> np.ndarray:
    """How surely each track, between `edges`, runs on over each gutter that crosses it."""
    sums = cv2.integral(np.ascontiguousarray(joins), sdepth=cv2.CV_64F)[edges]
    totals = np.diff(sums[:, gutters[:, 1]] - sums[:, gutters[:, 0]], axis=0)
    return totals / np.maximum(np.outer(np.diff(edges), gutters[:, 1] - gutters[:, 0]), 1)


def means(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    sums = np.concatenate([[0], np.cumsum(values)])
    return (sums[ends] - sums[starts]) / np.maximum(ends - starts, 1)


def _tracks(profiles: np.ndarray, start: int, end: int, written: np.ndarray) -> Tracks | None:
    gutter, edge, _ = profiles
    found = runs(gutter < 0.5)
    found = found[(start <= found.mean(axis=1)) & (found.mean(axis=1) <= end)]
    has_text = means(written, *found.T) > 0
    found = found[has_text | (means(1 - gutter, *found.T) > _SURELY_BLANK)]
    if not len(found):
        return None
    gutters = found.ravel()[1:-1].reshape(-1, 2)
    inner = [first + int(np.argmax(edge[first:last])) for first, last in gutters]
    return Tracks(np.array([min(start, found[0, 0]), *inner, max(end, found[-1, 1])]), gutters)


def _shared_gaps(tracks: Tracks, crossing: Tracks, written: np.ndarray, share: float) -> np.ndarray:
    """The places inside columns where at least this share of the rows has text on both sides and none at it.

    For rows, swap the two and transpose `written`.
    """
    in_row = np.diff(cv2.integral(np.ascontiguousarray(written).view(np.uint8))[crossing.edges], axis=0)
    in_row, gaps = np.diff(in_row, axis=1) > 0, np.zeros(written.shape[1], bool)
    for start, end in pairwise(tracks.edges):
        own = in_row[:, start:end]
        flanked = np.maximum.accumulate(own, axis=1) & np.maximum.accumulate(own[:, ::-1], axis=1)[:, ::-1]
        parted = (flanked & ~own).sum(axis=0)
        gaps[start:end] = (parted >= max(3, own.any(axis=1).sum() * share)) & (parted > 4 * own.sum(axis=0))
    return gaps


def _split(tracks: Tracks, gaps: np.ndarray, narrowest: int) -> Tracks:
    new = np.array([gap for gap in runs(gaps) if gap[1] - gap[0] >= narrowest], int).reshape(-1, 2)
    gutters = np.vstack([tracks.gutters, new])
    return Tracks(np.sort([*tracks.edges, *new.sum(axis=1) // 2]), gutters[np.argsort(gutters[:, 0])])


def _without_prose(columns: Tracks, written: np.ndarray) -> Tracks:
    """An outer column whose lines run on past the table's edge is the end of a paragraph beside it."""

    def crossed(edge: int) -> bool:
        return (
            len(columns.gutters) > 1
            and len(runs(written[:, max(edge - 3, 0) : edge + 3].sum(axis=1) == 6)) > 2
        )

    first, last = int(crossed(columns.edges[0])), len(columns.gutters) - crossed(columns.edges[-1])
    return Tracks(columns.edges[first : last + 2], columns.gutters[first:last])


def _without_false_splits(columns: Tracks, rows: Tracks, marks: Marks) -> Tracks:
    """Neighbours that never both have text of their own in a row are one column, unevenly aligned."""
    while len(columns.gutters):
        filled = _filled(marks.written_in_table, rows, columns)
        apart = joined_across(marks, rows, columns) <= MERGED
        kept = (filled[:, :-1] & filled[:, 1:] & apart).any(axis=0)
        if not len(doubted := np.flatnonzero(~kept)):
            break
        weakest = doubted[np.argmin(marks.columns[1, columns.edges[doubted + 1]])]
        columns = Tracks(np.delete(columns.edges, weakest + 1), np.delete(columns.gutters, weakest, axis=0))
    return columns


def _filled(written: np.ndarray, rows: Tracks, columns: Tracks) -> np.ndarray:
    sums = cv2.integral(written.view(np.uint8))[np.ix_(rows.edges, columns.edges)]
    return np.diff(np.diff(sums, axis=0), axis=1) > _SPECK


def runs(flags: np.ndarray) -> np.ndarray:
    """The start and end of each stretch of true flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
