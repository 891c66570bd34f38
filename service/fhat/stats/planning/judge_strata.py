"""The strata that a judge adds to a plan."""

import numpy as np

from fhat.stats.designs.planned import Layout
from fhat.stats.logistic import logit
from fhat.stats.planning import judge
from fhat.stats.types import Floats, Ints

_JUDGE_STEP = 2.0
"""The log odds between the strata that a judge makes. Their best rates then differ by up to a factor of e."""
_FEWEST_ITEMS = 10
"""The fewest items of a stratum that a judge makes, as of a band."""


def level_sizes(layout: Layout, level: Ints) -> Floats:
    """Return the items of each stratum at each of a judge's levels."""
    found = np.bincount(layout.stratum * judge.LEVELS + level, minlength=len(layout.sizes) * judge.LEVELS)
    return found.reshape(-1, judge.LEVELS).astype(np.float64)


def judge_moves(layout: Layout, level: Ints, shares: Floats) -> Ints:
    """Return the new stratum of each level of each stratum, as `Judged.moves`.

    Items on which the judge dissents leave their bands, and gather by their guessed share of positives.
    Crossing every band with every level would leave most strata without a label.
    """
    sizes = level_sizes(layout, level)
    shifts = judge.shifts(sizes, shares, judge.log_ratios(sizes, shares))
    own = np.arange(len(sizes))
    dissent = shifts - shifts[own, sizes.argmax(axis=1)][:, None]
    step = np.rint((logit(shares)[:, None] + shifts) / _JUDGE_STEP)
    keys = np.broadcast_arrays(layout.cut[:, None], layout.group[:, None], np.sign(dissent), step)
    leaves = (np.abs(dissent) > _JUDGE_STEP / 2) & (sizes > 0)
    gathered = np.unique(np.stack(keys, axis=-1)[leaves], axis=0, return_inverse=True)[1].ravel()
    is_ample = np.bincount(gathered, sizes[leaves])[gathered] >= _FEWEST_ITEMS
    moves = np.repeat(own[:, None], judge.LEVELS, axis=1)
    moves[leaves] = np.where(is_ample, len(own) + gathered, moves[leaves])
    return np.unique(moves.ravel(), return_inverse=True)[1]
