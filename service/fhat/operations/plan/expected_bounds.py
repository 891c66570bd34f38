"""Where a plan's bounds are expected to lie, with its own budget and with others."""

from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.frame import Frame
from fhat.stats.planning.sums import reach
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats, MetricName

_BUDGETS = 20
"""The number of budgets on a curve. They are enough to draw it smoothly."""


@dataclass(frozen=True)
class BudgetCurve:
    """The bounds to expect as the budget grows, if the metric is what the forecast takes it to be."""

    metric: MetricName
    is_change: bool
    """It is the model's less the baseline's."""
    value: float
    limit: float | None
    """The minimum or the maximum. With one, each bound is one-sided, as a gate's is."""
    budgets: tuple[int, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


def _distances(frame: Frame, statistic: AnyStatistic, fractions: Floats) -> tuple[Floats, Floats]:
    """Return the distances from the value down to the lower bound, and up to the upper."""
    value = frame.value(statistic) or 0.0
    below, above = reach(frame, Requirement(statistic, value), fractions)
    # The distances are linear in the errors, and a metric is not: it nears its ends ever more slowly.
    room = np.abs(np.array(statistic.range) - value) + 1e-9
    above = above / (1 + above / room[1]) if statistic.paired else np.minimum(above, room[1])
    return below / (1 + below / room[0]), above


def _two_sided(frame: Frame) -> Frame:
    return replace(frame, alpha=frame.alpha / 2)


def width(frame: Frame, statistic: AnyStatistic, fractions: Floats) -> Floats:
    """Return the width of the two-sided interval, with those shares of the strata labelled."""
    return np.asarray(sum(_distances(_two_sided(frame), statistic, fractions)))


def budget_curve(
    frame: Frame, rates: Floats, statistic: AnyStatistic, limit: float | None, most: int
) -> BudgetCurve | None:
    """Return the bounds to expect with budgets up to `most`, or None if the metric would be undefined."""
    if (value := frame.value(statistic)) is None:
        return None
    budgets = np.unique(np.ceil(most * np.arange(1, _BUDGETS + 1) / _BUDGETS).astype(np.int64))
    few, mean = frame.condensed(rates)
    fractions = few.fractions(mean(rates), frame.times_after(rates, budgets))
    below, above = _distances(_two_sided(few) if limit is None else few, statistic, fractions)
    return BudgetCurve(
        metric=statistic.metric.name,
        is_change=statistic.paired,
        value=value,
        limit=limit,
        budgets=tuple(budgets.tolist()),
        low=tuple((value - below).tolist()),
        high=tuple((value + above).tolist()),
    )
