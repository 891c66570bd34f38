"""The file formats of tables. A reader turns bytes into a `Grid`, and knows nothing of roles or joins."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from fhat.wire.formats.delimited import read_delimited
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.formats.json_table import read_json_table
from fhat.wire.formats.parquet import PARQUET_MAGIC, read_parquet
from fhat.wire.formats.workbook import read_workbook

CSV = "text/csv"
TSV = "text/tab-separated-values"
PARQUET = "application/vnd.apache.parquet"
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP_MAGIC = b"PK\x03\x04"
_JSON_START = rb'[\xef\xbb\xbf\xff\xfe\0\s]*(\[[\0\s]*[-\d\[\]{"]|\{[\0\s]*["}])'
"""The start of a JSON list or object, in any of the encodings of Unicode."""


@dataclass(frozen=True)
class Format:
    """A reader, and how its files are known."""

    read: Callable[[bytes, Source], Grid]
    start: bytes | None = None
    """A pattern for the first bytes of its files."""
    endings: tuple[str, ...] = ()
    """The endings of its files' names, for a format whose first bytes leave doubt."""
    media_types: tuple[str, ...] = ()
    """The media types under which the service takes it."""


DELIMITED = Format(read_delimited, endings=(".csv", ".tsv"), media_types=(CSV, TSV))
JSON_TABLE = Format(
    read_json_table,
    _JSON_START,
    (".json", ".jsonl", ".ndjson"),
    ("application/jsonl", "application/x-ndjson"),
)
FORMATS = (
    Format(read_workbook, ZIP_MAGIC, media_types=(WORKBOOK,)),
    Format(read_parquet, PARQUET_MAGIC, media_types=(PARQUET,)),
    DELIMITED,
    JSON_TABLE,
)
"""The first format that fits a file reads it."""
MEDIA_TYPES = (
    CSV,
    TSV,
    *(kind for format in FORMATS if format is not DELIMITED for kind in format.media_types),
)
"""The media types of tables, in the order in which messages and the OpenAPI document list them."""


def format_of(data: bytes, name: str) -> Format:
    """Return the format that the content's beginning or the name's ending shows, or else delimited text."""
    ending = PurePath(name.lower().removesuffix(".gz")).suffix
    fitting = (
        format
        for format in FORMATS
        if ending in format.endings or (format.start and re.match(format.start, data))
    )
    return next(fitting, DELIMITED)


def read_grid(data: bytes, source: Source) -> Grid:
    """Return the table in a file of any of the `FORMATS`."""
    return format_of(data, source.name).read(data, source)
