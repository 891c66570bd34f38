"""The line that `--record` adds to a file of records."""

import os
from dataclasses import replace
from io import FileIO

from fhat.cli.destinations import Destination
from fhat.cli.kinds import is_cut_record
from fhat.cli.writing import Output
from fhat.operations import to_json
from fhat.stats.records.record import Record
from fhat.words import say


def addition(destination: Destination, record: Record, notes: list[str]) -> Output:
    """Return the record as a line to add to the file."""

    def drop_cut_record(file: FileIO) -> None:
        """Remove the half line of a job that was killed as it wrote, which would block every trend."""
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        if file.read(1) == b"\n":
            return
        file.seek(0)
        content = file.readall()
        start = content.rfind(b"\n") + 1
        if is_cut_record(content[start:]):
            file.truncate(start)
            notes.append(say("record_cut_short", path=destination.path).text)

    line = to_json(record) + b"\n"
    return replace(destination.output(line), mend=drop_cut_record)
