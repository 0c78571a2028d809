"""A file becomes a `Document`."""

from gridsight.read.files import is_image, load, local_path, recomputed

__all__ = ["is_image", "load", "local_path", "recomputed"]
