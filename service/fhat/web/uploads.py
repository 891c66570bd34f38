"""Receiving a request's body, within the limits."""

import mmap
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pickle import PickleBuffer
from typing import IO

from flask import Request
from werkzeug.exceptions import RequestTimeout

from fhat.web.problems import busy
from fhat.web.settings import Settings
from fhat.wire.bodies import Sent, check_types
from fhat.wire.errors import Unreadable
from fhat.wire.limits import SMALL
from fhat.words import say

_PIECE = 2**20
"""Bytes for which an upload takes room at a time. The first piece needs none."""
READ = 2**16
"""Bytes that are read at once. Each thread's allocator keeps a few times as many."""
_ROOM = 1.25
"""Room for uploads, in largest bodies. A chunked one may be that, and must fit beside a slow one's start."""


class Pool:
    """An amount that threads borrow from."""

    def __init__(self, capacity: int, setting: str) -> None:
        self._free, self._setting = capacity, setting
        self._returned = threading.Condition()

    @contextmanager
    def borrow(self, amount: int, needed: int, timeout: float) -> Iterator[None]:
        """Hold `amount` inside the block, once `needed` is free. Raise a 503 after `timeout` seconds.

        Borrowers that take a piece at a time say how much they still need. Whoever got the last piece can
        then finish, so they never block each other for good.
        """
        with self._returned:
            if not self._returned.wait_for(lambda: needed <= self._free, timeout):
                raise busy(self._setting)
            self._free -= amount
        try:
            yield
        finally:
            with self._returned:
                self._free += amount
                self._returned.notify_all()


class Uploads:
    """The requests that one worker holds. They take no lane, so a slow client stops nobody's computing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._seats = Pool(settings.max_requests_in_flight, "FHAT_MAX_REQUESTS_IN_FLIGHT")
        self._room = Pool(round(_ROOM * settings.max_body_bytes), "FHAT_QUEUE_TIMEOUT_SECONDS")

    def receive(self, request: Request, held: ExitStack) -> Sent:
        """Return the whole body with what describes it. `held` keeps the seat and the room that it takes."""
        settings, stream, announced = self._settings, request.environ["wsgi.input"], request.content_length
        encoding = request.headers.get("Content-Encoding", "").strip().lower() or "identity"
        check_types(request.mimetype, encoding)
        settings.check("max_body_bytes", announced or 0, "bytes in the body")
        most = settings.max_body_bytes + 1 if announced is None else announced
        kept = settings.max_requests_in_flight // 8 if most >= SMALL else 0  # Seats for small bodies only.
        held.enter_context(self._seats.borrow(1, 1 + kept, timeout=0))
        # The system gives these pages as they are filled, and takes all back. The allocator would keep them.
        body = mmap.mmap(-1, most + 1, mmap.MAP_PRIVATE)
        _copy(stream, body, wanted := min(_PIECE, most))
        while body.tell() == wanted < most:  # A slow upload holds only the room that it has filled.
            piece = min(_PIECE, most - wanted)
            held.enter_context(self._room.borrow(piece, most - wanted, settings.queue_timeout_seconds))
            _copy(stream, body, wanted := wanted + piece)
        settings.check("max_body_bytes", body.tell(), "bytes in the body")
        if body.tell() < (announced or 0):
            raise Unreadable("", say("body_cut_short", received=body.tell(), announced=announced))
        filled = PickleBuffer(memoryview(body)[: body.tell()].toreadonly())
        return Sent(filled, request.content_type or "", encoding, list(request.args.items(multi=True)))


def _copy(stream: IO[bytes], body: mmap.mmap, size: int) -> None:
    """Read on until `body` has `size` bytes or the stream ends."""
    try:
        while body.tell() < size and (piece := stream.read(min(size - body.tell(), READ))):
            body.write(piece)
    except TimeoutError:
        detail = "The upload stalled. Send it again, or raise FHAT_CLIENT_TIMEOUT_SECONDS."
        raise RequestTimeout(detail) from None
    except Exception:  # The server has an exception of its own for each way to break a chunk.
        raise Unreadable("", say("body_broken")) from None
