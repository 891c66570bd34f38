"""The search for the band of a multiclass model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.cuts import labels_of
from fhat.operations.assessment.top_class import assessed_top_class, samples_top_class
from fhat.operations.choose.search import Objective, Search
from fhat.operations.gate.checks import Check, Levels
from fhat.operations.gate.verdict import Judgement, judgement_of
from fhat.operations.requirements import goals_of
from fhat.stats.choosing.grid import Grid
from fhat.stats.choosing.paths import Path
from fhat.stats.data.review import decided_part
from fhat.stats.metrics.table import HEADLINE, REVIEW_RATE, AnyStatistic
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats, Verdict
from fhat.wire.requests import JudgingRequest

_LOWEST_MARGIN = -1e30
"""Where a band starts that takes all the lowest margins."""


class ClassSearch(Search):
    """The search for how many of a multiclass model's least sure items go to people.

    Each setting is a whole gate.
    """

    def __init__(
        self,
        request: JudgingRequest,
        assessed: AssessedBatch,
        grid: Grid,
        levels: Levels,
        objective: Objective,
    ) -> None:
        self._request, self._batch = request, assessed.batch
        assert self._batch.top_class is not None
        if self._batch.plan and samples_top_class(self._batch):
            guide = assessed_top_class(self._batch)
        else:
            guide = Assessment(self._batch.top_class, replace(self._batch, plan=None))
        super().__init__(guide, grid, levels, objective)

    def on(self, other: AssessedBatch) -> "ClassSearch":
        """Return the same search on another reading of the input."""
        assert other.batch.top_class is not None
        grid = replace(self.grid, category=other.batch.top_class)
        search = ClassSearch(self._request, other, grid, self.levels, self.objective)
        search.paths = self.paths
        return search

    def fits(self, other: AssessedBatch) -> bool:
        """Tell whether another reading has a multiclass model too."""
        return other.batch.top_class is not None

    @property
    def statistics(self) -> list[AnyStatistic]:
        """The statistics that have a limit."""
        _, pooled, goals = goals_of(self._request, self._batch)
        return [statistic for goal in (pooled, *goals) for statistic in goal.statistics]

    @property
    def guides(self) -> Sequence[Requirement]:
        """One minimum on the share of decided items that are right, which stands in for every minimum."""
        return [Requirement(HEADLINE["precision"], max((self._request.require or {"": 0.9}).values()))]

    @cached_property
    def _rates(self) -> Floats:
        return np.asarray(1 - self.grid.flagged / self.grid.flagged[0])

    @property
    def ways(self) -> Sequence[int]:
        return [-1] if self.objective.statistic.metric == REVIEW_RATE else [-1, 1]

    @cached_property
    def paths(self) -> Sequence[Path]:
        paths = self.grid.threshold_paths(self.guides, self.ways, labels_of(self.assessment))
        return [Path(path.share, [step for step in path.settings if step <= self._widest]) for path in paths]

    @cached_property
    def _widest(self) -> int:
        """The last setting that surely meets any maximum on the share that goes to people."""
        most = (self._request.at_most or {}).get(REVIEW_RATE.name, 1.0)
        return int(np.flatnonzero(self._rates <= self.grid.surely_under(most))[-1])

    @cached_property
    def nearest(self) -> int:
        return self.nearest_among(np.arange(len(self._rates)) <= self._widest)

    @cached_property
    def merits(self) -> Floats:
        """The share in review, negated if it is the objective. Any other metric rises with that share."""
        return -self._rates if self.objective.statistic.metric == REVIEW_RATE else self._rates

    def band(self, setting: int) -> tuple[float, float]:
        least = 0.0 if self.grid.category.scale == "probability" else _LOWEST_MARGIN
        return least, self.grid.band(setting)[1] if setting else least

    def review_rate(self, setting: int) -> float:
        return float(self._rates[setting])

    def line(self, setting: int) -> dict[int, float]:
        return dict(enumerate(self.grid.thresholds.tolist()))

    def checks(self, setting: int, share: float) -> tuple[Check, ...]:
        """Return the model's own checks and, for each metric of the classes, that of the worst class."""
        judgement = self.judgement(setting, share)
        found = [
            check
            for standing in judgement.categories
            for check in standing.outcome.checks
            if check.value is not None
        ]
        best_first = sorted(found, key=lambda check: -check.lead(check.value or 0))
        return (*judgement.checks, *{(check.metric, check.kind): check for check in best_first}.values())

    def judgement(self, setting: int, share: float) -> Judgement:
        """Return the gate's judgement of what this setting decides, at that share of the error rate."""
        batch = replace(self._batch, tries=self._batch.tries / share)
        return judgement_of(self._request, AssessedBatch(decided_part(batch, self.band(setting)), 1), None)

    def gives(self, verdict: Verdict, settings: Sequence[int], share: float) -> bool:
        return self.judgement(settings[0], share).verdict == verdict
