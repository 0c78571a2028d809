"""A bar on a terminal, or a line now and then in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 60
# An item may take a model a minute, so the pace is taken over many of them.
_PACE_SECONDS = 600


@contextmanager
def showing_progress(total: int | None, status: Callable[[], str] | None) -> Iterator[Callable[[int], None]]:
    """Gives the function that counts finished items."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not console.is_terminal
    with Progress(*columns, console=console, disable=hidden, speed_estimate_period=_PACE_SECONDS) as progress:
        bar = progress.add_task("", total=total)
        last_line = time.monotonic()

        def advance(count: int) -> None:
            nonlocal last_line
            progress.update(bar, advance=count, description=status() if status else "")
            if status and hidden and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line, task = time.monotonic(), progress.tasks[0]
                left = f", {timedelta(seconds=task.time_remaining)} left" if task.time_remaining else ""
                print(f"{task.completed:,.0f} of {total or 0:,}: {task.description}{left}", file=sys.stderr)

        yield advance
