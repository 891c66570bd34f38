"""Some rows of a table, and a column that knows which cells its values came from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fhat.wire.column import Column, Words
from fhat.wire.errors import Flaw
from fhat.wire.formats.grid import Cells, Grid
from fhat.words import Message

Positions: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = slice | Positions
"""A slice where the rows are next to each other, since that copies nothing."""
ALL = slice(None)


def row_numbers(grid: Grid, rows: Rows) -> Positions:
    """Return `rows` as an array of row numbers."""
    return np.arange(*rows.indices(len(grid))) if isinstance(rows, slice) else rows


def take(cells: Cells, rows: Rows) -> Cells:
    """Return these rows of a pyarrow array."""
    return cells[rows] if isinstance(rows, slice) else cells.take(rows)


@dataclass(frozen=True, eq=False)
class TableColumn(Column):
    """A value for each of some rows of a table."""

    grid: Grid
    rows: Rows
    columns: Mapping[str, int]
    """The values' column under "". If each value is a list or an object, a column per position or key."""

    @classmethod
    def of(cls, grid: Grid, at: int) -> "TableColumn":
        """Return a column's cells as they are."""
        return cls(grid.column(at), grid, ALL, {"": at})

    def row(self, position: int) -> int:
        """Return the grid's row of the value at `position`."""
        if isinstance(self.rows, slice):
            return range(len(self.grid))[self.rows][position]
        return int(self.rows[position])

    def only(self, positions: NDArray[Any]) -> "TableColumn":
        """Return the values at these positions, or where this mask holds."""
        return replace(self, values=self.values[positions], rows=row_numbers(self.grid, self.rows)[positions])

    def without_file(self) -> "TableColumn":
        """Return the same column, which no longer keeps the table's other cells in memory."""
        return replace(self, grid=replace(self.grid, column=().__getitem__))

    def place(self, position: int) -> str:
        return self.grid.place(self.row(position))

    def flaw(self, message: Message, position: int | None = None, key: str | int = "") -> Flaw:
        row = None if position is None else self.row(position)
        return self.grid.flaw(message, row, self.columns.get(str(key)))

    @cached_property
    def words(self) -> Words:
        """The different values. A missing one is an empty cell, as it would be in a CSV file."""
        words = Column(self.values).words
        if isinstance(self.values, Words):
            return words
        return Words(["" if word is None else word for word in words.values], words.codes)
