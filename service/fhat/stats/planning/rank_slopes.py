"""A metric of the ranking as linear in the labels, for forecasts and allocation. No bound rests on it."""

from dataclasses import dataclass

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.roc import band_edges
from fhat.stats.designs.by_rank import expected_roc
from fhat.stats.intervals.rank_evidence import rank_value
from fhat.stats.metrics.ranking import Area, OperatingPoint, RankStatistic, counts_by_threshold
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import TINY, Floats, Ints

_NEARBY = 1.3
"""The curve's slope at a threshold is its secant between this many times fewer flagged items, and more."""
_WIDER = 1.8
"""An operating point's bounds add two distances, each at half the error rate. They lie about this many times
as far out as a linear statistic's."""


@dataclass(frozen=True)
class Slopes:
    """What one more item of each stratum adds, times the number of items."""

    value: float | None
    negative: Floats
    positive: Floats


def _of_point(point: OperatingPoint, masses: Floats) -> Floats:
    """Return what one more item of each label and band adds to the metric at an operating point.

    An item moves the recall, and the constraint, which the threshold must then make up for.
    """
    counts, recall = counts_by_threshold(masses), HEADLINE["recall"]
    recalls = recall.of(counts)
    constraints = point.constraint.of(counts)
    flagged = masses.sum(axis=0).cumsum()
    at = int(np.flatnonzero(point.is_met(constraints) | (flagged <= flagged[flagged > 0][0]))[-1])
    above, below = flagged.searchsorted(flagged[at] * np.array([1 / _NEARBY, _NEARBY])).clip(
        0, len(flagged) - 1
    )
    change = constraints[below] - constraints[above]
    price = (recalls[below] - recalls[above]) / change if change * point.worse > 0 else 0.0
    slopes = recall.gradient(counts[:, at]) - price * point.constraint.gradient(counts[:, at])
    return np.asarray(_WIDER * slopes.reshape(2, 2)[(np.arange(len(flagged)) <= at) * 1].T)


def rank_slopes(category: Category, chances: Floats, stratum: Ints, statistic: RankStatistic) -> Slopes:
    """Return the statistic's slopes in each stratum, going by each row's probability.

    A stratum's cost is the root mean square of its items'.
    """
    metric = statistic.metric
    rocs = []
    slopes = np.zeros((2, len(stratum)))
    models = [(1, category.scores), (-1, category.baseline_scores)][: 1 + statistic.paired]
    for sign, scores in models:
        assert scores is not None
        rocs.append(expected_roc(category, scores, chances))
        edges = band_edges(rocs[-1].classes())
        masses = rocs[-1].banded(edges)
        by_band = metric.gradient(masses) if isinstance(metric, Area) else _of_point(metric, masses)
        slopes += sign * by_band[:, len(edges) - edges.searchsorted(scores, "right")]
    gain = slopes[1] - slopes[0]
    sizes = np.maximum(np.bincount(stratum), TINY)
    negative, mean, square = (np.bincount(stratum, per_row) / sizes for per_row in (slopes[0], gain, gain**2))
    positive = negative + np.copysign(np.sqrt(square), mean)
    return Slopes(rank_value(statistic, rocs), negative * len(stratum), positive * len(stratum))
