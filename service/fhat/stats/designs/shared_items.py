"""Matching the units of several categories: by their ids, by their clusters, or by their rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from fhat.stats.designs.by_unit import ItemUnits
from fhat.stats.intervals.shared import SharedUnits
from fhat.stats.intervals.units import Units, distinct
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


def _can_match(categories: Sequence[ItemUnits], shares_rows: bool) -> bool:
    """Separate lists without ids may each have an order of its own. A row with `counts` is many items."""
    rows = [items.table.category.unweighted for items in categories]
    if any(
        items.table.queue or (own.by_class and own.by_class.is_range)
        for items, own in zip(categories, rows, strict=True)
    ):
        return False
    if any(items.is_clustered for items in categories):
        return all(items.is_clustered for items in categories)
    if shares_rows:
        return True
    return all(own.counts is None and own.ids.sent is not None for own in rows)


def _kept(names: Hashes, labelled: Hashes, step: int) -> tuple[Ints, Floats]:
    """Return the rows of labelled units and of one in `step` others, and the units that each stands for."""
    is_labelled = np.isin(names, labelled)
    rows = np.flatnonzero(is_labelled | (names % np.uint64(step) == 0))
    return rows, np.where(is_labelled[rows], 1.0, step)


def shared_units(categories: Sequence[ItemUnits], shares_rows: bool, are_classes: bool) -> SharedUnits | None:
    """Return the units that these categories have in common, or None if nothing shows which those are."""
    if not _can_match(categories, shares_rows):
        return None
    first, is_clustered = categories[0].table.category, categories[0].is_clustered
    names = [_names(categories[0])] if shares_rows else list(map(_names, categories))
    is_aligned = all(np.array_equal(own, names[0]) for own in names)
    names = names[:1] if is_aligned else names
    step = 1 if is_clustered else math.ceil(max(map(len, names)) / _MOST_UNLABELLED)
    kept: list[tuple[Ints, Floats]] = [(np.arange(len(own)), np.ones(len(own))) for own in names]
    if step > 1 and not any(items.table.category.fully_labelled for items in categories):
        by_category = zip(names * len(categories) if is_aligned else names, categories, strict=True)
        labelled = np.unique(np.concatenate([own[items.table.labels.index] for own, items in by_category]))
        kept = [_kept(own, labelled, step) for own in names]
    words = np.concatenate([own[rows] for own, (rows, _) in zip(names, kept, strict=True)])
    units, numbers = np.unique(words, return_inverse=True)
    copies = np.empty(len(units))
    copies[numbers] = np.concatenate([stands_for for _, stands_for in kept])
    sizes = np.ones(len(units))
    if is_clustered and is_aligned:
        sizes = first.unweighted.tally(numbers, len(units))
    elif is_aligned:
        copies[numbers] *= first.unweighted.weight(kept[0][0])

    stack = Units.stacked([items.items for items in categories])
    vectors = np.pad(stack.vectors, [(0, 0), (0, 1), (0, 0)])  # The last kind is that of an absent item.
    width = vectors.shape[1]
    usual = stack.copies.argmax(axis=1) if is_aligned else np.full(len(categories), width - 1)
    own_numbers = np.split(numbers, np.cumsum([len(rows) for rows, _ in kept])[:-1])
    entries = [(np.arange(len(units)), np.full(len(units), len(categories) * width), sizes)]
    for place, items in enumerate(categories):
        rows, number = kept[0 if is_aligned else place][0], own_numbers[0 if is_aligned else place]
        kinds = items.kinds() if len(rows) == len(items.table.cell) else items.kinds()[rows]
        unusual = np.flatnonzero(kinds != usual[place])
        weights = (
            items.table.category.unweighted.weight(rows[unusual]) if is_clustered else np.ones(len(unusual))
        )
        entries.append((number[unusual], place * width + kinds[unusual].astype(np.int64), weights))
    unit, column, weight = map(np.concatenate, zip(*entries, strict=True))
    members = sparse.csr_array((weight, (unit, column)), (len(units), len(categories) * width + 1))
    members, copies = distinct(members, copies)
    is_certain = stack.certain.any(axis=1).all()
    found = SharedUnits(
        vectors,
        copies,
        stack.possible,
        stack.estimate.ravel(),
        stack.half_steps,
        stack.certain.ravel() * is_certain,
        members,
        usual,
        are_classes,
    )
    return replace(found, constant=found.constant - found.total(copies[None])[0])
