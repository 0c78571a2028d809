"""A file becomes a `Document`."""

from gridsight.read.files import is_image, load

__all__ = ["is_image", "load"]
