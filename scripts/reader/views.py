"""Scenes as the segmenter meets them, with the marks that it should make.

An overview is a whole image at any scale, where only text and tables are marked.
A close-up is one table at the usual text size, where its grid is marked too.
"""

import math
import random
from typing import NamedTuple

import cv2
import numpy as np
from drawn_lines import worn
from scenes import Axis, Layout, Scene

from gridsight.read.image.segmenter import CORE, MARGIN, OVERVIEW_PIXELS, TEXT_SIZE, channels, resized

WIDTHS, HEIGHTS = (192, 320, 448, 608, 800, 1024), (96, 160, 224, 320, 448, 608)
#: No gutter or row is marked thinner than this, in pixels.
_THINNEST = 4


class View(NamedTuple):
    pixels: np.ndarray
    text: np.ndarray
    #: Font size, table, sideways, joined across, joined down; then where the last two count.
    areas: np.ndarray
    #: Gutter, edge, header; then how much each place counts.
    rows: np.ndarray
    columns: np.ndarray


class _Frame(NamedTuple):
    """Takes a scene's pixels to a view's."""

    left: int
    top: int
    across: float
    down: float

    def region(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        ys = (max(round((y - self.top) * self.down), 0) for y in (top, bottom))
        xs = (max(round((x - self.left) * self.across), 0) for x in (left, right))
        return slice(*ys), slice(*xs)


def overview(scene: Scene, grey: np.ndarray, rng: random.Random) -> View:
    usual = min(math.sqrt(OVERVIEW_PIXELS / grey.size), 1) * rng.uniform(0.65, 1.3)
    scale = (
        usual if usual * scene.text_size > 6 or rng.random() < 0.2 else rng.uniform(6, 9) / scene.text_size
    )
    scale = float(np.clip(scale, 3.5 / scene.text_size, 30 / scene.text_size))
    box = _around(scene, scene.tables[0], grey, rng) if scene.tables and rng.random() < 0.2 else None
    grey, frame = _framed(grey, box or (0, 0, *scene.image.size), scale, scene.text_size, rng)
    planes = [grey, *_painted(scene, scene.tables, frame, grey.shape)]
    if rng.random() < 0.2:
        planes = _tilted(planes, rng.uniform(-5, 5), expand=True)
    turns = rng.choices(range(4), [82, 6, 6, 6])[0]
    planes = [np.ascontiguousarray(np.rot90(plane, turns)) for plane in planes]
    return _view([*planes, np.full_like(planes[0], 255 * (turns % 2))])


def close_up(scene: Scene, grey: np.ndarray, rng: random.Random) -> View:
    table = rng.choice(scene.tables)
    xs, ys = table.columns.edges, table.rows.edges
    sizes = [n.size for n, _ in scene.lines if xs[0] < n.right < xs[-1] + 1 and ys[0] < n.middle < ys[-1]]
    size = float(np.median(sizes or [scene.text_size]))
    scale = TEXT_SIZE / size * rng.triangular(0.8, 1.22, 1)
    grey, frame = _framed(grey, _around(scene, table, grey, rng), scale, size, rng)
    rows, columns = table.rows.moved(-frame.top, frame.down), table.columns.moved(-frame.left, frame.across)
    planes = [grey, *_painted(scene, scene.tables, frame, grey.shape)]
    if rng.random() < 0.12:
        planes = _tilted(planes, rng.uniform(-0.3, 0.3), expand=False)
    view = _view([*planes, np.zeros_like(grey), *_joins(table, rows, columns, grey.shape)])
    _mark(view.rows, rows, table.header_rows, grey.shape[0])
    _mark(view.columns, columns, 0, grey.shape[1])
    return view


def _around(scene: Scene, table: Layout, grey: np.ndarray, rng: random.Random) -> tuple[int, int, int, int]:
    """The table with a margin, or cut close to its text as people crop."""
    size, rows, columns = scene.text_size, table.rows, table.columns
    if rng.random() < 0.15:
        box = (
            columns.filled[0][0],
            rows.filled[0][0] - size / 3,
            columns.filled[-1][1],
            rows.filled[-1][1] + size / 3,
        )
        margins = [size * rng.uniform(0.1, 0.7) for _ in box]
    else:
        box = columns.edges[0], rows.edges[0], columns.edges[-1], rows.edges[-1]
        most = 14 if len(scene.tables) == 1 else MARGIN
        # The overview may have been far off, so the edge of a close-up says nothing of the table's.
        margins = [
            size * rng.choice([rng.uniform(0.5, 2 * MARGIN)] * 2 + [rng.uniform(0, most)]) for _ in box
        ]
    left, top = (max(round(box[i] - margins[i]), 0) for i in (0, 1))
    return (
        left,
        top,
        min(round(box[2] + margins[2]), grey.shape[1]),
        min(round(box[3] + margins[3]), grey.shape[0]),
    )


def _framed(
    grey: np.ndarray, box: tuple[int, int, int, int], scale: float, size: float, rng: random.Random
) -> tuple[np.ndarray, _Frame]:
    left, top, right, bottom = box
    across = scale * rng.uniform(0.9, 1.1)
    width, height = (
        _fitted(n, sizes, rng)
        for n, sizes in (((right - left) * across, WIDTHS), ((bottom - top) * scale, HEIGHTS))
    )
    right, bottom = min(right, left + int(width / across)), min(bottom, top + int(height / scale))
    grey = grey[top:bottom, left:right]
    if rng.random() < 0.25:
        smaller = min(rng.uniform(6.5, 11) / size, 1)
        grey, size = resized(grey, smaller), size * smaller
    if rng.random() < 0.3:
        ramp = np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.5)
        dark, light = rng.randint(0, 90), rng.randint(215, 255)
        grey = cv2.LUT(grey, (dark + ramp * (light - dark)).astype(np.uint8))
    shape = max(int((right - left) * across), 8), max(int((bottom - top) * scale), 8)
    grey = worn(grey, size, rng)
    grey = cv2.resize(grey, shape, interpolation=cv2.INTER_AREA if shape[1] < len(grey) else cv2.INTER_CUBIC)
    return grey, _Frame(left, top, shape[0] / (right - left), shape[1] / (bottom - top))


def _fitted(length: float, sizes: tuple[int, ...], rng: random.Random) -> int:
    """The size that holds this length, or now and then one that cuts off its end and needs no padding."""
    wanted = length * rng.choice([1, 1, 0.85])
    return next((size for size in sizes if size >= wanted), sizes[-1])


def _painted(scene: Scene, tables: list[Layout], frame: _Frame, shape: tuple[int, int]) -> list[np.ndarray]:
    text, sizes, extent = (np.zeros(shape, np.uint8) for _ in range(3))
    for line, _ in scene.lines:
        spare = max(line.size * 0.4 - (line.right - line.left), 0) / 2
        band = CORE * line.size
        where = frame.region(line.left - spare, line.middle - band, line.right + spare, line.middle + band)
        text[where], sizes[where] = 255, min(round(line.size * frame.down * 4), 255)
    for table in tables:
        xs, ys = table.columns.edges, table.rows.edges
        extent[frame.region(xs[0], ys[0], xs[-1], ys[-1])] = 255
    return [text, sizes, extent]


def _tilted(planes: list[np.ndarray], degrees: float, expand: bool) -> list[np.ndarray]:
    height, width = planes[0].shape
    extra = np.array([height, width]) * abs(math.sin(math.radians(degrees))) * expand
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    turn[:, 2] += extra / 2
    size = int(width + extra[0]), int(height + extra[1])
    fills = [int(planes[0][0, 0])] + [0] * len(planes)
    return [cv2.warpAffine(p, turn, size, borderValue=fill) for p, fill in zip(planes, fills, strict=False)]


def _gutters(axis: Axis) -> list[tuple[float, float]]:
    gutters = []
    for (_, start), (end, _) in zip(axis.filled, axis.filled[1:], strict=False):
        spare = max(_THINNEST - (end - start), 0) / 2
        gutters.append((start - spare, end + spare))
    return gutters


def _joins(table: Layout, rows: Axis, columns: Axis, shape: tuple[int, int]) -> list[np.ndarray]:
    across, down, across_counts, down_counts = (np.zeros(shape, np.uint8) for _ in range(4))
    region, xs, ys = _Frame(0, 0, 1, 1).region, columns.edges, rows.edges
    upright, level = _gutters(columns), _gutters(rows)
    for left, right in upright:
        across_counts[region(left, ys[0], right, ys[-1])] = 255
    for top, bottom in level:
        down_counts[region(xs[0], top, xs[-1], bottom)] = 255
    for row, column, height, width in table.spans:
        for left, right in upright[column - 1 : column + width - 2]:
            across[region(left, ys[row - 1], right, ys[row + height - 1])] = 255
        for top, bottom in level[row - 1 : row + height - 2]:
            down[region(xs[column - 1], top, xs[column + width - 1], bottom)] = 255
    return [across, down, across_counts, down_counts]


def _mark(marks: np.ndarray, axis: Axis, header: int, length: int) -> None:
    starts = np.arange(marks.shape[1]) * 2.0
    spare = max(_THINNEST - (axis.filled[0][1] - axis.filled[0][0]), 0)
    outside = [(-2, axis.filled[0][0] - spare), (axis.filled[-1][1], 1e6)]
    for start, end in _gutters(axis) + outside:
        marks[0] += np.clip(np.minimum(end, starts + 2) - np.maximum(start, starts), 0, 2) / 2
    np.minimum(marks[0], 1, out=marks[0])
    marks[1] = np.exp(-(((starts[:, None] + 1 - axis.edges) / 3) ** 2)).max(1)
    marks[2] = starts < axis.edges[header] if header else 0
    # Which gaps are gutters decides the grid. Exactly where each one ends does not.
    marks[3] = np.where(np.abs(np.gradient(marks[0])) > 0.05, 0.25, 1)
    middles = (np.array([*_gutters(axis), *axis.filled]).mean(axis=1) / 2).astype(int)
    marks[3, middles[(middles >= 0) & (middles < len(starts))]] = 3
    marks[3, starts >= length] = 0


def _view(planes: list[np.ndarray]) -> View:
    height, width = (
        next((size for size in sizes if size >= length), sizes[-1])
        for length, sizes in zip(planes[0].shape, (HEIGHTS, WIDTHS), strict=True)
    )
    grey, *marks = (plane[:height, :width] for plane in planes)

    def shrunk(plane: np.ndarray, step: int) -> np.ndarray:
        padded = cv2.copyMakeBorder(
            plane, 0, height - plane.shape[0], 0, width - plane.shape[1], cv2.BORDER_CONSTANT
        )
        return cv2.resize(padded, (width // step, height // step), interpolation=cv2.INTER_AREA) / np.float32(
            255
        )

    areas = np.zeros((7, height // 4, width // 4), np.float32)
    areas[: len(marks) - 1] = [shrunk(plane, 4) for plane in marks[1:]]
    sizes = areas[0] * 255 / 4 / np.maximum(shrunk(marks[0], 4), 0.01)
    areas[0] = np.log2(np.maximum(sizes, 1) / TEXT_SIZE)
    rows, columns = np.zeros((4, height // 2), np.float32), np.zeros((4, width // 2), np.float32)
    return View(channels(grey, width, height), shrunk(marks[0], 2)[None], areas, rows, columns)
