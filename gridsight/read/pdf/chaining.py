"""Which words of a line belong together."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gridsight.read.pdf.words import Phrase, Word

#: Unless the space only groups thousands.
_TWO_AMOUNTS = re.compile(r"(?!-?\d{1,3} \d{3}(?:,\d\d?)?$)(?:[-−+$€£]?\d(?:[\d,.]*\d)?%?(?: |$)){2}")
#: Words further apart than this many font sizes are not one phrase.
_WIDEST_SPACE = 0.8


def phrases_of(words: Iterable[Word], walls: np.ndarray) -> list[Phrase]:
    """From top to bottom. `walls` marks the pixels of upright rules."""
    return sorted(map(Phrase, chains_of(words, walls, _WIDEST_SPACE)), key=lambda phrase: phrase.middle)


def chains_of(words: Iterable[Word], walls: np.ndarray, space: float) -> list[list[Word]]:
    """Words on one line that lie at most `space` font sizes apart."""
    chains: list[list[Word]] = []
    near: dict[int, list[list[Word]]] = defaultdict(list)
    for word in sorted(words, key=lambda word: word.left):
        reach = range(int((word.middle - word.size) // 16), int((word.middle + word.size) // 16) + 1)
        latest = (chain for row in reach for chain in near[row][:-7:-1])
        chain = next((chain for chain in latest if _leads(chain[-1], word, walls, space)), None)
        if chain is None:
            chains.append(chain := [])
            near[int(word.middle // 16)].append(chain)
        chain.append(word)
    return chains


def _leads(last: Word, word: Word, walls: np.ndarray, space: float) -> bool:
    size, gap = max(last.size, word.size), word.left - last.right
    if (
        last.angle
        or word.angle
        or word.apart
        or gap > space * size
        or abs(last.middle - word.middle) > 0.5 * size
    ):
        return False
    # A typewriter parts its columns with a single space.
    if gap > 0.5 * size and _TWO_AMOUNTS.fullmatch(f"{last.text} {word.text}"):
        return False
    if gap < 1:
        return True
    return not walls[min(int(word.middle), len(walls) - 1), int(last.right) : int(word.left) + 1].any()


def with_seams(words: list[Word]) -> list[Word]:
    """A spreadsheet prints a number at the right of its cell hard against the text of the next.

    What tells them apart is a gap that is no space, line after line at the same place.
    """
    gaps = {
        index: gap
        for index, (last, word) in enumerate(pairwise(words), 1)
        if 0.1 < (gap := (word.left - last.right) / word.size) < _WIDEST_SPACE
        and abs(word.baseline - last.baseline) < 1
    }
    # PDFium drops a space that is drawn on its own, and some programs write none at all.
    spaces = {(words[index].font, round(100 * gap)) for index, gap in gaps.items() if words[index].spaced}
    stacks, others = defaultdict(list), 0
    for index, gap in gaps.items():
        word = words[index]
        if spaces.isdisjoint((word.font, round(100 * gap) + error) for error in (-1, 0, 1)):
            if words[index - 1].text[-1].isdigit():
                stacks[round(word.left)].append(index)
            else:
                others += 1
    seams = {index for stack in stacks.values() if len(stack) > 2 and others < len(stack) for index in stack}
    return [word._replace(apart=True) if index in seams else word for index, word in enumerate(words)]
