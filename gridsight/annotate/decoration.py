"""Teachers dress an answer in Markdown or LaTeX. A student is taught it plain."""

from __future__ import annotations

import re

_WRAPPED = re.compile(
    r"```\w*\n(.+)```|`(.+)`|\*\*(.+)\*\*|\$(.+)\$|\\\[(.+)\\\]|\\\((.+)\\\)|\\(?:boxed|text\w*)\{(.+)\}",
    re.DOTALL,
)


def plain(text: str) -> str:
    """Without the marks that enclose all of it."""
    while found := _WRAPPED.fullmatch(text := text.strip()):
        text = re.sub(r"\\(?=[$%&])", "", found[found.lastindex or 0])
    return text


def plain_trace(reply: str) -> str:
    return re.sub(r"(?s)(?<=<answer>)(?:(?!<answer>).)*?(?=</answer>)", lambda found: plain(found[0]), reply)


def plain_prose(reply: str) -> str:
    """Ends in "Therefore, " and the answer alone, if the teacher ended with the sentence it was asked for."""
    closing = r"(?is)(.*)\btherefore,? the (?:final )?answers? (?:is|are):?\s+(.+?)(?:\n\W*final answer.*)?"
    if not (found := re.fullmatch(closing, reply := reply.replace("**", ""))):
        return reply
    values = found[2].strip().removesuffix(".").split(" | ")
    return f"{found[1]}Therefore, {' | '.join(map(plain, values))}"
