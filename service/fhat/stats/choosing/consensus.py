"""One score from several candidates, on which a plan for their choice is drawn.

Stored plans rest on it: never change it.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.ids import rounded
from fhat.stats.types import Floats, Ints

_STEPS = 2**20
"""Each candidate's score counts in whole steps, so that their order cannot change the sum."""


def votes_of(candidates: Sequence[Category]) -> Ints:
    """Return how many candidates flag each item, at their given thresholds or at the default."""
    return np.asarray(np.sum([own.flagged for own in candidates], axis=0))


def _steps(category: Category) -> Ints:
    """Return each item's probability or, on another scale, the share of the items under it."""
    scores = rounded(category.scores).astype(np.float64)
    if category.scale != "probability":
        scores = np.sort(scores).searchsorted(scores) / len(scores)
    return (scores * (_STEPS - 1)).astype(np.int64)


def consensus(candidates: Sequence[Category]) -> Floats:
    """Return each item's votes, plus the candidates' mean score as a fraction of at most one half."""
    return np.asarray(votes_of(candidates) + sum(map(_steps, candidates)) / (2 * _STEPS * len(candidates)))
