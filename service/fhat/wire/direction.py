"""Scores that point the other way, as those of `predict_proba`'s other column do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Floats, Notice
from fhat.wire.batch_fields import BatchRequest
from fhat.words import say

_FEWEST_OF_EACH, _BEYOND_CHANCE = 5, 3.0
"""With so many labels of each class, chance gives this many standard errors under once in fifty times."""
_ROUNDING = 1e-9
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

    Unequal weights make each sample smaller, by Kish's (1965) formula.
    """
    if not category.has_scores or min(category.unweighted.items_by_label[:2]) < _FEWEST_OF_EACH:
        return False
    index, labels = category.labels.index, category.labels.value
    scores = category.scores[index].astype(np.float64)
    scores /= max(np.abs(scores).max(), 1.0)  # So that no square overflows.
    weights, items = _weights(category), category.unweighted.weight(index)
    negatives, positives = (weights * (labels == label) for label in (0, 1))
    contrast = negatives / negatives.sum() - positives / positives.sum()
    error = np.sqrt(scores.var() * (contrast**2 / items).sum())
    return bool(contrast @ scores > _BEYOND_CHANCE * error + _ROUNDING)


def of_direction(category: Category) -> Iterator[Notice]:
    """Yield a notice if the scores seem to point the other way."""
    if _is_reversed(category):
        turned = "1 − score" if category.scale == "probability" else "their negatives"
        yield Notice.of("scores_reversed", turned=turned)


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
        assert references[0] is not None
        notice = next(of_direction(references[0]))
        yield Doubt(replace(notice, message=say("in_reference", message=notice.message).text))
