"""Precision and recall at every threshold, and the P&R matrix of Karlsson, Karlgren and Herman.

A floor is a curve of lower bounds. Its thresholds are chosen without the labels, so by Bonferroni's
inequality its bounds hold together, and a threshold may then be picked by them.
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.exact import lower_rates
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.rounding import just_under
from fhat.stats.types import SKIP, Bools, Floats, Ints

_GRID_GROWTH = 1.3
"""The factor by which the flagged items grow from one threshold to the next. Each further threshold takes a
share of the error rate."""
_CURVE_POINTS = 50
"""This many points are enough for a smooth plot."""


@dataclass(frozen=True)
class Point:
    """What flagging every `score >= threshold` gives."""

    threshold: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Curve:
    """Precision and recall by falling threshold. Tied scores move together."""

    thresholds: Floats
    precision: Floats
    recall: Floats

    @staticmethod
    def of(thresholds: Floats, flagged: Floats, hits: Floats) -> "Curve":
        """Return the curve of the flagged items and true positives at each threshold.

        The last threshold must find every positive.
        """
        if not len(hits) or hits[-1] <= 0:
            return EMPTY
        return Curve(thresholds, np.minimum(hits / flagged, 1), hits / hits[-1])

    @property
    def f1(self) -> Floats:
        """F1 at each threshold, from counts in which the positives sum to the precision."""
        hits = self.precision * self.recall
        sizes = np.array([np.ones(len(hits)), self.recall])
        return HEADLINE["f1"].of(counts_of(sizes, np.array([self.precision - hits, hits])))

    def finding_any(self) -> "Curve":
        """Return the curve without the points that have no recall."""
        keep = self.recall > 0
        return Curve(self.thresholds[keep], self.precision[keep], self.recall[keep])

    def most_recall(self, levels: Floats) -> Ints:
        """Return for each precision level the position of the highest threshold with most recall, or -1."""
        order = np.lexsort((self.precision, self.recall))
        best_beyond = np.maximum.accumulate(self.precision[order][::-1])[::-1]
        return np.append(order, -1)[(-best_beyond).searchsorted(-just_under(levels), "right") - 1]

    def points(self, at: Ints) -> list[Point | None]:
        """Return the points at these positions, with None for a position of -1."""
        found = at[at >= 0]
        part = Curve(self.thresholds[found], self.precision[found], self.recall[found])
        rows = iter(np.array([part.thresholds, part.precision, part.recall, part.f1]).T.tolist())
        return [Point(*next(rows)) if position >= 0 else None for position in at.tolist()]

    def best_f1(self) -> Point | None:
        """Return the point with the highest F1, or None if none has an F1 above 0."""
        scores = self.f1
        return self.points(np.array([scores.argmax()]))[0] if scores.any() else None

    def outline(self) -> tuple[Point, ...]:
        """Return all points, or at most 50 at even steps of recall."""
        at = np.arange(len(self.recall))
        if len(at) > _CURVE_POINTS:
            at = np.unique(self.recall.searchsorted(np.linspace(0, 1, _CURVE_POINTS)))
        return tuple(point for point in self.points(at) if point)


EMPTY = Curve(np.empty(0), np.empty(0), np.empty(0))


def _scores_of(category: Category, labels: Labels, *outcomes: int) -> Ranked:
    index = labels.index[np.logical_or.reduce([labels.value == outcome for outcome in outcomes])]
    return Ranked(category.scores[index], None if category.counts is None else category.counts[index])


def _from(ranked: Ranked, thresholds: Floats) -> Floats:
    return ranked.size - ranked.below(thresholds)


def exact_curve(category: Category) -> Curve:
    """Return the curve of a fully labelled category. Only a positive's score can be a best threshold."""
    positives = _scores_of(category, category.labels, 1)
    thresholds = np.unique(positives.values)[::-1]
    hits = _from(positives, thresholds)
    return Curve.of(thresholds, hits + _from(_scores_of(category, category.labels, 0), thresholds), hits)


def expected_curve(category: Category, chances: Floats) -> Curve:
    """Return the curve with each item's probability in place of its label."""
    order = np.argsort(category.scores)[::-1]
    scores, weights = category.scores[order], category.weight(order)
    last = np.append(scores[1:] != scores[:-1], True)
    return Curve.of(scores[last], np.cumsum(weights)[last], np.cumsum(weights * chances[order])[last])


def threshold_grid(category: Category) -> Floats:
    """Return the thresholds that may be certified. They follow from the scores alone, never from labels."""
    ranked = category.ranked
    steps = np.arange(int(np.log(ranked.size) / np.log(_GRID_GROWTH)) + 2)
    ranks = np.minimum(np.floor(_GRID_GROWTH**steps), ranked.size)
    at_decision = [category.sides[1].size] if category.sides[1].size else []
    ranks = np.concatenate([ranks[ranks >= min(5, ranked.size)], at_decision])
    return np.unique(ranked.at(ranked.size - ranks))[::-1]


def binomial_floor(grid: Floats, hits: Floats, flagged: Floats, positives: Floats, alpha: float) -> Curve:
    """Return lower bounds at each threshold of `grid`, each wrong with probability `alpha`."""
    return Curve(grid, lower_rates(hits, flagged - hits, alpha), lower_rates(hits, positives - hits, alpha))


def sample_floor(category: Category, labels: Labels, grid: Floats, alpha: float) -> Curve:
    """Return `binomial_floor` for a simple random sample. A skipped item is an error at every threshold."""
    positives = _scores_of(category, labels, 1)
    skipped = _scores_of(category, labels, SKIP)
    drawn = (
        category.ranked if len(labels) == len(category.scores) else _scores_of(category, labels, 0, 1, SKIP)
    )
    return binomial_floor(
        grid, _from(positives, grid), _from(drawn, grid), positives.size + skipped.below(grid), alpha
    )


def lewis_floor(category: Category, chances: Floats, grid: Floats, alpha: float) -> Curve:
    """Return `binomial_floor` for the counts that calibrated probabilities imply."""
    mass = Ranked(category.scores, chances if category.counts is None else chances * category.counts)
    return binomial_floor(grid, _from(mass, grid), _from(category.ranked, grid), np.array(mass.size), alpha)


def reached(recalls: Floats, precision_levels: Floats, recall_levels: Floats) -> Bools:
    """Tell which category is in which cell of the matrix, shaped (precision, recall, category).

    `recalls` has each category's most recall at each precision level, or -1. Row 0.0 holds every category.
    """
    return np.asarray(
        (recalls.T[:, None, :] >= just_under(recall_levels)[:, None]) | (precision_levels == 0)[:, None, None]
    )
