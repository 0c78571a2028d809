"""`grounded` for a small model that is told to edit, merge or draw."""

from gridsight.solve.methods.operating.method import Operating

__all__ = ["Operating"]
