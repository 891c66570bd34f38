"""A column's cells as numbers or as names."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.stats.data.ids import text_code
from fhat.wire.column import Words
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.names import name_key
from fhat.words import say, shown

_THOUSANDS = r"^[+-]?[1-9]\d{0,2}%s\d{3}$"
_PLAIN_INTEGER = r"^(0|-?[1-9]\d{0,18})$"
_FIRST_TRY = 100
"""Cells that are cast before all the others, since a cast that fails is slow for each cell."""
_LONGEST_TRY = 2**16
"""Cells that are cast at once in the search for a bad one, for the same reason."""


def first_true(mask: Cells) -> int | None:
    """Return the first row where a pyarrow mask holds, or None."""
    at: int = pc.index(mask, True).as_py()
    return None if at < 0 else at


def is_text(column: Cells) -> bool:
    """Tell whether the cells are strings."""
    return bool(pa.types.is_string(column.type) or pa.types.is_dictionary(column.type))


def expanded(grid: Grid, at: int) -> Cells:
    """Return a column without its dictionary, which may stand for far more bytes than it has."""
    column = grid.column(at)
    if not pa.types.is_dictionary(column.type):
        return column
    size = pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
    grid.source.limits.check_unpacked(size)
    return column.dictionary_decode()


def numbers(grid: Grid, at: int, whole: bool = False) -> NDArray[Any]:
    """Return a finite number per row. A float32 or float16 column keeps its type."""
    column = expanded(grid, at)
    if column.null_count:
        raise grid.error(say("cell_empty.number"), first_true(column.is_null()), at)
    if is_text(column):
        column = _parsed(grid, at, column, whole)
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    if values.dtype.kind != "f":
        return values.astype(np.float64)
    if grid.types and pa.types.is_float16(grid.types[at]):
        values = values.astype(np.float16)
    finite = np.isfinite(values)
    if not finite.all():
        row = int(finite.argmin())
        raise grid.error(say("not_finite", value=values[row]), row, at)
    return values


def has_numbers(grid: Grid, at: int) -> bool:
    """Tell whether some of the column's cells are numbers and the others are empty."""
    try:
        text = pc.utf8_trim_whitespace(expanded(grid, at).cast(pa.string())).drop_null()
    except InputError:
        return False
    filled = text.filter(pc.not_equal(text, ""))
    return len(filled) > 0 and _floats(pc.replace_substring(filled, ",", ".")) is not None


def _parsed(grid: Grid, at: int, text: Cells, whole: bool) -> Cells:
    def refuse(row: int | None, key: str, **parameters: Any) -> None:
        if row is not None:
            raise grid.error(say(key, value=text[row].as_py(), **parameters), row, at)

    if whole:
        grouped = pc.match_substring_regex(pc.utf8_trim_whitespace(text), _THOUSANDS % "[.,]")
        refuse(first_true(grouped), "number_ambiguous.count")
    if (values := _floats(text)) is not None:
        return values
    clean = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-"))
    refuse(first_true(pc.equal(clean, "")), "cell_empty.number")
    pointed = pc.replace_substring(clean, ",", ".")
    if (values := _floats(pointed)) is None:
        row = _first_unreadable(pointed)
        refuse(row, "percentage" if clean[row].as_py().endswith("%") else "not_a_number")
    if has_unclear_commas(clean) and (comma := first_true(pc.match_substring(clean, ","))) is not None:
        refuse(first_true(pc.match_substring(clean, ".")), "decimal_marks_differ", place=grid.place(comma))
        refuse(comma, "number_ambiguous")
    return values


def has_unclear_commas(numbers: Cells) -> bool:
    """Tell whether the commas in these texts may group thousands, and not be decimal marks."""
    with_commas = pc.utf8_trim_whitespace(numbers.filter(pc.match_substring(numbers, ",")))
    has_points = pc.any(pc.match_substring(numbers, ".")).as_py()
    are_groups = pc.all(pc.match_substring_regex(with_commas, _THOUSANDS % ",")).as_py()
    return bool(len(with_commas) and (has_points or are_groups))


def _floats(text: Cells) -> Cells | None:
    try:
        text[:_FIRST_TRY].cast(pa.float64())
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _first_unreadable(text: Cells) -> int:
    low, high = 0, len(text)
    while high - low > 1:
        middle = min((low + high) // 2, low + _LONGEST_TRY)
        low, high = (low, middle) if _floats(text[low:middle]) is None else (middle, high)
    return low


def identifiers(grid: Grid, at: int) -> Cells:
    """Return a name per row: int64 if all are plain integers, otherwise strings."""
    column = expanded(grid, at)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if not column.null_count and not is_text(column):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    lengths = pc.utf8_length(text)
    if (row := first_true(pc.equal(lengths, 0))) is not None:
        raise grid.error(say("cell_empty.id"), row, at)
    check_length(grid, at, pc.max(lengths).as_py() or 0)
    if pc.all(pc.match_substring_regex(text, _PLAIN_INTEGER)).as_py():
        with suppress(pa.ArrowInvalid):
            return text.cast(pa.int64())
    return text


def check_length(grid: Grid, at: int, length: int) -> None:
    """Refuse a name of that length in column `at`, if it is over the limit."""
    grid.source.limits.check("max_name_length", length, f"characters in {shown(grid.names[at])}")


def names(grid: Grid, at: int) -> NDArray[Any] | Words:
    """Return `identifiers` as whole numbers, or as words in which equal strings are one object."""
    column = identifiers(grid, at)
    if is_text(column):
        coded = column.dictionary_encode()
        return Words(coded.dictionary.to_numpy(zero_copy_only=False).tolist(), coded.indices.to_numpy())
    return np.asarray(column.to_numpy())


def clusters(grid: Grid, at: int) -> NDArray[Any] | Words:
    """Return `names`, with a digest for each that is too long for a name, as a repeated prompt may be."""
    column = expanded(grid, at)
    longest = grid.source.limits.max_name_length
    if not is_text(column) or (pc.max(pc.utf8_length(column)).as_py() or 0) <= longest:
        return names(grid, at)
    texts = (text.strip() if text else "" for text in column.to_pylist())
    short = pa.array([text if len(text) <= longest else str(text_code(name_key(text))) for text in texts])
    return names(replace(grid, column=lambda _: short), at)


def matrix(grid: Grid, columns: tuple[int, ...]) -> NDArray[Any]:
    """Return the numbers of several columns, side by side."""
    grid.source.limits.check("max_class_scores", len(columns) * len(grid), "scores in a table")
    found = np.zeros((len(grid), len(columns)), numbers(grid, columns[0]).dtype, order="F")
    for place, at in enumerate(columns):  # One at a time, and stored as the classes will read them.
        column = numbers(grid, at)
        found = found.astype(np.promote_types(found.dtype, column.dtype), copy=False)
        found[:, place] = column
    return found
