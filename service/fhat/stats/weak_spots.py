"""Segments of the items in which errors are commoner than elsewhere, with the search allowed for.

The segments are listed without a look at the errors, and each gets Fisher's exact test. They share the error
rate by Bonferroni's inequality. A small segment can have only a few p-values, so it takes only as much of the
rate as its largest that would count (Tarone, 1990; Westfall and Wolfinger, 1997). Under weights, a plan or
clusters, a segment must pass the one bound on the design's units too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import betaln

from fhat.stats.intervals.exact import hypergeometric_cdf
from fhat.stats.intervals.gaffke import lowest_sum
from fhat.stats.types import Bools, Floats, Ints

_MOST_SPOTS = 4
"""The most weak spots that are told for one kind of error. More would not be read."""
_MOST_TRIED = 40
"""The most segments that are tested for each weak spot, from the strongest on."""
FEWEST = 5
"""The fewest labelled items that a segment needs. Fewer make no pattern to act on."""
_FEW = 100
"""A segment that can hold more errors is taken to have every p-value."""
_LEVELS = 0.8 ** np.arange(100)
"""The shares of an error rate that are tried for each segment. The last serves a billion."""
_TOLERANCE = 1e-4
"""The tolerance of the search for a bound, in standard deviations."""


def _log_choose(size: Floats | float, part: Floats | float) -> Floats:
    return np.asarray(-np.log1p(size) - betaln(size - part + 1, np.add(part, 1)))


@dataclass(frozen=True)
class Errors:
    """The labelled items among which one kind of error can occur, such as the positives."""

    members: sparse.csc_array
    """Whether each item is in each segment."""
    families: Ints
    """Segments with one number hold each other, as the cuts of a column do. Only the strongest is told."""
    is_wrong: Bools
    copies: Floats
    """The like items that each row stands for."""
    weights: Floats
    """The items of the population that each of those stands for."""
    units: Ints | None
    """Each row's cluster, or its own number. None where the items are independent and alike."""
    heaviest: tuple[float, float]
    """What an unseen unit could weigh, if it is right and if it is wrong."""

    @cached_property
    def _tallies(self) -> tuple[Floats, Floats, float, float]:
        """Each segment's items and errors, and then the items and errors of the whole."""
        wrong = self.copies * self.is_wrong
        return self.copies @ self.members, wrong @ self.members, float(self.copies.sum()), float(wrong.sum())

    @property
    def count(self) -> float:
        """The errors among the labels."""
        return self._tallies[3]

    def _log_chance(self, found: Floats, sizes: Floats) -> Floats:
        """Return the log of the hypergeometric chance that a segment of that size has just so many errors."""
        _, _, size, errors = self._tallies
        return (
            _log_choose(errors, found) + _log_choose(size - errors, sizes - found) - _log_choose(size, sizes)
        )

    def level(self, alpha: float) -> float:
        """Return the largest p-value that may count, so that all the segments spend at most `alpha`."""
        sizes, _, size, errors = self._tallies
        sizes = sizes[sizes >= FEWEST]
        is_small = np.minimum(sizes, errors) <= _FEW
        small, copies = np.unique(sizes[is_small], return_counts=True)
        found, small = np.arange(_FEW + 1.0), small[:, None]
        is_possible = (found <= np.minimum(small, errors)) & (found >= small - (size - errors))
        found = np.clip(found, small - (size - errors), np.minimum(small, errors))
        tails = (np.exp(self._log_chance(found, small)) * is_possible)[:, ::-1].cumsum(axis=1)
        levels = alpha * _LEVELS
        spent = [np.where(tails <= level, tails, 0).max(axis=1) @ copies for level in levels]
        return float(levels[(np.array(spent) + levels * (~is_small).sum() <= alpha).argmax()])

    def _by_fisher(self, alpha: float, is_open: Bools) -> Iterator[int]:
        """Yield the open segments whose p-value is at most `alpha`, the strongest first."""
        sizes, found, size, errors = self._tallies
        chances = np.where(
            (found * size > sizes * errors) & (sizes >= FEWEST), self._log_chance(found, sizes), 0
        )
        # A tail is no smaller than its first term.
        likely = np.flatnonzero(is_open & (chances <= np.log(alpha)))
        for at in likely[np.argsort(chances[likely], kind="stable")][:_MOST_TRIED].tolist():
            if (
                hypergeometric_cdf(
                    round(sizes[at] - found[at]), round(sizes[at]), round(size - errors), round(size)
                )
                <= alpha
            ):
                yield at

    def inside(self, segment: int) -> Bools:
        """Tell for each row whether it is in the segment."""
        return np.asarray(self.members[:, [segment]].toarray()[:, 0] > 0)

    def rate(self, rows: Bools) -> float:
        """Return the estimate of the share of errors among the items that these rows stand for."""
        mass = self.copies * self.weights * rows
        return float(mass @ self.is_wrong / mass.sum())

    def _holds_on_units(self, segment: int, alpha: float) -> bool:
        """Tell whether the covariance of being inside and being wrong has a lower bound above 0."""
        if self.units is None:
            return True
        inside = self.inside(segment)
        mass = self.copies * self.weights
        share = mass @ inside / mass.sum()
        rate = self.rate(np.ones_like(inside))
        sums = np.bincount(self.units, mass * (inside - share) * (self.is_wrong - rate))
        values, copies = np.unique(sums, return_counts=True)
        worst = -max(self.heaviest[0] * (1 - share) * rate, self.heaviest[1] * share * (1 - rate))
        return bool(
            lowest_sum(np.append(copies, 1.0), np.append(values, worst), np.array(alpha), _TOLERANCE) > 0
        )

    def spots(self, alpha: float) -> Iterator[int]:
        """Yield the weak segments. Each must stand out among the items that no stronger one holds."""
        rest, is_open = self, np.ones(len(self.families), np.bool_)
        for _ in range(_MOST_SPOTS):
            strong = (at for at in rest._by_fisher(alpha, is_open) if rest._holds_on_units(at, alpha))
            segment = next(
                (at for at in strong if self.rate(self.inside(at)) > self.rate(~self.inside(at))), None
            )
            if segment is None:
                return
            yield segment
            is_open &= self.families != self.families[segment]
            rest = replace(rest, copies=rest.copies * ~self.inside(segment))
