"""What the classes' references say of a multiclass model's share of right items.

An item is flagged for one class at most. So the classes' flagged items have labels that are independent of
each other's, and their units add. Unlike the bands of the top score alone, this holds when the batch has
more of a class that is often wrong at the same score.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from fhat.stats.calibration.calibrator import Bands
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.finding import Finding
from fhat.stats.estimators.reference import Banded, has_labels, reference_pools
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import Units, in_columns
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import SKIP, TINY, Floats, Ints

_WRONG = in_columns(np.array([[[0.0], [1.0]]]))
"""The vector of one item whose class is wrong."""

_Side: TypeAlias = tuple[Bands, Floats]
"""The bands of a class's flagged items, and the batch's items in each."""


def end_gaps(reference: Crosstab) -> Floats:
    """Return the shares of flagged items that should lie under the lowest label, and over the highest.

    Each is what its label stands for, which is 1/(n + 1) for n random labels. Where labels tie at an end,
    leaving one out would not move that end, so no item is expected beyond it (Good, 1953).
    """
    category, index = reference.category, reference.labels.index
    is_flagged = category.flagged[index]
    if not is_flagged.any():
        return np.zeros(2)
    scores, weights = category.scores[index[is_flagged]], reference.label_weight[is_flagged]
    counts = category.unweighted.weight(index[is_flagged])
    at_ends = scores == np.array([[scores.min()], [scores.max()]])
    alone = at_ends @ weights * (at_ends @ counts == 1)
    return np.asarray(alone / (counts @ weights + alone.max() + TINY))


def _with_gaps_closed(sides: Sequence[_Side], shares: Floats) -> tuple[list[_Side], Units]:
    """Return the sides where labels speak for the items in their `end_gaps` too, and those gaps as units.

    The gaps are taken to be as full of usual items as the range of the labels is. The rest at each end
    are of a new kind, and stay unknown. A gap's true size is its share times E ~ Exp(1), as the spacings
    of order statistics are (Pyke, 1965). That is a unit's mass, so the bound allows for gaps that were
    smaller, and hid more of the new kind.

    A class without labels stays unknown, as no other class speaks for it.
    """
    spans = [np.flatnonzero(has_labels(bands)) for bands, _ in sides]
    by_place = np.array([_around(span, sizes) for span, (_, sizes) in zip(spans, sides, strict=True)])
    under, among, over = by_place.sum(axis=0)
    beyond = np.array([under, over])
    gaps = by_place.sum(axis=1, keepdims=True) * shares
    closed = np.minimum(gaps.sum(axis=0) * among / max(by_place.sum() - gaps.sum(), TINY), beyond)
    moved = [
        (bands, _moved_to_ends(span, sizes, closed / np.maximum(beyond, TINY)))
        for span, (bands, sizes) in zip(spans, sides, strict=True)
    ]
    gaps *= closed / np.maximum(gaps.sum(axis=0), TINY)
    changes = np.array([_closing(bands) for bands, _ in sides])
    units = Units.of(np.concatenate(gaps[..., None] * changes[:, None]), np.sign(gaps).ravel())
    return moved, replace(units, constant=-units.estimate)


def _around(span: Ints, sizes: Floats) -> list[float]:
    """Return the items under, among and over the labelled bands `span`. Without any, there are none."""
    return [part.sum() for part in np.split(sizes, [span[0], span[-1] + 1])] if len(span) else [0.0] * 3


def _moved_to_ends(span: Ints, sizes: Floats, shares: Floats) -> Floats:
    """Return the items by band, with these shares of those under and over the `span` in its end bands."""
    if not len(span):
        return sizes
    bands = np.arange(len(sizes))
    moved = sizes * np.where(bands < span[0], *shares)
    return sizes - moved + np.bincount(bands.clip(span[0], span[-1]), moved, len(sizes))


def _closing(bands: Bands) -> Floats:
    """Return the change in the counts when a flagged item that was unknown takes after these labels."""
    labels = bands.labels.sum(axis=0)
    flagged = labels / max(labels.sum(), TINY) - np.eye(len(labels))[SKIP]
    return in_columns(np.array([0 * flagged, flagged]))


def _right_items(bands: Bands, sizes: Floats, fitted: Finding) -> float:
    """Return a class's right items by its bands' answers, and where those have none by its fitted curve."""
    answers = bands.labels[:, :SKIP].sum(axis=1)
    precision = fitted.value(HEADLINE["precision"]) or 0.0
    return float(sizes @ np.where(answers > 0, bands.labels[:, 1] / np.maximum(answers, TINY), precision))


def all_flags(
    classes: Sequence[Finding], banded: Sequence[Banded], gaps: Floats, unit_size: float
) -> Finding:
    """Return a finding whose precision is the share of right items. `banded` counts in units of `unit_size`.

    `gaps` has a row of `end_gaps` for each class.
    """
    future = classes[0].evidence.future
    sides = [(own.bands[1], own.sizes[1]) for own in banded]
    items = classes[0].counts.sum() / unit_size
    without_class = np.round([items - sum(sizes.sum() for _, sizes in sides)], 6)
    sides, of_gaps = _with_gaps_closed(sides, gaps)
    right = sum(_right_items(*side, fitted) for side, fitted in zip(sides, classes, strict=True))
    counts = counts_of(np.array([0, items]), np.array([0, right]))
    units = reference_pools([(1, *side) for side in sides], future).units(future)
    units += of_gaps
    units += Units.of(_WRONG, without_class)
    evidence = Evidence.of(counts, future, Look(units)).times(unit_size)
    return Finding("calibrated", "reference", evidence, evidence.counts)
