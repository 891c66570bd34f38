"""Arrays of unequal lengths along a new first axis, whether they are dense or sparse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from fhat.stats.types import Floats, Ints


def _padded(arrays: Sequence[Any]) -> Floats:
    found = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]))
    for place, array in zip(found, arrays, strict=True):
        place[: len(array)] = array
    return found


@dataclass(frozen=True)
class Blocks:
    """Sparse matrices that multiply as an array shaped (sample, row, column) does, all in one call."""

    diagonal: Any
    """The matrix that has them as the blocks of its diagonal."""
    samples: int

    __array_ufunc__ = None  # So NumPy leaves `array @ blocks` to `__rmatmul__`.

    @staticmethod
    def of(matrices: Sequence[Any]) -> "Blocks":
        """Return the blocks of these CSR matrices, each filled up to the most rows."""
        width = matrices[0].shape[1]
        lengths = _padded([np.diff(matrix.indptr) for matrix in matrices]).astype(np.int64)
        values = np.concatenate([matrix.data for matrix in matrices])
        columns = np.concatenate([matrix.indices + place * width for place, matrix in enumerate(matrices)])
        shape = lengths.size, len(matrices) * width
        return Blocks(
            sparse.csr_array((values, columns, np.append(0, lengths.cumsum())), shape), len(matrices)
        )

    def __getitem__(self, samples: Ints) -> "Blocks":
        rows, columns = (np.arange(size).reshape(self.samples, -1)[samples] for size in self.diagonal.shape)
        return Blocks(self.diagonal[rows.ravel()][:, columns.ravel()], len(samples))

    def swapaxes(self, *_: int) -> "Blocks":
        """Return the transpose of each matrix."""
        return Blocks(self.diagonal.T, self.samples)

    def __rmatmul__(self, left: Floats) -> Floats:
        rows = left.shape[1]
        product = left.swapaxes(0, 1).reshape(rows, -1) @ self.diagonal
        return np.ascontiguousarray(product.reshape(rows, self.samples, -1).swapaxes(0, 1))


def stack(arrays: Sequence[Any]) -> Any:
    """Return the arrays along a new first axis, with the shorter ones filled up with zeros."""
    if all(isinstance(array, np.ndarray) for array in arrays):
        return _padded(arrays)
    return Blocks.of(list(map(sparse.csr_array, arrays)))
