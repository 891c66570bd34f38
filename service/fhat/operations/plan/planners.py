"""From what is asked of a batch to a planner for each of its categories."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fhat.operations.advice.drafts import Aim, believed_value, draft, shared
from fhat.operations.assessment.category import Assessment
from fhat.operations.plan.averaged import Averaged
from fhat.operations.plan.choice import Choice
from fhat.operations.plan.planner import Planner
from fhat.operations.requirements import Goal, planned_for
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS
from fhat.stats.metrics.table import AnyStatistic, statistic_of
from fhat.stats.planning.plan import Plan
from fhat.stats.planning.runs import runs_for
from fhat.stats.types import Stopping
from fhat.wire.asked import is_of_ranking
from fhat.wire.limits import Limits
from fhat.wire.requests import PlanRequest


def planners_of(
    request: PlanRequest,
    batch: Batch,
    required: Sequence[Goal],
    stopping: Stopping,
    limits: Limits,
    choice: Choice | None = None,
    average: Averaged | None = None,
) -> list[Planner]:
    """Return each category's planner. One of which nothing is `required` plans for an estimate."""
    earlier, alpha = batch.plan, batch.alpha
    assessments = list(Assessment.of_all(list(map(_unlabelled, batch.categories)), replace(batch, plan=None)))
    # The candidates' votes may flag several classes of an item, where each candidate flags just one.
    judged = min(choice.candidates, key=lambda own: own.flags_one_class) if choice else batch
    goals: list[Aim] = [
        planned_for(wanted.for_forecasts(partial(believed_value, assessment)), assessment.category, judged)
        or _target(request, assessment.category)
        for assessment, wanted in zip(assessments, required, strict=True)
    ]
    drafts = [
        draft(
            assessment,
            goal,
            alpha,
            stopping,
            earlier,
            choice.edges(assessment.category.name) if choice else (),
            is_weighted=request.over == "weighted",
        )
        for assessment, goal in zip(assessments, goals, strict=True)
    ]
    drafts = list(map(choice.aimed, drafts)) if choice else drafts
    averaged = average.goal.statistics if average and not any(average.own) else ()
    drafts = drafts if earlier else shared(drafts, request.items_per_label, averaged)
    checks = max(sum(map(len, required)), 1)
    fail_alpha = alpha / checks  # A gate fails on any one check.
    most = max(limits.max_budget // len(drafts), 1)
    planners = [
        Planner(
            category,
            own,
            goal,
            _budget(request.budget, earlier, category),
            fail_alpha,
            most,
            runs_for(checks),
        )
        for category, own, goal in zip(batch.categories, drafts, goals, strict=True)
    ]
    if average:
        average.serve(planners, request, batch)
    limits.check("max_budget", sum(planner.budget for planner in planners), "labels in a plan", "/budget")
    return planners


def _budget(asked: int | None, earlier: Plan | None, category: Category) -> int | None:
    """Return the budget to ask of a category. One that extends some categories takes no items from others."""
    if asked and earlier and asked >= min(planned.budget for planned in earlier.categories):
        return max(asked, earlier.by_name[category.name].budget)
    return asked


def _unlabelled(category: Category) -> Category:
    return replace(category, labels=NO_LABELS) if len(category.labels) else category


def _target(request: PlanRequest, category: Category) -> AnyStatistic:
    metric = request.metric(request.target or "f1")
    baseline = category.baseline_scores if is_of_ranking(metric) else category.baseline
    return statistic_of(metric, paired=baseline is not None and metric.better != 0)
