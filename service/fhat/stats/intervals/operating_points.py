"""Bounds on the most recall of any threshold that meets a constraint, from the counts' bounds at thresholds.

Half of the error rate finds a threshold, by walking away from the estimate's. The other half bounds the
recall there.

- The lower bound walks up, until the constraint is certain to be met. A false positive rate only falls on
  that walk, so it is a fixed sequence of tests, which need no correction (Angelopoulos et al., 2021).
  Precision may stay just under its level over many thresholds, each with a chance to pass, so they share the
  rate.
- The upper bound finds the threshold below which the constraint is certain to be broken. It can miss only by
  ruling out the one true threshold, so it needs no correction.

The walk takes a bound to be monotone between its steps. That, and precision's share, are heuristic, and
`benchmarks/metrics.py` measures them.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from fhat.stats.data.roc import Roc
from fhat.stats.metrics.ranking import OperatingPoint
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import Floats, Side, opposite

BoundAt: TypeAlias = Callable[[float, Statistic, float, Side], float]
"""The bound on a statistic at a threshold, with an error rate and a side."""

_RECALL = HEADLINE["recall"]
_GROWTH = 1.3
"""The factor by which the walk's steps grow. It stops, on average, a seventh further out than it must."""
_CHANCES_PER_E_FOLD = 5
"""A standardised mean crosses z at about z²/2 times its chance at one size, for each e-fold of the sample's
size (Siegmund, 1985). This is that for z near 3."""


def _steps(most: int) -> Iterator[int]:
    """Yield 0, 1, 2, ... in ever longer steps, and `most` last."""
    step = 0
    while step < most:
        yield step
        step = max(step + 1, int(step * _GROWTH))
    yield most


def _last_met(metric: OperatingPoint, values: Floats) -> int:
    """Return the position of the lowest threshold at which the estimate meets the constraint, or -1."""
    return int(np.flatnonzero(np.append(True, metric.is_met(values)))[-1]) - 1


def _certain_threshold(metric: OperatingPoint, roc: Roc, bound_at: BoundAt, alpha: float) -> float | None:
    """Return a low threshold at which the constraint is met but for `alpha`.

    The thresholds of the estimate `roc` are tried.
    """
    if not len(roc.scores) or (last := _last_met(metric, metric.constraint_by_threshold(roc.masses))) < 0:
        return None
    chances = 1 if metric.is_monotone else 1 + _CHANCES_PER_E_FOLD * math.log(len(roc.scores))
    for step in _steps(last):
        threshold = float(roc.scores[last - step])
        if metric.is_met(np.array(bound_at(threshold, metric.constraint, alpha / chances, metric.worse))):
            return threshold
    return None


def _ruled_out(metric: OperatingPoint, roc: Roc, bound_at: BoundAt, alpha: float) -> float | None:
    """Return a high threshold at which, and below which, the constraint is broken but for `alpha`.

    From the lowest scores up, each stretch of the walk is tried at its most promising threshold.
    """
    if not len(roc.scores):
        return None
    values, found = metric.constraint_by_threshold(roc.masses), None
    first = _last_met(metric, values) + 1
    ends = [first + step for step in _steps(len(values) - first)]
    for start, end in reversed(list(itertools.pairwise(ends))):
        threshold = float(roc.scores[start + (metric.worse * values[start:end]).argmin()])
        if metric.is_met(np.array(bound_at(threshold, metric.constraint, alpha, opposite(metric.worse)))):
            break
        found = float(roc.scores[start])
    return found


def operating_bound(metric: OperatingPoint, roc: Roc, bound_at: BoundAt, alpha: float, side: Side) -> float:
    """Return a one-sided bound that is wrong with probability `alpha`."""
    if side < 0:
        threshold = _certain_threshold(metric, roc, bound_at, alpha / 2)
    elif (threshold := _ruled_out(metric, roc, bound_at, alpha / 2)) is not None:
        threshold = math.nextafter(threshold, math.inf)
    return float(side > 0) if threshold is None else bound_at(threshold, _RECALL, alpha / 2, side)


def operating_bounds(
    metric: OperatingPoint,
    rocs: Sequence[Roc],
    for_upper_bound: Sequence[Roc],
    bound_at: Callable[[int, float, Statistic, float, Side], float],
    low: float,
    high: float,
) -> list[float]:
    """Return both bounds of the model's metric, less the baseline's if it has a ranking too.

    `for_upper_bound` are the same rankings with each unknown item as a positive. The upper bound walks those,
    since the precision may peak at such an item. `bound_at` takes the model (0) or the baseline (1) first.
    The two share each error rate.
    """

    def one_sided(alpha: float, side: Side) -> float:
        ends = []
        for model, own_side in enumerate((side, opposite(side))[: len(rocs)]):
            roc = for_upper_bound[model] if own_side > 0 else rocs[model]
            ends.append(operating_bound(metric, roc, partial(bound_at, model), alpha / len(rocs), own_side))
        return ends[0] - sum(ends[1:])

    return [one_sided(low, -1), one_sided(high, 1)]
