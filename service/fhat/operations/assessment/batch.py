"""A batch with every category's evidence, and the same for each of its slices."""

from collections.abc import Sequence
from functools import cached_property

from fhat.operations.assessment.average import Average
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.cross_check import Findings, cross_checks_of
from fhat.operations.assessment.of_model import batch_for
from fhat.operations.assessment.top_class import assessed_top_class, samples_top_class
from fhat.stats.data.batch import Batch
from fhat.stats.metrics.table import AnyMetric
from fhat.stats.types import Slice


class AssessedItems:
    """The findings of several categories, on all the items or on one slice."""

    def __init__(self, findings: Sequence[Findings], top_class: Assessment | None, unseen: int = 0) -> None:
        """Hold the findings. `unseen` counts the categories without items here, which the future may have."""
        self.unseen = unseen
        self.findings = {found.assessment.category.name: found for found in findings}
        self.categories = [found.assessment for found in findings]
        self.top_class = top_class

    @cached_property
    def average(self) -> Average | None:
        """The average of the best findings, if every category has one."""
        findings = [assessment.best for assessment in self.categories if assessment.best]
        if len(findings) < len(self.categories):
            return None
        return Average(self.categories, findings, top=self.top_class)

    @cached_property
    def difference(self) -> Average | None:
        """The average of the differences from the baseline, if every category has one."""
        findings = [assessment.difference for assessment in self.categories if assessment.difference]
        return (
            Average(self.categories, findings, paired=True) if len(findings) == len(self.categories) else None
        )


class AssessedBatch(AssessedItems):
    """A batch with the cross-checked findings of all its categories. `bins` are those of the diagnostics."""

    def __init__(self, batch: Batch, bins: int) -> None:
        self.batch, self._bins = batch, bins
        self._of_model: dict[AnyMetric, AssessedBatch] = {}
        self.cross_checks = cross_checks_of(batch.categories, batch, bins)
        top_class = assessed_top_class(batch) if samples_top_class(batch) else None
        super().__init__(self.cross_checks, top_class)
        self._slices: dict[Slice, AssessedItems] = {}

    def for_metric(self, metric: AnyMetric) -> "AssessedBatch":
        """Return the batch that gives a metric. That is this one, unless it is of the model as a whole."""
        if metric in self.batch.model_metrics and metric not in self._of_model:
            self._of_model[metric] = AssessedBatch(batch_for(metric, self.batch), self._bins)
        return self._of_model.get(metric, self)

    def within(self, slice: Slice | None) -> AssessedItems:
        """Return the findings on that slice, of the categories that have items in it."""
        if slice is None:
            return self
        if slice not in self._slices:
            findings = [
                cross_check.within(slice)
                for cross_check in self.cross_checks
                if slice in cross_check.assessment.category.slice_sizes
            ]
            unseen = len(self.categories) - len(findings) if self.batch.scope == "future" else 0
            top_class = self.top_class and self.top_class.within(slice)
            self._slices[slice] = AssessedItems(findings, top_class, unseen)
        return self._slices[slice]
