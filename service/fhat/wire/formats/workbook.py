"""An xlsx workbook, with the table on one of its sheets."""

import io
import warnings
import zipfile
from dataclasses import replace
from typing import Any

from fhat.wire.errors import InputError, Unreadable
from fhat.wire.formats.grid import OBJECT_GROWTH, Cells, Grid, Source
from fhat.wire.formats.rows import cell_text, grid_of_rows, refuse_totals
from fhat.wire.layout import HEADER_ROWS
from fhat.words import say

_UNCALCULATED = "(a formula with no value)"


def read_workbook(data: bytes, source: Source) -> Grid:
    """Return the table on the one sheet that has columns with roles, or else on the first."""
    grids = {}
    for title, rows in _sheets(data, source):
        head = [[cell_text(cell).decode().strip() for cell in row] for row in rows[:HEADER_ROWS]]
        if any(map(any, head)):
            width = max(map(len, head))
            top = source.layout.header_among([row + [""] * (width - len(row)) for row in head])
            lines = [at + 1 for at in range(top + 1, len(rows)) if b"".join(map(cell_text, rows[at])).strip()]
            if lines and source.layout.may_all_be_empty(head[top]):
                lines = list(range(top + 2, lines[-1] + 1))
            grids[title] = _grid(source, head[top], [rows[line - 1] for line in lines], lines)
    if not grids:
        raise source.error(say("empty.workbook"))
    ours = [title for title, grid in grids.items() if source.layout.recognised(grid.names)]
    ours = ours or list(grids)[:1]
    if len(ours) > 1:
        raise source.error(say("several_sheets", ours=ours))
    if len(grids) > 1:
        source.note(say("sheet_chosen", sheet=ours[0]))
    return refuse_totals(grids[ours[0]])


def _grid(source: Source, names: list[str], rows: list[Any], lines: list[int]) -> Grid:
    """Return a sheet's grid. A formula with no value is refused only in a column that is read."""
    grid = grid_of_rows(source, names, rows, lines, "row")

    def column(at: int) -> Cells:
        for row, cells in enumerate(rows):
            if at < len(cells) and cells[at] is _UNCALCULATED:
                raise grid.error(say("formula_without_value"), row, at)
        return grid.column(at)

    return replace(grid, column=column)


def _rows(data: bytes, source: Source, formulas: bool) -> dict[str, list[Any]]:
    """Return each sheet's cells, which hold their formulas in place of their values if `formulas` is set."""
    import openpyxl  # Slow to load, and seldom needed.

    sheets: dict[str, list[Any]] = {}
    size = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas).worksheets:
        sheet.reset_dimensions()  # Some programs state too few rows.
        sheets[sheet.title] = []
        for row in sheet.iter_rows():
            size += len(row) + 1  # One far cell pads its whole row.
            source.limits.check("max_rows", size, "cells in a workbook")
            sheets[sheet.title].append(row)
    return sheets


def _value(written: Any, stored: Any) -> Any:
    """Return a cell's stored value, or `_UNCALCULATED` for a formula that has none.

    A formula whose result is an empty text has the type of a text. One with no result has a number's.
    """
    is_missing = written.data_type == "f" and stored.value is None and stored.data_type == "n"
    return _UNCALCULATED if is_missing else stored.value


def _sheets(data: bytes, source: Source) -> list[tuple[str, list[Any]]]:
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        source.limits.check("max_body_bytes", OBJECT_GROWTH * size, "bytes of a workbook, once it is read")
        with warnings.catch_warnings(action="ignore"):
            stored = written = _rows(data, source, formulas=True)
            if any(cell.data_type == "f" for rows in written.values() for row in rows for cell in row):
                stored = _rows(data, source, formulas=False)
        return [
            (title, [list(map(_value, *pair)) for pair in zip(rows, stored[title], strict=True)])
            for title, rows in written.items()
        ]
    except (MemoryError, InputError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise source.error(say("workbook_invalid", error=error), Unreadable) from None
