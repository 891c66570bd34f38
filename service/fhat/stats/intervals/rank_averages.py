"""Averages of a ranking's metrics, over categories that may share their items.

A micro average ranks the items of all the categories together, as scikit-learn's does.

For an area, all the categories are taken to err together: their distances to their bounds are added, each at
the whole error rate. For normal errors that holds at any correlation. An operating point can jump, so there
the categories share the error rate.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.data.ranks import Ranked
from fhat.stats.data.roc import Roc, band_edges
from fhat.stats.estimators.finding import Finding, Ranking
from fhat.stats.intervals.areas import AreaBootstrap, RankSummary, settled_area
from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.operating_points import operating_bound
from fhat.stats.intervals.rank_evidence import rank_value
from fhat.stats.intervals.weighted_mean import mean_value, weighted_bound
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.ranking import Area, OperatingPoint, RankStatistic
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Pooling, Side, opposite


def _pooled(rankings: Sequence[Sequence[Roc]]) -> list[Roc]:
    """For each model, all the categories' items together."""
    return [Roc.pooled(each) for each in zip(*rankings, strict=True)]


class RankAverages:
    """Of one finding per category, each of which must have a ranking."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._findings = findings
        self._rankings: list[Ranking] = [each.ranking for each in findings if each.ranking]

    @cached_property
    def _rocs(self) -> list[Roc]:
        return _pooled([each.rocs for each in self._rankings])

    @cached_property
    def _rocs_of_evidence(self) -> list[Roc]:
        is_same = all(each.rocs is each.evidence.rocs for each in self._rankings)
        return self._rocs if is_same else _pooled([each.evidence.rocs for each in self._rankings])

    def value(self, statistic: RankStatistic, over: Pooling) -> float | None:
        """None where it is undefined, as it is unless every category has scores."""
        if len(self._rankings) < len(self._findings):
            return None
        if over == "micro":
            return rank_value(statistic, self._rocs)
        values = np.array([each.value(statistic) for each in self._findings], np.float64)
        return mean_value(values, np.array([each.counts[1::2].sum() for each in self._findings]), over)

    def bounds(self, statistic: RankStatistic, over: Pooling, low: float, high: float) -> tuple[float, float]:
        """One-sided bounds of that average, wrong with probabilities `low` and `high`."""
        ends = self._bound(statistic, over, low, -1), self._bound(statistic, over, high, 1)
        lower, upper = (statistic.clipped(round(each, DIGITS)) for each in ends)
        return lower, upper

    def _bound(self, statistic: RankStatistic, over: Pooling, alpha: float, side: Side) -> float:
        metric = statistic.metric
        if over == "micro" and isinstance(metric, Area):
            return self._micro_area(statistic, metric, alpha, side)
        if over == "micro" and isinstance(metric, OperatingPoint):
            return self._micro_point(metric, alpha, side)
        share = alpha if isinstance(metric, Area) else alpha / len(self._rankings)
        is_defined = [each.value(statistic) is not None for each in self._findings]
        if over == "macro":
            included = (each for each, defined in zip(self._rankings, is_defined, strict=True) if defined)
            return float(np.mean([each.evidence.bound(statistic, share, side) for each in included]))
        bounds = [
            each.evidence.bound(statistic, share / 2, side) if defined else statistic.end(side)
            for each, defined in zip(self._rankings, is_defined, strict=True)
        ]
        evidence = [each.evidence for each in self._findings]
        return weighted_bound(self.value(statistic, over) or 0.0, bounds, evidence, alpha / 2, side)

    def _micro_area(self, statistic: RankStatistic, area: Area, alpha: float, side: Side) -> float:
        """The unknown items of all categories are made worst together, since they rank among each other.

        Then each category in turn is drawn, beside the others at their estimate.
        """
        found = [own for each in self._rankings if (own := each.evidence.summary)]
        # Each category's prevalence moves all the others' ranks too, so a range of them gets no bound.
        if len(found) < len(self._rankings) or any(len(summary.odds) > 1 for summary, _ in found):
            return statistic.end(side)
        rocs = _pooled([own for _, own in found])
        if rank_value(statistic, rocs) is None:
            return statistic.end(side)
        with_unknown = [summary.unknown_scores for summary, _ in found if summary.unknown_scores]
        unknown = [Ranked.pooled(each) for each in zip(*with_unknown, strict=True)]
        bound = settled_area(area, rocs, unknown, side)
        edges = band_edges([*(each for roc in rocs for each in roc.classes()), *unknown])
        summaries = [summary.on_edges(edges) for summary, _ in found]
        everything = _side_by_side(summaries)
        for summary, ranking in zip(summaries, self._rankings, strict=True):
            bound += AreaBootstrap(summary, everything).distance(area, alpha * ranking.evidence.share, side)
        return bound

    def _micro_point(self, metric: OperatingPoint, alpha: float, side: Side) -> float:
        def of_model(model: int, side: Side) -> float:
            def bound_at(threshold: float, statistic: Statistic, alpha: float, side: Side) -> float:
                found = [each.evidence.at_threshold(model, threshold) for each in self._rankings]
                parts: list[Evidence] = [each for each in found if each]
                return box_bound(parts, statistic, alpha, side) if all(found) else statistic.end(side)

            return operating_bound(metric, rocs[model], bound_at, alpha / len(rocs), side)

        rocs = self._rocs_of_evidence
        return of_model(0, side) - (of_model(1, opposite(side)) if len(rocs) > 1 else 0)


def _side_by_side(summaries: Sequence[RankSummary]) -> RankSummary:
    by_cell = ("scores", "known", "mean", "variance", "unknown", "heaviest")
    scores, known, mean, variance, unknown, heaviest = (
        np.concatenate([getattr(each, name) for each in summaries], axis=-1) for name in by_cell
    )
    return RankSummary(scores, known, mean, variance, unknown, heaviest, summaries[0].future)
