"""Where a table holds a value that a program typed."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from gridsight.table import Table
from gridsight.table.model import Position
from gridsight.table.values import parse_number
from gridsight.table.values.dates import parse_date

Value = str | int | float

_NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
_TITLE = (0, 0)


def words(text: str) -> str:
    """The words and runs of digits alone, without case or accents, and with a space at both ends."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", plain), ""])


def amount(value: float) -> float:
    """Without its sign, which a table may write as brackets or a word, and without binary noise."""
    return float(f"{min(abs(value), 1e300):.12g}")


def amounts(text: str) -> set[float]:
    """Each number that the text can be read to hold. "12%" holds 12 and 0.12, and "3-1" both 3 and 1."""
    found = {float(numeral.replace(",", "")) for numeral in _NUMERAL.findall(text)}
    whole = {parse_number(text, mark) for mark in ".,"}
    if whole == {None}:
        found |= set(map(float, re.findall(r"\d+", text)))
    found |= {number for number in whole if number is not None}
    return {amount(number / scale) for number in found for scale in ((1, 100) if "%" in text else (1,))}


class Cells:
    def __init__(self, table: Table) -> None:
        self._by_words: dict[str, set[Position]] = defaultdict(set)
        self._by_amount: dict[float, set[Position]] = defaultdict(set)
        self._texts: dict[str, set[Position]] = defaultdict(set)
        rows = table.rows()
        self._texts[table.title].add(_TITLE)
        for row, texts in enumerate(rows, 1):
            for column, text in enumerate(texts, 1):
                self._texts[text].add((row, column))
        for text, positions in self._texts.items():
            self._by_words[words(text)] |= positions
            for number in amounts(text) if re.search(r"\d", text) else ():
                self._by_amount[number] |= positions
        #: The title and the rows that head a section, which bear on cells in other rows and columns.
        self._headings = {0} | {row for row, texts in enumerate(rows, 1) if len(set(texts) - {""}) == 1}
        self.vocabulary = set("".join(self._by_words).split())
        self.vocabulary.update(words(" ".join(self._texts).replace(",", "")).split())
        if rows and "stem" in words(rows[0][0]) and "lea" in words(rows[0][-1]):
            # A stem-and-leaf plot writes 31 as a 3, and a 1 further along the row.
            for row, texts in enumerate(rows[1:], 2):
                for leaf in re.findall(r"\d", texts[-1]) if texts[0].isdecimal() else ():
                    self._by_amount[amount(float(texts[0] + leaf))].add((row, 1))

    def holding(self, value: Value) -> set[Position]:
        """The cells that are this value, or have it among their words or numbers."""
        if not isinstance(value, str):
            return self._by_amount.get(amount(value), set())
        if (number := parse_number(value)) is not None:
            return self._by_amount.get(amount(number), set()) | self._texts.get(value, set())
        if (wanted := words(value)).isspace():
            return set()
        found = {place for text, places in self._by_words.items() if wanted in text for place in places}
        return found or set(self._same_day(value))

    def are_aligned(self, one: Value, other: Value) -> bool:
        """Whether two of the table's values stand in one row or one column."""
        ours, theirs = self.holding(one), self.holding(other)
        rows, columns = {row for row, _ in ours}, {column for _, column in ours}
        return bool(rows & self._headings) or any(
            row in rows or column in columns or row in self._headings for row, column in theirs
        )

    def _same_day(self, value: str) -> Iterator[Position]:
        if day := parse_date(value):
            for text, positions in self._texts.items():
                if parse_date(text) == day:
                    yield from positions
