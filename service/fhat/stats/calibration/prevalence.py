"""Has the share of positives changed, while each class's scores look as they did (label shift)?

Such a change moves every score's log odds by one amount, the tilt (Elkan, 2001). Its bounds are normal
approximations, whose level `benchmarks/adversary` measures.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy.special import ndtri

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.calibration.drift import in_bands
from fhat.stats.data.ranks import Ranked
from fhat.stats.logistic import expit, logit
from fhat.stats.types import Floats

_STEPS_PER_LOG_ODDS = 50
"""Probabilities this close are merged, so that the search costs the same for any batch."""
_BISECTIONS = 50
"""This many bisections are enough for double precision."""
_TILT_STEP = 0.5
"""The step between the tilts that are tried. A metric's peak is then missed by under 0.003."""


@dataclass(frozen=True)
class Prevalence:
    """One estimate of the batch's share of positives, and the reference's share by the same method."""

    now: float
    then: float
    error: float = 0.0
    """The standard error of `now`."""


@dataclass(frozen=True)
class Shift:
    """The change in the share of positives, estimated in several ways."""

    estimates: Sequence[Prevalence]
    """The first is by maximum likelihood, which is efficient if the calibrator is right. The others are by
    the method of moments, which holds even if it is not."""
    least: float
    """No share is taken as nearer to 0 or 1 than half an item."""

    def _tilts(self, errors: float) -> Floats:
        now, then, error = np.array([astuple(estimate) for estimate in self.estimates]).T
        return logit(np.clip(now + errors * error, self.least, 1 - self.least)) - logit(then)

    @property
    def tilt(self) -> float:
        """The change in log odds."""
        return float(self._tilts(0)[0])

    @property
    def candidates(self) -> list[float]:
        """The tilt by each estimate."""
        return list(self._tilts(0).tolist())

    def tilts(self, alpha: float) -> list[float]:
        """Return the tilts to try: two bounds that cover every estimate, and tilts between them.

        The bounds are one-sided and normal, at this error rate. The tilts between them are needed since F1
        and accuracy first rise with the tilt, and then fall.
        """
        z = float(-ndtri(alpha))
        low = float(self._tilts(-z).min())
        high = float(self._tilts(z).max())
        between = np.arange(np.ceil(low / _TILT_STEP), high / _TILT_STEP) * _TILT_STEP
        return [low, high, self.tilt, *between.tolist()]


def estimate_shift(
    calibrator: Calibrator, chances: Floats, counts: Floats | None, sides: tuple[Ranked, Ranked]
) -> Shift:
    """Estimate the change in the share of positives from the reference to a batch.

    `chances` are the batch's calibrated probabilities, and `sides` its scores, cut as the bands are.
    """
    least = 0.5 / (sides[0].size + sides[1].size + 1)
    by_moments = _by_moments(calibrator, sides)
    likeliest = replace(_likeliest(calibrator, chances, counts, least), error=by_moments[0].error)
    return Shift([likeliest, *by_moments], least)


def _likeliest(calibrator: Calibrator, chances: Floats, counts: Floats | None, least: float) -> Prevalence:
    """Return the most likely share of positives, found by bisection.

    The EM of Saerens, Latinne and Decaestecker (2002) converges there. With the reference's share ρ, a
    probability p has likelihood π·p/ρ + (1−π)·(1−p)/(1−ρ) at share π.
    """
    then = min(max(calibrator.prevalence, 1e-9), 1 - 1e-9)
    level = np.rint(logit(chances) * _STEPS_PER_LOG_ODDS).astype(np.int64)
    level -= level.min()
    items = np.bincount(level, counts).astype(np.float64)
    mean = np.bincount(level, chances if counts is None else chances * counts)[items > 0] / items[items > 0]
    items = items[items > 0]
    positive = mean / then
    negative = (1 - mean) / (1 - then)
    low, high = least, 1 - least
    for _ in range(_BISECTIONS):
        now = (low + high) / 2
        rises = items @ ((positive - negative) / (now * positive + (1 - now) * negative)) > 0
        low, high = (now, high) if rises else (low, now)
    return Prevalence(now, then)


def _by_moments(calibrator: Calibrator, sides: tuple[Ranked, Ranked]) -> list[Prevalence]:
    """Return scaled probability averages (Bella et al., 2010), with standard errors by the delta method.

    Any function h of the score has the mean π·μ₁ + (1−π)·μ₀ in the batch, where μ₁ and μ₀ are its means among
    the reference's positives and negatives. Here h is the probability in the middle of the score's band.
    The first estimate leaves the skipped items out. People skip the hard ones, so the others give them
    labels.
    """
    bands = calibrator.bands_at(calibrator.threshold)
    first, last = calibrator.score_range
    ends = [np.array([first, *of_side.edges, last]) for of_side in bands]
    if calibrator.threshold is not None:
        ends[0][-1] = ends[1][0] = calibrator.threshold
    h = calibrator.apply(np.concatenate([edges[:-1] / 2 + edges[1:] / 2 for edges in ends]))

    def mean_and_variance(seen: Floats, weights: Floats) -> tuple[float, float]:
        total = max(float(seen @ weights), 1e-9)
        mean = float((seen * weights) @ h) / total
        one_more = 1 / (seen.sum() + 1) ** 2  # For an item at the far end that the sample missed.
        return mean, float((seen * weights**2) @ (h - mean) ** 2) / total**2 + one_more

    labels = np.vstack([of_side.labels for of_side in bands])
    weights = np.concatenate([of_side.items for of_side in bands]) / np.maximum(labels.sum(axis=1), 1e-9)
    batch = in_bands(calibrator, sides)
    mean, variance = mean_and_variance(batch, np.ones(len(h)))

    def estimate(negatives: Floats, positives: Floats) -> Prevalence:
        negative, of_negative = mean_and_variance(negatives, weights)
        positive, of_positive = mean_and_variance(positives, weights)
        gap = max(positive - negative, 1e-9)
        now = min(max((mean - negative) / gap, 0.0), 1.0)
        error = np.sqrt(variance + (1 - now) ** 2 * of_negative + now**2 * of_positive) / gap
        then = float(weights @ positives) / max(float(weights @ (negatives + positives)), 1e-9)
        return Prevalence(now, min(max(then, 1e-9), 1 - 1e-9), float(error))

    # The extremes make those above some h positive and the rest negative, or the other way round.
    negatives, positives, skipped = labels.T
    above = [h >= level for level in np.unique(h[skipped > 0])]
    splits = [skipped * side for is_above in above for side in (is_above, ~is_above)]
    return [
        estimate(negatives, positives),
        *(estimate(negatives + skipped - as_positive, positives + as_positive) for as_positive in splits),
    ]


def shifted(chances: Floats, tilt: float) -> Floats:
    """Return the probabilities with their log odds moved by `tilt`."""
    return expit(logit(chances) + tilt)
