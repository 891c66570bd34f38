"""POST /v1/plan: which items should we label?"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np
from pydantic import GetPydanticSchema

from fhat.operations.advice.drafts import Aim, draft, is_verified, shared
from fhat.operations.advice.needs import about
from fhat.operations.answer import Answer
from fhat.operations.assessment.category import Assessment
from fhat.operations.plan.choice import choice_of
from fhat.operations.plan.planner import CategoryItems, Planner
from fhat.operations.requirements import Goal, goal_of, planned_for, with_limits
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS
from fhat.stats.data.review import as_planned
from fhat.stats.designs import planned
from fhat.stats.metrics.table import OF_DECISIONS, AnyStatistic, is_of_model, statistic_of
from fhat.stats.planning.plan import FORMATS, Plan, sealed
from fhat.stats.planning.runs import runs_for
from fhat.stats.types import LARGEST_WHOLE, Slice, Stopping
from fhat.wire.asked import is_of_ranking
from fhat.wire.batches import read_batch
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.reading import Input
from fhat.wire.requests import PlanRequest
from fhat.wire.stored import AnyPlan
from fhat.wire.work import allows_queue, refuse_excess
from fhat.words import option, say


@dataclass(frozen=True)
class Item:
    """An item to label."""

    id: int | float | str
    categories: tuple[str, ...]
    """The categories that need its label."""


@dataclass(frozen=True, repr=False)
class PlanAnswer(Answer):
    """The items to label, and the plan to send back with their labels."""

    summary: str
    plan: Annotated[Plan, GetPydanticSchema(lambda _, schema_of: schema_of(AnyPlan))]
    categories: tuple[CategoryItems, ...]
    items: tuple[Item, ...]
    """The merged work list. Taken in order, it keeps every category's queue unbroken."""
    input: Input | None = None
    """How the tables were read, if there were any."""


@dataclass(frozen=True)
class _WithAnyPlan(PlanAnswer):
    plan: Any


def decoded(reply: bytes) -> PlanAnswer:
    """Return a service's answer, with its plan in whichever format it has."""
    answer = msgspec.json.decode(reply, type=_WithAnyPlan)
    stored: Any = msgspec.convert(answer.plan, FORMATS[answer.plan["version"] - 1])
    return PlanAnswer(**vars(answer) | {"plan": stored})


def plan(request: PlanRequest, limits: Limits) -> PlanAnswer:
    """Return a new plan, or an earlier one with another budget."""
    choice = choice_of(request, limits) if request.is_choice else None
    batch = as_planned(choice.batch if choice else read_batch(request, limits))
    refuse_excess(request, [batch], limits)
    # No label tells of a share of the decisions. Any plan's tell of the top k, and a fixed one's best.
    has_top_k = any(metric.name not in OF_DECISIONS for metric in batch.model_metrics)
    request = with_limits(request, lambda name: not is_of_model(name))
    requiring = request.has_limits or any(
        category.require or category.at_most for category in batch.categories
    )
    _check(request, batch, requiring)
    earlier = batch.plan
    # A queue splits the error rate of a model's accuracy among its classes, which a fixed plan need not.
    is_average = has_top_k or (
        batch.top_class
        and len(batch.categories) > 2
        and "accuracy" in {**(request.require or {}), **(request.max_drop or {})}
    )
    is_queued = requiring and not (is_average or choice) and allows_queue(request, batch, limits)
    stopping = earlier.stopping if earlier else request.stopping or ("anytime" if is_queued else "fixed")
    prints = [planned.score_fingerprint(category, category.scores) for category in batch.categories]
    seed = sum(int(digest, 16) for digest in prints) % LARGEST_WHOLE if request.seed is None else request.seed
    seed = earlier.seed if earlier else seed
    alpha, unplanned = batch.alpha, replace(batch, plan=None)
    assessments = list(Assessment.of_all(list(map(_unlabelled, batch.categories)), unplanned))
    required = [goal_of(request, category) if requiring else Goal() for category in batch.categories]
    # The candidates' votes may flag several classes of an item, where each candidate flags just one.
    judged = min(choice.candidates, key=lambda own: own.flags_one_class) if choice else batch
    goals: list[Aim] = [
        planned_for(wanted.for_forecasts(partial(_believed, assessment)), assessment.category, judged)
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
        )
        for assessment, goal in zip(assessments, goals, strict=True)
    ]
    drafts = list(map(choice.aimed, drafts)) if choice else drafts
    drafts = drafts if earlier else shared(drafts, request.items_per_label)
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
    limits.check("max_budget", sum(planner.budget for planner in planners), "labels in a plan", "/budget")
    keys = {ids: ids.keys(seed) for ids in {category.ids for category in batch.categories}}
    drawn = [
        planner.draw(keys[planner.category.ids], fingerprint)
        for planner, fingerprint in zip(planners, prints, strict=True)
    ]
    plans = [pair[0] for pair in drawn]
    categories = [pair[1] for pair in drawn]
    work = _merge(batch, categories)
    categories = [_as_sent(*pair) for pair in zip(categories, batch.categories, strict=True)]
    is_strict = batch.confidence > PlanRequest.model_fields["confidence"].default
    stored = sealed(seed, stopping, plans, batch.confidence if is_strict else None)
    return PlanAnswer(_summary(categories, len(work), stopping, batch), stored, tuple(categories), work)


def _budget(asked: int | None, earlier: Plan | None, category: Category) -> int | None:
    """Return the budget to ask of a category. One that extends some categories takes no items from others."""
    if asked and earlier and asked >= min(planned.budget for planned in earlier.categories):
        return max(asked, earlier.by_name[category.name].budget)
    return asked


def _as_sent(items: CategoryItems, category: Category) -> CategoryItems:
    """Return the items with positions that also count the rows which were left out."""
    return replace(items, indices=tuple(category.as_sent(np.array(items.indices, np.int64)).tolist()))


def _unlabelled(category: Category) -> Category:
    return replace(category, labels=NO_LABELS) if len(category.labels) else category


def _believed(assessment: Assessment, statistic: AnyStatistic, slice: Slice) -> float | None:
    best = assessment.within(slice).best
    return best.value(statistic) if best else None


def _target(request: PlanRequest, category: Category) -> AnyStatistic:
    metric = request.metric(request.target or "f1")
    baseline = category.baseline_scores if is_of_ranking(metric) else category.baseline
    return statistic_of(metric, paired=baseline is not None and metric.better != 0)


def _check(request: PlanRequest, batch: Batch, requiring: bool) -> None:
    if request.target and requiring:
        raise InputError("/target", say("target_and_require"))
    for category in batch.categories:
        if category.counts is not None:
            raise InputError(category.at + "/counts", say("plan_and_counts"))
        if category.ids.sent is None and len(category.scores) != len(batch.categories[0].scores):
            raise InputError(
                category.at + "/ids",
                say("ids_needed"),
            )
    for field in ("seed", "stopping") if batch.plan else ():
        if getattr(request, field) not in (None, getattr(batch.plan, field)):
            raise InputError("/" + field, say("plan_keeps", field=field))


def _merge(batch: Batch, categories: list[CategoryItems]) -> tuple[Item, ...]:
    """Return one work list, with each item at the earliest share of a category's list that needs it."""
    found: dict[int, tuple[float, int | float | str, list[str]]] = {}
    for category, listed in zip(batch.categories, categories, strict=True):
        ids = category.ids
        index = np.array(listed.indices, np.int64)
        for at, (code, name) in enumerate(zip(ids.codes[index].tolist(), ids.take(index), strict=True)):
            due, _, names = found.get(code, (1.0, name, []))
            names.append(listed.name)
            found[code] = (min(due, at / len(index)), name, names)
    return tuple(
        Item(name, tuple(names)) for _, name, names in sorted(found.values(), key=lambda entry: entry[0])
    )


def _summary(categories: list[CategoryItems], items: int, stopping: Stopping, batch: Batch) -> str:
    over = f" for {len(categories)} categories" if len(categories) > 1 else ""
    text = f"Label these {items:,} items{over}, all of them, and then ask once."
    if stopping == "anytime":
        text = (
            f"Label up to {items:,} items{over}, in order. Ask the gate as often as you like, and stop at a "
            "verdict."
        )
    if batch.confidence != PlanRequest().confidence:
        text += f" Send {option('confidence', batch.confidence)} with the labels too."
    if any(len(category.labels) for category in batch.categories):
        return f"{text} The forecast leaves out the labels that you have, so go by the gate's."
    if small := [
        n.message for category in categories for n in category.notices if n.code == "slices_too_small"
    ]:
        return f"{text} {small[0]}"
    dear = [
        (category.name, n.message)
        for category in categories
        for n in category.notices
        if n.code == "out_of_reach"
    ]
    if dear:
        where = f" in {len(dear)} of them. In {dear[0][0]!r}:" if over else "."
        return f"{text} The requirement is out of a reasonable budget's reach{where} {dear[0][1]}"
    forecasts = [category.forecast for category in categories]
    chances = [forecast.chance_of_verdict for forecast in forecasts if forecast.chance_of_verdict is not None]
    if not chances or any(forecast.basis is None for forecast in forecasts):
        return text  # Bare margins give only a guess.
    ranges = [forecast.chance_of_verdict_range for forecast in forecasts if forecast.chance_of_verdict_range]
    chance = f"{about(float(np.mean(chances)))}{' per category' if over else ''}"
    if all(is_verified(forecast.basis) for forecast in forecasts):
        text += f" The chance of a verdict is {chance}."
    else:
        low, high = np.mean(ranges, axis=0)
        text += f" Going by the scores, which nothing has verified, the chance of a verdict is {chance}."
        text += f" It may be anywhere from {low:.0%} to {high:.0%}." * (f"{low:.0%}" != f"{high:.0%}")
    failing = any(notice.code == "likely_to_fail" for category in categories for notice in category.notices)
    return text + " The scores suggest a fail." * failing
