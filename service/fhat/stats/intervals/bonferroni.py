"""Bounds without simulation, for error rates too small to simulate and for categories of unknown dependence.

Each group's positives are bounded at a share of the error rate. By Bonferroni's inequality all those bounds
hold together, so the counts lie in a box, and the statistic lies between its extremes there. That step is
proved, whatever the dependence. It costs width.
"""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fhat.stats.intervals.exact import clopper_pearson, future_bound
from fhat.stats.metrics.counts import counts_of, group_sizes
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.progress import check_in
from fhat.stats.types import Side

if TYPE_CHECKING:
    from fhat.stats.intervals.evidence import Evidence


def box_bound(parts: Sequence["Evidence"], statistic: Statistic, alpha: float, side: Side) -> float:
    """A bound on the statistic of the parts' summed counts."""
    check_in()
    future, directions = any(part.future for part in parts), statistic.directions(side)
    if future and not statistic.is_ratio:
        return _by_ratios(parts, statistic, alpha, side)
    needed = {(group, way) for group, ways in enumerate(directions) for way in ways}
    if future:  # The step from the batch to the future takes half, and needs the least denominator too.
        alpha /= 2
        needed |= {(group, statistic.shrinks_denominator(group)) for group in statistic.groups}
    share = alpha / len(parts) / len(needed)
    positives = {
        (group, way): sum(part.positives(group, share, way) for part in parts) for group, way in needed
    }
    ends = [[positives[group, way] for way in ways] or [0.0] for group, ways in enumerate(directions)]
    sizes = np.sum([group_sizes(part.counts) for part in parts], axis=0)
    corners = counts_of(sizes[:, None], np.array(list(itertools.product(*ends))).T)
    bound = float(statistic.furthest((statistic.weights @ corners).T[:, None, :, None], side)[0])
    if not future:
        return bound
    least = [positives.get((group, statistic.shrinks_denominator(group)), 0.0) for group in range(len(sizes))]
    # Categories may share their items: at worst they are copies of each other.
    copies = len(parts) * max(part.unit_size for part in parts)
    return future_bound(statistic, bound, counts_of(sizes, np.array(least)) / copies, alpha, side)


def _by_ratios(parts: Sequence["Evidence"], statistic: Statistic, alpha: float, side: Side) -> float:
    """The step to the future needs a ratio, so a compound's ratios share the error rate.

    A difference of compounds gets no bound.
    """
    if statistic.paired:
        return statistic.end(side)
    ratios = statistic.metric.parts
    bounds = [box_bound(parts, Statistic(each), alpha / len(ratios), side) for each in ratios]
    return float(statistic.metric.combine(np.array(bounds)))


def positives_bound(evidence: "Evidence", alpha: float, side: Side) -> float:
    """A bound on the positives among as many items as the batch has."""
    sizes = group_sizes(evidence.counts)
    items, alpha = float(sizes.sum()), alpha / (1 + evidence.future)
    found = sum(evidence.positives(group, alpha / len(sizes), side) for group in range(len(sizes)))
    if not evidence.future:
        return found
    return items * clopper_pearson(
        found / evidence.unit_size, (items - found) / evidence.unit_size, alpha, side
    )
