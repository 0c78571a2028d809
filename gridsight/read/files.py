"""Choose a reader for a file, and refuse in one line what none can read."""

from __future__ import annotations

import warnings
from pathlib import Path

from gridsight.errors import InputError
from gridsight.read.text import TEXT_FORMATS, read_text
from gridsight.table import Document

_UNSUPPORTED = {
    ".xlsx .xlsm .xlsb .xls .ods .numbers": ("workbooks", "Save the sheet as CSV"),
    ".docx .doc .odt .rtf": ("Word documents", "Save it as HTML, or take a screenshot of the table"),
    ".pdf": ("PDF files", "Take a screenshot of the table"),
}


def load(path: str | Path, recogniser: str | None = None) -> Document:
    """The tables in an image or a CSV, HTML, Markdown, LaTeX or JSON file, and the text around them.

    `recogniser` names another text recogniser for images. Raises `NoTableError` if the file holds
    no table, and `InputError` if it cannot be read.
    """
    path = Path(path)
    try:
        _check(path)
        if is_image(path):
            from gridsight.read.image import read_image

            return read_image(path, recogniser=recogniser)
        if path.suffix.lower() not in TEXT_FORMATS and _has_image_extension(path):
            raise InputError(f"{path.name} is damaged, or is not an image. Save or export it again.")
        return read_text(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


def is_image(path: str | Path) -> bool:
    """Whether `load` takes this file for an image: Pillow knows it, and its name does not say text."""
    if Path(path).suffix.lower() in TEXT_FORMATS or not Path(path).is_file():
        return False
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path):
            return True
    except Image.DecompressionBombError:
        return True  # The image reader says what the limit is.
    except (OSError, ValueError):
        return False


def _check(path: Path) -> None:
    size = path.stat().st_size
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "not a regular file"
        raise InputError(f"{path} is {kind}. Name a file that holds a table.")
    if not size:
        raise InputError(f"{path.name} is empty. Save or export it again.")
    for suffixes, (kind, remedy) in _UNSUPPORTED.items():
        if path.suffix.lower() in suffixes.split():
            raise InputError(f"Cannot read {path.name}: {kind} are not supported. {remedy}.")


def _has_image_extension(path: Path) -> bool:
    from PIL import Image

    return path.suffix.lower() in Image.registered_extensions()
