"""A backtest's table: a row per run."""

from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.formats.grid import Grid
from fhat.wire.names import tidy
from fhat.wire.tables import cells
from fhat.wire.tables.rows import ALL, TableColumn
from fhat.wire.tables.sheet import Sheet

_NAMES = ("method", "category", "trial")
_UNDEFINED = ["", "na", "nan", "null"]


def read_runs(sheet: Sheet) -> TableColumn:
    """Return the request's `runs`. An empty estimate or truth is one that was undefined."""
    sheet.limits.check("max_runs", len(sheet.grid), "runs")
    fields = {role: sheet.require(role) for role in ("estimate", "truth")}
    fields |= {role: at for role in (*_NAMES, "low", "high") if (at := sheet.find(role)) is not None}
    columns = [(_names if role in _NAMES else _shares)(sheet.grid, at) for role, at in fields.items()]
    runs = [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]
    return TableColumn(runs, sheet.grid, ALL, fields)


def _names(grid: Grid, at: int) -> list[Any]:
    return [tidy(str(name)) for name in cells.identifiers(grid, at).to_pylist()]


def _shares(grid: Grid, at: int) -> list[Any]:
    # Through text, a float32 0.7 is the 0.7 that `min` is compared with.
    text = cells.expanded(grid, at).cast(pa.string()).fill_null("")
    undefined = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(text)), pa.array(_UNDEFINED))
    filled = pc.if_else(undefined, "0", text)
    values = cells.numbers(replace(grid, column=lambda _: filled), at)
    return list(pc.if_else(undefined, None, pa.array(values)).to_pylist())
