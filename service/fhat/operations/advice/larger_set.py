"""How much larger a fully labelled set must be, where its units are clusters, weighted items or classes."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.data.batch import Category
from fhat.stats.intervals.evidence import Evidence, Look
from fhat.stats.intervals.units import COLUMNS, Units
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats, opposite

_GROWTHS = (1, 1.25, 1.5, 2, 3, 4, 6, 8, 12, 20, 30)
"""Those at which the bounds are tried. A model that needs more is too near its limit to be worth it."""
_SPARE = 1.5
"""The rates may turn out worse. With half as many units again, over four gates in five then pass."""
_DIGITS = 2
"""A forecast is good to no more."""


@dataclass(frozen=True)
class Size:
    """Of a test set. Those that do not apply to its design are None."""

    items: int
    clusters: int | None = None
    negatives: int | None = None
    positives: int | None = None


def clusters_in(category: Category) -> int | None:
    """None without any."""
    return int(np.count_nonzero(np.bincount(category.clusters.codes))) if category.clusters else None


def _grown(count: float, growth: float) -> int:
    """Rounded up."""
    step = 10 ** max(len(str(int(count * growth))) - _DIGITS, 0) if growth > 1 else 1
    return int(math.ceil(count * growth / step) * step)


def size_of(category: Category, growth: Sequence[float] = (1, 1)) -> Size:
    """With so many times its negatives and its positives. They may differ only in a set drawn by class."""
    plain, clusters = category.unweighted, clusters_in(category)
    if category.by_class and category.cluster_size == 1:
        negatives, positives = map(_grown, plain.tally(category.labels.value, 2).tolist(), growth)
        return Size(negatives + positives, None, negatives, positives)
    return Size(_grown(plain.items, growth[0]), clusters and _grown(clusters, growth[0]))


def _grown_units(units: Units, negatives: float, positives: float) -> Units:
    """Return so many times the units of each class, each as much lighter, so that the estimate stays."""

    def growth(vectors: Floats) -> Floats:
        return np.where(vectors[:, 1::COLUMNS].any(axis=1), positives, negatives)

    vectors, possible = (own / growth(own)[:, None] for own in (units.vectors, units.possible))
    return replace(units, vectors=vectors, copies=units.copies * growth(units.vectors), possible=possible)


def size_needed(assessment: Assessment, requirements: Sequence[Requirement], alpha: float) -> Size | None:
    """The smallest that is likely to pass at this error rate, if the rates stay as they are.

    None if there is no such size, or no forecast, as for a metric of the ranking.
    """
    category, tried = assessment.category, []
    for asked in requirements:
        own, statistic = assessment.within(asked.slice), asked.statistic
        if own.table(statistic.paired) is None or not isinstance(statistic, Statistic):
            return None
        tried.append((own.item_units(statistic.paired).looks, statistic, asked))

    def passes(growth: Sequence[float]) -> bool:
        for looks, statistic, asked in tried:
            evidence = Evidence.of(
                np.empty(0), True, *(Look(_grown_units(look.units, *growth)) for look in looks)
            )
            if asked.lead(evidence.bound(statistic, alpha, opposite(asked.sign))) < 0:
                return False
        return True

    is_apart = size_of(category).negatives is not None
    growths = itertools.product(_GROWTHS, repeat=2) if is_apart else zip(_GROWTHS, _GROWTHS, strict=True)
    if not tried or not passes([_GROWTHS[-1]] * 2):
        return None
    sizes = {
        growth: size_of(category, [each * _SPARE if each > 1 else 1 for each in growth])
        for growth in growths
        if max(growth) > 1
    }
    return sizes[next(filter(passes, sorted(sizes, key=lambda growth: sizes[growth].items)))]


def in_words(now: Size, needed: Size | None) -> str:
    """What to label."""
    if now.clusters and now.clusters < now.items:
        amount = f"{needed.clusters:,} clusters in all" if needed else "more clusters"
        return f"Label {amount}, not just {now.clusters:,}. More items of the same ones help little."
    if needed and needed.negatives and needed.positives and now.negatives and now.positives:
        more = {"negatives": needed.negatives - now.negatives, "positives": needed.positives - now.positives}
        amounts = " and ".join(f"{count:,} {name}" for name, count in more.items() if count)
        return f"Add {amounts}, drawn at random."
    return f"Label {f'{needed.items:,} items in all' if needed else 'more items'}, drawn as these were."
