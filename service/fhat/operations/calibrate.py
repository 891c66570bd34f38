"""POST /v1/calibrate: what probability does a score stand for?"""

from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np

from fhat.operations.answer import Answer
from fhat.operations.assessment.calibrated import Calibrated
from fhat.operations.assessment.design import Design, design_of_reference, designs_of
from fhat.operations.assessment.notices import of_calibrator, of_drift
from fhat.operations.assessment.objections import against_shift
from fhat.stats.calibration.calibrator import Calibrator, TrainingMethod
from fhat.stats.calibration.diagnostics import Calibration, Probabilities, diagnose
from fhat.stats.calibration.fitting import Method, cross_validated, fit_calibrator
from fhat.stats.calibration.observations import Observations
from fhat.stats.calibration.reliability import heaviest_by_band
from fhat.stats.calibration.training import fit_on_training
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import Notice
from fhat.wire.allowances import refuse_excess
from fhat.wire.batches import read_batch, require_scores
from fhat.wire.direction import of_direction
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.reading import Input
from fhat.wire.requests import CalibrateRequest
from fhat.words import say

_CURVE_POINTS = 51
"""The points on a calibrator's curve. They are evenly spaced, and enough to draw it smoothly."""


@dataclass(frozen=True)
class CurvePoint:
    """A score, and the probability that the calibrator gives it."""

    score: float
    probability: float


@dataclass(frozen=True)
class CategoryCalibration:
    """One category's calibrator, and how much it helps."""

    name: str
    calibrator: Calibrator
    before: Calibration | None
    """Of the scores as they are. Null for margins."""
    after: Calibration
    """Out of sample: by five-fold cross-validation where the calibrator learnt from the same labels. That
    tries its curve alone, without what it learns from the model's own `decisions`."""
    notices: tuple[Notice, ...]
    probabilities: tuple[float, ...] | None
    """With `include_probabilities`: one for each of the batch's rows."""
    positive_share: float | None = None
    """By the labels, each counted for the items that it stands for. Null without any."""
    curve: tuple[CurvePoint, ...] = ()
    """Over the scores that it learnt from. Empty for a committee, which reads no single score."""


@dataclass(frozen=True, repr=False)
class CalibrateAnswer(Answer):
    """A calibrator per category."""

    categories: tuple[CategoryCalibration, ...]
    input: Input | None = None
    """How the tables were read, if there were any."""


def calibrate(request: CalibrateRequest, limits: Limits) -> CalibrateAnswer:
    """Fit on the batch's labels, its `reference` or its `training` set; or apply its `calibrator`."""
    batch = read_batch(request, limits)
    refuse_excess(request, [batch], limits)
    require_scores(batch, "A calibrator")
    designed = zip(batch.categories, designs_of(batch.categories, batch), strict=True)
    return CalibrateAnswer(
        tuple(_category(category, design, batch, request) for category, design in designed)
    )


def _from_training(category: Category, method: TrainingMethod, smooth: bool) -> Calibrator:
    training = category.training
    if category.scale == "probability":
        raise InputError("/scale", say("method_needs_margins", method=method))
    needs = {
        "training": training,
        "training/scores": training and training.scores if method.startswith("simple") else (),
        "members": category.members if method.startswith("committee") else (),
        "training/members": training and training.members if method == "committee_mixed" else (),
    }
    for field, sent in needs.items():
        if sent is None:
            raise InputError(
                f"{category.at}/{field}",
                say("method_needs_field", method=method, field=field.replace("/", ".")),
            )
    assert training is not None
    widths = {members.shape[1] for members in (category.members, training.members) if members is not None}
    if len(widths) > 1:
        raise InputError(category.at + "/training/members", say("members_differ"))
    return fit_on_training(category, method, smooth)


def _curve(calibrator: Calibrator) -> tuple[CurvePoint, ...]:
    if calibrator.members:
        return ()
    lowest, highest = calibrator.score_range
    share = np.linspace(0, 1, _CURVE_POINTS)
    scores = np.unique((1 - share) * lowest + share * highest)  # Their difference could overflow.
    return tuple(map(CurvePoint, scores.tolist(), calibrator.apply(scores).tolist()))


def _category(
    category: Category, design: Design, batch: Batch, request: CalibrateRequest
) -> CategoryCalibration:
    source, calibrator, fitted = category, category.calibrator, False
    alpha = (1 - batch.confidence) / 2
    if calibrator is not None and request.method != "auto":
        raise InputError("/method", say("calibrator_not_fitted"))
    if request.method in get_args(TrainingMethod):
        calibrator = _from_training(category, cast(TrainingMethod, request.method), request.fit == "smoothed")
    elif calibrator is None and category.reference is not None:
        design = design_of_reference(category.reference)
        source = category.reference
    is_range = source.by_class is not None and source.by_class.is_range
    if is_range or source.lacks_prevalence:
        raise InputError(
            "/reference" * (source is not category) + "/prevalence", say("prevalence_needed.probability")
        )
    biased = design.is_selected or (source is category and batch.sampling == "selected")
    # Later batches could not tell that the calibrator's sample was in doubt.
    is_in_doubt = any(doubt.is_of_sample for doubt in category.doubts) or any(of_direction(source))
    table = Crosstab(source, design.sample) if design.sample else None
    if calibrator is None:
        if table is None or not len(table.labels.answered()):
            raise InputError(
                category.at + "/labels",
                say("calibrator_needs_labels"),
            )
        calibrator = fit_calibrator(table, cast(Method, request.method), not (biased or is_in_doubt))
        fitted = True

    applied = Calibrated(category, batch, calibrator, design)
    chances = Calibrated(source, batch, calibrator, design).chances_if(False) if fitted else applied.chances
    calibrated = Probabilities.of(source, chances, None if fitted else table)
    notices = [*category.notices, *design.notices]
    notices += of_calibrator(calibrator, category, fitted and is_in_doubt and not biased)
    if source is not category or not fitted:
        notices += of_drift(applied)
        notices += filter(None, (objection.notice for objection in against_shift(applied)))
    if source is not category and len(category.labels):
        notices.append(Notice.of("labels_ignored.calibrator"))
    seen = Observations.of(table, source.scores) if table and len(table.labels.answered()) else None
    if fitted and table and seen:
        tried = cross_validated(calibrator, cast(Method, request.method), seen)
        calibrated = replace(calibrated, seen=tried, heaviest=heaviest_by_band(table, chances))
        if seen.labels.min() == seen.labels.max():
            notices.append(Notice.of("one_class"))
    raw = [] if source.probabilities is None else [Probabilities.of(source, source.probabilities, table)]
    after, *before = (
        replace(diagnostics, biased=biased)
        for diagnostics in diagnose([calibrated, *raw], request.bins, alpha)
    )
    probabilities = None
    if request.include_probabilities:
        if category.sent_rows is not None:
            raise InputError(category.at + "/weights", say("weightless_and_probabilities"))
        probabilities = tuple(applied.chances.tolist())
    return CategoryCalibration(
        name=category.name,
        calibrator=calibrator,
        before=before[0] if before else None,
        after=after,
        notices=tuple(notices),
        probabilities=probabilities,
        positive_share=float(np.average(seen.labels, weights=seen.mass)) if seen else None,
        curve=_curve(calibrator),
    )
