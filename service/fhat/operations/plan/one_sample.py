"""A plan for a multiclass model's share of right items, which is one sample for all its classes."""

from collections.abc import Sequence
from dataclasses import replace

from fhat.operations.assessment.design import design_of
from fhat.operations.assessment.of_model import batch_for
from fhat.operations.assessment.top_class import assessed_top_class, copied_to
from fhat.operations.plan.planner import CategoryItems, Forecast, Planner
from fhat.operations.plan.planners import planners_of
from fhat.operations.requirements import Goal, inherited_goal, on_top_class
from fhat.stats.data.batch import Batch
from fhat.stats.planning.plan import CategoryPlan
from fhat.stats.types import Stopping
from fhat.wire.limits import Limits
from fhat.wire.requests import PlanRequest


def _planner(request: PlanRequest, batch: Batch, name: str, stopping: Stopping, limits: Limits) -> Planner:
    """Return the planner for the limits on one share of right items."""
    of_metric = batch if name == "accuracy" else batch_for(request.metric(name), batch)
    top = assessed_top_class(of_metric)
    asked = inherited_goal(request, top.category).only(name.__eq__)
    goal = Goal(tuple(map(on_top_class, asked.requirements)), tuple(map(on_top_class, asked.gaps)))
    (planner,) = planners_of(request, top.batch, [goal], stopping, limits)
    return planner


def _of_share(forecast: Forecast, name: str) -> Forecast:
    """Return the forecast with only the share of right items, under the name that it was asked by."""
    return replace(
        forecast,
        expected={name: forecast.expected["accuracy"]},
        width={name: forecast.width["accuracy"]},
        curve=forecast.curve and replace(forecast.curve, metric=name),
    )


def one_sample(
    request: PlanRequest, batch: Batch, shares: Sequence[str], stopping: Stopping, seed: int, limits: Limits
) -> list[tuple[CategoryPlan, CategoryItems]]:
    """Return each class's plan and items: those for whichever of the `shares` needs the most labels."""
    for category in batch.categories if batch.plan else ():
        design_of(category, batch)  # This refuses a plan that was drawn on other items.
    planners = {name: _planner(request, batch, name, stopping, limits) for name in shares or ["accuracy"]}
    name, planner = max(planners.items(), key=lambda entry: entry[1].focus)
    stored, items = planner.draw(planner.category.ids.keys(seed))
    items = replace(items, forecast=_of_share(items.forecast, name))
    drawn = []
    for category in batch.categories:
        own = copied_to(category, stored)
        if batch.plan:  # It may have been drawn on another model's scores.
            own = replace(own, scores=batch.plan.by_name[category.name].scores)
        notices = tuple(dict.fromkeys([*category.notices, *items.notices]))
        drawn.append((own, replace(items, name=category.name, notices=notices)))
    return drawn
