"""A validated batch. Nothing behind the edge checks it again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fhat.stats.calibration.drift import under_another_mix
from fhat.stats.data.category import Category
from fhat.stats.metrics.table import HEADLINE, OF_DECISIONS, AnyMetric, AnyStatistic, statistic_of
from fhat.stats.planning.plan import Plan
from fhat.stats.types import (
    Bools,
    Ints,
    Pooling,
    Sampling,
    Scope,
    Slice,
)

TOP_CLASS = ""
"""The name of a multiclass batch's `top_class`, which no class can have."""


@dataclass(frozen=True)
class Batch:
    """The categories of one request, and what holds for all of them."""

    categories: tuple[Category, ...]
    scope: Scope = "future"
    confidence: float = 0.95
    sampling: Sampling | None = None
    plan: Plan | None = None
    adjust_prevalence: bool = False
    metrics: tuple[AnyMetric, ...] = ()
    """The further metrics that were asked of each category."""
    model_metrics: tuple[AnyMetric, ...] = ()
    """The metrics that were asked of the model as a whole, such as `invalid_rate`."""
    top_class: Category | None = None
    """For a multiclass batch: every item is flagged, and is positive if its top class is right."""
    shares_rows: bool = False
    """A position is the same item in all categories, as in a matrix or in a table's rows."""
    classes_seen: bool = False
    """The categories are the classes that appear in the items, so production may have others."""
    tries: float = 1
    """The models that these labels are to judge in all. They share the error rate."""
    look_share: float = 1
    """For a queue's labels that are read as a fixed sample, their checkpoint's share of the error rate."""
    expects_ignored: bool = False
    """Labellers may give a drawn item `ignore_label`, whether or not they have so far."""
    review: "Review | None" = None
    """With a review band, the categories have only the items that the model decides itself."""

    @property
    def alpha(self) -> float:
        """The error rate that this batch may spend, by Bonferroni's inequality."""
        return (1 - self.confidence) / self.tries

    @cached_property
    def by_name(self) -> dict[str, Category]:
        """The categories, by their names."""
        return {category.name: category for category in self.categories}

    def is_test_set(self, category: Category) -> bool:
        """Tell whether one of the categories came with all its labels, and not by a plan."""
        return category.fully_labelled and self.plan is None

    def with_band(self, category: Category) -> Category:
        """Return one of the categories with the items of any review band too."""
        return self.review.whole.by_name[category.name] if self.review else category

    @cached_property
    def slice_sizes(self) -> dict[Slice, float]:
        """The different items of each slice, for the columns that all categories have."""
        shared = set.intersection(*(set(category.slices) for category in self.categories))
        holders: dict[Slice, list[Category]] = defaultdict(list)
        for category in self.categories:
            for slice in category.slice_sizes:
                holders[slice].append(category)
        return {slice: self._items_in(slice, own) for slice, own in holders.items() if slice.by in shared}

    def _items_in(self, slice: Slice, categories: Sequence[Category]) -> float:
        most = max(category.slice_sizes[slice] for category in categories)
        if self.shares_rows or any(category.ids.sent is None for category in categories):
            return most
        ids = np.concatenate([category.ids.codes[category.rows_of(slice)] for category in categories])
        return max(most, float(len(np.unique(ids))))

    @property
    def max_cluster_items(self) -> int | None:
        """The largest cluster that the bounds of every category allow for. None without clusters."""
        sizes = (category.unweighted.large_cluster for category in self.categories if category.clusters)
        return min(map(round, sizes), default=None)

    @cached_property
    def flags_one_class(self) -> bool:
        """Whether the model and any baseline flag exactly one class for each item."""
        models = zip(*((category.flagged, category.baseline) for category in self.categories), strict=True)
        counts = (sum(map(np.count_nonzero, flags)) for flags in models if flags[0] is not None)
        return self.top_class is not None and all(count == len(self.top_class.scores) for count in counts)

    @cached_property
    def under_another_mix(self) -> set[str]:
        """The classes whose references saw another mix of classes."""
        return under_another_mix(self.categories)

    @property
    def has_top_k(self) -> bool:
        """Whether a metric of the model's k most likely classes is asked for."""
        return any(metric.name not in OF_DECISIONS for metric in self.model_metrics)

    def as_average(self, statistic: AnyStatistic, over: Pooling) -> tuple[AnyStatistic, Pooling]:
        """Return the average that is meant by this one.

        A multiclass model's accuracy is its share of right items, however the others are averaged. That is
        its micro recall. It is mostly the micro precision too, whose denominator is known without labels.
        """
        if self.top_class is None or statistic.metric.name != "accuracy":
            return statistic, over
        return statistic_of(
            HEADLINE["precision" if self.flags_one_class else "recall"].metric, statistic.paired
        ), "micro"


@dataclass(frozen=True)
class Review:
    """A band of scores whose items go to people."""

    band: tuple[float, float]
    """The band's scores run from the first number up to, but without, the second."""
    whole: Batch
    """The batch that has the band's items too."""
    decided: dict[str, Ints]
    """Each category's rows in `whole` that lie outside the band."""

    def is_reviewed(self, name: str) -> Bools:
        """Tell for each row of that category in the whole batch whether it goes to people."""
        marks = np.ones(len(self.whole.by_name[name].scores), np.bool_)
        marks[self.decided[name]] = False
        return marks
