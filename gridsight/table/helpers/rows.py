"""`Rows`, a selection that helpers narrow and read, and `Number`, a value that remembers its cell's text."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridsight.table.helpers.sheet import Indices, NoMatchError, Sheet
from gridsight.table.model import Table
from gridsight.table.values import parse_number
from gridsight.table.values.dates import date_readings, parse_date

_COMPARISONS = {
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_BLANKS = ["", "-", "–", "—"]


class Number(float):
    """Computes as a number, and prints as the table shows it: 12.5%, $1,200."""

    text: str

    def __new__(cls, number: float, text: str) -> Number:
        self = super().__new__(cls, number)
        self.text = text
        return self

    def __repr__(self) -> str:
        return self.text


Value = Number | str


class Values(list[Value]):
    """Several values. A plain list would take `*` and `+` for repeating and joining, and `>` for sorting."""

    def _refuse(self, other: object) -> NoReturn:
        raise TypeError(f"{len(self)} rows match where one value is needed. Narrow them, or use total.")

    __add__ = __radd__ = __mul__ = __rmul__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """Some rows of a table. `rows["Price"]` reads a column; `a | b` and `a & b` combine selections."""

    sheet: Sheet
    indices: Indices

    def __len__(self) -> int:
        return len(self.indices)

    def __or__(self, other: Rows) -> Rows:
        return Rows(self.sheet, np.union1d(self.indices, other.indices))

    def __and__(self, other: Rows) -> Rows:
        return Rows(self.sheet, np.intersect1d(self.indices, other.indices))

    def __getitem__(self, column: str) -> Any:
        """The one value in this column, or a list of the distinct ones. Empty cells are left out."""
        distinct = self.require().filled(column).drop_duplicates()
        values = self._values(self.sheet.column(column), distinct)
        return values[0] if len(values) == 1 else Values(values)

    def __repr__(self) -> str:
        return self.sheet.table.to_frame(all_rows=True).iloc[self.indices].to_string(max_rows=60)

    def and_where(self, column: str, test: str, value: object) -> Rows:
        """Keep the rows that pass a test: ==, !=, >, >=, <, <= or contains.

        The value `min` or `max` stands for the lowest or highest among these rows.
        """
        position = self.sheet.column(column)
        kept = self.indices[self._passing(position, test, value)]
        self.sheet.record(position, kept if len(kept) else self.indices)
        return Rows(self.sheet, kept)

    def to_table(self) -> Table:
        """These rows under the table's header, with their text unchanged."""
        table = self.sheet.table
        taken = np.concatenate([np.arange(table.header_rows), self.indices + table.header_rows])
        spans = tuple(s for s in table.spans if s.row + s.row_span - 1 <= table.header_rows)
        return Table(tuple(column.take(taken) for column in table.columns), table.header_rows, spans)

    def require(self) -> Rows:
        if not len(self):
            raise NoMatchError("No row matches.")
        return self

    def filled(self, column: str) -> pd.Series:
        """The text of the column's cells that are not empty, indexed by row."""
        position = self.sheet.column(column)
        self.sheet.record(position, self.indices)
        texts = self.sheet.texts(position).iloc[self.indices]
        texts = texts[~texts.isin(_BLANKS)]
        if texts.empty:
            raise NoMatchError(f"Column {column!r} is empty in the matching rows.")
        return texts

    def _values(self, column: int, cells: pd.Series) -> list[Value]:
        texts = cells.tolist()
        if self.sheet.is_numeric(column):
            numbers = self.sheet.numbers(column, cells.index.to_numpy()).tolist()
        else:
            numbers = [parse_number(text) for text in texts]
        return [t if pd.isna(n) else Number(n, t) for n, t in zip(numbers, texts, strict=True)]

    def _passing(self, column: int, test: str, value: object) -> NDArray[np.bool_]:
        sheet, rows = self.sheet, self.indices
        if test == "!=":
            return ~self._passing(column, "==", value)
        if test == "contains":
            found = sheet.texts(column).str.contains(str(value), case=False, regex=False)
            return found.to_numpy()[rows]
        if test not in _COMPARISONS:
            raise ValueError(f"There is no test {test!r}. Use ==, !=, >, >=, <, <= or contains.")
        compare = _COMPARISONS[test]
        if value is min or value is max:
            sheet.record(column, rows)
            keys = pd.Series(sheet.sort_keys(column, rows))
            return compare(keys, keys.min() if value is min else keys.max()).to_numpy()
        number = float(value) if isinstance(value, int | float) else sheet.number(column, str(value))
        if test == "==":
            exact = sheet.equal_to(column, str(value))
            if value == "" or (exact.any() and not sheet.is_numeric(column)):
                return exact[rows]
            if (day := parse_date(str(value))) and (dates := sheet.dates(column)) is not None:
                return (dates.dt.normalize() == pd.Timestamp(day)).to_numpy()[rows]
            if number is None or not sheet.is_numeric(column):
                return sheet.mentioning(column, str(value))[rows]
        if (dates := sheet.dates(column)) is not None:
            if number:
                return compare(dates.dt.year, number).to_numpy()[rows]
            moment = self._date(column, dates, value)
            # A day with no time stands for the whole day.
            return compare(dates if ":" in str(value) else dates.dt.normalize(), moment).to_numpy()[rows]
        if number is None:
            raise ValueError(f"{value!r} is not a number, so {test} cannot compare with it.")
        return compare(sheet.numbers(column, rows), number)

    def _date(self, column: int, dates: pd.Series, value: object) -> pd.Timestamp:
        # A date copied from the column means what it means there, whichever of day and month comes first.
        same = dates[self.sheet.equal_to(column, str(value))]
        if len(same):
            return same.iloc[0]
        if day := parse_date(str(value)):
            return pd.Timestamp(day)
        if any(date_readings(str(value))):
            raise ValueError(f"{value!r} could have the day or the month first. Write it as YYYY-MM-DD.")
        return pd.Timestamp(str(value))
