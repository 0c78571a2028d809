"""The vocabulary that programs call. It reads like the question, and records the cells that it reads.

>>> helpers = Helpers(table)
>>> helpers.row_with_lowest("Caps")["Player"]
>>> helpers.total("Goals", helpers.rows_where("Position", "==", "FW").and_where("Age", "<", 25))
"""

from gridsight.table.helpers.field import Number
from gridsight.table.helpers.programs import namespace
from gridsight.table.helpers.rows import Rows
from gridsight.table.helpers.vocabulary import Helpers

__all__ = ["Helpers", "Number", "Rows", "namespace"]
