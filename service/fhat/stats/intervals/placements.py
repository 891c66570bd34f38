"""Every harmful way to place the imaginary label and the unknown items, in each draw.

Each such way gives counts that are sums and differences of a few rows of draws: the items by outcome, the
label itself, and the items that its pieces turn. Which rows they are depends on no data. So that table is
made once, and a category's counts are its product with the category's rows.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np

from fhat.stats.intervals.evidence import Draws
from fhat.stats.metrics.statistic import Directions
from fhat.stats.types import SKIP, Floats

_Place: TypeAlias = tuple[int, int]
"""A group, and the outcome that the label has there."""

_PIECES = {1: 1, 2: 4}
"""The pieces of the imaginary label, by the number of harmful places. Quarters come within 1% of the worst
split for 5 labels in each. With more places, as against a baseline, halves must do."""
_ROUNDING = 1e-9
"""Keeps a whole number from being rounded down to the one below."""


def harmful_outcome(way: int) -> int:
    """The outcome that moves a group's positives that way."""
    return int(way > 0)


@dataclass(frozen=True)
class ImaginaryLabel:
    """What it does to one category's counts."""

    masses: Floats
    """One for each draw."""
    weights: Sequence[float]
    """The items that a unit of its mass adds, by outcome. It is no item of a batch, so there they are 0."""
    turned: Callable[[int, int, Floats], Floats] | None
    """The items that it takes from the other outcome, given a group, its outcome and masses shaped (pieces,
    draw). None where every item has a label."""
    turns_whole_items: bool = False
    """So it does in a batch, where no other group can use what is left of its mass."""


class _Placed:
    """One category's counts, by the directions that do harm."""

    def __init__(self, items: Floats, label: ImaginaryLabel) -> None:
        self._label = label
        self._shared = [items.reshape(-1, items.shape[-1]), np.multiply.outer(label.weights, label.masses)]
        self._has_unknown = tuple(bool(own[SKIP].any()) for own in items)
        self._turned_by_pieces: dict[_Place, dict[int, Floats]] = {}
        self._latest: tuple[tuple[Directions, int], Floats] | None = None

    def _turned(self, place: _Place, pieces: int) -> Floats:
        """By 1, 2, ... pieces of the label."""
        label, known = self._label, self._turned_by_pieces.setdefault(place, {})
        assert label.turned is not None
        finer = next((each for each in known if each % pieces == 0), pieces)
        if finer not in known:
            known[finer] = label.turned(*place, _fractions(finer) * label.masses)
        items = known[finer][finer // pieces - 1 :: finer // pieces]
        return np.floor(items + _ROUNDING) if label.turns_whole_items and pieces == 1 else items

    def _rows(self, directions: Directions, pieces: int) -> Floats:
        """Only the latest are kept, so that a category's work stays in the processor's cache."""
        key = (directions, pieces) if self._label.turned else ((), 0)
        if self._latest is None or self._latest[0] != key:
            turned = [self._turned(each, pieces) for each in _places(key[0])]
            self._latest = key, np.concatenate([*self._shared, *turned])
        return self._latest[1]

    def weighed(self, weights: Floats, directions: Directions, is_ratio: bool = False) -> Floats:
        """As `Draws.weighed`.

        A label that turns no other item harms a ratio most with all of it in one place.
        """
        turns = self._label.turned is not None
        pieces = 1 if is_ratio and not turns else _PIECES.get(len(_places(directions)), 2)
        table = weights @ _table(directions, self._has_unknown, pieces, turns)
        rows = self._rows(directions, pieces)
        return (table.reshape(-1, len(rows)) @ rows).reshape(*table.shape[:-1], -1)


def with_imaginary_label(items: Floats, label: ImaginaryLabel) -> Draws:
    """For `items` shaped (group, outcome, draw)."""
    weighed = _Placed(items, label).weighed
    return Draws(lambda directions: weighed(np.eye(2 * len(items)), directions), weighed)


@cache
def _fractions(pieces: int) -> Floats:
    return np.arange(1, pieces + 1)[:, None] / pieces


@lru_cache(maxsize=256)
def _places(directions: Directions) -> list[_Place]:
    return [(group, harmful_outcome(way)) for group, ways in enumerate(directions) for way in ways]


@lru_cache(maxsize=64)
def _table(directions: Directions, has_unknown: tuple[bool, ...], pieces: int, turns: bool) -> Floats:
    """Each count's share of each row, shaped (corner, variant, count, row).

    The rows are the items by group and outcome, the label by outcome and, if it `turns` any, the items that
    1, 2, ... pieces turn in each place.
    """
    places, groups = _places(directions), len(directions)
    rows = np.eye(3 * groups + 2 + len(places) * pieces)
    items, label, turned = np.split(rows, [3 * groups, 3 * groups + 2])
    items, turned = items.reshape(groups, 3, -1), turned.reshape(len(places), pieces, -1)
    splits = _splits(places, pieces)
    variants = np.zeros((len(splits), groups, 2, len(rows)))
    for variant, split in zip(variants, splits, strict=True):
        for (group, outcome), taken in split.items():
            moved = turned[places.index((group, outcome)), taken - 1]
            variant[group, outcome] = moved + taken / pieces * label[outcome]
            variant[group, 1 - outcome] = -moved
    table = _settled(items, directions, has_unknown)[:, None] + variants
    used = len(rows) if turns else 3 * groups + 2
    return np.ascontiguousarray(table.reshape(-1, len(splits), 2 * groups, len(rows))[..., :used])


def _settled(items: Floats, directions: Directions, has_unknown: Sequence[bool]) -> Floats:
    """Every harmful way to give each group's unknown items an outcome, shaped (way, group, outcome, row)."""
    choices = [
        ways if len(ways) > 1 and is_open else (ways or (1,))[:1]
        for is_open, ways in zip(has_unknown, directions, strict=True)
    ]
    settled = []
    for ways in itertools.product(*choices):
        counts = items[:, :SKIP].copy()
        for group, way in enumerate(ways):
            counts[group, harmful_outcome(way)] += items[group, SKIP]
        settled.append(counts)
    return np.array(settled)


def _splits(places: list[_Place], pieces: int) -> list[Counter[_Place]]:
    """Every way to share the pieces among the places, with one place per group."""
    ways = map(Counter, itertools.combinations_with_replacement(places, pieces))
    return [way for way in ways if len({group for group, _ in way}) == len(way)]
