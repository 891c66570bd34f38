"""An average as a source of a gate's checks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.average import Average
from fhat.operations.assessment.batch import AssessedItems
from fhat.stats.estimators.finding import Interval, Objection
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.types import BASES, Basis, Floats, Pooling


@dataclass(frozen=True)
class AverageSource:
    """An average of the categories' findings, from which a check reads its value and bounds.

    An undefined metric never passes, so in a macro average it is the worst below and the best above.
    """

    average: Average
    over: Pooling
    unseen: int = 0
    """The categories that have no item here, and so no value."""
    objections: tuple[Objection, ...] = ()
    rival: "AverageSource | None" = None

    @property
    def basis(self) -> Basis:
        return self.average.basis

    @property
    def counts(self) -> Floats | None:
        """The counts, if a further missed positive would leave the flagged items as right as they are."""
        return self.average.counts if self.over == "micro" and not self.average.is_of_classes else None

    def value(self, statistic: AnyStatistic) -> float | None:
        return self.average.value(statistic, self.over)

    def bounded(self, statistic: AnyStatistic, low: float, high: float) -> Interval:
        found = self.average.interval(statistic, self.over, low, high)
        if found.value is None or self.over != "macro":
            return found
        undefined = self.average.undefined(statistic) + self.unseen
        share = undefined / (len(self.average.findings) + self.unseen)
        ends = (1 - share) * np.array([found.low, found.high]) + share * np.array(statistic.range)
        reason = f"It is undefined in {undefined} of the categories, where it could be anything."
        return replace(found, low=float(ends[0]), high=float(ends[1]), reason=reason if undefined else None)


def average_sources(
    assessed: AssessedItems, statistic: AnyStatistic, over: Pooling
) -> Iterator[AverageSource]:
    """Yield the average of each category's strongest finding, then of its strongest below that basis."""
    offered = [cross_check.findings_on(statistic) for cross_check in assessed.findings.values()]
    last = None
    for floor in range(len(BASES)):
        weaker = [[finding for finding in findings if finding.basis in BASES[floor:]] for findings in offered]
        if not all(weaker) or (found := [findings[0] for findings in weaker]) == last:
            continue
        last = found
        reported = None if floor else assessed.difference if statistic.paired else assessed.average
        rival = None
        if any(finding.rival for finding in found):
            rival = AverageSource(
                Average(assessed.categories, [finding.rival or finding for finding in found]),
                over,
                assessed.unseen,
            )
        objections = tuple(objection for finding in found for objection in finding.objections)
        yield AverageSource(
            reported or Average(assessed.categories, found, statistic.paired),
            over,
            assessed.unseen,
            objections,
            rival,
        )
