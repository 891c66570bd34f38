"""Do the batch's scores still look like the reference's?

At a million rows any difference is significant, so a drift must be both large and beyond chance.
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.calibration.calibrator import Bands, Calibrator
from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.exact import clopper_pearson
from fhat.stats.types import Floats

_DRIFT_DISTANCE = 0.1
"""A smaller move is within what the estimate's bands follow by themselves."""
_DRIFT_RATIO = 1.25
"""A rare class can change by this much, which moves F1 by about a tenth, and leave the distance tiny."""
_DRIFT_ALPHA = 0.005
"""The error rate of each side of the distance, and of the ratio, so that a dashboard seldom shows a drift by
chance."""


@dataclass(frozen=True)
class Drift:
    """How far the batch's scores are from the reference's."""

    distance: float
    """The largest gap between the two distribution functions, over the bands (Kolmogorov–Smirnov)."""
    flagged_ratio: float | None
    """The batch's share of flagged items over the reference's, which matters more for a rare class."""
    drifted: bool
    """Beyond what chance explains, the distance is over 0.1, or the ratio is off by a quarter."""


def _tilted(bands: Bands, tilt: float) -> Floats:
    """Return the bands' items, had each positive been exp(`tilt`) times as likely."""
    rates = bands.labels[:, 1] / np.maximum(bands.labels.sum(axis=1), 1e-9)
    return np.asarray(np.array(bands.items) * (1 + rates * np.expm1(tilt)))


def drift(calibrator: Calibrator, sides: tuple[Ranked, Ranked], tilt: float = 0.0) -> Drift:
    """Return how far the batch's scores, `sides`, have drifted. They are cut as the calibrator's were.

    With `tilt`, it is the drift that a new prevalence leaves unexplained.
    """
    bands = calibrator.bands_at(calibrator.threshold)
    then = np.concatenate([_tilted(of_side, tilt) for of_side in bands])
    if tilt:  # Reweighted, the reference is worth about its labels of the class that gained.
        gained = sum(of_side.labels[:, int(tilt > 0)].sum() for of_side in bands)
        then *= (
            min(gained * (1 + np.exp(-abs(tilt)) * calibrator.labeled / max(gained, 1)), calibrator.labeled)
            / then.sum()
        )
    return drift_between(then, in_bands(calibrator, sides), len(bands[0].items))


def in_bands(calibrator: Calibrator, sides: tuple[Ranked, Ranked]) -> Floats:
    """Return the batch's items in each of the calibrator's bands, the unflagged first."""
    bands = calibrator.bands_at(calibrator.threshold)
    return np.concatenate(
        [side.histogram(np.array(of_side.edges)) for side, of_side in zip(sides, bands, strict=True)]
    )


def drift_between(then: Floats, now: Floats, unflagged: int) -> Drift:
    """Return the drift between two sets' items by band. The first `unflagged` bands are the unflagged."""
    before = max(float(then.sum()), 1.0)
    after = float(now.sum())
    distance = float(np.abs(np.cumsum(then / before - now / after)).max())
    # The critical value of Smirnov's (1939) two-sample test, at large sizes and on one side.
    noise = np.sqrt(-np.log(_DRIFT_ALPHA) / 2 * (1 / before + 1 / after))
    was = float(then[unflagged:].sum())
    has = float(now[unflagged:].sum())
    # Given the flagged items of both sets, the batch's part of them is binomial.
    low, high = (clopper_pearson(has, was, _DRIFT_ALPHA / 2, side) for side in (-1, 1))
    moved = low * before > (1 - low) * after or high * before < (1 - high) * after
    ratio = has / after / (was / before) if was else None
    far = ratio is None or not 1 / _DRIFT_RATIO <= ratio <= _DRIFT_RATIO
    return Drift(distance, ratio, bool(distance > max(_DRIFT_DISTANCE, noise) or (moved and far)))
