"""How far the items of one cluster err together. It serves reports and forecasts, and no bound reads it."""

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.sample import Crosstab
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import SKIP, TINY, Floats

_FEWEST_CLUSTERS = 10
"""Fewer clusters of like size cannot show how they differ."""
_FEWEST_PAIRS = 100
"""Fewer pairs of labels that share a cluster show a correlation no better than to a tenth."""


def correlation(table: Crosstab | None, errors: float = 0.0) -> float | None:
    """Return the correlation in what two items of one cluster add to F1, or None if labels cannot show it.

    It is the mean product over the pairs of labels that share a cluster, divided by the mean square
    (Pearson's pairwise estimator), with each label weighted by the items that it stands for. So many standard
    `errors` are taken off it.
    """
    if table is None or table.category.clusters is None:
        return None
    if table.category.items < _FEWEST_CLUSTERS * table.category.cluster_size:
        return None
    labels, category = table.labels, table.category
    answered = labels.value != SKIP
    index = labels.index[answered]
    count = category.unweighted.weight(labels.index[answered])
    weight, cluster = table.label_weight[answered], table.category.clusters.codes[index]
    slopes = HEADLINE["f1"].gradient(table.summary.counts)
    adds = slopes[2 * category.flagged[index] + labels.value[answered]] * table.label_count[answered] / count

    def over_pairs(each: Floats) -> float:
        return float(np.square(np.bincount(cluster, count * each)).sum() - count @ each**2)

    square = float((count * weight) @ adds**2)
    pairs = over_pairs(np.ones(len(index))) / 2
    if square <= TINY or pairs < min(_FEWEST_PAIRS, len(table.cell) / 4):
        return None
    found = over_pairs(weight * adds) / max(over_pairs(weight), TINY) / (square / float(count @ weight))
    return min(max(found - errors / float(np.sqrt(pairs)), 0.0), 1.0)


def shown_design_effect(category: Category, table: Crosstab | None) -> float:
    """Return Kish's (1965) design effect, 1 + (m − 1)·ρ.

    It takes the least ρ that the labels show, since no forecast may give up on a guess.
    """
    return 1 + (category.cluster_size - 1) * (correlation(table, errors=2) or 0.0)


def effective_items(category: Category, table: Crosstab | None) -> float | None:
    """Return Kish's (1965) effective sample size over the design effect; None without clusters or weights."""
    weights = None if category.by_class else category.weights
    if not (category.clusters or weights):
        return None
    unequal = float(np.average(weights.each, weights=category.counts)) if weights else 1.0
    found = correlation(table)
    design_effect = 1 + (category.cluster_size - 1) * (1 if found is None else found)
    return round(category.unweighted.items / unequal / design_effect, 1)
