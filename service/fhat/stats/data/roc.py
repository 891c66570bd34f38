"""The negatives and the positives at each score: all that the value of a ranking's metric needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fhat.stats.data.ranks import Ranked, just_above
from fhat.stats.metrics.ranking import Area, OperatingPoint
from fhat.stats.types import TINY, Floats

_EVEN_STEPS = 16
"""A band holds at most this fraction of a class, which hides under 1% of an area's variance."""
_GROWTH = 1.6
"""The factor by which the bands grow from each end of a class, where a good model's few errors lie."""
_TRACE = 1e-12
"""Every item holds this much of each class, so that a band that was thought pure has a place for both."""


@dataclass(frozen=True)
class Roc:
    """The negatives and the positives at each score, by falling score."""

    scores: Floats
    """The distinct scores."""
    masses: Floats
    """The items, shaped (label, score). They may be expected or weighted numbers."""
    _values: dict[Area | OperatingPoint, float] = field(default_factory=dict)

    @staticmethod
    def of(scores: Floats, masses: Floats) -> "Roc":
        """Return the ranking of rows that are in any order."""
        order = np.argsort(scores)[::-1]
        return Roc.of_falling(scores[order], masses.take(order, axis=1))

    @staticmethod
    def of_falling(scores: Floats, masses: Floats) -> "Roc":
        """Return the ranking of rows that are already in order of falling score."""
        is_new = scores[1:] != scores[:-1]
        if is_new.all():
            return Roc(scores, masses)
        starts = np.flatnonzero(np.append(True, is_new))
        return Roc(scores[starts], np.add.reduceat(masses, starts, axis=1))

    @staticmethod
    def pooled(parts: Sequence["Roc"]) -> "Roc":
        """Return the ranking of the items of all these parts together."""
        return Roc.of(
            np.concatenate([part.scores for part in parts]), np.hstack([part.masses for part in parts])
        )

    def with_positives(self, positives: Ranked) -> "Roc":
        """Return the ranking with further positives at these scores."""
        if not positives.size:
            return self
        masses = np.array([np.zeros(len(positives.values)), positives.masses])
        return Roc.pooled([self, Roc.of(positives.values, masses)])

    def times(self, factor: float) -> "Roc":
        """Return the ranking in which each item weighs so many times as much."""
        return self if factor == 1 else Roc(self.scores, self.masses * factor)

    @cached_property
    def totals(self) -> Floats:
        """The total mass of the negatives, and that of the positives."""
        return np.asarray(self.masses.sum(axis=1))

    def value(self, metric: Area | OperatingPoint) -> float:
        """Return the value of a metric, which must be defined for this ranking."""
        if metric not in self._values:
            self._values[metric] = min(float(metric.of(self.masses)), 1.0)
        return self._values[metric]

    def banded(self, edges: Floats) -> Floats:
        """Return the masses in the bands between rising edges, from the top band down."""
        starts = np.append(0, len(self.scores) - self.scores[::-1].searchsorted(edges[::-1]))
        is_filled = np.diff(starts, append=len(self.scores)) > 0
        masses = np.zeros((2, len(starts)))
        masses[:, is_filled] = np.add.reduceat(self.masses, starts[is_filled], axis=1)
        return masses

    def scaled_to(self, edges: Floats, totals: Floats) -> "Roc":
        """Return the ranking with these `totals` by label and rising band.

        Only the order within each band is kept from this one.
        """
        band = edges.searchsorted(self.scores, "right")
        shape = self.masses + _TRACE * self.masses.sum(axis=0)
        of_band = np.array([np.bincount(band, masses, len(edges) + 1)[band] for masses in shape])
        return Roc(self.scores, totals[:, band] * shape / np.maximum(of_band, TINY))

    def classes(self) -> list[Ranked]:
        """Return the negatives' scores, and the positives'."""
        return [Ranked(self.scores[::-1], masses[::-1], rising=True) for masses in self.masses]


def band_edges(classes: Sequence[Ranked]) -> Floats:
    """Return rising edges of bands that are narrow for each class.

    Large ties, and the items nearest a class's ends, have bands of their own.
    """
    edges = [np.empty(0)]
    for ranked in (ranked for ranked in classes if ranked.size > 0):
        from_end = (
            np.floor(_GROWTH ** np.arange(np.log1p(ranked.size / _EVEN_STEPS) / np.log(_GROWTH) + 2)) - 1
        )
        even = np.arange(_EVEN_STEPS) * ranked.size / _EVEN_STEPS
        ranks = np.concatenate([from_end, even, ranked.size - 1 - from_end])
        scores = ranked.at(np.clip(ranks, 0, max(ranked.size - 1, 0)))
        is_large = _EVEN_STEPS * (ranked.below(just_above(scores)) - ranked.below(scores)) > np.minimum(
            ranks, ranked.size - ranks
        )
        edges += [scores, just_above(scores[is_large])]
    return np.unique(np.concatenate(edges))
