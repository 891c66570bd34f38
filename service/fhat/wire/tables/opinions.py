"""A judge's column: yes or no, a grade, a probability or a class, with blanks where it gave none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.wire.answers import NO_ANSWER, Codes
from fhat.wire.column import Words
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.tables import cells
from fhat.wire.tables.rows import TableColumn
from fhat.wire.vocabulary import Vocabulary

_NO_ANSWER = (*NO_ANSWER, "n/a")


def of_codes(codes: Codes) -> NDArray[Any]:
    """Return yes and no as 1 and 0, and anything else as NaN."""
    return np.where(codes >= 0, codes, np.nan)


def _blanks(grid: Grid, at: int) -> Cells:
    words = pc.utf8_lower(pc.utf8_trim_whitespace(cells.expanded(grid, at).fill_null("")))
    return pc.is_in(words, pa.array(_NO_ANSWER))


def _filled(grid: Grid, at: int, filler: str) -> Grid:
    """Return the grid with `filler` in each cell of the column that holds no answer."""
    if not cells.is_text(grid.column(at)):
        return grid
    column = pc.if_else(_blanks(grid, at), filler, cells.expanded(grid, at))
    return replace(grid, column=lambda _: column)


def _graded(grid: Grid, at: int) -> NDArray[Any]:
    if not cells.is_text(grid.column(at)):
        return np.asarray(grid.column(at).cast(pa.float64()).to_numpy(zero_copy_only=False))
    values = cells.numbers(_filled(grid, at, "0"), at)
    return np.where(_blanks(grid, at).to_numpy(zero_copy_only=False), np.nan, values)


def _yes_or_no(grid: Grid, at: int, vocabulary: Vocabulary) -> NDArray[Any]:
    return of_codes(vocabulary.binary(TableColumn.of(_filled(grid, at, ""), at), "opinion_unknown"))


def yes_or_grade(grid: Grid, at: int, vocabulary: Vocabulary) -> NDArray[Any]:
    """Return a number per row that is higher for a positive. Two values are read as the labels are."""
    try:
        grades = _graded(grid, at)
    except InputError:
        if pc.any(pc.match_substring_regex(cells.expanded(grid, at), r"\d[.,]\d")).as_py():
            raise
        return _yes_or_no(grid, at, vocabulary)
    if len(np.unique(grades[~np.isnan(grades)])) <= 2 and vocabulary.positive is not None:
        with suppress(InputError):  # They may be two grades after all.
            return _yes_or_no(grid, at, vocabulary)
    return grades


def judged_classes(grid: Grid, at: int, classes: Sequence[str], vocabulary: Vocabulary) -> Words:
    """Return the name of each row's class, or None."""
    is_a_class = any(name.lower() in _NO_ANSWER for name in classes)
    column = TableColumn.of(grid if is_a_class else _filled(grid, at, ""), at)
    codes = vocabulary.one_class(column, classes, "opinion_unknown.class")
    return Words([None, *classes], np.maximum(codes + 1, 0))
