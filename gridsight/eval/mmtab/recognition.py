"""MMTab's recognition task: how its scorer reads the three formats, and how to write for that scorer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from lxml import html

from gridsight.eval.scores import Tallies
from gridsight.eval.tables import similarity, tables_in
from gridsight.eval.teds import teds, tree_of_element
from gridsight.table import Cell, Table, formats


def named_format(text: str) -> str:
    return next((format for format in ("html", "latex") if format in text.lower()), "markdown")


def official(reply: str, gold: str, format: str) -> Tallies:
    """An HTML reply that holds no table, or one that breaks the scorer, is left out of the mean."""
    if format == "html":
        reply = reply.replace("\n", "")
        if not (tag := next((tag for tag in ("<body", "<table") if tag in reply), None)):
            return {}
        reply = reply[reply.index(tag) :]
    parser = html.HTMLParser(remove_comments=True, encoding="utf-8")
    try:
        pages = [html.fromstring(_as_page(text, format), parser=parser) for text in (reply, gold)]
        tables = [table for page in pages if (table := page.find("body/table")) is not None]
        return {f"{format}_teds": (teds(*map(tree_of_element, tables)) if len(tables) == 2 else 0, 1)}
    except ValueError:
        return {}


def corrected(reply: str, gold: str, format: str) -> Tallies:
    """The tables as a person would see them. Code that is not well formed is read by MMTab's rule."""
    got, true = (tables_in(t, format) or tables_in(_as_page(t, format), "html") for t in (reply, gold))
    return {f"{format}_teds": (max(similarity(got[0], true[0]), 0) if got else 0, 1)} if true else {}


def write(table: Table | None, format: str) -> str:
    """Plain rows, the title first, as in MMTab's tables: its scorer would count any other markup as wrong."""
    if table is None:
        return "<table></table>" if format == "html" else ""
    if table.title:
        below = (replace(cell, row=cell.row + 1) for cell in table.cells())
        table = Table.from_cells([Cell(table.title, 1, 1, column_span=table.width), *below])
    if format == "markdown":
        return formats.write(replace(table, header_rows=1), format)
    code = formats.write(replace(table, header_rows=0, spans=table.spans if format == "html" else ()), format)
    if format == "html":
        return re.sub("</?t(?:head|body)>\n", "", code)
    return "\n\\hline\n".join(line for line in code.splitlines() if line not in ("\\toprule", "\\bottomrule"))


def _as_page(text: str, format: str) -> str:
    if format != "html":
        # The scorer strips the fence as a set of letters, and so eats the edges of an unfenced reply too.
        text = text.strip(f"`{format}").strip()
        rows = _latex_rows(text) if format == "latex" else _markdown_rows(text)
        text = "".join(f"<tr>{''.join(f'<td>{_trimmed(cell)}</td>' for cell in row)}</tr>" for row in rows)
        return f"<html><body><table>{text}</table></body></html>"
    text = text.replace("\n", "")
    text = "<table>" * ("<table" not in text) + text + "</table>" * ("</table>" not in text)
    for tag in ("body", "html"):
        text = text if f"<{tag}>" in text else f"<{tag}>{text}</{tag}>"
    return text


def _markdown_rows(text: str) -> Iterable[list[str]]:
    lines = text.split("\n")
    return (line.split("|")[1:-1] for line in lines[:1] + lines[2:])


def _latex_rows(text: str) -> Iterable[list[str]]:
    return (row.strip("\\").split("&") for row in text.replace("\n", " ").split("\\hline")[1:-1])


def _trimmed(cell: str) -> str:
    return " " if set(cell) == {" "} else cell.strip()
