"""One category of a validated batch: its columns, and what follows from them alone."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.data.columns import NO_LABELS, Labels, Strata, Training
from fhat.stats.data.constant import constant
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.ids import Ids
from fhat.stats.data.ranks import Ranked
from fhat.stats.data.tally import tally
from fhat.stats.data.units import ByClass, Clusters, Weights, size_biased_mean
from fhat.stats.logistic import expit
from fhat.stats.metrics.counts import counts_of
from fhat.stats.types import (
    SKIP,
    Bools,
    Floats,
    Ints,
    MetricName,
    Notice,
    Scale,
    Slice,
)


@dataclass(frozen=True, eq=False)
class Category:
    """One yes-or-no question about a set of items."""

    name: str
    scores: Floats
    scale: Scale
    ids: Ids
    threshold: float | None = None
    """The threshold as the caller gave it. None with `decisions`."""
    cut: float = 0.0
    """The threshold at the scores' own precision."""
    is_cut_by_default: bool = False
    """Whether a threshold decides that nobody gave."""
    decisions: Bools | None = None
    labels: Labels = NO_LABELS
    counts: Floats | None = None
    """How many items each row stands for, times their `weights`."""
    clusters: Clusters | None = None
    weights: Weights | None = None
    """The rows' weights, or None where all are equal."""
    mean_weight: float | None = None
    """The mean of the weights as they were sent, if any were."""
    sent_weights: Floats | None = None
    sent_prevalence: tuple[float, float] | None = None
    """This and `sent_weights` are as they were read, before they become `by_class` and `weights`."""
    by_class: ByClass | None = None
    judge: Floats | None = None
    """A second opinion on each row, which is higher for a positive, and NaN where there is none."""
    judge_threshold: float | None = None
    strata: Strata | None = None
    inclusion: Floats | None = None
    reference: "Category | None" = None
    calibrator: Calibrator | None = None
    at_prevalences: tuple[Calibrator, ...] = ()
    """For a slice: the calibrator at each prevalence that the whole's reference may have."""
    baseline: Bools | None = None
    baseline_scores: Floats | None = None
    plan_scores: Floats | None = None
    plan_decisions: Bools | None = None
    has_mixed_negatives: bool = False
    """It is one of three or more classes that exclude each other."""
    spread_over: int = 0
    """Where its scores come from a confidence in each decision: the classes that share what is left."""
    decided_class: Ints | None = None
    """Where it is judged alone beside a reference: the position of the class that each row is put in."""
    training: Training | None = None
    members: Floats | None = None
    slices: dict[str, Strata] = field(default_factory=dict)
    """The columns that cut the items into slices, by name."""
    traits: dict[str, Any] = field(default_factory=dict)
    """The columns to search for weak spots, by name. They have all the rows that were sent."""
    require: dict[MetricName, float] = field(default_factory=dict)
    """The category's own minimums."""
    at_most: dict[MetricName, float] = field(default_factory=dict)
    """The category's own maximums."""
    ignored: Bools | None = None
    """The rows of a sample that got `ignore_label`. Their label is `SKIP`, but they add to no count."""
    doubted_blanks: Bools | None = None
    """The unlabelled rows that may have been drawn and skipped, while the request does not say."""
    invalid: Bools | None = None
    """The rows whose decision is empty or none of the classes, if there are any. None of them is flagged."""
    sent_rows: Ints | None = None
    """Each row's position in the request, where some were left out."""
    sent: "Category | None" = None
    """The category with the rows that are ignored or weigh nothing, where some were left out."""
    sent_slice_sizes: dict[Slice, float] | None = None
    """The slices' sizes among all the items, where a review band has taken some out."""
    has_scores: bool = True
    """False for a model that gives only decisions. Its `scores` are then two margins, one on each side of
    0."""
    notices: tuple[Notice, ...] = ()
    """The notices on how the category's fields were read."""
    doubts: tuple[Doubt, ...] = ()
    at: str = ""
    """Where the category stands in the request, for messages."""

    @cached_property
    def flagged(self) -> Bools:
        """Each row's decision."""
        return self.scores >= self.cut if self.decisions is None else self.decisions

    @cached_property
    def ranked(self) -> Ranked:
        """All the scores. A reference's bands will need them sorted, and then every count is quick."""
        has_bands = self.reference or (self.calibrator and self.calibrator.basis == "reference")
        if has_bands and self.counts is None and self.decisions is None:
            return Ranked(np.sort(self.scores), rising=True)
        return Ranked(self.scores, self.counts)

    @cached_property
    def sides(self) -> tuple[Ranked, Ranked]:
        """The sorted scores of the unflagged items, and of the flagged."""
        return self.ranked.split(self.cut) if self.decisions is None else self.by_side(self.scores)

    def forget(self) -> None:
        """Free the columns that were worked out, and can be again."""
        for name in ("ranked", "sides"):
            vars(self).pop(name, None)

    @property
    def items(self) -> float:
        """How many items the rows stand for."""
        return len(self.scores) if self.counts is None else float(self.counts.sum())

    @property
    def flagged_items(self) -> float:
        """How many of the items are flagged."""
        return float(np.count_nonzero(self.flagged) if self.counts is None else self.counts @ self.flagged)

    @cached_property
    def unweighted(self) -> "Category":
        """The items as they were sent, each of which counts once."""
        if self.weights is None or self.counts is None:
            return self
        counts = np.rint(self.counts / self.weights.each)
        return replace(self, counts=counts if counts.max() > 1 else None, weights=None)

    @cached_property
    def cluster_size(self) -> float:
        """The number of items in a random item's cluster."""
        if (clusters := self.clusters) is None:
            return 1.0
        return max(size_biased_mean(self.unweighted.tally(clusters.codes, 0)), clusters.least_size)

    @cached_property
    def large_cluster(self) -> float:
        """What the largest cluster that a bound allows for weighs."""
        if (clusters := self.clusters) is None:
            return 1.0
        least = max(clusters.least_largest_size, clusters.least_largest_weight if self.weights else 1)
        return max(float(self.tally(clusters.codes, 0).max()), least)

    @cached_property
    def unit_size(self) -> float:
        """What a random item's cluster weighs or, without clusters, the item. It is drawn by its weight."""
        if self.clusters and self.cluster_size > 1:
            return max(size_biased_mean(self.tally(self.clusters.codes, 0)), self.clusters.least_size)
        return float(np.average(self.weights.each, weights=self.counts)) if self.weights else 1.0

    @cached_property
    def deflated(self) -> "Category":
        """The category with counts in units of `unit_size`, as if a cluster's items were copies of one."""
        if self.unit_size == 1:
            return self
        counts = self.weight(np.arange(len(self.scores))) / self.unit_size
        return replace(self, counts=counts, clusters=None, weights=None)

    @property
    def lacks_prevalence(self) -> bool:
        """Whether the items were drawn by class, and nothing says what share the positives have."""
        return self.by_class is not None and self.by_class.prevalence is None

    @property
    def fully_labelled(self) -> bool:
        """Whether every row has a label or was skipped."""
        return len(self.labels) == len(self.scores)

    def is_kept(self, rows: Ints) -> Bools:
        """Tell for each of these rows whether it counts, as all do but those that got `ignore_label`."""
        return np.ones(len(rows), np.bool_) if self.ignored is None else ~self.ignored[rows]

    def skips_among(self, labels: Labels) -> Ints:
        """Return the positions, among these labels, of the items that nobody could judge."""
        skips = np.flatnonzero(labels.value == SKIP)
        return skips[self.is_kept(labels.index[skips])]

    @property
    def is_labelled(self) -> Bools:
        """For each row, whether it has a label or was skipped."""
        marked = np.zeros(len(self.scores), np.bool_)
        marked[self.labels.index] = True
        return marked

    @cached_property
    def probabilities(self) -> Floats | None:
        """The probabilities that the scores claim. None for margins, which claim nothing."""
        if self.scale == "margin":
            return None
        return self.scores if self.scale == "probability" else expit(self.scores)

    @cached_property
    def slice_sizes(self) -> dict[Slice, float]:
        """The items of each slice that has any."""
        return {
            Slice(by, value): size
            for by, column in self.slices.items()
            for value, size in zip(
                column.names, self.unweighted.tally(column.codes, len(column.names)).tolist(), strict=True
            )
            if size
        }

    def rows_of(self, slice: Slice) -> Ints:
        """Return the rows of a slice, in rising order."""
        return self.slices[slice.by].rows[slice.value]

    def only(self, rows: Ints) -> "Category":
        """Return the category of these rows, which must rise.

        Each row keeps its id, and without one its position here.
        """
        values = ((member.name, getattr(self, member.name)) for member in fields(self))
        columns: dict[str, Any] = {
            name: value[rows] for name, value in values if isinstance(value, np.ndarray)
        }
        return replace(
            self,
            **columns,
            ids=self.ids.only(rows),
            labels=self.labels.among(rows, len(self.scores)),
            strata=self.strata and self.strata.only(rows),
            clusters=self.clusters and self.clusters.only(rows),
            weights=self.weights and self.weights.only(rows),
            by_class=self.by_class and self.by_class.of_slice(),
            slices={by: column.only(rows) for by, column in self.slices.items()},
        )

    def keeping(self, rows: Ints) -> "Category":
        """Return the category of these rows as `only` does, with the positions at which they were sent."""
        return replace(self.only(rows), sent_rows=self.as_sent(rows), sent=self.sent or self)

    def as_sent(self, rows: Ints) -> Ints:
        """Return the positions of these rows in the request, which also counts those that were left out."""
        return rows if self.sent_rows is None else self.sent_rows[rows]

    def with_skips(self, is_skipped: Bools) -> "Category":
        """Return the category in which these unlabelled rows were drawn too, and got no answer."""
        values = np.full(len(is_skipped), SKIP, np.int8)
        values[self.labels.index] = self.labels.value
        rows = np.flatnonzero(is_skipped | self.is_labelled)
        return replace(self, labels=Labels(rows, values[rows]))

    def sliced(self, rows: Ints) -> "Category":
        """Return the category of these rows as `only` does, but as a part of the same population.

        A cluster as large as any may lie wholly within the part, however little of each it has here. So it
        counts as clustered, as if it had at least one pair.
        """
        part = self.only(rows)
        if not (self.clusters and part.clusters) or not len(rows):
            return part
        in_part, whole = (
            category.unweighted.tally(clusters.codes, len(clusters.keys))
            for category, clusters in ((part, part.clusters), (self, self.clusters))
        )
        share = float(in_part.sum() / whole[in_part > 0].sum())
        clusters = replace(
            part.clusters,
            least_size=max(share * self.cluster_size, min(self.cluster_size, 1 + 2 / len(rows))),
            least_largest_size=self.unweighted.large_cluster,
            least_largest_weight=self.large_cluster,
        )
        return replace(part, clusters=clusters)

    def by_side(self, values: Floats) -> tuple[Ranked, Ranked]:
        """Return the `values`, one per row, sorted for the unflagged items and for the flagged."""

        def ranked(rows: Bools) -> Ranked:
            if self.counts is not None:
                return Ranked(values[rows], self.counts[rows])
            if self.has_scores:
                return Ranked(values[rows])
            distinct, copies = np.unique(values[rows], return_counts=True)  # Nearly all of them are tied.
            return Ranked(distinct, copies.astype(np.float64), rising=True)

        return ranked(~self.flagged), ranked(self.flagged)

    def weight(self, index: Ints) -> Floats:
        """Return how many items each of these rows stands for."""
        return constant(len(index), 1) if self.counts is None else self.counts[index]

    @cached_property
    def items_by_label(self) -> list[float]:
        """The numbers of items that are labelled 0, labelled 1, and skipped."""
        weights = None if self.counts is None else self.counts[self.labels.index]
        return list(tally(self.labels.value, 3, weights).tolist())

    def tally(self, codes: NDArray[Any], size: int, values: Floats | None = None) -> Floats:
        """Return for each code the number of items that have it, or the sum of their `values`."""
        if self.counts is not None:
            values = self.counts if values is None else values * self.counts
        return tally(codes, size, values)

    def expected(self, chances: Floats, paired: bool = False) -> Floats:
        """Return the counts that a probability per row implies."""
        groups = self.groups(paired)
        in_groups = [groups == group for group in range(4 if paired else 2)]
        sizes = [np.count_nonzero(rows) if self.counts is None else self.counts @ rows for rows in in_groups]
        mass = chances if self.counts is None else chances * self.counts
        return counts_of(
            np.array(sizes, np.float64), np.array([np.einsum("i,i->", mass, rows) for rows in in_groups])
        )

    def groups(self, paired: bool = False) -> NDArray[np.int8]:
        """Return each row's group, as `metrics` defines it."""
        own = self.flagged.view(np.int8)
        return own + self.baseline.view(np.int8) * np.int8(2) if paired and self.baseline is not None else own
