"""The network that marks text, tables, gutters and merged cells."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gridsight.read.image.networks import network

#: Tables are found in an overview of about this many pixels.
OVERVIEW_PIXELS = 200_000
#: The font size, in pixels, at which rows and columns are marked.
TEXT_SIZE = 12
#: A line of text is marked as a band this far above and below its middle, in units of its font size.
CORE = 0.25
#: How much is shown around a table when its grid is marked, in units of its font size.
MARGIN = 2.5

# A long image is marked in overlapping bands, so that memory stays flat.
_BAND_PIXELS, _OVERLAP = 600_000, 96


@dataclass(frozen=True)
class Marks:
    """Probabilities, one for each square of two pixels of the image that was marked."""

    text: np.ndarray
    #: Not a probability: the font size, in the same units as these maps.
    size: np.ndarray
    table: np.ndarray
    sideways: np.ndarray
    #: That a cell runs on across the gutter between two columns, or down over that between two rows.
    across: np.ndarray
    down: np.ndarray
    #: Three profiles each: of being a gutter, a cell's edge, and part of the header.
    rows: np.ndarray
    columns: np.ndarray
    #: The pixels of the original for each step of these maps, sideways and down.
    step: tuple[float, float]

    @cached_property
    def written(self) -> np.ndarray:
        return self.text > 0.5

    @cached_property
    def written_in_table(self) -> np.ndarray:
        return self.written & (self.table > 0.5)

    def text_size(self, region: tuple[slice, slice] = np.s_[:, :]) -> float:
        """The usual font size in pixels of the original, or 0 if there is no text."""
        sizes = self.size[region][self.written[region]]
        return float(np.median(sizes)) * self.step[1] if sizes.size else 0


def mark(grey: np.ndarray, scale: float, eagerness: float = 0) -> Marks:
    """`eagerness` is added to the log-odds of lying in a table."""
    scaled = resized(grey, scale)
    height, width = (-(-side // 16) * 16 for side in (scaled.shape[0] + 8, scaled.shape[1] + 8))
    band = max(_BAND_PIXELS // width // 16 * 16, 6 * _OVERLAP)
    parts, weights = [], []
    for top in range(0, max(height - 2 * _OVERLAP, 1), band - 2 * _OVERLAP):
        length = min(band, height - top)
        pixels = channels(scaled[top : top + length], width, length)
        text, areas, rows, columns = (
            part[0] for part in network("segmenter").run(None, {"pixels": pixels[None]})
        )
        maps = np.stack([text[0], *(cv2.resize(area, text.shape[:0:-1]) for area in areas)])
        kept = np.s_[_OVERLAP // 2 if top else 0 : -_OVERLAP // 2 if top + length < height else None]
        parts.append((maps[:, kept], rows[:, kept], columns))
        weights.append(1 + np.count_nonzero((maps[0] > 0) & (maps[2] > 0)))
    all_maps, all_rows, all_columns = zip(*parts, strict=True)
    height, width = ((side + 1) // 2 for side in scaled.shape)
    text, size, *areas = np.concatenate(all_maps, axis=1)[:, :height, :width]
    areas[0] += eagerness
    table, sideways, across, down = map(_probability, areas)
    return Marks(
        _probability(text),
        np.exp2(size) * (TEXT_SIZE / 2),
        table,
        sideways,
        across,
        down,
        _probability(np.concatenate(all_rows, axis=1)[:, :height]),
        _probability(np.average(all_columns, axis=0, weights=weights)[:, :width]),
        (2 * grey.shape[1] / scaled.shape[1], 2 * grey.shape[0] / scaled.shape[0]),
    )


def channels(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """The network's input, padded at the right and bottom: dark on light, and faint rules amplified."""
    paper = int(np.median(grey[::3, ::3]))
    grey = cv2.copyMakeBorder(
        grey, 0, height - grey.shape[0], 0, width - grey.shape[1], cv2.BORDER_CONSTANT, value=(paper,)
    )
    pixels = np.empty((2, height, width), np.float32)
    np.multiply(grey - np.float32(paper), -1 / 128 if paper > 110 else 1 / 128, out=pixels[0])
    np.clip((pixels[0] - cv2.blur(pixels[0], (5, 5))) * 6, -0.7, 0.7, out=pixels[1])
    return pixels


def resized(grey: np.ndarray, scale: float) -> np.ndarray:
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _probability(logits: np.ndarray) -> np.ndarray:
    return np.tanh(logits / 2) / 2 + 0.5
