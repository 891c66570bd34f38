"""Signs of clusters: in how the labels were drawn, and in the errors."""

import numpy as np
from scipy.special import chdtrc

from fhat.stats.data.category import Category
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import Bools, Ints

_BEYOND_CHANCE = 4.0
"""Chance gives so many standard deviations less than once in ten thousand times."""
_FALSE_DOUBTS = 0.02
"""The level of the test of errors. A false doubt costs only the verdicts that clusters would change."""
_LEAST_EFFECT = 1.15
"""A smaller design effect turns an error rate of 5% into under 6.3%."""
_ONE_PAIR = 2.0
"""What one more pair of errors in a cluster adds. It is the least spread, since one pair is never plain."""


def is_by_cluster(table: Crosstab) -> bool:
    """Tell whether the labels cover whole clusters, or gather in some more than their chances explain.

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
    """Tell whether large and small clusters have the same share of labels, unlike with so many per cluster.

    It is a score test of each cluster's surplus of labels against the log of its size. The variance is the
    larger of the surpluses' own and that of a draw in which a cluster brings its labels together.
    """
    if category.clusters is None or category.cluster_size == 1:
        return True
    sizes = category.tally(category.clusters.codes, 0)
    index = category.labels.index
    found = np.bincount(category.clusters.codes[index], category.weight(index), len(sizes)).astype(np.float64)
    logs = np.log(np.maximum(sizes, 1))
    share = found.sum() / sizes.sum()
    logs = (logs - np.average(logs, weights=sizes)).round(9)
    terms = (found - share * sizes) * logs
    together = np.maximum(sizes * found.sum() / sizes[found > 0].sum(), 1)
    variance = max(terms @ terms, share * (1 - share) * ((together * sizes) @ logs**2))
    return bool(terms.sum() ** 2 <= _BEYOND_CHANCE**2 * variance)


def design_effect_of_errors(errors: Bools, clusters: Ints, tests: int = 1) -> float:
    """Return Kish's (1965) design effect of the errors if they cluster beyond chance, and otherwise 1.

    It is the sum of the clusters' squared residuals, over its mean when the errors are shuffled. That sum is
    taken as a scaled χ² of the same mean and variance (Satterthwaite, 1946), with Bonferroni's correction for
    the number of `tests`.
    """
    if not errors.any() or errors.all():
        return 1.0
    residuals = errors - errors.mean()
    sizes = np.bincount(clusters)
    variance = float(residuals.var(ddof=1))
    outside = 1 - sizes / len(errors)
    # A cluster of m items adds the hypergeometric variance s²·m·(1 − m/n). Each pair varies by 2s².
    expected = variance * float(sizes @ outside)
    spread = max(variance * float(np.sqrt(2 * (sizes * (sizes - 1.0)) @ outside)), _ONE_PAIR)
    found = float(np.square(np.bincount(clusters, residuals)).sum())
    if found <= _LEAST_EFFECT * expected or not expected:
        return 1.0
    degrees = 2 * (expected / spread) ** 2
    return found / expected if chdtrc(degrees, degrees * found / expected) < _FALSE_DOUBTS / tests else 1.0
