"""What every estimator yields: expected counts, and draws of counts from which bounds are read."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import counts_of, group_sizes
from fhat.stats.metrics.statistic import Directions, Statistic
from fhat.stats.progress import check_in
from fhat.stats.types import SIDES, Floats, Side

DRAWS = 2000
"""The fewest: a bound at 5% then has 100 beyond it."""
MOST_DRAWS = 20_000
"""More would take longer than all the rest of a request."""
_BEYOND = 25
"""The draws wanted beyond a bound. Its error rate is then known to a fifth."""
QUICK_LEVEL = _BEYOND / DRAWS
"""The strictest error rate that the fewest draws serve."""
SMALLEST_SIMULATED = 5 / MOST_DRAWS
"""Below this error rate too few draws would lie beyond a bound, and `box_bound` takes over."""
_KEPT = 128
"""The furthest draws, which are kept. They serve every error rate up to 6%, in a kilobyte."""


@dataclass(frozen=True)
class Draws:
    """Simulated counts. Each draw has several variants, and is read at the most extreme."""

    corners: Callable[[Directions], Floats]
    """Shaped (corner, variant, count, draw), with all that is in doubt pushed in those directions. A corner
    is a way to settle the unknown items, and a variant a place for the imaginary label."""
    for_ratios: Callable[[Directions], Floats] | None = None
    """Fewer variants, if those are enough for a single ratio."""
    tails: dict[tuple[Statistic, Side], Floats] | None = None
    """If given, `of` leaves the furthest of its draws here, from the outermost in."""

    def _corners_of(self, statistic: Statistic, side: Side) -> Floats:
        is_plain = statistic.is_ratio and not statistic.paired
        return ((is_plain and self.for_ratios) or self.corners)(statistic.directions(side))

    def of(self, statistic: Statistic, side: Side) -> Floats:
        """The draws behind one bound."""
        values = statistic.furthest(self._corners_of(statistic, side), side)
        if self.tails is not None:
            self.tails[statistic, side] = np.sort(values)[::-side][:_KEPT].copy()
        return values

    def counts(self, statistic: Statistic, slopes: Floats, side: Side) -> Floats:
        """For each draw, the counts that are most extreme along `slopes`, which are the statistic's."""
        found = statistic.extremes(self._corners_of(statistic, side))
        candidates = found.reshape(-1, *found.shape[2:])
        _, cells, size = candidates.shape
        chosen = (side * slopes @ candidates).argmax(axis=0)
        return np.asarray(
            candidates.take(cells * size * chosen + np.arange(cells * size).reshape(cells, size))
        )

    def positives(self, groups: int, side: Side) -> Floats:
        """The draws behind one bound on the number of positives."""
        found = (self.for_ratios or self.corners)(((side,),) * groups)[0, :, 1::2].sum(axis=1)
        return np.asarray(found.min(axis=0) if side < 0 else found.max(axis=0))


def draws_needed(alpha: float) -> int:
    """The draws for a bound at this error rate, in whole thousands."""
    return min(max(DRAWS, 1000 * math.ceil(_BEYOND / 1000 / alpha)), MOST_DRAWS)


def _beyond(size: int, alpha: float) -> int:
    """The rank, from the outermost in, of the draw that a further one passes with a little under `alpha`.

    The number of draws beyond the true quantile is binomial. One standard deviation is taken off it, so
    that the draws' own noise seldom moves a bound inwards.
    """
    expected = alpha * size
    return max(round(expected - math.sqrt(expected * (1 - alpha))), 1)


def quantile(draws: Floats, alpha: float, side: Side) -> float:
    """The bound that these draws give."""
    beyond = _beyond(len(draws), alpha)
    at = beyond - 1 if side < 0 else len(draws) - beyond
    return float(np.partition(draws, at)[at])


def generator(numbers: Sequence[float] | Floats) -> np.random.Generator:
    """Draws depend on the data alone, so the same request gets the same answer anywhere."""
    return np.random.Generator(np.random.SFC64(zlib.crc32(np.asarray(numbers, np.float32).tobytes())))


class Evidence(ABC):
    """Knowledge of one category's confusion counts."""

    counts: Floats
    """The expected counts."""
    future: bool
    """The bounds are for what the model will meet, not for these items."""
    anytime: bool = False
    """The bounds hold at any stopping time, and the draws do not."""
    unit_size: float = 1.0
    """The items that may err as one."""

    @abstractmethod
    def draws(self, size: int) -> Draws:
        """`size` simulated sets of counts, the same on every call."""

    @abstractmethod
    def positives(self, group: int, alpha: float, side: Side) -> float:
        """A bound, without simulation, on the positives of one group of this batch."""

    def is_complete(self, statistic: Statistic) -> bool:
        """Every item that bears on the statistic is known to have been drawn."""
        return False

    def draws_for(self, alpha: float) -> Draws:
        """Draws that serve a bound at this error rate."""
        return self._noted(draws_needed(alpha))

    @cached_property
    def _tails(self) -> dict[int, dict[tuple[Statistic, Side], Floats]]:
        """By the number of draws. So an average, an estimate and a gate's checks simulate just once."""
        return {}

    def _noted(self, size: int) -> Draws:
        return replace(self.draws(size), tails=self._tails.setdefault(size, {}))

    def drawn_range(self, statistic: Statistic) -> tuple[float, float] | None:
        """The least and the most of the statistic's `DRAWS` draws, if they have been made."""
        low, high = (self._tails.get(DRAWS, {}).get((statistic, side)) for side in SIDES)
        return None if low is None or high is None else (float(low[0]), float(high[0]))

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """The bound, where it needs no simulation."""
        return None

    def by_one_group(self, statistic: Statistic, alpha: float, side: Side) -> float:
        """The bound on a metric of this batch, if the positives of just one group are in doubt."""
        directions = enumerate(statistic.directions(side))
        ends = [self.positives(group, alpha, ways[0]) if ways else 0.0 for group, ways in directions]
        value = statistic.value(counts_of(group_sizes(self.counts), np.array(ends)))
        return statistic.if_undefined if value is None else value

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float:
        """One of `bounds`."""
        return self.bounds([statistic], alpha, alpha if side > 0 else None)[0][side > 0]

    def bounds(
        self, statistics: Sequence[Statistic], low: float, high: float | None
    ) -> list[tuple[float, float]]:
        """One-sided bounds of each statistic, wrong with probabilities `low` and `high`.

        None asks for no upper bound.
        """
        draws = cache(self._noted)

        def bound(statistic: Statistic, alpha: float, side: Side) -> float:
            found = self.closed_form(statistic, alpha, side)
            if found is None and alpha < SMALLEST_SIMULATED:
                found = box_bound([self], statistic, alpha, side)
            elif found is None:
                size = draws_needed(alpha)
                tail, beyond = self._tails.get(size, {}).get((statistic, side), ()), _beyond(size, alpha)
                if beyond <= len(tail):
                    return statistic.clipped(float(tail[beyond - 1]))
                check_in()
                found = quantile(draws(size).of(statistic, side), alpha, side)
            return statistic.clipped(found)

        return [
            (bound(each, low, -1), each.end(1) if high is None else bound(each, high, 1))
            for each in statistics
        ]
