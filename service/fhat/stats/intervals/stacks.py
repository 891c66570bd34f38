"""Many samples' units, in stacks that `gaffke` works on at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals import gaffke
from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.units import Units
from fhat.stats.types import Floats, Ints

_MOST_KINDS = 2**13
"""The most kinds of all the samples in one stack, so that its arrays stay in the processor's cache."""


class Stacks:
    """Samples whose vectors have one length. Those with about equally many kinds share a stack."""

    def __init__(self, samples: Sequence[Units]) -> None:
        by_size = defaultdict(list)
        for number, units in enumerate(samples):
            by_size[max(len(units.copies), units.possible.shape[0]).bit_length()].append(number)
        self._stacks: list[Units] = []
        self._stack_of, self._place_of = np.empty((2, len(samples)), np.int64)
        for bits, alike in by_size.items():
            length = max(_MOST_KINDS >> bits, 1)
            for first in range(0, len(alike), length):
                members = alike[first : first + length]
                self._stack_of[members] = len(self._stacks)
                self._place_of[members] = range(len(members))
                self._stacks.append(Units.stacked([samples[number] for number in members]))

    def totals(self) -> tuple[Floats, Floats]:
        """Return each sample's estimate of the counts, and those that are certain."""
        found = np.empty((2, len(self._stack_of), self._stacks[0].constant.shape[-1]))
        for number, stack in enumerate(self._stacks):
            found[:, self._stack_of == number] = stack.estimate, stack.certain
        return found[0], found[1]

    def furthest(self, gains: Floats, alpha: Floats, samples: Ints) -> Point:
        """Return `gaffke.furthest` for these rising samples. The gains and error rates are theirs alone."""
        found = np.empty((len(Point._fields), *gains.shape))
        stack_of = self._stack_of[samples]
        for number in set(stack_of.tolist()):
            in_stack = np.flatnonzero(stack_of == number)
            units = self._stacks[number].only(self._place_of[samples[in_stack]])
            found[:, in_stack] = gaffke.furthest(units, gains[in_stack], alpha[in_stack])
        return Point(*found)
