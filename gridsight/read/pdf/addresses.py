"""Postal addresses. Invoices and letters set them side by side, or level with a small table."""

import re

from gridsight.read.pdf.parts import Part
from gridsight.read.pdf.words import Phrase
from gridsight.table import Box

#: The line of an address that has its postcode: British, American or Canadian, and European.
_POSTCODE = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}(?:$|,)"
    r"|\b[A-Z]{2,3},? (?:\d{4,5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)(?:$|,)"
    r"|^(?:[A-Z]{1,2}-)?(?!(?:19|20)\d\d )\d{4,5}(?: [A-Z]{2})? [A-ZÀ-Þ][^\W\d]"
)
_MOST_LINES = 8


def is_address(column: list[Phrase]) -> bool:
    """A few lines, of which one has a postcode, under a name and a street."""
    coded = [index for index, phrase in enumerate(column) if _POSTCODE.search(phrase.text)]
    return len(column) <= _MOST_LINES and len(coded) == 1 and coded[0] > 1


def beside_address(part: Part) -> Box | None:
    """The rest of a table whose first or last column is an address that the file wrote on its own."""
    columns, edges = part.by_column(), part.columns
    if len(columns) < 3:
        return None
    rests = part.extent._replace(left=edges[1][0]), part.extent._replace(right=edges[-2][1])
    for column, rest in zip((columns[0], columns[-1]), rests, strict=True):
        orders = [phrase.order for phrase in column]
        if is_address(column) and sum(min(orders) <= p.order <= max(orders) for p in part.phrases) == len(
            column
        ):
            return rest
    return None
