"""POST /v1/choose: which of these should ship, and at which threshold?"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fhat.operations.advice.larger_set import rounded
from fhat.operations.assessment.ranking import cut_at
from fhat.operations.choose import words
from fhat.operations.choose.answer import CandidateChoice, CategoryChoice, ChooseAnswer, Searched, Trial
from fhat.operations.choose.contender import Contender, Picked, contender
from fhat.operations.choose.ranking import basis_of_value, pooling_of, ranked, review_rate, side_effects
from fhat.operations.choose.search import Objective, objective_of
from fhat.operations.gate import gate_on
from fhat.operations.gate.next_step import NextStep
from fhat.operations.plan.one_sample import FOR_A_BAND
from fhat.stats.data.batch import Batch
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.review import decided_part
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import REVIEW_RATE, is_of_model
from fhat.stats.types import Notice
from fhat.wire.allowances import Ledger, refuse_choice
from fhat.wire.candidates import read_candidates
from fhat.wire.limits import Limits
from fhat.wire.requests import ChooseRequest, GateRequest, limited_metrics

__all__ = ["ChooseAnswer", "choose"]

_TRIALS = 21
"""The number of thresholds that are shown, at even steps. They are enough for a smooth plot."""
_MOST_SHOWN = 12
"""The most categories whose thresholds are shown."""
_FAR_BETTER = 0.1
"""A gain in the objective that is worth more labels. A pass usually lies a few points short of the best."""
_OF_SCORES = ("scores_miscalibrated", "missed_positives", "values_guessed")
"""The notices on the estimates at the default threshold, which no choice on labels rests on."""


def choose(request: ChooseRequest, limits: Limits) -> ChooseAnswer:
    """Return the best candidate that passes.

    Any might be a bad one that does, so they share the error rate.
    """
    read = read_candidates(request, limits)
    objective = objective_of(request)
    refuse_choice(request, list(read.values()), limits)
    ledger = Ledger(request, limits)
    for entrant, whole in read.values():
        ledger.charged(whole, entrant)
    tries = request.tries * len(read)
    contenders = [
        contender(entrant, replace(entrant.finished(whole), tries=tries), objective, ledger)
        for entrant, whole in read.values()
    ]
    order = ranked(contenders, objective)
    candidates = tuple(
        _candidate(*entry, objective, is_first=place == 0) for place, entry in enumerate(order)
    )
    leader, first = order[0][0], candidates[0]
    batch = replace(leader.assessed.batch, tries=request.tries)
    step = _next_step(leader, limits) if first.verdict == "undecided" else None
    doubts = {own.entrant.name: doubt for own in contenders if (doubt := _doubt(own))}
    effects = tuple(side_effects(leader, objective)) if first.verdict == "pass" else ()
    headline = words.headline(
        candidates, doubts, objective, pooling_of(leader), effects, batch, request.min_slice_items
    )
    return ChooseAnswer(
        verdict=first.verdict,
        summary=" ".join([f"{first.verdict.upper()}:", headline, *([step.advice] if step else [])]),
        headline=headline,
        chosen=first if first.verdict == "pass" else None,
        candidates=candidates,
        objective=objective.statistic.metric.name,
        is_maximized=objective.sign > 0,
        policy=words.policy(first) if first.verdict == "pass" else "",
        next_step=step,
        model=request.model,
        confidence=batch.confidence,
        scope=batch.scope,
        notices=(*_of_caution(leader, objective), *_notices(leader)),
        side_effects=effects,
    )


def _searched(picked: Picked) -> Searched:
    line = picked.search.line(picked.setting)
    passed = set(picked.passed)
    runs = [list(run) for passes, run in itertools.groupby(line, passed.__contains__) if passes]
    settings = list(line)
    thresholds = np.array(list(line.values()))
    even = np.linspace(thresholds[0], thresholds[-1], _TRIALS)
    shown = {settings[at] for at in np.abs(thresholds[:, None] - even).argmin(axis=0).tolist()} | {
        picked.setting
    }
    return Searched(
        tuple(Trial(line[setting], picked.search.checks(setting, picked.share)) for setting in sorted(shown)),
        tuple((line[run[0]], line[run[-1]]) for run in runs),
        line[picked.setting],
    )


def _band(own: Contender) -> tuple[float, float] | None:
    if review := own.assessed.batch.review:
        return review.band
    # A gate that limits the share in review needs a band, even an empty one.
    is_needed = REVIEW_RATE.name in limited_metrics(own.entrant.request)
    bands = (picked.band for picked in own.picked.values())
    return next((band for band in bands if band[0] < band[1] or is_needed), None)


def _candidate(
    own: Contender, value: float | None, could_be_best: bool, objective: Objective, is_first: bool
) -> CandidateChoice:
    judgement, categories = own.judgement, list[CategoryChoice]()
    for category, standing in zip(own.assessed.batch.categories, judgement.categories, strict=True):
        picked, outcome = own.picked.get(category.name), standing.outcome
        categories.append(
            CategoryChoice(
                name=category.name,
                verdict=outcome.verdict if standing.goal else judgement.verdict,
                threshold=picked.band[1] if picked else category.threshold,
                checks=outcome.checks,
                slices=outcome.slices,
                searched=_searched(picked) if picked and is_first and len(categories) < _MOST_SHOWN else None,
            )
        )
    only = categories[0] if len(categories) == 1 else None
    return CandidateChoice(
        name=own.entrant.name,
        verdict=judgement.verdict,
        could_be_best=could_be_best,
        value=value,
        value_basis=None if value is None else basis_of_value(own, objective),
        threshold=only.threshold if only else None,
        review=_band(own),
        review_rate=review_rate(own),
        checks=(*(only.checks if only else ()), *judgement.checks),
        slices=(*(only.slices if only else ()), *judgement.shared.outcome.slices),
        categories=tuple(categories),
        is_searched=bool(own.picked),
        searched=_searched(own.picked[""]) if is_first and "" in own.picked else None,
    )


def _doubt(own: Contender) -> Doubt | None:
    """Return the first doubt about the input that keeps the candidate from a verdict."""
    standings = (own.judgement.shared, *own.judgement.categories)
    return next((standing.outcome.doubt for standing in standings if standing.outcome.doubt), None)


def _next_step(leader: Contender, limits: Limits) -> NextStep:
    """Return what a gate on the leader's nearest setting advises, at the error rate that the setting has."""
    batch, picked = leader.assessed.batch, leader.picked
    if doubt := _doubt(leader):
        return NextStep(
            "options", batch.confidence, round(1 - batch.confidence, 10), advice=doubt.notice.message
        )
    categories = tuple(
        cut_at(category, category.scores, picked[category.name].band[1])
        if category.name in picked
        else category
        for category in batch.categories
    )
    share = min((found.share / len(picked) for found in picked.values()), default=1)
    nearest = replace(batch, categories=categories, tries=batch.tries / share)
    if leader.entrant.request.review == "search":
        nearest = decided_part(nearest, next(iter(picked.values())).band)
    fields = {name: value for name, value in leader.entrant.request if name in GateRequest.model_fields}
    step = gate_on(GateRequest.model_construct(**fields), nearest, None, limits).next_step
    if step and step.action == "new_plan" and leader.entrant.request.review == "search" and batch.top_class:
        step = replace(step, budget=_on_all_items(step.budget, nearest, batch))
    return words.advised(step, batch)


def _on_all_items(budget: int | None, decided: Batch, whole: Batch) -> int | None:
    """Return the budget of a plan for any band, given that for the items which one band leaves.

    Before any label, the nearest band is just the widest, and says nothing. Then the plan picks its size.
    """
    category = whole.categories[0]
    if not len(category.labels):
        return None
    scaled = (budget or 0) * len(category.scores) / len(decided.categories[0].scores)
    return min(rounded(max(scaled, 2 * len(category.labels), FOR_A_BAND)), len(category.scores))


def _of_caution(leader: Contender, objective: Objective) -> Iterator[Notice]:
    """Yield a notice if more labels would likely show that a far better threshold passes too."""
    statistic = objective.statistic
    searches = [picked.search for picked in leader.picked.values()]
    if any(search.passed_on_guided_paths and not search.passed for search in searches):
        yield Notice.of("choice_cautious.withheld", title=statistic.title)
    is_of_counts = isinstance(statistic, Statistic) and not is_of_model(statistic.metric.name)
    if leader.judgement.verdict != "pass" or not is_of_counts or leader.entrant.request.review == "search":
        return
    least, most = statistic.range
    for name, picked in leader.picked.items():
        search = picked.search
        likely = np.flatnonzero(search.sureness > 0).tolist()
        if not likely or search.assessment.category.fully_labelled or leader.entrant.request.max_gap:
            continue
        best = search.best_of(likely)
        if search.merits[best] - search.merits[picked.setting] > _FAR_BETTER * (most - least):
            title = statistic.title if len(leader.picked) == 1 else f"{statistic.title} in {name!r}"
            yield Notice.of("choice_cautious", title=title, value=abs(float(search.merits[best])))
            return


def _notices(leader: Contender) -> tuple[Notice, ...]:
    """Return the first notice of each kind.

    A plan that was drawn on the candidates is not another model's.
    """
    left_out = (*_OF_SCORES, *["labels_reused"] * bool(leader.entrant.planned))
    found = [notice for checked in leader.assessed.cross_checks for notice in checked.notices]
    first = {notice.code: notice for notice in reversed(found) if notice.code not in left_out}
    return tuple(reversed(first.values()))
