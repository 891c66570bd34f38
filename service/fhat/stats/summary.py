"""What a sample showed, by its cells and without its rows. `designs/cells` makes pools of it.

A cell is a stratum crossed with a group, and has the position `groups * stratum + group`. An outcome is
0, 1 or `SKIP`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from fhat.stats.counting import poisson_p_value
from fhat.stats.metrics.counts import counts_of
from fhat.stats.types import SKIP, Bools, Floats, Ints

Draw: TypeAlias = Literal["simple", "quota", "poisson"]
"""`simple`: one simple random sample, cut into strata afterwards. `quota`: a set number from each stratum.
`poisson`: each item by its own chance."""

POWERS = np.arange(1, 4)
"""A record stores the sums of the weights, of their squares and of their cubes."""
_IMPLAUSIBLE = 1e-4
"""The p-value at which the cells' numbers of labels reject the declared design."""


@dataclass(frozen=True)
class Summary:
    """A sample's items and labels, summed by cell. The arrays have a row per cell."""

    draw: Draw
    strata: Sequence[str | int]
    """The names of the strata."""
    size: Floats
    """The items, labelled or not."""
    seen: Floats
    """The labelled items, by outcome."""
    chance: Floats
    """An item's inclusion probability π. Where those of a cell's items differ, the least."""
    unequal: Bools
    """Whether the inclusion probabilities of a cell's items may differ."""
    others: Floats
    """Σ (1/π − 1)ᵏ over the labels, by k in `POWERS` and by outcome: a label stands for 1/π − 1 others."""

    @staticmethod
    def of(draw: Draw, strata: Sequence[str | int], size: Floats, seen: Floats, chances: Floats) -> "Summary":
        """Return the summary of strata whose items are equally likely to be drawn, each by its `chances`."""
        chance = np.repeat(chances, len(size) // len(strata))
        per_label = np.divide(1 - chance, chance, np.zeros(len(size)), where=chance > 0)
        others = per_label[:, None, None] ** POWERS[:, None] * seen[:, None, :]
        return Summary(draw, strata, size, seen, chance, np.zeros(len(size), np.bool_), others)

    @cached_property
    def drew_as_designed(self) -> bool:
        """Whether no cell or group has far more or fewer labels than expected, by Poisson's wider tails.

        If one has, the labels were also picked by decision, and each cell's labels speak for that cell alone.
        """
        expected = np.where(self.unequal, self.drawn, self.size * self.chance)
        drawn, expected = (
            np.append(per_cell, self.by_group(per_cell)) for per_cell in (self.drawn, expected)
        )
        return not poisson_p_value(drawn, expected) < _IMPLAUSIBLE

    @property
    def groups(self) -> int:
        """The number of groups: two, or four beside a baseline."""
        return len(self.size) // len(self.strata)

    @cached_property
    def group(self) -> Ints:
        """Each cell's group."""
        return np.arange(len(self.size)) % self.groups

    @cached_property
    def drawn(self) -> Floats:
        """Each cell's labels, with the skipped."""
        return np.asarray(self.seen.sum(axis=1))

    @property
    def answers(self) -> Floats:
        """Each cell's labels, without the skipped."""
        return np.asarray(self.seen[:, :SKIP].sum(axis=1))

    @property
    def by_outcome(self) -> Floats:
        """Each group's labels, by outcome."""
        return np.asarray(self.seen.reshape(-1, self.groups, 3).sum(axis=0))

    def by_group(self, per_cell: Floats) -> Floats:
        """Return the sum of a number per cell, for each group."""
        return np.asarray(per_cell.reshape(-1, self.groups).sum(axis=0))

    @cached_property
    def rates(self) -> Floats:
        """Each cell's estimated share of positives among its unlabelled items.

        Under unequal chances this is Hájek's (1971) ratio. A cell with no answer takes its group's rate, or
        else one half.
        """
        mass = np.where(self.unequal[:, None], self.others[:, 0], self.seen)
        total = mass[:, :SKIP].sum(axis=1)
        known = total > 0
        of_cell = mass[:, 1] / np.where(known, total, 1)
        covered = self.by_group(self.size * known)
        of_group = np.where(covered > 0, self.by_group(self.size * of_cell) / np.maximum(covered, 1), 0.5)
        return np.where(known, of_cell, of_group[self.group])

    @property
    def positives(self) -> Floats:
        """Each cell's estimated positives, if its unanswered items are like its answered ones."""
        return np.asarray(self.seen[:, 1] + (self.size - self.answers) * self.rates)

    @cached_property
    def counts(self) -> Floats:
        """The stratified estimate of the counts."""
        return counts_of(self.by_group(self.size), self.by_group(self.positives))

    @property
    def fewest_positives(self) -> Floats:
        """The counts if no item is positive but those that were seen to be."""
        return counts_of(self.by_group(self.size), self.by_group(self.seen[:, 1]))

    @property
    def blind_groups(self) -> list[int]:
        """The groups that have items and not one answer."""
        blind = (self.by_group(self.size) > 0) & (self.by_group(self.answers) == 0)
        return list(np.flatnonzero(blind).tolist())


@dataclass(frozen=True)
class Queue:
    """The head of an anytime queue, in which each item is due at an exponential time.

    Its bounds depend on the order of the labels, and allow for when it was stopped.
    """

    size: Floats
    """Each cell's items."""
    rates: Floats
    """The rate of each stratum's exponential times."""
    guesses: Floats
    """Each stratum's share of positives, as guessed before any label."""
    focus: int
    """The length at which the plan expected its verdict."""
    kinds: Ints
    """For each label in turn, `3 * cell + outcome`."""
    times: Floats
    """When each label came, and then when the next is due."""
    whole: "Queue | None" = None
    """If these items are a slice, the queue of all the items."""
    favoured: int = 0
    """The length at which it spends most of its error rate, if any."""

    @property
    def length(self) -> int:
        """The number of labels so far."""
        return len(self.kinds)

    def after(self, length: int) -> Summary:
        """Return the summary of the first `length` labels, as a fixed sample."""
        return self.before(float(self.times[length]))

    def before(self, time: float) -> Summary:
        """Return the summary of the labels that came before a time t.

        An item's label did so with the chance 1 − exp(−r·t), where r is its stratum's rate.
        """
        kinds = self.kinds[: self.times[:-1].searchsorted(time)]
        seen = np.bincount(kinds, minlength=3 * len(self.size)).reshape(-1, 3).astype(np.float64)
        return Summary.of("poisson", range(len(self.rates)), self.size, seen, -np.expm1(-self.rates * time))
