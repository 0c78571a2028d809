"""Images as a server is sent them. Encoding takes longer than the rest of a request, so it is done once."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

# Kept on the object itself: `Image.info` would pass to crops and resized copies.
_KEPT = "gridsight_data_url"
# Signs of EXIF and XMP tags, which may turn the picture and tell where a photograph was taken.
_TAGS = (b"Exif", b"eXIf", b"type exif", b"ns.adobe.com", b"adobe.xmp")
_PNG_TAGS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
_JPEG_TAGS = (b"\xff\xe1", b"\xff\xed", b"\xff\xfe")
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_ORIENTATION = 0x0112


def data_url(image: Image) -> str:
    """The image must not be changed afterwards."""
    if _KEPT not in vars(image):
        png = io.BytesIO()
        image.convert("RGB").save(png, "PNG", compress_level=2)
        vars(image)[_KEPT] = as_data_url(png.getvalue(), "image/png")
    return vars(image)[_KEPT]


def sendable(content: bytes) -> bytes | None:
    """A whole, opaque and upright PNG or JPEG file without its tags, which needs no encoding for a server."""
    from PIL.Image import open as open_file

    try:
        open_file(io.BytesIO(content), formats=("PNG", "JPEG")).verify()
        image = open_file(io.BytesIO(content))
        is_whole = image.format == "PNG" or (image.format == "JPEG" and content.endswith(_JPEG_END))
        if not is_whole or image.mode not in ("RGB", "RGBA", "L", "P") or "transparency" in image.info:
            return None
        bare = b"".join(_png_parts(content) if image.format == "PNG" else _jpeg_parts(content))
        is_turned = bare != content and image.getexif().get(_ORIENTATION, 1) != 1
        # Most screenshots have an alpha channel and make no use of it.
        is_clear = image.mode == "RGBA" and image.getchannel("A").getextrema() != (255, 255)
    except (OSError, SyntaxError, ValueError):
        return None
    return None if is_turned or is_clear or any(mark in bare for mark in _TAGS) else bare


def undecoded(content: bytes) -> Image:
    """The image of a `sendable` file.

    Its pixels are decoded only if something asks for them, so it must not be shared between threads.
    """
    from PIL.Image import open as open_file

    image = open_file(io.BytesIO(content))
    vars(image)[_KEPT] = as_data_url(content, f"image/{image.format}".lower())
    return image


def _png_parts(content: bytes) -> Iterator[bytes]:
    yield content[: (start := 8)]
    while start < len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4])
        if content[start + 4 : start + 8] not in _PNG_TAGS:
            yield content[start:end]
        start = end


def _jpeg_parts(content: bytes) -> Iterator[bytes]:
    yield content[: (start := 2)]
    while (marker := content[start : start + 2]).startswith(b"\xff") and marker != _JPEG_SCAN:
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if marker not in _JPEG_TAGS:
            yield content[start:end]
        start = end
    yield content[start:]


def as_data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
