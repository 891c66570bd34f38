"""The service's own counters, in memory that all its processes share."""

import fcntl
import mmap
import tempfile
import threading
import weakref
from collections.abc import Hashable, Iterable, Mapping
from typing import Any


class Counters:
    """A total for each key. Make it before the fork. It needs no disk, and outlasts a killed worker.

    A process must have only one: the system takes threads that wait for two files' locks for a deadlock.
    """

    def __init__(self, keys: Iterable[Hashable]) -> None:
        self._places = {key: place for place, key in enumerate(keys)}
        self._totals = memoryview(mmap.mmap(-1, 8 * len(self._places))).cast("d")
        self._of_threads = threading.Lock()
        # A killed process lets go of a file's lock, where it would keep a semaphore for good.
        self._of_processes = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._of_processes.close)

    def add(self, amounts: Mapping[Any, float]) -> None:
        """Raise each key's total."""
        places = {self._places[key]: amount for key, amount in amounts.items()}
        with self._of_threads:
            fcntl.lockf(self._of_processes, fcntl.LOCK_EX)
            for place, amount in places.items():
                self._totals[place] += amount
            fcntl.lockf(self._of_processes, fcntl.LOCK_UN)

    def __getitem__(self, key: Hashable) -> float:
        return self._totals[self._places[key]]
