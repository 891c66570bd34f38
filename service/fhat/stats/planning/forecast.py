"""Where a sample's bounds would lie, before it is drawn.

These are normal approximations, for advice and allocation only. A requirement is linear in the labels: its
lead over the limit is a sum over the items, to which a stratum's negatives add one amount and its
positives another. The difference between the two is the stratum's cost.

The variance is that of double sampling for stratification (Cochran, 1977, chapter 12). The allowances for
the imaginary label and for queues are heuristic, and `benchmarks/advice.py` measures the whole.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import TypeAlias, TypeGuard

import numpy as np
from scipy.special import ndtri

from fhat.stats.intervals.checkpoints import TYPICAL_SHARE, next_checkpoint
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.ranking import RankStatistic
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.belief import Belief
from fhat.stats.planning.kinds import MANY_STRATA, Kinds
from fhat.stats.planning.rank_slopes import Slopes
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Floats, Ints, Slice, opposite

_ANYTIME_SHARE = 0.3
"""A queue's bound on a batch is about a fixed sample's at this share of the error rate."""
_DRAINED = 30.0
"""After this many mean waiting times, all but exp(−30) of a stratum has come up in a queue."""
_TIME_STEP = 0.1
"""Finer than a forecast can tell apart."""
_MOST_TIMES = 200
"""Times grow by a tenth a step, or faster where that would take more steps than this."""


def is_exactly_linear(statistic: AnyStatistic) -> TypeGuard[Statistic]:
    """One ratio is, around its limit. Any other statistic is taken as linear around its believed value."""
    return isinstance(statistic, Statistic) and statistic.is_ratio and not statistic.paired


@dataclass(frozen=True)
class Domain:
    """A slice, as parts of the strata of the whole."""

    strata: Ints
    """Those that have any of its items."""
    shares: Floats
    """Its share of each one's items."""
    belief: Belief
    ranks: Callable[[RankStatistic], Slopes]
    cluster_size: float


Domains: TypeAlias = Callable[[Slice], Domain | None]
"""None for a slice in which the category has no items."""


@dataclass(frozen=True)
class Terms:
    """What sets a requirement's bounds, in the metric's unit.

    A first axis of two is passing, then failing.
    """

    lead: Floats
    """Of the batch's true value over the limit."""
    sampling_variance: Floats
    """Of the estimate around the batch's value."""
    batch_variance: Floats
    """Of the batch's value around the future's. It is 0 in scope `batch`."""
    imaginary: Floats
    """How far an imaginary label of mass 1 moves each bound."""
    skipped: Floats
    """How far the skipped items move each bound."""

    def distance(self, side: int, alpha: Floats | float) -> Floats:
        """From the estimate to the bound that passes (0) or that fails (1).

        The imaginary label's mass is Exp(1): its mean is 1, and its quantile lies log(1/α) − 1 beyond that.
        That excess and the normal's z·σ are independent, and are added in quadrature.
        """
        normal = ndtri(alpha) ** 2 * (self.sampling_variance + self.batch_variance)
        excess = self.imaginary[side] * (-np.log(alpha) - 1)
        return np.asarray(self.skipped[side] + self.imaginary[side] + np.sqrt(normal + excess**2))

    @staticmethod
    def pooled(parts: Sequence["Terms"], weights: Floats) -> "Terms":
        """Of a weighted mean of independent categories. One imaginary item may be wrong in all of them."""

        def summed(name: str) -> Floats:
            factors = weights**2 if name.endswith("variance") else weights
            return np.asarray(sum(w * getattr(part, name) for w, part in zip(factors, parts, strict=True)))

        return Terms(*(summed(field.name) for field in fields(Terms)))


@dataclass(frozen=True)
class Outlook:
    """Strata, what is believed of them, and how they will be judged."""

    sizes: Floats
    group: Ints
    """With the baseline's decision, if there is one."""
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
    design_effect: float = 1.0
    """The factor on the batch's own variance that its clusters bring."""
    copies: Floats | float = 1.0
    """The like strata that each stands for."""

    @cached_property
    def items(self) -> Floats:
        """Of each stratum, with its copies."""
        return self.sizes * self.copies

    def condensed(self, rates: Floats) -> tuple["Outlook", Callable[[Floats], Floats]]:
        """With like strata as copies of one, and what turns a value per stratum into one for each of
        those."""
        if len(self.sizes) <= MANY_STRATA:
            return self, lambda values: values
        kinds, ranks = Kinds.of(self.group, self.sizes, self.chances, rates), self.ranks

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
        """The bounds move only at round lengths."""
        return self.anytime and (self.future or self.lacks_a_bet)

    def within(self, domain: "Domain") -> "Outlook":
        """For a slice's part of each stratum."""
        at, guesses = domain.strata, self.guesses
        return replace(
            self,
            sizes=self.sizes[at] * domain.shares,
            group=self.group[at],
            chances=self.chances[at],
            guesses=None if guesses is None else guesses[at],
            ranks=domain.ranks,
            cluster_size=domain.cluster_size,
            design_effect=1
            + (self.design_effect - 1) * (domain.cluster_size - 1) / max(self.cluster_size - 1, TINY),
        )

    def counts(self, paired: bool) -> Floats:
        """The believed counts."""
        group, groups = (self.group, 4) if paired else (self.group % 2, 2)
        sizes, positives = (
            np.bincount(group, each, groups) for each in (self.items, self.items * self.chances)
        )
        return counts_of(sizes.astype(np.float64), positives.astype(np.float64))

    def value(self, statistic: AnyStatistic) -> float | None:
        """The believed value."""
        if isinstance(statistic, Statistic):
            return statistic.value(self.counts(statistic.paired))
        assert self.ranks is not None
        return self.ranks(statistic).value

    def _slopes(self, requirement: Requirement) -> tuple[Floats, Ints]:
        """What a negative and a positive add to the lead, by kind of item; and each stratum's kind."""
        statistic = requirement.statistic
        if not isinstance(statistic, Statistic):
            assert self.ranks is not None
            found = self.ranks(statistic)
            slopes = np.column_stack([found.negative, found.positive]) / self.items.sum()
            return requirement.sign * slopes, np.arange(len(slopes))
        counts = self.counts(statistic.paired)
        if is_exactly_linear(statistic):
            slopes = statistic.margin(requirement.limit) / max(float(statistic.weights[1] @ counts), 1.0)
        else:
            slopes = statistic.gradient(counts)
        return requirement.sign * slopes.reshape(-1, 2), self.group if statistic.paired else self.group % 2

    def linear(self, requirement: Requirement) -> tuple[float, Floats, Floats]:
        """The believed lead over the limit, and what each stratum's negatives and positives add to it."""
        slopes, rows = self._slopes(requirement)
        negative, positive = slopes[rows].T
        value = self.value(requirement.statistic)
        worst = 0.0 if requirement.statistic.paired else requirement.statistic.end(opposite(requirement.sign))
        return requirement.lead(worst if value is None else value), negative, positive

    def fractions(self, rates: Floats, times: Floats) -> Floats:
        """The share of each stratum that is labelled by each time."""
        exposure = times[:, None] * rates[..., None, :]
        return np.asarray(-np.expm1(-exposure) if self.anytime else np.minimum(exposure, 1))

    def times(self, rates: Floats, slowest: float) -> Floats:
        """From about one label until a stratum of the rate `slowest` is wholly labelled."""
        first = 1 / float((rates @ self.items).max())
        last = (_DRAINED if self.anytime else 1) / slowest
        count = min(int(np.log(last / first) / _TIME_STEP) + 2, _MOST_TIMES)
        return np.asarray(first * (last / first) ** (np.arange(count) / (count - 1)))

    def times_after(self, rates: Floats, lengths: Ints) -> Floats:
        """The time by which each number of labels is drawn."""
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

    def terms(
        self, requirement: Requirement, fractions: Floats, truths: Floats, skips: Floats | float = 0.0
    ) -> Terms:
        """With `truths` as the strata's shares of positives, and `skips` as their shares of skipped items.

        The last axis of each is the stratum, and the others are broadcast.
        """
        believed, negative, positive = self.linear(requirement)
        gain = positive - negative
        cost = np.abs(gain)
        lead = believed + (truths - self.chances) @ (self.items * gain)
        fractions = np.clip(fractions, 1e-12, 1 - 1e-12)
        unlabelled = self.sizes * (1 - fractions)
        # A stratum's total has the variance N·p·(1 − p)·(1/f − 1), and lies within its unlabelled items.
        variances = np.minimum(self.sizes * truths * (1 - truths) * (1 / fractions - 1), unlabelled**2 / 4)
        if self.guesses is not None and self.anytime and not self.future:
            # A bet is settled against the guess, so the guess's error adds to each label's variance.
            variances = variances + self.sizes * (truths - self.guesses) ** 2 * (1 / fractions - 1)
        sampling_variance = variances @ (self.copies * cost**2)
        batch_variance, new_item = np.zeros_like(lead), np.zeros(2)
        if self.future:
            squares = (truths * positive**2 + (1 - truths) * negative**2) @ self.items
            mean_square = lead**2 / self.items.sum() if is_exactly_linear(requirement.statistic) else 0.0
            batch_variance = self.design_effect * np.maximum(squares - mean_square, 0.0)
            added, _ = self._slopes(requirement)  # The imaginary label is also one more unit, of any kind.
            new_item = self.cluster_size * np.maximum([-added.min(), added.max()], 0)
        # With a share f labelled, k errors all stay unseen with the chance (1 − f)^k. So each unit of
        # log(1/α) hides −1/log(1 − f) of them, as far as there are unlabelled items.
        hidden = np.minimum(-1 / np.log1p(-fractions), unlabelled / -np.log(self.alpha * self.share))
        # The share of a stratum's items whose label, if turned, would move the lower bound or the upper.
        turnable = [np.where(harms, truths, 1 - truths) for harms in (gain > 0, gain < 0)]
        imaginary = np.array(
            [(cost * hidden * turnable[side]).max(axis=-1) + new_item[side] for side in (0, 1)]
        )
        skipped = np.array([each @ (self.items * skips * cost) for each in turnable])
        return Terms(lead, sampling_variance, batch_variance, imaginary, skipped)

    def reach(self, requirement: Requirement, fractions: Floats) -> tuple[Floats, Floats, Floats]:
        """How far the lower and upper bound will lie from the estimate, and its sampling variance."""
        terms = self.terms(requirement, fractions, self.chances)
        below, above = (terms.distance(side, self.alpha * self.share) for side in (0, 1))
        return below, above, terms.sampling_variance

    def usable(self, labels: int) -> int:
        """At least that many labels if there are, and a number at which the bounds move."""
        items = int(self.sizes.sum())
        return next_checkpoint(labels, items) if self.has_checkpoints else min(labels, items)
