"""What the scores, or a reference, claim of many batches together, and how far their scores have drifted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fhat.stats.calibration.calibrator import Bands
from fhat.stats.calibration.drift import Drift, drift_between
from fhat.stats.data.units import relative_to_all
from fhat.stats.estimators.finding import Finding
from fhat.stats.estimators.lewis import as_sample
from fhat.stats.estimators.reference import reference_pools
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.metrics.counts import counts_of
from fhat.stats.records.record import CategoryRecord, RecordedBands, recurrence
from fhat.stats.types import Floats

_MOST_REFERENCES = 12
"""This allows for a new calibrator each month for a year. Each adds to the work, so with more, none is
relied on."""


@dataclass(frozen=True)
class _Banded:
    """The batches that one reference speaks for, counted in its bands."""

    reference: RecordedBands
    sizes: Floats
    flagged: float

    def sides(self) -> list[tuple[int, Bands, Floats]]:
        """Return each group with the bands and its items in them. The flagged are the last so many."""
        high = np.diff(np.maximum(np.cumsum(self.sizes) - (self.sizes.sum() - self.flagged), 0), prepend=0)
        return [(0, _bands(self.reference), self.sizes - high), (1, _bands(self.reference), high)]

    def drift(self) -> Drift:
        return drift_between(np.array(self.reference.items), self.sizes, self.reference.unflagged_bands)


@lru_cache(maxsize=_MOST_REFERENCES)
def _bands(own: RecordedBands) -> Bands:
    """Return the recorded bands as a calibrator's. Their edges are all 0, since no bound reads them."""
    return Bands(
        (0.0,) * (len(own.items) - 1), own.items, own.negatives, own.positives, own.skipped, own.expected
    )


def _by_reference(parts: Sequence[CategoryRecord], units: Floats) -> list[_Banded]:
    """Return each reference's batches, in which an item counts as so many `units`."""
    alike = defaultdict(list)
    for part, per_item in zip(parts, units.tolist(), strict=True):
        if part.reference:
            alike[part.reference].append((part, per_item))
    return [
        _Banded(
            reference,
            np.array([part.unit_size * per_item for part, per_item in batches])
            @ [part.banded for part, _ in batches],
            sum(part.flagged * per_item for part, per_item in batches),
        )
        for reference, batches in alike.items()
    ]


def claim_of(parts: Sequence[CategoryRecord], future: bool) -> tuple[Finding | None, Drift | None]:
    """Return the joint claim of the batches that make one, on their weakest basis, and the largest drift.

    One reference's errors are the same in every batch, so its batches are counted together. A record does not
    show whether two references share labels, as one that has grown does, so they are taken to.
    """
    parts = [part for part in parts if part.claimed]
    if not parts:
        return None, None
    weights = relative_to_all([part.mean_weight for part in parts], [part.items for part in parts])
    items, flagged, *positives = weights @ [
        (part.items, part.flagged, *(part.claimed or ())) for part in parts
    ]
    counts = counts_of(np.array([items - flagged, flagged]), np.array(positives))
    size = float((weights * [part.unit_size for part in parts]).max()) * recurrence(parts)
    banded = _by_reference(parts, weights / size)
    future = future or size > 1
    drift = max(
        (batches.drift() for batches in banded),
        key=lambda found: (found.drifted, found.distance),
        default=None,
    )
    if len(banded) > _MOST_REFERENCES or not all(part.reference for part in parts):
        return Finding("lewis", "scores", as_sample(counts / size).times(size), counts), drift
    pools = reference_pools(
        [side for batches in banded for side in batches.sides()], future, may_overlap=True
    )
    evidence = Evidence.of(counts / size, future, pools.look(future)).times(size)
    return Finding("calibrated", "reference", evidence, counts), drift
