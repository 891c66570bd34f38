"""The metrics of a model as a whole. Each is a micro average of another batch on the same items."""

from dataclasses import replace

import numpy as np

from fhat.operations.assessment.marked_items import of_invalid, of_reviewed
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels
from fhat.stats.metrics.table import INVALID_RATE, REVIEW_RATE, TOP_K, AnyMetric
from fhat.stats.types import SKIP, Bools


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
        invalid=None,
    )
    review = batch.review and replace(batch.review, whole=_of_top_k(batch.review.whole, k))
    return replace(
        batch, categories=tuple(categories), top_class=top_class, review=review, metrics=(), model_metrics=()
    )


def batch_for(metric: AnyMetric, batch: Batch) -> Batch:
    """Return the batch whose micro average gives one of `batch.model_metrics`."""
    if metric == INVALID_RATE:
        return of_invalid(batch)
    if metric == REVIEW_RATE:
        return of_reviewed(batch)
    return _of_top_k(batch, int(metric.name.removeprefix(TOP_K)))
