"""The stakes that `betting` places on each label, and the wealth that they bring."""

from dataclasses import dataclass

import numpy as np

from fhat.stats.types import TINY, Floats, Ints

_STAKES = np.array([0.95, 0.75, 0.5, 0.3, 0.15, 0.06, 0.02])
"""The stakes, as shares of the largest one worth making."""
_PRIOR = np.array([0.2, 0.3, 0.22, 0.14, 0.08, 0.04, 0.02])
"""Each stake's share of the starting wealth."""
_MOST_AT_RISK = 0.96
"""The share of the wealth that one label may cost."""
_WIDEST_GAP = 0.4
"""No stake is tuned to a metric that is further than this from θ. Such a gap shows soon at any stake."""
_NEGLIGIBLE = 0.02
"""So few items, as a share of the flagged, may be guessed harmful rather than hold the stake down."""
_MOST_STAKE = 1000
"""This limit keeps the stake finite where no item is at risk."""


def _mixed(log_wealth: Floats) -> Floats:
    """Return the log of the mean wealth over the stakes, which are the last axis."""
    return np.asarray(np.logaddexp.reduce(log_wealth + np.log(_PRIOR), axis=-1))


@dataclass(frozen=True)
class Bets:
    """The terms of the log wealth, for each θ and stake. A kind of label is `3 * cell + outcome`."""

    stakes: Floats
    drift: Floats
    """What the log wealth gains per unit of time before any label: κ·(B − Σ c·m)."""
    jumps: Floats
    """What each kind of label adds to the log wealth at once: log(1 − κ·c·(e − m)/r)."""
    gains: Floats
    """κ·c·(m − e), which each kind of label adds to the drift from then on."""

    def log_wealth(self, time: Floats | float, seen: Floats, ages: Floats) -> Floats:
        """Return the log wealth for each θ, given each kind's labels by that time and their summed ages."""
        by_labels = np.tensordot(seen, self.jumps, (-1, -1)) + np.tensordot(ages, self.gains, (-1, -1))
        return _mixed(time * self.drift + by_labels)

    def log_wealth_path(self, kinds: Ints, times: Floats) -> Floats:
        """Return the log wealth for the first θ, just before each of these labels and the next."""
        jumps, gains = (terms[0].T[kinds] for terms in (self.jumps, self.gains))
        start = np.zeros((1, len(_STAKES)))
        drifts = self.drift + np.vstack([start, gains]).cumsum(axis=0)
        steps = drifts * np.diff(times, prepend=0)[:, None] + np.vstack([start, jumps])
        return _mixed(steps.cumsum(axis=0))


@dataclass(frozen=True)
class Cells:
    """A queue's cells that have items."""

    group: Ints
    size: Floats
    rate: Floats
    guess: Floats
    """The share of positives, as guessed before any label."""

    def bets(self, negative: Floats, positive: Floats, scale: float) -> Bets:
        """Return the bets that L is above 0, given what each cell's items add to it at each θ.

        `scale` is about what L gains when the metric rises by 1.
        """
        cost = np.abs(positive - negative)
        harms = positive < negative
        guess = np.where(harms, self.guess, 1 - self.guess)
        stakes = self._largest_stake(cost, guess, scale)[:, None] * _STAKES
        staked = stakes[:, :, None] * cost[:, None, :]
        # Where a stake is too large for a cell's rate, its items are guessed harmful enough to stay solvent.
        guess = np.maximum(guess[:, None, :], 1 - _MOST_AT_RISK * self.rate / np.maximum(staked, TINY))
        harmful = np.stack([~harms, harms, np.ones_like(harms)], axis=-1)  # A skip always is.
        gains = staked[..., None] * (guess[..., None] - harmful[:, None])
        jumps = np.log1p(np.maximum(gains / self.rate[:, None], -_MOST_AT_RISK))
        drift = stakes * (np.maximum(negative, positive) @ self.size)[:, None] - (staked * guess) @ self.size
        return Bets(stakes, drift, jumps.reshape(*stakes.shape, -1), gains.reshape(*stakes.shape, -1))

    def _largest_stake(self, cost: Floats, guess: Floats, scale: float) -> Floats:
        """Return the stake that all but a few items allow, or what the widest gap calls for if that is less.

        An item allows κ = r / (c·(1 − m)), at which its error costs all the wealth. A gap g calls for Kelly's
        (1956) stake, about g over the variance per unit of time. No label affects either, so any choice is
        valid.
        """
        # A near-certain guess would invite reckless stakes.
        guess = np.minimum(guess, 1 - np.sqrt(1 - guess) / 2)
        exposure = cost * (1 - guess) / self.rate
        order = np.argsort(-exposure, axis=1, kind="stable")
        negligible = min(max(2.0, _NEGLIGIBLE * self.size[self.group > 0].sum()), self.size.sum() / 4)
        first = (np.cumsum(self.size[order], axis=1) > negligible).argmax(axis=1)
        rows = np.arange(len(cost))
        limit = exposure[rows, order[rows, first]]
        variance = (np.where(exposure <= limit[:, None], exposure, 0) * cost * guess) @ self.size
        return np.asarray(
            1 / np.maximum(np.maximum(limit, variance / (_WIDEST_GAP * scale)), 1 / _MOST_STAKE)
        )
