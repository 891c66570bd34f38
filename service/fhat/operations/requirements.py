"""A request's limits, as the goal of each category or of an average."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.metrics.table import (
    HEADLINE,
    OF_DECISIONS,
    REVIEW_RATE,
    AnyStatistic,
    is_of_model,
    statistic_of,
)
from fhat.stats.requirement import Gap, Requirement
from fhat.stats.types import MetricName, Side, Slice
from fhat.wire.errors import InputError
from fhat.wire.requests import LIMIT_FIELDS, Over, RequiringRequest, limited_metrics
from fhat.words import say

Requiring = TypeVar("Requiring", bound=RequiringRequest)
_Limit = TypeVar("_Limit", Requirement, Gap)


@dataclass(frozen=True)
class Goal:
    """All that one category, or an average, is checked against."""

    requirements: tuple[Requirement, ...] = ()
    """The requirements on all the items, followed by those on slices."""
    gaps: tuple[Gap, ...] = ()
    waived: tuple[Requirement, ...] = ()
    """What the slices under `min_slice_items` would have had to meet."""

    def __len__(self) -> int:
        return len(self.requirements) + len(self.gaps)

    @property
    def limits(self) -> list[Requirement | Gap]:
        """All that is checked."""
        return [*self.requirements, *self.gaps]

    @property
    def statistics(self) -> list[AnyStatistic]:
        """The statistics that have a limit."""
        return [asked.statistic for asked in self.limits]

    def only(self, is_kept: Callable[[str], bool]) -> "Goal":
        """Return the checks of the metrics that are kept."""

        def kept(limits: tuple[_Limit, ...]) -> tuple[_Limit, ...]:
            return tuple(asked for asked in limits if is_kept(asked.statistic.metric.name))

        return Goal(kept(self.requirements), kept(self.gaps), kept(self.waived))

    def with_those_of(self, other: "Goal") -> "Goal":
        """Return the goal that has the other's checks too."""
        return Goal(
            self.requirements + other.requirements, self.gaps + other.gaps, self.waived + other.waived
        )

    def for_forecasts(self, value: Callable[[AnyStatistic, Slice], float | None]) -> list[Requirement]:
        """Return the requirements, with each gap as limits on its slices around their believed `value`."""
        found = list(self.requirements)
        for gap in self.gaps:
            values = (value(gap.statistic, slice) for slice in gap.slices)
            found += gap.around([believed for believed in values if believed is not None])
        return found


def _statistic(request: RequiringRequest, name: MetricName, paired: bool = False) -> AnyStatistic:
    return statistic_of(request.metric(name), paired)


def _limits(
    request: RequiringRequest, minimums: Mapping[str, float] | None, maximums: Mapping[str, float] | None
) -> list[Requirement]:
    by_sign: dict[Side, Mapping[str, float]] = {1: minimums or {}, -1: maximums or {}}
    return [
        Requirement(_statistic(request, name), limit, sign)
        for sign, limits in by_sign.items()
        for name, limit in limits.items()
    ]


def _drops(request: RequiringRequest) -> list[Requirement]:
    """Return the requirements of `max_drop`. A drop is a rise where lower is better."""
    found = []
    for name, drop in (request.max_drop or {}).items():
        statistic = _statistic(request, name, paired=True)
        sign: Side = 1 if statistic.metric.better > 0 else -1
        found.append(Requirement(statistic, 0.0 - sign * drop, sign))
    return found


def _goal(
    request: RequiringRequest, whole: list[Requirement], sizes: Mapping[Slice, float], is_main: bool
) -> Goal:
    """Return the goal of the requirements on all the items, and of those on slices of these sizes.

    The request's own limits on slices belong to the main goal: the average's, if there is one.
    """
    gated = [slice for slice, size in sizes.items() if size >= request.min_slice_items]
    of_slices = whole
    if request.slice_require is not None or request.slice_at_most is not None:
        of_slices = _limits(request, request.slice_require, request.slice_at_most) if is_main else []
    columns: dict[str, list[Slice]] = defaultdict(list)
    for slice in gated:
        columns[slice.by].append(slice)
    gaps = (
        Gap(_statistic(request, name), limit, tuple(slices))
        for name, limit in (request.max_gap or {}).items()
        for slices in columns.values()
        if is_main and len(slices) > 1
    )
    small = [slice for slice, size in sizes.items() if size < request.min_slice_items]
    required, waived = (
        [replace(asked, slice=slice) for slice in slices for asked in of_slices] for slices in (gated, small)
    )
    return Goal((*whole, *required), tuple(gaps), tuple(waived))


def _require_any(goal: Goal, request: RequiringRequest, at: str, missing: str = "no_requirement") -> Goal:
    """Return the goal, or raise `InputError` where a request would pass for want of anything to check."""
    if request.max_gap and not goal.gaps:
        raise InputError("/max_gap", say("no_gap"))
    if not goal and (request.slice_require or request.slice_at_most):
        raise InputError("/min_slice_items", say("no_slice_gated"))
    if not goal:
        raise InputError(at + "/require", say(missing))
    return goal


def _as_sent(sizes: Mapping[Slice, float], sent: Mapping[Slice, float] | None) -> Mapping[Slice, float]:
    """Return the slices' sizes with their items in review, so that no band makes a slice too small to gate.

    A slice whose items all go to people has no size here, since the model decides nothing in it.
    """
    return {slice: sent[slice] for slice in sizes} if sent else sizes


def inherited_goal(request: RequiringRequest, category: Category) -> Goal:
    """Return the goal of the category's own limits, of the request's where it has none, and of the drops."""
    limits = _limits(request, category.require or request.require, category.at_most or request.at_most)
    return _goal(request, limits + _drops(request), _sizes_in(category), True)


def goal_of(request: RequiringRequest, category: Category) -> Goal:
    """Return the category's `inherited_goal`, or raise `InputError` if that leaves something unchecked."""
    at = category.at if category.at.startswith("/categories") else ""
    return _require_any(inherited_goal(request, category), request, at)


def _own_goal(request: RequiringRequest, category: Category) -> Goal:
    return _goal(request, _limits(request, category.require, category.at_most), _sizes_in(category), False)


def _sizes_in(category: Category) -> Mapping[Slice, float]:
    return _as_sent(category.slice_sizes, category.sent_slice_sizes)


def with_limits(request: Requiring, is_kept: Callable[[str], bool]) -> Requiring:
    """Return the request with only its limits on the metrics that are kept."""
    changes = {}
    for field in LIMIT_FIELDS:
        if sent := getattr(request, field):
            kept = {name: limit for name, limit in sent.items() if is_kept(name)}
            changes[field] = kept if kept or field.startswith("slice") else None
    return request.model_copy(update=changes)


def needs_labels(name: str) -> bool:
    """Tell whether labels bear on this metric. They say nothing of a share of the decisions."""
    return name not in OF_DECISIONS


def _is_shared(batch: Batch, name: str) -> bool:
    """Tell whether this metric is asked of the model as a whole, whatever `over` says."""
    if name != "accuracy":
        return is_of_model(name)
    return batch.top_class is not None and (len(batch.categories) > 2 or not batch.flags_one_class)


def shares_of_right_items(request: RequiringRequest, batch: Batch) -> list[str]:
    """Return the metrics with limits that need labels, if one sample for all the classes serves them best.

    It does if all are a multiclass model's accuracy, or that of its top k. A baseline or a judge picks out
    items of each class.
    """
    names = [name for name in dict.fromkeys(limited_metrics(request)) if needs_labels(name)]
    is_by_class = any(
        category.require or category.at_most or category.judge is not None for category in batch.categories
    )
    if is_by_class or request.max_drop:
        return []
    return names if all(_is_shared(batch, name) for name in names) else []


def on_top_class(asked: _Limit) -> _Limit:
    """Return a limit on a share of right items, as one on the accuracy of the question on the top class."""
    return replace(asked, statistic=HEADLINE["accuracy"])


def goals_of(request: RequiringRequest, batch: Batch) -> tuple[Over, Goal, list[Goal]]:
    """Return how the categories are averaged, the goal of that average, and the goal of each category.

    Some metrics are asked of the model as a whole, also where the others are asked of each category. So is a
    multiclass model's accuracy, unless it is the same as that of both its classes.
    """
    is_shared = partial(_is_shared, batch)
    is_averaged = request.over != "each"
    of_model = request if is_averaged else with_limits(request, is_shared)
    if not (is_averaged or of_model.has_limits):
        return "each", Goal(), [goal_of(request, category) for category in batch.categories]
    rest = with_limits(request, lambda name: not is_shared(name))
    goal = goal_of if rest.has_limits and not is_averaged else _own_goal
    of_categories = [goal(rest, category) for category in batch.categories]
    return request.over if is_averaged else "micro", _shared_goal(of_model, batch), of_categories


def planned_goal(request: RequiringRequest, category: Category, batch: Batch) -> Goal:
    """Return what a category's labels must serve. Its own limits replace the request's, but no average's."""
    request = with_limits(request, needs_labels)
    goal = inherited_goal(request, category)
    if not (category.require or category.at_most):
        return goal
    of_average = with_limits(request, partial(_is_shared, batch)) if request.over == "each" else request
    shared = inherited_goal(of_average, replace(category, require={}, at_most={}))
    return replace(goal, requirements=tuple(dict.fromkeys(goal.requirements + shared.requirements)))


def planned_for(requirements: list[Requirement], category: Category, batch: Batch) -> list[Requirement]:
    """Return what a plan for one class must show, if these are asked of the model."""
    if len(batch.categories) <= 2 or "accuracy" in category.require:
        return requirements
    return [replace(asked, statistic=batch.as_average(asked.statistic, "micro")[0]) for asked in requirements]


def _shared_goal(request: RequiringRequest, batch: Batch) -> Goal:
    """Return the goal of the request's limits, for an average of all the categories."""
    whole = _limits(request, request.require, request.at_most) + _drops(request)
    sent = batch.review.whole.slice_sizes if batch.review else None
    goal = _goal(request, whole, _as_sent(batch.slice_sizes, sent), True)
    if batch.review:  # Here a slice counts with its items in the band, which may be all of them.
        of_all = _goal(request, whole, batch.review.whole.slice_sizes, True).only(REVIEW_RATE.name.__eq__)
        others = goal.only(REVIEW_RATE.name.__ne__)
        goal = Goal(others.requirements + of_all.requirements, others.gaps + of_all.gaps, goal.waived)
    return _require_any(goal, request, "", "no_requirement.average")
