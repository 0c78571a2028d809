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


class Shapes:
    def __init__(self, column: pa.Array) -> None:
        self.cells = trimmed(column)
        self._offsets, self._bytes = _buffers(self.cells)
        self.has_letters = bool(self._bytes.max(initial=0) >= ord("A"))
        if self.has_letters and (self._bytes == 0xEF).any():  # The first byte of every full-width form.
            narrow = self.cells
            for wide, usual in NARROW.items():
                narrow = pc.replace_substring(narrow, chr(wide), chr(usual))
            self._offsets, self._bytes = _buffers(narrow)

    @cached_property
    def filled(self) -> Mask:
        return self._offsets[1:] > self._offsets[:-1]

    @cached_property
    def distinct(self) -> tuple[list[str], NDArray[np.int32]]:
        """The shapes, and each cell's place among them. A zero that leads its digits is kept."""
        digit = self._bytes - np.uint8(ord("0")) < 10
        follows_digit = np.zeros(len(digit) + 1, bool)
        follows_digit[1:] = digit
        follows_digit[self._offsets] = False
        levelled = digit & (follows_digit[:-1] | (self._bytes != ord("0")))
        return distinct(_strings(self._offsets, self._bytes - (self._bytes - ord("1")) * levelled))

    def plain_floats(self) -> Floats:
        """The short way, for a column whose cells are all empty or as a program would print them."""
        return self._parse(self.filled, self._offsets[np.append(self.filled, True)], self._bytes)

    def floats(self, templates: Sequence[bytes]) -> Floats:
        """Rewrite each cell by its shape's template, and parse it. NaN where nothing is left."""
        sizes = np.cumsum([0, *map(len, templates)], dtype=np.int64)
        places = self.distinct[1]
        source = pa.LargeBinaryArray.from_buffers(
            pa.large_binary(), len(templates), [None, pa.py_buffer(sizes), pa.py_buffer(b"".join(templates))]
        )
        laid = source.take(pa.Array.from_buffers(pa.int32(), len(places), [None, pa.py_buffer(places)]))
        plan = np.frombuffer(laid.buffers()[2] or b"", np.uint8, len(self._bytes))
        lengths = np.array([len(t) - t.count(DROP) for t in templates], np.int64)[places]
        parsed = lengths > 0
        offsets = np.zeros(np.count_nonzero(parsed) + 1, np.int64)
        np.cumsum(lengths[parsed], out=offsets[1:])
        return self._parse(parsed, offsets, np.where(plan == KEEP, self._bytes, plan)[plan != DROP])

    @staticmethod
    def _parse(rows: Mask, offsets: NDArray[np.int64], content: NDArray[np.uint8]) -> Floats:
        values = np.full(len(rows), np.nan)
        values[rows] = view(_strings(offsets, content).cast(pa.float64()), np.float64)
        return values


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
    """Without white space around each cell. Text that has none anywhere is not copied."""
    offsets, content = _buffers(texts if texts.type == pa.large_string() else texts.cast(pa.large_string()))
    plain = _strings(offsets, content)
    spaceless = content.min(initial=255) > ord(" ") and content.max(initial=0) < 0x80
    return plain if spaceless else pc.utf8_trim_whitespace(plain)


def _buffers(texts: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    offsets = np.frombuffer(texts.buffers()[1], np.int64, texts.offset + len(texts) + 1)[texts.offset :]
    content = np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    return (offsets - offsets[0] if offsets[0] else offsets), content


def _strings(offsets: NDArray[np.int64], content: NDArray[np.uint8]) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))
