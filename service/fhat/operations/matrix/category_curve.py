"""What one category reaches at any threshold: by estimate, and by bounds that allow for the choice."""

from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.cross_check import cross_checks_of
from fhat.operations.matrix.threshold_advice import (
    CostPoint,
    RatePoint,
    least_cost,
    most_recall_at_fpr,
    most_recall_at_precision,
)
from fhat.stats import curves
from fhat.stats.curves import Curve, Point
from fhat.stats.intervals.evidence import Question, bounds_of
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE, PREVALENCE
from fhat.stats.types import Basis, Floats, Notice, is_trusted
from fhat.wire.errors import InputError
from fhat.wire.requests import MatrixRequest
from fhat.words import say


@dataclass(frozen=True)
class Advice:
    """Thresholds to consider.

    Those that are not certified were picked on the same data, and flatter a little.
    """

    best_f1: Point | None
    most_recall: Point | None
    """At `min_precision`."""
    certified: Point | None
    """The most recall at `min_precision`, as `/v1/choose` finds it. Its precision and recall are
    lower bounds."""
    least_cost: CostPoint | None = None
    """With `error_costs`."""
    certified_cost: CostPoint | None = None
    """The least upper bound on the cost."""
    most_recall_at_fpr: RatePoint | None = None
    """With `max_fpr`."""
    certified_at_fpr: RatePoint | None = None


@dataclass(frozen=True)
class CategoryReach:
    """The lists have an entry per precision level.

    It is in the cells whose recall is at most that entry's.
    """

    name: str
    basis: Basis
    exact: bool
    """Every item is labelled."""
    recall_at_precision: tuple[float | None, ...]
    """The R@P curve: 0 where no threshold has that precision, and null for a category with no positives."""
    points: tuple[Point | None, ...]
    """The threshold that gives that recall."""
    certified_points: tuple[Point | None, ...]
    """The same by lower bounds."""
    advice: Advice
    curve: tuple[Point, ...]
    """The precision-recall curve, in at most 50 points."""
    notices: tuple[Notice, ...]
    prevalence: float
    """The share of positives, with which `curve` also gives the ROC curve."""


def _basis(assessment: Assessment) -> Basis:
    if assessment.category.lacks_prevalence:
        raise InputError("/prevalence", say("prevalence_needed"))
    basis = "labels" if assessment.design.method else assessment.prior_basis
    if basis is None:
        raise InputError(
            assessment.category.at + "/labels",
            say("margins_alone"),
        )
    return basis


def _reviewed(assessment: Assessment, basis: Basis) -> tuple[tuple[Notice, ...], bool]:
    """Return the category's notices, and whether anything keeps its estimate from deciding a gate.

    Nothing in the data can contradict random labels, or bare scores that have no labels beside them.
    """
    category, design = assessment.category, assessment.design
    if basis == "labels" or (assessment.calibrated is None and not len(category.labels)):
        return (*category.notices, *design.notices), design.objection is not None
    (cross_check,) = cross_checks_of([category], assessment.batch, bins=1)
    against = cross_check.at_any_threshold[0].objections
    notices = (*cross_check.notices, *(objection.notice for objection in against if objection.notice))
    return tuple(dict.fromkeys(notices)), bool(against)


def _floor(assessment: Assessment, basis: Basis, curve: Curve, lowest: float, alpha: float) -> Curve:
    """Return a curve of lower bounds that all hold together with probability 1 − `alpha`."""
    category = assessment.category
    grid = curves.threshold_grid(assessment.category)
    if basis == "reference" and category.threshold is None:
        return curves.EMPTY  # Its bands are cut by decisions, which say nothing of thresholds.
    alpha /= 2 * len(grid)
    # A queue's last look is one of many, and gets only its share of the error rate.
    is_whole = basis == "labels" and category.fully_labelled and not assessment.design.is_queue
    if (assessment.design.is_simple or is_whole) and not assessment.has_units:
        return curves.sample_floor(category, category.labels, grid, alpha)
    if basis == "scores":
        assert assessment.chances is not None
        return curves.lewis_floor(category.deflated, assessment.chances, grid, alpha)
    # A threshold whose estimate misses the lowest level is not worth bounding.
    at = np.minimum((-curve.thresholds).searchsorted(-grid), len(curve.thresholds) - 1)
    grid = grid[curve.precision[at] >= lowest]
    questions = [Question(HEADLINE[name], alpha, -1) for name in ("precision", "recall")]
    evidences = (assessment.at_any_threshold.at_threshold(0, threshold) for threshold in grid.tolist())
    lows = bounds_of(list(filter(None, evidences)), questions)
    return Curve(grid, *np.array(lows).reshape(-1, 2).T)


def category_curve(
    assessment: Assessment, levels: Floats, request: MatrixRequest, alpha: float
) -> CategoryReach:
    """Return what one category reaches. Its certified points are all right with probability 1 − `alpha`.

    So is each piece of certified advice, by itself.
    """
    category, basis = assessment.category, _basis(assessment)
    exact = basis == "labels" and len(category.labels.answered()) == len(category.scores)
    if exact:
        curve = curves.exact_curve(category)
    elif category.ignored is not None and assessment.best and assessment.best.ranking:
        # Unlabelled items may be ignored ones too, which only the labels' own curve allows for.
        (roc,) = assessment.best.ranking.rocs
        negatives, positives = roc.masses.cumsum(axis=1)
        has_items = negatives + positives > 0
        curve = Curve.of(roc.scores[has_items], (negatives + positives)[has_items], positives[has_items])
    else:
        assert assessment.chances is not None
        curve = curves.expected_curve(category, assessment.chances)
    wanted = np.append(levels, request.min_precision)
    floor = curves.EMPTY
    notices, is_contested = _reviewed(assessment, basis)
    is_in_doubt = any(doubt.is_of_sample for doubt in category.doubts)
    may_certify = is_trusted(basis, request.trust) and not (is_in_doubt or is_contested)
    if may_certify and exact and not assessment.future:
        floor = curve
    elif len(curve.recall) and may_certify:
        floor = _floor(
            assessment, basis, curve, float(wanted[wanted > 0].min(initial=1)), alpha
        ).finding_any()
    *points, most_recall = curve.points(curve.most_recall(wanted))
    *certified, promised = floor.points(floor.most_recall(wanted))
    recalls = tuple(point.recall if point else 0.0 if len(curve.recall) else None for point in points)
    if floor is not curve and len(curve.recall) and may_certify:
        promised = most_recall_at_precision(assessment, request.min_precision, alpha)
    advice = Advice(curve.best_f1(), most_recall, promised)
    certifying = alpha if may_certify else None
    if request.error_costs:
        cheapest, certified_cost = least_cost(assessment, Statistic(request.error_costs.metric()), certifying)
        advice = replace(advice, least_cost=cheapest, certified_cost=certified_cost)
    if request.max_fpr is not None:
        at_fpr, certified_at_fpr = most_recall_at_fpr(assessment, request.max_fpr, certifying)
        advice = replace(advice, most_recall_at_fpr=at_fpr, certified_at_fpr=certified_at_fpr)
    return CategoryReach(
        category.name,
        basis,
        exact,
        recalls,
        tuple(points),
        tuple(certified),
        advice,
        curve.outline(),
        notices,
        PREVALENCE.value(assessment.best_counts) or 0.0,
    )
