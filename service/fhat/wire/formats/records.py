"""A file of records, as `--record` writes it."""

from typing import Any

import msgspec

from fhat.stats.records.record import Record
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Source
from fhat.wire.formats.text import decode
from fhat.wire.trend import as_record
from fhat.words import say


def read_records(data: bytes, source: Source) -> list[Record]:
    """Return the records in a JSON Lines file, or in a JSON list."""
    source.limits.check("max_record_bytes", len(data), "bytes of records")
    text, unit = decode(data, source), "line"
    entries: list[Any] = text.split("\n")
    if text.lstrip().startswith("["):
        try:
            listed = msgspec.json.decode(text, type=list[msgspec.Raw])
        except (msgspec.MsgspecError, RecursionError) as error:
            raise source.error(say("not_records.list", error=error)) from None
        entries, unit = [bytes(raw).decode() for raw in listed], "item"
    found = []
    for number, entry in enumerate(entries, 1):
        try:
            found += [as_record(entry)] if entry.strip() else []
        except InputError as error:
            raise source.error(error.flaws[0].message, line=number, unit=unit) from None
    if not found:
        raise source.error(say("no_records"))
    return found
