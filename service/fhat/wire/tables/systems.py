"""A table with a column `system`, as one table for each model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from fhat.wire.answers import NO_ANSWER, key_of
from fhat.wire.column import Column
from fhat.wire.tables.items import split
from fhat.wire.tables.rows import row_numbers
from fhat.wire.tables.sheet import Sheet

_OUTPUTS = ("score", "decision")


def by_system(sheet: Sheet) -> Iterator[Sheet]:
    """Yield each model's rows as if they had a file of their own, or the table if it names no models."""
    if (at := sheet.find("system")) is None:
        yield sheet
        return
    grid = replace(sheet.grid, column=cache(sheet.grid.column))
    for name, rows in split(grid, at).items():
        part = grid.only(row_numbers(grid, rows))
        own = Sheet(replace(part, source=replace(grid.source, system=name)))
        own.require("system")
        # Stacking a model of scores on one of decisions leaves each with an empty column.
        empty = [role for role in _OUTPUTS if _is_empty(own, role)]
        if len(empty) == 1:
            own.forgo(empty[0])
        yield own


def _is_empty(sheet: Sheet, role: str) -> bool:
    """Tell whether the role has no value in any of its columns, as when it has no column."""
    at = sheet.find(role)
    columns = sheet.family(role).values() if at is None else [at]
    # The first cell spares a filled column the search for its different values.
    return all(
        key_of(word) in NO_ANSWER
        for rows in (slice(1), slice(None))
        for column in columns
        for word in Column(sheet.grid.column(column)[rows]).words.values
    )
