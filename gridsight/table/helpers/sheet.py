"""A table as the helpers see it: named columns over the body rows, and a record of what was read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridsight.table.model import Position, Table
from gridsight.table.values import total_rows

#: Positions among the body rows, counted from 0.
Indices = NDArray[np.intp]
#: Table name, row and column of each cell that was read.
Reads = set[tuple[str, int, int]]

#: Nobody checks more cells than this by eye, and recording a million would cost more than the sum.
MAX_RECORDED_CELLS = 2000

_MONTH = r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
_REMARK = r"\s*(?:\(.*\)|\[.*\])\s*$"
_QUANTITY = r"^[^\w-]*(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\D*$"
_DURATION = r"^(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)\D*$"


class Sheet:
    def __init__(self, table: Table, name: str, reads: Reads) -> None:
        self.table = table
        self.name = name
        self.reads = reads

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.table.to_frame()

    @cached_property
    def records(self) -> Indices:
        """The rows that hold data: not totals, blank rows or headings that span the table."""
        table = self.table
        headings = [s.row for s in table.spans if s.column_span == table.width > 1]
        keep = np.zeros(table.height - table.header_rows, dtype=bool)
        for column in range(table.width):
            keep |= (self.texts(column) != "").to_numpy()
        skipped = np.array([*total_rows(table), *headings], dtype=np.intp) - table.header_rows - 1
        keep[skipped[skipped >= 0]] = False
        return np.flatnonzero(keep)

    def column(self, name: str) -> int:
        """The position of the column of this name, whatever its case, or of the only one that contains it."""
        names = list(self.frame.columns)
        if name in names:
            return names.index(name)
        wanted = str(name).casefold()
        found = [i for i, n in enumerate(names) if n.casefold() == wanted]
        found = found or [i for i, n in enumerate(names) if wanted in n.casefold()]
        if len(found) != 1:
            raise LookupError(f"There is no column {name!r}. The columns are {names}.")
        return found[0]

    def texts(self, column: int) -> pd.Series:
        return pd.Series(self.table.columns[column][self.table.header_rows :], dtype="str").str.strip()

    def is_numeric(self, column: int) -> bool:
        return pd.api.types.is_numeric_dtype(self.frame.iloc[:, column])

    def is_date(self, column: int) -> bool:
        return pd.api.types.is_datetime64_any_dtype(self.frame.iloc[:, column])

    def numbers(self, column: int, rows: Indices) -> NDArray[np.float64]:
        """NaN where a cell has no digits. "18 mm" and "3rd" count as numbers, and "1:05.2" as seconds."""
        if self.is_numeric(column):
            return self.frame.iloc[:, column].to_numpy(dtype=float, na_value=np.nan)[rows]
        texts = self.texts(column).iloc[rows]
        bare = texts.str.replace(_REMARK, "", regex=True).str.replace("−", "-")
        numbers = bare.str.extract(_QUANTITY)[0].str.replace(",", "").astype(float)
        seconds = bare.str.extract(_DURATION).astype(float).fillna({0: 0.0}) @ np.array([3600, 60, 1])
        numbers = numbers.fillna(seconds).mask(bare.str.contains(_MONTH))
        unclear = texts[numbers.isna() & texts.str.contains(r"\d")]
        if len(unclear):
            raise ValueError(f"{unclear.iloc[0]!r} in column {self.frame.columns[column]!r} is not a number.")
        return numbers.to_numpy()

    def sort_keys(self, column: int, rows: Indices) -> NDArray[Any]:
        """Numbers that order the cells, which may be dates."""
        if not self.is_date(column):
            return self.numbers(column, rows)
        return (self.frame.iloc[rows, column] - pd.Timestamp(0)).dt.total_seconds().to_numpy()

    def equal_to(self, column: int, text: str) -> NDArray[np.bool_]:
        return (self.texts(column).str.lower() == text.strip().lower()).to_numpy()

    def mentioning(self, column: int, text: str) -> NDArray[np.bool_]:
        """Which cells hold this text as whole words."""
        pattern = rf"(?:^|\W){re.escape(text.strip())}(?:\W|$)"
        return self.texts(column).str.contains(pattern, case=False).to_numpy()

    def record(self, column: int, rows: Indices) -> None:
        shown = rows[:MAX_RECORDED_CELLS] + self.table.header_rows + 1
        self.record_positions((row, column + 1) for row in shown.tolist())

    def record_positions(self, positions: Iterable[Position]) -> None:
        self.reads.update((self.name, *position) for position in islice(positions, MAX_RECORDED_CELLS))


class GroupedSheet(Sheet):
    """One row for each group. The cells behind it were recorded when it was made."""

    def __init__(self, values: pd.Series, names: list[str]) -> None:
        texts = [np.format_float_positional(v, precision=10, trim="-") for v in values]
        super().__init__(Table.from_rows([names, *zip(values.index, texts, strict=True)]), "", set())
        self.frame = pd.DataFrame({names[0]: values.index, names[1]: values.to_numpy()})
        self.records = np.arange(len(values))
