"""From a request's bytes to a document, within the limits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pickle import PickleBuffer
from typing import Any

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from fhat.wire.compression import gunzip
from fhat.wire.errors import InputError, TooLarge, Unreadable, Unsupported, pointer
from fhat.wire.formats import MEDIA_TYPES
from fhat.wire.json_body import read_json
from fhat.wire.limits import Limits
from fhat.wire.openapi import FORM, JSON, JSON_LINES
from fhat.wire.tables import read_table_request
from fhat.wire.tables.request import TABLE_PARTS
from fhat.wire.tables.upload import read_trend_request
from fhat.words import say, shown

_MAX_PARTS = 1000
"""Werkzeug's own default. A form needs a few dozen at most."""
_FILES = (*TABLE_PARTS, "policy")
_JSON_TABLE = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]")
"""A list of records. An object is a request, so a table of another shape needs the type of JSON Lines."""
_GZIP = ("gzip", "x-gzip")


@dataclass(frozen=True)
class Sent:
    """A body, and the parts of its request that say how to read it."""

    body: PickleBuffer | bytes
    """The body, which is `bytes` once it has gone to another process."""
    content_type: str
    encoding: str
    query: list[tuple[str, str]]


def check_types(media_type: str, encoding: str) -> None:
    """Refuse a body that `read_document` could not read, before it is uploaded."""
    if media_type not in (JSON, *MEDIA_TYPES, FORM):
        sent = f"is {shown(media_type)}" if media_type else "is missing"
        raise Unsupported(
            "", say("media_type", sent=sent, json=JSON, types=", ".join(MEDIA_TYPES), form=FORM)
        )
    if encoding not in ("identity", *_GZIP):
        raise Unsupported("", say("content_encoding", encoding=encoding))


def read_document(route: str, sent: Sent, limits: Limits) -> dict[str, Any]:
    """Return the document that the body and the query string stand for."""
    body = gunzip(bytes(sent.body), limits) if sent.encoding in _GZIP else bytes(sent.body)
    mimetype, parameters = parse_options_header(sent.content_type)
    options = list(sent.query)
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


def _split(body: bytes, boundary: str) -> Iterable[tuple[multipart.Field | multipart.File, bytes]]:
    """Return the parts of a form. Flask's own parser would spool them to disk, and hide their media types."""
    decoder = multipart.MultipartDecoder(boundary.encode(), max_parts=_MAX_PARTS)
    decoder.receive_data(body)
    decoder.receive_data(None)
    parts: list[tuple[multipart.Field | multipart.File, list[bytes]]] = []
    try:
        while not isinstance(event := decoder.next_event(), multipart.Epilogue):
            if isinstance(event, multipart.Field | multipart.File):
                if not event.name:
                    raise ValueError("A part has no name")
                parts.append((event, []))
            elif isinstance(event, multipart.Data):
                parts[-1][1].append(event.data)
    except RequestEntityTooLarge:
        raise TooLarge("", say("form_too_large", max_parts=_MAX_PARTS)) from None
    except ValueError:
        raise Unreadable("", say("form_invalid", form=FORM)) from None
    return [(head, b"".join(pieces)) for head, pieces in parts]
