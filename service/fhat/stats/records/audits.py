"""From records to audits, and from many audits to one sample.

Each audit is a sample of its own batch, so together they are a stratified sample of the audited batches. A
few labels a day show nothing of a cell's variance, so like cells are merged, and each label keeps its weight
(Cochran, 1977, section 5A.12). A cell that drew no label on one day is spoken for by its like on the others.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammainc, gammaincc

from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.cells import (
    FEW_LABELS,
    MOST_CELLS,
    WITH_OWN_ITEM,
    Cell,
    least_useful_chance,
    plain_cell,
    weighted_cell,
)
from fhat.stats.metrics.counts import counts_of
from fhat.stats.records.record import AuditCell, CategoryRecord, Drawn
from fhat.stats.summary import POWERS
from fhat.stats.types import SKIP, Floats

_IMPLAUSIBLE = 1e-4
"""The p-value at which the parts of a batch are taken to have been sampled at different rates."""
_UNLIKE = 0.2
"""Parts whose sizes differ by less than this share weigh nearly alike, whichever way they were sampled."""
_BY_NUMBER = ("random", "stratified")
"""The designs in which an item's chance follows from the numbers of labels."""


@dataclass(frozen=True)
class Audited:
    """One batch with random labels, each of whose cells has its chance."""

    drawn: Drawn
    cells: tuple[AuditCell, ...]
    parts: tuple[CategoryRecord, ...]

    @property
    def labeled(self) -> float:
        """Its labels of 0 or 1."""
        return sum(sum(each.seen[:SKIP]) for each in self.cells)

    @property
    def skipped(self) -> float:
        """Its drawn items without one."""
        return sum(each.seen[SKIP] for each in self.cells)

    def covers(self, group: int) -> bool:
        """Most of the unflagged items (0) or of the flagged (1) had a chance of a label."""
        own = [each for each in self.cells if each.flagged == group]
        return sum(each.size * (1 if each.chance else -1) for each in own) >= 0

    def bears_on(self, groups: Sequence[int]) -> bool:
        """Tell whether the audit covers all these groups, and has a label of 0 or 1 in any of them."""
        has_label = any(any(cell.seen[:SKIP]) for cell in self.cells if cell.flagged in groups)
        return has_label and all(map(self.covers, groups))

    def with_skips_as(self, labels: Sequence[int]) -> "Audited":
        """Return the audit with its unflagged skips labelled `labels[0]`, and its flagged `labels[1]`."""

        def filled(cell: AuditCell) -> AuditCell:
            sums = np.reshape([*cell.seen, *cell.others], (-1, 3))
            sums[:, labels[cell.flagged]] += sums[:, SKIP]
            sums[:, SKIP] = 0
            return replace(cell, seen=tuple(sums[0].tolist()), others=tuple(sums[1:].ravel().tolist()))

        return replace(self, cells=tuple(map(filled, self.cells))) if self.skipped else self


def _cells_of(part: CategoryRecord) -> tuple[AuditCell, ...]:
    return part.audit.cells if part.audit else ()


def _summed(cells: Sequence[AuditCell]) -> AuditCell:
    negatives, positives, skipped = np.sum([each.seen for each in cells], axis=0).tolist()
    return replace(
        cells[0],
        size=sum(each.size for each in cells),
        seen=(negatives, positives, skipped),
        chance=None if cells[0].chance is None else min(each.chance or 0.0 for each in cells),
        others=tuple(np.sum([each.others for each in cells], axis=0).tolist()),
    )


def _rates(cells: Iterable[AuditCell]) -> dict[str, float]:
    """The share of each stratum's items that was drawn."""
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for cell in cells:
        sums[cell.kind][0] += sum(cell.seen)
        sums[cell.kind][1] += cell.size
    return {kind: drawn / size for kind, (drawn, size) in sums.items()}


def _labels_and_shares(parts: Sequence[CategoryRecord]) -> Floats:
    """Each part's labels, and those that it would expect of one sample from them all."""
    rates = _rates(cell for part in parts for cell in _cells_of(part))
    by_cell = ([(sum(cell.seen), cell.size * rates[cell.kind]) for cell in _cells_of(part)] for part in parts)
    return np.array([np.sum(own, axis=0) for own in by_cell]).T


def _chance_of_shares(parts: Sequence[CategoryRecord]) -> float:
    """The p-value of one sample, by Poisson's tails with Bonferroni's correction."""
    found, expected = _labels_and_shares(parts)
    tails = np.minimum(gammaincc(found + 1, expected), np.where(found > 0, gammainc(found, expected), 1))
    return min(2 * len(parts) * float(tails.min()), 1.0)


def _has_quotas(parts: Sequence[CategoryRecord]) -> bool:
    """All have the same number of labels, though their sizes differ."""
    found, expected = _labels_and_shares(parts)
    return bool(np.ptp(found) == 0 and found[0] >= FEW_LABELS and np.ptp(expected) > _UNLIKE * found[0])


def _as_one(drawn: Drawn, parts: Sequence[CategoryRecord]) -> Audited:
    cells = [cell for part in parts for cell in _cells_of(part)]
    if len(parts) > 1:
        alike = defaultdict(list)
        for cell in cells:
            alike[cell.kind, cell.flagged, len(cell.others), cell.chance == 0].append(cell)
        cells = [_summed(each) for _, each in sorted(alike.items())]
    rates = _rates(cells)
    known = (replace(each, chance=rates[each.kind]) if each.chance is None else each for each in cells)
    return Audited(drawn, tuple(known), tuple(parts))


def _by_design(parts: Sequence[CategoryRecord]) -> list[tuple[Drawn, list[CategoryRecord]]]:
    found: dict[Drawn, list[CategoryRecord]] = defaultdict(list)
    for part in parts:
        if part.audit:
            found[part.audit.drawn].append(part)
    return sorted(found.items())


def _is_audit(audit: Audited) -> bool:
    """Under `weighted`, chance decides whether a batch gets a label, so one that got none is evidence too."""
    return audit.drawn == "weighted" or any(any(cell.seen) for cell in audit.cells)


def audits_of(history: Sequence[Sequence[CategoryRecord]]) -> list[list[Audited]]:
    """For the records of each time, which are either one sample's partitions or batches sampled apart.

    They are taken as partitions unless their numbers of labels say otherwise. A few labels say little of that
    on one day, so the days' p-values are combined by Fisher's (1932) method.
    """
    designs = list(map(_by_design, history))
    split = (own for each in designs for drawn, own in each if len(own) > 1 and drawn in _BY_NUMBER)
    chances = [_chance_of_shares(own) for own in split if any(part.labeled for part in own)]
    share_a_rate = not chances or (
        min(chances) * len(chances) > _IMPLAUSIBLE
        and gammaincc(len(chances), -np.log(chances).sum()) > _IMPLAUSIBLE
    )

    def audits(drawn: Drawn, parts: list[CategoryRecord]) -> Iterator[Audited]:
        is_one = drawn == "weighted" or len(parts) == 1
        is_one = is_one or (drawn in _BY_NUMBER and share_a_rate and not _has_quotas(parts))
        batches = [parts] if is_one else [[each] for each in parts]
        return filter(_is_audit, (_as_one(drawn, each) for each in batches))

    return [[audit for drawn, parts in each for audit in audits(drawn, parts)] for each in designs]


@dataclass(frozen=True)
class _Pool:
    """Cells whose labels speak for each other, as sums."""

    size: float
    unsampled: float
    """Those of its items that had no chance of a label."""
    seen: Floats
    others: Floats
    """As in `Summary`."""
    chances: tuple[float, float]
    """The least above 0, and the most."""

    @staticmethod
    def of(cells: Sequence[AuditCell]) -> "_Pool":
        size, chance = np.array([(each.size, each.chance) for each in cells]).T
        seen, is_sampled = np.array([each.seen for each in cells]), chance > 0
        stands_for = np.divide(1 - chance, chance, np.zeros(len(size)), where=is_sampled)
        others = stands_for[:, None, None] ** POWERS[:, None] * seen[:, None, :]
        for at, cell in enumerate(cells):
            if cell.others:
                others[at] = np.reshape(cell.others, (3, 3))
        most = 1.0 if any(each.others for each in cells) else float(chance.max())
        chances = float(chance[is_sampled].min(initial=1)), most
        return _Pool(size.sum(), size[~is_sampled].sum(), seen.sum(axis=0), others.sum(axis=0), chances)

    def cell(self, group: int, own_item: bool) -> Cell:
        least, most = self.chances
        if least >= most or self.seen.sum() in (0, self.size) or (least == 1 and not own_item):
            return plain_cell(group, self.size, self.seen)
        powers = WITH_OWN_ITEM @ np.vstack([self.seen, self.others]) if own_item else self.others
        return weighted_cell(group, self.size, self.seen, powers, 1 / least - 1 + own_item)

    @property
    def rate(self) -> float:
        """Of positives, by Hájek's (1971) ratio. NaN without an answer."""
        negatives, positives = (self.seen + self.others[0])[:SKIP].tolist()
        return positives / (negatives + positives) if negatives + positives else np.nan


def _pools(audits: Sequence[Audited], flagged: bool) -> list[_Pool]:
    """One for each kind with enough labels, one for the other kinds, and one for what was hardly ever
    sampled."""
    kinds: dict[tuple[Drawn, str], list[AuditCell]] = defaultdict(list)
    for audit in audits:
        for cell in (each for each in audit.cells if each.flagged == flagged):
            kinds[audit.drawn, cell.kind].append(cell)
    ample: list[_Pool] = []
    sparse, unknown = [], []
    for _, cells in sorted(kinds.items(), key=lambda each: (-sum(cell.size for cell in each[1]), each[0])):
        pool = _Pool.of(cells)
        if pool.unsampled > pool.size / 2:
            unknown += [each for each in cells if not each.chance]
            sparse += [each for each in cells if each.chance]
        elif pool.seen.sum() >= FEW_LABELS and len(ample) < MOST_CELLS:
            ample.append(pool)
        else:
            sparse += cells
    # As in one sample, a few items with next to no chance would leave nothing known of the others.
    size, chance = np.array([(each.size, each.chance) for each in sparse]).reshape(-1, 2).T
    least = least_useful_chance(Ranked(chance, size)) if any(each.others for each in sparse) else 0.0
    hopeless = (each for each in sparse if (each.chance or 0) < least)
    unknown += [replace(each, seen=(0, 0, 0), chance=0.0, others=()) for each in hopeless]
    sparse = [each for each in sparse if (each.chance or 0) >= least]
    return ample + [_Pool.of(each) for each in (sparse, unknown) if each]


def pooled(audits: Sequence[Audited], future: bool) -> tuple[list[Cell], Floats, tuple[int, ...]]:
    """The cells, the estimate of the counts, and the groups that have items and not one answer."""
    cells, sizes, positives, blind = [], np.zeros(2), np.zeros(2), []
    for group in (0, 1):
        pools = _pools(audits, bool(group))
        cells += [each.cell(group, future) for each in pools] or [plain_cell(group, 0, np.zeros(3))]
        size, rate = np.array([(each.size, each.rate) for each in pools]).reshape(-1, 2).T
        is_known = ~np.isnan(rate)
        sizes[group] = size.sum()
        positives[group] = size.sum() * (
            np.average(rate[is_known], weights=size[is_known]) if is_known.any() else 0.5
        )
        blind += [group] * bool(pools and not is_known.any())
    return sorted(cells), counts_of(sizes, positives), tuple(blind)
