"""Where the result of `ask` is written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gridsight.cli.terminal import tell
from gridsight.errors import InputError
from gridsight.read.text import TEXT_FORMATS
from gridsight.table import Table, formats

if TYPE_CHECKING:
    from gridsight.solve import Answer

_SUFFIXES = (".png", ".csv", ".html", ".md", ".tex", ".json", ".txt")


def protect_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Files are compared as the file system knows them, so a link or another spelling is no way round."""
    taken = {_identity(path) for path in inputs if path.exists()}
    for target in targets:
        if target.exists() and _identity(target) in taken:
            raise InputError(f"{target} is an input, and would be overwritten. Give -o another name.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def check_target(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any slow work, a file that must not or cannot be written."""
    protect_inputs([output], inputs)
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
