"""From records to audits: the batches that have random labels, each with the chances of its cells."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincc

from fhat.stats.counting import poisson_p_value
from fhat.stats.designs.cells import FEW_LABELS
from fhat.stats.records.record import AuditCell, Drawn, Part
from fhat.stats.types import SKIP, TINY, Floats

_IMPLAUSIBLE = 1e-4
"""The p-value at which the parts of a batch are taken to have been sampled at different rates."""
_UNLIKE = 0.2
"""Parts whose sizes differ by less than this share weigh nearly alike, whichever way they were sampled."""
_REMEMBERED = 14
"""The audits for which a heavy item or a large cluster makes the others count for less."""
_BY_NUMBER = ("random", "stratified")
"""The designs in which an item's chance follows from the numbers of labels."""


@dataclass(frozen=True)
class Audited:
    """One batch with random labels, each of whose cells has its chance."""

    drawn: Drawn
    cells: tuple[AuditCell, ...]
    parts: tuple[Part, ...]
    heaviest: float = 1.0
    """The largest weight of an item in this audit and the last few."""
    together: float = 1.0
    """The most labels that a cluster of those audits has brought."""

    def weight_of(self, cell: AuditCell) -> float:
        """Return the weight of the cell's items as a share of the heaviest."""
        return cell.weight / self.heaviest if cell.weight else 1.0

    @property
    def labeled(self) -> float:
        """The number of the audit's labels that are 0 or 1."""
        return sum(sum(cell.seen[:SKIP]) for cell in self.cells)

    @property
    def skipped(self) -> float:
        """The number of items that were drawn, and got no label of 0 or 1."""
        return sum(cell.seen[SKIP] for cell in self.cells)

    def covers(self, group: int) -> bool:
        """Tell whether most of the unflagged items (0) or of the flagged (1) had a chance of a label."""
        cells = [cell for cell in self.cells if cell.flagged == group]
        return sum(cell.size * (1 if cell.chance else -1) for cell in cells) >= 0

    def bears_on(self, groups: Sequence[int]) -> bool:
        """Tell whether the audit covers all these groups, and has a label of 0 or 1 in any of them."""
        has_label = any(any(cell.seen[:SKIP]) for cell in self.cells if cell.flagged in groups)
        return has_label and all(map(self.covers, groups))

    def with_skips_as(self, labels: Sequence[int]) -> "Audited":
        """Return the audit with its unflagged skips labelled `labels[0]`, and its flagged `labels[1]`."""

        def filled(cell: AuditCell) -> AuditCell:
            return replace(cell, places=(), amounts=()).relabelled(SKIP, labels[cell.flagged])

        return replace(self, cells=tuple(map(filled, self.cells))) if self.skipped else self


def _cells_of(part: Part) -> tuple[AuditCell, ...]:
    return part.audit.cells if part.audit else ()


def _summed(cells: Sequence[AuditCell]) -> AuditCell:
    negatives, positives, skipped = np.sum([cell.seen for cell in cells], axis=0).tolist()
    return replace(
        cells[0],
        size=sum(cell.size for cell in cells),
        seen=(negatives, positives, skipped),
        chance=None if cells[0].chance is None else min(cell.chance or 0.0 for cell in cells),
        others=tuple(np.sum([cell.others for cell in cells], axis=0).tolist()),
        places=tuple(place for cell in cells for place in cell.places),
        amounts=tuple(amount for cell in cells for amount in cell.amounts),
    )


def _rates(cells: Iterable[AuditCell]) -> dict[str, float]:
    """Return the share of each stratum's items that was drawn."""
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for cell in cells:
        sums[cell.kind][0] += sum(cell.seen)
        sums[cell.kind][1] += cell.size
    return {kind: drawn / size for kind, (drawn, size) in sums.items()}


def _labels_and_shares(parts: Sequence[Part]) -> Floats:
    """Return each part's labels, and those that it would expect of one sample from them all."""
    rates = _rates(cell for part in parts for cell in _cells_of(part))
    by_cell = ([(sum(cell.seen), cell.size * rates[cell.kind]) for cell in _cells_of(part)] for part in parts)
    return np.array([np.sum(pairs, axis=0) for pairs in by_cell]).T


def _has_quotas(parts: Sequence[Part]) -> bool:
    """Tell whether all the parts have the same number of labels, though their sizes differ."""
    found, expected = _labels_and_shares(parts)
    return bool(np.ptp(found) == 0 and found[0] >= FEW_LABELS and np.ptp(expected) > _UNLIKE * found[0])


def _as_one(drawn: Drawn, parts: Sequence[Part]) -> Audited:
    cells = [cell for part in parts for cell in _cells_of(part)]
    if len(parts) > 1:
        alike = defaultdict(list)
        for cell in cells:
            form = len(cell.others), cell.chance == 0, cell.weight or 0.0, bool(cell.places)
            alike[cell.kind, cell.flagged, form].append(cell)
        cells = [_summed(like_cells) for _, like_cells in sorted(alike.items())]
    rates = _rates(cells)
    known = (replace(cell, chance=rates[cell.kind]) if cell.chance is None else cell for cell in cells)
    return Audited(drawn, tuple(known), tuple(parts))


def _by_design(parts: Sequence[Part]) -> list[tuple[Drawn, list[Part]]]:
    found: dict[Drawn, list[Part]] = defaultdict(list)
    for part in parts:
        if part.audit:
            found[part.audit.drawn].append(part)
    return sorted(found.items())


def _is_audit(audit: Audited) -> bool:
    """Tell whether the batch or slice counts as audited.

    Where chance decides whether it gets a label, one that got none is evidence too.
    """
    return audit.drawn not in _BY_NUMBER or any(any(cell.seen) for cell in audit.cells)


def audits_of(history: Sequence[Sequence[Part]]) -> list[list[Audited]]:
    """Return the audits of each time, whose records are one sample's partitions or batches sampled apart.

    They are taken as partitions unless their numbers of labels say otherwise. A few labels say little of that
    on one day, so the days' p-values are combined by Fisher's (1932) method.
    """
    designs = list(map(_by_design, history))
    split = (
        parts for of_time in designs for drawn, parts in of_time if len(parts) > 1 and drawn in _BY_NUMBER
    )
    chances = [
        poisson_p_value(*_labels_and_shares(parts)) for parts in split if any(part.labeled for part in parts)
    ]
    share_a_rate = not chances or (
        min(chances) * len(chances) > _IMPLAUSIBLE
        and gammaincc(len(chances), -np.log(chances).sum()) > _IMPLAUSIBLE
    )

    def audits(drawn: Drawn, parts: list[Part]) -> Iterator[Audited]:
        is_one = drawn == "weighted" or len(parts) == 1
        is_one = is_one or (drawn in _BY_NUMBER and share_a_rate and not _has_quotas(parts))
        batches = [parts] if is_one else [[part] for part in parts]
        return filter(_is_audit, (_as_one(drawn, batch) for batch in batches))

    found, recent = [], deque[tuple[float, float]](maxlen=_REMEMBERED)
    for parts, by_design in zip(history, designs, strict=True):
        # A day without heavy items or large clusters must not count for more: those may be the bad ones.
        if recorded := [part.audit for part in parts if part.audit]:
            weights = (cell.weight or TINY for audit in recorded for cell in audit.cells)
            recent.append(
                (max(weights), max(audit.clusters.together if audit.clusters else 1 for audit in recorded))
            )
        heaviest, together = map(max, zip((TINY, 1.0), *recent, strict=True))
        current = (audit for drawn, alike in by_design for audit in audits(drawn, alike))
        found.append([replace(audit, heaviest=heaviest, together=together) for audit in current])
    return found
