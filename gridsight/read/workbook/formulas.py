"""Results for formulas, from an engine that knows spreadsheet functions only: it runs no code or macro."""

from __future__ import annotations

from typing import NamedTuple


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
    reason = f"there is no function {', '.join(unknown[:3])}" if unknown else "a name is not defined"
    return Calculation(result["bytes"], unknown, reason)
