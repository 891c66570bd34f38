"""What the caller should know of a category's estimates. None of this affects a verdict."""

import math
from collections.abc import Iterator

import numpy as np

from fhat.operations.assessment.calibrated import Calibrated
from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.data.batch import Batch, Category
from fhat.stats.data.ranks import just_above
from fhat.stats.estimators.finding import Finding
from fhat.stats.metrics.counts import TN
from fhat.stats.metrics.statistic import Compound, Metric
from fhat.stats.planning.judge import least_yes
from fhat.stats.types import Notice

_TIMES_CHANCE = 10
"""By chance, 2/(n + 1) of the scores lie outside the range of n others. This is five times that."""
_MOST_OUTSIDE = 0.25
"""However few the labels, more than this is worth saying."""
_FEWEST_OF_EACH, _BEYOND_CHANCE = 5, 3.0
"""With so many labels of each class, chance gives this many standard errors under once in fifty times."""
_FEW_UNITS, _SMALL_PART = 5, 0.02
"""No more units than the first, or than the second as a share, are "a few"."""


def of_calibrator(calibrator: Calibrator, category: Category) -> Iterator[Notice]:
    """On using `calibrator` for this category's scores."""
    if calibrator.basis == "scores":
        message = (
            "The calibrator learnt from a training set or from selected labels. Such labels miss whole "
            "clusters of positives, so its basis is `scores`. A random sample of labels gives basis "
            "`reference`."
        )
        yield Notice("calibrator_biased", message)
    if calibrator.separated:
        message = (
            "The calibrator's labels were perfectly separated by the scores, so it may be far too sure of "
            "itself."
        )
        yield Notice("calibrator_separated", message)
    first, last = calibrator.score_range
    low, high = category.ranked.below(np.append(first, just_above(np.array(last)))).tolist()
    outside = 1 - (high - low) / category.items
    if outside > min(_TIMES_CHANCE / (calibrator.labeled + 1), _MOST_OUTSIDE):
        message = (
            f"{outside:.1%} of the scores lie outside the range that the calibrator learnt from, "
            f"{first:.4g} to {last:.4g}. Their probabilities are extrapolated: label some of them."
        )
        yield Notice("scores_out_of_range", message)


def of_direction(category: Category) -> Iterator[Notice]:
    """Yield a notice if the labelled positives score lower than the negatives, by Welch's (1947) test."""
    scores, labels = category.scores[category.labels.index], category.labels.value
    negatives, positives = (scores[labels == label].astype(np.float64) for label in (0, 1))
    if not category.has_scores or min(len(negatives), len(positives)) < _FEWEST_OF_EACH:
        return
    scale = max(np.abs(negatives).max(), np.abs(positives).max(), 1.0)  # So that no square overflows.
    negatives, positives = negatives / scale, positives / scale
    if (lead := negatives.mean() - positives.mean()) <= 0:
        return
    if lead > _BEYOND_CHANCE * np.sqrt(negatives.var() / len(negatives) + positives.var() / len(positives)):
        turned = "1 − score" if category.scale == "probability" else "their negatives"
        message = (
            "The positives score lower than the negatives, so the scores may point the other way. A higher "
            f"score must mean a positive: send {turned}, or check which label is the `positive` one."
        )
        yield Notice("scores_reversed", message)


def of_drift(calibrated: Calibrated) -> Iterator[Notice]:
    """On scores that have moved since the reference."""
    drift = calibrated.drift
    if drift and drift.drifted:
        ratio = drift.flagged_ratio
        flagged = (
            "items are flagged where none were"
            if ratio is None
            else f"{ratio:.2f} times the share is flagged"
        )
        message = (
            f"The scores no longer look like the reference's: the distributions are {drift.distance:.2f} "
            f"apart, and {flagged}. `calibrated` holds only if a score still means the same. Check that with "
            "fresh labels."
        )
        if calibrated.has_two_readings and not calibrated.is_adjusted:
            message += (
                " Another share of positives would explain the move too, as when the reference was "
                "balanced. So it decides a gate only where both readings agree."
            )
        yield Notice("scores_drifted", message)
    if calibrated.is_adjusted:
        message = (
            f"The odds of a positive are taken as {np.exp(calibrated.shift.tilt):.2f} times the reference's. "
            "That holds only if each class's scores look as they did, and just the share of positives has "
            "changed."
        )
        yield Notice("prevalence_adjusted", message)


def of_units(category: Category, future: bool) -> Iterator[Notice]:
    """Where a few clusters or items hold most of the weight."""
    if category.unit_size == 1 or not future or (category.by_class and category.cluster_size == 1):
        return
    is_clustered = category.clusters is not None and category.cluster_size > 1
    if category.clusters and is_clustered:
        sizes = category.tally(category.clusters.codes, 0)
        copies = np.sign(sizes)
    else:
        assert category.weights is not None
        sizes, copies = category.weights.each, category.unweighted.weight(np.arange(len(category.scores)))
    order = np.argsort(sizes)[::-1]
    weight, units = (np.append(0, np.cumsum(each[order])) for each in (sizes * copies, copies))
    few = math.ceil(round(float(np.interp(weight[-1] / 2, weight, units)), 6))
    if few <= max(_FEW_UNITS, _SMALL_PART * copies.sum()):
        message = (
            f"{few:,} of the {copies.sum():,.0f} {'clusters' if is_clustered else 'items'} "
            f"hold{'s' * (few == 1)} half of the {'weight' if category.weights else 'items'}. The bounds "
            "assume that no unseen one is larger than the largest here, which so few cannot show."
        )
        if is_clustered:
            message += " To allow for larger ones, send `max_cluster_items`."
        yield Notice("few_units", message)


def of_judge(category: Category) -> Iterator[Notice]:
    """On how its grades were read, where that is in doubt."""
    if category.judge is None:
        return
    given = category.judge[~np.isnan(category.judge)]
    if not len(given):
        yield Notice("judge_grades", "The judge has given no answer on any item.")
        return
    least, most, cut = given.min(), given.max(), least_yes(category.judge, category.judge_threshold)
    is_assumed = category.judge_threshold is None and not 0 <= least <= most <= 1
    if is_assumed or not least < cut <= most:
        message = (
            f"The judge's answers run from {least:g} to {most:g}, and those from {cut:g} up are taken as its "
            "yes. `judge_threshold` sets that. A code for a failed call is no grade: leave it empty."
        )
        yield Notice("judge_grades", message)


def of_basis(best: Finding | None, category: Category) -> Iterator[Notice]:
    """Where the best finding rests on little, or there is none."""
    if best is None and not category.has_scores:
        message = "Decisions alone say nothing of how good they are. Send random labels, or a `reference`."
        yield Notice("needs_labels", message)
    elif best is None:
        message = (
            "Margins are not probabilities, so nothing can be estimated yet. Send a `reference`, a "
            "`calibrator` or random labels."
        )
        yield Notice("needs_calibration", message)
    elif best.basis == "scores":
        message = (
            "This rests on the scores being calibrated, which nothing here shows. Positives that "
            "score near 0 are invisible to it. Check it with labels from /v1/plan."
        )
        yield Notice("scores_unverified", message)


def one_against_rest(batch: Batch) -> Iterator[Notice]:
    """On the averages of further metrics that count true negatives, of which many categories have many."""
    ratios = [each for each in batch.metrics if isinstance(each, Metric) and each.denominator[TN]]
    ratios = [each for each in ratios if not (batch.top_class and each.name == "accuracy")]
    if len(batch.categories) > 1 and (per_item := [each.name for each in ratios if all(each.denominator)]):
        message = (
            f"The averages of {', '.join(f'`{name}`' for name in per_item)} are per item and category. Where "
            f"all categories have the same items, the sum per item is {len(batch.categories)} times as much."
        )
        yield Notice("one_against_rest", message)
    flattered = [each.name for each in ratios if not all(each.denominator)]
    flattered += [each.name for each in batch.metrics if isinstance(each, Compound)]
    if batch.top_class and flattered:
        message = (
            f"The averages of {', '.join(f'`{name}`' for name in flattered)} are of each class against the "
            "rest, where most decisions are an easy no. With many classes, a poor model does well on them."
        )
        yield Notice("one_against_rest", message)
