"""Tables on a spreadsheet's grid and in a terminal, where rows and columns are there before the table is."""

import itertools
import string
from collections.abc import Sequence

from pages import with_bars
from painter import Painter
from PIL import ImageDraw
from scenes import Axis, Layout, Scene

from gridsight.read.image.segmenter import CORE
from gridsight.render import generate_table

Rows = list[list[str]]


def spreadsheet(p: Painter) -> Scene:
    """One or two blocks of plain cells among empty ones."""
    rng, size = p.rng, p.size
    blocks = [(rng.choice([0, 0, 0, 1, 2, 3]), rng.choice([0, 0, 0, 1]), _plain_rows(p))]
    if rng.random() < 0.35:
        [(top, left, rows)], gap = blocks, rng.randint(1, 3)
        place = rng.choice([(top, left + len(rows[0]) + gap), (top + len(rows) + gap, left)])
        blocks.append((*place, _plain_rows(p)))
    widths = [size * rng.uniform(4.5, 8)] * (
        max(c + len(rows[0]) for _, c, rows in blocks) + rng.choice([0, 1, 4, 12])
    )
    for _, left, rows in blocks:
        for column, texts in enumerate(zip(*rows, strict=True), left):
            widths[column] = max(widths[column], *(p.length(t, emphatic=True) + size * 0.6 for t in texts))
    height = max(top + len(rows) for top, _, rows in blocks) + rng.choice([0, 1, 4, 12, 25])
    pitch = round(size * rng.uniform(1.3, 1.8))
    xs = list(itertools.accumulate(map(int, widths), initial=int(size * rng.uniform(1.9, 3.4))))
    ys = [pitch * (row + 1) for row in range(height + 1)]
    scene = _sheet(p, xs, ys)
    for top, left, rows in blocks:
        own_xs, own_ys = xs[left : left + len(rows[0]) + 1], ys[top : top + len(rows) + 1]
        pen = ImageDraw.Draw(scene.image)
        if rng.random() < 0.4:
            pen.rectangle((own_xs[0], own_ys[0], own_xs[-1], own_ys[1]), p.shade(15, rng.choice([50, 190])))
        if rng.random() < 0.25:
            _rules(scene, own_xs, own_ys, p.shade(100, 255))
        _fill(p, scene, rows, own_xs, own_ys, size / 4)
    top, left, _ = blocks[0]
    if top and rng.random() < 0.7:
        p.write(scene, p.words(xs[-1] - xs[left] - size, 5), xs[left] + 3, ys[1] - size / 3, emphatic=True)
    return _in_program(p, scene, xs, ys)


def on_spreadsheet(p: Painter, table: Scene) -> Scene:
    """A table that the browser drew with no margins, merged and wrapped cells included."""
    rng, [layout] = p.rng, table.tables
    width, height = (
        int(p.size * rng.uniform(4, 7)),
        min(int(b - a) for a, b in itertools.pairwise(layout.rows.edges)),
    )
    left, top = int(p.size * rng.uniform(1.9, 3.2)), int(p.size * rng.uniform(1.3, 1.8))
    x, y = left + rng.choice([0, 0, 0, 1]) * width, top + rng.choice([0, 0, 0, 1, 2, 3]) * height
    xs = [*range(left, x, width), *(x + edge for edge in layout.columns.edges)]
    ys = [*range(top, y, height), *(y + edge for edge in layout.rows.edges)]
    xs += [xs[-1] + width * step for step in range(1, rng.choice([1, 2, 3, 4, 8]))]
    ys += [ys[-1] + height * step for step in range(1, rng.choice([1, 2, 5, 9, 16]))]
    scene = _sheet(p, xs, ys)
    scene.paste(table, x, y)
    return _in_program(p, scene, xs, ys)


def terminal(p: Painter) -> Scene:
    """A command's columns, between prompts. The painter's font is monospaced."""
    rng, rows, step = p.rng, _plain_rows(p), p.length("0")
    pitch, style = (
        round(p.size * rng.uniform(1.15, 1.45)),
        rng.choice(["plain", "plain", "dashes", "pipes", "box"]),
    )
    widths = [
        max(map(len, texts)) + (3 if style in ("pipes", "box") else 2) for texts in zip(*rows, strict=True)
    ]
    xs = [step * edge for edge in itertools.accumulate(widths, initial=rng.choice([0.5, 1.5]))]
    before, after, ruled, boxed = rng.randint(0, 3), rng.randint(0, 3), style != "plain", style == "box"
    levels = [before + boxed + n + (ruled and n > 0) for n in range(len(rows))]
    scene = p.blank(
        xs[-1] + step * rng.choice([2, 10, 50]), pitch * (levels[-1] + after + rng.choice([2, 3, 12]))
    )
    for level in [*range(before), *range(levels[-1] + 1 + boxed, levels[-1] + 1 + boxed + after)]:
        prompt = rng.choice(["$ ", "> ", ">>> ", "db=# ", "~/work$ ", ""]) + p.words(xs[-1], 4).lower()
        p.write(
            scene,
            rng.choice([prompt, prompt, f"({len(rows) - 1} rows)"]),
            step,
            (level + 0.5) * pitch + p.size / 3,
        )
    rule = ("+" if style in ("pipes", "box") else " ").join("-" * (width - 1) for width in widths)
    for level in [levels[0] + 1] * ruled + [before, levels[-1] + 1] * boxed:
        p.draw(scene, rule, xs[0] + step / 2, (level + 0.5) * pitch + p.size / 3)
    for x, level in itertools.product({"pipes": xs[1:-1], "box": xs}.get(style, []), levels):
        p.draw(scene, "|", x - step / 2, (level + 0.5) * pitch + p.size / 3)
    ys = [levels[0] * pitch, *((level + 1) * pitch for level in levels)]
    _fill(p, scene, rows, xs, ys, step * (1.5 if style in ("pipes", "box") else 1), pitch)
    return with_bars(p, scene) if rng.random() < 0.3 else scene


def _plain_rows(p: Painter) -> Rows:
    while True:
        table = generate_table(p.rng.getrandbits(30))
        rows = [row[: p.rng.choice([2, 3, 4, 5, 8])] for row in table.rows()[:1]] + table.rows()[1:]
        rows = [[" ".join(text.split())[:22].strip() for text in row[: len(rows[0])]] for row in rows]
        rows = [row for row in rows[: p.rng.choice([3, 5, 9, 14, 30])] if any(row)]
        filled = len(rows) > 1 and all(map(any, zip(*rows, strict=True)))
        if filled and not table.spans and p.face.covers("".join(map("".join, rows))):
            return rows


def _fill(
    p: Painter,
    scene: Scene,
    rows: Rows,
    xs: Sequence[float],
    ys: Sequence[float],
    inset: float,
    pitch: float = 0,
) -> None:
    """Write a table between these edges. Each line sits in the lowest `pitch` of its row."""
    bold, numbers_right = p.rng.random() < 0.6 and not pitch, p.rng.random() < 0.75
    middles = [below - (pitch or below - above) / 2 for above, below in itertools.pairwise(ys)]
    written: list[list[float]] = [[] for _ in rows[0]]
    for row, (texts, middle) in enumerate(zip(rows, middles, strict=True)):
        for column, text in enumerate(texts):
            emphatic, x = bold and row == 0 and p.emphatic.covers(text), xs[column] + inset
            if numbers_right and text[-1:].isdigit() and not text[0].isalpha():
                x = xs[column + 1] - inset - p.length(text, emphatic=emphatic)
            if text:
                written[column] += [x, p.write(scene, text, x, middle + p.size / 3, emphatic=emphatic)]
    down = Axis(list(ys), [(middle - CORE * p.size, middle + CORE * p.size) for middle in middles])
    scene.tables.append(Layout(down, Axis(list(xs), [(min(ends), max(ends)) for ends in written]), 1, []))


def _sheet(p: Painter, xs: Sequence[float], ys: Sequence[float]) -> Scene:
    rng, size, scene = p.rng, p.size, p.blank(xs[-1] + 2, ys[-1] + 2)
    pen, band = ImageDraw.Draw(scene.image), p.shade(0, 45)
    pen.rectangle((0, 0, xs[-1], ys[0]), band)
    pen.rectangle((0, 0, xs[0], ys[-1]), band)
    _rules(scene, [0, *xs], [0, *ys], p.shade(20, 65))
    for letter, (a, b) in zip(string.ascii_uppercase, itertools.pairwise(xs), strict=False):
        p.write(scene, letter, (a + b - p.length(letter)) / 2, ys[0] / 2 + size / 3)
    first, share = rng.choice([1] * 4 + [rng.randint(2, 300)]), rng.choice([0.5, 0.5, 0.8])
    for number, (a, b) in enumerate(itertools.pairwise(ys), first):
        p.write(scene, str(number), max(xs[0] - p.length(str(number)), 0) * share, (a + b) / 2 + size / 3)
    return scene


def _rules(scene: Scene, xs: Sequence[float], ys: Sequence[float], shade: int) -> None:
    pen = ImageDraw.Draw(scene.image)
    for x in xs:
        pen.line((x, ys[0], x, ys[-1]), shade)
    for y in ys:
        pen.line((xs[0], y, xs[-1], y), shade)


def _in_program(p: Painter, scene: Scene, xs: Sequence[float], ys: Sequence[float]) -> Scene:
    rng = p.rng
    column, row = rng.randrange(len(xs) - 1), rng.randrange(len(ys) - 1)
    selected = xs[column], ys[row], xs[column + 1], ys[row + 1]
    ImageDraw.Draw(scene.image).rectangle(selected, None, p.shade(120, 180), rng.choice([0, 2]))
    scene = with_bars(p, scene, office=True) if rng.random() < 0.7 else scene
    return p.framed(scene, *[rng.uniform(0.3, 2)] * 4) if rng.random() < 0.3 else scene
