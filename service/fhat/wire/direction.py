"""Scores that point the other way, as those of `predict_proba`'s other column do."""

from collections.abc import Iterator, Sequence

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Notice
from fhat.wire.batch_fields import BatchRequest

_FEWEST_OF_EACH, _BEYOND_CHANCE = 5, 3.0
"""With so many labels of each class, chance gives this many standard errors under once in fifty times."""


def of_direction(category: Category) -> Iterator[Notice]:
    """Yield a notice if the labelled positives score below the negatives, by Welch's (1947) statistic."""
    if not category.has_scores:
        return
    scores, labels = category.scores[category.labels.index], category.labels.value
    negatives, positives = (scores[labels == label].astype(np.float64) for label in (0, 1))
    if min(len(negatives), len(positives)) < _FEWEST_OF_EACH:
        return
    scale = max(np.abs(negatives).max(), np.abs(positives).max(), 1.0)  # So that no square overflows.
    negatives = negatives / scale
    positives = positives / scale
    if (lead := negatives.mean() - positives.mean()) <= 0:
        return
    if lead > _BEYOND_CHANCE * np.sqrt(negatives.var() / len(negatives) + positives.var() / len(positives)):
        turned = "1 − score" if category.scale == "probability" else "their negatives"
        yield Notice.of("scores_reversed", turned=turned)


def _is_flagged_in_reverse(category: Category) -> bool:
    """Tell whether reversed scores decide what is flagged, going by rows that each count once."""
    is_plain = category.decisions is None and category.counts is None and not category.weights
    return is_plain and any(of_direction(category))


def doubts(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Doubt]:
    """Yield the doubt whether all the scores are the other class's, which may well meet a minimum on recall.

    Only labels with equal chances can show that. Others may be mostly the model's errors.
    """
    if request.sampling == "random" and all(map(_is_flagged_in_reverse, categories)):
        yield Doubt(next(of_direction(categories[0])), spares_fail=True)
