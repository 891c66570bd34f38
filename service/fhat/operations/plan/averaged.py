"""A plan for limits on an average, which is read at the shortest of the categories' queues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from fhat.operations.advice.drafts import believed_value
from fhat.operations.advice.pooled import pooled_runs
from fhat.operations.assessment.average import Average
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.of_model import batch_for
from fhat.operations.plan.planner import Planner
from fhat.operations.plan.powers import Powers
from fhat.operations.requirements import Goal, goals_of, needs_labels
from fhat.stats.data.batch import Batch
from fhat.stats.metrics.table import AnyStatistic, is_of_model
from fhat.stats.types import Pooling, Slice
from fhat.wire.requests import PlanRequest


@dataclass(frozen=True)
class Averaged:
    """What is asked of an average or of the top k, and of each of its categories beside that."""

    over: Pooling
    goal: Goal
    own: Sequence[Goal]

    @staticmethod
    def of(request: PlanRequest, batch: Batch) -> "Averaged | None":
        """Return what the request asks of an average of several categories, if anything."""
        over, shared, own = goals_of(request, batch)
        goal = shared.only(needs_labels)
        if over == "each" or len(batch.categories) == 1 or not goal:
            return None
        return Averaged(over, goal, own)

    def _believed(
        self, assessments: Sequence[Assessment], statistic: AnyStatistic, slice: Slice
    ) -> float | None:
        """Return the value that the categories' probabilities give their average on a slice."""
        over = self.over
        if is_of_model(statistic.metric.name):
            batch = batch_for(statistic.metric, assessments[0].batch)
            assessments, over = list(Assessment.of_all(batch.categories, batch)), "micro"
        parts = [own.within(slice) for own in assessments if slice in own.category.slice_sizes]
        findings = [part.best for part in parts if part.best]
        return Average(parts, findings).value(statistic, over) if len(findings) == len(parts) else None

    def serve(self, planners: Sequence[Planner], request: PlanRequest, batch: Batch) -> None:
        """Give the planners one budget: enough for the average, and for each category's own limits."""
        assessments = [planner.draft.assessment for planner in planners]
        averaged = self.goal.for_forecasts(partial(self._believed, assessments))
        if not averaged:  # A gap that is as wide as its metric's range limits nothing.
            return
        analyses = [planner.analysis for planner in planners]
        most = max(planners[0].most, request.budget or 0)
        runs, lengths = pooled_runs(
            analyses, assessments, averaged, self.over, most, measured={}, apart=False
        )
        of_average = list(zip(averaged, runs, strict=True))
        shared = Powers.of(of_average, lengths)
        own = [
            goal.for_forecasts(partial(believed_value, planner.draft.assessment))
            for planner, goal in zip(planners, self.own, strict=True)
        ]
        powers = [
            Powers.of([*of_average, *analysis.runs_of(asked, lengths)], lengths) if asked else shared
            for analysis, asked in zip(analyses, own, strict=True)
        ]
        budget = request.budget or max(planner.budget for planner in planners)
        if not (request.budget or batch.plan):
            budget = max(found.proposed or budget for found in powers)
        for planner, requirements, found in zip(planners, own, powers, strict=True):
            planner.serve_average(requirements, found, budget, batch.slice_sizes)
