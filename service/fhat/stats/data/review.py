"""A batch without the items that a review band sends to people.

The band goes by the scores alone, so the other items are a domain, and their labels are a sample of it by the
same design.
"""

from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import Batch, Review
from fhat.stats.data.category import Category
from fhat.stats.data.ids import rounded
from fhat.stats.types import Floats, Ints


def outside(scores: Floats, band: tuple[float, float]) -> Ints:
    """Return the rows that the model decides itself."""
    low, high = rounded(np.array(band)) if _is_float32(scores) else band
    return np.flatnonzero((scores < low) | (scores >= high))


def _is_float32(scores: Floats) -> bool:
    """Tell whether the scores were 32-bit floats, whose 0.7 must reach an edge of 0.7."""
    return bool((rounded(scores) == scores).all())


def _part(category: Category, ranking: Category, band: tuple[float, float]) -> tuple[Category, Ints]:
    """Return the part outside the band of `ranking`'s scores, and its rows. Above the band is flagged."""
    rows = outside(ranking.scores, band)
    part = replace(category.sliced(rows), sent_slice_sizes=category.slice_sizes)
    if category.decisions is None and len(rows):
        cut = float(rounded(np.array(band[1]))) if _is_float32(category.scores) else band[1]
        part = replace(part, threshold=band[1], cut=cut)
    if category.reference and ranking.reference:
        reference, _ = _part(category.reference, ranking.reference, band)
        part = replace(part, reference=reference if len(reference.labels.answered()) else None)
    return replace(part, sent_rows=category.as_sent(rows)), rows


def decided_part(batch: Batch, band: tuple[float, float]) -> Batch:
    """Return the batch of the items that the model decides itself.

    A category may be left with none, and loses a reference that is left with no label.
    """
    top = batch.top_class
    parts = [_part(category, top or category, band) for category in batch.categories]
    return replace(
        batch,
        categories=tuple(part for part, _ in parts),
        top_class=top and _part(top, top, band)[0],
        shares_rows=batch.shares_rows and (top is not None or len(parts) == 1),
        review=Review(band, batch, {part.name: rows for part, rows in parts}),
    )


def as_planned(batch: Batch) -> Batch:
    """Return the batch that its plan was drawn on, which may have had the items of a review band too."""
    if batch.review is None or batch.plan is None:
        return batch
    sizes = {category.name: len(category.scores) for category in batch.review.whole.categories}
    # A plan for several candidates may have a class that this one never names.
    shared = (planned for planned in batch.plan.categories if planned.name in sizes)
    is_of_whole = all(sum(planned.sizes) == sizes[planned.name] for planned in shared)
    return batch.review.whole if is_of_whole else batch
