"""From the readings of lines to the text of cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gridsight.read.image.recogniser import SURE, Reading
from gridsight.table import Cell

# A line may break after a hyphen, or anywhere in Chinese and Japanese, with no space there.
_BREAK_IN_WORD = re.compile(r"(?<=\w-)\n|(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
_AS_DIGITS = str.maketrans("OoIl|", "00111")
_O_AMONG_DIGITS = re.compile(r"\b\d+(?:O+\d+)+O*\b")
_NUMBER = re.compile(r"[^\w|]*\d[\d\W]*")


def joined(readings: Sequence[Reading]) -> Reading:
    text = unwrapped(reading.text for reading in readings)
    return Reading(text, min((reading.confidence for reading in readings), default=1))


def unwrapped(lines: Iterable[str]) -> str:
    return _BREAK_IN_WORD.sub("", "\n".join(filter(None, lines))).replace("\n", " ")


def by_column_type(cells: list[Cell], header_rows: int) -> list[Cell]:
    """A doubtful O is 0 between digits or in a column of numbers, where a doubtful l or I is 1."""
    balance: dict[int, int] = defaultdict(int)
    for cell in cells:
        if cell.row > header_rows and any(map(str.isalnum, cell.text)):
            balance[cell.column] += 1 if _NUMBER.fullmatch(cell.text) else -2

    def settled(cell: Cell) -> Cell:
        if (cell.confidence or 0) >= SURE:
            return cell
        digits = cell.text.translate(_AS_DIGITS)
        if cell.row > header_rows and balance[cell.column] > 0 and _NUMBER.fullmatch(digits):
            return replace(cell, text=digits)
        return replace(cell, text=_O_AMONG_DIGITS.sub(lambda found: found[0].replace("O", "0"), cell.text))

    return list(map(settled, cells))
