"""What each basis knows of a category's ranking."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fhat.operations.assessment.calibrated import Calibrated
from fhat.stats.data.category import Category
from fhat.stats.data.roc import Roc
from fhat.stats.designs.by_rank import WeightedLabels, expected_roc, expected_units
from fhat.stats.designs.by_unit import ItemUnits, at_last_checkpoint, from_labels
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.lewis import by_scores
from fhat.stats.estimators.reference import reference_by_rank
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.rank_evidence import RankEvidence
from fhat.stats.intervals.rank_units import RankUnits
from fhat.stats.intervals.units import by_group
from fhat.stats.types import SKIP, Floats


def cut_at(category: Category, scores: Floats, threshold: float) -> Category:
    """Return the category with these `scores`, flagging the items whose scores reach the threshold."""
    return replace(category, scores=scores, threshold=threshold, cut=threshold, decisions=None)


class ByLabels(RankEvidence):
    """What the labels show of the ranking. A queue's areas are a fixed sample's, at its last checkpoint."""

    def __init__(self, table: Crosstab, scores: Sequence[Floats], future: bool) -> None:
        """Hold the labels' table, and the `scores` of the model and, if paired, of the baseline."""
        super().__init__()
        self._table, self._scores, self._future = table, scores, future

    @cached_property
    def labels(self) -> WeightedLabels:
        """All the labels that have come, with their weights."""
        return WeightedLabels(self._table, self._scores)

    @cached_property
    def rocs(self) -> Sequence[Roc]:
        return self.labels.rocs()

    @cached_property
    def rocs_for_upper_bound(self) -> Sequence[Roc]:
        return self.labels.with_unknown_positive(self.rocs)

    @cached_property
    def units(self) -> tuple[RankUnits, Sequence[Roc]]:
        table, labels, rocs = self._table, self.labels, self.rocs
        if table.queue:
            table, self.share = at_last_checkpoint(table)
            labels = WeightedLabels(table, self._scores)
            rocs = labels.rocs()
        return labels.units(rocs, self._future), rocs

    def at_threshold(self, model: int, threshold: float) -> Evidence:
        table = Crosstab(cut_at(self._table.category, self._scores[model], threshold), self._table.sample)
        return from_labels(ItemUnits(table, self._future), quickly=True)


class ByScores(RankEvidence):
    """What the scores claim of the ranking, if each item is positive with its probability."""

    def __init__(self, category: Category, chances: Floats, future: bool) -> None:
        super().__init__()
        self._category, self._chances = category, chances
        self._future = future or category.unit_size > 1  # As for the counts.

    @cached_property
    def rocs(self) -> Sequence[Roc]:
        return [expected_roc(self._category, self._category.scores, self._chances)]

    @cached_property
    def units(self) -> tuple[RankUnits, Sequence[Roc]] | None:
        units, size = self._category.deflated, self._category.unit_size
        roc = self.rocs[0] if size == 1 else expected_roc(units, units.scores, self._chances)
        return expected_units(roc, self._future).times(size), self.rocs

    def at_threshold(self, model: int, threshold: float) -> Evidence | None:
        moved = cut_at(self._category, self._category.scores, threshold)
        return by_scores(moved, self._chances, self._future)


class ByReference(ByScores):
    """What a reference shows of the ranking.

    Bands that are cut by decisions say nothing of it, and no area is bounded under another prevalence.
    """

    def __init__(self, calibrated: Calibrated, chances: Floats, both_readings: bool) -> None:
        super().__init__(calibrated.category, chances, calibrated.batch.scope == "future")
        self._calibrated, self._both_readings = calibrated, both_readings

    @cached_property
    def units(self) -> tuple[RankUnits, Sequence[Roc]] | None:
        calibrated = self._calibrated
        if calibrated.calibrator.threshold is None or calibrated.is_adjusted or self._both_readings:
            return None
        if len(calibrated.at_prevalences) > 1:
            return None
        bands, category = calibrated.calibrator.all_bands(), self._category
        found = reference_by_rank(bands, category.deflated.ranked, self._future).times(category.unit_size)
        # The bounds rest on the bands' labels. The fitted curve, which may be wrong, only breaks their ties.
        totals = np.maximum(by_group(found.units.estimate)[: len(bands.items), :SKIP].T, 0)
        return found, [self.rocs[0].scaled_to(np.array(bands.edges), totals)]

    def at_threshold(self, model: int, threshold: float) -> Evidence | None:
        if self._calibrated.calibrator.threshold is None:
            return None
        moved = cut_at(self._category, self._category.scores, threshold)
        return self._calibrated.evidence(moved, moved.expected(self._chances), self._both_readings)
