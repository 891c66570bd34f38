"""The columns of a category that are more than one array: its labels, its strata and its training set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.constant import positions
from fhat.stats.types import SKIP, Bools, Floats, Ints


@dataclass(frozen=True)
class Labels:
    """The rows that were drawn, in rising order, and 0, 1 or `SKIP` for each."""

    index: Ints
    value: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.index)

    def only(self, keep: Bools) -> "Labels":
        """Return the labels that `keep` marks."""
        return Labels(self.index[keep], self.value[keep])

    def among(self, rows: Ints, size: int) -> "Labels":
        """Return the labels of some rising rows out of `size`, by their positions among these rows."""
        if len(self) == size:
            return Labels(positions(len(rows)), self.value[rows])
        at = self.places_among(rows)
        return Labels(rows.searchsorted(self.index[at]), self.value[at])

    def places_among(self, rows: Ints) -> Ints:
        """Return the places of the labels that belong to some rising rows.

        The shorter list is looked up in the longer.
        """
        if len(rows) < len(self):
            at = self.index.searchsorted(rows)
            return at.compress(self.index.take(at, mode="clip") == rows)
        return np.flatnonzero(rows.take(rows.searchsorted(self.index), mode="clip") == self.index)

    def answered(self) -> "Labels":
        """Return the labels without the skipped."""
        return self.only(self.value != SKIP)


NO_LABELS = Labels(np.empty(0, np.int64), np.empty(0, np.int8))


@dataclass(frozen=True)
class Strata:
    """A column that sorts the items, into strata or slices: its values, sorted, and each row's among them."""

    names: tuple[str, ...]
    codes: Ints
    as_spelt: "Strata | None" = None
    """Where spellings of one name were merged, the column with each apart. A stored plan may rest on that."""

    @cached_property
    def rows(self) -> dict[str, Ints]:
        """The rising rows of each value that has any."""
        narrow = self.codes.astype(np.min_scalar_type(len(self.names)))  # NumPy sorts these by counting.
        ends = np.bincount(self.codes, minlength=len(self.names)).cumsum()
        parts = np.split(np.argsort(narrow, kind="stable"), ends[:-1])
        return {name: rows for name, rows in zip(self.names, parts, strict=True) if len(rows)}

    def only(self, rows: Ints) -> "Strata":
        """Return the column's values in these rows."""
        return Strata(self.names, self.codes[rows], self.as_spelt and self.as_spelt.only(rows))


@dataclass(frozen=True)
class Training:
    """A model's own, biased, training set."""

    labels: Bools
    scores: Floats | None
    members: Floats | None
    held_out: Floats | None
