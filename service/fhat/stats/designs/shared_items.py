"""Matching the items of several categories, by their ids or their positions."""

import math
from collections.abc import Sequence

import numpy as np

from fhat.stats.data.ids import Ids
from fhat.stats.designs.by_unit import has_units, units_of
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.category_covariance import Covariance, Items, SharedItems
from fhat.stats.relation import is_sorted_by_score
from fhat.stats.types import Ints

_SUBSAMPLE = 10_000
"""Items. Even a class of 1% then has a hundred, and the cost does not grow with the batch."""


def _are_same(ids: Sequence[Ids]) -> bool:
    first = ids[0]
    return all(each is first or (each.sent is first.sent is None and each.size == first.size) for each in ids)


def _numbered(ids: Sequence[Ids], rows: Sequence[Ints]) -> list[Ints]:
    """These rows of each category, numbered alike in all."""
    if _are_same(ids):
        marked = np.zeros(ids[0].size, np.bool_)
        distinct = {id(index): index for index in rows}  # Classes share theirs.
        for index in distinct.values():
            marked[index] = True
        number = np.cumsum(marked) - 1
        numbered = {key: number[index] for key, index in distinct.items()}
        return [numbered[id(index)] for index in rows]
    codes = np.concatenate([each.codes[index] for each, index in zip(ids, rows, strict=True)])
    return np.split(np.unique(codes, return_inverse=True)[1], np.cumsum([len(index) for index in rows])[:-1])


def _subsamples(tables: Sequence[Crosstab], ids: Sequence[Ids]) -> list[Items]:
    """An item's id decides, so that it is in all of them or in none."""
    step = math.ceil(max(each.size for each in ids) / _SUBSAMPLE)
    chosen = {each: np.flatnonzero(each.codes % np.uint64(step) == 0) for each in set(ids)}
    rows = [chosen[each] for each in ids]
    return [
        Items(number, table.cell[index], np.full(len(index), float(step)))
        for table, index, number in zip(tables, rows, _numbered(ids, rows), strict=True)
    ]


def _share_masses(tables: Sequence[Crosstab], future: bool) -> bool:
    """All have the same units. Each unit then has one mass in all their draws, which lack no covariance."""
    first, *others = (units_of(table.category) if has_units(table, future) else None for table in tables)
    return bool(first) and all(each and first and np.array_equal(each.keys, first.keys) for each in others)


def covariance_of(tables: Sequence[Crosstab], future: bool) -> Covariance | None:
    """None if the items can't be matched, as rows with `counts` can't."""
    if any(has_units(table, future) for table in tables):
        return Covariance((), future) if _share_masses(tables, future) else None
    ids = [table.category.ids for table in tables]
    # In lists that are each sorted by their own score, one position holds different items.
    can_match = all(each.sent is not None for each in ids) or (
        _are_same(ids) and sum(is_sorted_by_score(table.category.scores) for table in tables) < 2
    )
    if not can_match or any(table.category.counts is not None for table in tables):
        return None
    numbers = _numbered(ids, [table.labels.index for table in tables])
    labelled = 1 + max(each.max(initial=0) for each in numbers)
    differ = future and any(len(each) < labelled for each in numbers)
    subsamples = _subsamples(tables, ids) if differ else [None] * len(tables)
    categories = [
        SharedItems(
            table.summary, Items(number, table.label_cell, table.label_weight), table.labels.value, subsample
        )
        for table, number, subsample in zip(tables, numbers, subsamples, strict=True)
    ]
    return Covariance(categories, future)
