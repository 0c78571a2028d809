"""A file becomes a `Document`."""

from gridsight.read.files import is_image, load, local_path

__all__ = ["is_image", "load", "local_path"]
