"""Counting rows by a code."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.types import Floats, Ints

_FEW_CODES, _LONG = 12, 5000
"""For so few one-byte codes in so long a column, a comparison with each beats `np.bincount`."""


def tally(codes: NDArray[Any], size: int, weights: Floats | None = None) -> Floats:
    """Return for each code from 0 to `size` − 1 its number of rows, or the sum of their weights.

    Larger codes add entries.
    """
    if weights is None and codes.itemsize == 1 and 0 < size <= _FEW_CODES and len(codes) >= _LONG:
        found = [np.count_nonzero(codes == code) for code in range(size)]
        if sum(found) == len(codes):
            return np.array(found, np.float64)
    return np.bincount(codes, weights, minlength=size).astype(np.float64, copy=False)


def combined(columns: Iterable[NDArray[Any]]) -> Ints:
    """Return a number from 0 up for each row, which those rows share that are alike in all these columns."""
    kinds: Ints = np.zeros(1, np.int64)
    for column in columns:
        values = np.unique(column, return_inverse=True)[1]
        kinds = np.unique(kinds * len(column) + values, return_inverse=True)[1]
    return kinds
