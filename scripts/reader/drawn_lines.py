"""Single lines of text drawn with the clutter and wear that they have inside a table."""

import random
from typing import NamedTuple

import cv2
import numpy as np
from fonts import ICONS, TRAINING, Face, faces
from PIL import Image, ImageDraw
from texts import FOREIGN_FONTS, SUPERSCRIPTS, Texts, label, upside_down

from gridsight.read.image.lines import Line, cut, ink


class Drawn(NamedTuple):
    """`coverage` is 0 on the background and 255 on ink."""

    coverage: np.ndarray
    line: Line
    label: str


def draw(texts: Texts, rng: random.Random) -> Drawn:
    size = rng.choice([10, 11, 12, 12, 13, 13, 14, 14, 15, 16, 16, 18, 20, 24, 24, 24, 28, 28, 28, 32])
    kind = rng.random()
    if kind < 0.03:
        locale = rng.choice(list(FOREIGN_FONTS))
        face, text = _face(rng, FOREIGN_FONTS[locale]), rng.choice(texts.foreign[locale])[:14]
        if face.covers(text):
            return _written(face, max(size, 13), text, rng, shaped=True)
    while not (face := _face(rng, TRAINING)).covers(text := texts.draw()):
        pass
    drawn = _written(face, size, text, rng)
    if kind > 0.987:
        height, width = drawn.coverage.shape
        left, right, baseline, _ = drawn.line
        flipped = Line(width - right, width - left, height - baseline + size * 0.66, size)
        return Drawn(drawn.coverage[::-1, ::-1].copy(), flipped, upside_down(drawn.label))
    return drawn


def _face(rng: random.Random, families: list[str]) -> Face:
    choices = faces(rng.choice(families))
    regular = [face for face in choices if face.is_regular]
    return rng.choice(regular if regular and rng.random() < 0.55 else choices)


def _written(face: Face, size: int, text: str, rng: random.Random, shaped: bool = False) -> Drawn:
    canvas = Image.new("L", (size * (len(text) * 5 // 4 + 12), size * 3))
    pen, font = ImageDraw.Draw(canvas), face.at(size, shaped or rng.random() < 0.4)
    left, baseline = size * 3 + rng.random(), size * 2
    kind = 1 if shaped else rng.random()
    if 0.08 < kind < 0.14:
        spacing, x = size * rng.uniform(-0.06, 0.1), left
        for character in text:
            pen.text((x, baseline), character, 255, font, "ls")
            x += font.getlength(character) + spacing
    elif 0.14 < kind < 0.15:
        text = ""
    else:
        pen.text((left, baseline), text, 255, font, "ls")
    left, _, right, _ = canvas.getbbox() or (left, 0, left + 1, 0)
    if kind < 0.03:
        note = rng.choice([*"1234567892abc*", "[1]", "[12]", "[a]", "(1)", "(2)", "th", "10"])
        pen.text((right + 1, baseline - size * 0.38), note, 255, face.at(round(size * 0.72)), "ls")
        text += "".join(SUPERSCRIPTS[int(digit)] for digit in note) if note.isdigit() else note
        right = canvas.getbbox()[2]
    elif kind < 0.04 and text[-1].isalpha():
        pen.text((right + size * rng.uniform(0, 0.5), baseline), rng.choice([". ", "."]) * 9, 255, font, "ls")
        right += size * rng.uniform(0, 1.2) * (rng.random() < 0.5)
    elif kind < 0.045 and text[0].isdigit():
        # Accounts set the currency sign far from its amount, and that gap is one space.
        left -= size * rng.uniform(1, 1.9)
        pen.text((left, baseline), "$", 255, font, "ls")
        text = f"$ {text}"
    elif kind < 0.08 or not text:
        at_left = rng.random() < 0.5
        x = left - size * rng.uniform(1.7, 2.2) if at_left else right + size * rng.uniform(0.3, 0.6)
        _icon(pen, x, baseline, size, rng)
        if not text:
            left, right = x, x + size
        elif rng.random() < 0.7:
            left, right = min(left, x + size * rng.choice([0, rng.random()])), max(right, x + size)
    return Drawn(np.array(canvas)[:, : int(right) + size * 2], Line(left, right, baseline, size), label(text))


def _icon(pen: ImageDraw.ImageDraw, x: float, baseline: float, size: int, rng: random.Random) -> None:
    kind = rng.random()
    if kind < 0.2:
        for part in range(3):
            a, b = part / 3, (part + 1) / 3
            corners = (a, 0, b, 1) if kind < 0.1 else (0, a, 1, b)
            xs = [x + size * c for c in corners[::2]]
            ys = [baseline - size * 0.75 * (1 - c) for c in corners[1::2]]
            pen.rectangle((xs[0], ys[0], xs[1], ys[1]), rng.randint(10, 255))
    elif kind < 0.4:
        font = faces("DejaVu Sans")[0].at(size)
        pen.text((x, baseline), rng.choice("▲▼▴▾⇅↕◆●○■□☐⚑⋮☰"), rng.randint(90, 255), font, "ls")
    else:
        font = faces("FontAwesome")[0].at(round(size * rng.uniform(0.9, 1.7)))
        pen.text((x, baseline), rng.choice(ICONS), rng.randint(90, 255), font, "ls")


def crop(drawn: Drawn, rng: random.Random) -> np.ndarray:
    """One of the many ways in which this line could reach the recogniser."""
    coverage, line = _cluttered(drawn, rng), drawn.line
    if line.size >= 24 and rng.random() < 0.15:
        coverage = rng.choice([cv2.erode, cv2.dilate])(coverage, np.ones((1, 2))) // 2 + coverage // 2
    if rng.random() < 0.3:
        coverage = cv2.LUT(coverage, (np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.6) * 255).astype(np.uint8))
    dark, light = rng.randint(0, 110), rng.randint(180, 255)
    paper, pen = (light, dark) if rng.random() < 0.75 else (dark, light)
    grey = cv2.addWeighted(coverage, (pen - paper) / 255, coverage, 0, paper)
    if rng.random() < 0.15:
        _other_fill(grey, line, rng)
    if line.size >= 18 and rng.random() < 0.75:
        scale = rng.choice([rng.uniform(6.5, 9), rng.uniform(7, 10), rng.uniform(8, 15)]) / line.size
        method = rng.choice([cv2.INTER_AREA] * 3 + [cv2.INTER_LINEAR] * (scale > 0.45))
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
        line = Line(*(value * scale for value in line))
    return _loosely_cut(worn(grey, line.size, rng), line, rng)


def _loosely_cut(grey: np.ndarray, line: Line, rng: random.Random) -> np.ndarray:
    size = line.size
    placed = Line(
        line.left + size * rng.triangular(-0.5, 0.17, -0.2),
        line.right + size * rng.triangular(-0.17, 0.5, 0.2),
        line.baseline + size * rng.triangular(-0.15, 0.15),
        size * rng.triangular(0.84, 1.22, 1),
    )
    pixels = cut(grey, placed)
    if rng.random() < 0.4:
        pixels = cv2.resize(pixels, None, fx=rng.uniform(0.85, 1.25), fy=1)
    return ink(pixels)


def worn(grey: np.ndarray, size: float, rng: random.Random) -> np.ndarray:
    if rng.random() < 0.15:
        grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.02, 0.055) * size + 0.1)
    if rng.random() < 0.05:
        grey = cv2.add(grey, cv2.randn(np.empty(grey.shape, np.int16), 0, rng.uniform(2, 9)), dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        quality = rng.randint(35 if size > 11 else 65, 92)
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
    return grey


def _cluttered(drawn: Drawn, rng: random.Random) -> np.ndarray:
    coverage = drawn.coverage.copy()
    left, right, baseline, size = drawn.line
    for direction in (-1, 1):
        kind, shade, width = rng.random(), rng.randint(25, 255), rng.choice([1, 1, 1 + int(size) // 12])
        if kind < 0.2:
            shift = round(direction * size * rng.uniform(0.95, 1.3)), round(size * rng.uniform(-3, 3))
            np.maximum(coverage, np.roll(drawn.coverage, shift, (0, 1)), out=coverage)
        elif kind < 0.45:
            y = round(
                baseline + size * (rng.uniform(0.15, 0.45) if direction > 0 else -rng.uniform(0.9, 1.2))
            )
            np.maximum(coverage[y : y + width], shade, out=coverage[y : y + width])
        if rng.random() < 0.2:
            gap = size * rng.uniform(0.08, 0.45)
            x = round(right + gap if direction > 0 else left - gap - width)
            np.maximum(coverage[:, x : x + width], shade, out=coverage[:, x : x + width])
    if rng.random() < 0.04 and len(drawn.label) > 1:
        coverage[round(baseline + size * 0.1), int(left) : int(right)] = 255
    return coverage


def _other_fill(grey: np.ndarray, line: Line, rng: random.Random) -> None:
    left, right, baseline, size = line
    gap = size * rng.uniform(0.1, 0.4)
    beyond = [
        np.s_[: round(baseline - size * 0.8 - gap)],
        np.s_[round(baseline + size * 0.12 + gap) :],
        np.s_[:, : round(left - gap)],
        np.s_[:, round(right + gap) :],
    ]
    shade = rng.choice([255, rng.randint(0, 255)])
    for side in rng.sample(beyond, rng.randint(1, 4)):
        grey[side] = shade
