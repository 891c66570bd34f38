"""Scores that point the other way, as those of `predict_proba`'s other column do."""

from collections.abc import Iterator, Sequence

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Floats, Notice
from fhat.wire.batch_fields import BatchRequest

_FEWEST_OF_EACH, _BEYOND_CHANCE = 5, 3.0
"""Chance gives so many standard errors only to a useless model, and under once in ten times."""
_ROUNDING = 1e-6
"""Equal scores have means that differ by less than this, and no variance."""


def _weights(category: Category) -> Floats:
    """Return how much of the batch each labelled row stands for, as far as its own columns say."""
    index = category.labels.index
    weights = category.weight(index)
    if category.inclusion is not None:
        return weights / category.inclusion[index]
    if category.strata is None:
        return weights
    codes = category.strata.codes
    sizes = category.tally(codes, len(category.strata.names))
    return np.asarray(weights * sizes[codes[index]] / np.bincount(codes[index], weights)[codes[index]])


@np.errstate(all="ignore")  # Weights that overflow give NaN, and so no notice.
def _is_reversed(category: Category) -> bool:
    """Tell whether the labelled positives score below the negatives, by a two-sample z-test.

    Its standard error is the pooled one or Welch's (1947), whichever is less, since either class may be rare.
    Unequal weights make each sample smaller, by Kish's (1965) formula.
    """
    if not category.has_scores or min(category.unweighted.items_by_label[:2]) < _FEWEST_OF_EACH:
        return False
    index, labels = category.labels.index, category.labels.value
    scores, weights = category.scores[index], _weights(category)
    by_label = [labels == 0, labels == 1]
    negatives, positives = (np.average(scores[rows], weights=weights[rows]) for rows in by_label)
    if not negatives > positives:
        return False
    scale = float(np.abs(scores).max())  # So that no square overflows.
    scores = scores.astype(np.float64) / scale
    items = category.unweighted.weight(index)
    sizes = [1 / ((weights[rows] / weights[rows].sum()) ** 2 / items[rows]).sum() for rows in by_label]
    welch = sum(scores[rows].var() / size for rows, size in zip(by_label, sizes, strict=True))
    pooled = sum(scores.var() / size for size in sizes)
    return bool((negatives - positives) / scale > _BEYOND_CHANCE * np.sqrt(min(welch, pooled)) + _ROUNDING)


def of_direction(category: Category) -> Iterator[Notice]:
    """Yield a notice if the scores seem to point the other way."""
    if _is_reversed(category):
        turned = "1 − score" if category.scale == "probability" else "their negatives"
        yield Notice.of("scores_reversed", turned=turned)


def of_reference(category: Category) -> Iterator[Notice]:
    """Yield a notice if the scores of the category's reference seem to point the other way."""
    for notice in of_direction(category.reference) if category.reference else ():
        yield notice.in_reference()


def _is_flagged_in_reverse(category: Category | None) -> bool:
    """Tell whether reversed scores decide what is flagged."""
    return category is not None and category.decisions is None and _is_reversed(category)


def _is_fair(request: BatchRequest, category: Category) -> bool:
    """Tell whether the labels can show the scores' direction. Others may be mostly the model's errors.

    A plan's can, if it went by the scores alone: the chance of a positive at each score is then unchanged.
    """
    if request.plan is not None:
        return category.judge is None and category.baseline is None
    return category.fully_labelled if request.sampling is None else request.sampling != "selected"


def doubts(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubt whether all the scores are the other class's, which may meet a minimum on recall."""
    if all(_is_fair(request, category) and _is_flagged_in_reverse(category) for category in categories):
        yield Doubt(next(of_direction(categories[0])), spares_fail=True)
    references = [category.reference for category in categories]
    if getattr(request, "trust", "labels") != "labels" and all(map(_is_flagged_in_reverse, references)):
        yield Doubt(next(of_reference(categories[0])))
