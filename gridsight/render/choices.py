"""Choices: weighted ones by chance, and named ones by the user."""

import random
from collections.abc import Collection, Mapping
from typing import TypeVar

from gridsight.errors import InputError

T = TypeVar("T")


def pick(rng: random.Random, weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"There is no {kind} named {name!r}. Choose from: {', '.join(known)}.")
