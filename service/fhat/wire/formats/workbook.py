"""An xlsx workbook, with the table on one of its sheets."""

import io
import re
import warnings
import zipfile
from dataclasses import replace
from typing import Any, NamedTuple

from fhat.wire.errors import InputError, Unreadable
from fhat.wire.formats.grid import OBJECT_GROWTH, Cells, Grid, Source
from fhat.wire.formats.rows import cell_text, grid_of_rows, refuse_totals
from fhat.wire.layout import HEADER_ROWS
from fhat.words import say

_UNCALCULATED = "(a formula with no value)"
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class _Merged(NamedTuple):
    """A merged cell's first column, and the rows from `start` up to `end`. All count from 0."""

    column: int
    start: int
    end: int


def read_workbook(data: bytes, source: Source) -> Grid:
    """Return the table on the one sheet that has columns with roles, or else on the first."""
    grids = {}
    for title, rows, merged in _sheets(data, source):
        head = [[cell_text(cell).decode().strip() for cell in row] for row in rows[:HEADER_ROWS]]
        if any(map(any, head)):
            width = max(map(len, head))
            top = source.layout.header_among([row + [""] * (width - len(row)) for row in head])
            lines = [at + 1 for at in range(top + 1, len(rows)) if b"".join(map(cell_text, rows[at])).strip()]
            if lines and source.layout.may_all_be_empty(head[top]):
                lines = list(range(top + 2, lines[-1] + 1))
            _fill_down(rows, [cells for cells in merged if cells.start > top])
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


def _fill_down(rows: list[list[Any]], merged: list[_Merged]) -> None:
    """Repeat each merged cell in the rows that it spans, as a group's name is meant for them all."""
    for column, start, end in merged:
        if start < len(rows) and column < len(rows[start]):
            for row in rows[start + 1 : end]:
                row.extend([None] * (column + 1 - len(row)))
                row[column] = rows[start][column]


def _grid(source: Source, names: list[str], rows: list[Any], lines: list[int]) -> Grid:
    """Return a sheet's grid. A formula with no value is refused only in a column that is read."""
    grid = grid_of_rows(source, names, rows, lines, "row")

    def column(at: int) -> Cells:
        for row, cells in enumerate(rows):
            if at < len(cells) and cells[at] is _UNCALCULATED:
                raise grid.error(say("formula_without_value"), row, at)
        return grid.column(at)

    return replace(grid, column=column)


def _opened(data: bytes, formulas: bool) -> list[Any]:
    """Return the sheets, whose cells hold their formulas in place of their values if `formulas` is set."""
    import openpyxl  # Slow to load, and seldom needed.

    return list(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not formulas).worksheets)


def _merged_in(sheet: Any, source: Source) -> list[_Merged]:
    """Return the sheet's cells that span several rows.

    openpyxl lists them only in a mode that makes an object of each cell in them, however many that are.
    """
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as xml:
        ranges = [range_boundaries(found.decode()) for found in _MERGED_RANGE.findall(xml.read())]
    merged = [_Merged(left - 1, top - 1, bottom) for left, top, _, bottom in ranges if top < bottom]
    size = sum((column + 1) * (end - start) for column, start, end in merged)
    source.limits.check("max_rows", size, "cells in a workbook")
    return merged


def _rows(opened: list[Any], source: Source) -> dict[str, list[Any]]:
    """Return each sheet's cells."""
    sheets: dict[str, list[Any]] = {}
    size = 0
    for sheet in opened:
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


def _sheets(data: bytes, source: Source) -> list[tuple[str, list[Any], list[_Merged]]]:
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        source.limits.check_slow_table(source.name, size, "workbook")
        source.limits.check("max_body_bytes", OBJECT_GROWTH * size, "bytes of a workbook, once it is read")
        with warnings.catch_warnings(action="ignore"):
            sheets = _opened(data, formulas=True)
            stored = written = _rows(sheets, source)
            merged = {sheet.title: _merged_in(sheet, source) for sheet in sheets}
            if any(cell.data_type == "f" for rows in written.values() for row in rows for cell in row):
                source.limits.check_slow_table(source.name, 2 * size, "workbook")  # It is read twice.
                stored = _rows(_opened(data, formulas=False), source)
        return [
            (
                title,
                [list(map(_value, *pair)) for pair in zip(rows, stored[title], strict=True)],
                merged[title],
            )
            for title, rows in written.items()
        ]
    except (MemoryError, InputError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise source.error(say("workbook_invalid", error=error), Unreadable) from None
