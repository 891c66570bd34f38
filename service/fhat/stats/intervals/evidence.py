"""What every estimator yields: expected counts, and draws of counts from which bounds are read."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import counts_of, group_sizes
from fhat.stats.metrics.statistic import Directions, Statistic
from fhat.stats.progress import check_in
from fhat.stats.requirement import Requirement
from fhat.stats.types import SIDES, Bools, Floats, Side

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
_FAR = 0.004
"""Below this error rate, a thousand tilted draws for each bound cost less than 7,000 plain ones for all."""
_KEPT = 128
"""The furthest draws, which are kept. They serve every error rate up to 6%, in a kilobyte."""

Bound: TypeAlias = Callable[[Statistic, float, Side], float]
"""A statistic's bound at an error rate."""
FarBound: TypeAlias = Callable[[Statistic, float, Side], float | None]
"""The same at a small error rate, or None where it has to be read from plain draws."""


@dataclass(frozen=True)
class Draws:
    """Simulated counts. Each draw has several variants, and is read at the most extreme."""

    corners: Callable[[Directions], Floats]
    """Shaped (corner, variant, count, draw), with all that is in doubt pushed in those directions. A corner
    is a way to settle the unknown items, and a variant a place for the imaginary label."""
    weighed: Callable[[Floats, Directions, bool], Floats] | None = None
    """A quicker way to the product of some weights with `corners`. Told that they are a single ratio's, it
    may give fewer variants."""
    note: Callable[[Statistic, Side, Floats], None] | None = None
    """Is shown all that `of` finds."""

    def _sums(self, weights: Floats, directions: Directions, is_ratio: bool) -> Floats:
        if self.weighed:
            return self.weighed(weights, directions, is_ratio)
        return weights @ self.corners(directions)

    def sums(self, statistic: Statistic, side: Side) -> Floats:
        """Those of the statistic's weights, in each corner and variant that bears on one bound."""
        is_ratio = statistic.is_ratio and not statistic.paired
        return self._sums(statistic.weights, statistic.directions(side), is_ratio)

    def of(self, statistic: Statistic, side: Side, sums: Floats | None = None) -> Floats:
        """The draws behind one bound. Its `sums` may be given, where they are at hand."""
        values = statistic.furthest(self.sums(statistic, side) if sums is None else sums, side)
        if self.note:
            self.note(statistic, side, values)
        return values

    def positives(self, groups: int, side: Side) -> Floats:
        """The draws behind one bound on the number of positives."""
        found = self._sums(np.array([[0.0, 1.0] * groups]), ((side,),) * groups, is_ratio=True)[0, :, 0]
        return np.asarray(found.min(axis=0) if side < 0 else found.max(axis=0))


def draws_needed(alpha: float) -> int:
    """The draws for a bound at this error rate, in whole thousands."""
    return min(max(DRAWS, 1000 * math.ceil(_BEYOND / 1000 / alpha)), MOST_DRAWS)


def rank_of_bound(size: int, alpha: float) -> int:
    """The rank, from the outermost in, of the draw that a further one passes with a little under `alpha`.

    The number of draws beyond the true quantile is binomial. One standard deviation is taken off it, so
    that the draws' own noise seldom moves a bound inwards.
    """
    expected = alpha * size
    return max(round(expected - math.sqrt(expected * (1 - alpha))), 1)


def quantile(draws: Floats, alpha: float, side: Side) -> float:
    """The bound that these draws give."""
    beyond = rank_of_bound(len(draws), alpha)
    at = beyond - 1 if side < 0 else len(draws) - beyond
    return float(np.partition(draws, at)[at])


def generator(numbers: Sequence[float] | Floats) -> np.random.Generator:
    """Draws depend on the data alone, so the same request gets the same answer anywhere."""
    return np.random.Generator(np.random.SFC64(zlib.crc32(np.asarray(numbers, np.float32).tobytes())))


class _Notes:
    """What is kept, so that an average, an estimate and a gate's checks work it out just once."""

    def __init__(self) -> None:
        self.tails: dict[tuple[Statistic, Side, int], Floats] = {}
        """The furthest of so many draws, in no order."""
        self.positives: dict[tuple[int, float, Side], float] = {}
        """Each metric's bounds ask for the same."""
        self.met: dict[Requirement, dict[Side, Bools]] = {}

    def take(self, statistic: Statistic, side: Side, values: Floats) -> None:
        """Note the draws behind one bound."""
        outermost = np.partition(values, _KEPT)[:_KEPT] if side < 0 else np.partition(values, -_KEPT)[-_KEPT:]
        self.tails[statistic, side, len(values)] = outermost.copy()
        for requirement, met in self.met.items() if len(values) == DRAWS else ():
            if requirement.statistic == statistic:
                met[side] = requirement.is_met_by(values)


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
    def _positives(self, group: int, alpha: float, side: Side) -> float:
        """`positives`, when it is first asked for."""

    def positives(self, group: int, alpha: float, side: Side) -> float:
        """A bound, without simulation, on the positives of one group of this batch."""
        known = self._notes.positives
        if (key := (group, alpha, side)) not in known:
            known[key] = self._positives(*key)
        return known[key]

    def is_complete(self, statistic: Statistic) -> bool:
        """Every item that bears on the statistic is known to have been drawn."""
        return False

    def draws_for(self, alpha: float) -> Draws:
        """Draws that serve a bound at this error rate."""
        return self._noted(draws_needed(alpha))

    @cached_property
    def _notes(self) -> "_Notes":
        return _Notes()

    def _noted(self, size: int) -> Draws:
        drawn = self.draws(size)
        return Draws(drawn.corners, drawn.weighed, self._notes.take)

    def watch(self, requirement: Requirement) -> None:
        """`meets` will be asked, so any draws that are made before then may as well answer it."""
        self._notes.met.setdefault(requirement, {})

    def meets(self, requirement: Requirement) -> Bools:
        """For each of `DRAWS` draws behind the lower bound, and behind the upper. It is one on the counts."""
        self.watch(requirement)
        met, statistic = self._notes.met[requirement], requirement.statistic
        assert isinstance(statistic, Statistic)
        if lacking := [side for side in SIDES if side not in met]:
            draws = self._noted(DRAWS)
            for side in lacking:
                draws.of(statistic, side)
        return np.array([met[side] for side in SIDES])

    def far_bounds(self) -> FarBound | None:
        """A way to strict bounds that is quicker than plain draws, if there is one."""
        return None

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

    def one_sided(self) -> Bound:
        """Gives any statistic's bound at any error rate and side. Its calls share their draws."""
        simulation = _Simulation(self)

        def bound(statistic: Statistic, alpha: float, side: Side) -> float:
            found = self.closed_form(statistic, alpha, side)
            if found is None and alpha < SMALLEST_SIMULATED:
                found = box_bound([self], statistic, alpha, side)
            return statistic.clipped(simulation.bound(statistic, alpha, side) if found is None else found)

        return bound

    def bounds(
        self, statistics: Sequence[Statistic], low: float, high: float | None
    ) -> list[tuple[float, float]]:
        """One-sided bounds of each statistic, wrong with probabilities `low` and `high`.

        None asks for no upper bound.
        """
        bound = self.one_sided()
        return [
            (bound(each, low, -1), each.end(1) if high is None else bound(each, high, 1))
            for each in statistics
        ]


class _Simulation:
    """Draws that are made when a bound first needs them, and serve the next bounds too."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._drawn: dict[int, Draws] = {}

    @cached_property
    def _far_bound(self) -> FarBound | None:
        return self._evidence.far_bounds()

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float:
        """One-sided, and wrong with probability `alpha`."""
        check_in()
        if (
            alpha < _FAR
            and self._far_bound
            and (found := self._far_bound(statistic, alpha, side)) is not None
        ):
            return found
        size = draws_needed(alpha)
        tail, beyond = (
            self._evidence._notes.tails.get((statistic, side, size), ()),
            rank_of_bound(size, alpha),
        )
        if beyond <= len(tail):
            return float(np.sort(tail)[::-side][beyond - 1])
        if size not in self._drawn:
            self._drawn[size] = self._evidence._noted(size)
        return quantile(self._drawn[size].of(statistic, side), alpha, side)
