"""The one rule for doubts: a verdict stands only if every plausible reading of the input gives it.

The true reading is among those tried, and its verdict is wrong no more often than promised. A verdict that
needs them all is then wrong no more often either, so the readings share no error rate (Berger, 1982).
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.requirements import goals_of
from fhat.stats.data.batch import Batch
from fhat.stats.data.doubt import Doubt
from fhat.stats.requirement import Gap, Requirement
from fhat.wire.batch_fields import changed
from fhat.wire.errors import InputError
from fhat.wire.requests import JudgingRequest

_MOST_READINGS = 16
"""Four doubts have this many combinations. Input with more is better settled by its options."""


@dataclass(frozen=True)
class Reading:
    """The request as it is read under some of its doubts' other readings, which are `taken`."""

    request: JudgingRequest
    batch: Batch
    taken: frozenset[str]
    asks_more: bool = False
    """Whether it has a check that the first reading lacks, as when a slice is then large enough to gate."""

    @cached_property
    def assessed(self) -> AssessedBatch:
        return AssessedBatch(self.batch, self.request.bins)


def _checks(request: JudgingRequest, batch: Batch) -> set[tuple[str | None, Requirement | Gap]]:
    """Return each limit with its category's name, which is None for an average."""
    _, shared, of_categories = goals_of(request, batch)
    goals = zip([None, *batch.by_name], [shared, *of_categories], strict=True)
    return {(name, asked) for name, goal in goals for asked in goal.limits}


class Readings:
    """The other readings of a gate's request. Each is worked out when a check first needs it."""

    def __init__(self, batch: Batch, request: JudgingRequest, read: Callable[[Any], Batch]) -> None:
        """Start from the request as it was first read. `read` is the function that made `batch` of it."""
        self._first = Reading(request, batch, frozenset())
        self._read_batch = read
        self._others: dict[frozenset[str], Reading | None] = {}

    def dissent(
        self, doubts_in: Callable[[Batch], Sequence[Doubt]], agrees: Callable[[Reading], bool]
    ) -> Doubt | None:
        """Return a doubt whose other reading disagrees or cannot be computed, if there is one.

        Doubts that are harmless alone may not be so together, so their combinations are tried too. The search
        is breadth first, which names a doubt that is to blame by itself before any other.
        """
        waiting, tried = deque([self._first]), set()
        while waiting:
            reading = waiting.popleft()
            for doubt in doubts_in(reading.batch):
                if not doubt.readings:
                    return doubt
                if reading.taken & doubt.readings.keys():
                    continue
                for name, changes in doubt.readings.items():
                    taken = reading.taken | {name}
                    if taken in tried:
                        continue
                    tried.add(taken)
                    if taken not in self._others:
                        self._others[taken] = self._read(reading.request, changes, taken)
                    other = self._others[taken]
                    if other is None or not agrees(other):
                        return doubt
                    waiting.append(other)
        return None

    def _read(
        self, request: JudgingRequest, changes: Mapping[str, Any], taken: frozenset[str]
    ) -> Reading | None:
        """Return the reading with these changes, or None if fhat would refuse it as a request."""
        if len(self._others) >= _MOST_READINGS:
            return None
        request = changed(request, changes)
        try:
            batch = self._read_batch(request)
            asks_more = not _checks(request, batch) <= _checks(self._first.request, self._first.batch)
            reading = Reading(request, batch, taken, asks_more)
            return reading if reading.assessed else None
        except InputError:
            return None
