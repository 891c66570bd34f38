"""What an estimator knows of a category's counts, and the bounds that follow, for many at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple, Protocol, Self

import numpy as np

from fhat.stats.intervals import gaffke
from fhat.stats.intervals.search import Starts, allowing_for_curvature, bounds_by_search, corners
from fhat.stats.intervals.units import Units
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Floats, Side

_PAIRED_CURVATURE, _BATCH_CURVATURE = 0.14, 0.02
"""Without these allowances, a difference missed 0.017% of the time at 0.01%, and a batch's ratio 0.011%."""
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
        for formula in self.formulas:
            if (bound := formula.bound(statistic, alpha, side)) is not None:
                return bound
        return None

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

        @cache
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


def _by_statistic(statistics: Sequence[Statistic]) -> dict[Statistic, list[int]]:
    """Return the positions at which each statistic stands."""
    places = defaultdict(list)
    for place, statistic in enumerate(statistics):
        places[statistic].append(place)
    return places


def tangents(
    questions: Sequence[Question], counts: Floats, usual: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return the statistics' values and gradients, at counts whose first axis is the question."""
    values, gradients = np.empty(counts.shape[:-1]), np.empty(counts.shape)
    for statistic, own in _by_statistic([question.statistic for question in questions]).items():
        values[own], gradients[own] = statistic.tangent(counts[own], usual)
    return values, gradients


def starts_for(questions: Sequence[Question]) -> Starts | None:
    """A difference may rise and then fall as a group's items turn positive, so each corner is a start."""
    return partial(corners, groups=4) if questions[0].statistic.paired else None


def _solved(units: Units, questions: Sequence[Question], alpha: Floats) -> Floats:
    """Return the bounds from units with one leading axis, at error rates shaped (sample, question)."""

    def tangent(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangents(questions, counts.swapaxes(0, 1))
        return values.T, gradients.swapaxes(0, 1)

    sides, starts = np.array([question.side for question in questions]), starts_for(questions)
    is_of_batch = (units.half_steps.any(axis=(1, 2)) & units.possible.any(axis=(1, 2)))[:, None]
    curvature = _PAIRED_CURVATURE if questions[0].statistic.paired else _BATCH_CURVATURE * is_of_batch
    alpha = allowing_for_curvature(alpha, curvature)
    furthest = partial(gaffke.furthest, units, alpha=alpha)
    return bounds_by_search(tangent, furthest, sides, units.estimate[:, None], units.certain[:, None], starts)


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
    looks = list(dict.fromkeys(look for look, _ in wanted))
    questions = list(dict.fromkeys(question for _, question in wanted))
    found = {}
    for stack in stacks(looks, len(questions)):
        alpha = np.array([[look.alpha_for(question) for question in questions] for look in stack])
        bounds = _solved(Units.stacked([look.units for look in stack]), questions, alpha)
        for look, own in zip(stack, bounds.tolist(), strict=True):
            found.update({(look, question): bound for question, bound in zip(questions, own, strict=True)})
    return found


def bounds_of(evidences: Sequence[Evidence], questions: Sequence[Question]) -> list[list[float]]:
    """Return each evidence's answer to each question. Asking for many at once is far quicker.

    The questions must be all on the model's own metrics, or all on its differences from the baseline.
    """
    unanswered: list[tuple[Evidence, Question, Sequence[Look], list[float | None]]] = []
    for evidence in dict.fromkeys(evidences):
        for question in questions:
            if question in evidence.answers:
                continue
            if evidence.formula and (bound := evidence.formula.bound(*question)) is not None:
                evidence.answers[question] = question.statistic.clipped(bound)
            else:
                looks = evidence.looks(question.alpha)
                unanswered.append((evidence, question, looks, [look.by_formula(question) for look in looks]))
    general = _by_units(
        [
            (look, asked)
            for _, asked, looks, exact in unanswered
            for look, bound in zip(looks, exact, strict=True)
            if bound is None
        ]
    )
    for evidence, question, looks, exact in unanswered:
        bounds = [
            general[look, question] if bound is None else bound
            for look, bound in zip(looks, exact, strict=True)
        ]
        outwards = sorted(bounds)[:: question.side]
        bound = outwards[0 if evidence.anytime else -1] + 0.0
        evidence.answers[question] = question.statistic.clipped(
            round(bound, DIGITS) if question.statistic.paired else bound
        )
    return [[evidence.answers[question] for question in questions] for evidence in evidences]
