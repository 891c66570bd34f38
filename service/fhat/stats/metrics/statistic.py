"""Metrics of the confusion counts. Each is a ratio of two weighted sums, or a rising function of such ratios.

Its range, which way is better, and the directions in which each group of items can harm it all follow.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import AS_BASELINE, AS_CANDIDATE
from fhat.stats.types import SIDES, TINY, Floats, Side

Directions: TypeAlias = tuple[tuple[Side, ...], ...]
"""For each group: -1 if fewer positives in it can do something to a statistic, and 1 if more can."""

DIGITS = 12
"""Differences and means are rounded to this, so that 0.80 − 0.81 is a drop of exactly 0.01."""
_NUDGE = 1e-6
"""The step of a central difference, whose error is then about its square."""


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
    """A ratio. The weights are those of tn, fn, fp and tp."""

    name: str
    title: str
    """As it reads in a sentence."""
    numerator: tuple[float, float, float, float]
    denominator: tuple[float, float, float, float]
    undefined: str
    """Why the denominator is 0."""
    undefined_in_sample: str
    """The same, where only the labelled items count."""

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
        """The ratios that it is made of."""
        return (self,)

    def combine(self, parts: Floats) -> Floats:
        """Its value from theirs, which are the first axis."""
        return np.asarray(parts[0])

    @cached_property
    def range(self) -> tuple[float, float]:
        """A ratio of sums lies between the ratios of its terms."""
        ratios = [top / each for top, each in zip(self.numerator, self.denominator, strict=True) if each]
        return min(ratios), max(ratios)

    @cached_property
    def better(self) -> int:
        """1 if higher is better, -1 if lower is, and 0 if right and wrong decisions give the same."""
        right, wrong = (Statistic(self).value(np.array(each)) for each in ([1, 0, 0, 1], [0, 1, 1, 0]))
        return int(np.sign((right or 0) - (wrong or 0)))


@dataclass(frozen=True)
class Compound:
    """A function that rises with each of several ratios, all of which are better the same way."""

    name: str
    title: str
    parts: tuple[Metric, ...]
    combine: Callable[[Floats], Floats]

    @cached_property
    def range(self) -> tuple[float, float]:
        """From its parts' ranges."""
        least, most = self.combine(np.array([each.range for each in self.parts])).tolist()
        return least, most

    @property
    def better(self) -> int:
        """As for its parts."""
        return self.parts[0].better


Kind = TypeVar("Kind", bound=Described, covariant=True)


@dataclass(frozen=True)
class Quantity(Generic[Kind]):
    """A metric of the model or, if `paired`, the model's metric less the baseline's."""

    metric: Kind
    paired: bool = False

    @property
    def title(self) -> str:
        """As it reads in a sentence."""
        return f"the change in {self.metric.title}" if self.paired else self.metric.title

    @cached_property
    def range(self) -> tuple[float, float]:
        """The lowest value there is, and the highest."""
        least, most = self.metric.range
        return (least - most, most - least) if self.paired else (least, most)

    def end(self, side: Side) -> float:
        """The bound that says nothing."""
        return self.range[side > 0]

    def clipped(self, value: float) -> float:
        """Within the range."""
        return min(max(value, self.range[0]), self.range[1])


@dataclass(frozen=True)
class Statistic(Quantity[Metric | Compound]):
    """A quantity that is a function of the counts."""

    @property
    def is_ratio(self) -> bool:
        """Its metric is a single ratio."""
        return isinstance(self.metric, Metric)

    @cached_property
    def weights(self) -> Floats:
        """Rows of each part's numerator and denominator: the model's and, if paired, the baseline's."""
        rows = np.array(
            [row for each in self.metric.parts for row in (each.numerator, each.denominator)], float
        )
        return np.vstack([rows[:, AS_CANDIDATE], rows[:, AS_BASELINE]]) if self.paired else rows

    @cached_property
    def _changes(self) -> Floats:
        """What each row of `weights` gains when an item of each group turns positive."""
        return self.weights[:, 1::2] - self.weights[:, 0::2]

    def directions(self, side: Side) -> Directions:
        """The ways in which each group's positives can move the statistic towards `side`."""
        return self._directions[side]

    @cached_property
    def _directions(self) -> dict[Side, Directions]:
        """When an item turns positive, a ratio θ moves with Δnumerator − θ·Δdenominator.

        That is linear in θ, so its signs are those at the two ends of the range.
        """
        parts = self.metric.parts
        ends = np.array([each.range for each in parts] * (1 + self.paired)).T[:, :, None]
        slopes = self._changes[0::2] - ends * self._changes[1::2]
        slopes[:, len(parts) :] *= -1  # The baseline's ratios are subtracted.
        return {
            side: tuple(tuple(way for way in SIDES if (side * way * own > 0).any()) for own in slopes.T)
            for side in SIDES
        }

    @cached_property
    def groups(self) -> list[int]:
        """Those whose labels bear on the statistic."""
        return [group for group, ways in enumerate(self.directions(1)) if ways]

    @property
    def has_known_denominator(self) -> bool:
        """No label changes it, as none changes the number of flagged items."""
        return not self._changes[1::2].any()

    def shrinks_denominator(self, group: int) -> Side:
        """The way in which the group's positives must move for that, in a ratio."""
        return 1 if self._changes[1::2, group].sum() < 0 else -1

    @cached_property
    def can_turn(self) -> bool:
        """It may rise and then fall as a group's items turn positive, as the change in F1 does.

        That takes two different denominators that both move with the labels.
        """
        denominators = self.weights[1::2]
        return self.paired and not self.has_known_denominator and (denominators != denominators[0]).any()

    def _by_model(self, ratios: Floats) -> list[Floats]:
        """The model's metric and, if paired, the baseline's.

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

    def _ratios(self, sums: Floats) -> Floats:
        top, bottom = sums.swapaxes(0, -2)[0::2], sums.swapaxes(0, -2)[1::2]
        if bottom.min(initial=1) >= TINY:
            return top / bottom
        ratios = top / np.maximum(bottom, TINY)
        return np.where(bottom > 0, ratios, self.if_undefined) if self.if_undefined else ratios

    def of_sums(self, sums: Floats) -> Floats:
        """`of`, given the counts' product with `weights`."""
        return self._of_ratios(self._ratios(sums))

    def of(self, counts: Floats) -> Floats:
        """The statistic of counts shaped (cells, draws) or (any, cells, draws). See `if_undefined`."""
        return self.of_sums(self.weights @ counts)

    def value(self, counts: Floats) -> float | None:
        """The statistic of one vector of counts, or None where it is undefined."""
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
        """The first ratio of the model's metric whose denominator is 0."""
        return self.metric.parts[int((self.weights[1::2] @ counts).argmin())]

    def slopes(self, counts: Floats) -> Floats:
        """What one more in each sum of `weights` adds to the statistic. The counts may have first axes."""
        sums = counts @ self.weights.T
        slopes = np.empty(sums.shape)
        size = np.maximum(sums[..., 1::2], 1.0)
        ratios = sums[..., 0::2] / size
        if self.is_ratio:
            by_ratio = np.array([1, -1])[: 1 + self.paired] / size
        else:
            nudges = _NUDGE * np.eye(ratios.shape[-1])
            above, below = (np.moveaxis(ratios[..., None] + each, -2, 0) for each in (nudges, -nudges))
            by_ratio = (self._of_ratios(above) - self._of_ratios(below)) / (2 * _NUDGE) / size
        slopes[..., 0::2], slopes[..., 1::2] = by_ratio, -ratios * by_ratio
        return slopes

    def gradient(self, counts: Floats) -> Floats:
        """What one more item of each kind adds to the statistic."""
        return self.slopes(counts) @ self.weights

    def margin(self, limit: float) -> Floats:
        """Weights whose sum over the counts is at least 0 just when the model's ratio reaches `limit`."""
        return np.asarray(self.weights[0] - limit * self.weights[1])

    def furthest(self, corners: Floats, side: Side) -> Floats:
        """For each draw, the furthest that the statistic goes towards `side` in any of some boxes of counts.

        `corners` has the sums of `weights`, shaped (corner, box, sum, draw). A difference of compounds may
        turn anywhere in a box, so each model's metric, which cannot, is taken at its own worst corner.
        """
        if self.is_ratio or not self.paired:
            found = self.extremes(corners)
            values = self.of_sums(found.reshape(-1, *found.shape[2:]))
        else:
            own, baseline = side * np.array(
                [self._by_model(self._ratios(each)) for each in corners]
            ).swapaxes(0, 1)
            values = side * (own.max(axis=0) - baseline.min(axis=0)).round(DIGITS)
        return np.asarray(values.min(axis=0) if side < 0 else values.max(axis=0))

    def extremes(self, corners: Floats) -> Floats:
        """The points of a box of counts at which a ratio, or a difference of two, may be most extreme.

        `corners` is as for `furthest`, and neighbours differ in one bit of their position.
        Where one ratio stays level the other is monotone, so an extreme of their difference lies on an edge.
        A share s along an edge, a ratio is (a + s·da)/(b + s·db), with the slope (da·b − a·db)/(b + s·db)².
        So a difference turns where the two ratios' slopes are equal, which is linear in s after a root.
        """
        if not (self.can_turn and self.is_ratio):
            return corners
        found = list(corners)
        for one, other in itertools.combinations(range(len(corners)), 2):
            if (one ^ other).bit_count() == 1:
                start, step = corners[one], corners[other] - corners[one]
                sums, moves = (np.moveaxis(each, -2, 0) for each in (start, step))
                own, base = np.sqrt(np.abs(moves[0::2] * sums[1::2] - sums[0::2] * moves[1::2]))
                gap, closing = own * sums[3] - base * sums[1], base * moves[1] - own * moves[3]
                share = np.divide(gap, closing, np.zeros_like(gap), where=closing != 0)
                found.append(start + np.clip(share, 0, 1)[..., None, :] * step)
        return np.array(found)
