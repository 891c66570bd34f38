"""A steadier value from few labels: Lewis's estimate on scores that the labels have recalibrated.

It is a model-assisted estimate (Särndal, Swensson and Wretman, 1992), and all of it is heuristic. Only the
value rests on it: the bounds come from the sample alone.

1. A logistic model, with a weak prior at no change, moves the log odds l of an item with the decision d:

       logit p = a + b·l + c·(d − ½) + f(depth) + g·j

   f is piecewise linear in the item's depth among the unflagged, since labels near the decision say little
   of the tail. j is what a judge is guessed to add to the log odds, if there is one.
2. Each cell then moves by its labels' mean residual, times n/(n + k) for n labels. That is Bühlmann's (1967)
   credibility weight, and it makes the estimate the stratified one as labels grow.

A plan that went by another model finds this one's errors, in cells that differ in a way that step 1 cannot
see. So its labels count by their weights, as Kish's (1965) effective number of them, each cell moves all the
way, and a cell that the plan does not reach keeps its own log odds.

The priors were tuned on the tables of docs/accuracy.md.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from fhat.stats import logistic
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import band_of, just_above
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import SKIP, TINY, Floats

_SUREST = 6e-6
"""A probability nearer than this to 0 or 1 says nothing more. Over-confident scores reach 1e-100."""
_KNOTS = np.arange(6) * 1.2
"""The depths at which f bends. From one to the next, the rank grows about threefold."""
_PRECISIONS = 1 / np.array([1.0, 0.15, 0.7, *[1.9] * (len(_KNOTS) - 1)]) ** 2
"""The priors' precisions, from the standard deviations of a, b, c, and the change in f between two knots."""
_UNCHANGED = np.eye(len(_PRECISIONS))[1]
"""The priors' means: b is 1, and the others are 0."""
_JUDGE_PRECISION = 1 / 0.5**2
"""The precision of g's prior, around 1. A few dozen labels on which the judge dissents can take g to 0."""
_DEPTHS = np.expm1(np.arange(1, 60) / 4)
"""The ranks at which depth steps up by a quarter, so that no pass over the items needs a sort."""
_CELL_TRUST = 3.0
"""k is the labels that should hold this many of the cell's rarer outcome."""
_MOST_TRUST = 150.0
"""The largest k, so that a cell which the model takes for certain can still be moved."""


def _depth(category: Category) -> Floats:
    """Return how far each row lies from the decision: log(1 + rank / a typical number of errors), in steps.

    That number is as many as are flagged for the unflagged side, a fifth of them for the other, and at least
    ten.
    """
    low, high = category.sides
    depth = np.zeros(len(category.scores))
    for side, rows, unit in (
        (low, ~category.flagged, min(low.size, high.size)),
        (high, category.flagged, high.size / 5),
    ):
        if side.size:
            unit = max(unit, 10.0)
            ranks = np.floor(unit * _DEPTHS[side.size / unit > _DEPTHS])
            edges = side.at(side.size - 1 - ranks if side is low else ranks)
            edges = np.sort(np.concatenate([edges, just_above(edges)]))  # Ties get a step of their own.
            sizes = side.histogram(edges)
            middle = np.cumsum(sizes) - sizes / 2
            steps = np.log1p((side.size - middle if side is low else middle) / unit)
            depth[rows] = steps[band_of(edges, category.scores[rows])]
    return depth


class Recalibration:
    """The logistic model of step 1 for one category. `judged` is each row's j."""

    def __init__(self, table: Crosstab, probabilities: Floats | None, judged: Floats | None = None) -> None:
        category = table.category
        self.table, self._judged = table, judged
        self._depth = _depth(category)
        self._side = category.flagged - 0.5
        if probabilities is None:  # Margins start from a typical classifier, whose errors thin out with rank.
            self._odds = -2 * self._side * logistic.logit(0.5 * np.exp(-2 * self._depth), _SUREST)
        else:
            self._odds = logistic.logit(probabilities, _SUREST)
        self._depth *= ~category.flagged

    def regression(self) -> logistic.Regression:
        """Return the regression that fits the model to the answered labels."""
        labels = self.table.labels
        answered = labels.value != SKIP
        index, count = labels.index[answered], self.table.label_count[answered]
        if self.table.sample.by_other_model and len(index):
            weights = self.table.label_weight[answered]
            count = count * weights * (count @ weights) / max(count @ weights**2, TINY)
        bends = ((self._depth[index] - _KNOTS[:-1, None]) / _KNOTS[1]).clip(0, 1)
        features = np.concatenate([[np.ones(len(index)), self._odds[index], self._side[index]], bends])
        unchanged, precisions = _UNCHANGED, _PRECISIONS
        if self._judged is not None:
            features = np.vstack([features, self._judged[index]])
            unchanged = np.append(unchanged, 1)
            precisions = np.append(precisions, _JUDGE_PRECISION)
        return logistic.Regression(features, count * labels.value[answered], count, unchanged, precisions)

    def modelled(self, coefficients: Floats) -> Floats:
        """Return each row's probability under the model with these coefficients, which is step 1."""
        shift, slope, step, *rest = coefficients.tolist()
        at_knots = list(itertools.accumulate(rest[: len(_KNOTS) - 1], initial=shift))
        moved = slope * self._odds + step * self._side + np.interp(self._depth, _KNOTS, at_knots)
        if self._judged is not None:
            moved += rest[-1] * self._judged
        if self.table.sample.by_other_model:
            moved = np.where(self.table.is_unreached[self.table.cell], self._odds, moved)
        return logistic.expit(moved)


def recalibrated(categories: Sequence[Recalibration]) -> list[Floats]:
    """Return each row's probability of being positive, given the labels, for each category.

    An answered row has its label.
    """
    fits = logistic.fit_each([category.regression() for category in categories])
    return [
        _moved_by_cell(category.table, category.modelled(fit))
        for category, fit in zip(categories, fits, strict=True)
    ]


def _moved_by_cell(table: Crosstab, chances: Floats) -> Floats:
    """Move each cell's chances towards what its labels say, the more so the more it has. This is step 2."""
    labels = table.labels
    answered = labels.value != SKIP
    index, value, count = labels.index[answered], labels.value[answered], table.label_count[answered]
    rows, cell = len(table.size), table.label_cell[answered]
    weight = count * np.maximum(table.label_weight[answered] - 1, 1e-9)
    mass = np.maximum(np.bincount(cell, weight, rows), TINY)
    effective = mass**2 / np.maximum(np.bincount(cell, weight**2 / count, rows), TINY)
    residual = np.bincount(cell, weight * (value - chances[index]), rows) / mass
    chances[index] = 0
    unanswered = np.maximum(table.size - table.seen[:, :SKIP].sum(axis=1), 1)
    model = np.clip(table.category.tally(table.cell, rows, chances) / unanswered, 1e-12, 1 - 1e-12)
    trust = np.minimum(_CELL_TRUST / (model * (1 - model)), _MOST_TRUST)
    credibility = 1.0 if table.sample.by_other_model else effective / (effective + trust)
    moved = np.clip(model + residual * credibility, 0, 1)
    # Mix each item's probability with 0 or with 1, so that the cell's mean becomes `moved`.
    kept = np.minimum(moved / model, (1 - moved) / (1 - model))
    chances *= kept[table.cell]
    chances += np.maximum(moved - kept * model, 0)[table.cell]
    chances[index] = value
    return np.minimum(chances, 1.0, out=chances)
