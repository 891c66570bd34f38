"""Parquet, a column at a time. A few hundred bytes of it can claim gigabytes, so all is counted."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fhat.wire.errors import InputError, Unreadable
from fhat.wire.formats.arrow import LISTS_READ, NESTED_ROWS, grid_of_schema, is_list, is_vector
from fhat.wire.formats.grid import CELLS_PER_SCORE, COLUMNS_PER_CLASS, OBJECT_GROWTH, Cells, Grid, Source
from fhat.words import say

PARQUET_MAGIC = b"PAR1"
_MAX_FOOTER_ENTRIES = 1_000_000
"""The longest list in a footer. Real files have thousands of entries, which cost memory before any count."""
_NESTED_ENTRIES = 1_000_000
"""The entries of lists that are read at once. Each takes some ten bytes before it can be counted."""
_LONGEST_CAUSE = 200
"""The characters that are kept of pyarrow's own message, which may quote the file."""


def read_parquet(data: bytes, source: Source) -> Grid:
    """Return the table in `data`, whose memory it borrows."""
    with _readable(source):
        file = _File(data, source)
        grid = grid_of_schema(source, file.file.schema_arrow, file.column, file.rows)
    vectors = {at: _readable(source)(read) for at, read in grid.vectors.items()}
    return replace(grid, column=_readable(source)(grid.column), vectors=vectors)


@contextmanager
def _readable(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, IndexError, OverflowError) as error:
        cause = str(error).partition("\n")[0][:_LONGEST_CAUSE].rstrip(".")
        raise source.error(say("parquet_invalid", cause=cause), Unreadable) from None


def _entries(column: Any) -> int:
    """Return the number of values within a column of lists or records. Each may take a single bit."""
    if pa.types.is_struct(column.type):
        return sum(map(_entries, column.flatten()))
    return _entries(column.values) if (is_list(column.type) or pa.types.is_map(column.type)) else len(column)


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
        limits.check_unpacked(sum(self.sizes))
        self.fields = list(self.file.schema_arrow)
        self.names = [field.name for field in self.fields]
        self.leaves: dict[str, list[int]] = defaultdict(list)
        """The stored columns that have each name. There are several where names repeat."""
        for leaf, described in enumerate(map(self.metadata.schema.column, range(self.metadata.num_columns))):
            if described.name == described.path:  # The field `b` of a record `a` is no column `a.b`.
                self.leaves[described.name].append(leaf)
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
        namesakes = [field for field in self.fields[:at] if field.name == name]
        if pa.types.is_nested(kind):
            chunks = list(self._nested(name, len(namesakes)))
        else:
            chunks = self._chunks(
                self.leaves[name][sum(not pa.types.is_nested(field.type) for field in namesakes)]
            )
        if sum(map(len, chunks)) != self.rows:
            raise ValueError("its rows are not as many as its footer says")
        self.read[at] = self.text_bytes - sum(others)
        return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks).combine_chunks()

    def _nested(self, name: str, namesakes: int) -> Iterator[Cells]:
        """Yield a column of lists or records, in chunks. So many `namesakes` stand before it."""
        entries = 0
        for batch in self.file.iter_batches(self._rows_at_once(name), columns=[name], use_threads=False):
            growth = 1 if is_vector(batch.column(namesakes).type) else OBJECT_GROWTH
            self.text_bytes += growth * batch.nbytes
            self.limits.check("max_body_bytes", self.text_bytes, LISTS_READ)
            batch.validate(full=True)
            entries += _entries(batch.column(namesakes))
            self.limits.check("max_rows", entries // CELLS_PER_SCORE, "rows' worth of cells")
            yield batch.column(namesakes)

    def _rows_at_once(self, name: str) -> int:
        """Return the rows of a nested column to read at once, going by the entries in its first row."""
        first = islice(self.file.iter_batches(1, columns=[name], use_threads=False), 1)
        entries = sum(_entries(column) for batch in first for column in batch.columns)
        return min(1 + _NESTED_ENTRIES // max(entries, 1), NESTED_ROWS)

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
                self.limits.check_unpacked(self.text_bytes)
                batch.validate(full=True)
            yield batch.column(0)
