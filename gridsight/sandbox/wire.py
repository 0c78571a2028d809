"""Messages between a caller and its job: a list of byte strings, the first of them JSON."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from gridsight.table import Span, Table

LENGTH = struct.Struct("<Q")
_ALIGNMENT = 8
#: Arrow's `nbytes` leaves out the last offset of a column.
_OFFSET = 8

#: What a caller asks of the server. A job comes with the socket to run it on.
RUN_JOB, LOAD_CHARTS = b"j", b"c"


def frame(parts: Sequence[bytes | pa.Buffer]) -> bytes:
    return b"".join(pieces(parts))


def pieces(parts: Sequence[bytes | pa.Buffer]) -> list[bytes | pa.Buffer]:
    """The whole message's length, then each part behind its own, padded so that Arrow can use it in place."""
    body = [
        piece for part in parts for piece in (LENGTH.pack(len(part)), part, bytes(-len(part) % _ALIGNMENT))
    ]
    return [LENGTH.pack(sum(map(len, body))), *body]


def split(body: bytes | bytearray) -> Iterator[memoryview]:
    rest = memoryview(body)
    while rest:
        end = LENGTH.size + LENGTH.unpack_from(rest)[0]
        yield rest[LENGTH.size : end]
        rest = rest[end + -end % _ALIGNMENT :]


def pack_table(table: Table, parts: list[Any]) -> dict[str, Any]:
    """Describe the table for JSON, and add each column's offsets and text to `parts`."""
    for column in (*table.columns, *table.exact.values()):
        large = column if column.type == pa.large_string() else column.cast(pa.large_string())
        # A slice shares its parent's buffers, and must send its own cells alone.
        is_slice = large.offset or large.nbytes + _OFFSET < large.get_total_buffer_size() or not len(large)
        parts += (pa.concat_arrays([large]) if is_slice else large).buffers()[1:]
    return {
        "height": table.height,
        "width": table.width,
        "header_rows": table.header_rows,
        "spans": table.spans,
        "title": table.title,
        "decimal_comma": table.decimal_comma,
        "exact": list(table.exact),
    }


def unpack_table(
    parts: Iterator[memoryview],
    *,
    height: int,
    width: int,
    header_rows: int,
    spans: Sequence[Sequence[int]],
    title: str,
    decimal_comma: bool = False,
    exact: Sequence[int] = (),
) -> Table:
    columns = []
    for _ in range(width + len(exact)):
        offsets, text = pa.py_buffer(next(parts)), pa.py_buffer(next(parts))
        columns.append(pa.LargeStringArray.from_buffers(height, offsets, text))
    merged = tuple(Span(*span) for span in spans)
    stored = dict(zip(exact, columns[width:], strict=True))
    return Table(
        tuple(columns[:width]), header_rows, merged, title, decimal_comma=decimal_comma, exact=stored
    )
