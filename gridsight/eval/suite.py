"""What a benchmark provides: items, a query for each that holds no gold, and a way to grade a reply."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gridsight.eval.predictions import Prediction, read_predictions
from gridsight.eval.scores import Tallies
from gridsight.eval.teds import TooLargeError
from gridsight.solve import Answer
from gridsight.table import Document, Table


class Cause(StrEnum):
    MISREAD = "misread cell"
    PROGRAM = "program failed"
    LOGIC = "wrong logic"
    FORMAT = "format"
    NO_ANSWER = "no answer"
    UNGRADED = "could not be graded"


class Item(NamedTuple):
    id: str
    benchmark: str
    #: The benchmark's own record, gold included. Only its suite looks inside.
    record: Any


@dataclass(frozen=True)
class Query:
    """All that a model may see of an item, and how its `Answer` is put in the benchmark's reply shape."""

    question: str
    shape: Callable[[Answer], str]
    #: The input. A resumed run notices when either has changed.
    files: Sequence[Path] = ()
    table_code: str = ""
    #: Stands in for `files` where the input must first be built or unpacked.
    load: Callable[[], Sequence[Path | Document]] | None = None
    image: Path | None = None
    context: str = ""
    choices: Sequence[str] = ()
    #: The benchmark's ready prompt, table included, if it has one.
    prompt: str = ""
    wants: Literal["answer", "prose", "table"] = "answer"


@dataclass(frozen=True)
class Grade:
    official: Tallies
    corrected: Tallies
    gold: str
    #: Why a wrong reply is wrong, where the reply alone shows it.
    cause: Cause | None = None
    detail: str = ""


@dataclass
class Suite(ABC):
    name: str
    items: list[Item]
    #: What the user should know about the data, one line each.
    notes: list[str] = field(default_factory=list)

    #: A published scorer sees only the predictions that it is given, and has no total over benchmarks.
    is_published = False

    @abstractmethod
    def query(self, item: Item) -> Query: ...

    @abstractmethod
    def grade(self, item: Item, prediction: Prediction) -> Grade: ...

    def grade_all(self, pairs: Sequence[tuple[Item, Prediction]]) -> Iterable[Grade]:
        for item, prediction in pairs:
            try:
                yield self.grade(item, prediction)
            except TooLargeError as error:
                yield Grade({}, {}, "", Cause.UNGRADED, f"{error} The item is left out.")

    def category(self, item: Item) -> str:
        return item.benchmark

    def true_table(self, item: Item) -> Table | None:
        """Used only to tell misread cells from other mistakes."""
        return None

    def read_predictions(self, path: Path) -> list[Prediction]:
        return read_predictions(path)

    def export(self, replies: Mapping[str, str], folder: Path) -> None:  # noqa: B027
        """Write any file that an outside scorer needs."""


def sample(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """`limit` items, spread evenly over the benchmarks. A larger limit keeps those of a smaller one."""
    if limit is None:
        return list(items)
    groups = defaultdict(list)
    for item in sorted(items, key=lambda item: hashlib.sha256(f"{seed} {item.id!a}".encode()).digest()):
        groups[item.benchmark].append(item.id)
    dealt = chain.from_iterable(zip_longest(*(groups[name] for name in sorted(groups))))
    chosen = set([id for id in dealt if id is not None][:limit])
    return [item for item in items if item.id in chosen]
