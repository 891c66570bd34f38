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
from fhat.stats.types import SKIP, TINY, Floats

_WRONG = in_columns(np.array([[[0.0], [1.0]]]))
"""The vector of one item whose class is wrong."""


def _without_chance_gaps(sides: Sequence[tuple[Bands, Floats]]) -> list[tuple[Bands, Floats]]:
    """Return the classes' bands and items, less as many unknown items as chance alone would bring.

    A new item falls beyond its class's labels as often as a label lies beyond the others, which only the
    lowest and the highest of each class do (as in Good, 1953).
    """
    labels = np.array([bands.labels.sum() for bands, _ in sides])
    items = sum(sizes.sum() for _, sizes in sides)
    by_chance = items * np.minimum(labels, 2).sum() / max(labels.sum(), TINY)
    unknown = sum(sizes[~has_labels(bands)].sum() for bands, sizes in sides)
    kept = max(1 - by_chance / max(unknown, TINY), 0) if unknown < items else 1
    return [(bands, np.where(has_labels(bands), sizes, kept * sizes)) for bands, sizes in sides]


def _right_items(bands: Bands, sizes: Floats, fitted: Finding) -> float:
    """Return a class's right items by its bands' answers, and where those have none by its fitted curve."""
    answers = bands.labels[:, :SKIP].sum(axis=1)
    precision = fitted.value(HEADLINE["precision"]) or 0.0
    return float(sizes @ np.where(answers > 0, bands.labels[:, 1] / np.maximum(answers, TINY), precision))


def all_flags(
    classes: Sequence[Finding], banded: Sequence[Banded], unit_size: float, beside_top: bool
) -> Finding:
    """Return a finding whose precision is the share of right items. `banded` counts in units of `unit_size`.

    The bands of the top score allow for the items that a class's labels miss by chance, so `beside_top` those
    are left out here.
    """
    future = classes[0].evidence.future
    sides = [(own.bands[1], own.sizes[1]) for own in banded]
    items = classes[0].counts.sum() / unit_size
    without_class = np.round([items - sum(sizes.sum() for _, sizes in sides)], 6)
    if beside_top:
        sides = _without_chance_gaps(sides)
    right = sum(_right_items(*side, fitted) for side, fitted in zip(sides, classes, strict=True))
    kept = without_class.sum() + sum(sizes.sum() for _, sizes in sides)
    counts = counts_of(np.array([0, kept]), np.array([0, right]))
    units = reference_pools([(1, *side) for side in sides], future).units(future)
    evidence = Evidence.of(counts, future, Look(units + Units.of(_WRONG, without_class))).times(unit_size)
    return Finding("calibrated", "reference", evidence, evidence.counts)
