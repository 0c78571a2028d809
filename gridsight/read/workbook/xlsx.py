"""The sheets of an xlsx or xlsm file.

The quick libraries give no number formats, and openpyxl is no quicker than pandas, which uses it.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING
from zipfile import ZipFile

from lxml import etree
from xlrd.formatting import std_format_strings

from gridsight.read.workbook.package import Package, Tab, is_on
from gridsight.read.workbook.sheet import Sheet, span_of
from gridsight.read.workbook.xlsx_cells import Scan, unescaped

if TYPE_CHECKING:
    from gridsight.read.workbook.formulas import Calculation

# These follow the computer that opens the file, so the file does not say whether days or months come first.
_LOCAL_DATES = dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd")
BUILT_IN_FORMATS = std_format_strings | _LOCAL_DATES | {22: "yyyy-mm-dd hh:mm"}
BUILT_IN_FORMATS |= dict.fromkeys(range(32, 36), "h:mm:ss")


class XlsxBook:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.package = Package(ZipFile(io.BytesIO(content)))
        self.from_1904 = self.package.setting("workbookPr", "date1904")
        self.hidden = {tab.name: tab.hidden for tab in self.package.tabs}

    def sheet(self, name: str) -> Sheet:
        tab = next(tab for tab in self.package.tabs if tab.name == name)
        scan = Scan(self, tab)
        sheet = self._computed(scan, tab) if scan.pending else scan.sheet
        for part in self.package.linked(tab.part, "table"):
            table = self.package.tree(part)
            if table.get("headerRowCount") != "0":
                sheet.declared.add(span_of(table.get("ref", ""))[:2])
        return sheet

    @cached_property
    def strings(self) -> list[str]:
        return list(self._shared_strings())

    @cached_property
    def format_codes(self) -> list[tuple[str, bool]]:
        """Each cell style's number format, and whether it is bold."""
        for part in self.package.linked(self.package.main, "styles"):
            root = self.package.tree(part)
            own = {int(f.get("numFmtId")): f.get("formatCode") for f in root.iterfind("{*}numFmts/{*}numFmt")}
            bold = {
                str(i)
                for i, font in enumerate(root.iterfind("{*}fonts/{*}font"))
                if any(is_on(b.get("val", "1")) for b in font.iterfind("{*}b"))
            }
            codes = BUILT_IN_FORMATS | own
            return [
                (codes.get(int(style.get("numFmtId", 0))) or "General", style.get("fontId") in bold)
                for style in root.iterfind("{*}cellXfs/{*}xf")
            ]
        return []

    def _shared_strings(self) -> Iterator[str]:
        for part in self.package.linked(self.package.main, "sharedStrings"):
            with self.package.archive.open(part) as file:
                for _, item in etree.iterparse(file, tag="{*}si", resolve_entities=False):
                    is_plain = len(item) == 1 and not len(item[0])
                    runs = item if is_plain else [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]
                    yield unescaped("".join([run.text or "" for run in runs]))
                    item.clear()

    @cached_property
    def _calculation(self) -> tuple[Calculation, XlsxBook | None]:
        from gridsight.read.workbook.formulas import calculate

        calculation = calculate(self.content)
        return calculation, XlsxBook(calculation.content) if calculation.content else None

    def _computed(self, stored: Scan, tab: Tab) -> Sheet:
        """A formula that cannot be computed keeps its stored result, or else shows itself."""
        calculation, book = self._calculation
        sheet = Scan(book, tab).sheet if book else stored.sheet
        for (row, column), formula in stored.formulas.items():
            failure = calculation.failed.get((tab.name, row, column), "") if book else calculation.reason
            if book and sheet.rows.get(row, {}).get(column) != "#NAME?" and not failure:
                continue
            if (row, column) in stored.pending:
                shown = exact = "=" + (formula or "…")
                sheet.uncomputed[row, column] = failure or "a name is not defined"
            else:
                shown = stored.sheet.rows.get(row, {}).get(column, "")
                exact = stored.sheet.exact[column].get(row, shown)
            sheet.exact[column].pop(row, None)
            if shown:
                sheet.put(row, column, shown, exact, False)
            else:
                sheet.rows[row].pop(column, None)
        return sheet
