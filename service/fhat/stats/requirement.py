"""What a model must reach."""

from dataclasses import dataclass

from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.rounding import lead_over
from fhat.stats.types import Side, Slice

_ROOM = 0.2
"""A minimum of 0.8, for which the forecasts' leads were chosen, leaves this much up to perfection."""


@dataclass(frozen=True)
class Requirement:
    """A statistic, and the least or the most that it may be."""

    statistic: AnyStatistic
    limit: float
    sign: Side = 1
    """1 for a minimum, and -1 for a maximum."""
    slice: Slice | None = None
    """The items that it is about. By default, all."""
    above_mean: float = 0.0
    """How far the category's value lies above the weighted average that it is planned for, if any.

    One more positive gives the category more weight, and so pulls that average towards its value.
    """

    @property
    def slices(self) -> tuple[Slice, ...]:
        """The slices that it is about, as a gap has them: its own, or none."""
        return (self.slice,) if self.slice else ()

    @property
    def title(self) -> str:
        """The statistic and its items, as they read in a sentence."""
        return self.statistic.title + f" in {self.slice}" * (self.slice is not None)

    def lead(self, value: float) -> float:
        """Return how far `value` lies on the good side of the limit."""
        return self.sign * lead_over(value, self.limit)

    @property
    def span(self) -> float:
        """The width of the metric's range."""
        least, most = self.statistic.metric.range
        return most - least

    @property
    def unit(self) -> float:
        """The size of the leads that can be expected, as a multiple of those over a minimum F1 of 0.8."""
        return min(self.span, max(self.lead(self.statistic.end(self.sign)), self.span / 1000) / _ROOM)


@dataclass(frozen=True)
class Gap:
    """How far apart a statistic may be in the slices of one column."""

    statistic: AnyStatistic
    limit: float
    slices: tuple[Slice, ...]

    def around(self, values: list[float]) -> list[Requirement]:
        """Return the requirements that stand for this gap in a forecast.

        Each slice must lie within half of the limit of the middle of these values.
        """
        middle = (min(values) + max(values)) / 2 if values else sum(self.statistic.range) / 2
        signs: tuple[Side, Side] = (1, -1)
        limits = [(middle - sign * self.limit / 2, sign) for sign in signs]
        least, most = self.statistic.range
        return [
            Requirement(self.statistic, limit, sign, slice)
            for slice in self.slices
            for limit, sign in limits
            if least < limit < most
        ]
