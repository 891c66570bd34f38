"""From a request's bytes to a document, within the limits."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from fhat.wire.compression import gunzip
from fhat.wire.errors import InputError, TooLarge, Unreadable, Unsupported, pointer
from fhat.wire.json_body import read_json
from fhat.wire.limits import Limits
from fhat.wire.openapi import FORM, JSON, JSON_LINES
from fhat.wire.tables import read_table_request
from fhat.wire.tables.request import TABLE_PARTS
from fhat.wire.tables.upload import read_trend_request
from fhat.words import say

_PIECE = 2**18
"""Bytes of a form that are parsed in one step, and so copied at once."""
_MAX_PARTS = 1000
"""Werkzeug's own default. A form needs a few dozen at most."""
_MAX_PART_HEADERS = 2**16
"""Bytes. Far more than a part's name and media type, and little to search again with every piece."""
_FILES = (*TABLE_PARTS, "policy")
_JSON_TABLE = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]")
"""A list of records. An object is a request, so a table of another shape needs the type of JSON Lines."""
GZIP = ("gzip", "x-gzip")


@dataclass(frozen=True)
class Sent:
    """A body, and the parts of its request that say how to read it."""

    body: bytes
    content_type: str
    encoding: str
    query: list[tuple[str, str]]


def read_document(route: str, sent: Sent, limits: Limits) -> dict[str, Any]:
    """Return the document that the body and the query string stand for."""
    body = gunzip(sent.body, limits) if sent.encoding in GZIP else sent.body
    (mimetype, parameters), options = parse_options_header(sent.content_type), list(sent.query)
    mimetype = mimetype.lower()
    if mimetype == JSON and not _JSON_TABLE.match(body):
        if options:
            name = options[0][0]
            raise InputError(pointer(name), say("query_beside_json", name=name))
        return read_json(body, limits)
    if route == "trend":
        if mimetype not in (JSON, *JSON_LINES):
            raise Unsupported("", say("media_type.trend", json=JSON, lines=JSON_LINES[0]))
        return read_trend_request(body, options, limits)
    if mimetype != FORM:
        return read_table_request(route, {"scores": (body, sent.content_type)}, options, limits)
    parts: dict[str, tuple[bytes, str]] = {}
    for head, data in _split(body, parameters.get("boundary", "")):
        media_type = head.headers.get("Content-Type", "text/plain").partition(";")[0].strip().lower()
        if isinstance(head, multipart.Field) and media_type == "text/plain" and head.name not in _FILES:
            limits.check("max_option_bytes", len(data), "bytes in a field", pointer(head.name))
            options.append((head.name, _text(head.name, data)))
        elif head.name in parts:
            raise InputError(pointer(head.name), say("given_twice.part", name=head.name))
        else:
            parts[head.name] = (data, head.headers.get("Content-Type", media_type))
    return read_table_request(route, parts, options, limits)


def _text(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable(pointer(name), say("field_not_text")) from None


def _pieces(body: bytes, boundary: bytes) -> Iterator[bytes | None]:
    """No piece ends just after a boundary, where Werkzeug 3.1 adds a carriage return (its issue 3285)."""
    start, line = 0, len(boundary) + len(b"--\r\n")
    while start < len(body):
        end = start + _PIECE
        if (found := body.rfind(boundary, max(end - line, 0), end)) >= 0:
            end = found + line
        yield body[start:end]
        start = end
    yield None


def _split(body: bytes, boundary: str) -> Iterable[tuple[multipart.Field | multipart.File, bytes]]:
    """The parts of a form. Flask's own parser would spool them to disk, and hide their media types."""
    decoder = multipart.MultipartDecoder(boundary.encode(), _PIECE + _MAX_PART_HEADERS, max_parts=_MAX_PARTS)
    parts: list[tuple[multipart.Field | multipart.File, io.BytesIO]] = []
    try:
        for piece in _pieces(body, boundary.encode()):
            decoder.receive_data(piece)
            while not isinstance(event := decoder.next_event(), multipart.NeedData | multipart.Epilogue):
                if isinstance(event, multipart.Field | multipart.File):
                    if not event.name:
                        raise ValueError("A part has no name")
                    parts.append((event, io.BytesIO()))
                elif isinstance(event, multipart.Data):
                    parts[-1][1].write(event.data)
    except RequestEntityTooLarge:
        raise TooLarge("", say("form_too_large", max_parts=_MAX_PARTS)) from None
    except ValueError:
        raise Unreadable("", say("form_invalid", form=FORM)) from None
    return [(head, data.getvalue()) for head, data in parts]
