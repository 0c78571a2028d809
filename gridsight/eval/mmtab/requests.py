"""What an MMTab request asks about. Only replies are shaped by this; the model gets the request whole."""

from __future__ import annotations

import re

from gridsight.tasks.verdicts import verdict

ABSENT = "DOES NOT EXIST"

_LINE = re.compile(r"(?i)\b(\d{1,9})(?:st|nd|rd|th) (row|column)|\b(row|column) (\d{1,9})\b")
_QUOTED = re.compile(r"""(?<!\w)(?:'(.+?)'|"(.+?)")(?!\w)""")
_LISTED = re.compile(r"(?im)^(?:\(\d+\)|\d+\.|(?:target )?cell value(?: \d+)?:) *(?:'(.*)'[,;]?|(.+?)) *$")


def named_lines(request: str) -> list[tuple[str, int]]:
    """Each "2nd row" or "column 3", in order."""
    found = _LINE.findall(_without_examples(request))
    return [((axis or other).lower(), int(ordinal or cardinal)) for ordinal, axis, other, cardinal in found]


def named_cells(request: str) -> list[tuple[int, int]]:
    named = named_lines(request)
    rows, columns = ([number for axis, number in named if axis == wanted] for wanted in ("row", "column"))
    return list(zip(rows, columns, strict=False))


def named_values(request: str) -> list[str]:
    """The values to locate: a numbered list of them, or one in quotes."""
    found = _LISTED.findall(request) or _QUOTED.findall(_without_examples(request))
    return [value for parts in found if (value := "".join(parts)) not in (ABSENT, "(1, 1)")]


def offered_verdicts(request: str) -> dict[str, str]:
    """The request's own words for each verdict. Its example of the format may use others."""
    quoted = map("".join, _QUOTED.findall(_without_examples(request)))
    return {kind: words for words in reversed(list(quoted)) if (kind := verdict(words))}


def _without_examples(request: str) -> str:
    return re.sub(r"""\{\s*["'][^{}]*\}""", " ", request)
