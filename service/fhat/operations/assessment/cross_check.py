"""A category's findings, held against each other and against the labels."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np

from fhat.operations.assessment import notices, objections
from fhat.operations.assessment.category import Assessment
from fhat.stats.calibration.diagnostics import Calibration, Probabilities, diagnose
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.estimators.finding import Estimate, Finding, Method, Objection, estimates_of
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE, AnyStatistic
from fhat.stats.types import MetricName, Notice, Slice

_Estimates: TypeAlias = Callable[[], Mapping[Finding | None, Estimate]]
"""A function that gives the estimates of all a batch's findings, which it works out when first called."""

_BLOCK_ROWS, _BLOCK_CATEGORIES = 2**17, 64
"""Enough categories to share the cost of NumPy's calls, and few enough rows to stay near the cache."""
_NOT_FOR_SLICES = tuple(
    Objection(method, "Only labels can decide a slice, since a score may mean something else in it.")
    for method in ("lewis", "calibrated")
)


class Findings:
    """A category's or a slice's findings, and the objections to them."""

    def __init__(self, assessment: Assessment, objections: Sequence[Objection] = ()) -> None:
        self.assessment, self._objections = assessment, objections

    @property
    def objections(self) -> Sequence[Objection]:
        """The objections to any of the findings."""
        return self._objections

    def findings_on(self, statistic: AnyStatistic) -> list[Finding]:
        """Return the findings that a gate may read, strongest first, with their objections and rivals."""
        if statistic.paired:
            return self._differences
        return self._by_strength if isinstance(statistic, Statistic) else self.at_any_threshold

    def proof_of(self, statistic: AnyStatistic) -> Finding | None:
        """Return what selected labels prove of this batch, if there are any."""
        found = (
            self.assessment.by_labels_alone(statistic.paired) if self.assessment.design.is_selected else None
        )
        return found and self._contested(found)

    @cached_property
    def _by_strength(self) -> list[Finding]:
        return [self._contested(finding) for finding in self.assessment.by_strength]

    @cached_property
    def at_any_threshold(self) -> list[Finding]:
        """The findings by strength, for whatever goes by other thresholds than the category's own."""
        elsewhere = tuple(objections.at_other_thresholds(self.assessment))
        return (
            [replace(finding, objections=finding.objections or elsewhere) for finding in self._by_strength]
            if elsewhere
            else self._by_strength
        )

    @cached_property
    def _differences(self) -> list[Finding]:
        return [self._contested(self.assessment.difference)] if self.assessment.difference else []

    def _contested(self, finding: Finding) -> Finding:
        against = tuple(
            objection for objection in self.objections if objection.against in (None, finding.method)
        )
        return replace(finding, objections=against, rival=self.assessment.rival(finding))


class CrossCheck(Findings):
    """The estimates, the diagnostics, and all that there is to say of them or against them."""

    def __init__(
        self, assessment: Assessment, diagnostics: Calibration | None, estimates: _Estimates
    ) -> None:
        super().__init__(assessment)
        self._diagnostics, self._estimates = diagnostics, estimates

    @cached_property
    def calibration(self) -> Calibration | None:
        """The diagnostics, with the error of what the scores claim."""
        found = self._diagnostics
        if found is None or found.brier is None:
            return found
        if self.assessment.design.is_selected:
            return replace(found, biased=True)
        has_margins = self.assessment.category.probabilities is None
        return replace(found, lewis_error=self._errors("calibrated" if has_margins else "lewis"))

    @cached_property
    def _said(self) -> list[Notice | Objection]:
        remarks = list(self._remarks())
        self.assessment.rest()
        return remarks

    @property
    def objections(self) -> Sequence[Objection]:
        return [remark for remark in self._said if isinstance(remark, Objection)]

    @property
    def notices(self) -> tuple[Notice, ...]:
        """The category's notices, including those of the objections."""
        said = (remark.notice if isinstance(remark, Objection) else remark for remark in self._said)
        return tuple(filter(None, said))

    @cached_property
    def estimates(self) -> dict[Method, Estimate]:
        """The estimate of each finding, by its method."""
        return {method: self._estimates()[finding] for method, finding in self.assessment.findings.items()}

    def within(self, slice: Slice) -> Findings:
        """Return a slice's findings. What stands against the whole stands against its slices too."""
        return Findings(self.assessment.within(slice), [*self.objections, *_NOT_FOR_SLICES])

    def _errors(self, method: Method) -> dict[MetricName, float | None]:
        """Return that method's estimate of each headline metric less the labels', in points."""
        errors: dict[MetricName, float | None] = {}
        for metric in HEADLINE:
            claimed, found = (
                getattr(self.estimates[source], metric).value for source in (method, "assisted")
            )
            errors[metric] = None if claimed is None or found is None else 100 * (claimed - found)
        return errors

    def _remarks(self) -> Iterator[Notice | Objection]:
        assessment, category, design = self.assessment, self.assessment.category, self.assessment.design
        yield from category.notices
        yield from design.notices
        yield from notices.of_units(category, assessment.future)
        yield from notices.of_judge(category)
        if design.objection:
            yield design.objection
        if (table := assessment.sampled) and not table.reaches([0, 1]):
            yield Notice.of("values_guessed", share=float(np.average(table.is_unreached, weights=table.size)))
        is_range = category.by_class is not None and category.by_class.is_range
        found = self.calibration
        if found and found.brier is not None and category.probabilities is not None and not is_range:
            yield from objections.against_scores(assessment, category.probabilities, found)
        if calibrated := assessment.calibrated:
            for notice in calibrated.design.notices:
                yield notice.in_reference()
            if category.has_scores:
                yield from notices.of_calibrator(calibrated.calibrator, category)
            if design.method:
                yield from objections.against_calibrator_by_sample(self.estimates)
            elif design.is_selected:
                yield from objections.against_calibrator_by_selected(assessment, calibrated)
            yield from notices.of_drift(calibrated)
            yield from objections.against_shift(calibrated)
        yield from notices.of_basis(assessment.best, category)


def _probabilities(assessment: Assessment) -> Probabilities | None:
    """Return the probabilities to diagnose: the scores or, for margins, the calibrated scores."""
    category = assessment.category
    chances = assessment.prior if category.probabilities is None else category.probabilities
    if chances is None or not category.has_scores or category.lacks_prevalence:
        return None
    return Probabilities.of(category, chances, assessment.table())


def _blocks(assessments: Iterable[Assessment]) -> Iterator[list[Assessment]]:
    """Yield runs of categories that are worked on together."""
    block: list[Assessment] = []
    rows = 0
    for assessment in assessments:
        size = len(assessment.category.scores)
        if block and (rows + size > _BLOCK_ROWS or len(block) == _BLOCK_CATEGORIES):
            yield block
            block, rows = [], 0
        block.append(assessment)
        rows += size
    yield block


def _diagnosed(assessments: Sequence[Assessment], bins: int) -> list[Calibration | None]:
    """Return the diagnostics of categories whose working columns fit in memory side by side."""
    Assessment.recalibrate(assessments)
    sets = list(map(_probabilities, assessments))
    found = iter(diagnose(list(filter(None, sets)), bins, assessments[0].alpha))
    return [next(found) if probabilities else None for probabilities in sets]


def cross_checks_of(categories: Sequence[Category], batch: Batch, bins: int) -> list[CrossCheck]:
    """Return the cross-checks of these categories of the batch. `bins` are those of the diagnostics."""
    findings: list[Finding] = []
    estimates = cache(lambda: estimates_of(findings, batch.metrics, batch.alpha / 2))
    cross_checks = []
    for assessments in _blocks(Assessment.of_all(categories, batch)):
        for assessment, diagnostics in zip(assessments, _diagnosed(assessments, bins), strict=True):
            findings += assessment.findings.values()
            cross_checks.append(CrossCheck(assessment, diagnostics, estimates))
    return cross_checks
