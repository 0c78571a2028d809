"""An answer as the content of a message: in words, or in the JSON that the client asked for."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from gridsight.models import Message, Model, Reply
from gridsight.models.chat import ANY_OBJECT, PromptError
from gridsight.models.data_urls import as_data_url
from gridsight.serve.chat.conversation import CHANGED
from gridsight.solve import Answer
from gridsight.solve.reply import fenced_code
from gridsight.table import Table
from gridsight.table.values import parse_number

_OWN_FIELDS = {"confident": "boolean", "reason": "string", "code": "string"}
_PLAIN_KEYS = {"type", "title", "description", "items"}


def in_words(answer: Answer) -> str:
    """The first paragraph is the answer alone. Doubts follow, since most clients show nothing else."""
    if answer.chart:
        result = f"![Chart]({as_data_url(answer.chart, 'image/png')})"
    elif answer.table:
        heading = CHANGED.format(answer.edited) if answer.edited else ""
        result = heading + Table(answer.table.columns, answer.table.header_rows).to_markdown().rstrip()
    else:
        result = str(answer)
    return "\n\n".join(filter(None, [result, answer.summary, *answer.warnings()]))


def in_json(answer: Answer, question: str, schema: Mapping[str, Any], model: Model) -> str:
    """The model is asked only where the schema leaves doubt about what goes where."""
    record = {name: value for name, value in answer.to_dict().items() if name != "evidence"}
    if schema == ANY_OBJECT:
        return json.dumps(record, ensure_ascii=False)
    if (filled := _filled(schema, answer)) is not None:
        return json.dumps(filled, ensure_ascii=False)
    request = (
        f"Question: {question}\nResult: {json.dumps(record, ensure_ascii=False)}\n"
        f"Write this result as JSON that follows the schema. Change no value.\nSchema: {json.dumps(schema)}"
    )
    return json_of(model.chat([Message("user", request)], schema=schema), model)


def json_of(reply: Reply, model: Model) -> str:
    """Some servers ignore a request for JSON, and their models put it in a fence or write none."""
    text = reply.text if reply.text.startswith(("{", "[")) else fenced_code(reply.text) or reply.text
    try:
        if reply.finished:
            json.loads(text)
    except (ValueError, RecursionError) as error:
        raise PromptError(
            f"{model.name} wrote no JSON. Use a server that supports response_format."
        ) from error
    return text


def _filled(schema: Mapping[str, Any], answer: Answer) -> dict[str, Any] | None:
    """An object of one plain property, which takes the answer, and any of the answer's own fields."""
    shapes = schema.get("properties")
    if not isinstance(shapes, dict) or not all(map(_is_plain, shapes.values())):
        return None
    own = {name: getattr(answer, name) for name in shapes if _OWN_FIELDS.get(name) == shapes[name]["type"]}
    others = shapes.keys() - own.keys()
    if len(others) != 1 or answer.table or answer.chart:
        return None
    value = _typed(answer.answer, shapes[name := others.pop()])
    return None if value is None else {name: value} | own


def _is_plain(shape: object) -> bool:
    if not isinstance(shape, dict) or not {"type"} <= shape.keys() <= _PLAIN_KEYS:
        return False
    return shape["type"] != "array" or _is_plain(shape.get("items"))


def _typed(values: list[str], shape: Mapping[str, Any]) -> object:
    if shape["type"] == "array":
        items = [_typed([value], shape["items"]) for value in values]
        return None if None in items else items
    text = "; ".join(values)
    if shape["type"] == "string":
        return text
    if shape["type"] == "boolean":
        return {"yes": True, "no": False}.get(text.lower())
    if (number := parse_number(text)) is None or shape["type"] not in ("number", "integer"):
        return None
    return int(number) if number % 1 == 0 else number if shape["type"] == "number" else None
