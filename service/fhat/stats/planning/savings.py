"""About how many labels a judge saved: two forecasts under one truth, of a design with it and one without."""

from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.sample import Crosstab
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.planning import allocation
from fhat.stats.planning.frame import Frame
from fhat.stats.planning.sums import reach
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats

_ALPHA = 0.05
"""The saving hardly depends on the level."""
_LEAD = 0.1
"""Both plans are taken to aim at a minimum this far under the value."""
_DIGITS = 2
"""The significant digits of a saving. A forecast is good to no more."""


def _distances(
    category: Category, prior: Floats | None, truth: Floats, future: bool, is_planned: bool
) -> tuple[Floats, Floats]:
    """Return rising numbers of labels, and how far F1's lower bound would lie from its value after each."""
    strata = allocation.stratify(category, prior, by_baseline=False)
    layout, f1 = strata.layout, HEADLINE["f1"]
    guessed = Frame(layout.sizes.astype(np.float64), layout.group, strata.cautious, _ALPHA, future, False)
    real = replace(guessed, chances=np.bincount(layout.stratum, truth) / layout.sizes)
    goal = Requirement(f1, max((real.value(f1) or 0.0) - _LEAD, _LEAD))
    rates = (
        allocation.rates_for_verdict(guessed, [goal], lambda _: None)
        if is_planned
        else np.ones(len(layout.sizes))
    )
    real, mean = real.condensed(rates)
    fractions = real.fractions(mean(rates), real.times(mean(rates), float(rates.min())))
    return fractions @ real.items, np.minimum.accumulate(reach(real, goal, fractions)[0])


def labels_saved(table: Crosstab, prior: Floats | None, truth: Floats, future: bool, is_planned: bool) -> int:
    """Return about how many labels the judge saved, in a plan or else in a simple random sample.

    The number is negative where the judge cost labels. `truth` is each item's probability, given the labels.
    """
    category = replace(table.category, slices={})
    labels = len(table.labels)
    distance = np.interp(labels, *_distances(category, prior, truth, future, is_planned))
    lengths, distances = _distances(replace(category, judge=None), prior, truth, future, is_planned)
    needed = float(np.interp(-distance, -distances, lengths))
    return int(round(needed - labels, _DIGITS - len(str(int(needed)))))
