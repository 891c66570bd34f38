"""The candidates in order of their objective, and which of them could still be the best.

One is ruled out when its paired difference from the leader lies wholly on the bad side of 0. Any of the
others might have been the leader, so they share the error rate, as in Gupta's (1965) subset selection. This
is advice: the promise covers the requirements, and not that the chosen candidate is the best.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fhat.operations.assessment.average import Average
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.ranking import cut_at
from fhat.operations.choose.answer import SideEffect
from fhat.operations.choose.category_search import CategorySearch
from fhat.operations.choose.contender import Contender
from fhat.operations.choose.search import Objective
from fhat.operations.gate.goals import Subject
from fhat.stats.data.category import Category
from fhat.stats.designs.by_unit import from_labels
from fhat.stats.estimators.finding import Finding, bound_all
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import (
    HEADLINE,
    OF_DECISIONS,
    REVIEW_RATE,
    AnyStatistic,
    is_of_model,
    statistic_of,
)
from fhat.stats.types import TINY, Basis, Floats, Pooling, weakest

_BEST_FIRST = ("pass", "undecided", "fail")


def pooling_of(contender: Contender) -> Pooling:
    """Return the average over the categories by which the objective is taken."""
    over: Pooling = "macro" if contender.entrant.request.over == "each" else contender.entrant.request.over
    return over


def review_rate(contender: Contender, hopeful: bool = False) -> float | None:
    """Return the share of items in the band or, if `hopeful`, in the narrowest that might yet pass."""
    if contender.entrant.request.review == "search":
        (picked,) = contender.picked.values()
        return picked.search.review_rate(picked.search.hopeful if hopeful else picked.setting)
    if REVIEW_RATE not in contender.assessed.batch.model_metrics:
        return None
    return Subject(contender.assessed, "micro").value(statistic_of(REVIEW_RATE), None)


def _shared_chances(contenders: Sequence[Contender]) -> dict[str, Floats]:
    """Return each category's chances by all the candidates, unless a band leaves them different items.

    That is their geometric mean, since an item that any good model rules out is seldom positive.
    """
    found = defaultdict(list)
    for contender in contenders:
        judged = contender.judgement.shared.subject.assessed
        for assessment in () if judged.batch.review else judged.categories:
            if assessment.sampled and not assessment.is_complete and assessment.chances is not None:
                found[assessment.category.name].append(assessment.chances)
    return {name: np.exp(np.log(np.maximum(chances, TINY)).mean(axis=0)) for name, chances in found.items()}


def value_of(contender: Contender, objective: Objective, shared: Mapping[str, Floats]) -> float | None:
    """Return the objective by the labels' own weights, since each model's scores favour that model.

    Where a plan drew no labels, all candidates go by the same `shared` chances.
    """
    statistic, assessed = objective.statistic, contender.judgement.shared.subject.assessed
    if statistic.metric == REVIEW_RATE:
        return review_rate(contender)
    if is_of_model(statistic.metric.name):
        return Subject(assessed, "micro").value(statistic, None)
    findings = []
    for assessment in assessed.categories:
        picked = contender.picked.get(assessment.category.name)
        chances = shared.get(assessment.category.name, assessment.chances)
        if picked and isinstance(picked.search, CategorySearch) and isinstance(statistic, Statistic):
            found = picked.search.finding(statistic, None, picked.setting, chances)
        else:
            found = _by_labels(assessment, chances)
        if found is None:
            return None
        findings.append(found)
    return Average(assessed.categories, findings).value(statistic, pooling_of(contender))


def basis_of_value(contender: Contender, objective: Objective) -> Basis | None:
    """Return what the objective's value rests on. A plan for precision draws hardly any unflagged item."""
    statistic = objective.statistic
    if statistic.metric.name in OF_DECISIONS:
        return "labels"

    def basis(assessment: Assessment) -> Basis | None:
        if assessment.sampled and not assessment.measures(assessment.batch.as_average(statistic, "micro")[0]):
            return assessment.prior_basis
        return assessment.best.basis if assessment.best else None

    bases = list(map(basis, contender.assessed.categories))
    return None if None in bases else weakest(bases)


def side_effects(contender: Contender, objective: Objective) -> Iterator[SideEffect]:
    """Yield the precision and the recall at a threshold that was searched for, unless those are in view."""
    if not contender.picked or contender.entrant.request.review == "search":
        return
    goals = (standing.goal for standing in (contender.judgement.shared, *contender.judgement.categories))
    in_view = {objective.statistic, *(statistic for goal in goals for statistic in goal.statistics)}
    for name in ("precision", "recall"):
        other = Objective(HEADLINE[name], 1)
        if other.statistic not in in_view and (value := value_of(contender, other, {})) is not None:
            yield SideEffect(name, value, basis_of_value(contender, other))


def _by_labels(assessment: Assessment, chances: Floats | None) -> Finding | None:
    if (found := assessment.best) is None:
        return None
    if assessment.sampled:
        return replace(found, counts=assessment.item_units().counts_given(chances))
    return replace(found, counts=found.evidence.counts)


def _cut(contender: Contender, category: Category, hopeful: bool) -> Category:
    if (picked := contender.picked.get(category.name)) is None:
        return category
    _, threshold = picked.search.band(picked.search.hopeful if hopeful else picked.setting)
    return cut_at(category, category.scores, threshold)


def _difference(rival: Contender, leader: Contender, statistic: AnyStatistic) -> Average | None:
    """Return the rival, at its best setting that might yet pass, less the leader.

    None if labels can't tell.
    """
    batch, leading = rival.assessed.batch, leader.assessed.batch
    if batch.by_name.keys() != leading.by_name.keys() or rival.entrant.request.review is not None:
        return None
    assessments, findings = [], []
    for assessment in rival.assessed.categories:
        other = _cut(leader, leading.by_name[assessment.category.name], hopeful=False)
        scores = other.scores if other.has_scores else None
        category = replace(
            _cut(rival, assessment.category, hopeful=True), baseline=other.flagged, baseline_scores=scores
        )
        if not assessment.design.method or assessment.design.objection:
            return None
        assessments.append(paired := Assessment(category, batch, assessment.design))
        if isinstance(statistic, Statistic):
            evidence = from_labels(paired.item_units(paired=True))
            findings.append(
                Finding("weighted", "labels", evidence, evidence.counts, by_class=category.by_class)
            )
        elif paired.difference:
            findings.append(paired.difference)
    return Average(assessments, findings, paired=True) if len(findings) == len(assessments) else None


def _beaten(rivals: Sequence[Contender], leader: Contender, objective: Objective) -> list[bool]:
    metric = objective.statistic.metric
    if metric == REVIEW_RATE:
        return [(review_rate(rival, hopeful=True) or 0) > (review_rate(leader) or 0) for rival in rivals]
    if is_of_model(metric.name):
        return [False] * len(rivals)
    statistic = statistic_of(metric, paired=True)
    alpha = leader.assessed.batch.alpha
    differences = [_difference(rival, leader, statistic) for rival in rivals]
    bound_all(
        (average.findings[0] for average in differences if average and len(average.findings) == 1),
        [statistic],
        alpha,
        alpha,
    )
    found = [
        average.interval(statistic, pooling_of(leader), alpha, alpha) if average else None
        for average in differences
    ]
    ends = [
        (interval.high if objective.sign > 0 else interval.low) if interval else None for interval in found
    ]
    return [end is not None and objective.sign * end < 0 for end in ends]


def _sets_the_bar(leader: Contender, objective: Objective) -> bool:
    """Tell whether a worse objective rules a rival out. It does not if the leader may yet fail alone."""
    goals = [standing.goal for standing in (leader.judgement.shared, *leader.judgement.categories)]
    is_all_that_counts = sum(map(len, goals)) == 1 and [objective.statistic] in [
        goal.statistics for goal in goals
    ]
    return leader.judgement.verdict == "pass" or is_all_that_counts


def _shortfall(contender: Contender) -> float:
    """Return by how much, in all, the values of the checks that do not pass miss their limits."""
    if contender.judgement.verdict == "pass":
        return 0.0
    standings = (contender.judgement.shared, *contender.judgement.categories)
    checks = (check for standing in standings for check in standing.outcome.every_check)
    return sum(max(-check.lead(check.value), 0) for check in checks if check.value is not None)


def ranked(
    contenders: Sequence[Contender], objective: Objective
) -> list[tuple[Contender, float | None, bool]]:
    """Return the contenders, best first, each with its objective and whether it could be the best.

    Among those that do not pass, the one that is nearest to its limits comes first, since advice is for it.
    """
    shared = _shared_chances(contenders)
    values = {contender.entrant.name: value_of(contender, objective, shared) for contender in contenders}

    def rank(own: Contender) -> tuple[int, float, bool, float, str]:
        value = values[own.entrant.name]
        return (
            _BEST_FIRST.index(own.judgement.verdict),
            _shortfall(own),
            value is None,
            -objective.sign * (value or 0),
            own.entrant.name,
        )

    leader, *others = sorted(contenders, key=rank)
    rivals = [other for other in others if other.judgement.verdict != "fail"]
    beaten = _beaten(rivals, leader, objective) if _sets_the_bar(leader, objective) else []
    is_out = {rival.entrant.name for rival in itertools.compress(rivals, beaten)}
    return [
        (
            contender,
            values[contender.entrant.name],
            contender.judgement.verdict != "fail" and contender.entrant.name not in is_out,
        )
        for contender in (leader, *others)
    ]
