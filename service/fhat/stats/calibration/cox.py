"""Cox's (1958) measure of calibration: the logistic regression of the label on the log odds."""

from collections.abc import Sequence

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.observations import Observations
from fhat.stats.logistic import Regression
from fhat.stats.types import TINY, Floats

_MANY_ROWS, _LEVEL_WIDTH = 1024, 0.1
"""From so many rows, a fit on levels of this width in log odds comes first. It leaves one Newton step."""
_STEEPEST_START = 8
"""In log odds. From a start that is surer of any row, Newton's steps overshoot."""
_NO_PRIOR = np.zeros(2)


def intercepts_and_slopes(seen: Sequence[Observations]) -> list[Sequence[float | None]]:
    """For each set of probabilities. Both are None where no finite fit exists."""
    exact = {at: _regression(each) for at, each in enumerate(seen) if _overlap(each)}
    coarse = {at: _by_level(each) for at, each in exact.items() if len(each.totals) > _MANY_ROWS}
    for at, start in zip(coarse, logistic.fit_each(list(coarse.values())), strict=True):
        exact[at] = exact[at]._replace(means=start)
    found = dict(zip(exact, logistic.fit_each(list(exact.values())), strict=True))
    return [found[at].tolist() if at in found else (None, None) for at in range(len(seen))]


def _overlap(seen: Observations) -> bool:
    """Only classes whose scores overlap have a finite logistic fit."""
    is_positive, scores = seen.labels > 0, seen.scores
    if not 0 < np.count_nonzero(is_positive) < len(scores):
        return False
    has_lower_positive = scores[is_positive.argmax()] < scores[::-1][is_positive[::-1].argmin()]
    return bool(
        has_lower_positive and scores[is_positive.argmin()] < scores[::-1][is_positive[::-1].argmax()]
    )


def _regression(seen: Observations) -> Regression:
    odds = logistic.logit(seen.scores)
    weights = seen.mass * (seen.counts.sum() / seen.mass.sum())
    start = np.array([0.0, min(1.0, _STEEPEST_START / max(-odds[0], odds[-1]))])
    return Regression(np.array([np.ones(len(odds)), odds]), weights * seen.labels, weights, start, _NO_PRIOR)


def _by_level(exact: Regression) -> Regression:
    """The rows of each level merge at their mean.

    The likelihood depends on the positives only through their number and their mean. So they lose nothing as
    one last observation, which has no total.
    """
    odds = exact.features[1]
    starts = odds.searchsorted(np.arange(odds[0], odds[-1], _LEVEL_WIDTH))
    starts = starts[np.append(True, starts[1:] > starts[:-1])]
    found, totals, sums = (
        np.add.reduceat(each, starts) for each in (exact.positives, exact.totals, exact.totals * odds)
    )
    features, (positives, weights) = np.ones((2, len(starts) + 1)), np.zeros((2, len(starts) + 1))
    features[1, :-1], weights[:-1] = sums / totals, totals
    positives[-1] = found.sum()
    features[1, -1] = exact.positives @ odds / positives[-1]
    return Regression(features, positives, weights, _by_moments(features[1, :-1], found, totals), _NO_PRIOR)


def _by_moments(odds: Floats, positives: Floats, totals: Floats) -> Floats:
    """The fit if each class's log odds were normal, with one variance. Its slope is kept from
    overshooting."""
    classes = np.array([totals - positives, positives])
    sizes = np.maximum(classes.sum(axis=1), TINY)
    means = classes @ odds / sizes
    variance = (classes * (odds - means[:, None]) ** 2).sum() / sizes.sum()
    slope = min(max((means[1] - means[0]) / (variance + _LEVEL_WIDTH**2), -1.0), 1.0)
    return np.array([np.log(sizes[1] / sizes[0]) - slope * means.mean(), slope])
