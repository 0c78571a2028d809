"""Many items to one JSONL file: concurrency, progress, resume, shards and a log of failures."""

from __future__ import annotations

import atexit
import glob
import itertools
import json
import multiprocessing
import os
import re
import signal
import sqlite3
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from gridsight.errors import GridsightError, InputError, SetupError

Record = Mapping[str, Any]
#: Takes the payloads of a few items and gives the records of each. It raises to fail an item.
Work = Callable[[Sequence[Any]], Sequence[Sequence[Record]]]
Start = Callable[[], AbstractContextManager[Work]]
#: An item's records as lines of JSON, or why there are none.
_Outcome = bytes | str


class Item(NamedTuple):
    key: str
    payload: Any
    #: Changes whenever the input does, so that a resumed run never passes off a stale result.
    version: str = ""


class Shard(NamedTuple):
    """Part `number` of `total`, counting from 1. Items are dealt by key, whatever their order."""

    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> Shard:
        number, _, total = text.partition("/")
        if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
            raise InputError(f"{text!r} is not a shard. Write I/N with I from 1 to N, such as 1/4.")
        return cls(int(number), int(total))

    def owns(self, key: str) -> bool:
        return zlib.crc32(key.encode(errors="replace")) % self.total == self.number - 1

    def path(self, whole: Path) -> Path:
        """This shard's own version of a file, so that shards can share a folder."""
        return whole if self.total == 1 else whole.with_stem(f"{whole.stem}-{self.number}-of-{self.total}")


WHOLE = Shard()


@dataclass
class Summary:
    output: Path
    failures: Path
    done: int = 0
    resumed: int = 0
    failed: int = 0
    first_failure: str = ""

    def raise_for_failures(self) -> None:
        if self.failed:
            raise InputError(
                f"{self.failed:,} failed, listed in {self.failures}. The first: {self.first_failure}"
            )


def can_resume(output: Path) -> bool:
    """Whether a run, of any shard, has begun to write this file."""
    return any(output.parent.glob(f".{glob.escape(output.stem)}*.journal"))


def run_batch(
    items: Iterable[Item],
    start: Start,
    output: Path,
    *,
    settings: Record,
    shard: Shard = WHOLE,
    workers: int = 1,
    processes: bool = False,
    chunk: int = 1,
    total: int | None = None,
    parts: Callable[[Item], list[Item]] = lambda _: [],
) -> Summary:
    """Append the records of each item that is not done yet, in the order of `items`.

    Threads share one `start()`; each process has its own, and then `start` and payloads must pickle.
    A SetupError ends the run. Any other error fails its item alone, and the next run tries it again.
    A failed item that has `parts` gives way to them for good, so that each fails or is kept on its own.
    `settings` are whatever shapes the records: a run resumes only under the same ones.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    output = shard.path(output)
    summary = Summary(output, output.with_suffix(".failures.jsonl"))
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with (
        closing(_Journal(output, settings)) as journal,
        _pool(start, workers, processes) as submit,
        Progress(*columns, console=console, disable=not console.is_terminal) as progress,
    ):
        summary.failures.unlink(missing_ok=True)
        bar = progress.add_task("", total=total)

        def fail(key: str, cause: str) -> None:
            summary.failed += 1
            summary.first_failure = summary.first_failure or f"{key}: {cause}".splitlines()[0]
            with summary.failures.open("a", encoding="utf-8") as log:
                log.write(json.dumps({"key": key, "cause": cause}) + "\n")

        def divided(item: Item) -> list[Item]:
            pieces = parts(item)
            progress.advance(bar, -len(pieces))  # The bar counts whole items.
            return pieces

        def pending(items: Iterable[Item], shard: Shard) -> Iterator[Item]:
            for item in items:
                if shard.owns(item.key):
                    try:
                        if journal.claim(item):
                            yield item
                            continue
                        if journal.is_divided(item):
                            yield from pending(divided(item), WHOLE)
                        else:
                            summary.resumed += 1
                    except InputError as error:
                        fail(item.key, str(error))
                progress.advance(bar)

        def settle(group: list[Item], outcomes: Future[list[_Outcome]]) -> None:
            for item, outcome in zip(group, outcomes.result(), strict=True):
                if isinstance(outcome, bytes):
                    journal.append(item, outcome)
                    summary.done += 1
                elif pieces := divided(item):
                    journal.divide(item)
                    settle(pieces, submit([piece.payload for piece in pieces]))
                else:
                    fail(item.key, outcome)
            journal.commit()
            progress.advance(bar, len(group))

        # Only a few chunks a worker are ever in hand, which keeps memory flat.
        window: deque[tuple[list[Item], Future[list[_Outcome]]]] = deque()
        todo = pending(items, shard)
        while group := list(itertools.islice(todo, chunk)):
            window.append((group, submit([item.payload for item in group])))
            while window and (len(window) >= 4 * workers or window[0][1].done()):
                settle(*window.popleft())
        while window:
            settle(*window.popleft())
    return summary


class _Journal:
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


@contextmanager
def _pool(start: Start, workers: int, processes: bool) -> Iterator[Callable[[list], Future[list[_Outcome]]]]:
    with ExitStack() as stack:
        pool: ProcessPoolExecutor | ThreadPoolExecutor
        if processes:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _adopt, (start,))
            task: Callable[[list], list[_Outcome]] = _attempt_in_process
        else:
            pool, task = ThreadPoolExecutor(workers), partial(_attempt, stack.enter_context(start()))
        stack.callback(pool.shutdown, cancel_futures=True)
        try:
            yield lambda payloads: pool.submit(task, payloads)
        except BrokenExecutor as error:
            raise SetupError(
                "A worker was killed, perhaps for lack of memory. Run again with fewer workers to resume."
            ) from error


def json_line(record: Record) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # JSON allows these unescaped, but `str.splitlines` would cut a record at them.
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _attempt(work: Work, payloads: list) -> list[_Outcome]:
    try:
        return ["".join(map(json_line, records)).encode() for records in work(payloads)]
    except SetupError:
        raise
    except Exception as error:
        if len(payloads) > 1:
            return [outcome for payload in payloads for outcome in _attempt(work, [payload])]
        return [str(error) if isinstance(error, GridsightError) else f"{type(error).__name__}: {error}"]


_start: Start


def _adopt(start: Start) -> None:
    """Set up a worker process, which leaves Ctrl-C to its parent and never outlives it."""
    global _start
    _start = start
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@cache
def _process_work() -> Work:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(_start())


def _attempt_in_process(payloads: list) -> list[_Outcome]:
    return _attempt(_process_work(), payloads)
