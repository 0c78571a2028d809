"""What a small model may write: helper calls on a table's real names and the question's numbers.

Every rule is a terminal, so the whole is one regular expression and no token can be lexed two ways.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from gridsight.solve import naming, wording
from gridsight.solve.linking import terms
from gridsight.solve.outline import Column
from gridsight.solve.reply import CANNOT_TELL

# `@` stands for the table's number. A rule with nothing to offer is `NOTHING`, which no text matches.
_RULES = r"""
FILTER@: "rows_where(" TEST@ ")" (".and_where(" TEST@ ")")?
NAMED_FILTER@: "rows_where(" NAMED_TEST@ ")" (".and_where(" TEST@ ")")?
    | "rows_where(" TEST@ ").and_where(" NAMED_TEST@ ")"
EXTREME@: (WHOLE@ "rows_where(" | FILTER@ ".and_where(") QUANTITY@ ", \"==\", " ("min" | "max") ")"
NAMED_ROWS@: "rows_named(" ONE_OF_SEVERAL@ (", " ONE_OF_SEVERAL@){1,3} ")"
AMONG@: WHOLE@ | ", " (SCOPE@ | NAMED_ROWS@)
GROUPS@: ("totals_by(" | "averages_by(") CATEGORY@ ", " QUANTITY@ ")"
BY_ORDER@: ("first_row(" | "last_row(") (WHOLE@ | FILTER@) ")"
    | NEIGHBOUR ("row_after(" | "row_before(") NAME@ ")"
LEADERS@: ("top_rows(" | "bottom_rows(") SEVERAL ", " QUANTITY@ AMONG@ ")"
SORTED@: ("top_rows" | "bottom_rows") "(count(), " QUANTITY@ ")"
CELL_AMOUNT@: "value(" ROW@ ", " QUANTITY@ ")" | (FILTER_FIRST FILTER@ | BY_ORDER@) "[" QUANTITY@ "]"
AMOUNT@: CELL_AMOUNT@
    | COUNTS@ ("count(" (WHOLE@ | FILTER@) ")" | "count_distinct(" COLUMN@ AMONG@ ")")
    | ("total(" | "average(" | "median(" | "highest(" | "lowest(") QUANTITY@ AMONG@ ")"
    | ("total(" | "average(") QUANTITY@ ", " LEADERS@ ")"
    | ACROSS@ ("row_total(" | "row_average(") ROW@ ")"
OTHER@: AMOUNT@ | NUMBER | "count()" | ("total(" | "average(" | "highest(" | "lowest(") QUANTITY@ ")"
TERM@: (NUMBER " * ")? CELL_AMOUNT@
SUM@: (NUMBER " - ")? TERM@ ((" + " | " - ") TERM@){0,3} | AMOUNT@ ((" + " | " - " | " * " | " / ") OTHER@)?
LOOKUP@: "value(" ROW@ ", " WANTED@ ")" | BY_VALUE@
    | (FILTER_FIRST (FILTER@ | EXTREME@) | BY_ORDER@ | LEADERS@) "[" WANTED@ "]"
    | ("most_common(" | "least_common(") CATEGORY@ AMONG@ ")"
    | ACROSS@ ("column_with_highest(" | "column_with_lowest(") ROW@ ")"
LOOK@: "row_count()" | "column_count()" | "merged_cells()" | "cell_at(" PLACE ", " PLACE ")"
    | ("row_cells(" | "column_cells(") PLACE ")" | "locate(" (NAME@ | COLUMN@ | CELL@) ")"
PICKED@: LOOKUP@ | LAYOUT LOOK@ | ("highest(" | "lowest(") WANTED_QUANTITY@ AMONG@ ")"
ANY@: PICKED@ | SUM@ (" " COMPARE " " (OTHER@ | "0"))? | LOOKUP@ (" == " | " != ") (NAME@ | NUMBER)
    | ("difference(" | "change(" | "percent_change(" | "percent_of(") AMOUNT@ ", " OTHER@ ")"
    | "show(" (WHOLE@ | FILTER@ | LEADERS@ | GROUPS@ | SORTED@) ")"
    | "chart(\"" ("bar" | "line" | "pie") "\", " COLUMN@ ", " QUANTITY@ AMONG@ ")"
"""
_SHARED_RULES = r"""
NOTHING: /[^\s\S]/
FILTER_FIRST: ""
COMPARE: "==" | "!=" | ">" | ">=" | "<" | "<="
"""


def grammar(question: str, outlines: Mapping[str, list[Column]]) -> str:
    """llguidance Lark text for one program over one of these tables, or for "cannot tell"."""
    numbers = wording.numbers(question)
    places = [number for number in numbers if number.isdigit() and int(number) > 0]
    starts, rules = [], []
    for index, (name, columns) in enumerate(outlines.items()):
        choice = _exactly(f"use({_quoted(name)})\n") if len(outlines) > 1 else ""
        starts.append(f"{choice} (PROGRAM{index} | {_exactly(CANNOT_TELL)})")
        rules += [_RULES.replace("@", str(index)), *_table_rules(question, columns, index)]
    return "\n".join(
        [
            "start: REPLY",
            _rule("REPLY", starts),
            _rule("NUMBER", map(_exactly, numbers)),
            _rule("PLACE", map(_exactly, places)),
            _rule("SEVERAL", (_exactly(place) for place in places if 1 < int(place) < 1000)),
            _rule("WORD", _strings(w for w in wording.words(question) if terms(w))),
            _rule("LAYOUT", _open_if(wording.hints_at("layout", question))),
            _rule("NEIGHBOUR", _open_if(wording.hints_at("neighbour", question))),
            _SHARED_RULES,
            *rules,
        ]
    )


def starting_otherwise(lark: str, reply: str) -> str:
    """The grammar without the calls that begin with this reply's first word, and without "cannot tell".

    Rules are struck out of the text, because llguidance's own negation runs out of fuel on real tables.
    """
    word = re.split(r"[_( ]", reply.rpartition("\n")[2])[0]
    lark = lark.replace(f" | {_exactly(CANNOT_TELL)})", ")")
    if word == "rows":  # Other calls still need a filter as their argument.
        return lark.replace('\nFILTER_FIRST: ""', "\nFILTER_FIRST: NOTHING")
    return re.sub(rf'(?<=[ (])"{re.escape(word)}[_(](?:[^"\\]|\\.)*"', "NOTHING", lark)


def _table_rules(question: str, columns: list[Column], index: int) -> list[str]:
    foreign = naming.foreign_names(question, columns)
    texts = [column for column in columns if not column.is_quantity]
    quantities = [column for column in columns if column.is_quantity]
    named = {column.name: naming.named_cells(question, column, columns) for column in texts}
    is_group = {text: flag for cells in named.values() for text, flag in cells.items()}
    mentioned = [*foreign, *is_group, *(text for c in (columns[0], *texts) for text in c.mentioned)]
    names = [*mentioned, *(text for column in texts[:2] for text in column.values)]
    groups = {text for column in texts for text in column.groups}
    has_several = any(len(foreign) + len(column.mentioned) > 1 for column in (columns[0], *texts))
    wanted = naming.wanted_columns(question, columns)
    rules = {
        "COLUMN": _strings(column.name for column in columns),
        "QUANTITY": _strings(column.name for column in quantities),
        "NAME": _strings(names),
        # A question that names a group and no single row must not be answered from some single row.
        "ROW": _strings(
            foreign if is_group and all(is_group.values()) else (n for n in names if n not in groups)
        ),
        "MENTIONED": _strings(name for name in mentioned if name not in groups),
        "ONE_OF_SEVERAL": _strings(mentioned if has_several else []),
        "CELL": _strings(text for column in quantities for text in column.mentioned),
        "TEST": [_test(question, column, foreign, index) for column in columns],
        "CATEGORY": _strings(column.name for column in columns if column.groups),
        "WANTED": _strings(column.name for column in wanted),
        "WANTED_QUANTITY": _strings(c.name for c in wanted if c.is_quantity and len(wanted) < len(columns)),
        "BY_VALUE": [_by_value(column, wanted, index) for column in quantities],
        "COUNTS": _open_if(not naming.asks_for_amount(question, columns)),
        "ACROSS": _open_if(len(quantities) > 1 and len(naming.named_columns(question, quantities)) != 1),
        "PROGRAM": [f"{'PICKED' if wording.asks_which(question) else 'ANY'}{index}"],
        # A question that names a cell is not about the whole table: its choice of rows must use that cell.
        "WHOLE": _open_if(not is_group),
        "SCOPE": [f"{'NAMED_FILTER' if is_group else 'FILTER'}{index}"],
        "NAMED_TEST": _named_tests(named, wording.hints_at("exclusion", question)),
    }
    return [_rule(f"{name}{index}", options) for name, options in rules.items()]


def _named_tests(named: dict[str, dict[str, bool]], may_exclude: bool) -> Iterator[str]:
    """Nothing is summed or ranked over a single row, so only a group's name can stand after "=="."""
    for column, cells in named.items():
        for text, is_group in cells.items():
            for test in ["=="] * is_group + ["!="] * may_exclude:
                yield _exactly(", ".join(map(_quoted, (column, test, text))))


def _test(question: str, column: Column, foreign: list[str], index: int) -> str:
    name = _quoted(column.name)
    if column.is_quantity:
        own = [f'"value(" MENTIONED{index} {_exactly(f", {name})")}']
        own += [_exactly(f"average({name})")] * wording.hints_at("average", question)
        own += [_exactly("0")] * wording.hints_at("zero", question)
        dates = _strings(text for text in column.mentioned if re.search(r"\d[^\d.,]+\d|[A-Za-z]", text))
        test = f'"\\"" COMPARE "\\", " {_any(["NUMBER", *own, *dates])}'
    else:
        values = [*column.values, *naming.partial_names(question, column), *foreign, ""]
        test = f'{_any(_strings(["==", "!="]))} ", " {_any(_strings(values))}'
    has_words = any(re.search(r"[^\W\d]{3}", text) for text in column.values)
    contains = ['"\\"contains\\", " WORD'] * has_words
    return f"{_exactly(f'{name}, ')} {_any([test, *contains])}"


def _by_value(column: Column, wanted: list[Column], index: int) -> str:
    """The row with the highest or lowest is asked for another column; `highest` gives the value itself."""
    name = _quoted(column.name)
    others = _any(_strings(other.name for other in wanted if other is not column))
    groups = f'(", totals_by(" | ", averages_by(") CATEGORY{index} {_exactly(f", {name})")}'
    among = f"(AMONG{index} | WHOLE{index} {groups})"
    pick = f'("row_with_highest(" | "row_with_lowest(") {_exactly(name)} {among}'
    return f'{pick} (")[" {others} | ", place=" SEVERAL ")[" WANTED{index}) "]"'


def _open_if(condition: object) -> list[str]:
    """A rule that matches the empty text, or else nothing, and so opens or closes what follows it."""
    return ['""'] if condition else []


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
