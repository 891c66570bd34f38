"""What the classes' references say of a multiclass model's share of right items.

An item is flagged for one class at most. So the classes' flagged items have labels that are independent of
each other's, and their units add. Unlike the bands of the top score alone, this holds when the batch has
more of a class that is often wrong at the same score.
"""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from fhat.stats.estimators.finding import Finding
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import COLUMNS, Units, counts_in, in_columns, settled
from fhat.stats.metrics.counts import FP, TP
from fhat.stats.types import TINY

_ONLY_FLAGGED = np.diag(np.repeat([0.0, 1.0], COLUMNS))
"""The map that keeps the columns of the flagged items."""
_WRONG = in_columns(np.array([[[0.0], [1.0]]]))
"""The vector of one item whose class is wrong."""
_ANY_RATE = 0.05
"""An error rate at which to ask for looks that do not depend on it."""


def _flagged_units(finding: Finding, is_covered: bool) -> Units:
    """Return the units of a class's flagged items."""
    units = finding.evidence.looks(_ANY_RATE)[0].units.mapped(_ONLY_FLAGGED)
    if is_covered:
        precision = finding.counts[TP] / max(finding.counts[TP] + finding.counts[FP], TINY)
        units = units.mapped(settled(_ONLY_FLAGGED, precision))
    return replace(units, certain=0 * units.certain)


def all_flags(classes: Sequence[Finding], unit_size: float, is_covered: Sequence[bool]) -> Finding | None:
    """Return a finding whose precision is the share of right items, or None if a class has several readings.

    Items for which no label of their class speaks are unknown. Where a reference lacks them only by chance,
    the bands of the top score allow for them. Such a class `is_covered`, and they go by its fitted curve.
    """
    if any(len(finding.evidence.looks(_ANY_RATE)) > 1 for finding in classes):
        return None
    flagged = sum(finding.counts[TP] + finding.counts[FP] for finding in classes)
    without_class = np.array([classes[0].counts.sum() - flagged])
    units = Units.of(unit_size * _WRONG, without_class.round(6) / unit_size)
    units = reduce(operator.add, map(_flagged_units, classes, is_covered), units)
    counts = counts_in(units.estimate)
    evidence = Evidence.of(counts, classes[0].evidence.future, Look(units))
    return Finding("calibrated", "reference", evidence, counts)
