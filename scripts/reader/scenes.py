"""`Scene`: a drawn image with the truth that the reader's networks learn from, and its files."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from gridsight.read.image.lines import Line
from gridsight.read.image.segmenter import CORE
from gridsight.render import Shot


@dataclass
class Axis:
    """The rows or the columns of a table, in pixels."""

    edges: list[float]
    #: Where each one's own text starts and ends. The rest is gutter.
    filled: list[tuple[float, float]]

    def moved(self, offset: float, scale: float = 1) -> "Axis":
        edges, filled = ((np.array(values) + offset) * scale for values in (self.edges, self.filled))
        return Axis(edges.tolist(), filled.tolist())


@dataclass
class Layout:
    rows: Axis
    columns: Axis
    header_rows: int
    spans: list[tuple[int, int, int, int]]


@dataclass
class Scene:
    image: Image.Image
    lines: list[tuple[Line, str]] = field(default_factory=list)
    tables: list[Layout] = field(default_factory=list)

    def paste(self, other: "Scene", x: int, y: int) -> None:
        self.image.paste(other.image, (x, y))
        self.lines += [(Line(a + x, b + x, base + y, size), text) for (a, b, base, size), text in other.lines]
        self.tables += [
            Layout(table.rows.moved(y), table.columns.moved(x), table.header_rows, table.spans)
            for table in other.tables
        ]

    def bare(self) -> "Scene":
        """Its one table with no margin or title."""
        [table] = self.tables
        xs, ys = table.columns.edges, table.rows.edges
        left, top = max(int(xs[0]) - 2, 0), max(int(ys[0]) - 2, 0)
        right, bottom = min(int(xs[-1]) + 3, self.image.width), min(int(ys[-1]) + 3, self.image.height)
        scene = Scene(Image.new("L", (right - left, bottom - top)))
        scene.paste(
            Scene(self.image, [(n, text) for n, text in self.lines if n.middle > top], [table]), -left, -top
        )
        return scene

    @property
    def text_size(self) -> float:
        return float(np.median([line.size for line, _ in self.lines] or [14]))

    def save(self, path: Path) -> None:
        self.image.save(path.with_suffix(".png"), compress_level=1)
        truth = {"lines": self.lines, "tables": [asdict(table) for table in self.tables]}
        path.with_suffix(".json").write_text(json.dumps(truth))

    @classmethod
    def load(cls, path: Path) -> "Scene":
        truth = json.loads(path.read_text())
        return cls(
            Image.open(path.with_suffix(".png")),
            [(Line(*line), text) for line, text in truth["lines"]],
            [
                Layout(**t | {"rows": Axis(**t["rows"]), "columns": Axis(**t["columns"])})
                for t in truth["tables"]
            ],
        )


def scene_of(shot: Shot) -> Scene | None:
    """None if some row or column has no cell of its own, and so no place in the image."""
    table = shot.table
    lines = [Line(line.box.left, line.box.right, line.baseline, line.font_size) for line in shot.lines]
    cells = {(cell.row, cell.column): cell for cell in table.cells()}
    inside = [(cells[shown.cell], line) for shown, line in zip(shot.lines, lines, strict=True) if shown.cell]
    rows = _axis(
        table.height,
        {c.row: (c.box.top, c.box.bottom) for c in cells.values() if c.row_span == 1},
        [(c.row, n.middle - CORE * n.size, n.middle + CORE * n.size) for c, n in inside if c.row_span == 1],
    )
    columns = _axis(
        table.width,
        {c.column: (c.box.left, c.box.right) for c in cells.values() if c.column_span == 1},
        [(c.column, n.left, n.right) for c, n in inside if c.column_span == 1],
    )
    if not (rows and columns):
        return None
    texts = [(line, shown.text) for shown, line in zip(shot.lines, lines, strict=True)]
    return Scene(
        shot.image.convert("L"), texts, [Layout(rows, columns, table.header_rows, list(table.spans))]
    )


def _axis(
    count: int, bounds: dict[int, tuple[int, int]], texts: list[tuple[int, float, float]]
) -> Axis | None:
    if len(bounds) < count:
        return None
    filled = []
    for index, (start, end) in sorted(bounds.items()):
        own = [edge for owner, *ends in texts if owner == index for edge in ends]
        own = own or [start + (end - start) * share for share in (0.3, 0.7)]
        filled.append((min(own), max(own)))
    between = [(bounds[index][1] + bounds[index + 1][0]) / 2 for index in range(1, count)]
    return Axis([bounds[1][0], *between, bounds[count][1]], filled)
