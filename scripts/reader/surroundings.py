"""What stands around tables in a screenshot: prose, toolbars, pictures and a spreadsheet's window."""

import itertools
import random
import string

import numpy as np
from fonts import COMMON, ICONS, TRAINING, faces
from PIL import Image, ImageDraw
from scenes import Scene
from texts import Texts

from gridsight.read.image.lines import Line


class Painter:
    def __init__(self, rng: random.Random, texts: Texts, size: float, paper: int) -> None:
        self.rng, self.texts, self.size, self.paper = rng, texts, round(size), paper
        family = faces(rng.choice(TRAINING))
        self.face = next((face for face in family if face.is_regular), family[0])
        self.emphatic = rng.choice(family)

    def page(self, tables: list[Scene]) -> Scene:
        """Tables with a heading above or notes below."""
        width = max(table.image.width for table in tables)
        parts = []
        for table in tables:
            if self.rng.random() < 0.55 or parts:
                parts.append(self.rng.choice([self._heading, self._heading, self._prose])(width))
            parts.append(table)
            if self.rng.random() < 0.6:
                parts.append(self._prose(width, self.rng.uniform(0.8, 1), 3))
        return self._joined(parts, gap=0.8)

    def window(self, tables: list[Scene]) -> Scene:
        rng = self.rng
        if len(tables) == 2 and rng.random() < 0.35:
            tables = [self._joined(tables, gap=5, least=1.5, sideways=True)]
        width = max([self.size * rng.randint(25, 65)] + [table.image.width for table in tables])
        makers = [self._heading, self._prose, self._prose, self._list, self._picture, self._chart]
        parts = [rng.choice(makers)(width) for _ in range(rng.randint(1, 5))] + tables
        body = self._joined(rng.sample(parts, len(parts)), gap=2.2, least=0.6)
        if rng.random() < 0.6:
            side = rng.choice([self._menu, self._menu, self._menu, self._column])(body.image.height)
            body = self._joined(rng.sample([side, body], 2), gap=4, least=1.5, sideways=True)
        return self._with_bars(self._framed(body, rng.uniform(0.5, 6)))

    def spreadsheet(self, table: Scene) -> Scene:
        """The table, which has no margins, among a sheet's empty cells, row numbers and column letters."""
        rng, size = self.rng, self.size
        rows, columns = table.tables[0].rows.edges, table.tables[0].columns.edges
        height, width = int(min(np.diff(rows))), int(size * rng.uniform(4, 7))
        left, top = int(size * rng.uniform(1.6, 3.2)), int(size * rng.uniform(1.3, 1.8))
        skipped_columns, skipped_rows = rng.choice([0, 0, 0, 1]), rng.choice([0, 0, 0, 1, 2, 3])
        x, y = left + skipped_columns * width, top + skipped_rows * height
        xs = [*range(left, x, width), *(x + edge for edge in columns)]
        ys = [*range(top, y, height), *(y + edge for edge in rows)]
        xs += [xs[-1] + width * step for step in range(1, rng.choice([1, 2, 3, 4, 8]))]
        ys += [ys[-1] + height * step for step in range(1, rng.choice([1, 2, 5, 9, 16]))]
        scene = self._blank(xs[-1] + 2, ys[-1] + 2)
        pen, band, rule = ImageDraw.Draw(scene.image), self._shade(0, 45), self._shade(20, 70)
        pen.rectangle((0, 0, xs[-1], top), band)
        pen.rectangle((0, 0, left, ys[-1]), band)
        for edge in xs:
            pen.line((edge, 0, edge, ys[-1]), rule)
        for edge in ys:
            pen.line((0, edge, xs[-1], edge), rule)
        self.face = next(face for face in faces(rng.choice([COMMON[0]] * 3 + COMMON[2:9])) if face.is_regular)
        for letter, (a, b) in zip(string.ascii_uppercase, itertools.pairwise(xs), strict=False):
            self._write(scene, letter, (a + b - size / 2) / 2, top / 2 + size / 3)
        if skipped_rows and rng.random() < 0.6:
            self._write(scene, self._words(xs[-1] - x - size, 5), x + 3, top + height / 2 + size / 3)
        for number, (a, b) in enumerate(itertools.pairwise(ys), rng.choice([1] * 5 + [rng.randint(2, 90)])):
            self._write(scene, str(number), (left - size * len(str(number)) / 2) / 2, (a + b) / 2 + size / 3)
        scene.paste(table, x, y)
        if rng.random() < 0.5:
            column, row = rng.randrange(len(xs) - 1), rng.randrange(len(ys) - 1)
            pen.rectangle((xs[column], ys[row], xs[column + 1], ys[row + 1]), None, self._shade(120, 180), 2)
        scene = self._with_bars(scene) if rng.random() < 0.65 else scene
        return self._framed(scene, rng.uniform(0.3, 2)) if rng.random() < 0.4 else scene

    def _with_bars(self, body: Scene) -> Scene:
        above, below = (
            [self._bar(body.image.width) for _ in range(self.rng.randint(*n))] for n in ((1, 4), (0, 1))
        )
        return self._joined([*above, body, *below], gap=0)

    def _heading(self, width: int) -> Scene:
        size = round(self.size * self.rng.uniform(1, 1.9))
        scene = self._blank(width, size * 1.5)
        self._write(scene, self._words(width * self.size / size, 7), 2, size * 1.1, size, emphatic=True)
        return scene

    def _prose(self, width: int, scale: float = 1, most: int = 6, bullet: str = "") -> Scene:
        size = max(round(self.size * scale), 9)
        pitch, count = size * self.rng.uniform(1.15, 1.7), self.rng.randint(1, most)
        scene = self._blank(width, pitch * count + size * 0.3)
        for row in range(count):
            text = self._words(width - size, self.rng.randint(2, 12) if bullet or row == count - 1 else 40)
            self._write(scene, bullet.format(row + 1) + text, 2, pitch * row + size, size)
        return scene

    def _list(self, width: int) -> Scene:
        return self._prose(width, bullet=self.rng.choice(["•  ", "{}.  ", "- "]))

    def _column(self, height: int) -> Scene:
        return self._prose(self.size * self.rng.randint(14, 28), most=max(height // (2 * self.size), 1))

    def _picture(self, width: int) -> Scene:
        noise = np.random.default_rng(self.rng.getrandbits(32)).integers(
            0, 255, (self.rng.randint(2, 30),) * 2
        )
        size = int(width * self.rng.uniform(0.2, 1)), self.size * self.rng.randint(3, 14)
        return Scene(Image.fromarray(noise.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC))

    def _chart(self, width: int) -> Scene:
        rng, size = self.rng, self.size
        scene = self._blank(width * rng.uniform(0.6, 1), size * rng.randint(8, 16))
        pen, (width, height), step = ImageDraw.Draw(scene.image), scene.image.size, rng.choice([5, 20, 250])
        floor, fill, bars = height - 2 * size, self._shade(60, 200), rng.random() < 0.6
        for tick, y in enumerate(range(floor, size, -size * rng.randint(2, 3))):
            pen.line((3 * size, y, width, y), self._shade(30, 40))
            self._write(scene, str(tick * step), 0, y + size / 3)
        points = [
            (x, rng.uniform(0, floor)) for x in range(4 * size, width - 3 * size, size * rng.randint(3, 6))
        ]
        for year, (x, y) in enumerate(points, rng.randint(1990, 2020)):
            self._write(scene, str(year), x, height - size / 2)
            if bars:
                pen.rectangle((x, y, x + 2 * size, floor), fill)
        if not bars:
            pen.line(points, fill, 2)
        return scene

    def _menu(self, height: int) -> Scene:
        rng, size = self.rng, self.size
        scene = self._blank(size * rng.randint(10, 18), height, self._shade(0, rng.choice([20, 20, 220])))
        icons, pitch = rng.random() < 0.5, int(size * rng.uniform(1.5, 3))
        for y in range(2 * size, min(height, pitch * rng.randint(5, 22)), pitch):
            if icons:
                self._icon(scene, size, y)
            self._write(scene, self._words(scene.image.width - 4 * size, 2), size * (1 + 2 * icons), y)
        return scene

    def _bar(self, width: int) -> Scene:
        rng, size = self.rng, self.size
        scene = self._blank(width, size * rng.uniform(1.7, 4), self._shade(0, rng.choice([30, 30, 220])))
        pen, height, boxed, icons = (
            ImageDraw.Draw(scene.image),
            scene.image.height,
            rng.random() < 0.4,
            rng.random(),
        )
        x, baseline, gap = size, height / 2 + size / 3, size * rng.uniform(1, 3)
        while x < width * rng.uniform(0.6, 2) and x < width - 3 * size:
            if rng.random() < icons**2:
                end = self._icon(scene, x, baseline)
            else:
                end = self._write(scene, self._words(width - x, rng.choice([1, 1, 1, 3])), x, baseline)
            if boxed:
                pen.rounded_rectangle(
                    (x - size / 3, height * 0.1, end + size / 3, height * 0.9), 3, None, 150
                )
            x = end + gap + size * rng.choice([0] * 9 + [15])
        pen.line((0, height - 1, width, height - 1), rng.randint(100, 255))
        return scene

    def _words(self, width: float, most: int) -> str:
        words, room = [], width / self.face.at(self.size).getlength("eat no more") * 10
        for _ in range(self.rng.randint(1 + most // 2, most)):
            word = self.texts.number() if self.rng.random() < 0.06 else self.rng.choice(self.texts.everyday)
            if (room := room - len(word) - 1) < 0:
                break
            words.append(word + self.rng.choice([""] * 12 + [",", "."]))
        text = " ".join(words).capitalize()
        return text if text and self.face.covers(text) and self.emphatic.covers(text) else "Note"

    def _write(
        self, scene: Scene, text: str, x: float, y: float, size: int = 0, emphatic: bool = False
    ) -> float:
        size, x, y = size or self.size, round(x), round(y)
        font = (self.emphatic if emphatic else self.face).at(size)
        ImageDraw.Draw(scene.image).text((x, y), text, self._ink(scene), font, "ls")
        right = x + font.getlength(text)
        # A line that runs off its block is marked, but its text is not there to be read.
        whole = right <= scene.image.width
        scene.lines.append((Line(x, min(right, scene.image.width), y, size), text if whole else ""))
        return right

    def _icon(self, scene: Scene, x: float, y: float) -> float:
        font = faces("FontAwesome")[0].at(self.size + 2)
        ImageDraw.Draw(scene.image).text((x, y), self.rng.choice(ICONS), self._ink(scene), font, "ls")
        return x + self.size

    def _ink(self, scene: Scene) -> int:
        return self.rng.randint(20, 50) if scene.image.getpixel((0, 0)) > 128 else self.rng.randint(215, 240)

    def _shade(self, least: int, most: int) -> int:
        return int(
            np.clip(self.paper + self.rng.randint(least, most) * (-1 if self.paper > 128 else 1), 0, 255)
        )

    def _blank(self, width: float, height: float, fill: int | None = None) -> Scene:
        return Scene(Image.new("L", (int(width), int(height)), self.paper if fill is None else fill))

    def _framed(self, inner: Scene, margin: float) -> Scene:
        x, y = int(margin * self.size), int(self.size * self.rng.uniform(0.5, 2))
        scene = self._blank(inner.image.width + 2 * x, inner.image.height + 2 * y)
        scene.paste(inner, x, y)
        return scene

    def _joined(self, parts: list[Scene], gap: float, least: float = 0, sideways: bool = False) -> Scene:
        along = [
            part.image.size[not sideways] + int(self.size * self.rng.uniform(least, gap)) for part in parts
        ]
        across = max(part.image.size[sideways] for part in parts)
        scene = self._blank(*((sum(along), across) if sideways else (across, sum(along))))
        for part, start in zip(parts, itertools.accumulate(along, initial=0), strict=False):
            scene.paste(part, *((start, 0) if sideways else (0, start)))
        return scene
