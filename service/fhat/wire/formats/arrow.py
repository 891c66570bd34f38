"""Arrow's columns as cells, and a data frame as a table."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.wire.formats.grid import OBJECT_GROWTH, Cells, Grid, Source
from fhat.wire.formats.rows import cell_text
from fhat.wire.layout import Layout
from fhat.words import say

NESTED_ROWS = 4096
"""Rows of lists or records that are read at once, since they take far more memory as Python objects."""
LISTS_READ = "bytes of lists, once they are read"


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

    return grid_of_schema(source, table.schema, lambda at: table.column(at).combine_chunks(), table.num_rows)


def grid_of_schema(source: Source, schema: Any, column: Callable[[int], Any], rows: int) -> Grid:
    """Return the grid of these Arrow columns, of their records' fields, and of an index that pandas kept."""
    names, types = list(schema.names), list(schema.types)
    readers: list[Callable[[], Any]] = [partial(column, at) for at in range(len(schema))]
    for name, numbers in _ranges(schema, rows, source.layout).items():
        names.append(name)
        types.append(pa.int64())
        readers.append(partial(_counting, numbers))
    for at, field in enumerate(schema):
        if pa.types.is_nested(field.type) and not source.layout.recognised([field.name]):
            for name, kind, path in _fields_of(field.name, field.type):
                if name not in names:
                    names.append(name)
                    types.append(kind)
                    readers.append(partial(_field, source, name, readers[at], path))
    vectors = {at: readers[at] for at, field in enumerate(schema) if is_vector(field.type)}

    def cells(at: int) -> Cells:
        values = readers[at]()
        if at in vectors:
            source.limits.check("max_body_bytes", OBJECT_GROWTH * values.nbytes, LISTS_READ)
        return plain(values)

    return Grid(source, names, cells, range(1, rows + 1), "row", types, vectors=vectors)


def is_list(kind: Any) -> bool:
    """Tell whether this is one of Arrow's types of list."""
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def is_vector(kind: Any) -> bool:
    """Tell whether this is a type of list of numbers."""
    return is_list(kind) and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))


def _fields_of(
    name: str, kind: Any, path: tuple[int, ...] = ()
) -> Iterator[tuple[str, Any, tuple[int, ...]]]:
    """Yield the name, type and path of each field within a column, by the rule that flattens JSON.

    A list of records stands for its only record, unless those hold the classes' scores.
    """
    if is_list(kind) and pa.types.is_struct(kind.value_type) and "score" not in kind.value_type.names:
        yield from _fields_of(name, kind.value_type, (*path, 0))
    elif pa.types.is_struct(kind):
        for at, field in enumerate(kind):
            inner = f"{name}_{field.name}"
            if not pa.types.is_struct(field.type):
                yield inner, field.type, (*path, at)
            yield from _fields_of(inner, field.type, (*path, at))


def _field(source: Source, name: str, read: Callable[[], Any], path: tuple[int, ...]) -> Any:
    """Return the field at this path. It is empty in a row whose list is."""
    values = read()
    places = pa.array(np.arange(len(values)))
    for step in path:
        if not is_list(values.type):
            values = pc.struct_field(values, [step])
            continue
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        if (row := pc.index(pa.array(lengths > 1).take(places), True).as_py()) >= 0:
            raise source.error(say("several_records"), line=row + 1, unit="row", column=name)
        places = pa.array(lengths.cumsum() - 1, mask=lengths == 0).take(places)
        values = values.flatten()
    return plain(values).take(places)


def _ranges(schema: Any, rows: int, layout: Layout) -> dict[str, range]:
    """Return, by its name, an index that pandas kept only as a range in the metadata.

    It shows whether two tables' orders differ. It takes a role only through `columns`, since stored plans on
    such a table go by position.
    """
    try:
        (index,) = schema.pandas_metadata["index_columns"]
        name = index["name"]
        values = range(index["start"], index["stop"], index["step"])
    except (KeyError, TypeError, ValueError):  # There is no such index.
        return {}
    is_free = isinstance(name, str) and name not in schema.names
    is_free = is_free and (name in layout.columns.values() or not Layout().recognised([name]))
    return {name if is_free else "__index_level_0__": values} if len(values) == rows else {}


def _as_json(column: Any) -> Cells:
    """Return lists and records as the text that a JSON table has in such a cell."""
    pieces = (column.slice(start, NESTED_ROWS).to_pylist() for start in range(0, len(column), NESTED_ROWS))
    return pa.array((cell_text(cell) for piece in pieces for cell in piece), pa.string())


def _counting(numbers: range) -> Cells:
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64))


def plain(column: Cells) -> Cells:
    """Return a column as numbers, booleans or strings. Whole decimals become integers, other types text."""
    kind = column.type
    if pa.types.is_nested(kind):
        return _as_json(column)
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
        return _as_json(column)
    except pa.ArrowInvalid:  # Bytes that are no text, such as a hash.
        return pa.array([None if value is None else value.hex() for value in column.to_pylist()], pa.string())
