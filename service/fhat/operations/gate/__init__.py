"""POST /v1/gate: may it ship?"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.review import Review
from fhat.operations.estimate import CategoryEstimate, report
from fhat.operations.gate import next_step_text, verdict_text
from fhat.operations.gate.advice import Standing, advised, chances_to_pass
from fhat.operations.gate.answer import CategoryVerdict, ExpectedLoss, GateAnswer
from fhat.operations.gate.blockers import blockers_among
from fhat.operations.gate.checks import Check, Levels, combine, probability_met
from fhat.operations.gate.goals import Outcome, Subject
from fhat.operations.gate.readings import Readings
from fhat.operations.requirements import Goal, goals_of
from fhat.stats.estimators.finding import Finding, bound_all
from fhat.stats.intervals.exact import at_least
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.types import Notice, Verdict, weakest
from fhat.wire.batches import read_batch
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.requests import Costs, GateRequest
from fhat.wire.work import refuse_excess
from fhat.words import say

__all__ = ["GateAnswer", "gate"]


def gate(request: GateRequest, limits: Limits) -> GateAnswer:
    """The verdict on a batch."""
    batch = read_batch(request, limits)
    refuse_excess(request, [batch], limits)
    size, wanted = len(batch.categories), request.min_categories
    over, pooled, own = goals_of(request, batch)
    if wanted is not None and (wanted > size or over != "each"):
        key = "min_categories_invalid" if over == request.over else "min_categories_invalid.model"
        raise InputError("/min_categories", say(key, count=size))
    assessed = AssessedBatch(batch, request.bins)
    # Where the reference may decide what the labels leave open, each has a chance to be wrong.
    alpha = (1 - batch.confidence) / max(
        1, *(chances_to_pass(each, request.trust) for each in assessed.categories)
    )
    levels = Levels.shared(alpha, list(map(len, own)), len(pooled), wanted, request.trust)

    estimates = report(assessed, request, request.stage or "candidate", limits)
    _bound_all(assessed, own, levels)
    average = Subject(assessed, over)
    subjects = [Subject(assessed, "each", each.name) for each in batch.categories]
    readings = Readings(request, assessed, limits)
    of_average = average.judge(pooled, batch.slice_sizes if pooled else {}, levels, readings)
    outcomes = [
        subject.judge(goal, category.slice_sizes if goal else {}, levels, readings)
        for subject, goal, category in zip(subjects, own, batch.categories, strict=True)
    ]
    categories = [
        _category(*each, request)
        for each in zip(assessed.reviews, estimates.categories, outcomes, strict=True)
    ]
    checked = list(itertools.compress(categories, own))
    checks = (
        [_enough_categories(categories, outcomes, wanted, batch.confidence)] if wanted else of_average.checks
    )
    shared = checks[0].verdict if wanted else of_average.verdict
    verdict = shared if wanted else combine([shared, *(each.verdict for each in checked)])
    categories = [
        each if goal else replace(each, verdict=shared) for each, goal in zip(categories, own, strict=True)
    ]

    chances = [each.probability_met for each in checked]
    chances += [probability_met(of_average.judged.values())] if pooled else []
    known = [chance for chance in chances if chance is not None]
    chance = at_least(known, wanted or len(known)) if len(known) == len(chances) else None
    basis = weakest(each.basis for each in (*checks, *of_average.every_check, *checked))

    step, standings = None, list(map(Standing, subjects, own, outcomes))
    if "undecided" in (verdict, *(each.verdict for each in categories)):
        step, categories = advised(
            request, Standing(average, pooled, of_average), standings, categories, levels, limits
        )
    whole = replace(of_average, checks=tuple(checks))
    words = verdict_text.Wording(verdict, whole, categories, assessed, request.min_slice_items)
    headline = words.headline()
    blockers = blockers_among(categories) if size > 1 and verdict != "pass" else ()
    sentences = [f"{verdict.upper()}:", headline]
    if step and verdict == "undecided":
        step = replace(step, advice=words.next_step(step.advice))
        sentences += [*next_step_text.of_blockers(blockers, step), step.advice]
    return GateAnswer(
        verdict=verdict,
        summary=" ".join(sentences),
        headline=headline,
        blockers=blockers,
        model=request.model,
        stage=estimates.stage,
        confidence=batch.confidence,
        scope=batch.scope,
        trust=request.trust,
        checks=tuple(checks),
        probability_met=chance,
        expected_loss=_loss(chance, request.costs),
        categories=tuple(categories),
        estimate=replace(estimates, matrix=None, record=None),
        record=estimates.record,
        notices=estimates.notices,
        matrix=estimates.matrix,
        probability_basis=None if chance is None else basis,
        next_step=step if verdict == "undecided" else None,
        slices=of_average.slices,
        max_cluster_items=batch.max_cluster_items,
        classes_seen=tuple(batch.by_name) if batch.classes_seen else (),
    )


def _bound_all(assessed: AssessedBatch, goals: Sequence[Goal], levels: Levels) -> None:
    """Work out the bounds that the categories' requirements may read, across categories and slices."""
    wanted: dict[tuple[AnyStatistic, tuple[float, float]], list[Finding]] = defaultdict(list)
    for name, goal in zip(assessed.findings, goals, strict=True):
        for asked in (*goal.requirements, *goal.waived):
            findings = assessed.within(asked.slice).findings[name].findings_on(asked.statistic)
            wanted[asked.statistic, levels.of_bounds(asked)] += findings
    for (statistic, alphas), findings in wanted.items():
        bound_all(findings, [statistic], *alphas)


def _loss(met: float | None, costs: Costs) -> ExpectedLoss | None:
    return None if met is None else ExpectedLoss(costs.bad_deploy * (1 - met), costs.missed_deploy * met)


def _category(
    review: Review, shown: CategoryEstimate, outcome: Outcome, request: GateRequest
) -> CategoryVerdict:
    met = probability_met(outcome.judged.values()) if outcome.judged else None
    basis = weakest(check.basis for check in outcome.every_check) or (
        shown.best.basis if shown.best else None
    )
    category, notices = review.assessment.category, shown.notices
    if category.strata and len(category.strata.names) > 1 and not category.slices:
        notices += (Notice.of("strata_not_gated"),)
    loss = _loss(met, request.costs)
    return CategoryVerdict(
        shown.name, outcome.verdict, basis, outcome.checks, met, loss, 0, None, notices, slices=outcome.slices
    )


def _enough_categories(
    categories: Sequence[CategoryVerdict], outcomes: Sequence[Outcome], wanted: int, confidence: float
) -> Check:
    low, failed = (sum(each.verdict == verdict for each in categories) for verdict in ("pass", "fail"))
    high = len(categories) - failed
    value = sum(
        all(check.value is not None and check.lead(check.value) >= 0 for check in each.every_check)
        for each in outcomes
    )
    verdict: Verdict = "pass" if low >= wanted else "fail" if high < wanted else "undecided"
    deciding = (
        [each for each in categories if each.verdict == verdict] if verdict != "undecided" else categories
    )
    basis = weakest(each.basis for each in deciding)
    return Check(
        "categories",
        wanted,
        min(max(value, low), high),
        low,
        high,
        confidence,
        confidence,
        verdict,
        "min_categories",
        "each",
        basis,
    )
