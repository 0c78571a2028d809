"""Where the result of `ask` is written."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import click

from gridsight.cli.terminal import tell
from gridsight.errors import InputError
from gridsight.read.text import TEXT_FORMATS
from gridsight.solve import Answer
from gridsight.table import Table, formats

_SUFFIXES = (".png", ".csv", ".html", ".md", ".tex", ".json", ".txt")


def check_target(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any slow work, a file that must not or cannot be written."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input, and would be overwritten. Give -o another name.")
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot save as {output.name}. End the name in one of: {', '.join(_SUFFIXES)}.")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent}. Create it, or give -o another name.")


def save(answer: Answer, output: Path | None) -> Path | None:
    """The file that now holds the result. A chart is always saved, under a new name if need be."""
    suffix = output.suffix.lower() if output else ""
    try:
        if answer.chart and suffix != ".png":
            return _write_new(answer.chart, output or Path("chart"))
        if not output:
            return None
        if not answer.answer or (suffix == ".png" and not answer.chart):
            tell(
                f"There is no {'chart' if answer.answer else 'result'} to save, so {output} was not written."
            )
            return None
        output.write_bytes(answer.chart or _as_text(answer, suffix).encode())
    except OSError as error:
        raise click.FileError(str(error.filename or output), error.strerror) from error
    return output


def _as_text(answer: Answer, suffix: str) -> str:
    if suffix == ".txt" and not answer.table:
        return "".join(f"{value}\n" for value in answer.answer)
    table = answer.table or Table.from_rows([["answer"], *([value] for value in answer.answer)])
    return formats.write(table, TEXT_FORMATS.get(suffix, "markdown"))


def _write_new(chart: bytes, like: Path) -> Path:
    numbers = count(2)
    path = like.with_suffix(".png")
    while True:
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(chart)
            return path
        path = like.with_name(f"{like.stem}-{next(numbers)}.png")
