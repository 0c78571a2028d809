"""Weighted choice."""

import random
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def pick(rng: random.Random, weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]
