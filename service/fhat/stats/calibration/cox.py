"""Cox's (1958) measure of calibration: the logistic regression of the label on the log odds."""

import math
from collections.abc import Sequence

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.observations import Observations
from fhat.stats.logistic import Regression
from fhat.stats.types import Floats

_MANY_ROWS, _LEVEL_WIDTH = 1024, 0.1
"""From so many rows, the fit is on levels of this width in log odds."""
_STEEPEST_BY_LEVEL, _NARROWEST_BY_LEVEL = 2.5, 4
"""Up to this slope, and from this range of log odds, the fit lies within 0.001 of that on the rows."""
_NO_PRIOR = np.zeros(2)


def intercepts_and_slopes(seen: Sequence[Observations]) -> list[Sequence[float | None]]:
    """Return the intercept and slope of each set of probabilities. Both are None if no finite fit exists."""
    fitted = {at: rows for at, rows in enumerate(seen) if _overlap(rows)}
    by_level = {at: _suits_levels(rows) for at, rows in fitted.items()}
    regressions = [_by_level(rows) if by_level[at] else _by_row(rows) for at, rows in fitted.items()]
    found = dict(zip(fitted, logistic.fit_each(regressions), strict=True))
    for at, coefficients in found.items():
        if by_level[at] and abs(coefficients[1]) > _STEEPEST_BY_LEVEL:
            exact = _by_row(fitted[at])
            # A curve that rises within one level is checked by no row, and is no start for them.
            has_run_off = abs(coefficients[1]) * _LEVEL_WIDTH > 1
            (found[at],) = logistic.fit_each([exact if has_run_off else exact._replace(means=coefficients)])
    return [found[at].tolist() if at in found else (None, None) for at in range(len(seen))]


def _overlap(seen: Observations) -> bool:
    """Tell whether the two classes' scores overlap. Only then is the logistic fit finite."""
    is_positive, scores = seen.labels > 0, seen.scores
    if not 0 < np.count_nonzero(is_positive) < len(scores):
        return False
    has_lower_positive = scores[is_positive.argmax()] < scores[::-1][is_positive[::-1].argmin()]
    return bool(
        has_lower_positive and scores[is_positive.argmin()] < scores[::-1][is_positive[::-1].argmax()]
    )


def _suits_levels(seen: Observations) -> bool:
    is_long = len(seen.scores) > _MANY_ROWS
    return is_long and bool(np.ptp(logistic.logit(seen.scores[[0, -1]])) >= _NARROWEST_BY_LEVEL)


def _by_row(seen: Observations) -> Regression:
    odds = logistic.logit(seen.scores)
    weights = seen.mass * (seen.counts.sum() / seen.total)
    start = _by_moments(seen, odds)
    return Regression(np.array([np.ones(len(odds)), odds]), weights * seen.labels, weights, start, _NO_PRIOR)


def _by_level(seen: Observations) -> Regression:
    """Return a short regression that stands for the rows, with two observations per level of log odds.

    The log likelihood is Σ y·η − Σ log(1 + exp η), for labels y and fitted log odds η. The first sum needs
    only the number of positives and their mean, which are one observation with no total. For the second, two
    observations with a level's mean and variance stand for all its rows.
    """
    odds = logistic.logit(seen.scores)
    starts = odds.searchsorted(np.arange(odds[0], odds[-1], _LEVEL_WIDTH))
    starts = np.append(0, starts[1:][starts[1:] > starts[:-1]])
    weighted = seen.weighted(odds)
    totals, sums, squares = (
        np.add.reduceat(column, starts) for column in (seen.mass, weighted, weighted * odds)
    )
    means = sums / totals
    deviations = np.sqrt(np.maximum(squares / totals - means**2, 0))
    features = np.ones((2, 2 * len(starts) + 1))
    positives, weights = np.zeros((2, 2 * len(starts) + 1))
    features[1] = np.concatenate(
        [[weighted @ seen.labels / seen.positives], means - deviations, means + deviations]
    )
    unit = seen.counts.sum() / seen.total
    positives[0] = seen.positives * unit
    weights[1:] = np.concatenate([totals, totals]) * (unit / 2)
    return Regression(features, positives, weights, _by_moments(seen, odds), _NO_PRIOR)


def _by_moments(seen: Observations, odds: Floats) -> Floats:
    """Return the intercept and slope that fit if each class's log `odds` are normal, with one variance.

    Newton's method starts here, since it overshoots from a curve that is far from the labels.
    """
    weighted = seen.weighted(odds)
    prevalence = seen.positives / seen.total
    of_positives = float(weighted @ seen.labels) / seen.positives
    mean = float(weighted.sum()) / seen.total
    mean_square = float(weighted @ odds) / seen.total
    rest = max(1 - prevalence, logistic.CLIP)
    gap = (of_positives - mean) / rest
    variance = max(mean_square - mean**2 - prevalence * rest * gap**2, 0)
    slope = min(max(gap / (variance + _LEVEL_WIDTH**2), -_STEEPEST_BY_LEVEL), _STEEPEST_BY_LEVEL)
    return np.array([math.log(prevalence / rest) - slope * (of_positives - gap / 2), slope])
