"""Lines cut from drawn screenshots by the reader itself, labelled from the truth."""

import random
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from drawn_lines import worn
from scenes import Scene
from texts import label

from gridsight.read.image.grid import build_grid
from gridsight.read.image.lines import Line, cut, ink
from gridsight.read.image.locate import eager_close_ups, overview
from gridsight.read.image.segmenter import resized
from gridsight.read.image.writing import lines_by_box


def scene_crops(folder: Path, rng: random.Random) -> Iterator[tuple[np.ndarray, str]]:
    paths, pool = sorted(folder.glob("*.json")), []
    while True:
        pool += _crops(rng.choice(paths), rng)
        while len(pool) > 4000:
            yield pool.pop(rng.randrange(len(pool)))


def _crops(path: Path, rng: random.Random) -> Iterator[tuple[np.ndarray, str]]:
    scene = Scene.load(path)
    scale = min(rng.uniform(7, 12) / scene.text_size, 1) if rng.random() < 0.25 else 1
    grey = resized(cv2.imread(str(path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE), scale)
    grey = worn(grey, scene.text_size * scale, rng)
    truth = np.array([line for line, _ in scene.lines]).reshape(-1, 4) * scale
    for close_up in eager_close_ups(grey, overview(grey)):
        if grid := build_grid(close_up.marks, close_up.extent):
            for lines in lines_by_box(close_up.marks, grid.boxes(), close_up.origin):
                for line in lines:
                    if (text := _text_of(line, truth, scene)) is not None:
                        yield ink(cut(grey, line)), label(text)


def _text_of(line: Line, truth: np.ndarray, scene: Scene) -> str | None:
    """Nothing for an icon or a stray rule, and None where the crop holds part of a line or of several."""
    left, right, baseline, size = truth.T
    off = abs(baseline - line.baseline) / size
    touched = np.flatnonzero((off < 0.8) & (left < line.right) & (line.left < right))
    if len(touched) != 1:
        return None if len(touched) else ""
    [index] = touched
    lost = max(line.left - left[index], right[index] - line.right) / size[index]
    return scene.lines[index][1] or None if off[index] < 0.25 and lost < 0.3 else None
