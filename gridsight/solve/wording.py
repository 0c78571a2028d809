"""The numbers and names that a question spells out."""

from __future__ import annotations

import re
from decimal import Decimal

_NUMBER = re.compile(
    r"(?:(?<![\w)])([-−]))?[$€£¥]?(?<![^\W_])(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+)"
    r" ?(k|thousand|m|million|bn|billion)?(?(3)\b)",
    re.IGNORECASE,
)
_EUROPEAN = re.compile(r"(?<![\d.,])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)")
_POWERS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_PLACES = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBER_WORDS = {word: n for words in (_COUNTS, _PLACES) for n, word in enumerate(words.split())}
_NUMBER_WORDS |= {"once": 1, "twice": 2, "double": 2, "half": 2, "dozen": 12, "hundred": 100}
# A small model strays into any branch that is open, so the rarer ones open only on words such as these.
_HINTS = {
    "average": r"average|mean|typical|usual",
    "exclusion": r"\w+n['’]t|no[nt]?|other|beside|except|exclud\w+|without|apart|outside",
    "layout": r"row|line|col(?:umn)?|cell|merged?|span\w*|locat\w+|position|coordinate|dimension",
    "neighbour": r"after|before|next|pre[vc]\w+|prior|above|below|under|follow\w*|succe\w+|behind|ahead",
    "zero": r"\w+n['’]t|no(?:t|ne|thing)?|never|any|without|nil|\w+less|negative|positive|loss|freezing",
}


def numbers(question: str) -> list[str]:
    """As Python literals. "5 million" gives 5 and 5000000, since a table may be in either unit."""
    found: list[Decimal] = []
    for sign, digits, scale in _NUMBER.findall(question):
        number = Decimal(("-" if sign else "") + digits.replace(",", ""))
        found += [number, number.scaleb(_POWERS.get(scale.lower(), 0))]
    found += [Decimal(_NUMBER_WORDS[word]) for word in words(question.lower()) if word in _NUMBER_WORDS]
    return list(dict.fromkeys(f"{number:f}" for number in found))


def with_decimal_points(question: str) -> str:
    """For a table with decimal commas: 1.000,5 becomes 1000.5. An English 1,000 may be meant, and is kept."""

    def plain(found: re.Match[str]) -> str:
        is_english = re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[0])
        number = found[0].replace(".", "").replace(",", ".")
        return f"{found[0]} (or {number})" if is_english else number

    return _EUROPEAN.sub(plain, question)


def words(question: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", question)))


def counted_words(question: str) -> list[str]:
    """What "how many" asks about."""
    return re.findall(r"\bhow many (?:more |fewer |less |total )?(\w+)", question.lower())


def asks_which(question: str) -> list[str]:
    """If the question opens with "who" or "which", that word and the next two. Its answer is then no sum."""
    found = re.match(r"\W*(?:(?:in|on|at|for|from|to) )?(who|which)\b\W*(\w*)\W*(\w*)", question.lower())
    return list(found.groups()) if found else []


def hints_at(topic: str, question: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{_HINTS[topic]})s?\b", question))


def proper_names(question: str) -> list[str]:
    """Quoted phrases, and runs of capitalised words that do not open a sentence."""
    quoted = re.findall(r"""(?<!\w)["“'‘]([^"”'’]+)["”'’](?!\w)""", question)
    runs = re.findall(r"(?<=[\w,] )[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*", question)
    return list(dict.fromkeys([*quoted, *runs]))
