"""A sample with known, unequal inclusion probabilities π. A label weighs 1/π (Horvitz and Thompson, 1952)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.designs.cells import least_useful_chance
from fhat.stats.designs.sample import Crosstab, Sample
from fhat.stats.designs.selected import UNLABELLED_AND_LABELLED
from fhat.stats.summary import POWERS, Summary
from fhat.stats.types import Floats, Ints

_STRATA = (*UNLABELLED_AND_LABELLED, "sampled")
_GIVEN_UP = 0
"""The stratum of the unlabelled items that no label speaks for."""
_SAMPLED = _STRATA.index("sampled")
"""This stratum, and any after it, are those with unequal chances."""
_HALVINGS = 40
"""A chance under 2 to the minus this is none."""


@dataclass(frozen=True, kw_only=True)
class WeightedSample(Sample):
    """The labels of some strata were drawn with the chances `inclusion`, of which there is one per row."""

    inclusion: Floats

    def summary(self, table: Crosstab) -> Summary:
        equal = super().summary(table)
        unequal = np.arange(len(table.size)) // equal.groups >= _SAMPLED
        chance = np.where(unequal, 1.0, equal.chance)
        rows = self.stratum >= _SAMPLED
        np.minimum.at(chance, table.cell[rows], self.inclusion[rows])
        others = [table.by_outcome(table.label_count * (table.label_weight - 1) ** power) for power in POWERS]
        return replace(equal, chance=chance, unequal=unequal, others=np.stack(others, axis=1))

    def within(self, rows: Ints, table: Crosstab) -> Self:
        return replace(super().within(rows, table), inclusion=self.inclusion[rows])

    def weights(self, table: Crosstab, index: Ints) -> Floats:
        stratum = self.stratum[index]
        chance = np.where(stratum >= _SAMPLED, self.inclusion[index], 1.0)
        return np.asarray((stratum != _GIVEN_UP) / chance)


def weighted(category: Category) -> Sample:
    """Return the sample in which each row was drawn with its own inclusion probability.

    Items that were sure to be drawn, or had next to no chance, are left out of the sample proper. Their
    labels, if any, settle just themselves.
    """
    inclusion = category.inclusion
    assert inclusion is not None
    is_sampled = (inclusion >= least_useful_chance(Ranked(inclusion, category.counts))) & (inclusion < 1)
    return WeightedSample(
        stratum=np.where(is_sampled, _SAMPLED, category.is_labelled),
        strata=_STRATA,
        labels=category.labels,
        draw="poisson",
        chances=np.array([0.0, 1.0, 1.0]),
        inclusion=inclusion,
    )


def by_chance(category: Category) -> Sample:
    """Return the weighted sample with a stratum for each halving of the chance, and none given up.

    Many small samples add up by those strata.
    """
    inclusion = category.inclusion
    assert inclusion is not None
    halvings = np.floor(-np.log2(np.maximum(inclusion, 2.0**-_HALVINGS))).astype(np.int64)
    return WeightedSample(
        stratum=np.where((halvings < _HALVINGS) & (inclusion < 1), _SAMPLED + halvings, category.is_labelled),
        strata=(*UNLABELLED_AND_LABELLED, *(f"under 1 in {2**power}" for power in range(_HALVINGS))),
        labels=category.labels,
        draw="poisson",
        chances=np.array([0.0, 1.0, *[1.0] * _HALVINGS]),
        inclusion=inclusion,
    )


def fits_chances(category: Category) -> bool:
    """Tell whether the labels number from half to twice what their chances say, or differ only by luck.

    Luck is five standard deviations of a Poisson count, and three more labels for its long tail. Items that
    were sure of a label say nothing of the others, and are left out.
    """
    assert category.inclusion is not None
    is_sure, index = category.inclusion >= 1, category.labels.index
    expected = float(category.tally(is_sure.view(np.int8), 2, category.inclusion)[0])
    drawn = float(category.weight(index) @ ~is_sure[index])
    return expected / 2 <= drawn <= 2 * expected or abs(drawn - expected) <= 5 * expected**0.5 + 3
