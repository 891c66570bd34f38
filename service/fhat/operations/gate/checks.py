"""One requirement against the evidence: strongest first, and never on a basis that the labels contradict."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from scipy.special import ndtr, ndtri

from fhat.operations.gate.averages import AverageSource
from fhat.stats.data.doubt import Doubt
from fhat.stats.estimators.finding import Finding, Interval
from fhat.stats.metrics.counts import FN, TN
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import is_of_model, metric_named
from fhat.stats.requirement import Requirement
from fhat.stats.rounding import lead_over
from fhat.stats.types import TINY, Basis, Floats, MetricName, Verdict, is_trusted
from fhat.wire.requests import Over
from fhat.words import option

Source: TypeAlias = Finding | AverageSource
"""One basis's view of a requirement."""

_NO_COMPARISON = "Only randomly drawn labels can compare two models."


def averaged_title(title: str, metric: MetricName, over: Over) -> str:
    """Return a metric's title after the kind of its average, unless it is no average over categories."""
    is_plain = over == "each" or metric == "accuracy" or is_of_model(metric)
    return title if is_plain else f"{over} {title}"


@dataclass(frozen=True)
class Check:
    """On a trusted basis, it passes if all its interval is from `min` to `max`, and fails if none is."""

    metric: MetricName
    """Or `categories`, for `min_categories`."""
    min: float
    """For `max_drop`, the drop's negative. Beside a `max`, the least value that there is."""
    value: float | None
    """For `max_drop`, the model less the baseline.

    For `min_categories`, the categories whose values are enough.
    """
    low: float | None
    high: float | None
    low_confidence: float
    """The one-sided level of `low`: stricter than `confidence` where many chances to be wrong share it."""
    high_confidence: float
    verdict: Verdict
    kind: Literal["require", "max_drop", "min_categories", "at_most", "max_gap"]
    over: Over
    basis: Basis | None
    """What the numbers rest on. Null if there are none."""
    suggests: Verdict | None = None
    """The verdict that these numbers would give, where they may not decide."""
    reason: str | None = None
    """Why they may not decide, or why there is no value."""
    unseen_positives_to_overturn: int | None = None
    """Without labels: this many more positives among the unflagged items would take the value past its
    limit. Null for a multiclass model as a whole."""
    max: float | None = None
    """For `at_most` and `max_gap`, and for `max_drop` where lower is better."""
    by: str | None = None
    """For `max_gap`: the column of `slices`."""
    between: tuple[str, str] | None = None
    """For `max_gap`: the slices with the lowest value and the highest."""

    @property
    def limit(self) -> float:
        """The check's limit: `max` if there is one, and otherwise `min`."""
        return self.min if self.max is None else self.max

    @property
    def title(self) -> str:
        """The metric as it reads in a sentence, with the kind of its average."""
        return averaged_title(metric_named(self.metric).title, self.metric, self.over)

    def lead(self, value: float) -> float:
        """Return how far `value` lies on the good side of the limit."""
        return lead_over(value, self.limit) * (1 if self.max is None else -1)


@dataclass(frozen=True)
class Levels:
    """The error rates of the bounds that pass and that fail, and the weakest basis that may decide."""

    passing: float
    failing: float
    trust: Basis

    def of_bounds(self, requirement: Requirement) -> tuple[float, float]:
        """Return the error rates of the requirement's lower bound and of its upper bound."""
        return (self.passing, self.failing) if requirement.sign > 0 else (self.failing, self.passing)

    @staticmethod
    def shared(
        alpha: float, checks: Sequence[int], pooled: int, wanted: int | None, trust: Basis
    ) -> "Levels":
        """Return the levels at which a gate as a whole keeps to the error rate `alpha`.

        `checks` counts each category's checks, `pooled` those of an average, and `wanted` is
        `min_categories`.

        A pass needs every check to pass, so the bounds that pass share nothing (Berger's intersection-union
        test, 1982). But with m of K categories wanted, a false pass needs just one of K − m + 1 bad ones to
        pass, and a false fail just one of m good ones to fail. Those share `alpha` by Bonferroni's
        inequality.
        """
        if wanted is None:
            return Levels(alpha, alpha / (pooled + sum(checks)), trust)
        return Levels(alpha / (len(checks) - wanted + 1), alpha / (wanted * max(checks)), trust)


def read(interval: Interval, requirement: Requirement) -> Verdict:
    """Return the verdict that the interval's bounds give on the requirement."""
    if interval.low is None or interval.high is None:
        return "undecided"
    worst, best = sorted(map(requirement.lead, (interval.low, interval.high)))
    return "pass" if worst >= 0 else "fail" if best < 0 else "undecided"


def _two_readings(rival: Interval) -> str:
    other = "undefined" if rival.value is None else f"about {rival.value:.3f}"
    return (
        "The scores have drifted from the reference's, which may mean other items or another share of "
        f"positives. So a verdict must hold both with {option('adjust_prevalence')} and without, and this "
        "one does not: "
        f"the other way, it is {other}."
    )


def _fragility(requirement: Requirement, counts: Floats) -> int | None:
    statistic = requirement.statistic
    if not (isinstance(statistic, Statistic) and statistic.is_ratio):
        return None
    weights = requirement.sign * statistic.margin(requirement.limit)
    lead = float(weights @ counts)
    cost = float(weights[TN] - weights[FN])
    return int(lead / cost) + 1 if lead >= 0 and lead < cost * counts[TN] else None


@dataclass(frozen=True)
class Judged:
    """A check, and what stands against it."""

    check: Check
    rival: Interval | None = None
    """Bounds that cover both readings of a drift, if there are two."""
    doubt: Doubt | None = None
    """The doubt about the input that keeps the check undecided, if one does."""

    def held_back(self, reason: str) -> "Judged":
        """Return the check as undecided, for this reason if it was not already."""
        check = self.check
        if check.verdict == "undecided":
            return self
        return replace(self, check=replace(check, verdict="undecided", suggests=check.verdict, reason=reason))

    def in_doubt(self, doubt: Doubt) -> "Judged":
        """Return the check as undecided, because of this doubt."""
        reason = f"That depends on how the input is meant: see the notice `{doubt.notice.code}`."
        return replace(self.held_back(reason), doubt=doubt)


def _why_not(source: Source, found: Interval, stronger: Sequence[Interval], trust: Basis) -> str | None:
    """Return the first reason why the source may not decide, or None if it may."""
    if source.objections:
        return source.objections[0].reason
    if not is_trusted(source.basis, trust):
        return f"Without random labels, that decides nothing unless you set {option('trust', source.basis)}."
    if found.value is not None and not all(
        (interval.low or 0) <= found.value <= (interval.high or 0) for interval in stronger
    ):
        return "Stronger evidence contradicts it."
    return None


def blank_check(requirement: Requirement, over: Over, levels: Levels) -> Check:
    """Return an undecided check of the requirement, with no value or bounds yet."""
    statistic, is_minimum = requirement.statistic, requirement.sign > 0
    low, high = levels.of_bounds(requirement)
    return Check(
        metric=statistic.metric.name,
        min=requirement.limit if is_minimum else float(statistic.end(-1)),
        max=None if is_minimum else requirement.limit,
        value=None,
        low=None,
        high=None,
        low_confidence=1 - low,
        high_confidence=1 - high,
        verdict="undecided",
        kind="max_drop" if statistic.paired else "require" if is_minimum else "at_most",
        over=over,
        basis=None,
        reason=_NO_COMPARISON
        if statistic.paired
        else "There are no probabilities to go by, so it takes labels or a reference.",
    )


def judge(requirement: Requirement, sources: Iterable[Source], over: Over, levels: Levels) -> Judged:
    """Return the first check that decides, or else that of the strongest source with anything to show."""
    statistic = requirement.statistic
    blank = blank_check(requirement, over, levels)
    shown: Judged | None = None
    stronger: list[Interval] = []
    for source in sources:
        found = source.bounded(statistic, *levels.of_bounds(requirement))
        reading = read(found, requirement)
        why_not = _why_not(source, found, stronger, levels.trust)
        rival = None
        if source.rival and found.value is not None:
            rival = source.rival.bounded(statistic, *levels.of_bounds(requirement))
        if rival and reading not in ("undecided", read(rival, requirement)):
            why_not = why_not or _two_readings(rival)
        check = replace(
            blank, value=found.value, low=found.low, high=found.high, basis=source.basis, reason=found.reason
        )
        if source.basis != "labels" and source.counts is not None and found.value is not None:
            check = replace(check, unseen_positives_to_overturn=_fragility(requirement, source.counts))
        if why_not:
            check = replace(check, suggests=reading, reason=found.reason if found.value is None else why_not)
        elif reading != "undecided":
            return Judged(replace(check, verdict=reading, reason=None), rival)
        shown = shown or Judged(check, rival)
        # The scores' own claim rests on one of the two readings, so it cannot settle what they leave open.
        if found.value is None or (rival and read(rival, requirement) == "undecided"):
            break
        stronger.append(found)
    return shown or Judged(blank)


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """Return a fail if any verdict is one, a pass if all are, and otherwise undecided."""
    found = set(verdicts)
    return "fail" if "fail" in found else "undecided" if "undecided" in found else "pass"


def _chance_met(check: Check) -> float:
    """Return the chance that the check is met, for a normal error whose quantile is the bound at the limit.

    So it reaches the check's confidence just where that bound reaches the limit.
    """
    if check.value is None or check.low is None or check.high is None:
        return 0.0
    is_below = check.limit <= check.value
    bound, confidence = (check.low, check.low_confidence) if is_below else (check.high, check.high_confidence)
    if (lead := check.lead(check.value)) == 0 or bound == check.value:
        return 0.5 if check.low < check.high and lead == 0 else float(lead >= 0)
    return float(ndtr(lead * ndtri(confidence) / max(abs(bound - check.value), TINY)))


def _chance_under_both(judged: Judged) -> float:
    """Return the chance that a check is met under the less favourable reading of a drift."""
    check, rival = judged.check, judged.rival
    checks = [check, replace(check, value=rival.value, low=rival.low, high=rival.high)] if rival else [check]
    return min(map(_chance_met, checks))


def probability_met(judged: Collection[Judged]) -> float | None:
    """Return the chance that every requirement is met, taking them as independent."""
    return math.prod(map(_chance_under_both, judged)) if all(entry.check.basis for entry in judged) else None
