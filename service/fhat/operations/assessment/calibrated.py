"""A category's scores under a calibrator, and how they compare with the reference that it learnt from."""

from functools import cached_property

import numpy as np

from fhat.operations.assessment.design import Design, design_of_reference
from fhat.stats.calibration.by_decision import heeding_decisions
from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.calibration.drift import Drift, drift, in_bands
from fhat.stats.calibration.fitting import fit_calibrator, with_bands
from fhat.stats.calibration.prevalence import Shift, estimate_shift, shifted
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.designs.reweighted import at_tilt
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.flags import end_gaps
from fhat.stats.estimators.label_shift import under_label_shift
from fhat.stats.estimators.reference import Banded
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.types import Floats


class Calibrated:
    """A category's scores under a calibrator. Each part is worked out when it is first needed."""

    def __init__(self, category: Category, batch: Batch, calibrator: Calibrator, design: Design) -> None:
        """Pair the category with a calibrator. `design` is that of the reference, if one was sent."""
        self.category, self.batch, self.calibrator, self.design = category, batch, calibrator, design
        self.basis = calibrator.basis
        self.is_adjusted = batch.adjust_prevalence and self.basis == "reference"
        """Whether the reference is corrected for a changed share of positives."""

    @staticmethod
    def of(category: Category, batch: Batch) -> "Calibrated | None":
        """Return the scores under the calibrator that was sent or fitted on the reference, or else None."""
        if category.reference is None:
            return Calibrated(category, batch, category.calibrator, Design()) if category.calibrator else None
        design = design_of_reference(category.reference)
        assert design.sample is not None
        calibrator = fit_calibrator(
            Crosstab(category.reference, design.sample), "auto", not design.is_selected
        )
        return Calibrated(category, batch, calibrator, design)

    @cached_property
    def _unadjusted(self) -> Floats:
        members, chosen = self.category.members, self.calibrator.members
        if members is not None and members.shape[1] != len(chosen):
            members = members[:, chosen]
        chances = self.calibrator.apply(self.category.scores, members)
        return heeding_decisions(chances, self.category.flagged, self.calibrator)

    def chances_if(self, adjusted: bool) -> Floats:
        """Return each row's probability, with or without the correction for the share of positives."""
        return shifted(self._unadjusted, self.shift.tilt) if adjusted else self._unadjusted

    @cached_property
    def chances(self) -> Floats:
        """Each row's probability."""
        return self.chances_if(self.is_adjusted)

    @cached_property
    def _sides(self) -> tuple[Ranked, Ranked]:
        """The scores, cut as the calibrator's bands are."""
        category, threshold = self.category.deflated, self.calibrator.threshold
        return (
            category.sides
            if threshold in (None, category.threshold)
            else category.ranked.split(threshold or 0.0)
        )

    @property
    def banded(self) -> Floats:
        """The items in each of the reference's bands."""
        return in_bands(self.calibrator, self._sides)

    @cached_property
    def drift(self) -> Drift | None:
        """How far the scores are from those of the reference, if there is one."""
        return drift(self.calibrator, self._sides) if self.basis == "reference" else None

    @cached_property
    def shift(self) -> Shift:
        """The change in the share of positives, were that all that has changed since the reference."""
        return estimate_shift(self.calibrator, self._unadjusted, self.category.deflated.counts, self._sides)

    def explains_scores(self, tilt: float) -> bool:
        """Tell whether the reference's scores look like the batch's, once `tilt` moves its log odds."""
        return not drift(self.calibrator, self._sides, tilt).drifted

    @cached_property
    def has_two_readings(self) -> bool:
        """Whether the scores have drifted in a way that may mean other items or another mix of classes."""
        if self.drift is None or not self.drift.drifted:
            return False
        # Skipped items may be of either class, so with those no share of positives can be ruled out.
        has_skips = any(any(bands.skipped) for bands in self.calibrator.bands_at(self.calibrator.threshold))
        return self.is_adjusted or has_skips or any(map(self.explains_scores, self.shift.candidates))

    @cached_property
    def at_prevalences(self) -> tuple[Calibrator, ...]:
        """The calibrator or, for a reference with a range of prevalences, one with the bands at each."""
        reference = self.category.reference
        if not (reference and reference.by_class and reference.by_class.is_range and self.design.sample):
            return self.category.at_prevalences or (self.calibrator,)
        tilted = (at_tilt(reference, tilt) for tilt in reference.by_class.tilts)
        return tuple(
            with_bands(self.calibrator, Crosstab(category, self.design.sample)) for category in tilted
        )

    def bands_of(self, category: Category, calibrator: Calibrator | None = None) -> Banded:
        """Return the items of `category` in the bands of this calibrator, or of another one."""
        return Banded.of(calibrator or self.calibrator, category.deflated.sides, category.threshold)

    def end_gaps(self) -> Floats:
        """Return the shares of flagged items that chance puts beyond the labels. A calibrator keeps none."""
        reference, sample = self.category.reference, self.design.sample
        return end_gaps(Crosstab(reference, sample)) if reference and sample else np.zeros(2)

    def evidence(self, category: Category, counts: Floats, both_readings: bool) -> Evidence:
        """Return the reference's evidence on these items, under the decisions of `category`.

        Clusters count as single items, by the future's wider method.
        """
        size = category.unit_size
        future = self.batch.scope == "future" or size > 1
        counts = counts / size
        unshifted = [self.bands_of(category, calibrator).look(future) for calibrator in self.at_prevalences]
        if both_readings or self.is_adjusted:
            others = unshifted * both_readings
            found = under_label_shift(self.bands_of(category), self.shift.tilts, counts, future, others)
        else:
            found = Evidence.of(counts, future, *unshifted)
        return found.times(size)
