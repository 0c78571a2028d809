"""`grounded` for a small model: one line of helper calls, held by a grammar to the table's real names."""

from __future__ import annotations

from dataclasses import replace
from importlib.resources import files

from gridsight.models import Message, Reply
from gridsight.solve import analysis
from gridsight.solve.grammar import grammar, starting_otherwise
from gridsight.solve.methods.base import Audience, Inputs, Method, Prompt
from gridsight.solve.naming import foreign_names
from gridsight.solve.outline import MAX_COLUMNS, Column, describe, outline
from gridsight.solve.preview import relevant_text
from gridsight.solve.problem import Problem
from gridsight.solve.reply import CANNOT_TELL, Solution, is_refusal
from gridsight.solve.wording import with_decimal_points

MAX_TABLES = 3
_CONTEXT_BYTES = 200
_CORNERED_LOGPROB = -6.0


def _examples() -> tuple[Message, ...]:
    """Each paragraph after the first is a request, and on its last line the reply."""
    system, *examples = (files(__package__) / "guided.txt").read_text(encoding="utf-8").strip().split("\n\n")
    messages = [Message("system", system)]
    for example in examples:
        request, _, reply = example.rpartition("\n")
        messages += [Message("user", request), Message("assistant", reply)]
    return tuple(messages)


class Guided(Method):
    """The reply is the bare program: on a CPU, each token of reasoning would cost a tenth of a second."""

    name = "grounded"

    def prompt(self, problem: Problem, audience: Audience) -> Prompt:
        outlines = _outlines(problem)
        parts = [relevant_text(problem.context, problem.question, _CONTEXT_BYTES)]
        for name, columns in outlines.items():
            heading = f'Table "{name}"' if len(outlines) > 1 else "Table"
            title = problem.tables[name].title[:_CONTEXT_BYTES]
            parts += [f"{heading} ({title})" if title else heading, describe(columns)]
        if any(column.mark == "," for name in outlines for column in problem.tables[name].body.numbers):
            problem = replace(problem, question=with_decimal_points(problem.question))
        parts.append(f"Q: {problem.request}")
        notes = [
            f"The model saw {MAX_COLUMNS} of the {problem.tables[name].width} columns of {name}."
            for name in outlines
            if problem.tables[name].width > MAX_COLUMNS
        ]
        examples = _examples()
        images = tuple(problem.images) if audience.sees_images else ()
        return Prompt(
            (*examples, Message("user", "\n".join(filter(None, parts)), images)),
            fixed_messages=len(examples),
            grammar=grammar(problem.question, outlines),
            max_tokens=256,
            shows_all_rows=False,
            notes=tuple(notes),
        )

    def parse(self, reply: str) -> Solution:
        declined = is_refusal(reply.strip().rpartition("\n")[2])
        return Solution(declined=True) if declined else Solution(code=reply.strip())

    def target(self, solution: Solution) -> str:
        return CANNOT_TELL if solution.declined else solution.code

    def inputs(self, problem: Problem) -> Inputs:
        return Inputs({name: problem.tables[name] for name in _candidates(problem)})

    def rival_grammar(self, prompt: Prompt, reply: Reply) -> str | None:
        # Greedy decoding cannot take back a first word that led into a corner of the grammar.
        is_cornered = reply.logprob is not None and reply.logprob < _CORNERED_LOGPROB
        return starting_otherwise(prompt.grammar, reply.text) if prompt.grammar and is_cornered else None

    def repair_request(self, error: str) -> str | None:
        # The grammar would force some other row on a model whose row is not there.
        return None if error.startswith("NoMatchError") else f"Error: {error}\nWrite another program."

    def doubts(self, problem: Problem, solution: Solution) -> list[str]:
        columns = [column for table in _outlines(problem).values() for column in table]
        foreign = foreign_names(problem.question, columns)
        return [f'No cell holds "{name}".' for name in foreign if name in analysis.literals(solution.code)]


def _candidates(problem: Problem) -> list[str]:
    """The table that the question's words meet best. The model chooses among those that tie."""
    best = max(links.score for links in problem.links.values())
    return [name for name, links in problem.links.items() if links.score == best][:MAX_TABLES]


def _outlines(problem: Problem) -> dict[str, list[Column]]:
    return {
        name: outline(problem.question, problem.tables[name], problem.links[name])
        for name in _candidates(problem)
    }
