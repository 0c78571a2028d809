"""The programs that a small model may write for a chart."""

from __future__ import annotations

from gridsight.solve.methods.operating.conditions import AVERAGE, Conditions
from gridsight.solve.methods.operating.mentions import Order
from gridsight.solve.methods.operating.patterns import call, exactly, filled, listed, maybe, one_of, strings

_KINDS = {
    "bar": r"bars?|barchart|column (?:chart|graph)",
    "line": r"lines?|trend|time series|over time",
    "pie": r"pie|doughnut|donut",
    "scatter": r"scatter\w*",
    "histogram": r"histograms?",
    "box": r"box(?:plot)?",
}
_COUNTS = r"counts?|number of|how many|frequenc\w+|distribution|proportion|share"
_MOST_COLUMNS = 30


def chart(order: Order) -> str:
    conditions = Conditions(order)
    kinds = [kind for kind, words in _KINDS.items() if order.says(words)] or ["bar", "line"]
    if kinds == ["bar", "line"] and order.says(r"against|versus|vs|correlat\w+|relationship"):
        kinds.append("scatter")
    rows = filled(", rows=@", conditions.rows())
    rows = rows if conditions.required or len(order.of("cell")) > 1 else maybe(rows)
    has_amounts = sum(kind == "number" for kind in order.types.values()) > 1
    drawn = strings(kind for kind in kinds if kind in ("bar", "line", "pie"))
    if conditions.is_stated and has_amounts and drawn and not order.named("number") and order.of("cell"):
        return call("chart_across", drawn, conditions.rows())
    how = exactly(', how="mean"' if order.says(AVERAGE) else "")
    return one_of(filled("chart(@, @@@)", strings([k]), _axes(order, k), rows or '""', how) for k in kinds)


def _axes(order: Order, kind: str) -> str:
    """The labels, and what is drawn against them."""
    amounts = order.named_or_all("number")[:_MOST_COLUMNS]
    if kind == "histogram" or (kind == "box" and len(order.named()) == 1):
        return strings(amounts)
    by = [
        m for m in order.of("column") if order.follows(m, r"by|per|each|every|over|across|against|vs|versus")
    ]
    labels = [name for mention in by for name in mention.columns]
    if not labels:
        words = [name for name, its in order.types.items() if its != "number" and kind != "scatter"]
        unnamed = (
            [] if len(order.named("number")) > 1 and kind == "scatter" else [*words, next(iter(order.types))]
        )
        labels = (
            [*order.named(), *unnamed]
            if len(order.named()) > 1
            else [*order.named("text", "date")] or unnamed
        )
    options = []
    for label in list(dict.fromkeys(labels))[:_MOST_COLUMNS]:
        named = [name for name in order.named("number") if name != label]
        others = named or [name for name, its in order.types.items() if its == "number" and name != label]
        together = filled("[@]", listed(strings([name]) for name in named)) if len(named) > 1 else ""
        counts = not named and kind not in ("scatter", "box") and (order.says(_COUNTS) or not others)
        drawn = one_of([strings(others[:_MOST_COLUMNS]), together if kind in ("bar", "line") else ""])
        options.append(strings([label]) if counts else listed([strings([label]), drawn]))
    return one_of(options)
