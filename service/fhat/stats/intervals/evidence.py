"""What an estimator knows of a category's counts, and the bounds that follow, for many at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple, Protocol, Self

import numpy as np

from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.search import Starts, allowing_for_curvature, bounds_by_search, corners
from fhat.stats.intervals.stacks import Stacks
from fhat.stats.intervals.units import Units
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.types import Floats, Ints, Side

_PAIRED_CURVATURE, _BATCH_CURVATURE = 0.14, 0.02
"""Without these allowances, a difference missed 0.017% of the time at 0.01%, and a batch's ratio 0.011%."""
_MOST_BOUNDS = 2**13
"""The looks times the questions of one search, so that its arrays stay near the processor's cache."""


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
    """The look's share of the error rate."""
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
        statistic = question.statistic
        alpha = self.alpha_for(question)
        side = question.side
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
        return both_bounds([self], statistics, low, high)[0]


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
    values = np.empty(counts.shape[:-1])
    gradients = np.empty(counts.shape)
    for statistic, places in _by_statistic([question.statistic for question in questions]).items():
        values[places], gradients[places] = statistic.tangent(counts[places], usual)
    return values, gradients


def starts_for(questions: Sequence[Question]) -> Starts | None:
    """Return what gives the search its starts, or None if one start is enough.

    A difference may rise and then fall as a group's items turn positive, so each corner is a start.
    """
    return partial(corners, groups=4) if questions[0].statistic.paired else None


def _solved(looks: Sequence[Look], questions: Sequence[Question], useless_beyond: Floats) -> Floats:
    """Return the bounds by the general method, shaped (look, question)."""
    stacks = Stacks([look.units for look in looks])
    is_of_batch = np.array([[look.units.half_steps.any() and look.units.possible.any()] for look in looks])
    curvature = _PAIRED_CURVATURE if questions[0].statistic.paired else _BATCH_CURVATURE * is_of_batch
    alpha = np.array([[look.alpha_for(question) for question in questions] for look in looks])
    alpha = allowing_for_curvature(alpha, curvature)

    def tangent(counts: Floats) -> tuple[Floats, Floats]:
        values, gradients = tangents(questions, counts.swapaxes(0, 1))
        return values.T, gradients.swapaxes(0, 1)

    def furthest(gains: Floats, samples: Ints) -> Point:
        return stacks.furthest(gains, alpha[samples], samples)

    sides = np.array([question.side for question in questions])
    starts = starts_for(questions)
    estimate, certain = (total[:, None] for total in stacks.totals())
    return bounds_by_search(tangent, furthest, sides, estimate, certain, starts, useless_beyond)


class _Wanted(NamedTuple):
    """A bound from one look."""

    look: Look
    question: Question
    useless_beyond: float
    """Another look's bound, if only a tighter one is of use. Otherwise it is infinitely far out."""


def _by_search(wanted: Sequence[_Wanted]) -> list[float]:
    """Return these bounds by the general method. The other pairs of their looks and questions are skipped."""
    looks: dict[Look, int] = {}
    questions: dict[Question, int] = {}
    rows = [looks.setdefault(want.look, len(looks)) for want in wanted]
    columns = [questions.setdefault(want.question, len(questions)) for want in wanted]
    useless_beyond = np.tile([-question.side * np.inf for question in questions], (len(looks), 1))
    useless_beyond[rows, columns] = [want.useless_beyond for want in wanted]
    length = max(_MOST_BOUNDS // len(questions), 1)
    in_order = list(looks)
    parts = (slice(first, first + length) for first in range(0, len(looks), length))
    bounds = np.vstack([_solved(in_order[part], list(questions), useless_beyond[part]) for part in parts])
    return list(bounds[rows, columns].tolist())


def _found(wanted: Sequence[_Wanted]) -> Iterator[float]:
    """Yield these bounds, each by an exact formula if there is one."""
    exact = [want.look.by_formula(want.question) for want in wanted]
    rest = [want for want, bound in zip(wanted, exact, strict=True) if bound is None]
    general = iter(_by_search(rest) if rest else ())
    return (next(general) if bound is None else bound for bound in exact)


def _widest(asked: Sequence[tuple[Question, Sequence[Look]]]) -> list[float]:
    """Return each question's widest bound from its looks."""
    found = _found(
        [_Wanted(look, question, question.side * np.inf) for question, looks in asked for look in looks]
    )
    return [(min if question.side < 0 else max)(islice(found, len(looks))) for question, looks in asked]


def _tightest(asked: Sequence[tuple[Question, Sequence[Look]]]) -> list[float]:
    """Return each question's tightest bound. That is mostly the last look's, so the others end early."""
    pairs = list(zip(asked, _widest([(question, looks[-1:]) for question, looks in asked]), strict=True))
    found = _found(
        [_Wanted(look, question, last) for (question, looks), last in pairs for look in looks[:-1]]
    )
    return [
        (max if question.side < 0 else min)([last, *islice(found, len(looks) - 1)])
        for (question, looks), last in pairs
    ]


def bounds_of(evidences: Sequence[Evidence], questions: Sequence[Question]) -> list[list[float]]:
    """Return each evidence's answer to each question. Asking for many at once is far quicker.

    The questions must be all on the model's own metrics, or all on its differences from the baseline.
    """
    unanswered: dict[bool, list[tuple[Evidence, Question]]] = defaultdict(list)
    for evidence in dict.fromkeys(evidences):
        for question in questions:
            if question in evidence.answers:
                continue
            if evidence.formula and (bound := evidence.formula.bound(*question)) is not None:
                evidence.answers[question] = question.statistic.clipped(bound)
            else:
                unanswered[evidence.anytime].append((evidence, question))
    for anytime, pairs in unanswered.items():
        asked = [(question, evidence.looks(question.alpha)) for evidence, question in pairs]
        for (evidence, question), bound in zip(
            pairs, (_tightest if anytime else _widest)(asked), strict=True
        ):
            bound = round(bound, DIGITS) if question.statistic.paired else bound
            evidence.answers[question] = question.statistic.clipped(bound + 0.0)
    return [[evidence.answers[question] for question in questions] for evidence in evidences]


def both_bounds(
    evidences: Sequence[Evidence], statistics: Sequence[Statistic], low: float, high: float
) -> list[list[tuple[float, float]]]:
    """Return each evidence's lower and upper bound of each statistic, at these two error rates."""
    found = []
    for evidence, ends in zip(
        evidences, bounds_of(evidences, both_sides(statistics, low, high)), strict=True
    ):
        pairs = list(zip(ends[0::2], ends[1::2], strict=True))
        if evidence.anytime and not evidence.formula and any(lower > upper for lower, upper in pairs):
            # Bounds that cross show that a look has missed, and the one with most labels is the best bet.
            latest = Evidence.of(evidence.counts, evidence.future, evidence.looks(low)[-1])
            of_latest = latest.bounds(statistics, low, high)
            pairs = [
                pair if pair[0] <= pair[1] else last for pair, last in zip(pairs, of_latest, strict=True)
            ]
        found.append(pairs)
    return found
