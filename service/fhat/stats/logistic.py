"""Logistic regression on a handful of features, by Newton's method."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fhat.stats.types import Bools, Floats

CLIP = 1e-15
"""How near to 0 or 1 a probability may come before its logarithm is taken."""


_CONVERGED = 1e-9
"""Newton's decrement: the squared distance to the optimum, in standard errors."""
_LONG, _NEARLY_CONVERGED = 1024, 1e-8
"""A regression with more rows than the first is nearly converged at the second, a decrement per row. The more
rows, the further the loss is a parabola, so that one last step from there is exact."""
_HALVINGS = 40
"""A step that does not help at 1e-12 of its length is lost in rounding."""
_CACHED = 2**16
"""The numbers in the features of a stack, so that it stays in the processor's cache."""


def logit(probabilities: Floats, clip: float = CLIP) -> Floats:
    """Return the finite logit of each probability.

    On long columns, this, `expit` and `softplus` are far faster than SciPy's.
    """
    kept = np.minimum(np.maximum(probabilities, clip), 1 - clip)
    return np.asarray(np.log(kept / (1 - kept)))


def expit(odds: Floats) -> Floats:
    """Return the probability of each log odds."""
    return np.asarray(1 / (1 + np.exp(-np.maximum(odds, -700))))


def softplus(odds: Floats) -> Floats:
    """Return −ln(1 − probability) for each log odds."""
    return np.asarray(np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))))


class Regression(NamedTuple):
    """A logistic regression, or a stack of them along a first axis.

    The coefficients have independent normal priors.
    """

    features: Floats
    """A row per feature."""
    positives: Floats
    totals: Floats
    means: Floats
    """The means of the priors. The search starts here."""
    precisions: Floats
    """1 over the variances of the priors."""

    def odds(self, coefficients: Floats) -> Floats:
        """Return each observation's log odds."""
        return (coefficients[..., None, :] @ self.features)[..., 0, :]

    def loss(self, coefficients: Floats, odds: Floats) -> Floats:
        """Return the negative log posterior, up to a constant."""
        of_prior = (self.precisions * (coefficients - self.means) ** 2).sum(axis=-1) / 2
        return np.asarray((self.totals * softplus(odds) - self.positives * odds).sum(axis=-1) + of_prior)

    def newton_step(self, coefficients: Floats, odds: Floats) -> tuple[Floats, Floats]:
        """Return Newton's step from these coefficients, and Newton's decrement."""
        chances = expit(odds)
        expected = self.totals * chances
        slope = (self.features @ (self.positives - expected)[..., None])[..., 0]
        slope -= self.precisions * (coefficients - self.means)
        curvature = (self.features * (expected * (1 - chances))[..., None, :]) @ self.features.swapaxes(
            -1, -2
        )
        diagonal = np.einsum("...ii->...i", curvature)
        diagonal += self.precisions + 1e-12 * (1 + diagonal)  # It stays invertible, whatever the data.
        step = np.asarray(np.linalg.solve(curvature, slope[..., None])[..., 0], np.float64)
        return step, (slope * step).sum(axis=-1)

    def only(self, keep: Bools) -> "Regression":
        """Return the regressions of this stack that `keep` marks."""
        return Regression(*(array[keep] for array in self))


def _stacked(regressions: Sequence[Regression], length: int) -> Regression:
    """Return the regressions as one stack, each filled up to `length` with observations of no weight."""
    if len(regressions) == 1 and len(regressions[0].totals) == length:
        return Regression(*(array[None] for array in regressions[0]))
    size, first = len(regressions), regressions[0]
    features = np.zeros((size, len(first.means), length))
    positives, totals = np.zeros((2, size, length))
    for at, regression in enumerate(regressions):
        used = len(regression.totals)
        features[at, :, :used], positives[at, :used], totals[at, :used] = regression[:3]
    means, precisions = np.array([regression[3:] for regression in regressions]).swapaxes(0, 1)
    return Regression(features, positives, totals, means, precisions)


def _newton(stack: Regression, steps: int) -> Floats:
    """Return the most probable coefficients of each regression in a stack, by Newton's method.

    A step that does not help is halved, and a regression leaves the stack once it has converged.
    """
    length, found = stack.totals.shape[-1], stack.means.copy()
    enough = _NEARLY_CONVERGED * length if length > _LONG else _CONVERGED
    places = np.arange(len(found))
    best = stack.means
    odds = stack.odds(stack.means)
    least = None
    is_moving = np.ones(len(found), np.bool_)
    for _ in range(steps):
        step, gain = stack.newton_step(best, odds)
        if not (goes_on := is_moving & (gain >= enough)).all():
            found[places] = best + step * (is_moving & (gain >= _CONVERGED))[:, None]
            if not goes_on.any():
                return found
            stack = stack.only(goes_on)
            least = None if least is None else least[goes_on]
            places, best, odds, step = places[goes_on], best[goes_on], odds[goes_on], step[goes_on]
        least = stack.loss(best, odds) if least is None else least
        for _ in range(_HALVINGS):
            odds = stack.odds(best + step)
            tried = stack.loss(best + step, odds)
            if (is_moving := tried <= least).all():
                break
            step[~is_moving] /= 2
        best, least = best + step * is_moving[:, None], tried
    found[places] = best
    return found


def _padded(length: int) -> int:
    """Return the length to which a regression is filled up: one of two lengths per doubling.

    Only its own length decides, so no other fit moves its rounding.
    """
    unit = 1 << max(length.bit_length() - 2, 0)
    return length if length > _LONG else -(-length // unit) * unit


def fit_each(regressions: Sequence[Regression], steps: int = 50) -> list[Floats]:
    """Return the most probable coefficients of each regression.

    Those of about one length are fitted as a stack, since a short one costs little but NumPy's calls.
    """
    by_shape: dict[tuple[int, int], list[int]] = defaultdict(list)
    for at, regression in enumerate(regressions):
        by_shape[len(regression.means), _padded(len(regression.totals))].append(at)
    found: dict[int, Floats] = {}
    for (features, length), places in by_shape.items():
        most = max(_CACHED // max(features * length, 1), 1) if length <= _LONG else 1
        for first in range(0, len(places), most):
            chunk = places[first : first + most]
            found.update(
                zip(chunk, _newton(_stacked([regressions[at] for at in chunk], length), steps), strict=True)
            )
    return [found[at] for at in range(len(regressions))]


def fit(
    features: Floats, positives: Floats, totals: Floats, means: Floats, precisions: Floats, steps: int = 50
) -> Floats:
    """Return the most probable coefficients of one `Regression`."""
    return fit_each([Regression(features, positives, totals, means, precisions)], steps)[0]


def degrees_of_freedom(features: Floats, totals: Floats, chances: Floats, precisions: Floats) -> float:
    """Return a penalised fit's effective number of parameters.

    That is the trace of its hat matrix (Eilers and Marx, 1996).
    """
    information = (features * (totals * chances * (1 - chances))) @ features.T
    ridge = np.diag(precisions + 1e-12 * information.diagonal())  # As in `fit`, lest rounding swallow it.
    return float(np.trace(np.linalg.solve(information + ridge, information)))
