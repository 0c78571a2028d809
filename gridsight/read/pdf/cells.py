"""A table of the text layer: each word goes, as it is written, to the cell that it lies in."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from gridsight.read.image.trimming import trimmed
from gridsight.read.pdf.chaining import chains_of
from gridsight.read.pdf.settling import TIGHT, settled_grid
from gridsight.read.pdf.view import View
from gridsight.read.pdf.words import Word, inside, text_of
from gridsight.table import Box, Cell, Span, Table
from gridsight.table.values.headers import guess_header_rows


def written_table(view: View, extent: Box) -> Table | None:
    if not (grid := settled_grid(view, extent)):
        return None
    owners = {position: index for index, span in enumerate(grid.cells) for position in span.positions()}
    words: dict[int, list[Word]] = defaultdict(list)
    for chain in chains_of(inside(view.words, extent), view.rules.upright, TIGHT):
        middle = max(chain, key=lambda word: word.size).middle
        row = int(np.searchsorted(grid.rows[1:-1], middle))
        column = int(np.searchsorted(grid.columns[1:-1], (chain[0].left + chain[-1].right) / 2))
        words[owners[row + 1, column + 1]] += chain
    # Nothing is gained by merging empty cells, and little shows whether they were.
    texts = {span: text_of(words[index]) for index, span in enumerate(grid.cells)}
    spans = [
        own
        for span, text in texts.items()
        for own in ([span] if text else (Span(*at, 1, 1) for at in span.positions()))
    ]
    boxes = replace(grid, cells=spans).boxes().tolist()
    cells = [Cell(texts.get(span, ""), *span, Box(*box)) for span, box in zip(spans, boxes, strict=True)]
    table = trimmed(Table.from_cells(cells, grid.header_rows))
    # An empty row is the space between two groups of rows, or between the strokes of a double rule.
    table = table.keeping([n for n, row in enumerate(table.rows(), 1) if any(row)], range(1, table.width + 1))
    return table if table.header_rows else replace(table, header_rows=guess_header_rows(table))
