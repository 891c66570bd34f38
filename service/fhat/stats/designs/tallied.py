"""Rows with counts: a tally of labelled items, or distinct items that were each labelled once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.category import Category
from fhat.stats.data.tally import combined
from fhat.stats.data.units import Clusters
from fhat.stats.types import SKIP, Ints

_CELLS = 4
"""A confusion matrix has this many rows, and no test set has so few items."""
_MANY_TIES = 10
"""Two items with one score have one label at least half of the time. That so many pairs all differ is then
a chance of under one in a thousand."""


def _outputs(categories: Sequence[Category]) -> Iterator[NDArray[Any]]:
    """Yield each column by which a tally would group the items, except their labels."""
    first = categories[0]
    for column in filter(None, [first.strata, *first.slices.values()]):
        yield column.codes
    if first.inclusion is not None:
        yield first.inclusion
    for category in categories:
        yield category.scores
        yield category.groups(paired=True)


def _outcomes(category: Category) -> Ints:
    """Return each row's label, with a code of its own for none."""
    outcomes = np.full(len(category.scores), SKIP + 1)
    outcomes[category.labels.index] = category.labels.value
    return outcomes


def is_tally(categories: Sequence[Category]) -> bool:
    """Tell whether the rows are plainly what grouping the items by their output and label gives.

    Such rows have no ids, no two of them are alike, and outputs come back with another label. The
    `categories` share their rows, as classes do.
    """
    if categories[0].ids.sent is not None:
        return False
    kinds = combined(_outputs(categories))
    outputs = int(kinds.max()) + 1
    rows = int(combined(chain([kinds], map(_outcomes, categories))).max()) + 1
    if rows < len(kinds):
        return False
    return rows <= _CELLS or rows - outputs >= min(_MANY_TIES, rows / _CELLS)


def labelled_once(category: Category) -> Category:
    """Return the category with each row as a cluster, since one label speaks for all of a row's items."""
    if category.counts is None or category.clusters:
        return category
    return replace(category, clusters=Clusters.of(category.ids))
