"""POST /v1/gate: may it ship?"""

import itertools
from dataclasses import replace

from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.cross_check import CrossCheck
from fhat.operations.estimate import CategoryEstimate, report
from fhat.operations.gate import next_step_text, verdict_text
from fhat.operations.gate.advice import advised
from fhat.operations.gate.answer import CategoryVerdict, ExpectedLoss, GateAnswer
from fhat.operations.gate.blockers import blockers_among
from fhat.operations.gate.checks import probability_met
from fhat.operations.gate.goals import Outcome
from fhat.operations.gate.readings import Readings
from fhat.operations.gate.thresholds import may_another_pass
from fhat.operations.gate.verdict import checked_goals, judgement_of
from fhat.stats.data.batch import Batch
from fhat.stats.intervals.exact import at_least
from fhat.stats.types import Notice, weakest
from fhat.wire.allowances import Ledger, refuse_excess
from fhat.wire.batches import read_batch
from fhat.wire.limits import Limits
from fhat.wire.requests import Costs, GateRequest

__all__ = ["GateAnswer", "gate"]

_OF_CALIBRATION = {
    "calibrator_biased",
    "calibrator_separated",
    "reference_contradicted",
    "scores_drifted",
    "scores_miscalibrated",
    "scores_out_of_range",
    "values_guessed",
}
"""Notices that have no bearing on a verdict from labels. The gate's `estimate` keeps them."""


def gate(request: GateRequest, limits: Limits) -> GateAnswer:
    """Return the verdict on a batch."""
    batch = read_batch(request, limits)
    refuse_excess(request, [batch], limits)
    checked_goals(request, batch)
    ledger = Ledger(request, limits)
    readings = Readings(
        ledger.charged(batch), request, lambda other: ledger.charged(read_batch(other, limits))
    )
    return gate_on(request, batch, readings, limits)


def gate_on(request: GateRequest, batch: Batch, readings: Readings | None, limits: Limits) -> GateAnswer:
    """Return the answer for a batch that has been read."""
    assessed = AssessedBatch(batch, request.bins)
    estimates = report(assessed, request, request.stage or "candidate", limits)
    judgement = judgement_of(request, assessed, readings)
    verdict, checks, of_average = judgement.verdict, judgement.checks, judgement.shared.outcome
    wanted = request.min_categories
    goals = [standing.goal for standing in judgement.categories]
    categories = [
        _category(cross_check, shown, standing.outcome, request)
        for cross_check, shown, standing in zip(
            assessed.cross_checks, estimates.categories, judgement.categories, strict=True
        )
    ]
    checked = list(itertools.compress(categories, goals))
    shared = verdict if wanted else of_average.verdict
    categories = [
        category if goal else replace(category, verdict=shared)
        for category, goal in zip(categories, goals, strict=True)
    ]
    chances = [category.probability_met for category in checked]
    chances += [probability_met(of_average.judged.values())] if judgement.shared.goal else []
    known = [chance for chance in chances if chance is not None]
    chance = at_least(known, wanted or len(known)) if len(known) == len(chances) else None
    basis = weakest(
        [
            *(check.basis for check in (*checks, *of_average.every_check)),
            *(category.basis for category in checked),
        ]
    )

    step = None
    if "undecided" in (verdict, *(category.verdict for category in categories)):
        step, categories = advised(request, judgement, categories, limits)
    whole = replace(of_average, checks=tuple(checks))
    words = verdict_text.Wording(verdict, whole, categories, assessed, request.min_slice_items)
    headline = words.headline()
    blockers = blockers_among(categories) if len(categories) > 1 and verdict != "pass" else ()
    sentences = [f"{verdict.upper()}:", headline]
    if step and verdict == "undecided":
        step = replace(step, advice=words.next_step(step.advice))
        sentences += [*next_step_text.of_blockers(blockers, step), step.advice]
    return GateAnswer(
        verdict=verdict,
        summary=" ".join(sentences),
        headline=headline,
        blockers=blockers,
        model=request.model,
        stage=estimates.stage,
        confidence=batch.confidence,
        scope=batch.scope,
        trust=request.trust,
        checks=tuple(checks),
        probability_met=chance,
        expected_loss=_loss(chance, request.costs),
        categories=tuple(categories),
        estimate=replace(estimates, matrix=None, record=None),
        record=estimates.record,
        notices=estimates.notices,
        matrix=estimates.matrix,
        probability_basis=None if chance is None else basis,
        next_step=step if verdict == "undecided" else None,
        slices=of_average.slices,
        max_cluster_items=batch.max_cluster_items,
        another_threshold_may_pass=verdict == "fail" and may_another_pass(judgement),
        classes_seen=tuple(batch.by_name) if batch.classes_seen else (),
    )


def _loss(met: float | None, costs: Costs) -> ExpectedLoss | None:
    return None if met is None else ExpectedLoss(costs.bad_deploy * (1 - met), costs.missed_deploy * met)


def _category(
    cross_check: CrossCheck, shown: CategoryEstimate, outcome: Outcome, request: GateRequest
) -> CategoryVerdict:
    met = probability_met(outcome.judged.values()) if outcome.judged else None
    basis = weakest(check.basis for check in outcome.every_check) or (
        shown.best.basis if shown.best else None
    )
    category, notices = cross_check.assessment.category, shown.notices
    if basis == "labels" and request.trust == "labels":
        has_passed = outcome.judged and outcome.verdict == "pass"
        unrelated = _OF_CALIBRATION | ({"missed_positives"} if has_passed else set())
        notices = tuple(notice for notice in notices if notice.code not in unrelated)
    shares_queue = cross_check.assessment.design.is_queue and len(cross_check.assessment.batch.categories) > 1
    # The other categories' items lie further on in its own queue, and cannot undo its verdict.
    if shares_queue and outcome.judged and outcome.verdict != "undecided":
        notices = tuple(notice for notice in notices if notice.code != "labels_outside_plan")
    if category.strata and len(category.strata.names) > 1 and not category.slices:
        notices += (Notice.of("strata_not_gated"),)
    loss = _loss(met, request.costs)
    return CategoryVerdict(
        shown.name, outcome.verdict, basis, outcome.checks, met, loss, 0, None, notices, slices=outcome.slices
    )
