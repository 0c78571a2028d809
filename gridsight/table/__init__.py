"""Tables, their values and formats, and the helpers that programs call."""

from gridsight.table.model import Box, Cell, Document, Span, Table

__all__ = ["Box", "Cell", "Document", "Span", "Table"]
