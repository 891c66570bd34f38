"""What one basis knows of a ranking, and which method bounds each kind of its metrics."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from fhat.stats.data.roc import Roc
from fhat.stats.intervals.areas import AreaBootstrap, RankSummary, settled_area
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.operating_points import operating_bound
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.ranking import Area, RankStatistic
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.progress import check_in
from fhat.stats.types import Side, opposite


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
    """Of the error rate, which `summary` may be read at. A queue's checkpoints share it."""

    def __init__(self) -> None:
        self._bounds: dict[tuple[RankStatistic, float, Side], float] = {}

    @cached_property
    @abstractmethod
    def rocs(self) -> Sequence[Roc]:
        """The estimate of the model's ranking and, if paired, of the baseline's."""

    @cached_property
    @abstractmethod
    def summary(self) -> tuple[RankSummary, Sequence[Roc]] | None:
        """The cells, and the same items without the cells' ties. None where no method is sound."""

    @abstractmethod
    def at_threshold(self, model: int, threshold: float) -> Evidence | None:
        """On the counts of the model (0) or the baseline (1). None where no method is sound."""

    @cached_property
    def _bootstrap(self) -> AreaBootstrap | None:
        return self.summary and AreaBootstrap(self.summary[0])

    def bound(self, statistic: RankStatistic, alpha: float, side: Side) -> float:
        """A one-sided bound that is wrong with probability `alpha`."""
        if (key := (statistic, alpha, side)) not in self._bounds:
            self._bounds[key] = statistic.clipped(round(self._bound(*key), DIGITS))
        return self._bounds[key]

    def _bound(self, statistic: RankStatistic, alpha: float, side: Side) -> float:
        check_in()
        metric = statistic.metric
        if isinstance(metric, Area):
            if not (self.summary and self._bootstrap) or rank_value(statistic, self.summary[1]) is None:
                return statistic.end(side)
            summary, rocs = self.summary
            settled = settled_area(metric, rocs, summary.unknown_scores, side)
            return settled + self._bootstrap.distance(metric, alpha * self.share, side)
        sides = (side, opposite(side))
        own, *baseline = (
            operating_bound(metric, roc, partial(self.bound_at, model), alpha / len(self.rocs), sides[model])
            for model, roc in enumerate(self.rocs)
        )
        return own - sum(baseline)

    def bound_at(self, model: int, threshold: float, statistic: Statistic, alpha: float, side: Side) -> float:
        """A bound on a statistic of the counts at that threshold."""
        evidence = self.at_threshold(model, threshold)
        return statistic.end(side) if evidence is None else evidence.bound(statistic, alpha, side)
