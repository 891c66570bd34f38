"""Strict bounds from few draws, by importance sampling with exponential tilts (Siegmund, 1976).

Plain draws seldom reach a far tail: of 20,000, five lie beyond a bound at 0.025%.

1. A pilot regresses the statistic on the variates behind its draws, which gives each variate a slope b.
2. Each variate x is drawn again from its density times exp(θ·b·x). That scales a gamma by λ = 1/(1 − θ·b),
   and adds θ·b to a binomial's log odds. θ is where the Kullback–Leibler divergence reaches z²/2, for the
   error rate's normal quantile z. About half of the draws then lie beyond the bound.
3. Each draw counts with its likelihood ratio, so the estimate of the tail is unbiased, whatever the tilts.

The bound leaves the same tail beyond it as plain draws would. Where the tilts serve badly, that tail's
standard error shows it, and plain draws take over. `benchmarks/tilting.py` holds the bounds against a
million of those.
"""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from scipy.special import ndtri

from fhat.stats.intervals.evidence import Draws, draws_needed, generator, rank_of_bound
from fhat.stats.intervals.imaginary_label import label_masses
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.types import Floats, Ints, Side

_SIZE = 1000
"""Draws of the pilot, and of the first try at each bound."""
_MOST_ERROR = 0.2
"""The standard error of a bound's tail, as a share of that tail. Plain draws have this much at best. At 0.3,
tilts that had missed a part of the tail got through."""
_RARE = 0.1
"""A variate with less variance is 0 but for a rare jump. The pilot may miss that, and the tilts then too."""
_NO_SPREAD = 1e-10
"""A smaller standard deviation may be rounding alone."""
_LEAST_SCALE = 0.4
"""Of a gamma. Less gains nothing, and lets a few draws carry huge likelihood ratios."""
_LABEL_SCALE = 1.5
"""The least for the imaginary label. Its masses are quantiles, which must reach beyond any bound's tail."""
_RIDGE = 0.01
"""Keeps the regression solvable where a variate is constant."""
_STRENGTHS = np.geomspace(0.5, 16, 64)
"""The θ that are tried, in units of 1 over the statistic's deviation. For a normal statistic, θ is z."""
_MOST_PULL = 0.95
"""Of θ·b for a gamma, which is then scaled by 20. At 1 its tilted density would not exist."""
_MOST_ODDS = 3.0
"""The same for a binomial, whose odds then move twentyfold."""


class Source(Protocol):
    """What a simulation asks of NumPy's generator. It must ask for the same in every run."""

    def standard_gamma(self, shape: float, size: int, /) -> Floats: ...
    def binomial(self, trials: Ints, chances: Floats, /) -> Ints: ...


class _Pilot:
    """Draws as usual, and notes each variate's deviations from its mean."""

    def __init__(self, rng: np.random.Generator, label: Floats) -> None:
        self._rng, self.deviations, self.variances, self.is_gamma = rng, [label - 1], [1.0], [True]

    def _note(self, deviations: Floats, variance: float, is_gamma: bool) -> None:
        self.deviations.append(deviations)
        self.variances.append(variance)
        self.is_gamma.append(is_gamma)

    def standard_gamma(self, shape: float, size: int, /) -> Floats:
        drawn = self._rng.standard_gamma(shape, size)
        self._note(drawn - shape, shape, is_gamma=True)
        return drawn

    def binomial(self, trials: Ints, chances: Floats, /) -> Ints:
        drawn, means = self._rng.binomial(trials, chances), trials * chances
        self._note(drawn - means, float(np.mean(means * (1 - chances))), is_gamma=False)
        return drawn


class _Tilted:
    """Draws each variate with its tilt θ·b, the imaginary label's first."""

    def __init__(self, rng: np.random.Generator, tilts: Sequence[float], size: int) -> None:
        self._rng, self._tilts = rng, iter(tilts)
        self.log_ratios = np.zeros(size)
        self.label = self._scaled(label_masses(size), 1)

    def _scaled(self, gammas: Floats, shape: float) -> Floats:
        tilt = next(self._tilts)
        drawn = gammas / (1 - tilt)
        self.log_ratios -= tilt * drawn + shape * math.log1p(-tilt)
        return drawn

    def standard_gamma(self, shape: float, size: int, /) -> Floats:
        return self._scaled(self._rng.standard_gamma(shape, size), shape)

    def binomial(self, trials: Ints, chances: Floats, /) -> Ints:
        tilt = next(self._tilts)
        gained = chances * math.expm1(tilt)
        drawn = self._rng.binomial(trials, np.minimum((chances + gained) / (1 + gained), 1))
        self.log_ratios -= tilt * drawn - trials * np.log1p(gained)
        return drawn


class Tilting:
    """One pilot, for any statistic's bounds."""

    def __init__(self, simulate: Callable[[Source, Floats], Draws], seed: Sequence[float]) -> None:
        """`simulate` is given its source and the imaginary label's masses, one for each draw."""
        self._simulate, self._seed = simulate, seed
        pilot = _Pilot(generator(seed), label_masses(_SIZE))
        self._draws = simulate(pilot, label_masses(_SIZE))
        self._variances, self._is_gamma = np.array(pilot.variances), np.array(pilot.is_gamma)
        self._deviations = np.array(pilot.deviations)
        ridge = np.diag(_RIDGE * _SIZE * np.where(self._variances > 0, self._variances, 1))
        self._inverse = np.linalg.inv(self._deviations @ self._deviations.T + ridge)

    def _tilts(self, values: Floats, alpha: float) -> list[float]:
        """Steps 1 and 2, towards the larger of the pilot's `values`."""
        slopes = self._inverse @ (self._deviations @ (values - values.mean())) / values.std()
        tilts = _STRENGTHS[:, None] * slopes
        tilts = np.where(
            self._is_gamma, tilts.clip(1 - 1 / _LEAST_SCALE, _MOST_PULL), tilts.clip(-_MOST_ODDS, _MOST_ODDS)
        )
        scales = 1 / (1 - tilts * self._is_gamma)
        divergences = np.where(self._is_gamma, scales - 1 - np.log(scales), tilts**2 / 2) @ self._variances
        label, *others = tilts[np.abs(divergences - ndtri(alpha) ** 2 / 2).argmin()].tolist()
        return [max(label, 1 - 1 / _LABEL_SCALE), *others]

    def _attempt(
        self, statistic: Statistic, side: Side, tail: float, tilts: Sequence[float], size: int
    ) -> tuple[float, float]:
        """Step 3: the bound that leaves this `tail`, and the tail's relative standard error."""
        source = _Tilted(generator([*self._seed, size]), tilts, size)
        values = self._simulate(source, source.label).of(statistic, side)
        inwards = np.argsort(-side * values, kind="stable")
        shares = np.exp(source.log_ratios[inwards]) / (size * tail)
        last = int(shares.cumsum().searchsorted(1))
        if last == size:
            return math.nan, math.inf
        return float(values[inwards[last]]), float(np.linalg.norm(shares[: last + 1]))

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """None where tilted draws cannot tell it well enough."""
        values, plain = side * self._draws.of(statistic, side), draws_needed(alpha)
        if values.std() < _NO_SPREAD or ((self._variances > 0) & (self._variances < _RARE)).any():
            return None
        tilts, tail = self._tilts(values, alpha), rank_of_bound(plain, alpha) / plain
        found, error = self._attempt(statistic, side, tail, tilts, _SIZE)
        if _MOST_ERROR < error <= 2 * _MOST_ERROR:  # Four times the draws halve it.
            found, error = self._attempt(statistic, side, tail, tilts, 4 * _SIZE)
        return found if error <= _MOST_ERROR else None
