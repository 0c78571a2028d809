"""Edits written into a copy of their workbook, whose formulas then give new results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

from gridsight.read.workbook import can_save_edited, save_edited
from gridsight.solve.conversation import Change


def has_formulas(source: Path) -> bool:
    if not can_save_edited(source):
        return False
    with ZipFile(source) as archive:
        sheets = (name for name in archive.namelist() if "/worksheets/" in name)
        return any(re.search(rb"[<:]f[ >/]", archive.read(name)) for name in sheets)


def edited_copy(source: Path, changes: Sequence[Change], folder: str, name: str) -> tuple[Path, list[str]]:
    """A file of this name, somewhere in the folder, and what the user should know about it."""
    edits = [(before.origin, before, after) for before, after in changes if before and before.origin]
    notes: list[str] = []
    # From the bottom up, so that rows added to one table do not move the next from where it was read.
    for _, before, after in sorted(edits, key=lambda edit: edit[0], reverse=True):
        target = Path(mkdtemp(dir=folder), name)
        notes += save_edited(source, before, after, target)
        source = target
    return source, notes
