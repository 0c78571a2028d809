"""Where the results of `ask` and `chat` are written."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from gridsight.cli.terminal import tell
from gridsight.errors import InputError
from gridsight.table import Document, Table, formats

if TYPE_CHECKING:
    from gridsight.solve import Answer

SUFFIXES = {
    "markdown": ".md",
    "html": ".html",
    "latex": ".tex",
    "csv": ".csv",
    "json": ".json",
    "xlsx": ".xlsx",
}
PICTURES = (".png", ".svg")
_FORMATS = {suffix: format for format, suffix in SUFFIXES.items()} | {".tsv": "csv", ".txt": "markdown"}
_WITH_MACROS = ".xlsm"


def protect_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Files are compared as the file system knows them, so a link or another spelling is no way round."""
    taken = {_identity(path) for path in inputs if path.exists()}
    for target in targets:
        if target.exists() and _identity(target) in taken:
            raise InputError(f"{target} is an input, and would be overwritten. Save under another name.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def as_bytes(tables: Sequence[Table], format: str) -> bytes:
    return formats.write_xlsx(tables) if format == "xlsx" else formats.write_all(tables, format).encode()


def check_target(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any slow work, a file that must not or cannot be written."""
    protect_inputs([output], inputs)
    macros = {path.suffix.lower() for path in inputs} & {_WITH_MACROS}
    if output.suffix.lower() not in (known := (*_FORMATS, *PICTURES, *macros)):
        raise InputError(f"Cannot save as {output.name}. End the name in one of: {', '.join(known)}.")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent}. Create it, or save under another name.")


def save(answer: Answer, output: Path | None) -> Path | None:
    """The file that now holds the result. A chart is always saved, under a new name if need be."""
    suffix = output.suffix.lower() if output else ""
    if answer.chart and suffix not in PICTURES:
        return _write_new(answer.chart, output or Path("chart"))
    if not output:
        return None
    if suffix in PICTURES:
        if not (picture := answer.svg if suffix == ".svg" else answer.chart):
            raise InputError(f"There is no chart to save as {output}. Ask for one, or save as .csv.")
        return _write(output, picture)
    if not answer.answer:
        tell(f"There is no result to save, so {output} was not written.")
        return None
    if suffix == ".txt" and not answer.table:
        return _write(output, "".join(f"{value}\n" for value in answer.answer).encode())
    table = answer.table or Table.from_rows([["answer"], *([value] for value in answer.answer)])
    return _write_table(output, table)


def save_change(table: Table, document: Document, output: Path) -> Sequence[Table]:
    """Write a changed table, and return the tables that the file holds.

    A table from a workbook is saved as a copy of that workbook, with the document's other changes too.
    """
    suffix = output.suffix.lower()
    if suffix in (".xlsx", _WITH_MACROS) and table.origin:
        if document.workbook:
            from gridsight.read.workbook.editing import edited_copy

            copy = edited_copy(document, document.workbook, output.name, suffix == _WITH_MACROS)
            _write(output, copy.content)
            for note in (*copy.notes, *copy.differences):
                tell(note)
            return document.tables
        tell(f"{output} holds this table alone. To keep the rest of {document.name}, convert it to .xlsx.")
    _write_table(output, table, document.separator)
    return [table]


def _write_table(path: Path, table: Table, separator: str = "") -> Path:
    if (suffix := path.suffix.lower()) not in _FORMATS:
        raise InputError(f"Only an edit of a workbook can be saved as {suffix}. Save this as .xlsx.")
    if _FORMATS[suffix] == "csv":
        return _write(path, formats.write_result(table, "\t" if suffix == ".tsv" else separator).encode())
    return _write(path, as_bytes([table], _FORMATS[suffix]))


def _write(path: Path, content: bytes, mode: str = "wb") -> Path:
    try:
        with path.open(mode) as file:
            file.write(content)
    except FileExistsError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    return path


def _write_new(chart: bytes, like: Path) -> Path:
    numbers = count(2)
    path = like.with_suffix(".png")
    while True:
        with suppress(FileExistsError):
            return _write(path, chart, "xb")
        path = like.with_name(f"{like.stem}-{next(numbers)}.png")
