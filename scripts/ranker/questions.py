"""Questions with known programs, from the patterns in questions.txt, about made-up and real tables."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from slots import Slots
from tables import Made

from gridsight.solve.search.profile import Profile

OPENINGS = [
    "can you tell me ",
    "please ",
    "I'd like to know ",
    "quick question: ",
    "according to the table, ",
    "ok, ",
]
ENDINGS = [
    " in this table",
    " here",
    " please",
    " right now",
    " this year",
    " on the list",
    " exactly",
    " so far",
]
STORIES = [
    "{person} [recorded|counted|tracked|wrote down|kept track of] the number of {N} [for|"
    "of|in] each {thing}. ",
    "[A teacher|An analyst|The manager|A local shop|Mr. Dalton] [compared|looked at|made a "
    "table of] the {N} of [several|some] {things}. ",
    "[For a project|Out of curiosity|As part of a survey], {person} [asked about|found out|"
    "studied] how many {N} there were [each|every] {thing}. ",
    "[Look at the table|Use the table below|The table shows some results|Here is our data]. ",
]
CHECKS = ["true or false: ", "is it true that ", "check whether ", "verify this claim: "]
COUNTING = [
    " Count from 1.",
    " Headers count as rows.",
    " The header is row 1.",
    " Rows and columns are numbered from 1, starting at row 1, column 1.",
    " Include the header row.",
    " Reply as (row, column).",
    " Ignore the title, which is not a row.",
    " Keep the order.",
    " A merged cell counts in every position.",
    ' Write "none" if there is nothing.',
    " Answer in JSON.",
]


class Pattern(NamedTuple):
    families: set[str]
    program: str
    wordings: list[str]


class Asked(NamedTuple):
    question: str
    choices: tuple[str, ...]
    program: str


def patterns() -> list[Pattern]:
    found: list[Pattern] = []
    families: set[str] = set()
    for line in Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            families = set(line[2:].split())
        elif line.startswith("  "):
            found[-1].wordings.append(line.strip())
        elif line and not line.startswith("//"):
            found.append(Pattern(families, line, []))
    return found


def ask(pattern: Pattern, made: Made, profile: Profile, rng: random.Random, wording: str) -> Asked:
    """Raises LookupError or ValueError if the table lacks something that the pattern needs."""
    is_statement = wording.startswith("! ")
    is_plain = "records" in made.families or "periods" in made.families or "layout" in pattern.families
    story = _expand(rng.choice(STORIES), rng) if rng.random() < (0.03 if is_plain else 0.4) else ""
    text = " ".join(_expand(wording.removeprefix("! "), rng).split())
    slots = Slots(made, profile, rng, pattern.program, text)
    text, story = (re.sub(r"\{(.+?)\}", lambda slot: slots.said(slot[1]), part) for part in (text, story))
    program = re.sub(r"\{(.+?)\}", lambda slot: slots.written(slot[1]), pattern.program)
    if "layout" in pattern.families:
        end = "?" if text.startswith(("wh", "how", "are", "does", "in ")) else "."
        return Asked(
            _capital(text) + end + "".join(rng.sample(COUNTING, rng.choice([0, 0, 1, 2, 3]))), (), program
        )
    if is_statement and rng.random() < 0.75:
        return Asked(
            _roughened(text, rng), rng.choice([("true", "false"), ("yes", "no", "unknown")]), program
        )
    text = rng.choice(CHECKS) + text if is_statement else text
    if rng.random() < 0.08 and not is_statement and text.startswith(("wh", "how")):
        text = rng.choice(OPENINGS) + text
    if rng.random() < 0.1 and "{r}" in pattern.program and "." not in text and not is_statement:
        text += rng.choice([" for ", " at ", " according to "]) + slots.said("x")
    if rng.random() < 0.1 and "." not in text:
        text += rng.choice(ENDINGS)
    if not story and rng.random() < 0.4:
        return Asked(text.lower() + rng.choice(["", "?"]), (), program)
    is_order = re.match(r"(?:show|list|find|calc|comp|give|disp|sel|retr|get|name|group|filter)", text)
    return Asked(story + _capital(text) + ("." if is_order else "?"), (), program)


def _expand(wording: str, rng: random.Random) -> str:
    while (
        chosen := re.sub(r"\[([^\[\]]*)\]", lambda options: rng.choice(options[1].split("|")), wording)
    ) != wording:
        wording = chosen
    return wording


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _roughened(text: str, rng: random.Random) -> str:
    """Statements are often terse, or loose in their grammar."""
    if rng.random() < 0.5:
        return _capital(text) + "."
    words = [word for word in text.lower().split() if word not in ("the", "a") or rng.random() < 0.8]
    return " ".join(words)
