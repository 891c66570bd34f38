"""From a summary's cells to a few that each have enough labels to show their own variance.

Two steps of survey practice do that. Both keep each label's weight, so the estimate stays unbiased and its
variance errs upwards. Which cells they take is heuristic.

1. Domains. A cell that expected few labels is part of a larger sample, whose labels speak for it by their
   inclusion probabilities (Hájek, 1971). So it is not unknown if it happened to get none.
2. Collapsed strata. Cells with few labels, or few items left, are merged (Cochran, 1977, section 5A.12).
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.data.ranks import Ranked
from fhat.stats.lazy import cached_property
from fhat.stats.summary import POWERS, Summary
from fhat.stats.types import Bools, Floats, Ints

FEW_LABELS = 5
"""A cell with fewer labels, or fewer unlabelled items, shows too little of its own variance."""
MOST_CELLS = 12
"""Per group. Each further cell costs time, and gains next to nothing."""
_SPARSE = 10
"""A cell that expects fewer labels may by chance get none, or a few that weigh far more than planned."""
_HIDDEN_LABELS = 3
"""The rule of three: a 95% bound allows for the items that three more labels would stand for."""
_NO_CHANCE = 1e-15
"""Below this, a weight is lost in the rounding of a sum."""
WITH_OWN_ITEM = np.array([[1, 1, 0, 0], [1, 2, 1, 0], [1, 3, 3, 1]])
"""The binomial coefficients that turn sums of (w − 1)ᵏ, for k from 0 to 3, into sums of w, w² and w³."""


@dataclass(frozen=True, order=True)
class Cell:
    """Items of one group whose labels speak for each other. Triples go by outcome: 0, 1, skipped."""

    group: int
    size: float
    seen: tuple[float, ...]
    """The cell's own labelled items."""
    powers: tuple[tuple[float, ...], ...]
    """The sums of the labels' weights, their squares and their cubes. The largest possible weight is 1."""
    plain: bool = True
    """The labels are a simple random sample of the cell, and each weighs 1."""

    @cached_property
    def unlabelled(self) -> float:
        """The items with no label."""
        return self.size - sum(self.seen)

    @cached_property
    def mass(self) -> float:
        """The labels' total weight."""
        return sum(self.powers[0])

    @property
    def effective_labels(self) -> float:
        """Kish's (1965) effective sample size: the number of equal labels that these are worth."""
        return self.mass**2 / sum(self.powers[1])

    def share(self, outcome: int) -> float:
        """The estimated share of the items that have `outcome`."""
        return self.powers[0][outcome] / self.mass

    @property
    def is_random(self) -> bool:
        """Labels speak here for items that have none."""
        return self.unlabelled > 0 and self.mass > 0


def plain_cell(group: int, size: float, seen: Floats) -> Cell:
    """A cell of which `seen` is a simple random sample."""
    counts = tuple(seen.tolist())
    return Cell(group, float(size), counts, (counts,) * 3)


def weighted_cell(group: int, size: float, seen: Floats, powers: Floats, heaviest: float) -> Cell:
    """A cell with unequal weights. `powers` has their sums, by power and outcome."""
    relative = powers / heaviest ** POWERS[:, None]
    return Cell(group, float(size), tuple(seen.tolist()), tuple(map(tuple, relative.tolist())), plain=False)


def power_sums(labels: Floats, weights: Floats) -> Floats:
    """By power and outcome. `labels` has a row for each of the weights, with its labels by outcome."""
    return np.asarray(weights ** POWERS[:, None] @ labels)


def least_useful_chance(chances: Ranked) -> float:
    """The least inclusion probability that an item needs to be part of a weighted sample.

    The imaginary label weighs as much as the least likely item, so a few items with next to no chance
    would leave nothing known. It costs less to give them up as unknown.
    """
    cuts = np.unique(chances.values[chances.values > _NO_CHANCE])
    return float(cuts[(chances.below(cuts) + _HIDDEN_LABELS / cuts).argmin()]) if len(cuts) else 1.0


def in_domains(summary: Summary) -> Bools:
    """The cells of step 1. They follow from the design, and not from the labels that each happened to get."""
    size, chance = summary.size, summary.chance
    sparse = ~summary.unequal & (size > 0) & (chance > 0) & (chance < 1) & (size * chance < _SPARSE)
    if not sparse.any():
        return np.asarray(summary.unequal & (size > 0))
    if summary.draw == "quota":  # A cell that is a whole stratum got its number of labels for sure.
        sparse &= size < np.repeat(size.reshape(-1, summary.groups).sum(axis=1), summary.groups)
    if sparse.any() and not summary.drew_as_designed:
        sparse[:] = False
    for group in set(summary.group[sparse].tolist()):
        own = np.flatnonzero(sparse & (summary.group == group))
        useful = chance[own] >= least_useful_chance(Ranked(chance[own], size[own]))
        sparse[own] = useful & (useful.sum() > 1)
    return np.asarray(sparse | (summary.unequal & (size > 0)))


def merged_cells(summary: Summary, own_item: bool) -> list[Cell]:
    """At least one cell per group, and at most 16.

    With `own_item`, a label's weight counts the labelled item itself, and not just those that it stands for.
    """
    cells, pooled = [], in_domains(summary)
    size, seen, drawn, step = summary.size, summary.seen, summary.drawn, summary.groups
    apart = (size > 0) & ~pooled
    known, unknown = apart & (drawn == size), apart & (drawn == 0)
    partial = apart & ~known & ~unknown
    for group in range(step):
        of_known, of_unknown, of_partial, of_pooled = (
            step * each[group::step].nonzero()[0] + group for each in (known, unknown, partial, pooled)
        )
        own = [
            plain_cell(group, size[at].sum(), seen[at].sum(axis=0))
            for at in (of_known, of_unknown)
            if len(at)
        ]
        if len(of_partial):
            own += _collapsed(group, size[of_partial], seen[of_partial], own_item)
        if len(of_pooled):
            own.append(_domain(summary, group, of_pooled, own_item))
        cells += own or [plain_cell(group, 0, np.zeros(3))]
    return sorted(cells)


def _domain(summary: Summary, group: int, rows: Ints, own_item: bool) -> Cell:
    """Step 1: one cell for these."""
    size, seen, chances = summary.size[rows].sum(), summary.seen[rows].sum(axis=0), summary.chance[rows]
    if (summary.draw == "simple" and chances.min() == chances.max()) or seen.sum() in (0, size):
        return plain_cell(group, size, seen)
    powers = summary.others[rows].sum(axis=0)
    if own_item:
        powers = WITH_OWN_ITEM @ np.vstack([seen, powers])
    return weighted_cell(group, size, seen, powers, 1 / chances.min() - 1 + own_item)


def _collapsed(group: int, size: Floats, seen: Floats, own_item: bool) -> list[Cell]:
    """Step 2, for cells that are partly labelled."""
    drawn = seen.sum(axis=1)
    alone = (drawn >= FEW_LABELS) & (size - drawn >= FEW_LABELS)
    if np.count_nonzero(alone) > MOST_CELLS:
        alone &= size > np.sort(size[alone])[-MOST_CELLS - 1]
    if np.count_nonzero(~alone) == 1:
        alone[:] = True
    cells = [plain_cell(group, size[row], seen[row]) for row in np.flatnonzero(alone)]
    if not alone.all():
        size, seen = size[~alone], seen[~alone]
        weights = size / drawn[~alone] - 1 + own_item
        powers = power_sums(seen, weights)
        cells.append(weighted_cell(group, size.sum(), seen.sum(axis=0), powers, weights.max()))
    return cells
