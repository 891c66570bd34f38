"""From a summary's cells to pools that each have enough labels to show their own variance.

Two steps of survey practice do that. Both keep each label's weight, so the estimate stays unbiased and its
variance errs upwards. Which cells they take is heuristic.

1. Domains. A cell that expected few labels is part of a larger sample, whose labels speak for it by their
   inclusion probabilities (Hájek, 1971). So it is not unknown if it happened to get none.
2. Collapsed strata. Cells with few labels, or few items left, are merged (Cochran, 1977, section 5A.12).
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.data.ranks import Ranked
from fhat.stats.designs.pools import LabelKinds, Pools
from fhat.stats.summary import Summary
from fhat.stats.types import TINY, Bools, Floats, Ints

FEW_LABELS = 5
"""A cell with fewer labels, or fewer unlabelled items, shows too little of its own variance."""

SPARSE = 10
"""A cell that expects fewer labels may by chance get none, or a few that weigh far more than planned."""
_HIDDEN_LABELS = 3
"""The rule of three: a 95% bound allows for the items that three more labels would stand for."""
_NO_CHANCE = 1e-15
"""Below this chance, a weight is lost in the rounding of a sum."""
_KNOWN, _UNKNOWN, _DOMAIN, _COLLAPSED, _ALONE = range(5)
"""The kinds of cell. Each of the first four makes one pool in each group."""


def least_useful_chance(chances: Ranked) -> float:
    """Return the least inclusion probability that an item needs to be part of a weighted sample.

    The unseen unit weighs as much as the least likely item, so a few items with next to no chance
    would leave nothing known. It costs less to give them up as unknown. That may hold for all of them, and
    then no chance is enough.
    """
    cuts = np.unique(chances.values[chances.values > _NO_CHANCE])
    costs = np.append(chances.below(cuts) + _HIDDEN_LABELS / cuts, chances.size)
    return float(np.append(cuts, np.inf)[costs.argmin()])


def in_domains(summary: Summary) -> Bools:
    """Tell which cells step 1 takes. The design decides that, not the labels that each happened to get."""
    size, chance = summary.size, summary.chance
    sparse = ~summary.unequal & (size > 0) & (chance > 0) & (chance < 1) & (size * chance < SPARSE)
    if not sparse.any():
        return np.asarray(summary.unequal & (size > 0))
    if summary.draw == "quota":  # A cell that is a whole stratum got its number of labels for sure.
        sparse &= size < np.repeat(size.reshape(-1, summary.groups).sum(axis=1), summary.groups)
    if sparse.any() and not summary.drew_as_designed:
        sparse[:] = False
    for group in set(summary.group[sparse].tolist()):
        cells = np.flatnonzero(sparse & (summary.group == group))
        useful = chance[cells] >= least_useful_chance(Ranked(chance[cells], size[cells]))
        sparse[cells] = useful & (useful.sum() > 1)
    return np.asarray(sparse | (summary.unequal & (size > 0)))


@dataclass(frozen=True)
class Pooled:
    """A summary's cells, sorted into pools. The arrays have an entry for each cell."""

    summary: Summary
    pool: Ints
    others: Floats
    """The unlabelled items that a label stands for, or the most where the items' chances differ."""
    leverage: Floats
    """A collapsed stratum of N items has a variance of N/(N − 1) times that of its labels."""

    @staticmethod
    def of(summary: Summary, draws: Floats | None = None) -> "Pooled":
        """Sort the summary's cells into pools.

        `draws` are the units that each cell's labels lie in, if they are not the labels themselves.
        """
        size, drawn = summary.size, summary.drawn
        is_ample = ((drawn if draws is None else draws) >= FEW_LABELS) & (size - drawn >= FEW_LABELS)
        conditions = [in_domains(summary), drawn == size, drawn == 0, is_ample]
        kind = np.select(conditions, [_DOMAIN, _KNOWN, _UNKNOWN, _ALONE], _COLLAPSED)
        key = (kind + (kind == _ALONE) * np.arange(len(kind))) * summary.groups + summary.group
        weight = np.where(kind == _DOMAIN, 1 / np.maximum(summary.chance, TINY), size / np.maximum(drawn, 1))
        leverage = (kind == _COLLAPSED) / np.maximum(size, 1)
        return Pooled(summary, np.unique(key, return_inverse=True)[1], np.maximum(weight - 1, 0), leverage)

    def label_kinds(self) -> LabelKinds:
        """Return a kind for each cell and outcome that has labels. Their chances must be equal in a cell."""
        cell, outcome = np.nonzero(self.summary.seen)
        copies = self.summary.seen[cell, outcome]
        weight = np.ones(len(cell))
        return LabelKinds(self.pool[cell], outcome, copies, self.others[cell], weight, self.leverage[cell])

    def with_labels(self, labels: LabelKinds) -> Pools:
        """Return the pools with these labels."""
        summary, pools = self.summary, int(self.pool.max()) + 1
        group = np.zeros(pools, np.int64)
        heaviest = np.zeros(pools)
        group[self.pool] = summary.group
        np.maximum.at(heaviest, self.pool, self.others)
        unlabelled = np.bincount(self.pool, np.maximum(summary.size - summary.drawn, 0)).astype(np.float64)
        # Cells of a simple random sample that were pooled by their one chance are such a sample together.
        is_part = (summary.draw == "simple") & (self.leverage == 0) & (self.others == heaviest[self.pool])
        is_simple = (np.bincount(self.pool, summary.size > 0) == 1) | (np.bincount(self.pool, ~is_part) == 0)
        is_simple &= np.bincount(self.pool, summary.unequal) == 0
        return Pools(summary.groups, group, unlabelled, heaviest, is_simple, labels)


def pools_of(summary: Summary) -> Pools:
    """Return the pools of single items that count alike, and whose chances are equal in each cell."""
    pooled = Pooled.of(summary)
    return pooled.with_labels(pooled.label_kinds())
