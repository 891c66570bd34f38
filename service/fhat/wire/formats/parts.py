"""A table that is spread over several files, as Spark, Dask and DuckDB write it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from fhat.wire.formats.grid import Cells, Grid, Source
from fhat.wire.names import is_row_index
from fhat.words import say


def joined_parts(parts: Sequence[tuple[Grid, Mapping[str, str]]], source: Source) -> Grid:
    """Return the parts' rows as one grid. Each comes with the columns to which its path gives a value."""
    filled = [(grid, keys) for grid, keys in parts if len(grid)] or parts[:1]
    first, first_keys = filled[0]
    names = [name for name in dict.fromkeys([*first.names, *first_keys]) if not is_row_index(name)]
    every_name = dict.fromkeys([*names, *(name for grid, _ in filled for name in grid.names)])
    # If no part has all the columns, two of them may be one under different names.
    is_any_whole = any(every_name.keys() <= {*grid.names, *keys} for grid, keys in filled)
    may_differ = is_any_whole and all(grid.omits_blanks for grid, _ in filled)
    if may_differ:
        names = [name for name in every_name if not is_row_index(name)]
    for grid, keys in filled:
        odd = {name for name in (*grid.names, *keys) if not is_row_index(name)} ^ set(names)
        if may_differ:
            odd = keys.keys() ^ first_keys.keys()
        if odd:
            raise grid.error(say("parts_differ", table=first.source.name, columns=sorted(odd)))
    # An index shows whether two tables' orders differ.
    indexes = filter(is_row_index, dict.fromkeys(first.names))
    names += [name for name in indexes if all(name in grid.names for grid, _ in filled)]
    rows = sum(len(grid) for grid, _ in filled)
    source.limits.check("max_rows", rows, "rows in a table")

    def column(at: int) -> Cells:
        name = names[at]
        chunks = [
            grid.column(list(grid.names).index(name))
            if name in grid.names
            else pa.repeat(keys.get(name, ""), len(grid))
            for grid, keys in filled
        ]
        if len({chunk.type for chunk in chunks}) > 1:
            chunks = [chunk.cast(pa.string()) for chunk in chunks]
        return pa.chunked_array(chunks).combine_chunks()

    known = dict(zip(first.names, first.types, strict=False))
    types = [known.get(name, pa.string()) for name in names]
    grids = [grid for grid, _ in filled]
    vectors = {at: read for at, name in enumerate(names) if (read := _vectors(grids, name))}
    return Grid(source, names, column, range(1, rows + 1), "row", types, grids, vectors=vectors)


def _vectors(grids: Sequence[Grid], name: str) -> Callable[[], Any] | None:
    """Return the reader of a column that has the same type of list of numbers in every part, if it has."""
    found = [(grid, at) for grid in grids for at in grid.vectors if grid.names[at] == name]
    if len(found) != len(grids) or len({grid.types[at] for grid, at in found}) > 1:
        return None
    return lambda: pa.concat_arrays([grid.vectors[at]() for grid, at in found])
