"""Lewis's estimate (1995): the confusion counts that calibrated probabilities imply, with no labels.

tp = Σ p·d, fp = Σ (1−p)·d and fn = Σ p·(1−d), for probabilities p and decisions d.

The bounds assume that each label is an independent draw with its item's probability. Nothing in the scores
shows whether that is so.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from fhat.stats.data.batch import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.intervals.deflated import in_items
from fhat.stats.intervals.evidence import Draws, Evidence, generator
from fhat.stats.intervals.exact import binomial_bound
from fhat.stats.intervals.imaginary_label import label_masses
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.statistic import Directions, Statistic
from fhat.stats.types import Floats, Side

_BAND_EDGES = np.array(
    [0.003, 0.01, 0.03, 0.07, 0.15, 0.25, 0.37, 0.5, 0.63, 0.75, 0.85, 0.93, 0.97, 0.99, 0.997]
)
"""Narrow enough that a band's mean has nearly the variance of its items."""
_NORMAL_FROM = 2500.0
"""The variance from which a sum of labels is taken as normal. Its skew is then under 0.02."""


class Multinomial(Evidence):
    """Counts of a random sample of the population, with Clopper–Pearson bounds.

    For expected counts, this allows both for the labels' chance and for the scores' variation from
    batch to batch. `unknown` items, per group, are errors for the lower bound and right for the upper.
    """

    future = True

    def __init__(self, counts: Floats, unknown: tuple[float, float] = (0.0, 0.0)) -> None:
        self.counts, self._unknown = counts, unknown

    def _settled(self, counts: Floats, unknown: Sequence[Floats | float], directions: Directions) -> Floats:
        """`counts`, with each group's unknown items given the harmful outcome."""
        counts = counts.copy()
        for group, ways in enumerate(directions):
            counts[2 * group + (1 in ways)] += unknown[group]
        return counts

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        counts = self._settled(self.counts, self._unknown, statistic.directions(side))
        return binomial_bound(statistic, counts, alpha, side)

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        return float(self.counts[2 * group + 1] + (side > 0) * self._unknown[group])

    def draws(self, size: int) -> Draws:
        rng = generator(self.counts)
        known = np.array([rng.standard_gamma(count, size) for count in self.counts])
        unknown = [rng.standard_gamma(count, size) for count in self._unknown]

        @cache
        def corners(directions: Directions) -> Floats:
            places = [2 * group + (way > 0) for group, ways in enumerate(directions) for way in ways]
            imaginary = np.eye(len(known))[places][:, :, None] * label_masses(size)
            return np.asarray(self._settled(known, unknown, directions) + imaginary)[None]

        return Draws(corners)


@dataclass(frozen=True)
class ChanceSums:
    """One group's probabilities, without their rows. Its positives are a Poisson-binomial sum."""

    size: float
    mean: float
    variance: float
    bands: Floats | None
    """The items of each band of probability, then their sum. None where the variance makes them needless."""

    @staticmethod
    def of(chances: Ranked) -> "ChanceSums":
        """From the group's items."""
        mean = chances.total()
        variance = max(mean - chances.total(np.square), 0.0)
        if variance >= _NORMAL_FROM:
            return ChanceSums(chances.size, mean, variance, None)
        mass = chances.values if chances.counts is None else chances.values * chances.counts
        sizes, sums = chances.histogram(_BAND_EDGES), np.zeros(len(_BAND_EDGES) + 1)
        starts = np.concatenate([[0], chances.values.searchsorted(_BAND_EDGES)])
        sums[sizes > 0] = np.add.reduceat(mass, starts[sizes > 0])
        return ChanceSums(chances.size, mean, variance, np.array([sizes, sums]))

    def __add__(self, other: "ChanceSums") -> "ChanceSums":
        bands = None if self.bands is None or other.bands is None else self.bands + other.bands
        return ChanceSums(
            self.size + other.size, self.mean + other.mean, self.variance + other.variance, bands
        )

    @cached_property
    def _distribution(self) -> tuple[int, Floats]:
        """The first count, and the distribution function from there.

        It is the inverse Fourier transform of the characteristic function Π (1 + p·(e^(it) − 1)) (Hong,
        2013). Each band of probabilities is taken at its mean, which can only widen the tails (Hoeffding,
        1956).
        """
        assert self.bands is not None
        sizes, sums = self.bands[:, self.bands[0] > 0]
        means = np.clip(sums / sizes, 0, 1)
        deviation = np.sqrt(sizes @ (means * (1 - means)))
        length = 1 << int(16 * deviation + 32).bit_length()  # Eight deviations and 16 counts on each side.
        first = max(int(self.mean) - length // 2, 0)
        angles = np.arange(length // 2 + 1) * (-2 * np.pi / length)
        # Count each band's rarer outcome, so that huge, nearly certain bands lose no precision.
        likely = means > 0.5
        rarer, sign = np.where(likely, 1 - means, means), np.where(likely, -1, 1)
        terms = rarer[:, None] * np.expm1(1j * sign[:, None] * angles)
        log_moduli = 0.5 * np.log1p(np.maximum(2 * terms.real + np.abs(terms) ** 2, 1e-15 - 1))
        offset = (sizes[likely].sum() - first) % length
        phase = sizes @ np.arctan2(terms.imag, 1 + terms.real) + angles * offset
        mass = np.fft.irfft(np.exp(sizes @ log_moduli + 1j * phase), length)
        return first, np.cumsum(np.maximum(mass, 0))

    def quantiles(self, levels: Floats) -> Floats:
        """Of the number of positives."""
        if self.variance == 0:
            return np.full(len(levels), self.mean)
        if self.variance >= _NORMAL_FROM:
            counts = np.rint(self.mean + np.sqrt(self.variance) * ndtri(levels))
        else:
            first, running = self._distribution
            counts = first + running.searchsorted(levels).astype(np.float64)
        return np.asarray(np.clip(counts, 0, self.size))


class PoissonBinomial(Evidence):
    """This batch's counts, if each label is an independent draw with the item's probability."""

    future = False

    def __init__(self, groups: Sequence[ChanceSums]) -> None:
        self._sums, self._sizes = groups, np.array([each.size for each in groups])
        self.counts = counts_of(self._sizes, np.array([each.mean for each in self._sums]))

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        return float(self._sums[group].quantiles(np.array([alpha if side < 0 else 1 - alpha]))[0])

    def closed_form(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        return self.by_one_group(statistic, alpha, side) if len(statistic.groups) == 1 else None

    def draws(self, size: int) -> Draws:
        rng, levels = generator(self.counts), (np.arange(size) + 0.5) / size
        positives = np.array([rng.permutation(each.quantiles(levels)) for each in self._sums])
        counts = counts_of(self._sizes[:, None], positives)[None, None]
        return Draws(lambda directions: counts)


def by_scores(category: Category, chances: Floats, future: bool) -> Evidence:
    """`lewis` for a category's items. Clusters count as single items, by the future's wider method."""
    units = category.deflated
    if future and units.decisions is not None:  # The sides are not needed, and cutting them would copy them.
        return in_items(Multinomial(units.expected(chances)), category.unit_size)
    sides = units.sides if chances is units.scores else units.by_side(chances)
    return in_items(lewis(sides, future or units is not category), category.unit_size)


def lewis(sides: tuple[Ranked, Ranked], future: bool) -> Evidence:
    """The evidence in the probabilities of the unflagged and the flagged items, if they are calibrated."""
    if not future:
        return PoissonBinomial([ChanceSums.of(side) for side in sides])
    return Multinomial(
        counts_of(np.array([side.size for side in sides]), np.array([side.total() for side in sides]))
    )
