"""Samples that are only imagined, as the sums that the gate's test would read.

Their units are those of `designs/pools`, with a number in place of each vector, since the requirement is
given. That leaves room for thousands of samples at once. `tests/stats/test_power.py` holds the two together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.designs.cells import FEW_LABELS, SPARSE
from fhat.stats.designs.pools import hidden_weight, inflation
from fhat.stats.intervals.gaffke import lowest_sum
from fhat.stats.planning.frame import Frame
from fhat.stats.requirement import Requirement
from fhat.stats.types import SKIP, TINY, Floats

_LEAST_CHANCE = 1e-12
"""A chance that stands in for no chance of a label."""
_TOLERANCE = 0.005
"""The tolerance of a bound, in standard deviations. It moves a chance by a fifth of a point."""
_TO_PASS = np.array(1.0)


@dataclass(frozen=True)
class Sums:
    """A lead as each of many samples would estimate it, and the units around it.

    The units that gain are merged into one kind and those that lose into another, each with the same
    variance and skew. Those add up over categories.
    """

    lead: Floats
    squares: Floats
    """Σ g² of the units that lose and of those that gain, along the last axis."""
    cubes: Floats
    """Σ g³ of the same."""
    unseen: Floats
    """The value of the worst unit that could have been drawn."""
    certain: Floats
    """The lead that holds whatever the unlabelled items are."""

    @staticmethod
    def mean(parts: Sequence["Sums"], weights: Floats, errs_once: bool = False) -> "Sums":
        """Return the weighted mean of independent categories.

        One unseen item may be wrong in all of them, unless an item `errs_once` at most.
        """

        def summed(name: str, power: int = 1) -> Floats:
            terms = zip(weights**power, parts, strict=True)
            return np.asarray(sum(weight * getattr(part, name) for weight, part in terms))

        each_unseen = np.array([weight * part.unseen for weight, part in zip(weights, parts, strict=True)])
        unseen = each_unseen.min(axis=0) if errs_once else each_unseen.sum(axis=0)
        return Sums(summed("lead"), summed("squares", 2), summed("cubes", 3), unseen, summed("certain"))

    @property
    def deviation(self) -> Floats:
        """The standard deviation of the estimate."""
        return np.asarray(np.sqrt(self.squares.sum(axis=-1)))

    def moved(self, shift: Floats) -> "Sums":
        """Return the sums of a lead that is so much larger."""
        return replace(self, lead=self.lead + shift, certain=self.certain + shift)

    def bound(self, alpha: Floats | float) -> Floats:
        """Return the lower bound on each lead."""
        values = self.cubes / np.maximum(self.squares, TINY)
        copies = self.squares / np.maximum(values**2, TINY)
        centre = self.lead - (copies * values).sum(axis=-1)
        values = np.concatenate([values, self.unseen[..., None]], axis=-1)
        copies = np.concatenate([copies, np.ones_like(self.unseen)[..., None]], axis=-1)
        return np.asarray(
            np.maximum(centre + lowest_sum(copies, values, np.asarray(alpha), _TOLERANCE), self.certain)
        )


def moments(kinds: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Return `Sums.squares` and `Sums.cubes` of units, given as copies and values for each stratum."""
    found = np.zeros((2, *np.broadcast_shapes(*(part.shape[:-1] for part in kinds[0])), 2))
    for copies, values in kinds:
        for side, part in enumerate((np.minimum(values, 0), np.maximum(values, 0))):
            squares = copies * part
            squares *= part
            found[0, ..., side] += np.einsum("...s->...", squares)
            found[1, ..., side] += np.einsum("...s,...s->...", squares, part)
    return found[0], found[1]


def sums_of(
    frame: Frame,
    requirement: Requirement,
    fractions: Floats,
    seen: Floats,
    towards: Floats,
) -> Sums:
    """Return the sums that test for a pass where `towards` is 1, and for a fail where it is −1.

    `fractions` are the strata's chances of a label, and `seen` their labels, with the outcome as the first
    axis. All but the last axes are broadcast.
    """
    believed, negative, positive = frame.linear(requirement)
    offset = towards * (believed - frame.items @ (negative + frame.chances * (positive - negative)))
    items = frame.items
    negative, positive = (towards[..., None] * added for added in (negative, positive))
    gain, is_harm = positive - negative, positive < negative
    negatives = seen[0] + seen[SKIP] * ~is_harm
    positives = seen[1] + seen[SKIP] * is_harm
    unlabelled = np.maximum(items - negatives - positives, 0)

    # The sparse strata of a group are one pool, and any other is a pool by itself.
    is_sparse = frame.sizes * fractions < (SPARSE if frame.anytime else FEW_LABELS)
    members = (frame.group[:, None] == np.unique(frame.group)).astype(np.float64)

    def by_pool(per_stratum: Floats) -> Floats:
        return np.where(is_sparse, (per_stratum * is_sparse) @ members @ members.T, per_stratum)

    by_design = 1 / np.clip(fractions, _LEAST_CHANCE, 1) - 1
    spoken_for = by_pool(by_design * (negatives + positives))
    pool = by_pool(unlabelled)
    is_random = spoken_for > 0
    spoken_for = np.where(is_random, spoken_for, np.inf)
    rates = np.where(is_random, by_pool(by_design * positives) / spoken_for, is_harm)
    leverage = np.minimum(by_design / spoken_for, 1)
    others, mean = leverage * pool, negative + rates * gain
    residuals = (negative - mean, positive - mean)
    least = np.minimum(negative, positive)
    least_residual = np.minimum(*residuals)

    known = offset + (negatives * negative + positives * positive).sum(axis=-1)
    lead = known + (unlabelled * mean).sum(axis=-1)
    if not frame.future:
        weight = np.sqrt(others * (others + 1)) * inflation(leverage)
        squares, cubes = moments([(negatives, weight * residuals[0]), (positives, weight * residuals[1])])
        half_step = (np.abs(gain) * (others > 0)).max(axis=-1) / 2
        unseen = (hidden_weight(others) * least_residual).min(axis=-1)
        return Sums(lead - half_step, squares, cubes, unseen, known + (unlabelled * least).sum(axis=-1))

    centre = ((lead - offset) / items.sum(axis=-1))[..., None]
    weight = others * inflation(leverage)
    spread = np.sqrt(frame.design_effect)
    kinds = [
        (negatives, spread * (negative - centre) + weight * residuals[0]),
        (positives, spread * (positive - centre) + weight * residuals[1]),
        (unlabelled, spread * (mean - centre)),
    ]
    new_unit = np.where(towards > 0, *frame.unseen(requirement))
    unseen = np.minimum((frame.large_cluster * least + others * least_residual).min(axis=-1), new_unit)
    return Sums(lead, *moments(kinds), unseen, np.full(lead.shape, -np.inf))


def expected_sums(
    frame: Frame, requirement: Requirement, fractions: Floats, towards: Floats = _TO_PASS
) -> Sums:
    """Return the sums of the sample in which each stratum's labels are just as believed."""
    labels, chances = frame.items * fractions, frame.chances
    seen = np.array([labels * (1 - chances), labels * chances, 0 * labels])
    return sums_of(frame, requirement, fractions, seen, towards)


def reach(frame: Frame, requirement: Requirement, fractions: Floats) -> Floats:
    """Return how far from the believed lead that sample's bounds lie: the one that passes, then the other."""
    towards = np.array([1.0, -1.0]).reshape(2, *[1] * (fractions.ndim - 1))
    bounds = expected_sums(frame, requirement, fractions, towards).bound(frame.alpha * frame.share)
    return np.asarray(np.maximum(towards * frame.linear(requirement)[0] - bounds, 0))
