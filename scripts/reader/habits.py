"""Habits of real tables that the generator lacks, and that a reader must not trip over."""

import itertools
import random
import re
from dataclasses import replace

from texts import Texts

from gridsight.render import Look
from gridsight.table import Cell, Table


def with_habits(table: Table, look: Look, texts: Texts, rng: random.Random) -> tuple[Table, Look]:
    draft = _Draft(table, look, texts, rng)
    ruled = bool(look.row_rule and look.ruled_rows == "all")
    chances = {
        draft.letters_and_digits: 0.04,
        draft.full_width: 0.04,
        draft.foreign_words: 0.03,
        draft.spaced_punctuation: 0.06,
        draft.currency_apart: 0.05,
        draft.spaced_digits: 0.08 * (table.width <= 3),
        draft.paragraphs: (0.2 if ruled else 0.05) * (table.width <= 6),
        draft.tall_header: 0.16,
        draft.dashes: 0.08,
        draft.unit_row: 0.05,
        draft.blank_row: 0.05 * ruled,
        draft.note_row: 0.05 * ruled,
        draft.banner: (0.2 if table.width <= 3 else 0.05) * (not table.title),
    }
    for habit, chance in chances.items():
        if rng.random() < chance:
            habit()
    return Table.from_cells(draft.cells, draft.header_rows, table.title), draft.look


class _Draft:
    def __init__(self, table: Table, look: Look, texts: Texts, rng: random.Random) -> None:
        self.look, self.texts, self.rng = look, texts, rng
        self.cells, self.header_rows, self.width = list(table.cells()), table.header_rows, table.width
        self._keep_rows(rng.choice([6, 10, 14, 20, 28]))

    def letters_and_digits(self) -> None:
        """A worksheet's table looks much like a spreadsheet's labels, and is data."""
        rng, self.width, self.header_rows = self.rng, self.rng.choice([2, 2, 2, 3, 4, 5]), 1
        headings = rng.choice(["xyzwv", "ABCDE", "abcde", "tnkpq", "XYZWV", "nfxps"])
        self.cells = [Cell(letter, 1, column) for column, letter in enumerate(headings[: self.width], 1)]
        for row, column in itertools.product(range(2, rng.choice([3, 4, 5, 6, 9])), range(1, self.width + 1)):
            self.cells.append(
                Cell(str(rng.randint(rng.choice([0, 0, -9]), rng.choice([9, 20, 99]))), row, column)
            )
        self.look = replace(self.look, stretch=rng.uniform(1, 4.5), equal_columns=True)

    def full_width(self) -> None:
        self._keep_rows(10)
        self.look = replace(self.look, stretch=self.rng.uniform(2, 4), max_width=120, scale=1)

    def foreign_words(self) -> None:
        words = self.texts.foreign[self.rng.choice(["zh_CN", "zh_CN", "ja_JP", "ko_KR", "ru_RU", "el_GR"])]
        self._rewrite(
            {c: re.sub(r"[^\W\d]{2,}", lambda _: self.rng.choice(words), c.text[:24]) for c in self.cells}
        )

    def spaced_punctuation(self) -> None:
        self._rewrite({c: re.sub(r" ?([-–,/:]) ?", r" \1 ", c.text.lower()).strip() for c in self.cells})

    def currency_apart(self) -> None:
        places, every = self.rng.randint(9, 13), self.rng.random() < 0.5
        amounts = [
            c for c in self._body() if re.fullmatch(r"\$? ?\(?[\d,.]{2,9}\)?", c.text) and c.column > 1
        ]
        marked = [c for c in amounts if every or c.row in (amounts[0].row, amounts[-1].row)]
        self._rewrite(
            {c: "$" + "\xa0" * max(2 * (places - len(c.text)) - 4, 1) + c.text.strip("$ ") for c in marked}
        )

    def spaced_digits(self) -> None:
        leaves = [c for c in self._body() if c.column == 2]
        self._rewrite({c: " ".join(self.rng.choices("0123456789", k=self.rng.randint(0, 8))) for c in leaves})

    def paragraphs(self) -> None:
        rng = self.rng
        self._keep_rows(self.header_rows + rng.randint(3, 6))
        column, bullet = (
            rng.choice([self.width, rng.randint(1, self.width)]),
            rng.choice(["", "", "", "• ", "- "]),
        )
        parts = {
            c: rng.randint(1, 4) if bullet else rng.choice([1, 1, 2])
            for c in self._body()
            if c.column == column
        }
        self._rewrite(
            {c: "\n".join(bullet + self._words(2, 70 // n) + "." for _ in range(n)) for c, n in parts.items()}
        )
        self.look = replace(self.look, max_width=rng.uniform(35, 70))

    def tall_header(self) -> None:
        rng = self.rng
        leaves = [c for c in self.cells if c.row + c.row_span - 1 == self.header_rows and c.text]
        self._rewrite(
            {c: "\n".join(self._words(1, 2) for _ in range(rng.randint(1, 5))).capitalize() for c in leaves}
        )

    def dashes(self) -> None:
        dash = self.rng.choice(["—", "—", "–", "-", "$—", "..", "✓", "?", "x", "*"])
        self._rewrite({c: dash for c in self._body() if c.column > 1 and self.rng.random() < 0.4})

    def unit_row(self) -> None:
        size, row = self.rng.choice([2, 3, 4, self.width]), self.header_rows + 1
        starts = range(2, self.width + 1, size)
        units = [Cell(self._words(1, 1).lower(), row, c, 1, min(size, self.width + 1 - c)) for c in starts]
        self.header_rows += self.header_rows and self._insert_row(row, *units)

    def blank_row(self) -> None:
        row = self.rng.choice([c.row for c in self._body()] or [2])
        self._insert_row(row, Cell("", row, 1))

    def note_row(self) -> None:
        row = max(c.row + c.row_span for c in self.cells)
        self._insert_row(row, Cell(self._words(3, 16), row, 1, 1, self.width))

    def banner(self) -> None:
        self.header_rows += self._insert_row(1, Cell(self._words(1, 6), 1, 1, 1, self.width))

    def _body(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.row > self.header_rows]

    def _words(self, least: int, most: int) -> str:
        return " ".join(self.rng.choices(self.texts.everyday, k=self.rng.randint(least, most))).capitalize()

    def _rewrite(self, texts: dict[Cell, str]) -> None:
        self.cells = [replace(cell, text=texts.get(cell, cell.text)) for cell in self.cells]

    def _keep_rows(self, last: int) -> None:
        self.cells = [
            replace(c, row_span=min(c.row_span, last - c.row + 1)) for c in self.cells if c.row <= last
        ]

    def _insert_row(self, before: int, *added: Cell) -> bool:
        fits = not any(c.row < before < c.row + c.row_span for c in self.cells)
        if fits:
            self.cells = [*(replace(c, row=c.row + (c.row >= before)) for c in self.cells), *added]
        return fits
