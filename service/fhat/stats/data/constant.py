"""Columns that go by their size alone, which all categories and slices share. They cannot be written to."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.types import Ints

_SHARED = range(1000, 1_000_000)
"""A shorter column is not worth keeping, and a longer one would stay in memory for too little."""


@lru_cache(maxsize=8)
def _shared(bits: int, value: float | None, kind: type) -> NDArray[Any]:
    """Return 2 ** `bits` of the value, or else so many positions. Shorter columns are its beginning."""
    column: NDArray[Any] = np.arange(2**bits) if value is None else np.full(2**bits, value, kind)
    column.flags.writeable = False
    return column


def constant(size: int, value: float, kind: type = np.float64) -> NDArray[Any]:
    """Return a column of one value as `np.full` does, but shared and read-only at the sizes in `_SHARED`."""
    return _shared(size.bit_length(), value, kind)[:size] if size in _SHARED else np.full(size, value, kind)


def positions(size: int) -> Ints:
    """Return `np.arange(size)`, shared in the same way."""
    return _shared(size.bit_length(), None, np.int64)[:size] if size in _SHARED else np.arange(size)


def is_constant(column: NDArray[Any], value: float) -> bool:
    """Tell whether the whole column has that value. For a shared column, that takes no pass over it."""
    is_shared = (
        not column.flags.writeable
        and len(column) in _SHARED
        and column.base is _shared(len(column).bit_length(), value, np.float64)
    )
    return is_shared or bool((column == value).all())
