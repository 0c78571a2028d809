"""The programs that a small model may write for each kind of edit."""

from __future__ import annotations

import re

from gridsight.solve.methods.operating import values
from gridsight.solve.methods.operating.conditions import MISSING, Conditions
from gridsight.solve.methods.operating.mentions import Order
from gridsight.solve.methods.operating.patterns import (
    call,
    filled,
    listed,
    literals,
    maybe,
    one_of,
    several,
    strings,
)

_REPEATS = r"(?:de-?)?dup\w*|repeat\w*|redundant|identical|doubles|the same|twice|unique|distinct"
_ROWS = r"rows?|records?|entr(?:y|ies)|lines?|where|whose"
_DESCENDING = (
    r"desc\w*|decreasing|revers\w+|z(?: to |-)a|(?:from )?(?:high|larg|bigg|great|new|lat|b)(?:est)? to \w+"
    r"|(?:highest|largest|biggest|greatest|newest|latest|most(?: \w+)?|best|top) "
    r"(?:\w+ )?(?:first|on top|at the top)"
)
_ASCENDING = r"asc\w*|increasing|alphabetical\w*|a(?: to |-)z"
_OWN_NAME = r'/"[A-Z][A-Za-z]{1,15}( [A-Za-z]{1,12}){0,2}"/'
_MOST_COLUMNS = 30


def delete(order: Order) -> str:
    conditions, columns = Conditions(order), _every(order)
    if order.says(_REPEATS):
        return call("drop_duplicates", columns or '""')
    if order.says(r"spaces|white ?space") and order.named("text"):
        return update(order)
    unwanted = [m.text for m in order.of("words", "cell") if re.match(r"\s+from\b", order.text[m.end :])]
    if unwanted and order.named() and not order.says(_ROWS):
        return call("replace_text", strings(unwanted), strings([""]), strings(order.named()))
    rows = call("delete_rows", conditions.rows())
    if conditions.is_stated or order.says(rf"{_ROWS}|negative") or order.of("number"):
        return rows
    return call("keep_columns" if order.says("except|but|other than") else "drop_columns", columns) or rows


def keep(order: Order) -> str:
    conditions = Conditions(order)
    if order.says(_REPEATS):
        return delete(order)
    if conditions.is_stated or order.says(_ROWS):
        return call("keep_rows", conditions.rows())
    return call("keep_columns", _every(order)) or call("keep_rows", conditions.rows())


def sort(order: Order) -> str:
    directions = [", descending=True"] if order.says(_DESCENDING) else [""]
    if not order.says(f"{_DESCENDING}|{_ASCENDING}") and order.says(r"first|last|\w+est|most|least"):
        directions = ["", ", descending=True"]
    keys = [m for m in order.of("column") if re.search(r"(?i)\b(?:by|on)\b", order.text[: m.start])]
    columns = listed(strings(mention.columns) for mention in keys) or strings(order.named_or_all())
    return filled("sort_rows(@@)", columns, literals(directions))


def update(order: Order) -> str:
    conditions = Conditions(order, writes=True)
    if order.says(r"renam\w+|(?:head(?:er|ing)|column name|name of the column)") and order.named():
        first = order.mentions[0]
        if first.kind == "column" and (names := values.phrases(order, "to|as|into")):
            return call("rename_column", strings(first.columns), strings(names))
    rows = filled(", @", conditions.rows())
    if not conditions.is_stated and not order.says(r"where|if|when(?:ever)?|whose|negative"):
        rows = maybe(rows)
    cells = [m for m in order.of("cell") if order.follows(m, "to|with|as|from|rename|replace|change")]
    tested = {m.text for m in order.of("column") if order.follows(m, "where|if|when|whenever|whose")}
    named = [name for name in order.named() if name not in tested] or order.named()
    targets = dict.fromkeys([*named, *(name for mention in cells for name in mention.columns)]) or order.types
    options = [
        filled("set_cells(@, @@)", strings([name]), _content(conditions, name), rows)
        for name in list(targets)[:_MOST_COLUMNS]
    ]
    old = [m.text for m in order.of("words", "cell") if order.follows(m, "replace|substitute|all|of")]
    if order.says("replace|substitute") and not order.says(MISSING):
        columns = filled(", @", strings(order.named())) or '""'
        new = strings(values.phrases(order, "with|by"))
        options.append(filled("replace_text(@, @@)", strings(old), new, columns))
    return one_of(options)


def add_column(order: Order) -> str:
    conditions = Conditions(order, writes=True)
    marked = [
        m for m in order.of("words") if order.follows(m, "column|field|called|named|titled|it|column as")
    ]
    names = [mention.text for mention in marked] or values.phrases(order, "called|named|titled")
    names = (
        names
        or re.findall(
            r"(?i)\b(?:an?|the) (?:new )?(?!new\b)['\"]?(\w[\w %]{0,30}?)['\"]? column\b", order.text
        )[:1]
    )
    names = [name for name in names if name not in order.types]
    spoken = [*names, *re.findall(r"(?i)\bcolumn (\w+) (?:=|that|which|with|as|equal)", order.text)]
    name = strings(name for name in spoken if name not in order.types) or _OWN_NAME
    words = [
        m.text
        for m in order.of("words", "cell")
        if m.is_sure and m.text not in spoken and m not in conditions.used
    ]
    words += re.findall(r"(?i)\b(?:yes|no|true|false)\b", order.text)
    if conditions.required or order.says("if|whether|when|where"):
        word = one_of([strings(words or ["yes", "no"]), values.constants(conditions)])
        content = filled("label(@, @@)", conditions.rows(), word, maybe(filled(", @", word)))
        if not words and order.says("whether"):
            content = filled('label(@, "yes", "no")', conditions.rows())
    elif not (content := values.converted(order)):
        is_constant = not order.named() and not order.says(r"each|every|per")
        fixed = [
            strings([*words, *values.phrases(order, "to|value|filled with|of")]),
            values.constants(conditions),
        ]
        content = values.computed(conditions) if order.named("number") else ""
        content = content or one_of([*fixed, strings([""] * is_constant), values.computed(conditions)])
    return call("add_column", name, content)


def add_row(order: Order) -> str:
    """The order's words, cut at its commas and at the columns that it names, go under the columns."""
    text = order.text
    for mention in order.of("column"):
        text = text[: mention.start] + ";" * (mention.end - mention.start) + text[mention.end :]
    runs = [run.split() for run in re.split(r";+|,\s|[:=]\s|['\"“”](?!\w)|(?<!\w)['\"“”]", text.rstrip(".!"))]
    runs = [
        [w for w in run if not re.fullmatch(r"(?i)add|insert|append|an?|new|row|for|with|and|the|is", w)]
        for run in runs
    ]
    spans = [" ".join(run[i : i + n]) for run in runs for i in range(len(run)) for n in range(1, 5)]
    spans = [*(m.text for m in order.of("words", "cell", "date")), *spans[:120]]
    numbers = literals(number for mention in order.of("number") for number in order.numbers(mention))
    entries = [
        filled("@: @", strings([name]), numbers if kind == "number" else strings(spans))
        for name, kind in list(order.types.items())[:_MOST_COLUMNS]
    ]
    return filled("add_row({@})", several(one_of(entries), len(entries)))


def _content(conditions: Conditions, column: str) -> str:
    order = conditions.order
    if order.says(r"clear|blank out"):
        return strings([""])
    if order.types[column] != "number":
        return values.converted(order, column) or strings(values.phrases(order))
    stated = [m for m in order.of("number") if m not in conditions.used and order.follows(m, "to|with|as|=")]
    if stated and not order.says(r"round\w*"):
        fixed = literals(number for mention in stated for number in order.numbers(mention))
        is_whole_value = not re.match(r"(?i)\s*(?:of|times|[-+*/])\s", order.text[stated[0].end :])
        if is_whole_value:
            return fixed
    others = [
        m.text for m in order.of("column") if order.follows(m, "to|with|equal|same as") and m.text != column
    ]
    copied = values.columns(others)
    words = [m.text for m in order.of("words") if order.follows(m, "to|with|as")]
    return one_of([values.computed(conditions, column), values.figures(order), copied, strings(words)])


def _every(order: Order) -> str:
    """All the columns that are named. Parts of names count only if no column is named in full."""
    mentions = [m for m in order.of("column") if m.is_sure] or order.of("column")
    return listed(map(strings, dict.fromkeys(mention.columns for mention in mentions)))
