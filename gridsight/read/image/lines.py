"""Lines of text in an image, and the crops that the recogniser reads. Training cuts them the same way."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

CROP_HEIGHT = 24
#: The recogniser emits one frame for this many columns of pixels.
FRAME_WIDTH = 2
#: Stands for text in a script that the recogniser does not know, or upside down.
UNKNOWN = "\ufffd"

# In units of the font size.
ASCENT, DESCENT, SIDE = 1.02, 0.35, 0.22

_GAP = np.full((CROP_HEIGHT, 7), -1, np.float32)


class Line(NamedTuple):
    """Where one line of text lies, in pixels. `size` is its font size."""

    left: float
    right: float
    baseline: float
    size: float

    @property
    def middle(self) -> float:
        return self.baseline - self.size / 3


def cut(grey: np.ndarray, line: Line, height: int = CROP_HEIGHT) -> np.ndarray:
    """The line's pixels, scaled to `height`."""
    top, bottom = round(line.baseline - ASCENT * line.size), round(line.baseline + DESCENT * line.size)
    left, right = round(line.left - SIDE * line.size), round(line.right + SIDE * line.size)
    rows, columns = max(bottom - top, 1), max(right - left, 1)
    crop = cv2.getRectSubPix(grey, (columns, rows), (left + (columns - 1) / 2, top + (rows - 1) / 2))
    size = max(round(columns * height / rows), 4), height
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA if rows > height else cv2.INTER_CUBIC)


def ink(crop: np.ndarray) -> np.ndarray:
    """Background 0 and ink 1, whatever their colours were."""
    band = crop[CROP_HEIGHT // 5 : -CROP_HEIGHT // 6].astype(np.float32).ravel()
    background = np.partition(band, band.size // 2)[band.size // 2]
    band -= background
    contrast = max(band.max(), 24) if np.dot(band * band, band) > 0 else min(band.min(), -24)
    return np.clip((crop - background) / contrast, -1, 1, dtype=np.float32)


def strip(crops: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Crops side by side, so that one call reads them all, and the column at which each one ends."""
    pieces = [piece for crop in crops for piece in (_GAP[:, :4], crop, _GAP[:, : 4 + -crop.shape[1] % 4])]
    return np.hstack(pieces), np.cumsum([piece.shape[1] for piece in pieces])[2::3]
