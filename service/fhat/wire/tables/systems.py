"""A table with a column `system`, as one table for each model."""

from dataclasses import replace
from functools import cache

from fhat.wire.answers import BLANK, NO_ANSWER, key_of
from fhat.wire.column import Column
from fhat.wire.formats.grid import Grid
from fhat.wire.tables.items import split
from fhat.wire.tables.rows import row_numbers
from fhat.wire.tables.sheet import Sheet

_OUTPUTS = ("score", "decision")


def by_system(sheet: Sheet) -> list[Sheet]:
    """Return each model's rows as if they had a file of their own, or the table if it names no models."""
    if (at := sheet.find("system")) is None:
        return [sheet]
    vectors = {place: cache(read) for place, read in sheet.grid.vectors.items()}
    grid = replace(sheet.grid, column=cache(sheet.grid.column), vectors=vectors)
    sheets = [
        Sheet(replace(grid.only(row_numbers(grid, rows)), source=replace(grid.source, system=name)))
        for name, rows in split(grid, at).items()
    ]
    outputs = {own: {role for role in _OUTPUTS if _is_filled(own, role)} for own in sheets}
    of_any = set().union(*outputs.values())
    for own, filled in outputs.items():
        own.require("system")
        # Stacking a model of scores on one of decisions leaves each with the other's column, empty.
        for role in of_any - filled if filled else ():
            own.forgo(role)
    return sheets


def _is_filled(sheet: Sheet, role: str) -> bool:
    """Tell whether the role has a value in any of its columns."""
    at = sheet.find(role)
    columns = sheet.family(role).values() if at is None else [at]
    return not all(_is_blank(sheet.grid, column) for column in columns)


def _is_blank(grid: Grid, at: int) -> bool:
    """Tell whether all the column's cells are blank. Mostly the first cell shows that they are not."""
    if at in grid.vectors:
        return bool(grid.vectors[at]().null_count == len(grid))
    column = grid.column(at)
    words = (word for cells in (column[:1], column) for word in Column(cells).words.values)
    return all(NO_ANSWER.get(key_of(word)) == BLANK for word in words)
