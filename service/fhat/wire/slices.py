"""Slices whose names are spelt in several ways, as one slice each."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import Category, Strata
from fhat.stats.types import Notice
from fhat.wire.errors import shown
from fhat.wire.names import listed, name_key

CROSS = "+"
"""It stands between the values of crossed columns."""


def _spellings(categories: Mapping[str, Category], by: str) -> dict[str, str]:
    """Return the spelling to keep for each value that the column has in any category."""
    values = {value for own in categories.values() if by in own.slices for value in own.slices[by].names}
    first: dict[tuple[str, ...], str] = {}
    return {
        value: first.setdefault(tuple(map(name_key, value.split(CROSS))), value)
        for value in sorted(values, key=lambda value: (len(value), value))
    }


def _merged(column: Strata, spellings: Mapping[str, str]) -> Strata:
    names = list(dict.fromkeys(spellings[name] for name in column.names))
    places = {name: at for at, name in enumerate(names)}
    codes = np.array([places[spellings[name]] for name in column.names], np.int64)
    return Strata(tuple(names), codes[column.codes], as_spelt=column)


def with_one_spelling(categories: Mapping[str, Category]) -> dict[str, Category]:
    """Return the categories with the same spelling of each slice in all, and a notice where any differed."""
    found = dict(categories)
    for by in dict.fromkeys(by for category in categories.values() for by in category.slices):
        spellings = _spellings(categories, by)
        others = [value for value, kept in spellings.items() if value != kept]
        if not others:
            continue
        kept = dict.fromkeys(spellings[value] for value in others)
        message = (
            f"Under {shown(by)}, {listed(others)} count as {listed(kept)}, which differ only in spelling. If "
            "they are slices of their own, give them other names."
        )
        notice = Notice("names_merged", message)
        for name, category in found.items():
            if by in category.slices:
                slices = category.slices | {by: _merged(category.slices[by], spellings)}
                found[name] = replace(category, slices=slices, notices=(*category.notices, notice))
    return found
