"""A sheet saved as a web page is one HTML table, with its title, empty rows and notes inside it."""

from __future__ import annotations

from gridsight.read.workbook.reader import find_tables
from gridsight.read.workbook.sheet import Sheet, column_letters
from gridsight.table import Document, Span, Table


def laid_out(page: Document) -> Document:
    found = [find_tables(_sheet(table)) for table in page.tables]
    tables = tuple(placed.table for own, _ in found for placed in own)
    return Document(
        tables, "\n".join(filter(None, [page.text, *(line for _, prose in found for line in prose)]))
    )


def _sheet(table: Table) -> Sheet:
    sheet = Sheet("")
    # Google Sheets also writes the letters of the columns and the numbers of the rows.
    margin = table.width > 1 and all(
        column[0].as_py() == column_letters(i) for i, column in enumerate(table.columns)
    )
    for cell in table.cells():
        if min(cell.row, cell.column) > margin:
            if cell.text:
                sheet.put(cell.row, cell.column, cell.text, cell.text, False)
            if cell.row_span * cell.column_span > 1:
                sheet.merges.append(Span(cell.row, cell.column, cell.row_span, cell.column_span))
    return sheet
