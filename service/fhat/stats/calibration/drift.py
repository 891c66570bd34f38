"""Do the batch's scores still look like the reference's?

At a million rows any difference is significant, so a drift must be both large and beyond chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fhat.stats.calibration.calibrator import Bands, Calibrator
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.exact import clopper_pearson
from fhat.stats.types import Floats

_DRIFT_DISTANCE = 0.1
"""A smaller move is within what the estimate's bands follow by themselves."""
_DRIFT_RATIO = 1.25
"""A rare class can change by this much, which moves F1 by about a tenth, and leave the distance tiny."""
_DRIFT_MIX = 0.1
"""The classes' shares may change by this much of a class's own, in all. Where two classes are often confused,
that moves their precision by about a point."""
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


def _has_moved(was: float, before: float, has: float, after: float, alpha: float) -> bool:
    """Tell whether `has` flagged items of `after` differ from `was` of `before`, beyond chance."""
    # Given the flagged items of both sets, the batch's part of them is binomial.
    low, high = (clopper_pearson(has, was, alpha / 2, side) for side in (-1, 1))
    return bool(low * before > (1 - low) * after or high * before < (1 - high) * after)


class _Share(NamedTuple):
    """The items that a reference and a batch have in one class, and in all."""

    was: float
    before: float
    has: float
    after: float


def _flagged_share(category: Category) -> _Share | None:
    """Return the category's flagged items then and now, if it has a reference or a calibrator of one."""
    own, calibrator = category.deflated, category.calibrator
    if category.reference:
        reference = category.reference.deflated
        return _Share(reference.flagged_items, reference.items, own.flagged_items, own.items)
    if calibrator is None or calibrator.basis != "reference":
        return None
    unflagged, flagged = (sum(bands.items) for bands in calibrator.bands_at(calibrator.threshold))
    if calibrator.threshold is not None:
        own = replace(own, decisions=own.scores >= calibrator.threshold)
    return _Share(flagged, unflagged + flagged, own.flagged_items, own.items)


def _shares_of_all(category: Category) -> list[_Share]:
    """Return every class's items then and now, if the category stands alone and knows them."""
    reference = category.reference
    if not reference or reference.decided_class is None or category.decided_class is None:
        return []
    classes = 1 + max(reference.decided_class.max(), category.decided_class.max())
    then = reference.deflated.tally(reference.decided_class, classes)
    now = category.deflated.tally(category.decided_class, classes)
    return [_Share(was, then.sum(), has, now.sum()) for was, has in zip(then, now, strict=True)]


def under_another_mix(categories: Sequence[Category]) -> set[str]:
    """Return the classes for which a multiclass model's references cannot speak, as the mix has changed.

    A class's false alarms come from the classes that it is confused with, so they follow the shares of those.
    Any class may be one, so all that have moved beyond chance are held against each class's own share.
    """
    judged = {
        own.name: share for own in categories if own.has_mixed_negatives and (share := _flagged_share(own))
    }
    shares = _shares_of_all(categories[0]) or list(judged.values())
    moved = sum(
        abs(share.has / share.after - share.was / share.before)
        for share in shares
        if _has_moved(*share, _DRIFT_ALPHA / len(shares))
    )
    return {name for name, share in judged.items() if moved > _DRIFT_MIX * share.has / share.after}


def drift_between(then: Floats, now: Floats, unflagged: int) -> Drift:
    """Return the drift between two sets' items by band. The first `unflagged` bands are the unflagged."""
    before = max(float(then.sum()), 1.0)
    after = float(now.sum())
    distance = float(np.abs(np.cumsum(then / before - now / after)).max())
    # The critical value of Smirnov's (1939) two-sample test, at large sizes and on one side.
    noise = np.sqrt(-np.log(_DRIFT_ALPHA) / 2 * (1 / before + 1 / after))
    was = float(then[unflagged:].sum())
    has = float(now[unflagged:].sum())
    moved = _has_moved(was, before, has, after, _DRIFT_ALPHA)
    ratio = has / after / (was / before) if was else None
    far = ratio is None or not 1 / _DRIFT_RATIO <= ratio <= _DRIFT_RATIO
    return Drift(distance, ratio, bool(distance > max(_DRIFT_DISTANCE, noise) or (moved and far)))
