"""The mean of the categories' metrics, weighted by their positives, which are in doubt too."""

from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals.bonferroni import positives_bound
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.metrics.statistic import DIGITS
from fhat.stats.types import SIDES, Floats, Pooling, Side

_NO_WEIGHT = 1e-9
"""Stands in for no positives at all. The bound then lies far beyond any metric's range."""


def mean_value(values: Floats, positives: Floats, over: Pooling) -> float | None:
    """The macro or the weighted average of the values that are not NaN."""
    weights = ~np.isnan(values) * (positives if over == "weighted" else 1.0)
    return round(float(np.average(np.nan_to_num(values), weights=weights)), DIGITS) if weights.any() else None


class WeightedMean:
    """A bound on Σ w·θ / Σ w, from each category's bound θ and an interval for its weight w.

    The mean lies Σ w·(θ − t) / Σ w from its estimate t. So a category counts with its most weight where it
    lies beyond t, and otherwise with its least, and the sum is divided by the least weight there can be.
    Values and weights may be arrays of draws.
    """

    def __init__(self, estimate: float, side: Side) -> None:
        self._estimate, self._side = estimate, side
        self._lead: Floats | float = 0.0

    def add(
        self, value: Floats | float, least: Floats | float, most: Floats | float, sort: bool = False
    ) -> None:
        """With `sort`, the draws that go furthest come first."""
        gap, furthest = value - self._estimate, np.maximum if self._side > 0 else np.minimum
        lead = furthest(gap * most, gap * least)
        self._lead += np.sort(lead)[:: -self._side] if sort else lead

    def result(self, least: Floats | float, most: Floats | float) -> Floats:
        """Given the sums of all the least weights, and of the most."""
        total = np.maximum(np.where(self._side * self._lead > 0, least, most), _NO_WEIGHT)
        return np.asarray(self._estimate + self._lead / total)


def weighted_bound(
    estimate: float, bounds: Sequence[float], evidence: Sequence[Evidence], alpha: float, side: Side
) -> float:
    """From the categories' `bounds`. Both ends of all their positives share `alpha`."""
    mean, share = WeightedMean(estimate, side), alpha / 2 / len(evidence)
    weights = np.array([[positives_bound(each, share, end) for end in SIDES] for each in evidence])
    for bound, (least, most) in zip(bounds, weights, strict=True):
        mean.add(bound, least, most)
    return float(mean.result(*weights.sum(axis=0)))
