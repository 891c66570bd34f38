"""Units for the metrics of a ranking, whose groups are narrow bands of score.

A cell is such a band, crossed with the baseline's if there is one. Its items of one outcome are estimated by
their labels' weights (Horvitz and Thompson, 1952), and become like units with that total's mean and variance.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.units import COLUMNS, Units, Vectors, in_columns
from fhat.stats.types import SKIP, TINY, Floats, Ints

_ENDS = np.array([[np.inf, -np.inf], [-np.inf, np.inf]])
"""Each model's score in two cells beyond all others. The baseline's lie at the opposite ends."""


class Cells(NamedTuple):
    """What a sample says of each cell."""

    scores: Floats
    """Where each cell's band starts, shaped (model, cell)."""
    known: Floats
    """The items that are certain, shaped (cell, outcome) like the next two."""
    mean: Floats
    """The estimate of the items that are not certain."""
    variance: Floats
    heaviest: Floats
    """What an unseen unit weighs in each cell."""

    def with_ends(self, least: float) -> "Cells":
        """Return the cells of the future, where a unit of at least this weight may come with any score."""
        scores = np.hstack([self.scores, _ENDS[: len(self.scores)]])
        known, mean, variance = (np.pad(totals, [(0, 2), (0, 0)]) for totals in self[1:4])
        return Cells(scores, known, mean, variance, np.maximum(np.append(self.heaviest, [0, 0]), least))


def _one_each(columns: Ints, values: Floats, width: int) -> Vectors:
    """Return a vector for each of the values, which is 0 but in that column."""
    return sparse.csr_array((values, columns, np.arange(len(values) + 1)), (len(values), width))


@dataclass(frozen=True)
class RankUnits:
    """Units with a column for each cell and outcome, and the scores at which the cells lie."""

    units: Units
    scores: Floats
    unknown_scores: tuple[Ranked, ...] = ()
    """For each model, the scores of the unknown items, without the cells' ties."""
    odds: tuple[float, ...] = (1.0,)
    """The factors by which the odds of a positive may differ from those here."""

    @staticmethod
    def of(
        cells: Cells, future: bool, unknown_scores: tuple[Ranked, ...] = (), least: float = 1.0
    ) -> "RankUnits":
        """Return the cells' units. `least` is what the largest unit weighs by itself."""
        cells = cells.with_ends(least) if future else cells
        known, mean, variance = map(in_columns, (cells.known, cells.mean, cells.variance))
        width = len(mean)
        columns = np.flatnonzero(variance > 0)
        # The saddlepoint of less than one unit is not to be trusted.
        copies = np.maximum(mean[columns] ** 2 / np.maximum(variance[columns], TINY), 1)
        vectors = _one_each(columns, np.sqrt(variance[columns] / copies), width)
        answers = np.flatnonzero(np.arange(width) % COLUMNS < SKIP)
        heaviest = cells.heaviest.repeat(2)
        halves = (heaviest > 0) / 2
        half_steps = _one_each(answers, halves, width) - _one_each(answers ^ 1, halves, width)
        units = Units(
            vectors=vectors,
            copies=copies,
            possible=_one_each(answers, heaviest, width),
            constant=known + mean - copies @ vectors,
            half_steps=np.zeros((1, width)) if future else half_steps,
            certain=np.zeros(width),
        )
        return RankUnits(units, cells.scores, unknown_scores)

    def times(self, items: float) -> "RankUnits":
        """Return the units in which each item stands for so many that err as one."""
        if items == 1:
            return self
        units = self.units.mapped(items * sparse.eye_array(len(self.units.constant), format="csr"))
        unknown_scores = tuple(scores.times(items) for scores in self.unknown_scores)
        return replace(self, units=units, unknown_scores=unknown_scores)

    def in_bands(self, edges: list[Floats]) -> Units:
        """Return the units by the bands between each model's rising edges, from the top band down."""
        bands, first = [], 0
        for scores, model_edges in zip(self.scores, edges, strict=True):
            bands.append(first + len(model_edges) - model_edges.searchsorted(scores, "right"))
            first += len(model_edges) + 1
        columns = (COLUMNS * np.array(bands).T[:, None] + np.arange(COLUMNS)[:, None]).ravel()
        starts = np.arange(0, len(columns) + 1, len(bands))
        shape = (len(starts) - 1, COLUMNS * first)
        return self.units.mapped(sparse.csr_array((np.ones(len(columns)), columns, starts), shape))
