"""Averages of a ranking's metrics, over categories that may share their items.

A micro average ranks the items of all the categories together, as scikit-learn's does.

For an area, all the categories are taken to err together: their distances to their bounds are added, each at
the whole error rate. For normal errors that holds at any correlation. An operating point can jump, so there
the categories share the error rate.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fhat.stats.data.roc import Roc
from fhat.stats.estimators.finding import Finding, Ranking, bound_all
from fhat.stats.intervals.areas import BandedArea, area_bounds
from fhat.stats.intervals.averages import mean_value, micro_bounds, scaled, weighted_bounds
from fhat.stats.intervals.evidence import Question
from fhat.stats.intervals.operating_points import operating_bounds
from fhat.stats.intervals.rank_evidence import rank_value
from fhat.stats.intervals.together import Together
from fhat.stats.metrics.ranking import Area, RankStatistic
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.types import Floats, Pooling, Side


def mean_of_bounds(
    findings: Sequence[Finding],
    scales: Floats,
    statistic: AnyStatistic,
    over: Pooling,
    low: float,
    high: float,
) -> list[float]:
    """Return the mean of the categories' own bounds at these error rates.

    A macro average leaves out those without a value. In a weighted one they may have any value, and the
    weights, which are in doubt too, err together with the values. `scales` are what an item of each category
    weighs.
    """
    bound_all(findings, [statistic], low, high)
    is_defined = np.array([finding.value(statistic) is not None for finding in findings])
    ends = np.array(
        [
            finding.bounds([statistic], low, high)[0]
            if defined and finding.is_shown(statistic)
            else statistic.range
            for finding, defined in zip(findings, is_defined, strict=True)
        ]
    )
    if over == "macro":
        return list(ends[is_defined].mean(axis=0).tolist())
    return weighted_bounds(
        scaled(Together([finding.evidence for finding in findings]), scales), ends, low, high
    )


class RankAverages:
    """The averages over one finding per category, each of which must have a ranking."""

    def __init__(self, findings: Sequence[Finding], scales: Floats) -> None:
        """Hold the findings, and what an item of each one's category weighs."""
        self._findings, self._scales = findings, scales
        self._rankings: list[Ranking] = [finding.ranking for finding in findings if finding.ranking]

    def _pooled(self, rankings: Sequence[Sequence[Roc]]) -> list[Roc]:
        """Return for each model the ranking of all the categories' items together."""
        by_model = zip(*rankings, strict=True)
        return [Roc.pooled(list(map(Roc.times, rocs, self._scales.tolist()))) for rocs in by_model]

    @cached_property
    def _rocs(self) -> list[Roc]:
        return self._pooled([ranking.rocs for ranking in self._rankings])

    @cached_property
    def _rocs_of_evidence(self) -> list[Roc]:
        is_same = all(ranking.rocs is ranking.evidence.rocs for ranking in self._rankings)
        return self._rocs if is_same else self._pooled([ranking.evidence.rocs for ranking in self._rankings])

    @cached_property
    def _rocs_for_upper_bound(self) -> list[Roc]:
        return self._pooled([ranking.evidence.rocs_for_upper_bound for ranking in self._rankings])

    def value(self, statistic: RankStatistic, over: Pooling) -> float | None:
        """Return the average, or None where it is undefined, as it is unless every category has scores."""
        if len(self._rankings) < len(self._findings):
            return None
        if over == "micro":
            return rank_value(statistic, self._rocs)
        values = np.array([finding.value(statistic) for finding in self._findings], np.float64)
        positives = np.array([finding.counts[1::2].sum() for finding in self._findings])
        return mean_value(values, positives * self._scales, over)

    def bounds(self, statistic: RankStatistic, over: Pooling, low: float, high: float) -> tuple[float, float]:
        """Return the average's two one-sided bounds, which are wrong with probabilities `low` and `high`."""
        if over == "micro":
            ends = self._micro(statistic, low, high)
        else:
            share = 1 if isinstance(statistic.metric, Area) else 1 / len(self._rankings)
            ends = mean_of_bounds(self._findings, self._scales, statistic, over, share * low, share * high)
        lower, upper = (statistic.clipped(round(end, DIGITS)) for end in ends)
        return lower, upper

    def _micro(self, statistic: RankStatistic, low: float, high: float) -> Sequence[float]:
        if not isinstance(statistic.metric, Area):
            return operating_bounds(
                statistic.metric,
                self._rocs_of_evidence,
                self._rocs_for_upper_bound,
                self._bound_at,
                low,
                high,
            )
        evidences = [ranking.evidence for ranking in self._rankings]
        found = [evidence.units for evidence in evidences if evidence.units]
        # Each category's prevalence moves all the others' ranks too, so a range of them gets no bound.
        if len(found) < len(evidences) or any(len(units.odds) > 1 for units, _ in found):
            return statistic.range
        rocs = self._pooled([its_rocs for _, its_rocs in found])
        if rank_value(statistic, rocs) is None:
            return statistic.range
        alphas = np.outer([evidence.share for evidence in evidences], [low, high])
        parts = [units.times(scale) for (units, _), scale in zip(found, self._scales.tolist(), strict=True)]
        banded = BandedArea(statistic.metric, parts, rocs)
        return list(area_bounds([banded], alphas[None])[0].tolist())

    def _bound_at(
        self, model: int, threshold: float, statistic: Statistic, alpha: float, side: Side
    ) -> float:
        """Return a bound on the micro average of a statistic of the counts at that threshold."""
        found = [ranking.evidence.at_threshold(model, threshold) for ranking in self._rankings]
        if not all(found):
            return statistic.end(side)
        together = scaled(Together(list(filter(None, found))), self._scales)
        return micro_bounds(together, [Question(statistic, alpha, side)])[0]
