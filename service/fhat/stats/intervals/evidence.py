"""What an estimator knows of a category's counts, and the bounds that follow, for many at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Protocol, Self

import numpy as np

from fhat.stats.intervals import gaffke
from fhat.stats.intervals.units import Units
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Floats, Side

_MOST_VALUES = 2**16
"""The kinds times the questions of one stack, so that its arrays stay in the processor's cache."""


class Question(NamedTuple):
    """A one-sided bound that is wanted."""

    statistic: Statistic
    alpha: float
    """The probability with which it may be wrong."""
    side: Side


class Formula(Protocol):
    """An exact way to some bounds, which takes the place of the general one."""

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """Return the bound, or None where the formula does not apply."""


@dataclass(frozen=True, eq=False)
class Look:
    """A fixed sample: all the labels, one reading of them, or those of a queue up to a checkpoint."""

    units: Units
    formulas: Sequence[Formula] = ()
    share: float = 1.0
    """Its share of the error rate."""
    open_groups: frozenset[int] = frozenset()
    """The groups in which a later look has more labels."""
    later_share: float = 0.0
    """The share of all later looks. They repeat this one, and add it, if no open group bears on a metric."""

    def alpha_for(self, question: Question) -> float:
        """Return the error rate at which this look answers the question."""
        is_last = self.open_groups.isdisjoint(question.statistic.groups)
        return question.alpha * (self.share + self.later_share * is_last)

    def by_formula(self, question: Question) -> float | None:
        """Return the exact bound, if there is one."""
        statistic, alpha, side = question.statistic, self.alpha_for(question), question.side
        bounds = (formula.bound(statistic, alpha, side) for formula in self.formulas)
        return next((bound for bound in bounds if bound is not None), None)

    def times(self, items: float) -> Self:
        """Return the look in which each item stands for so many that err as one."""
        return replace(self, units=self.units.mapped(items * np.eye(len(self.units.constant))))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Knowledge of one category's confusion counts."""

    counts: Floats
    """The expected counts."""
    future: bool
    """The bounds are for what the model will meet, not for these items."""
    looks: Callable[[float], Sequence[Look]]
    """The looks that a bound at an error rate rests on. They are readings of which any may be the true one,
    so the widest bound counts."""
    anytime: bool = False
    """The looks are a queue's instead. They share the error rate, so the tightest bound counts."""
    formula: Formula | None = None
    """A way to some bounds that needs no look, as a queue's bets are."""
    answers: dict[Question, float] = field(default_factory=dict, init=False)
    """The bounds that have been worked out."""

    @staticmethod
    def of(counts: Floats, future: bool, *looks: Look) -> "Evidence":
        """Return the evidence of looks that are the same at every error rate."""
        return Evidence(counts, future, lambda _: looks)

    def times(self, items: float) -> "Evidence":
        """Return the evidence in which each item stands for so many that err as one."""
        if items == 1:
            return self

        def looks(alpha: float) -> list[Look]:
            return [look.times(items) for look in self.looks(alpha)]

        return replace(self, counts=self.counts * items, looks=looks)

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float:
        """Return a one-sided bound that is wrong with probability `alpha`."""
        return bounds_of([self], [Question(statistic, alpha, side)])[0][0]

    def bounds(self, statistics: Sequence[Statistic], low: float, high: float) -> list[tuple[float, float]]:
        """Return each statistic's lower and upper bound, wrong with probabilities `low` and `high`."""
        (found,) = bounds_of([self], both_sides(statistics, low, high))
        pairs = list(zip(found[0::2], found[1::2], strict=True))
        if not self.anytime or self.formula or all(lower <= upper for lower, upper in pairs):
            return pairs
        # Bounds that cross show that a look has missed, and the one with most labels is the best bet.
        latest = Evidence.of(self.counts, self.future, self.looks(low)[-1]).bounds(statistics, low, high)
        return [pair if pair[0] <= pair[1] else last for pair, last in zip(pairs, latest, strict=True)]


def both_sides(statistics: Sequence[Statistic], low: float, high: float) -> list[Question]:
    """Return the questions for each statistic's lower bound and then its upper."""
    return [Question(statistic, *end) for statistic in statistics for end in ((low, -1), (high, 1))]


def by_statistic(statistics: Sequence[Statistic]) -> dict[Statistic, list[int]]:
    """Return the positions at which each statistic stands."""
    places = defaultdict(list)
    for place, statistic in enumerate(statistics):
        places[statistic].append(place)
    return places


def solved(units: Units, questions: Sequence[Question], alpha: Floats) -> Floats:
    """Return the bounds from units with one leading axis, at error rates shaped (sample, question)."""
    signs = -np.array([question.side for question in questions], np.float64)
    places = by_statistic([question.statistic for question in questions])

    def tangent(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = np.empty(counts.shape[:-1]), np.empty(counts.shape)
        for statistic, own in places.items():
            values[:, own], gradients[:, own] = statistic.tangent(counts[:, own])
        return signs * values, signs[:, None] * gradients

    furthest = partial(gaffke.furthest, units, alpha=alpha)
    estimate, certain = (
        own[:, None].repeat(len(questions), axis=1) for own in (units.estimate, units.certain)
    )
    return np.asarray(
        signs * gaffke.lower_bounds(tangent, furthest, estimate, certain, questions[0].statistic.paired)
    )


def stacks(looks: Sequence[Look], questions: int) -> Iterator[list[Look]]:
    """Yield runs of looks with about equally many kinds, which are worked out together."""
    by_size = defaultdict(list)
    for look in looks:
        by_size[max(len(look.units.copies), len(look.units.possible)).bit_length()].append(look)
    for bits, alike in by_size.items():
        length = max((_MOST_VALUES >> bits) // questions, 1)
        yield from (alike[first : first + length] for first in range(0, len(alike), length))


def _by_units(wanted: Sequence[tuple[Look, Question]]) -> dict[tuple[Look, Question], float]:
    """Return these bounds by the general method."""
    looks, questions = (list(dict.fromkeys(column)) for column in zip(*wanted, strict=True))
    found = {}
    for stack in stacks(looks, len(questions)):
        alpha = np.array([[look.alpha_for(question) for question in questions] for look in stack])
        bounds = solved(Units.stacked([look.units for look in stack]), questions, alpha)
        for look, own in zip(stack, bounds.tolist(), strict=True):
            found.update({(look, question): bound for question, bound in zip(questions, own, strict=True)})
    return found


def bounds_of(evidences: Sequence[Evidence], questions: Sequence[Question]) -> list[list[float]]:
    """Return each evidence's answer to each question. Asking for many at once is far quicker.

    The questions must be all on the model's own metrics, or all on its differences from the baseline.
    """
    looks: dict[tuple[Evidence, float], Sequence[Look]] = {}
    unanswered, by_look = [], {}
    for evidence in dict.fromkeys(evidences):
        for question in questions:
            if question in evidence.answers:
                continue
            if evidence.formula and (bound := evidence.formula.bound(*question)) is not None:
                evidence.answers[question] = question.statistic.clipped(bound)
                continue
            if (key := (evidence, question.alpha)) not in looks:
                looks[key] = evidence.looks(question.alpha)
            unanswered.append((evidence, question))
            by_look.update({(look, question): look.by_formula(question) for look in looks[key]})
    if wanted := [key for key, bound in by_look.items() if bound is None]:
        general = _by_units(wanted)
        by_look.update({key: general[key] for key in wanted})
    for evidence, question in unanswered:
        statistic, alpha, side = question
        outwards = [side * (by_look[look, question] or 0.0) for look in looks[evidence, alpha]]
        bound = side * (min(outwards) if evidence.anytime else max(outwards)) + 0.0
        evidence.answers[question] = statistic.clipped(round(bound, DIGITS) if statistic.paired else bound)
    return [[evidence.answers[question] for question in questions] for evidence in evidences]
