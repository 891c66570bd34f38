"""Tables whose Parquet files are not their content, since only a log says which rows still count."""

import glob
import os
from pathlib import Path

from fhat.words import Message, say

_MARKS = {
    "a Delta table": "_delta_log",
    "an Iceberg table": "metadata/snap-*.avro",
    "a Hudi table": ".hoodie/hoodie.properties",
}
"""For each kind, a pattern for what only the top folder of such a table has."""


def refusal(file: Path) -> Message | None:
    """Return why a Parquet file may not be read by itself, or None if it belongs to no such table."""
    # A link may lead into a table, and a table's folder may be a link to another drive.
    for folder in dict.fromkeys([*Path(os.path.abspath(file)).parents, *file.resolve().parents]):
        for kind, mark in _MARKS.items():
            if glob.glob(mark, root_dir=folder):
                return say("managed_table", kind=kind, folder=folder)
    return None
