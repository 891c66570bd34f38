"""The ways in which a gate can get more labels, and what each is forecast to bring."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fhat.operations.advice import needs, undefined
from fhat.operations.advice.drafts import (
    Beliefs,
    draft,
    forecast_basis,
    is_paired,
    lacks_a_bet,
    shared,
    statistics_of,
)
from fhat.operations.advice.needs import Need
from fhat.operations.advice.pooled import pooled_runs
from fhat.operations.assessment.category import Assessment
from fhat.operations.gate.checks import Check, Levels
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.review import as_planned
from fhat.stats.designs.by_unit import at_last_checkpoint
from fhat.stats.designs.planned import planned_sample
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.exact import at_least
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.frame import Frame
from fhat.stats.planning.power import POWER, Power
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.planning.runs import runs_for
from fhat.stats.requirement import Gap, Requirement
from fhat.stats.types import Slice, Stopping, Verdict
from fhat.wire.requests import Over, PlanRequest

_NEARLY = 0.95
"""A forecast's chances are not known to better than this share of themselves."""


@dataclass(frozen=True)
class GateState:
    """What a gate asks, and how far it has come."""

    assessments: Sequence[Assessment]
    own: Sequence[Sequence[Requirement]]
    """Each category's own requirements."""
    checks: Sequence[Mapping[Requirement | Gap, Check]]
    """Each category's checks, by what they ask."""
    planned: Sequence[Sequence[Requirement]]
    """Each category's requirements that a plan would be drawn for, which include an average's."""
    verdicts: Sequence[Verdict]
    """Each category's verdict, or the average's where it has no requirements."""
    doubts: Sequence[Doubt | None]
    """For each category, the doubt about the input that keeps it or its average undecided."""
    pooled: Sequence[Requirement]
    """The requirements on an average, and on the model's top k."""
    value: Callable[[AnyStatistic, Slice | None], float | None]
    """It gives the average's value now, on all the items or on a slice."""
    over: Over
    wanted: int | None
    levels: Levels
    looked: bool
    """Whether evidence that could have decided has spent the error rate."""
    most_labels: int
    """The most labels that a plan may have per category."""
    forecast: Collection[int]
    """The places of the categories that get a forecast. Among very many, not all do."""

    @property
    def runs(self) -> int:
        """The number of imagined runs behind each forecast."""
        return runs_for(sum(map(len, self.planned)))

    @property
    def waits_for_average(self) -> bool:
        """Whether each category is settled on its own, and only their average is not."""
        return "undecided" not in self.verdicts

    @cached_property
    def measured_averages(self) -> dict[Requirement, float | None]:
        """The values of the pooled requirements that rest on enough labels in every category."""
        found: dict[Requirement, float | None] = {}
        if self.over == "each" or not self.has_labels:
            return found
        for asked in self.pooled:
            statistic, _ = self.assessments[0].batch.as_average(asked.statistic, self.over)
            if all(assessment.measures(statistic) for assessment in self.assessments):
                found[asked] = self.value(asked.statistic, asked.slice)
        return found

    @property
    def has_labels(self) -> bool:
        """Whether every category's forecast rests on labels."""
        return all(forecast_basis(assessment) == "labels" for assessment in self.assessments)

    @cached_property
    def undefined(self) -> dict[int, Need]:
        """The needs of the categories whose undefined metric keeps the average from passing, by place."""
        found: dict[int, Need] = {}
        if self.over == "each":
            return found
        for asked in reversed(self.pooled):  # Those on all the items come first, and so have the last word.
            found |= undefined.needs_of(self.assessments, asked, self.over, self.measured_averages.get(asked))
        return found

    def is_open(self, at: int) -> bool:
        """Tell whether the gate waits for this category."""
        if self.undefined:
            return at in self.undefined or bool(self.own[at] and self.verdicts[at] == "undecided")
        return self.verdicts[at] == "undecided" or self.waits_for_average

    def waits_for(self, at: int) -> Sequence[Requirement]:
        """Return the category's own requirements, or none if its labels are only needed for the average."""
        return () if self.waits_for_average else self.own[at]

    def measured(self, at: int) -> dict[Requirement, float]:
        """Return the values of a category's checks that rest on enough labels.

        A change from the baseline rests on the few items on which the two disagree, and is too noisy.
        """
        assessment = self.assessments[at]
        if forecast_basis(assessment) != "labels":
            return {}
        return {
            asked: check.value
            for asked, check in self.checks[at].items()
            if isinstance(asked, Requirement)
            and not asked.statistic.paired
            and check.value is not None
            and assessment.measures(asked.statistic)
        }

    @property
    def is_all_forecast(self) -> bool:
        """Whether every category gets a forecast."""
        return len(self.forecast) == len(self.assessments)


@dataclass(frozen=True)
class Labelling:
    """A way to get more labels, and what it holds for each category."""

    state: GateState
    analyses: Sequence[PowerAnalysis | None]
    """Each category's analysis. None where `counts` leave no items to pick, or there is no forecast."""
    done: Sequence[int | None]
    """Each category's labels along the queue so far, or None for a new plan."""
    alphas: tuple[float, float]
    """The error rates of the bounds that pass and of those that fail."""

    @cached_property
    def average(self) -> Power | None:
        state = self.state
        analyses = [analysis for analysis in self.analyses if analysis]
        if state.over == "each" or len(analyses) < len(self.analyses):
            return None
        measured, apart = state.measured_averages, state.has_labels
        runs, lengths = pooled_runs(
            analyses, state.assessments, state.pooled, state.over, state.most_labels, measured, apart
        )
        return Power.of(runs, lengths)

    @cached_property
    def powers(self) -> list[Power | None]:
        return [
            analysis.power(requirements, self.state.most_labels)
            if analysis and requirements
            else self.average
            for analysis, requirements in zip(self.analyses, self.state.own, strict=True)
        ]

    @cached_property
    def unskipped(self) -> "Labelling":
        """The same labelling as it would be if no item were skipped."""
        analyses = [analysis and replace(analysis, with_skips=False) for analysis in self.analyses]
        return replace(self, analyses=analyses)

    @cached_property
    def needs(self) -> list[Need | None]:
        """Each category's need, or None where more labels are not worth it."""
        return [self._need(at) for at in range(len(self.analyses))]

    def _awaited(self, at: int) -> Power | None:
        """Return the chances of the verdict that the category's labels are needed for."""
        return self.powers[at] if self.state.waits_for(at) else self.average

    @cached_property
    def _shortest(self) -> int | None:
        """The labels along the shortest queue that has not ended, at which an average is read."""
        pairs = zip(self.done, self.state.assessments, strict=True)
        unfinished = (done for done, own in pairs if done is not None and done < len(own.category.scores))
        return min(unfinished, default=None)

    def _need(self, at: int) -> Need | None:
        assessment, power = self.state.assessments[at], self._awaited(at)
        own = self.state.waits_for(at)
        category = assessment.category
        if doubt := self.state.doubts[at]:
            return Need("options", reason=doubt.notice.message)
        if found := needs.obstacle(assessment, own, self.state.pooled, self.state.undefined.get(at)):
            return found
        if at not in self.state.forecast:
            return needs.without_forecast(assessment, self.done[at])
        if needs.is_drawn_set(assessment):
            return needs.of_drawn_set(assessment, own, self.alphas)
        done, basis = self.done[at], forecast_basis(assessment)
        if power and done and not own and self._shortest is not None and done > self._shortest:
            need = needs.by_labels(power, basis, self._shortest, power.most)
            return need and replace(need, done=done)
        if power is None or category.fully_labelled:
            return None
        if (table := assessment.sampled) and len(category.skips_among(table.labels)):
            unskipped = self.unskipped._awaited(at)
            if unskipped and (found := needs.skips_block(table, power, unskipped)):
                return found
        if self._is_exhausted(at):
            return None
        return needs.by_labels(power, basis, done, len(category.scores), self._tried(at))

    def _tried(self, at: int) -> int:
        """Return the labels of a fixed plan that gave no verdict, unless it was drawn for other metrics."""
        assessment = self.state.assessments[at]
        plan, category = assessment.batch.plan, assessment.category
        if plan is None or plan.stopping != "fixed" or self.state.verdicts[at] != "undecided":
            return 0
        is_small = forecast_basis(assessment) != "labels"
        is_apt = all(assessment.measures(asked.statistic) for asked in self.state.planned[at])
        return len(category.labels) if is_small or is_apt else 0

    def _is_exhausted(self, at: int) -> bool:
        """Tell whether the undecided checks go by flagged items alone, and a queue has reached them all."""
        table = self.state.assessments[at].sampled
        undecided = [asked for asked, check in self.state.checks[at].items() if check.verdict == "undecided"]
        statistics = [asked.statistic for asked in (*undecided, *self.state.pooled)]
        if not (table and table.queue and statistics):
            return False
        if not all(isinstance(statistic, Statistic) and statistic.groups == [1] for statistic in statistics):
            return False
        summary = at_last_checkpoint(table)[0].summary
        return not summary.by_group(summary.size - summary.drawn)[1]

    def _is_final(self, at: int) -> bool:
        """Tell whether the category's verdict stands. A queue keeps it, but a new plan must reach it anew."""
        return self.done[at] is not None and self.state.verdicts[at] != "undecided"

    def chances(self, labels: int) -> tuple[float, float]:
        """Return the gate's chances to pass and to fail with that budget, for independent categories."""
        state, found = self.state, []
        for at, (requirements, power) in enumerate(zip(state.own, self.powers, strict=True)):
            verdict = state.verdicts[at]
            if requirements and self._is_final(at):
                found.append((float(verdict == "pass"), float(verdict == "fail")))
            elif requirements:
                found.append(power.chances(labels) if power else (0.0, 0.0))
        if self.average:
            found.append(self.average.chances(labels))
        wanted = state.wanted or len(found)
        passes = [outcome[0] for outcome in found]
        holds = [1 - outcome[1] for outcome in found]
        return at_least(passes, wanted), 1 - at_least(holds, wanted)

    def budget(self) -> int | None:
        """Return a budget for every category that labels can settle and, if they can, for the whole gate."""
        named = {
            at: need.labels
            for at, need in enumerate(self.needs)
            if need and need.labels and (self.state.is_open(at) or not self._is_final(at))
        }
        if not any(map(self.state.is_open, named)):
            return None
        least = max(named.values())
        if self.average and any(self.state.own):
            for_average = self.average.labels_needed()
            if for_average is None and None in self.done:  # A new plan that small would be a try in vain.
                return None
            least = max(least, for_average or 0)
        lengths = max((power.lengths for power in self.powers if power), key=len)
        longer = lengths[lengths >= least].tolist()
        return next((int(length) for length in longer if sum(self.chances(length)) >= POWER), least)

    def budget_for_best_chance(self) -> int | None:
        """Return the fewest labels that give nearly the chance of a verdict that all of them would."""
        if not self.state.is_all_forecast or not any(self.powers):
            return None
        lengths = max((power.lengths for power in self.powers if power), key=len).tolist()
        enough = _NEARLY * sum(self.chances(lengths[-1]))
        return (
            next(int(length) for length in lengths if sum(self.chances(length)) >= enough) if enough else None
        )

    def cost(self) -> tuple[int, int]:
        """Return how many undecided categories it likely settles, and the dearest one's further labels.

        Those labels are the forecast's median.
        """
        further = [
            need.median - need.done
            for at, need in enumerate(self.needs)
            if need and need.median and self.state.is_open(at)
        ]
        return len(further), max(further, default=0)


def new_plan(state: GateState, confidence: float, stopping: Stopping) -> Labelling:
    """Return the labelling by a new plan from /v1/plan at that confidence, judged as this gate would."""
    assessments = state.assessments
    batch = assessments[0].batch
    scale = (1 - confidence) / (1 - batch.confidence)
    alpha = scale * state.levels.passing
    fail_alpha = scale * state.levels.failing
    if any(assessment.category.counts is not None for assessment in assessments):
        return Labelling(state, [None] * len(assessments), [None] * len(assessments), (alpha, fail_alpha))
    places = [at for at in sorted(state.forecast) if state.planned[at]]
    is_weighted = state.over == "weighted"
    drafts = [
        draft(assessments[at], state.planned[at], scale * batch.alpha, stopping, is_weighted=is_weighted)
        for at in places
    ]
    analyses: list[PowerAnalysis | None] = [None] * len(assessments)
    averaged = [] if any(state.own) else statistics_of(state.pooled)
    drafts = drafts and shared(drafts, PlanRequest().items_per_label, averaged)
    for at, shared_draft in zip(places, drafts, strict=True):
        analysis = shared_draft.analysis(fail_alpha, labelled=True)
        frame = replace(analysis.frame, alpha=alpha)
        focus = shared_draft.focus(state.planned[at]) if frame.has_checkpoints else None
        analyses[at] = replace(
            analysis, frame=frame, focus=focus, runs=state.runs, measured=state.measured(at)
        )
    return Labelling(state, analyses, [None] * len(analyses), (alpha, fail_alpha))


def along_the_queue(state: GateState) -> Labelling:
    """Return the labelling that goes on along the queue.

    It has the queue's own strata and rates, cut by the decisions that are now asked about.
    """
    analyses: list[PowerAnalysis | None] = []
    done = []
    for at, (assessment, requirements, checks) in enumerate(
        zip(state.assessments, state.own, state.checks, strict=True)
    ):
        batch = as_planned(assessment.batch)
        category, plan = batch.by_name[assessment.category.name], batch.plan
        assert plan is not None
        table = Crosstab(category, planned_sample(category, plan), is_paired([*requirements, *state.pooled]))
        levels = state.levels
        queue, used = table.queue, np.flatnonzero(table.size)
        assert queue is not None
        done.append(queue.length)
        if at not in state.forecast:
            analyses.append(None)
            continue
        stratum, group = np.divmod(used, table.summary.groups)
        cell = np.cumsum(table.size > 0)[table.cell] - 1
        guesses = queue.guesses[stratum]
        beliefs = Beliefs(assessment, cell, group, guesses, labelled=True)
        frame = Frame(
            sizes=table.size[used],
            group=group,
            chances=beliefs.whole.centre,
            alpha=levels.passing,
            future=assessment.future,
            anytime=True,
            guesses=guesses,
            ranks=beliefs.ranks,
            lacks_a_bet=lacks_a_bet(asked.statistic for asked in requirements),
            cluster_size=category.cluster_size,
            large_cluster=category.unweighted.large_cluster,
            design_effect=assessment.expected_design_effect,
        )
        passed = [asked for asked in requirements if asked in checks and checks[asked].verdict == "pass"]
        analyses.append(
            PowerAnalysis(
                frame,
                beliefs.whole,
                queue.rates[stratum],
                levels.failing,
                beliefs.domains,
                queue.focus,
                done[-1],
                passed,
                favoured=queue.favoured,
                runs=state.runs,
                measured=state.measured(at),
                stratum=cell,
            )
        )
    return Labelling(state, analyses, done, (state.levels.passing, state.levels.failing))
