"""Scores and their intervals. Every metric is a function of tallies that add up over items."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU

#: (earned, possible), or BLEU's ten counts.
Tally = Sequence[float]
#: By metric. None stands for an item that could not be scored, which leaves its whole metric unscored.
Tallies = dict[str, Tally | None]

_RESAMPLES = 1000
_Z = 1.959964
_BLEU = BLEU(effective_order=True)


class Estimate(NamedTuple):
    """A percentage over `items` items, with its 95% interval."""

    percent: float
    low: float
    high: float
    items: int


def passed(is_right: object, metric: str = "accuracy") -> Tallies:
    return {metric: (int(bool(is_right)), 1)}


def retrieval(hits: int, predicted: int, gold: int, prefix: str = "") -> Tallies:
    return {
        f"{prefix}precision": (hits, predicted),
        f"{prefix}recall": (hits, gold),
        f"{prefix}f1": (2 * hits, predicted + gold),
    }


def bleu(reply: str, reference: str) -> Tallies:
    found = _BLEU.sentence_score(reply, [reference])
    return {"bleu": (*found.counts, *found.totals, found.sys_len, found.ref_len)}


def falls_short(tallies: Tallies) -> bool:
    """BLEU has no right and wrong, so it never does."""
    return any(len(tally) == 2 and tally[0] < tally[1] - 1e-9 for tally in tallies.values() if tally)


def estimate(tallies: Sequence[Tally]) -> Estimate:
    """Wilson's interval for right or wrong. Otherwise a bootstrap over items, whose cells fail together."""
    counts = np.array(tallies, dtype=float)
    percent = _percent(counts.sum(axis=0))
    if not {tuple(tally) for tally in tallies} <= {(0, 1), (1, 1)}:
        low, high = _middle([_percent(sums) for sums in _resampled(counts)])
        # Items that all score alike would claim certainty.
        if high - low > 1e-9:
            return Estimate(percent, low, high, len(counts))
    return Estimate(percent, *_wilson(min(max(percent / 100, 0), 1), len(counts)), len(counts))


def difference(first: Sequence[Tally], second: Sequence[Tally]) -> Estimate:
    """The second score less the first, by a bootstrap that keeps each item's two results together."""
    counts = np.hstack([np.array(first, dtype=float), np.array(second, dtype=float)])
    half = counts.shape[1] // 2

    def gain(sums: NDArray) -> float:
        return _percent(sums[half:]) - _percent(sums[:half])

    percent, (low, high) = gain(counts.sum(axis=0)), _middle(list(map(gain, _resampled(counts))))
    if high - low <= 1e-9:
        # Every item moved alike, so allow for the share of others that a sample this small can miss.
        unseen = _wilson(0, len(counts))[1] / 100
        low, high = (percent + unseen * (extreme - percent) for extreme in (-100, 100))
    return Estimate(percent, low, high, len(counts))


def _percent(sums: NDArray) -> float:
    if len(sums) == 2:
        return float(100 * sums[0] / sums[1]) if sums[1] else 0.0
    *grams, length, reference_length = map(int, sums)
    return BLEU.compute_bleu(grams[:4], grams[4:], length, reference_length, smooth_method="exp").score


def _resampled(counts: NDArray) -> Iterator[NDArray]:
    # Equal items are drawn as one kind, which makes a large benchmark as quick as a small one.
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    return (random.multinomial(len(counts), sizes / len(counts)) @ kinds for _ in range(_RESAMPLES))


def _middle(values: Sequence[float]) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _wilson(share: float, count: int) -> tuple[float, float]:
    weight = _Z**2 / count
    spread = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((share + weight / 2 + side * spread) / (1 + weight) for side in (-1, 1))
    return 100 * max(low, 0), 100 * min(high, 1)
