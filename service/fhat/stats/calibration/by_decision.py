"""Probabilities that heed a model's decisions, where those know more than its scores.

A calibrator's curve reads the score alone, but its bands count the labels on each side of the decision. If a
side's labels contradict the curve, its log odds are moved until they agree. That is the intercept correction
of a logistic model (Steyerberg, 2009, chapter 20).
"""

import numpy as np

from fhat.stats.calibration.calibrator import Bands, Calibrator
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import band_of
from fhat.stats.logistic import expit, logit
from fhat.stats.types import TINY, Floats

_BEYOND_CHANCE = 3.0
"""Within so many standard errors, the curve is the better estimate, since it pools both sides' labels."""
_MOST_TILT, _BISECTIONS = 40.0, 30
"""This tilt takes any probability to the other end, and so many steps find one to within 1e-7."""


def _tilt_to(odds: Floats, weights: Floats, positives: float) -> float:
    """Return the shift of the log odds at which the rows expect that many positives."""
    low, high = -_MOST_TILT, _MOST_TILT
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if weights @ expit(odds + middle) < positives else (low, middle)
    return (low + high) / 2


def _of_side(bands: Bands, scores: Floats, weights: Floats, chances: Floats) -> Floats:
    """Return the probabilities of one side's rows. Only those in bands with labels are held against them."""
    band, positives = band_of(np.array(bands.edges), scores), np.array(bands.positives)
    answers = positives + bands.negatives
    weights = weights * (answers > 0)[band]
    label_weights = np.bincount(band, weights, len(answers)) / np.maximum(answers, TINY)
    rates = (positives + 0.5) / (answers + 1)  # Jeffreys's half keeps a pure band from seeming certain.
    expected, variance = label_weights @ positives, label_weights**2 @ (answers * rates * (1 - rates))
    if abs(weights @ chances - expected) <= _BEYOND_CHANCE * np.sqrt(variance):
        return chances
    odds = logit(chances)
    return expit(odds + _tilt_to(odds, weights, expected))


def heeding_decisions(chances: Floats, calibrator: Calibrator, category: Category) -> Floats:
    """Return the curve's probabilities for the category, corrected if its bands are cut by decisions."""
    if calibrator.basis != "reference" or calibrator.threshold is not None:
        return chances
    corrected = np.empty(len(chances))
    for is_flagged, bands in enumerate(calibrator.bands_at(None)):
        rows = np.flatnonzero(category.flagged == is_flagged)
        corrected[rows] = _of_side(bands, category.scores[rows], category.weight(rows), chances[rows])
    return corrected
