"""Bounds from a random sample of cells, which assume nothing of the scores.

1. Each label gets an Exp(1) mass, as in Rubin's (1981) Bayesian bootstrap. So a cell with x positives in n
   labels has its rate drawn from Beta(x, n−x).
2. The cell's items are drawn at that rate, as `bootstrap_batch` or `bootstrap_future` has it.
3. The `imaginary_label` is added where it does most harm, and items that no label speaks for go the same way.

The bound is a quantile of the statistic over the draws. It is exact for one cell of equal weights.
Otherwise it is not proved, and `benchmarks/adversary` searches for the population on which it misses most.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fhat.stats.intervals.cells import Cell
from fhat.stats.intervals.evidence import Draws, Evidence, FarBound, generator
from fhat.stats.intervals.imaginary_label import label_masses
from fhat.stats.intervals.placements import ImaginaryLabel, with_imaginary_label
from fhat.stats.intervals.tilting import Source, Tilting
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.types import SKIP, Floats

_LOST_DEGREES = 2
"""One makes a variance unbiased. With just that, 12 strata of 5 labels missed 1.3% of the time at 1%, since a
few labels may by chance show too little of it. Student's t allows for the same."""
_MOST_SHRUNK = 0.2
"""Five labels stay worth one. Cells with fewer are merged, or are too small to matter."""
_ROUNDING = 1e-9
"""Weights that differ by less are equal."""
_NO_WEIGHT = 1e-90
"""The cube of a smaller weight may round to 0."""


def degrees_of_freedom(cell: Cell) -> float:
    """What the squares of a cell's labels are divided by to estimate its variance."""
    return max(cell.effective_labels - _LOST_DEGREES, cell.effective_labels / 2)


def _two_weights(first: float, second: float, third: float) -> list[tuple[float, float]]:
    """A heavy and a light weight, each with a number of labels, that give these sums of w, w² and w³.

    With the heavy one fixed at the largest possible, that is Gauss–Radau quadrature. One weight and a
    constant would match the sums too, but no draw could fall under the constant, and strict bounds then
    missed.
    """
    heavy = max(third / second, 1.0)
    lacking = heavy * first - second
    if lacking <= _ROUNDING * first:
        return [(heavy, first / heavy)]
    mean = second / first  # The light weight lies between 0 and this, but for rounding.
    light = min(max((heavy * second - third) / lacking, _ROUNDING * mean), mean)
    light_mass = min(lacking / (heavy - light), first)
    return [(heavy, (first - light_mass) / heavy), (light, light_mass / light)]


@dataclass(frozen=True)
class Masses:
    """Step 1 for one cell. The masses of n labels of weight w sum to w·Gamma(n)."""

    outcomes: list[int]
    """Those that its labels show."""
    masses: Floats
    """A row for each of those, and a column per draw."""
    unweighted: Floats
    """The sum of all the gamma variates behind the masses."""
    shape: float
    """That sum's."""

    @staticmethod
    def draw(cell: Cell, outcomes: list[int], shrinkage: float, rng: Source, size: int) -> "Masses":
        """`shrinkage` makes the labels worth that share of their number."""
        masses, unweighted, total = np.zeros((len(outcomes), size)), np.zeros(size), 0.0
        for mass, outcome in zip(masses, outcomes, strict=True):
            for weight, labels in _two_weights(*(sums[outcome] for sums in cell.powers)):
                # NumPy changes its method at the shapes 0 and 1, and rounding errors must not.
                shape = round(labels * shrinkage, 9)
                variates = rng.standard_gamma(shape, size)
                mass += weight / shrinkage * variates
                unweighted += variates
                total += shape
        return Masses(outcomes, masses, unweighted, total)


class Bootstrap(Evidence):
    """What cells of labels say of the counts. Each scope is a subclass."""

    def __init__(self, cells: Sequence[Cell], counts: Floats) -> None:
        self.counts = counts
        self._groups = [[cell for cell in cells if cell.group == group] for group in range(len(counts) // 2)]

    @abstractmethod
    def _unbiased_shape(self, cell: Cell) -> float:
        """The sum of the beta's shapes that gives the draws the unbiased estimate of the variance."""

    @abstractmethod
    def _items(self, cell: Cell, masses: Masses | int, rng: Source, size: int) -> Floats:
        """Step 2, shaped (outcome, draw). In place of masses, an outcome says that all items have it.

        A batch's labelled items are known, and are left out.
        """

    @abstractmethod
    def _turned(self, cells: Sequence[Cell], drawn: Sequence[Floats], outcome: int, masses: Floats) -> Floats:
        """Step 3: the items that a label of `outcome` takes from the other, for each of these masses."""

    def _bearing_on(self, statistic: Statistic) -> list[Cell]:
        return [cell for group in statistic.groups for cell in self._groups[group]]

    def is_complete(self, statistic: Statistic) -> bool:
        return not any(cell.unlabelled for cell in self._bearing_on(statistic))

    def _shrinkage(self, cell: Cell, sampled: int) -> float:
        """The factor on the shapes of a cell's beta, as one of `sampled` cells. This step is heuristic.

        With shapes that sum to m, a rate's draws have variance p·(1−p)/(m + 1), where the unbiased estimate
        has n − 1 below. The imaginary label makes up for that in one cell, and smaller shapes in the others.
        """
        lacking = 1 - self._unbiased_shape(cell) / cell.effective_labels
        return max(1 - (1 - 1 / max(sampled, 1)) * lacking, _MOST_SHRUNK)

    def _draw_group(self, cells: Sequence[Cell], rng: Source, size: int) -> list[Floats]:
        """Steps 1 and 2 for each cell. One with no label is drawn as wholly skipped."""
        sampled, drawn = sum(cell.is_random for cell in cells), []
        for cell in cells:
            outcomes = [outcome for outcome in range(3) if cell.powers[0][outcome] > _NO_WEIGHT] or [SKIP]
            masses: Masses | int = outcomes[0]
            if len(outcomes) > 1 and (self.future or cell.unlabelled > 0):
                masses = Masses.draw(cell, outcomes, self._shrinkage(cell, sampled), rng, size)
            drawn.append(self._items(cell, masses, rng, size))
        return drawn

    @property
    def _seed(self) -> list[float]:
        return [n for cells in self._groups for c in cells for n in (c.size, *c.seen, *c.powers[0])]

    def draws(self, size: int) -> Draws:
        return self._simulate(generator(self._seed), label_masses(size))

    def far_bounds(self) -> FarBound:
        return Tilting(self._simulate, self._seed).bound

    def _simulate(self, rng: Source, masses: Floats) -> Draws:
        """With these masses of the imaginary label."""
        groups, size = self._groups, len(masses)
        drawn = [self._draw_group(cells, rng, size) for cells in groups]
        items = np.empty((len(groups), 3, size))
        for total, (first, *others) in zip(items, drawn, strict=True):
            total[:] = sum(others, first)
        if not self.future:
            items += np.array([np.sum([cell.seen for cell in cells], axis=0) for cells in groups])[..., None]

        def turned(group: int, outcome: int, masses: Floats) -> Floats:
            return self._turned(groups[group], drawn[group], outcome, masses)

        is_whole = not any(cell.unlabelled for cells in groups for cell in cells)
        label = ImaginaryLabel(
            masses,
            weights=[float(self.future)] * 2,
            turned=None if is_whole else turned,
            turns_whole_items=not self.future,
        )
        return with_imaginary_label(items, label)
