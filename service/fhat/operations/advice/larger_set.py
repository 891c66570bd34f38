"""How much larger a fully labelled set must be, where its units are clusters, weighted items or classes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.data.category import Category
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.planning.belief import TRUTHS
from fhat.stats.planning.growth import GROWTHS, Mix
from fhat.stats.planning.power import POWER, verdicts_of
from fhat.stats.requirement import Requirement

_RUNS_BY_CLASS = TRUTHS // 8
"""Each pair of growths of the two classes is a set of its own, so there are fewer runs of each."""
_DIGITS = 2
"""A forecast is good to no more significant digits than this."""


@dataclass(frozen=True)
class Size:
    """The size of a test set. The counts that do not apply to its design are None."""

    items: int
    clusters: int | None = None
    negatives: int | None = None
    positives: int | None = None


def clusters_in(category: Category) -> int | None:
    """Return the number of the category's clusters, or None without any."""
    return int(np.count_nonzero(np.bincount(category.clusters.codes))) if category.clusters else None


def rounded(count: float) -> int:
    """Return a forecast count, rounded up to two digits."""
    step = 10 ** max(len(str(int(count))) - _DIGITS, 0)
    return int(math.ceil(count / step) * step)


def rounded_up(count: float, growth: float) -> int:
    """Return so many times the count, rounded up to two digits unless it stays the same."""
    return rounded(count * growth) if growth > 1 else math.ceil(count * growth)


def size_of(category: Category, growth: Sequence[float] = (1, 1)) -> Size:
    """Return the set's size with `growth` times its negatives and its positives.

    The two factors may differ only in a set that was drawn by class.
    """
    plain, clusters = category.unweighted, clusters_in(category)
    if category.by_class and category.cluster_size == 1:
        negatives, positives = map(rounded_up, plain.tally(category.labels.value, 2).tolist(), growth)
        return Size(negatives + positives, None, negatives, positives)
    return Size(rounded_up(plain.items, growth[0]), clusters and rounded_up(clusters, growth[0]))


def size_needed(
    assessment: Assessment, requirements: Sequence[Requirement], alphas: tuple[float, float]
) -> Size | None:
    """Return the smallest size that gives a verdict four times in five, at the error rates of its bounds.

    None if there is no such size, or no forecast, as for a metric of the ranking.
    """
    category = assessment.batch.with_band(assessment.category)
    is_apart = size_of(category).negatives is not None
    pairs = (
        list(itertools.product([1, *GROWTHS], repeat=2))[1:]
        if is_apart
        else zip(GROWTHS, GROWTHS, strict=True)
    )
    growths = np.array(sorted(pairs, key=lambda growth: size_of(category, growth).items))
    found = []
    for asked in requirements:
        part, statistic = assessment.within(asked.slice), asked.statistic
        if part.table(statistic.paired) is None or not isinstance(statistic, Statistic):
            return None
        for look in part.item_units(statistic.paired).looks:
            mix = Mix.of(look.units, asked, _RUNS_BY_CLASS if is_apart else TRUTHS)
            found.append(mix.grown(growths, alphas))
    # Of two sets by class, the larger may have fewer of the class that matters.
    enough = verdicts_of(found).any(axis=0).mean(axis=0) >= POWER if found else np.zeros(1, np.bool_)
    return size_of(category, growths[enough.argmax()].tolist()) if enough.any() else None


def in_words(now: Size, needed: Size | None) -> str:
    """Return the advice on what to label, to take a test set from its size to the one needed."""
    if now.clusters and now.clusters < now.items:
        amount = f"{needed.clusters:,} clusters in all" if needed else "more clusters"
        return f"Label {amount}, not just {now.clusters:,}. More items of the same ones help little."
    if needed and needed.negatives and needed.positives and now.negatives and now.positives:
        more = {"negatives": needed.negatives - now.negatives, "positives": needed.positives - now.positives}
        amounts = " and ".join(f"{count:,} {name}" for name, count in more.items() if count)
        return f"Add {amounts}, drawn at random."
    return f"Label {f'{needed.items:,} items in all' if needed else 'more items'}, drawn as these were."
