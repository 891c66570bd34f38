"""The categories in which a metric has no value, and which so hold an average back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from fhat.operations.advice.needs import Need, named, none_flagged, possible_value
from fhat.operations.assessment.category import Assessment
from fhat.stats.data.category import Category
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.requirement import Requirement
from fhat.stats.types import Pooling

Cause: TypeAlias = Literal["none_flagged", "all_flagged", "no_positives"]

_SEARCHED, _SEARCHED_FLAGS = 100, 20
"""After so many labels without a positive, of which so many on flagged items, a category likely has none."""


def _has_no_positives(part: Assessment) -> bool:
    """Tell whether labels have searched the items in vain, where positives are likeliest too."""
    labels, flagged = part.category.labels.answered(), part.category.flagged
    if 1 in labels.value:
        return False
    is_thorough = len(labels) >= _SEARCHED and flagged[labels.index].sum() >= _SEARCHED_FLAGS
    return bool(is_thorough or len(labels) == len(flagged))


def _cause(part: Assessment, statistic: AnyStatistic) -> Cause | None:
    """Return why the statistic has no value on these items, if it has none."""
    if isinstance(statistic, Statistic):
        if possible_value(statistic, part.category) is None:
            return "all_flagged" if part.category.sides[1].size else "none_flagged"
        if possible_value(statistic, part.category, with_positives=False) is not None:
            return None
    return "no_positives" if _has_no_positives(part) else None


def _present(assessments: Sequence[Assessment], asked: Requirement) -> dict[int, Assessment]:
    """Return the items that the requirement is about, by the place of each category that has any."""
    return {
        at: assessment.within(asked.slice)
        for at, assessment in enumerate(assessments)
        if asked.slice is None or asked.slice in assessment.category.slice_sizes
    }


def without_a_value(assessments: Sequence[Assessment], asked: Requirement) -> dict[int, Cause]:
    """Return the cause for each category whose items give the requirement no value, by its place."""
    causes = {at: _cause(part, asked.statistic) for at, part in _present(assessments, asked).items()}
    return {at: cause for at, cause in causes.items() if cause}


def _need(cause: Cause, category: Category, asked: Requirement, of: str) -> Need | None:
    """Return the need of a category without a value. `of` names it."""
    if cause == "none_flagged":
        return none_flagged(category, asked, of)
    if cause == "no_positives":
        reason = f"No item{of} is known to be positive, so {asked.title} may be undefined."
        instruction = "Add items with such positives. Failing that, gate those categories apart, on `fpr`."
        return Need("more_items", reason=reason, instruction=instruction)
    reason = f"Every item{of} is flagged, so {asked.title} is undefined whatever the labels say."
    if category.decisions is not None:
        return Need("better_model", reason=f"{reason} That takes a better model.")
    return Need("flagged_items", reason=f"{reason} Raise the threshold.")


def needs_of(
    assessments: Sequence[Assessment], asked: Requirement, over: Pooling, measured: float | None
) -> dict[int, Need]:
    """Return the needs of the categories without a value, if they keep an average from passing.

    A mean takes an undefined metric at its worst, and a micro average needs one category that has a value.
    The other categories are taken at their best, unless the average that was `measured` meets the limit.
    """
    statistic, over = assessments[0].batch.as_average(asked.statistic, over)
    present = _present(assessments, asked)
    causes = without_a_value(assessments, replace(asked, statistic=statistic))
    share = float(len(causes) == len(present))
    if over == "macro":
        share = len(causes) / len(assessments if assessments[0].future else present)
    elif over == "weighted" and measured is not None:
        positives = {at: part.best.counts[1::2].sum() for at, part in present.items() if part.best}
        share = sum(positives.get(at, 0) for at in causes) / max(sum(positives.values()), 1)
    worst, hoped = sorted(map(asked.lead, statistic.range))
    if measured is not None and asked.lead(measured) >= 0:
        hoped = asked.lead(measured)
    if (1 - share) * hoped + share * worst >= 0:
        return {}
    names = defaultdict(list)
    for at, cause in causes.items():
        names[cause].append(present[at].category.name)
    found = {
        at: _need(cause, present[at].category, asked, f" of {named(names[cause])}")
        for at, cause in causes.items()
    }
    return {at: need for at, need in found.items() if need}
