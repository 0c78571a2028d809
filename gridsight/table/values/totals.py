"""Total rows: their label says so, and their place or their arithmetic bears it out.

A label is not enough. Total is also a company, a kind of eclipse and the first word of a film.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridsight.table.values.numbers import is_missing
from gridsight.table.values.shapes import Floats, Mask, Shapes, to_mask

_WORDS = "(?:sub-? ?)?total(?:s|e|es|t)?|totaal|sum|summe|(?:ins)?gesamt|gesamtsumme|overall|average|mean"
_BARE = re.compile(rf"(?i)\W*(?:grand |career )?(?:{_WORDS}|合計|合计|总计|итого)\W*(?:[(\[].*)?")
_LABEL = (
    rf"(?i)^[^a-z0-9]?(?:(?:grand )?(?:{_WORDS})\b|all(?: [a-z]+s)?$|合計|合计|总计|итого)"
    r"|\b(?:sub-?)?totals?(?::| \(.*)?$"
)
_LABEL_COLUMNS = 3
#: How many earlier totals and headings a total may reach back over, short of the top of the table.
_REACH = 6
#: The numeric columns, by their number from 1.
Numbers = dict[int, Floats]


def labelled_rows(columns: Sequence[Shapes], records: Mask) -> NDArray[np.int8]:
    """For each row, the column (from 1) whose text could mark a total, or 0."""
    labels = np.zeros(len(records), np.int8)
    for number, column in reversed(list(enumerate(columns[:_LABEL_COLUMNS], 1))):
        if column.has_letters:
            labels[records & to_mask(pc.match_substring_regex(column.cells, _LABEL))] = number
    return labels


def find_totals(columns: Sequence[Shapes], numbers: Numbers, records: Mask, labels: NDArray[np.int8]) -> Mask:
    totals = np.zeros_like(records)
    items = records & (labels == 0)
    if not items.any() or len(columns) < 2:
        return totals
    rows = np.flatnonzero(labels)
    if len(rows) and numbers:
        totals[rows] = _adds_up(rows, labels[rows], numbers, items)
    last = np.flatnonzero(records)[-1]
    if not columns[0].filled[last] and not labels[last]:
        totals[last] = _is_unlabelled_total(last, columns, numbers, items)
    # Totals that do not add up (averages, misread digits, rows left out) stand at the edge of a section.
    doubtful = rows[~totals[rows]]
    at_edge = (doubtful == np.argmax(records)) | ~np.append(items, False)[doubtful + 1]
    if len(doubtful) <= max(int(items.sum()), 3):
        texts = [columns[labels[row] - 1].cells[row].as_py() for row in doubtful]
        inside = Counter(text for text, edge in zip(texts, at_edge, strict=True) if not edge)
        for row, text in zip(doubtful, texts, strict=True):
            named = _BARE.fullmatch(text) or (
                row == last and labels[row] == 1 and _tops(row, text, numbers, items)
            )
            totals[row] = (
                bool(named) and text not in inside and _stands_alone(row, text, columns, labels[row])
            )
    return totals


def _adds_up(rows: NDArray[np.intp], labels: NDArray[np.int8], numbers: Numbers, items: Mask) -> Mask:
    """Whether each row is the sum of a run of items that ends just above it, or starts just below it."""
    has_number = np.logical_or.reduce([~np.isnan(values) for values in numbers.values()])
    breaks = np.concatenate([[0], np.flatnonzero(~(items & has_number)), [len(items)]])
    place = np.searchsorted(breaks, rows, side="right") - 1
    ends = [breaks[np.maximum(place - back, 0)] for back in range(1, _REACH + 1)]
    ends += [breaks[place + 1], np.zeros_like(rows), np.full_like(rows, len(items))]
    other = np.array(ends)
    start, stop = np.minimum(other, rows), np.maximum(other, rows)
    agreeing, stated = np.zeros(other.shape, int), np.zeros(len(rows), int)
    dated = np.zeros(len(rows), bool)
    for number, values in numbers.items():
        counted = items & ~np.isnan(values)
        sums = np.concatenate([[0], np.cumsum(np.where(counted, values, 0))])
        counts = np.concatenate([[0], np.cumsum(counted)])
        # A rank to the left of the label proves nothing, and a year to its right marks a record.
        claimed = np.nan_to_num(values[rows]) * (number > labels)
        if _are_years(values[counted]):
            dated |= (claimed >= 1800) & (claimed < 2200)
        close = np.abs(sums[stop] - sums[start] - claimed) <= 0.005 * np.abs(claimed)  # Parts are rounded.
        agreeing += close & (claimed != 0) & (counts[stop] - counts[start] > 1)
        stated += claimed != 0
    # Rates and averages do not add up, so a third of the columns will do.
    return (3 * agreeing.max(axis=0) >= np.maximum(stated, 1)) & ~dated


def _are_years(values: Floats) -> bool:
    return len(values) > 1 and bool(((values >= 1800) & (values < 2200)).all())


def _is_unlabelled_total(row: int, columns: Sequence[Shapes], numbers: Numbers, items: Mask) -> bool:
    stated = [values for values in numbers.values() if not np.isnan(values[row])]
    if not stated or np.count_nonzero(items) < 4 or len(stated) != sum(c.filled[row] for c in columns):
        return False
    return all(
        values[row] and np.isclose(np.nansum(values[items]), 2 * values[row], rtol=1e-9) for values in stated
    )


def _tops(row: int, text: str, numbers: Numbers, items: Mask) -> bool:
    """Whether a closing "Total assets" is at least its parts' sum, as when the table shows only some."""
    stated = [values for values in numbers.values() if not np.isnan(values[row])]
    return "total" in text.lower() and bool(stated) and all(v[row] >= np.nansum(v[items]) for v in stated)


def _stands_alone(row: int, label: str, columns: Sequence[Shapes], label_column: int) -> bool:
    """Whether nothing precedes the label and no other word follows it, as a record's details would."""
    texts = [column.cells[row].as_py() for column in columns]
    return all(
        text == label
        or is_missing(text)
        or (number > label_column and (text.lower() in ("all", "both") or not re.fullmatch(r"\D+", text)))
        for number, text in enumerate(texts, 1)
    )
