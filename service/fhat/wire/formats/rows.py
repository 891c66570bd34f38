"""What the readers share whose cells are text, or arrive a row at a time."""

import datetime
import json
import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.formats.grid import Cells, Grid, Source
from fhat.words import say

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt|average|mean):?\s*", re.IGNORECASE)


def grid_of_rows(
    source: Source, names: Sequence[str], rows: Sequence[Sequence[Any]], lines: Sequence[int], unit: str
) -> Grid:
    """Return the grid of some rows of Python values. A short row ends in empty cells."""
    source.limits.check("max_rows", len(rows), "rows in a table")

    def column(at: int) -> Cells:
        return pa.array([cell_text(row[at]) if at < len(row) else b"" for row in rows], pa.string())

    return Grid(source, names, column, lines, unit)


def cell_text(cell: Any) -> bytes:
    """Return a value as a CSV file would have it, in UTF-8, so that all formats are read alike."""
    if isinstance(cell, list | dict):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    elif isinstance(cell, datetime.datetime):
        cell = cell.isoformat(" ").removesuffix(" 00:00:00")
    return b"" if cell is None else str(cell).encode(errors="replace")


def refuse_totals(grid: Grid) -> Grid:
    """Return the grid, but refuse it if it ends in a sum, which would count as one more item."""
    if len(grid) > 2:
        first = grid.column(0)
        last = first[-1].as_py()
        if _TOTAL.fullmatch(last or "") and pc.index(first, last).as_py() == len(grid) - 1:
            raise grid.error(say("total_row", last=last), -1)
    return grid
