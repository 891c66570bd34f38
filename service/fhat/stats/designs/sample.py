"""A sample while it still has rows: each item's stratum, and the labels that may speak for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.constant import constant
from fhat.stats.data.ranks import rising_order
from fhat.stats.data.tally import tally
from fhat.stats.designs.cells import in_domains
from fhat.stats.metrics.counts import counts_of
from fhat.stats.summary import Draw, Queue, Summary
from fhat.stats.types import SKIP, TINY, Bools, Floats, Ints

_FEW_UNREACHED = 0.1
"""A sample that leaves out a smaller share of the items has only missed a few small strata."""


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Within each stratum, `labels` are a simple random sample. Other designs are subclasses."""

    stratum: Ints
    """Each row's position in `strata`."""
    strata: Sequence[str | int]
    labels: Labels
    draw: Draw = "quota"
    chances: Floats | None = None
    """Each stratum's inclusion probability. By default, the share of its items that have a label."""
    by_score: bool = False
    """An item's chance of a label depended on nothing but its score and decision."""
    by_other_model: bool = False
    """That chance went by another model's output: a baseline's, or that of the one which was planned for."""
    by_cluster: bool = False
    """The labels were drawn a cluster at a time."""

    def summary(self, table: "Crosstab") -> Summary:
        """Return the summary of the cells of `table`, and of how they were drawn."""
        chances = self.chances
        if chances is None:
            drawn, size = (
                per_cell.reshape(len(self.strata), -1).sum(axis=1) for per_cell in (table.seen, table.size)
            )
            chances = drawn / np.maximum(size, 1)
        return Summary.of(self.draw, self.strata, table.size, table.seen, chances)

    def within(self, rows: Ints, table: "Crosstab") -> Self:
        """Return the sample of a domain: some rising rows of `table`, whose labels keep their chances.

        How many labels a domain gets is left to chance, even where each stratum's number was set.
        """
        summary = table.summary
        return replace(
            self,
            stratum=constant(len(rows), 0, np.int64) if len(self.strata) == 1 else self.stratum[rows],
            labels=self.labels.among(rows, len(self.stratum)),
            draw="simple" if summary.draw == "simple" else "poisson",
            chances=summary.chance[:: summary.groups] if self.chances is None else self.chances,
        )

    def queue(self, table: "Crosstab") -> Queue | None:
        """Return the queue of the labels, or None unless the sample may be read after every label."""
        return None

    def weights(self, table: "Crosstab", index: Ints) -> Floats:
        """Return how many items each of these rows would stand for if it had a label, itself included.

        That is N/n in a cell of N items and n labels, and none in a cell with no label.
        """
        drawn = table.seen.sum(axis=1)
        if (drawn == table.size).all():
            return constant(len(index), 1)
        return np.asarray((table.size * (drawn > 0) / np.maximum(drawn, 1))[table.cell[index]])


class Crosstab:
    """A category's rows, sorted into the cells of a sample."""

    def __init__(self, category: Category, sample: Sample, paired: bool = False) -> None:
        self.category, self.sample, self.labels, self.paired = category, sample, sample.labels, paired
        groups = 4 if paired else 2
        cells = groups * len(sample.strata)
        group = category.groups(paired)
        cell: NDArray[Any] = group if len(sample.strata) == 1 else sample.stratum * groups + group
        self.size = category.tally(cell, cells)
        # It is kept for each of perhaps a thousand classes, so it is as narrow as `label_kind` allows.
        self.cell: Ints = cell.astype(np.min_scalar_type(-3 * cells - 1), copy=False)
        is_whole = len(self.labels) == len(cell)
        self.label_cell: Ints = self.cell if is_whole else cell[self.labels.index].astype(np.int64)
        self.label_count = category.weight(self.labels.index)
        self.seen = self.by_outcome(None if category.counts is None else self.label_count)
        if category.weights and len(self.labels) == len(self.cell):
            self.size = self.seen.sum(axis=1)  # Else rounding would leave a trace of an unlabelled item.

    @property
    def label_kind(self) -> Ints:
        """The kind of each label, which is `3 * cell + outcome`."""
        return np.asarray(3 * self.label_cell + self.labels.value)

    def by_outcome(self, per_label: Floats | None) -> Floats:
        """Return for each cell and outcome the sum of a number per label, or else the number of labels."""
        return tally(self.label_kind, 3 * len(self.size), per_label).reshape(-1, 3)

    @cached_property
    def summary(self) -> Summary:
        """The summary of the sample's cells."""
        return self.sample.summary(self)

    @cached_property
    def queue(self) -> Queue | None:
        """The labels in the order in which they came, or None if they are not a queue's."""
        return self.sample.queue(self)

    def weights(self, index: Ints) -> Floats:
        """Return how many items each of these rows would stand for if it had a label."""
        return self.sample.weights(self, index)

    @cached_property
    def by_chance(self) -> Bools:
        """The cells that expected so few labels that they are parts of a domain."""
        return np.asarray(in_domains(self.summary) & ~self.summary.unequal)

    def chance_weights(self, index: Ints) -> Floats:
        """Return the rows' `weights`, but 1/π in a domain. An unknown item has the weight 0."""
        weights, cell = self.weights(index), self.cell[index]
        if not self.by_chance.any():
            return weights
        return np.where(self.by_chance[cell], 1 / np.maximum(self.summary.chance[cell], TINY), weights)

    @cached_property
    def is_unreached(self) -> Bools:
        """The cells for which no label speaks, neither one of their own nor one of their domain."""
        return np.asarray((self.summary.answers == 0) & ~in_domains(self.summary))

    def reaches(self, groups: Sequence[int]) -> bool:
        """Tell whether labels speak for nearly all the items of these groups."""
        if not self.is_unreached[self.size > 0].any():
            return True
        sizes = self.size * np.isin(self.summary.group, groups)
        return bool(sizes @ self.is_unreached <= _FEW_UNREACHED * sizes.sum())

    def counts_given(self, chances: Floats, cells: Bools) -> Floats:
        """Return the labels' estimate of the counts, but with these cells by each row's chance."""
        summary = self.summary
        expected = self.category.tally(self.cell, len(self.size), chances)
        positives = np.where(cells, expected, summary.positives)
        return counts_of(summary.by_group(summary.size), summary.by_group(positives))

    def answers_by(self, scores: Floats) -> Ints:
        """Return the positions of the labels that are not skips, in rising order of a score per row."""
        return self._answers_by_own_scores if scores is self.category.scores else self._answers_by(scores)

    def _answers_by(self, scores: Floats) -> Ints:
        is_answered = self.labels.value != SKIP
        if np.count_nonzero(is_answered) == len(scores):
            return rising_order(scores, self.labels.value)
        answered = np.flatnonzero(is_answered)
        return answered[rising_order(scores[self.labels.index[answered]], self.labels.value[answered])]

    @cached_property
    def _answers_by_own_scores(self) -> Ints:
        return self._answers_by(self.category.scores)

    def forget(self) -> None:
        """Free the columns that were worked out, and can be again."""
        vars(self).pop("_answers_by_own_scores", None)

    @cached_property
    def label_weight(self) -> Floats:
        """How many items each labelled item stands for, itself included."""
        return self.weights(self.labels.index)
