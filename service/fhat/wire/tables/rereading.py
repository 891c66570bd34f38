"""The same tables, read with the options that a doubt or a proposal names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fhat.stats.data.ids import Ids
from fhat.stats.types import Ints
from fhat.wire.column import Column, Words
from fhat.wire.formats.grid import Grid


def with_options(grid: Grid, columns: Mapping[str, str], classes: list[str] | None = None) -> Grid:
    """Return the grid under further entries of the option `columns`, and perhaps under other `classes`."""
    layout = grid.source.layout
    layout = replace(layout, columns={**layout.columns, **columns}, classes=classes or layout.classes)
    return replace(grid, source=replace(grid.source, layout=layout, notes=[]))


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_is_same(first[key], second[key]) for key in first)
    if isinstance(first, Column) and isinstance(second, Column):
        return _is_same(first.values, second.values)
    if isinstance(first, Words) and isinstance(second, Words):
        return first.values == second.values and _is_same(first.codes, second.codes)
    if isinstance(first, pa.Array):
        return bool(first.equals(second))
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def hashed(names: Words | Ints) -> Ints:
    """Return a number for each of a table's names."""
    if isinstance(names, Words):
        return Ids(len(names.values), names.values).codes.view(np.int64).take(names.codes)
    return Ids(len(names), names).codes.view(np.int64)


def _anonymous(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields with a hash for each cluster's name. Nobody has asked to send those to a service."""
    found = {name: _anonymous(value) if name == "reference" else value for name, value in fields.items()}
    if (names := fields.get("clusters")) is not None:
        found["clusters"] = hashed(names.values)
    return found


def changes_between(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields in which the second request differs from the first, category by category."""
    changes = _anonymous(
        {name: value for name, value in second.items() if not _is_same(first.get(name), value)}
    )
    if "categories" in changes:
        known = first.get("categories", {})
        changes["categories"] = {
            name: changes_between(known.get(name, {}), fields)
            for name, fields in second["categories"].items()
        }
    return changes
