"""Confusion counts: arrays indexed by `2 * group + label`.

An item's group is its decision, so the order is tn, fn, fp, tp. Beside a baseline, the group is
`decision + 2 * the baseline's decision`.
"""

import numpy as np

from fhat.stats.types import Floats

TN, FN, FP, TP = range(4)
AS_CANDIDATE = [TN, FN, FP, TP, TN, FN, FP, TP]
AS_BASELINE = [TN, FN, TN, FN, FP, TP, FP, TP]
"""What each of the eight counts beside a baseline is to either model."""


def counts_of(sizes: Floats, positives: Floats) -> Floats:
    """Return the counts, given each group's items and positives. Both may have a further, last axis."""
    counts = np.empty((2 * len(positives), *positives.shape[1:]))
    counts[0::2] = np.maximum(sizes - positives, 0)
    counts[1::2] = positives
    return counts


def corners(sizes: Floats, least: Floats, most: Floats) -> Floats:
    """Return the counts with each group's positives at its least or its most, in every combination."""
    picks = (np.arange(2 ** len(sizes)) >> np.arange(len(sizes))[:, None]) & 1
    return counts_of(sizes[:, None], np.where(picks, most[:, None], least[:, None]))


def group_sizes(counts: Floats) -> Floats:
    """Return the number of items in each group."""
    return np.rint(counts[0::2] + counts[1::2])
