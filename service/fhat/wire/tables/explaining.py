"""The option `explain`: a table's columns to search for weak spots."""

from contextlib import suppress

import pyarrow as pa

from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Cells
from fhat.wire.names import is_row_index, nearest
from fhat.wire.tables.cells import expanded
from fhat.wire.tables.sheet import Sheet
from fhat.words import say

_ALL = "all"


def explained(sheet: Sheet) -> dict[int, Cells]:
    """Return the cells of the columns in `explain`, by place. Call it once every role has its column."""
    grid, found = sheet.grid, {}
    for name in sheet.layout.explain:
        if (at := sheet.named(name)) is not None:
            found[at] = expanded(grid, at).cast(pa.string())
        elif name.lower() == _ALL:
            for at in (
                at
                for at, heading in enumerate(grid.names)
                if at not in sheet.used and at not in grid.vectors and not is_row_index(heading)
            ):
                with suppress(InputError):  # A column of records holds no segments.
                    found[at] = expanded(grid, at).cast(pa.string())
        else:
            raise grid.error(say("column_missing.explain", name=name, remedy=nearest(name, grid.names)))
    return found
