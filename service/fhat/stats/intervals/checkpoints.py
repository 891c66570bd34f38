"""Bounds from an anytime queue: a fixed sample's, at set lengths that share the error rate.

`betting` bounds this batch, and a further step to the future would add its width to theirs. A fixed sample's
bounds join the two in one variance, which takes far fewer labels, even after paying for every checkpoint.
For this batch, they serve the metrics that are no single ratio, on which no one bet can be made.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from fhat.stats.intervals.bootstrap_batch import BatchBootstrap
from fhat.stats.intervals.bootstrap_future import FutureBootstrap
from fhat.stats.intervals.evidence import QUICK_LEVEL, SMALLEST_SIMULATED, Bound, Draws, Evidence
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.summary import Queue
from fhat.stats.types import Floats, Ints, Side

Look: TypeAlias = Callable[[float], Evidence]
"""A fixed sample's evidence from the labels that came before a time."""

_LENGTHS = (np.array([10, 15, 20, 30, 50, 70]) * 10 ** np.arange(15)[:, None]).ravel()
"""Round numbers, so that most budgets end on one. Stored plans rest on these: never change them."""
_RESERVE = 0.4
"""Kept for the whole batch, where no more labels can help. Its bounds then lie about 1.25 times as far out as
a single look's, and the other checkpoints' 1.07 times as far as they would without it."""
_FAVOUR, _FAVOUR_BEFORE_FOCUS = 0.5, 0.8
"""The shares of the budget that the caller named: where a verdict is expected before it, and where none is.
Flat scores make a plan no better than a random sample, and with only half it then passed less often."""
_FINISHABLE = 5000
"""A larger batch is ever less likely to be labelled to its end, so it keeps less."""
_LOOSER = 2.0
"""Twice the error rate gives a tighter bound, beyond the noise of the draws."""
_RECENT, _STRICT = 3, 0.002
"""The looks that are read at error rates under that, as for each of many categories. An earlier one has under
half of the labels, and at such a rate luck does not make up for that."""
TYPICAL_SHARE = 0.15
"""About the share of the error rate that a checkpoint near the plan's focus gets."""


def checkpoints(items: int, favoured: int = 0) -> Ints:
    """Return the lengths at which the bounds move, with any `favoured` one. The last is the whole batch."""
    return np.union1d(_LENGTHS[items > _LENGTHS], [favoured or items, items])


def next_checkpoint(length: int, items: int) -> int:
    """The first at or after `length`."""
    lengths = checkpoints(items)
    return int(lengths[lengths.searchsorted(min(length, items))])


def shares(items: int, focus: int, favoured: int = 0) -> Floats:
    """Return each checkpoint's share of the error rate.

    The shares follow a Cauchy density in doublings from the plan's focus, with a reserve for the end. A focus
    that rests on unverified scores may lie far beyond what the caller will ever label, so a `favoured` length
    gets its part first.
    """
    lengths = checkpoints(items, favoured)
    weights = 1 / (1 + np.log2(lengths / focus) ** 2)
    reserve = _RESERVE * min(_FINISHABLE / items, 1)
    found = (1 - reserve) * weights / weights.sum()
    found[-1] += reserve
    if favoured:
        favour = _FAVOUR if focus < favoured else _FAVOUR_BEFORE_FOCUS
        found = (1 - favour) * found + favour * (lengths == favoured)
    return np.asarray(found)


def looks_of(queue: Queue) -> tuple[list[float], Floats]:
    """The times of the checkpoints that a queue has passed, and the shares of all.

    A slice is read at the checkpoints of the whole. Before the first, there is a look at no labels.
    """
    whole = queue.whole or queue
    items = round(whole.size.sum())
    lengths = checkpoints(items, whole.favoured).tolist()
    passed = [length for length in lengths if length <= whole.length] or [0]
    return whole.times[passed].tolist(), shares(items, whole.focus, whole.favoured)


class Checkpoints(Evidence):
    """The tightest bounds of any checkpoint that the queue's head has passed.

    By Bonferroni's inequality, the bounds of all the checkpoints hold together.
    """

    anytime = True

    def __init__(
        self, queue: Queue, future: bool = True, only_last: bool = False, by_unit: Look | None = None
    ) -> None:
        """`only_last` saves time, and gives up what an earlier checkpoint may have shown by luck.

        `by_unit` is for clustered items.
        """
        method = FutureBootstrap.of if future else BatchBootstrap.of
        look: Look = by_unit or (lambda time: method(queue.before(time)))
        passed, shares = looks_of(queue)
        first = len(passed) - 1 if only_last else 0
        self._looks, self._shares = [look(time) for time in passed[first:]], shares[first:]
        self._latest = cache(lambda: look(float(queue.times[-1])))
        self.counts, self.future = queue.after(queue.length).counts, future
        self.unit_size = self._looks[0].unit_size

    def _share(self, at: int, statistic: Statistic) -> float:
        """Once all that bears on the statistic is labelled, later looks repeat this one, and add theirs."""
        is_last = self._looks[at].is_complete(statistic)
        return float(self._shares[at:].sum() if is_last else self._shares[at])

    def bounds(
        self, statistics: Sequence[Statistic], low: float, high: float | None
    ) -> list[tuple[float, float]]:
        levels: list[tuple[Side, float]] = [(-1, low)] if high is None else [(-1, low), (1, high)]
        found: dict[tuple[Statistic, Side], list[float]] = defaultdict(list)  # The latest look's comes first.
        is_strict = max(low, high or 0) < _STRICT
        for at, look in reversed(list(enumerate(self._looks))[-_RECENT * is_strict :]):
            bound = look.one_sided()
            for (side, alpha), statistic in itertools.product(levels, dict.fromkeys(statistics)):
                own, level = found[statistic, side], alpha * self._share(at, statistic)
                if not own or _may_improve(bound, statistic, level, side, own):
                    own.append(bound(statistic, level, side))

        def tightest(statistic: Statistic) -> tuple[float, float]:
            lows, highs = found[statistic, -1], found[statistic, 1] or [statistic.end(1)]
            # Bounds that cross show that a look has missed, and the one with most labels is the best bet.
            return (max(lows), min(highs)) if max(lows) <= min(highs) else (lows[0], highs[0])

        return list(map(tightest, statistics))

    def _positives(self, group: int, alpha: float, side: Side) -> float:
        ends = (
            look.positives(group, alpha * share, side)
            for look, share in list(zip(self._looks, self._shares.tolist(), strict=False))[-_RECENT:]
        )
        return side * min(side * end for end in ends)

    def draws(self, size: int) -> Draws:
        return self._latest().draws(size)


def _may_improve(bound: Bound, statistic: Statistic, alpha: float, side: Side, others: list[float]) -> bool:
    """A look's bound may be tighter than the `others`, going by a looser one that takes fewer draws."""
    if alpha < SMALLEST_SIMULATED:
        return True
    loose = bound(statistic, min(max(_LOOSER * alpha, QUICK_LEVEL), 0.5), side)
    return all(side * loose < side * each for each in others)
