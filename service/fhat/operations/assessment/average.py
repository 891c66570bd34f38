"""Micro, macro and weighted averages of one finding per category."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.designs.by_unit import ItemUnits, as_fixed_samples
from fhat.stats.designs.reweighted import relative_weights
from fhat.stats.designs.shared_items import shared_units
from fhat.stats.estimators.finding import NEEDS_PREVALENCE, Confusion, Estimate, Finding, Interval, Method
from fhat.stats.estimators.flags import all_flags
from fhat.stats.intervals.averages import (
    Categories,
    MeanQuestion,
    Shared,
    mean_bounds,
    mean_value,
    micro_bounds,
    scaled,
)
from fhat.stats.intervals.evidence import Evidence, both_sides
from fhat.stats.intervals.rank_averages import RankAverages
from fhat.stats.intervals.together import Together
from fhat.stats.metrics.counts import TP
from fhat.stats.metrics.statistic import DIGITS, Statistic
from fhat.stats.metrics.table import HEADLINE, PREVALENCE, AnyStatistic, reported
from fhat.stats.types import Basis, Floats, Pooling, weakest

_RECALL = HEADLINE["recall"].metric.parts[0]
_RIGHT = HEADLINE["precision"]
"""The share of right top classes: the precision of "is the top class right?", which flags every item."""


class Average:
    """The averages of one finding per category. They rest on the weakest of the findings' bases."""

    def __init__(
        self,
        assessments: Sequence[Assessment],
        findings: Sequence[Finding],
        paired: bool = False,
        top: Assessment | None = None,
    ) -> None:
        """Sum the findings' counts.

        `top` answers "is the top class right?", which is what every multiclass micro metric comes to.
        """
        batch = assessments[0].batch
        self.statistics = reported(batch.metrics, paired)
        self._asked = [metric.name for metric in batch.metrics]
        self.basis: Basis = weakest(finding.basis for finding in findings) or "scores"
        methods = {finding.method for finding in findings}
        self.method: Method = methods.pop() if len(methods) == 1 else "mixed"
        self.findings = findings
        self._top = top.best if top and top.best and top.best.basis == self.basis else None
        self._drift = top.drift if top else None
        self._assessments, self._paired, self._batch = assessments, paired, batch
        self._scales = relative_weights([assessment.category for assessment in assessments])
        self._of_ranking = RankAverages(findings, self._scales)
        self._counts = np.array([finding.counts for finding in findings]) * self._scales[:, None]
        self.counts: Floats = self._counts.sum(axis=0)
        self._values: dict[AnyStatistic, Floats] = {}
        self._bounds: dict[tuple[Statistic, Pooling, float, float], tuple[float, float]] = {}

    @cached_property
    def _samples(self) -> list[tuple[Categories, float]]:
        """The categories at each look, with the share of the error rate at which they are read."""
        if self.basis != "labels":
            return [(scaled(Together([finding.evidence for finding in self.findings]), self._scales), 1.0)]
        whole = [assessment.item_units(self._paired) for assessment in self._assessments]
        return [
            (scaled(self._joined(items), self._scales), share) for items, share in as_fixed_samples(whole)
        ]

    def _joined(self, items: Sequence[ItemUnits]) -> Shared | Together:
        """Return the categories on their shared units if labels show those, or else taken to err together."""
        batch = self._batch
        evidences = [finding.evidence for finding in self.findings]
        if any(evidence.anytime for evidence in evidences):
            evidences = [Evidence.of(own.counts, own.future, *own.looks) for own in items]
        if units := shared_units(items, batch.shares_rows, are_classes=batch.top_class is not None):
            return Shared(units, [evidence.looks(0)[0].units for evidence in evidences])
        return Together(evidences)

    def _ends(
        self, categories: Categories, wanted: Sequence[tuple[Statistic, Pooling]], low: float, high: float
    ) -> Floats:
        """Return a row with the lower and the upper bound of each average, from one look."""
        questions = both_sides([statistic for statistic, _ in wanted], low, high)
        if wanted[0][1] == "micro":
            return np.reshape(micro_bounds(categories, questions), (-1, 2))
        means = [
            MeanQuestion(
                question, wanted[place // 2][1] == "weighted", ~np.isnan(self._own_values(question.statistic))
            )
            for place, question in enumerate(questions)
        ]
        return np.reshape(mean_bounds(categories, means), (-1, 2))

    def _own_values(self, statistic: AnyStatistic) -> Floats:
        """Return each category's value, which is NaN where it has none."""
        if statistic not in self._values:
            self._values[statistic] = np.array(
                [finding.value(statistic) for finding in self.findings], np.float64
            )
        return self._values[statistic]

    def _bound_all(
        self, statistics: Sequence[Statistic], poolings: Sequence[Pooling], low: float, high: float
    ) -> None:
        """Work out these averages' bounds at once, which is quicker. They must be all micro, or all means."""
        wanted = [(statistic, over) for over in poolings for statistic in statistics]
        wanted = [
            pair
            for pair in wanted
            if (*pair, low, high) not in self._bounds and self.value(*pair) is not None
        ]
        if not wanted:
            return
        by_look = [self._ends(sample, wanted, share * low, share * high) for sample, share in self._samples]
        ends = np.column_stack([np.max(by_look, axis=0)[:, 0], np.min(by_look, axis=0)[:, 1]])
        are_crossed = ends[:, 0] > ends[:, 1]  # Then a look has missed, and the last is the best bet.
        ends[are_crossed] = by_look[-1][are_crossed]
        for (statistic, over), pair in zip(wanted, ends.tolist(), strict=True):
            is_rounded = over != "micro" or statistic.paired
            lower, upper = (statistic.clipped(round(end, DIGITS) if is_rounded else end) for end in pair)
            self._bounds[statistic, over, low, high] = lower, upper

    def undefined(self, statistic: AnyStatistic) -> int:
        """Return the number of categories in which the statistic has no value."""
        return int(np.isnan(self._own_values(statistic)).sum())

    def _lacks_prevalence(self, statistic: AnyStatistic, over: Pooling) -> bool:
        """Tell whether the average needs a prevalence that is unknown.

        Any average but the macro weighs the categories by their positives.
        """
        return any(
            finding.withholds(statistic if over == "macro" else PREVALENCE) for finding in self.findings
        )

    def value(self, statistic: AnyStatistic, over: Pooling) -> float | None:
        """Return the statistic's average, or None where it is undefined."""
        statistic, over = self._batch.as_average(statistic, over)
        if self._lacks_prevalence(statistic, over):
            return None
        if not isinstance(statistic, Statistic):
            return self._of_ranking.value(statistic, over)
        if over == "micro":
            return statistic.value(self.counts)
        return mean_value(self._own_values(statistic), self._counts[:, 1::2].sum(axis=1), over)

    def interval(self, statistic: AnyStatistic, over: Pooling, low: float, high: float) -> Interval:
        """Return the average, with one-sided bounds that are wrong with probabilities `low` and `high`."""
        statistic, over = self._batch.as_average(statistic, over)
        low, high = low * self._batch.look_share, high * self._batch.look_share
        if len(self.findings) == 1:
            return self.findings[0].bounded(statistic, low, high)
        if self._lacks_prevalence(statistic, over):
            return Interval(None, None, None, NEEDS_PREVALENCE)
        if isinstance(statistic, Statistic) and self._follows_top(statistic, over):
            return self._by_top_class(statistic, low, high)
        return self._by_categories(statistic, over, low, high)

    def _by_categories(self, statistic: AnyStatistic, over: Pooling, low: float, high: float) -> Interval:
        if (value := self.value(statistic, over)) is None:
            return Interval(None, None, None, "It is undefined in every category.")
        if isinstance(statistic, Statistic):
            self._bound_all([statistic], [over], low, high)
            return Interval.of(self.method, value, *self._bounds[statistic, over, low, high])
        return Interval.of(self.method, value, *self._of_ranking.bounds(statistic, over, low, high))

    @property
    def is_of_classes(self) -> bool:
        """Whether each item is of just one of the categories."""
        return self._batch.top_class is not None

    def _follows_top(self, statistic: Statistic, over: Pooling) -> bool:
        """Tell whether the share of items whose top class is right gives this average."""
        is_recall = all(part.denominator == _RECALL.denominator for part in statistic.metric.parts)
        is_of_right_items = over == "micro" and (is_recall or self._batch.flags_one_class)
        return is_of_right_items and bool(self._top or self._of_flags)

    @cached_property
    def _of_flags(self) -> Finding | None:
        """What the classes' references say of the share of right items, if they give one reading."""
        if self._batch.top_class is None or any(own.basis != "reference" for own in self.findings):
            return None
        if any(len(finding.evidence.looks(self._batch.alpha)) > 1 for finding in self.findings):
            return None
        classes = [own.calibrated for own in self._assessments if own.calibrated]
        banded = [own.bands_of(own.category) for own in classes]
        # Scores that have drifted need not fill the gaps as the reference's would.
        is_steady = self._drift and not self._drift.drifted
        gaps = np.array([own.end_gaps() for own in classes]) if is_steady else np.zeros((len(classes), 2))
        return all_flags(self.findings, banded, gaps, self._assessments[0].category.unit_size)

    def _micro(self, statistic: Statistic, right: Floats) -> Floats:
        """Return a micro metric, from the share of items whose top class is right.

        Of an item's decisions, one per class, a wrong top class makes a false positive and a false negative.
        """
        return statistic.of(np.array([len(self.findings) - 2 + right, 1 - right, 1 - right, right]))

    def _by_top_class(self, statistic: Statistic, low: float, high: float) -> Interval:
        """Return a micro metric from the share of right items.

        A reference is read by the top score's bands and by each class's own, and the bounds cover both.

        Its value is the median of those two and of the classes' fitted curves, since each can be far off. The
        top score's bands are under another mix of classes, a class's own beyond its labels, and the curves
        with few labels. Stored calibrators have no bands of the top score, so they go by the curves.
        """
        rates = (high, low) if statistic.metric.better < 0 else (low, high)
        readings = [finding.bounded(_RIGHT, *rates) for finding in (self._top, self._of_flags) if finding]
        if self.basis == "reference" and not self._of_flags:
            readings.append(
                self._by_categories(*self._batch.as_average(HEADLINE["accuracy"], "micro"), *rates)
            )
        if lacking := [reading for reading in readings if reading.value is None]:
            return lacking[0]
        values, lows, highs = np.array([(own.value, own.low, own.high) for own in readings]).T
        share = values[0]
        if self.basis == "reference":
            by_curves = self.counts[TP] * len(self.findings) / self.counts.sum()
            share = np.median([*values, by_curves]) if self._top else by_curves
        value, *ends = self._micro(statistic, np.array([share, lows.min(), highs.max()])).tolist()
        return Interval.of(self.method, value, *sorted(ends))

    def estimate(self, over: Pooling, alpha: float) -> Estimate:
        """Return the estimate of that average, with two-sided intervals and always the summed counts."""
        plain = (
            statistic
            for statistic in self.statistics
            if self._batch.as_average(statistic, over) == (statistic, over)
        )
        of_counts = [statistic for statistic in plain if isinstance(statistic, Statistic)]
        of_counts = [statistic for statistic in of_counts if not self._follows_top(statistic, over)]
        if len(self.findings) > 1:
            self._bound_all(of_counts, ["micro"] if over == "micro" else ["macro", "weighted"], alpha, alpha)
        found = {
            statistic.metric.name: self.interval(statistic, over, alpha, alpha)
            for statistic in self.statistics
        }
        return Estimate.of(self.method, self.basis, found, self._asked, confusion=Confusion.of(self.counts))
