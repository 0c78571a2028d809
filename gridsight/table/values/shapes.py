"""A column's cells, grouped by shape: `$4,370.25` and `$9,812.50` are both `$1,111.11`.

A million numbers have a few dozen shapes. So Python judges each shape, and arrays do the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridsight.table.values.numbers import NARROW

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
#: In a template, the byte that stands for "the cell's own byte" and the one for "nothing".
KEEP, DROP = 1, 0
_PIECE = 1 << 16


class Shapes:
    def __init__(self, column: pa.Array) -> None:
        self.cells = trimmed(column)
        self._narrow = self.cells
        content = _content(self.cells)
        self.has_letters = bool(content.max(initial=0) >= ord("A"))
        if content.max(initial=0) >= 0xEF:  # The first byte of every full-width form.
            for wide, usual in NARROW.items():
                self._narrow = pc.replace_substring(self._narrow, chr(wide), chr(usual))

    @cached_property
    def filled(self) -> Mask:
        offsets = _offsets(self.cells)
        return offsets[1:] > offsets[:-1]

    @cached_property
    def distinct(self) -> tuple[list[str], NDArray[np.integer]]:
        """The shapes, and each cell's place among them. A zero that leads its digits is kept."""
        shapes: dict[str, int] = {}
        places = np.empty(len(self.cells), np.int32)
        # In pieces, since the work takes several times the memory of the text.
        for start in range(0, len(places), _PIECE):
            texts, own = distinct(_levelled(self._narrow.slice(start, _PIECE)))
            places[start:][:_PIECE] = np.array([shapes.setdefault(t, len(shapes)) for t in texts])[own]
        return list(shapes), places.astype(np.min_scalar_type(len(shapes)))

    def plain_floats(self) -> Floats:
        """The short way, for a column whose cells are all empty or as a program would print them."""
        rows = self.filled
        return _parsed(rows, self._narrow if rows.all() else self._narrow.filter(from_mask(rows)))

    def floats(self, templates: Sequence[bytes]) -> Floats:
        """Rewrite each cell by its shape's template, and parse it. NaN where nothing is left."""
        sizes = np.cumsum([0, *map(len, templates)], dtype=np.int64)
        places = self.distinct[1].astype(np.int32)
        source = pa.LargeBinaryArray.from_buffers(
            pa.large_binary(), len(templates), [None, pa.py_buffer(sizes), pa.py_buffer(b"".join(templates))]
        )
        laid = source.take(pa.Array.from_buffers(pa.int32(), len(places), [None, pa.py_buffer(places)]))
        plan, content = _content(laid), _content(self._narrow)
        lengths = np.array([len(t) - t.count(DROP) for t in templates], np.int64)[places]
        parsed = lengths > 0
        offsets = np.zeros(np.count_nonzero(parsed) + 1, np.int64)
        np.cumsum(lengths[parsed], out=offsets[1:])
        return _parsed(parsed, _strings(offsets, np.where(plan == KEEP, content, plan)[plan != DROP]))


def _parsed(rows: Mask, texts: pa.Array) -> Floats:
    values = np.full(len(rows), np.nan)
    values[rows] = view(texts.cast(pa.float64()), np.float64)
    return values


def _levelled(texts: pa.Array) -> pa.Array:
    offsets, content = _offsets(texts) - _offsets(texts)[0], _content(texts)
    digit = content - np.uint8(ord("0")) < 10
    follows_digit = np.zeros(len(digit) + 1, bool)
    follows_digit[1:] = digit
    follows_digit[offsets] = False
    levelled = digit & (follows_digit[:-1] | (content != ord("0")))
    return _strings(offsets, content - (content - ord("1")) * levelled)


def distinct(texts: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts, and each cell's place among them."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary.to_pylist(), view(encoded.indices, np.int32)


# pyarrow's own conversions to and from numpy import pandas, which only a frame should pay for.
def view(array: pa.Array, dtype: type) -> NDArray:
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array))


def to_mask(flags: pa.Array) -> Mask:
    return np.unpackbits(
        np.frombuffer(flags.buffers()[1] or b"", np.uint8), count=len(flags), bitorder="little"
    ).view(bool)


def from_mask(mask: Mask) -> pa.Array:
    return pa.Array.from_buffers(
        pa.bool_(), len(mask), [None, pa.py_buffer(np.packbits(mask, bitorder="little"))]
    )


def trimmed(texts: pa.Array) -> pa.Array:
    """Without white space around each cell. Text that has none to lose is not copied."""
    texts = texts if texts.type == pa.large_string() else texts.cast(pa.large_string())
    content = _content(texts)
    if content.min(initial=255) <= ord(" ") or content.max(initial=0) >= 0x80:
        bare = pc.utf8_trim_whitespace(texts)
        texts = bare if len(_content(bare)) < len(content) else texts
    return _strings(_offsets(texts), np.frombuffer(texts.buffers()[2] or b"", np.uint8))


def _offsets(texts: pa.Array) -> NDArray[np.int64]:
    return np.frombuffer(texts.buffers()[1], np.int64, texts.offset + len(texts) + 1)[texts.offset :]


def _content(texts: pa.Array) -> NDArray[np.uint8]:
    offsets = _offsets(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def _strings(offsets: NDArray[np.int64], content: NDArray[np.uint8]) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))
