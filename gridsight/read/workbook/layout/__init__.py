"""Which cells of a sheet are a table, its title or a note."""

from gridsight.read.workbook.layout.finding import Found, Layout

__all__ = ["Found", "Layout"]
