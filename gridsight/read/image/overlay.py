"""The grid that was read, drawn over its image."""

import io
from pathlib import Path

from PIL import ImageDraw

from gridsight.read.image.pixels import open_image
from gridsight.table import Document

_EDGE, _HEADER, _DOUBT = (0, 110, 255, 255), (0, 110, 255, 45), (255, 60, 0, 80)


def grid_picture(path: Path, document: Document) -> bytes:
    """A PNG in which cells are outlined, headers tinted blue and doubtful cells red."""
    image = open_image(path)
    pen = ImageDraw.Draw(image, "RGBA")
    for table in document.tables:
        for cell in table.cells():
            if cell.box:
                fill = _DOUBT if cell.is_doubtful else _HEADER if cell.row <= table.header_rows else None
                pen.rectangle(cell.box, fill, _EDGE, 1 + image.width // 1800)
    image.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()
