"""From many audits to the pools of one sample.

Each audit is a sample of its own batch, so together they are a stratified sample of the audited batches. A
few labels a day show nothing of a cell's variance, so like cells are merged, and each label keeps its weight
(Cochran, 1977, section 5A.12). A cell that drew no label on one day is spoken for by its like on the others.

With clusters, a unit is a lot of them over all the audits, so one that comes back every day counts once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.ranks import Ranked
from fhat.stats.data.tally import tally
from fhat.stats.data.units import relative_to_all
from fhat.stats.designs.cells import FEW_LABELS, least_useful_chance
from fhat.stats.designs.pools import LabelKinds, Pools
from fhat.stats.estimators.finding import Finding
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.metrics.counts import counts_of
from fhat.stats.records.audits import Audited
from fhat.stats.records.record import LOTS, UNLABELLED, Part, recurrence
from fhat.stats.types import SKIP, TINY, Bools, Floats, Ints

_SPARSE, _UNKNOWN, _AMPLE = range(3)
"""The kinds of pool. Each of the first two makes one in each group."""
_NO_SUMS = (0.0,) * 9


class _Cells:
    """The cells of all the audits, as columns."""

    def __init__(self, audits: Sequence[Audited]) -> None:
        cells = [cell for audit in audits for cell in audit.cells]
        names = [(audit.drawn, cell.kind, cell.flagged) for audit in audits for cell in audit.cells]
        numbers = {name: number for number, name in enumerate(sorted(set(names)))}
        self.kind = np.array([numbers[name] for name in names])
        self.group = np.array([cell.flagged for cell in cells], np.int64)
        self.size, self.chance = np.array([(cell.size, cell.chance) for cell in cells], np.float64).T
        self.seen = np.array([cell.seen for cell in cells], np.float64)
        self.is_unequal = np.array([bool(cell.others) for cell in cells])
        self.sums = np.array([cell.others or _NO_SUMS for cell in cells]).reshape(-1, 3, 3)
        self.heaviest = np.divide(1 - self.chance, self.chance, np.zeros(len(cells)), where=self.chance > 0)
        sent = [cell.weight or 0.0 for cell in cells]
        self.weight = relative_to_all(sent, self.size.tolist())
        self.unit = max(sent) / self.weight[np.argmax(sent)] or 1.0
        """The mean of the weights that were sent, which an item without one is taken to have."""
        self.is_spread = np.array([bool(cell.places) for cell in cells])
        spread = np.repeat(np.arange(len(cells)), [len(cell.places) for cell in cells])
        lot, outcome = np.divmod(np.array([place for cell in cells for place in cell.places], np.int64), 4)
        amounts = np.array([amount for cell in cells for amount in cell.amounts])
        self._lot = lot[amounts > 0]
        self._column = (4 * spread + outcome)[amounts > 0]
        self._amounts = amounts[amounts > 0]

    def draws(self, part: Ints) -> Floats:
        """Return for each cell the units that have a label in its part: lots, or else single items."""
        pairs = np.unique((part[self._column // 4] * LOTS + self._lot)[self._column % 4 != UNLABELLED])
        single = np.bincount(part, self.seen.sum(axis=1) * ~self.is_spread)
        return np.asarray((single + np.bincount(pairs // LOTS, minlength=len(single)))[part])

    def _of_kind(self, per_cell: Floats) -> Floats:
        """Return for each cell the sum of a number over the cells of its kind."""
        return np.asarray(np.bincount(self.kind, per_cell)[self.kind])

    def pool_kinds(self) -> Ints:
        """Return for each cell whether its kind has enough labels, too few, or hardly ever any."""
        is_unsampled = self._of_kind(self.size * (self.chance == 0)) > self._of_kind(self.size) / 2
        is_ample = ~is_unsampled & (self.draws(self.kind) >= FEW_LABELS)
        found = np.select([is_ample, is_unsampled & (self.chance == 0)], [_AMPLE, _UNKNOWN], _SPARSE)
        for group in (0, 1):
            # As in one sample, a few items with next to no chance would leave nothing known of the others.
            if self.is_unequal[is_sparse := (found == _SPARSE) & (self.group == group)].any():
                least = least_useful_chance(Ranked(self.chance[is_sparse], self.size[is_sparse]))
                found[is_sparse & (self.chance < least) & np.isfinite(least)] = _UNKNOWN
        return found

    def labels(self, pool: Ints, is_used: Bools) -> tuple[LabelKinds, Floats]:
        """Return the labels of these cells, and each lot's items of each kind of unit.

        Where their chances differ, a record has only the sums of their weights and of those squared. So half
        of the labels lie a standard deviation above the mean weight, and half below.
        """
        cell, outcome = np.nonzero(self.seen * is_used[:, None])
        copies, is_unequal = self.seen[cell, outcome], self.is_unequal[cell]
        mean, square = (self.sums[cell, power, outcome] / copies for power in (0, 1))
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        mean = np.where(is_unequal, mean, self.heaviest[cell])
        others = np.append(mean + np.minimum(deviation, mean), np.maximum(mean - deviation, 0))
        cell, outcome = np.tile(cell, 2), np.tile(outcome, 2)
        leverage = (self.is_spread / np.maximum(self.draws(pool), 1))[cell]
        labels, kind = LabelKinds(
            pool[cell], outcome, np.tile(copies / 2, 2), others, self.weight[cell], leverage
        ).merged()
        # A lot's labels are of the kinds of those two halves, and its other items of their pool's.
        kinds = np.tile((len(labels.pool) + pool).repeat(4), (2, 1))
        kinds[np.arange(2).repeat(len(kind) // 2), 4 * cell + outcome] = kind
        members = np.zeros((LOTS * self.is_spread.any(), len(labels.pool) + pool.max() + 1))
        np.add.at(members, (self._lot, kinds[:, self._column]), self._amounts / 2)
        return labels, members


def _largest(parts: Sequence[Part], unit: float) -> float:
    """Return what the largest cluster or the heaviest item weighs, over all the parts' audits.

    A cluster that is spread over many parts may be large in none, so it is at least as large as a usual one.
    """
    totals, found = defaultdict[int, float](float), 1.0
    if clustered := [part for part in parts if part.cluster_keys]:
        found = float(np.median([part.unit_size for part in clustered])) * recurrence(clustered)
    for audit in (part.audit for part in parts if part.audit):
        scale = unit if audit.heaviest else 1.0
        found = max(found, (audit.heaviest or 0.0) / scale)
        if clusters := audit.clusters:
            found = max(found, clusters.largest / scale)
            for key, size in zip(clusters.keys, clusters.sizes, strict=True):
                totals[key] += size / scale
    return max([found, *totals.values()])


def _look(pools: Pools, members: Floats, parts: Sequence[Part], unit: float, future: bool) -> Look:
    """Return the look at the pools, given each lot's items of each kind."""
    audits = [part.audit for part in parts if part.audit]
    clusters = [audit.clusters for audit in audits if audit.clusters and (future or audit.clusters.are_drawn)]
    if not clusters and not any(audit.heaviest for audit in audits):
        return pools.look(future)
    together = max((recorded.together for recorded in clusters if recorded.are_drawn), default=1.0)
    units = pools.units(future, np.full(2, _largest(parts, unit)), together)
    if not clusters:
        return Look(units)
    single = np.maximum(units.copies - members.sum(axis=0), 0)
    vectors = np.vstack([members @ units.vectors, units.vectors])
    copies = np.append(np.ones(LOTS), single)
    return Look(replace(units, vectors=vectors, copies=copies))


def _counts(pools: Pools, size: Floats) -> tuple[Floats, tuple[int, ...]]:
    """Return the estimate of the counts by Hájek's (1971) ratio, and the groups with items and no answer."""
    labels = pools.labels
    weights = labels.copies * (labels.weight + labels.others) * (labels.outcome < SKIP)
    answered, positive = (
        np.bincount(labels.pool, mass, len(size)) for mass in (weights, weights * labels.outcome)
    )
    rates = positive / np.maximum(answered, TINY)
    sizes, known, positives = (
        tally(pools.group, 2, items) for items in (size, size * (answered > 0), size * rates)
    )
    shares = np.where(known > 0, positives / np.maximum(known, TINY), 0.5)
    return counts_of(sizes, sizes * shares), tuple(np.flatnonzero((sizes > 0) & (known == 0)).tolist())


def pooled(audits: Sequence[Audited], future: bool) -> Finding:
    """Return what the audits' labels say of the audited batches together."""
    cells = _Cells(audits)
    kind = cells.pool_kinds()
    keys, pool = np.unique(2 * (kind + (kind == _AMPLE) * cells.kind) + cells.group, return_inverse=True)
    is_used = kind != _UNKNOWN
    size = np.bincount(pool, cells.size).astype(np.float64)
    unlabelled = size - np.bincount(pool, cells.seen.sum(axis=1) * is_used)
    heaviest = np.zeros(len(keys))
    np.maximum.at(heaviest, pool, cells.heaviest)
    is_odd = cells.is_unequal | ((cells.chance > 0) & (cells.heaviest < heaviest[pool]))
    labels, members = cells.labels(pool, is_used)
    pools = Pools(2, keys % 2, unlabelled, heaviest, np.bincount(pool, is_odd) == 0, labels)
    counts, blind = _counts(pools, np.bincount(pool, cells.size * cells.weight).astype(np.float64))
    recorded = [part for audit in audits for part in audit.parts if part.audit]
    look = _look(pools, members, recorded, cells.unit, future)
    return Finding("stratified", "labels", Evidence.of(counts, future, look), counts, blind)
