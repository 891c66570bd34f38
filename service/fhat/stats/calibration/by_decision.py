"""Probabilities that heed a model's decisions, where those know more than its scores.

A calibrator's curve reads the score alone, but its bands count the labels on each side of the decision. If a
side's labels contradict the curve, its log odds are moved until they agree. That is the intercept correction
of a logistic model. It follows from the calibrator alone, so no item's probability depends on its batch.
"""

import numpy as np

from fhat.stats.calibration.calibrator import Bands, Calibrator
from fhat.stats.logistic import expit, logit
from fhat.stats.types import TINY, Bools, Floats

_BEYOND_CHANCE = 3.0
"""Within so many standard errors, the curve is the better estimate, since it pools both sides' labels."""
_MOST_TILT, _BISECTIONS = 40.0, 30
"""This tilt takes any probability to the other end, and so many steps find one to within 1e-7."""


def _tilt_to(chances: Floats, items: Floats, positives: float) -> float:
    """Return the shift of the log odds at which so many items of each chance expect that many positives."""
    odds = logit(chances)
    low = -_MOST_TILT
    high = _MOST_TILT
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if items @ expit(odds + middle) < positives else (low, middle)
    return (low + high) / 2


def _tilt_of(bands: Bands, calibrator: Calibrator) -> float:
    """Return the shift that one side's labels call for. It is 0 if the curve, anywhere in the bands, fits."""
    positives = np.array(bands.positives)
    answers = positives + bands.negatives
    items = np.array(bands.items) * (answers > 0)
    if not items.any():
        return 0.0
    weights = items / np.maximum(answers, TINY)
    rates = (positives + 0.5) / (answers + 1)  # Jeffreys's half keeps a pure band from seeming certain.
    found = weights @ positives
    error = np.sqrt(weights**2 @ (answers * rates * (1 - rates)))
    lowest, highest = calibrator.score_range
    ends = calibrator.apply(np.array([lowest, *bands.edges, highest]))
    least, most = sorted([items @ ends[:-1], items @ ends[1:]])
    if least - _BEYOND_CHANCE * error <= found <= most + _BEYOND_CHANCE * error:
        return 0.0
    share = (found / items.sum() * answers.sum() + 0.5) / (answers.sum() + 1)
    return _tilt_to((ends[:-1] + ends[1:]) / 2, items, share * items.sum())


def heeding_decisions(chances: Floats, flagged: Bools, calibrator: Calibrator) -> Floats:
    """Return the curve's probabilities, corrected if the calibrator's bands are cut by decisions."""
    if calibrator.basis != "reference" or calibrator.threshold is not None:
        return chances
    low, high = (_tilt_of(bands, calibrator) for bands in calibrator.bands_at(None))
    return expit(logit(chances) + np.where(flagged, high, low)) if low or high else chances
