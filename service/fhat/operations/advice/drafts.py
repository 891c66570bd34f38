"""A plan before it has a budget. `/v1/plan` draws it and the gate prices it, so the two cannot differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.design import refusal
from fhat.stats.designs import planned
from fhat.stats.metrics.ranking import Area, RankStatistic
from fhat.stats.metrics.statistic import Compound
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning import allocation, overlap
from fhat.stats.planning.belief import Belief, believe
from fhat.stats.planning.frame import Domain, Frame
from fhat.stats.planning.plan import CategoryPlan, Plan
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.planning.rank_slopes import Slopes, rank_slopes
from fhat.stats.planning.runs import FEWEST_RUNS
from fhat.stats.requirement import Requirement
from fhat.stats.types import Basis, Floats, Ints, Mismatch, Slice, Stopping

Aim: TypeAlias = Sequence[Requirement] | AnyStatistic
"""A verdict on requirements, or an estimate of a statistic."""

_FEWEST_LABELS = 30
"""With fewer labels than this, a forecast still follows the probabilities that it started from."""
_LEAST_CHANCE = 0.05
"""A smaller chance of a verdict is within the forecast's own error, and says nothing of when it comes."""
_POWER_FOR_AVERAGE = 0.5
"""An average's unseen item is wrong in every category, so it pays most for the slowest strata. The roots of
the rates gave the tightest bounds from 1% to 50% positives, and took fewer items."""
MOST_PROPOSED = 1000
"""The most labels proposed for an estimate, or where no number is likely to give a verdict."""


def forecast_basis(assessment: Assessment) -> Basis | None:
    """Return what a forecast mostly rests on, or None for bare margins."""
    table = assessment.sampled
    if table is not None and table.seen.sum() >= min(_FEWEST_LABELS, assessment.category.items):
        return "labels"
    if assessment.calibrated and assessment.calibrated.has_two_readings:
        return "scores"  # The reference no longer vouches for them.
    if assessment.category.slices and assessment.prior_basis == "reference":
        return "scores"  # Nor does it vouch for any one slice.
    return assessment.prior_basis


def is_verified(basis: Basis | None) -> bool:
    """Tell whether a forecast on this basis may turn anyone away, or suggest another minimum."""
    return basis in ("labels", "reference")


def believed_value(assessment: Assessment, statistic: AnyStatistic, slice: Slice) -> float | None:
    """Return the statistic's value on a slice by the best evidence, if there is any."""
    best = assessment.within(slice).best
    return best.value(statistic) if best else None


def _belief_in(assessment: Assessment, stratum: Ints, group: Ints, guesses: Floats, labelled: bool) -> Belief:
    category = assessment.category
    calibrated = assessment.calibrated
    count = len(group)
    sizes = category.tally(stratum, count)
    chances = assessment.chances if labelled and assessment.design.sample else assessment.judged_prior
    expected = sizes * guesses if chances is None else category.tally(stratum, count, chances)
    seen, evidence = np.zeros((count, 3)), np.zeros(count)
    if labelled and (sample := assessment.design.sample):
        labels = sample.labels.only(category.is_kept(sample.labels.index))
        np.add.at(seen, (stratum[labels.index], labels.value), 1)
    if labelled and assessment.sampled:
        evidence += seen[:, 0] + seen[:, 1]
    if calibrated and calibrated.basis == "reference" and not calibrated.has_two_readings:
        evidence += calibrated.calibrator.labeled * sizes / sizes.sum()
    return believe(sizes, group, expected, guesses, seen, evidence)


class Beliefs:
    """What may be true of the strata that `stratum` gives the items, and of each slice's part of them."""

    def __init__(
        self, assessment: Assessment, stratum: Ints, group: Ints, guesses: Floats, labelled: bool
    ) -> None:
        """Hold the strata. With `labelled`, the beliefs go by the batch's labels too."""
        self._assessment, self._stratum, self._labelled = assessment, stratum, labelled
        self._group, self._guesses = group, guesses
        self.ranks = cache(self._ranks)
        self.domains = cache(self._domain)

    @cached_property
    def whole(self) -> Belief:
        """The belief about the strata of all the items."""
        return _belief_in(self._assessment, self._stratum, self._group, self._guesses, self._labelled)

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self._stratum)

    def _ranks(self, statistic: RankStatistic) -> Slopes:
        assessment = self._assessment
        chances = assessment.chances if self._labelled else assessment.judged_prior
        chances = self._guesses[self._stratum] if chances is None else chances
        return rank_slopes(assessment.category, chances, self._stratum, statistic)

    def _domain(self, slice: Slice) -> Domain | None:
        if slice not in self._assessment.category.slice_sizes:
            return None
        stratum = self._stratum[self._assessment.category.rows_of(slice)]
        strata, local, sizes = np.unique(stratum, return_inverse=True, return_counts=True)
        group, guesses = self._group[strata], self._guesses[strata]
        beliefs = Beliefs(self._assessment.within(slice), local, group, guesses, self._labelled)
        return Domain(
            strata,
            sizes / self._sizes[strata],
            beliefs.whole,
            beliefs.ranks,
            beliefs._assessment.category.cluster_size,
            beliefs._assessment.category.unweighted.large_cluster,
        )


def lacks_a_bet(statistics: Iterable[AnyStatistic]) -> bool:
    """Tell whether any of these statistics is neither a ratio nor bounded through ratios."""
    return any(isinstance(statistic.metric, Area | Compound) for statistic in statistics)


@dataclass(frozen=True)
class Draft:
    """One category's strata and rates. The batch's own labels play no part, so they can bias nothing."""

    assessment: Assessment
    strata: allocation.Stratification
    frame: Frame
    """The strata, with the probabilities taken as they are."""
    rates: Floats
    earlier: CategoryPlan | None
    beliefs: Beliefs

    def analysis(self, fail_alpha: float, labelled: bool = False) -> PowerAnalysis:
        """Return what the plan's labels may show. With `labelled`, it goes by the batch's labels too."""
        layout, guesses = self.strata.layout, self.strata.cautious
        beliefs = (
            Beliefs(self.assessment, layout.stratum, layout.group, guesses, True)
            if labelled
            else self.beliefs
        )
        frame = replace(self.frame, chances=beliefs.whole.centre, guesses=guesses, ranks=beliefs.ranks)
        if labelled:
            frame = replace(frame, design_effect=self.assessment.expected_design_effect)
        return PowerAnalysis(
            frame, beliefs.whole, self.rates, fail_alpha, beliefs.domains, stratum=layout.stratum
        )

    def focus(self, requirements: Sequence[Requirement]) -> int:
        """Return the length by which half of the verdicts that can come are expected to have come."""
        if self.earlier:
            return self.earlier.focus
        rough = replace(self.analysis(self.frame.alpha), runs=FEWEST_RUNS)
        power = rough.power(requirements, len(self.strata.layout.stratum))
        half = max(power.chance(power.most) / 2, _LEAST_CHANCE)
        return power.labels_for(half) or min(power.most, MOST_PROPOSED)


def draft(
    assessment: Assessment,
    goal: Aim,
    alpha: float,
    stopping: Stopping,
    extended: Plan | None = None,
    edges: Sequence[float] = (),
    is_weighted: bool = False,
) -> Draft:
    """Return the draft of the plan that is `extended`, or of a new one that is also cut at `edges`.

    A category that `is_weighted` counts in an average by its positives.
    """
    category, earlier = assessment.category, None
    if extended:
        try:
            earlier, layout = planned.restore(category, extended)
        except Mismatch as error:
            raise refusal(category, error) from None
        strata = allocation.believe(category, earlier.edges, layout, assessment.prior)
    else:
        strata = allocation.stratify(category, assessment.prior, is_paired(goal), edges)
    layout = strata.layout
    beliefs = Beliefs(assessment, layout.stratum, layout.group, strata.cautious, labelled=False)
    frame = Frame(
        sizes=layout.sizes.astype(np.float64),
        group=layout.group,
        chances=strata.believed,
        alpha=alpha,
        future=assessment.future,
        anytime=stopping == "anytime",
        ranks=beliefs.ranks,
        lacks_a_bet=lacks_a_bet(statistics_of(goal)),
        cluster_size=category.cluster_size,
        large_cluster=category.unweighted.large_cluster,
    )
    cautious = replace(frame, chances=strata.cautious)
    if earlier:
        rates = np.array(earlier.rates)
    elif isinstance(goal, Sequence):
        wanted = allocation.with_weights(goal) if is_weighted else goal
        rates = allocation.rates_for_verdict(cautious, wanted, beliefs.domains)
    else:
        is_judged = layout.judged is not None and len(layout.sizes) > len(layout.judged.base.sizes)
        rates_for = allocation.rates_for_width if is_judged else allocation.rates_for_target
        rates = rates_for(cautious, goal, beliefs.domains, category.slice_sizes)
    return Draft(assessment, strata, frame, rates, earlier, beliefs)


def statistics_of(goal: Aim) -> list[AnyStatistic]:
    """Return the goal's statistics, each once."""
    return list(dict.fromkeys(asked.statistic for asked in goal)) if isinstance(goal, Sequence) else [goal]


def is_paired(goal: Aim) -> bool:
    """Tell whether the goal compares the model with a baseline."""
    return any(statistic.paired for statistic in statistics_of(goal))


def shared(drafts: Sequence[Draft], items_per_label: float, averaged: Sequence[AnyStatistic]) -> list[Draft]:
    """Return the drafts with their rates flattened, so that the categories share more items.

    `averaged` are the statistics of their average that have limits, if they have none of their own.
    """
    power = overlap.flattening(
        [(draft.strata.layout.sizes, draft.rates) for draft in drafts], items_per_label
    )
    if averaged and not any(statistic.paired for statistic in averaged):
        power = min(power, _POWER_FOR_AVERAGE)
    return [replace(draft, rates=shortened(overlap.flattened(draft.rates, power))) for draft in drafts]


def shortened(numbers: Floats) -> Floats:
    """Return the numbers to six digits, which keep a plan small and survive any JSON tool."""
    return np.array([float(f"{number:.6g}") for number in numbers.tolist()])
