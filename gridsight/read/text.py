"""CSV and markup files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from gridsight.errors import InputError, NoTableError
from gridsight.table import Document, formats

TEXT_FORMATS = {".csv": "csv", ".tsv": "csv", ".tab": "csv", ".psv": "csv", ".json": "json"}
TEXT_FORMATS |= {
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
}
TEXT_FORMATS |= {".tex": "latex", ".latex": "latex"}
MAX_MEGABYTES = {"csv": 1024, "json": 100, "html": 100, "markdown": 20, "latex": 5}


def read_text(path: Path) -> Document:
    named = TEXT_FORMATS.get(path.suffix.lower())
    _check_size(path, named or "csv")
    text, notes = _decode(path)
    format = named or formats.guess_format(text)
    _check_size(path, format)
    try:
        document = formats.parse_document(text, format)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    # Any prose is one column of CSV, so only a file that is named as CSV may have just one.
    tables = tuple(table for table in document.tables if named or format != "csv" or table.width > 1)
    if not tables:
        raise NoTableError(f"No table was found in {path.name}. Check that it is the right file.")
    return replace(document, tables=tables, name=path.name, notes=notes)


def _check_size(path: Path, format: str) -> None:
    if path.stat().st_size > MAX_MEGABYTES[format] << 20:
        raise InputError(
            f"{path.name} is over the limit of {MAX_MEGABYTES[format]} MB for {format}. Split it."
        )


def _decode(path: Path) -> tuple[str, tuple[str, ...]]:
    from charset_normalizer import from_path

    match = from_path(path).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path.name} is neither text nor an image. Save the table as CSV, in UTF-8.")
    if match.encoding.startswith(("utf", "ascii")):
        return str(match), ()
    return str(match), (f"{path.name} is not UTF-8, and was read as {match.encoding}.",)
