"""An `Answer` in the reply shape of each MMTab task. Only the request is consulted, never the gold."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from gridsight.eval.mmtab import corrected, recognition, requests
from gridsight.eval.replies import answer_values, integers, objects, texts
from gridsight.solve import Answer
from gridsight.table import structure
from gridsight.tasks.verdicts import verdict

Line = tuple[str, int]


def shape(task: str, request: str, answer: Answer) -> str:
    if task == "TR":
        return recognition.write(next(iter(answer.sources.values()), None), recognition.named_format(request))
    if task == "text":
        return "; ".join(answer_values(answer))
    return _SHAPES[task](answer, request)


def answer_reply(answer: Answer, request: str = "") -> str:
    """Prose stays as it was written. A verdict is put in the words that `request` offers for it."""
    if answer.method == "document" and not request:
        return answer.reply
    stated = objects(_said(answer), "answer")
    values = texts(stated[-1]["answer"]) if stated else answer_values(answer)
    offered = requests.offered_verdicts(request)
    if not any(value in offered.values() for value in values):
        values = [offered.get(verdict(value) or "", value) for value in values]
    return _lines([{"answer": values}]) if values else ""


def _size(answer: Answer, request: str) -> str:
    stated = corrected.stated_size(_said(answer))
    numbers = integers(stated) if all(stated) else integers(answer_values(answer))
    return (
        _lines([{"row_number": str(numbers[0]), "column_number": str(numbers[1])}])
        if len(numbers) == 2
        else ""
    )


def _cells(answer: Answer, request: str) -> str:
    asked, values = requests.named_cells(request), answer_values(answer)
    cells: Mapping[Any, str] = corrected.stated_cells(_said(answer))
    if not cells and len(values) == len(asked):
        cells = dict(zip(asked, values, strict=True))
    elif not cells:
        # An answer leaves blank cells out, but its evidence says where each value stood.
        read = {(cell.row, cell.column): cell.text for cell in answer.evidence}
        cells = {place: read[place] for place in asked if place in read and read[place] in ("", *values)}
    return _lines(
        {"row_id": str(place[0]), "column_id": str(place[1]), "cell_value": text}
        for place, text in cells.items()
        if len(place) == 2
    )


def _locations(answer: Answer, request: str) -> str:
    asked, values = requests.named_values(request), answer_values(answer)
    places = corrected.stated_locations(_said(answer))
    if not places and len(asked) == 1 and values:
        places = {asked[0]: integers(values)[:2]}
    elif not places and len(values) == len(asked):
        places = dict(zip(asked, map(integers, values), strict=True))
    elif not places and values:
        # A value that is absent or stands twice upsets the count, so the evidence pairs them up.
        read = {cell.text.casefold(): integers(cell.row, cell.column) for cell in reversed(answer.evidence)}
        places = {value: read.get(value.casefold(), ()) for value in asked} if read else {}
    absent = repr(requests.ABSENT)
    return "\n".join(
        f"{{'value': '{value}', 'location': {place or absent}}}" for value, place in places.items()
    )


def _regions(answer: Answer, request: str) -> str:
    numbers = integers(corrected.stated_regions(said := _said(answer)) or answer_values(answer))
    if not numbers and corrected.SAYS_NONE.search(said):
        return "The table has no merged cells."
    corners = [(numbers[i : i + 2], numbers[i + 2 : i + 4]) for i in range(0, len(numbers) - 3, 4)]
    return "\n".join(str({"top-left": start, "bottom-right": end}) for start, end in corners)


def _rows_and_columns(answer: Answer, request: str) -> str:
    """Everything asked for is named, even with no cells: the scorer does not notice what is left out."""
    asked, said = requests.named_lines(request), _said(answer)
    found = {
        (axis, number[0]): cells
        for axis in corrected.AXES
        for number, cells in corrected.stated_lines(said, axis)
        if number
    } or _read_lines(answer, asked)
    lines = _dealt([], asked) | found
    return _lines({f"{axis}_id": str(number), "cell_list": cells} for (axis, number), cells in lines.items())


def _read_lines(answer: Answer, asked: list[Line]) -> dict[Line, list[str]]:
    """An answer is one flat list, without blanks. If it is the read table's own, that gives both back."""
    values = answer_values(answer)
    for table in answer.sources.values():
        with suppress(IndexError):
            whole = {(axis, number): getattr(structure, axis)(table, number) for axis, number in asked}
            filled = [text.strip() for cells in whole.values() for text in cells if text.strip()]
            if values and filled == values:
                return whole
    return _dealt(values, asked)


def _dealt(values: list[str], asked: list[Line]) -> dict[Line, list[str]]:
    size = math.ceil(len(values) / max(len(asked), 1))
    return {line: values[n * size : (n + 1) * size] for n, line in enumerate(asked)}


def _said(answer: Answer) -> str:
    """The answer as text, in which a model that obeyed the request's format has left its objects."""
    if answer.table:
        header, *rows = answer.table.rows()
        if header == ["key", "value"]:
            return _lines([{row[0]: row[1] for row in rows}])
        return _lines(dict(zip(header, row, strict=True)) for row in rows)
    return "\n".join(answer.answer) or ("" if answer.code else answer.reply)


def _lines(records: Iterable[Mapping[str, object]]) -> str:
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


_SHAPES = {
    "TQA": lambda answer, _: answer_reply(answer),
    "TFV": answer_reply,
    "TSD": _size,
    "TCE": _cells,
    "TCL": _locations,
    "MCD": _regions,
    "RCE": _rows_and_columns,
}
