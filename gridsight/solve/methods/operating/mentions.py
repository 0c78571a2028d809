"""The columns, cells, numbers and words that an order mentions, each with its place in the text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import pyarrow.compute as pc

from gridsight.solve import wording
from gridsight.solve.intent import QUOTED
from gridsight.solve.linking import Links, terms
from gridsight.table import Table
from gridsight.table.values import column_names, parse_number

Type = Literal["number", "date", "text"]

_NUMBER = re.compile(
    r"(?i)(?:(?<![\w)])[-−])?[$€£¥]?(?<![\w.])(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d{1,2})?"
    r"(?: ?(?:k|thousand|m|million|bn|billion)\b)?(?: ?%| per ?cent\b)?(?!\w)"
    r"|\b(?:zero(?:e?s)?|two|three|four|five|six|seven|eight|nine|ten)\b"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])(?:\d\d?|{_MONTH})\1\d{{1,4}}|\d\d? {_MONTH} \d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*")
_NEW_NAME = re.compile(r"\b(?:column|called|named) ([A-Z]\w*(?: (?:with |per |of |in )?[A-Z]\w*)*)")
_OWNER = re.compile(
    r"\b(?:of|for) (?:the )?(?!all\b|every|each\b|them\b|the\b)([a-z][\w-]+(?: [a-z]\w+)?) (?:to|by) "
)
_IN_THOUSANDS = re.compile(r"(?i)thousand|illion|000|(?<![a-z])(?:k|m|mn|bn)(?![a-z])")
_WORD = re.compile(r"[^\W\d_]{2,}")
#: Words of the order itself, which name nothing in the table unless they are a whole name.
_OWN_WORDS = set(
    terms(
        "column row value table data entry record field cell new number total average mean name named all "
        "set add update change remove delete sort order chart plot line bar per nan na null missing only "
        "first last"
    )
)


@dataclass(frozen=True)
class Mention:
    kind: Literal["column", "cell", "number", "date", "words"]
    start: int
    end: int
    #: As the table writes it, if it is the table's; else as the order does.
    text: str
    #: The columns that it may be, or that hold it.
    columns: tuple[str, ...] = ()
    #: False for a part of a name, which may be there by chance.
    is_sure: bool = True


class Order:
    """One step of a request, read against its tables."""

    def __init__(self, text: str, tables: Mapping[str, Table], links: Mapping[str, Links]) -> None:
        self.text = text
        self.types: dict[str, Type] = {}
        self._mark = "."
        cells: dict[str, list[str]] = {}
        for name, table in tables.items():
            for i, column in enumerate(column_names(table)):
                numbers, dates = table.body.numbers[i], table.body.dates[i]
                self._mark = "," if numbers.mark == "," else self._mark
                is_date = dates.values is not None
                self.types[column] = "number" if numbers.values is not None else "date" if is_date else "text"
                if numbers.values is None:
                    for cell in [*links[name].mentions[i], *_short_cells(text, table, i)]:
                        cells.setdefault(cell, []).append(column)
        self.mentions: list[Mention] = []
        for mention in self._candidates(cells):
            if all(mention.end <= other.start or other.end <= mention.start for other in self.mentions):
                self.mentions.append(mention)
        self.mentions.sort(key=lambda mention: mention.start)

    def of(self, *kinds: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def named(self, *types: Type) -> list[str]:
        """The columns that are named, in the order's order."""
        names = dict.fromkeys(name for mention in self.of("column") for name in mention.columns)
        return [name for name in names if not types or self.types[name] in types]

    def named_or_all(self, *types: Type) -> list[str]:
        return self.named(*types) or [name for name, kind in self.types.items() if not types or kind in types]

    @property
    def own_words(self) -> str:
        """The text with the table's names blanked out, so that a column called High is no comparison."""
        text = self.text
        for mention in self.of("column", "cell", "words"):
            if mention.is_sure:
                text = text[: mention.start] + "q" * (mention.end - mention.start) + text[mention.end :]
        return text

    def is_subject(self, mention: Mention) -> bool:
        """In "delete the products under $3", the first column's name only says what the rows are."""
        first = next(iter(self.types))
        is_first = mention.kind == "column" and mention.columns == (first,) and self.types[first] == "text"
        if self.follows(mention, "the") and re.match(r" (?:of|to|for) ", self.text[mention.end :]):
            return is_first and self.text[mention.end - 1] == "s"
        return is_first and not self.says("columns?") and not self.follows(mention, "by|where|whose|in")

    def forget_subject(self) -> None:
        self.mentions = [mention for mention in self.mentions if not self.is_subject(mention)]

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{pattern})(?!\w)", self.own_words))

    def follows(self, mention: Mention, pattern: str) -> bool:
        """Whether these words stand right before the mention."""
        filler = r"(?:\s+(?:the|a|an|be|value|word|text|column)s?)*"
        return bool(re.search(rf"(?i)(?<!\w)(?:{pattern}){filler}\W*$", self.text[: mention.start]))

    def numbers(self, mention: Mention) -> list[str]:
        """As Python literals."""
        if re.fullmatch(r"(?i)-?[\d.]+e[-+]?\d+", mention.text):
            return [f"{Decimal(mention.text):f}"]
        if re.fullmatch(r"0\d+", mention.text):
            return [str(int(mention.text))]
        text = wording.with_decimal_points(mention.text) if self._mark == "," else mention.text
        numbers = wording.numbers(re.sub(r"(?i)zero\w*", "0", text))
        # 60k is 60 only in a table that counts in thousands.
        is_scaled = text[-1].isalpha() and not any(map(_IN_THOUSANDS.search, self.types))
        return numbers[-1:] if is_scaled else numbers

    def _candidates(self, cells: dict[str, list[str]]) -> Iterator[Mention]:
        """The surest first, since of two that overlap the first is kept."""
        names = [(name, "column") for name in self.types] + [(cell, "cell") for cell in cells]
        quotes = [(q.start(), q.end(), q[q.lastindex or 0]) for q in QUOTED.finditer(self.text)]
        for start, end, said in quotes:
            yield self._quoted(start, end, said, cells)
        for found in _NEW_NAME.finditer(self.text):
            if not any(_same(name, found[1]) for name, _ in names):
                yield Mention("words", *found.span(1), found[1])
        for name, kind in sorted(names, key=lambda pair: -len(pair[0])):
            for found in _spelling(name, is_column=kind == "column").finditer(self.text):
                if kind == "column" and not (found.start() == 0 and name.lower() in _OWN_WORDS):
                    yield Mention("column", *found.span(), name, (name,))
                elif kind == "cell" and name.lower() not in ("total", "average", "no", "none", "all"):
                    yield Mention("cell", *found.span(), name, tuple(cells[name]))
        yield from (Mention("date", *found.span(), found[0]) for found in _DATE.finditer(self.text))
        yield from (Mention("number", *found.span(), found[0]) for found in _NUMBER.finditer(self.text))
        for found in [*_NAME.finditer(self.text), *_WORD.finditer(self.text)]:
            own = set(terms(found[0]))
            if own and not own <= _OWN_WORDS:
                yield from self._partly(found, own, cells)
        for found in _OWNER.finditer(self.text):
            if not set(terms(found[1])) <= _OWN_WORDS:
                yield Mention("words", *found.span(1), found[1])

    def _quoted(self, start: int, end: int, said: str, cells: dict[str, list[str]]) -> Mention:
        for name in sorted(self.types, key=lambda name: name != said):
            if _spelling(name, is_column=True).fullmatch(said.strip()):
                return Mention("column", start, end, name, (name,))
        if cell := next((cell for cell in [said, *cells] if cell in cells and _same(cell, said)), None):
            return Mention("cell", start, end, said if said.istitle() else cell, tuple(cells[cell]))
        if parse_number(said) is not None:
            return Mention("number", start, end, said)
        return Mention("date" if _DATE.match(said) else "words", start, end, said)

    def _partly(self, found: re.Match[str], own: set[str], cells: dict[str, list[str]]) -> Iterator[Mention]:
        """A part of a column's name or of a cell, or else a name that the table lacks."""
        is_name, asked = found.re is _NAME, set(terms(self.text))
        taken = {name for mention in self.mentions if mention.is_sure for name in mention.columns}
        words = {name: set(terms(name.replace("_", " "))) for name in self.types if name not in taken}
        shares = {name: len(asked & its) / len(its) for name, its in words.items() if own <= its}
        holding = [column for cell in cells if own <= set(terms(cell)) for column in cells[cell]]
        if shares:
            best = tuple(name for name, share in shares.items() if share == max(shares.values()))
            yield Mention("column", *found.span(), best[0], best, is_sure=False)
        elif holding:
            yield Mention("cell", *found.span(), found[0], tuple(dict.fromkeys(holding)), is_sure=is_name)
        elif is_name:
            yield Mention("words", *found.span(), found[0])


def _same(a: str, b: str) -> bool:
    return a.strip().casefold() == b.strip().casefold()


def _spelling(name: str, is_column: bool) -> re.Pattern[str]:
    """Singular or plural, a column without its unit, and in any case unless it is a word such as "in"."""
    bare = (is_column and re.sub(r"\s*[(\[].*", "", name)) or name
    parts = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", bare.strip())))
    if len(name) > 2:
        parts = re.sub(r"y$", "(?:y|ie)", re.sub(r"(?<=\w{3})s$", "s?", parts))
        parts = f"{re.escape(name)}|{parts}(?:e?s)?"
    is_word = len(name) <= 2 and (not is_column or not terms(name))
    return re.compile(rf"(?<!\w)(?<!\w['’])(?:{parts})(?!\w)", re.NOFLAG if is_word else re.IGNORECASE)


def _short_cells(text: str, table: Table, column: int) -> list[str]:
    """Cells that a search by words would pass over: those in quotes, and short ones in capitals."""
    wanted = [q[q.lastindex or 0].strip() for q in QUOTED.finditer(text)] + re.findall(
        r"(?<= )[A-Z]{1,2}\b", text
    )
    cells = table.body.columns[column].cells
    return [cell for cell in wanted if cell and pc.index(cells, cell).as_py() >= 0]
