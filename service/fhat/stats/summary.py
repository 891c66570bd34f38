"""What a sample showed, without its rows. Every design yields a summary, and every bound on labels reads one.

A cell is a stratum crossed with a group, and has the position `groups * stratum + group`. An outcome is
0, 1 or `SKIP`. Apart from the chances, a summary holds only sums over items, so summaries add.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import gammainc, gammaincc

from fhat.stats.lazy import cached_property
from fhat.stats.metrics.counts import counts_of
from fhat.stats.types import SKIP, Bools, Floats, Ints

Draw: TypeAlias = Literal["simple", "quota", "poisson"]
"""`simple`: one simple random sample, cut into strata afterwards. `quota`: a set number from each stratum.
`poisson`: each item by its own chance."""

POWERS = np.arange(1, 4)
"""Sums of the weights, their squares and their cubes give an estimate's mean, variance and skew."""
_IMPLAUSIBLE = 1e-4
"""The p-value at which the cells' numbers of labels reject the declared design."""


@dataclass(frozen=True)
class Summary:
    """The arrays have a row per cell."""

    draw: Draw
    strata: Sequence[str | int]
    """Their names, by which the strata of two summaries are matched."""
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

    def __add__(self, other: "Summary") -> "Summary":
        """The summary of both batches, which must have no item in common.

        Strata of one name merge, unless they were sampled at different rates. Then they stand side by side,
        since their labels together would be no random sample of their items together.
        """
        if self.groups != other.groups:
            raise ValueError("Only one of the two summaries is cut by a baseline's decisions.")
        places: dict[tuple[str | int, Hashable], int] = {}
        stratum = np.array([places.setdefault(key, len(places)) for key in (*self._keys(), *other._keys())])
        cell = (self.groups * stratum[:, None] + np.arange(self.groups)).ravel()

        def merged(field: str, operation: np.ufunc = np.add, start: float = 0) -> Floats:
            both = np.concatenate([getattr(self, field), getattr(other, field)])
            found = np.full((self.groups * len(places), *both.shape[1:]), start, np.float64)
            operation.at(found, cell, both)
            return found

        return Summary(
            draw=self.draw if self.draw == other.draw else "poisson",  # It assumes least.
            strata=[name for name, _ in places],
            size=merged("size"),
            seen=merged("seen"),
            chance=merged("chance", np.minimum, 1),
            unequal=merged("unequal") > 0,
            others=merged("others"),
        )

    def _keys(self) -> list[tuple[str | int, Hashable]]:
        """Each stratum's name, and the rates at which its cells were sampled."""
        rates = self.chance if self.drew_as_designed else self.drawn / np.maximum(self.size, 1)
        rates = np.where(self.unequal, -1, rates)  # Labels that carry their own weights merge at any rate.
        return list(zip(self.strata, map(tuple, rates.reshape(-1, self.groups).tolist()), strict=True))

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

    Its bounds depend on the order of the labels and allow for when it was stopped, so queues do not add.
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
