"""Bounds where the independent units are clusters, items of unequal weight, or items drawn by class.

1. Each unit adds a vector to the confusion counts, and gets an Exp(1) mass: Rubin's (1981) Bayesian bootstrap
   of the ultimate clusters (Hansen, Hurwitz and Madow, 1953).
2. One imaginary unit of mass Exp(1) is wholly wrong, and is placed where it does most harm. For units of one
   size, that is Gaffke's (2005) bound on a bounded mean, and for single items Clopper and Pearson's.
3. In a set drawn by class, each class is then scaled to its share in production, at each prevalence tried.

It assumes that unseen units are not much heavier than the imaginary one. It is not proved, and
`benchmarks/adversary` searches for the population on which it misses most.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from fhat.stats.data.units import MOST_UNITS, ByClass
from fhat.stats.intervals.evidence import (
    DRAWS,
    MOST_DRAWS,
    SMALLEST_SIMULATED,
    Draws,
    Evidence,
    draws_needed,
    generator,
    quantile,
)
from fhat.stats.intervals.exact import binomial_bound, tail_quantile
from fhat.stats.intervals.imaginary_label import Exposure, label_masses
from fhat.stats.intervals.placements import ImaginaryLabel, with_imaginary_label
from fhat.stats.metrics.counts import group_sizes
from fhat.stats.metrics.statistic import Directions, Statistic
from fhat.stats.summary import Queue
from fhat.stats.types import SKIP, TINY, Floats, Side


@cache
def _unit_masses(size: int) -> Floats:
    """Exp(1) less its mean, shaped (unit, draw). All categories share it, so a cluster errs in all."""
    return np.asarray(generator([size]).standard_exponential((MOST_UNITS, size), np.float32) - 1)


def unit_noise(vectors: Floats, size: int) -> Floats:
    """What the units' masses add to the sum of their `vectors`. The last axis is the draw."""
    masses = _unit_masses(DRAWS if size <= DRAWS else MOST_DRAWS)  # Just two are ever kept: 45 MB.
    used = np.flatnonzero(vectors.reshape(len(vectors), -1).any(axis=1))
    return np.tensordot(vectors[used], masses[used, :size], (0, 0))


@dataclass(frozen=True)
class UnitSummary:
    """What a sample showed, by its independent units. An outcome is 0, 1 or unknown."""

    counts: Floats
    """The estimate of the confusion counts."""
    totals: Floats
    """The same by (group, outcome), with the unknown items apart."""
    certain: Floats
    """The part of those that no draw can take away."""
    vectors: Floats
    """Each unit's influence on the totals, shaped (unit, group, outcome)."""
    copies: Floats | None
    """The units that are alike, for each vector. None where each is one, numbered as in other categories."""
    heaviest: Floats
    """What the imaginary unit weighs, by label."""
    exposures: dict[tuple[int, int], Exposure]
    """By (group, label): the unlabelled items that an imaginary label can turn."""
    hiding: Floats | None = None
    """For labels drawn by cluster, a curve in two rows: from the imaginary unit's mass to that of single
    labels which would hide as many items."""
    by_class: ByClass | None = None
    plain_classes: tuple[int, ...] = ()
    """The labels whose items are a simple random sample of their class."""
    growth: tuple[float, float] = (1.0, 1.0)
    """For a forecast: as if there were so many times the negatives and the positives, with the same rates."""


@dataclass(frozen=True)
class ClusteredQueue:
    """A queue on clustered items."""

    queue: Queue
    before: Callable[[float], UnitSummary]
    """The labels that came before a time."""


class UnitBootstrap(Evidence):
    """`future` says what the summary's vectors and weights were made for."""

    def __init__(self, summary: UnitSummary, future: bool) -> None:
        self.counts, self.future, self._summary = summary.counts, future, summary
        self.unit_size = max(float(summary.heaviest.max()), 1.0)
        if summary.by_class and summary.by_class.is_range:
            self.unit_size = math.inf  # No one batch stands for all those prevalences.
        self._items = cache(self._drawn)

    def _drawn(self, size: int) -> Floats:
        """Step 1, shaped (group, outcome, draw)."""
        summary = self._summary
        if summary.copies is None:
            noise = unit_noise(summary.vectors, size)
        else:
            copies = summary.copies[:, None]
            masses = generator(summary.copies).standard_gamma(copies, (len(copies), size))
            noise = np.tensordot(summary.vectors, masses - copies, (0, 0))
        noise /= np.sqrt([*summary.growth, min(summary.growth)])[:, None]
        return np.maximum(summary.totals[..., None] + noise, summary.certain[..., None])

    def _turned(self, items: Floats, group: int, outcome: int, masses: Floats) -> Floats:
        """Step 2: what the unit takes from the other outcome."""
        summary = self._summary
        if not (exposure := summary.exposures.get((group, outcome))):
            return np.zeros(masses.shape)
        masses = masses / summary.growth[outcome]
        single = masses if summary.hiding is None else np.interp(masses, summary.hiding[0], summary.hiding[1])
        taken = exposure.tangents(single.ravel())[0].reshape(masses.shape)
        uncertain: Floats = items[group, 1 - outcome] - summary.certain[group, 1 - outcome]
        return np.minimum(taken, uncertain)

    def _in_production(self, counts: Floats) -> Floats:
        """Step 3, for counts shaped (corner, variant, count, draw). Each prevalence adds variants."""
        if (by_class := self._summary.by_class) is None:
            return counts
        by_label = counts.reshape(*counts.shape[:2], -1, 2, counts.shape[-1])
        if by_class.is_whole:
            expected = self._summary.totals[:, :SKIP].sum(axis=0)[:, None]
            by_label = by_label * (expected / np.maximum(by_label.sum(axis=2, keepdims=True), TINY))
        tilted = np.concatenate([by_label * each[:, None] for each in by_class.tilts], axis=1)
        return tilted.reshape(len(counts), -1, *counts.shape[2:])

    def _draws(self, masses: Floats) -> Draws:
        """With these masses of the imaginary unit."""
        items = self._items(len(masses))
        weights = (self._summary.heaviest / self._summary.growth).tolist()
        drawn = with_imaginary_label(items, ImaginaryLabel(masses, weights, partial(self._turned, items)))
        return Draws(cache(lambda directions: self._in_production(drawn.corners(directions))))

    def draws(self, size: int) -> Draws:
        return self._draws(label_masses(size))

    def _beyond_draws(self, of: Callable[[Draws], Floats], alpha: float, side: Side) -> float:
        """Below the rates that draws can show, the imaginary unit's mass and a gamma tail share `alpha`."""
        return tail_quantile(of(self._draws(np.full(DRAWS, -math.log(alpha / 2)))), alpha / 2, side)

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        summary, found = self._summary, None
        for label in summary.plain_classes if statistic.is_ratio and not statistic.paired else ():
            if not statistic.weights[:, 1 - label :: 2].any():
                labels = self.counts * summary.growth[label] / summary.heaviest[label]
                found = binomial_bound(statistic, labels.round(6), alpha, side)
        if found is None and alpha < SMALLEST_SIMULATED:
            found = self._beyond_draws(lambda draws: draws.of(statistic, side), alpha, side)
        return found

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        """The group's items, at a bound on its rate of positives."""
        sizes = group_sizes(self.counts)
        directions: Directions = tuple((side,) if at == group else () for at in range(len(sizes)))

        def rates(draws: Draws) -> Floats:
            negatives, positives = draws.corners(directions)[0, :, 2 * group : 2 * group + 2].swapaxes(0, 1)
            return np.asarray(side * (side * positives / np.maximum(negatives + positives, TINY)).max(axis=0))

        if alpha < SMALLEST_SIMULATED:
            rate = self._beyond_draws(rates, alpha, side)
        else:
            rate = quantile(rates(self.draws(draws_needed(alpha))), alpha, side)
        return min(max(rate, 0.0), 1.0) * float(sizes[group])

    def grown(self, negatives: float, positives: float) -> "UnitBootstrap":
        """With so many times the units of each class. Both are 1 or more."""
        return UnitBootstrap(replace(self._summary, growth=(negatives, positives)), self.future)
