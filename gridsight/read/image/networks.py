"""The reader's two networks, which ship with the package."""

from functools import cache
from pathlib import Path

from gridsight.models.runtime import InferenceSession, open_session

WEIGHTS = Path(__file__).with_name("weights")


@cache
def network(name: str) -> InferenceSession:
    # They are too small to gain from threads of their own. Reading several images at once does.
    return open_session(WEIGHTS / f"{name}.onnx", threads=1)
