"""`run_batch`: hand items to workers, and write their records in order."""

from __future__ import annotations

import itertools
import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gridsight.batch.items import WHOLE, Item, Record, Shard, Start
from gridsight.batch.journal import Journal
from gridsight.batch.pool import Outcome, open_pool
from gridsight.batch.progress import showing_progress
from gridsight.errors import InputError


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
    status: Callable[[], str] | None = None,
    commit_seconds: float = 0,
) -> Summary:
    """Append the records of each item that is not done yet, in the order of `items`.

    Threads share one `start()`; each process has its own, and then `start` and payloads must pickle.
    A SetupError ends the run. Any other error fails its item alone, and the next run tries it again.
    A failed item that has `parts` gives way to them for good, so that each fails or is kept on its own.
    `settings` are whatever shapes the records: a run resumes only under the same ones.
    `status` gives words to show beside the bar. A run that has them also reports to a log, once a minute.
    `commit_seconds` spares the disk where items are quick to redo: a killed run loses that much work.
    """
    output = shard.path(output)
    summary = Summary(output, output.with_suffix(".failures.jsonl"))
    with (
        closing(Journal(output, settings)) as journal,
        open_pool(start, workers, processes) as submit,
        showing_progress(total, status) as advance,
    ):
        summary.failures.unlink(missing_ok=True)
        committed = time.monotonic()

        def fail(key: str, cause: str) -> None:
            summary.failed += 1
            summary.first_failure = summary.first_failure or f"{key}: {cause}".splitlines()[0]
            with summary.failures.open("a", encoding="utf-8") as log:
                log.write(json.dumps({"key": key, "cause": cause}) + "\n")

        def divided(item: Item) -> list[Item]:
            pieces = parts(item)
            advance(-len(pieces))  # The bar counts whole items.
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
                advance(1)

        def settle(group: list[Item], outcomes: Future[list[Outcome]]) -> None:
            nonlocal committed
            for item, outcome in zip(group, outcomes.result(), strict=True):
                if isinstance(outcome, bytes):
                    journal.append(item, outcome)
                    summary.done += 1
                elif pieces := divided(item):
                    journal.divide(item)
                    settle(pieces, submit([piece.payload for piece in pieces]))
                else:
                    fail(item.key, outcome)
            if time.monotonic() - committed >= commit_seconds:
                journal.commit()
                committed = time.monotonic()
            advance(len(group))

        # Only a few chunks a worker are ever in hand, which keeps memory flat.
        window: deque[tuple[list[Item], Future[list[Outcome]]]] = deque()
        todo = pending(items, shard)
        while group := list(itertools.islice(todo, chunk)):
            window.append((group, submit([item.payload for item in group])))
            while window and (len(window) >= 4 * workers or window[0][1].done()):
                settle(*window.popleft())
        while window:
            settle(*window.popleft())
        journal.commit()
    return summary
