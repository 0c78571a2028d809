"""Which cells a question names. A small model is offered these, and is not let off using them."""

from __future__ import annotations

import re

from gridsight.solve import wording
from gridsight.solve.linking import terms
from gridsight.solve.outline import Column

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def foreign_names(question: str, columns: list[Column]) -> list[str]:
    """Names in the question that the table lacks. Without them, the model would have to pick another row."""
    known = {term for column in columns for text in (column.name, *column.mentioned) for term in terms(text)}

    def is_known(term: str) -> bool:
        return any(other.startswith(term) for other in known)

    return [name for name in wording.proper_names(question) if not all(map(is_known, terms(name)))]


def partial_names(question: str, column: Column) -> list[str]:
    """A surname, say: the helpers find the rows that mention it."""
    return [name for name in wording.proper_names(question) if _holding(name, column)]


def named_cells(question: str, column: Column, columns: list[Column]) -> dict[str, bool]:
    """The column's texts that the question spells out, and whether each stands for several rows."""
    asked = set(terms(question)) - {"total", "average"}
    asked -= {term for other in columns for term in terms(other.name)}

    def is_asked(text: str) -> bool:
        return bool(terms(text)) and asked.issuperset(terms(text))

    named = {text: text in column.groups for text in filter(is_asked, column.mentioned)}
    for name in filter(is_asked, partial_names(question, column)):
        cells = _holding(name, column)
        if not named.keys() & cells:
            named |= {text: text in column.groups for text in cells}
            named[name] = len(cells) > 1 or cells[0] in column.groups
    return named


def named_columns(question: str, columns: list[Column]) -> list[Column]:
    """Those whose whole name, apart from a unit in brackets, is in the question."""
    asked = set(terms(question))
    return [c for c in columns if (name := terms(c.name.partition("(")[0])) and asked.issuperset(name)]


def wanted_columns(question: str, columns: list[Column]) -> list[Column]:
    """Where the answer may lie: in "Club" for "which club", in a column of text for "who", else anywhere."""
    asking, *following = wording.asks_which(question) or [""]
    if asking == "who":
        return [column for column in columns if not column.is_quantity] or columns
    # The second word counts only after a cell's name, as in "which Oslo ship"; else it may be the verb.
    cells = {term for column in columns for text in column.mentioned for term in terms(text)}
    word = next((word for word in following if not cells.intersection(terms(word))), "")
    return [column for column in columns if set(terms(word)) & set(terms(column.name))] or columns


def asks_for_amount(question: str, columns: list[Column]) -> bool:
    """Whether "how many" names a column of amounts, as in "how many goals", and so is no count of rows."""
    counted = {term for word in wording.counted_words(question) for term in terms(word)}
    amounts = (c for c in columns[1:] if c.is_quantity and not any(map(_YEAR.search, c.values[:1])))
    return bool(counted) and any(set(terms(column.name)) == counted for column in amounts)


def _holding(name: str, column: Column) -> list[str]:
    return [text for text in column.mentioned if re.search(rf"\b{re.escape(name)}\b", text)]
