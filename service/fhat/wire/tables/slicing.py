"""The option `by`: a table's columns, and their crossings, as `slices`."""

import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.errors import shown
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import nearest
from fhat.wire.slices import CROSS
from fhat.wire.tables.cells import expanded, is_text
from fhat.wire.tables.sheet import Sheet


def _texts(grid: Grid, at: int) -> Cells:
    column = expanded(grid, at)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))


def _quoted(texts: Cells) -> Cells:
    """As in a CSV file, so that no two combinations read alike."""
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, r'[+"]'), quoted, texts)


def _values(grid: Grid, columns: tuple[int, ...]) -> Cells:
    if len(columns) > 1:
        return pc.binary_join_element_wise(*(_quoted(_texts(grid, at)) for at in columns), CROSS)
    column = expanded(grid, columns[0])
    return _texts(grid, columns[0]) if is_text(column) else column


def slice_values(sheet: Sheet, by: str) -> tuple[Cells, int]:
    """Each row's value, and the first column that it comes from.

    A column's own name may have a plus in it.
    """
    columns = []
    for name in [by] if sheet.named(by) is not None else by.split(CROSS):
        if (at := sheet.named(name.strip())) is None:
            raise sheet.grid.error(
                f"No column is named {shown(name)} (`by`). {nearest(name, sheet.grid.names)}"
            )
        columns.append(at)
    sheet.use("slice", columns)
    return sheet.read(_values, tuple(columns)), columns[0]
