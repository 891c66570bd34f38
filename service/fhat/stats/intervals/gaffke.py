"""The one bound for a fixed sample: Gaffke's (2005), with a saddlepoint formula in place of simulation.

A ratio of counts exceeds θ just when a sum is positive, which for precision is Σ (tp − θ·(tp + fp)). Let unit
i add the value gᵢ to that sum, and let g₀ be the worst value that a unit could have had. Gaffke's p-value is

    P( Σ gᵢ·Eᵢ + g₀·E₀ ≤ 0 ),   with independent E ~ Exp(1),

and the lower bound is the θ at which it reaches the error rate α. For two values that is Clopper and
Pearson's (1934) bound. The extra unit allows for the errors that a sample happened to miss.

`_masses` finds the tail, `furthest` the counts that lie at its edge, and `_lowest` the θ. Any other smooth
metric is taken as linear where its bound lies, which is the usual saddlepoint method for a function of sums
(Daniels and Young, 1991). Each function answers many questions at once, along the last axis but one.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from fhat.stats.intervals.units import COLUMNS, SURPLUS, Units, by_group
from fhat.stats.progress import check_in
from fhat.stats.types import SKIP, TINY, Bools, Floats

Tangent: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""A function from counts shaped (..., question, count) to each question's value and its gradient."""

_MOST_STEPS = 40
"""Of Newton's method. It takes about five, and more only where hardly any tail exists."""
_LONGEST_STEP = 2.0
"""In the logarithm of the tilt. A longer step can leap over the root."""
_TAIL_TOLERANCE = 1e-6
"""In standard deviations. It moves an error rate by a few parts in a million."""
_MOST_TILT = 1e7
"""At this tilt, all that could vanish from the counts has done so to seven digits."""
_LEAST_ROOT = 0.01
"""An error rate near one half puts the bound at the mean, where r* is 0/0."""
_MOST_TANGENTS = 12
"""A ratio takes about four. A metric whose worst case lies between two places takes all."""
_SETTLED = 1e-4
"""A step that moves a bound by less than this share of its distance is the last."""
_PAIRED_STARTS = np.array([(first, 0.5, 0.5, last) for first in (0, 1) for last in (0, 1)])
"""Shares of positives among each group's unknown items. The models agree in the first group and the last."""
_MOST_SECANTS = 4
"""Of one step. One is enough unless the metric is all but undefined at an end of the step."""
_LEVEL = 0.3
"""A step ends where its slope is within this share of that at its start (Wolfe, 1969)."""
_MARGIN = 0.1
"""A secant keeps this share of the bracket from either end, so that a steep end does not stall it."""


def _masses(copies: Floats, values: Floats, alpha: Floats) -> Floats:
    """Return the mean of each unit's mass E, given that Σ g·E lies at its quantile `alpha`.

    Tilted by exp(−t·g·E), a mass has the mean μ = 1/(1 + t·g). The sum lies below Σ g·μ with the probability
    Φ(−r*), where by Barndorff-Nielsen's (1986) formula

        r* = w + log(u/w)/w,   w² = 2·Σ (μ − 1 − log μ),   u² = Σ (μ − 1)².

    Newton's method finds the t at which that is `alpha`. It works on s = t/(1 + t·min g), which has no pole.
    """
    values = np.where(copies > 0, values, 0)
    values /= np.maximum(np.abs(values).max(axis=-1, keepdims=True), TINY)
    harm, quantile = np.maximum(-values.min(axis=-1), 0), -ndtri(alpha)
    variance = (copies * values**2).sum(axis=-1)
    tilt = np.minimum(np.maximum(quantile, _LEAST_ROOT) / np.sqrt(variance + TINY), _MOST_TILT)
    for _ in range(_MOST_STEPS):
        damping = 1 + tilt * harm
        pull = (tilt / damping)[..., None] * values
        excess = -pull / (1 + pull)
        w = np.sqrt(np.maximum(2 * (copies * (excess + np.log1p(pull))).sum(axis=-1), TINY))
        u = np.sqrt(np.maximum((copies * excess**2).sum(axis=-1), TINY))
        wanted = np.maximum(quantile - np.log(u / w) / w, _LEAST_ROOT)
        is_open = (np.abs(wanted - w) > _TAIL_TOLERANCE) & ((tilt < _MOST_TILT) | (w > wanted))
        if not is_open.any():
            break
        step = np.log(wanted / w) * damping * (w / u) ** 2
        tilt = np.minimum(tilt * np.exp(is_open * step.clip(-_LONGEST_STEP, _LONGEST_STEP)), _MOST_TILT)
    return np.asarray(1 + excess)


def settled(vectors: Floats, positive: Floats | Bools) -> Floats:
    """Return the vectors with this share of each group's unknown items positive, and the rest negative."""
    columns = by_group(vectors).copy()
    columns[..., 1] += columns[..., SKIP] * positive
    columns[..., 0] += columns[..., SKIP] * (1 - positive)
    columns[..., SKIP] = 0
    return columns.reshape(vectors.shape)


def _harmfully_settled(vectors: Floats, gains: Floats) -> Floats:
    """Return the vectors in which each group's unknown items have the label that gains least."""
    return settled(vectors, gains[..., 1::COLUMNS] < gains[..., 0::COLUMNS])


def _rates_and_kept(vectors: Floats) -> tuple[Floats, Floats]:
    """Return each group's shares of negatives and positives, and the share of it that is no surplus."""
    columns = by_group(vectors)
    total = columns[..., :1] + columns[..., 1:2]
    total = np.where(total > TINY, total, np.inf)
    return columns[..., :SKIP] / total, 1 - columns[..., SURPLUS:] / total


def counts_in(vectors: Floats) -> Floats:
    """Return the confusion counts of settled vectors: each group's rates times its size (Hájek, 1971)."""
    counts = by_group(vectors)[..., :SKIP] * _rates_and_kept(vectors)[1]
    return counts.reshape(*vectors.shape[:-1], -1)


def gains_at(vectors: Floats, gradients: Floats) -> Floats:
    """Return what each column gains at these settled vectors, given the gradients at their counts.

    An unknown item gains as the worse label does.
    """
    rates, kept = _rates_and_kept(vectors)
    by_label = gradients.reshape(rates.shape)
    mean = by_label[..., :1] * rates[..., :1] + by_label[..., 1:] * rates[..., 1:]
    by_label = kept * by_label + (1 - kept) * mean
    unknown = np.minimum(by_label[..., :1], by_label[..., 1:])
    return np.concatenate([by_label, unknown, -mean], axis=-1).reshape(vectors.shape)


class Point(NamedTuple):
    """A sum of units at some masses, in settled vectors. The unseen unit is kept apart."""

    seen: Floats
    mass: Floats
    """The unseen unit's, repeated in each column."""
    unseen: Floats

    @property
    def total(self) -> Floats:
        """The whole sum."""
        return self.seen + self.mass * self.unseen

    def towards(self, other: "Point", share: Floats) -> "Point":
        """Return the point that lies this share of the way to the other, for each question."""
        return Point(*(own + share[..., None] * (its - own) for own, its in zip(self, other, strict=True)))


Search: TypeAlias = Callable[[Floats], Point]
"""A function from each question's gains to its furthest point."""


def furthest(units: Units, gains: Floats, alpha: Floats) -> Point:
    """Return the likeliest sum of the units at which its value by these gains is at its lower bound."""
    check_in()
    unseen = units.unseen(gains)
    values = np.concatenate([units.values(gains), (unseen * gains).sum(axis=-1, keepdims=True)], axis=-1)
    copies = np.concatenate([units.copies, np.ones((*units.copies.shape[:-1], 1))], axis=-1)[..., None, :]
    masses = copies * _masses(copies, values, alpha)
    seen = units.constant[..., None, :] + units.total(masses[..., :-1]) + units.half_step(gains)
    mass = np.broadcast_to(masses[..., -1:], seen.shape)
    return Point(_harmfully_settled(seen, gains), mass, _harmfully_settled(unseen, gains))


class _Place(NamedTuple):
    """A point of the search, with each question's gains there and its lowest value so far."""

    point: Point
    values: Floats
    gains: Floats

    @staticmethod
    def at(point: Point, tangent: Tangent) -> "_Place":
        total = point.total
        values, gradients = tangent(counts_in(total))
        return _Place(point, values, gains_at(total, gradients))

    def moved(self, target: Point, tangent: Tangent, is_open: Bools) -> tuple["_Place", Floats]:
        """Return the lowest place on the way to the target, and about how far the value has fallen.

        Where the target lies past the lowest place, secants of the slope narrow down where that is.
        """
        step = target.total - self.point.total
        slope = np.minimum((self.gains * step).sum(axis=-1), 0) * is_open
        if not (is_falling := slope < 0).any():
            return self, slope
        share, values = is_falling * 1.0, self.values
        near, far = np.array([0 * share, slope]), np.array([share, 0 * slope])
        for _ in range(_MOST_SECANTS):
            place = _Place.at(self.point.towards(target, share), tangent)
            values, here = (
                np.minimum(values, place.values),
                np.array([share, (place.gains * step).sum(axis=-1)]),
            )
            near, far = np.where(here[1] < 0, here, near), np.where(here[1] < 0, far, here)
            is_falling &= (np.abs(here[1]) > -_LEVEL * slope) & (near[0] < 1)
            if not is_falling.any():
                break
            root = np.divide(near[1], near[1] - far[1], 0 * share, where=is_falling)
            share = np.where(
                is_falling, near[0] + (far[0] - near[0]) * root.clip(_MARGIN, 1 - _MARGIN), share
            )
        return place._replace(values=values), -slope * share


def _lowest(tangent: Tangent, search: Search, start: Floats) -> Floats:
    """Return each question's lowest value, by following its gradient to the furthest point again and again.

    For a ratio of plain sums, the gradient at the value θ is that of the sum which tests θ. So this is
    Dinkelbach's (1967) iteration, and it ends at Gaffke's bound. Otherwise it is Frank and Wolfe's (1956)
    method. The unseen unit moves by steps of its own, since errors may do most harm when they are split
    between several places.
    """
    estimate = _Place.at(Point(start, 0 * start, 0 * start), tangent)
    place = _Place.at(search(estimate.gains), tangent)
    is_open = np.ones(place.values.shape, np.bool_)
    for _ in range(_MOST_TANGENTS):
        target = search(place.gains)
        place, by_unseen = place.moved(place.point._replace(unseen=target.unseen), tangent, is_open)
        place, by_masses = place.moved(target._replace(unseen=place.point.unseen), tangent, is_open)
        is_open &= by_unseen + by_masses > _SETTLED * np.abs(estimate.values - place.values)
        if not is_open.any():
            break
    return place.values


def _starts(vectors: Floats, paired: bool) -> list[Floats]:
    """Return the settled vectors from which to search.

    A difference may rise and then fall as the items on which both models agree turn positive. So where some
    of those are unknown, the search starts from each way to label them.
    """
    unknown = vectors[..., SKIP::COLUMNS]
    if not (paired and (unknown[..., 0::4].any() or unknown[..., 3::4].any())):
        return [settled(vectors, np.array(0.5))]
    return [settled(vectors, np.resize(shares, unknown.shape[-1])) for shares in _PAIRED_STARTS]


def lower_bounds(tangent: Tangent, search: Search, estimate: Floats, certain: Floats, paired: bool) -> Floats:
    """Return each question's lower bound, which is no lower than the `certain` counts prove."""
    bounds = np.min([_lowest(tangent, search, start) for start in _starts(estimate, paired)], axis=0)
    if not certain.any():
        return np.asarray(bounds)

    def worst_case(gains: Floats) -> Point:
        return Point(_harmfully_settled(certain, gains), 0 * certain, 0 * certain)

    proved = np.min([_lowest(tangent, worst_case, start) for start in _starts(certain, paired)], axis=0)
    return np.asarray(np.where(certain.any(axis=-1), np.maximum(bounds, proved), bounds))
