"""POST /v1/plan: which items should we label?"""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
import numpy as np
from pydantic import GetPydanticSchema

from fhat.operations.advice.drafts import is_verified
from fhat.operations.advice.needs import about
from fhat.operations.answer import Answer
from fhat.operations.assessment.top_class import samples_top_class
from fhat.operations.plan.averaged import Averaged
from fhat.operations.plan.choice import choice_of
from fhat.operations.plan.one_sample import for_any_band, one_sample
from fhat.operations.plan.planner import CategoryItems
from fhat.operations.plan.planners import planners_of
from fhat.operations.requirements import needs_labels, planned_goal, shares_of_right_items, with_limits
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.review import as_planned
from fhat.stats.designs import planned
from fhat.stats.metrics.table import is_of_model
from fhat.stats.planning.plan import FORMATS, Plan, sealed
from fhat.stats.types import LARGEST_WHOLE, Stopping
from fhat.wire.allowances import allows_queue, refuse_excess
from fhat.wire.batches import read_batch
from fhat.wire.errors import InputError, TooLarge
from fhat.wire.limits import Limits
from fhat.wire.reading import Input
from fhat.wire.requests import PlanRequest
from fhat.wire.stored import AnyPlan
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
    # Candidates differ class by class, but beside a band nobody knows yet which items they will decide.
    is_comparison = choice and len(choice.candidates) > 1 and not choice.has_band
    shares = [] if is_comparison else shares_of_right_items(request, batch)
    is_one_sample = samples_top_class(batch) if batch.plan else bool(shares)
    of_labels = with_limits(request, needs_labels)
    requiring = of_labels.has_limits or any(own.require or own.at_most for own in batch.categories)
    _check(request, batch, requiring)
    average = Averaged.of(request, batch) if requiring and not is_one_sample else None
    # The top k of several queues are read only at checkpoints, which costs more labels than a fixed plan.
    is_queued = not choice and (is_one_sample or (requiring and not batch.has_top_k))
    if request.stopping == "anytime" and not batch.plan and not allows_queue(request, batch, limits):
        raise TooLarge("/stopping", say("too_much_work.queue"))
    stopping = request.stopping or (
        "anytime" if is_queued and allows_queue(request, batch, limits) else "fixed"
    )
    stopping = batch.plan.stopping if batch.plan else stopping
    seed = _seed(request, batch)
    if is_one_sample and choice and choice.has_band:
        drawn = one_sample(for_any_band(request), batch, [], stopping, seed, limits)
    elif is_one_sample:
        drawn = one_sample(request, batch, shares, stopping, seed, limits)
    else:
        goals = [planned_goal(request, category, batch) for category in batch.categories]
        if choice:  # Each candidate has its own top k, which the batch of their votes does not show.
            goals = [goal.only(lambda name: not is_of_model(name)) for goal in goals]
        planners = planners_of(request, batch, goals, stopping, limits, choice, None if choice else average)
        keys = {ids: ids.keys(seed) for ids in {category.ids for category in batch.categories}}
        drawn = [planner.draw(keys[planner.category.ids]) for planner in planners]
    plans = [pair[0] for pair in drawn]
    categories = [pair[1] for pair in drawn]
    work = _merge(batch, categories)
    has_one_forecast = (
        len(categories) == 1 or is_one_sample or (average and not choice and not any(average.own))
    )
    usual = _usual_items(batch, categories) if has_one_forecast and stopping == "anytime" else None
    categories = [_as_sent(*pair) for pair in zip(categories, batch.categories, strict=True)]
    is_strict = batch.confidence > PlanRequest.model_fields["confidence"].default
    confidence = batch.confidence if is_strict else None
    stored = sealed(seed, stopping, plans, confidence, batch.categories[0].spread_over)
    summary = _summary(categories[:1] if has_one_forecast else categories, len(work), usual, stopping, batch)
    return PlanAnswer(summary, stored, tuple(categories), work)


def _seed(request: PlanRequest, batch: Batch) -> int:
    """Return the earlier plan's seed, or the caller's, or else one that the scores give."""
    if batch.plan:
        return batch.plan.seed
    if request.seed is not None:
        return request.seed
    prints = (planned.score_fingerprint(category, category.scores) for category in batch.categories)
    return sum(int(digest, 16) for digest in prints) % LARGEST_WHOLE


def _as_sent(items: CategoryItems, category: Category) -> CategoryItems:
    """Return the items with positions that also count the rows which were left out."""
    return replace(items, indices=tuple(category.as_sent(np.array(items.indices, np.int64)).tolist()))


def _check(request: PlanRequest, batch: Batch, requiring: bool) -> None:
    if request.target and requiring:
        raise InputError("/target", say("target_and_require"))
    for doubt in batch.categories[0].doubts:
        if doubt.notice.code == "not_multiclass" and not batch.plan:
            raise InputError("/task", say("task_needed", doubt=doubt.notice.message))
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
    """Return one work list, with each item at its earliest place in any category's list.

    So all categories advance at one pace. Budgets would be a poor guide: they allow for wrong scores, and are
    small where no verdict is in sight, so the hardest category would often come last.
    """
    found: dict[int, tuple[int, int | float | str, list[str]]] = {}
    for category, listed in zip(batch.categories, categories, strict=True):
        ids = category.ids
        index = np.array(listed.indices, np.int64)
        for at, (code, name) in enumerate(zip(ids.codes[index].tolist(), ids.take(index), strict=True)):
            due, _, names = found.get(code, (at, name, []))
            names.append(listed.name)
            found[code] = (min(due, at), name, names)
    return tuple(
        Item(name, tuple(names)) for _, name, names in sorted(found.values(), key=lambda entry: entry[0])
    )


def _usual_items(batch: Batch, categories: list[CategoryItems]) -> int | None:
    """Return the items within which queues that share one forecast have a verdict half the time."""
    if (median := categories[0].forecast.labels_needed_median) is None:
        return None
    return len(_merge(batch, [replace(listed, indices=listed.indices[:median]) for listed in categories]))


def _summary(
    categories: list[CategoryItems], items: int, usual: int | None, stopping: Stopping, batch: Batch
) -> str:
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
    if usual and usual < items:
        text += f" Half the time, the first {usual:,} items are enough."
    failing = any(notice.code == "likely_to_fail" for category in categories for notice in category.notices)
    return text + " The scores suggest a fail." * failing
