"""Bounds on the micro, macro and weighted averages of categories, by `gaffke` on all their counts at once.

A class's metric is biased where it has few items, and a mean does not shrink that as it shrinks the noise.

- Where the unseen unit is wrong in every category, it outweighs the bias.
- Among classes it is wrong in only a few. So a thin class, in which one unit weighs much, gets it as well.
  The others' bias is estimated, and widens the bound on its side.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from fhat.stats.intervals import gaffke
from fhat.stats.intervals.evidence import Question, starts_for, tangents
from fhat.stats.intervals.search import Starts, Tangent, bias, bounds_by_search, corners
from fhat.stats.intervals.shared import SharedUnits
from fhat.stats.intervals.together import Together
from fhat.stats.intervals.units import COLUMNS, Units, counts_in, gains_at, in_columns, settled, worst
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import SIDES, Bools, Floats, Ints, Pooling

_THIN = 0.1
"""A class is thin if one unit can move its metric by this share of the range. Up to there, the bias beyond
the second order is a small part of even a thousand classes' noise."""
_STEPS = 3
"""The number of Dinkelbach's steps towards the worst corner. The search goes on from there."""
_NO_WEIGHT = 1e-9
"""A weight that stands in for no positives at all."""


@dataclass(frozen=True)
class Shared:
    """Categories on the same units."""

    readings: Sequence[SharedUnits]
    """The readings of the shared units. Any may be the true one, so the widest bound counts."""
    own: Sequence[Units]
    """Each category's units by themselves."""

    @property
    def categories(self) -> int:
        """The number of categories."""
        return len(self.own)

    def totals(self, alpha: float) -> tuple[Floats, Floats]:
        """Return the estimate of the counts, and those that are certain."""
        return self.readings[0].estimate, self.readings[0].certain

    def furthest(self, gains: Floats, alpha: Floats) -> gaffke.Point:
        """Return the likeliest counts at which each question's value by its gains is at its lower bound."""
        points = [gaffke.furthest(units, gains, alpha) for units in self.readings]
        lowest = np.argmin([np.vecdot(point.total, gains) for point in points], axis=0)
        return gaffke.Point(*np.array(points)[lowest, :, np.arange(len(gains))].swapaxes(0, 1))


@dataclass(frozen=True)
class _Scaled:
    """Categories whose items weigh differently on average."""

    plain: Shared | Together
    scales: Floats
    """What an item of each category weighs."""

    @property
    def categories(self) -> int:
        """The number of categories."""
        return len(self.scales)

    def _times(self, vectors: Floats) -> Floats:
        return vectors * self.scales.repeat(vectors.shape[-1] // self.categories)

    def totals(self, alpha: float) -> tuple[Floats, Floats]:
        """Return the estimate of the counts, and those that are certain."""
        estimate, certain = map(self._times, self.plain.totals(alpha))
        return estimate, certain

    def furthest(self, gains: Floats, alpha: Floats) -> gaffke.Point:
        """Return the likeliest counts at which each question's value by its gains is at its lower bound."""
        seen, mass, unseen = self.plain.furthest(self._times(gains), alpha)
        return gaffke.Point(self._times(seen), mass, self._times(unseen))


Categories: TypeAlias = Shared | Together | _Scaled


def scaled(categories: Shared | Together, scales: Floats) -> Categories:
    """Return the categories, with each one's counts multiplied by its scale."""
    return categories if (scales == 1).all() else _Scaled(categories, scales)


class MeanQuestion(NamedTuple):
    """A bound on a mean that is wanted."""

    question: Question
    is_weighted: bool
    is_defined: Bools
    """The categories that have a value. A macro average leaves the others out."""


def mean_value(values: Floats, positives: Floats, over: Pooling) -> float | None:
    """Return the macro or the weighted average of the values that are not NaN."""
    weights = ~np.isnan(values) * (positives if over == "weighted" else 1.0)
    return round(float(np.average(np.nan_to_num(values), weights=weights)), DIGITS) if weights.any() else None


def _searched(
    categories: Categories, tangent: Tangent, alpha: Floats, sides: Ints, starts: Starts | None
) -> Floats:
    """Return the bounds of a function of counts shaped (question, category, count), which are one sample."""

    def side_by_side(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangent(counts.reshape(len(sides), categories.categories, -1))
        return values[None], gradients.reshape(counts.shape)

    def furthest(gains: Floats, _: Ints) -> gaffke.Point:
        return gaffke.Point(*(field[None] for field in categories.furthest(gains[0], alpha)))

    estimate, certain = (total[None, None] for total in categories.totals(float(alpha[0])))
    return np.asarray(bounds_by_search(side_by_side, furthest, sides, estimate, certain, starts)[0])


def _bounds(
    categories: Categories, tangent: Tangent, questions: Sequence[Question], starts: Starts | None
) -> Floats:
    _, alpha, sides = zip(*questions, strict=True)
    return _searched(categories, tangent, np.array(alpha), np.array(sides), starts)


def micro_bounds(categories: Categories, questions: Sequence[Question]) -> list[float]:
    """Return the bounds on statistics of the categories' summed counts."""

    def tangent(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangents(questions, counts.sum(axis=1))
        return values, np.repeat(gradients[:, None], counts.shape[1], axis=1)

    return list(_bounds(categories, tangent, questions, starts_for(questions)).tolist())


def _mean(
    values: Floats, gradients: Floats, counts: Floats, is_weighted: Bools, is_counted: Bools
) -> tuple[Floats, Floats]:
    """Return each question's mean of the categories' values, and its gradient.

    A weighted mean is Σ P·θ / Σ P for the categories' positives P, so one more positive adds θ less the mean.
    """
    positives = np.maximum(counts[..., 1::2].sum(axis=-1), 0)
    weights = np.where(is_weighted[:, None], positives, is_counted)
    total = np.maximum(weights.sum(axis=-1, keepdims=True), _NO_WEIGHT)
    mean = (weights * values).sum(axis=-1, keepdims=True) / total
    gradients = gradients * (weights / total)[..., None]
    gradients[..., 1::2] += (is_weighted[:, None] * (values - mean) / total)[..., None]
    return mean[:, 0], gradients


def weighted_bounds(categories: Categories, ends: Floats, low: float, high: float) -> list[float]:
    """Return both bounds on the mean of the categories' own, shaped (category, side), by their positives."""
    is_weighted = np.ones(2, np.bool_)

    def tangent(counts: Floats) -> tuple[Floats, Floats]:
        return _mean(ends.T, np.zeros(counts.shape), counts, is_weighted, is_weighted[:, None])

    return list(_searched(categories, tangent, np.array([low, high]), np.array(SIDES), None).tolist())


def _is_surely_defined(statistic: Statistic, estimate: Floats) -> Bools:
    """Tell for each category whether no labels of its unknown items would make a denominator 0."""
    by_label = statistic.weights[1::2].reshape(-1, estimate.shape[-1] // COLUMNS, 2)
    least = in_columns(np.concatenate([by_label, by_label.min(axis=-1, keepdims=True)], axis=-1))
    return np.asarray((least @ estimate.T).min(axis=0) > _NO_WEIGHT)


class _Means:
    """Macro and weighted averages, as a function of counts shaped (question, category, count).

    A category whose metric may be undefined, going by its answered items, could have any value. So it counts
    with the end of the range.
    """

    def __init__(self, wanted: Sequence[MeanQuestion], estimate: Floats) -> None:
        self.questions = [mean.question for mean in wanted]
        self._is_weighted = np.array([mean.is_weighted for mean in wanted])
        self._is_defined = np.array([mean.is_defined for mean in wanted])
        self._ends = np.array([[question.statistic.end(question.side)] for question in self.questions])
        self._estimate = settled(estimate, np.array(0.5))
        self._start = counts_in(self._estimate)
        defined = [_is_surely_defined(question.statistic, estimate) for question in self.questions]
        self._is_free = self._is_defined & np.array(defined)

    def _own(self, counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangents(self.questions, counts, np.maximum(self._start, 0))
        return np.where(self._is_free, values, self._ends), gradients * self._is_free[..., None]

    def tangent(self, counts: Floats) -> tuple[Floats, Floats]:
        """Return each question's mean and its gradient."""
        return _mean(*self._own(counts), counts, self._is_weighted, self._is_defined)

    def starts(self, vectors: Floats) -> list[Floats]:
        """Return the vectors with each category's unknown items labelled as is worst for each mean.

        A category's part of a weighted mean is P·(θ − the mean), so the mean is found by Dinkelbach's steps.
        """
        by_category = vectors.reshape(len(self.questions), *self._estimate.shape)
        options = np.array(corners(by_category, self._estimate.shape[-1] // COLUMNS))
        counts = counts_in(options)
        values = np.array([self._own(corner)[0] for corner in counts])
        weights = np.where(self._is_weighted[:, None], counts[..., 1::2].sum(axis=-1), 1)
        signs = np.array([[-question.side] for question in self.questions])
        start = options[0]
        means, _ = self.tangent(counts_in(start))
        for _ in range(_STEPS if self._is_weighted.any() else 1):
            best = (signs * weights * (values - means[:, None])).argmin(axis=0)
            corner = np.take_along_axis(options, best[None, ..., None], axis=0)[0]
            found, _ = self.tangent(counts_in(corner))
            # At the worst mean, a corner without any positives ties, and has no mean at all.
            is_worse = signs[:, 0] * (found - means) <= 0
            start = np.where(is_worse[:, None, None], corner, start)
            means = np.where(is_worse, found, means)
        return [start.reshape(vectors.shape)]

    def thin(self, possible: Floats) -> Bools:
        """Return the thin classes, shaped (category, question), given each one's possible units."""
        _, gradients = self._own(np.repeat(self._start[None], len(self.questions), axis=0))
        signs, spans = np.array([(-side, np.ptp(statistic.range)) for statistic, _, side in self.questions]).T
        gains = gains_at(
            np.repeat(self._estimate[:, None], len(signs), axis=1),
            (signs[:, None, None] * gradients).swapaxes(0, 1),
        )
        harms = -(worst(possible, gains) * gains).sum(axis=-1)
        return np.asarray((harms > _THIN * spans) | ~self._is_free.T)

    def bias(self, own: Sequence[Units], is_ample: Bools) -> Floats:
        """Return each mean's bias from the ample classes, given each class's own units."""
        category = np.repeat(np.arange(len(own)), [len(units.copies) for units in own])
        copies = np.concatenate([units.copies for units in own])
        vectors = np.concatenate([units.vectors for units in own])
        means, _ = self.tangent(np.repeat(self._start[None], len(self.questions), axis=0))
        share_of_macro = 1 / np.maximum(self._is_defined.sum(axis=1, keepdims=True), 1)
        positives = max(self._start[:, 1::2].sum(), _NO_WEIGHT)

        def terms(counts: Floats) -> Floats:
            """Return what each unit's class adds to each mean. A weighted one is taken about its estimate."""
            values, _ = tangents(self.questions, np.broadcast_to(counts, (len(means), *counts.shape)))
            of_weighted = counts[:, 1::2].sum(axis=1) / positives * (values - means[:, None])
            return np.asarray(np.where(self._is_weighted[:, None], of_weighted, share_of_macro * values))

        return np.asarray((bias(terms, self._estimate[category], vectors) * is_ample[category].T) @ copies)


def mean_bounds(categories: Categories, wanted: Sequence[MeanQuestion]) -> list[float]:
    """Return the bounds on means of the categories' statistics."""
    estimate = categories.totals(wanted[0].question.alpha)[0].reshape(categories.categories, -1)
    means = _Means(wanted, estimate)
    shifts = np.zeros(len(wanted))
    if isinstance(categories, Shared) and categories.readings[0].are_classes:
        is_thin = means.thin(categories.readings[0].possible)
        sides = np.array([question.side for question in means.questions])
        shifts = sides * np.maximum(-sides * means.bias(categories.own, ~is_thin), 0)
        categories = Shared(
            [replace(units, is_thin=is_thin) for units in categories.readings], categories.own
        )
    return list((_bounds(categories, means.tangent, means.questions, means.starts) + shifts).tolist())
