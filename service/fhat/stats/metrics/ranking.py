"""Metrics of the ranking, which no threshold affects. They are as scikit-learn defines them.

Each is a function of `masses`, shaped (label, band, ...): the negatives and the positives in bands of falling
score. The items of a band count as tied.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fhat.stats.metrics.counts import FP
from fhat.stats.metrics.statistic import Quantity, Statistic
from fhat.stats.rounding import lead_over
from fhat.stats.types import TINY, Bools, Floats, Side

_TRACE = 1e-9
"""So few items stand in for an empty class, which keeps a gradient finite."""


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("b...,b...->...", one, other))


def roc_auc(masses: Floats) -> Floats:
    """Return the chance that a positive outscores a negative, half for a tie (Hanley and McNeil, 1982)."""
    negatives, positives = masses
    found = positives.cumsum(axis=0)
    pairs = found[-1] * negatives.sum(axis=0)
    return np.asarray((_dot(negatives, found) - _dot(negatives, positives) / 2) / np.maximum(pairs, TINY))


def roc_auc_gradient(masses: Floats) -> Floats:
    """Return what one more item adds: the share of the other class that it beats, less the area."""
    totals = np.maximum(masses.sum(axis=1, keepdims=True), _TRACE)
    above = (masses.cumsum(axis=1) - masses / 2) / totals
    return np.asarray((np.array([above[1], 1 - above[0]]) - roc_auc(masses)) / totals)


def average_precision(masses: Floats) -> Floats:
    """Return the mean, over the positives, of the precision at each one's own score."""
    positives, (wrong, found) = masses[1], masses.cumsum(axis=1)
    return np.asarray(_dot(positives, found / (wrong + found + TINY)) / np.maximum(found[-1], TINY))


def average_precision_gradient(masses: Floats) -> Floats:
    """Return what one more item adds. It moves the precision of the positives at its score and below it."""
    wrong, found = masses.cumsum(axis=1)
    flagged = wrong + found + TINY
    moves = masses[1] / flagged * np.array([-found, wrong]) / flagged
    gradient = moves[:, ::-1].cumsum(axis=1)[:, ::-1]
    gradient[1] += 1 - wrong / flagged - average_precision(masses)
    return np.asarray(gradient / np.maximum(found[-1], _TRACE))


def counts_by_threshold(masses: Floats) -> Floats:
    """Return the confusion counts, along the first axis, when each band and all above it are flagged."""
    flagged = masses.cumsum(axis=1)
    return np.concatenate([flagged[:, -1:] - flagged, flagged])


@dataclass(frozen=True)
class Area:
    """An area under a curve."""

    name: str
    title: str
    of: Callable[[Floats], Floats]
    gradient: Callable[[Floats], Floats]
    """The area's gradient, which has the shape of the masses."""
    needs_negatives: bool
    curvature: float = 0.0
    """The allowance for curvature in a bound. Without one, average precision missed 0.04% of the time at
    0.01%."""
    range = (0.0, 1.0)
    better = 1


@dataclass(frozen=True)
class OperatingPoint:
    """The most recall of any threshold at which a ratio of the counts is as good as `level`."""

    name: str
    title: str
    constraint: Statistic
    level: float
    range = (0.0, 1.0)
    better = 1

    @property
    def needs_negatives(self) -> bool:
        """Whether the constraint is undefined without negatives."""
        return not self.constraint.weights[1, 1::2].any()

    @property
    def is_monotone(self) -> bool:
        """Whether the constraint moves one way with the threshold, since its denominator does not move."""
        denominator = self.constraint.weights[1]
        return bool((denominator[:FP] == denominator[FP:]).all())

    @property
    def worse(self) -> Side:
        """The side on which the constraint is broken."""
        return -1 if self.constraint.metric.better > 0 else 1

    def is_met(self, values: Floats) -> Bools:
        """Tell for each of these values of the constraint whether it is as good as `level`."""
        return self.worse * lead_over(values, self.level) <= 0

    def constraint_by_threshold(self, masses: Floats) -> Floats:
        """Return the constraint's value when each band, and all above it, are flagged."""
        return self.constraint.of(counts_by_threshold(masses).reshape(4, -1)).reshape(masses.shape[1:])

    def of(self, masses: Floats) -> Floats:
        """Return the most recall that meets the constraint. It is 0 where only flagging nothing will do."""
        found = masses[1].cumsum(axis=0)
        best = (found * self.is_met(self.constraint_by_threshold(masses))).max(axis=0)
        return np.asarray(best / np.maximum(found[-1], TINY))


@dataclass(frozen=True)
class RankStatistic(Quantity[Area | OperatingPoint]):
    """A quantity that is a function of the ranking."""
