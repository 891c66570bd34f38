"""The sampling frame: a category's strata before a sample is drawn, for advice and allocation only.

A requirement is taken as linear in the labels: its lead over the limit is a sum over the items, to which a
stratum's negatives add one amount and its positives another. The difference between the two is the stratum's
cost.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeAlias, TypeGuard

import numpy as np

from fhat.stats.intervals.checkpoints import TYPICAL_SHARE, next_checkpoint
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.ranking import RankStatistic
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.belief import Belief
from fhat.stats.planning.kinds import MOST_KINDS, Kinds
from fhat.stats.planning.rank_slopes import Slopes
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Floats, Ints, Slice, opposite

_ANYTIME_SHARE = 0.3
"""A queue's bound on a batch is about a fixed sample's at this share of the error rate."""
_DRAINED = 30.0
"""After this many mean waiting times, all but exp(−30) of a stratum has come up in a queue."""
_TIME_STEP = 0.25
"""The step in the logarithm of the time, which is finer than a forecast can tell apart."""
_MOST_TIMES = 80
"""Times grow by about a quarter a step, or faster where that would take more steps than this."""


def is_exactly_linear(statistic: AnyStatistic) -> TypeGuard[Statistic]:
    """Tell whether the statistic is one ratio, which is linear around its limit.

    Any other statistic is taken as linear around its believed value.
    """
    return isinstance(statistic, Statistic) and statistic.is_ratio and not statistic.paired


def slopes_of(requirement: Requirement, counts: Floats) -> Floats:
    """Return what one more item in each of these counts adds to the lead of a requirement on them."""
    statistic = requirement.statistic
    assert isinstance(statistic, Statistic)
    if not is_exactly_linear(statistic):
        return requirement.sign * statistic.gradient(counts)
    denominator = max(float(statistic.weights[1] @ counts), 1.0)
    return requirement.sign * statistic.margin(requirement.limit) / denominator


@dataclass(frozen=True)
class Domain:
    """A slice, as parts of the strata of the whole."""

    strata: Ints
    """The strata that have any of the slice's items."""
    shares: Floats
    """The slice's share of each of those strata's items."""
    belief: Belief
    ranks: Callable[[RankStatistic], Slopes]
    cluster_size: float
    large_cluster: float


Domains: TypeAlias = Callable[[Slice], Domain | None]
"""A function from a slice to its domain, or to None if the category has no items in it."""


@dataclass(frozen=True)
class Frame:
    """Strata, what is believed of them, and how they will be judged."""

    sizes: Floats
    group: Ints
    """Each stratum's group: the model's decision, with the baseline's if there is one."""
    chances: Floats
    alpha: float
    future: bool
    anytime: bool
    guesses: Floats | None = None
    """The shares of positives that a queue bets on, where they may differ from the truth."""
    ranks: Callable[[RankStatistic], Slopes] | None = None
    """What is believed of the ranking."""
    lacks_a_bet: bool = False
    """One of the metrics cannot be bet on, so a queue's bounds on it move only at checkpoints."""
    cluster_size: float = 1.0
    large_cluster: float = 1.0
    """The items of the largest cluster, all of which the gate takes to be wrong in the unseen unit."""
    design_effect: float = 1.0
    """The factor on the batch's own variance that its clusters bring."""
    copies: Floats | float = 1.0
    """The like strata that each stands for."""

    @cached_property
    def items(self) -> Floats:
        """The items of each stratum, with those of its copies."""
        return self.sizes * self.copies

    def condensed(self, rates: Floats) -> tuple["Frame", Callable[[Floats], Floats]]:
        """Return the frame with like strata as copies of one, and a function that merges values likewise."""
        if len(self.sizes) <= MOST_KINDS:
            return self, lambda values: values
        kinds = Kinds.of(self.group, self.sizes, self.chances, rates)
        ranks = self.ranks

        def slopes(statistic: RankStatistic) -> Slopes:
            assert ranks is not None
            own = ranks(statistic)
            return Slopes(own.value, kinds.mean(own.negative), kinds.mean(own.positive))

        found = replace(
            self,
            sizes=kinds.items / kinds.copies,
            copies=kinds.copies,
            group=self.group[kinds.order[kinds.starts]],
            chances=kinds.mean(self.chances),
            guesses=None if self.guesses is None else kinds.mean(self.guesses),
            ranks=cache(slopes),
        )
        return found, kinds.mean

    @property
    def has_checkpoints(self) -> bool:
        """Whether the bounds move only at round lengths."""
        return self.anytime and (self.future or self.lacks_a_bet)

    def within(self, domain: "Domain") -> "Frame":
        """Return the frame of a slice's part of each stratum."""
        at, guesses = domain.strata, self.guesses
        return replace(
            self,
            sizes=self.sizes[at] * domain.shares,
            group=self.group[at],
            chances=self.chances[at],
            guesses=None if guesses is None else guesses[at],
            ranks=domain.ranks,
            cluster_size=domain.cluster_size,
            large_cluster=domain.large_cluster,
            design_effect=1
            + (self.design_effect - 1) * (domain.cluster_size - 1) / max(self.cluster_size - 1, TINY),
        )

    def counts(self, paired: bool) -> Floats:
        """Return the confusion counts that are believed."""
        group, groups = (self.group, 4) if paired else (self.group % 2, 2)
        sizes, positives = (
            np.bincount(group, per_stratum, groups) for per_stratum in (self.items, self.items * self.chances)
        )
        return counts_of(sizes.astype(np.float64), positives.astype(np.float64))

    def value(self, statistic: AnyStatistic) -> float | None:
        """Return the statistic's believed value, or None where it is undefined."""
        if isinstance(statistic, Statistic):
            return statistic.value(self.counts(statistic.paired))
        assert self.ranks is not None
        return self.ranks(statistic).value

    def _slopes(self, requirement: Requirement) -> tuple[Floats, Ints]:
        """Return what a negative and a positive add to the lead, by kind of item; and each stratum's kind."""
        statistic = requirement.statistic
        positives = max(float(self.items @ self.chances), 1.0)
        by_weight = np.array([0, requirement.sign * requirement.above_mean / positives])
        if not isinstance(statistic, Statistic):
            assert self.ranks is not None
            found = self.ranks(statistic)
            slopes = np.column_stack([found.negative, found.positive]) / self.items.sum()
            return requirement.sign * slopes + by_weight, np.arange(len(slopes))
        slopes = slopes_of(requirement, self.counts(statistic.paired))
        return slopes.reshape(-1, 2) + by_weight, self.group if statistic.paired else self.group % 2

    def linear(self, requirement: Requirement) -> tuple[float, Floats, Floats]:
        """Return the believed lead over the limit, and what each stratum's negatives and positives add."""
        slopes, rows = self._slopes(requirement)
        negative, positive = slopes[rows].T
        value = self.value(requirement.statistic)
        worst = 0.0 if requirement.statistic.paired else requirement.statistic.end(opposite(requirement.sign))
        return requirement.lead(worst if value is None else value), negative, positive

    def unseen(self, requirement: Requirement) -> Floats:
        """Return the least that a new unit of any kind could add to the lead, and to its negative."""
        added, _ = self._slopes(requirement)
        return self.large_cluster * np.minimum([added.min(), -added.max()], 0)

    def fractions(self, rates: Floats, times: Floats) -> Floats:
        """Return the share of each stratum that is labelled by each time."""
        exposure = times[:, None] * rates[..., None, :]
        return np.asarray(-np.expm1(-exposure) if self.anytime else np.minimum(exposure, 1))

    def times(self, rates: Floats, slowest: float) -> Floats:
        """Return rising times, from about one label until a stratum of the rate `slowest` is all labelled."""
        first = 1 / float((rates @ self.items).max())
        last = (_DRAINED if self.anytime else 1) / slowest
        count = min(int(np.log(last / first) / _TIME_STEP) + 2, _MOST_TIMES)
        return np.asarray(first * (last / first) ** (np.arange(count) / (count - 1)))

    def times_after(self, rates: Floats, lengths: Ints) -> Floats:
        """Return the time by which each number of labels is drawn."""
        own, mean = self.condensed(rates)
        times = own.times(mean(rates), float(rates.min()))
        spent = own.fractions(mean(rates), times) @ own.items
        return np.asarray(np.exp(np.interp(lengths, spent, np.log(times))))

    @property
    def deviations(self) -> Floats:
        """The standard deviation of a label in each stratum."""
        return np.sqrt(self.chances * (1 - self.chances))

    @property
    def share(self) -> float:
        """About the share of the error rate at which a fixed sample's bounds would lie as far out."""
        return 1.0 if not self.anytime else TYPICAL_SHARE if self.has_checkpoints else _ANYTIME_SHARE

    def usable(self, labels: int) -> int:
        """Return the fewest labels from that many on at which the bounds move, but at most all the items."""
        items = int(self.sizes.sum())
        return next_checkpoint(labels, items) if self.has_checkpoints else min(labels, items)
