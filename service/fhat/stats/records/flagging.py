"""Whether a model has all but stopped flagging. Such a model makes few false positives for audits to find."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, gammainc

from fhat.stats.types import Bools, Floats

_ALL_BUT_STOPPED = 0.2
"""The share of its usual rate under which a model has all but stopped."""
_ORDINARY_DIP = 0.5
"""The share of its usual rate to which a sound model may fall, as at night or on a weekend."""
_BEYOND_CHANCE = 1e-4
"""The p-value that counts. It is strict, since every category is asked about every day."""


@dataclass(frozen=True)
class Lull:
    """The newest batches, in which hardly anything was flagged."""

    first: int
    """The position of the first of them."""
    usual_rate: float
    """The share of the earlier items that was flagged."""


def _from_each_on(counts: Floats) -> Floats:
    return np.cumsum(counts[::-1])[::-1]


def _is_low(flagged: Floats, expected: Floats, earlier: Floats) -> Bools:
    """Tell whether so few were flagged, of the number that `earlier` flags lead one to expect.

    Given the sum of two Poisson counts, either is binomial (Przyborowski and Wilenski, 1940). The test is
    against an ordinary dip.
    """
    chance = betainc(earlier, flagged + 1, earlier / (earlier + _ORDINARY_DIP * expected))
    return np.asarray((flagged <= _ALL_BUT_STOPPED * expected) & (chance < _BEYOND_CHANCE))


def lull(items: Floats, flagged: Floats) -> Lull | None:
    """Return the lull that the model is in now, if any. The counts are each batch's, from the oldest on."""
    later_items = _from_each_on(items)
    later_flagged = _from_each_on(flagged)
    earlier_items = later_items[0] - later_items
    earlier_flagged = later_flagged[0] - later_flagged
    starts = np.flatnonzero(earlier_flagged)
    rates = earlier_flagged[starts] / earlier_items[starts]
    is_low = _is_low(later_flagged[starts], rates * later_items[starts], earlier_flagged[starts])
    # The sharpest fall comes first, so that the lull is dated from the batch in which it began.
    falls = (_ALL_BUT_STOPPED * rates * later_items[starts] - later_flagged[starts])[is_low]
    for start in starts[is_low][np.argsort(-falls)].tolist():
        # A burst of flags lifts the mean but not the median. Where flags are rare, the median is 0.
        mean = earlier_flagged[start] / earlier_items[start]
        usual = min(mean, float(np.median(flagged[:start] / items[:start])) or mean)
        found = later_flagged[start:]
        expected = usual * later_items[start:]
        has_resumed = (found > 0) & (gammainc(found, _ALL_BUT_STOPPED * expected) < _BEYOND_CHANCE)
        if _is_low(found[:1], expected[:1], earlier_flagged[[start]]).all() and not has_resumed.any():
            return Lull(start, usual)
    return None
