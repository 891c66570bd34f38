"""The other reading of a doubt: the same tables, read with the option that the doubt names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fhat.stats.data.ids import Ids
from fhat.wire.formats.grid import Grid
from fhat.wire.reading import TableDoubt


def with_role(grid: Grid, doubt: TableDoubt) -> Grid:
    """Return the grid under the option `columns` that gives the doubt's other reading."""
    assert doubt.role is not None and doubt.column is not None
    layout = replace(grid.source.layout, columns=grid.source.layout.columns | {doubt.role: doubt.column})
    return replace(grid, source=replace(grid.source, layout=layout, notes=[]))


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_is_same(first[key], second[key]) for key in first)
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def _anonymous(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields with a hash for each cluster's name. Nobody has asked to send those to a service."""
    found = {name: _anonymous(value) if name == "reference" else value for name, value in fields.items()}
    if (names := fields.get("clusters")) is not None:
        found["clusters"] = Ids(len(names), names).codes.view(np.int64)
    return found


def changes_between(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields in which the second request differs from the first, category by category."""
    changes = _anonymous(
        {name: value for name, value in second.items() if not _is_same(first.get(name), value)}
    )
    if "categories" in changes:
        known = first.get("categories", {})
        changes["categories"] = {
            name: changes_between(known.get(name, {}), own) for name, own in second["categories"].items()
        }
    return changes
