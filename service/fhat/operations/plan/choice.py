"""A plan for a choice: labels near the thresholds that matter, and where the candidates disagree.

All here is heuristic. It affects what labels cost, and never an error rate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.advice.drafts import Draft, shortened
from fhat.operations.assessment.ranking import cut_at
from fhat.operations.requirements import goal_of
from fhat.stats.choosing.consensus import consensus, votes_of
from fhat.stats.choosing.grid import Grid, sureness
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.planning.allocation import IDLE, per_label
from fhat.wire.candidates import Entrant, alike, read_candidates
from fhat.wire.limits import Limits
from fhat.wire.requests import PlanRequest

_BEYOND = 1.1
"""The plan reaches so many times the flagged items at which the scores promise just enough."""
_FOR_DISAGREEMENT = 0.6
"""The share of the first labels that go where the candidates disagree. The rest serve the requirements."""


@dataclass(frozen=True)
class Choice:
    """The batch that a plan for a choice is drawn on, and the candidates behind it."""

    batch: Batch
    candidates: Sequence[Batch]
    is_searched: bool
    has_band: bool

    def edges(self, name: str) -> tuple[float, ...]:
        """Return the scores at which the candidates begin to disagree, split evenly, and agree again."""
        count = len(alike(self.candidates, name))
        return tuple(map(float, {1, 2, count // 2, count - 1, count} - {0})) if count > 1 else ()

    def aimed(self, draft: Draft) -> Draft:
        """Return the draft with rates that serve the choice."""
        layout = draft.strata.layout
        candidates = alike(self.candidates, draft.assessment.category.name)
        if draft.earlier:
            return draft
        rates = draft.rates
        if self.has_band:  # Nobody knows yet which items the model will decide.
            rates = np.ones(len(rates))
        elif self.is_searched:  # Any of the flagged items may be among those that a higher threshold leaves.
            is_flagged = layout.group % 2 == 1
            rates = np.where(is_flagged, rates[is_flagged].max(initial=0), rates)
        if len(candidates) > 1:
            votes = votes_of(candidates)
            # Neyman's rate for the difference of two candidates is the root of the chance that they differ.
            apart = np.sqrt(np.bincount(layout.stratum, votes * (len(candidates) - votes)) / layout.sizes)
            rates = (1 - _FOR_DISAGREEMENT) * per_label(rates, draft.frame)
            rates += _FOR_DISAGREEMENT * per_label(apart, draft.frame)
        return replace(draft, rates=shortened(np.maximum(rates / rates.max(), IDLE)))


def _furthest(entrant: Entrant, category: Category) -> Category:
    """Return the category, cut a little below the lowest threshold that the scores promise would pass."""
    requirements = [asked for asked in goal_of(entrant.request, category).requirements if not asked.slice]
    statistics = [asked.statistic for asked in requirements]
    if not all(
        isinstance(statistic, Statistic) and statistic.groups == [1] and not statistic.paired
        for statistic in statistics
    ):
        return category  # The unflagged items matter too, so the plan has to reach all items anyway.
    grid = Grid.of_thresholds(category)
    enough = grid.flagged[sureness(requirements, grid.promised) >= 0].max(initial=category.flagged_items)
    return cut_at(
        category, category.scores, grid.band(int(np.abs(grid.flagged - _BEYOND * enough).argmin()))[1]
    )


def _of_all(candidates: Sequence[Category]) -> Category:
    """Return the model that goes by the candidates' votes."""
    merged = replace(candidates[0], scale="margin", has_scores=True, invalid=None)
    return cut_at(merged, consensus(candidates), float((len(candidates) + 1) // 2))


def choice_of(request: PlanRequest, limits: Limits) -> Choice:
    """Return the choice that a request for a plan asks about."""
    entrants, batches = zip(*read_candidates(request, limits).values(), strict=True)
    entrant, first = entrants[0], batches[0]
    is_searched = any(
        candidate.is_searched(batch.categories[0]) for candidate, batch in zip(entrants, batches, strict=True)
    )
    if len(batches) > 1:
        names = dict.fromkeys(name for batch in batches for name in batch.by_name)
        merged = (replace(_of_all(alike(batches, name)), **entrant.planned.get(name, {})) for name in names)
        batch = replace(first, categories=tuple(merged))
    else:
        batch = entrant.finished(first)
        cut = (
            _furthest(entrant, category) if entrant.is_searched(category) else category
            for category in batch.categories
        )
        batch = replace(batch, categories=tuple(cut))
    has_band = request.review == "search" or (request.review is not None and len(batches) > 1)
    return Choice(replace(batch, tries=request.tries * len(batches)), batches, is_searched, has_band)
