"""A reference's bounds when the share π of positives has changed, and each class's scores have not.

Let the tilt be logit π(batch) − logit π(reference), which `calibration/prevalence.py` bounds. A group of
items, the flagged or the others, whose share of positives is r in the reference then has (Elkan, 2001)

    r·e^tilt / (r·e^tilt + 1 − r)

in the batch. r is bounded from the group's labels as a whole. Score band by score band it would not do: a
band in which the reference happened to see no negative would stay wholly positive at any tilt.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from fhat.stats.estimators.reference import Banded, band_cells
from fhat.stats.intervals.bootstrap_batch import BatchBootstrap
from fhat.stats.intervals.evidence import Draws, Evidence, draws_needed, generator
from fhat.stats.intervals.exact import skewed_quantile
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.statistic import Directions, Statistic
from fhat.stats.types import Floats, Side

_POPULATION = 1e9
"""The items of a group that stands for the reference's population: too many for their own chance to show."""
_ADVICE_LEVEL = 0.025
"""Draws that set no bound, such as those of `probability_met`, allow for the tilt's 95% interval."""


class _Population:
    """What all tilts share: each group's r, and the batch's items."""

    def __init__(self, banded: Banded, future: bool) -> None:
        cells = []
        for group, bands in enumerate(banded.bands):
            items = banded.reference_items(group)
            items = items + (items.sum() == 0)  # With no items there are no labels, so all is unknown.
            cells += band_cells(group, bands, np.rint(items * _POPULATION / items.sum()), future=False)
        evidence = BatchBootstrap(cells, counts_of(np.full(2, _POPULATION), np.zeros(2)))
        self.positives, self.draws = cache(evidence.positives), cache(evidence.draws)
        self.sizes = np.array([each.sum() for each in banded.sizes])
        self.unknown = np.zeros(2)
        """The batch's items in bands that have no label."""
        for cell in banded.cells(future):
            self.unknown[cell.group] += 0 if cell.mass else cell.size


class _Tilted(Evidence):
    """The batch's counts at one tilt."""

    def __init__(self, population: _Population, tilt: float, counts: Floats, future: bool) -> None:
        self.counts, self.future = counts, future
        self._population, self._odds_ratio = population, np.exp(tilt)
        self._sizes, self._unknown = population.sizes, population.unknown

    def _rate(self, positives: Floats) -> Floats:
        """The formula, for r = `positives` / `_POPULATION`."""
        tilted = positives * self._odds_ratio
        return np.asarray(tilted / (tilted + np.maximum(_POPULATION - positives, 0)))

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        """The rate and the items' binomial scatter about it share `alpha`."""
        rate = float(self._rate(np.array(self._population.positives(group, alpha / 2, side))))
        known, share = self._sizes[group] - self._unknown[group], rate if side > 0 else 1 - rate
        variance = known * share * (1 - share)
        most = np.ceil(skewed_quantile(known * share, variance, variance * (1 - 2 * share), alpha / 2))
        most = min(most, known) + self._unknown[group]
        return float(most if side > 0 else self._sizes[group] - most)

    def draws(self, size: int) -> Draws:
        population, known = self._population.draws(size), (self._sizes - self._unknown)[:, None]

        @cache
        def corners(directions: Directions) -> Floats:
            rng, rates = generator(self._sizes), self._rate(population.corners(directions)[0, :, 1::2])
            positives = known * rates if self.future else rng.binomial(known.astype(np.int64), rates)
            positives = positives + (self._unknown * [1 in ways for ways in directions])[:, None]
            counts = np.array([counts_of(self._sizes[:, None], each) for each in positives])
            if self.future:  # The groups' sizes are those of one batch.
                totals = rng.standard_gamma(self._sizes[:, None], (2, size))
                counts *= np.repeat(totals / np.maximum(self._sizes, 1)[:, None], 2, axis=0)
            return counts[None]

        return Draws(corners)


class Widest(Evidence):
    """Bounds that hold whichever of several hypotheses, or readings, of the batch is the true one.

    The tilt's own bounds are at the same error rate as the counts'. That adds two distances z·σ₁ + z·σ₂, and
    σ₁ + σ₂ is at least the standard deviation of a sum at any correlation. So it holds for normal errors.
    """

    def __init__(self, readings: Callable[[float], Sequence[Evidence]], counts: Floats, future: bool) -> None:
        self._readings, self.counts, self.future = readings, counts, future

    def bounds(
        self, statistics: Sequence[Statistic], low: float, high: float | None
    ) -> list[tuple[float, float]]:
        below, above = self._readings(low), self._readings(high or low)
        found = {each: np.array(each.bounds(statistics, low, high)) for each in {*below, *above}}
        lows = np.min([found[each][:, 0] for each in below], axis=0)
        highs = np.max([found[each][:, 1] for each in above], axis=0)
        return list(zip(lows.tolist(), highs.tolist(), strict=True))

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        return side * max(side * each.positives(group, alpha, side) for each in self._readings(alpha))

    def draws(self, size: int) -> Draws:
        return self._draws(size, _ADVICE_LEVEL)

    def draws_for(self, alpha: float) -> Draws:
        return self._draws(draws_needed(alpha), alpha)

    def _draws(self, size: int, alpha: float) -> Draws:
        drawn = [each.draws(size) for each in self._readings(alpha)]
        return Draws(lambda directions: np.concatenate([each.corners(directions) for each in drawn], axis=1))


def under_label_shift(
    banded: Banded,
    tilts: Callable[[float], Sequence[float]],
    counts: Floats,
    future: bool,
    others: Sequence[Evidence] = (),
) -> Evidence:
    """Bounds that hold at each of an error rate's `tilts`, and under the `others` readings too."""
    population = _Population(banded, future)
    at_tilt = cache(lambda tilt: _Tilted(population, tilt, counts, future))
    return Widest(lambda alpha: [*others, *map(at_tilt, tilts(alpha))], counts, future)
