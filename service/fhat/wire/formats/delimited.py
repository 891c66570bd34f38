"""CSV and TSV, as programs write them and as people save them."""

import csv
import io
import itertools
import re
from array import array
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fhat.wire.compression import GZIP_MAGIC
from fhat.wire.errors import InputError, Unreadable, Unsupported
from fhat.wire.formats.grid import CELLS_PER_SCORE, COLUMNS_PER_CLASS, Grid, Source
from fhat.wire.formats.rows import refuse_totals
from fhat.wire.formats.text import decode
from fhat.wire.layout import HEADER_ROWS
from fhat.wire.names import is_row_index
from fhat.words import say

_SEPARATORS = ";\t,|"
"""A table of one column gets the first separator, which leaves its decimal commas alone."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_HEAD = 2**20
"""Characters in which the header must end. They hold the names of the most classes that the limits allow."""
_BLOCK = 2**24
"""Bytes that the fast parser takes at once. A longer row goes to the slow one."""
_CELLS_AT_ONCE = 200_000
"""What the slow parser holds as Python strings before it packs them: about 10 MB."""
_LINE_SLACK = 100
"""A line is refused before it is split only if it is this many times too wide, since text has commas too."""
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\xfd7zXZ": "compressed with xz",
    b"\x93NUMPY": "a NumPy array",
    b"ARROW1": "an Arrow file",
    GZIP_MAGIC: "compressed twice",
}

csv.field_size_limit(2**31 - 1)  # A cell may hold a whole document.


def read_delimited(data: bytes, source: Source) -> Grid:
    """Return the table with every cell as text, so that `007` stays `007`."""
    for magic, kind in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise source.error(say("format_unsupported", kind=kind), Unsupported)
    names, separator, first_line, body = _split(decode(data, source), source)
    lines = max(body.count(b"\n"), body.count(b"\r")) + bool(body)
    limits = source.limits
    limits.check("max_categories", len(names) // COLUMNS_PER_CLASS, "classes in a table")
    limits.check("max_rows", lines, "lines in a table")
    limits.check("max_rows", body.count(separator.encode()) // CELLS_PER_SCORE, "rows' worth of cells")
    columns = _regular(body, separator, len(names), lines)
    if columns is None:
        return refuse_totals(_irregular(body, separator, names, first_line, source))
    return refuse_totals(Grid(source, names, columns.__getitem__, range(first_line, first_line + lines)))


def _split(text: str, source: Source) -> tuple[list[str], str, int, bytes]:
    """Return the header's names, the separator, the number of the line below the header, and the body."""
    lines = list(itertools.islice(_LINE.finditer(text, 0, _HEAD), HEADER_ROWS))
    if not text or text.isspace():
        raise source.error(say("empty.table"))
    if "\0" in lines[0][0]:
        raise source.error(say("not_text.table"), Unreadable)
    if lines[0].end() == len(text) and not text.endswith(("\n", "\r")):
        raise source.error(say("no_rows.one_line"))
    headers, last = [], len(lines)
    too_wide = (source.limits.max_categories + 1) * COLUMNS_PER_CLASS  # Such a header is refused anyway.
    for separator in _SEPARATORS:
        rows = [next(csv.reader([line[0]], delimiter=separator, skipinitialspace=True), []) for line in lines]
        rows = [cells[:too_wide] for cells in rows]
        row = source.layout.header_among(rows)
        headers.append((rows[row], row, separator))
        if source.layout.heads_rows(rows, row):  # No other separator may find a header among its items.
            last = min(last, row)
    names, row, separator = max(
        (header for header in headers if header[1] <= last),
        key=lambda header: (source.layout.rank_as_header(header[0]), -header[1]),
    )
    if lines[row].end() == _HEAD < len(text):
        raise source.error(say("header_endless", head=_HEAD), Unreadable)
    body = text[lines[row].end() :].rstrip("\r\n\x1a").encode(errors="replace")
    return [name.strip() for name in names], separator, row + 2, body


def _regular(body: bytes, separator: str, width: int, lines: int) -> list[pa.Array] | None:
    """Return the columns from the fast parser if each line is one full row. It is lax about all else."""
    if not body or (b'"' in body and f'{separator} "'.encode() in body):
        return None
    keys = [str(at) for at in range(width)]
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=_BLOCK),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if parsed.num_rows != lines:
        return None
    blank = pa.scalar(True)
    for column in parsed.columns:
        blank = pc.and_(blank, pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)))
        if not pc.any(blank).as_py():
            return [column.combine_chunks() for column in parsed.columns]
    return None


def _irregular(body: bytes, separator: str, names: list[str], first_line: int, source: Source) -> Grid:
    """Read the table row by row, which handles empty rows and multi-line cells, and finds a fault's line."""
    width = len(names)
    needed = max((at + 1 for at, name in enumerate(names) if not is_row_index(name)), default=1)
    lines = array("q")
    keeps_empty = source.layout.may_all_be_empty(names)
    if keeps_empty and width > 1:  # A spreadsheet leaves empty rows at the end, but not among the items.
        trimmed = body.rstrip(f"{separator}\r\n".encode())
        keeps_empty = bool(re.search(rb"^[%s]+\r?$" % separator.encode(), trimmed, re.MULTILINE))

    def rows() -> Iterator[list[str]]:
        for line, cells in _records(body, separator, first_line, source):
            is_item = "".join(cells).strip() or (keeps_empty and max(len(cells), 1) == width)
            if not is_item:
                continue
            if len(cells) != width:
                if 0 < len(cells) < needed or "".join(cells[width:]).strip():
                    raise _ragged(source, line, len(cells), width, separator)
                cells = (cells + [""] * width)[:width]
            lines.append(line)
            yield cells

    chunks: list[list[pa.Array]] = [[pa.array([], pa.string())] for _ in names]
    remaining = rows()
    while some := list(itertools.islice(remaining, 1 + _CELLS_AT_ONCE // width)):
        for chunk, cells in zip(chunks, zip(*some, strict=True), strict=True):
            chunk.append(pa.array(cells, pa.string()))
    columns = [pa.concat_arrays(chunk) for chunk in chunks]
    return Grid(source, names, columns.__getitem__, lines)


def _records(body: bytes, separator: str, first_line: int, source: Source) -> Iterator[tuple[int, list[str]]]:
    def bounded(lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            if len(line) > _HEAD:
                source.limits.check(
                    "max_categories", line.count(separator) // _LINE_SLACK, "classes in a table"
                )
            yield line

    text = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
    reader = csv.reader(bounded(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            inner_lines = first_line + reader.line_num - line - 1
            if inner_lines and separator == "\t" and _hold_rows(cells, inner_lines):
                raise csv.Error
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise source.error(say("quote_unclosed"), Unreadable, line=line) from None


def _hold_rows(cells: list[str], inner_lines: int) -> bool:
    """Tell whether the line breaks within these cells come with a row's tabs each, which indent no code.

    In a TSV file without escapes, a quote at one text's start and one at a later text's end bring that about.
    """
    text = "".join(cells)
    return text.count("\t") == inner_lines * (len(cells) - 1) > 0 and "\n\t" not in text


def _ragged(source: Source, line: int, cells: int, width: int, separator: str) -> InputError:
    key = "row_too_long" if cells > width else "row_too_short"
    return source.error(say(key, cells=cells, width=width, separator=separator), Unreadable, line=line)
