"""The programs that a small model may write: helper calls on a table's real names and the question's numbers.

Every rule is a terminal, so the whole is one regular expression and no token can be lexed two ways.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping

from gridsight.solve import wording
from gridsight.solve.linking import terms
from gridsight.solve.outline import Column
from gridsight.solve.reply import CANNOT_TELL

# `@` stands for the table's number. A rule with nothing to offer is `NOTHING`, which no text matches.
_RULES = r"""
FILTER@: "rows_where(" TEST@ ")" (".and_where(" TEST@ ")")?
SOME@: FILTER@ | "rows_named(" NAME@ (", " NAME@){1,3} ")"
AMONG@: (", " SOME@)?
GROUPS@: ("totals_by(" | "averages_by(") COLUMN@ ", " QUANTITY@ ")"
BY_ORDER@: ("first_row(" | "last_row(") FILTER@? ")" | ("row_after(" | "row_before(") NAME@ ")"
LEADERS@: ("top_rows(" | "bottom_rows(") SEVERAL ", " QUANTITY@ AMONG@ ")"
ROWS@: FILTER@ | BY_ORDER@ | LEADERS@
AMOUNT@: "value(" NAME@ ", " QUANTITY@ ")"
    | (FILTER@ | BY_ORDER@) "[" QUANTITY@ "]"
    | ("total(" | "average(" | "median(" | "highest(" | "lowest(") QUANTITY@ AMONG@ ")"
    | ("total(" | "average(") QUANTITY@ ", " LEADERS@ ")"
    | "count(" FILTER@? ")"
    | "count_distinct(" COLUMN@ AMONG@ ")"
    | ("row_total(" | "row_average(") NAME@ ")"
TERM@: (NUMBER " * ")? AMOUNT@
SUM@: (NUMBER " - ")? TERM@ ((" + " | " - " | " * " | " / ") (TERM@ | NUMBER)){0,3}
LOOKUP@: "value(" NAME@ ", " COLUMN@ ")" | ROWS@ "[" COLUMN@ "]" | BY_VALUE@
    | ("most_common(" | "least_common(") COLUMN@ AMONG@ ")"
    | ("column_with_highest(" | "column_with_lowest(") NAME@ ")"
PROGRAM@: SUM@ (" " COMPARE " " (SUM@ | NUMBER | "0"))?
    | LOOKUP@ ((" == " | " != ") (NAME@ | NUMBER))?
    | ("difference(" | "change(" | "percent_change(" | "percent_of(") AMOUNT@ ", " (AMOUNT@ | NUMBER) ")"
    | "show(" (FILTER@ | LEADERS@ | GROUPS@ | "top_rows(count(), " QUANTITY@ ")" | "bottom_rows(count(), " QUANTITY@ ")")? ")"
    | "chart(\"" ("bar" | "line" | "pie") "\", " COLUMN@ ", " QUANTITY@ AMONG@ ")"
    | "cell_at(" PLACE ", " PLACE ")" | ("row_cells(" | "column_cells(") PLACE ")" | "locate(" (NAME@ | COLUMN@ | CELL@) ")"
    | "row_count()" | "column_count()" | "merged_cells()"
"""  # noqa: E501
_SHARED_RULES = r"""
NOTHING: /[^\s\S]/
COMPARE: "==" | "!=" | ">" | ">=" | "<" | "<="
"""


def grammar(question: str, outlines: Mapping[str, list[Column]], must_name_table: bool) -> str:
    """llguidance Lark text for one program over one of these tables, or for "cannot tell"."""
    numbers = wording.numbers(question)
    places = [number for number in numbers if number.isdigit() and int(number) > 0]
    starts, rules = [], []
    for index, (name, columns) in enumerate(outlines.items()):
        choice = _exactly(f"use({_quoted(name)})\n") if must_name_table else ""
        starts.append(f"{choice} PROGRAM{index}")
        rules += [_RULES.replace("@", str(index)), *_table_rules(question, columns, index)]
    return "\n".join(
        [
            "start: REPLY",
            _rule("REPLY", [*starts, _exactly(CANNOT_TELL)]),
            _rule("NUMBER", map(_exactly, numbers)),
            _rule("PLACE", map(_exactly, places)),
            _rule("SEVERAL", (_exactly(place) for place in places if 1 < int(place) < 1000)),
            _rule("WORD", _strings(w for w in wording.words(question) if terms(w))),
            _SHARED_RULES,
            *rules,
        ]
    )


def foreign_names(question: str, columns: list[Column]) -> list[str]:
    """Names in the question that the table lacks. Without them, the model would have to pick another row."""
    known = {term for column in columns for text in (column.name, *column.mentioned) for term in terms(text)}

    def is_known(term: str) -> bool:
        return any(other.startswith(term) for other in known)

    return [name for name in wording.proper_names(question) if not all(map(is_known, terms(name)))]


def _table_rules(question: str, columns: list[Column], index: int) -> list[str]:
    foreign = foreign_names(question, columns)
    texts = [column for column in columns if not column.is_quantity]
    quantities = [column for column in columns if column.is_quantity]
    names = [*foreign, *columns[0].mentioned, *(texts[0].values if texts else [])]
    for column in texts:
        names += [*column.mentioned, *_partial_names(question, column)]
    return [
        _rule(f"COLUMN{index}", _strings(column.name for column in columns)),
        _rule(f"QUANTITY{index}", _strings(column.name for column in quantities)),
        _rule(f"NAME{index}", _strings(names)),
        _rule(f"CELL{index}", _strings(text for column in quantities for text in column.mentioned)),
        _rule(f"TEST{index}", (_test(question, column, foreign, index) for column in columns)),
        _rule(f"BY_VALUE{index}", (_by_value(column, columns, index) for column in quantities)),
    ]


def _test(question: str, column: Column, foreign: list[str], index: int) -> str:
    name = _quoted(column.name)
    if column.is_quantity:
        own = [f'"value(" NAME{index} {_exactly(f", {name})")}', _exactly(f"average({name})")]
        dates = _strings(text for text in column.mentioned if re.search(r"\d[^\d.,]+\d|[A-Za-z]", text))
        test = f'"\\"" COMPARE "\\", " {_any(["NUMBER", _exactly("0"), *own, *dates])}'
    else:
        values = [*column.values, *_partial_names(question, column), *foreign, ""]
        test = f'{_any(_strings(["==", "!="]))} ", " {_any(_strings(values))}'
    return f'{_exactly(f"{name}, ")} ({test} | "\\"contains\\", " WORD)'


def _by_value(column: Column, columns: list[Column], index: int) -> str:
    """The row with the highest or lowest is asked for another column; `highest` gives the value itself."""
    name = _quoted(column.name)
    others = _any(_strings(other.name for other in columns if other is not column))
    groups = f'(", totals_by(" | ", averages_by(") {others} {_exactly(f", {name})")}'
    pick = f'("row_with_highest(" | "row_with_lowest(") {_exactly(name)} (AMONG{index} | {groups})'
    return f'{pick} (")[" {others} | ", place=" SEVERAL ")[" COLUMN{index}) "]"'


def _partial_names(question: str, column: Column) -> list[str]:
    """A surname, say: the helpers find the rows that mention it."""
    return [
        name
        for name in wording.proper_names(question)
        if any(re.search(rf"\b{re.escape(name)}\b", text) for text in column.mentioned)
    ]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _exactly(text: str) -> str:
    return _quoted(text).replace("\x7f", r"\u007f")


def _strings(texts: Iterable[str]) -> list[str]:
    """Lark literals that match these texts as Python literals."""
    return [_exactly(_quoted(text)) for text in dict.fromkeys(texts)]


def _any(options: Iterable[str]) -> str:
    return f"({' | '.join(options) or 'NOTHING'})"


def _rule(name: str, options: Iterable[str]) -> str:
    return f"{name}: {_any(options)}"
