"""Signs of clusters: in how the labels were drawn, and in the errors."""

import numpy as np
from scipy.special import ndtri

from fhat.stats.data.batch import Category
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.evidence import generator
from fhat.stats.types import Bools, Ints

_BEYOND_CHANCE = 4.0
"""Standard deviations, which chance gives less than once in ten thousand times."""
_FALSE_DOUBTS = 0.005
"""The normal tail at which errors are taken to cluster. The true tail is heavier, but a false doubt costs
only the verdicts that clusters would change."""
_LEAST_EFFECT = 1.15
"""A smaller design effect turns an error rate of 5% into under 6.3%."""
_SHUFFLES, _MOST_ITEMS = 30, 50_000
"""Enough for a standard deviation, in a few milliseconds."""


def is_by_cluster(table: Crosstab) -> bool:
    """The labels cover whole clusters, or gather in some more than their chances explain.

    The second is Pearson's χ² test of each cluster's number of labels. A Poisson count of mean e adds a term
    with the mean 1 and the variance 2 + 1/e (Haldane, 1937), and a draw of single items gives no more.
    """
    category, clusters = table.category, table.category.clusters
    if clusters is None or category.cluster_size == 1 or category.fully_labelled:
        return False
    sizes = category.tally(clusters.codes, len(clusters.keys))
    found = np.bincount(clusters.codes[table.labels.index], table.label_count, len(sizes))
    if ((found == 0) | (found == sizes)).all():
        return True
    weights = table.chance_weights(np.arange(len(clusters.codes)))
    chances = np.divide(1, weights, np.zeros(len(weights)), where=weights > 0)
    expected = category.tally(clusters.codes, len(sizes), chances)
    variance = category.tally(clusters.codes, len(sizes), chances * (1 - chances))
    is_open = variance > 0
    excess = ((found - expected)[is_open] ** 2 / variance[is_open] - 1).sum()
    return bool(excess > _BEYOND_CHANCE * np.sqrt((2 + 1 / variance[is_open]).sum()))


def looks_self_weighting(category: Category) -> bool:
    """False where large clusters have another share of labels than small ones, as with so many per cluster.

    It is a score test of each cluster's surplus of labels against the log of its size. The variance is the
    larger of the surpluses' own and that of a draw in which a cluster brings its labels together.
    """
    if category.clusters is None or category.cluster_size == 1:
        return True
    sizes = category.tally(category.clusters.codes, 0)
    index = category.labels.index
    found = np.bincount(category.clusters.codes[index], category.weight(index), len(sizes)).astype(np.float64)
    logs, share = np.log(np.maximum(sizes, 1)), found.sum() / sizes.sum()
    logs = (logs - np.average(logs, weights=sizes)).round(9)
    terms = (found - share * sizes) * logs
    together = np.maximum(sizes * found.sum() / sizes[found > 0].sum(), 1)
    variance = max(terms @ terms, share * (1 - share) * ((together * sizes) @ logs**2))
    return bool(terms.sum() ** 2 <= _BEYOND_CHANCE**2 * variance)


def design_effect_of_errors(errors: Bools, clusters: Ints, tests: int = 1) -> float:
    """Return Kish's (1965) design effect of the errors if they cluster beyond chance, and otherwise 1.

    It is the sum of the clusters' squared residuals, over its mean when the errors are shuffled. Shuffles
    give its spread too. `tests` is the number of categories that are tried alike.
    """
    if len(errors) > _MOST_ITEMS:
        is_kept = clusters % -(-len(errors) // _MOST_ITEMS) == 0
        errors, clusters = errors[is_kept], clusters[is_kept]
    if not errors.any() or errors.all():
        return 1.0
    residuals, sizes, count = errors - errors.mean(), np.bincount(clusters), len(errors)
    # A cluster of m of the n items has the hypergeometric variance s²·m·(n − m)/n.
    expected = float(residuals.var(ddof=1) * (sizes @ (count - sizes)) / count)
    found = float(np.square(np.bincount(clusters, residuals)).sum())
    if found <= _LEAST_EFFECT * expected or not expected:
        return 1.0
    rng = generator([count])
    shuffled = [np.square(np.bincount(clusters, rng.permutation(residuals))).sum() for _ in range(_SHUFFLES)]
    level = -float(ndtri(_FALSE_DOUBTS / tests))
    # One more pair of errors in a cluster adds 2, and is never plain.
    return found / expected if found > expected + level * max(float(np.std(shuffled)), 2) else 1.0
