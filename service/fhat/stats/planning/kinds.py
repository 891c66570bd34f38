"""Thousands of strata as a few dozen kinds, so that a forecast costs what its precision needs."""

import itertools
from dataclasses import dataclass

import numpy as np

from fhat.stats.logistic import logit
from fhat.stats.types import TINY, Floats, Ints

MOST_KINDS = 80
"""Up to this many strata, each stratum is a kind of its own."""
_STEP = 0.25
"""A kind's width in log size, log rate and log odds. It grows until there are few enough kinds."""
_SUREST = 1e-6
"""Shares of positives that are nearer to 0 or 1 are alike."""


@dataclass(frozen=True)
class Kinds:
    """Strata of one group with about the same size, share of positives and rate."""

    order: Ints
    """The strata, kind by kind."""
    starts: Ints
    """Where each kind begins in that order."""
    sizes: Floats
    """The strata's sizes, in that order."""

    @staticmethod
    def of(group: Ints, sizes: Floats, chances: Floats, rates: Floats) -> "Kinds":
        """Sort the strata into kinds. Each argument has a value per stratum."""
        logs = np.array([np.log(sizes), logit(chances, _SUREST), np.log(np.maximum(rates, TINY))])
        for step in (_STEP * 1.5**growths for growths in itertools.count()):
            keys = np.vstack([np.rint(logs / step), group])
            order = np.lexsort(keys)
            starts = np.flatnonzero(np.append(True, np.diff(keys[:, order], axis=1).any(axis=0)))
            if len(starts) <= MOST_KINDS:
                break
        return Kinds(order, starts, sizes[order])

    @property
    def copies(self) -> Floats:
        """The number of strata of each kind."""
        return np.diff(self.starts, append=len(self.order)).astype(np.float64)

    @property
    def items(self) -> Floats:
        """The number of items in all the strata of each kind."""
        return np.add.reduceat(self.sizes, self.starts)

    def mean(self, values: Floats) -> Floats:
        """Return the mean of the values over each kind's items. Their last axis is the stratum."""
        return np.asarray(
            np.add.reduceat(values[..., self.order] * self.sizes, self.starts, axis=-1) / self.items
        )
