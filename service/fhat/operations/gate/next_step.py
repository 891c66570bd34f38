"""The one step that brings an undecided gate nearest to a verdict, and what it risks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fhat.operations.advice import needs
from fhat.operations.advice.drafts import forecast_basis, is_verified
from fhat.operations.advice.larger_set import size_of
from fhat.operations.advice.needs import BY_LABELS, Need, Remedy
from fhat.operations.gate.labelling_options import GateState, Labelling, along_the_queue, new_plan
from fhat.stats.requirement import Requirement
from fhat.stats.types import Stopping

_STRICTER = 5
"""Each further look gets a fifth of the last one's error rate. So all of them, until `_STRICTEST` is reached,
risk under 1.25 times the first's, and a bound at 99% is only 1.4 times as far out as one at 95%."""
_STRICTEST = 0.9999
"""The highest `confidence` that a request may have."""
_WORTH_A_NEW_PLAN = 3
"""A queue is given up only for a plan that takes this many times fewer labels, since that adds risk."""
_MOST_URGENT_FIRST: tuple[Remedy, ...] = (
    "options",
    "sampling",
    "item_rows",
    "missing_labels",
    "more_labels",
    "new_plan",
    "flagged_items",
    "better_model",
    "more_items",
)


@dataclass(frozen=True)
class NextStep:
    """What the summary advises, for programs."""

    action: Remedy
    """`new_plan`: ask /v1/plan with this `stopping`, `budget` and `confidence`, and gate with the plan in
    place of `sampling`. `more_labels`: go on along the queue, extended to `budget`.
    `missing_labels`: answer the drawn items that have no label.
    `more_items`: score `items` in all, and then plan or, without a `stopping`, label them all.
    `sampling`: say how the labels were drawn. `options`: say how the input is meant, as its notice asks.
    `item_rows`: send a row per item. `flagged_items`, `better_model`: change the threshold, or the model.
    """
    confidence: float
    """For the plan, and for every later gate on it. It is stricter where that will be a further look."""
    total_risk: float
    """The chance of a false pass, at most, over this look and the next. Earlier looks add theirs."""
    stopping: Stopping | None = None
    budget: int | None = None
    """Labels per category, from the plan's start, for a verdict four times in five, if any will do. Failing
    that, a fixed plan gets those for its best chance."""
    items: int | None = None
    chance_of_pass: float | None = None
    """That labels on this batch, however many, bring the gate to a pass."""
    clusters: int | None = None
    """With `more_items`: the clusters that the items must come from, in all."""
    negatives: int | None = None
    """With `positives`: those that a set drawn by class needs, in all."""
    positives: int | None = None
    advice: str = ""
    """The same in words, as it ends `summary`."""


def _better(queue: Labelling, new: Labelling) -> Labelling:
    """Return the queue, unless a new plan settles more categories or takes far fewer labels."""
    settled, labels = queue.cost()
    newly_settled, new_labels = new.cost()
    cheaper = newly_settled == settled and _WORTH_A_NEW_PLAN * new_labels < labels
    return new if newly_settled > settled or cheaper else queue


def _beyond_labels(state: GateState, new: Labelling, at: int) -> Need:
    analysis, requirements = new.unskipped.analyses[at], state.waits_for(at)
    if analysis and requirements:
        category, batch = state.assessments[at].category, state.assessments[at].batch
        decided = category.items / batch.with_band(category).items
        return needs.beyond_labels(
            analysis, requirements, state.most_labels, batch.is_test_set(category), decided
        )
    reason = "Labels on this batch are unlikely to decide. Score and label more items, or improve the model."
    return Need("more_items", reason=reason)


def _or_leave_out(state: GateState, need: Need) -> Need:
    """Add to the need a way to leave out small slices, if only they hold a gate of one category back."""
    if len(state.checks) > 1 or need.remedy != "more_items":
        return need
    undecided = [asked for asked, check in state.checks[0].items() if check.verdict == "undecided"]
    slices = [asked.slice for asked in undecided if isinstance(asked, Requirement) and asked.slice]
    if not slices or len(slices) < len(undecided):
        return need
    category = state.assessments[0].category
    sizes = category.sent_slice_sizes or category.slice_sizes
    return replace(need, otherwise=needs.or_leave_out(sizes, slices).strip())


def _is_verified(state: GateState) -> bool:
    return all(is_verified(forecast_basis(assessment)) for assessment in state.assessments)


def _action(state: GateState, labelling: Labelling, remedies: Sequence[Remedy]) -> Remedy:
    """Return the most urgent remedy. Labels are none if they settle some categories but hardly the gate."""
    others = [remedy for remedy in remedies if remedy not in BY_LABELS]
    if state.wanted and "more_items" in others:  # The gate may pass without the weakest categories.
        others = [remedy for remedy in others if remedy not in ("flagged_items", "better_model")]
    in_vain = _is_verified(state) and sum(labelling.chances(state.most_labels)) < needs.WORTH_LABELLING
    return min(others if others and (in_vain or state.undefined) else remedies, key=_MOST_URGENT_FIRST.index)


def _with_size(step: NextStep, state: GateState, found: Sequence[Need | None]) -> NextStep:
    """Return the step with the size for the category that needs most items, if each has a number."""
    pairs = zip(found, state.assessments, strict=True)
    wanting = [
        (need, assessment.category) for need, assessment in pairs if need and need.remedy == step.action
    ]
    if any(need.instruction for need, _ in wanting):
        step = replace(step, stopping=None)
    if not wanting or not all(need.items for need, _ in wanting):
        return step
    need, category = max(wanting, key=lambda pair: pair[0].items or 0)
    if need.size:
        return replace(step, **vars(need.size))
    category = state.assessments[0].batch.with_band(category)
    clusters = size_of(category, [(need.items or 0) / category.items]).clusters
    return replace(step, items=need.items, clusters=clusters)


def advise(state: GateState) -> tuple[NextStep, list[Need | None]]:
    """Return the next step, and each undecided category's need."""
    batch = state.assessments[0].batch
    alpha = 1 - batch.confidence
    stricter = min(round(1 - alpha / _STRICTER, 4), _STRICTEST) if state.looked else batch.confidence
    # An average's queues cost about half as much again as a fixed plan, and its forecast is steadier.
    stopping: Stopping = "fixed" if state.pooled or batch.has_top_k else "anytime"
    labelling = new = new_plan(state, stricter, stopping)
    if batch.plan and batch.plan.stopping == "anytime":
        queue = along_the_queue(state)
        labelling = _better(queue, new) if state.looked else queue
    found = [
        _or_leave_out(state, need or _beyond_labels(state, new, at)) if state.is_open(at) else None
        for at, need in enumerate(labelling.needs)
    ]
    action = _action(state, labelling, [need.remedy for need in found if need])

    step = NextStep(action, batch.confidence, round(alpha, 10))
    if state.looked and action in ("new_plan", "more_items", "item_rows", "flagged_items"):
        step = NextStep(action, stricter, round(alpha + 1 - stricter, 10))
    if action in BY_LABELS:
        stopping = "anytime" if action == "more_labels" else stopping
        budget = labelling.budget()
        if budget is None and stopping == "fixed" and _is_verified(state):  # It cannot be extended for free.
            budget = labelling.budget_for_best_chance()
        step = replace(step, stopping=stopping, budget=budget)
    if action == "more_items":
        step = _with_size(replace(step, stopping=stopping), state, found)
    is_open = action in (*BY_LABELS, "more_items", "better_model", "flagged_items")
    if is_open and state.is_all_forecast and any(labelling.powers):
        step = replace(step, chance_of_pass=labelling.chances(state.most_labels)[0])
    return step, found
