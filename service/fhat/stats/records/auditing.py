"""From a sample to its audit: the cells, and how their items fall into clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.by_unit import labels_by_cluster, largest_weights
from fhat.stats.designs.pools import weight_bins
from fhat.stats.designs.sample import Crosstab, Sample
from fhat.stats.records.record import LOTS, UNLABELLED, Audit, AuditCell, AuditClusters, Drawn
from fhat.stats.types import TINY, Floats, Ints

_LARGEST = 16
"""The clusters that a record names. One that is large over many batches is among these in most."""
_DIGITS = 6
"""The decimal places of an amount, which are few to keep a record small."""


def _by_weight(category: Category) -> Sample:
    """Return a fully labelled set as strata of nearly one weight and just one label."""
    assert category.weights is not None
    bins, stratum = np.unique(
        3 * weight_bins(category.weights.each) + category.labels.value, return_inverse=True
    )
    return Sample(stratum=stratum, strata=range(len(bins)), labels=category.labels)


def _lots(table: Crosstab, weights: Floats) -> list[tuple[Ints, Floats]]:
    """Return each cell's `places` and `amounts`, given each row's weight."""
    category, index = table.category, table.labels.index
    assert category.clusters is not None
    outcome = np.full(len(weights), UNLABELLED)
    mass = weights.copy()
    outcome[index] = table.labels.value
    mass[index] *= np.where(
        table.summary.unequal[table.label_cell], np.maximum(table.label_weight - 1, TINY), 1
    )
    kind = 4 * table.cell.astype(np.int64) + outcome
    kinds = 4 * len(table.size)
    mass *= category.tally(kind, kinds)[kind] / category.tally(kind, kinds, mass)[kind]
    lot = (category.clusters.keys % np.uint64(LOTS)).astype(np.int64)[category.clusters.codes]
    keys, place = np.unique((kind // 4 * LOTS + lot) * 4 + outcome, return_inverse=True)
    ends = keys.searchsorted(4 * LOTS * np.arange(1, len(table.size)))
    amounts = category.tally(place, len(keys), mass).round(_DIGITS)
    return list(zip(np.split(keys % (4 * LOTS), ends), np.split(amounts, ends), strict=True))


def _clusters(category: Category, table: Crosstab, unit: float) -> AuditClusters:
    """Describe the clusters, whose weights are sent in multiples of `unit`."""
    clusters, items = category.clusters, table.category
    assert clusters is not None
    sizes = category.tally(clusters.codes, len(clusters.keys)) * unit
    largest = np.argsort(-sizes, kind="stable")[: min(_LARGEST, np.count_nonzero(sizes))]
    chances = table.summary.chance[table.cell] if items.inclusion is None else items.inclusion
    expected = max(items.tally(clusters.codes, 0, chances).max(), labels_by_cluster(table).max())
    return AuditClusters(
        largest=float(largest_weights(category)[0]) * unit,
        keys=tuple(clusters.short_keys[largest].tolist()),
        sizes=tuple(sizes[largest].tolist()),
        together=float(expected * items.large_cluster / items.tally(clusters.codes, 0).max()),
        are_drawn=table.sample.by_cluster,
    )


def audit_of(category: Category, drawn: Drawn, sample: Sample, kinds: Sequence[str]) -> Audit:
    """Return the audit of this sample, given the kind of each of its strata."""
    sent = category.mean_weight if category.fully_labelled else None
    weights = np.ones(len(category.scores))
    if sent and category.weights:
        sample, weights = _by_weight(category), category.weights.each
        kinds = [kinds[0]] * len(sample.strata)
    table = Crosstab(category.unweighted, sample)
    # A cluster that has one item here may have more in other batches.
    summary, is_clustered = table.summary, category.clusters is not None
    totals = table.category.tally(table.cell, len(table.size), weights)
    lots, cells = _lots(table, weights) if is_clustered else [], []
    for at in np.flatnonzero(summary.size).tolist():
        cell = AuditCell(
            kind=kinds[at // 2],
            flagged=bool(at % 2),
            size=float(summary.size[at]),
            seen=tuple(summary.seen[at].tolist()),
            chance=float(summary.chance[at]) if drawn in ("weighted", "planned") else None,
            others=tuple(summary.others[at].ravel().tolist()) if summary.unequal[at] else (),
            weight=sent and sent * float(totals[at] / summary.size[at]),
        )
        if is_clustered:
            cell = replace(cell, places=tuple(lots[at][0].tolist()), amounts=tuple(lots[at][1].tolist()))
        cells.append(cell)
    return Audit(
        drawn,
        tuple(sorted(cells, key=lambda cell: (cell.kind, cell.flagged))),
        sent and sent * (category.weights.heaviest if category.weights else 1.0),
        _clusters(category, table, sent or 1.0) if is_clustered else None,
    )
