"""From a problem and a model to an answer."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from gridsight.models import Message, Model, Reply
from gridsight.models.chat import TextListener
from gridsight.solve import doubts, evidence, followups, results
from gridsight.solve.answer import Answer
from gridsight.solve.attempt import Attempt, attempt, run_solution
from gridsight.solve.finishing import finish
from gridsight.solve.methods import Audience, Inputs, Method, Prompt, choose_method, named_method
from gridsight.solve.problem import Problem
from gridsight.solve.reply import Solution


def solve(
    problem: Problem, model: Model, method: str = "auto", on_text: TextListener | None = None
) -> Answer:
    """Ask the model, run its program, and give it one chance to repair a failure.

    `on_text` gets the model's replies piece by piece. An exception that it raises ends the work.
    """
    problem = followups.spelled_out(problem) if model.is_small else problem
    chosen = choose_method(method, problem, model)
    prompt = chosen.prompt(problem, Audience(model.context_tokens, model.sees_images, model.is_small))
    inputs = chosen.inputs(problem)

    def ask(*turns: Message) -> Attempt:
        messages = [*prompt.messages, *turns]
        chat = partial(
            model.chat, messages, max_tokens=prompt.max_tokens, fixed_messages=prompt.fixed_messages
        )
        if turns and on_text:
            on_text("\n")
        reply = chat(grammar=prompt.grammar, on_text=on_text)
        if not turns and (grammar := chosen.rival_grammar(prompt, reply)):
            reply = max(reply, chat(grammar=grammar), key=lambda candidate: candidate.logprob or 0)
        return attempt(reply, chosen, prompt, inputs)

    tried = first = ask()
    if first.error and (request := chosen.repair_request(first.error)):
        tried = ask(Message("assistant", first.reply.text), Message("user", request))
        if tried.error and not tried.solution.answer:
            tried = first
    answer = conclude(tried, problem, chosen, prompt, inputs, model.name)
    if tried is not first and model.is_small and answer.confident:
        return replace(answer, confident=False, reason=f"The model's first program failed: {first.error}")
    return answer


def rerun(problem: Problem, code: str, method: str = "auto") -> Answer:
    """Run a given program, such as an answer's after a change, with no model."""
    chosen = named_method("grounded" if method == "auto" else method, problem)
    prompt, inputs = Prompt(()), chosen.inputs(problem)
    reply = Reply(code)
    tried = run_solution(reply, Solution(code=code), prompt, inputs)
    return conclude(tried, problem, chosen, prompt, inputs, "no model")


def conclude(
    tried: Attempt, problem: Problem, method: Method, prompt: Prompt, inputs: Inputs, model: str
) -> Answer:
    """The program's result wins. Without one, the model's written answer stands, if it had grounds for it."""
    solution, result = tried.solution, tried.outcome.result
    answer = Answer(
        answer=[],
        basis="text",
        confident=False,
        reason="",
        code=solution.code,
        evidence=[],
        method=method.name,
        model=model,
        notes=(
            *(note for document in problem.documents for note in document.notes),
            *prompt.notes,
            *evidence.column_notes(solution.code, inputs.tables),
        ),
        reply=tried.reply.text,
        sources=problem.tables,
    )
    if result is None:
        # Beside a failed program, an answer from some of the rows is a guess at what it would have printed.
        if not solution.answer or (solution.code and not prompt.shows_all_rows):
            return replace(answer, reason=_why_not(tried))
        values = results.as_choices(list(solution.answer), problem.choices)
        reasons = [*doubts.about_text(tried, prompt), *doubts.about_choices(values, problem)]
        return replace(answer, answer=values, reason=" ".join(reasons))

    if inputs.tables or inputs.files:
        cells = evidence.cells_used(solution.code, tried.outcome, inputs, problem.tables)
    else:
        cells = evidence.typed_values(solution.code, problem.tables)
    values = results.as_texts(result) if isinstance(result, list) else []
    values = results.as_choices(values, problem.choices)
    reasons = [
        *doubts.about_program(tried, prompt, values),
        *method.doubts(problem, solution),
        *doubts.about_cells(cells, problem),
        *doubts.about_groups(solution.code, cells, problem),
        *doubts.about_columns(cells, problem),
        *doubts.about_choices(values, problem),
    ]
    answer = replace(
        answer,
        answer=values,
        basis="code",
        confident=not reasons,
        reason=" ".join(reasons) or solution.reason or "The program computed this from the table.",
        evidence=cells,
        notes=tuple(note for note in answer.notes if note not in reasons),
    )
    return finish(answer, tried.outcome, problem, inputs)


def _why_not(tried: Attempt) -> str:
    return tried.failure or tried.solution.reason or "The model found no answer to this in the table."
