"""What the classes' references say of a multiclass model's share of right items.

An item is flagged for one class at most. So the classes' flagged items have labels that are independent of
each other's, and their units add. Unlike the bands of the top score alone, this holds when the batch has
more of a class that is often wrong at the same score.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.calibration.calibrator import Bands
from fhat.stats.estimators.finding import Finding
from fhat.stats.estimators.reference import Banded, has_labels, reference_pools
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import Units, in_columns
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import SKIP, TINY, Bools, Floats

_WRONG = in_columns(np.array([[[0.0], [1.0]]]))
"""The vector of one item whose class is wrong."""


def _with_gaps_closed(sides: Sequence[tuple[Bands, Floats]]) -> list[tuple[Bands, Floats]]:
    """Return the classes' bands and items, where each class's labels also speak for its items beyond them.

    They do so only for as many as chance would bring: a new item is the lowest or the highest among itself
    and n labels 2 times in n + 1. A class without labels stays unknown, as no other class speaks for it.
    """
    known = [(bands, sizes) for bands, sizes in sides if has_labels(bands).any()]
    by_chance = sum(sizes.sum() * min(2 / (bands.labels.sum() + 1), 1) for bands, sizes in known)
    beyond = sum(sizes[~has_labels(bands)].sum() for bands, sizes in known)
    share = min(by_chance / max(beyond, TINY), 1)
    return [(bands, _moved_to_labels(has_labels(bands), sizes, share)) for bands, sizes in sides]


def _moved_to_labels(is_labelled: Bools, sizes: Floats, share: float) -> Floats:
    """Return the items by band, with that share of each unlabelled band's in the nearest labelled one."""
    labelled = np.flatnonzero(is_labelled)
    if not len(labelled):
        return sizes
    nearest = labelled.take(labelled.searchsorted(np.arange(len(sizes))), mode="clip")
    return (1 - share) * sizes + share * np.bincount(nearest, sizes, len(sizes))


def _right_items(bands: Bands, sizes: Floats, fitted: Finding) -> float:
    """Return a class's right items by its bands' answers, and where those have none by its fitted curve."""
    answers = bands.labels[:, :SKIP].sum(axis=1)
    precision = fitted.value(HEADLINE["precision"]) or 0.0
    return float(sizes @ np.where(answers > 0, bands.labels[:, 1] / np.maximum(answers, TINY), precision))


def all_flags(
    classes: Sequence[Finding], banded: Sequence[Banded], unit_size: float, beside_top: bool
) -> Finding:
    """Return a finding whose precision is the share of right items. `banded` counts in units of `unit_size`.

    `beside_top`, the bands of the top score allow for scores that have moved, so small gaps are closed here.
    """
    future = classes[0].evidence.future
    sides = [(own.bands[1], own.sizes[1]) for own in banded]
    items = classes[0].counts.sum() / unit_size
    without_class = np.round([items - sum(sizes.sum() for _, sizes in sides)], 6)
    if beside_top:
        sides = _with_gaps_closed(sides)
    right = sum(_right_items(*side, fitted) for side, fitted in zip(sides, classes, strict=True))
    counts = counts_of(np.array([0, items]), np.array([0, right]))
    units = reference_pools([(1, *side) for side in sides], future).units(future)
    evidence = Evidence.of(counts, future, Look(units + Units.of(_WRONG, without_class))).times(unit_size)
    return Finding("calibrated", "reference", evidence, evidence.counts)
