"""The field `review`, checked against the model that it is for."""

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.review import decided_part, outside
from fhat.stats.types import Ints
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError
from fhat.wire.requests import ChoiceFields, MeasuringRequest
from fhat.words import say


def decided_rows(request: BatchRequest, ranking: Category) -> Ints | None:
    """Return the rows whose score in `ranking` lies outside the request's band, or None without a band."""
    if not isinstance(band := getattr(request, "review", None), list):
        return None
    return outside(ranking.scores, (band[0], band[1]))


def require_bands(request: MeasuringRequest, batch: Batch) -> None:
    """Refuse a batch that no band can be laid on."""
    for category in batch.categories:
        if not category.has_scores:
            raise InputError("/review", say("needs_scores", field="review"))
        if category.calibrator or category.training:
            raise InputError("/review", say("review_unsupported.stored"))
    if request.score_of == "decision" and batch.top_class is None:
        raise InputError("/review", say("review_unsupported.confidence"))


def under_review(request: MeasuringRequest, batch: Batch) -> Batch:
    """Return the batch of the items outside the request's band, or the whole if it has none."""
    if request.review is None:
        return batch
    require_bands(request, batch)
    if isinstance(request.review, str):
        if not isinstance(request, ChoiceFields):
            raise InputError("/review", say("review_unsupported.search"))
        return batch
    low, high = request.review
    is_probability = batch.categories[0].scale == "probability"
    if low > high or (is_probability and not 0 <= low <= high <= 1):
        raise InputError("/review", say("review_invalid", low=low, high=high))
    for holder in (request, *(request.categories or {}).values()):
        if holder.threshold is not None and not low <= holder.threshold <= high:
            raise InputError("/review", say("review_invalid.threshold", threshold=holder.threshold))
    decided = decided_part(batch, (low, high))
    for category, whole in zip(decided.categories, batch.categories, strict=True):
        if not len(category.scores):
            raise InputError("/review", say("review_invalid.everything"))
        if whole.reference and not category.reference:
            raise InputError("/review", say("review_invalid.reference"))
    return decided
