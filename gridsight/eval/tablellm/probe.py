"""Runs in the sandbox after a program, and describes its result variable as the published scorers see it.

They compare live pandas objects. Objects cannot leave the sandbox and gold may not enter it, so each
description is text that is equal exactly when their comparison would pass.
"""

from __future__ import annotations

import hashlib
import json
import sys
from typing import Any

import numpy as np
import pandas as pd

#: Parts the description from what the program itself printed.
MARKER = "\0result\0"


def report(value: Any, rule: str) -> None:
    describe = {"spider": _spider, "wikisql": _wikisql, "table": _table}[rule]
    sys.stdout.write(MARKER + json.dumps(describe(value)))


def _spider(value: Any) -> dict[str, object] | None:
    """`joined` holds the spellings that pass as they are, and `items` the values to compare in any order."""
    if value is None:
        return None
    items: list[Any] = []
    joined = []
    if isinstance(value, pd.DataFrame):
        items = [cell for row in value.to_numpy().tolist() for cell in row]
    elif isinstance(value, pd.Series):
        joined.append(",".join(map(str, value.tolist())))
        items = [part for pair in value.items() for part in pair]
    elif isinstance(value, np.ndarray | pd.Index):
        items = list(value.tolist())
    elif isinstance(value, list | set | tuple | dict):
        items = list(value.values() if isinstance(value, dict) else value)
    elif isinstance(value, str | int | float | np.int64 | pd.Timestamp | pd.Timedelta):
        items = [str(value)]
    return {
        "joined": [*joined, ",".join(map(str, items))],
        "items": [str(float(item) if isinstance(item, int | np.int64) else item) for item in items],
    }


def _wikisql(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        value = value.to_numpy()
    items = value.tolist() if isinstance(value, pd.Series | np.ndarray) else value
    return ", ".join(map(_wikisql_item, items if isinstance(items, list) else [items]))


def _wikisql_item(item: Any) -> str:
    if item is None or item is pd.NaT:
        return "none"
    if isinstance(item, np.bool_):
        return str(int(item))
    if isinstance(item, int | float | np.int64):
        return str(float(item))
    if isinstance(item, np.datetime64 | pd.Timestamp):
        day = pd.Timestamp(item)
        return f"{day.month_name()} {day.day}, {day.year}"
    if isinstance(item, list | tuple | set | dict):
        return ", ".join(map(str, item.values() if isinstance(item, dict) else item))
    if isinstance(item, str):
        return _wikisql_text(item)
    return str(item) if isinstance(item, pd.Timedelta) else ""


def _wikisql_text(text: str) -> str:
    if text.count(",") == 1 and "." not in text and 3 not in map(len, text.split(",")):
        digits = text.replace(",", ".")
    elif "," not in text and text.count(".") > 1:
        digits = text.replace(".", "")
    else:
        digits = text.replace(",", "")
    try:
        return str(float(digits))
    except ValueError:
        return text


def _table(value: Any) -> dict[str, str] | None:
    """`exact` stands for pandas' `equals`, and `rows` for the values as text, without labels."""
    if not isinstance(value, pd.DataFrame | pd.Series):
        return None
    frame = value.to_frame("") if isinstance(value, pd.Series) else value
    columns = [(name, str(column.dtype), column.tolist()) for name, column in frame.items()]
    rows = [list(map(str, row)) for row in frame.to_numpy().tolist()]
    described = {"exact": (value.ndim, frame.index.tolist(), columns), "rows": (value.ndim, rows)}
    return {name: hashlib.sha256(ascii(parts).encode()).hexdigest() for name, parts in described.items()}
