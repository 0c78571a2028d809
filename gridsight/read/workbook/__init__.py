"""Tables from xlsx, xls and ods files, and edited tables back into xlsx."""

from gridsight.read.workbook.reader import read_workbook

__all__ = ["read_workbook"]
