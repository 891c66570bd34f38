"""The metrics of a model as a whole. Each is a micro average of another batch on the same items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import Batch, Review
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.metrics.table import INVALID_RATE, REVIEW_RATE, TOP_K, AnyMetric
from fhat.stats.types import SKIP, Bools


def _question(category: Category, is_wrong: Bools | None) -> Category:
    """Return a question that flags every item, and is answered no where `is_wrong`. It needs no labeller."""
    size = len(category.scores)
    is_right = np.ones(size, np.bool_) if is_wrong is None else ~is_wrong
    return Category(
        name=category.name,
        scores=np.ones(size),
        scale="margin",
        ids=category.ids,
        decisions=np.ones(size, np.bool_),
        labels=Labels(np.arange(size), is_right.astype(np.int8)),
        counts=category.counts,
        clusters=category.clusters,
        weights=category.weights,
        strata=category.strata,
        inclusion=category.inclusion,
        slices=category.slices,
        has_scores=False,
    )


def _of_questions(batch: Batch, wrong: Sequence[Bools | None]) -> Batch:
    """Return a batch with a `_question` for each of `wrong`.

    Unless they are a test set, the items are a random sample.
    """
    sampling = batch.sampling if all(map(batch.is_test_set, batch.categories)) else "random"
    questions = tuple(map(_question, batch.categories, wrong))
    return Batch(questions, batch.scope, batch.confidence, sampling, tries=batch.tries)


def _of_validity(batch: Batch) -> Batch:
    """Return the batch that asks "is the decision valid?"."""
    return _of_questions(batch, _by_item(batch, [category.invalid for category in batch.categories]))


def _of_review(review: Review) -> Batch:
    """Return the batch that asks "does the model decide it?"."""
    return _of_questions(review.whole, _by_item(review.whole, list(map(review.is_reviewed, review.decided))))


def _by_item(batch: Batch, marks: Sequence[Bools | None]) -> Sequence[Bools | None]:
    """Return the categories' marks, with an item marked if any of its rows is. Shared rows need just one."""
    marked = [
        (category, rows) for category, rows in zip(batch.categories, marks, strict=True) if rows is not None
    ]
    if batch.shares_rows:
        return [np.any([rows for _, rows in marked], axis=0) if marked else None]
    if not marked or any(category.ids.sent is None for category in batch.categories):
        return marks
    ids = np.concatenate([category.ids.codes[rows] for category, rows in marked])
    return [np.isin(category.ids.codes, ids) for category in batch.categories]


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
        return _of_validity(batch)
    if metric == REVIEW_RATE:
        assert batch.review is not None
        return _of_review(batch.review)
    return _of_top_k(batch, int(metric.name.removeprefix(TOP_K)))
