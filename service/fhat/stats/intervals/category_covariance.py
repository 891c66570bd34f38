"""How the errors of categories move together, because they are judged on the same items.

Item i has an influence u(i, c) on an average through category c (the delta method). With one Exp(1) mass per
item, the average's cumulant of order r is (r−1)!·Σᵢ (Σ_c u)ʳ. The categories are drawn with a mass per item
and category, which gives (r−1)!·Σᵢ Σ_c uʳ. The difference is what their summed draws lack.

An influence has two independent parts:

1. A label of weight w stands for others. That gives √(w·(w − 1))·(label − its cell's rate) times the effect
   of one item turning positive.
2. For the future, its item is also one of the population's. That gives √w times the effect of one more such.

Categories that label different items still share the batch, and so the chance sizes of their cells. Part 2
then shows too little of that, and the rest is taken from the cells of items with or without a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.constant import is_constant
from fhat.stats.data.tally import tally
from fhat.stats.intervals.cells import FEW_LABELS, in_domains
from fhat.stats.progress import each_in_turn
from fhat.stats.summary import Summary
from fhat.stats.types import SKIP, TINY, Floats, Ints

_NEARLY_ALL = 0.9
"""Where so many items are of one kind, as a class's true negatives are, only the others are visited."""


@dataclass(frozen=True)
class Items:
    """Some of a category's items."""

    number: Ints
    """From 0, and alike in all the categories."""
    cell: Ints
    weight: Floats
    """The items that each stands for."""


@dataclass(frozen=True)
class _Influence:
    """Each item's is its factor times the row `kind` of `effects`, which has a column per average."""

    number: Ints
    factor: Floats
    effects: Floats
    kind: NDArray[np.signedinteger]


@dataclass(frozen=True)
class SharedItems:
    """All that a covariance needs of one category."""

    summary: Summary
    labelled: Items
    outcome: NDArray[np.int8]
    """Of each labelled item."""
    subsample: Items | None
    """The same share of the batch's items in every category, where their labelled items differ."""

    def influences(self, effects: Floats) -> list[_Influence | None]:
        """Parts 1 and 2. With a subsample, then what the cells alone give: by the labels, and by that."""
        summary, number, cell = self.summary, self.labelled.number, self.labelled.cell
        if not self.subsample and (summary.answers == summary.size).all():  # No label stands for another.
            kind = 2 * (cell & (summary.groups - 1)) + self.outcome  # `&` is a quick `%`, for 2 or 4 groups.
            return [None, _Influence(number, self.labelled.weight, effects, kind)]
        by_chance = (in_domains(summary) & ~summary.unequal)[cell]
        weight = np.where(by_chance, 1 / np.maximum(summary.chance[cell], TINY), self.labelled.weight)
        of_group = summary.by_group(summary.size * summary.rates) / np.maximum(
            summary.by_group(summary.size), 1
        )
        rates = np.where(summary.drawn >= FEW_LABELS, summary.rates, of_group[summary.group])
        group, turning = summary.group[cell], effects[1::2] - effects[0::2]
        label = np.where(self.outcome == SKIP, 1 - group % 2, self.outcome)  # A skip counts as an error.
        found: list[_Influence | None] = [
            _Influence(number, np.sqrt(weight * (weight - 1)) * (label - rates[cell]), turning, group),
            _Influence(number, np.sqrt(weight), effects, 2 * group + label),
        ]
        if items := self.subsample:
            of_cell = effects[2 * summary.group] + rates[:, None] * turning[summary.group]
            found.append(_Influence(number, np.sqrt(weight), of_cell, cell))
            found.append(_Influence(items.number, np.sqrt(items.weight), of_cell, items.cell))
        return found


class _Lacking:
    """The difference of the two formulas, summed a category at a time."""

    def __init__(self, items: int, averages: int) -> None:
        self._by_item, self._of_all = np.zeros((items, averages)), np.zeros(averages)
        self._apart = np.zeros((2, averages))

    def add(self, own: _Influence) -> None:
        kinds, has_all = len(own.effects), len(own.number) == len(self._by_item)
        if is_constant(own.factor, 1):
            squares = cubes = tally(own.kind, kinds)
            usual = int(squares.argmax())
            is_sparse = has_all and squares[usual] > _NEARLY_ALL * len(own.number)
        else:
            squares, cubes = (
                tally(own.kind, kinds, each) for each in (own.factor**2, own.factor**2 * own.factor)
            )
            is_sparse = False
        if is_sparse:
            rows = np.flatnonzero(own.kind != usual)
            self._of_all += own.effects[usual]
            self._by_item[own.number[rows]] += own.effects[own.kind[rows]] - own.effects[usual]
        else:  # A slice is several times faster than a list of all the rows.
            added = own.effects.take(own.kind, axis=0)
            added *= own.factor[:, None]
            in_order = has_all and (own.number[1:] > own.number[:-1]).all()
            self._by_item[slice(None) if in_order else own.number] += added
        effects_squared = own.effects**2
        self._apart += [squares @ effects_squared, cubes @ (effects_squared * own.effects)]

    def cumulants(self) -> Floats:
        """For r = 2 and r = 3."""
        by_item = self._by_item + self._of_all
        squares = np.square(by_item)
        together = np.array([squares.sum(axis=0), (squares * by_item).sum(axis=0)])
        return np.asarray((together - self._apart) * [[1], [2]])


@dataclass(frozen=True)
class Covariance:
    """Of several categories."""

    categories: Sequence[SharedItems]
    future: bool

    def cumulants(self, effects: Floats) -> Floats:
        """The variance and the third cumulant that are lacking, with a column per average.

        `effects` has for each category what one more item of each kind adds to each average.
        """
        labelled = 1 + max(each.labelled.number.max(initial=0) for each in self.categories)
        sampled = 1 + max(
            each.subsample.number.max(initial=0) if each.subsample else 0 for each in self.categories
        )
        parts = [_Lacking(items, effects[0].shape[1]) for items in (labelled, labelled, labelled, sampled)]
        for each, own in zip(each_in_turn(self.categories), effects, strict=True):
            for part, influence in zip(parts, each.influences(own), strict=False):
                if influence:
                    part.add(influence)
        of_labels, of_population, shown, whole = (each.cumulants() for each in parts)
        found = of_labels + self.future * of_population
        found[0] += np.maximum(whole[0] - shown[0], 0)
        return np.asarray(found)
