"""Bounds on the gap between the highest and the lowest of several slices' values.

The gap is within a limit just when each slice's excess over each other is. All those must pass, so they share
nothing (Berger, 1982). An excess is at most one slice's upper bound less the other's lower bound. With each
at half the error rate, that is proved. With each at the whole rate, it holds for normal errors, and for two
exact binomial bounds by enumeration. Adding the two distances in quadrature, as Newcombe (1998) does, would
be narrower, but missed 6% of the time at 1%.

The gap is beyond a limit when any one excess is. For that all the slices' bounds must hold together.
"""

import numpy as np

from fhat.stats.types import Floats


def most_gap(lows: Floats, highs: Floats) -> float:
    """Return the upper bound on the gap, given each slice's bounds."""
    excess = highs[:, None] - lows
    np.fill_diagonal(excess, 0)
    return float(excess.max())


def least_gap(lows: Floats, highs: Floats) -> float:
    """Return the lower bound on the gap, given bounds on the slices that hold together."""
    return max(float(lows.max() - highs.min()), 0.0)
