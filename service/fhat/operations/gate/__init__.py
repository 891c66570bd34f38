"""POST /v1/gate: may it ship?"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fhat.operations.advice.drafts import forecast_basis
from fhat.operations.advice.looks import one_look
from fhat.operations.advice.needs import Need
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.review import Review
from fhat.operations.estimate import CategoryEstimate, report
from fhat.operations.gate import next_step_text, verdict_text
from fhat.operations.gate.answer import CategoryVerdict, ExpectedLoss, GateAnswer
from fhat.operations.gate.blockers import blockers_among, worst_first
from fhat.operations.gate.checks import Check, Levels, combine, probability_met
from fhat.operations.gate.goals import Outcome, Subject
from fhat.operations.gate.labelling_options import Question
from fhat.operations.gate.next_step import NextStep, advise
from fhat.operations.gate.readings import Readings
from fhat.operations.requirements import Goal, goal_of, goals_of, planned_for
from fhat.stats.data.batch import Category
from fhat.stats.estimators.finding import Finding, bound_all
from fhat.stats.intervals.exact import at_least
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.requirement import Requirement
from fhat.stats.types import Basis, Notice, Verdict, is_trusted, weakest
from fhat.wire.batches import read_batch
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.requests import Costs, GateRequest

__all__ = ["GateAnswer", "gate"]

_STRATA_NOT_GATED = Notice(
    "strata_not_gated",
    "The verdict is on all the strata together, and any one of them may miss the requirement. To gate each, "
    "send them as `slices` too, or from a table with `by: stratum`.",
)


def gate(request: GateRequest, limits: Limits) -> GateAnswer:
    """The verdict on a batch."""
    batch = read_batch(request, limits)
    size, wanted = len(batch.categories), request.min_categories
    over, pooled, own = goals_of(request, batch)
    if wanted is not None and (wanted > size or over != "each"):
        detail = f"Send at most the number of categories, {size}, and leave `over` at `each`."
        if over != request.over:
            detail = "`accuracy` is asked of the whole model. Remove it, or remove this."
        raise InputError("/min_categories", detail)
    assessed = AssessedBatch(batch, request.bins)
    # Where the reference may decide what the labels leave open, each has a chance to be wrong.
    chances_to_pass = [_chances_to_pass(each, request.trust) for each in assessed.categories]
    alpha = (1 - batch.confidence) / max(1, *chances_to_pass)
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

    step = None
    if "undecided" in (verdict, *(each.verdict for each in categories)):
        question = Question(
            assessments=assessed.categories,
            own=[goal.for_forecasts(each.value) for goal, each in zip(own, subjects, strict=True)],
            checks=[{asked: each.check for asked, each in found.judged.items()} for found in outcomes],
            planned=[_planned(request, *each) for each in zip(batch.categories, subjects, strict=True)],
            verdicts=[each.verdict for each in categories],
            doubts=[found.doubt or of_average.doubt for found in outcomes],
            pooled=pooled.for_forecasts(average.value),
            over=over,
            wanted=wanted,
            levels=levels,
            looked=any(_has_looked(each, request.trust) for each in assessed.categories),
            most_labels=max(limits.max_budget // size, 1),
        )
        step, categories = _advised(question, categories)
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


def _planned(request: GateRequest, category: Category, subject: Subject) -> list[Requirement]:
    """What /v1/plan would be asked for the category."""
    return planned_for(
        goal_of(request, category).for_forecasts(subject.value), category, subject.assessed.batch
    )


def _chances_to_pass(assessment: Assessment, trust: Basis) -> int:
    """The trusted findings that keep to an error rate. The scores' own claim keeps to none."""
    return sum(is_trusted(each.basis, trust) and each.basis != "scores" for each in assessment.by_strength)


def _has_looked(assessment: Assessment, trust: Basis) -> bool:
    """Whether this look has spent an error rate."""
    return not assessment.design.objection and _chances_to_pass(assessment, trust) > 0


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
        notices += (_STRATA_NOT_GATED,)
    loss = _loss(met, request.costs)
    return CategoryVerdict(
        shown.name, outcome.verdict, basis, outcome.checks, met, loss, 0, None, notices, slices=outcome.slices
    )


def _advised(
    question: Question, categories: Sequence[CategoryVerdict]
) -> tuple[NextStep, list[CategoryVerdict]]:
    """The next step, and the categories with their forecasts."""
    step, needs = advise(question)
    advised = [
        _with_need(each, assessment, need) if need else each
        for each, assessment, need in zip(categories, question.assessments, needs, strict=True)
    ]
    need_of = {each.name: need for each, need in zip(categories, needs, strict=True)}
    by_name = {each.name: need for each in worst_first(categories) if (need := need_of[each.name])}
    basis = weakest(each.labels_needed_basis or "scores" for each in advised if each.needs) or "labels"
    advice = next_step_text.in_words(step, by_name, basis, question.assessments[0].batch, question.over)
    return replace(step, advice=advice), advised


def _with_need(own: CategoryVerdict, assessment: Assessment, need: Need) -> CategoryVerdict:
    """An undecided category gets its forecast, and is warned against a second look."""
    notices = own.notices
    may_plan = need.remedy != "options" and not (need.instruction and assessment.has_units)
    if may_plan and not assessment.design.is_queue and _has_looked(assessment, "labels"):
        notices += (one_look(assessment.batch.confidence),)
    low, high = map(need.further, need.labels_range)
    return replace(
        own,
        labels_needed=need.further(need.labels),
        labels_needed_reason=need.reason,
        notices=notices,
        needs=need.remedy,
        labels_needed_range=(low, high) if low else None,
        labels_needed_median=need.further(need.median),
        labels_needed_basis=forecast_basis(assessment),
        items_needed=need.items,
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
