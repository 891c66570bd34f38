"""The metrics of a model as a whole. Each is a micro average of another batch on the same items."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.designs.reweighted import relative_weights, reweighted
from fhat.stats.metrics.table import INVALID_RATE, REVIEW_RATE, TOP_K, AnyMetric
from fhat.stats.types import SKIP, Bools


def _question(category: Category, is_wrong: Bools) -> Category:
    """Return a question that flags every item, and is answered no where `is_wrong`. It needs no labeller."""
    size = len(category.scores)
    return Category(
        name=category.name,
        scores=np.ones(size),
        scale="margin",
        ids=category.ids,
        decisions=np.ones(size, np.bool_),
        labels=Labels(np.arange(size), (~is_wrong).astype(np.int8)),
        counts=category.counts,
        clusters=category.clusters,
        weights=category.weights,
        mean_weight=category.mean_weight,
        strata=category.strata,
        inclusion=category.inclusion,
        slices=category.slices,
        has_scores=False,
    )


def _questions_of_ids(categories: Sequence[Category], marks: Sequence[Bools]) -> Iterator[Category]:
    """Yield questions in which an id's rows share one item's weight, and are marked if any is."""
    _, item, rows = np.unique(
        np.concatenate([category.ids.codes for category in categories]),
        return_inverse=True,
        return_counts=True,
    )
    is_marked = np.bincount(item, np.concatenate(marks)) > 0
    by_category = np.split(item, np.cumsum([len(category.scores) for category in categories])[:-1])
    for category, own, scale in zip(categories, by_category, relative_weights(categories), strict=True):
        question = _question(category, is_marked[own])
        weights = category.weights.each if category.weights else 1.0
        yield question if rows.min() == rows.max() else reweighted(question, scale * weights / rows[own])


def _of_marks(batch: Batch, marks: Sequence[Bools]) -> Batch:
    """Return the batch that asks whether an item is unmarked, given the marks of each category's rows.

    Unless they are a test set, the items are a random sample.
    """
    categories = batch.categories
    if batch.shares_rows:
        questions: Iterable[Category] = [_question(categories[0], np.any(marks, axis=0))]
    elif all(category.ids.sent is not None for category in categories):
        questions = _questions_of_ids(categories, marks)
    else:
        questions = map(_question, categories, marks)
    sampling = batch.sampling if all(map(batch.is_test_set, categories)) else "random"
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
        return _of_marks(batch, list(map(_invalid, batch.categories)))
    if metric == REVIEW_RATE:
        review = batch.review
        assert review is not None
        return _of_marks(review.whole, list(map(review.is_reviewed, review.decided)))
    return _of_top_k(batch, int(metric.name.removeprefix(TOP_K)))
