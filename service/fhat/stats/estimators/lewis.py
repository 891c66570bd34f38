"""Lewis's estimate (1995): the confusion counts that calibrated probabilities imply, with no labels.

tp = Σ p·d, fp = Σ (1−p)·d and fn = Σ p·(1−d), for probabilities p and decisions d.

The bounds assume that each label is an independent draw with its item's probability. Nothing in the scores
shows whether that is so.
"""

from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.counted import counted, single_items
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import Units, in_columns
from fhat.stats.metrics.counts import counts_of
from fhat.stats.types import TINY, Floats

_LEAST_STEP = 0.01
"""A Gamma variate of smaller steps is as good as normal."""
_TURNS = single_items(2)[:, 1] - single_items(2)[:, 0]
"""For each group, the change in the counts when one of its items turns positive."""


def as_sample(counts: Floats, unknown: Floats | None = None) -> Evidence:
    """Return the evidence in counts that are a simple random sample of the future.

    For expected counts, this allows both for the labels' chance and for the scores' variation from batch to
    batch. `unknown` has each group's items without an answer.
    """
    seen = np.column_stack([counts.reshape(2, 2), np.zeros(2) if unknown is None else unknown])
    return Evidence.of(counts, True, counted(seen, future=True))


def by_chances(sizes: Floats, positives: Floats, variances: Floats) -> Units:
    """Return units for each group's positives, where they are a sum of independent labels.

    Each group is a Gamma variate with that sum's mean and variance, and with the skew of the binomial that
    has them both. It has at least one unit, since the saddlepoint of less is not to be trusted.
    """
    rarer = np.minimum(positives, sizes - positives)
    steps = np.maximum(variances / np.maximum(rarer, variances + TINY) - 0.5, _LEAST_STEP)
    copies = np.maximum(variances / steps**2, 1)
    vectors = (np.sqrt(variances / copies) * np.where(2 * positives > sizes, -1, 1))[:, None] * _TURNS
    estimate = in_columns(np.column_stack([sizes - positives, positives]))
    half_steps = (variances > 0)[:, None] * _TURNS / 2
    units = Units.of(vectors, copies)
    return replace(units, constant=estimate - units.estimate, half_steps=np.vstack([half_steps, -half_steps]))


def by_scores(category: Category, chances: Floats, future: bool) -> Evidence:
    """Return the evidence in the items' probabilities, if they are calibrated.

    Without labels, nothing shows how far a cluster's items err together. So they are taken to do so wholly,
    which is Kish's (1965) design effect at a correlation of 1, and by the future's wider method.
    """
    items = category.deflated
    counts = items.expected(chances)
    if future or items is not category:
        return as_sample(counts).times(category.unit_size)
    sizes = counts[0::2] + counts[1::2]
    positives = counts[1::2]
    variances = items.expected(chances * (1 - chances))[1::2]
    return Evidence.of(counts_of(sizes, positives), False, Look(by_chances(sizes, positives, variances)))
