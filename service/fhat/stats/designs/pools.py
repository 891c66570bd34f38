"""From labels that speak for other items to units, by the augmented inverse-probability estimator.

A pool is a set of items of one group whose labels speak for each other. Let c be an item's own counts, m the
mean of its pool's, and a the number of unlabelled items that a label stands for. The counts' estimate is

    Σ (c + a·(c − m)) over the labelled items  +  Σ m over the others

(Robins, Rotnitzky and Zhao, 1994; Särndal, Swensson and Wretman, 1992, section 6.3).

- For the future, each item is a unit with its term of that sum.
- A batch's items are given, so only the labels vary. Each is a unit √(a·(a + 1))·(c − m), which gives the
  variance of sampling without replacement, and the estimate is the constant.

Residuals around an estimated mean are too small, so each is divided by a power of 1 − h, for its label's
share h of the pool (MacKinnon and White, 1985). A pool without a label is unknown.

Those units are linear in the errors, so a few labels could hide more of them than there are items. Each label
therefore also carries the items that it stands for, at its group's mean, as a surplus. That moves neither the
estimate nor its variance, and makes the group's rates a ratio. For a single pool it is Clopper and Pearson's.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fhat.stats.intervals.evidence import Formula, Look
from fhat.stats.intervals.exact import Binomial, Hypergeometric
from fhat.stats.intervals.units import COLUMNS, SURPLUS, Units, by_group
from fhat.stats.types import SKIP, TINY, Bools, Floats, Ints

IGNORED = SKIP + 1
"""The outcome of a label that says that its item counts for nothing."""

_COUNTS = np.diag([1.0, 1, 1, 0])
"""An item's own counts c, by its outcome, in the columns of a group."""
_BINS_PER_DOUBLING = 16
"""Weights within 4% of each other are merged at their mean, which loses 0.02% of their variance."""
_INFLATION = 0.8
"""The power of 1 − h that a residual is divided by. A half makes the variance unbiased, but leaves too little
of a rare error's skew: 12 strata of 5 labels then missed 1.06% of the time at 1%. One would
keep all the skew, and widen the bounds on pools of a few labels by a tenth."""
_MOST_LEVERAGE = 0.9
"""A label that is nearly all of its pool has next to no residual, which must not be divided by next to 0."""


def _numbered(keys: Ints) -> Ints:
    """Return each key's position among the different keys. Counting is far quicker than sorting a million."""
    if keys.max(initial=0) > len(keys):
        return np.unique(keys, return_inverse=True)[1]
    return np.asarray((np.cumsum(np.bincount(keys) > 0) - 1)[keys])


def weight_bins(weights: Floats) -> Ints:
    """Return a number for each weight that is the same for those that may be merged."""
    return np.asarray(np.rint(_BINS_PER_DOUBLING * np.log2(np.abs(weights) + TINY)).astype(np.int64))


def inflation(leverage: Floats) -> Floats:
    """Return the factor on the residual of a label that is this share h of its pool."""
    return np.asarray((1 - np.minimum(leverage, _MOST_LEVERAGE)) ** -_INFLATION)


def hidden_weight(others: Floats) -> Floats:
    """Return what a batch's unseen unit weighs, where a label stands for a others.

    With a chance π of a label each, k errors all stay unseen with the chance (1 − π)ᵏ. So where the unit's
    mass is Exp(1), it weighs −1/log(1 − π), and π is 1/(a + 1).
    """
    return np.asarray(1 / np.log1p(1 / np.maximum(others, TINY)))


@dataclass(frozen=True)
class LabelKinds:
    """Labels, with an entry for each kind of them."""

    pool: Ints
    outcome: Ints
    copies: Floats
    others: Floats
    """The unlabelled items that each stands for by the design. They are scaled to add up in each pool."""
    weight: Floats
    """How much each one's item counts. Weights other than 1 go only with a pool that is wholly labelled."""
    leverage: Floats
    """The least share h of its pool that each is taken to be."""

    @staticmethod
    def of(pool: Ints, outcome: Ints, copies: Floats, others: Floats) -> "LabelKinds":
        """Return labels whose items count alike and were drawn one by one."""
        return LabelKinds(pool, outcome, copies, others, np.ones(len(pool)), np.zeros(len(pool)))

    def merged(self) -> tuple["LabelKinds", Ints]:
        """Return the kinds with nearly like ones merged, and the new position of each of these."""
        key = self.pool * len(_COUNTS) + self.outcome
        for column in (self.others, self.weight):
            if len(column) and column.min() < column.max():
                bins = weight_bins(column)
                key = key * (np.ptp(bins) + 1) + (bins - bins.min())
        place = _numbered(key)
        first = np.zeros(place.max(initial=-1) + 1, np.int64)
        first[place] = np.arange(len(place))
        copies = np.bincount(place, self.copies).astype(np.float64)
        columns = (self.others, self.weight, self.leverage)
        means = (np.bincount(place, self.copies * column) / copies for column in columns)
        return LabelKinds(self.pool[first], self.outcome[first], copies, *means), place


@dataclass(frozen=True)
class Pools:
    """A sample as pools and their labels. The arrays have an entry for each pool."""

    groups: int
    """The number of groups: two, or four beside a baseline."""
    group: Ints
    unlabelled: Floats
    heaviest: Floats
    """The most `others` that any of a pool's items would stand for, had it been drawn."""
    is_simple: Bools
    """Whether a pool's labels are a simple random sample of it."""
    labels: LabelKinds
    are_own: bool = True
    """The labels are of the batch's own items. A reference's are not, so they make nothing certain."""
    are_inflated: bool = True
    """The residuals are inflated. A reference's need not be: its pool is all of a group, so its labels carry
    the mean again."""

    def _by_pool(self, per_label: Floats) -> Floats:
        """Return the sum of a number over each pool's labels, by outcome."""
        place = self.labels.pool * len(_COUNTS) + self.labels.outcome
        labels = self.labels
        sums = np.bincount(place, labels.copies * per_label, len(self.group) * len(_COUNTS))
        return sums.reshape(-1, len(_COUNTS)).astype(np.float64)

    def _vectors(self, group: Ints, counts: Floats) -> Floats:
        """Return vectors that have these counts in the columns of their group."""
        vectors = np.zeros((len(group), self.groups, COLUMNS))
        vectors[np.arange(len(group)), group] = counts
        return vectors.reshape(len(group), self.groups * COLUMNS)

    def _total(self, counts: Floats) -> Floats:
        """Return the sum of the pools' counts as one vector."""
        return np.asarray(self._vectors(self.group, counts).sum(axis=0))

    @cached_property
    def _spoken_for(self) -> Floats:
        """The unlabelled items that each pool's labels stand for by the design, by outcome."""
        return self._by_pool(self.labels.others)

    @cached_property
    def _is_random(self) -> Bools:
        """For each pool, whether labels speak for any of its items that have none."""
        return np.asarray((self._spoken_for.sum(axis=1) > 0) & (self.unlabelled > 0))

    @cached_property
    def _scale(self) -> Floats:
        """The factor on `others` with which a pool's labels stand for just its items (Hájek, 1971)."""
        total = self._spoken_for.sum(axis=1)
        return np.asarray(np.divide(self.unlabelled, total, np.zeros(len(total)), where=self._is_random))

    @cached_property
    def _means(self) -> Floats:
        """Each pool's mean counts per item, m."""
        shares = self._spoken_for / np.maximum(self._spoken_for.sum(axis=1, keepdims=True), TINY)
        return np.asarray(np.where(self._is_random[:, None], shares @ _COUNTS, _COUNTS[SKIP]))

    @cached_property
    def _seen(self) -> Floats:
        """Each pool's labels by outcome, without the ignored."""
        return np.asarray(self._by_pool(self.labels.weight) @ _COUNTS)

    def _estimate(self, future: bool) -> Floats:
        return self._total(self._seen * (future or self.are_own) + self.unlabelled[:, None] * self._means)

    def _carried(self, estimate: Floats) -> Floats:
        """Return for each pool the counts of one item at its group's mean, with as much surplus."""
        by_outcome = by_group(estimate)
        means = by_outcome / np.maximum(by_outcome.sum(axis=1, keepdims=True), TINY)
        means[:, SURPLUS] = means.sum(axis=1)
        return np.asarray(means[self.group])

    def _residuals(self) -> tuple[Floats, Floats]:
        """Return each kind of label's a, and its inflated residual c − m."""
        labels = self.labels
        others = labels.others * self._scale[labels.pool]
        shares = self.are_inflated * others / np.maximum(self.unlabelled[labels.pool], TINY)
        leverage = np.maximum(shares, labels.leverage)
        residuals = _COUNTS[labels.outcome] - self._means[labels.pool]
        return others, residuals * inflation(leverage)[:, None]

    def _unseen(self, weights: Floats, carried: Floats) -> Floats:
        """Return what a further negative and a further positive would add for others, in each random pool."""
        pools = np.flatnonzero(self._is_random).repeat(2)
        residuals = _COUNTS[np.arange(len(pools)) % 2] - self._means[pools]
        return self._vectors(self.group[pools], weights[pools, None] * (residuals + carried[pools]))

    def _kinds(self, of_labels: Floats, of_others: Floats, estimate: Floats) -> Units:
        """Return units with these counts, whose constant makes up the estimate."""
        group = np.append(self.group[self.labels.pool], self.group)
        vectors = self._vectors(group, np.vstack([of_labels, of_others]))
        copies = np.append(self.labels.copies, self.unlabelled)
        nothing = np.zeros((1, len(estimate)))
        return Units(vectors, copies, nothing, estimate - copies @ vectors, nothing, nothing[0])

    def _of_future(self, largest: Floats, together: float) -> Units:
        labels = self.labels
        others, residuals = self._residuals()
        estimate = self._estimate(future=True)
        carried = self._carried(estimate)
        own = labels.weight[:, None] * _COUNTS[labels.outcome]
        of_labels = own + others[:, None] * (residuals + carried[labels.pool])
        units = self._kinds(of_labels, self._means - self._is_random[:, None] * carried, estimate)
        # Any group may get an item, even one that has none here.
        groups = np.append(self.group[self._is_random], np.arange(self.groups)).repeat(2)
        possible = self._vectors(groups, (largest[:, None] * _COUNTS[:2])[np.arange(len(groups)) % 2])
        possible[: -2 * self.groups] += self._unseen(self.heaviest * self._scale * together, carried)
        return replace(units, possible=possible)

    def _of_batch(self, together: float) -> Units:
        others, residuals = self._residuals()
        estimate = self._estimate(future=False)
        carried = self._carried(estimate)
        of_labels = np.sqrt(others * (others + 1))[:, None] * (residuals + carried[self.labels.pool])
        units = self._kinds(of_labels, np.zeros(self._means.shape), estimate)
        hidden = hidden_weight(self.heaviest * self._scale)
        groups = np.unique(self.group[self._is_random]).repeat(2)
        turns = (_COUNTS[:2] - _COUNTS[1::-1])[np.arange(len(groups)) % 2]
        return replace(
            units,
            possible=np.vstack([self._unseen(hidden * together, carried), units.possible]),
            half_steps=np.vstack([self._vectors(groups, turns * together / 2), units.half_steps]),
            certain=self._total(self._seen * self.are_own + self.unlabelled[:, None] * _COUNTS[SKIP]),
        )

    def units(self, future: bool, largest: Floats | None = None, together: float = 1.0) -> Units:
        """Return a kind of unit for each kind of label, and then one for each pool's unlabelled items.

        `largest` is what the largest unit weighs, by its label. `together` is the number of labels that the
        largest unit brings, where they were drawn by cluster.
        """
        largest = np.ones(2) if largest is None else largest
        return self._of_future(largest, together) if future else self._of_batch(together)

    def _binomials(self) -> list[Formula]:
        """Return the exact formulas for the future.

        The labels are a random sample of it in a whole set, and in a group that is one pool.
        """
        seen = by_group(self._total(self._seen))[:, :SURPLUS]
        if not self.unlabelled.any():
            return [Binomial(seen)]
        is_used = self._seen.any(axis=1) | (self.unlabelled > 0)
        found: list[Formula] = []
        for group in range(self.groups):
            in_group = is_used & (self.group == group)
            if not self.unlabelled[in_group].any() or (
                in_group.sum() == 1 and (self.is_simple & self._is_random)[in_group]
            ):
                found.append(Binomial(seen, [count for count in range(4) if count // 2 != group]))
        return found

    def _hypergeometrics(self, certain: Floats) -> list[Formula]:
        random = np.flatnonzero(self._is_random).tolist()
        groups = self.group[random].tolist()
        found = list[Formula]()
        for pool, group in zip(random, groups, strict=True):
            if groups.count(group) == 1 and self.is_simple[pool] and self.are_own:
                sample = (self._seen[pool, :SURPLUS], self.unlabelled[pool])
                found.append(Hypergeometric(certain, group, *sample, others={*groups} - {group}))
        return found

    def look(self, future: bool) -> Look:
        """Return the units of single items that count alike, with the exact formulas that hold for them."""
        units = self.units(future)
        look = Look(units, open_groups=frozenset(self.group[self.unlabelled > 0].tolist()))
        if self.groups > 2:
            return look
        certain = by_group(units.certain)[:, :SURPLUS]
        return replace(look, formulas=self._binomials() if future else self._hypergeometrics(certain))
