"""One helper call a step. The grammar holds all that the order spells out, and the model settles the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib.resources import files

from gridsight.models import Message
from gridsight.solve import analysis
from gridsight.solve.intent import Step, named_tables, steps
from gridsight.solve.methods.base import Audience, Inputs, Method, Prompt
from gridsight.solve.methods.operating import additions, charts, edits, merges
from gridsight.solve.methods.operating.mentions import Order
from gridsight.solve.methods.operating.patterns import exactly, listed
from gridsight.solve.problem import Problem
from gridsight.solve.reply import CANNOT_TELL, Solution, is_refusal
from gridsight.table import Table
from gridsight.table.values import column_names

_INSTRUCTIONS = "Carry out each order on the table with one line of Python."
_NOT_UNDERSTOOD = (
    "The small model found no way to do this. Use the table's own names for its columns and rows, "
    "give one step at a time, or name a larger model with --model."
)
_SHOWN_COLUMNS = 6
_GRAMMARS = {
    "delete": edits.delete,
    "keep": edits.keep,
    "update": edits.update,
    "add column": additions.add_column,
    "add row": additions.add_row,
    "sort": edits.sort,
    "chart": charts.chart,
}


class Operating(Method):
    name = "grounded"

    def prompt(self, problem: Problem, audience: Audience) -> Prompt:
        tables, orders = self.inputs(problem).tables, _orders(problem)
        if orders[0][0] == "merge":
            program, shown = merges.merge(orders[0][1], problem), f"Tables: {', '.join(tables)}"
        else:
            program = listed((_GRAMMARS[kind](order) for kind, order in orders), "\n")
            shown = _describe(next(iter(tables.values())), orders)
        examples = _examples(orders[0][0])
        return Prompt(
            (*examples, Message("user", f"{shown}\nDo: {problem.question.strip()}")),
            fixed_messages=len(examples),
            grammar=f"start: REPLY\nREPLY: {program or exactly(CANNOT_TELL)}",
            max_tokens=400,
            shows_all_rows=False,
        )

    def parse(self, reply: str) -> Solution:
        return Solution(_NOT_UNDERSTOOD, declined=True) if is_refusal(reply) else Solution(code=reply.strip())

    def target(self, solution: Solution) -> str:
        return CANNOT_TELL if solution.declined else solution.code

    def inputs(self, problem: Problem) -> Inputs:
        return Inputs(_tables(problem))

    def repair_request(self, error: str) -> str | None:
        # Whatever else the grammar allows would be another change than the one that was ordered.
        return None

    def doubts(self, problem: Problem, solution: Solution) -> list[str]:
        unused = [text for _, order in _orders(problem) for text in _unused(order, solution.code)]
        return [f"The program makes no use of {', '.join(dict.fromkeys(unused))}."] if unused else []


def _tables(problem: Problem) -> dict[str, Table]:
    if steps(problem)[0].kind == "merge":
        return {name: problem.tables[name] for name in merges.tables_of(problem)}
    named = named_tables(problem.question, problem)
    name = named[0] if len(named) == 1 else next(iter(problem.links))
    return {name: problem.tables[name]}


def _orders(problem: Problem) -> list[tuple[str, Order]]:
    """A clause that names nothing in the table only says more about the step before it."""
    tables, whole = _tables(problem), list[Step]()
    for step in steps(problem):
        order = Order(step.text, tables, problem.links)
        if whole and not order.mentions and not order.says(r"\w*dup\w+|empty|blank|missing"):
            step = Step(whole[-1].kind, whole.pop().text + step.text)
        whole.append(step)
    return [(kind, Order(text, tables, problem.links)) for kind, text in whole]


def _unused(order: Order, code: str) -> Iterator[str]:
    """A number or a name that the program passes over is a part of the order that was not carried out."""
    written = " ".join(analysis.literals(code)).casefold()
    numbers = {text.lstrip("-") for text in analysis.literals(code)}
    for mention in order.mentions:
        if mention.kind == "number":
            values = {text.lstrip("-") for n in order.numbers(mention) for text in analysis.literals(n)}
            is_used = values & numbers or mention.text in written or not mention.text[-1].isdigit()
        else:
            names = mention.columns if mention.kind == "column" else [mention.text]
            is_loose = not mention.is_sure or order.is_subject(mention)
            is_used = is_loose or any(name.casefold() in written for name in names)
        if not is_used and not (mention.kind == "number" and order.follows(mention, "from")):
            yield f'"{mention.text}"'


def _describe(table: Table, orders: Sequence[tuple[str, Order]]) -> str:
    """The columns that matter, each with a cell or two. Every token is paid for on each request."""
    mentions = [mention for _, order in orders for mention in order.of("column", "cell")]
    names, named = column_names(table), {name for mention in mentions for name in mention.columns}
    most = (
        30 if orders[0][0] == "add row" or not named else max(len(named), _SHOWN_COLUMNS * (len(names) < 9))
    )
    lines = []
    for i in sorted(sorted(range(len(names)), key=lambda i: names[i] not in named)[:most]):
        cells = [m.text for m in mentions if m.kind == "cell" and names[i] in m.columns]
        cells = cells or table.body.columns[i].cells.slice(int(table.body.records.argmax()), 1).to_pylist()
        lines.append(f"{names[i]}: {' | '.join(cell[:24] for cell in cells)}".replace("\n", " "))
    return "\n".join(lines)


def _examples(kind: str) -> tuple[Message, ...]:
    """Each paragraph under the kind's heading is an order, and on its last line the reply."""
    sections = (files(__package__) / "examples.txt").read_text(encoding="utf-8").split("## ")
    section = next(text for text in sections if kind in text.partition("\n")[0]).partition("\n")[2]
    messages = [Message("system", _INSTRUCTIONS)]
    for example in section.strip().split("\n\n"):
        order, _, reply = example.rpartition("\n")
        messages += [Message("user", order), Message("assistant", reply)]
    return tuple(messages)
