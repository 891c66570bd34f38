"""Bounds without the batch's labels, where its items are clustered or weighted.

Nothing then shows how far a cluster's items err together, so they are taken to do so wholly: the counts are
divided by the size of a unit, which is Kish's (1965) design effect at a correlation of 1.
"""

from collections.abc import Sequence

from fhat.stats.intervals.evidence import Draws, Evidence
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.types import Side


class Deflated(Evidence):
    """`units` is evidence on counts that were divided by `unit_size`."""

    def __init__(self, units: Evidence, unit_size: float) -> None:
        self._units, self.unit_size = units, unit_size
        self.counts, self.future = units.counts * unit_size, units.future

    def _in_items(self, drawn: Draws) -> Draws:
        return Draws(lambda directions: drawn.corners(directions) * self.unit_size)

    def draws(self, size: int) -> Draws:
        return self._in_items(self._units.draws(size))

    def draws_for(self, alpha: float) -> Draws:
        return self._in_items(self._units.draws_for(alpha))

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        return self._units.positives(group, alpha, side) * self.unit_size

    def bounds(
        self, statistics: Sequence[Statistic], low: float, high: float | None
    ) -> list[tuple[float, float]]:
        return self._units.bounds(statistics, low, high)


def in_items(units: Evidence, unit_size: float) -> Evidence:
    """`Deflated`, unless the units are the items."""
    return units if unit_size == 1 else Deflated(units, unit_size)
