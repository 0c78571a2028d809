"""A program's standard output, and the objects behind it, whose text pandas would cut short."""

import ast
import io
import re
from collections.abc import Callable
from typing import Any

from gridsight.sandbox.outcome import MEGABYTE, Limits
from gridsight.sandbox.values import snapshot

_MOST_PRINTS = 100_000
_INTRODUCES_A_VALUE = re.compile(r"(:|=|\b(is|are|was|were))\s+$")


class Printed(io.StringIO):
    def __init__(self, limits: Limits, on_flood: Callable[[str], object]) -> None:
        super().__init__()
        #: What was printed, in order and without labels.
        self.objects: list[object] = []
        self._limits, self._on_flood = limits, on_flood
        self._prints = 0
        self._labels: set[str] = set()
        self._sentences: set[tuple[str, str]] = set()

    def find_labels(self, program: ast.Module) -> None:
        """Note the program's own words in `print("Total:", x)` and `print(f"The total is {x}.")`."""
        for node in ast.walk(program):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "print":
                all_literal = all(isinstance(argument, ast.Constant) for argument in node.args)
                for argument in node.args:
                    self._note(argument, all_literal)

    def _note(self, argument: ast.expr, all_literal: bool) -> None:
        match argument:
            case ast.Constant(str(text)) if not all_literal or text.rstrip().endswith(":"):
                self._labels.add(text)
            case ast.JoinedStr([ast.Constant(str(start)), ast.FormattedValue(), *rest]):
                end = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in rest)
                if _INTRODUCES_A_VALUE.search(start) and end in ("", ".", "%", "%."):
                    self._sentences.add((start, "." if end.endswith(".") else ""))

    def print(self, *objects: object, file: Any = None, **options: Any) -> None:
        print(*objects, file=file, **options)
        if file is None or file is self:
            self._prints += 1
            if self._prints > _MOST_PRINTS:
                self._on_flood(f"The program printed more than {_MOST_PRINTS:,} times and was stopped.")
            for item in objects:
                if not isinstance(item, str):
                    self.objects.append(snapshot(item))
                elif item.strip() and item not in self._labels:
                    self.objects.append(self._without_label(item))

    def _without_label(self, text: str) -> str:
        for start, end in self._sentences:
            if text.startswith(start) and text.endswith(end):
                return text.removeprefix(start).removesuffix(end)
        return text

    def write(self, text: str) -> int:
        if self.tell() + len(text) > self._limits.stdout_mb * MEGABYTE:
            self._on_flood(f"The program printed more than {self._limits.stdout_mb} MB and was stopped.")
        return super().write(text)

    def close(self) -> None:
        """Stay readable, whatever the program does to `sys.stdout`."""

    def lines(self) -> list[object]:
        return [line for line in self.getvalue().splitlines() if line.strip()]
