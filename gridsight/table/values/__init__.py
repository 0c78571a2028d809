"""What the text of a table means: column names, numbers, dates, and which rows are records."""

from gridsight.table.values.numbers import parse_number

__all__ = ["parse_number"]
