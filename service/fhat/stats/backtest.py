"""Past estimates against the truth: Schütze, Velipasaoglu and Pedersen (2006), sections 4.1 and 5."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtr

from fhat.stats.types import Floats, Ints

TIE = 1e-12
"""Absolute errors this close are equal: 0.8 − 0.7 and 0.7 − 0.6 differ only by rounding."""


@dataclass(frozen=True)
class Loss:
    """How often a decision on the bare estimate goes wrong, at one minimum."""

    min: float
    expected_loss: float
    """The chance of a wrong decision: the sum of the next two."""
    bad_deploy: float
    """The chance that the estimate reaches the minimum and the truth does not."""
    missed_deploy: float
    """The chance that the truth reaches the minimum and the estimate does not."""
    observed_loss: float
    """The share of the runs that were decided wrongly, with no normal model."""


@dataclass(frozen=True)
class Coverage:
    """How the intervals fared."""

    runs: int
    """Runs that have an interval and a truth."""
    share: float
    """The share of them with `low <= truth <= high`."""
    too_high: int
    """Intervals wholly above the truth: the optimistic misses."""
    too_low: int
    """Intervals wholly below the truth."""
    mean_width: float


def moments(values: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Return each group's mean and sample standard deviation, which is 0 for a group of one.

    `groups` holds every number from 0 to its maximum. Values are measured from their group's largest,
    so that equal values give exactly that value and exactly 0.
    """
    sizes = np.bincount(groups)
    origin = np.full(len(sizes), -np.inf)
    np.maximum.at(origin, groups, values)
    offsets = values - origin[groups]
    mean = np.bincount(groups, offsets) / sizes
    squares = np.bincount(groups, (offsets - mean[groups]) ** 2)
    return origin + mean, np.sqrt(squares / np.maximum(sizes - 1, 1))


def losses(estimates: Floats, truths: Floats, categories: Ints, minimums: list[float]) -> list[Loss]:
    """Return e[L(F̂, F | θ)] for each θ in `minimums`, with unit loss.

    Within a category the estimate F̂ is taken as normal, with the mean and sample standard deviation of
    its trials, and as a point when they do not vary. A run whose truth is at least θ loses P(F̂ < θ), and
    any other P(F̂ ≥ θ). The result is the average over runs.
    """
    mean, sd = moments(estimates, categories)
    found = []
    for minimum in minimums:
        certain = np.where(mean >= minimum, np.inf, -np.inf)
        z = np.divide(mean - minimum, sd, out=certain, where=sd > 0)
        good = truths >= minimum
        bad_deploy = float(np.mean(ndtr(z)[categories] * ~good))
        missed_deploy = float(np.mean(ndtr(-z)[categories] * good))
        observed = float(np.mean((estimates >= minimum) != good))
        found.append(Loss(minimum, bad_deploy + missed_deploy, bad_deploy, missed_deploy, observed))
    return found


def coverage(lows: Floats, highs: Floats, truths: Floats) -> Coverage | None:
    """Return how the intervals fared in the runs where no number is NaN, or None if there are none."""
    known = ~np.isnan(lows + highs + truths)
    runs = int(known.sum())
    if runs == 0:
        return None
    too_high = int(np.sum(lows > truths + TIE))
    too_low = int(np.sum(highs < truths - TIE))
    width = float(np.mean((highs - lows)[known]))
    return Coverage(runs, (runs - too_high - too_low) / runs, too_high, too_low, width)


def signs(errors_a: Floats, errors_b: Floats) -> tuple[int, int, int]:
    """Count the pairs in which a's absolute error is smaller, larger and equal. A NaN's pair is in none."""
    lead = np.abs(errors_b) - np.abs(errors_a)
    return int(np.sum(lead > TIE)), int(np.sum(lead < -TIE)), int(np.sum(np.abs(lead) <= TIE))


def sign_test(wins: int, defeats: int) -> float:
    """Return the sign test's exact two-sided p-value.

    That is twice the smaller tail of Binomial(wins + defeats, 1/2), at most 1. It equals
    `scipy.stats.binomtest`, whose import would double the start-up time.
    """
    if wins == defeats:
        return 1.0
    return min(1.0, 2 * float(betainc(max(wins, defeats), min(wins, defeats) + 1, 0.5)))
