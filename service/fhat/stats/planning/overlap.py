"""Keeping the work list short when many categories draw from the same items.

Categories share the items that they draw from their wide, low strata, and not those near their own
thresholds. So the flatter their rates, the fewer items there are to read.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.planning.allocation import IDLE
from fhat.stats.types import Floats, Ints

_POWERS = np.linspace(1, 0, 21)
"""The powers that are tried, from no flattening to equal rates."""


def flattened(rates: Floats, power: float) -> Floats:
    """Return the rates brought nearer to each other, for a `power` under 1. Idle strata stay idle."""
    return np.where(rates > 10 * IDLE, rates**power, rates)


def _items_per_label(strata: Sequence[tuple[Ints, Floats]], power: float) -> float:
    """Return the mean of the highest rate that any category gives an item, taking them as independent."""
    relative, steps = [], []
    for sizes, rates in strata:
        order = np.argsort(rates)
        share = sizes[order] / sizes.sum()
        flatter = flattened(rates[order], power)
        relative.append(flatter / (share @ flatter))
        logs = np.log(np.cumsum(share))
        steps.append(np.concatenate([[np.inf], np.diff(logs)]))
    levels = np.concatenate(relative)
    drops = np.concatenate(steps)
    order = np.argsort(-levels, kind="stable")
    exceeded = 1 - np.exp(-np.cumsum(drops[order]))
    return float(exceeded @ -np.diff(levels[order], append=0))


def flattening(strata: Sequence[tuple[Ints, Floats]], most: float) -> float:
    """Return the power nearest 1 that keeps distinct items within about `most` times one category's labels.

    `strata` has each category's sizes and rates. Where no power does that, the rates stay as they are.
    """
    if len(strata) <= most:
        return 1.0
    return next((float(power) for power in _POWERS if _items_per_label(strata, power) <= most), 1.0)
