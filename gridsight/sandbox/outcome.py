"""What a program may use, and what comes of running it."""

from dataclasses import dataclass
from typing import TypeAlias

from gridsight.table import Table

Scalar: TypeAlias = str | int | float | bool | None
#: Values, a table, or a chart as PNG or SVG bytes.
Result: TypeAlias = list[Scalar] | Table | bytes

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    """Memory and files are counted on top of the interpreter and the program's inputs."""

    seconds: float = 20
    memory_mb: int = 2048
    files_mb: int = 256
    stdout_mb: int = 16
    result_mb: int = 512


@dataclass(frozen=True)
class Outcome:
    """A program that failed has an `error` of one line, and no `result`."""

    result: Result | None = None
    stdout: str = ""
    error: str | None = None
    #: (table name, row, column) of each cell that a helper read.
    cells_read: frozenset[tuple[str, int, int]] = frozenset()
    #: How many rows of a merge found no partner.
    summary: str = ""
    #: What the user should know about the result, one line each.
    notes: tuple[str, ...] = ()
    #: Those of the notes that hold only while the result's totals stay as they are.
    on_totals: tuple[str, ...] = ()


class StoppedError(Exception):
    """The program was stopped from outside. The message becomes `Outcome.error`."""


def too_much_written(limits: Limits) -> str:
    return f"The program wrote more than {limits.files_mb} MB of files and was stopped."
