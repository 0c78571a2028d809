"""Changes to a table, as calls. Each returns a new table, in which untouched cells keep their text.

>>> edits = Edits(table)
>>> edits.set_cells("Price", table.to_frame()["Price"] * 1.1, edits.rows_where("Kind", "==", "tea"))
"""

from gridsight.table.helpers.editing.edits import Edits

__all__ = ["Edits"]
