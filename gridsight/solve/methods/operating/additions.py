"""The programs that a small model may write to add a column or a row."""

from __future__ import annotations

import re

from gridsight.solve.methods.operating import values
from gridsight.solve.methods.operating.conditions import Conditions
from gridsight.solve.methods.operating.mentions import Order
from gridsight.solve.methods.operating.patterns import (
    call,
    exactly,
    filled,
    listed,
    literals,
    maybe,
    one_of,
    strings,
)
from gridsight.solve.outline import MAX_COLUMNS

_OWN_NAME = r'/"[A-Z][A-Za-z]{1,15}( [A-Za-z]{1,12}){0,2}"/'
_BETWEEN_VALUES = re.compile(
    r"""(?i:^\W*\w+)|;+|[,:=]\s|['"“”](?!\w)|(?<!\w)['"“”]|\b(?:an?|new|row|for|with|and|the|is|from|in)\b"""
)


def add_column(order: Order) -> str:
    conditions = Conditions(order, writes=True)
    names = _column_names(order)
    free = [m for m in order.of("words", "cell") if m.is_sure and m not in conditions.used]
    words = [mention.text for mention in free if mention.text not in names]
    words = list(
        dict.fromkeys(words + re.findall(r"(?i)\b(?:yes|no|true|false)\b(?! more| less)", order.own_words))
    )
    if conditions.required or order.says("if|whether|when|where"):
        word = one_of([strings(words), values.constants(conditions)])
        both = filled("@@", word, maybe(filled(", @", word))) or exactly('"yes", "no"')
        # One test makes two kinds of row, and no more.
        content = call("label", conditions.rows(), both) if len(words) < 3 else ""
    elif order.named():
        content = values.converted(order) or values.computed(conditions)
    else:
        fixed = strings([*words, *values.phrases(order, "set to|value|filled with")])
        content = values.converted(order) or one_of([fixed, values.constants(conditions)])
        content = content or strings([""] * (not order.says(r"that|which|\w+ing|with|for")))
    return call("add_column", strings(names) or _OWN_NAME, content)


def _column_names(order: Order) -> list[str]:
    marked = [m.text for m in order.of("words") if order.follows(m, "column|field|called|named|titled|it")]
    marked = marked[:1] or values.phrases(order, "called|named|titled|call it|name it")
    marked = marked or re.findall(
        r"(?i)^\W*\w+ an? (?:new )?(?!new |empty )\W?(\w[\w %]{0,30}?)\W? column\b", order.text
    )
    marked = marked or re.findall(
        r"(?i)\bcolumn (?:for )?(\w+)(?:[.,:]|$| (?:=|that|which|with|as|equal))", order.text
    )
    return [name for name in marked if name not in order.types]


def add_row(order: Order) -> str:
    """The first column gets a value, and so does each that is named. The others may."""
    if order.says(r"totals?|sums?") and not order.of("number"):
        return call("add_totals", listed(strings([name]) for name in order.named("number")) or '""')
    pieces = _pieces(order)
    spans = [" ".join(words[i : i + n]) for words in pieces for i in range(len(words)) for n in range(1, 6)]
    texts = strings([*(m.text for m in order.of("words", "cell", "date")), *spans[:120]])
    numbers = literals(number for mention in order.of("number") for number in order.numbers(mention))
    has_more_words = (
        sum(any(map(str.isalpha, "".join(words))) for words in pieces) + len(order.of("date", "cell")) > 1
    )
    entries: list[str] = []
    for name, kind in list(order.types.items())[:MAX_COLUMNS]:
        value = numbers if kind == "number" else texts
        if not entries:
            entries.append(filled("@: @", strings([name]), value or strings([""])))
        elif (entry := filled(", @: @", strings([name]), value)) and name in order.named():
            entries.append(entry)
        elif kind == "number" or has_more_words or len(order.of("words")) > 1:
            entries.append(maybe(entry))
    return filled(f"add_row({{{'@' * len(entries)}}})", *entries)


def _pieces(order: Order) -> list[list[str]]:
    """The order's words, cut at its commas, its small words and the columns that it names."""
    text = order.text.rstrip(".!")
    for mention in order.of("column"):
        text = text[: mention.start] + ";" * (mention.end - mention.start) + text[mention.end :]
    return [words for piece in _BETWEEN_VALUES.split(text) if (words := piece.split())]
