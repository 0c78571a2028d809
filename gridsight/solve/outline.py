"""A table reduced to what a small model needs: its column names and the cells that matter here."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from gridsight.solve.linking import Links, terms
from gridsight.table import Table
from gridsight.table.values import column_names

MAX_COLUMNS = 30
MAX_VALUES = 60
_SAMPLED_ROWS = 500
_LONGEST_VALUE = 80

# Numbers, dates and times, with at most a short word before them: "$5", "3rd", "March 4, 2001".
_QUANTITY = re.compile(r"\W*(?:[A-Za-z]{3,9}\.? (?=\d{1,2},? \d{4}|\d{4}$)|[A-Z]{1,3}\W?(?<=[$ ]))?\d")


@dataclass(frozen=True)
class Column:
    name: str
    #: Its cells can be ordered, and perhaps added.
    is_quantity: bool
    #: Cells that the question mentions, the best match first.
    mentioned: list[str]
    #: Those, then other distinct cells from the top.
    values: list[str]
    #: The values that stand in several rows, and so name a group rather than a row.
    groups: frozenset[str]


def outline(question: str, table: Table, links: Links) -> list[Column]:
    """Of a very wide table, the columns that the question touches and then the leftmost."""
    columns = []
    for name, cells, mentions in zip(column_names(table), table.columns, links.mentions, strict=True):
        sample = [text.strip() for text in cells.slice(table.header_rows, _SAMPLED_ROWS).to_pylist()]
        filled = [text for text in sample if re.search(r"\w", text)]
        quantities = sum(bool(_QUANTITY.match(text)) for text in filled)
        mentioned = [text for text in mentions if len(text) <= _LONGEST_VALUE]
        # Beside another row's name, "total" asks for a sum and does not name the Total row.
        mentioned = [text for text in mentioned if text.casefold() not in ("total", "average")] or mentioned
        values = dict.fromkeys(text for text in [*mentioned, *filled] if len(text) <= _LONGEST_VALUE)
        counts = dict(Counter(filled)) | mentions
        groups = frozenset(text for text, count in counts.items() if count > 1)
        is_quantity = quantities * 2 >= len(filled) > 0
        columns.append(Column(name, is_quantity, mentioned, list(values)[:MAX_VALUES], groups))
    asked = set(terms(question))

    def relevance(index: int) -> float:
        column = columns[index]
        return (index == 0) + len(asked.intersection(terms(column.name))) + bool(column.mentioned) / 2

    kept = sorted(range(len(columns)), key=relevance, reverse=True)[:MAX_COLUMNS]
    return [columns[index] for index in sorted(kept)]


def describe(columns: list[Column]) -> str:
    """One short line a column. Every token here is paid for on each question."""
    labels = next((column for column in columns if not column.is_quantity), None)
    lines = []
    for column in columns:
        room = 0 if column.is_quantity else 100 if column is labels and not column.mentioned else 20
        shown = column.values[: max(len(column.mentioned), 1)]
        for text in column.values[len(shown) :]:
            if sum(map(len, shown)) + len(text) > room:
                break
            shown.append(text)
        lines.append(f"{column.name}: {' | '.join(shown)}".replace("\n", " "))
    return "\n".join(lines)
