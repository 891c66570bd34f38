"""Tables that hold several models: split where they are compared, and refused where they would be mixed."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.answers import BLANK, NO_ANSWER, key_of
from fhat.wire.column import Column
from fhat.wire.formats.grid import Grid
from fhat.wire.names import heading_key
from fhat.wire.tables import cells
from fhat.wire.tables.items import split
from fhat.wire.tables.rows import row_numbers
from fhat.wire.tables.sheet import Sheet
from fhat.words import say

_OUTPUTS = ("score", "decision")
_LIKE_MODELS = re.compile(
    "system|epoch|prompt_(name|version)|(model|classifier|estimator|checkpoint|ckpt)([_.]?(name|id|version))?"
)
_ALIKE = 0.8
"""The share of another's rows that a model has at least, after its failed calls were dropped."""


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
    words = (word for part in (column[:1], column) for word in Column(part).words.values)
    return all(NO_ANSWER.get(key_of(word)) == BLANK for word in words)


def refuse_stacked_models(sheet: Sheet) -> None:
    """Refuse a table of one model with a column that names several, whose mix is no model's quality.

    They are taken to be models on the same items if they have about as many rows each, or if ids repeat.
    """
    layout = sheet.layout
    chosen = layout.columns.get("system")
    names = sheet.unused(_LIKE_MODELS) if chosen is None else [chosen] if chosen else []
    of_other_roles = layout.chosen - {heading_key(chosen or "")}
    for name in names:
        if name in (*layout.by, *layout.explain) or heading_key(name) in of_other_roles:
            continue
        with suppress(pa.ArrowException):  # It holds lists or records.
            if (at := sheet.named(name)) is not None and _are_stacked(sheet, at):
                key = "models_stacked" if at == sheet.find("system") else "models_stacked.unnamed"
                raise sheet.grid.error(say(key, name=name), None, at)


def _are_stacked(sheet: Sheet, at: int) -> bool:
    """Tell whether the column's values seem to be models that were run on the same items."""
    counted = pc.value_counts(cells.expanded(sheet.grid, at))
    if len(counted) > sheet.limits.max_candidates:
        return False
    sizes = [entry["counts"] for entry in counted.to_pylist() if _is_named(entry["values"])]
    if len(sizes) < 2:
        return False
    category, id_ = sheet.find("category"), sheet.find("id")
    if category is not None and _count_distinct(sheet, category, at) == _count_distinct(sheet, category):
        return False  # Each category has a model of its own.
    ids_repeat = category is None and id_ is not None and _count_distinct(sheet, id_) < len(sheet.grid)
    return ids_repeat or min(sizes) >= max(_ALIKE * max(sizes), 2)


def _is_named(value: object) -> bool:
    return value is not None and key_of(str(value)) not in NO_ANSWER


def _count_distinct(sheet: Sheet, *columns: int) -> int:
    """Return how many different rows these columns have."""
    table = pa.table({str(at): cells.expanded(sheet.grid, at) for at in columns})
    return len(table.group_by(table.column_names).aggregate([]))


def refuse_other_model(scores: Sheet, reference: Sheet) -> None:
    """Refuse a reference whose column `system` names one model, where that of the scores names another."""
    name = scores.layout.columns.get("system", "system")
    if not name or (ours := scores.named(name)) is None or (theirs := reference.named(name)) is None:
        return
    with suppress(pa.ArrowException):  # They hold lists or records.
        own, other = (
            set(map(key_of, cells.expanded(sheet.grid, at).unique().cast(pa.string()).to_pylist()))
            for sheet, at in ((scores, ours), (reference, theirs))
        )
        if len(own) == len(other) == 1 and own != other:
            raise reference.grid.error(
                say("reference_of_other_model", table=scores.grid.source.name), None, theirs
            )
