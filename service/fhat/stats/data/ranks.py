"""Scores in order: the answer to every question about bands, bins and ranks."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fhat.stats.types import Floats, Ints

_LONG = 20_000
"""From about this many values, counting beats sorting."""
_FEW_EDGES = 50
"""Up to about this many edges, comparing with each beats searching."""
_CACHED = 2**15
"""The values that are compared with every edge while they are in the processor's cache."""


def just_above(values: Floats) -> Floats:
    """Return the least number above each value, so that an edge there leaves the value below it."""
    with np.errstate(over="ignore"):
        return np.nextafter(values, np.inf)


def band_of(edges: NDArray[np.floating], values: NDArray[np.floating]) -> Ints:
    """Return how many of the rising `edges` each value reaches. On long columns, comparing is quicker."""
    if len(values) < _LONG or len(edges) > _FEW_EDGES:
        return edges.searchsorted(values, "right")
    band = np.zeros(len(values), np.uint8)
    for start in range(0, len(values), _CACHED):
        part = values[start : start + _CACHED]
        part_bands = band[start : start + _CACHED]
        for edge in edges:
            part_bands += (part >= edge).view(np.uint8)
    return band.astype(np.int64)


def rising_order(scores: Floats, labels: NDArray[np.int8]) -> Ints:
    """Return the order of the rows by score, and among equal scores with the negatives first.

    NumPy's fast sort is not stable, so it serves where no scores tie. On a long column, sorting each class
    and merging the two takes a third of the time of one sort by both.
    """
    if len(scores) < _LONG:
        rising = scores.take(order := np.argsort(scores))
        return np.lexsort((labels, scores)) if (rising[1:] == rising[:-1]).any() else order
    classes = (np.flatnonzero(labels == 0), np.flatnonzero(labels != 0))
    rows = np.concatenate([of_class[np.argsort(scores[of_class])] for of_class in classes])
    return np.asarray(rows[np.argsort(scores[rows], kind="stable")])


def labels_in_order(rising: Floats, of_positives: Floats) -> Floats:
    """Return the labels as `rising_order` has them, given the sorted scores and those of the positives.

    Sorting scores takes a third of the time of finding their order.
    """
    positives = np.sort(of_positives)
    labels = np.zeros(len(rising))
    tied_from_here = positives.searchsorted(positives, "right") - np.arange(len(positives))
    labels[rising.searchsorted(positives, "right") - tied_from_here] = 1
    return labels


def _below_by_comparing(values: Floats, edges: Floats) -> Floats:
    parts = (values[start : start + 4 * _CACHED] for start in range(0, len(values), 4 * _CACHED))
    found = [[np.count_nonzero(part < edge) for edge in edges.tolist()] for part in parts]
    return np.asarray(np.sum(found, axis=0, dtype=np.float64))


class Ranked:
    """Values, each standing for `counts` items or for one.

    A long column is sorted only once a rank is asked for: counting its items below a few edges is far
    cheaper.
    """

    def __init__(self, values: Floats, counts: Floats | None = None, rising: bool = False) -> None:
        if counts is not None and not rising:
            order = np.argsort(values)
            values, counts, rising = values[order], counts[order], True
        self._values, self.counts, self._rising = values, counts, rising
        self._histograms: dict[bytes, Floats] = {}

    @property
    def values(self) -> Floats:
        """The values, in rising order."""
        if not self._rising:
            self._values, self._rising = np.sort(self._values), True
        return self._values

    @property
    def _unsorted(self) -> bool:
        return not self._rising and len(self._values) >= _LONG

    @cached_property
    def _running(self) -> Floats:
        assert self.counts is not None
        return np.concatenate([[0.0], np.cumsum(self.counts)])

    @property
    def size(self) -> float:
        """The number of items."""
        return float(len(self._values) if self.counts is None else self._running[-1])

    @property
    def masses(self) -> Floats:
        """The items that each of `values` stands for."""
        return np.ones(int(self.size)) if self.counts is None else self.counts

    def times(self, factors: Floats | float) -> "Ranked":
        """Return the values, each standing for `factors` times its items. Those with none are left out."""
        masses = self.masses * factors
        return Ranked(self.values[masses > 0], masses[masses > 0], rising=True)

    @staticmethod
    def pooled(parts: Sequence["Ranked"]) -> "Ranked":
        """Return the items of all these parts together."""
        values = np.concatenate([np.empty(0), *(part.values for part in parts)])
        return Ranked(values, np.concatenate([np.empty(0), *(part.masses for part in parts)]))

    def total(self, function: Callable[[Floats], Floats] | None = None) -> float:
        """Return the sum over the items of their values, or of a function of them."""
        values = self._values if self._unsorted else self.values
        terms = values if function is None else function(values)
        return float(terms.sum() if self.counts is None else (terms * self.counts).sum())

    def below(self, edges: Floats) -> Floats:
        """Return how many items lie strictly below each edge."""
        if self._unsorted and len(edges) <= _FEW_EDGES:
            return _below_by_comparing(self._values, edges)
        rows = self.values.searchsorted(edges)
        return np.asarray(rows if self.counts is None else self._running[rows], np.float64)

    def histogram(self, edges: Floats) -> Floats:
        """Return the items in each of the `len(edges) + 1` bands. A band includes its lower edge."""
        key = edges.tobytes()
        if key not in self._histograms:
            running = np.concatenate([[0.0], self.below(edges), [self.size]])
            self._histograms[key] = running[1:] - running[:-1]
        return self._histograms[key]

    def at(self, ranks: Floats) -> Floats:
        """Return the value of the item of each rank, counted from 0 at the lowest."""
        rows = (
            ranks.astype(np.int64) if self.counts is None else self._running.searchsorted(ranks, "right") - 1
        )
        return self.values.take(rows, mode="clip")

    def split(self, cut: float) -> tuple["Ranked", "Ranked"]:
        """Return the items below `cut`, and the others."""
        if self._unsorted:
            return _Side(self, cut, is_above=False), _Side(self, cut, is_above=True)
        at = int(self.values.searchsorted(cut))
        low, high = (
            Ranked(self.values[part], None if self.counts is None else self.counts[part], rising=True)
            for part in (slice(at), slice(at, None))
        )
        return low, high

    def bands(self, first: float, growth: float, *, from_top: bool, widest: float = np.inf) -> Floats:
        """Return rising edges of bands that hold `first` items at one end and grow from there.

        Tied values stay together, and no band has under half of `first` items.
        """
        size, reached, width = self.size, 0.0, first
        ranks: list[float] = []
        while size - reached >= width + max(first, width / 2):
            wanted = math.floor(reached + width)
            (tied,) = self.at(np.array([size - wanted if from_top else wanted])).tolist()
            around = self.below(np.array([tied, math.nextafter(tied, math.inf)])).tolist()
            rank_by_end = {size - rank if from_top else rank: rank for rank in around}
            ends = [end for end in rank_by_end if min(end - reached, size - end) >= first / 2]
            if not ends:
                break
            reached = ends[0] if abs(ends[0] - wanted) <= abs(ends[-1] - wanted) else ends[-1]
            ranks.append(rank_by_end[reached])
            width = min(width * growth, max(widest, first))
        return np.sort(self.at(np.array(ranks)))


class _Side(Ranked):
    """One side of a long, unsorted column. It makes no copy, and both sides share the whole's sort."""

    def __init__(self, whole: Ranked, cut: float, is_above: bool) -> None:
        self._whole, self._cut, self._is_above = whole, cut, is_above
        self.counts, self._histograms = None, {}

    @cached_property
    def _items(self) -> float:
        above = float(np.count_nonzero(self._whole._values >= self._cut))
        return above if self._is_above else self._whole.size - above

    @property
    def values(self) -> Floats:
        rising = self._whole.values
        at = int(rising.searchsorted(self._cut))
        return rising[at:] if self._is_above else rising[:at]

    @property
    def _unsorted(self) -> bool:
        return False

    @property
    def size(self) -> float:
        return self._items

    def below(self, edges: Floats) -> Floats:
        before = self._whole.size - self.size if self._is_above else 0
        return np.clip(self._whole.below(edges) - before, 0, self.size)
