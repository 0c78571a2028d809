"""What a table or a chart needs before it is shown."""

from __future__ import annotations

import json
from dataclasses import replace

from gridsight.sandbox import Outcome
from gridsight.solve.answer import Answer
from gridsight.solve.methods import Inputs
from gridsight.solve.problem import Problem
from gridsight.table import Table


def finish(answer: Answer, outcome: Outcome, problem: Problem, inputs: Inputs) -> Answer:
    """The answer with its table or chart, if the program gave one."""
    answer = replace(answer, code=_naming_its_table(answer.code, problem, inputs))
    if isinstance(outcome.result, bytes):
        return replace(answer, answer=["A chart"], chart=outcome.result)
    if isinstance(outcome.result, Table):
        return replace(answer, answer=[_size(outcome.result)], table=outcome.result)
    return answer


def _naming_its_table(code: str, problem: Problem, inputs: Inputs) -> str:
    """A program that was started on a later table says so, and then gives the same when it is run again."""
    first = next(iter(inputs.tables), None)
    if first is None or first == next(iter(problem.tables)) or code.startswith("use("):
        return code
    return f"use({json.dumps(first, ensure_ascii=False)})\n{code}"


def _size(table: Table) -> str:
    rows, columns = table.height - table.header_rows, table.width
    return f"A table of {rows} row{'s' * (rows != 1)} and {columns} column{'s' * (columns != 1)}"
