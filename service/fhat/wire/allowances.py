"""Whether a request's predicted work and memory are within its allowance, and what is left over."""

from collections.abc import Sequence
from functools import cached_property

from fhat.stats.data.batch import Batch
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.candidates import Entrant
from fhat.wire.errors import TooLarge
from fhat.wire.limits import SMALL, Allowance, Limits
from fhat.wire.memory import memory_of
from fhat.wire.requests import ChoiceFields, PlanRequest
from fhat.wire.work import (
    Steps,
    least_bytes,
    seconds_of,
    steps_of,
    steps_of_averages,
    steps_of_bounds,
    steps_of_candidate,
    steps_of_choice,
    steps_of_verdict,
)
from fhat.words import say


def _excess(seconds: dict[str, float], memory: dict[str, float], allowed: Allowance) -> dict[str, str]:
    """Return what the work exceeds and the dimension to cut, or nothing if it is within the allowance."""
    for needed, most, cause in (
        (seconds, allowed.seconds, f"{allowed.seconds:g} seconds of work"),
        (memory, allowed.memory, f"{allowed.memory / 2**20:,.0f} MiB"),
    ):
        if sum(needed.values()) > most:
            return {
                "cause": cause,
                "dearest": max(needed, key=needed.__getitem__),
                "setting": allowed.setting,
            }
    return {}


def refuse_steps(steps: Steps, size: int, limits: Limits, memory: dict[str, float]) -> None:
    """Raise `TooLarge` unless `size` bytes of data may buy this work. It names the dearest dimension.

    It advises against compression only where that would help.
    """
    by_data = limits.allowance(size < SMALL)
    by_body = limits.allowance(limits.counted_bytes(size) < SMALL)
    if by_data is None or by_body is None:
        return
    seconds = seconds_of(steps)
    for code, allowed in (("too_much_work", by_data), ("too_much_work.packed", by_body)):
        if excess := _excess(seconds, memory, allowed):
            raise TooLarge("", say(code, **excess))
    limits.expect(sum(seconds.values()))


def refuse_excess(request: BatchRequest, batches: Sequence[Batch], limits: Limits) -> None:
    """Raise `TooLarge` if the batches that were read from this request are more work than it may buy."""
    if limits.allowance(is_small=True):
        steps = (step for batch in batches for step in steps_of(request, batch, limits))
        refuse_steps(steps, least_bytes(request), limits, memory_of(request, batches))


class Ledger:
    """The work of one request so far, to which each other reading of its doubts is added before it is done.

    A reading that is refused keeps its doubt standing, and so the verdict undecided.
    """

    def __init__(self, request: BatchRequest, limits: Limits) -> None:
        self._request, self._limits = request, limits
        self._steps: list[tuple[str, str, float]] = []
        self._batches: list[Batch] = []

    def charged(self, batch: Batch, entrant: Entrant | None = None) -> Batch:
        """Return the gate's or the candidate's batch, or raise `TooLarge` if nothing is left to judge it."""
        if self._limits.allowance(is_small=True):
            request = self._request
            self._steps += steps_of_candidate(entrant, batch) if entrant else steps_of_verdict(request, batch)
            self._batches.append(batch)
            refuse_steps(self._steps, self._size, self._limits, memory_of(request, self._batches))
        return batch

    @cached_property
    def _size(self) -> int:
        return least_bytes(self._request)


def allows_queue(request: PlanRequest, batch: Batch, limits: Limits) -> bool:
    """Tell whether a gate on this batch would be answered if its labels came from a queue."""
    if (allowed := limits.allowance(limits.counted_bytes(least_bytes(request)) < SMALL)) is None:
        return True
    of_bounds = (
        step for category in batch.categories for step in steps_of_bounds(batch, category, is_queue=True)
    )
    averages = steps_of_averages(batch)
    return (
        sum(seconds_of([*steps_of_verdict(request, batch), *of_bounds, *averages]).values())
        <= allowed.seconds
    )


def refuse_choice(request: ChoiceFields, candidates: Sequence[tuple[Entrant, Batch]], limits: Limits) -> None:
    """Raise `TooLarge` if these candidates, with their searches, are more work than the request may buy."""
    if not limits.allowance(is_small=True):
        return
    memory = memory_of(request, [batch for _, batch in candidates])
    refuse_steps(steps_of_choice(request, candidates), least_bytes(request), limits, memory)
