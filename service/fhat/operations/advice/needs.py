"""What an undecided category needs: a number of labels, or else something that labels cannot give."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from fhat.operations.advice import larger_set
from fhat.operations.advice.drafts import is_verified
from fhat.operations.assessment.category import Assessment
from fhat.stats.data.category import Category
from fhat.stats.data.review import as_planned
from fhat.stats.designs.sample import Crosstab
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.planning.power import POWER, Power
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.requirement import Requirement
from fhat.stats.types import Basis, Slice
from fhat.words import option, shown

Remedy: TypeAlias = Literal[
    "new_plan",
    "more_labels",
    "missing_labels",
    "more_items",
    "better_model",
    "flagged_items",
    "sampling",
    "options",
    "item_rows",
]
BY_LABELS: tuple[Remedy, ...] = ("new_plan", "more_labels")

_NAMED = 5
"""The skipped items that a message names."""
_MOST_NAMED = 3
"""The most entries in a listing. More would push the advice out of a log's line."""
_LEAST_GROWTH = 1.5
"""A plan that has given no verdict is unlikely to give one with a few more labels, whatever the forecast."""
_YOUNG_QUEUE = 200
"""With fewer labels, a value near its limit may well be luck, and going on costs little and risks nothing."""
_YOUNG_SHARE = 0.1
"""So it may with a smaller share of the batch, where the value is known a third as well as it could be."""
_OLD_QUEUE = 2000
"""More labels than this are too dear to spend on the hope of luck."""
_SKIPS_BLOCK = 2
"""Skips are the obstacle once they multiply the labels needed by more than this."""
_LEAST_ROOM = 0.03
"""A model that hardly can lie further than this above its minimum is cheaper to improve than to certify."""
_SMALL_SHARE = 0.1
"""A gate whose slices left out more than this share of the items would no longer say much."""
_FINE = 0.2
"""Leads of a smaller unit, as over a false positive rate of 0.01, do not show in two digits."""
_NO_NUMBER_YET = "Only the first labels can tell how many it will take."
WORTH_LABELLING = 0.5
"""Labels are advised while they are as likely as not to bring a verdict."""


@dataclass(frozen=True)
class Need:
    """What a verdict needs: `labels` is forecast to be enough, or else `reason` says why no number is."""

    remedy: Remedy
    labels: int | None = None
    """The labels needed, counted from the start of the plan."""
    reason: str | None = None
    done: int = 0
    """How many of `labels` a queue has already."""
    labels_range: tuple[int | None, int | None] = (None, None)
    median: int | None = None
    """The labels that bring a verdict half the time."""
    items: int | None = None
    """With `more_items`, the batch's size in all."""
    size: larger_set.Size | None = None
    """With `more_items`, the size in all of a test set, which is labelled whole."""
    instruction: str | None = None
    """What to do, where that is not to make a plan."""
    otherwise: str = ""
    """A way round the need, if there is one."""

    def further(self, labels: int | None) -> int | None:
        """Return how many of that many labels are still to do."""
        return labels and max(labels - self.done, 0)


def about(chance: float) -> str:
    """Return a forecast chance in words, which never claim certainty."""
    return (
        "under 5%" if chance < 0.05 else "over 95%" if chance > 0.95 else f"about {5 * round(20 * chance)}%"
    )


def listing(texts: Sequence[str]) -> str:
    """Return the first few texts as a list, with the number of the others."""
    more = f" and {len(texts) - _MOST_NAMED} more" if len(texts) > _MOST_NAMED else ""
    return ", ".join(texts[:_MOST_NAMED]) + more


def named(names: Iterable[str]) -> str:
    """Return a listing of the first few names, in quotes."""
    return listing(list(map(repr, names)))


def span(low: int | None, high: int | None) -> str:
    """Return a range of labels in words. An end of None is more than there can be."""
    beyond = "more than this batch has"
    if low is None:
        return beyond
    return f"about {low:,}" if low == high else f"from {low:,} to {f'{high:,}' if high else beyond}"


def possible_value(statistic: Statistic, category: Category, with_positives: bool = True) -> float | None:
    """Return the metric's value if each decision that the category makes had a negative, and a positive."""
    is_made = [float(side.size > 0) for side in category.sides]
    return Statistic(statistic.metric).value(np.outer(is_made, [1, with_positives]).ravel())


def none_flagged(category: Category, requirement: Requirement, of: str = "") -> Need | None:
    """Return the need of a category that flags nothing, if that keeps a minimum out of reach.

    `of` names the category after the words "No item", where nothing else in the advice would.
    """
    statistic = requirement.statistic
    if not isinstance(statistic, Statistic) or requirement.sign < 0 or category.sides[1].size:
        return None
    if value := possible_value(statistic, category):
        return None
    where = of + f" in {requirement.slice}" * (requirement.slice is not None)
    title = statistic.metric.title
    if requirement.slice and len(category.labels) and 1 not in category.labels.value:
        reason = (
            f"No item{where} is flagged or known to be positive, so {title} cannot pass there. If such items "
            f"are never positive, ask of slices only what each can show, as with {option('slice_at_most')} "
            "on `fpr`."
        )
        return Need("more_items", reason=reason)
    outcome = "undefined" if value is None else "0"
    reason = f"No item{where} is flagged, so {title} is {outcome} whatever the labels say."
    if category.decisions is not None:
        return Need("better_model", reason=f"{reason} That takes a better model.")
    return Need("flagged_items", reason=f"{reason} Lower the threshold.")


def is_drawn_set(assessment: Assessment) -> bool:
    """Tell whether this is a test set of clusters, of weighted items or of classes, for the future."""
    return assessment.batch.is_test_set(assessment.category) and assessment.has_units and assessment.future


def of_drawn_set(
    assessment: Assessment, requirements: Sequence[Requirement], alphas: tuple[float, float]
) -> Need:
    """Return what a drawn test set needs. `alphas` are the error rates of the next look's pass and fail."""
    for asked in requirements:
        found = assessment.within(asked.slice)
        source = found.difference if asked.statistic.paired else found.best
        value = source.value(asked.statistic) if source else None
        if value is not None and asked.lead(value) < 0 and not asked.slice:
            reason = (
                f"With {asked.title} on the wrong side of its limit, more labels would likely bring a fail."
            )
            return Need("better_model", reason=f"{reason} That takes a better model.")
    category = assessment.category
    size = larger_set.size_needed(assessment, requirements, alphas)
    why = None
    if size is None and category.by_class and category.by_class.is_range:
        why = f"It must hold at every {option('prevalence')} in the range, and a narrower one may be needed."
    instruction = larger_set.in_words(larger_set.size_of(assessment.batch.with_band(category)), size)
    if category.by_class and not (size and size.negatives):
        instruction += " Precision gains most from negatives, and recall from positives."
    return Need(
        "more_items", reason=why, items=size.items if size else None, size=size, instruction=instruction
    )


def obstacle(
    assessment: Assessment,
    requirements: Sequence[Requirement],
    pooled: Sequence[Requirement],
    for_average: Need | None,
) -> Need | None:
    """Return what must be put right before a plan's forecast is of use, if anything must.

    `pooled` are the requirements of an average, and `for_average` is this category's need in it.
    """
    category, plan = assessment.category, assessment.batch.plan
    if assessment.design.objection:
        return Need("sampling", reason="No label helps until the set is known to be a random sample.")
    best = assessment.best
    if best and any(best.withholds(asked.statistic) for asked in (*requirements, *pooled)):
        return Need("options", reason="It may be one number, such as 0.02, or the least and the most.")
    if category.lacks_prevalence and pooled and not requirements:
        return Need(
            "options",
            reason=f"An average over the classes may need each one's {option('prevalence')}. Send them.",
        )
    for asked in requirements:
        if need := none_flagged(assessment.within(asked.slice).category, asked):
            return need
    if for_average:
        return for_average
    if category.fully_labelled and len(category.skips_among(category.labels)):
        return Need("missing_labels", reason="Every item has been drawn. Label the skipped ones.")
    if category.counts is not None and not category.fully_labelled:
        reason = (
            "To get a verdict, label items that a plan picks. It picks single items, so send a row per item, "
            f"without {option('counts')}."
        )
        return Need("item_rows", reason=reason)
    if category.counts is not None and not is_drawn_set(assessment):
        return Need("more_items", reason="Every item is labelled. Score and label more items.")
    if plan and plan.stopping == "fixed" and assessment.design.sample is None:
        return Need("missing_labels", reason="Label the plan's items, and send their labels with it.")
    return None


def without_forecast(assessment: Assessment, done: int | None) -> Need:
    """Return a need that has no forecast. `done` are the labels along its queue, if that is to go on."""
    reason = "So many checks cannot all be forecast. For a number, gate fewer categories or slices at a time."
    if as_planned(assessment.batch) is not assessment.batch:
        reason = "There is no forecast for a plan that was drawn without the review band."
    if assessment.category.fully_labelled:
        return Need("more_items", reason=reason)
    return Need("new_plan" if done is None else "more_labels", reason=reason, done=done or 0)


def skips_block(table: Crosstab, power: Power, unskipped: Power) -> Need | None:
    """Return the need to label the skipped items, if they stand in the way of a verdict.

    More labels bring more skips, and never win back what those take from both bounds.
    """
    aim = POWER * unskipped.chance(unskipped.most)
    cheap, dear = (forecast.labels_for(aim) or math.inf for forecast in (unskipped, power))
    if dear <= _SKIPS_BLOCK * cheap:
        return None
    labels = table.labels
    skipped = table.category.skips_among(table.labels)
    heaviest = labels.index[skipped[np.argsort(-table.label_weight[skipped], kind="stable")[:_NAMED]]]
    reason = (
        f"More labels will help little while so many have no answer. Label the {len(skipped):,} drawn items "
        "that have none, starting with those that weigh most: "
        f"{', '.join(map(shown, table.category.ids.take(heaviest)))}."
    )
    return Need("missing_labels", reason=reason)


def by_labels(power: Power, basis: Basis | None, done: int | None, items: int, tried: int = 0) -> Need | None:
    """Return the need for labels, along a queue that has `done` of them or else by a new plan.

    It is None where labels are not worth it. A fixed plan has `tried` so many in vain.
    """
    if done is not None and done >= min(power.most, items):
        return None
    least = int(_LEAST_GROWTH * tried) if done is None else max(int(_LEAST_GROWTH * done), done + 1)
    labels = power.labels_needed(least)
    best = power.chance(power.most)
    remedy: Remedy = "new_plan" if done is None else "more_labels"
    need = Need(remedy, labels, None, done or 0, power.labels_range(least), power.median(least))
    if basis is None:
        return Need(remedy, reason=_NO_NUMBER_YET, done=need.done)
    if labels:
        return need
    if not is_verified(basis):
        return replace(need, reason=_NO_NUMBER_YET)
    if best >= WORTH_LABELLING:
        reason = f"Even with every label, the chance of a verdict is {about(best)}."
        return replace(need, reason=reason)
    young = max(_YOUNG_QUEUE, _YOUNG_SHARE * items)
    if done is not None and done < min(young, _OLD_QUEUE, items / 2):
        return replace(need, reason="It takes more labels to tell whether this batch is large enough.")
    return None


def or_leave_out(sizes: Mapping[Slice, float], slices: Collection[Slice]) -> str:
    """Return a space and the advice to leave these slices out of a gate, or nothing unless they are small.

    Slices go by size, so this is no further look: a false pass still needs the largest bad one to pass.
    """
    least = int(max(sizes[slice] for slice in slices)) + 1
    for by in {slice.by for slice in sizes}:
        of_column = [size for slice, size in sizes.items() if slice.by == by]
        if sum(size for size in of_column if size < least) > _SMALL_SHARE * sum(of_column):
            return ""
    return f" To ship without a promise on slices that small, send {option('min_slice_items', least)}."


def beyond_labels(
    analysis: PowerAnalysis,
    requirements: Sequence[Requirement],
    most: int,
    is_test_set: bool = False,
    decided: float = 1.0,
) -> Need:
    """Return why labels on this batch are unlikely to do, and what would. `analysis` is that of a new plan.

    A test set is labelled whole and judged once, so it need not grow as far as a batch for a queue. The
    analysis's items are the share `decided` of those that were sent, which a review band makes less than 1.
    """
    frame = analysis.frame
    for asked in requirements:
        if analysis.frame_of(asked).value(asked.statistic) is None:
            where = "here" if asked.slice is None else f"in {asked.slice}"
            reason = f"It takes both positives and negatives, and one kind is lacking {where}."
            return Need("more_items", reason=reason)
    weakest = min(requirements, key=lambda asked: analysis.hopeful_lead(asked) / asked.unit)
    value = analysis.frame_of(weakest).value(weakest.statistic)
    premise = f"With {weakest.title} near {value:.{2 if weakest.unit > _FINE else 4}f}"
    items = analysis.items_needed(requirements, most, by_queue=not is_test_set) if frame.future else None
    items = items and larger_set.rounded_up(items, 1 / decided)
    is_hopeless = analysis.hopeful_lead(weakest) < (0 if items else _LEAST_ROOM * weakest.unit)
    if is_hopeless and frame.future and weakest.slice:  # The worst of many slices may just be unlucky.
        reason = f"{premise}, that slice needs a better model, unless this is chance. More items can tell."
        return Need("more_items", reason=reason)
    if is_hopeless or not frame.future:
        reason = (
            f"{premise}, no practical number of labels is likely to bring a pass. That takes a better model."
        )
        return Need("better_model", reason=reason)
    # The slice that stands in the way may be a small one with a good lead.
    hardest = weakest
    if any(asked.slice for asked in requirements):
        runs = dict(analysis.runs_of(requirements, analysis.lengths(most)))
        hardest = min(runs, key=lambda asked: runs[asked].is_decided[:, -1].mean())
    what = f"{premise}, this batch" if hardest.slice is None else f"The slice {hardest.slice}"
    instruction = None
    if is_test_set:
        added = items and larger_set.rounded(items - frame.sizes.sum() / decided)
        amount = f"about {added:,}" if added else "many times as many"
        instruction = f"Add {amount} labelled rows, drawn as these were, to make a verdict likely."
    return Need("more_items", reason=f"{what} is probably too small.", items=items, instruction=instruction)
