"""From a sample of clustered, weighted or class-balanced items to a summary by independent unit.

A unit's vector is its part of the difference estimator (Särndal, Swensson and Wretman, 1992, section 6.3):

    Σ r over its items  +  Σ w·(y − r) over its labelled items,

for an item's outcome y, its design weight w and the rates r of its cell. With every item labelled, that is
the unit's own counts. In scope `batch` the items are given, and only the second sum is random.
"""

import numpy as np

from fhat.stats.data.batch import Category
from fhat.stats.data.units import MOST_UNITS, Clusters, large_size
from fhat.stats.designs.planned import QueueSample
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.bootstrap_batch import batch_exposure
from fhat.stats.intervals.bootstrap_future import future_exposure
from fhat.stats.intervals.bootstrap_units import ClusteredQueue, UnitSummary
from fhat.stats.intervals.cells import FEW_LABELS, merged_cells
from fhat.stats.intervals.imaginary_label import Exposure
from fhat.stats.metrics.counts import counts_of
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.summary import Queue, Summary
from fhat.stats.types import SKIP, TINY, Floats

_LOST_DEGREES = 2
"""As in `bootstrap`, of the units that a cell's rates were estimated from."""
_MOST_DRAWN = 0.95
"""Beyond this share of the clusters, errors hide more easily within those that were drawn."""
_POINTS = 40
"""Of a concave curve that is read by interpolation."""
_FEWEST_CLUSTERS = 10
"""Fewer clusters of like size cannot show how they differ."""
_FEWEST_PAIRS = 100
"""Of labels in one cluster. Fewer show a correlation no better than to a tenth."""


def has_units(table: Crosstab, future: bool) -> bool:
    """Whether its items may not be taken as independent and alike.

    A batch's clusters are given, so they matter only where the labels were drawn by cluster.
    """
    category = table.category
    if category.weights or category.by_class or category.ignored is not None:
        return True
    return category.cluster_size > 1 and (future or table.sample.by_cluster)


def shown_by(table: Crosstab, future: bool) -> Summary | Queue | UnitSummary | ClusteredQueue:
    """The summary that a bound may read."""
    sample = table.sample
    if not has_units(table, future):
        return table.queue or table.summary
    if table.queue and isinstance(sample, QueueSample):

        def before(time: float) -> UnitSummary:
            return unit_summary(Crosstab(table.category, sample.before(time), table.paired), future)

        return ClusteredQueue(table.queue, before)
    return unit_summary(table, future)


def units_of(category: Category) -> Clusters | None:
    """None where like items are drawn as one."""
    if category.cluster_size > 1:
        return category.clusters
    return category.weights.items if category.weights else None


def imaginary_weights(category: Category) -> Floats:
    """What one wholly wrong unit weighs, by label: the heaviest item, or a large cluster."""
    size = category.unweighted.large_cluster
    if category.by_class:
        return np.multiply(category.by_class.weights, size)
    item = category.weights.heaviest if category.weights else 1.0
    return np.full(2, min(max(category.large_cluster, item), item * size))


def _drawn_clusters(table: Crosstab) -> tuple[Floats, float] | None:
    """For labels drawn by cluster: the labels that each cluster gets if it is drawn, and the share drawn."""
    clusters = table.category.clusters
    if clusters is None or not table.sample.by_cluster:
        return None
    sizes = table.category.tally(clusters.codes, 0)
    found = np.bincount(clusters.codes[table.labels.index], table.label_count, len(sizes))
    share = np.count_nonzero(found) / np.count_nonzero(sizes)
    return sizes[sizes > 0] * found.sum() / sizes[found > 0].sum(), float(share)


def labels_together(table: Crosstab) -> float:
    """How many labels a large cluster brings at one time."""
    drawn = _drawn_clusters(table)
    return max(large_size(drawn[0]), 1.0) if drawn else 1.0


def _hiding(table: Crosstab) -> Floats | None:
    """With a share f of the clusters drawn, a mass E hides the E / −log(1 − f) largest."""
    if (drawn := _drawn_clusters(table)) is None:
        return None
    labels, share = drawn
    rate = -np.log1p(-min(share, _MOST_DRAWN))
    hidden = np.unique(np.append(0, np.geomspace(1, len(labels), _POINTS).round().astype(np.int64)))
    largest = np.append(0, np.cumsum(np.maximum(-np.sort(-labels), 1)))
    return np.array([hidden * rate, largest[hidden] * rate])


def _residuals(table: Crosstab, clusters: Clusters, future: bool) -> tuple[Floats, Floats]:
    """Each cell's r, and each label's term of the second sum. Both have a column per outcome.

    A cell whose labels are in few clusters would show too little of their variance around its own rates, so
    such cells share theirs. A cell that no label speaks for is unknown.
    """
    summary, weight, cell = table.summary, table.chance_weights(table.labels.index), table.label_cell
    pairs = np.unique(cell * np.int64(MOST_UNITS) + clusters.dealt[table.labels.index])
    units = np.bincount(pairs // MOST_UNITS, minlength=len(table.size))
    is_apart = (units >= FEW_LABELS) & ~table.by_chance
    pool = np.where(is_apart, summary.groups + np.arange(len(units)), summary.group)
    is_kept = table.category.is_kept(table.labels.index)
    mass = np.zeros((summary.groups + len(units), 3))
    np.add.at(mass, pool, table.by_outcome(table.label_count * weight * is_kept))
    drawn = np.bincount(pool[cell], table.label_count * weight, len(mass))
    rates = (mass / np.maximum(drawn, TINY)[:, None])[pool]
    is_unknown = (drawn[pool] == 0) | ((units == 0) & ~table.by_chance & ~summary.unequal)
    rates[is_unknown] = np.eye(3)[SKIP]

    shown = np.bincount(np.unique(pool[pairs // MOST_UNITS] * MOST_UNITS + pairs % MOST_UNITS) // MOST_UNITS)
    widened = np.sqrt(shown / np.maximum(shown - _LOST_DEGREES, np.maximum(shown, 1) / 2))[pool[cell]]
    factor = 1 + (weight - 1) * widened if future else np.sqrt(weight * (weight - 1)) * widened
    outcomes = np.eye(3)[table.labels.value] * is_kept[:, None]
    return rates, (table.label_count * factor)[:, None] * (outcomes - rates[cell])


def _of_sample(table: Crosstab, clusters: Clusters, future: bool) -> tuple[Floats, Floats]:
    """The totals and the vectors of a partly labelled batch."""
    summary, groups, index = table.summary, table.summary.groups, table.labels.index
    rates, residuals = _residuals(table, clusters, future)
    place = clusters.dealt * groups + table.category.groups(table.paired)
    vectors = np.zeros((MOST_UNITS * groups, 3))
    np.add.at(vectors, place[index], residuals)
    for outcome in range(3) if future else ():
        vectors[:, outcome] += table.category.tally(place, len(vectors), rates[table.cell, outcome])
    mass = table.label_count * table.chance_weights(index)
    unspoken = table.size - table.by_outcome(mass).sum(axis=1)
    by_cell = table.by_outcome(mass * table.category.is_kept(index)) + unspoken[:, None] * rates
    totals = np.maximum([summary.by_group(each) for each in by_cell.T], 0).T
    return totals, vectors.reshape(MOST_UNITS, groups, 3)


def _of_whole(table: Crosstab) -> tuple[Floats, Floats | None]:
    """The vectors of a fully labelled set, and how many units have each."""
    category, kinds = table.category, 3 * table.summary.groups
    kind = 3 * category.groups(table.paired).astype(np.int64) + table.labels.value
    if units := units_of(category):
        vectors = category.tally(units.dealt * kinds + kind, MOST_UNITS * kinds)
        return vectors.reshape(MOST_UNITS, -1, 3), None
    each = category.weights.each if category.weights else np.ones(len(kind))
    weights, place = np.unique(each, return_inverse=True)
    copies = category.unweighted.tally(place * kinds + kind, len(weights) * kinds)
    used = np.flatnonzero(copies)
    return (weights[used // kinds, None] * np.eye(kinds)[used % kinds]).reshape(len(used), -1, 3), copies[
        used
    ]


def _exposures(summary: Summary, future: bool) -> dict[tuple[int, int], Exposure]:
    cells, exposure = merged_cells(summary, own_item=future), future_exposure if future else batch_exposure
    return {
        (group, label): exposure([each for each in cells if each.group == group], label)
        for group in range(summary.groups)
        for label in (0, 1)
    }


def unit_summary(table: Crosstab, future: bool) -> UnitSummary:
    """For a table that `has_units`."""
    category, summary, copies = table.category, table.summary, None
    kept = table.by_outcome(table.label_count * category.is_kept(table.labels.index))
    seen = np.array([summary.by_group(each) for each in kept.T]).T
    is_whole, counts = len(table.labels) == len(table.cell), summary.counts
    if is_whole and category.ignored is None:
        totals, (vectors, copies) = seen, _of_whole(table)
    else:
        totals, vectors = _of_sample(table, category.clusters or Clusters.of(category.ids), future)
    if category.ignored is not None:
        answered = np.maximum(totals[:, :SKIP].sum(axis=1), TINY)
        counts = counts_of(totals.sum(axis=1), totals.sum(axis=1) * (totals[:, 1] / answered))
    by_class, plain = category.by_class, (1,)
    return UnitSummary(
        counts=counts,
        totals=totals,
        certain=seen * (not future),
        vectors=vectors * (future or not is_whole),
        copies=copies,
        heaviest=imaginary_weights(category) * future,
        exposures={} if is_whole else _exposures(summary, future),
        hiding=_hiding(table),
        by_class=by_class,
        plain_classes=(0,) * by_class.has_one_negative + plain
        if by_class and category.cluster_size == 1
        else (),
    )


def correlation(table: Crosstab | None, errors: float = 0.0) -> float | None:
    """Of two items of one cluster, in what they add to F1. None where the labels cannot show it.

    It is the mean product over the pairs of labels that share a cluster, divided by the mean square
    (Pearson's pairwise estimator), with each label weighted by the items that it stands for. So many standard
    `errors` are taken off it.
    """
    if table is None or table.category.clusters is None:
        return None
    if table.category.items < _FEWEST_CLUSTERS * table.category.cluster_size:
        return None
    labels, category = table.labels, table.category
    answered = labels.value != SKIP
    index, count = labels.index[answered], category.unweighted.weight(labels.index[answered])
    weight, cluster = table.label_weight[answered], table.category.clusters.codes[index]
    slopes = HEADLINE["f1"].gradient(table.summary.counts)
    adds = slopes[2 * category.flagged[index] + labels.value[answered]] * table.label_count[answered] / count

    def over_pairs(each: Floats) -> float:
        return float(np.square(np.bincount(cluster, count * each)).sum() - count @ each**2)

    square, pairs = float((count * weight) @ adds**2), over_pairs(np.ones(len(index))) / 2
    if square <= TINY or pairs < min(_FEWEST_PAIRS, len(table.cell) / 4):
        return None
    found = over_pairs(weight * adds) / max(over_pairs(weight), TINY) / (square / float(count @ weight))
    return min(max(found - errors / float(np.sqrt(pairs)), 0.0), 1.0)


def shown_design_effect(category: Category, table: Crosstab | None) -> float:
    """Kish's (1965) 1 + (m − 1)·ρ, with the least ρ that labels show: no forecast may give up on a guess."""
    return 1 + (category.cluster_size - 1) * (correlation(table, errors=2) or 0.0)


def effective_items(category: Category, table: Crosstab | None) -> float | None:
    """Kish's (1965) effective sample size, over the design effect. None without clusters or weights."""
    weights = None if category.by_class else category.weights
    if not (category.clusters or weights):
        return None
    unequal = float(np.average(weights.each, weights=category.counts)) if weights else 1.0
    found = correlation(table)
    design_effect = 1 + (category.cluster_size - 1) * (1 if found is None else found)
    return round(category.unweighted.items / unequal / design_effect, 1)
