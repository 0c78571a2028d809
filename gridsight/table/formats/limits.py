"""A few bytes of spans can describe a vast grid, so each is measured before it is built."""

from gridsight.errors import InputError

#: Positions that one text may add to the cells it really holds, by merging cells or leaving them out.
MAX_IMPLIED_CELLS = 1_000_000
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 1_048_576, 16_384


class GridBudget:
    """Shared by all the tables of one text."""

    def __init__(self) -> None:
        self._implied = 0

    def check(self, positions: int, cells: int) -> None:
        if self._implied + positions - cells > MAX_IMPLIED_CELLS:
            raise InputError(
                f"Merged or left-out cells would fill more than {MAX_IMPLIED_CELLS:,} positions. "
                "Check the table's spans and its longest row."
            )

    def spend(self, positions: int, cells: int) -> None:
        self.check(positions, cells)
        self._implied += positions - cells
