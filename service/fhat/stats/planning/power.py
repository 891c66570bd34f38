"""The chance that a number of labels gives a verdict.

It is the predictive power (Spiegelhalter, Freedman and Blackburn, 1986): the power under each plausible
truth, averaged over those truths. The power at the estimate alone promises too much, since a lead that is
half as large takes four times the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fhat.stats.types import Bools, Floats, Ints

POWER = 0.8 - 1e-9
"""A budget is enough when it gives a verdict four times in five, however a sum of shares was rounded."""
_RANGE = (0.1, 0.9)
"""A range leaves out the tenth of the truths at each end."""
_TENTHS = 10


class Runs(NamedTuple):
    """What became of one requirement in imagined runs, each under a truth of its own."""

    leads: Floats
    """Each run's true lead, in the requirement's unit."""
    is_decided: Bools
    """Whether it has its verdict, with a row per run and a column per length."""


def verdicts_of(requirements: Sequence[Runs]) -> Bools:
    """Return whether all these requirements pass, and whether any fails, shaped (verdict, run, length)."""
    leads, is_decided = (np.array(column) for column in zip(*requirements, strict=True))
    is_met = leads[..., None] >= 0
    return np.array([(is_decided & is_met).all(axis=0), (is_decided & ~is_met).any(axis=0)])


@dataclass(frozen=True)
class Power:
    """The chances of a pass and of a fail, with a row per tenth of the truths and a column per length."""

    lengths: Ints
    passes: Floats
    fails: Floats

    @staticmethod
    def of(requirements: Sequence[Runs], lengths: Ints) -> "Power":
        """Return the chances that all these requirements pass, and that any one fails."""
        leads = np.min([runs.leads for runs in requirements], axis=0)
        hardest_first = verdicts_of(requirements)[:, np.argsort(np.abs(leads), kind="stable")]
        chances = hardest_first.reshape(2, _TENTHS, -1, len(lengths)).mean(axis=2)
        # A verdict that fewer labels would give is not lost by asking for more.
        return Power(lengths, *np.maximum.accumulate(chances, axis=2))

    @cached_property
    def verdicts(self) -> Floats:
        """The chances of a verdict, be it a pass or a fail."""
        return np.minimum(self.passes + self.fails, 1)

    def _at(self, chances: Floats, labels: int) -> Floats:
        reached = int(self.lengths.searchsorted(labels, "right"))
        return chances[:, reached - 1] if reached else np.zeros(len(chances))

    def chance(self, labels: int) -> float:
        """Return the chance of a verdict within that many labels."""
        return float(self._at(self.verdicts, labels).mean())

    def chances(self, labels: int) -> tuple[float, float]:
        """Return the chances of a pass and of a fail within that many labels."""
        return float(self._at(self.passes, labels).mean()), float(self._at(self.fails, labels).mean())

    def chance_range(self, labels: int) -> tuple[float, float]:
        """Return the chance of a verdict under the hardest tenth of the truths, and under the easiest."""
        chances = self._at(self.verdicts, labels)
        return float(chances.min()), float(chances.max())

    @property
    def may_pass(self) -> bool:
        """Whether at least a tenth of the truths give a pass with the most labels."""
        return bool(self.passes[:, -1].mean() >= _RANGE[0])

    @property
    def most(self) -> int:
        """The most labels that there can be."""
        return int(self.lengths[-1])

    def labels_for(self, chance: float, least: int = 0) -> int | None:
        """Return the fewest labels, from `least` on, that give a verdict with that chance, if any do."""
        enough = (self.verdicts.mean(axis=0) >= chance) & (self.lengths >= min(least, self.most))
        return int(self.lengths[enough.argmax()]) if enough.any() else None

    def labels_needed(self, least: int = 0) -> int | None:
        """Return the fewest labels, from `least` on, that give a verdict four times in five, if any do."""
        return self.labels_for(POWER, least)

    def labels_range(self, least: int = 0) -> tuple[int | None, int | None]:
        """Return the labels by which a verdict has come one time in ten, and nine times in ten."""
        return self.labels_for(_RANGE[0], least), self.labels_for(
            _RANGE[1], self.labels_needed(least) or least
        )

    def median(self, least: int = 0) -> int | None:
        """Return the labels by which a verdict has come half the time."""
        return self.labels_for(0.5, least)
