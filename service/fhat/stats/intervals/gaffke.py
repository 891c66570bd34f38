"""The one bound for a fixed sample: Gaffke's (2005), with a saddlepoint formula in place of simulation.

A ratio of counts exceeds θ just when a sum is positive, which for precision is Σ (tp − θ·(tp + fp)). Let unit
i add the value gᵢ to that sum, and let g₀ be the worst value that a unit could have had. Gaffke's p-value is

    P( Σ gᵢ·Eᵢ + g₀·E₀ ≤ 0 ),   with independent E ~ Exp(1),

and the lower bound is the θ at which it reaches the error rate α. For two values that is Clopper and
Pearson's (1934) bound. The extra unit allows for the errors that a sample happened to miss.

No p-value is computed: `furthest` finds the sum of the units at the edge of that tail, and `search` the θ.
Both answer many questions at once, along the last axis but one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from fhat.stats.intervals.units import Units, harmfully_settled
from fhat.stats.types import TINY, Bools, Floats

_MOST_STEPS = 40
"""The most steps of Newton's method. It takes about five, and more only where hardly any tail exists."""
_LONGEST_STEP = 2.0
"""The longest step in the logarithm of the tilt. A longer one can leap over the root."""
_TAIL_TOLERANCE = 1e-6
"""The tolerance of the tail, in standard deviations. It moves an error rate by a few parts in a million."""
_MOST_TILT = 1e7
"""At this tilt, all that could vanish from the counts has done so to seven digits."""
_LEAST_ROOT = 0.01
"""An error rate near one half puts the bound at the mean, where r* is 0/0."""


def _masses(copies: Floats, values: Floats, alpha: Floats, tolerance: float = _TAIL_TOLERANCE) -> Floats:
    """Return the mean of each unit's mass E, given that Σ g·E lies at its quantile `alpha`.

    Tilted by exp(−t·g·E), a mass has the mean μ = 1/(1 + t·g). The sum lies below Σ g·μ with the probability
    Φ(−r*), where by Barndorff-Nielsen's (1986) formula

        r* = w + log(u/w)/w,   w² = 2·Σ (μ − 1 − log μ),   u² = Σ (μ − 1)².

    Newton's method finds the t at which that is `alpha`. Its `tilt` is s = t/(1 − t·h), which has no pole,
    where the `harm` h is the size of the most negative g. A step in log s follows from d(w²/2)/d(log t) = u².
    Each sum is a row, and leaves the arrays once it is solved.
    """
    values = np.where(copies > 0, values, 0)
    shape = np.broadcast_shapes(values.shape, (*np.shape(alpha), 1))
    copies, values = (np.broadcast_to(array, shape).reshape(-1, shape[-1]) for array in (copies, values))
    values = values / np.maximum(np.abs(values).max(axis=1, keepdims=True), TINY)
    harm = np.maximum(-values.min(axis=1), 0)
    quantile = np.broadcast_to(-ndtri(alpha), shape[:-1]).ravel()
    variance = np.vecdot(copies, values**2)
    tilt = np.minimum(np.maximum(quantile, _LEAST_ROOT) / np.sqrt(variance + TINY), _MOST_TILT)
    masses = np.empty(values.shape)
    rows = np.arange(len(values))
    for _ in range(_MOST_STEPS):
        damping = 1 + tilt * harm
        pull = (tilt / damping)[:, None] * values
        shortfall = pull / (1 + pull)
        masses[rows] = 1 - shortfall
        w = np.sqrt(np.maximum(2 * np.vecdot(copies, np.log1p(pull) - shortfall), TINY))
        u = np.sqrt(np.maximum(np.vecdot(copies, shortfall**2), TINY))
        wanted = np.maximum(quantile - np.log(u / w) / w, _LEAST_ROOT)
        is_open = (np.abs(wanted - w) > tolerance) & ((tilt < _MOST_TILT) | (w > wanted))
        if not is_open.any():
            break
        step = np.log(wanted / w) * damping * (w / u) ** 2
        tilt = np.minimum(tilt * np.exp(step.clip(-_LONGEST_STEP, _LONGEST_STEP)), _MOST_TILT)
        if not is_open.all():
            by_row = (rows, copies, values, harm, quantile, tilt)
            rows, copies, values, harm, quantile, tilt = (array[is_open] for array in by_row)
    return masses.reshape(shape)


def lowest_sum(copies: Floats, values: Floats, alpha: Floats, tolerance: float) -> Floats:
    """Return the quantile `alpha` of Σ g·E over the last axis, to within so many standard deviations."""
    return np.asarray(np.vecdot(copies * values, _masses(copies, values, alpha, tolerance)))


class Point(NamedTuple):
    """A sum of units at some masses, in settled vectors. The unseen unit is kept apart."""

    seen: Floats
    mass: Floats
    """The unseen unit's mass, repeated in each column."""
    unseen: Floats

    @property
    def total(self) -> Floats:
        """The whole sum."""
        return self.seen + self.mass * self.unseen

    def only(self, samples: Bools) -> "Point":
        """Return the points of these samples, which are the first axis."""
        return Point(*(field[samples] for field in self))

    def towards(self, other: "Point", share: Floats) -> "Point":
        """Return the point that lies this share of the way to the other, for each question."""
        return Point(
            *(start + share[..., None] * (end - start) for start, end in zip(self, other, strict=True))
        )


def furthest(units: Units, gains: Floats, alpha: Floats) -> Point:
    """Return the likeliest sum of the units at which its value by these gains is at its lower bound."""
    unseen = units.unseen(gains)
    values = np.concatenate([units.values(gains), np.vecdot(unseen, gains)[..., None]], axis=-1)
    copies = np.concatenate([units.copies, np.ones((*units.copies.shape[:-1], 1))], axis=-1)[..., None, :]
    masses = copies * _masses(copies, values, alpha)
    seen = units.constant[..., None, :] + units.total(masses[..., :-1]) + units.half_step(gains)
    mass = np.broadcast_to(masses[..., -1:], seen.shape)
    return Point(harmfully_settled(seen, gains), mass, harmfully_settled(unseen, gains))
