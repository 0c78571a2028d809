"""A PP-OCR recogniser, for scripts that ours does not know and as a second opinion."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gridsight.errors import ModelError
from gridsight.models import hub
from gridsight.models.runtime import InferenceSession, open_session
from gridsight.read.image import recogniser
from gridsight.read.image.lines import Line, cut
from gridsight.read.image.recogniser import SURE, Reading, decode

SUGGESTED = "PaddlePaddle/PP-OCRv6_small_rec_onnx"
_FILES = ("inference.onnx", "inference.yml")
_HEIGHT, _LEAST_WIDTH = 48, 96


class Recogniser(NamedTuple):
    session: InferenceSession
    alphabet: list[str]


@cache
def load(name: str) -> Recogniser:
    import yaml

    weights, settings = (hub.fetch(name, _FILES) / file for file in _FILES)
    try:
        characters = yaml.load(settings.read_bytes(), yaml.BaseLoader)["PostProcess"]["character_dict"]
        loaded = Recogniser(open_session(weights), [*characters, " "])
        _read(loaded, np.zeros((_HEIGHT, _LEAST_WIDTH), np.uint8))
    # ONNX Runtime's errors have no base class of their own.
    except Exception as error:
        raise ModelError(
            f"{name} is not a PP-OCR recogniser. It needs {' and '.join(_FILES)}, as in {SUGGESTED}."
        ) from error
    return loaded


def read_lines(other: Recogniser, grey: np.ndarray, lines: Sequence[Line]) -> list[Reading]:
    """Our reading where it is sure, and otherwise the surer of the two."""
    readings = recogniser.read_lines(grey, lines)
    for index, (line, ours) in enumerate(zip(lines, readings, strict=True)):
        # A lone stroke of another script passes for a dash or a plus.
        stroke = not any(map(str.isalnum, ours.text))
        if ours.confidence < SURE or stroke:
            theirs = _read(other, cut(grey, line, _HEIGHT))
            foreign = (
                stroke and theirs.text.isalpha() and not theirs.text.isascii() and theirs.confidence > SURE
            )
            if theirs.text and (theirs.confidence > ours.confidence or foreign):
                readings[index] = theirs
    return readings


def _read(other: Recogniser, crop: np.ndarray) -> Reading:
    pixels = np.zeros((1, 3, _HEIGHT, max(crop.shape[1], _LEAST_WIDTH)), np.float32)
    pixels[..., : crop.shape[1]] = crop / 127.5 - 1
    [[chances]] = other.session.run(None, {other.session.get_inputs()[0].name: pixels})
    if chances.shape[1] != len(other.alphabet) + 1:
        raise ValueError("the characters do not belong to these weights")
    return decode(chances, np.array([len(chances)]), other.alphabet)[0]
