"""A program's standard output, and the objects behind it, whose text pandas would cut short."""

import io
from collections.abc import Callable
from typing import Any

from gridsight.sandbox.labels import Worded
from gridsight.sandbox.outcome import MEGABYTE, Limits
from gridsight.sandbox.values import snapshot

_MOST_PRINTS = 100_000


class Printed(io.StringIO):
    def __init__(self, limits: Limits, on_flood: Callable[[str], object]) -> None:
        super().__init__()
        #: What was printed, in order and without labels.
        self.objects: list[object] = []
        self._limits, self._on_flood = limits, on_flood
        self._prints = 0

    def print(self, *objects: object, file: Any = None, **options: Any) -> None:
        print(*objects, file=file, **options)
        if file is None or file is self:
            self._prints += 1
            if self._prints > _MOST_PRINTS:
                self._on_flood(f"The program printed more than {_MOST_PRINTS:,} times and was stopped.")
            for item in objects:
                if isinstance(item, Worded):
                    self.objects += map(snapshot, item.values)
                elif not isinstance(item, str) or item.strip():
                    self.objects.append(snapshot(item))

    def write(self, text: str) -> int:
        if self.tell() + len(text) > self._limits.stdout_mb * MEGABYTE:
            self._on_flood(f"The program printed more than {self._limits.stdout_mb} MB and was stopped.")
        return super().write(text)

    def close(self) -> None:
        """Stay readable, whatever the program does to `sys.stdout`."""

    def lines(self) -> list[object]:
        return [line for line in self.getvalue().splitlines() if line.strip()]
