"""Arithmetic in the words of a question. Plain operators work on values too."""


def difference(a: float, b: float) -> float:
    """How far apart two values are; never negative."""
    return abs(a - b)


def change(start: float, end: float) -> float:
    """How much a value rose; negative if it fell."""
    return end - start


def percent_change(start: float, end: float) -> float:
    """The change as a percentage of the start."""
    return 100 * (end - start) / abs(start)


def percent_of(part: float, whole: float) -> float:
    """The part's share of the whole, from 0 to 100."""
    return 100 * part / whole
