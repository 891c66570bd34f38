"""A goal against the evidence: on all the items, on each slice, and on the gaps between slices."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.gate.averages import average_sources
from fhat.operations.gate.checks import (
    Check,
    Judged,
    Levels,
    Source,
    blank_check,
    combine,
    judge,
    read,
)
from fhat.operations.gate.readings import Reading, Readings
from fhat.operations.requirements import Goal
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.estimators.finding import Interval
from fhat.stats.intervals.gaps import least_gap, most_gap
from fhat.stats.metrics.ranking import OperatingPoint
from fhat.stats.metrics.statistic import DIGITS
from fhat.stats.metrics.table import AnyStatistic, is_of_model
from fhat.stats.requirement import Gap, Requirement
from fhat.stats.types import Floats, Slice, Verdict
from fhat.wire.requests import Over


@dataclass(frozen=True)
class SliceVerdict:
    """The items that have one value in one column of `slices`."""

    by: str
    value: str
    items: int
    verdict: Verdict | None
    """Null for a slice that is only shown, as one under `min_slice_items` is."""
    checks: tuple[Check, ...]
    would_fail: bool = False
    """It is under `min_slice_items`, and would fail if it were gated."""


@dataclass(frozen=True)
class Outcome:
    """What became of a goal."""

    judged: Mapping[Requirement | Gap, Judged]
    checks: tuple[Check, ...]
    """The checks on all the items, and on the gaps."""
    slices: tuple[SliceVerdict, ...]

    @staticmethod
    def of(
        judged: Mapping[Requirement | Gap, Judged],
        sizes: Mapping[Slice, float],
        failing: Collection[Slice | None] = (),
    ) -> "Outcome":
        """Return the outcome of these checks, grouped by slice.

        `sizes` has the slices to show, and `failing` those too small to be gated that would fail.
        """
        checks: dict[Slice | None, list[Check]] = defaultdict(list)
        for asked, entry in judged.items():
            checks[asked.slice if isinstance(asked, Requirement) else None].append(entry.check)
        slices = (
            SliceVerdict(
                slice.by,
                slice.value,
                int(size),
                combine(check.verdict for check in checks[slice]) if checks[slice] else None,
                tuple(checks[slice]),
                slice in failing,
            )
            for slice, size in sizes.items()
        )
        return Outcome(judged, tuple(checks[None]), tuple(slices))

    def changed(self, change: Callable[[Judged], Judged]) -> "Outcome":
        """Return the outcome with that change to each check."""
        sizes = {Slice(slice.by, slice.value): slice.items for slice in self.slices}
        return Outcome.of(
            {asked: change(judged) for asked, judged in self.judged.items()}, sizes, self.failing
        )

    @property
    def failing(self) -> set[Slice]:
        """The slices that are too small to be gated, and would fail."""
        return {Slice(slice.by, slice.value) for slice in self.slices if slice.would_fail}

    @property
    def every_check(self) -> list[Check]:
        """All the goal's checks, including those on slices."""
        return [judged.check for judged in self.judged.values()]

    @property
    def doubt(self) -> Doubt | None:
        """The first doubt about the input that keeps a check undecided."""
        return next((judged.doubt for judged in self.judged.values() if judged.doubt), None)

    @property
    def verdict(self) -> Verdict:
        """The verdict of all the checks together, which is a pass if there are none."""
        return combine(check.verdict for check in self.every_check)


def _ends(intervals: Iterable[Interval]) -> list[Floats]:
    """Return the intervals' lower bounds as one array, and their upper bounds as another."""
    return list(np.array([(interval.low, interval.high) for interval in intervals]).T)


@dataclass(frozen=True)
class Subject:
    """What a goal is about: one category, or an average of all."""

    assessed: AssessedBatch
    over: Over
    name: str = ""
    """The category's name, if `over` is `each`."""

    def sources(self, statistic: AnyStatistic, slice: Slice | None) -> Iterator[Iterable[Source]]:
        """Yield groups of sources: what selected labels prove, and then the findings, strongest first.

        Such a proof is of this batch alone.
        """
        items = self.assessed.for_metric(statistic.metric).within(slice)
        if self.over != "each":
            yield average_sources(
                items, statistic, "micro" if is_of_model(statistic.metric.name) else self.over
            )
            return
        if proof := items.findings[self.name].proof_of(statistic):
            yield [proof]
        yield items.findings[self.name].findings_on(statistic)

    def value(self, statistic: AnyStatistic, slice: Slice | None) -> float | None:
        """Return the statistic's value by the strongest finding."""
        *_, sources = self.sources(statistic, slice)
        return next((source.value(statistic) for source in sources), None)

    def _requirement(self, requirement: Requirement, levels: Levels) -> Judged:
        for sources in self.sources(requirement.statistic, requirement.slice):
            if (found := judge(requirement, sources, self.over, levels)).check.verdict != "undecided":
                break
        return found

    def _deciding(self, statistic: AnyStatistic, slice: Slice) -> Source | None:
        source = next(iter(next(self.sources(statistic, slice))), None)
        return source if source and source.basis == "labels" and not source.objections else None

    def _intervals(self, gap: Gap, alpha: float) -> list[Interval]:
        """Return each slice's interval. Where no labels may decide, it has no value and spans the range."""
        sources = (self._deciding(gap.statistic, slice) for slice in gap.slices)
        found = (source.bounded(gap.statistic, alpha, alpha) if source else None for source in sources)
        unknown = Interval(None, *gap.statistic.range)
        return [interval if interval and interval.value is not None else unknown for interval in found]

    def _gap(self, gap: Gap, levels: Levels) -> Judged:
        requirement = Requirement(gap.statistic, gap.limit, -1)
        check = blank_check(requirement, self.over, levels)
        check = replace(check, kind="max_gap", min=0.0, by=gap.slices[0].by, reason=None)
        # A queue's bounds, and an operating point's, are far from those of a normal error.
        has_queue = any(category.design.is_queue for category in self.assessed.categories)
        halves = 2 if has_queue or isinstance(gap.statistic.metric, OperatingPoint) else 1
        found = dict(zip(gap.slices, self._intervals(gap, levels.passing / halves), strict=True))
        values = {
            slice.value: interval.value for slice, interval in found.items() if interval.value is not None
        }
        if lacking := [slice for slice in gap.slices if slice.value not in values]:
            check = replace(
                check, reason=f"No labels that may decide give {gap.statistic.title} in {lacking[0]}."
            )
        if len(values) < 2:
            return Judged(check)
        lowest, *_, highest = sorted(values, key=values.__getitem__)
        high = round(most_gap(*_ends(found.values())), DIGITS)
        low = round(least_gap(*_ends(self._intervals(gap, levels.failing / (2 * len(found))))), DIGITS)
        low = min(low, high)
        value = min(max(round(values[highest] - values[lowest], DIGITS), low), high)
        check = replace(check, value=value, low=low, high=high, basis="labels", between=(lowest, highest))
        return Judged(replace(check, verdict=read(Interval(value, low, high), requirement)))

    def as_read(self, asked: Requirement | Gap, levels: Levels) -> Judged:
        """Return the check, whatever doubts there are about the input."""
        return self._gap(asked, levels) if isinstance(asked, Gap) else self._requirement(asked, levels)

    def _categories(self, batch: Batch) -> Sequence[Category]:
        """Return those of the batch's categories that this subject is made of."""
        if self.over != "each":
            return batch.categories
        return [batch.by_name[self.name]] if self.name in batch.by_name else []

    def _has_items_for(self, asked: Requirement | Gap) -> bool:
        """Tell whether the category and the slices exist here, which another reading may have changed."""
        batch = self.assessed.batch
        categories = self._categories(batch.review.whole if batch.review else batch)
        present = {slice for category in categories for slice in category.slice_sizes}
        return bool(categories) and present.issuperset(asked.slices)

    def _under_every_reading(
        self, asked: Requirement | Gap, levels: Levels, readings: Readings | None
    ) -> Judged:
        """Return the check as it was read, but undecided unless every other reading has its verdict."""
        judged = self.as_read(asked, levels)
        verdict = judged.check.verdict

        def doubts_in(batch: Batch) -> list[Doubt]:
            doubts = dict.fromkeys(doubt for category in self._categories(batch) for doubt in category.doubts)
            return [doubt for doubt in doubts if doubt.may_undo(asked.statistic, verdict)]

        def agrees(reading: Reading) -> bool:
            other = replace(self, assessed=reading.assessed)
            return other._has_items_for(asked) and other.as_read(asked, levels).check.verdict == verdict

        if readings is None or (doubt := readings.dissent(doubts_in, agrees)) is None:
            return judged
        return judged.in_doubt(doubt)

    def judge(
        self, goal: Goal, sizes: Mapping[Slice, float], levels: Levels, readings: Readings | None
    ) -> Outcome:
        """Return the outcome of a goal. `sizes` has the slices to show."""
        judged = {asked: self._under_every_reading(asked, levels, readings) for asked in goal.limits}
        failing = {
            asked.slice for asked in goal.waived if self._requirement(asked, levels).check.verdict == "fail"
        }
        return Outcome.of(judged, sizes, failing)
