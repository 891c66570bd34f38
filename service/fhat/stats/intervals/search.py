"""From the tail of a sum, which `gaffke` gives, to the bound on a metric.

At its bound, a ratio of plain sums has the gradient of the very sum that tests it. Any other smooth metric is
taken as linear where its bound lies, which is the saddlepoint method for a function of sums (Daniels and
Young, 1991). So the search follows the metric's gradient to the furthest sum, again and again.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.units import COLUMNS, counts_in, gains_at, harmfully_settled, settled
from fhat.stats.types import SKIP, Bools, Floats, Ints

Tangent: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""A function from counts shaped (sample, question, count) to each question's value and its gradient."""
Search: TypeAlias = Callable[[Floats, Ints], Point]
"""A function from some samples' gains, and the numbers of those samples, to their furthest points."""
Starts: TypeAlias = Callable[[Floats], list[Floats]]
"""A function from vectors with unknown items to ways of settling them, for a metric with several hollows."""

_MOST_TANGENTS = 12
"""A ratio takes about four. A metric whose worst case lies between two places takes all."""
_SETTLED = 1e-4
"""A step that moves a bound by less than this share of its distance is the last."""
_MOST_SECANTS = 4
"""The most secants in one step. One is enough unless the metric is all but undefined at one of its ends."""
_LEVEL = 0.3
"""A step ends where its slope is within this share of that at its start (Wolfe, 1969)."""
_MARGIN = 0.1
"""A secant keeps this share of the bracket from either end, so that a steep end does not stall it."""
_BENDING = (0.1, 0.01)
"""The error rates at which the allowance for curvature begins, and at which it grows faster."""
_NUDGE = 0.25
"""The share of a unit by which a second difference moves the counts."""


def allowing_for_curvature(alpha: Floats, power: Floats | float) -> Floats:
    """Return the error rates at which to search, so that a metric that is only nearly linear keeps `alpha`.

    The further out a bound lies, the more the metric bends. Under enumeration that begins to show at an error
    rate of 10%, and grows eight times as fast beyond 1%.
    """
    slightly, fully = (np.minimum(alpha / start, 1) for start in _BENDING)
    return np.asarray(alpha * slightly ** (power / 8) * fully**power)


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

    def only(self, samples: Bools) -> "_Place":
        return _Place(self.point.only(samples), self.values[samples], self.gains[samples])

    def moved(self, target: Point, tangent: Tangent, is_open: Bools) -> tuple["_Place", Floats]:
        """Return the lowest place on the way to the target, and about how far the value has fallen.

        Where the target lies past the lowest place, secants of the slope narrow down where that is.
        """
        step = target.total - self.point.total
        slope = np.minimum(np.vecdot(self.gains, step), 0) * is_open
        if not (is_falling := slope < 0).any():
            return self, slope
        share, values = is_falling * 1.0, self.values
        # Each end of the bracket is a share of the step, and the slope there.
        near = np.array([0 * share, slope])
        far = np.array([share, 0 * slope])
        for _ in range(_MOST_SECANTS):
            place = _Place.at(self.point.towards(target, share), tangent)
            values = np.minimum(values, place.values)
            here = np.array([share, np.vecdot(place.gains, step)])
            near = np.where(here[1] < 0, here, near)
            far = np.where(here[1] < 0, far, here)
            is_falling &= (np.abs(here[1]) > -_LEVEL * slope) & (near[0] < 1)
            if not is_falling.any():
                break
            root = np.divide(near[1], near[1] - far[1], 0 * share, where=is_falling)
            within = near[0] + (far[0] - near[0]) * root.clip(_MARGIN, 1 - _MARGIN)
            share = np.where(is_falling, within, share)
        return place._replace(values=values), -slope * share


def _lowest(tangent: Tangent, search: Search, start: Floats, floors: Floats) -> Floats:
    """Return each sample's lowest value for each question, or any that is no higher than its floor.

    For a ratio of plain sums this is Dinkelbach's (1967) iteration, and otherwise Frank and Wolfe's (1956)
    method. The unseen unit moves by steps of its own, since errors may do most harm when they are split
    between several places. A sample leaves the arrays once all its questions are settled.
    """
    samples = np.arange(len(start))
    estimate = _Place.at(Point(start, 0 * start, 0 * start), tangent)
    place = _Place.at(search(estimate.gains * (floors < np.inf)[..., None], samples), tangent)
    found = np.minimum(place.values, estimate.values)
    two_steps_ago = place.values + np.inf
    is_open = place.values > floors
    for _ in range(_MOST_TANGENTS):
        goes_on = np.asarray(is_open.any(axis=1))
        if not goes_on.any():
            break
        if not goes_on.all():
            place, samples = place.only(goes_on), samples[goes_on]
            is_open, two_steps_ago = is_open[goes_on], two_steps_ago[goes_on]
        target = search(place.gains * is_open[..., None], samples)
        a_step_ago = place.values
        place, by_unseen = place.moved(place.point._replace(unseen=target.unseen), tangent, is_open)
        place, by_masses = place.moved(target._replace(unseen=place.point.unseen), tangent, is_open)
        found[samples] = np.minimum(found[samples], place.values)
        # At the end of its range a metric still has a slope, but two steps have not moved it.
        fall = np.minimum(by_unseen + by_masses, two_steps_ago - place.values)
        is_open &= fall > _SETTLED * np.abs(estimate.values[samples] - place.values)
        is_open &= place.values > floors[samples]
        two_steps_ago = a_step_ago
    return np.asarray(found)


def corners(vectors: Floats, groups: int) -> list[Floats]:
    """Return each way to label the unknown items alike within each of so many groups, in all categories."""
    unknown = vectors[..., SKIP::COLUMNS]
    labels = [(0, 1) if unknown[..., group::groups].any() else (0,) for group in range(groups)]
    return [settled(vectors, np.resize(way, unknown.shape[-1])) for way in itertools.product(*labels)]


def _different_first(options: Floats) -> Floats:
    """Return the starts along the first axis, without as many repeats as every sample has.

    A sample has each start several times over where others beside it have unknown items in more groups.
    """
    is_repeat = np.array(
        [(options[:at] == option).all(axis=-1).any(axis=0) for at, option in enumerate(options)]
    )
    order = np.argsort(is_repeat, axis=0, kind="stable")[: np.count_nonzero(~is_repeat, axis=0).max()]
    return np.take_along_axis(options, order[..., None], axis=0)


def bounds_by_search(
    tangent: Tangent,
    search: Search,
    sides: Ints,
    estimate: Floats,
    certain: Floats,
    starts: Starts | None = None,
    useless_beyond: Floats | None = None,
) -> Floats:
    """Return each sample's bound for each question. It lies no further out than the `certain` counts allow.

    An upper bound is the lowest value of the metric's negative, for which `search` is then given the gains.
    Once a bound is known to lie past `useless_beyond`, its search stops, and the number is no bound at all.
    """
    estimate, certain, _ = np.broadcast_arrays(estimate, certain, sides[:, None])
    floors = np.full(estimate.shape[:-1], -np.inf) if useless_beyond is None else -sides * useless_beyond

    def signed(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangent(counts)
        return -sides * values, -sides[:, None] * gradients

    def lowest(search: Search, vectors: Floats) -> Floats:
        if starts is None or not vectors[..., SKIP::COLUMNS].any():
            return _lowest(signed, search, settled(vectors, np.array(0.5)), floors)
        options = _different_first(np.array(starts(vectors)))
        return np.asarray(np.min([_lowest(signed, search, start, floors) for start in options], axis=0))

    def worst_case(gains: Floats, samples: Ints) -> Point:
        own = certain[samples]
        return Point(harmfully_settled(own, gains), 0 * own, 0 * own)

    bounds = lowest(search, estimate)
    if certain.any():
        bounds = np.where(certain.any(axis=-1), np.maximum(bounds, lowest(worst_case, certain)), bounds)
    return np.asarray(-sides * bounds)


def bias(metric: Callable[[Floats], Floats], estimate: Floats, vectors: Floats) -> Floats:
    """Return what one unit of each of these vectors adds to the bias of a metric of the counts.

    To second order, that is half of the metric's second difference along the unit (Quenouille, 1956).
    """
    step = _NUDGE * settled(vectors, np.array(0.5))
    below = metric(counts_in(estimate - step))
    above = metric(counts_in(estimate + step))
    middle = metric(counts_in(np.atleast_2d(estimate)))
    return np.asarray((below - 2 * middle + above) / (2 * _NUDGE**2))
