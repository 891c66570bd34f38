"""The record that callers store. It holds sums, and no items.

Format 1 lacks the fields that have a default here, from `AuditCell.weight` on.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from fhat.stats.data.units import size_biased_mean
from fhat.stats.types import LARGEST_WHOLE

SAMPLED_CLUSTERS = 16
"""So many clusters show how often one comes back to within about a quarter."""
ClusterKeys: TypeAlias = Annotated[
    tuple[Annotated[int, Meta(ge=0, lt=2**31)], ...], Meta(max_length=SAMPLED_CLUSTERS)
]
Count: TypeAlias = Annotated[float, Meta(ge=0, le=LARGEST_WHOLE)]
PowerSum: TypeAlias = Annotated[float, Meta(ge=0, le=1e100)]
Text: TypeAlias = Annotated[str, Meta(min_length=1, max_length=10_000)]
Weight: TypeAlias = Annotated[float, Meta(gt=0, le=1.7976931348623157e308)]
Size: TypeAlias = Annotated[float, Meta(ge=1, le=LARGEST_WHOLE)]
Drawn: TypeAlias = Literal["random", "stratified", "weighted", "planned"]

LOTS = 256
"""Clusters are dealt into so many lots by their names, which are the same lots on every day. The lots are
independent units too, and this many show a variance to within a tenth (Wolter's (2007) random groups)."""
UNLABELLED = 3
"""The outcome of an item that was not drawn."""
_MOST_BANDS = 1000
"""Several times what a calibrator has on its two sides together."""
_ROUNDING = 1 + 1e-9


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


@dataclass(frozen=True)
class AuditCell:
    """The flagged items of one stratum, or its others."""

    kind: Text
    """Cells of one kind are taken to be alike in all batches, when they are pooled."""
    flagged: bool
    size: Count
    seen: tuple[Count, Count, Count]
    """Its labels: 0, 1 and skipped."""
    chance: Annotated[float, Meta(ge=0, le=1)] | None = None
    """Of a label, or the least where they differ. Null where it follows from the numbers of labels."""
    others: tuple[PowerSum, ...] = ()
    """Where the chances π differ: Σ (1/π − 1)ᵏ over the labels, for k from 1 to 3 and each outcome."""
    weight: Weight | None = None
    """That of each of its items, if weights were sent. Its items are then all labelled."""
    places: tuple[Annotated[int, Meta(ge=0, lt=4 * LOTS)], ...] = ()
    """With clusters: `4 * lot + outcome` for each of `amounts`, where the outcome 3 is no label."""
    amounts: tuple[Count, ...] = ()
    """Its items in each of those places. Within an outcome, a label counts by how many it stands for."""

    def __post_init__(self) -> None:
        _require(0 < self.size >= sum(self.seen), "a cell needs items, and no more labels than those")
        _require(len(self.others) in (0, 9), "a cell has nine sums of weights, or none")
        is_possible = self.chance is None or self.chance > 1e-30 or (self.chance == 0 and not any(self.seen))
        _require(is_possible and (bool(self.chance) or not self.others), "a cell's labels had no chance")
        _require(self.weight is None or sum(self.seen) == self.size, "weighted items all need labels")
        _require(len(self.places) == len(self.amounts), "each place needs its amount")
        totals = np.bincount(np.array(self.places, np.int64) % 4, self.amounts, 4) if self.places else None
        is_spread = totals is None or np.allclose(totals, [*self.seen, self.size - sum(self.seen)], rtol=1e-4)
        _require(is_spread, "its lots do not add up")

    def relabelled(self, old: int, new: int) -> "AuditCell":
        """Return the cell in which every label of the `old` outcome has the `new` one."""
        sums = np.reshape([*self.seen, *self.others], (-1, 3))
        sums[:, new] += sums[:, old]
        sums[:, old] = 0
        return replace(
            self,
            seen=tuple(sums[0].tolist()),
            others=tuple(sums[1:].ravel().tolist()),
            places=tuple(place - old + new if place % 4 == old else place for place in self.places),
        )


@dataclass(frozen=True)
class AuditClusters:
    """What the bounds need to know of a batch's clusters, beside the lots."""

    largest: Weight
    """What the largest cluster that the bounds allow for weighs."""
    keys: tuple[Annotated[int, Meta(ge=0, lt=2**31)], ...]
    """Hashes of the largest clusters' names, which show one that comes back in other batches."""
    sizes: tuple[Weight, ...]
    """What each of those weighs."""
    together: Size
    """The labels that the largest cluster is expected to bring."""
    are_drawn: bool
    """The labels were drawn a cluster at a time."""

    def __post_init__(self) -> None:
        _require(len(self.keys) == len(self.sizes), "each cluster needs its size")


@dataclass(frozen=True)
class Audit:
    """A batch's randomly drawn labels."""

    drawn: Drawn
    cells: tuple[AuditCell, ...]
    heaviest: Weight | None = None
    """The largest weight in the whole batch, if weights were sent."""
    clusters: AuditClusters | None = None

    def __post_init__(self) -> None:
        has_chances = self.drawn in ("weighted", "planned")
        _require(all((cell.chance is not None) == has_chances for cell in self.cells), "a chance is amiss")
        weights = [cell.weight for cell in self.cells if cell.weight]
        _require(max(weights, default=0) <= (self.heaviest or 0) * _ROUNDING, "a weight is amiss")
        _require(self.drawn == "random" or not weights, "only a random audit may have weights")
        _require(all(bool(cell.places) == bool(self.clusters) for cell in self.cells), "its lots are amiss")


@dataclass(frozen=True, kw_only=True)
class SliceRecord:
    """The items of a category that have one value in one column of `slices`."""

    by: Text
    value: Annotated[str, Meta(max_length=10_000)]
    items: Count
    labeled: Count
    audit: Audit | None = None
    unit_size: Weight = 1.0
    cluster_keys: ClusterKeys = ()
    """With clusters, these two are the category's, since any of its clusters may lie in the slice."""

    def __post_init__(self) -> None:
        audited = sum(cell.size for cell in self.audit.cells) if self.audit else self.items
        _require(0 < audited == self.items >= self.labeled, "its counts do not add up")


@dataclass(frozen=True)
class RecordedBands:
    """A reference's bands of score, from the lowest up."""

    unflagged_bands: Annotated[int, Meta(ge=1)]
    items: tuple[Count, ...]
    """With the next four: the reference's, as in a calibrator."""
    negatives: tuple[Count, ...]
    positives: tuple[Count, ...]
    skipped: tuple[Count, ...]
    expected: tuple[Count, ...]

    def __hash__(self) -> int:
        return hash(self.positives)  # It is a key for each of a year's records.

    def __post_init__(self) -> None:
        lengths = set(map(len, (self.items, self.negatives, self.positives, self.skipped, self.expected)))
        is_whole = len(lengths) == 1 and self.unflagged_bands < len(self.items) <= _MOST_BANDS
        _require(is_whole, "each band needs its counts")


@dataclass(frozen=True)
class RecordedDoubt:
    """A second reading of the batch's input, under which its counts would be other than those recorded."""

    code: Text
    """That of the batch's notice, which names the option that settles it."""
    metrics: tuple[Text, ...]
    """Those of precision, recall, F1 and accuracy that depend on it."""


@dataclass(frozen=True, kw_only=True)
class CategoryRecord:
    """One category of a batch."""

    name: Text
    threshold: Annotated[float, Meta(ge=-1.7976931348623157e308, le=1.7976931348623157e308)] | None = None
    items: Count
    flagged: Count
    labeled: Count
    """However they were chosen."""
    claimed: tuple[Count, Count] | None = None
    """The positives among the unflagged items and among the flagged, going by no label of the batch."""
    reference: RecordedBands | None = None
    """What that claim rests on. Null if on the scores alone."""
    banded: tuple[Count, ...]
    """The batch's items in each of those bands, in units of `unit_size`."""
    audit: Audit | None = None
    """Null unless a way of drawing labels at random was declared."""
    unit_size: Weight = 1.0
    """The items that a claim takes to err as one, given the clusters and the weights."""
    slices: tuple[SliceRecord, ...] = ()
    mean_weight: Weight | None = None
    """That of its items, if weights were sent."""
    review: tuple[float, float] | None = None
    """The band of scores whose items went to people, and are not counted here."""
    cluster_keys: ClusterKeys = ()
    """The lowest hashes of its clusters' names, which show how often clusters come back in other records."""
    doubts: tuple[RecordedDoubt, ...] = ()

    def __post_init__(self) -> None:
        _require(0 < self.items >= max(self.flagged, self.labeled), "its counts do not add up")
        sizes = (self.items - self.flagged, self.flagged)
        claims = zip(self.claimed or (), sizes, strict=False)
        _require(
            all(claim <= size * _ROUNDING for claim, size in claims), "it claims more positives than items"
        )
        is_banded = self.reference and self.claimed and len(self.banded) == len(self.reference.items)
        _require(bool(is_banded) == bool(self.reference or self.banded), "each band needs its counts")
        totals = [sum(self.banded) * self.unit_size] * bool(self.banded)
        totals += [sum(cell.size for cell in self.audit.cells)] if self.audit else []
        _require(all(math.isclose(total, self.items) for total in totals), "its counts do not add up")
        _require(
            len({(part.by, part.value) for part in self.slices}) == len(self.slices), "a slice is there twice"
        )

    @property
    def operating_point(self) -> tuple[float | None, tuple[float, float] | None]:
        """The threshold and the review band. Records can be added only if these are the same."""
        return self.threshold, self.review


Part: TypeAlias = CategoryRecord | SliceRecord


def recurrence(parts: Sequence[Part]) -> float:
    """Return in how many of the batches a cluster is, on average over the batches' clusters.

    The lowest keys of all are a random sample of the clusters, and every batch that has one of those has kept
    it (Broder, 1997).
    """
    batches = Counter(key for part in parts for key in part.cluster_keys)
    sample = np.array([batches[key] for key in sorted(batches)[:SAMPLED_CLUSTERS]])
    return size_biased_mean(sample) if len(sample) else 1.0


@dataclass(frozen=True, kw_only=True)
class Record:
    """Store it as it is, and send it with others to `/v1/trend`."""

    version: Literal[1, 2]
    time: Annotated[datetime, Meta(tz=True)]
    """When the batch was scored."""
    batch_id: Text
    model: Text | None = None
    categories: tuple[CategoryRecord, ...]
    are_classes: bool = False
    """Each item is of just one of the categories."""
    classes_seen: bool = False
    """The categories are the classes that the items name, so no decision or label is of any other class."""

    def __post_init__(self) -> None:
        names = {category.name for category in self.categories}
        _require(0 < len(names) == len(self.categories), "it needs categories, each with a name of its own")
        _require(1970 <= self.time.year < 9999, "its time is out of range")

    @property
    def labeled(self) -> float:
        """The number of labels in all the record's categories."""
        return sum(category.labeled for category in self.categories)
