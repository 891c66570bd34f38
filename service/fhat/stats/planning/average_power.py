"""The chance that a plan gives a verdict on an average of its categories."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fhat.stats.intervals.checkpoints import checkpoints, shares
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import PREVALENCE, AnyStatistic, is_of_model
from fhat.stats.planning.frame import Frame, is_exactly_linear
from fhat.stats.planning.power import Runs
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.planning.runs import directions, sceptical
from fhat.stats.planning.sums import Sums, expected_sums, sums_of
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats, Ints, Pooling, Slice


def _weight(frame: Frame, statistic: AnyStatistic, over: Pooling) -> float:
    """Return a category's weight in an average. In a micro average of counts, it is its first denominator."""
    if over == "micro" and isinstance(statistic, Statistic):
        return float(frame.counts(statistic.paired) @ statistic.weights[1])
    return 1.0 if over == "macro" else float(frame.items @ frame.chances)


def _longest(analyses: Sequence[PowerAnalysis]) -> PowerAnalysis:
    return max(analyses, key=lambda analysis: analysis.frame.sizes.sum())


def _shares(analyses: Sequence[PowerAnalysis], lengths: Ints) -> Floats:
    """Return the share of the error rate at each length, as `checkpoints.common_checkpoints` gives it."""
    longest = _longest(analyses)
    if not longest.frame.anytime:
        return np.ones(len(lengths))
    items = round(longest.frame.sizes.sum())
    focus = min(analysis.focus or items for analysis in analyses)
    places = checkpoints(items, longest.favoured).searchsorted(lengths)
    return shares(items, focus, longest.favoured).take(places, mode="clip")


def _most_positives(analysis: PowerAnalysis, slice: Slice | None, lengths: Ints) -> Floats:
    """Return the upper bound on a category's positives that is expected at each length."""
    part = analysis.batches(slice)
    fractions = part.frame.fractions(part.rates, analysis.frame.times_after(analysis.rates, lengths))
    sums = expected_sums(part.frame, Requirement(PREVALENCE, 0.0, -1), fractions)
    return np.asarray(-sums.bound(part.frame.alpha * part.frame.share) * part.frame.items.sum())


def _with_a_value(
    analyses: Sequence[PowerAnalysis],
    requirement: Requirement,
    over: Pooling,
    lengths: Ints,
    lacking: Collection[int],
) -> tuple[list[PowerAnalysis], Floats | float]:
    """Return the categories that give an average its value, and the others' share of it at each length."""
    statistic, slice = requirement.statistic, requirement.slice
    present = [analysis for analysis in analyses if analysis.has(slice)]
    if over == "micro":
        return present, 0.0
    is_defined = np.array(
        [
            at not in lacking and analysis.frame_of(requirement).value(statistic) is not None
            for at, analysis in enumerate(analyses)
            if analysis.has(slice)
        ]
    )
    defined = list(compress(present, is_defined))
    if not defined:
        return present, 1.0
    if over == "macro":
        return defined, 1 - len(defined) / len(analyses if present[0].frame.future else present)
    known = sum(_weight(analysis.frame_of(requirement), statistic, over) for analysis in defined)
    unknown = sum(_most_positives(analysis, slice, lengths) for analysis in compress(present, ~is_defined))
    return defined, unknown / (max(known, 1.0) + unknown)


def _believed(frames: Sequence[Frame], statistic: AnyStatistic, over: Pooling, weights: Floats) -> float:
    """Return the average's believed value."""
    if over == "micro" and isinstance(statistic, Statistic):
        return statistic.value(np.sum([frame.counts(statistic.paired) for frame in frames], axis=0)) or 0.0
    return float(weights @ [frame.value(statistic) or 0.0 for frame in frames])


def run_of_average(
    analyses: Sequence[PowerAnalysis],
    requirement: Requirement,
    over: Pooling,
    lengths: Ints,
    measured: float | None,
    apart: bool,
    are_matched: bool,
    lacking: Collection[int],
) -> Runs:
    """Return the runs of a requirement on an average, read at these numbers of labels per category.

    `measured` is the average that labels have measured, if they have. With `apart`, each category errs on its
    own, as estimates from labels do. One model's scores err alike in all. Unless the categories' items
    `are_matched`, the gate takes them to err together. `lacking` has the places of those
    that labels show to have no value.
    """
    statistic = requirement.statistic
    analyses, undefined = _with_a_value(analyses, requirement, over, lengths, lacking)
    parts = [analysis.batches(requirement.slice, turn * apart) for turn, analysis in enumerate(analyses)]
    weights = np.array([max(_weight(part.frame, statistic, over), 1.0) for part in parts])
    weights = weights / weights.sum()
    # A ratio of sums is linear around the limit, and any other average around each category's own value.
    pivots = np.array([part.frame.value(statistic) or 0.0 for part in parts])
    if over == "micro" and is_exactly_linear(statistic):
        pivots[:] = requirement.limit
    above_mean = (pivots - weights @ pivots) * (over == "weighted")
    around = [
        replace(requirement, limit=pivot, above_mean=above)
        for pivot, above in zip(pivots.tolist(), above_mean.tolist(), strict=True)
    ]
    true = weights @ np.array([part.leads(pivoted) for part, pivoted in zip(parts, around, strict=True)])
    # Each category's belief leans on a cautious guess. That does not average out, while its labels' noise
    # does.
    if measured is None:
        own = [part.frame.linear(pivoted)[0] for part, pivoted in zip(parts, around, strict=True)]
        believed = _believed([part.frame for part in parts], statistic, over, weights)
        offset = requirement.lead(believed) - weights @ own
    else:
        offset = requirement.lead(measured) - true.mean()
    leads = sceptical(true + offset, requirement.span)
    towards, sums = directions(leads), []
    for seed, (analysis, part, pivoted) in enumerate(zip(analyses, parts, around, strict=True)):
        times, seen = analysis.sampled(part, lengths, seed)
        sums.append(sums_of(part.frame, pivoted, part.frame.fractions(part.rates, times), seen, towards))
    alphas = analyses[0].alphas(leads) * _shares(analyses, lengths)
    if are_matched:
        bounds = Sums.mean(sums, weights, errs_once=is_of_model(statistic.metric.name)).bound(alphas)
    else:
        bounds = np.tensordot(weights, [of_category.bound(alphas) for of_category in sums], 1)
    is_new = lengths > min(analysis.done for analysis in analyses)
    margins = bounds + towards * (leads - true)[:, None]
    # A category without a value counts as the worst for a pass, and as the best for a fail.
    worst, best = sorted(map(requirement.lead, statistic.range))
    margins = (1 - undefined) * margins + undefined * np.where(towards > 0, worst, -best)
    return Runs(leads / requirement.unit, is_new & (margins >= 0))


def lengths_of_average(analyses: Sequence[PowerAnalysis], most: int) -> Ints:
    """Return the labels per category, up to `most`, at which an average is read."""
    longest = _longest(analyses)
    return replace(longest, frame=replace(longest.frame, lacks_a_bet=True)).lengths(most)
