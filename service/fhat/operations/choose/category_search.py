"""The search for the threshold of one category, or for its band."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.cuts import AHEAD, Cuts, labels_of
from fhat.operations.assessment.of_model import batch_for
from fhat.operations.choose.search import Objective, Search
from fhat.operations.gate.checks import Check, Levels, Source
from fhat.operations.gate.goals import Outcome, Subject
from fhat.operations.requirements import Goal
from fhat.stats.choosing.grid import Grid, ways_for
from fhat.stats.choosing.paths import Path
from fhat.stats.data.review import decided_part
from fhat.stats.estimators.finding import Finding
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE, REVIEW_RATE, AnyStatistic, is_of_model
from fhat.stats.requirement import Gap, Requirement
from fhat.stats.types import Bools, Floats, Slice, Verdict, is_trusted

_WORTH_SHIPPING = 0.25
"""With a smaller share of the objective that is within reach, a setting flags all or next to nothing."""


@dataclass(frozen=True, kw_only=True)
class _AtSetting(Subject):
    """A category at one setting of a search."""

    search: "CategorySearch"
    setting: int

    def sources(self, statistic: AnyStatistic, slice: Slice | None) -> Iterator[Iterable[Source]]:
        if statistic.metric == REVIEW_RATE:
            yield from self.search.with_band(self.setting).sources(statistic, slice)
        else:
            yield filter(None, [self.search.finding(statistic, slice, self.setting)])


class CategorySearch(Search):
    """The search for one yes-or-no question. Its goal limits only counts and the share in review."""

    def __init__(
        self,
        assessed: AssessedBatch,
        grid: Grid,
        goal: Goal,
        levels: Levels,
        objective: Objective,
        keeps_strata: bool = False,
    ) -> None:
        """Prepare the search. `keeps_strata` is as for `Cuts`."""
        self._assessed, self._name, self.goal = assessed, grid.category.name, goal
        self._keeps_strata = keeps_strata
        super().__init__(assessed.findings[self._name].assessment, grid, levels, objective)
        self._cuts = cache(self._cuts_of)

    def on(self, other: AssessedBatch) -> "CategorySearch":
        """Return the same search on another reading of the input."""
        grid = replace(self.grid, category=other.batch.by_name[self._name])
        search = CategorySearch(other, grid, self.goal, self.levels, self.objective)
        search.paths = self.paths
        return search

    def fits(self, other: AssessedBatch) -> bool:
        """Tell whether another reading has the category, its scores and its slices."""
        category = other.batch.by_name.get(self._name)
        slices = self.assessment.category.slice_sizes.keys()
        return category is not None and category.has_scores and slices <= category.slice_sizes.keys()

    @property
    def statistics(self) -> list[AnyStatistic]:
        """The statistics that have a limit."""
        return self.goal.statistics

    @property
    def guides(self) -> Sequence[Requirement]:
        return list(dict.fromkeys(replace(asked, slice=None) for asked in self.goal.requirements))

    def sureness_on(self, grid: Grid) -> Floats:
        """Return the least of the sureness of the whole and that of each slice, on its own items."""
        whole = self.assessment.category
        chances = self.assessment.chances
        by_slice = defaultdict(list)
        for asked in self.goal.requirements:
            by_slice[asked.slice].append(asked)
        found = self._sureness_of(by_slice.pop(None, []), grid, chances)
        for slice, requirements in by_slice.items():
            if slice in whole.slice_sizes:
                part = replace(grid, category=self.assessment.within(slice).category)
                own = None if chances is None else chances[whole.rows_of(slice)]
                found = np.minimum(found, self._sureness_of(requirements, part, own))
        return found

    def pick_among(self, passed: Collection[int]) -> int:
        """Return the best of these settings that a gate on the same labels passes too, if one does.

        The search counts a random sample's labels as they are, which is quicker than a gate's strata.
        """
        if not self.assessment.is_simple or self.assessment.is_complete:
            return self.best_of(passed)
        as_gate = CategorySearch(
            self._assessed, self.grid, self.goal, self.levels, self.objective, keeps_strata=True
        )
        ranked = sorted(passed, key=self.rank_of, reverse=True)
        queues = (ranked[at : at + AHEAD] for at in range(len(ranked)))
        return next((settings[0] for settings in queues if as_gate.gives("pass", settings, 1)), ranked[0])

    @cached_property
    def _of_counts(self) -> Objective:
        """The objective, or F1 in place of one that no threshold moves, such as an area."""
        statistic = self.objective.statistic
        is_moved = isinstance(statistic, Statistic) and not is_of_model(statistic.metric.name)
        return self.objective if is_moved else Objective(HEADLINE["f1"], 1)

    @cached_property
    def ways(self) -> Sequence[int]:
        statistic, sign = self._of_counts
        assert isinstance(statistic, Statistic)
        return [1] if self.grid.has_bands else ways_for(statistic, sign)

    @cached_property
    def paths(self) -> Sequence[Path]:
        if self.grid.has_bands:
            return self.grid.band_paths(self.guides, labels_of(self.assessment))
        return self.grid.threshold_paths(self.guides, self.ways, labels_of(self.assessment))

    @cached_property
    def merits(self) -> Floats:
        if self.grid.has_bands and self.objective.statistic.metric == REVIEW_RATE:
            return -self.grid.review_rates
        statistic, sign = self._of_counts
        assert isinstance(statistic, Statistic)
        return sign * statistic.of(self.counts.T)

    @cached_property
    def is_worthwhile(self) -> Bools:
        """Whether each setting is good enough to ship, beside the best whose estimates meet the limits.

        To flag every item meets any minimum on recall with few labels, and helps nobody. No setting is held
        back where no label is left to draw, nor beside a band, of which `sureness` says too little.
        """
        is_exact = self.assessment.is_complete and self.assessment.batch.scope == "batch"
        # With few labels, the unseen unit alone takes a standard error from an estimate that meets them.
        within_reach = self.merits[self.sureness > -1].max(initial=0)
        if is_exact or self.grid.has_bands or within_reach == 0:
            return np.ones(len(self.merits), np.bool_)
        is_good = self.merits >= _WORTH_SHIPPING * within_reach
        if self.goal.gaps:  # The better settings may all miss a gap, which `sureness` leaves out.
            return np.asarray(is_good | (self.grid.flagged < self.grid.flagged.max() / 2))
        return np.asarray(is_good)

    def band(self, setting: int) -> tuple[float, float]:
        return self.grid.band(setting)

    def review_rate(self, setting: int) -> float:
        return float(self.grid.review_rates[setting])

    def line(self, setting: int) -> dict[int, float]:
        is_beside = self.grid.high == self.grid.high[setting] if self.grid.has_bands else self.grid.high >= 0
        return {other: self.band(other)[0] for other in np.flatnonzero(is_beside).tolist()}

    def checks(self, setting: int, share: float) -> tuple[Check, ...]:
        of_whole = Goal(tuple(asked for asked in self.goal.requirements if asked.slice is None))
        return self.outcome(setting, share, of_whole).checks

    def _cuts_of(self, paired: bool, slice: Slice | None) -> Cuts | None:
        findings = self._assessed.within(slice).findings[self._name]
        statistic = Statistic(HEADLINE["f1"].metric, paired)
        found = findings.proof_of(statistic) or next(iter(findings.findings_on(statistic)), None)
        if found is None or (found.basis != "labels" and found.ranking is None):
            return None
        if found.basis != "labels":
            found = findings.at_any_threshold[0]
        return Cuts(findings.assessment, found, self.grid, paired, self._keeps_strata)

    def finding(
        self, statistic: AnyStatistic, slice: Slice | None, setting: int, chances: Floats | None = None
    ) -> Finding | None:
        """Return what the strongest basis finds of those items at the setting.

        `chances` are as for `Cuts.at`.
        """
        cuts = self._cuts(statistic.paired, slice)
        return cuts.at(setting, chances) if cuts else None

    def with_band(self, setting: int) -> Subject:
        """Return the model with the setting's band, as far as the share in review goes."""
        decided = decided_part(self._assessed.batch, self.band(setting))
        return Subject(AssessedBatch(batch_for(REVIEW_RATE, decided), 1), "micro")

    def _meets(self, verdict: Verdict, asked: Requirement, settings: Sequence[int], alpha: float) -> bool:
        """Tell whether the first setting's bound gives that verdict, as the gate's check would."""
        statistic = asked.statistic
        cuts = self._cuts(asked.statistic.paired, asked.slice)
        if cuts is None or cuts.finding.objections or cuts.finding.withholds(statistic):
            return False
        is_allowed = is_trusted(cuts.finding.basis, self.levels.trust)
        return is_allowed and cuts.gives(verdict, asked, settings, alpha)

    def gives(self, verdict: Verdict, settings: Sequence[int], share: float) -> bool:
        levels = self._levels(share)
        alpha = levels.passing if verdict == "pass" else levels.failing

        def is_given(asked: Requirement | Gap) -> bool:
            if isinstance(asked, Requirement) and asked.statistic.metric != REVIEW_RATE:
                return self._meets(verdict, asked, settings, alpha)
            return self._subject(settings[0]).as_read(asked, levels).check.verdict == verdict

        limits: list[Requirement | Gap] = [*self.goal.requirements, *self.goal.gaps]
        return (all if verdict == "pass" else any)(map(is_given, limits))

    def _levels(self, share: float) -> Levels:
        return replace(self.levels, passing=share * self.levels.passing)

    def _subject(self, setting: int) -> Subject:
        return _AtSetting(self._assessed, "each", self._name, search=self, setting=setting)

    def outcome(self, setting: int, share: float, goal: Goal | None = None) -> Outcome:
        """Return the checks of the goal, or of a part of it, at that setting and share of the error rate."""
        sizes = self.assessment.category.slice_sizes
        return self._subject(setting).judge(
            self.goal if goal is None else goal, sizes, self._levels(share), None
        )
