"""The labels by bands of probability: the reliability tables, and the test of calibration.

A bin's interval is Clopper and Pearson's at its effective sample size (Korn and Graubard, 1998). Each
category's rows are summed once, and all that follows is worked out for many categories at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import betainc

from fhat.stats import logistic
from fhat.stats.calibration.observations import Observations
from fhat.stats.data.ranks import band_of
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.exact import lower_rates
from fhat.stats.types import TINY, Floats

LOW = 0.1
"""Positives with a probability under this are hidden: the first paper's sign of a missed kind of them."""
_NEAR_ZERO = np.array([0, 1e-4, 1e-3, 1e-2, LOW])
"""Most items of a rare class lie in the first equal-width bin, which these open up."""
_ZONE_EDGES = np.array([0.01, LOW, 0.5, 0.9])
"""Few enough that Bonferroni's correction costs little, and finer near 0, where positives hide."""
_ZONES = np.array([[0, 1], [0, 2], [2, 3], [0, 3], [3, 4], [4, 5], [3, 5], [0, 5]])
"""The runs of bands between `_ZONE_EDGES` that the test of calibration looks at. The second is the hidden."""


@dataclass(frozen=True)
class Bin:
    """The labelled items with a probability from `low` up to `high`."""

    low: float
    high: float
    labeled: float
    mean_score: float
    positive_rate: float
    rate_low: float
    """With `rate_high`, an interval for `positive_rate` at the request's `confidence`."""
    rate_high: float
    share_of_positives: float | None
    """Of all positives, the share that lies in this bin."""


@lru_cache(maxsize=8)
def bin_edges(bins: int) -> tuple[Floats, Floats]:
    """Return equal-width edges, and the inner ones as compared: a float32 0.7 lies on the edge 0.7."""
    edges = np.arange(bins + 1) / bins
    return edges, np.minimum(edges, edges.astype(np.float32))[1:-1]


def heaviest_by_band(table: Crosstab, chances: Floats) -> Floats:
    """Return the largest weight in each band of the test of calibration, also among unlabelled items."""
    heaviest = np.ones(len(_ZONE_EDGES) + 1)
    if weights := table.category.weights:
        np.maximum.at(heaviest, band_of(_ZONE_EDGES, chances), weights.each)
    elif not table.sample.by_score:
        np.maximum.at(heaviest, band_of(_ZONE_EDGES, chances), table.weights(np.arange(len(chances))))
    return heaviest


def _sums_by_band(seen: Observations, cuts: Floats) -> Floats:
    """Return seven rows of sums, with a column for each band between the `cuts`.

    Five are of the labels, their mass, its positives, its probabilities and its squared weights. Two more
    have the positives and the probabilities of the labels as they are.
    """
    bounds = np.concatenate([[0], seen.scores.searchsorted(cuts), [len(seen.scores)]])
    used = bounds[1:] > bounds[:-1]
    starts = bounds[:-1][used]
    sums = np.zeros((7, len(used)))
    if seen.is_plain:
        sizes = bounds[1:][used] - starts
        found = np.add.reduceat(seen.labels, starts)
        claimed = np.add.reduceat(seen.scores, starts)
        sums[:, used] = [sizes, sizes, found, claimed, sizes, found, claimed]
        return sums
    columns = [seen.counts, seen.mass, *map(seen.weighted, (seen.labels, seen.scores, seen.weights))]
    columns += [seen.counts * seen.labels, seen.counts * seen.scores]
    sums[:, used] = [np.add.reduceat(column, starts) for column in columns]
    return sums


class Reliability:
    """The sums by band of several sets of probabilities, each with at least one label.

    Every result has an entry per set.
    """

    def __init__(self, seen: Sequence[Observations], bins: int) -> None:
        self._edges, self._inner = bin_edges(bins)
        self._cuts = np.unique(np.concatenate([self._inner, _NEAR_ZERO[1:], _ZONE_EDGES]))
        self._sums = np.stack([_sums_by_band(rows, self._cuts) for rows in seen], axis=1)
        self._together = np.array([[rows.together] for rows in seen])
        self._by_score = np.array([[rows.by_score] for rows in seen])

    def _between(self, cuts: Floats) -> Floats:
        """Return the sums in wider bands, shaped (sum, set, band)."""
        return np.add.reduceat(self._sums, np.append(0, self._cuts.searchsorted(cuts) + 1), axis=-1)

    def ece(self) -> list[float]:
        """Return the mean gap between probability and share of positives, over the equal-width bins."""
        _, mass, positives, claimed, *_ = self._between(self._inner)
        return list(np.minimum(np.abs(positives - claimed).sum(axis=1) / mass.sum(axis=1), 1).tolist())

    def hidden_shares(self) -> list[float | None]:
        """Return the share of the positives whose probability is under 0.1, or None without positives."""
        positives = self._between(np.array([LOW]))[2].tolist()
        return [low / (low + high) if low + high else None for low, high in positives]

    def _tables(self, edges: Floats, cuts: Floats, alpha: float) -> list[tuple[Bin, ...]]:
        sums = self._between(cuts)
        totals = sums[2].sum(axis=1).tolist()
        owner, band = sums[0, :, : len(edges) - 1].nonzero()
        labeled, mass, positives, claimed, squares, *_ = sums[:, owner, band]
        rate = np.minimum(positives / mass, 1)
        effective = mass**2 / squares / self._together[owner, 0]
        both = np.array([rate, 1 - rate]) * effective
        low, high = lower_rates(both, both[::-1], alpha)
        rows = np.array([edges[band], edges[band + 1], labeled, claimed / mass, rate, low, 1 - high]).T
        tables: list[list[Bin]] = [[] for _ in totals]
        for at, row, found in zip(owner.tolist(), rows.tolist(), positives.tolist(), strict=True):
            row.append(found / totals[at] if totals[at] else None)
            tables[at].append(Bin(*row))
        return list(map(tuple, tables))

    def tables(self, alpha: float) -> list[tuple[Bin, ...]]:
        """Return the equal-width bins that have labels."""
        return self._tables(self._edges, self._inner, alpha)

    def tables_near_zero(self, alpha: float) -> list[tuple[Bin, ...]]:
        """Return the bins under 0.1, by powers of ten, that have labels."""
        return self._tables(_NEAR_ZERO, _NEAR_ZERO[1:], alpha)

    def p_values(self, heaviest: Floats) -> tuple[list[float], list[float]]:
        """Return the p-values of calibration, and those of no surplus of positives at low probabilities.

        Each zone's positives are held against the binomial with the zone's mean probability, whose tails are
        the wider (Hoeffding, 1956), with Bonferroni's correction. Unequal weights count as the heaviest.
        `heaviest` has each set's `heaviest_by_band`.
        """
        sums = self._between(_ZONE_EDGES)
        sums = np.where(self._by_score, sums[[0, 5, 6]], sums[1:4])
        zones = np.stack([sums[..., first:last].sum(axis=-1) for first, last in _ZONES], axis=-1)
        weights = np.stack([heaviest[:, first:last].max(axis=1) for first, last in _ZONES], axis=-1)
        size, found, claimed = zones / np.where(self._by_score, 1, weights) / self._together
        chance = np.clip(claimed / np.maximum(size, TINY), logistic.CLIP, 1 - logistic.CLIP)
        hits = np.array([found, size - found])
        tails = betainc(np.maximum(hits, 1e-9), np.maximum(hits[::-1], 0) + 1, np.array([chance, 1 - chance]))
        tails[hits < 1e-6] = 1
        # Zones that differ only in empty bands are one test.
        bands = (sums[0] > 0) << np.arange(sums.shape[-1])
        held = np.array([bands[:, first:last].sum(axis=1) for first, last in _ZONES]).T
        distinct = [len(set(zone_bands) - {0}) for zone_bands in held.tolist()]
        return np.minimum(tails.min(axis=(0, 2)) * 2 * distinct, 1).tolist(), tails[0, :, 1].tolist()
