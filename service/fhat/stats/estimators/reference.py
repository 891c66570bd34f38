"""What a reference set says of a batch: rates from the reference's bands, and sizes from the batch.

A band with B of the batch's items and n of the reference's labels gives each label the weight B/n. That is
importance weighting under covariate shift (Shimodaira, 2000): it assumes that a score means in the batch what
it meant in the reference, and that scores within a narrow band mean the same.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fhat.stats.calibration.calibrator import Bands, Calibrator
from fhat.stats.data.ranks import Ranked, band_of
from fhat.stats.designs.pools import LabelKinds, Pools
from fhat.stats.intervals.evidence import Look
from fhat.stats.intervals.rank_units import Cells, RankUnits
from fhat.stats.types import SKIP, TINY, Bools, Floats

_HALF_A_LABEL = 0.5
"""A band that expected fewer labels is unknown, whatever it got."""
_STRAYS = 3
"""The rule of three: the unseen unit allows for the items that three labels would stand for."""


def has_labels(bands: Bands) -> Bools:
    """Tell for each band whether its labels speak for it. The items of the others are unknown."""
    return np.asarray((bands.labels.sum(axis=1) > 0) & (np.array(bands.expected) > _HALF_A_LABEL))


def _stand_ins(
    bands: Bands, sizes: Floats, future: bool, sets: int = 1, worth: float = 1
) -> tuple[Floats, Floats, float]:
    """Return each band's labels by outcome, the items that each stands for, and the unknown items.

    Some items fall beyond the labels by chance alone, and the unseen unit allows for those. There is only one
    such unit, so the `sets` of bands that make up a group share that allowance. Each label counts as `worth`.
    """
    labels, expected = bands.labels, np.array(bands.expected)
    used = (sizes > 0) & has_labels(bands)
    labels, weights = worth * labels[used], sizes[used] / (worth * expected[used])
    if future:
        # The batch's mix of scores is itself a sample, so a band is worth no more labels than it has items.
        labels = labels * np.minimum(weights, 1)[:, None]
        weights = np.maximum(weights, 1)
    strays = np.floor(_STRAYS * np.minimum(weights, sizes[used]).max(initial=0) / sets)
    return labels, weights, max(float(sizes[~used].sum() - strays), 0.0)


def reference_pools(
    sides: Sequence[tuple[int, Bands, Floats]], future: bool, may_overlap: bool = False
) -> Pools:
    """Return the pools of a batch, given groups of its items, each with its bands and its items in them.

    Each of those makes one pool of the items that the labels speak for, and one of the unknown. For the
    future, the labels count as some of the batch's own.

    Where the sets of bands `may_overlap` in their labels, each label counts as its set's share s of the
    group's items. The variance is then Σ s·v, which by Jensen's inequality is at least the (Σ s·√v)² of sets
    that err together.
    """
    unlabelled, heaviest, is_simple, kinds = [], [], [], []
    sets = Counter(group for group, _, _ in sides)
    items = np.bincount([group for group, _, _ in sides], [sizes.sum() for _, _, sizes in sides])
    for place, (side, bands, sizes) in enumerate(sides):
        worth = sizes.sum() / max(items[side], TINY) if may_overlap else 1
        labels, weights, unknown = _stand_ins(bands, sizes, future, sets[side], worth)
        known = sizes.sum() - unknown
        if future:  # The labels stand for just the known items, and are no more than those.
            weights = weights * known / max(weights @ labels.sum(axis=1), TINY)
            labels = labels * np.minimum(weights, 1)[:, None]
            weights = np.maximum(weights - 1, 0)
        band, outcome = np.nonzero(labels)
        kinds.append((np.full(len(band), 2 * place), outcome, labels[band, outcome], weights[band]))
        unlabelled += [max(known - future * labels.sum(), 0), unknown]
        heaviest += [weights.max(initial=0), 0]
        is_simple += [bool(np.allclose(weights, weights[:1])), False]
    group = np.repeat([group for group, _, _ in sides], 2)
    label_kinds = LabelKinds.of(*map(np.concatenate, zip(*kinds, strict=True)))
    by_pool = np.array(unlabelled), np.array(heaviest), np.array(is_simple)
    return Pools(2, group, *by_pool, label_kinds, are_own=future, are_inflated=False)


@dataclass(frozen=True)
class Banded:
    """A batch's unflagged and flagged items, counted in the reference's bands."""

    bands: tuple[Bands, Bands]
    sizes: tuple[Floats, Floats]
    threshold: float | None
    """The batch's threshold, if that is not where the bands are cut. Then both sides have all the bands."""

    @staticmethod
    def of(calibrator: Calibrator, sides: tuple[Ranked, Ranked], threshold: float | None) -> "Banded":
        """Count a batch by the calibrator's bands, given its scores as `threshold` or decisions cut them."""
        bands = calibrator.bands_at(threshold)
        low, high = (
            side.histogram(np.array(of_side.edges)) for side, of_side in zip(sides, bands, strict=True)
        )
        return Banded(bands, (low, high), None if threshold == calibrator.threshold else threshold)

    def reference_items(self, group: int) -> Floats:
        """Return the reference's own items on that group's side of the batch's threshold, by band.

        The one band that the threshold cuts is split as its batch items are, with half an item more on each
        side.
        """
        bands = self.bands[group]
        items = np.array(bands.items)
        if self.threshold is None:
            return items
        cut = int(np.searchsorted(bands.edges, self.threshold, "right"))
        flagged = (np.arange(len(items)) > cut).astype(np.float64)
        flagged[cut] = (self.sizes[1][cut] + 0.5) / (self.sizes[0][cut] + self.sizes[1][cut] + 1)
        return np.asarray(items * (flagged if group else 1 - flagged))

    def look(self, future: bool) -> Look:
        """Return what the labels say if a score means in the batch what it meant in the reference."""
        return reference_pools(list(zip((0, 1), self.bands, self.sizes, strict=True)), future).look(future)

    def unknown(self, future: bool) -> Floats:
        """Return each group's items for which no label speaks."""
        return np.array([_stand_ins(*side, future)[2] for side in zip(self.bands, self.sizes, strict=True)])


def reference_by_rank(bands: Bands, scores: Ranked, future: bool) -> RankUnits:
    """Return the units of the ranking of a batch's scores, in the reference's bands of both sides.

    A label of weight w adds w² to the variance of its band's positives, and the items' own chance adds w.
    """
    edges = np.array(bands.edges)
    labels = bands.labels.T
    expected = np.array(bands.expected)
    sizes = scores.histogram(edges)
    is_used = has_labels(bands)
    weight = sizes * is_used / np.maximum(labels.sum(axis=0), TINY)
    mean = labels[:SKIP] * weight
    unknown = np.where(is_used, labels[SKIP] * weight, sizes)
    shares = unknown / np.maximum(sizes, TINY)
    totals = np.vstack([mean, unknown]).T
    heaviest = np.minimum(np.maximum(weight, sizes / np.maximum(expected, 1)) + 1, sizes) * is_used
    cells = Cells(
        np.append(-np.inf, edges)[None], 0 * totals, totals, totals * (weight + 1)[:, None], heaviest
    )
    unknown_scores = (scores.times(shares[band_of(edges, scores.values)]),) if unknown.any() else ()
    return RankUnits.of(cells, future, unknown_scores)
