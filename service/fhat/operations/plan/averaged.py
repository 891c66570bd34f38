"""A plan for limits on an average, which is read at the shortest of the categories' queues."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fhat.operations.plan.planner import Planner
from fhat.operations.requirements import Goal, goals_of
from fhat.stats.data.batch import Batch
from fhat.stats.designs.shared_items import are_matched
from fhat.stats.planning.average_power import power_of_average
from fhat.stats.requirement import Requirement
from fhat.stats.types import Pooling
from fhat.wire.requests import PlanRequest


@dataclass(frozen=True)
class Averaged:
    """What is asked of an average, and of each of its categories beside that."""

    over: Pooling
    requirements: Sequence[Requirement]
    own: Sequence[Goal]

    @staticmethod
    def of(request: PlanRequest, batch: Batch) -> "Averaged | None":
        """Return what the request asks of an average of several categories, if anything."""
        over, shared, own = goals_of(request, batch)
        if over == "each" or len(batch.categories) == 1 or not shared.requirements:
            return None
        return Averaged(over, shared.requirements, own)

    def serve(self, planners: Sequence[Planner], request: PlanRequest, batch: Batch) -> None:
        """Give the planners one budget: enough for the average, and for each category's own limits."""
        pooled = []
        for asked in self.requirements:
            statistic, over = batch.as_average(asked.statistic, self.over)
            pooled.append((replace(asked, statistic=statistic), over, None))
        analyses = [planner.analysis for planner in planners]
        most = max(planners[0].most, request.budget or 0)
        power = power_of_average(analyses, pooled, most, apart=False, are_matched=are_matched(batch))
        budget = max(planner.budget for planner in planners)
        if not (request.budget or batch.plan):
            of_own = (planner.budget for planner, goal in zip(planners, self.own, strict=True) if goal)
            budget = max([power.labels_needed() or budget, *of_own])
        for planner, goal in zip(planners, self.own, strict=True):
            planner.serve_average(power, budget, bool(goal))
