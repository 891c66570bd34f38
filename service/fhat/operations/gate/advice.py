"""What an undecided gate advises, as its next step and as each category's need."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fhat.operations.advice.drafts import forecast_basis
from fhat.operations.advice.looks import one_look
from fhat.operations.advice.needs import Need
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.top_class import for_forecasts, samples_top_class
from fhat.operations.gate import next_step_text
from fhat.operations.gate.answer import CategoryVerdict, every_check
from fhat.operations.gate.blockers import worst_first
from fhat.operations.gate.checks import Check
from fhat.operations.gate.goals import Subject
from fhat.operations.gate.labelling_options import GateState
from fhat.operations.gate.next_step import NextStep, advise
from fhat.operations.gate.verdict import Judgement, Standing, chances_to_pass
from fhat.operations.requirements import (
    needs_labels,
    on_top_class,
    planned_for,
    planned_goal,
    shares_of_right_items,
)
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.review import as_planned
from fhat.stats.metrics.table import is_of_model
from fhat.stats.requirement import Gap, Requirement
from fhat.stats.types import Basis, weakest
from fhat.wire.limits import Limits
from fhat.wire.requests import GateRequest
from fhat.wire.work import most_forecasts


def _planned(request: GateRequest, category: Category, subject: Subject) -> list[Requirement]:
    """Return the requirements that /v1/plan would be given for the category."""
    requirements = planned_goal(request, category, subject.assessed.batch).for_forecasts(subject.value)
    return planned_for(requirements, category, subject.assessed.batch)


def _has_looked(assessment: Assessment, trust: Basis) -> bool:
    """Tell whether this look has spent an error rate."""
    return not assessment.design.objection and chances_to_pass(assessment, trust) > 0


def _on_categories(
    state: GateState, categories: Sequence[CategoryVerdict]
) -> tuple[NextStep, list[CategoryVerdict]]:
    """Return the next step, and the categories with their forecasts."""
    step, needs = advise(state)
    advised = [
        _with_need(category, assessment, need) if need and category.verdict == "undecided" else category
        for category, assessment, need in zip(categories, state.assessments, needs, strict=True)
    ]
    need_of = {category.name: need for category, need in zip(categories, needs, strict=True)}
    by_name = {
        category.name: need for category in worst_first(categories) if (need := need_of[category.name])
    }
    bases = (
        forecast_basis(own) or "scores" for own, need in zip(state.assessments, needs, strict=True) if need
    )
    basis = weakest(bases) or "labels"
    advice = next_step_text.in_words(step, by_name, basis, state.assessments[0].batch, state.over)
    return replace(step, advice=advice), advised


def _with_need(own: CategoryVerdict, assessment: Assessment, need: Need) -> CategoryVerdict:
    """Return an undecided category with its forecast, and any warning against a second look."""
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


def _of_model(shared: Standing, name: str) -> tuple[list[Requirement], AssessedBatch]:
    """Return the requirements on one metric of the whole model, and the batch that gives it."""
    asked = shared.goal.only(name.__eq__).for_forecasts(shared.subject.value)
    return asked, shared.subject.assessed.for_metric(asked[0].statistic.metric)


def _on_top_class(
    state: GateState, shared: Standing, name: str, categories: Sequence[CategoryVerdict]
) -> tuple[NextStep, list[CategoryVerdict]]:
    """Return the next step for a share of right items, and the classes, which all have its one forecast."""
    asked, assessed = _of_model(shared, name)
    top = for_forecasts(assessed.batch, shared.subject.assessed.categories)
    requirements = list(map(on_top_class, asked))
    checks: dict[Requirement | Gap, Check] = {
        on_top_class(limit): judged.check
        for limit, judged in shared.outcome.judged.items()
        if limit in asked and isinstance(limit, Requirement)
    }
    state = replace(
        state,
        assessments=[top],
        own=[requirements],
        checks=[checks],
        planned=[requirements],
        verdicts=["undecided"],
        doubts=[shared.outcome.doubt],
        pooled=[],
        over="each",
        forecast=[0] if as_planned(top.batch) is top.batch else [],
    )
    step, (need,) = advise(state)
    assert need is not None
    advice = next_step_text.in_words(step, {name: need}, forecast_basis(top), top.batch, "each")
    return replace(step, advice=advice), [_with_need(category, top, need) for category in categories]


def _on_model(state: GateState, shared: Standing, name: str) -> NextStep:
    """Return the next step where only this share of the decisions is undecided."""
    asked, assessed = _of_model(shared, name)
    assessments = assessed.categories
    size, is_alone = len(assessments), len(assessments) == 1
    is_sampled = not all(own.category.fully_labelled for own in assessments)
    state = replace(
        state,
        assessments=assessments,
        own=[asked if is_alone else []] * size,
        checks=[{}] * size,
        planned=[asked] * size,
        verdicts=["undecided"] * size,
        doubts=[shared.outcome.doubt] * size,
        pooled=[] if is_alone else asked,
        over="each" if is_alone else "micro",
        forecast=range(size) if (is_alone or state.is_all_forecast) and not is_sampled else (),
    )
    step, needs = advise(state)
    batch = assessments[0].batch
    if is_sampled and step.action != "options":
        step = replace(step, action="more_items", stopping=None, budget=None, items=None)
        return replace(step, advice=next_step_text.of_ignored_items(step, batch))
    if step.action == "more_items":
        return replace(step, stopping=None, advice=next_step_text.of_more_decisions(step, batch))
    by_name = {category.name: need for category, need in zip(batch.categories, needs, strict=True) if need}
    return replace(step, advice=next_step_text.in_words(step, by_name, "labels", batch, state.over))


def _on_missing_categories(shared: Standing) -> NextStep | None:
    """Return the next step if a macro average cannot pass in a slice, since categories have no item there."""
    assessed = shared.subject.assessed
    for asked, judged in shared.outcome.judged.items() if shared.subject.over == "macro" else ():
        if judged.check.verdict != "undecided" or is_of_model(asked.statistic.metric.name):
            continue
        for slice in asked.slices:
            present = assessed.within(slice)
            least, most = asked.statistic.range
            in_doubt = present.unseen / len(assessed.categories) * (most - least)
            slack = asked.limit if isinstance(asked, Gap) else max(asked.lead(least), asked.lead(most))
            if present.unseen and in_doubt >= slack:
                missing = [name for name in assessed.findings if name not in present.findings]
                confidence = assessed.batch.confidence
                advice = next_step_text.of_missing_categories(missing, slice)
                return NextStep("options", confidence, round(1 - confidence, 10), advice=advice)
    return None


def advised(
    request: GateRequest,
    judgement: Judgement,
    categories: Sequence[CategoryVerdict],
    limits: Limits,
) -> tuple[NextStep, list[CategoryVerdict]]:
    """Return the next step, and the categories with their forecasts."""
    shared, standings = judgement.shared, judgement.categories
    if step := _on_missing_categories(shared):
        return step, list(categories)
    assessed = shared.subject.assessed
    pooled = shared.goal.only(needs_labels)
    forecast = _forecast_for(request, assessed.batch, categories, limits)
    if (pooled or request.min_categories) and len(forecast) < len(categories):
        forecast = set()  # A forecast of all the categories together needs each one's.
    if as_planned(assessed.batch) is not assessed.batch:
        forecast = set()
    state = GateState(
        assessments=assessed.categories,
        own=[standing.goal.for_forecasts(standing.subject.value) for standing in standings],
        checks=[
            {asked: judged.check for asked, judged in standing.outcome.judged.items()}
            for standing in standings
        ],
        planned=[],
        verdicts=[category.verdict for category in categories],
        doubts=[standing.outcome.doubt or shared.outcome.doubt for standing in standings],
        pooled=pooled.for_forecasts(shared.subject.value),
        value=shared.subject.value,
        over=shared.subject.over if pooled else "each",
        wanted=request.min_categories,
        levels=judgement.levels,
        looked=any(_has_looked(assessment, request.trust) for assessment in assessed.categories),
        most_labels=max(limits.max_budget // len(categories), 1),
        forecast=forecast,
    )
    checks = (check for standing in (shared, *standings) for check in standing.outcome.every_check)
    undecided = [check.metric for check in checks if check.verdict == "undecided"]
    shares = [name for name in shares_of_right_items(request, assessed.batch) if name in undecided]
    if not (shares and samples_top_class(assessed.batch)):
        step, with_needs = _by_category(request, state, judgement, categories, undecided)
        # A plan that was drawn class by class may go on, but a new one would be one sample.
        if not shares or step.action != "new_plan":
            return step, with_needs
    return min((_on_top_class(state, shared, name, categories) for name in shares), key=_outlook)


def _outlook(advice: tuple[NextStep, list[CategoryVerdict]]) -> tuple[float, float]:
    """Return a key by which the step with the least chance comes first, and then the dearest."""
    step, _ = advice
    return step.chance_of_pass or 0.0, -(step.budget or math.inf)


def _by_category(
    request: GateRequest,
    state: GateState,
    judgement: Judgement,
    categories: Sequence[CategoryVerdict],
    undecided: Sequence[str],
) -> tuple[NextStep, list[CategoryVerdict]]:
    """Return the advice for labels that are drawn for each category. `undecided` names the open metrics."""
    if undecided and not any(map(needs_labels, undecided)):
        return _on_model(state, judgement.shared, undecided[0]), list(categories)
    planned = [
        _planned(request, assessment.category, standing.subject) if standing.goal or state.pooled else []
        for assessment, standing in zip(state.assessments, judgement.categories, strict=True)
    ]
    verdicts = [verdict if asked else "pass" for verdict, asked in zip(state.verdicts, planned, strict=True)]
    return _on_categories(replace(state, planned=planned, verdicts=verdicts), categories)


def _forecast_for(
    request: GateRequest, batch: Batch, categories: Sequence[CategoryVerdict], limits: Limits
) -> set[int]:
    """Return the places of the categories that get a forecast: all, or as many of the hardest as fit.

    Those that labels may settle come first, since only a forecast tells what they need.
    """

    def ease(at: int) -> tuple[bool, bool, float]:
        category = categories[at]
        leads = (
            min(check.lead(check.low or 0), check.lead(check.high or 0)) for check in every_check(category)
        )
        return category.verdict != "undecided", batch.categories[at].fully_labelled, min(leads, default=0)

    places = range(len(categories))
    most = most_forecasts(batch, request, limits)
    return set(places if most == len(places) else sorted(places, key=ease)[:most])
