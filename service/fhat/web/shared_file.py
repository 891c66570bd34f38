"""A throw-away SQLite file that the processes of one server share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

_SETUP = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
_ENCODER = msgspec.json.Encoder(enc_hook=float)


def as_json(value: object) -> str:
    """Return the value as JSON text, in which NumPy's numbers are plain ones."""
    return _ENCODER.encode(value).decode()


class SharedFile:
    """A file that is opened at first use, as a connection must not cross a fork, and made anew if deleted."""

    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def _connected(self, wait: float) -> sqlite3.Connection:
        if self._connection and not (self._path.exists() and self._path.stat().st_ino == self._inode):
            self._connection.close()
            self._connection = None
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            connection = sqlite3.connect(
                self._path, timeout=wait, isolation_level=None, check_same_thread=False
            )
            connection.executescript(_SETUP + self._schema)
            self._connection, self._inode = connection, self._path.stat().st_ino
        self._connection.execute(f"PRAGMA busy_timeout = {1000 * wait:.0f}")
        return self._connection

    @contextmanager
    def opened(self, wait: float) -> Iterator[sqlite3.Connection]:
        """Yield the connection, and commit on leaving. Raise `OSError` or `sqlite3.Error`, also after `wait`
        seconds without a turn."""
        if not self._lock.acquire(timeout=wait):
            raise TimeoutError(f"{self._path} is busy.")
        try:
            with self._connected(wait) as connection:
                yield connection
        finally:
            self._lock.release()
