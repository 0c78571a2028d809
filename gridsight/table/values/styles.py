"""How a number is written, so that another can be written the same way."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from gridsight.table.values.numbers import FOOTNOTES, NARROW, split_number

_SIGNS = re.compile(r"[-−–‐‑‒+()]")
_NOTE_MARKS = re.compile(rf"(?<=.){FOOTNOTES}$")


class NumberStyle(NamedTuple):
    before: str = ""
    after: str = ""
    decimals: int = 0
    #: The marks between thousands and before decimals.
    group: str = ""
    mark: str = "."
    #: The power of ten that `after` stands for, as in 1.2m.
    power: int = 0
    brackets: bool = False
    percent: bool = False

    def show(self, value: float) -> str:
        """With more decimals than usual if the value has them, so that nothing is rounded away."""
        whole, _, fraction = plain(abs(value) / 10**self.power).partition(".")
        fraction = fraction.ljust(self.decimals, "0")
        digits = f"{int(whole):,}".replace(",", self.group) + self.mark * bool(fraction) + fraction
        text = self.before + digits + self.after
        return text if value >= 0 else f"({text})" if self.brackets else f"-{text}"

    @property
    def code(self) -> str:
        """As a spreadsheet's number format."""
        digits = ("#,##0" if self.group else "0") + ("." + "0" * self.decimals) * bool(self.decimals)
        after = _quoted(self.after) if not self.percent else "%"
        code = _quoted(self.before) + digits + "," * (self.power // 3) + after
        return f"{code};({code})" if self.brackets else code


def style_of(text: str, mark: str = ".") -> NumberStyle | None:
    """None unless the text is a number in plain digits. `mark` is its column's decimal mark."""
    text = text.strip().translate(NARROW)
    number = split_number(text)
    if not number or number.exponent:
        return None
    mark = mark if mark in number.marks else number.marks
    whole, _, fraction = number.digits.partition(mark)
    before = text[: number.start]
    after = _NOTE_MARKS.sub("", text[number.start + len(number.digits) - 1 :])[1:]
    return NumberStyle(
        _SIGNS.sub("", before).lstrip(),
        _SIGNS.sub("", after).rstrip(),
        len(fraction),
        next((character for character in whole if not character.isdigit()), ""),
        mark,
        number.power,
        "(" in before,
        number.unit == "%",
    )


def plain(value: float) -> str:
    """The 15 digits that a spreadsheet keeps, with no exponent."""
    return format(Decimal(f"{value:.15g}"), "f")


def exact_text(value: float, has_decimals: bool = False) -> str:
    """A known number, written so that its dot cannot be taken for a mark between thousands."""
    text = f"{value:.15g}"
    if "e" in text:
        return text
    return text + "0" if text[-4:-3] == "." else text + ".0" if has_decimals and "." not in text else text


def _quoted(text: str) -> str:
    return f'"{text}"' if text else ""
