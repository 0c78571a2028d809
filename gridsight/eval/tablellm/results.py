"""Whether a program's result is the reference's, value by value and by our one matcher."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gridsight.eval.replies import same_text
from gridsight.sandbox import Result
from gridsight.solve.results import as_texts
from gridsight.table import Table, formats
from gridsight.table.values import parse_number
from gridsight.tasks import same_answer

Row = tuple[str, ...]
_ROWS_SHOWN = 8


def same_result(got: Result | None, gold: Result, in_order: bool) -> bool:
    """Whole results are compared. The order of rows counts only if `in_order`, and that of columns never."""
    if got is None or isinstance(got, bytes):
        return False
    by_name = False
    if isinstance(got, Table) and isinstance(gold, Table) and got.width == gold.width:
        names, gold_names = ([column[0].as_py() for column in table.columns] for table in (got, gold))
        if by_name := sorted(names) == sorted(set(gold_names)):
            got = Table(tuple(got.columns[names.index(name)] for name in gold_names))
        ours, theirs = _rows(got), _rows(gold)
    else:
        # A flat list of values is read as rows of the same width as the other side's.
        width = next((side.width for side in (gold, got) if isinstance(side, Table) and side.width), 1)
        flat = ([text for row in _rows(side) for text in row] for side in (got, gold))
        ours, theirs = ([tuple(texts[i : i + width]) for i in range(0, len(texts), width)] for texts in flat)
    if not in_order:
        counts = Counter(ours), Counter(theirs)
        ours, theirs = (sorted((a - b).elements(), key=_sort_key) for a, b in (counts, counts[::-1]))
    return len(ours) == len(theirs) and all(
        _same_row(a, b, by_name) for a, b in zip(ours, theirs, strict=True)
    )


def describe(result: Result | None) -> str:
    if not isinstance(result, Table):
        return "; ".join(as_texts(result)) if isinstance(result, list) else "A chart" if result else "Nothing"
    top = Table(tuple(column[: _ROWS_SHOWN + 1] for column in result.columns))
    return f"{formats.write(top, 'markdown')}Rows: {result.height - 1:,}"


def _rows(result: Result) -> list[Row]:
    if isinstance(result, Table):
        return list(map(tuple, result.rows()[1:]))
    return [("" if value is None else str(value),) for value in result]


def _same_row(got: Row, gold: Row, by_name: bool) -> bool:
    if len(got) != len(gold):
        return False
    ours, theirs = ([text for text in row if text.strip()] for row in (got, gold))
    return all(map(same_text, got, gold)) or (not by_name and same_answer(ours, theirs))


def _sort_key(row: Sequence[str]) -> list[tuple[float, str]]:
    """Brings rows that differ only in format to the same place."""
    numbers = map(parse_number, row)
    return sorted(
        (0, text.strip().casefold()) if number is None else (float(f"{number:.9g}"), "")
        for text, number in zip(row, numbers, strict=True)
    )
