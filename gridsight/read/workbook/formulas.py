"""Results for formulas, from an engine that knows spreadsheet functions only: it runs no code or macro."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

_FUNCTION = re.compile(r"(?<![\w.])([A-Za-z_][A-Za-z0-9_.]*)\(")


class Calculation(NamedTuple):
    #: The same workbook with fresh results, or None if the engine refused it.
    content: bytes | None
    unknown_functions: tuple[str, ...] = ()
    #: Why some or all formulas have no result.
    reason: str = ""


def calculate(workbook: bytes) -> Calculation:
    import formualizer

    try:
        result = formualizer.recalculate_xlsx_bytes(workbook)
    except OSError as error:
        reason = " ".join(str(error).split("Unsupported feature: ")[-1].split())[:120]
        return Calculation(None, reason="a formula depends on itself" if "#CIRC" in reason else reason)
    unknown = tuple(function["name"] for function in result["summary"]["unknown_functions"])
    reason = _no_such(unknown) if unknown else "a name is not defined"
    return Calculation(result["bytes"], unknown, reason)


def hidden_failure(formula: str) -> str:
    """Why a result cannot be trusted, if IFERROR or its like may be covering an unknown function."""
    names = _FUNCTION.findall(re.sub(r"\"[^\"]*\"|'[^']*'", "", formula)) if "ERR" in formula.upper() else []
    return next((_no_such([name]) for name in names if not _is_known(name.upper())), "")


@cache
def _is_known(function: str) -> bool:
    import formualizer

    book = formualizer.Workbook()
    book.add_sheet("probe")
    book.set_formula("probe", 1, 1, f"={function}()")
    return book.evaluate_cell("probe", 1, 1) != {"type": "Error", "kind": "Name"}


def _no_such(functions: Sequence[str]) -> str:
    return f"there is no function {', '.join(functions[:3])}"
