"""The forecast of what a larger, fully labelled set would show: the gate's test on many imagined sets.

A set keeps the units that it has. The mix of its further ones is a Bayesian bootstrap's (Rubin, 1981), which
allows for the luck of those at hand. The draws have a fixed seed, and no bound rests on them.
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.intervals.units import COLUMNS, Units, counts_in, gains_at, settled
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.planning.belief import TRUTHS
from fhat.stats.planning.frame import slopes_of
from fhat.stats.planning.power import Runs
from fhat.stats.planning.runs import directions, sceptical
from fhat.stats.planning.sums import Sums, moments
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Bools, Floats

GROWTHS = np.array([1.25, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 20, 30, 50])
"""The larger sets that are tried. A model that needs more is too near its limit to be worth it."""
_MIXES = 4
"""The larger sets that are drawn under each truth. The chance rises so slowly that it takes many runs."""
_BINS_PER_DOUBLING = 2
"""Values within a factor of 1.4 are merged at their mean, which loses about 1% of their variance."""


@dataclass(frozen=True)
class Mix:
    """A set's kinds of unit, by what each adds to the lead of one requirement."""

    requirement: Requirement
    leads: Floats
    """The set's own lead under each truth."""
    copies: Floats
    """The units of each kind, shaped (truth, kind)."""
    values: Floats
    is_positive: Bools
    """The kinds that grow with the positives, where the two classes are drawn apart."""
    unseen: Floats
    """The value of the worst unit that could be drawn, shaped (class, verdict), for a pass and for a fail."""

    @staticmethod
    def of(units: Units, requirement: Requirement, runs: int = TRUTHS) -> "Mix":
        """Return the mix of a fully labelled set, of any design. Its statistic must be one of the counts."""
        statistic = requirement.statistic
        estimate = settled(units.estimate, np.array(0.5))
        assert isinstance(statistic, Statistic)
        counts = counts_in(estimate)
        gains = gains_at(estimate, slopes_of(requirement, counts))
        values = units.vectors @ gains
        is_positive = _has_positives(units.vectors)
        size = np.rint(_BINS_PER_DOUBLING * np.log2(np.abs(values) + TINY))
        keys = np.column_stack([is_positive, np.sign(values), size])
        _, first, kind = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        copies = np.bincount(kind.ravel(), units.copies).astype(np.float64)
        means = np.bincount(kind.ravel(), units.copies * values) / np.maximum(copies, TINY)
        possible = np.outer(units.possible @ gains, [1, -1])
        of_class = [_has_positives(units.possible) == label for label in (False, True)]
        unseen = np.array([possible[rows].min(axis=0, initial=0) for rows in of_class])
        lead = requirement.lead(float(statistic.of(counts)))
        return Mix(
            requirement, np.full(runs, lead), np.tile(copies, (runs, 1)), means, is_positive[first], unseen
        )

    def grown(self, growths: Floats, alphas: tuple[float, float]) -> Runs:
        """Return what becomes of sets that are so many times as large, shaped (set, class).

        `alphas` are the error rates of the bound that passes and of the one that fails.
        """
        rng = np.random.default_rng(0)
        copies = self.copies.repeat(_MIXES, axis=0)
        mixes = rng.gamma(copies)
        steps = np.unique(np.append(growths, 1))
        added = rng.poisson(mixes[:, None] * np.diff(steps, prepend=1)[:, None]).cumsum(axis=1)
        growth = growths[:, self.is_positive.astype(np.intp)]
        added = np.take_along_axis(added, steps.searchsorted(growth)[None], axis=1)
        own = self.leads.repeat(_MIXES)
        true = own + (mixes - copies) @ self.values
        # The mixes average to the set's own, so what they miss of that is noise.
        leads = sceptical(true - true.mean() + own.mean(), self.requirement.span)
        towards = directions(leads)
        units = copies[:, None] + added
        values = self.values / growth
        found = own[:, None] + (units * values).sum(axis=-1) - (copies @ self.values)[:, None]
        # The units at hand keep their lead, and only the new ones are shrunk.
        found += np.outer(leads - true, 1 - 1 / growths.mean(axis=1))
        unseen = np.where(towards > 0, *(self.unseen.T[:, None] / growths).min(axis=-1))
        squares, cubes = moments([(units, towards[..., None] * values)])
        sums = Sums(towards * found, squares, cubes, unseen, np.full(found.shape, -np.inf))
        return Runs(leads / self.requirement.unit, sums.bound(np.where(towards > 0, *alphas)) >= 0)


def _has_positives(vectors: Floats) -> Bools:
    return np.asarray(vectors[:, 1::COLUMNS].any(axis=1))
