"""From a sample, or from probabilities, to units by bands of score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.data.roc import Roc, band_edges
from fhat.stats.designs.by_unit import has_units, is_clustered, labels_by_cluster, largest_weights
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.rank_units import Cells, RankUnits
from fhat.stats.intervals.units import COLUMNS, SURPLUS, Units, distinct
from fhat.stats.types import SKIP, TINY, Bools, Floats, Ints

_UNLABELLED = SKIP + 1
_PAIRED_BANDS = 64
"""The most bands per model, if paired, so that there are at most a few thousand cells."""


def expected_roc(category: Category, scores: Floats, chances: Floats) -> Roc:
    """Return the ranking by `scores`, with each item's probability in place of its label."""
    if chances is scores is category.scores and category.counts is None:  # No rows need to be reordered.
        falling = category.ranked.values[::-1]
        return Roc.of_falling(falling, np.array([1 - falling, falling]))
    masses = np.array([1 - chances, chances])
    return Roc.of(scores, masses if category.counts is None else masses * category.counts)


def _counted(roc: Roc) -> Cells:
    """Return the cells of items that were all counted, each count of which is taken as Poisson."""
    edges = band_edges(roc.classes())
    totals = np.pad(roc.banded(edges).T, [(0, 0), (0, 1)])
    return Cells(np.append(-np.inf, edges)[None, ::-1], 0 * totals, totals, totals, np.zeros(len(totals)))


def expected_units(roc: Roc, future: bool) -> RankUnits:
    """Return the units of expected counts. A Poisson count has at least the variance of their labels."""
    return RankUnits.of(_counted(roc), future)


def _sums(place: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the sum of the values at each place of a flattened array."""
    return np.bincount(place, values, math.prod(shape)).reshape(shape).astype(np.float64)


class _Rest(NamedTuple):
    """The rows of a sample's category that have no answer."""

    rows: Ints
    weight: Floats
    """The items that a label there would stand for, or 0 where none could have been drawn."""
    is_skipped: Bools
    unknown: Floats
    """The items of each row, or that it stands for, of which no answer says anything."""

    def unknown_in(self, scores: Floats) -> Ranked:
        """Return a model's scores of the unknown items."""
        is_unknown = self.unknown > 0
        return Ranked(scores[self.rows[is_unknown]], self.unknown[is_unknown])


class WeightedLabels:
    """A sample's labels, each with the number of items that it stands for."""

    def __init__(self, table: Crosstab, scores: Sequence[Floats]) -> None:
        """Sort the answers by falling score. `scores` are the model's and, if paired, the baseline's."""
        self._table, self._scores = table, scores
        falling = table.answers_by(scores[0])[::-1]
        self._index, self._label = table.labels.index[falling], table.labels.value[falling]
        self._count = table.category.weight(self._index)
        self._weight = table.chance_weights(self._index)
        self._own = [model_scores[self._index] for model_scores in scores]

    def rocs(self, weighted: bool = True) -> list[Roc]:
        """Return the estimate of each model's ranking."""
        mass = self._count * self._weight if weighted else self._count
        positives = mass * self._label
        masses = np.array([mass - positives, positives])
        own, *baseline = self._own
        return [Roc.of_falling(own, masses), *(Roc.of(scores, masses) for scores in baseline)]

    def _rest(self) -> _Rest:
        table, category = self._table, self._table.category
        outcome = np.full(len(category.scores), _UNLABELLED, np.int8)
        outcome[table.labels.index] = table.labels.value
        rows = np.flatnonzero(outcome >= SKIP)
        weight = table.chance_weights(rows)
        is_skipped = outcome[rows] == SKIP
        unknown = category.weight(rows) * np.where(is_skipped, weight, weight == 0) * category.is_kept(rows)
        return _Rest(rows, weight, is_skipped, unknown)

    def with_unknown_positive(self, rocs: Sequence[Roc]) -> list[Roc]:
        """Return these rankings with each unknown item as a positive."""
        rest = self._rest()
        return [roc.with_positives(rest.unknown_in(own)) for roc, own in zip(rocs, self._scores, strict=True)]

    def units(self, rocs: Sequence[Roc], future: bool) -> RankUnits:
        """Return the sample's units, by bands of the scores in `rocs`.

        A label of weight w adds w² to a total's variance, or w·(w − 1) in a batch, which knows it.
        With a chance π of a label each, k items all stay unlabelled with the chance (1 − π)ᵏ. So there an
        unseen unit weighs −1/log(1 − π).
        """
        table, category = self._table, self._table.category
        # Clusters that were drawn from a batch vary less than those of the future, whose method is taken.
        future = future or table.sample.by_cluster
        is_counted = len(rocs) == 1 and len(self._index) == len(category.scores) and self._weight.max() == 1
        if is_counted and not (future and has_units(table, future)):
            cells = _counted(rocs[0])
            return RankUnits.of(cells if future else cells._replace(variance=cells.known), future)

        rest, weight, is_skipped, unknown = unanswered = self._rest()
        unknown_scores = tuple(map(unanswered.unknown_in, self._scores))
        starts, of_answers, of_rest = self._cells(rocs, rest, unknown_scores)
        columns = np.append(COLUMNS * of_answers + self._label, COLUMNS * of_rest + SKIP)

        def summed(per_answer: Floats, per_other: Floats) -> Floats:
            return _sums(columns, np.append(per_answer, per_other), (starts.shape[1], COLUMNS))[:, :SURPLUS]

        heaviest = np.zeros(starts.shape[1])
        mass = self._count * self._weight
        np.maximum.at(heaviest, of_rest, np.where(is_skipped, 0, weight))
        spread = np.where(is_skipped, weight, 1)
        if not future:
            hidden = (heaviest > 1) / np.log1p(1 / np.maximum(heaviest - 1, TINY))
            known = summed(self._count, 0 * unknown)
            variance = summed(mass * (self._weight - 1), unknown * (spread - 1))
            return RankUnits.of(
                Cells(starts, known, summed(mass, unknown) - known, variance, hidden), False, unknown_scores
            )
        np.maximum.at(heaviest, of_answers, self._weight)
        by_label = np.array(category.by_class.weights if category.by_class else (1.0, 1.0))
        largest = float(largest_weights(category)[0] / by_label[0])
        heaviest = np.maximum(heaviest - 1, 0) * labels_by_cluster(table).max() + largest
        squares = mass * self._weight * (category.weights.each[self._index] if category.weights else 1)
        mean = summed(mass, unknown)
        variance = summed(squares, unknown * spread * largest)
        if is_clustered(table, future):
            variance[:, :SKIP] = 0
        found = RankUnits.of(Cells(starts, 0 * mean, mean, variance, heaviest), True, unknown_scores, largest)
        if is_clustered(table, future):
            found = replace(found, units=self._with_clusters(found.units, columns[: len(mass)], mass))
        if not category.by_class:
            return found
        possible = found.units.possible * np.tile(by_label, found.scores.shape[1])[:, None]
        negatives, positives = category.by_class.tilts.T
        units = replace(found.units, possible=sparse.csr_array(possible))
        return replace(found, units=units, odds=tuple((positives / negatives).tolist()))

    def _with_clusters(self, units: Units, columns: Ints, mass: Floats) -> Units:
        """Return the units with one for each cluster, which carries its answers in place of the constant."""
        clusters = self._table.category.clusters
        assert clusters is not None
        shape = (len(clusters.keys), len(units.constant))
        sums = sparse.csr_array((mass, (clusters.codes[self._index], columns)), shape)
        vectors, copies = distinct(sums, np.ones(len(clusters.keys)))
        constant = -copies @ vectors
        possible = units.possible[:0]
        return units + replace(units, vectors=vectors, copies=copies, constant=constant, possible=possible)

    def _cells(self, rocs: Sequence[Roc], rest: Ints, unknown: Sequence[Ranked]) -> tuple[Floats, Ints, Ints]:
        """Return where each cell's bands start, by model, and the cells of the answers and of the `rest`."""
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
            cell = (np.cumsum(is_used) - 1)[pair]
            found = np.array([starts[0][own], starts[1][baseline]])
        return found, cell[: len(self._index)], cell[len(self._index) :]
