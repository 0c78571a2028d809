"""Images as a server is sent them. Encoding takes longer than the rest of a request, so it is done once."""

from __future__ import annotations

import base64
import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

# Kept on the object itself: `Image.info` would pass to crops and resized copies.
_KEPT = "gridsight_data_url"


def data_url(image: Image) -> str:
    """The image must not be changed afterwards."""
    if _KEPT not in vars(image):
        png = io.BytesIO()
        image.convert("RGB").save(png, "PNG", compress_level=2)
        vars(image)[_KEPT] = as_data_url(png.getvalue(), "image/png")
    return vars(image)[_KEPT]


def keep_original(image: Image, content: bytes) -> None:
    """Send the file that the image was decoded from, if any server would see the same pixels in it."""
    from PIL.Image import open as open_file

    with open_file(io.BytesIO(content)) as original:
        is_plain = original.mode in ("RGB", "L") and not original.has_transparency_data
        # These may turn the picture, and tell where a photograph was taken.
        has_tags = any("exif" in str(key).lower() or "xmp" in str(key).lower() for key in image.info)
        if original.format in ("PNG", "JPEG") and is_plain and not has_tags:
            vars(image)[_KEPT] = as_data_url(content, f"image/{original.format.lower()}")


def as_data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
