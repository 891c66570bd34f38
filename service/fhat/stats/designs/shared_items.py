"""Matching the units of several categories: by their ids, by their clusters, or by their rows."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.constant import constant
from fhat.stats.data.ids import Ids
from fhat.stats.designs.by_unit import ItemUnits
from fhat.stats.intervals.shared import SharedUnits
from fhat.stats.intervals.units import Units, Vectors, distinct
from fhat.stats.types import Floats, Hashes, Ints

_MOST_UNLABELLED = 10_000
"""Of more unlabelled items, about this many stand for all. They show only how the batch's mix of scores
varies, which even a class of 1% then has a hundred items for."""


def _names(items: ItemUnits) -> Hashes:
    """Return a word for each row that is the same for all rows of a unit, in every category."""
    category = items.table.category
    if items.is_clustered and category.clusters:
        return np.asarray(category.clusters.keys[category.clusters.codes])
    return category.ids.codes


def _have_same_clusters(rows: Sequence[Category]) -> bool:
    """Tell whether an item's cluster has one name in all lists. Without ids, all must have the same names."""
    names = [category.clusters.keys[category.clusters.codes] for category in rows if category.clusters]
    if any(category.ids.sent is None for category in rows):
        return all(np.array_equal(np.unique(keys), np.unique(names[0])) for keys in names)
    ids = np.concatenate([category.ids.codes for category in rows])
    clusters = np.concatenate(names)
    _, first, place = np.unique(ids, return_index=True, return_inverse=True)
    return np.array_equal(clusters, clusters[first][place])


def have_ids(rows: Sequence[Category]) -> bool:
    """Tell whether each row names one item. Lists without ids may each have an order of its own."""
    return all(category.unweighted.counts is None and category.ids.sent is not None for category in rows)


def are_matched(batch: Batch) -> bool:
    """Tell whether the batch shows which items its categories share."""
    return batch.shares_rows or have_ids(batch.categories)


def _can_match(categories: Sequence[ItemUnits], shares_rows: bool) -> bool:
    rows = [items.table.category.unweighted for items in categories]
    if any(len(items.looks) > 1 for items in categories):
        return False
    if any(items.is_clustered for items in categories):
        return all(items.is_clustered for items in categories) and (shares_rows or _have_same_clusters(rows))
    return shares_rows or have_ids(rows)


def _kept(names: Hashes, labelled: Hashes | None, step: int) -> tuple[Ints, Floats]:
    """Return the rows of labelled units and of one in `step` others, and the units that each stands for."""
    if labelled is None:
        return np.arange(len(names)), np.ones(len(names))
    is_labelled = np.isin(names, labelled)
    rows = np.flatnonzero(is_labelled | (names % np.uint64(step) == 0))
    return rows, np.where(is_labelled[rows], 1.0, step)


class _Matching:
    """Which unit each row of each category belongs to."""

    def __init__(self, categories: Sequence[ItemUnits], shares_rows: bool) -> None:
        self._categories, first = categories, categories[0]
        names = [_names(first)] if shares_rows else list(map(_names, categories))
        self.is_aligned = all(np.array_equal(row_names, names[0]) for row_names in names)
        """All categories have the same rows, so the lists here have just one entry."""
        self._names = names[:1] if self.is_aligned else names
        step = 1 if first.is_clustered else math.ceil(max(map(len, names)) / _MOST_UNLABELLED)
        labelled = self._labelled() if step > 1 else None
        self._rows, stand_for = zip(
            *(_kept(row_names, labelled, step) for row_names in self._names), strict=True
        )
        self.copies: Floats
        """The number of units that each stands for."""
        if self.is_aligned and not first.is_clustered:
            self._merge_like_rows(stand_for[0])
        else:
            self._match_names(np.concatenate(stand_for))

    def _match_names(self, stand_for: Floats) -> None:
        """Make one unit of the rows that have one name."""
        words = np.concatenate([names[rows] for names, rows in zip(self._names, self._rows, strict=True)])
        _, first_rows, numbers = np.unique(words, return_index=True, return_inverse=True)
        self._units = np.split(numbers, np.cumsum(list(map(len, self._rows)))[:-1])
        self.copies = stand_for[first_rows]

    def _merge_like_rows(self, stand_for: Floats) -> None:
        """Let one row stand for all that are like it in every category, which saves most of the memory."""
        (rows,) = self._rows
        sums = np.zeros(len(rows), np.uint64)
        for items, key in zip(self._categories, Ids(len(self._categories)).codes, strict=True):
            sums += key * items.kinds()[rows].astype(np.uint64)
        _, first_rows, numbers = np.unique(sums, return_index=True, return_inverse=True)
        weights = self._categories[0].table.category.unweighted.weight(rows)
        self.copies = np.bincount(numbers, stand_for * weights).astype(np.float64)
        self._rows = (rows[first_rows],)
        self._units = [np.arange(len(first_rows))]

    def _labelled(self) -> Hashes | None:
        """Return the units that have a label in any category, or None if a category has all its labels."""
        if any(items.table.category.fully_labelled for items in self._categories):
            return None
        by_category = zip(itertools.cycle(self._names), self._categories)
        return np.unique(np.concatenate([names[items.table.labels.index] for names, items in by_category]))

    def _of_category(self, place: int) -> tuple[Ints, Ints, Floats]:
        """Return for each kept row its unit, its kind of item, and the items that it adds to its unit."""
        items = self._categories[place]
        entry = 0 if self.is_aligned else place
        rows, kinds = self._rows[entry], items.kinds()
        counts = (
            items.table.category.unweighted.weight(rows) if items.is_clustered else constant(len(rows), 1)
        )
        return self._units[entry], kinds[rows], counts

    def members(self, usual: Ints, width: int) -> Vectors:
        """Return `SharedUnits.members`, for categories that have `width` kinds of item each."""
        entries = []
        for place in range(len(usual)):
            units, kinds, counts = self._of_category(place)
            unusual = np.flatnonzero(kinds != usual[place])
            entries.append((units[unusual], place * width + kinds[unusual].astype(np.int64), counts[unusual]))
        if self.is_aligned:
            units, _, counts = self._of_category(0)
            entries.append((units, np.full(len(units), len(usual) * width), counts))
        units, columns, counts = map(np.concatenate, zip(*entries, strict=True))
        return sparse.csr_array((counts, (units, columns)), (len(self.copies), len(usual) * width + 1))


def _have_one_sample(categories: Sequence[ItemUnits]) -> bool:
    """Tell whether the same items have labels in all the categories."""
    drawn = (np.sort(items.table.category.ids.codes[items.table.labels.index]) for items in categories)
    return all(itertools.starmap(np.array_equal, itertools.pairwise(drawn)))


def shared_units(categories: Sequence[ItemUnits], shares_rows: bool, are_classes: bool) -> list[SharedUnits]:
    """Return each reading of the units that these fixed samples have in common. It is none if nothing shows.

    In a batch, only the draw varies. Where the categories drew different items, their errors then lie between
    those of one draw and those of independent draws, so both are readings.
    """
    if not _can_match(categories, shares_rows):
        return []
    matching = _Matching(categories, shares_rows)
    stack = Units.stacked([items.items for items in categories])
    # A last kind adds nothing. Where the categories' items differ, that of an absent item is the usual one.
    vectors = np.pad(stack.vectors, [(0, 0), (0, 1), (0, 0)])
    absent = np.full(*stack.copies.shape)

    def reading(members: Vectors, copies: Floats, usual: Ints) -> SharedUnits:
        found = SharedUnits(
            vectors=vectors,
            copies=copies,
            possible=stack.possible,
            constant=stack.estimate.ravel(),
            half_steps=stack.half_steps,
            certain=stack.certain.ravel() * stack.certain.any(axis=1).all(),
            members=members,
            usual=usual,
            are_classes=are_classes,
        )
        return replace(found, constant=found.constant - found.total(copies[None])[0])

    usual = stack.copies.argmax(axis=1) if matching.is_aligned else absent
    as_one = reading(*distinct(matching.members(usual, vectors.shape[1]), matching.copies), usual)
    if categories[0].future or _have_one_sample(categories):
        return [as_one]
    copies = np.pad(stack.copies, [(0, 0), (0, 1)]).ravel()
    return [as_one, reading(sparse.eye_array(len(copies), len(copies) + 1, format="csr"), copies, absent)]
