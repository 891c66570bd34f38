"""What one method finds, and the estimate that is reported from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal, Self, TypeAlias

from fhat.stats.data.roc import Roc
from fhat.stats.data.units import ByClass
from fhat.stats.intervals.evidence import Evidence, both_bounds
from fhat.stats.intervals.rank_evidence import RankEvidence, rank_bounds, rank_value
from fhat.stats.metrics.counts import FN, FP, TN, TP
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import FPR, HEADLINE, AnyMetric, AnyStatistic, is_within_classes, reported
from fhat.stats.types import Basis, Floats, MetricName, Notice

Method: TypeAlias = Literal[
    "lewis", "calibrated", "leave_one_out", "sample", "stratified", "weighted", "assisted", "mixed", "judge"
]
NEEDS_PREVALENCE = "It depends on the share of positives in production. Send that prevalence."
_SAME = 0.005
"""Values this close agree, however narrow their intervals."""


@dataclass(frozen=True)
class Interval:
    """A value, inside a two-sided interval at the request's `confidence`."""

    value: float | None
    low: float | None
    high: float | None
    reason: str | None = None
    """Why the value is null."""

    @staticmethod
    def of(method: "Method", value: float, low: float, high: float) -> "Interval":
        """Return the interval of a value and its bounds, with the value inside it.

        The value of `assisted`, which leans on a model, gives way to the bounds. Any other stretches them.
        """
        if method == "assisted":
            value = min(max(value, low), high)
        return Interval(value, min(low, value), max(high, value))


@dataclass(frozen=True)
class Confusion:
    """Expected numbers of items."""

    tp: float
    fp: float
    fn: float
    tn: float

    @staticmethod
    def of(counts: Floats) -> "Confusion":
        """Return the confusion matrix of a vector of counts."""
        return Confusion(*itemgetter(TP, FP, FN, TN)(counts.tolist()))


@dataclass(frozen=True)
class Metrics:
    """An interval for each metric."""

    method: Method
    basis: Basis
    """What the intervals rest on. `labels`: the labelled items were drawn as declared. `reference`: a score
    means here what it meant in the reference set. `scores`: the scores are calibrated probabilities."""
    precision: Interval
    recall: Interval
    f1: Interval
    accuracy: Interval
    metrics: dict[MetricName, Interval]
    """The further metrics that were asked for."""

    def interval(self, metric: MetricName) -> Interval:
        """Return the interval of a headline metric, or of a further one."""
        found: Interval = getattr(self, metric) if metric in HEADLINE else self.metrics[metric]
        return found

    @classmethod
    def of(
        cls, method: Method, basis: Basis, found: Mapping[str, Interval], asked: Iterable[str], **more: Any
    ) -> Self:
        """Return the metrics, given by name the intervals of the headline ones and of those `asked` for."""
        headline = {name: found[name] for name in HEADLINE}
        return cls(method, basis, **headline, metrics={name: found[name] for name in asked}, **more)


@dataclass(frozen=True)
class Estimate(Metrics):
    """How good the classifier is, by one method."""

    confusion: Confusion


@dataclass(frozen=True)
class Objection:
    """Why a finding may not decide a gate, whatever is trusted."""

    against: Method | None
    """The method that may not decide, or None for every method."""
    reason: str
    notice: Notice | None = None
    """What was seen."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """One method's evidence on the ranking, and the ranking that it reports."""

    evidence: RankEvidence
    estimate: Callable[[], Sequence[Roc]] | None = None
    """Gives the rankings to report. By default, they are the evidence's own."""

    @cached_property
    def rocs(self) -> Sequence[Roc]:
        """The model's ranking and, if paired, the baseline's."""
        return self.estimate() if self.estimate else self.evidence.rocs


@dataclass(frozen=True, eq=False)
class Finding:
    """One method's evidence and the counts that it reports."""

    method: Method
    basis: Basis
    evidence: Evidence
    counts: Floats
    blind: tuple[int, ...] = ()
    """Groups about which the method knows nothing."""
    ranking: Ranking | None = None
    """The evidence on the ranking, or None where the method has no scores of these items."""
    objections: tuple[Objection, ...] = ()
    rival: "Finding | None" = None
    """For drifted scores, the value under the other reading of the drift, with bounds that cover both."""
    by_class: ByClass | None = None

    def withholds(self, statistic: AnyStatistic) -> bool:
        """Tell whether the statistic depends on a prevalence that is not known."""
        if self.by_class is None or self.by_class.prevalence is not None:
            return False
        classes = (0, 1) if self.by_class.has_one_negative else (1,)
        return not is_within_classes(statistic.metric, classes)

    def value(self, statistic: AnyStatistic) -> float | None:
        """Return the statistic's value, or None where it is undefined or withheld."""
        if self.withholds(statistic):
            return None
        if isinstance(statistic, Statistic):
            return statistic.value(self.counts)
        return rank_value(statistic, self.ranking.rocs) if self.ranking else None

    def is_shown(self, statistic: AnyStatistic) -> bool:
        """Tell whether the statistic is defined by the evidence itself, and not just by a model's counts."""
        return not isinstance(statistic, Statistic) or statistic.value(self.evidence.counts) is not None

    def undefined(self, statistic: AnyStatistic) -> str | None:
        """Return why the statistic has no value, if it has none."""
        if self.value(statistic) is None:
            return self._lack(statistic)
        blind = [
            group for group in self.blind if not isinstance(statistic, Statistic) or group in statistic.groups
        ]
        return f"No {'flagged' if 1 in blind else 'unflagged'} item has a label." if blind else None

    def _lack(self, statistic: AnyStatistic) -> str:
        if self.withholds(statistic):
            return NEEDS_PREVALENCE
        if isinstance(statistic, Statistic) and statistic.paired:
            return "It is undefined for the model or for the baseline."
        if isinstance(statistic, Statistic):
            part = statistic.undefined_part(self.counts)
        elif self.ranking is None:
            return "It needs both models' scores." if statistic.paired else "It needs these items' scores."
        else:
            part = (FPR if self.ranking.rocs[0].totals[1] else HEADLINE["recall"]).metric.parts[0]
        by_labels = self.basis == "labels" and not Statistic(part).has_known_denominator
        return part.undefined_in_sample if by_labels or self.method == "sample" else part.undefined

    def bounds(
        self, statistics: Sequence[AnyStatistic], low: float, high: float
    ) -> list[tuple[float, float]]:
        """Return one-sided bounds of each statistic, wrong with probabilities `low` and `high`."""
        return bound_all([self], statistics, low, high)[self]

    def interval(self, statistic: AnyStatistic, bounds: tuple[float, float]) -> Interval:
        """Return the statistic's value with these bounds, or else the reason why it has none."""
        value = self.value(statistic)
        reason = self.undefined(statistic) if value is None or self.blind else None
        if value is None or reason:
            return Interval(None, None, None, reason)
        return Interval.of(self.method, value, *bounds)

    def bounded(self, statistic: AnyStatistic, low: float, high: float) -> Interval:
        """Return the value, with one-sided bounds that are wrong with probabilities `low` and `high`."""
        return self.interval(statistic, self.bounds([statistic], low, high)[0])


def bound_all(
    findings: Iterable[Finding | None], statistics: Sequence[AnyStatistic], low: float, high: float
) -> dict[Finding, list[tuple[float, float]]]:
    """Return each finding's bounds of each statistic. That is far quicker than one at a time."""
    present = list(filter(None, findings))
    of_counts = [statistic for statistic in statistics if isinstance(statistic, Statistic)]
    bounds = both_bounds([finding.evidence for finding in present], of_counts, low, high)
    for place, statistic in enumerate(statistics):
        if not isinstance(statistic, Statistic):
            rankings = [finding.ranking.evidence for finding in present if finding.ranking]
            of_ranking = iter(rank_bounds(rankings, statistic, low, high))
            for finding, of_finding in zip(present, bounds, strict=True):
                of_finding.insert(place, next(of_ranking) if finding.ranking else statistic.range)
    return dict(zip(present, bounds, strict=True))


def intervals_of(
    findings: Iterable[Finding | None], statistics: Sequence[AnyStatistic], alpha: float
) -> dict[Finding, dict[MetricName, Interval]]:
    """Return each finding's intervals by their metrics' names. Each end is wrong with probability `alpha`."""
    names = [statistic.metric.name for statistic in statistics]
    return {
        finding: dict(zip(names, map(finding.interval, statistics, bounds), strict=True))
        for finding, bounds in bound_all(findings, statistics, alpha, alpha).items()
    }


def estimates_of(
    findings: Iterable[Finding | None], further: Sequence[AnyMetric], alpha: float
) -> dict[Finding | None, Estimate]:
    """Return each finding's estimate of the headline metrics and the further ones."""
    asked = [metric.name for metric in further]
    return {
        finding: Estimate.of(
            finding.method, finding.basis, found, asked, confusion=Confusion.of(finding.counts)
        )
        for finding, found in intervals_of(findings, reported(further), alpha).items()
    }


def differences_of(
    findings: Iterable[Finding | None], further: Sequence[AnyMetric], alpha: float
) -> dict[Finding | None, Metrics]:
    """Return each finding's differences from the baseline, in the headline metrics and the further ones."""
    asked = [metric.name for metric in further]
    return {
        finding: Metrics.of(finding.method, finding.basis, found, asked)
        for finding, found in intervals_of(findings, reported(further, paired=True), alpha).items()
    }


def disagree(one: Interval, other: Interval) -> bool:
    """Tell whether two values are further apart than their intervals allow, taken as independent.

    The room is the two inner half-widths added in quadrature, as in Newcombe's (1998) interval.
    """
    if one.value is None or other.value is None:
        return False
    lower, upper = (one, other) if one.value <= other.value else (other, one)
    assert lower.value is not None and lower.high is not None
    assert upper.value is not None and upper.low is not None
    room = ((lower.high - lower.value) ** 2 + (upper.value - upper.low) ** 2) ** 0.5
    return bool(upper.value - lower.value > max(room, _SAME))
