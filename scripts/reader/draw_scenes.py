"""Draw the screenshots that the reader's networks train on."""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import pages
import sheets
from fonts import TRAINING
from habits import with_habits
from painter import MONOSPACED, Painter
from scenes import Scene, scene_of
from texts import Texts, corpus_tables

from gridsight.errors import InputError
from gridsight.render import LOOKS, Camera, Look, Paint, Rule, Shot, draw_look, generate_table
from gridsight.table import Table

BATCH = 16
SHEET_FONTS = ["Carlito", "Carlito", "Liberation Sans", "Liberation Sans", "Roboto", "Open Sans", "Inter"]


def subject(seed: int, corpus: list[Table], texts: Texts, in_sheet: bool) -> tuple[Table, Look]:
    rng = random.Random(f"subject {seed}")
    name = "excel" if in_sheet else "random" if rng.random() < 0.78 else rng.choice(LOOKS)
    look = draw_look(name, seed, fonts=set(TRAINING))
    look = replace(look, scale=min(look.scale, 2))
    table = rng.choice(corpus) if corpus and rng.random() < 0.3 else generate_table(seed)
    table, look = with_habits(table, look, texts, rng)
    if in_sheet:
        look, table = replace(look, margins=(0, 0, 0, 0)), replace(table, title="")
        table = Table.from_rows([row[:5] for row in table.rows()[:8]]) if rng.random() < 0.3 else table
        if rng.random() < 0.5:
            look = replace(look, header=Paint(bold=rng.random() < 0.6), align=rng.choice(["value", "left"]))
            rule = Rule(1, "solid", rng.choice(["#d4d4d4", "#e1e1e1", "#c0c0c0"]))
            look = replace(look, **{name: rule for name in vars(look) if name.endswith("_rule")})
    return table, look


def composed(tables: list[Scene], in_sheet: bool, texts: Texts, rng: random.Random) -> list[Scene]:
    scenes = []
    for table in tables:
        size, kind = max(table.text_size * rng.uniform(0.9, 1.15), 10), rng.random()
        if in_sheet:
            scenes.append(sheets.on_spreadsheet(Painter(rng, texts, size, 255, SHEET_FONTS), table))
        elif kind < 0.5:
            scenes.append(surrounded(table, tables, texts, rng))
        else:
            scenes.append(table)
        if kind < 0.2:
            scenes.append(without_browser(texts, rng))
    return scenes


def surrounded(table: Scene, others: list[Scene], texts: Texts, rng: random.Random) -> Scene:
    size, paper = table.text_size, table.image.getpixel((table.image.width - 1, 0))
    painter = Painter(rng, texts, max(size * rng.uniform(0.9, 1.15), 10), paper)
    alike = [t for t in others if abs(t.text_size / size - 1) < 0.25 and t.image.height < 25 * size]
    both = [table, rng.choice([rng.choice(alike), table])] if alike and rng.random() < 0.35 else [table]
    return rng.choice([pages.page, pages.window])(
        painter, [t.bare() if rng.random() < 0.7 else t for t in both]
    )


def without_browser(texts: Texts, rng: random.Random) -> Scene:
    kind, size, paper = rng.random(), rng.randint(11, 17), rng.choice([255, 255, 255, 245, 30])
    if kind < 0.55:
        return sheets.spreadsheet(Painter(rng, texts, size, paper, SHEET_FONTS))
    if kind < 0.75:
        return sheets.terminal(Painter(rng, texts, size, rng.choice([paper, 0, 30]), MONOSPACED))
    return pages.window(Painter(rng, texts, size, paper), [])


def _drawable(camera: Camera, subjects: list[tuple[Table, Look]]) -> list[Shot]:
    try:
        return camera.shoot(subjects)
    except InputError:  # Some character has no font.
        return [shot for one in subjects if len(subjects) > 1 for shot in _drawable(camera, [one])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument(
        "--corpus", type=Path, help="JSONL of tables (an `html` field) to draw beside generated ones"
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    texts = Texts(random.Random(0), None)
    corpus = [table for table in corpus_tables(options.corpus) if 1 < table.width <= 16]
    with Camera() as camera:
        for start in range(0, options.count, BATCH):
            if (options.folder / f"{start:06}-0.json").exists():
                continue
            rng, in_sheet = random.Random(start), start // BATCH % 14 == 1
            shots = _drawable(
                camera, [subject(seed, corpus, texts, in_sheet) for seed in range(start, start + BATCH)]
            )
            tables = [scene for shot in shots if (scene := scene_of(shot))]
            for number, scene in enumerate(composed(tables, in_sheet, texts, rng)):
                scene.save(options.folder / f"{start:06}-{number}")


if __name__ == "__main__":
    main()
