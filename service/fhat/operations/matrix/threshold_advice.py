"""The threshold of least cost, and those of most recall at a precision or at a false positive rate."""

from dataclasses import dataclass

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.cuts import Cuts, labels_of
from fhat.stats.choosing.grid import Grid
from fhat.stats.choosing.paths import certified
from fhat.stats.curves import Curve, Point, threshold_grid
from fhat.stats.data.ranks import just_above
from fhat.stats.data.roc import Roc
from fhat.stats.metrics.ranking import counts_by_threshold
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import FPR, HEADLINE
from fhat.stats.requirement import Requirement
from fhat.stats.rounding import lead_over

_RECALL = HEADLINE["recall"]
_FOR_RECALL = 0.1
"""The share of the error rate that bounds the recall. The rest goes to the search, which sets the
threshold."""


@dataclass(frozen=True)
class CostPoint:
    """What flagging every `score >= threshold` costs per item. If certified, at most."""

    threshold: float
    cost: float


@dataclass(frozen=True)
class RatePoint:
    """What flagging every `score >= threshold` gives.

    If certified, at least that recall and at most that rate.
    """

    threshold: float
    recall: float
    fpr: float


def _estimate(assessment: Assessment) -> Roc:
    """Return the estimated ROC curve, from a first threshold that flags nothing if there is such a number."""
    assert assessment.best is not None and assessment.best.ranking is not None
    (roc,) = assessment.best.ranking.rocs
    top = just_above(np.array([assessment.category.scores.max()]))
    if np.isinf(top).any():
        return roc
    return Roc(np.append(top, roc.scores), np.hstack([np.zeros((2, 1)), roc.masses]))


def least_cost(
    assessment: Assessment, cost: Statistic, alpha: float | None
) -> tuple[CostPoint, CostPoint | None]:
    """Return the cheapest threshold by the estimate, and by upper bounds that all hold but for `alpha`.

    An `alpha` of None certifies nothing.
    """
    roc, evidence = _estimate(assessment), assessment.at_any_threshold
    costs = cost.of(counts_by_threshold(roc.masses))
    best = CostPoint(float(roc.scores[costs.argmin()]), float(costs.min()))
    if alpha is None:
        return best, None
    if assessment.is_complete and not assessment.future:
        return best, best
    grid = np.append(roc.scores[0], threshold_grid(assessment.category))
    expected = costs[(-roc.scores).searchsorted(-grid, "right") - 1]
    cheapest = None
    for at in np.argsort(expected, kind="stable").tolist():
        if cheapest and expected[at] >= cheapest.cost:  # A bound lies above its estimate.
            break
        bound = evidence.bound_at(0, float(grid[at]), cost, alpha / len(grid), 1)
        if bound < (cheapest.cost if cheapest else cost.end(1)):
            cheapest = CostPoint(float(grid[at]), bound)
    return best, cheapest


def _searched(assessment: Assessment, asked: Requirement, alpha: float) -> tuple[float, float, float] | None:
    """Return the lowest threshold that passes as in a choice, with its bounds on the limit and on recall."""
    assert assessment.best is not None and isinstance(asked.statistic, Statistic)
    grid = Grid.of_thresholds(assessment.category)
    of_search = (1 - _FOR_RECALL) * alpha
    cuts = Cuts(assessment, assessment.best, grid, paired=False)
    paths = grid.threshold_paths([asked], [-1], labels_of(assessment))
    passed = certified(paths, lambda settings, share: cuts.gives("pass", asked, settings, share * of_search))
    if not passed or (evidence := cuts.evidence(lowest := min(passed))) is None:
        return None
    recall = evidence.bound(_RECALL, _FOR_RECALL * alpha / len(grid.thresholds), -1)
    # The search vouches for the limit, and not for a bound beyond it.
    return (grid.band(lowest)[1], asked.limit, recall) if recall > 0 else None


def most_recall_at_precision(assessment: Assessment, least: float, alpha: float) -> Point | None:
    """Return the threshold with most recall that has this precision, by bounds that miss but for `alpha`."""
    if (found := _searched(assessment, Requirement(HEADLINE["precision"], least), alpha)) is None:
        return None
    return Curve(*np.array(found)[:, None]).points(np.zeros(1, np.int64))[0]


def most_recall_at_fpr(
    assessment: Assessment, most_fpr: float, alpha: float | None
) -> tuple[RatePoint | None, RatePoint | None]:
    """Return the threshold of most recall within that rate, by the estimate and by two bounds.

    The bounds hold together but for `alpha`. An `alpha` of None certifies nothing.
    """
    roc = _estimate(assessment)
    counts = counts_by_threshold(roc.masses)
    recalls, rates = _RECALL.of(counts), FPR.of(counts)
    at = int((recalls * (lead_over(rates, most_fpr) <= 0)).argmax())
    point = RatePoint(float(roc.scores[at]), float(recalls[at]), float(rates[at]))
    best = point if point.recall > 0 and lead_over(point.fpr, most_fpr) <= 0 else None
    if alpha is None:
        return best, None
    if assessment.is_complete and not assessment.future:
        return best, best
    if (found := _searched(assessment, Requirement(FPR, most_fpr, -1), alpha)) is None:
        return best, None
    threshold, fpr, recall = found
    return best, RatePoint(threshold, recall, fpr)
