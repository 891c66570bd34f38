"""The series about named models, which expire and are capped. A request shows whole or not at all."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

import msgspec

_SETUP = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS latest (
    key TEXT PRIMARY KEY, written REAL, size INTEGER, labels TEXT, gauges TEXT,
    model TEXT, is_production INTEGER, rank INTEGER
);
CREATE INDEX IF NOT EXISTS by_age ON latest (written, size);
"""
_EARLIER = "SELECT gauges FROM latest WHERE key = ?"
_WRITE = "INSERT OR REPLACE INTO latest VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_FORGET = "DELETE FROM latest WHERE key > :start || ',' AND key < :start || '-'"
"""Deletes the keys that go on with a comma, after which the hyphen sorts next. A range uses the index."""
_SURPLUS = """
WITH queued AS (
    SELECT rowid AS id, key, size, is_production,
        sum(size) OVER (PARTITION BY is_production, model ORDER BY rank, written DESC, rowid) AS depth
    FROM latest
), seated AS (
    SELECT key, size, sum(size) OVER (ORDER BY is_production DESC, depth, id) AS used FROM queued
)
SELECT key, size FROM seated WHERE used > ?
"""
"""Production goes first. Then the models take turns, each with its most important series, until room runs
out."""
_READ = "SELECT json_group_array(json_array(labels, json(gauges))) FROM latest WHERE written > ?"
_ROWS = msgspec.json.Decoder(list[tuple[str, dict[str, float | None]]])
_ENCODER = msgspec.json.Encoder(enc_hook=float)
"""It writes NumPy's numbers as plain ones."""
_LOCK_SECONDS = 2
"""How long to wait for another write. After that the answer goes out without its series."""


@dataclass(frozen=True)
class Group:
    """Series that are written together, and that replace the group with the same `clock` and `key`."""

    clock: str
    """The gauge that is set to the time of writing or, beside counters, of their start."""
    key: Mapping[str, str]
    """The labels that say what the series are about."""
    extra_labels: Mapping[str, str]
    gauges: Mapping[str, float | None]
    """The value of each gauge. None is exported as NaN."""
    counters: Mapping[str, float] = field(default_factory=dict)
    """What is added to each counter."""
    rank: int = 0
    """The group's rank. A model's groups of the highest rank are the first to find no room."""


class Dropped(NamedTuple):
    """The series that a write left without room."""

    own: int = 0
    others: int = 0


Family: TypeAlias = tuple[str, Mapping[str, str]]
"""The groups with this `clock` whose `key` has these labels first, and then more."""


def _label_text(labels: Mapping[str, str]) -> str:
    def quoted(text: str) -> str:
        # SQLite would cut a text at a NUL.
        return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n").replace("\0", "\ufffd")

    return ",".join(f'{name}="{quoted(value)}"' for name, value in labels.items())


def _row(database: sqlite3.Connection, key: str, group: Group, now: float) -> tuple[object, ...]:
    stored = database.execute(_EARLIER, (key,)).fetchone() if group.counters else None
    earlier = msgspec.json.decode(stored[0]) if stored else {}
    totals = {name: earlier.get(name, 0) + rise for name, rise in group.counters.items()}
    values = {**group.gauges, **totals, group.clock: earlier.get(group.clock, now)}
    labels = _label_text({**group.key, **group.extra_labels})
    model = _label_text({"": group.key["model"]})
    is_production = group.key.get("stage") == "production"
    return key, now, len(values), labels, _ENCODER.encode(values).decode(), model, is_production, group.rank


class SeriesStore:
    """A store of at most `capacity` series, each of which is kept for `lifetime` seconds.

    Its methods raise `OSError` or `sqlite3.Error` if the file cannot be used.
    """

    def __init__(self, path: Path, capacity: int, lifetime: float) -> None:
        self._path = path
        self._capacity = capacity
        self._lifetime = lifetime

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Yield a new connection, and commit on leaving. The file is made anew if it was deleted."""
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        with (
            closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS, isolation_level=None)) as database,
            database,
        ):
            database.executescript(_SETUP)
            yield database

    def write(self, groups: Sequence[Group], outdated: Sequence[Family] = ()) -> Dropped:
        """Forget the `outdated` and store all `groups`, at one instant."""
        keyed = {f"{group.clock} {_label_text(group.key)}": group for group in groups}
        with self._opened() as database:
            database.execute("BEGIN IMMEDIATE")
            now = time.time()
            database.execute("DELETE FROM latest WHERE written <= ?", (now - self._lifetime,))
            starts = ({"start": f"{clock} {_label_text(labels)}"} for clock, labels in outdated)
            database.executemany(_FORGET, starts)
            database.executemany(_WRITE, [_row(database, key, group, now) for key, group in keyed.items()])
            dropped = self._make_room(database)
        own = sum(size for key, size in dropped.items() if key in keyed)
        return Dropped(own, sum(dropped.values()) - own)

    def _make_room(self, database: sqlite3.Connection) -> dict[str, int]:
        """Drop the groups that are over the capacity, and return the size of each, by its key."""
        if database.execute("SELECT total(size) FROM latest").fetchone()[0] <= self._capacity:
            return {}
        surplus = dict(database.execute(_SURPLUS, (self._capacity,)))
        database.executemany("DELETE FROM latest WHERE key = ?", ([key] for key in surplus))
        return surplus

    def lines(self) -> dict[str, list[str]]:
        """Return the samples of one instant in Prometheus's text format, by their metric's name."""
        with self._opened() as database:
            (rows,) = database.execute(_READ, (time.time() - self._lifetime,)).fetchone()
        found: dict[str, list[str]] = {}
        for labels, gauges in _ROWS.decode(rows):
            for name, value in gauges.items():
                found.setdefault(name, []).append(f"{name}{{{labels}}} {'NaN' if value is None else value}\n")
        return found
