"""From a category's rows and its sample to the units, and so the evidence, that the labels give.

`pools` says what each item adds to the counts. A cluster is one unit with the sum of its items' vectors, as
in the method of ultimate clusters (Hansen, Hurwitz and Madow, 1953). The unseen unit is then a wholly wrong
cluster of the largest size, or with weights the heaviest item.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.units import large_size
from fhat.stats.designs.cells import Pooled, pools_of
from fhat.stats.designs.counted import counted
from fhat.stats.designs.planned import QueueSample
from fhat.stats.designs.pools import IGNORED, LabelKinds, Pools
from fhat.stats.designs.sample import Crosstab
from fhat.stats.intervals.betting import Betting
from fhat.stats.intervals.checkpoints import at_checkpoints, common_checkpoints, looks_of
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.exact import Binomial
from fhat.stats.intervals.units import COLUMNS, SURPLUS, Units, by_group, distinct
from fhat.stats.metrics.counts import counts_of
from fhat.stats.types import SKIP, TINY, Floats, Ints


def is_clustered(table: Crosstab, future: bool) -> bool:
    """Tell whether the units are clusters. A batch's are given, and matter only if labels came by cluster."""
    return table.category.cluster_size > 1 and (future or table.sample.by_cluster)


def has_units(table: Crosstab, future: bool) -> bool:
    """Tell whether the items may not be taken as independent and alike."""
    category = table.category
    return bool(category.weights or category.by_class or category.ignored is not None) or is_clustered(
        table, future
    )


def largest_weights(category: Category) -> Floats:
    """Return what one wholly wrong unit weighs, by its label: the heaviest item, or the largest cluster."""
    size = category.unweighted.large_cluster
    if category.by_class:
        return np.multiply(category.by_class.weights, size)
    item = category.weights.heaviest if category.weights else 1.0
    return np.full(2, min(max(category.large_cluster, item), item * size))


def labels_by_cluster(table: Crosstab) -> Floats:
    """Return the labels that each cluster brings if it is drawn, or just 1 if they were drawn one by one."""
    clusters = table.category.clusters
    if clusters is None or not table.sample.by_cluster:
        return np.ones(1)
    sizes = table.category.tally(clusters.codes, 0)
    found = np.bincount(clusters.codes[table.labels.index], table.label_count, len(sizes))
    return np.asarray(np.maximum(sizes[sizes > 0] * found.sum() / max(sizes[found > 0].sum(), TINY), 1))


def labels_together(table: Crosstab) -> float:
    """Return how many labels a large cluster brings at one time."""
    return large_size(labels_by_cluster(table))


def _within_classes(units: Units, spread: Floats) -> Units:
    """Return the units of a set whose classes have set numbers, so that each is a stratum.

    An item then adds its residual around the mean of its class, times that class's `spread`.
    """
    estimate = units.estimate
    outcome = np.arange(len(estimate)) % COLUMNS
    means = (outcome[:, None] == outcome) * estimate
    means /= np.maximum(means.sum(axis=1, keepdims=True), TINY)
    residuals = units.mapped((np.eye(len(estimate)) - means) * np.append(spread, [1, 1])[outcome])
    return replace(residuals, constant=estimate)


class ItemUnits:
    """A fixed sample's items, as kinds of unit."""

    def __init__(self, table: Crosstab, future: bool) -> None:
        self.table = table
        self.future = future
        self.is_clustered = is_clustered(table, future)
        self._is_plain = not has_units(table, future)
        self._by_class = table.category.by_class
        self._is_counted = (
            self._is_plain and len(table.labels) == len(table.cell) and not table.summary.unequal.any()
        )

    @cached_property
    def _pooled(self) -> Pooled:
        return Pooled.of(
            self.table.summary, self._clusters_in(self.table.label_cell) if self.is_clustered else None
        )

    @cached_property
    def _labels(self) -> tuple[LabelKinds, Ints | None]:
        """The kinds of label and, unless its cell and outcome say so, each label's position among them."""
        if self._is_plain and not self.table.summary.unequal.any():
            return self._pooled.label_kinds(), None
        return self._each_label().merged()

    @cached_property
    def _pools(self) -> Pools:
        return self._pooled.with_labels(self._labels[0])

    def _clusters_in(self, part: Ints) -> Floats:
        """Return the clusters that each cell's or pool's labels lie in, given the one of each label."""
        clusters = self.table.category.clusters
        assert clusters is not None
        pairs = np.unique(
            part.astype(np.int64) * len(clusters.keys) + clusters.codes[self.table.labels.index]
        )
        return np.bincount(pairs // len(clusters.keys), minlength=len(self.table.size)).astype(np.float64)

    def _each_label(self) -> LabelKinds:
        """Return each label as a kind of its own."""
        table, pooled = self.table, self._pooled
        category, index, cell = table.category, table.labels.index, table.label_cell
        pool, leverage = pooled.pool[cell], pooled.leverage[cell]
        if self.is_clustered and not category.fully_labelled:
            leverage = np.maximum(leverage, 1 / self._clusters_in(pool)[pool])
        return LabelKinds(
            pool=pool,
            outcome=np.where(category.is_kept(index), table.labels.value, IGNORED).astype(np.int64),
            copies=category.unweighted.weight(index),
            others=np.where(table.summary.unequal[cell], table.label_weight - 1, pooled.others[cell]),
            weight=category.weights.each[index] if category.weights else np.ones(len(index)),
            leverage=leverage,
        )

    def kinds(self) -> Ints:
        """Return each row's kind among `items`."""
        table = self.table
        if self._is_counted:
            return np.asarray(3 * table.category.groups(table.paired) + table.labels.value)
        of_labels = self._labels[1]
        if of_labels is None:
            of_labels = (np.cumsum(table.summary.seen.ravel() > 0) - 1)[table.label_kind]
        if len(of_labels) == len(table.cell):
            return of_labels
        kinds = (len(self._pools.labels.pool) + self._pooled.pool)[table.cell]
        kinds[table.labels.index] = of_labels
        return np.asarray(kinds)

    @cached_property
    def items(self) -> Units:
        """The kinds of item, beside the clusters or items that could have been drawn."""
        if self._is_plain:
            return self.looks[0].units
        category = self.table.category
        together = float(labels_by_cluster(self.table).max())
        units = self._pools.units(self.future, largest_weights(category), together)
        if category.ignored is not None:  # An unlabelled item may be neither a negative nor a positive.
            units = replace(units, certain=0 * units.certain)
        if not (self._by_class and self._by_class.is_whole):
            return units
        drawn = np.array(category.unweighted.items_by_label[:SKIP]) / category.cluster_size
        return _within_classes(units, np.sqrt(drawn / np.maximum(drawn - 1, drawn / 2)))

    def _by_cluster(self) -> Units:
        category = self.table.category.unweighted
        items = self.items
        kinds = self.kinds()
        assert category.clusters is not None
        sums = [category.tally(category.clusters.codes, 0, column[kinds]) for column in items.vectors.T]
        vectors, copies = distinct(np.column_stack(sums), np.ones(len(sums[0])))
        return replace(items, vectors=vectors, copies=copies)

    def _classes_as_samples(self) -> list[Binomial]:
        """Return a formula for each class of single items: a random sample, unless it mixes other classes."""
        category, by_class = self.table.category, self._by_class
        if by_class is None or self.is_clustered:
            return []
        groups = self.table.summary.groups
        kind = 3 * category.groups(self.table.paired).astype(np.int64) + self.table.labels.value
        seen = category.unweighted.tally(kind, 3 * groups).reshape(groups, 3)
        labels = (0, 1) if by_class.has_one_negative else (1,)
        return [Binomial(seen, range(1 - label, 2 * groups, 2)) for label in labels]

    @cached_property
    def looks(self) -> list[Look]:
        """The one look at the labels or, for a set drawn by class, one at each prevalence."""
        if self._is_counted:
            return [counted(self.table.summary.by_outcome, self.future)]
        if self._is_plain:
            return [self._pools.look(self.future)]
        units = self._by_cluster() if self.is_clustered else self.items
        groups = self.table.summary.groups
        look = Look(units, self._classes_as_samples(), open_groups=frozenset(range(groups)))
        if not (self._by_class and self._by_class.is_range):
            return [look]
        tilts = (np.diag(np.tile([*tilt, 1, 1], groups)) for tilt in self._by_class.tilts)
        return [replace(look, units=units.mapped(tilt)) for tilt in tilts]

    def before(self, time: float) -> "ItemUnits":
        """Return the items of a queue as they were when its clock showed `time`."""
        table = self.table
        assert isinstance(table.sample, QueueSample)
        return ItemUnits(Crosstab(table.category, table.sample.before(time), table.paired), self.future)

    @property
    def counts(self) -> Floats:
        """The estimate of the counts, in which the unknown items of a group are like its others."""
        if self.table.category.ignored is None:
            return self.table.summary.counts
        by_outcome = np.maximum(by_group(self.items.estimate)[:, :SURPLUS], 0)
        rates = by_outcome[:, 1] / np.maximum(by_outcome[:, :SKIP].sum(axis=1), TINY)
        return counts_of(by_outcome.sum(axis=1), by_outcome.sum(axis=1) * rates)

    def counts_given(self, chances: Floats | None) -> Floats:
        """Return the estimate of the counts, in which the cells that no label reaches go by `chances`."""
        table = self.table
        if chances is None or not table.size @ table.is_unreached:
            return self.counts
        return table.counts_given(chances, table.is_unreached)


def at_last_checkpoint(table: Crosstab) -> tuple[Crosstab, float]:
    """Return a queue's table as of its last checkpoint, with that one's share of the error rate.

    Any other sample is read as it is, at the whole error rate.
    """
    if not (isinstance(table.sample, QueueSample) and table.queue):
        return table, 1.0
    passed, shares = looks_of(table.queue)
    return Crosstab(table.category, table.sample.before(passed[-1])), float(shares[len(passed) - 1])


def as_fixed_samples(categories: Sequence[ItemUnits]) -> list[tuple[list[ItemUnits], float]]:
    """Return the categories as they were at each common checkpoint, with its share of the error rate."""
    queues = {items: items.table.queue for items in categories if items.table.queue}
    if not queues:
        return [(list(categories), 1.0)]
    samples = []
    for times, share in common_checkpoints(list(queues.values())):
        cut = {items: items.before(time) for items, time in zip(queues, times, strict=True)}
        samples.append(([cut.get(items, items) for items in categories], share))
    return samples


def from_labels(items: ItemUnits, quickly: bool = False) -> Evidence:
    """Return the evidence in a sample of the batch itself. `quickly` is for trying many thresholds.

    A queue is read at its checkpoints. On a batch of single items, its ratios are bet on instead.
    """
    table, future = items.table, items.future
    if (queue := table.queue) is None:
        return Evidence.of(items.counts, future, *items.looks)
    is_plain = not has_units(table, future)

    def look_before(time: float) -> Look:
        if is_plain:
            return pools_of(queue.before(time)).look(future)
        return items.before(time).looks[0]

    evidence = replace(at_checkpoints(queue, future, look_before, quickly), counts=items.counts)
    return replace(evidence, formula=Betting(queue)) if is_plain and not future else evidence
