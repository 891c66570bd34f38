"""The independent units of a sample, which are all that a fixed sample's bounds read.

A unit is what was drawn independently, such as an item or a cluster. It adds a vector to the counts, with
four columns for each group: its negatives, its positives, its unknown items, and its surplus. The surplus is
what those three add beyond the unit's part of the group's size, as when a label stands for items that are
counted already. So the first three give the group's rates, and less the surplus they give its size. If 10 of
100 flagged items have labels and one is wrong, they might hold 20, 180, 0 and 100: a tenth of 100 are wrong.

The designs in `stats/designs` make the vectors, and nothing here knows how.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse

from fhat.stats.data.ids import Ids
from fhat.stats.types import SKIP, TINY, Bools, Floats

Vectors: TypeAlias = Any
"""An array shaped (..., row, column), or a sparse matrix where nearly all columns are 0."""

COLUMNS = 4
"""Of each group."""
SURPLUS = COLUMNS - 1


def in_columns(items: Floats) -> Floats:
    """Return the vectors of items shaped (..., group, outcome), whose last outcomes may be left out."""
    vectors = np.zeros((*items.shape[:-1], COLUMNS))
    vectors[..., : items.shape[-1]] = items
    return vectors.reshape(*items.shape[:-2], -1)


def by_group(vectors: Floats) -> Floats:
    """Return the vectors shaped (..., group, column)."""
    return vectors.reshape(*vectors.shape[:-1], vectors.shape[-1] // COLUMNS, COLUMNS)


def settled(vectors: Floats, positive: Floats | Bools) -> Floats:
    """Return the vectors with this share of each group's unknown items positive, and the rest negative."""
    columns = by_group(vectors).copy()
    columns[..., 1] += columns[..., SKIP] * positive
    columns[..., 0] += columns[..., SKIP] * (1 - positive)
    columns[..., SKIP] = 0
    return columns.reshape(vectors.shape)


def harmfully_settled(vectors: Floats, gains: Floats) -> Floats:
    """Return the vectors in which each group's unknown items have the label that gains least."""
    return settled(vectors, gains[..., 1::COLUMNS] < gains[..., 0::COLUMNS])


def _rates_and_kept(vectors: Floats) -> tuple[Floats, Floats]:
    """Return each group's shares of negatives and positives, and the share of it that is no surplus."""
    columns = by_group(vectors)
    total = columns[..., :1] + columns[..., 1:2]
    total = np.where(total > TINY, total, np.inf)
    return columns[..., :SKIP] / total, 1 - columns[..., SURPLUS:] / total


def counts_in(vectors: Floats) -> Floats:
    """Return the confusion counts of settled vectors: each group's rates times its size (Hájek, 1971)."""
    counts = by_group(vectors)[..., :SKIP] * _rates_and_kept(vectors)[1]
    return counts.reshape(*vectors.shape[:-1], -1)


def gains_at(vectors: Floats, gradients: Floats) -> Floats:
    """Return what each column gains at these settled vectors, given the gradients at their counts.

    An unknown item gains as the worse label does.
    """
    rates, kept = _rates_and_kept(vectors)
    by_label = gradients.reshape(rates.shape)
    mean = by_label[..., :1] * rates[..., :1] + by_label[..., 1:] * rates[..., 1:]
    by_label = kept * by_label + (1 - kept) * mean
    unknown = np.minimum(by_label[..., :1], by_label[..., 1:])
    return np.concatenate([by_label, unknown, -mean], axis=-1).reshape(vectors.shape)


def _values(vectors: Vectors, gains: Floats) -> Floats:
    """Return each vector's value, shaped (..., question, vector)."""
    if isinstance(vectors, np.ndarray):
        return np.asarray(gains @ vectors.swapaxes(-1, -2))
    return np.asarray(vectors @ gains.T).T


def _joined(one: Vectors, other: Vectors) -> Vectors:
    if isinstance(one, np.ndarray):
        return np.concatenate([one, other], axis=-2)
    return sparse.vstack([one, other], format="csr")


def worst(options: Vectors, gains: Floats) -> Floats:
    """Return for each question the option of the lowest value, or zeros if none is below 0."""
    values = _values(options, gains)
    is_worst = np.arange(values.shape[-1]) == values.argmin(axis=-1, keepdims=True)
    return np.asarray((is_worst & (values < 0)).astype(np.float64) @ options)


def distinct(vectors: Vectors, copies: Floats) -> tuple[Vectors, Floats]:
    """Return each different vector once, with the sum of its copies. A weighted sum tells them apart."""
    sums = (vectors * Ids(vectors.shape[1]).keys(seed=0)).sum(axis=1)
    _, first, place = np.unique(sums, return_index=True, return_inverse=True)
    return vectors[first], np.bincount(place, copies).astype(np.float64)


def _padded(arrays: Sequence[Floats]) -> Floats:
    """Stack the arrays along a new first axis, with the shorter ones filled up with zeros."""
    stack = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]))
    for place, array in zip(stack, arrays, strict=True):
        place[: len(array)] = array
    return stack


@dataclass(frozen=True, eq=False)
class Units:
    """A sample's units, with like ones merged into kinds. Leading axes hold several samples at once."""

    vectors: Vectors
    """What one unit of each kind adds to the counts."""
    copies: Floats
    """The number of units of each kind, which need not be whole."""
    possible: Vectors
    """The vectors of all units that could have been drawn. The bound allows for the worst of them."""
    constant: Floats
    """The part of the estimate that no unit carries."""
    half_steps: Vectors
    """The changes by half a unit that could occur, where the counts are whole numbers. The worst is added to
    a bound as a continuity correction, without which a mostly labelled batch missed 8% of the time."""
    certain: Floats
    """The counts that hold whatever was drawn, with all the unlabelled items as unknown. They are all 0 where
    nothing is certain, as for the future."""

    @staticmethod
    def of(vectors: Floats, copies: Floats, possible: Floats | None = None) -> "Units":
        """Return units that carry the whole estimate, and of which nothing is certain."""
        nothing = np.zeros((1, vectors.shape[1]))
        possible = nothing if possible is None else possible
        return Units(vectors[copies > 0], copies[copies > 0], possible, nothing[0], nothing, nothing[0])

    @staticmethod
    def stacked(samples: Sequence["Units"]) -> "Units":
        """Return the samples along a new leading axis. They must have dense vectors of one length."""
        by_field = ([getattr(sample, field.name) for sample in samples] for field in fields(Units))
        return Units(*map(_padded, by_field))

    def __add__(self, other: "Units") -> "Units":
        """Return the units of two independent samples together."""
        is_certain = self.certain.any() and other.certain.any()
        return Units(
            vectors=_joined(self.vectors, other.vectors),
            copies=np.concatenate([self.copies, other.copies]),
            possible=_joined(self.possible, other.possible),
            constant=self.constant + other.constant,
            half_steps=_joined(self.half_steps, other.half_steps),
            certain=(self.certain + other.certain) * is_certain,
        )

    def mapped(self, matrix: Vectors) -> Self:
        """Return the units with every vector multiplied by this matrix, which may merge or scale columns."""
        names = ("vectors", "possible", "constant", "half_steps", "certain")
        return replace(self, **{name: getattr(self, name) @ matrix for name in names})

    @property
    def estimate(self) -> Floats:
        """The estimate of the counts."""
        return np.asarray(self.constant + self.total(self.copies[..., None, :])[..., 0, :])

    def values(self, gains: Floats) -> Floats:
        """Return each kind's value along the last axis, for gains shaped (..., question, column)."""
        return _values(self.vectors, gains)

    def total(self, masses: Floats) -> Floats:
        """Return the sum of the kinds' vectors, for masses shaped (..., question, kind)."""
        return np.asarray(masses @ self.vectors)

    def unseen(self, gains: Floats) -> Floats:
        """Return for each question the worst unit that could have been drawn."""
        return worst(self.possible, gains)

    def half_step(self, gains: Floats) -> Floats:
        """Return for each question the worst of the `half_steps`."""
        return worst(self.half_steps, gains)
