"""`gridsight ask`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from gridsight.cli.options import model_options, option, recogniser_option

_METHODS = ("auto", "grounded", "vision", "document", "spreadsheet")


@click.command()
@click.argument("question")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@option("--json", "as_json", is_flag=True, help="Print the answer and its evidence as JSON.")
@option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the result: a chart as .png; a table or values as .csv, .html, .md, .tex, .json or .txt.",
)
@option("--method", type=click.Choice(_METHODS), default="auto", help="How to answer. auto suits the model.")
@recogniser_option
@model_options
def ask(
    question: str,
    files: tuple[Path, ...],
    as_json: bool,
    output: Path | None,
    method: str,
    recogniser: str | None,
    **models: str | None,
) -> None:
    """Answer QUESTION from the tables in each FILE, and show the program and the cells behind it."""
    from gridsight.cli import answers, saving, terminal
    from gridsight.solve import Models, prepare, solve

    if output:
        saving.check_target(output, files)
    problem, model = prepare(question, files, Models(**models), method, recogniser)
    with terminal.working("Writing a program"):
        answer = solve(problem, model, method)
    for note in answer.notes:
        terminal.tell(note)
    try:
        saved = saving.save(answer, output)
    except click.FileError:
        answers.print_answer(answer, None)
        raise
    if as_json:
        click.echo(json.dumps(answer.to_dict() | ({"file": str(saved)} if saved else {})))
    else:
        answers.print_answer(answer, saved)
