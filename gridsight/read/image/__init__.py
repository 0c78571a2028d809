"""Tables from pixels."""

from gridsight.read.image.pixels import open_image
from gridsight.read.image.reader import read_image

__all__ = ["open_image", "read_image"]
