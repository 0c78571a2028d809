"""A table beside an edited copy of it: what changed, and the copy in the style of its source."""

from gridsight.table.changes.comparing import Changes, compare
from gridsight.table.changes.styling import restyled

__all__ = ["Changes", "compare", "restyled"]
