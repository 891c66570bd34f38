"""The curve of method `auto`: a penalised logistic spline, made to rise and reduced to a few knots.

With p the score as a probability, r the log odds of its rank, and k each whole number in the range of r:

    logit P(positive) = a + b·ln p − c·ln(1 − p) + d·r + Σ e_k·clip(r − k, 0, 1) + Σ f_k·|r − k| / 2

The first three terms are beta calibration (Kull et al., 2017). The rank makes the curve indifferent to ties
and to the scores' scale, and its log odds give the few highest scores as much room as the bulk. Normal priors
shrink the steps e and the bends f to 0, as in a Bayesian P-spline (Lang and Brezger, 2004), so the curve
leaves the simple shape only where labels ask for it. The intercept is all but free, so the curve expects as
many positives as the labels hold.
"""

from dataclasses import dataclass, replace

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.calibrator import Calibrator, features
from fhat.stats.calibration.observations import Observations
from fhat.stats.types import Floats

_INTERCEPT_SD = 10.0
"""The intercept's prior does little but keep a fit to one class finite."""
_SLOPE_MEANS = (0.5, 0.5, 1.0)
"""The prior means of b, c and d. Half of the rise is left to the scores, and half to a typical slope of 2 in
the rank."""
_SLOPE_SD = 1.0
"""The slopes' priors let the labels put all of the rise on either the scores or the rank."""
_STEP_SD = 0.7
"""Over one unit of r, the odds may stray from the simple shape by a factor of about two."""
_BEND_SD = 0.5
"""The bends' priors let the slope die away over a few units of r, as it does where positives hide among low
scores."""
_UNSEEN_POSITIVES = 0.1
"""What the least probability adds to the positives of all the labels: too few to bias a rare class."""
_GRID = np.arange(-16, 16.1, 0.25)
"""Log odds, or standard margins, that carry the curve between and beyond the labels' scores."""
_TOLERANCE = 0.03
"""The gap in log odds allowed between the stored curve and the fitted one: under a point of probability."""
_MOST_KNOTS = 64
"""This many knots keep the stored curve under three kilobytes."""


@dataclass(frozen=True)
class Spline:
    """A fitted curve, and how many parameters it took."""

    curve: Calibrator
    degrees_of_freedom: float


def least_probability(seen: Observations) -> float:
    """Return how near to 0 or 1 this many labels can place a probability."""
    return _UNSEEN_POSITIVES / (float(seen.counts.sum()) + 1)


def _candidates(blank: Calibrator, seen: Observations) -> Floats:
    """Return the rising scores at which the curve is worked out."""
    if blank.scale == "probability":
        return np.union1d(seen.scores, logistic.expit(_GRID))
    with np.errstate(over="ignore"):
        grid = blank.center + blank.spread * _GRID
    return np.union1d(seen.scores, grid[np.isfinite(grid)])


def _rank_odds(seen: Observations, scores: Floats) -> Floats:
    """Return the log odds of each score's mid-rank among the items. Beyond the labels they stay level."""
    known, tie = np.unique(seen.scores, return_inverse=True)
    items = np.bincount(tie, seen.mass)
    share = (np.cumsum(items) - items / 2) / items.sum()
    odds = logistic.logit(share)
    # Quarters keep a huge gap between scores finite, and the clip does that for the slope over a tiny one.
    return np.asarray(np.clip(np.interp(scores / 4, known / 4, odds), odds[0], odds[-1]))


def _model(blank: Calibrator, seen: Observations, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a row for each term of the formula, with the mean and precision of its coefficient's prior."""
    rank = _rank_odds(seen, scores)
    breaks = np.arange(np.floor(rank[0]), rank[-1])
    beta = features("beta", blank.scale, scores, blank.center, blank.spread)
    steps = np.clip(rank - breaks[:, None], 0, 1)
    bends = np.abs(rank - breaks[:, None]) / 2
    rows = np.vstack([np.ones(len(scores)), beta, rank, steps, bends])
    means = np.concatenate([[0.0], _SLOPE_MEANS, np.zeros(2 * len(breaks))])
    sizes = [1, len(_SLOPE_MEANS), len(breaks), len(breaks)]
    deviations = np.repeat([_INTERCEPT_SD, _SLOPE_SD, _STEP_SD, _BEND_SD], sizes)
    return rows, means, deviations**-2


def _simplified(scores: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Return a few knots and their levels that follow the curve.

    Each step adds the point furthest from the line so far (Douglas and Peucker, 1973).
    """
    odds = logistic.logit(levels)
    kept = np.zeros(len(scores), np.bool_)
    kept[[0, -1]] = True
    for _ in range(_MOST_KNOTS - 2):
        line = np.interp(scores / 4, scores[kept] / 4, levels[kept])
        gaps = np.abs(logistic.logit(line) - odds)
        if gaps.max() <= _TOLERANCE:
            break
        kept[gaps.argmax()] = True
    return scores[kept], levels[kept]


def fit_spline(blank: Calibrator, seen: Observations) -> Spline:
    """Return the most probable curve, as an `isotonic` calibrator. `seen` should be `coarse`."""
    from scipy.optimize import isotonic_regression  # A fifth of the start-up time, so only when needed.

    scores = _candidates(blank, seen)
    place, weights = scores.searchsorted(seen.scores), seen.information
    totals = np.bincount(place, weights, len(scores)).astype(np.float64)
    positives = np.bincount(place, weights * seen.labels, len(scores)).astype(np.float64)
    rows, means, precisions = _model(blank, seen, scores)
    coefficients = logistic.fit(rows, positives, totals, means, precisions)
    fitted = logistic.expit(coefficients @ rows)
    # Pooling keeps the expected positives. A score with no label must have a weight, but gets no say.
    rising = isotonic_regression(fitted, weights=totals + 1e-9).x
    least = least_probability(seen)
    knots, levels = _simplified(scores, np.clip(rising, least, 1 - least))
    curve = replace(
        blank, method="isotonic", coefficients=(), knots=tuple(knots.tolist()), levels=tuple(levels.tolist())
    )
    return Spline(curve, logistic.degrees_of_freedom(rows, totals, fitted, precisions))
