"""The metrics of a model as a whole. Each is a micro average of another batch on the same items."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fhat.operations.assessment.design import design_of
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.data.review import as_planned
from fhat.stats.designs.reweighted import relative_weights, reweighted
from fhat.stats.designs.sample import Crosstab
from fhat.stats.metrics.table import INVALID_RATE, REVIEW_RATE, TOP_K, AnyMetric
from fhat.stats.types import SKIP, Bools, Floats


def _is_sampled(category: Category) -> bool:
    """Tell whether only the category's sample can show which of its items have `ignore_label`."""
    return category.ignored is not None and bool(category.ignored.any())


def _chances(category: Category, batch: Batch) -> Floats | None:
    """Return each row's chance of a label that speaks for it, or None if the labels are no sample."""
    design = design_of(category, batch)
    if not (design.sample and design.method):
        return None
    weights = Crosstab(category, design.sample).weights(np.arange(len(category.scores)))
    chances = np.divide(1, weights, out=np.zeros(len(weights)), where=weights > 0)
    chances[np.setdiff1d(category.labels.index, design.sample.labels.index)] = 1
    return chances


def _chances_with_band(category: Category, batch: Batch) -> Floats | None:
    """Return `_chances` for a category that has the band's rows too.

    Where the sample was drawn outside the band, each row in it speaks for itself.
    """
    assert batch.review is not None
    is_of_whole = as_planned(batch) is not batch
    if batch.plan is None:
        is_of_whole = bool(batch.review.is_reviewed(category.name)[category.labels.index].any())
    if is_of_whole and (chances := _chances(category, batch.review.whole)) is not None:
        return chances
    chances = np.ones(len(category.scores))
    of_decided = _chances(batch.by_name[category.name], batch)
    chances[batch.review.decided[category.name]] = 1 if of_decided is None else of_decided
    return chances


def _question(category: Category, is_marked: Bools, chances: Floats | None) -> Category:
    """Return the question "is this an item to ignore?", which flags the marked rows.

    The answer is no without a labeller, unless a sample with these `chances` has found such items.
    """
    rows = np.arange(len(category.scores))
    if chances is not None:
        rows = rows[category.is_labelled | (chances >= 1)]
    return Category(
        name=category.name,
        scores=np.where(is_marked, 1.0, -1.0),
        scale="margin",
        ids=category.ids,
        decisions=is_marked,
        labels=Labels(rows, (~category.is_kept(rows)).astype(np.int8)),
        counts=category.counts,
        clusters=category.clusters,
        weights=category.weights,
        mean_weight=category.mean_weight,
        strata=category.strata,
        inclusion=category.inclusion if chances is None else chances,
        slices=category.slices,
        has_scores=False,
    )


def _by_id(questions: Sequence[Category]) -> list[Category]:
    """Return questions in which an id's rows share one item's weight, and are flagged if any is."""
    _, item, rows = np.unique(
        np.concatenate([question.ids.codes for question in questions]),
        return_inverse=True,
        return_counts=True,
    )
    is_marked = np.bincount(item, np.concatenate([question.flagged for question in questions])) > 0
    by_question = np.split(item, np.cumsum([len(question.scores) for question in questions])[:-1])
    marked = [
        replace(question, decisions=is_marked[own])
        for question, own in zip(questions, by_question, strict=True)
    ]
    if rows.min() == rows.max():
        return marked
    return [
        reweighted(question, scale * (question.weights.each if question.weights else 1.0) / rows[own])
        for question, own, scale in zip(marked, by_question, relative_weights(questions), strict=True)
    ]


def _of_marks(batch: Batch, marks: Sequence[Bools], chances_of: Callable[[Category], Floats | None]) -> Batch:
    """Return the batch whose micro average is the share of marked items. `marks` has each category's.

    Unless they are a test set, the items are a random sample.
    """
    categories = batch.categories
    sampling = batch.sampling if all(map(batch.is_test_set, categories)) else "random"
    if batch.shares_rows:
        categories = categories[:1]
        marks = [np.any(marks, axis=0)]
    questions = [
        _question(category, is_marked, chances_of(category) if _is_sampled(category) else None)
        for category, is_marked in zip(categories, marks, strict=True)
    ]
    if len(questions) > 1 and all(category.ids.sent is not None for category in categories):
        questions = _by_id(questions)
    if not all(question.fully_labelled for question in questions):
        sampling = "weighted"
    return Batch(tuple(questions), batch.scope, batch.confidence, sampling, tries=batch.tries)


def _invalid(category: Category) -> Bools:
    return np.zeros(len(category.scores), np.bool_) if category.invalid is None else category.invalid


def _flagging(category: Category, flags: Bools, batch: Batch) -> Category:
    """Return the category under other decisions, of which a reference or a calibrator says nothing."""
    planned = category.flagged if batch.plan and category.plan_decisions is None else category.plan_decisions
    return replace(category, decisions=flags, plan_decisions=planned, reference=None, calibrator=None)


def _of_top_k(batch: Batch, k: int) -> Batch:
    """Return the batch that flags each item's `k` highest classes. Of equal ones, the first."""
    assert batch.top_class is not None
    scores = np.column_stack([category.scores for category in batch.categories])
    is_among = np.zeros(scores.shape, np.bool_, order="F")
    np.put_along_axis(is_among, np.argsort(-scores, axis=1, kind="stable")[:, :k], True, axis=1)
    categories = [_flagging(category, is_among[:, at], batch) for at, category in enumerate(batch.categories)]
    labels = batch.top_class.labels
    is_true = np.column_stack([category.labels.value == 1 for category in categories])
    is_hit = (is_true & is_among[labels.index]).any(axis=1)
    chances = (scores * is_among).sum(axis=1).clip(0, 1)
    top_class = replace(
        _flagging(batch.top_class, np.ones(len(scores), np.bool_), batch),
        scores=chances if batch.top_class.scale == "probability" else batch.top_class.scores,
        labels=Labels(labels.index, np.where(labels.value == SKIP, SKIP, is_hit).astype(np.int8)),
        judge=None,
    )
    return replace(batch, categories=tuple(categories), top_class=top_class, metrics=(), model_metrics=())


def batch_for(metric: AnyMetric, batch: Batch) -> Batch:
    """Return the batch whose micro average gives one of `batch.model_metrics`."""
    if metric == INVALID_RATE:
        return _of_marks(batch, list(map(_invalid, batch.categories)), partial(_chances, batch=batch))
    if metric == REVIEW_RATE:
        review = batch.review
        assert review is not None
        marks = list(map(review.is_reviewed, review.decided))
        return _of_marks(review.whole, marks, partial(_chances_with_band, batch=batch))
    return _of_top_k(batch, int(metric.name.removeprefix(TOP_K)))
