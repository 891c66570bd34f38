"""Rows with counts: a tally of labelled items, or distinct items that were each labelled once."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import Category
from fhat.stats.data.units import Clusters
from fhat.stats.types import SKIP

_CELLS = 4
"""A confusion matrix has this many rows, and no test set has so few items."""
_MANY_TIES = 10
"""Two items with one score have one label at least half of the time. That so many pairs all differ is then
a chance of under one in a thousand."""


def is_tally(category: Category) -> bool:
    """Tell whether the rows are plainly what grouping the items by their score and label gives.

    Such rows have no ids, no two of them are alike, and scores come back with another label.
    """
    if category.ids.sent is not None:
        return False
    outcomes = np.full(len(category.scores), SKIP + 1)
    outcomes[category.labels.index] = category.labels.value
    groupings = filter(None, [category.strata, *category.slices.values()])
    known: list[NDArray[Any]] = [
        category.scores,
        category.groups(paired=True),
        *(column.codes for column in groupings),
    ]
    if category.inclusion is not None:
        known.append(category.inclusion)
    outputs = len(np.unique(np.column_stack(known), axis=0))
    rows = len(np.unique(np.column_stack([*known, outcomes]), axis=0))
    if rows < len(category.scores):
        return False
    return rows <= _CELLS or rows - outputs >= min(_MANY_TIES, rows / _CELLS)


def labelled_once(category: Category) -> Category:
    """Return the category with each row as a cluster, since one label speaks for all of a row's items."""
    if category.counts is None or category.clusters:
        return category
    return replace(category, clusters=Clusters.of(category.ids))
