"""Columns of one value, which all the categories of a size share. They cannot be written to."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SHARED = range(1000, 1_000_000)
"""A shorter column is not worth keeping, and a longer one would stay in memory for too little."""


@lru_cache(maxsize=4)
def _shared(size: int, value: float, kind: type) -> NDArray[Any]:
    column: NDArray[Any] = np.full(size, value, kind)
    column.flags.writeable = False
    return column


def constant(size: int, value: float, kind: type = np.float64) -> NDArray[Any]:
    """Return a column of one value as `np.full` does, but shared and read-only at the sizes in `_SHARED`."""
    return _shared(size, value, kind) if size in _SHARED else np.full(size, value, kind)


def is_constant(column: NDArray[Any], value: float) -> bool:
    """Tell whether the whole column has that value. For a shared column, that takes no pass over it."""
    is_shared = (
        not column.flags.writeable
        and len(column) in _SHARED
        and column is _shared(len(column), value, np.float64)
    )
    return is_shared or bool((column == value).all())
