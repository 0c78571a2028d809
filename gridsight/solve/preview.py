"""Tables and text cut to fit a prompt. What the question mentions is kept first."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gridsight.solve.linking import Links, terms
from gridsight.table import Table
from gridsight.table.values import column_names

# Digits and punctuation, which fill tables, take about a token each.
_BYTES_PER_TOKEN = 1.5
# More than this is slow and costly, and a program reads all the rows anyway.
_MOST_TOKENS = 12_000
_OPENING_ROWS = 3


@dataclass(frozen=True)
class Preview:
    csv: str
    #: Positions among the body rows of those that are shown.
    rows: list[int]
    is_whole: bool


def room(context_tokens: int, reply_tokens: int) -> int:
    """How many bytes of tables and text a prompt may hold, beside its instructions."""
    return int(min((context_tokens - reply_tokens) * 0.6, _MOST_TOKENS) * _BYTES_PER_TOKEN)


def opening_rows(table: Table, count: int) -> Preview:
    return _preview(table, range(min(count, table.height - table.header_rows)))


def relevant_rows(table: Table, links: Links, size: int, at_most: int) -> Preview:
    """The whole table if it fits in `size` bytes; else the first rows and those that the question meets."""
    height = table.height - table.header_rows
    if height * table.width <= size and len((whole := opening_rows(table, height)).csv.encode()) <= size:
        return whole
    best = np.argsort(-links.row_scores, kind="stable")[:at_most].tolist()
    used = len(_csv([column_names(table)]).encode())
    kept = []
    for row in dict.fromkeys([*best[:1], *range(min(_OPENING_ROWS, height)), *best]):
        if used + (length := len(_csv([_row(table, row)]).encode())) <= size:
            used += length
            kept.append(row)
    return _preview(table, sorted(kept))


def relevant_text(text: str, question: str, size: int) -> str:
    """The whole text if it fits in `size` bytes; else the sentences closest to the question, in order."""
    if len(text.encode()) <= size:
        return text
    asked = set(terms(question))
    sentences = re.split(r"(?<=[.!?。])\s+|\n+", text)
    kept = []
    for index in sorted(range(len(sentences)), key=lambda i: -len(asked.intersection(terms(sentences[i])))):
        if (length := len(sentences[index].encode()) + 1) <= size:
            size -= length
            kept.append(index)
    return " ".join(sentences[index] for index in sorted(kept))


def _preview(table: Table, rows: Sequence[int]) -> Preview:
    text = _csv([column_names(table), *(_row(table, row) for row in rows)])
    return Preview(text, list(rows), len(rows) == table.height - table.header_rows)


def _row(table: Table, row: int) -> list[str]:
    return [column[table.header_rows + row].as_py() for column in table.columns]


def _csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
