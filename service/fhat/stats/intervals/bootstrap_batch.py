"""The bootstrap for scope `batch`. The labelled items are known, and only the others are in doubt.

A cell holds the items of one stratum and one group, the flagged or the others. It has n labels, x of them
positive, and u unlabelled items. Its unlabelled positives are drawn as

    p ~ Beta(x, n − x), and then Binomial(u, p),

which is the Pólya posterior of Ghosh and Meeden (1997). `bootstrap` modifies that in three ways. Labels may
have weights, and n is then their total, the cell's `mass`. The beta's shapes shrink. And one imaginary label
of mass Exp(1) turns unlabelled items to the harmful outcome. A `plain` cell is a simple random sample, with
no weights.
"""

import math
from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals.bootstrap import Bootstrap, Masses, degrees_of_freedom
from fhat.stats.intervals.cells import Cell, merged_cells
from fhat.stats.intervals.exact import hypergeometric_bound, skewed_quantile
from fhat.stats.intervals.imaginary_label import Exposure
from fhat.stats.intervals.placements import harmful_outcome
from fhat.stats.intervals.tilting import Source
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.summary import Summary
from fhat.stats.types import SKIP, TINY, Floats, Side

_EXACT_UP_TO = 1e5
"""The number of rarer outcomes up to which a hypergeometric bound is quick to sum term by term."""
_TANGENTS = np.array([0, 0.25, 0.5, 1])
"""Where `_most_unlabelled` tries a tangent, as shares of the mass log(1/α). Each gives a bound, so they
affect only its width. The last is best with no error seen, and the first with many."""


class BatchBootstrap(Bootstrap):
    """A label's weight in its cells leaves out the labelled item itself."""

    future = False

    @staticmethod
    def of(summary: Summary) -> "BatchBootstrap":
        """From a sample of the batch itself."""
        return BatchBootstrap(merged_cells(summary, own_item=False), summary.counts)

    def _unbiased_shape(self, cell: Cell) -> float:
        """With shapes that sum to m, the draws have the variance u·p·(1−p)·(m + u)/(m + 1).

        The unbiased estimate has (n + u)/d as its last factor, for d degrees of freedom. This solves for m.
        """
        labels, degrees = cell.effective_labels, degrees_of_freedom(cell)
        return (cell.unlabelled * (degrees - 1) - labels) / (cell.unlabelled + labels - degrees)

    def _items(self, cell: Cell, masses: Masses | int, rng: Source, size: int) -> Floats:
        items = np.zeros((3, size))
        if isinstance(masses, int):
            items[masses] = cell.unlabelled
            return items
        # A multinomial, drawn as one binomial after another.
        left, rest = np.full(size, int(cell.unlabelled)), masses.masses.sum(axis=0) + TINY
        for outcome, mass in zip(masses.outcomes[:-1], masses.masses, strict=False):
            items[outcome] = taken = rng.binomial(left, np.minimum(mass / rest, 1))
            left, rest = left - taken, np.maximum(rest - mass, TINY)
        items[masses.outcomes[-1]] = left
        return items

    def _turned(self, cells: Sequence[Cell], drawn: Sequence[Floats], outcome: int, masses: Floats) -> Floats:
        exposure = batch_exposure(cells, outcome)
        return exposure.turned(drawn, outcome, exposure.spread(masses), masses.shape)

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        cells = self._bearing_on(statistic)
        is_one_sample = all(cell.plain for cell in cells) and sum(cell.is_random for cell in cells) <= 1
        return self.by_one_group(statistic, alpha, side) if is_one_sample and not statistic.paired else None

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        cells, outcome = self._groups[group], harmful_outcome(side)
        most = sum(cell.seen[outcome] + cell.seen[SKIP] for cell in cells)
        most += sum(cell.unlabelled for cell in cells if not cell.mass)
        if sampled := [cell for cell in cells if cell.is_random]:
            most += _most_unlabelled(sampled, outcome, alpha)
        return most if side > 0 else sum(cell.size for cell in cells) - most


def batch_exposure(cells: Sequence[Cell], outcome: int) -> Exposure:
    """A label of `outcome` can turn the S unlabelled items that are expected to have the other one.

    Drawn without replacement, n labels miss one given item of S + n with probability S/(S + n). The pool R
    has (1 − 1/R)ⁿ equal to that. They miss k items with probability Πᵢ (1 − k/(S + i)) for i from 1 to n,
    which by Jensen's inequality is at most (1 − k/R)ⁿ.
    """
    at = [at for at, cell in enumerate(cells) if cell.is_random and cell.share(1 - outcome) > 0]
    items = [cells[each].unlabelled * cells[each].share(1 - outcome) for each in at]
    labels = [cells[each].mass for each in at]
    pools = [-1 / math.expm1(-math.log1p(n / s) / n) for s, n in zip(items, labels, strict=True)]
    return Exposure(at, items, pools, labels)


def _most_unlabelled(cells: list[Cell], outcome: int, alpha: float) -> float:
    """An upper bound on the unlabelled items of `cells` that have `outcome` or would be skipped.

    One plain cell has the exact hypergeometric bound. Otherwise the draws' first three cumulants stand in
    for the draws, with the imaginary label as a tangent times Exp(1). That is heuristic.
    """
    first = cells[0]
    found = first.seen[outcome] + first.seen[SKIP]
    if len(cells) == 1 and first.plain and min(found, first.mass - found) <= _EXACT_UP_TO:
        return hypergeometric_bound(int(found), int(first.mass), int(first.size), alpha) - found
    mean, variance, third = map(sum, zip(*(_cumulants(cell, outcome) for cell in cells), strict=True))
    masses = -math.log(alpha) * _TANGENTS
    turned, slopes = batch_exposure(cells, outcome).tangents(masses)
    bounds = []
    for start, slope in zip((turned - slopes * masses).tolist(), slopes.tolist(), strict=True):
        both = variance + slope**2
        # The gamma's scale is third / (2·variance). Under the slope, its far tail would be too light.
        skew = max(third + 2 * slope**3, 2 * slope * both)
        bounds.append(skewed_quantile(mean + start + slope, both, skew, alpha))
    return min(math.ceil(min(bounds)), sum(cell.unlabelled for cell in cells))


def _cumulants(cell: Cell, outcome: int) -> tuple[float, float, float]:
    """Of the cell's unlabelled items that have `outcome` or would be skipped, by the delta method.

    A label of weight w moves the rate p by w·(y − p)/mass times its mass less 1, whose second and third
    cumulants are 1 and 2. The items then vary binomially about the rate. By the law of total cumulance, the
    third cumulant is that of u·p, plus (1 − 2p) times the binomial's variance and three times that of u·p.
    """
    hits = [power[outcome] + power[SKIP] for power in cell.powers]
    misses = [power[1 - outcome] for power in cell.powers]
    rate, rest, step = hits[0] / cell.mass, misses[0] / cell.mass, cell.unlabelled / cell.mass
    widened = cell.effective_labels / degrees_of_freedom(cell)
    of_rate = step**2 * (rest**2 * hits[1] + rate**2 * misses[1]) * widened
    of_items = cell.unlabelled * rate * rest * widened
    third = 2 * step**3 * (rest**3 * hits[2] - rate**3 * misses[2]) + (3 * of_rate + of_items) * (rest - rate)
    return cell.unlabelled * rate, of_rate + of_items, third
