"""Receiving a request's body, within the limits."""

import io
from contextlib import ExitStack
from typing import IO

from flask import Request
from werkzeug.exceptions import RequestTimeout

from fhat.web.admission import Admission
from fhat.web.bodies import GZIP, Sent
from fhat.web.settings import Settings
from fhat.wire.errors import Unreadable, Unsupported
from fhat.wire.formats import MEDIA_TYPES
from fhat.wire.openapi import FORM, JSON
from fhat.words import say, shown

_PIECE = 2**20
"""Bytes for which an upload takes room at a time. The first piece needs none."""


def receive(request: Request, settings: Settings, admission: Admission, held: ExitStack) -> Sent:
    """Return the whole body with what describes it. `held` keeps the seat and the room that it takes."""
    encoding = request.headers.get("Content-Encoding", "").strip().lower() or "identity"
    _check_types(request.mimetype, encoding)
    stream, announced, body = request.environ["wsgi.input"], request.content_length, io.BytesIO()
    settings.check("max_body_bytes", announced or 0, "bytes in the body")
    held.enter_context(admission.seats.borrow(1, 1, timeout=0))
    most = settings.max_body_bytes + 1 if announced is None else announced
    _copy(stream, body, wanted := min(_PIECE, most))
    while body.tell() == wanted < most:  # A slow upload holds only the room that it has filled.
        piece = min(_PIECE, most - wanted)
        held.enter_context(admission.body_bytes.borrow(piece, most - wanted, settings.queue_timeout_seconds))
        _copy(stream, body, wanted := wanted + piece)
    settings.check("max_body_bytes", body.tell(), "bytes in the body")
    if body.tell() < (announced or 0):
        raise Unreadable("", say("body_cut_short", received=body.tell(), announced=announced))
    return Sent(body.getvalue(), request.content_type or "", encoding, list(request.args.items(multi=True)))


def _check_types(media_type: str, encoding: str) -> None:
    if media_type not in (JSON, *MEDIA_TYPES, FORM):
        sent = f"is {shown(media_type)}" if media_type else "is missing"
        raise Unsupported(
            "", say("media_type", sent=sent, json=JSON, types=", ".join(MEDIA_TYPES), form=FORM)
        )
    if encoding not in ("identity", *GZIP):
        raise Unsupported("", say("content_encoding", encoding=encoding))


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
