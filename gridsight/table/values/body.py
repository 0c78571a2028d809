"""The rows under a table's header, understood: which are records, which are totals, and their numbers."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pyarrow as pa

from gridsight.table.model import Table
from gridsight.table.values.date_columns import DateColumn, read_dates
from gridsight.table.values.groups import filled_down, group_sources
from gridsight.table.values.number_columns import read_numbers, unless_coded
from gridsight.table.values.rows import furniture
from gridsight.table.values.shapes import Shapes
from gridsight.table.values.totals import find_totals, labelled_rows

#: From so many rows on, the memory that reading them frees is worth handing back.
_LONG = 100_000


class Body:
    """Every array has one entry for each row under the header. `Table.body` builds this once."""

    def __init__(self, table: Table) -> None:
        self.columns = [Shapes(column.slice(table.header_rows)) for column in table.columns]
        self._exact = [
            Shapes(table.exact[number].slice(table.header_rows)) if number in table.exact else column
            for number, column in enumerate(self.columns, 1)
        ]
        rows = ~furniture(table, self.columns) if self.columns else np.zeros(0, bool)
        labels = labelled_rows(self.columns, rows)
        # The word "Total" must not stop a column of years from being numbers.
        presumed = rows & (labels == 0)
        self.numbers = read_numbers(self._exact, presumed, table.decimal_comma)
        values = {i: c.values for i, c in enumerate(self.numbers, 1) if c.values is not None}
        self.totals = find_totals(self.columns, values, rows, labels)
        self.records = rows & ~self.totals
        #: How many leading columns hold group labels, which `columns` has filled down.
        self.group_columns = 0
        for i, sources in enumerate(list(group_sources(self.columns, self.records))):
            self.columns[i], self._exact[i] = (
                filled_down(c[i], sources) for c in (self.columns, self._exact)
            )
            self.group_columns += 1
        if self.group_columns or (self.records != presumed).any():
            self.numbers = read_numbers(self._exact, self.records, table.decimal_comma)
        for i, (texts, column) in enumerate(zip(table.columns, self.columns, strict=True)):
            header = " ".join(texts[: table.header_rows].to_pylist())
            self.numbers[i] = unless_coded(self.numbers[i], header, column)
        marks = {column.mark for column in self.numbers if column.values is not None}
        #: For an edited copy, which may have lost the cells that show the decimal mark.
        self.decimal_comma = marks == {","} if len(marks) == 1 else table.decimal_comma
        if table.height > _LONG:
            pa.default_memory_pool().release_unused()

    @cached_property
    def dates(self) -> list[DateColumn]:
        return [
            read_dates(column, self.records) if numbers.values is None else DateColumn()
            for column, numbers in zip(self._exact, self.numbers, strict=True)
        ]
