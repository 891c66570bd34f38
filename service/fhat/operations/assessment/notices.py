"""What the caller should know of a category's estimates. None of this affects a verdict."""

import math
from collections.abc import Iterator

import numpy as np

from fhat.operations.assessment.calibrated import Calibrated
from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import just_above
from fhat.stats.estimators.finding import Finding
from fhat.stats.metrics.counts import TN
from fhat.stats.metrics.statistic import Compound, Metric
from fhat.stats.planning.judge import least_yes
from fhat.stats.types import Notice
from fhat.words import say

_TIMES_CHANCE = 10
"""By chance, 2/(n + 1) of the scores lie outside the range of n others. This is five times that."""
_MOST_OUTSIDE = 0.25
"""However few the labels, a larger share of the scores outside their range is worth saying."""
_FEW_UNITS, _SMALL_PART = 5, 0.02
"""No more units than the first, or than the second as a share, are "a few"."""


def of_calibrator(calibrator: Calibrator, category: Category, is_in_doubt: bool = False) -> Iterator[Notice]:
    """Yield the notices on using `calibrator` for these scores. A doubt may be why it is no reference."""
    if calibrator.basis == "scores":
        yield Notice.of("calibrator_biased.in_doubt" if is_in_doubt else "calibrator_biased")
    if calibrator.separated:
        yield Notice.of("calibrator_separated")
    first, last = calibrator.score_range
    low, high = category.ranked.below(np.append(first, just_above(np.array(last)))).tolist()
    outside = 1 - (high - low) / category.items
    if outside > min(_TIMES_CHANCE / (calibrator.labeled + 1), _MOST_OUTSIDE):
        yield Notice.of("scores_out_of_range", outside=outside, first=first, last=last)


def of_drift(calibrated: Calibrated) -> Iterator[Notice]:
    """Yield the notices on scores that have moved since the reference, and on any correction for that."""
    drift = calibrated.drift
    if drift and drift.drifted:
        ratio = drift.flagged_ratio
        flagged = say("newly_flagged") if ratio is None else say("more_flagged", ratio=ratio)
        is_ambiguous = calibrated.has_two_readings and not calibrated.is_adjusted
        key = "scores_drifted.two_readings" if is_ambiguous else "scores_drifted"
        yield Notice.of(key, distance=drift.distance, flagged=flagged)
    if calibrated.is_adjusted:
        yield Notice.of("prevalence_adjusted", odds=np.exp(calibrated.shift.tilt))


def of_units(category: Category, future: bool) -> Iterator[Notice]:
    """Yield a notice if a few clusters or items hold most of the weight."""
    if category.unit_size == 1 or not future or (category.by_class and category.cluster_size == 1):
        return
    is_clustered = category.clusters is not None and category.cluster_size > 1
    if category.clusters and is_clustered:
        sizes = category.tally(category.clusters.codes, 0)
        copies = np.sign(sizes)
    else:
        assert category.weights is not None
        sizes = category.weights.each
        copies = category.unweighted.weight(np.arange(len(category.scores)))
    order = np.argsort(sizes)[::-1]
    weight, units = (np.append(0, np.cumsum(column[order])) for column in (sizes * copies, copies))
    few = math.ceil(round(float(np.interp(weight[-1] / 2, weight, units)), 6))
    if few <= max(_FEW_UNITS, _SMALL_PART * copies.sum()):
        key = "few_units.clusters" if is_clustered else "few_units"
        yield Notice.of(key, few=few, count=copies.sum(), held="weight" if category.weights else "items")


def of_judge(category: Category) -> Iterator[Notice]:
    """Yield a notice on how the judge's grades were read, where that is in doubt."""
    if category.judge is None:
        return
    given = category.judge[~np.isnan(category.judge)]
    if not len(given):
        yield Notice.of("judge_grades.none")
        return
    least = given.min()
    most = given.max()
    cut = least_yes(category.judge, category.judge_threshold)
    is_assumed = category.judge_threshold is None and not 0 <= least <= most <= 1
    if is_assumed or not least < cut <= most:
        yield Notice.of("judge_grades", least=least, most=most, cut=cut)


def of_basis(best: Finding | None, category: Category) -> Iterator[Notice]:
    """Yield a notice if the best finding rests on the scores alone, or there is none."""
    if best is None and not category.has_scores:
        yield Notice.of("needs_labels")
    elif best is None:
        yield Notice.of("needs_calibration")
    elif best.basis == "scores":
        yield Notice.of("scores_unverified")


def one_against_rest(batch: Batch) -> Iterator[Notice]:
    """Yield notices on the averages of further metrics that count true negatives, which are plentiful."""
    ratios = [metric for metric in batch.metrics if isinstance(metric, Metric) and metric.denominator[TN]]
    ratios = [metric for metric in ratios if not (batch.top_class and metric.name == "accuracy")]
    if len(batch.categories) > 1 and (
        per_item := [metric.name for metric in ratios if all(metric.denominator)]
    ):
        yield Notice.of(
            "one_against_rest.per_item",
            metrics=", ".join(f"`{name}`" for name in per_item),
            count=len(batch.categories),
        )
    flattered = [metric.name for metric in ratios if not all(metric.denominator)]
    flattered += [metric.name for metric in batch.metrics if isinstance(metric, Compound)]
    if batch.top_class and flattered:
        yield Notice.of("one_against_rest", metrics=", ".join(f"`{name}`" for name in flattered))
