"""The many words in which a statement is called true, false or undecided."""

import re

_MOST_WORDS = 4
# Tried in this order, since "not enough" and "not supported" hold words of the later kinds.
_STEMS = {
    "unknown": r"neutral|enough|insufficient|unknown|undetermin|unverif|uncertain|inconclusive|unrelated",
    "no": r"not?\b|false|refut|contradict|conflict|dispro|disput|disagree|den(?:y|ie)|oppos|negat|reject"
    r"|wrong|(?:in|un)(?:correct|consistent|valid|accurate|true|supp)",
    "yes": r"yes\b|true|entail|support|confirm|affirm|correct|consistent|agree|valid|accurate|verif|substant"
    r"|corroborat|right\b",
}


def verdict(words: str) -> str | None:
    """Which of "yes", "no" and "unknown" the words mean, if they are a verdict at all."""
    kinds = (kind for kind, stems in _STEMS.items() if re.search(rf"\b(?:{stems})", words.lower()))
    return next(kinds, None) if len(words.split()) <= _MOST_WORDS else None
