"""The questions of written.txt. They show wordings that patterns do not."""

import re
from collections.abc import Iterator
from pathlib import Path

from questions import Asked

from gridsight.solve.reply import CANNOT_TELL
from gridsight.table import Table

SHORT_FORMS = {"V": "value", "W": "rows_where", "HI": "row_with_highest", "LO": "row_with_lowest"}
#: One table in this many is kept from training, to measure and calibrate on.
HELD_BACK = 3


def tables() -> Iterator[tuple[bool, Table, list[Asked]]]:
    """Whether each is held back, the table, and its questions."""
    blocks = Path(__file__).with_name("written.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
    for number, block in enumerate(blocks):
        lines = block.splitlines()
        table = Table.from_rows([line.split("|") for line in lines if " :: " not in line])
        pairs = (line.split(" :: ") for line in lines if " :: " in line)
        yield number % HELD_BACK == 1, table, [Asked(text, (), _in_full(program)) for text, program in pairs]


def _in_full(program: str) -> str:
    program = re.sub(r"\b(V|W|HI|LO)(?=\()", lambda name: SHORT_FORMS[name[0]], program)
    return CANNOT_TELL if program == "-" else program.replace(")&(", ").and_where(")
