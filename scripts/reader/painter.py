"""Writing on scenes and putting them together, in one font and on one paper."""

import itertools
import random

import numpy as np
from fonts import ICONS, TRAINING, faces
from PIL import Image, ImageDraw
from scenes import Scene
from texts import Texts

from gridsight.read.image.lines import Line

MONOSPACED = ["DejaVu Sans Mono", "Liberation Mono", "JetBrains Mono", "Hack", "Inconsolata", "Go Mono"]


class Painter:
    def __init__(
        self, rng: random.Random, texts: Texts, size: float, paper: int, families: list[str] = TRAINING
    ) -> None:
        self.rng, self.texts, self.size, self.paper = rng, texts, round(size), paper
        family = faces(rng.choice(families))
        self.face = next((face for face in family if face.is_regular), family[0])
        self.emphatic = rng.choice([face for face in family if not face.is_regular] or family)

    def blank(self, width: float, height: float, fill: int | None = None) -> Scene:
        size = max(int(width), 2), max(int(height), 2)
        return Scene(Image.new("L", size, self.paper if fill is None else fill))

    def shade(self, least: int, most: int) -> int:
        """A grey that differs from the paper by an amount between these."""
        change = self.rng.randint(least, most) * (-1 if self.paper > 128 else 1)
        return int(np.clip(self.paper + change, 0, 255))

    def length(self, text: str, size: int = 0, emphatic: bool = False) -> float:
        return (self.emphatic if emphatic else self.face).at(size or self.size).getlength(text)

    def words(self, width: float, most: int) -> str:
        rng, words, room = self.rng, [], width / self.length("eat no more") * 11
        for _ in range(rng.randint(1 + most // 2, most)):
            word = self.texts.number() if rng.random() < 0.06 else rng.choice(self.texts.everyday)
            if (room := room - len(word) - 1) < 0:
                break
            words.append(word + rng.choice([""] * 12 + [",", "."]))
        text = " ".join(words).capitalize()
        return text if text and text.isascii() else "Note"

    def write(
        self, scene: Scene, text: str, x: float, y: float, size: int = 0, emphatic: bool = False
    ) -> float:
        """Returns where the line ends."""
        size, x, y = size or self.size, round(x), round(y)
        self.draw(scene, text, x, y, size, emphatic)
        right = x + self.length(text, size, emphatic)
        # A line that runs off its block is marked, but its text is not there to be read.
        whole = right <= scene.image.width
        scene.lines.append((Line(x, min(right, scene.image.width), y, size), text if whole else ""))
        return right

    def draw(
        self, scene: Scene, text: str, x: float, y: float, size: int = 0, emphatic: bool = False
    ) -> None:
        """Characters that are not text, such as a rule of dashes."""
        font = (self.emphatic if emphatic else self.face).at(size or self.size)
        ImageDraw.Draw(scene.image).text((x, y), text, self._ink(scene, x, y), font, "ls")

    def icon(self, scene: Scene, x: float, y: float, scale: float = 1.1) -> float:
        font = faces("FontAwesome")[0].at(round(self.size * scale))
        ImageDraw.Draw(scene.image).text((x, y), self.rng.choice(ICONS), self._ink(scene, x, y), font, "ls")
        return x + self.size * scale

    def framed(self, inner: Scene, left: float, top: float, right: float, bottom: float) -> Scene:
        """Margins are in units of the font size."""
        x, y = int(left * self.size), int(top * self.size)
        scene = self.blank(
            x + inner.image.width + right * self.size, y + inner.image.height + bottom * self.size
        )
        scene.paste(inner, x, y)
        return scene

    def joined(
        self, parts: list[Scene], gap: float, least: float = 0, sideways: bool = False, centred: bool = False
    ) -> Scene:
        along = [p.image.size[not sideways] + int(self.size * self.rng.uniform(least, gap)) for p in parts]
        across = max(part.image.size[sideways] for part in parts)
        scene = self.blank(*((sum(along), across) if sideways else (across, sum(along))))
        for part, start in zip(parts, itertools.accumulate(along, initial=0), strict=False):
            offset = (across - part.image.size[sideways]) // 2 * centred
            scene.paste(part, *((start, offset) if sideways else (offset, start)))
        return scene

    def _ink(self, scene: Scene, x: float, y: float) -> int:
        under = np.clip((x - 1, y - 1), 0, np.array(scene.image.size) - 1).astype(int).tolist()
        return (
            self.rng.randint(20, 50)
            if scene.image.getpixel(tuple(under)) > 128
            else self.rng.randint(215, 240)
        )
