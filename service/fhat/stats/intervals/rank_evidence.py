"""What one basis knows of a ranking, and which method bounds each kind of its metrics."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fhat.stats.data.roc import Roc
from fhat.stats.intervals.areas import area_bounds
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.operating_points import operating_bounds
from fhat.stats.intervals.rank_units import RankUnits
from fhat.stats.metrics.ranking import Area, RankStatistic
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Side


def rank_value(statistic: RankStatistic, rocs: Sequence[Roc]) -> float | None:
    """From each model's ranking. None where it is undefined."""
    negatives, positives = rocs[0].totals
    if not positives or (statistic.metric.needs_negatives and not negatives):
        return None
    own, *baseline = (each.value(statistic.metric) for each in rocs)
    return round(own - baseline[0], DIGITS) if baseline else own


class RankEvidence(ABC):
    """Each part is worked out when it is first needed."""

    share = 1.0
    """Of the error rate, which `units` may be read at. A queue's checkpoints share it."""

    def __init__(self) -> None:
        self._bounds: dict[tuple[RankStatistic, float, float], tuple[float, float]] = {}

    @cached_property
    @abstractmethod
    def rocs(self) -> Sequence[Roc]:
        """The estimate of the model's ranking and, if paired, of the baseline's."""

    @cached_property
    @abstractmethod
    def units(self) -> tuple[RankUnits, Sequence[Roc]] | None:
        """The units, and the same items without their cells' ties. None where no method is sound."""

    @abstractmethod
    def at_threshold(self, model: int, threshold: float) -> Evidence | None:
        """On the counts of the model (0) or the baseline (1). None where no method is sound."""

    def bounds(self, statistic: RankStatistic, low: float, high: float) -> tuple[float, float]:
        """Return the two one-sided bounds, which are wrong with probabilities `low` and `high`."""
        if (key := (statistic, low, high)) not in self._bounds:
            lower, upper = (statistic.clipped(round(end, DIGITS)) for end in self._ends(*key))
            self._bounds[key] = lower, upper
        return self._bounds[key]

    def _ends(self, statistic: RankStatistic, low: float, high: float) -> Sequence[float]:
        metric = statistic.metric
        if not isinstance(metric, Area):
            return operating_bounds(metric, self.rocs, self.bound_at, low, high)
        if self.units is None or rank_value(statistic, self.units[1]) is None:
            return statistic.range
        units, rocs = self.units
        return list(area_bounds(metric, [units], rocs, self.share * np.array([[low, high]])).tolist())

    def bound_at(self, model: int, threshold: float, statistic: Statistic, alpha: float, side: Side) -> float:
        """A bound on a statistic of the counts at that threshold."""
        evidence = self.at_threshold(model, threshold)
        return statistic.end(side) if evidence is None else evidence.bound(statistic, alpha, side)
