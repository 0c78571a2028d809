"""The named looks."""

import random
from collections.abc import Collection

from gridsight.render.freeform import draw_freeform
from gridsight.render.look import Look

LOOKS = ("random",)


def draw_look(name: str, seed: int, fonts: Collection[str] | None = None) -> Look:
    """One variation of a named look. `fonts` restricts the families that it may use."""
    return draw_freeform(Look(name, seed), random.Random(f"{name} {seed}"), fonts)
