"""An undecided gate's next step, in words. Every number in them is one of the answer's fields."""

from collections.abc import Mapping, Sequence

from fhat.operations.advice.drafts import is_verified
from fhat.operations.advice.looks import percent
from fhat.operations.advice.needs import BY_LABELS, WORTH_LABELLING, Need, Remedy, about, named, span
from fhat.operations.gate.answer import Blocker
from fhat.operations.gate.next_step import NextStep
from fhat.stats.data.batch import Batch
from fhat.stats.types import Basis, Slice
from fhat.wire.requests import GateRequest, Over
from fhat.words import option, route

_OF_AMOUNTS = (*BY_LABELS, "more_items")
"""The steps that come with a number, where one can be forecast."""
_USUAL_CONFIDENCE = GateRequest.model_fields["confidence"].default
_WORTH_A_TRY = 0.2
"""A smaller chance that the batch in hand will do is not worth its labels, or a look's error rate."""
_LACKS: dict[Remedy, str] = {
    "more_items": "more items, most likely",
    "better_model": "a better model",
    "flagged_items": "flagged items, by a lower threshold",
    "missing_labels": "labels for the drawn items that have none",
    "new_plan": "labels, and perhaps more scored items",
    "more_labels": "more labels, and perhaps more scored items",
    "options": "an option that says how the input is meant",
    "sampling": "a declaration of how the labels were drawn",
    "item_rows": "a row per item",
}


def said_of(names: Sequence[str], among: int, sentence: str) -> str:
    """Return the sentence led by its categories' names, unless it holds for all `among` undecided ones."""
    return sentence if len(names) == among else f"In {named(names)}: {sentence}"


def of_blockers(blockers: Sequence[Blocker], step: NextStep) -> list[str]:
    """Return sentences on which of several categories labels can settle, and what the others need."""
    undecided = [blocker for blocker in blockers if blocker.verdict == "undecided"]
    total = sum(len(blocker.categories) for blocker in undecided)

    def sentence(group: Blocker) -> str:
        size = len(group.categories)
        names = named(group.categories)
        if not group.labels_needed:
            return f"{size} need{'s' * (size == 1)} {_LACKS[group.needs]}: {names}."
        labels = step.budget or group.labels_needed
        return f"Up to {labels:,} labels per category can settle {size} of the {total} undecided: {names}."

    return list(map(sentence, undecided)) if len(undecided) > 1 else []


def _new_plan(step: NextStep, batch: Batch) -> str:
    """Return the plan to make and how to label it, as the object of a sentence."""
    settings = [option("stopping", "fixed")] if step.stopping == "fixed" else []
    if step.budget:
        settings.append(option("budget", step.budget))
    if step.confidence != batch.confidence:
        settings.append(option("confidence", step.confidence))
    making = f"a plan ({route('plan')})" + (f" with {' and '.join(settings)}" if settings else "")
    if step.budget and len(batch.categories) > 1:
        total = sum(min(step.budget, len(category.scores)) for category in batch.categories)
        if batch.top_class:  # An item's label serves every class.
            total = min(total, len(batch.top_class.scores))
        making += f", for {total:,} labels in all"
    if batch.sampling:
        making += f", in place of {option('sampling')}"
    if step.stopping != "fixed":
        return f"{making}. Label its items in order, until there is a verdict."
    size = "" if step.budget else ", as large as you can afford"
    return f"{making}{size}. Label it all, and ask once."


def _more_labels(step: NextStep, need: Need, batch: Batch) -> str:
    assert batch.plan is not None
    text = "Go on labelling the plan's items in order" if need.done else "Label the plan's items in order"
    if step.budget is None:
        text += ", extending it if it runs out"
    elif len(batch.categories) == 1:
        text += f", up to {need.further(step.budget):,} more"
    else:
        text += f", up to {need.further(step.budget):,} more per category"
    if any(min(step.budget or 0, sum(planned.sizes)) > planned.budget for planned in batch.plan.categories):
        text += f", extending it with {option('budget', step.budget)} ({route('plan')})"
    return f"{text}, until there is a verdict. Asking again adds no risk."


def _then_gate(step: NextStep, batch: Batch) -> str:
    if step.confidence == batch.confidence:
        return ""
    return f"Then gate with {option('confidence', step.confidence)}."


def _instruction(step: NextStep, need: Need, batch: Batch, over: Over) -> str:
    if step.action == "more_labels":
        return _more_labels(step, need, batch)
    then = _then_gate(step, batch)
    if need.instruction:
        return f"{need.instruction} {then}".strip()
    if step.action == "more_items":
        amount = f"{step.items:,} items in all" if step.items else "more items"
        if any(category.cluster_size > 1 for category in batch.categories):
            clusters = f"{step.clusters:,} clusters in all" if step.clusters else "more clusters"
            amount = f"the items of {clusters}"
        return f"Score {amount}, and make {_new_plan(step, batch)}"
    if step.action in ("better_model", "flagged_items") and len(batch.categories) > 1:
        average = option("over", "macro")
        less = f", lower their minimums, or gate an average with {average}" if over == "each" else ""
        return f"Improve the categories that no labels can pass{less}. {then}".strip()
    if step.action != "new_plan":
        return then
    if batch.plan and batch.plan.stopping == "anytime":
        return f"Starting anew takes far fewer labels, so make {_new_plan(step, batch)}"
    return f"Make {_new_plan(step, batch)}"


def _risk(step: NextStep, batch: Batch) -> str:
    """Return why the next try is stricter, if it is. The notice `one_look` has the rest."""
    if step.total_risk <= round(1 - batch.confidence, 10):
        return ""
    risk = f"risk a wrong pass at most {percent(step.total_risk)} of the time"
    if batch.confidence > _USUAL_CONFIDENCE:  # It may have been advised after an earlier try.
        return f"This try and the next {risk}, beside any earlier ones."
    return f"Both tries together then {risk}."


def of_more_decisions(step: NextStep, batch: Batch) -> str:
    """Return the step for a share of the decisions, which takes more of them and no labels."""
    amount = f"about {step.items:,} items in all" if step.items else "more items"
    return f"Send the model's decisions on {amount}. They need no labels. {_then_gate(step, batch)}".strip()


def of_ignored_items(step: NextStep, batch: Batch) -> str:
    """Return the step for a share of the decisions, where a sample must show the items to ignore."""
    return (
        f"That share leaves out the items with {option('ignore_label')}, which only labels can find. "
        "Score and "
        f"label more items, also in any review band. {_then_gate(step, batch)}"
    ).strip()


def of_missing_categories(names: Sequence[str], slice: Slice) -> str:
    """Return the step for a macro average on a slice in which these categories have no item."""
    return (
        f"No item of {named(names)} is in {slice}, so a macro average cannot pass there. "
        f"Add such items or, if there are none, gate with {option('over', 'each')} or "
        f"{option('over', 'micro')}."
    )


def _reason(step: NextStep, dearest: Need, needs: Mapping[str, Need]) -> str:
    """Return why the step has no number. Where the categories differ, their own reasons say it better."""
    has_number = dearest.labels or step.items
    differ = len(set(needs.values())) > 1
    if not dearest.reason or (has_number and step.action in _OF_AMOUNTS):
        return ""
    if differ and step.action in (*_OF_AMOUNTS, "better_model", "flagged_items"):
        return ""
    whose = [name for name, need in needs.items() if need.reason == dearest.reason]
    return said_of(whose, len(needs), dearest.reason)


def in_words(step: NextStep, needs: Mapping[str, Need], basis: Basis | None, batch: Batch, over: Over) -> str:
    """Return the step as advice in words, with its number.

    `needs` are those of the undecided categories, and `basis` is the weakest of their forecasts'.
    """
    alike = [need for need in needs.values() if need.remedy == step.action]
    dearest = max(
        alike,
        key=lambda need: need.labels or (need.size and need.size.items) or need.items or 0,
        default=Need(step.action),
    )
    sentences = [_reason(step, dearest, needs), _instruction(step, dearest, batch, over), _risk(step, batch)]
    if step.budget and not is_verified(basis):
        low, high = map(dearest.further, dearest.labels_range)
        sentences.append(f"The scores are unverified, so it may take {span(low, high)}.")
    chance = step.chance_of_pass if step.action in BY_LABELS and is_verified(basis) else None
    if chance is not None and chance < WORTH_LABELLING and len(batch.categories) > 1:
        sentences.append(f"The chance of a pass is {about(chance)}.")
    may_do = is_verified(basis) and (step.chance_of_pass or 0) >= _WORTH_A_TRY
    if step.action == "more_items" and may_do and not all(own.fully_labelled for own in batch.categories):
        sentences.append(
            f"Labelling just this batch passes with a chance of {about(step.chance_of_pass or 0)}."
        )
    if dearest.otherwise and len(needs) == 1:
        sentences.append(dearest.otherwise)
    return " ".join(filter(None, sentences))
