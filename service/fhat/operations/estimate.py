"""POST /v1/estimate: how good is this classifier, and how sure are we?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

import numpy as np

from fhat.operations.advice.larger_set import clusters_in
from fhat.operations.answer import Answer
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.cross_check import CrossCheck
from fhat.operations.assessment.judge import Judge, judge_of
from fhat.operations.assessment.notices import of_basis, one_against_rest
from fhat.operations.assessment.prevalences import AtPrevalence, by_prevalence
from fhat.operations.explain.spots import WeakSpot, weak_spots
from fhat.operations.explain.wrong_items import Mistake, Wrong, WrongItem, confusions, wrong_items
from fhat.operations.matrix import MatrixAnswer, default_matrix
from fhat.operations.record import record_of
from fhat.stats.calibration.diagnostics import Calibration
from fhat.stats.calibration.drift import Drift
from fhat.stats.data.batch import TOP_CLASS
from fhat.stats.data.category import Category
from fhat.stats.designs.design_effect import correlation, effective_items
from fhat.stats.estimators.finding import (
    Estimate,
    Interval,
    Method,
    Metrics,
    differences_of,
    estimates_of,
)
from fhat.stats.metrics.statistic import Metric
from fhat.stats.metrics.table import INVALID_RATE, REVIEW_RATE, statistic_of
from fhat.stats.records.record import Record
from fhat.stats.types import Notice, Pooling, Scope, Slice
from fhat.wire.allowances import refuse_excess
from fhat.wire.batches import read_batch
from fhat.wire.class_doubts import of_sums
from fhat.wire.limits import Limits
from fhat.wire.reading import Input
from fhat.wire.requests import EstimateRequest, GateRequest
from fhat.words import say


@dataclass(frozen=True)
class SliceEstimate:
    """The items that have one value in one column of `slices`."""

    by: str
    value: str
    items: int
    labeled: int
    best: Estimate | None
    """From the slice's own labels. Without any, it rests on the scores or the reference."""


@dataclass(frozen=True)
class AveragedSlice(SliceEstimate):
    """A slice of several categories.

    `best` is its micro average, and the sizes are its largest category's.
    """

    macro: Estimate | None
    weighted: Estimate | None


@dataclass(frozen=True)
class CategoryEstimate:
    """One category, by every method that its input allows."""

    name: str
    items: int
    labeled: int
    """Items with a 0 or a 1."""
    skipped: int
    predicted_positive: int
    threshold: float | None
    """Null with `decisions`, and for multiclass."""
    best: Estimate | None
    """The one to act on: of the strongest basis, and never chosen by its result. Null for bare margins."""
    estimates: dict[Method, Estimate]
    difference: Metrics | None
    """The model less `baseline`, on the same items. It needs randomly drawn labels."""
    calibration: Calibration | None
    """Of the scores, or of the calibrated margins."""
    drift: Drift | None
    """Against the reference or the calibrator."""
    notices: tuple[Notice, ...]
    slices: tuple[SliceEstimate, ...] = ()
    clusters: int | None = None
    effective_items: float | None = None
    """With clusters or weights: the independent items of equal weight that would say as much of F1. Where
    labels do not show how errors cluster, each cluster counts as one."""
    cluster_correlation: float | None = None
    """Of two items of one cluster, in what they add to F1. Null where labels do not show it."""
    by_prevalence: tuple[AtPrevalence, ...] = ()
    """With `sampling: by_class`."""
    judge: Judge | None = None
    labeled_positive: int = 0
    """Items with a 1. Recall rests on these."""
    weak_spots: tuple[WeakSpot, ...] = ()
    """With `explain`, the strongest first."""


@dataclass(frozen=True, repr=False)
class EstimateAnswer(Answer):
    """Precision, recall and F1, with what each rests on."""

    model: str | None
    stage: str
    confidence: float
    scope: Scope
    overall: Estimate | None
    """The micro average: the metrics of the summed counts. Null if a category has no estimate."""
    macro: Estimate | None
    """Each metric's mean over the categories where it is defined."""
    accuracy: Interval | None
    """For multiclass: the share of items whose top class is right."""
    categories: tuple[CategoryEstimate, ...]
    notices: tuple[Notice, ...]
    matrix: MatrixAnswer | None = None
    """With `include_matrix`."""
    input: Input | None = None
    """How the tables were read, if there were any."""
    weighted: Estimate | None = None
    """The same mean as `macro`, with each category weighted by its positives."""
    slices: tuple[AveragedSlice, ...] = ()
    """With several categories, each slice's averages."""
    record: Record | None = None
    """With `include_record`."""
    invalid_rate: Interval | None = None
    """The share of decisions that are empty or none of the classes, if there are any or it was asked for."""
    review: tuple[float, float] | None = None
    """The band of scores that go to people. All else in this answer is about the other items."""
    review_rate: Interval | None = None
    """The share of items in that band."""
    tries: int = 1
    """The intervals are wider for this many, so that those of all the tries hold together."""
    confusions: tuple[Mistake, ...] = ()
    """For multiclass: the commonest mistakes among the labels, the largest first."""
    wrong: Wrong | None = None
    wrong_items: tuple[WrongItem, ...] = ()
    """With `include_errors`, the most confident first."""
    explained: tuple[str, ...] = ()
    """The columns that were searched for weak spots."""
    weak_spots: tuple[WeakSpot, ...] = ()
    """For multiclass: those among all the items. Each class has those among its own."""


def estimate(request: EstimateRequest, limits: Limits) -> EstimateAnswer:
    """Return every estimate that the request allows."""
    batch = read_batch(request, limits)
    refuse_excess(request, [batch], limits)
    assessed = AssessedBatch(batch, request.bins)
    return report(assessed, request, request.stage or "production", limits)


def report(
    assessed: AssessedBatch, request: EstimateRequest | GateRequest, stage: str, limits: Limits
) -> EstimateAnswer:
    """Return the answer for a batch that has been assessed."""
    batch = assessed.batch
    spots = weak_spots(batch, assessed.categories, assessed.top_class)
    categories = _categories(assessed, spots)
    averages = _averages(assessed, None) if len(batch.categories) > 1 else None
    if averages is None and (best := categories[0].best):
        categories = (replace(categories[0], best=_with_model_metrics(best, assessed)),)
    overall, macro, weighted = averages or [categories[0].best] * 3
    notices: tuple[Notice, ...] = ()
    slices: list[AveragedSlice] = []
    if len(categories) > 1:
        notices = _average_notices(assessed, categories)
        for slice in batch.slice_sizes:
            sliced = assessed.within(slice)
            items, labeled, _ = np.max([_sizes(part.category) for part in sliced.categories], axis=0).tolist()
            slices.append(AveragedSlice(slice.by, slice.value, items, labeled, *_averages(assessed, slice)))
    if batch.top_class and batch.categories[0].probabilities is not None and request.score_of != "decision":
        notices += tuple(doubt.notice for doubt in of_sums(category.scores for category in batch.categories))
    accuracy = overall.accuracy if overall and batch.top_class else None
    trust = request.trust if isinstance(request, GateRequest) else "labels"
    matrix = default_matrix(assessed.categories, trust, limits) if request.include_matrix else None
    wrong, items_shown = wrong_items(batch, request.include_errors) if request.include_errors else (None, ())
    explained = [
        name
        for assessment in assessed.categories
        if assessment.sampled
        for name in assessment.category.traits
    ]
    if not explained and any(category.traits for category in batch.categories):
        notices += (Notice.of("option_unused.explain"),)
    record = None
    if request.include_record and request.time:
        record, left_out = record_of(assessed.categories, request, datetime.fromisoformat(request.time))
        notices += left_out
    elif request.time or request.batch_id:
        notices += (Notice.of("option_unused.time"),)
    return EstimateAnswer(
        request.model,
        stage,
        batch.confidence,
        batch.scope,
        overall,
        macro,
        accuracy,
        categories,
        notices,
        matrix,
        weighted=weighted,
        slices=tuple(slices),
        record=record,
        invalid_rate=_share_of_decisions(assessed, INVALID_RATE),
        review=batch.review.band if batch.review else None,
        review_rate=_share_of_decisions(assessed, REVIEW_RATE),
        tries=request.tries,
        confusions=confusions(batch, assessed.categories) if batch.top_class else (),
        wrong=wrong,
        wrong_items=items_shown,
        explained=tuple(dict.fromkeys(explained)),
        weak_spots=tuple(spots.get(TOP_CLASS, ())),
    )


def _share_of_decisions(assessed: AssessedBatch, metric: Metric) -> Interval | None:
    """Return the invalid rate or the review rate. It needs no labels, so it exists without an estimate."""
    if metric not in assessed.batch.model_metrics:
        return None
    average = assessed.for_metric(metric).average
    alpha = assessed.categories[0].alpha
    return average.interval(statistic_of(metric), "micro", alpha, alpha) if average else None


def _with_model_metrics(estimate: Estimate, assessed: AssessedBatch, slice: Slice | None = None) -> Estimate:
    """Return an estimate of the whole model with the metrics that no category has."""
    found, alpha = {}, assessed.categories[0].alpha
    for metric in assessed.batch.model_metrics:
        found[metric.name] = Interval(None, None, None, "It takes labels, or scores that are probabilities.")
        if average := assessed.for_metric(metric).within(slice).average:
            found[metric.name] = average.interval(statistic_of(metric), "micro", alpha, alpha)
    return replace(estimate, metrics=estimate.metrics | found) if found else estimate


def _averages(assessed: AssessedBatch, slice: Slice | None) -> list[Estimate | None]:
    """Return the micro, the macro and the weighted average."""
    average = assessed.within(slice).average
    alpha = assessed.categories[0].alpha
    if average is None:
        return [None] * len(get_args(Pooling))
    return [_with_model_metrics(average.estimate(over, alpha), assessed, slice) for over in get_args(Pooling)]


def _sizes(category: Category) -> tuple[int, int, int]:
    """Return the numbers of the category's items, of those with a 0 or a 1, and of the skipped."""
    negatives, positives, skipped = map(int, category.unweighted.items_by_label)
    marked = np.flatnonzero(() if category.ignored is None else category.ignored)
    ignored = int(category.unweighted.weight(marked).sum())
    return int(category.unweighted.items) - ignored, negatives + positives, skipped - ignored


def _slices(assessed: AssessedBatch) -> dict[str, list[SliceEstimate]]:
    """Return each category's slices, whose estimates are worked out together."""
    wholes, found = assessed.categories, defaultdict(list)
    parts = [(slice, whole.within(slice)) for whole in wholes for slice in whole.category.slice_sizes]
    estimates = estimates_of((part.best for _, part in parts), assessed.batch.metrics, wholes[0].alpha)
    for slice, part in parts:
        estimate = estimates.get(part.best)
        items, labeled, _ = _sizes(part.category)
        if estimate and len(wholes) == 1:
            estimate = _with_model_metrics(estimate, assessed, slice)
        found[part.category.name].append(SliceEstimate(slice.by, slice.value, items, labeled, estimate))
    return found


def _categories(assessed: AssessedBatch, spots: Mapping[str, list[WeakSpot]]) -> tuple[CategoryEstimate, ...]:
    wholes, slices = assessed.categories, _slices(assessed)
    differences = differences_of(
        (whole.difference for whole in wholes), assessed.batch.metrics, wholes[0].alpha
    )
    return tuple(
        _category(
            cross_check, differences.get(cross_check.assessment.difference), slices[name], spots.get(name, ())
        )
        for name, cross_check in zip(assessed.findings, assessed.cross_checks, strict=True)
    )


def _category(
    cross_check: CrossCheck,
    difference: Metrics | None,
    slices: Sequence[SliceEstimate],
    spots: Sequence[WeakSpot],
) -> CategoryEstimate:
    assessment = cross_check.assessment
    estimates = cross_check.estimates
    notices = list(cross_check.notices)
    category = assessment.category
    if "leave_one_out" in estimates:
        notices.append(Notice.of("training_set_biased"))
    if difference is None and category.baseline is not None:
        notices.append(Notice.of("baseline_needs_labels"))
    items, labeled, skipped = _sizes(category)
    return CategoryEstimate(
        name=category.name,
        items=items,
        labeled=labeled,
        skipped=skipped,
        predicted_positive=int(category.unweighted.flagged_items),
        threshold=category.threshold,
        best=estimates[assessment.best.method] if assessment.best else None,
        estimates=estimates,
        difference=difference,
        calibration=cross_check.calibration,
        drift=assessment.drift,
        notices=tuple(notices),
        slices=tuple(slices),
        clusters=clusters_in(category),
        effective_items=effective_items(category, assessment.sampled),
        cluster_correlation=correlation(assessment.sampled),
        by_prevalence=by_prevalence(assessment),
        judge=judge_of(assessment),
        labeled_positive=int(category.unweighted.items_by_label[1]),
        weak_spots=tuple(spots),
    )


def _average_notices(assessed: AssessedBatch, categories: tuple[CategoryEstimate, ...]) -> tuple[Notice, ...]:
    average = assessed.average
    if average is None:
        lacking = of_basis(
            None, next(assessment.category for assessment in assessed.categories if assessment.best is None)
        )
        return tuple(replace(notice, message=say("no_averages").text) for notice in lacking)
    notices = []
    if len({category.best.basis for category in categories if category.best}) > 1:
        notices.append(Notice.of("mixed_bases", basis=average.basis))
    withheld = any(assessment.category.lacks_prevalence for assessment in assessed.categories)
    missing = {
        statistic.title: average.undefined(statistic) for statistic in average.statistics if not withheld
    }
    if gaps := [f"{title} in {count}" for title, count in missing.items() if count]:
        notices.append(Notice.of("macro_incomplete", gaps=", ".join(gaps), count=len(categories)))
    return (*notices, *one_against_rest(assessed.batch))
