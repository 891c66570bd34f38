"""The items of a work list, as they are handed out to labellers and come back.

They go out in the list's order, and one that is not answered goes out again. The gate reads only the unbroken
head of a queue, so no labeller's pace or choice can bias it. A category that has its verdict needs no more.
"""

import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from fhat.cli import spelling
from fhat.cli.csv_files import csv_of
from fhat.cli.work_list import WorkList

LEASE_SECONDS = 120.0
"""After so long, an item is taken as abandoned. Reading a long text may take a minute."""
_LAST_LEASE_SECONDS = 15.0
"""The shorter lease once all other items are out, since someone is then waiting."""


@dataclass(frozen=True)
class Task:
    """One item, with its open rows in the list. It has several where several categories ask about it."""

    key: str
    rows: Sequence[int]
    needed_by: frozenset[str]
    """The categories that wait for those rows."""


def _tasks(work: WorkList) -> dict[str, Task]:
    """Return the list's items by their keys. Rows are one item only if they also look the same on the page.

    An item that is partly labelled has just its blank rows, so that no earlier label is written over.
    """
    ids, _ = next(iter(work.keys.values()))
    looks = list(zip(ids, *(cells for _, cells in work.shown), strict=True))
    tasks: dict[str, Task] = {}
    for (key, *_), run in itertools.groupby(range(len(looks)), looks.__getitem__):
        rows = list(run)
        while key in tasks:
            key += "+"
        rows = [row for row in rows if not work.labels[row]] or rows
        tasks[key] = Task(key, rows, frozenset(name for row in rows for name in work.needed_by[row]))
    return tasks


class Desk:
    """A work list in use, which any thread may call. `store` puts the list's bytes on disk, or raises."""

    def __init__(self, work: WorkList, store: Callable[[bytes], None]) -> None:
        self._store, self._lock = store, threading.RLock()
        self._leases: dict[str, tuple[str, float]] = {}
        """By labeller: the item's key, and when it went out."""
        self._history: dict[str, list[str]] = defaultdict(list)
        self.version = 0
        """A number that rises with each change to the list."""
        self.is_open = True
        self.decided: Set[str] = frozenset()
        """The categories whose items no longer go out."""
        self.load(work)

    def load(self, work: WorkList) -> None:
        """Go on with this list, which has all the labels so far."""
        with self._lock:
            self.work = work
            self._labels = list(work.labels)
            self._rows = work.csv_rows()
            self._spelt = work.spelt_labels(spelling.for_csv) | {"": ""}
            self.tasks = _tasks(work)
            self._history.clear()
            self._leases.clear()
            self.version += 1

    def _is_done(self, task: Task) -> bool:
        return all(self._labels[row] for row in task.rows)

    @property
    def done(self) -> int:
        """The number of items that have all their labels."""
        with self._lock:
            return sum(map(self._is_done, self.tasks.values()))

    def _is_wanted(self, task: Task) -> bool:
        return not (self._is_done(task) or task.needed_by <= self.decided)

    @property
    def is_complete(self) -> bool:
        """Whether no item is left to go out."""
        with self._lock:
            return not any(map(self._is_wanted, self.tasks.values()))

    def items_for(self, steps: Mapping[str, int]) -> int:
        """Return how many more items take each of these categories so many steps along its queue."""
        left = dict(steps)
        started: set[str] = set()
        items = 0
        with self._lock:
            for task in self.tasks.values():
                is_blank = not self._is_done(task)
                names = [name for name in task.needed_by if left.get(name) and (is_blank or name in started)]
                started.update(names)
                for name in names:
                    left[name] -= 1
                items += is_blank and bool(names)
        return items + sum(left.values())  # The rest lie past the list's end.

    def can_undo(self, labeller: str) -> bool:
        """Tell whether that labeller has given an answer since the command began."""
        return bool(self._history.get(labeller))

    def next_for(self, labeller: str) -> Task | None:
        """Return the item that the labeller has, or else the first that is open and that nobody has."""
        with self._lock:
            now = time.monotonic()
            lease = self._leases.get(labeller)
            if lease and not self._is_done(self.tasks[lease[0]]):
                return self.tasks[lease[0]]
            for seconds in (LEASE_SECONDS, _LAST_LEASE_SECONDS):
                taken = {key for key, since in self._leases.values() if now - since < seconds}
                for task in self.tasks.values():
                    if task.key not in taken and self._is_wanted(task):
                        self._leases[labeller] = task.key, now
                        return task
            return None

    def _set(self, task: Task, labels: Sequence[str]) -> None:
        """Give the rows these labels, on disk first."""
        rows, column = list(self._rows), len(self.work.keys)
        for row, label in zip(task.rows, labels, strict=True):
            cells = rows[row + 1]
            rows[row + 1] = [*cells[:column], self._spelt[label], *cells[column + 1 :]]
        self._store(csv_of(rows))
        self._rows, self.version = rows, self.version + 1
        for row, label in zip(task.rows, labels, strict=True):
            self._labels[row] = label

    def answer(self, labeller: str, key: str, labels: Sequence[str]) -> bool:
        """Store a label for each of the item's rows.

        Return False if someone else was first, or it is over.
        """
        with self._lock:
            task = self.tasks[key]
            if not self.is_open or self._is_done(task):
                return False
            self._set(task, labels)
            self._history[labeller].append(key)
            return True

    def undo(self, labeller: str) -> None:
        """Take back the labeller's last answer, and give them that item again."""
        with self._lock:
            if self.is_open and (history := self._history.get(labeller)):
                task = self.tasks[history[-1]]
                self._set(task, [""] * len(task.rows))
                self._leases[labeller] = history.pop(), time.monotonic()

    def close(self) -> int:
        """Take no more answers, and return the version that is on disk."""
        with self._lock:
            self.is_open = False
            return self.version
