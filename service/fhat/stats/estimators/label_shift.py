"""A reference's bounds when the share π of positives has changed, and each class's scores have not.

Let the tilt be logit π(batch) − logit π(reference), which `calibration/prevalence.py` bounds. A group of
items, the flagged or the others, whose share of positives is r in the reference then has (Elkan, 2001)

    r·e^tilt / (r·e^tilt + 1 − r)

in the batch. r is bounded from the group's labels as a whole. Score band by score band it would not do: a
band in which the reference happened to see no negative would stay wholly positive at any tilt.

The tilt, each r and the batch's own scatter are all bounded at the same error rate, and their distances add.
A sum of standard deviations is at least that of the sum at any correlation, so this holds for normal errors.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from fhat.stats.estimators.lewis import by_chances
from fhat.stats.estimators.reference import Banded, reference_pools
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import COLUMNS, Units, in_columns
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.table import RATES_OF_POSITIVES
from fhat.stats.types import SKIP, Floats

_POPULATION = 1e9
"""The items of a group that stands for the reference's population: too many for their own chance to show."""


def _population(banded: Banded) -> Evidence:
    """Return what the reference's labels say of its own population, in its own mix of bands."""
    sides = []
    for group, bands in enumerate(banded.bands):
        items = banded.reference_items(group)
        items = items + (items.sum() == 0)  # With no items there are no labels, so all is unknown.
        sides.append((group, bands, np.rint(items * _POPULATION / items.sum())))
    look = reference_pools(sides, future=True).look(future=True)
    return Evidence.of(counts_of(np.full(2, _POPULATION), np.zeros(2)), True, look)


def _at_rates(rates: Floats, sizes: Floats, unknown: Floats, future: bool) -> Units:
    """Return the units of a batch whose groups have these shares of positives among their known items."""
    known = sizes - unknown
    if future:
        by_outcome = (
            np.column_stack([known * (1 - rates), known * rates, unknown]) / np.maximum(sizes, 1)[:, None]
        )
        return Units.of(in_columns(np.eye(2)[:, :, None] * by_outcome), sizes)
    units = by_chances(known, known * rates, known * rates * (1 - rates))
    others = np.outer(unknown, np.eye(COLUMNS)[SKIP]).ravel()
    return replace(units, constant=units.constant + others)


def under_label_shift(
    banded: Banded,
    tilts: Callable[[float], Sequence[float]],
    counts: Floats,
    future: bool,
    others: Sequence[Look] = (),
) -> Evidence:
    """Return bounds that hold at each of an error rate's `tilts`, and under the `others` readings too."""
    population = _population(banded)
    unknown = banded.unknown(future)
    sizes = np.array([side.sum() for side in banded.sizes])

    @cache
    def looks(alpha: float) -> list[Look]:
        found = list(others)
        ends = population.bounds(RATES_OF_POSITIVES, alpha, alpha)
        for tilt, rates in itertools.product(tilts(alpha), np.array(list(itertools.product(*ends)))):
            odds = rates * np.exp(tilt)
            found.append(Look(_at_rates(odds / (odds + (1 - rates)), sizes, unknown, future)))
        return found

    return Evidence(counts, future, looks)
