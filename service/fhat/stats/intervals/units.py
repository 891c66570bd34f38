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
from fhat.stats.intervals.padding import Blocks, stack
from fhat.stats.types import TINY, Bools, Floats, Ints

Vectors: TypeAlias = Any
"""An array shaped (..., row, column), or a sparse matrix or `Blocks` where nearly all columns are 0."""

COLUMNS = 4
"""The number of columns of each group."""
SURPLUS = COLUMNS - 1


def in_columns(items: Floats) -> Floats:
    """Return the vectors of items shaped (..., group, outcome), whose last outcomes may be left out."""
    vectors = np.zeros((*items.shape[:-1], COLUMNS))
    vectors[..., : items.shape[-1]] = items
    return vectors.reshape(*items.shape[:-2], -1)


def by_group(vectors: Floats) -> Floats:
    """Return the vectors shaped (..., group, column)."""
    return vectors.reshape(*vectors.shape[:-1], vectors.shape[-1] // COLUMNS, COLUMNS)


def columns_of(vectors: Floats) -> list[Floats]:
    """Return views of the groups' negatives, their positives, their unknown items and their surplus."""
    return [vectors[..., column::COLUMNS] for column in range(COLUMNS)]


def _interleaved(*columns: Floats) -> Floats:
    """Return vectors that have these columns for each group in turn."""
    vectors = np.empty((*columns[0].shape[:-1], len(columns) * columns[0].shape[-1]))
    for place, column in enumerate(columns):
        vectors[..., place :: len(columns)] = column
    return vectors


def settled(vectors: Floats, positive: Floats | Bools) -> Floats:
    """Return the vectors with this share of each group's unknown items positive, and the rest negative."""
    vectors = vectors.copy()
    negatives, positives, unknown, _ = columns_of(vectors)
    positives += unknown * positive
    negatives += unknown * (1 - positive)
    unknown[...] = 0
    return vectors


def harmfully_settled(vectors: Floats, gains: Floats) -> Floats:
    """Return the vectors in which each group's unknown items have the label that gains least."""
    return settled(vectors, gains[..., 1::COLUMNS] < gains[..., 0::COLUMNS])


def _total_and_kept(vectors: Floats) -> tuple[Floats, Floats]:
    """Return each group's negatives and positives together, and the share of those that is no surplus."""
    negatives, positives, _, surplus = columns_of(vectors)
    total = negatives + positives
    total = np.where(total > TINY, total, np.inf)
    return total, 1 - surplus / total


def counts_in(vectors: Floats) -> Floats:
    """Return the confusion counts of settled vectors: each group's rates times its size (Hájek, 1971)."""
    negatives, positives, _, _ = columns_of(vectors)
    _, kept = _total_and_kept(vectors)
    return _interleaved(negatives * kept, positives * kept)


def gains_at(vectors: Floats, gradients: Floats) -> Floats:
    """Return what each column gains at these settled vectors, given the gradients at their counts.

    An unknown item gains as the worse label does.
    """
    negatives, positives, _, _ = columns_of(vectors)
    total, kept = _total_and_kept(vectors)
    by_label = gradients[..., 0::2], gradients[..., 1::2]
    mean = by_label[0] * (negatives / total) + by_label[1] * (positives / total)
    negative, positive = (kept * gradient + (1 - kept) * mean for gradient in by_label)
    return _interleaved(negative, positive, np.minimum(negative, positive), -mean)


def _values(vectors: Vectors, gains: Floats) -> Floats:
    """Return each vector's value, shaped (..., question, vector)."""
    is_stacked = isinstance(vectors, np.ndarray | Blocks)
    return np.asarray(gains @ (vectors.swapaxes(-1, -2) if is_stacked else vectors.T))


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
        """Return the samples along a new leading axis. Their vectors must have one length."""
        by_field = ([getattr(sample, field.name) for sample in samples] for field in fields(Units))
        return Units(*map(stack, by_field))

    def only(self, samples: Ints) -> "Units":
        """Return these of the stacked samples, which must rise."""
        if len(samples) == len(self.copies):
            return self
        return Units(*(getattr(self, field.name)[samples] for field in fields(Units)))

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
