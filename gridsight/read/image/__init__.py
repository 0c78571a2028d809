"""Tables from pixels."""

from gridsight.read.image.pixels import open_image

__all__ = ["open_image"]
