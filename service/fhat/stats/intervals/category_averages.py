"""Micro, macro and weighted averages over categories that may share their items, and so their errors.

- Where the labels are on items that can be matched, the categories' draws are summed, and their `Covariance`
  is added as noise. That is heuristic.
- Where nothing shows their dependence, the draws are sorted and then summed. So all err together, which
  gives a sum its largest variance.
- For queues and tiny error rates, each category is bounded at a share of the error rate. That holds under
  any dependence, as far as the categories' own bounds do.

One imaginary label serves all the categories, since one item may be wrong in them all.

A weighted average's weights, the categories' positives, are in doubt too: see `weighted_mean`.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

import numpy as np

from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.intervals.category_covariance import Covariance
from fhat.stats.intervals.evidence import (
    SMALLEST_SIMULATED,
    Draws,
    Evidence,
    draws_needed,
    generator,
    quantile,
)
from fhat.stats.intervals.summed_draws import SummedDraws
from fhat.stats.intervals.weighted_mean import mean_value, weighted_bound
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import corners
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.progress import each_in_turn
from fhat.stats.summary import Summary
from fhat.stats.types import SIDES, SKIP, Floats, Pooling

_POOLINGS = get_args(Pooling)
_LEAST_SKEW = 0.01
"""As good as normal, and keeps the gamma's shape finite."""
_MOST_SKEW = 2.0
"""That of one item's Exp(1) mass. More comes only from covariances that nearly cancel."""
_NO_VARIANCE = 1e-100
"""Its power of 1.5 would round to 0."""
_MOST_UNKNOWN = 0.2
"""Of the items that either model flags. With more unknown, a difference is far from linear in them."""
_AGREED = [0, 3]
"""The groups in which the model and the baseline decide alike."""


@dataclass(frozen=True)
class Part:
    """One category."""

    evidence: Evidence
    counts: Floats
    """Those that it reports."""
    values: Sequence[float | None]
    """Of each statistic."""
    summary: Summary | None
    """Of its labels, if it rests on them."""

    @cached_property
    def _possible(self) -> Floats | None:
        """The corners of all the counts that a batch's labels leave open."""
        if self.summary is None or self.evidence.future:
            return None
        sizes, seen = self.summary.by_group(self.summary.size), self.summary.seen
        return corners(sizes, self.summary.by_group(seen[:, 1]), sizes - self.summary.by_group(seen[:, 0]))

    def may_be_undefined(self, statistic: Statistic) -> bool:
        """The batch's labels could turn out so that the statistic has no value."""
        return self._possible is not None and bool((statistic.weights[1::2] @ self._possible).min() <= 0)

    @property
    def positives(self) -> float:
        """Its weight in a weighted average."""
        return float(self.counts[1::2].sum())

    @property
    def unknown_agreed(self) -> float:
        """The items on which both models agree, and for which no answer speaks."""
        summary = self.summary
        assert summary is not None
        share = np.where(summary.drawn > 0, summary.seen[:, SKIP] / np.maximum(summary.drawn, 1), 1)
        return float(summary.by_group(summary.size * share)[_AGREED].sum())


class Averages:
    """The averages of some statistics. A mean's value leaves out the categories where one is undefined.

    A macro average's bounds leave them out too. A weighted one's allow for any value there, since a category
    with no positive label may yet have positives.
    """

    def __init__(
        self,
        parts: Sequence[Part],
        statistics: Sequence[Statistic],
        covariance: Callable[[], Covariance | None],
        with_micro: bool = True,
    ) -> None:
        """Without `with_micro`, the micro average has a value, and its bounds may not be asked for."""
        self._with_micro = with_micro
        self.parts, self.statistics, self._covariance = parts, statistics, cache(covariance)
        self.counts: Floats = np.sum([part.counts for part in parts], axis=0)
        self._values = np.array([part.values for part in parts], np.float64)
        self._defined = ~np.isnan(self._values)
        self._positives = np.array([part.positives for part in parts])
        self._drawn: dict[float, Floats] = {}

    def value(self, statistic: Statistic, over: Pooling) -> float | None:
        """The statistic of the summed counts, or its mean."""
        if over == "micro":
            return statistic.value(self.counts)
        return mean_value(self._values[:, self.statistics.index(statistic)], self._positives, over)

    def bounds(self, statistic: Statistic, over: Pooling, low: float, high: float) -> tuple[float, float]:
        """One-sided bounds of that average, wrong with probabilities `low` and `high`."""
        evidence = [part.evidence for part in self.parts]
        has_draws = min(low, high) >= SMALLEST_SIMULATED and not any(each.anytime for each in evidence)
        if has_draws and (over != "micro" or not self._bends(statistic)):
            draws = self.draws(statistic, over, min(low, high))
            ends = [quantile(draws[0], low, -1), quantile(draws[1], high, 1)]
        elif over == "micro":
            ends = [box_bound(evidence, statistic, low, -1), box_bound(evidence, statistic, high, 1)]
        elif over == "macro":
            parts = list(itertools.compress(self.parts, self._defined[:, self.statistics.index(statistic)]))
            each = [
                statistic.range
                if part.may_be_undefined(statistic)
                else part.evidence.bounds([statistic], low / len(parts), high / len(parts))[0]
                for part in parts
            ]
            ends = np.mean(each, axis=0).tolist()
        else:
            ends = self._weighted_apart(statistic, low / 2, high / 2)
        lower, upper = (statistic.clipped(end if over == "micro" else round(end, DIGITS)) for end in ends)
        return lower, upper

    def _weighted_apart(self, statistic: Statistic, low: float, high: float) -> list[float]:
        """The categories' values are bounded at these error rates in all, and so are their weights."""
        evidence, size = [part.evidence for part in self.parts], len(self.parts)
        defined, value = self._defined[:, self.statistics.index(statistic)], self.value(statistic, "weighted")
        each = [
            own.bounds([statistic], low / size, high / size)[0] if is_defined else statistic.range
            for own, is_defined in zip(evidence, defined, strict=True)
        ]
        sides = zip(zip(*each, strict=True), (low, high), SIDES, strict=True)
        return [weighted_bound(value or 0.0, bounds, evidence, alpha, side) for bounds, alpha, side in sides]

    def _bends(self, statistic: Statistic) -> bool:
        """So much is unknown that slopes at the estimate may miss where the statistic turns."""
        if not statistic.can_turn:
            return False
        return bool(sum(part.unknown_agreed for part in self.parts) > _MOST_UNKNOWN * self.counts[2:].sum())

    def draws(self, statistic: Statistic, over: Pooling, alpha: float) -> Floats:
        """The draws behind the lower bound at this error rate, then those behind the upper."""
        if alpha not in self._drawn:
            self._drawn[alpha] = self._simulate(alpha)
        return np.asarray(self._drawn[alpha][_POOLINGS.index(over), self.statistics.index(statistic)])

    def _simulate(self, alpha: float) -> Floats:
        """Shaped (pooling, statistic, lower or upper, draw)."""
        size, covariance = draws_needed(alpha), self._covariance()
        together = covariance is None
        estimates = [self.value(each, "weighted") or 0.0 for each in self.statistics]
        summed = [
            SummedDraws(statistic, side, self.counts, estimate, size, together)
            for side in SIDES
            for statistic, estimate in zip(self.statistics, estimates, strict=True)
        ]
        positives = np.zeros((2, size))
        for part in each_in_turn(self.parts):
            own = self._add(part, part.evidence.draws_for(alpha), summed)
            positives += np.sort(own) if together else own
        by_side = np.reshape([each.averages(*positives) for each in summed], (2, -1, len(_POOLINGS), size))
        draws = by_side.transpose(2, 1, 0, 3)
        if covariance is not None and covariance.categories:
            cumulants = covariance.cumulants(self._effects(estimates)).T.tolist()
            # Each has the same seed, so that asking for a further metric moves no other.
            noise = [
                _skewed_noise(variance, third, generator(self.counts), size) for variance, third in cumulants
            ]
            draws += np.reshape(noise, (len(_POOLINGS), -1, 1, size))
        return draws

    def _add(self, part: Part, draws: Draws, summed: Sequence[SummedDraws]) -> Floats:
        """Add one category to each sum. Returns the draws behind the two bounds on its positives."""
        least, most = (draws.positives(len(self.counts) // 2, side) for side in SIDES)
        for each, value in zip(summed, [*part.values] * 2, strict=True):
            statistic, side = each.statistic, each.side
            sums = draws.sums(statistic, side)
            if self._with_micro:
                each.add_to_micro(sums)
            if value is None:
                each.add_to_weighted(np.full(len(least), statistic.end(side)), least, most)
                continue
            values = draws.of(statistic, side, sums)
            each.add_to_weighted(values, least, most)
            if part.may_be_undefined(statistic):  # Left out, it would move the mean towards the others.
                values = np.full(len(least), statistic.end(side))
            each.add_to_macro(values)
        return np.array([least, most])

    def _effects(self, weighted: Sequence[float]) -> Floats:
        """What one more item adds to an average, shaped (category, kind of item, average)."""
        total, is_positive = max(self._positives.sum(), 1), np.arange(len(self.counts)) % 2
        shares = self._defined / np.maximum(self._defined.sum(axis=0), 1)
        counts = np.array([part.counts for part in self.parts])
        own = np.stack([each.gradient(counts) for each in self.statistics], axis=-1)
        micro = np.stack([each.gradient(self.counts) for each in self.statistics], axis=-1)
        leads = np.nan_to_num(self._values - weighted)[:, None] * is_positive[:, None]
        by_weight = (self._positives[:, None, None] * own + leads) / total
        return np.concatenate([np.broadcast_to(micro, own.shape), shares[:, None] * own, by_weight], axis=-1)


def _skewed_noise(variance: float, third: float, rng: np.random.Generator, size: int) -> Floats:
    """Draws with mean 0 and these cumulants, from a shifted gamma (Pearson's type III).

    A negative covariance is taken as none, which errs on the safe side.
    """
    if variance < _NO_VARIANCE:
        return np.zeros(size)
    skewness = third / variance**1.5
    shape = 4 / min(max(abs(skewness), _LEAST_SKEW), _MOST_SKEW) ** 2
    sign = -1 if skewness < -_LEAST_SKEW else 1  # A rounding error must not mirror the draws.
    return (rng.standard_gamma(shape, size) - shape) * (sign * math.sqrt(variance / shape))
