"""A batch against all that a request asks of it. The gate and a choice both go by this."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.category import Assessment
from fhat.operations.gate.checks import Check, Levels, combine
from fhat.operations.gate.goals import Outcome, Subject
from fhat.operations.gate.readings import Reading, Readings
from fhat.operations.requirements import Goal, goals_of
from fhat.stats.data.batch import Batch
from fhat.stats.data.doubt import Doubt
from fhat.stats.estimators.finding import Finding, bound_all
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.types import Basis, Slice, Verdict, is_trusted, weakest
from fhat.wire.errors import InputError
from fhat.wire.requests import JudgingRequest, Over
from fhat.words import say


@dataclass(frozen=True)
class Standing:
    """A category or an average, what is asked of it, and what became of that."""

    subject: Subject
    goal: Goal
    outcome: Outcome


@dataclass(frozen=True)
class Judgement:
    """What became of every requirement."""

    levels: Levels
    shared: Standing
    """The standing of the average, or of the model as a whole."""
    categories: Sequence[Standing]
    enough: Check | None
    """The check of `min_categories`, if that was asked."""

    @property
    def checks(self) -> tuple[Check, ...]:
        """The checks that belong to no one category."""
        return (self.enough,) if self.enough else self.shared.outcome.checks

    @property
    def verdict(self) -> Verdict:
        """The verdict of the whole gate."""
        if self.enough:
            return self.enough.verdict
        return combine(standing.outcome.verdict for standing in (self.shared, *self.categories))

    def held(self, hold: Callable[[Outcome], Outcome], verdict: Verdict) -> "Judgement":
        """Return the judgement with that change to each outcome, and this verdict on `min_categories`."""
        shared, *categories = (
            replace(standing, outcome=hold(standing.outcome)) for standing in (self.shared, *self.categories)
        )
        return Judgement(
            self.levels, shared, categories, self.enough and replace(self.enough, verdict=verdict)
        )


def chances_to_pass(assessment: Assessment, trust: Basis) -> int:
    """Count the trusted findings that keep to an error rate. The scores' own claim keeps to none."""
    return sum(
        is_trusted(finding.basis, trust) and finding.basis != "scores" for finding in assessment.by_strength
    )


def _bound_all(assessed: AssessedBatch, goals: Sequence[Goal], levels: Levels) -> None:
    """Work out the bounds that the categories' requirements may read, across categories and slices."""
    wanted: dict[tuple[AnyStatistic, tuple[float, float]], list[Finding]] = defaultdict(list)
    for name, goal in zip(assessed.findings, goals, strict=True):
        for asked in (*goal.requirements, *goal.waived):
            findings = assessed.within(asked.slice).findings[name].findings_on(asked.statistic)
            # A ranking's bounds are dear, and its weaker findings are read only if the first decides nothing.
            is_cheap = isinstance(asked.statistic, Statistic)
            wanted[asked.statistic, levels.of_bounds(asked)] += findings if is_cheap else findings[:1]
    for (statistic, alphas), findings in wanted.items():
        bound_all(findings, [statistic], *alphas)


def enough_categories(outcomes: Sequence[Outcome], wanted: int, confidence: float) -> Check:
    """Return the check that at least so many of these categories pass."""
    low, failed = (sum(outcome.verdict == verdict for outcome in outcomes) for verdict in ("pass", "fail"))
    high = len(outcomes) - failed
    value = sum(
        all(check.value is not None and check.lead(check.value) >= 0 for check in outcome.every_check)
        for outcome in outcomes
    )
    verdict: Verdict = "pass" if low >= wanted else "fail" if high < wanted else "undecided"
    deciding = [outcome for outcome in outcomes if verdict in (outcome.verdict, "undecided")]
    return Check(
        metric="categories",
        min=wanted,
        value=min(max(value, low), high),
        low=low,
        high=high,
        low_confidence=confidence,
        high_confidence=confidence,
        verdict=verdict,
        kind="min_categories",
        over="each",
        basis=weakest(check.basis for outcome in deciding for check in outcome.every_check),
    )


def checked_goals(request: JudgingRequest, batch: Batch) -> tuple[Over, Goal, list[Goal]]:
    """Return the goals as `goals_of` does, but refuse a `min_categories` that does not fit them."""
    size, wanted = len(batch.categories), request.min_categories
    over, pooled, goals = goals_of(request, batch)
    if wanted is not None and (wanted > size or over != "each"):
        key = "min_categories_invalid" if over == request.over else "min_categories_invalid.model"
        raise InputError("/min_categories", say(key, count=size))
    return over, pooled, goals


def judgement_of(request: JudgingRequest, assessed: AssessedBatch, readings: Readings | None) -> Judgement:
    """Return what becomes of the request's limits. Without `readings`, doubts play no part."""
    batch, wanted = assessed.batch, request.min_categories
    over, pooled, goals = checked_goals(request, batch)
    # Where the reference may decide what the labels leave open, each has a chance to be wrong.
    chances = max(1, *(chances_to_pass(assessment, request.trust) for assessment in assessed.categories))
    levels = Levels.shared(batch.alpha / chances, list(map(len, goals)), len(pooled), wanted, request.trust)
    _bound_all(assessed, goals, levels)

    def standing(subject: Subject, goal: Goal, sizes: Mapping[Slice, float]) -> Standing:
        return Standing(subject, goal, subject.judge(goal, sizes if goal else {}, levels, readings))

    whole = batch.review.whole if batch.review else batch
    shared = standing(Subject(assessed, over), pooled, whole.slice_sizes)
    categories = [
        standing(Subject(assessed, "each", category.name), goal, category.slice_sizes)
        for category, goal in zip(batch.categories, goals, strict=True)
    ]
    outcomes = [standing.outcome for standing in categories]
    enough = enough_categories(outcomes, wanted, batch.confidence) if wanted else None
    judgement = Judgement(levels, shared, categories, enough)
    if readings is None or judgement.verdict != "pass":
        return judgement
    statistics = {statistic for goal in (pooled, *goals) for statistic in goal.statistics}
    if (doubt := readings.dissent(partial(_shared_doubts, statistics), _passes_more)) is None:
        return judgement
    return judgement.held(lambda outcome: outcome.changed(lambda judged: judged.in_doubt(doubt)), "undecided")


def _shared_doubts(statistics: Collection[AnyStatistic], batch: Batch) -> list[Doubt]:
    """Return the doubts that may add a check: they have other readings, and concern every category."""
    first, *others = batch.categories
    relevant = (doubt for doubt in first.doubts if doubt.readings and any(map(doubt.affects, statistics)))
    return [doubt for doubt in relevant if all(doubt in other.doubts for other in others)]


def _passes_more(reading: Reading) -> bool:
    """Tell whether the checks pass that only this reading has. The rest have been held against it already."""
    try:
        return (
            not reading.asks_more or judgement_of(reading.request, reading.assessed, None).verdict == "pass"
        )
    except InputError:
        return False
