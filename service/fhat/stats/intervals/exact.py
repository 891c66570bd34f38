"""Bounds in closed form. `side` is -1 for a lower bound and 1 for an upper; `alpha` is its error rate.

`scipy.stats` has some of these distributions, but importing it would double the command's start-up time.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import betainccinv, betaincinv

from fhat.stats.metrics.statistic import Statistic
from fhat.stats.types import SIDES, SKIP, Floats, Side

_NEXT_TO_NONE = 1e-3
"""A count that is taken as 0. SciPy's beta quantiles underflow at smaller shapes."""
_EXACT_UP_TO = 1e5
"""The number of rarer outcomes up to which a hypergeometric bound is quick to sum term by term."""


def clopper_pearson(successes: float, failures: float, alpha: float, side: int) -> float:
    """Return Clopper and Pearson's (1934) exact bound on the rate of successes. The counts may be fractions.

    With x successes in n, it is a quantile of Beta(x, n−x+1) below, and of Beta(x+1, n−x) above.
    """
    if side < 0:
        return float(betaincinv(successes, failures + 1, alpha)) if successes > _NEXT_TO_NONE else 0.0
    return float(betainccinv(successes + 1, failures, alpha)) if failures > _NEXT_TO_NONE else 1.0


def lower_rates(successes: Floats, failures: Floats, alpha: float) -> Floats:
    """Return the lower bounds of `clopper_pearson` for arrays of counts."""
    bounds = betaincinv(np.maximum(successes, _NEXT_TO_NONE), np.maximum(failures, 0) + 1, alpha)
    return np.where(successes > _NEXT_TO_NONE, bounds, 0.0)


@lru_cache(maxsize=256)
def _harmful_skips(statistic: Statistic, side: Side) -> Floats:
    """Return the matrix from items by group and outcome to counts, in which the unknown go towards `side`."""
    ways = enumerate(statistic.directions(side))
    counts = [(2 * group, 2 * group + 1, 2 * group + (1 in directions)) for group, directions in ways]
    return np.eye(2 * len(counts))[:, np.ravel(counts)]


class _Proportion:
    """A metric as a rising function of a binomial rate J.

    Less its least value, the numerator counts successes, and what it lacks of its most counts failures. With
    a the largest weight of a success and b that of a failure, the metric lies a share a·J / (a·J + b·(1−J))
    along its range. For F1, J is tp/(tp + fp + fn), and that share 2J/(1 + J).
    """

    def __init__(self, statistic: Statistic) -> None:
        (top, bottom), (self._least, self._most) = statistic.weights, statistic.range
        weights = np.array([top - self._least * bottom, self._most * bottom - top])
        self._a, self._b = weights.max(axis=1).tolist()
        trials = weights / [[self._a], [self._b]]
        self.trials = {side: trials @ _harmful_skips(statistic, side) for side in SIDES}
        """For each side, the successes and the failures that an item of each group and outcome adds."""
        self.counts = frozenset(np.flatnonzero(bottom).tolist())
        """The positions of the counts that the metric depends on."""
        self.is_exact = set(trials.ravel()) <= {0, 1}
        """No item counts as just part of a trial, which would overstate its variance."""

    def metric(self, rate: float) -> float:
        share = self._a * rate / (self._b + (self._a - self._b) * rate)
        return float(self._least + share * (self._most - self._least))


_proportion = lru_cache(maxsize=256)(_Proportion)


@dataclass(frozen=True, eq=False)
class Binomial:
    """Labels that are a simple random sample of a population, or of its items in some of the counts."""

    seen: Floats
    """The labels, shaped (group, outcome)."""
    outside: Sequence[int] = ()
    """The counts of which they are no such sample."""

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """Return Clopper and Pearson's bound, if the statistic is a function of one rate of these labels."""
        if statistic.paired or not statistic.is_ratio:
            return None
        proportion = _proportion(statistic)
        if not (proportion.is_exact and proportion.counts.isdisjoint(self.outside)):
            return None
        successes, failures = (proportion.trials[side] @ self.seen.ravel()).tolist()
        return proportion.metric(clopper_pearson(successes, failures, alpha, side))


@dataclass(frozen=True, eq=False)
class Hypergeometric:
    """A batch in which the only items that labels speak for, in one group, are one simple random sample."""

    certain: Floats
    """The batch's items, shaped (group, outcome), with all the unlabelled ones as unknown."""
    group: int
    seen: Floats
    """The sample's labels, by outcome."""
    unlabelled: float
    """The other items that they were drawn from."""
    others: Collection[int]
    """The other groups in which labels speak for unlabelled items."""

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """Return the exact bound, if this sample is the only one that bears on the statistic."""
        if statistic.paired or self.group not in statistic.groups or {*self.others} & {*statistic.groups}:
            return None
        outcome = int(1 in statistic.directions(side)[self.group])
        found = int(self.seen[outcome] + self.seen[SKIP])
        drawn = int(self.seen.sum())
        if min(found, drawn - found) > _EXACT_UP_TO:
            return None
        harmful = hypergeometric_bound(found, drawn, drawn + int(self.unlabelled), alpha) - found
        items = self.certain.copy()
        items[self.group, [1 - outcome, SKIP]] += (self.unlabelled - harmful) * np.array([1, -1])
        return Known(items).bound(statistic, alpha, side)


@dataclass(frozen=True, eq=False)
class Known:
    """A batch whose items were all drawn."""

    items: Floats
    """The batch's items, shaped (group, outcome)."""

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """Return the value at the skipped items' worst labels. A difference may turn between those."""
        if statistic.paired:
            return None
        value = statistic.value(_harmful_skips(statistic, side) @ self.items.ravel())
        if value is not None:
            return value
        # Other labels of the skipped items may give it a value, and any value.
        return statistic.end(side) if self.items[statistic.groups, SKIP].any() else statistic.if_undefined


def at_least(probabilities: Sequence[float], needed: int) -> float:
    """Return the chance that `needed` or more of these independent events happen: a Poisson-binomial tail."""
    missed = np.zeros(len(probabilities) - needed + 1)
    missed[0] = 1
    for chance in probabilities:
        missed = missed * chance + np.concatenate([[0], missed[:-1]]) * (1 - chance)
    return min(float(missed.sum()), 1.0)


def hypergeometric_cdf(found: int, drawn: int, marked: int, size: int) -> float:
    """Return the hypergeometric distribution function, from ratios of its terms, which suits any size.

    Terms further from the mean than 12 standard deviations and 30 items are lost in rounding.
    """
    share = marked / size
    reach = 12 * math.sqrt(drawn * share * (1 - share) * (1 - drawn / size)) + 30
    first = max(0, drawn - (size - marked), int(drawn * share - reach))
    last = min(drawn, marked, int(drawn * share + reach))
    if not first <= found < last:
        return float(found >= last)
    k = np.arange(first, last, dtype=np.float64)
    steps = np.log((marked - k) * (drawn - k) / ((k + 1) * (size - marked - drawn + k + 1)))
    logs = np.concatenate([[0.0], np.cumsum(steps)])
    terms = np.exp(logs - logs.max())
    return float(terms[: found - first + 1].sum() / terms.sum())


@lru_cache(maxsize=256)
def hypergeometric_bound(found: int, drawn: int, size: int, alpha: float) -> int:
    """Return the exact upper bound on the marked among `size` items, if `found` of `drawn` random ones were.

    It is the largest number at which so few would be found with a probability above `alpha`.
    """
    low, high = found, size - (drawn - found)
    while low < high:
        middle = (low + high + 1) // 2
        if hypergeometric_cdf(found, drawn, middle, size) > alpha:
            low = middle
        else:
            high = middle - 1
    return low
