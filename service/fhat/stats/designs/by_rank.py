"""From a sample, or from probabilities, to a summary by bands of score."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.data.roc import Roc, band_edges
from fhat.stats.data.units import MOST_UNITS
from fhat.stats.designs.by_unit import has_units, imaginary_weights, labels_together
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.areas import RankSummary
from fhat.stats.types import SKIP, Floats, Ints

_UNLABELLED = SKIP + 1
_PAIRED_BANDS = 64
"""Per model, if paired, so that there are at most a few thousand cells."""


def expected_roc(category: Category, scores: Floats, chances: Floats) -> Roc:
    """With each item's probability in place of its label."""
    if chances is scores is category.scores and category.counts is None:  # No rows need to be reordered.
        falling = category.ranked.values[::-1]
        return Roc.of_falling(falling, np.array([1 - falling, falling]))
    masses = np.array([1 - chances, chances])
    return Roc.of(scores, masses if category.counts is None else masses * category.counts)


def poisson_summary(roc: Roc, future: bool) -> RankSummary:
    """Each count is taken as Poisson. For expected counts, that has at least the variance of their labels."""
    edges = band_edges(roc.classes())
    masses, starts = roc.banded(edges), np.append(-np.inf, edges)[::-1]
    none = np.zeros_like(masses)
    summary = RankSummary(starts[None], none, masses, masses, none, none[0])
    return summary.with_ends() if future else summary


def _sums(place: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    """Of the values at each place of a flattened array."""
    return np.bincount(place, values, math.prod(shape)).reshape(shape).astype(np.float64)


class WeightedLabels:
    """A sample's labels, each with the number of items that it stands for."""

    def __init__(self, table: Crosstab, scores: Sequence[Floats]) -> None:
        """`scores` are the model's and, if paired, the baseline's."""
        self._table, self._scores = table, scores
        falling = table.answers_by(scores[0])[::-1]
        self._index, self._label = table.labels.index[falling], table.labels.value[falling]
        self._count, self._weight = table.category.weight(self._index), table.chance_weights(self._index)
        self._own = [each[self._index] for each in scores]

    def rocs(self, weighted: bool = True) -> list[Roc]:
        """The estimate of each model's ranking."""
        mass = self._count * self._weight if weighted else self._count
        positives = mass * self._label
        masses, (own, *baseline) = np.array([mass - positives, positives]), self._own
        return [Roc.of_falling(own, masses), *(Roc.of(each, masses) for each in baseline)]

    def summary(self, rocs: Sequence[Roc], future: bool) -> RankSummary:
        """A label of weight w adds w² to a total's variance, or w·(w − 1) in a batch, which knows it.

        With a chance π of a label each, k items all stay unlabelled with the chance (1 − π)ᵏ. So there an
        imaginary label weighs −1/log(1 − π).
        """
        table, category = self._table, self._table.category
        by_unit = has_units(table, future)
        # Clusters that were drawn from a batch vary less than those of the future, whose method is taken.
        future = future or table.sample.by_cluster
        is_counted = len(rocs) == 1 and len(self._index) == len(category.scores) and self._weight.max() == 1
        if is_counted and not (by_unit and future):
            counted = poisson_summary(rocs[0], future)
            return counted if future else replace(counted, known=counted.mean, mean=counted.known)
        outcome = np.full(len(category.scores), _UNLABELLED, np.int8)
        outcome[table.labels.index] = table.labels.value
        rest = np.flatnonzero(outcome >= SKIP)
        weight, is_skipped = table.chance_weights(rest), outcome[rest] == SKIP
        unknown = category.weight(rest) * np.where(is_skipped, weight, weight == 0) * category.is_kept(rest)
        unknown_scores = tuple(Ranked(each[rest[unknown > 0]], unknown[unknown > 0]) for each in self._scores)
        starts, of_answers, of_rest = self._cells(rocs, rest, unknown_scores)
        size = starts.shape[1]
        kind = of_answers + np.int64(size) * self._label

        def summed(per_label: Floats) -> Floats:
            return _sums(kind, per_label, (2, size))

        heaviest = np.zeros(size)
        np.maximum.at(heaviest, of_rest, np.where(is_skipped, 0, weight))
        doubted = self._count * (self._weight if future else self._weight - 1)
        known = np.zeros((2, size)) if future else summed(self._count)
        if future:
            np.maximum.at(heaviest, of_answers, self._weight)
        else:
            is_open = heaviest > 1
            heaviest[is_open], heaviest[~is_open] = -1 / np.log1p(-1 / heaviest[is_open]), 0
        spread = np.where(is_skipped, weight, 1) - (not future)
        missing = np.array(
            [np.bincount(of_rest, each, size) for each in (unknown, unknown * spread)], np.float64
        )
        mean, variance = summed(doubted), summed(doubted * self._weight)
        summary = RankSummary(starts, known, mean, variance, missing, heaviest, unknown_scores=unknown_scores)
        if by_unit and future:
            return self._by_unit(summary, of_answers)
        return summary.with_ends() if future else summary

    def _by_unit(self, summary: RankSummary, cell: Ints) -> RankSummary:
        """For clusters, weights or a draw by class. `cell` is each answer's."""
        table, category, index = self._table, self._table.category, self._index
        size, mass = summary.scores.shape[1], self._count * self._weight
        by_class = category.by_class
        unit = float(imaginary_weights(category)[0]) / (by_class.weights[0] if by_class else 1)
        heaviest = np.maximum(summary.heaviest - 1, 0) * labels_together(table) + unit
        squares = mass * self._weight * (category.weights.each[index] if category.weights else 1)
        found = replace(
            summary,
            variance=_sums(cell + np.int64(size) * self._label, squares, (2, size)),
            unknown=summary.unknown * [[1], [unit]],
            heaviest=heaviest,
        ).with_ends(unit)
        if category.clusters and category.cluster_size > 1:
            size = found.scores.shape[1]
            place = (2 * category.clusters.dealt[index] + self._label) * size + cell
            found = replace(found, units=_sums(place, mass, (MOST_UNITS, 2, size)))
        if by_class:
            negatives, positives = by_class.tilts.T
            found = replace(found, by_label=by_class.weights, odds=tuple((positives / negatives).tolist()))
        return found

    def _cells(self, rocs: Sequence[Roc], rest: Ints, unknown: Sequence[Ranked]) -> tuple[Floats, Ints, Ints]:
        """Where each cell's bands start, by model; and the cell of each answer, and of each of the `rest`."""
        starts, bands = [], []
        for scores, answered, roc, own_unknown in zip(self._scores, self._own, rocs, unknown, strict=True):
            edges = band_edges([*roc.classes(), own_unknown])
            if len(rocs) > 1 and len(edges) > _PAIRED_BANDS:
                edges = edges[np.linspace(0, len(edges) - 1, _PAIRED_BANDS).astype(int)]
            starts.append(np.append(-np.inf, edges))
            bands.append(edges.searchsorted(np.append(answered, scores[rest]), "right"))
        cell, found = bands[0], starts[0][None]
        if len(rocs) > 1:
            pair = bands[0] * len(starts[1]) + bands[1]
            is_used = np.bincount(pair) > 0
            own, baseline = np.divmod(np.flatnonzero(is_used), len(starts[1]))
            cell, found = (np.cumsum(is_used) - 1)[pair], np.array([starts[0][own], starts[1][baseline]])
        return found, cell[: len(self._index)], cell[len(self._index) :]
