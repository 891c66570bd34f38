"""Rows with counts: a tally of labelled items, or distinct items that were each labelled once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import Category
from fhat.stats.data.units import Clusters
from fhat.stats.types import SKIP, Ints

_CELLS = 4
"""A confusion matrix has this many rows, and no test set has so few items."""
_MANY_TIES = 10
"""Two items with one score have one label at least half of the time. That so many pairs all differ is then
a chance of under one in a thousand."""


def _split(kinds: Ints, column: NDArray[Any]) -> Ints:
    """Return a number from 0 up for each row, shared by those that have one kind and one value."""
    values = np.unique(column, return_inverse=True)[1]
    return np.unique(kinds * len(kinds) + values, return_inverse=True)[1]


def is_tally(categories: Sequence[Category]) -> bool:
    """Tell whether the rows are plainly what grouping the items by their output and label gives.

    Such rows have no ids, no two of them are alike, and outputs come back with another label. The
    `categories` share their rows, as classes do.
    """
    first = categories[0]
    if first.ids.sent is not None:
        return False
    kinds = np.zeros(len(first.scores), np.int64)
    for column in filter(None, [first.strata, *first.slices.values()]):
        kinds = _split(kinds, column.codes)
    if first.inclusion is not None:
        kinds = _split(kinds, first.inclusion)
    for category in categories:
        kinds = _split(_split(kinds, category.scores), category.groups(paired=True))
    outputs = int(kinds.max()) + 1
    for category in categories:
        outcomes = np.full(len(kinds), SKIP + 1)
        outcomes[category.labels.index] = category.labels.value
        kinds = _split(kinds, outcomes)
    rows = int(kinds.max()) + 1
    if rows < len(kinds):
        return False
    return rows <= _CELLS or rows - outputs >= min(_MANY_TIES, rows / _CELLS)


def labelled_once(category: Category) -> Category:
    """Return the category with each row as a cluster, since one label speaks for all of a row's items."""
    if category.counts is None or category.clusters:
        return category
    return replace(category, clusters=Clusters.of(category.ids))
