"""The cells of a table: its rows and columns, and which of them are merged."""

from dataclasses import dataclass

import numpy as np

from gridsight.read.image.segmenter import Marks
from gridsight.read.image.tracks import MERGED, Tracks, certainty, find_tracks, joined, joined_across, means
from gridsight.table import Box, Span


@dataclass(frozen=True)
class Grid:
    rows: np.ndarray
    columns: np.ndarray
    #: Every cell, merged or not, in reading order.
    cells: list[Span]
    header_rows: int
    #: How sure the place and size of each cell are.
    certainty: list[float]

    def boxes(self) -> np.ndarray:
        row, column, height, width = (np.array(self.cells) - (1, 1, 0, 0)).T
        return np.stack(
            [self.columns[column], self.rows[row], self.columns[column + width], self.rows[row + height]],
            axis=1,
        )


def build_grid(marks: Marks, extent: Box) -> Grid | None:
    tracks = find_tracks(marks, extent)
    return grid_of(marks, *tracks, *find_joins(marks, *tracks)) if tracks else None


def find_joins(marks: Marks, rows: Tracks, columns: Tracks) -> tuple[np.ndarray, np.ndarray]:
    """How surely each position is one cell with that to its right, and with that under it."""
    return joined_across(marks, rows, columns), joined(marks.down.T, columns.edges, rows.gutters).T


def grid_of(marks: Marks, rows: Tracks, columns: Tracks, across: np.ndarray, down: np.ndarray) -> Grid:
    in_header = means(marks.rows[2], rows.edges[:-1], rows.edges[1:]) > 0.5
    cells = _cells(across, down)
    sure_rows, sure_columns = certainty(marks.rows[0], rows), certainty(marks.columns[0], columns)
    sureness = [
        min(
            sure_rows[row - 1],
            sure_columns[column - 1],
            float(down[row - 1 : row + height - 2, column - 1].min()) if height > 1 else 1,
        )
        for row, column, height, _ in cells
    ]
    return Grid(rows.edges, columns.edges, cells, int(np.argmin(in_header)), sureness)


def _cells(across: np.ndarray, down: np.ndarray) -> list[Span]:
    """Each cell grows to the right and then downward, so that it is always a rectangle."""
    height, width = len(across), down.shape[1]
    taken, cells = np.zeros((height, width), bool), []
    for row, column in np.ndindex(height, width):
        if taken[row, column]:
            continue
        right, bottom = column + 1, row + 1
        while right < width and across[row, right - 1] > MERGED and not taken[row, right]:
            right += 1
        while bottom < height and down[bottom - 1, column:right].sum() > (right - column) * MERGED:
            bottom += 1
        taken[row:bottom, column:right] = True
        cells.append(Span(row + 1, column + 1, bottom - row, right - column))
    return cells
