"""Labelled items with their design weights, as calibration and its diagnostics read them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fhat.stats.data.constant import constant, is_constant
from fhat.stats.data.ranks import labels_in_order
from fhat.stats.data.units import size_biased_mean
from fhat.stats.designs.sample import Crosstab
from fhat.stats.logistic import logit
from fhat.stats.types import SKIP, Bools, Floats, Ints

_LEVELS = 25
"""The levels that `Observations.coarse` makes per unit of the rank's log odds."""


def _is_census(table: Crosstab) -> bool:
    """Tell whether each row is one independent item that has an answer, and stands for itself alone."""
    category = table.category
    if category.counts is not None or category.clusters or table.seen[:, :SKIP].sum() < len(category.scores):
        return False
    return is_constant(table.label_weight, 1)


@dataclass(frozen=True)
class Observations:
    """Answered rows, in rising order of score."""

    scores: Floats
    labels: Floats
    counts: Floats
    """How many labelled items the row is."""
    weights: Floats
    """How many items each of those stands for."""
    by_score: bool
    """The weights depend on the score alone, so a label's chance given its score needs none."""
    together: float = 1.0
    """The labels in a random label's cluster. Tests and intervals count them as one."""

    @staticmethod
    def of(table: Crosstab, scores: Floats) -> "Observations":
        """Return the table's answered labels beside `scores`. Skipped items are left out."""
        category, labels = table.category, table.labels
        if _is_census(table):
            rising = category.ranked.values if scores is category.scores else np.sort(scores)
            value = labels_in_order(rising, scores[labels.value == 1])
            ones = constant(len(scores), 1)
            return Observations(rising, value, ones, ones, table.sample.by_score)
        rows = table.answers_by(scores)
        index = labels.index[rows]
        value = labels.value[rows].astype(np.float64)
        weights = table.weights(index)
        counts = category.unweighted.weight(index)
        clusters = category.clusters
        return Observations(
            scores[index],
            value,
            counts,
            weights * category.weights.each[index] if category.weights else weights,
            table.sample.by_score and not category.weights,
            size_biased_mean(np.bincount(clusters.codes[index], counts)) if clusters and len(index) else 1.0,
        )

    def take(self, rows: Bools | Ints) -> "Observations":
        """Return the observations in these rows."""
        scores, labels, counts, weights = (
            column[rows] for column in (self.scores, self.labels, self.counts, self.weights)
        )
        return Observations(scores, labels, counts, weights, self.by_score, self.together)

    def rescored(self, scores: Floats) -> "Observations":
        """Return the same labels beside other scores."""
        return replace(self, scores=scores).take(np.argsort(scores))

    def coarse(self) -> "Observations":
        """Return the observations merged into a few hundred levels.

        Neighbouring scores merge into their median, least so at the two ends.
        """
        running = np.cumsum(self.counts)
        before = running - self.counts
        share = (before[self.scores.searchsorted(self.scores)] + 0.5) / running[-1]
        level = np.floor(_LEVELS * logit(share)).astype(np.int64)
        _, first, group = np.unique(
            2 * level + self.labels.astype(np.int64), return_index=True, return_inverse=True
        )
        start = before[level.searchsorted(level[first])]
        end = running[level.searchsorted(level[first], "right") - 1]
        counts = np.bincount(group, self.counts).astype(np.float64)
        return replace(
            self.take(first),
            scores=self.scores[running.searchsorted((start + end) / 2)],
            counts=counts,
            weights=np.bincount(group, self.mass) / counts,
        )

    @cached_property
    def mass(self) -> Floats:
        """How many items each row stands for."""
        return self.counts if self.is_plain else self.counts * self.weights

    @cached_property
    def is_plain(self) -> bool:
        """Whether each row is one item, of weight 1."""
        return all(is_constant(column, 1) for column in (self.counts, self.weights))

    def weighted(self, values: Floats) -> Floats:
        """Return each row's value times the row's mass."""
        return values if self.is_plain else self.mass * values

    @cached_property
    def total(self) -> float:
        """The mass of all the rows."""
        return float(len(self.scores) if self.is_plain else self.mass.sum())

    @cached_property
    def positives(self) -> float:
        """The mass of the positives."""
        return float(self.mass @ self.labels)

    @property
    def evidence(self) -> Floats:
        """Each row's weight in a fit of label on score. They sum to the number of labels."""
        return self.counts if self.by_score else self.mass * (self.counts.sum() / self.mass.sum())

    @property
    def information(self) -> Floats:
        """`evidence`, scaled to sum to the effective number of labels (Kish, 1965)."""
        evidence = self.evidence
        return np.asarray(evidence * (evidence.sum() / (evidence**2 / self.counts).sum() / self.together))

    def isotonic(self, weights: Floats) -> tuple[Ints, Floats]:
        """Return the rising step function nearest to the labels: each step's first row, and its level."""
        from scipy.optimize import isotonic_regression  # A fifth of the start-up time, so only when needed.

        is_first = np.append(True, self.scores[1:] != self.scores[:-1])
        # Neighbours of one label, each with a score of its own, always get one level.
        is_alone = is_first & np.append(is_first[1:], True)
        is_first[1:] &= ~(is_alone[1:] & is_alone[:-1] & (self.labels[1:] == self.labels[:-1]))
        starts = np.flatnonzero(is_first)
        totals = np.add.reduceat(weights, starts)
        fit = isotonic_regression(np.add.reduceat(weights * self.labels, starts) / totals, weights=totals)
        return starts[fit.blocks[:-1]], np.clip(fit.x[fit.blocks[:-1]], 0, 1)
