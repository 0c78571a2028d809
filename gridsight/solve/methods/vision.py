"""`vision`, from CoReTab: the model looks at the image and types the cells it needs into a program."""

from __future__ import annotations

from gridsight.errors import InputError
from gridsight.models import Message
from gridsight.solve.methods.base import Audience, Method, Prompt
from gridsight.solve.problem import Problem
from gridsight.solve.reply import CANNOT_TELL

REPLY_FORMAT = f"""\
Reply in exactly this form:
<reason>a few short steps</reason>
<code>a Python program that prints the answer and nothing else</code>
<answer>the answer alone; several values as a JSON list</answer>
If what you are given does not hold the answer, write no program and reply <answer>{CANNOT_TELL}</answer>."""

_INSTRUCTIONS = f"""\
You answer questions about an image of a table. Copy the cells that you need into a program, and let the \
program compute the answer. It cannot open files.
For questions about layout, put the table in a list of rows and call row_count(rows), column_count(rows), \
cell_at(row, column, rows), locate(text, rows), row_cells(row, rows) or column_cells(column, rows). Rows and \
columns count from 1, headers included. For merged cells, put the table in an HTML string and call \
merged_cells(html).
{REPLY_FORMAT}"""

# Left to itself, a small model ignores the format.
_FORMAT_GRAMMAR = r"""
start: REPLY
REPLY: "<reason>" /[^<]{0,400}/ "</reason>\n" CODE? "<answer>" /[^<]{1,200}/ "</answer>"
CODE: "<code>" /([^<]|<[^\/])*/ "</code>\n"
"""
NEEDS_IMAGE = "The vision method needs an image. Use --method grounded for other files."


class Vision(Method):
    name = "vision"

    def prompt(self, problem: Problem, audience: Audience) -> Prompt:
        if not audience.sees_images:
            raise InputError(
                "The vision method needs a model that sees images. Name one with --vision-model."
            )
        if not problem.images:
            raise InputError(NEEDS_IMAGE)
        text = "\n".join(filter(None, [problem.context, problem.recap + problem.request]))
        messages = Message("system", _INSTRUCTIONS), Message("user", text, tuple(problem.images))
        return Prompt(messages, fixed_messages=1, grammar=_FORMAT_GRAMMAR if audience.is_small else None)
