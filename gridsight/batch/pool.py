"""Threads or processes that do the work, and turn an item's error into its outcome."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from gridsight.batch.items import Start, Work, json_line
from gridsight.errors import GridsightError, SetupError

#: An item's records as lines of JSON, or why there are none.
Outcome = bytes | str


@contextmanager
def open_pool(
    start: Start, workers: int, processes: bool
) -> Iterator[Callable[[list], Future[list[Outcome]]]]:
    with ExitStack() as stack:
        pool: ProcessPoolExecutor | ThreadPoolExecutor
        if processes:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _adopt, (start,))
            task: Callable[[list], list[Outcome]] = _attempt_in_process
        else:
            pool, task = ThreadPoolExecutor(workers), partial(_attempt, stack.enter_context(start()))
        stack.callback(pool.shutdown, cancel_futures=True)
        try:
            yield lambda payloads: pool.submit(task, payloads)
        except BrokenExecutor as error:
            raise SetupError(
                "A worker was killed, perhaps for lack of memory. Run again with fewer workers to resume."
            ) from error


def _attempt(work: Work, payloads: list) -> list[Outcome]:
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


def _attempt_in_process(payloads: list) -> list[Outcome]:
    return _attempt(_process_work(), payloads)
