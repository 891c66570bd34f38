"""A plan's chances of a verdict, on all its requirements and on each slice's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fhat.operations.advice.needs import WORTH_LABELLING
from fhat.stats.planning.power import POWER, Power, Runs
from fhat.stats.requirement import Requirement
from fhat.stats.types import Ints, Slice


@dataclass(frozen=True)
class Powers:
    """The chances of a verdict on several requirements."""

    of_all: Power
    of_slices: Mapping[Slice, Power]
    too_small: Sequence[Slice]
    """The slices on which even all their labels are unlikely to give a verdict."""
    within_reach: Power
    """The chances on all but those slices, for which a budget is proposed."""

    @staticmethod
    def of(found: Sequence[tuple[Requirement, Runs]], lengths: Ints) -> "Powers":
        """Return the chances that these runs show, which were read at those lengths."""
        of_all = Power.of([runs for _, runs in found], lengths)
        of_slices = {
            slice: Power.of([runs for asked, runs in found if asked.slice == slice], lengths)
            for slice in dict.fromkeys(asked.slice for asked, _ in found if asked.slice)
        }
        too_small = [
            slice for slice, power in of_slices.items() if power.chance(power.most) < WORTH_LABELLING
        ]
        others = [runs for asked, runs in found if asked.slice not in too_small]
        return Powers(of_all, of_slices, too_small, Power.of(others, lengths) if others else of_all)

    @property
    def proposed(self) -> int | None:
        """The budget to propose, unless even all the labels are unlikely to give a verdict.

        Where none gives a verdict four times in five, it gives four in five of those that can come.
        """
        power = self.within_reach
        best = power.chance(power.most)
        return power.labels_needed() or (power.labels_for(POWER * best) if best >= WORTH_LABELLING else None)
