"""An undecided gate's next step, in words. Every number in them is one of the answer's fields."""

from collections.abc import Mapping, Sequence

from fhat.operations.advice.drafts import is_verified
from fhat.operations.advice.looks import percent
from fhat.operations.advice.needs import BY_LABELS, Need, Remedy, about, named, span
from fhat.operations.gate.answer import Blocker
from fhat.operations.gate.next_step import NextStep
from fhat.stats.data.batch import Batch
from fhat.stats.types import Basis
from fhat.wire.requests import Over
from fhat.words import option, route

_LACKS: dict[Remedy, str] = {
    "more_items": "more scored items, most likely",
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
    """It names its categories, unless it holds for all the `among` undecided ones."""
    return sentence if len(names) == among else f"In {named(names)}: {sentence}"


def of_blockers(blockers: Sequence[Blocker], step: NextStep) -> list[str]:
    """Which of several categories labels can settle, and what the others need."""
    undecided = [each for each in blockers if each.verdict == "undecided"]
    total = sum(len(each.categories) for each in undecided)

    def sentence(group: Blocker) -> str:
        size, names = len(group.categories), named(group.categories)
        if not group.labels_needed:
            return f"{size} need{'s' * (size == 1)} {_LACKS[group.needs]}: {names}."
        labels = step.budget or group.labels_needed
        return f"Up to {labels:,} labels per category can settle {size} of the {total} undecided: {names}."

    return list(map(sentence, undecided)) if len(undecided) > 1 else []


def _new_plan(step: NextStep, batch: Batch) -> str:
    is_stricter = step.confidence != batch.confidence
    settings = [option("stopping", "fixed")] * (step.stopping == "fixed")
    settings += [option("budget", step.budget)] * bool(step.budget)
    settings += [option("confidence", step.confidence)] * is_stricter
    making = f"a new plan ({route('plan')})" + f" with {' and '.join(settings)}" * bool(settings)
    each = " per category" * (len(batch.categories) > 1)
    if step.stopping == "fixed":
        labelling = (
            f"Give it as large a {option('budget')} as you can afford, label all its items, and ask once"
        )
        if step.budget:
            labelling = f"Label its {step.budget:,} items{each}, and ask once"
    else:
        amount = f"up to {step.budget:,} items{each}" if step.budget else "its items"
        labelling = f"Label {amount} in order, and stop at the first verdict"
    terms = ["at that confidence"] * is_stricter
    terms += [f"with the plan in place of {option('sampling')}"] * bool(batch.sampling)
    return f"{making}. {labelling}." + f" Gate {', '.join(terms)}." * bool(terms)


def _more_labels(step: NextStep, need: Need, batch: Batch) -> str:
    assert batch.plan is not None
    text = "Label on along the queue" if need.done else "Label the plan's items in order"
    if step.budget is None:
        text += ", extending it if it runs out"
    elif len(batch.categories) == 1:
        text += f", up to {need.further(step.budget):,} more"
    else:
        text += f", up to {step.budget:,} per category"
    if any(min(step.budget or 0, sum(each.sizes)) > each.budget for each in batch.plan.categories):
        text += f", extending it with {option('budget', step.budget)} ({route('plan')})"
    return f"{text}, and stop at the first verdict. Asking again adds no risk."


def _instruction(step: NextStep, need: Need, batch: Batch, over: Over) -> str:
    if step.action == "more_labels":
        return _more_labels(step, need, batch)
    then = f"Then gate with {option('confidence', step.confidence)}." * (step.confidence != batch.confidence)
    if need.instruction:
        return f"{need.instruction} {then}".strip()
    if step.action == "more_items":
        amount = f"{step.items:,} items in all" if step.items else "more items"
        if any(each.cluster_size > 1 for each in batch.categories):
            clusters = f"{step.clusters:,} clusters in all" if step.clusters else "more clusters"
            amount = f"the items of {clusters}, since more items of the same ones help little"
        return f"Score {amount}, and make {_new_plan(step, batch)}"
    if step.action in ("better_model", "flagged_items") and len(batch.categories) > 1:
        average = option("over", "macro")
        less = f", or ask less of them: a lower minimum for each, or one for an average, as with {average}"
        ending = then or "Each further try has its own chance of a false pass."
        return f"First mend the categories that no labels can pass{less * (over == 'each')}. {ending}"
    if step.action != "new_plan":
        return then
    if batch.plan and batch.plan.stopping == "anytime":
        return f"A new queue is far cheaper for this question, so make {_new_plan(step, batch)}"
    return f"Make {_new_plan(step, batch)}"


def _risk(step: NextStep, batch: Batch) -> str:
    """Why the next look is stricter, and what keeps to the first error rate."""
    alpha = 1 - batch.confidence
    text = (
        "This gate was one look at the labels, and each look can pass a bad model. With the next, those "
        f"chances add up: to {percent(step.total_risk)} at most, or {percent(2 * alpha)} at the same "
        "confidence. Any earlier looks add theirs."
    )
    if batch.scope == "batch":
        is_done = all(each.fully_labelled for each in batch.categories)
        return text if is_done else f"{text} Labelling every item instead adds no risk."
    if any(each.weights or (each.cluster_size > 1 and each.fully_labelled) for each in batch.categories):
        return text
    if step.stopping == "fixed":
        return f"{text} To avoid that next time, start with a larger budget and ask once."
    anytime = option("stopping", "anytime")
    return f"{text} To avoid that next time, start with a plan with {anytime}, and stay on it."


def of_more_decisions(step: NextStep, batch: Batch) -> str:
    """Return the step for a share of the decisions, which takes more of them and no labels."""
    amount = f"about {step.items:,} items in all" if step.items else "more items"
    then = f" Then gate with {option('confidence', step.confidence)}." * (step.confidence != batch.confidence)
    return f"Send the model's decisions on {amount}. They need no labels.{then}"


def in_words(step: NextStep, needs: Mapping[str, Need], basis: Basis | None, batch: Batch, over: Over) -> str:
    """`needs` are those of the undecided categories, and `basis` is the weakest of their forecasts'."""
    alike = [each for each in needs.values() if each.remedy == step.action]
    dearest = max(
        alike, key=lambda each: each.labels or (each.size and each.size.items) or 0, default=Need(step.action)
    )
    differ = len(set(needs.values())) > 1
    sentences = []
    if dearest.reason and not (
        differ and step.action in (*BY_LABELS, "more_items", "better_model", "flagged_items")
    ):
        whose = [name for name, each in needs.items() if each.reason == dearest.reason]
        sentences.append(said_of(whose, len(needs), dearest.reason))
    if len(batch.categories) > 1 and step.chance_of_pass is not None and is_verified(basis):
        sentences.append(
            f"The chance that labels alone bring the gate to a pass is {about(step.chance_of_pass)}."
        )
    sentences.append(_instruction(step, dearest, batch, over))
    is_one = len(batch.categories) == 1
    if step.stopping == "anytime" and step.budget and dearest.median and dearest.median < step.budget:
        enough = f"{dearest.further(dearest.median):,}{'' if is_one else ' per category'}"
        sentences.append(f"Half the time, {enough} are enough.")
    if step.action == "new_plan" and step.budget and not is_one:
        total = sum(min(step.budget, len(each.scores)) for each in batch.categories)
        sentences.append(f"The whole plan has {total:,} labels, since it judges every category anew.")
    if step.budget and not is_verified(basis):
        low, high = map(dearest.further, dearest.labels_range)
        sentences.append(f"The forecast rests on unverified scores: it may take {span(low, high)}.")
    if step.total_risk > round(1 - batch.confidence, 10):
        sentences.append(_risk(step, batch))
    return " ".join(filter(None, sentences))
