"""Runs a program with a student's inputs, and compares what it gives."""

from __future__ import annotations

import ast
import re
import threading
from collections.abc import Sequence

from gridsight import sandbox
from gridsight.annotate.verdicts import Cause, RejectedError
from gridsight.machine import available_cpus
from gridsight.sandbox import Outcome, Result
from gridsight.solve import agreement, analysis
from gridsight.solve.methods import Inputs
from gridsight.solve.results import as_choices, as_texts
from gridsight.table import Table
from gridsight.tasks import Example, same_answer

_MODULES = "bisect calendar collections copy csv dataclasses datetime dateutil decimal difflib fractions"
_MODULES += " functools gridsight heapq html io itertools json math matplotlib numpy operator pandas re"
_MODULES += " statistics string textwrap typing unicodedata warnings"
_ORDERED_TASKS = ("TSD", "TCE", "TCL", "RCE")
_ASKS_FOR_ORDER = re.compile(r"(?i)\b(?:sort|(?:a|de)scending|order(?:ed)? by|in (?:\w+ )?order\b)")

# Many threads wait on a teacher. Were all to run programs at once, sound ones would run out of time.
_jobs = threading.Semaphore(2 * available_cpus())


def parse_program(code: str) -> ast.Module:
    """A training target keeps to data, arithmetic and logic. Safety is the sandbox's business."""
    if not code:
        raise RejectedError(Cause.BAD_FORMAT, "The reply holds no program.")
    if not (tree := analysis.parse(code)):
        raise RejectedError(Cause.PROGRAM_FAILED, "The program is not valid Python.")
    used: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                used.update(alias.name.partition(".")[0] for alias in names)
            case ast.ImportFrom(module):
                used.add((module or ".").partition(".")[0])
            case ast.Name("__import__" | "eval" | "exec" as name):
                used.add(name)
    if forbidden := sorted(used - set(_MODULES.split())):
        raise RejectedError(Cause.FORBIDDEN_CODE, f"The program may not use {', '.join(forbidden)}.")
    return tree


def run(code: str, inputs: Inputs) -> tuple[Result, Outcome]:
    with _jobs:
        outcome = sandbox.run(code, tables=inputs.tables, files=inputs.files)
    if outcome.result is None or agreement.is_empty(outcome.result):
        raise RejectedError(Cause.PROGRAM_FAILED, outcome.error or "The program gave no result.")
    return outcome.result, outcome


def extra(example: Example, name: str) -> str:
    return str((example.model_extra or {}).get(name) or "")


def in_order(example: Example) -> bool:
    """Whether the order of an answer's values is part of what was asked."""
    if sql := extra(example, "sql"):
        return "order by" in sql.lower()
    return example.task in _ORDERED_TASKS or bool(_ASKS_FOR_ORDER.search(example.question or ""))


def answer_texts(result: Result, example: Example) -> list[str]:
    """A result as `ask` would word it."""
    texts = as_texts(result) if isinstance(result, list) else as_texts(agreement.cell_texts(result))
    return as_choices(texts, example.choices or ())


def matches(got: Result, truth: Result, example: Example) -> bool:
    if not isinstance(truth, list) or (isinstance(got, Table) and got.width > 1):
        return agreement.same_result(got, truth, in_order(example))
    ours, theirs = answer_texts(got, example), answer_texts(truth, example)
    scale = extra(example, "scale")
    if in_order(example) and (len(ours) == len(theirs) or example.task in _ORDERED_TASKS):
        return _same_in_order(ours, theirs, scale)
    return same_answer(ours, theirs, scale)


def require_match(got: Result, truth: Result, example: Example) -> None:
    if not matches(got, truth, example):
        shown = "; ".join(answer_texts(got, example))[:200] or "a chart"
        raise RejectedError(Cause.WRONG_RESULT, f"The program gives {shown}, which is wrong.")


def _same_in_order(got: Sequence[str], gold: Sequence[str], scale: str) -> bool:
    """One text may list all the values, as "4, 3" does."""
    if len(got) == 1 < len(gold):
        return re.findall(r"\w+", got[0].casefold()) == re.findall(r"\w+", " ".join(gold).casefold())
    return len(got) == len(gold) and all(same_answer([a], [b], scale) for a, b in zip(got, gold, strict=True))
