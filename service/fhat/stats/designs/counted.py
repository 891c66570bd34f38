"""The units of single items that were all labelled. No label stands for another, so they need no pools."""

from functools import cache

import numpy as np

from fhat.stats.intervals.evidence import Look
from fhat.stats.intervals.exact import Binomial, Known
from fhat.stats.intervals.units import Units, in_columns
from fhat.stats.types import SKIP, Floats


@cache
def single_items(groups: int) -> Floats:
    """Return the vector of one item, shaped (group, outcome, column)."""
    return in_columns(np.eye(3 * groups).reshape(groups, 3, groups, 3))


def counted(seen: Floats, future: bool) -> Look:
    """Return the look at these items, which are shaped (group, outcome). Each of those is a kind of unit."""
    items = single_items(len(seen))
    vectors = items.reshape(seen.size, -1)
    nothing = np.zeros((1, items.shape[-1]))
    if future:
        possible = items[:, :SKIP].reshape(2 * len(seen), -1)
        return Look(Units(vectors, seen.ravel(), possible, nothing[0], nothing, nothing[0]), [Binomial(seen)])
    counts = in_columns(seen)
    return Look(Units(0 * vectors, seen.ravel(), nothing, counts, nothing, counts), [Known(seen)])
