"""Which words of a line belong together."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from gridsight.read.pdf.words import Phrase, Word

#: Unless the space only groups thousands.
_TWO_AMOUNTS = re.compile(r"(?!-?\d{1,3} \d{3}(?:,\d\d?)?$)(?:[-−+$€£]?\d(?:[\d,.]*\d)?%?(?: |$)){2}")
#: Words further apart than this many font sizes are not one phrase.
WIDEST_SPACE = 0.8


def phrases_of(words: Iterable[Word], walls: np.ndarray) -> list[Phrase]:
    """From top to bottom. `walls` marks the pixels of upright rules."""
    return sorted(map(Phrase, chains_of(words, walls, WIDEST_SPACE)), key=lambda phrase: phrase.middle)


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
