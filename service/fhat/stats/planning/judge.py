"""What a judge's grades are likely to say of the labels, going by the scores alone.

Each grade ℓ has a chance a(ℓ) among the positives and b(ℓ) among the negatives, and multiplies an item's odds
by a/b. Both are fitted by EM, as in Dawid and Skene (1979), with each cell's guessed share of positives as
the prior. So a judge that is random moves nothing, and one that is inverted is turned round.

The grades only move positives within a cell, whose share of them stays. So a judge that copies the model, and
gives a whole cell one grade, moves nothing either. All of this is heuristic: it affects cost and the value,
and never a bound's error rate.
"""

import numpy as np

from fhat.stats.data.ids import rounded
from fhat.stats.logistic import expit, logit
from fhat.stats.types import TINY, Floats, Ints

_CUTS = np.array([0.1, 0.5, 0.9])
"""The cuts between levels, as shares of the judge's range. They part yes from no, four grades from each
other, and a sure probability from a doubtful one."""
LEVELS = len(_CUTS) + 2
"""The number of levels. The last is for an item that was not judged."""
_ROUNDS = 50
"""The number of rounds of EM, and of the bisection."""
_LEAST_GAIN = 8.0
"""The least gain in log-likelihood that counts. A random judge gains as much one time in a thousand."""
_TRUST = 0.8
"""The power on the ratios, since a judge tends to err where the model does."""
_MOST_LOG_RATIO = 4.0
"""Beyond this, a ratio rests on a few items."""


def _range(judge: Floats) -> tuple[float, float]:
    """Return the judge's range: 0 to 1 for a probability or a yes, and otherwise that of the grades given."""
    given = judge[~np.isnan(judge)]
    least = float(given.min(initial=np.inf))
    most = float(given.max(initial=-np.inf))
    return (0.0, 1.0) if least >= 0 and most <= 1 else (least, most)


def least_yes(judge: Floats, threshold: float | None) -> float:
    """Return the least grade that means yes.

    That is the caller's `threshold`, or else one half of a probability, or the first grade over the middle.
    """
    least, most = _range(judge)
    if threshold is not None or (least, most) == (0, 1):
        return 0.5 if threshold is None else threshold
    return float(judge[judge > least / 2 + most / 2].min(initial=most))


def level_edges(judge: Floats) -> tuple[float, ...]:
    """Return the grades at which a new level starts."""
    least, most = _range(judge)
    return tuple(rounded(least + (most - least) * _CUTS).tolist())


def levels_of(judge: Floats, edges: tuple[float, ...]) -> Ints:
    """Return each row's level. Stored plans rest on this: never change it."""
    level = np.array(edges, np.float32).searchsorted(rounded(judge), "right")
    return np.where(np.isnan(judge), LEVELS - 1, level)


def log_ratios(sizes: Floats, shares: Floats) -> Floats:
    """Return log(a/b) for each level. `sizes` is shaped (cell, level); `shares` are the cells' positives."""
    judged = sizes[:, :-1]
    prior = np.array([1 - shares, shares])[:, :, None]
    common = (judged.sum(axis=0) + TINY) / (judged.sum() + TINY * judged.shape[1])
    belongs = np.broadcast_to(prior, (2, *judged.shape))
    for _ in range(_ROUNDS):
        found = (belongs * judged).sum(axis=1) + common  # One more item in each class keeps a ratio finite.
        chances = found / found.sum(axis=1, keepdims=True)
        joint = prior * chances[:, None, :]
        belongs = joint / np.maximum(joint.sum(axis=0), TINY)
    if (judged * np.log(np.maximum(joint.sum(axis=0), TINY) / common)).sum() < _LEAST_GAIN:
        return np.zeros(LEVELS)
    ratios = np.log(np.maximum(chances[1], TINY)) - np.log(np.maximum(chances[0], TINY))
    return np.append(_TRUST * np.clip(ratios, -_MOST_LOG_RATIO, _MOST_LOG_RATIO), 0)


def shifts(sizes: Floats, shares: Floats, ratios: Floats) -> Floats:
    """Return what each level adds to each cell's log odds, so that its judged items keep their positives."""
    judged = sizes[:, :-1]
    odds = logit(shares)[:, None] + ratios[:-1]
    low = np.full(len(shares), -ratios.max())
    high = np.full(len(shares), -ratios.min())
    for _ in range(_ROUNDS):
        tilt = (low + high) / 2
        is_over = (judged * (expit(odds + tilt[:, None]) - shares[:, None])).sum(axis=1) > 0
        low = np.where(is_over, low, tilt)
        high = np.where(is_over, tilt, high)
    return np.column_stack([ratios[:-1] + tilt[:, None], np.zeros(len(shares))])
