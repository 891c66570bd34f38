"""The parts of an upload to the service, as one request."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from email.message import Message
from typing import Any

from fhat.wire.compression import GZIP_MAGIC, gunzip
from fhat.wire.errors import InputError, Unreadable, pointer
from fhat.wire.formats import PARQUET, read_grid
from fhat.wire.formats.grid import Source
from fhat.wire.formats.parquet import PARQUET_MAGIC
from fhat.wire.formats.records import read_records
from fhat.wire.formats.text import decode
from fhat.wire.limits import Limits
from fhat.wire.names import nearest
from fhat.wire.openapi import JSON
from fhat.wire.policy import read_policy, with_policy
from fhat.wire.precision import half_precision
from fhat.wire.table_options import settings_of
from fhat.wire.tables.document import Document
from fhat.wire.tables.options import read_object, read_options, take_layout
from fhat.wire.tables.request import TABLE_PARTS, TableRequest
from fhat.words import say

_RECORDS = re.compile(rb"[^\w\[{]*\[\s*\{")
"""A list of objects is a table. Any other JSON beside the scores is the field of its name."""


def read_trend_request(body: bytes, options: Iterable[tuple[str, str]], limits: Limits) -> dict[str, Any]:
    """Return the request made of a file of records, and of options as text."""
    settings = read_options("trend", options, limits)
    source = Source("records", "records", limits, take_layout(settings, limits))
    return settings | {
        "records": read_records(gunzip(body, limits) if body.startswith(GZIP_MAGIC) else body, source)
    }


def read_table_request(
    route: str, parts: Mapping[str, tuple[bytes, str]], options: Iterable[tuple[str, str]], limits: Limits
) -> Document:
    """Return the request made of `parts`, each with its Content-Type, and of options as text.

    A part is a table if `TABLE_PARTS` has its name and it is not a field's JSON. The part `policy` is a
    policy file. Any other is the JSON of the field of its name.
    """
    settings = read_options(route, options, limits)
    known = settings_of(route)
    bodies, policy, size = {}, None, 0
    for name, (data, content_type) in parts.items():
        header = Message()
        header["Content-Type"] = content_type
        media_type = header.get_content_type()
        if data.startswith(GZIP_MAGIC):
            data = gunzip(data, limits)
        size += len(data)
        limits.check_unpacked(size)
        at, source = pointer(name), Source(name, name, limits)
        if name == "policy":
            policy = read_policy(data, source)
        elif name not in known and name != "scores":
            raise InputError(at, say("part_unknown", name=name, hint=nearest(name, [*known, "policy"])))
        elif name in TABLE_PARTS and (media_type != JSON or name == "scores" or _RECORDS.match(data)):
            if media_type == PARQUET and not data.startswith(PARQUET_MAGIC):
                raise Unreadable(at, say("not_parquet"))
            bodies[name] = data, header.get_content_charset()
        elif name in settings:
            raise InputError(at, say("given_twice", name=name))
        else:
            settings[name] = read_object(name, decode(data, source), limits)
    if policy is not None:
        settings = with_policy(settings, policy, known, "reference" in bodies)
    layout = take_layout(settings, limits)
    if "scores" not in bodies:
        raise InputError("/scores", say("scores_part_missing"))
    grids = []
    for name, (data, charset) in bodies.items():
        # Clients declare UTF-8 whatever they send, and it is tried first anyway.
        encoding = layout.encoding or (None if charset in ("utf-8", "utf8", "us-ascii") else charset)
        grids.append(read_grid(data, Source(name, name, limits, replace(layout, encoding=encoding))))
    document = TableRequest(grids, settings).build(route).document
    document.update(half_precision(document))
    return document
