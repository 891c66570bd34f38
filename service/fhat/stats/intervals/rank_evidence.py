"""What one basis knows of a ranking, and which method bounds each kind of its metrics."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fhat.stats.data.roc import Roc
from fhat.stats.intervals.areas import BandedArea, area_bounds
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.operating_points import operating_bounds
from fhat.stats.intervals.rank_units import RankUnits
from fhat.stats.metrics.ranking import Area, RankStatistic
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Side


def rank_value(statistic: RankStatistic, rocs: Sequence[Roc]) -> float | None:
    """Return the statistic's value from each model's ranking, or None where it is undefined."""
    negatives, positives = rocs[0].totals
    if not positives or (statistic.metric.needs_negatives and not negatives):
        return None
    own, *baseline = (roc.value(statistic.metric) for roc in rocs)
    return round(own - baseline[0], DIGITS) if baseline else own


class RankEvidence(ABC):
    """Knowledge of one category's ranking. Each part is worked out when it is first needed."""

    share = 1.0
    """The share of the error rate at which `units` may be read. A queue's checkpoints share it."""

    def __init__(self) -> None:
        self.answers: dict[tuple[RankStatistic, float, float], tuple[float, float]] = {}
        """The bounds that have been worked out."""
        self._banded: dict[Area, BandedArea] = {}

    @cached_property
    @abstractmethod
    def rocs(self) -> Sequence[Roc]:
        """The estimate of the model's ranking and, if paired, of the baseline's."""

    @cached_property
    def rocs_for_upper_bound(self) -> Sequence[Roc]:
        """The rankings in which each item that no label speaks for is a positive."""
        return self.rocs

    @cached_property
    @abstractmethod
    def units(self) -> tuple[RankUnits, Sequence[Roc]] | None:
        """The units, and the same items without their cells' ties. None where no method is sound."""

    @abstractmethod
    def at_threshold(self, model: int, threshold: float) -> Evidence | None:
        """Return the evidence on the counts of the model (0) or baseline (1); None if no method is sound."""

    def banded(self, statistic: RankStatistic) -> BandedArea | None:
        """Return what the bounds of an area need, or None where they can say nothing."""
        area = statistic.metric
        if not isinstance(area, Area) or self.units is None or rank_value(statistic, self.units[1]) is None:
            return None
        if area not in self._banded:
            self._banded[area] = BandedArea(area, [self.units[0]], self.units[1])
        return self._banded[area]

    def bounds(self, statistic: RankStatistic, low: float, high: float) -> tuple[float, float]:
        """Return the two one-sided bounds, which are wrong with probabilities `low` and `high`."""
        return rank_bounds([self], statistic, low, high)[0]

    def bound_at(self, model: int, threshold: float, statistic: Statistic, alpha: float, side: Side) -> float:
        """Return a bound on a statistic of the counts at that threshold."""
        evidence = self.at_threshold(model, threshold)
        return statistic.end(side) if evidence is None else evidence.bound(statistic, alpha, side)


def rank_bounds(
    evidences: Sequence[RankEvidence], statistic: RankStatistic, low: float, high: float
) -> list[tuple[float, float]]:
    """Return each evidence's two bounds. For an area, asking for many at once is far quicker."""
    key, metric = (statistic, low, high), statistic.metric
    ends: dict[RankEvidence, Sequence[float]] = {
        evidence: statistic.range for evidence in evidences if key not in evidence.answers
    }
    if not isinstance(metric, Area):
        ends = {
            evidence: operating_bounds(
                metric, evidence.rocs, evidence.rocs_for_upper_bound, evidence.bound_at, low, high
            )
            for evidence in ends
        }
    elif areas := {evidence: banded for evidence in ends if (banded := evidence.banded(statistic))}:
        alphas = np.array([[[evidence.share * low, evidence.share * high]] for evidence in areas])
        ends |= zip(areas, area_bounds(list(areas.values()), alphas).tolist(), strict=True)
    for evidence, pair in ends.items():
        lower, upper = (statistic.clipped(round(end, DIGITS)) for end in pair)
        evidence.answers[key] = lower, upper
    return [evidence.answers[key] for evidence in evidences]
