"""A table as the helpers see it: named columns over the body rows, and a record of what was read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridsight.table.model import Position, Table
from gridsight.table.values import column_names, parse_number, record_labels
from gridsight.table.values.date_columns import microseconds_of_day
from gridsight.table.values.shapes import to_mask

#: Positions among the body rows, counted from 0.
Indices = NDArray[np.intp]
#: Table name, row and column of each cell that was read.
Reads = set[tuple[str, int, int]]

#: Nobody checks more cells than this by eye, and recording a million would cost more than the sum.
MAX_RECORDED_CELLS = 2000

_REMARK = r"\s*(?:\(.*\)|\[.*\])\s*$"
_QUANTITY = r"^[^\w-]*?(-?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+))\D*$"
_THOUSANDS_OR_FRACTION = r"-?[1-9]\d{0,2}\.\d{3}"
_HALF_DAY = r"(?i)\d\s*[ap]\.?m\b"
_DURATION = r"^(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\D*$"
# In RE2's syntax. The 5 of 5.5 is no word of its own.
_WHOLE_WORDS = r"(?:^|[^\pL\pN.,]|(?:^|\D)[.,]){}(?:$|[^\pL\pN.,]|[.,](?:$|\D))"
_NOT_A_UNIT = r"[\d\s.,:=*†+-]|(?:st|nd|rd|th|s)$"


class NoMatchError(LookupError):
    """The table holds no row or value that answers the question."""


class Sheet:
    def __init__(self, table: Table, name: str, reads: Reads) -> None:
        self.table = table
        self.name = name
        self.reads = reads
        self.names = column_names(table)
        #: The rows that hold data: not totals, headings or blank rows.
        self.records = record_labels(table)

    def column(self, name: str) -> int:
        """The position of the column of this name, whatever its case, or of the only one that contains it."""
        if name in self.names:
            return self.names.index(name)
        wanted = str(name).casefold()
        found = [i for i, other in enumerate(self.names) if other.casefold() == wanted]
        found = found or [i for i, other in enumerate(self.names) if wanted in other.casefold()]
        if len(found) != 1:
            raise LookupError(f"There is no column {name!r}. The columns are {self.names}.")
        return found[0]

    def texts(self, column: int) -> pd.Series:
        return pd.Series(self.table.body.columns[column].cells, dtype="str")

    def is_numeric(self, column: int) -> bool:
        return self.table.body.numbers[column].values is not None

    def dates(self, column: int) -> pd.Series | None:
        values = self.table.body.dates[column].values
        return None if values is None else pd.Series(values)

    def number(self, column: int, text: str) -> float | None:
        """The value that this text would have in the column."""
        return parse_number(text, self.table.body.numbers[column].mark)

    def numbers(self, column: int, rows: Indices) -> NDArray[np.float64]:
        """NaN where a cell has no digits. "4 laps" and "3rd" count as numbers, and "1:05.2" as seconds."""
        if (values := self.table.body.numbers[column].values) is not None:
            return values[rows]
        texts = self.texts(column).iloc[rows]
        bare = texts.str.replace(_REMARK, "", regex=True).str.replace("−", "-")
        digits = bare.str.extract(_QUANTITY)[0].str.replace(",", "")
        dotted = digits.str.contains(".", regex=False)
        # "1.500 Stück" may be more or less than "900 Stück", unless another cell shows what the dot means.
        if digits[~dotted].notna().any() and digits[dotted].str.fullmatch(_THOUSANDS_OR_FRACTION).all():
            digits = digits.mask(dotted)
        seconds = bare.str.extract(_DURATION).astype(float).fillna({0: 0.0}) @ np.array([3600, 60, 1])
        numbers = digits.astype(float).fillna(seconds).mask(bare.str.contains(_HALF_DAY))
        if len(unclear := texts[numbers.isna() & texts.str.contains(r"\d")]):
            raise ValueError(f"{unclear.iloc[0]!r} in column {self.names[column]!r} is not a number.")
        units = bare[numbers.notna()].str.replace(_NOT_A_UNIT, "", regex=True).drop_duplicates()
        if len(units) > 1:
            first, second = texts[units.index[:2]]
            raise ValueError(
                f"{first!r} and {second!r} in column {self.names[column]!r} are not in one unit."
            )
        return np.asarray(numbers, np.float64)

    def sort_keys(self, column: int, rows: Indices) -> NDArray[np.float64]:
        """Numbers that order the cells, which may be dates or times of day."""
        if (dates := self.dates(column)) is not None:
            return np.asarray((dates.iloc[rows] - dates.min()).dt.total_seconds(), np.float64)
        if (
            not self.is_numeric(column)
            and (texts := self.texts(column).iloc[rows]).str.contains(_HALF_DAY).any()
        ):
            clock = texts[texts.str.contains(r"\d")].map(microseconds_of_day).astype(float)
            if clock.notna().all():
                return np.asarray(clock.reindex(texts.index), np.float64)
        return self.numbers(column, rows)

    def equal_to(self, column: int, text: str) -> NDArray[np.bool_]:
        return (self.texts(column).str.lower() == text.strip().lower()).to_numpy()

    def mentioning(self, column: int, text: str) -> NDArray[np.bool_]:
        """Which cells hold this text as whole words."""
        pattern = _WHOLE_WORDS.format(re.escape(text.strip()))
        return to_mask(
            pc.match_substring_regex(self.table.body.columns[column].cells, pattern, ignore_case=True)
        )

    def record(self, column: int, rows: Indices) -> None:
        shown = rows[:MAX_RECORDED_CELLS] + self.table.header_rows + 1
        self.record_positions((row, column + 1) for row in shown.tolist())

    def record_positions(self, positions: Iterable[Position]) -> None:
        self.reads.update((self.name, *position) for position in islice(positions, MAX_RECORDED_CELLS))


def grouped_sheet(values: pd.Series, names: list[str]) -> Sheet:
    """One row for each group. It records nothing: the cells behind it were read when they were added up."""
    texts = [np.format_float_positional(v, precision=10, trim="-") for v in values]
    sheet = Sheet(Table.from_rows([names, *zip(values.index, texts, strict=True)]), "", set())
    sheet.records = np.arange(len(values))
    return sheet
