"""Whether columns that were matched by position can be about the same items."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pairs: TypeAlias = Sequence[tuple[NDArray[Any], NDArray[Any]]]
"""For each of some categories on the same rows, two columns that should rise together."""

_RELATED = 3.0
"""The z-score from which columns count as related. Shuffled rows reach it about once in 700 times."""
_FEWEST_ROWS = 30
"""With fewer rows, even a correlation of 0.55 would not reach `_RELATED`."""


def _z_score(pairs: Pairs) -> float | None:
    """Return how far the covariances lie above those of shuffled rows, or None if order makes no difference.

    Over all orders, Σ (x − x̄)(y − ȳ) has the mean 0 and the variance Σ (x − x̄)² · Σ (y − ȳ)² / (n − 1), as in
    the permutation test of a correlation. The categories share their rows, so their standard deviations are
    added as if they erred together.
    """
    covariance = deviation = 0.0
    for columns in pairs:
        if len(columns[0]) < _FEWEST_ROWS or any(column.min() == column.max() for column in columns):
            continue
        scaled = (column / float(np.abs(column).max()) for column in columns)
        x, y = (column - column.mean() for column in scaled)
        covariance += float(x @ y)
        deviation += float(np.sqrt((x @ x) * (y @ y) / (len(x) - 1)))
    return covariance / deviation if deviation else None


def is_unrelated(*comparisons: Pairs) -> bool:
    """Tell whether some of these comparisons could show a relation, and none does."""
    scores = [score for score in map(_z_score, comparisons) if score is not None]
    return bool(scores) and max(scores) < _RELATED


def _is_sorted(scores: NDArray[Any]) -> bool:
    return bool((scores[1:] >= scores[:-1]).all() or (scores[1:] <= scores[:-1]).all())


def is_sorted_by_score(scores: NDArray[Any]) -> bool:
    """Tell whether many different scores stand in rising or falling order."""
    return _is_sorted(scores) and bool(np.count_nonzero(np.diff(scores)) >= _FEWEST_ROWS)


def are_ranked_alike(scores: NDArray[Any], other: NDArray[Any]) -> bool:
    """Tell whether a model's scores and another's different output both stand in sorted order.

    Two models hardly ever rank many items alike, so each file was likely sorted by itself. The other may have
    a column per class.
    """
    if len(scores) != len(other) or not is_sorted_by_score(scores):
        return False
    columns = [
        column for column in other.reshape(len(other), -1).T if _is_sorted(column) and column[0] != column[-1]
    ]
    return bool(columns) and not any(np.allclose(scores, column) for column in columns)
