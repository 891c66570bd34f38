"""A plan for a multiclass model's share of right items, which is one sample for all its classes."""

from collections.abc import Sequence
from dataclasses import replace

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.of_model import batch_for
from fhat.operations.assessment.top_class import for_forecasts
from fhat.operations.plan.planner import CategoryItems, Forecast, Planner
from fhat.operations.plan.planners import planners_of
from fhat.operations.requirements import Goal, inherited_goal, on_top_class, with_limits
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS
from fhat.stats.designs.one_sample import copied_to
from fhat.stats.planning.plan import CategoryPlan
from fhat.stats.types import Stopping
from fhat.wire.limits import Limits
from fhat.wire.requests import PlanRequest

FOR_A_BAND = 2000
"""So many labels show the accuracy of half of the items to within about a point."""


def for_any_band(request: PlanRequest) -> PlanRequest:
    """Return the request without its limits. They are for the items that a band leaves, which are unknown."""
    unlimited = with_limits(request, lambda name: False)
    return (
        unlimited if request.budget or request.plan else unlimited.model_copy(update={"budget": FOR_A_BAND})
    )


def _planner(
    request: PlanRequest, classes: Sequence[Assessment], name: str, stopping: Stopping, limits: Limits
) -> Planner:
    """Return the planner for the limits on one share of right items."""
    batch = classes[0].batch
    of_metric = batch if name == "accuracy" else batch_for(request.metric(name), batch)
    top = for_forecasts(of_metric, classes)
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


def _of_class(category: Category, items: CategoryItems) -> CategoryItems:
    notices = tuple(dict.fromkeys([*category.notices, *items.notices]))
    return replace(items, name=category.name, notices=notices)


def one_sample(
    request: PlanRequest, batch: Batch, shares: Sequence[str], stopping: Stopping, seed: int, limits: Limits
) -> list[tuple[CategoryPlan, CategoryItems]]:
    """Return each class's plan and items: those for whichever of the `shares` needs the most labels."""
    # The forecast leaves the labels out. An earlier plan that was drawn on other items is refused here.
    unlabelled = [replace(category, labels=NO_LABELS) for category in batch.categories]
    classes = list(Assessment.of_all(unlabelled, batch))
    request = request.model_copy(update={"target": "accuracy"})
    asked = min(request.budget or 0, len(unlabelled[0].scores))
    limits.check("max_budget", asked * len(classes), "labels in a plan", "/budget")
    limits = limits.model_copy(update={"max_budget": max(limits.max_budget // len(classes), 1)})
    planners = {name: _planner(request, classes, name, stopping, limits) for name in shares or ["accuracy"]}
    name, planner = max(planners.items(), key=lambda entry: entry[1].focus)
    stored, items = planner.draw(planner.category.ids.keys(seed))
    items = replace(items, forecast=_of_share(items.forecast, name))
    return [(copied_to(category, stored), _of_class(category, items)) for category in batch.categories]
