"""Parquet, a column at a time. A few hundred bytes of it can claim gigabytes, so all is counted."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fhat.wire.errors import InputError, Unreadable
from fhat.wire.formats.grid import CELLS_PER_SCORE, COLUMNS_PER_CLASS, OBJECT_GROWTH, Cells, Grid, Source
from fhat.wire.formats.rows import cell_text
from fhat.wire.layout import Layout

PARQUET_MAGIC = b"PAR1"
_MAX_FOOTER_ENTRIES = 1_000_000
"""Of any list in the footer. Real files have thousands, and each costs memory before it can be counted."""
_LONGEST_CAUSE = 200
"""Of pyarrow's own message, which may quote the file."""
_NESTED_ROWS = 4096
"""Rows of lists that are read before they are counted."""


def read_parquet(data: bytes, source: Source) -> Grid:
    """The table in `data`, whose memory it borrows."""
    with _readable(source):
        file = _File(data, source)
        ranges = _ranges(file)
    columns = [partial(file.column, at) for at in range(len(file.names))]
    columns += [partial(_counting, numbers) for numbers in ranges.values()]
    types = [*(field.type for field in file.fields), *[pa.int64()] * len(ranges)]
    return Grid(
        source, [*file.names, *ranges], lambda at: columns[at](), range(1, file.rows + 1), "row", types
    )


def _ranges(file: "_File") -> dict[str, range]:
    """An index that pandas kept only as a range in the metadata. It shows whether two tables' orders differ.

    It takes no role by its name, since stored plans on such a table go by position.
    """
    try:
        (index,) = file.file.schema_arrow.pandas_metadata["index_columns"]
        name, values = index["name"], range(index["start"], index["stop"], index["step"])
    except (KeyError, TypeError, ValueError):  # There is no such index.
        return {}
    is_free = isinstance(name, str) and name not in file.names and not Layout().recognised([name])
    return {name if is_free else "__index_level_0__": values} if len(values) == file.rows else {}


@contextmanager
def _readable(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, IndexError, OverflowError) as error:
        cause = str(error).partition("\n")[0][:_LONGEST_CAUSE].rstrip(".")
        raise source.error(f"This is not a whole, valid Parquet file: {cause}.", Unreadable) from None


class _File:
    def __init__(self, data: bytes, source: Source) -> None:
        self.source = source
        self.limits = limits = source.limits
        self.buffer = pa.py_buffer(data)
        self.file = self._open(thrift_container_size_limit=_MAX_FOOTER_ENTRIES)
        self.metadata = self.file.metadata
        self.rows: int = self.metadata.num_rows
        limits.check("max_rows", self.rows, "rows in a table")
        limits.check("max_categories", self.metadata.num_columns // COLUMNS_PER_CLASS, "classes in a table")
        # pyarrow aborts the process when asked for a damaged column chunk's metadata, so that is never read.
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        self.sizes = [abs(group.total_byte_size) for group in groups]
        limits.check("max_body_bytes", sum(self.sizes), "bytes after decompression")
        self.fields = list(self.file.schema_arrow)
        self.names = [field.name for field in self.fields]
        self.leaves = {self.metadata.schema.column(at).path: at for at in range(self.metadata.num_columns)}
        self.text_bytes = 0
        self.read: dict[int, int] = {}
        """The bytes of text in each column that has been read."""

    def _open(self, **options: Any) -> Any:
        return pq.ParquetFile(pa.BufferReader(self.buffer), pre_buffer=False, **options)

    def column(self, at: int) -> Cells:
        name, kind = self.names[at], self.fields[at].type
        # A column counts against the limits once, however often it is read, and not at all if it is refused.
        others = [size for other, size in self.read.items() if other != at]
        self.text_bytes = sum(others)
        self.limits.check(
            "max_rows", (len(others) + 1) * self.rows // CELLS_PER_SCORE, "rows' worth of cells"
        )
        with _readable(self.source):
            chunks = (
                list(self._as_json(name)) if pa.types.is_nested(kind) else self._chunks(self.leaves[name])
            )
            if sum(map(len, chunks)) != self.rows:
                raise ValueError("its rows are not as many as its footer says")
            self.read[at] = self.text_bytes - sum(others)
            return _plain(chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks).combine_chunks())

    def _as_json(self, name: str) -> Iterator[Cells]:
        """Lists and records become the text that a JSON table has in such a cell."""
        for batch in self.file.iter_batches(_NESTED_ROWS, columns=[name], use_threads=False):
            self.text_bytes += OBJECT_GROWTH * batch.nbytes
            self.limits.check("max_body_bytes", self.text_bytes, "bytes of lists, once they are read")
            batch.validate(full=True)
            yield pa.array(map(cell_text, batch.column(0).to_pylist()), pa.string())

    def _chunks(self, leaf: int) -> list[Cells]:
        described = self.metadata.schema.column(leaf)
        if described.physical_type != "BYTE_ARRAY":
            self.limits.check("max_body_bytes", (described.length or 0) * self.rows, "bytes in a column")
            return list(self._batches(self.file, leaf, self.rows + 1, is_text=False))
        try:
            coded = self._open(metadata=self.metadata, read_dictionary=[leaf])
            return list(self._batches(coded, leaf, self.rows + 1))
        except OSError:
            # Delta-encoded text cannot be read as a dictionary. No value is longer than its row group.
            return list(self._batches(self.file, leaf, self.limits.max_body_bytes // max(*self.sizes, 1)))

    def _batches(self, file: Any, leaf: int, size: int, is_text: bool = True) -> Iterator[Cells]:
        rows, groups = 0, range(len(self.sizes))
        for batch in file.reader.iter_batches(min(size, self.rows + 1), groups, [leaf], use_threads=False):
            rows += batch.num_rows
            self.limits.check("max_rows", rows, "rows in a table")
            if is_text:
                self.text_bytes += batch.nbytes
                self.limits.check("max_body_bytes", self.text_bytes, "bytes after decompression")
                batch.validate(full=True)
            yield batch.column(0)


def _counting(numbers: range) -> Cells:
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64))


def _plain(column: Cells) -> Cells:
    """Numbers, booleans and strings stay. Whole decimals become integers, and all else text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        values = _plain(column.dictionary)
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
    except pa.ArrowInvalid:  # Bytes that are no text, such as a hash.
        return pa.array([None if value is None else value.hex() for value in column.to_pylist()], pa.string())
