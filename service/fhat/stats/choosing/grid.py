"""The thresholds and bands that are tried, and the paths through them.

All of it follows from the scores alone, so poor scores cost power and never validity.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fhat.stats.choosing.paths import Path
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.logistic import expit
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE, REVIEW_RATE
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Bools, Floats, Ints

_GROWTH = 1.03
"""Of the flagged items from one threshold to the next. Half a step of recall is lost on average."""
_GROWTH_FROM_BELOW = 1.25
"""The same for the unflagged items, where those are few."""
_FINE_GROWTH = 1.001
"""The same for the thresholds that are only looked at, before a model is failed."""
_FEWEST = 5
"""No bound passes on fewer items."""
_STARTS = {1.0: 0.76, 0.5: 0.12, 1.8: 0.12}
"""Where paths start, as multiples of the flagged items at which the scores promise the surest pass, each with
its share. One start was best on real tables, and the others are for scores that are far off."""
_UNGUIDED_GROWTH = 3
"""Between the starts for margins, which promise nothing."""
_UNGUIDED_LABELS = 20
"""Flagged labels at the first of those starts. A precision of 0.8 takes about so many."""
_UPPER_ENDS = 16
"""Of the bands that are tried. Each takes a share of the error rate, and more than these gained nothing."""
_FURTHER_ENDS = 4
"""Upper ends beyond those, for scores that promise far too few positives."""
_SURE = 3
"""Standard errors by which a start keeps under a maximum on the share that goes to review."""


def _short(thresholds: Floats) -> Floats:
    """Return each of the rising thresholds, lowered to the fewest digits that keep it well above the last."""
    gaps = np.diff(thresholds, prepend=thresholds[0] - np.diff(thresholds).min(initial=1))
    found = []
    for threshold, gap in zip(thresholds.tolist(), gaps.tolist(), strict=True):
        digits = math.ceil(-math.log10(min(max(gap / 2, TINY), 0.5)))
        near = round(threshold, digits)
        found.append(near if near <= threshold else round(near - 10.0**-digits, digits))
    return np.asarray(np.unique(np.minimum(found, thresholds)) + 0.0)


def _for_any_precision(thresholds: Floats, ranked: Ranked) -> Floats:
    """Return the thresholds, moved where a gate would flag other items at them.

    A gate rounds its threshold as its scores are rounded, which must not take it down to the score below.
    """
    ranks = ranked.below(thresholds)
    below = ranked.at(np.maximum(ranks - 1, 0))
    above = ranked.at(ranks)
    with np.errstate(over="ignore"):
        is_moved = (thresholds.astype(np.float32) == below) | (thresholds.astype(np.float16) == below)
    found = thresholds.copy()
    for at in np.flatnonzero(is_moved & (ranks > 0)):
        found[at] = _short(np.array([(below[at] + above[at]) / 2, above[at]]))[-1]
    return np.unique(found)


def _steps(growth: float, size: float) -> Floats:
    return np.asarray(np.floor(_FEWEST * growth ** np.arange(math.log(max(size / _FEWEST, 1), growth))))


def _ranked(category: Category) -> Ranked:
    plain = category.unweighted
    return Ranked(np.sort(plain.scores), rising=True) if plain.counts is None else plain.ranked


def thresholds_of(category: Category) -> Floats:
    """Return rising thresholds, of which the first flags every item."""
    ranked = _ranked(category)
    size = ranked.size
    unflagged = np.concatenate([[0], _steps(_GROWTH_FROM_BELOW, size / 8), size - _steps(_GROWTH, size)])
    thresholds = _for_any_precision(_short(np.unique(ranked.at(unflagged))), ranked)
    if category.scale == "probability":
        thresholds[0] = 0  # Then it also flags the lower scores of the future.
    return thresholds


def sureness(requirements: Sequence[Requirement], counts: Floats) -> Floats:
    """Return the least lead over these limits in standard errors, for the labels in each row of counts.

    It is the normal approximation of the one bound, with its one unseen unit of the worst kind.
    """
    found = np.full(len(counts), np.inf)
    for asked in requirements:
        statistic = asked.statistic
        if not isinstance(statistic, Statistic) or statistic.paired or statistic.metric == REVIEW_RATE:
            continue
        if statistic.is_ratio:
            values = asked.sign * statistic.margin(asked.limit)
            lead = counts @ values
        else:
            values = statistic.gradient(counts)
            lead = asked.sign * (statistic.of(counts.T) - asked.limit)
        worst = np.minimum(values.min(axis=-1), 0)
        found = np.minimum(
            found, (lead + worst) / np.sqrt((counts * values**2).sum(axis=1) + worst**2 + TINY)
        )
    return found


def most_in_review(requirements: Sequence[Requirement]) -> float:
    """Return the largest share of the items that these limits let go to people."""
    return min((own.limit for own in requirements if own.statistic.metric == REVIEW_RATE), default=1.0)


@dataclass(frozen=True, eq=False)
class Grid:
    """Settings, each of which flags from one threshold up and rejects under another, or under the same."""

    category: Category
    thresholds: Floats
    low: Ints
    high: Ints
    """Each setting's two places among the `thresholds`."""

    @staticmethod
    def of_thresholds(category: Category) -> "Grid":
        """Return the settings without a band, whose numbers are the thresholds' places."""
        thresholds = thresholds_of(category)
        return Grid(category, thresholds, np.arange(len(thresholds)), np.arange(len(thresholds)))

    @staticmethod
    def of_bands(category: Category) -> "Grid":
        """Return every band under each of a few upper ends, most of which flag no more than are positive."""
        plain = Grid.of_thresholds(category)
        flagged, positives = plain.flagged, plain.promised[0, 1::2].sum()
        most = flagged[0] if category.probabilities is None else min(1.15 * positives, flagged[0])
        wanted = most * (np.arange(1, _UPPER_ENDS + 1) / _UPPER_ENDS) ** (2 if most == flagged[0] else 0.7)
        wanted = np.append(wanted, np.geomspace(max(most, 1), flagged[0], _FURTHER_ENDS + 2)[1:-1])
        ends = np.unique(np.abs(flagged[:, None] - wanted).argmin(axis=0))
        low, high = np.array([(low, high) for high in ends.tolist() for low in range(high + 1)]).T
        return Grid(category, plain.thresholds, low, high)

    @property
    def has_bands(self) -> bool:
        """Whether its settings send any items to people."""
        return bool((self.low < self.high).any())

    def finer(self) -> "Grid":
        """Return the settings between these too: every band between two thresholds, or many more
        thresholds."""
        if self.has_bands:
            return Grid(self.category, self.thresholds, *np.triu_indices(len(self.thresholds)))
        ranked = _ranked(self.category)
        thresholds = np.unique(ranked.at(ranked.size - _steps(_FINE_GROWTH, ranked.size)))
        thresholds = np.union1d(thresholds, self.thresholds)
        return Grid(self.category, thresholds, np.arange(len(thresholds)), np.arange(len(thresholds)))

    def band(self, setting: int) -> tuple[float, float]:
        """Return the setting's two thresholds."""
        return float(self.thresholds[self.low[setting]]), float(self.thresholds[self.high[setting]])

    @cached_property
    def _places(self) -> Ints:
        return self.thresholds.searchsorted(self.category.scores, "right")

    def _under(self, values: Floats | None = None) -> Floats:
        """Return the items under each threshold and then all of them, or the sums of their `values`."""
        return self.category.tally(self._places, len(self.thresholds) + 1, values).cumsum()

    @cached_property
    def _items(self) -> Floats:
        return self._under()

    @property
    def flagged(self) -> Floats:
        """The items that each setting flags."""
        return np.asarray(self._items[-1] - self._items[self.high])

    @property
    def review_rates(self) -> Floats:
        """The share of the items that each setting sends to people."""
        return np.asarray((self._items[self.high] - self._items[self.low]) / self._items[-1])

    def counts(self, chances: Floats) -> Floats:
        """Return a row of counts for each setting, if each item is positive with its chance."""
        sizes, positives = (
            np.array([under[self.low], under[-1] - under[self.high]])
            for under in (self._items, self._under(chances))
        )
        return np.maximum(counts_of(sizes, positives).T, 0)

    @property
    def claimed(self) -> Floats:
        """Each item's chance by its score. Margins are taken as log odds, for want of anything better."""
        probabilities = self.category.probabilities
        return expit(self.category.scores) if probabilities is None else probabilities

    @cached_property
    def promised(self) -> Floats:
        """The counts by those chances."""
        return self.counts(self.claimed)

    def expected(self, chances: Floats | None) -> Floats:
        """Return the counts by these chances or, without any, those that the scores promise."""
        return self.promised if chances is None else self.counts(chances)

    def unpaired(self, requirements: Sequence[Requirement], chances: Floats | None) -> list[Requirement]:
        """Return the requirements, with each drop as a limit beside the baseline's value by those chances."""
        category, found = self.category, []
        for asked in requirements:
            statistic = asked.statistic
            if isinstance(statistic, Statistic) and statistic.paired and category.baseline is not None:
                sides = category.baseline.astype(np.int64)
                plain = Statistic(statistic.metric)
                positives = category.tally(sides, 2, self.claimed if chances is None else chances)
                value = plain.value(counts_of(category.tally(sides, 2), positives)) or 0.0
                asked = replace(asked, statistic=plain, limit=value + asked.limit)
            found.append(asked)
        return found

    def may_start(self, requirements: Sequence[Requirement]) -> Bools:
        """Tell for each setting whether it surely meets any maximum on the share that goes to review."""
        return np.asarray(self.review_rates <= self.surely_under(most_in_review(requirements)))

    def surely_under(self, share: float) -> float:
        """Return a share of these items whose upper bound lies under that one, at any error rate in use."""
        error = math.sqrt(share * (1 - share) * self.category.unit_size / self._items[-1])
        return max(share - _SURE * error, 0)

    def surest(self, requirements: Sequence[Requirement], labels: float) -> Floats:
        """Return how sure a pass the scores promise for each setting. Without such limits, their F1."""
        found = sureness(self.unpaired(requirements, None), self.promised * labels / self._items[-1])
        return found if np.isfinite(found).all() else HEADLINE["f1"].of(self.promised.T)

    def _starts(self, requirements: Sequence[Requirement], labels: float) -> list[tuple[int, float]]:
        flagged = self.flagged
        if self.category.probabilities is None:
            first = min(_UNGUIDED_LABELS * flagged[0] / max(labels, 1), flagged[0])
            sizes = first * _UNGUIDED_GROWTH ** np.arange(math.log(flagged[0] / first, _UNGUIDED_GROWTH) + 1)
            shares = dict.fromkeys(sizes.tolist(), 1 / len(sizes))
        else:
            best = flagged[self.surest(requirements, labels).argmax()]
            shares = {best * factor: share for factor, share in _STARTS.items()}
        return [(int(np.abs(flagged - size).argmin()), share) for size, share in shares.items()]

    def threshold_paths(
        self, requirements: Sequence[Requirement], ways: Sequence[int], labels: float
    ) -> list[Path]:
        """Return paths from a few starts in each of the `ways`: 1 to higher thresholds, and −1 to lower."""
        return [
            Path(share / len(ways), self.path_from(start, way))
            for start, share in self._starts(requirements, labels)
            for way in ways
        ]

    def path_from(self, setting: int, way: int) -> range:
        """Return the settings from this one on. Among bands, those narrow it and keep its upper end."""
        if self.has_bands:
            return range(setting, setting + int(self.high[setting] - self.low[setting]) + 1)
        return range(setting, len(self.thresholds) if way > 0 else -1, way)

    def band_paths(self, requirements: Sequence[Requirement], labels: float) -> list[Path]:
        """Return paths that narrow each upper end's band, from its surest and from one twice as far down."""
        surest = np.where(self.may_start(requirements), self.surest(requirements, labels), -np.inf)
        rejected, starts = self._items[self.low], []
        for high in np.unique(self.high):
            line = np.flatnonzero(self.high == high)
            allowed = line[surest[line] > -np.inf]
            best = allowed[surest[allowed].argmax()]
            wider = allowed[np.abs(rejected[allowed] - rejected[best] / 2).argmin()]
            starts += [range(start, line[-1] + 1) for start in (best, wider)]
        return [Path(1 / len(starts), settings) for settings in starts]


def ways_for(objective: Statistic, sign: int) -> list[int]:
    """Return the ways in which a threshold may have to move to raise the objective, times its `sign`."""
    # The same items at three rising thresholds, of which the middle one is the best at telling them apart.
    values = sign * objective.of(np.array([[1, 0, 99, 100], [95, 5, 5, 95], [100, 99, 0, 1]], np.float64).T)
    steps = np.diff(values)
    return [1] if (steps > 0).all() else [-1] if (steps < 0).all() else [-1, 1]
