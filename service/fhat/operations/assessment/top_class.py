"""A multiclass model as one question: is its top class right?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import NO_LABELS
from fhat.stats.data.review import as_planned
from fhat.stats.designs.one_sample import copied_to, is_of_top_class


def samples_top_class(batch: Batch) -> bool:
    """Tell whether the batch has a top class for which its labels may speak.

    They may not if a plan drew them class by class.
    """
    if batch.top_class is None or batch.plan is None:
        return batch.top_class is not None
    return is_of_top_class(batch.plan)


def _with_invalid_at_zero(top: Category) -> Category:
    """Return the top class with the score 0 for an invalid decision, which has no chance of being right.

    The batch keeps the score that was sent, since a review band goes by that.
    """
    if top.reference:
        top = replace(top, reference=_with_invalid_at_zero(top.reference))
    if top.invalid is None or not top.has_scores:
        return top
    return replace(top, scores=np.where(top.invalid, 0, top.scores))


def _alone(batch: Batch) -> Batch:
    """Return the batch whose one category is the top class, also in its plan and before its review band."""
    assert batch.top_class is not None
    top, plan, review = _with_invalid_at_zero(batch.top_class), batch.plan, batch.review
    if review:
        rows = next(iter(review.decided.values()))
        review = replace(review, whole=_alone(review.whole), decided={top.name: rows})
    if review and as_planned(batch) is not batch:
        plan = review.whole.plan
    elif plan:
        plan = plan.with_categories([copied_to(top, plan.categories[0])])
    return replace(batch, categories=(top,), top_class=top, plan=plan, review=review)


def assessed_top_class(batch: Batch) -> Assessment:
    """Return the evidence on the top class, in a batch of its own. Only labels that speak for it are kept."""
    alone = _alone(batch)
    (top,) = alone.categories
    if batch.plan and not samples_top_class(batch):
        top = replace(top, labels=NO_LABELS)
        alone = replace(alone, categories=(top,), top_class=top, plan=None)
    return Assessment(top, alone)


def for_forecasts(batch: Batch, classes: Sequence[Assessment]) -> Assessment:
    """Return the evidence on the top class. If it has none of its own, it goes by that of the `classes`.

    Their calibrators, and labels that were drawn class by class, give each flag's chance of being right.
    """
    top = assessed_top_class(batch)
    know_more = any(own.calibrated or own.sampled for own in classes)
    chances = [own.chances for own in classes if own.chances is not None] if know_more else []
    if top.sampled or top.calibrated or len(chances) < len(classes):
        return top
    of_flags = (category.flagged * own for category, own in zip(batch.categories, chances, strict=True))
    believed = replace(top.category, scores=np.clip(sum(of_flags), 0, 1), scale="probability")
    return assessed_top_class(replace(batch, top_class=believed))
