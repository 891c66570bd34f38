"""The option `by`: a table's columns, their bands and their crossings, as `slices`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fhat.stats.types import Notice
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import nearest
from fhat.wire.slices import CROSS
from fhat.wire.tables.cells import expanded, has_numbers, is_text, numbers
from fhat.wire.tables.sheet import Sheet
from fhat.words import say

_FEW_VALUES = 12
"""Up to so many different numbers are likely names, such as months or grades."""
_TINY_SLICE = 100
"""A slice of fewer items seldom gets a verdict."""


class _Part(NamedTuple):
    """A column to slice by, and where its numbers are cut, if they are."""

    at: int
    cuts: tuple[float, ...]


def _texts(grid: Grid, at: int) -> Cells:
    column = expanded(grid, at)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))


def _quoted(texts: Cells) -> Cells:
    """Quote the texts as a CSV file would, so that no two combinations read alike."""
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, r'[+"]'), quoted, texts)


def _bands(grid: Grid, at: int, cuts: tuple[float, ...]) -> Cells:
    """Return each row's band of a number. An empty cell stays empty."""
    is_filled = pc.not_equal(_texts(grid, at), "").to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(is_filled)
    filled = grid.only(rows)
    values = numbers(filled, at)
    if values.max(initial=0) < 1000 <= cuts[-1]:  # Then 45.000 may well be forty-five thousand.
        numbers(filled, at, whole=True)
    names = [f"under {cuts[0]:.12g}", *(f"{low:.12g} to under {high:.12g}" for low, high in pairwise(cuts))]
    names += [f"{cuts[-1]:.12g} and over", ""]
    codes = np.full(len(grid), len(names) - 1)
    # A cut is compared at the column's own precision, as a threshold is.
    codes[rows] = np.array(cuts, values.dtype).searchsorted(values, "right")
    return pa.array(names).take(codes)


def _values(grid: Grid, parts: tuple[_Part, ...]) -> Cells:
    if len(parts) == 1 and not parts[0].cuts and not is_text(column := expanded(grid, parts[0].at)):
        return column
    texts = [_bands(grid, at, cuts) if cuts else _texts(grid, at) for at, cuts in parts]
    return pc.binary_join_element_wise(*map(_quoted, texts), CROSS) if len(texts) > 1 else texts[0]


def _part(sheet: Sheet, text: str) -> _Part:
    """Return the column that `age` or `age:30:45` names. Its own name may have a colon in it."""
    name, cuts = text.strip(), list[float]()
    while (at := sheet.named(name)) is None:
        name, _, cut = name.rpartition(":")
        try:
            cuts.insert(0, float(cut))
        except ValueError:
            remedy = nearest(text.partition(":")[0], sheet.grid.names)
            raise sheet.grid.error(say("column_missing.by", text=text, remedy=remedy)) from None
        if not name:
            raise sheet.grid.error(say("column_missing.cuts", text=text))
    if not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
        raise InputError("/by", say("cuts_invalid", text=text))
    return _Part(at, tuple(cuts))


def slice_values(sheet: Sheet, by: str) -> tuple[Cells, int]:
    """Return each row's value, and the first column that it comes from. A name may have a plus in it."""
    parts = tuple(_part(sheet, text) for text in ([by] if sheet.named(by) is not None else by.split(CROSS)))
    sheet.use("slice", [part.at for part in parts])
    return sheet.read(_values, parts), parts[0].at


def of_numbers(sheet: Sheet) -> Iterator[Notice]:
    """Yield a notice for each column of `by` that holds so many numbers that its slices are tiny."""
    for by in dict.fromkeys(sheet.layout.by if sheet.grid.source.part == "scores" else ()):
        if (at := sheet.named(by)) is None or not has_numbers(sheet.grid, at):
            continue
        texts = _texts(sheet.grid, at)
        values = (
            pc.replace_substring(texts.filter(pc.not_equal(texts, "")), ",", ".")
            .cast(pa.float64())
            .to_numpy()
        )
        distinct = len(np.unique(values))
        if distinct > _FEW_VALUES and len(values) < _TINY_SLICE * distinct:
            cuts = dict.fromkeys(f"{float(f'{cut:.2g}'):.12g}" for cut in np.quantile(values, [1 / 3, 2 / 3]))
            yield Notice.of("slices_of_numbers", by=by, distinct=distinct, bands=":".join([by, *cuts]))
