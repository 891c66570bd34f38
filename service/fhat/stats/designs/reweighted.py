"""A fully labelled set whose items count unequally: by the caller's weights, or by their class.

A set drawn by class is a case-control sample (Cornfield, 1951). With n₁ positives among n items, a positive
weighs π·n/n₁ at the prevalence π, and a negative (1 − π)·n/(n − n₁).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.units import ByClass, Weights, relative_to_all
from fhat.stats.types import Floats


def reweighted(category: Category, weights: Floats) -> Category:
    """Return the category with these weights, one above 0 for each row. Equal weights change nothing."""
    category = replace(category.unweighted, sent_weights=None)
    is_equal = weights.min() == weights.max()
    relative = weights / weights.max()  # So that no sum overflows.
    mean = float(np.average(relative, weights=category.counts))
    category = replace(category, mean_weight=mean * float(weights.max()))
    relative = relative / mean
    if is_equal and not category.by_class:
        return category
    counts = relative if category.counts is None else relative * category.counts
    return replace(category, counts=counts, weights=Weights(relative, float(relative.max())))


def relative_weights(categories: Sequence[Category]) -> Floats:
    """Return what an item of each category weighs among all their items, since each has its own mean of 1."""
    means = [category.mean_weight for category in categories]
    return relative_to_all(means, [category.unweighted.items for category in categories])


def by_class(category: Category, design: ByClass, mix: Floats | None) -> Category:
    """Return the category weighted to the design's middle prevalence. `mix` weighs rows within a class."""
    labels = category.labels.value
    weights = np.ones(len(category.scores)) if mix is None else mix
    if (share := design.middle) is not None:
        weights = weights * (np.array([1 - share, share]) / category.tally(labels, 2, weights))[labels]
    drawn = _with_heaviest(reweighted(replace(category, by_class=design), weights))
    # The set's size says nothing of production, so in an average each category weighs the same in all.
    return replace(drawn, mean_weight=1 / drawn.unweighted.items)


def at_tilt(category: Category, tilt: Floats) -> Category:
    """Return a set drawn by class, with these factors on the weights of its negatives and its positives."""
    assert category.weights is not None
    return _with_heaviest(reweighted(category, category.weights.each * tilt[category.labels.value]))


def _with_heaviest(category: Category) -> Category:
    assert category.weights is not None and category.by_class is not None
    negative, positive = (
        float(category.weights.each[category.labels.value == label].max()) for label in (0, 1)
    )
    return replace(category, by_class=replace(category.by_class, weights=(negative, positive)))
