"""From a request's bytes to a document, within the limits."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from flask import Request
from werkzeug.exceptions import RequestEntityTooLarge, RequestTimeout
from werkzeug.sansio import multipart

from fhat.web.admission import Admission
from fhat.web.settings import Settings
from fhat.web.turn import SMALL, Turn
from fhat.wire.column import Column, Words
from fhat.wire.compression import GZIP_MAGIC, gunzip
from fhat.wire.errors import InputError, TooLarge, Unreadable, Unsupported, pointer
from fhat.wire.formats import MEDIA_TYPES, ZIP_MAGIC
from fhat.wire.formats.parquet import PARQUET_MAGIC
from fhat.wire.json_body import read_json
from fhat.wire.limits import Limits
from fhat.wire.openapi import FORM, JSON, JSON_LINES
from fhat.wire.tables import read_table_request
from fhat.wire.tables.request import TABLE_PARTS
from fhat.wire.tables.upload import read_trend_request
from fhat.words import front_ends, say, shown

_PACKED = (GZIP_MAGIC, PARQUET_MAGIC, ZIP_MAGIC)
"""The starts of bodies that may hold far more than their size."""
_PIECE = 2**18
"""Bytes that are parsed in one step, between which other threads can run."""
_MAX_PARTS = 1000
"""Werkzeug's own default. A form needs a few dozen at most."""
_MAX_PART_HEADERS = 2**16
"""Bytes. Far more than a part's name and media type, and little to search again with every piece."""
_FILES = (*TABLE_PARTS, "policy")
_JSON_TABLE = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]")
"""A list of records. An object is a request, so a table of another shape needs the type of JSON Lines."""
_GZIP = ("gzip", "x-gzip")


def front_end_of(request: Request) -> front_ends.Json:
    """Return the front end that a client names, or else the one that its kind of body belongs to."""
    usual = front_ends.JSON if request.mimetype == JSON and not request.args else front_ends.TABLES
    return front_ends.BY_NAME.get(request.headers.get(front_ends.HEADER, ""), usual)


def read_document(
    route: str, request: Request, settings: Settings, admission: Admission, turn: Turn, held: ExitStack
) -> dict[str, Any]:
    """The request's document, once it is its turn to be worked on. `held` keeps what it borrowed."""
    body = _receive(request, settings, admission, held)
    is_form = request.mimetype == FORM
    turn.take(large=is_form or body.startswith(_PACKED) or len(body) >= SMALL)
    if _encoding(request) in _GZIP:
        body = gunzip(body, settings)
    document = _decode(route, request, body, settings)
    may_be_packed = is_form or body.startswith(_PACKED)
    turn.is_small = len(body) < SMALL and not (may_be_packed and _bytes_in(document) >= SMALL)
    return document


def _bytes_in(value: Any) -> int:
    """Of the columns that tables gave."""
    if isinstance(value, dict):
        return sum(map(_bytes_in, value.values()))
    values = value.values if isinstance(value, Column) else value
    return (
        values.nbytes
        if isinstance(values, np.ndarray)
        else len(values)
        if isinstance(values, list | Words)
        else 0
    )


def _receive(request: Request, settings: Settings, admission: Admission, held: ExitStack) -> bytes:
    _check_headers(request, settings)
    held.enter_context(admission.seats.borrow(1, timeout=0))
    stream, announced, body = request.environ["wsgi.input"], request.content_length, io.BytesIO()
    most = settings.max_body_bytes + 1 if announced is None else announced
    _copy(stream, body, min(most, SMALL))
    if body.tell() == SMALL:
        grow = held.enter_context(admission.body_bytes.account(settings.queue_timeout_seconds))
        wanted = SMALL
        while body.tell() == wanted < most:  # A slow upload holds only the room that it has filled.
            grow(most - wanted, SMALL)
            _copy(stream, body, wanted := min(wanted + SMALL, most))
        grow(0, 0)
    settings.check("max_body_bytes", body.tell(), "bytes in the body")
    if body.tell() < (announced or 0):
        raise Unreadable("", say("body_cut_short", received=body.tell(), announced=announced))
    return body.getvalue()


def _decode(route: str, request: Request, body: bytes, limits: Limits) -> dict[str, Any]:
    """The document that `body` and the query string stand for."""
    options = list(request.args.items(multi=True))
    if request.mimetype == JSON and not _JSON_TABLE.match(body):
        if options:
            name = options[0][0]
            raise InputError(pointer(name), say("query_beside_json", name=name))
        return read_json(body, limits)
    if route == "trend":
        if request.mimetype not in (JSON, *JSON_LINES):
            raise Unsupported("", say("media_type.trend", json=JSON, lines=JSON_LINES[0]))
        return read_trend_request(body, options, limits)
    if request.mimetype != FORM:
        return read_table_request(route, {"scores": (body, request.content_type)}, options, limits)
    parts: dict[str, tuple[bytes, str]] = {}
    for head, data in _split(body, request.mimetype_params.get("boundary", "")):
        media_type = head.headers.get("Content-Type", "text/plain").partition(";")[0].strip().lower()
        if isinstance(head, multipart.Field) and media_type == "text/plain" and head.name not in _FILES:
            limits.check("max_option_bytes", len(data), "bytes in a field", pointer(head.name))
            options.append((head.name, _text(head.name, data)))
        elif head.name in parts:
            raise InputError(pointer(head.name), say("given_twice.part", name=head.name))
        else:
            parts[head.name] = (data, head.headers.get("Content-Type", media_type))
    return read_table_request(route, parts, options, limits)


def _encoding(request: Request) -> str:
    return request.headers.get("Content-Encoding", "").strip().lower() or "identity"


def _check_headers(request: Request, limits: Limits) -> None:
    if request.mimetype not in (JSON, *MEDIA_TYPES, FORM):
        sent = f"is {shown(request.mimetype)}" if request.mimetype else "is missing"
        raise Unsupported(
            "", say("media_type", sent=sent, json=JSON, types=", ".join(MEDIA_TYPES), form=FORM)
        )
    if _encoding(request) not in ("identity", *_GZIP):
        raise Unsupported("", say("content_encoding", encoding=_encoding(request)))
    limits.check("max_body_bytes", request.content_length or 0, "bytes in the body")


def _copy(stream: IO[bytes], body: io.BytesIO, size: int) -> None:
    """Read on until `body` has `size` bytes or the stream ends. Smaller reads would be copied more often."""
    try:
        while body.tell() < size and (piece := stream.read(size - body.tell())):
            body.write(piece)
    except TimeoutError:
        detail = "The upload stalled. Send it again, or raise FHAT_CLIENT_TIMEOUT_SECONDS."
        raise RequestTimeout(detail) from None
    except Exception:  # The server has an exception of its own for each way to break a chunk.
        raise Unreadable("", say("body_broken")) from None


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
