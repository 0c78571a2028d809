"""The `gridsight` command. Each subcommand parses arguments, calls one function and prints."""

import click

from gridsight.cli.ask import ask
from gridsight.cli.eval import evaluate
from gridsight.cli.read import read
from gridsight.cli.render import render
from gridsight.errors import GridsightError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except GridsightError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gridsight")
def main() -> None:
    """Ask a table a question; get the answer, the program and the cells behind it."""


main.add_command(render)
main.add_command(ask)
main.add_command(read)
main.add_command(evaluate)
