"""The account by which a killed run resumes."""

from __future__ import annotations

import glob
import json
import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from gridsight.batch.items import Item, Record
from gridsight.errors import InputError


def can_resume(output: Path) -> bool:
    """Whether a run, of any shard, has begun to write this file."""
    return any(output.parent.glob(f".{glob.escape(output.stem)}*.journal"))


class Journal:
    """Which items are done, and how much of the output they fill. Bytes past that are a torn write."""

    def __init__(self, output: Path, settings: Record) -> None:
        path = output.with_name(f".{output.name}.journal")
        self.again = f"Choose another output, or delete {output} to start again."
        size = output.stat().st_size if output.exists() else 0
        if size and not path.exists():
            raise InputError(f"{output} exists, and is not from a run that can resume. {self.again}")
        with ExitStack() as stack:
            try:
                output.parent.mkdir(parents=True, exist_ok=True)
                self.file = stack.enter_context(output.open("ab"))
                self.db = stack.enter_context(closing(sqlite3.connect(path, timeout=0)))
                self.db.executescript(
                    "PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE;"
                    "CREATE TABLE IF NOT EXISTS done (key TEXT PRIMARY KEY, version TEXT) WITHOUT ROWID;"
                    "CREATE TABLE IF NOT EXISTS divided (key TEXT PRIMARY KEY) WITHOUT ROWID;"
                    "CREATE TABLE IF NOT EXISTS run (settings TEXT, size INTEGER);"
                    "CREATE TEMP TABLE claimed (key TEXT PRIMARY KEY) WITHOUT ROWID; COMMIT;"
                )
            except OSError as error:
                raise InputError(
                    f"Cannot write {output}: {error.strerror}. Choose another output."
                ) from error
            except sqlite3.OperationalError as error:
                raise InputError(f"Cannot open {path} ({error}). Is another run writing there?") from error
            self._resume(output, json.loads(json.dumps(settings)))
            self.close = stack.pop_all().close

    def _resume(self, output: Path, settings: Record) -> None:
        size = output.stat().st_size
        stored, filled = self.db.execute("SELECT settings, size FROM run").fetchone() or ("{}", 0)
        if not size or not filled:
            self.db.executescript("BEGIN; DELETE FROM done; DELETE FROM divided; DELETE FROM run;")
            self.db.execute("INSERT INTO run VALUES (?, 0)", (json.dumps(settings),))
            filled = 0
        elif changed := [f"{k} {v}" for k, v in json.loads(stored).items() if settings.get(k) != v]:
            raise InputError(f"{output} was made with other settings ({', '.join(changed)}). {self.again}")
        elif size < filled:
            raise InputError(f"{output} has been cut short since it was written. {self.again}")
        self.file.truncate(filled)
        self.commit()

    def claim(self, item: Item) -> bool:
        """Whether the item has yet to be done."""
        if not self.db.execute("INSERT OR IGNORE INTO claimed VALUES (?)", (item.key,)).rowcount:
            raise InputError(f"More than one item is named {item.key!r}. Give each its own id.")
        done = self.db.execute("SELECT version FROM done WHERE key = ?", (item.key,)).fetchone()
        if done and done[0] != item.version:
            raise InputError(f"{item.key!r} has changed since its records were written. {self.again}")
        return not done

    def append(self, item: Item, lines: bytes) -> None:
        self.file.write(lines)
        self.db.execute("INSERT INTO done VALUES (?, ?)", (item.key, item.version))

    def divide(self, item: Item) -> None:
        self.append(item, b"")
        self.db.execute("INSERT INTO divided VALUES (?)", (item.key,))

    def is_divided(self, item: Item) -> bool:
        return bool(self.db.execute("SELECT 1 FROM divided WHERE key = ?", (item.key,)).fetchone())

    def commit(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        self.db.execute("UPDATE run SET size = ?", (os.fstat(self.file.fileno()).st_size,))
        self.db.commit()
