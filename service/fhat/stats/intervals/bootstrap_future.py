"""The bootstrap for scope `future`, in which the batch is itself a random sample of a population.

Each item gets an Exp(1) mass too, so a cell of N items has its size drawn from Gamma(N). That is double
sampling for stratification (Cochran, 1977, chapter 12), whose variance is that of the labels plus that of
the batch.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals.bootstrap import Bootstrap, Masses, degrees_of_freedom
from fhat.stats.intervals.bootstrap_batch import BatchBootstrap
from fhat.stats.intervals.cells import Cell, merged_cells
from fhat.stats.intervals.exact import binomial_bound
from fhat.stats.intervals.imaginary_label import Exposure
from fhat.stats.intervals.placements import harmful_outcome
from fhat.stats.intervals.tilting import Source
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import group_sizes
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.summary import Summary
from fhat.stats.types import SKIP, TINY, Floats, Side


class FutureBootstrap(Bootstrap):
    """A label's weight in its cells counts the labelled item itself."""

    future = True

    def __init__(self, cells: Sequence[Cell], counts: Floats, summary: Summary | None = None) -> None:
        """`summary` is the one that the cells come from, if their labels are of this batch."""
        super().__init__(cells, counts)
        self._cells, self._summary = cells, summary

    @staticmethod
    def of(summary: Summary) -> "FutureBootstrap":
        """From a sample of the batch itself."""
        return FutureBootstrap(merged_cells(summary, own_item=True), summary.counts, summary)

    @cached_property
    def _in_batch(self) -> BatchBootstrap:
        return BatchBootstrap.of(self._summary) if self._summary else BatchBootstrap(self._cells, self.counts)

    def _unbiased_shape(self, cell: Cell) -> float:
        """Only the unlabelled share of the cell is estimated, so only that loses degrees of freedom."""
        labels = cell.effective_labels
        return labels - (labels + 1 - degrees_of_freedom(cell)) * cell.unlabelled / max(cell.size, 1)

    def _items(self, cell: Cell, masses: Masses | int, rng: Source, size: int) -> Floats:
        items = np.zeros((3, size))
        if isinstance(masses, int):
            items[masses] = rng.standard_gamma(cell.size, size)
            return items
        if cell.plain and cell.size == masses.shape:  # Each item has a label, and so has its mass already.
            items[masses.outcomes] = masses.masses
            return items
        # The sum of the variates is independent of their shares, so it may serve as part of the size.
        if cell.size >= masses.shape:
            total = masses.unweighted + rng.standard_gamma(cell.size - masses.shape, size)
        else:
            total = rng.standard_gamma(cell.size, size)
        total /= masses.masses.sum(axis=0) + TINY
        for outcome, mass in zip(masses.outcomes, masses.masses, strict=True):
            np.multiply(mass, total, out=items[outcome])
        return items

    def _turned(self, cells: Sequence[Cell], drawn: Sequence[Floats], outcome: int, masses: Floats) -> Floats:
        """The label is also one more item. With a cell's size T drawn from Gamma(N), its mass E leaves
        N·log(1 + E/T) to turn others, which is Exp(1) and independent of T + E.
        """
        exposure, parts = future_exposure(cells, outcome), {}
        for row, part in exposure.spread(masses).items():
            at = exposure.cells[row]
            totals = np.maximum(drawn[at][:, : part.shape[-1]].sum(axis=0), TINY)
            parts[row] = cells[at].size * np.log1p(part / totals)
        return exposure.turned(drawn, outcome, parts, masses.shape)

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        cells, ways = self._bearing_on(statistic), statistic.directions(side)
        if statistic.paired or not all(cell.plain for cell in cells):
            return None
        if len(cells) > 1 and not self.is_complete(statistic):
            return None
        # Items whose labels do not matter may still count below, as the flagged do in `missed`.
        counts = [
            0.0 if each else size for each, own in zip(ways, self._sizes, strict=True) for size in (own, 0.0)
        ]
        if not self.is_complete(statistic) and (statistic.weights @ counts).any():
            return None
        for cell in cells:
            first = 2 * cell.group
            counts[first] += cell.seen[0]
            counts[first + 1] += cell.seen[1]
            counts[first + harmful_outcome(ways[cell.group][0])] += cell.seen[SKIP]
        return binomial_bound(statistic, np.array(counts), alpha, side)

    @cached_property
    def _sizes(self) -> list[float]:
        return list(group_sizes(self.counts).tolist())

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        return self._in_batch.positives(group, alpha, side)


def future_exposure(cells: Sequence[Cell], outcome: int) -> Exposure:
    """A label of `outcome` can turn all of a cell's N items that have the other one.

    As one more item, it already accounts for E/N of its E/n. So it acts as among n·N/(N − n) labels.
    """
    at = [
        at
        for at, cell in enumerate(cells)
        if cell.is_random and cell.mass < cell.size and cell.share(1 - outcome) > 0
    ]
    items = [cells[each].size * cells[each].share(1 - outcome) for each in at]
    labels = [cells[each].mass * cells[each].size / (cells[each].size - cells[each].mass) for each in at]
    return Exposure(at, items, items, labels)
