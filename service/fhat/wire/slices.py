"""Slices whose names are spelt in several ways, as one slice each."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Strata
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Notice
from fhat.wire.names import first_spellings, name_key

CROSS = "+"
"""The sign between the values of crossed columns."""
_BEYOND_CHANCE = 0.01
"""The p-value at which spellings may be different slices. A false doubt costs only respelling them."""


def _spellings(categories: Mapping[str, Category], by: str) -> dict[str, str]:
    """Return the spelling to keep for each value that the column has in any category."""
    values = {
        value
        for category in categories.values()
        if by in category.slices
        for value in category.slices[by].names
    }
    shortest_first = sorted(values, key=lambda value: (len(value), value))
    return first_spellings(shortest_first, lambda value: tuple(map(name_key, value.split(CROSS))))


def _merged(column: Strata, spellings: Mapping[str, str]) -> Strata:
    names = list(dict.fromkeys(spellings[name] for name in column.names))
    places = {name: at for at, name in enumerate(names)}
    codes = np.array([places[spellings[name]] for name in column.names], np.int64)
    return Strata(tuple(names), codes[column.codes], as_spelt=column)


def _spellings_differ(category: Category, column: Strata) -> bool:
    """Tell whether the model errs more often under one spelling than under the others of its slice.

    Then the merged slice may hide a bad one. Each spelling's errors are held against the binomial at its
    slice's rate, among the negatives and among the positives.
    """
    assert column.as_spelt is not None
    labels = category.labels.answered()
    is_wrong = category.flagged[labels.index] != labels.value
    slices, spellings = (
        2 * strata.codes[labels.index] + labels.value for strata in (column, column.as_spelt)
    )
    rates = np.bincount(slices, is_wrong) / np.maximum(np.bincount(slices), 1)
    _, first, places = np.unique(spellings, return_index=True, return_inverse=True)
    errors = np.bincount(places, is_wrong)
    sizes = np.bincount(places)
    return bool(bdtrc(errors - 1, sizes, rates[slices[first]]).min(initial=1) < _BEYOND_CHANCE)


def with_one_spelling(categories: Mapping[str, Category]) -> dict[str, Category]:
    """Return the categories with the same spelling of each slice in all, and a notice where any differed."""
    found = dict(categories)
    for by in dict.fromkeys(by for category in categories.values() for by in category.slices):
        spellings = _spellings(categories, by)
        others = [value for value, kept in spellings.items() if value != kept]
        if not others:
            continue
        kept = dict.fromkeys(spellings[value] for value in others)
        notice = Notice.of("names_merged", by=by, others=others, kept=kept)
        for name, category in found.items():
            if by in category.slices:
                slices = category.slices | {by: _merged(category.slices[by], spellings)}
                merged = replace(category, slices=slices)
                if _spellings_differ(merged, slices[by]):
                    found[name] = replace(merged, doubts=(*category.doubts, Doubt(notice)))
                else:
                    found[name] = replace(merged, notices=(*category.notices, notice))
    return found
