"""The imaginary label, which allows for the errors that a sample happened to miss.

Clopper and Pearson's (1934) lower bound on a rate, from a successes in n labels, is a quantile of
Beta(a, n−a+1): the sample with one more failure. Since Beta(a, b)·Beta(a+b, 1) = Beta(a, b+1), that label
multiplies the drawn rate by exp(−E/n), where its mass E is Exp(1). Fay and Feuer (1997) add one such event
to a weighted sum of Poisson counts, at the largest weight, and conjecture that it holds.

Among several cells, the mass is split where it does most harm. With a pool of R items that may be turned
in a cell of n labels, that is

    maximise Σ R·(1 − exp(−e/n))  subject to  Σ e = E,

whose solution is water-filling on log(R/n). Between groups the harm depends on the statistic, so the mass is
cut into a few equal pieces, and each draw takes the worst way to place them.

Proved: one cell of equal weights gives the exact bound. With no error seen, any cells of a group give a valid
one, because a population that hides R·(1 − exp(−e/n)) errors in each shows none with probability at most
exp(−Σ e). Not proved: several groups, or several cells with errors seen. `benchmarks/adversary` searches
those.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fhat.stats.types import Floats

_EXHAUSTED = 40.0
"""At this mass per label, exp(−e/n) is 0 to double precision."""


@lru_cache(maxsize=32)
def label_masses(size: int) -> Floats:
    """Exp(1) at evenly spaced quantiles. All categories share it: one item may be wrong in them all."""
    return -np.log((np.arange(size) + 0.5) / size)


@dataclass(frozen=True)
class Exposure:
    """The cells in which a label of one outcome can turn items of the other, with an entry for each."""

    cells: list[int]
    """Their positions among the cells of the group."""
    items: list[float]
    """The items that are expected to have the other outcome."""
    pool: list[float]
    """R."""
    labels: list[float]
    """n."""

    def _stages(self) -> Iterator[tuple[float, dict[int, float]]]:
        """In turn, a mass that some entries share, and the share of each.

        A cell's harm grows at (R/n)·exp(−e/n). So with the log of that slope at one level L in all cells that
        take any mass, e = n·(log(R/n) − L). That is linear in L between the levels at which a cell starts to
        take mass or is exhausted.
        """
        spans = []
        for items, pool, labels in zip(self.items, self.pool, self.labels, strict=True):
            first = math.log(pool / labels)
            # A cell takes no more once all its items are turned.
            depth = min(-math.log1p(-items / pool), _EXHAUSTED) if items < pool else _EXHAUSTED
            spans.append((first, first - depth))
        for upper, lower in itertools.pairwise(sorted(set(itertools.chain(*spans)), reverse=True)):
            taking = [row for row, (first, last) in enumerate(spans) if last < upper <= first]
            if labels := sum(self.labels[row] for row in taking):
                yield labels * (upper - lower), {row: self.labels[row] / labels for row in taking}

    def spread(self, masses: Floats) -> dict[int, Floats]:
        """The part e of each mass E, for each entry that gets any.

        A part's last axis ends after the last mass that reaches its entry. The `label_masses` fall, so that
        leaves out most draws for all entries but the first.
        """
        parts: dict[int, Floats] = {}
        left = masses
        for length, shares in self._stages():
            is_last = left.max() <= length
            taken = left if is_last else np.minimum(left, length)
            for row, share in shares.items():
                if row in parts:
                    parts[row][..., : taken.shape[-1]] += share * taken
                else:
                    parts[row] = share * taken
            if is_last:
                break
            reach = 1 + np.flatnonzero(np.atleast_2d(left).max(axis=0) > length)[-1]
            left = left[..., :reach] - taken[..., :reach]
        return parts

    def tangents(self, masses: Floats) -> tuple[Floats, Floats]:
        """The expected items turned at each mass, and how fast they grow there.

        They are concave in the mass, so each tangent lies above them at every mass.
        """
        items = np.zeros((len(self.cells), len(masses)))
        for row, part in self.spread(masses).items():
            items[row, : len(part)] = -self.pool[row] * np.expm1(part / -self.labels[row])
        most, pool, labels = np.array([self.items, self.pool, self.labels])[..., None]
        slopes = (items < most * (1 - 1e-9)) * (pool - items) / labels
        return items.sum(axis=0), slopes.max(axis=0, initial=0)

    def turned(
        self, drawn: Sequence[Floats], outcome: int, parts: dict[int, Floats], shape: tuple[int, ...]
    ) -> Floats:
        """The items that these `parts` of a label turn into `outcome`, in each draw.

        `drawn` has the simulated items of all the group's cells, each shaped (outcome, draw).
        """
        total = np.zeros(shape)
        for row, part in parts.items():
            reach, beyond = part.shape[-1], self.pool[row] - self.items[row]
            items = drawn[self.cells[row]][1 - outcome, :reach]
            turned = np.expm1(part * (-1 / self.labels[row]))
            turned *= -beyond - items
            total[..., :reach] += np.minimum(turned, items) if beyond else turned
        return total
