"""What a sample showed, by its cells and without its rows. `designs/cells` makes pools of it.

A cell is a stratum crossed with a group, and has the position `groups * stratum + group`. An outcome is
0, 1 or `SKIP`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import gammainc, gammaincc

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
    """The arrays have a row per cell."""

    draw: Draw
    strata: Sequence[str | int]
    """Their names."""
    size: Floats
    """The items, labelled or not."""
    seen: Floats
    """The labelled items, by outcome."""
    chance: Floats
    """An item's inclusion probability π. Where the items' differ, the least."""
    unequal: Bools
    """They may differ."""
    others: Floats
    """Σ (1/π − 1)ᵏ over the labels, by k in `POWERS` and by outcome: a label stands for 1/π − 1 others."""

    @staticmethod
    def of(draw: Draw, strata: Sequence[str | int], size: Floats, seen: Floats, chances: Floats) -> "Summary":
        """For strata whose items are equally likely to be drawn, with one of `chances` for each."""
        chance = np.repeat(chances, len(size) // len(strata))
        each = np.divide(1 - chance, chance, np.zeros(len(size)), where=chance > 0)
        others = each[:, None, None] ** POWERS[:, None] * seen[:, None, :]
        return Summary(draw, strata, size, seen, chance, np.zeros(len(size), np.bool_), others)

    @cached_property
    def drew_as_designed(self) -> bool:
        """False if a cell or a group has far more or fewer labels than expected, by Poisson's wider tails.

        Then the labels were also picked by decision, and each cell's labels speak for that cell alone.
        """
        expected = np.where(self.unequal, self.drawn, self.size * self.chance)
        drawn, expected = (np.append(each, self.by_group(each)) for each in (self.drawn, expected))
        too_few, too_many = gammaincc(drawn + 1, expected), np.where(drawn > 0, gammainc(drawn, expected), 1)
        return not min(too_few.min(), too_many.min()) < _IMPLAUSIBLE / (2 * len(drawn))

    @property
    def groups(self) -> int:
        """Two, or four beside a baseline."""
        return len(self.size) // len(self.strata)

    @cached_property
    def group(self) -> Ints:
        """Each cell's."""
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
        """Each group's labels."""
        return np.asarray(self.seen.reshape(-1, self.groups, 3).sum(axis=0))

    def by_group(self, per_cell: Floats) -> Floats:
        """The sum of a number per cell, for each group."""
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
        own = mass[:, 1] / np.where(known, total, 1)
        covered = self.by_group(self.size * known)
        of_group = np.where(covered > 0, self.by_group(self.size * own) / np.maximum(covered, 1), 0.5)
        return np.where(known, own, of_group[self.group])

    @cached_property
    def counts(self) -> Floats:
        """The stratified estimate: a cell's unanswered items are like its answered ones."""
        positives = self.seen[:, 1] + (self.size - self.answers) * self.rates
        return counts_of(self.by_group(self.size), self.by_group(positives))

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
    """Of each stratum's exponential times."""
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
        """The labels so far."""
        return len(self.kinds)

    def after(self, length: int) -> Summary:
        """The first labels as a fixed sample."""
        return self.before(float(self.times[length]))

    def before(self, time: float) -> Summary:
        """The labels that came before a time t, which an item's did with the chance 1 − exp(−r·t)."""
        kinds = self.kinds[: self.times[:-1].searchsorted(time)]
        seen = np.bincount(kinds, minlength=3 * len(self.size)).reshape(-1, 3).astype(np.float64)
        return Summary.of("poisson", range(len(self.rates)), self.size, seen, -np.expm1(-self.rates * time))
