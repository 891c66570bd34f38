"""Two-sided tests of whether numbers of labels are what a design leads one to expect."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, gammainc, gammaincc

from fhat.stats.types import Floats

_MOST_TRIALS = 2**30
"""SciPy's binomial tails count trials in 32 bits."""


def _of_all(too_few: NDArray[Any], too_many: NDArray[Any]) -> float:
    """Return the least of all these tails, with Bonferroni's correction."""
    return min(2 * len(too_few) * float(np.minimum(too_few, too_many).min()), 1.0)


def poisson_p_value(found: Floats, expected: Floats) -> float:
    """Return the p-value of all the counts being Poisson, with these means."""
    return _of_all(gammaincc(found + 1, expected), np.where(found > 0, gammainc(found, expected), 1))


def binomial_p_value(found: NDArray[Any], trials: Floats | float, chances: Floats) -> float:
    """Return the p-value of all the counts being binomial. More trials than SciPy counts are scaled down."""
    scale = _MOST_TRIALS / np.maximum(trials, _MOST_TRIALS)
    hits = np.rint(found * scale)
    draws = np.rint(trials * scale).astype(np.int64)
    return _of_all(bdtr(hits, draws, chances), bdtrc(hits - 1, draws, chances))
