"""The numbers and names that a question spells out."""

from __future__ import annotations

import re
from decimal import Decimal

_NUMBER = re.compile(
    r"(?:(?<![\w)])([-−]))?[$€£¥]?(?<![^\W_])(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+)"
    r" ?(k|thousand|m|million|bn|billion)?(?(3)\b)",
    re.IGNORECASE,
)
_POWERS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_PLACES = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBER_WORDS = {word: n for words in (_COUNTS, _PLACES) for n, word in enumerate(words.split())}
_NUMBER_WORDS |= {"once": 1, "twice": 2, "double": 2, "half": 2, "dozen": 12, "hundred": 100}


def numbers(question: str) -> list[str]:
    """As Python literals. "5 million" gives 5 and 5000000, since a table may be in either unit."""
    found: list[Decimal] = []
    for sign, digits, scale in _NUMBER.findall(question):
        number = Decimal(("-" if sign else "") + digits.replace(",", ""))
        found += [number, number.scaleb(_POWERS.get(scale.lower(), 0))]
    found += [Decimal(_NUMBER_WORDS[word]) for word in words(question.lower()) if word in _NUMBER_WORDS]
    return list(dict.fromkeys(f"{number:f}" for number in found))


def words(question: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", question)))


def counted_words(question: str) -> list[str]:
    """What "how many" asks about."""
    return re.findall(r"\bhow many (?:more |fewer |less |total )?(\w+)", question.lower())


def asks_which(question: str) -> list[str]:
    """If the question opens with "who" or "which", that word and the next. Its answer is then no sum."""
    found = re.match(r"\W*(?:(?:in|on|at|for|from|to) )?(who|which)\b\W*(\w*)", question.lower())
    return list(found.groups()) if found else []


def mentions_layout(question: str) -> bool:
    words = r"row|line|col(?:umn)?|cell|merged?|span\w*|locat\w+|position|coordinate|dimension"
    return bool(re.search(rf"(?i)\b(?:{words})s?\b", question))


def excludes(question: str) -> bool:
    """Whether the question may be leaving something out."""
    return bool(
        re.search(
            r"(?i)n['’]t\b|\b(?:no[nt]?|other|besides?|ex(?:cept|clud\w+)|without|apart|outside)\b", question
        )
    )


def proper_names(question: str) -> list[str]:
    """Quoted phrases, and runs of capitalised words that do not open a sentence."""
    quoted = re.findall(r"""(?<!\w)["“'‘]([^"”'’]+)["”'’](?!\w)""", question)
    runs = re.findall(r"(?<=[\w,] )[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*", question)
    return list(dict.fromkeys([*quoted, *runs]))
