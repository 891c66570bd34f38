"""The service's own counters, summed over the workers."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from fhat.web.shared_file import SharedFile, as_json

_SCHEMA = "CREATE TABLE IF NOT EXISTS tallies (key TEXT PRIMARY KEY, total REAL) WITHOUT ROWID;"
_ADD = """
INSERT INTO tallies SELECT key, value FROM json_each(?) WHERE true
ON CONFLICT (key) DO UPDATE SET total = total + excluded.total
"""
_READ = "SELECT json_group_object(key, total) FROM tallies"
_WAIT = 0.005
"""Seconds that a request waits to be counted. After that, this worker's next request takes it along."""
_SCRAPE_WAIT = 2


class Tallies:
    """Counters that never raise. What cannot be written, as to a full disk, is kept until it can."""

    def __init__(self, path: Path) -> None:
        self._file = SharedFile(path, _SCHEMA)
        self._lock = threading.Lock()
        self._unwritten: Counter[str] = Counter()
        self._last_read: dict[str, float] = {}

    def add(self, amounts: Mapping[str, float], wait: float = _WAIT) -> None:
        """Raise each key's total."""
        with self._lock:
            taken, self._unwritten = self._unwritten, Counter()
        taken.update(amounts)
        try:
            with self._file.opened(wait) as database:
                database.execute(_ADD, (as_json(taken),))
        except (OSError, sqlite3.Error):
            with self._lock:
                self._unwritten.update(taken)

    def totals(self) -> Mapping[str, float]:
        """Return the totals by key, with 0 for any other key."""
        self.add({}, _SCRAPE_WAIT)
        with suppress(OSError, sqlite3.Error), self._file.opened(_SCRAPE_WAIT) as database:
            self._last_read = msgspec.json.decode(database.execute(_READ).fetchone()[0])
        with self._lock:
            return Counter(self._last_read) + self._unwritten
