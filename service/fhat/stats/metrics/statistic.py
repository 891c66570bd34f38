"""Metrics of the confusion counts. Each is a ratio of two weighted sums, or a rising function of such ratios.

Its range, which way is better, and the directions in which each group of items can harm it all follow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from fhat.stats.metrics.counts import AS_BASELINE, AS_CANDIDATE
from fhat.stats.types import SIDES, TINY, Floats, Side

Directions: TypeAlias = tuple[tuple[Side, ...], ...]
"""For each group: -1 if fewer positives in it can do something to a statistic, and 1 if more can."""

DIGITS = 12
"""Differences and means are rounded to this, so that 0.80 − 0.81 is a drop of exactly 0.01."""
_TRACE = 1e-9
"""So few items move a gradient by less than the search for a bound can tell."""
_INSIDE = 0.02
"""Where a denominator is less than this share of the usual, a category's gradient is so steep that it would
hide all the others in an average."""
_MODELS = np.eye(4)[[AS_CANDIDATE, AS_BASELINE]]
"""The matrices that turn the eight counts beside a baseline into either model's four."""


class Described(Protocol):
    """What every kind of metric says of itself."""

    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def range(self) -> tuple[float, float]: ...
    @property
    def better(self) -> int: ...


@dataclass(frozen=True)
class Metric:
    """A ratio of two weighted sums of the counts. The weights are those of tn, fn, fp and tp."""

    name: str
    title: str
    """The metric's name as it reads in a sentence."""
    numerator: tuple[float, float, float, float]
    denominator: tuple[float, float, float, float]
    undefined: str
    """Why the denominator is 0."""
    undefined_in_sample: str
    """Why the denominator is 0, where only the labelled items count."""

    def __hash__(self) -> int:
        return hash(self.name)  # It is a key dozens of times per category.

    def __post_init__(self) -> None:
        top, bottom = np.array([self.numerator, self.denominator])
        if min(*top, *bottom) < 0 or top[bottom == 0].any():
            raise ValueError(f"{self.name} needs weights of 0 or more, and none above without one below")
        if any(len(ways) > 1 for ways in Statistic(self).directions(1)):
            raise ValueError(f"{self.name} must move one way when an item of a group turns positive")

    @property
    def parts(self) -> tuple["Metric", ...]:
        """The ratios that the metric is made of: just itself."""
        return (self,)

    def combine(self, parts: Floats) -> Floats:
        """Return the metric's value from those of its parts, which are the first axis."""
        return np.asarray(parts[0])

    def gradient(self, counts: Floats, least: float) -> Floats:
        """Return the gradient at counts along the last axis, with a denominator of at least `least`."""
        top, bottom = self._weights
        size = np.maximum(counts @ bottom, least)[..., None]
        return np.asarray((top - (counts @ top)[..., None] / size * bottom) / size)

    @cached_property
    def _weights(self) -> Floats:
        return np.array([self.numerator, self.denominator], np.float64)

    @cached_property
    def range(self) -> tuple[float, float]:
        """The lowest value and the highest. A ratio of sums lies between the ratios of its terms."""
        ratios = [
            top / bottom for top, bottom in zip(self.numerator, self.denominator, strict=True) if bottom
        ]
        return min(ratios), max(ratios)

    @cached_property
    def better(self) -> int:
        """1 if higher is better, -1 if lower is, and 0 if right and wrong decisions give the same."""
        right, wrong = (Statistic(self).value(np.array(counts)) for counts in ([1, 0, 0, 1], [0, 1, 1, 0]))
        return int(np.sign((right or 0) - (wrong or 0)))


@dataclass(frozen=True)
class Compound:
    """A function that rises with each of several ratios, all of which are better the same way."""

    name: str
    title: str
    parts: tuple[Metric, ...]
    combine: Callable[[Floats], Floats]
    gradient: Callable[[Floats, float], Floats]
    """The gradient, with the arguments of `Metric.gradient`."""

    @cached_property
    def range(self) -> tuple[float, float]:
        """The lowest value and the highest, which follow from the parts' ranges."""
        least, most = self.combine(np.array([part.range for part in self.parts])).tolist()
        return least, most

    @property
    def better(self) -> int:
        """1 if higher is better and -1 if lower is, as for the parts."""
        return self.parts[0].better


Kind = TypeVar("Kind", bound=Described, covariant=True)


@dataclass(frozen=True)
class Quantity(Generic[Kind]):
    """A metric of the model or, if `paired`, the model's metric less the baseline's."""

    metric: Kind
    paired: bool = False

    @property
    def title(self) -> str:
        """The quantity's name as it reads in a sentence."""
        return f"the change in {self.metric.title}" if self.paired else self.metric.title

    @cached_property
    def range(self) -> tuple[float, float]:
        """The lowest value there is, and the highest."""
        least, most = self.metric.range
        return (least - most, most - least) if self.paired else (least, most)

    def end(self, side: Side) -> float:
        """Return the end of the range on that side, which is the bound that says nothing."""
        return self.range[side > 0]

    def clipped(self, value: float) -> float:
        """Return the value, moved into the quantity's range."""
        return min(max(value, self.range[0]), self.range[1])


@dataclass(frozen=True)
class Statistic(Quantity[Metric | Compound]):
    """A quantity that is a function of the counts."""

    def __hash__(self) -> int:
        return hash(self.metric.name)  # It is a key dozens of times per category.

    @property
    def is_ratio(self) -> bool:
        """Whether the metric is a single ratio."""
        return isinstance(self.metric, Metric)

    @cached_property
    def weights(self) -> Floats:
        """Rows of each part's numerator and denominator: the model's and, if paired, the baseline's."""
        rows = np.array(
            [row for part in self.metric.parts for row in (part.numerator, part.denominator)], float
        )
        return np.vstack([rows[:, AS_CANDIDATE], rows[:, AS_BASELINE]]) if self.paired else rows

    @cached_property
    def _changes(self) -> Floats:
        """What each row of `weights` gains when an item of each group turns positive."""
        return self.weights[:, 1::2] - self.weights[:, 0::2]

    def directions(self, side: Side) -> Directions:
        """Return the ways in which each group's positives can move the statistic towards `side`."""
        return self._directions[side]

    @cached_property
    def _directions(self) -> dict[Side, Directions]:
        """The `directions` towards each side.

        When an item turns positive, a ratio θ moves with Δnumerator − θ·Δdenominator. That is linear in θ, so
        its signs are those at the two ends of the range.
        """
        parts = self.metric.parts
        ends = np.array([part.range for part in parts] * (1 + self.paired)).T[:, :, None]
        slopes = self._changes[0::2] - ends * self._changes[1::2]
        slopes[:, len(parts) :] *= -1  # The baseline's ratios are subtracted.
        return {
            side: tuple(
                tuple(way for way in SIDES if (side * way * of_group > 0).any()) for of_group in slopes.T
            )
            for side in SIDES
        }

    @cached_property
    def groups(self) -> list[int]:
        """The groups whose labels bear on the statistic."""
        return [group for group, ways in enumerate(self.directions(1)) if ways]

    @property
    def has_known_denominator(self) -> bool:
        """Whether no label changes the denominator, as none changes the number of flagged items."""
        return not self._changes[1::2].any()

    def _by_model(self, ratios: Floats) -> list[Floats]:
        """Return the model's metric and, if paired, the baseline's.

        The first axis of `ratios` is that of `weights`.
        """
        parts = len(self.metric.parts)
        return [self.metric.combine(ratios[at : at + parts]) for at in range(0, len(ratios), parts)]

    def _of_ratios(self, ratios: Floats) -> Floats:
        own, *baseline = self._by_model(ratios)
        return np.round(own - baseline[0], DIGITS) if baseline else own

    @cached_property
    def if_undefined(self) -> float:
        """What an undefined ratio counts as in a bound: its worst value, so that it never passes."""
        return self.metric.range[1] if self.metric.better < 0 else 0.0

    def of(self, counts: Floats) -> Floats:
        """Return the statistic of each column of counts. See `if_undefined`."""
        sums = self.weights @ counts
        top, bottom = sums[0::2], sums[1::2]
        return self._of_ratios(np.where(bottom > 0, top / np.maximum(bottom, TINY), self.if_undefined))

    def value(self, counts: Floats) -> float | None:
        """Return the statistic of one vector of counts, or None where it is undefined."""
        sums = self.weights @ counts
        if len(sums) == 2:  # One ratio, which is asked for dozens of times per category.
            top, bottom = sums.tolist()
            return min(top / bottom, self.range[1]) if bottom > 0 else None
        if min(sums[1::2].tolist()) <= 0:
            return None
        own, *baseline = map(float, self._by_model(sums[0::2] / sums[1::2]))
        own = min(own, self.metric.range[1])
        return round(own - baseline[0], DIGITS) if baseline else own

    def undefined_part(self, counts: Floats) -> Metric:
        """Return the first ratio of the model's metric whose denominator is 0."""
        return self.metric.parts[int((self.weights[1::2] @ counts).argmin())]

    def gradient(self, counts: Floats, least: float = 1.0) -> Floats:
        """Return what one more item of each kind adds to the statistic, for counts along the last axis.

        A denominator is taken to be at least `least`.
        """
        if not self.paired:
            return self.metric.gradient(counts, least)
        own, baseline = (self.metric.gradient(counts @ model, least) @ model.T for model in _MODELS)
        return np.asarray(own - baseline)

    def _inwards(self, counts: Floats, usual: Floats) -> Floats:
        """Return as much of the usual counts as brings each denominator back to `_INSIDE` of its own."""
        bottoms = self.weights[1::2].T
        left = ((counts @ bottoms + _TRACE) / (usual @ bottoms + _TRACE)).min(axis=-1, keepdims=True)
        return np.asarray(np.maximum(_INSIDE - left, 0) * usual)

    def tangent(self, counts: Floats, usual: Floats | None = None) -> tuple[Floats, Floats]:
        """Return the values and the gradients, for counts along the last axis that may be below 0.

        Such a count is filled up from the other label of its group, and the value goes on along the tangent
        there. The gradient is taken a trace further in, so that an undefined ratio has one and no label ties
        with the other. Where a denominator has all but vanished, it is taken nearer to any `usual` counts.
        """
        lacking = np.minimum(counts, 0)
        feasible = np.maximum(counts - lacking + lacking[..., np.arange(counts.shape[-1]) ^ 1], 0)
        inwards = 0.0 if usual is None else self._inwards(feasible, usual)
        gradients = self.gradient(feasible + inwards + _TRACE, TINY)
        values = self.of(feasible.reshape(-1, counts.shape[-1]).T).reshape(counts.shape[:-1])
        values = values + np.vecdot(gradients, counts - feasible)
        return values.clip(*self.range), gradients

    def margin(self, limit: float) -> Floats:
        """Return weights whose sum over the counts is at least 0 just when the ratio reaches `limit`.

        The ratio is the model's own, also if the statistic is paired.
        """
        return np.asarray(self.weights[0] - limit * self.weights[1])
