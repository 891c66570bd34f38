"""A category's evidence at other thresholds than its own, and outside other review bands."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.ranking import cut_at
from fhat.stats.choosing.grid import Grid
from fhat.stats.data.ranks import Ranked
from fhat.stats.designs.by_unit import ItemUnits, from_labels
from fhat.stats.designs.counted import counted
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.finding import Finding
from fhat.stats.intervals.evidence import Evidence, Question, bounds_of
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.requirement import Requirement
from fhat.stats.types import SKIP, Floats, Ints, Verdict, opposite

AHEAD = 12
"""The number of settings whose bounds are worked out together. That takes hardly longer than one."""


def labels_of(assessment: Assessment) -> float:
    """Return how many labels there are.

    A queue may have been stopped by what they show, so it gives its focus.
    """
    plan, category = assessment.batch.plan, assessment.category
    if plan and plan.stopping == "anytime":
        return plan.by_name[category.name].focus
    return sum(category.unweighted.items_by_label) or category.unweighted.items


class Cuts:
    """What one finding of an assessment becomes at each setting of a grid."""

    def __init__(
        self, assessment: Assessment, finding: Finding, grid: Grid, paired: bool, keeps_strata: bool = False
    ) -> None:
        """Hold the finding.

        A simple random sample of the future is counted as it is, which is ten times quicker, unless it
        `keeps_strata` as a gate's does.
        """
        self._assessment, self.finding, self._grid, self._paired = assessment, finding, grid, paired
        self.evidence = lru_cache(2 * AHEAD)(self._evidence)  # Each may hold a copy of the items.
        # Bands of score add next to nothing to a simple random sample of the future, but a judge does.
        is_plain = assessment.is_complete or (
            not keeps_strata and assessment.future and assessment.category.judge is None
        )
        self._is_counted = assessment.is_simple and is_plain

    def at(self, setting: int, chances: Floats | None = None) -> Finding | None:
        """Return the finding at that setting, or None where no method is sound.

        In strata that the labels do not reach, its value goes by the `chances`, or else by the model's own.
        """
        if (evidence := self.evidence(setting)) is None:
            return None
        counts, assessment = evidence.counts, self._assessment
        chances = assessment.chances if chances is None else chances
        is_stratified = self.finding.basis == "labels" and not (self._is_counted or self._paired)
        if is_stratified and chances is not None:
            rows, table = self._cut(setting)
            counts = ItemUnits(table, assessment.future).counts_given(chances[rows]) if table else counts
        return replace(self.finding, evidence=evidence, counts=counts, ranking=None, rival=None)

    def gives(self, verdict: Verdict, asked: Requirement, settings: Sequence[int], alpha: float) -> bool:
        """Tell whether the first setting's bound gives a pass, or a fail. The others may be asked next."""
        statistic, evidence = asked.statistic, self.evidence(settings[0])
        assert isinstance(statistic, Statistic)
        if evidence is None or statistic.value(evidence.counts) is None:
            return False
        question = Question(statistic, alpha, opposite(asked.sign) if verdict == "pass" else asked.sign)
        if question not in evidence.answers and evidence.looks(alpha)[0].by_formula(question) is None:
            bounds_of(list(filter(None, map(self.evidence, settings[:AHEAD]))), [question])
        return (asked.lead(evidence.bound(*question)) >= 0) == (verdict == "pass")

    def _evidence(self, setting: int) -> Evidence | None:
        assessment, (low, high) = self._assessment, self._grid.band(setting)
        if self.finding.basis != "labels":
            return assessment.at_any_threshold.at_threshold(0, high) if low == high else None
        if self._is_counted:
            under = self._labels_under
            sides = under[self._grid.low[setting]], under[-1] - under[self._grid.high[setting]]
            seen = np.concatenate(sides, axis=1).reshape(-1, 3)
            return Evidence.of(seen[:, :SKIP].ravel(), assessment.future, counted(seen, assessment.future))
        if (table := self._cut(setting)[1]) is None:
            return None
        return from_labels(ItemUnits(table, assessment.future), quickly=True)

    def _cut(self, setting: int) -> tuple[Ints | slice, Crosstab | None]:
        """Return the rows that the model decides at that setting, and their table if they have any label."""
        table = self._assessment.table()
        assert table is not None
        low, high = self._grid.band(setting)
        category = cut_at(table.category, table.category.scores, high)
        sample = table.sample
        rows: Ints | slice = slice(None)
        if low < high:
            rows = decided = np.flatnonzero((category.scores < low) | category.flagged)
            if not len(decided):
                return rows, None
            category = category.sliced(decided)
            sample = sample.within(decided, table)
        return rows, Crosstab(category, sample, self._paired) if len(sample.labels) else None

    @cached_property
    def _labels_under(self) -> Floats:
        """The labels under each threshold and then all, shaped (threshold, baseline's decision, outcome)."""
        category = self._assessment.category
        edges = np.append(self._grid.thresholds, np.inf)
        index, kinds = category.labels.index, category.labels.value
        if self._paired and category.baseline is not None:
            kinds = kinds + 3 * category.baseline[index]

        def under(kind: int) -> Floats:
            rows = index[kinds == kind]
            if category.counts is None:
                return np.sort(category.scores[rows]).searchsorted(edges).astype(np.float64)
            return Ranked(category.scores[rows], category.counts[rows]).below(edges)

        return np.column_stack(list(map(under, range(3 + 3 * self._paired)))).reshape(len(edges), -1, 3)
