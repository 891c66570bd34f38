"""Arrow's columns as cells, and a data frame as a table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from fhat.wire.formats.grid import Cells, Grid, Source
from fhat.wire.formats.rows import cell_text
from fhat.wire.layout import Layout
from fhat.words import say


def _is_printed(column: Any) -> bool:
    """Tell whether a pandas column holds periods, intervals, or words among numbers."""
    if column.dtype == object:
        kinds = set(map(type, column.dropna()))
        return str in kinds and not kinds.isdisjoint({int, float, bool})
    values = getattr(column.dtype, "categories", column)
    return str(values.dtype).startswith(("period", "interval"))


def _printed(frame: Any) -> Any:
    """Return a pandas frame with text for what Arrow would refuse, or hold in a form that nobody knows."""
    if not hasattr(frame, "select_dtypes"):
        return frame
    return frame.astype({name: "string" for name, column in frame.items() if _is_printed(column)})


def read_frame(frame: Any, source: Source) -> Grid:
    """Return the table in anything that has Arrow's stream interface, such as a pandas or a Polars frame."""
    try:
        table = pa.RecordBatchReader.from_stream(_printed(frame)).read_all()
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        cause = " ".join(map(str, error.args))
        raise source.error(say("frame_unreadable", cause=cause)) from None
    source.limits.check("max_rows", table.num_rows, "rows in a table")

    def column(at: int) -> Cells:
        cells = table.column(at).combine_chunks()
        return as_json(cells) if pa.types.is_nested(cells.type) else plain(cells)

    return grid_of_schema(source, table.schema, column, table.num_rows)


def grid_of_schema(source: Source, schema: Any, column: Callable[[int], Cells], rows: int) -> Grid:
    """Return the grid of these columns, and of an index that pandas kept beside them."""
    ranges = _ranges(schema, rows, source.layout)
    columns: Sequence[Callable[[], Cells]] = [
        *(partial(column, at) for at in range(len(schema))),
        *(partial(_counting, numbers) for numbers in ranges.values()),
    ]
    types = [*schema.types, *[pa.int64()] * len(ranges)]
    return Grid(source, [*schema.names, *ranges], lambda at: columns[at](), range(1, rows + 1), "row", types)


def _ranges(schema: Any, rows: int, layout: Layout) -> dict[str, range]:
    """Return, by its name, an index that pandas kept only as a range in the metadata.

    It shows whether two tables' orders differ. It takes a role only through `columns`, since stored plans on
    such a table go by position.
    """
    try:
        (index,) = schema.pandas_metadata["index_columns"]
        name, values = index["name"], range(index["start"], index["stop"], index["step"])
    except (KeyError, TypeError, ValueError):  # There is no such index.
        return {}
    is_free = isinstance(name, str) and name not in schema.names
    is_free = is_free and (name in layout.columns.values() or not Layout().recognised([name]))
    return {name if is_free else "__index_level_0__": values} if len(values) == rows else {}


def as_json(column: Cells) -> Cells:
    """Return lists and records as the text that a JSON table has in such a cell."""
    return pa.array(map(cell_text, column.to_pylist()), pa.string())


def _counting(numbers: range) -> Cells:
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64))


def plain(column: Cells) -> Cells:
    """Return a column as numbers, booleans or strings. Whole decimals become integers, other types text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        values = plain(column.dictionary)
        if pa.types.is_string(values.type):
            return pa.DictionaryArray.from_arrays(column.indices, values, safe=False)
        return values.take(column.indices)
    if pa.types.is_float16(kind):
        return column.cast(pa.float32())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return column
    if kind == pa.uuid():
        return pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
    if pa.types.is_decimal(kind):  # As text, 0 would be 0E-10 and a count of 1 would be 1.000.
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    try:
        return column.cast(pa.string())
    except pa.ArrowNotImplementedError:  # Such as an interval.
        return as_json(column)
    except pa.ArrowInvalid:  # Bytes that are no text, such as a hash.
        return pa.array([None if value is None else value.hex() for value in column.to_pylist()], pa.string())
