"""The helpers that turn rows into an answer."""

from __future__ import annotations

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from gridsight.table.helpers.rows import Rows, Value
from gridsight.table.helpers.selecting import RowsLike, Selecting
from gridsight.table.helpers.sheet import grouped_sheet
from gridsight.table.model import Table

MAX_CHART_LABELS = 200

_TOTAL_COLUMN = re.compile(r"\b(?:sub)?totals?\b", re.IGNORECASE)


class Helpers(Selecting):
    """Questions about one table, as calls.

    `rows` is a selection or a row's name; left out, it is `all_rows()`. Missing values are skipped, and a
    question with no answer raises `LookupError` or `ValueError`, so that it never passes for 0.
    """

    def value(self, row: RowsLike, column: str) -> Any:
        """The value in this row and column, or a list if several rows match. The same as `rows[column]`."""
        return self._select(row)[column]

    def highest(self, column: str, rows: RowsLike | None = None) -> Value:
        """The highest value itself."""
        return self.first_row(self.row_with_highest(column, rows))[column]

    def lowest(self, column: str, rows: RowsLike | None = None) -> Value:
        """The lowest value itself."""
        return self.first_row(self.row_with_lowest(column, rows))[column]

    def total(self, column: str, rows: RowsLike | None = None) -> float:
        """The sum. The table's own Total rows are not counted twice."""
        return float(self._numbers(column, rows).sum())

    def average(self, column: str, rows: RowsLike | None = None) -> float:
        """The mean."""
        return float(self._numbers(column, rows).mean())

    def median(self, column: str, rows: RowsLike | None = None) -> float:
        """The middle value."""
        return float(self._numbers(column, rows).median())

    def count(self, rows: RowsLike | None = None) -> int:
        """The number of rows."""
        if rows is None:
            self.sheet.record(0, self.sheet.records)
        return len(self._select(rows))

    def count_distinct(self, column: str, rows: RowsLike | None = None) -> int:
        """The number of different values."""
        return len(self._frequencies(column, rows))

    def most_common(self, column: str, rows: RowsLike | None = None) -> Any:
        """The value that occurs most often, or a list if several tie."""
        return _best(self._frequencies(column, rows))

    def least_common(self, column: str, rows: RowsLike | None = None) -> Any:
        """The value that occurs least often, or a list if several tie."""
        return _best(-self._frequencies(column, rows))

    def totals_by(self, group: str, column: str) -> Rows:
        """One row for each value of `group`, with the sum of `column`. Other helpers take it as `rows`."""
        return self._grouped(group, column, "sum")

    def averages_by(self, group: str, column: str) -> Rows:
        """One row for each value of `group`, with the mean of `column`."""
        return self._grouped(group, column, "mean")

    def row_total(self, row: str) -> float:
        """The sum across a row's columns of numbers, leaving out a Total column."""
        return float(self._across(row).sum())

    def row_average(self, row: str) -> float:
        """The mean across a row."""
        return float(self._across(row).mean())

    def column_with_highest(self, row: str) -> Any:
        """The name of the column in which this row is highest."""
        return _best(self._across(row))

    def column_with_lowest(self, row: str) -> Any:
        """The name of the column in which this row is lowest."""
        return _best(-self._across(row))

    def show(self, rows: RowsLike | None = None) -> Table:
        """These rows, as a table."""
        return self._select(rows).require().to_table()

    def chart(
        self, kind: Literal["bar", "line", "pie"], labels: str, column: str, rows: RowsLike | None = None
    ) -> None:
        """Draw `column` against `labels` with matplotlib. Rows with the same label are added up."""
        totals = self._aggregate(self._select(rows), labels, column, "sum")
        if kind != "line" and len(totals) > MAX_CHART_LABELS:
            raise ValueError(f"{len(totals)} labels are too many for a {kind} chart.")
        # Matplotlib would set the text between two dollar signs as mathematics.
        totals.index = totals.index.str.replace("$", r"\$")
        labels, column = labels.replace("$", r"\$"), column.replace("$", r"\$")
        axes = totals.plot(kind=kind, title=f"{column} by {labels}")
        axes.set(xlabel="" if kind == "pie" else labels, ylabel="" if kind == "pie" else column)

    def _numbers(self, column: str, rows: RowsLike | None) -> pd.Series:
        """The column's numbers, indexed by row."""
        chosen = self._select(rows).require()
        position = chosen.sheet.column(column)
        numbers = pd.Series(chosen.sheet.numbers(position, chosen.indices), chosen.indices).dropna()
        if numbers.empty:
            raise ValueError(f"Column {column!r} holds no numbers in the matching rows.")
        chosen.sheet.record(position, numbers.index.to_numpy())
        return numbers

    def _frequencies(self, column: str, rows: RowsLike | None) -> pd.Series:
        chosen = self._select(rows).require()
        return chosen.filled(column).value_counts(sort=False)

    def _aggregate(self, rows: Rows, group: str, column: str, how: str) -> pd.Series:
        groups = rows.filled(group)
        return self._numbers(column, rows).groupby(groups, sort=False).agg(how)

    def _grouped(self, group: str, column: str, how: str) -> Rows:
        names = [self.sheet.names[self.sheet.column(name)] for name in (group, column)]
        sheet = grouped_sheet(self._aggregate(self.all_rows(), group, column, how), names)
        return Rows(sheet, sheet.records)

    def _across(self, row: str) -> pd.Series:
        """The row's numbers to the right of its name, by column name."""
        label, indices = self._find(row)
        if len(indices) > 1:
            raise LookupError(f"{len(indices)} rows are named {row!r}.")
        numbers = {}
        for position, name in enumerate(self.sheet.names):
            if position > label and self.sheet.is_numeric(position) and not _TOTAL_COLUMN.search(name):
                numbers[name] = self.sheet.numbers(position, indices)[0]
                self.sheet.record(position, indices)
        if np.isnan(list(numbers.values())).all():
            raise ValueError(f"Row {row!r} holds no numbers.")
        return pd.Series(numbers).dropna()


def _best(scores: pd.Series) -> Any:
    best = scores.index[scores == scores.max()].tolist()
    return best[0] if len(best) == 1 else best
