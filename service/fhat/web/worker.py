"""gunicorn's threaded worker, changed so that no client can hold a thread or stop the accept loop.

Each change says what goes wrong without it. They use gunicorn's internals, so its version has an upper bound.
Run tests/web/test_server.py before you raise it.
"""

import errno
import os
import socket
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from gunicorn.workers.gthread import ThreadWorker

from fhat.web import problems
from fhat.web.uploads import READ
from fhat.wire.openapi import PROBLEM

SLOWEST = 16 * 1024
"""Bytes a second that a client must keep up. A slow mobile link does."""

_LINGER_SECONDS = 10
"""Time for a refused client to finish sending a body of the largest size on a fast network."""
_CLOSERS = 64
"""Connections that linger at once. Their threads only wait, and any more queue until their deadline."""
_MOMENT = 0.001
"""Seconds that remain to a client without any patience, to send what is on its way."""
_QUOTED = 200
"""Characters of gunicorn's message, which may quote a whole header."""
_DISCARDED = bytearray(2**20)


class ImpatientSocket(socket.socket):
    """Gives up on a peer that falls `allowance` seconds behind the `SLOWEST` pace.

    A plain timeout would let a client trickle a byte at a time for ever. Only time spent waiting for
    the peer counts, so a request that waits for its turn loses nothing.
    """

    def __init__(self, accepted: socket.socket, allowance: float) -> None:
        super().__init__(fileno=accepted.detach())
        self.allowance = self.patience = allowance

    def has_gone(self) -> bool:
        """Tell whether the peer has closed the connection, or at least its own half of it."""
        try:
            return bool(wait([self], 0)) and not super().recv(1, socket.MSG_PEEK)
        except OSError:
            return True

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        size = min(size, READ)  # gunicorn would read far ahead, and copy all that again for each read.
        if self.gettimeout() is not None:  # gunicorn has set a limit of its own.
            return super().recv(size, flags)
        start = time.monotonic()
        self.settimeout(max(self.patience, _MOMENT))
        try:
            data = super().recv(size, flags)
        except TimeoutError:
            # gunicorn drops a connection quietly after this error number.
            raise TimeoutError(errno.ECONNRESET, "The client stalled") from None
        finally:
            self.settimeout(None)
        self.patience = min(self.allowance, self.patience - (time.monotonic() - start) + len(data) / SLOWEST)
        return data

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        """Send all the data. Each piece has the whole allowance, where a plain timeout would be for all."""
        self.patience, view = self.allowance, memoryview(data)
        self.settimeout(self.allowance)
        while view:
            view = view[self.send(view, flags) :]
        self.settimeout(None)


def _linger(sock: socket.socket, deadline: float) -> None:
    """Discard what the client is still sending. Closing at once would reset it before it read its error."""
    with sock, suppress(OSError):
        while (left := deadline - time.monotonic()) > 0:
            sock.settimeout(left)
            if not sock.recv_into(_DISCARDED):
                break


def write_problem(sock: socket.socket, status: int, reason: str, message: str) -> None:
    """Send a problem in place of gunicorn's HTML page, for a request that never reaches Flask."""
    body = problems.encode(status, f"{message[:_QUOTED] or reason}. Send a well-formed HTTP/1.1 request.")
    head = f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\nContent-Type: {PROBLEM}\r\n"
    sock.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)


def honouring_close(app: WSGIApplication) -> WSGIApplication:
    """Honour `Connection: close`. gunicorn drops it, and promises keep-alive to a client that stalled."""

    def wrapped(environ: WSGIEnvironment, start_response: Any) -> Any:
        def start(status: str, headers: list[tuple[str, str]], *more: Any) -> Any:
            if ("Connection", "close") in headers:
                start_response.__self__.force_close()
            return start_response(status, headers, *more)

        return app(environ, start)

    return wrapped


class Worker(ThreadWorker):  # type: ignore[misc]
    closers = ThreadPoolExecutor(max_workers=_CLOSERS)
    """The threads that close connections. They start when they are needed, and so only after the fork."""

    def handle_quit(self, sig: int, frame: Any) -> None:
        """End at once. gunicorn would take its pool's lock, which the interrupted loop may be holding."""
        os._exit(0)

    def set_accept_enabled(self, enabled: bool) -> None:
        """Close a stopping worker's port. gunicorn keeps listening, so new connections would hang."""
        super().set_accept_enabled(enabled)
        for listener in () if self.alive else self.sockets:
            listener.close()

    def enqueue_req(self, conn: Any) -> None:
        """Make the socket impatient. gunicorn has no time limit on a body, so a stall would keep a thread."""
        if not isinstance(conn.sock, ImpatientSocket):
            conn.sock = ImpatientSocket(conn.sock, self.app.settings.client_timeout_seconds)
        super().enqueue_req(conn)

    def finish_request(self, conn: Any, fs: Future[Any]) -> None:
        """Linger in a thread. gunicorn does so in the accept loop, so each client stalls the probes for 2 s.

        It also gives up after 64 KiB, which resets a client with a large body before it reads its 413.
        """
        if not fs.cancelled() and fs.exception() is None and fs.result() is False:
            self.nr_conns -= 1
            with suppress(OSError):
                conn.sock.shutdown(socket.SHUT_WR)
            self.closers.submit(_linger, conn.sock, time.monotonic() + _LINGER_SECONDS)
        else:
            super().finish_request(conn, fs)
