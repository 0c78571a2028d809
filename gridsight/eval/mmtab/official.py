"""MMTab's published scoring rules, with their quirks. Replies are read as literals and never executed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gridsight.eval.replies import literal
from gridsight.eval.scores import Tallies, passed, retrieval

#: The published scorer gives up on an item at its first error, and keeps what it has counted so far.
_ERRORS = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_Q = "[\"']"


def _key(name: str) -> str:
    return f"{_Q}{name}{_Q}:"


_ANSWER = re.compile(r"\{" + _key("answer"))
_SIZE = re.compile(rf".*(\{{(?>.*?{_key('row_number')})(?>.*?{_key('column_number')}).*\}})")
_SIZE_IN_WORDS = re.compile(r"(\d) rows and (\d+) columns")
_CELL = re.compile(rf"\{{{_key('row_id')}(?>.*?{_key('column_id')})(?>.*?{_key('cell_value')}).*?\}}")
_LOCATION = re.compile(rf"\{{{_key('value')}\s?{_Q}(.*?){_Q},\s?{_key('location')}\s?{_Q}?(.*?){_Q}?\}}")
_REGION = re.compile(rf"\{{{_key('top-left')}(?>.*?,\s?{_key('bottom-right')}).*?\}}")
_LINE = re.compile(rf"\{{{_Q}(row|column)_id{_Q}:(.*?),\s?{_key('cell_list')}(.*?)\}}")
_NO_REGIONS = ("no merged cell", "does not contain any merged cells")


def answer(reply: str, gold: Sequence[Any]) -> Tallies:
    found = _from_last_answer(_one_line(reply))
    values: Any = []
    with suppress(*_ERRORS):
        values = literal(re.sub(f"{_Q}+", '"', found[: found.rindex("}") + 1]))["answer"]
    with suppress(TypeError):
        return passed(set([str(values)] if type(values) in (str, int, float) else values) == set(gold))
    return passed(False)


def choice(reply: str, gold: Sequence[Any]) -> Tallies:
    found = _from_last_answer(_without_brackets(_one_line(reply)))
    with suppress(*_ERRORS):
        value = literal(found[: found.index("}") + 1])["answer"]
        return passed(value in (gold[0], gold[0].partition(" ")[2]))
    return passed(False)


def size(reply: str, gold: Sequence[Any]) -> Tallies:
    reply = _one_line(reply).lower().replace("\\", "")
    rows = columns = None
    with suppress(*_ERRORS):
        if "row_number" not in reply:
            rows, columns = _SIZE_IN_WORDS.findall(reply)[-1]
        elif found := _SIZE.match(reply):
            fields = literal(found[1])
            rows, columns = fields["row_number"], fields["column_number"]
    return passed(rows == str(gold[0]), "row_accuracy") | passed(columns == str(gold[1]), "column_accuracy")


def cells(reply: str, gold_reply: str) -> Tallies:
    def placed(text: str) -> tuple[str, dict]:
        fields = literal(text)
        return f"{fields['row_id']}_{fields['column_id']}", fields

    try:
        gold = {place: fields["cell_value"] for place, fields in map(placed, _CELL.findall(gold_reply))}
    except _ERRORS:
        return {}
    total, hits = len(gold), 0
    with suppress(*_ERRORS):
        for place, fields in map(placed, map(_without_brackets, _CELL.findall(_one_line(reply)))):
            if place in gold:
                hits += str(gold.pop(place)).lower() == str(fields["cell_value"]).lower()
    return {"accuracy": (hits, total)}


def locations(reply: str, gold_reply: str) -> Tallies:
    gold = {value: place.lower() for value, place in _LOCATION.findall(gold_reply)}
    found = _LOCATION.findall(_one_line(reply).replace("\\", ""))
    return {"accuracy": (sum(gold.get(value) == place.lower() for value, place in found), len(gold))}


def regions(reply: str, gold: Sequence[Any]) -> Tallies:
    def corners(text: str) -> tuple[str, ...]:
        fields = literal(text)
        (top, left), (bottom, right) = fields["top-left"], fields["bottom-right"]
        return tuple(map(str, (top, left, bottom, right)))

    reply = _one_line(reply)
    if list(gold) == ["None"]:
        return retrieval(int(any(words in reply.lower() for words in _NO_REGIONS)), 1, 1)
    hits, predicted, found = 0, 0, _REGION.findall(reply)
    with suppress(*_ERRORS):
        true = set(map(corners, gold))
        for text in found:
            hits += corners(text) in true
        predicted = len(found)
    return retrieval(hits, predicted, len(gold))


def lines(reply: str, rows: Sequence[Sequence[Any]]) -> Tallies:
    """Whichever rows and columns the reply names are scored. The request is never consulted."""
    counts = {"row": [0, 0, 0], "column": [0, 0, 0]}
    with suppress(*_ERRORS):
        for axis, number, listed in _LINE.findall(reply):
            index, got = int(literal(number)) - 1, literal(listed)
            true = rows[index] if axis == "row" else [row[0 if len(row) == 1 else index] for row in rows]
            added = sum(cell in true for cell in got), len(got), len(true)
            counts[axis] = [count + more for count, more in zip(counts[axis], added, strict=True)]
    return {
        metric: tally
        for axis, (hits, predicted, gold) in counts.items()
        if predicted or gold
        for metric, tally in retrieval(hits, predicted, gold, f"{axis}_").items()
    }


def _one_line(reply: str) -> str:
    return reply.replace("\n", " ")


def _without_brackets(text: str) -> str:
    return re.sub(r"[][]", "", text)


def _from_last_answer(reply: str) -> str:
    """From the last `{"answer":` that some brace closes."""
    starts = [found.start() for found in _ANSWER.finditer(reply, 0, max(reply.rfind("}"), 0))]
    return reply[starts[-1] :] if starts else ""
