"""Bounds for this batch from a queue: a list of items in random order, which may be read after every label.

A metric exceeds θ just when L = (numerator − θ·denominator)·counts is positive. Each item has an outcome that
lowers L by a cost c. Let e be 1 if it has that outcome and else 0, and B be L if no item had. Then L = B − Σ
c·e. An item's label comes at an exponential time, with its stratum's rate r. Given a guess m at e and a stake
κ,

    log W(t) = κ ∫ (B − Σ c·e of the items seen − Σ c·m of the others) dt + Σ seen log(1 − κ·c·(e − m)/r).

An unseen item comes at the rate r and multiplies the wealth W by 1 − κ·c·(e − m)/r, so E[dW] = κ·L·W·dt. W is
thus a supermartingale whenever L ≤ 0. By Ville's (1939) inequality its mean over several stakes ever reaches
1/α with probability at most α. This is a continuous-time form of the betting of Waudby-Smith and Ramdas
(2024). The guesses, the stakes and so the constants that set them affect only how soon W grows, never the
error rate.

Since that covers all times at once, a value θ of a metric is rejected for good once its wealth has reached
1/α. The bound is where rejection ends. It is sought on a fixed grid, coarse and then fine, which takes a θ to
be rejected if the next coarse one is. That step is not proved: the stakes change with θ, so the wealth is not
monotone in it. `benchmarks/adversary` measures what it costs.
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.metrics.counts import corners, counts_of, group_sizes
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.summary import Queue
from fhat.stats.types import TINY, Floats, Side, opposite

_STAKES = np.array([0.95, 0.75, 0.5, 0.3, 0.15, 0.06, 0.02])
"""As shares of the largest stake worth making."""
_PRIOR = np.array([0.2, 0.3, 0.22, 0.14, 0.08, 0.04, 0.02])
"""Each stake's share of the starting wealth."""
_MOST_AT_RISK = 0.96
"""The share of the wealth that one label may cost."""
_WIDEST_GAP = 0.4
"""No stake is tuned to a metric that is further than this from θ. Such a gap shows soon at any stake."""
_BRANCHES = 32
"""The values of θ in one vectorised step, which costs hardly more than one value."""
_GRID = _BRANCHES**3
"""The values of θ that may be tried, which three rounds of `_BRANCHES` narrow down to one."""
_NUISANCE = 0.15
"""The share of α that bounds the baseline's own metric, in a paired test. It moves the bound little."""
_NEGLIGIBLE = 0.02
"""So few items, as a share of the flagged, may be guessed harmful rather than hold the stake down."""
_MOST_STAKE = 1000
"""Keeps the stake finite where no item is at risk."""


@dataclass(frozen=True)
class _Bets:
    """The terms of the log wealth, for each θ and stake. A kind of label is `3 * cell + outcome`."""

    drift: Floats
    """κ·(B − Σ c·m), per unit of time."""
    jumps: Floats
    """log(1 − κ·c·(e − m)/r), for each kind of label."""
    gains: Floats
    """κ·c·(m − e), which each kind of label adds to the drift from then on."""


def _mixed(log_wealth: Floats) -> Floats:
    """The log of the mean wealth over the stakes, which are the last axis."""
    return np.asarray(np.logaddexp.reduce(log_wealth + np.log(_PRIOR), axis=-1))


class Betting:
    """The bounds on a batch's ratios, and on their differences from a baseline's, from one queue."""

    def __init__(self, queue: Queue) -> None:
        self._summary = summary = queue.after(queue.length)
        self.counts = summary.counts
        used = summary.size > 0
        stratum = np.flatnonzero(used) // summary.groups
        self._group, self._size = summary.group[used], summary.size[used]
        self._rate, self._guess = queue.rates[stratum], queue.guesses[stratum]
        self._kinds = 3 * (np.cumsum(used) - 1)[queue.kinds // 3] + queue.kinds % 3
        self._times = queue.times
        self._sizes = group_sizes(self.counts)
        negatives, positives = (summary.by_group(summary.seen[:, outcome]) for outcome in (0, 1))
        self._possible = corners(self._sizes, positives, self._sizes - negatives)
        self._negligible = max(2.0, _NEGLIGIBLE * float(self._sizes[1:].sum()))
        self._tried: dict[tuple[bytes, Side, int], Floats] = {}

    def bound(self, statistic: Statistic, alpha: float, side: Side) -> float | None:
        """Return a bound that holds at any stopping time, or None for a metric that is no single ratio."""
        if not statistic.is_ratio:
            return None
        if not statistic.paired:
            return self._metric_bound(statistic, 0, alpha, side)
        top, bottom, its_top, its_bottom = statistic.weights
        surplus = bottom - its_bottom
        if (surplus[0::2] != surplus[1::2]).any():  # It depends on the labels, so bound each model alone.
            own = self._metric_bound(statistic, 0, alpha / 2, side)
            return own - self._metric_bound(statistic, 1, alpha / 2, opposite(side))
        # With M the baseline's metric, the difference is (top − its top − M·surplus) / bottom. The surplus is
        # a known number, so one end of M's interval is the worse.
        known, baseline = float(surplus @ self._summary.fewest_positives), 0.0
        if known:
            baseline = self._metric_bound(statistic, 1, alpha * _NUISANCE, -1 if known * side > 0 else 1)
            alpha *= 1 - _NUISANCE
        return self._ratio_bound(top - its_top - baseline * surplus, bottom, statistic.range, alpha, side)

    def _metric_bound(self, statistic: Statistic, model: int, alpha: float, side: Side) -> float:
        """On the metric of the model (0) or of the baseline (1)."""
        top, bottom = statistic.weights[2 * model : 2 * model + 2]
        return self._ratio_bound(top, bottom, statistic.metric.range, alpha, side)

    def _ratio_bound(
        self, top: Floats, bottom: Floats, within: tuple[float, float], alpha: float, side: Side
    ) -> float:
        """The last θ, coming from `side`, up to which the wealth has at some time rejected top/bottom."""
        if (unit := within[1]) != 1:  # The stakes are tuned to shares, and a cost may be of any size.
            return unit * self._ratio_bound(top / unit, bottom, (within[0] / unit, 1), alpha, side)
        possible = np.clip(top @ self._possible / np.maximum(bottom @ self._possible, TINY), *within)
        certain = float(possible.min() if side < 0 else possible.max())
        first, last = within[::-side]
        enough = -np.log(alpha)

        def theta(steps: Floats) -> Floats:
            return first + (last - first) * steps / _GRID

        def rejected_at(length: int) -> int:
            """How many steps of the grid the first `length` labels reject."""
            reached, stride = 0, _GRID
            while (stride := stride // _BRANCHES) > 0:
                tried = theta(reached + stride * np.arange(1.0, _BRANCHES))
                wealth = self._log_wealth_at(top, bottom, tried, side, length)
                rejected = (wealth >= enough) | (side * tried >= side * certain)
                reached += stride * int(np.append(rejected, False).argmin())
            return reached

        # Try the time at which the next step came nearest to rejection, until no time rejects it.
        reached = rejected_at(len(self._kinds))
        while True:
            path = self.log_wealth_path(top, bottom, float(theta(np.array(reached + 1.0))), side)
            if path.max() < enough or (further := rejected_at(int(path.argmax()))) <= reached:
                return float(np.clip(theta(np.array(float(reached))), possible.min(), possible.max()))
            reached = further

    def _log_wealth_at(self, top: Floats, bottom: Floats, thetas: Floats, side: Side, length: int) -> Floats:
        """Kept, since a category's and its averages' bounds try the same coarse θ at each error rate."""
        key = (np.concatenate([top, bottom, thetas[[0, -1]]]).tobytes(), side, length)
        if key not in self._tried:
            self._tried[key] = self._log_wealth(self._bets(top, bottom, thetas, side), length)
        return self._tried[key]

    def _log_wealth(self, bets: _Bets, length: int) -> Floats:
        """For each θ, just before the label that follows the first `length`."""
        now, kinds, size = self._times[length], self._kinds[:length], 3 * len(self._size)
        seen, ages = np.bincount(kinds, minlength=size), np.bincount(kinds, now - self._times[:length], size)
        return _mixed(bets.drift * now + bets.jumps @ seen + bets.gains @ ages)

    def log_wealth_path(self, top: Floats, bottom: Floats, theta: float, side: Side) -> Floats:
        """The evidence against top/bottom lying at `theta` or on its `side`, after 0, 1, 2, ... labels."""
        bets = self._bets(top, bottom, np.array([theta]), side)
        jumps, gains = (each[0].T[self._kinds] for each in (bets.jumps, bets.gains))
        start = np.zeros((1, len(_STAKES)))
        drifts = bets.drift + np.vstack([start, gains]).cumsum(axis=0)
        steps = drifts * np.diff(self._times, prepend=0)[:, None] + np.vstack([start, jumps])
        return _mixed(steps.cumsum(axis=0))

    def _bets(self, top: Floats, bottom: Floats, thetas: Floats, side: Side) -> _Bets:
        weights = -side * (top - thetas[:, None] * bottom)
        negative, positive = weights[:, 2 * self._group], weights[:, 2 * self._group + 1]
        cost, harms = np.abs(positive - negative), positive < negative
        guess = np.where(harms, self._guess, 1 - self._guess)
        expected = np.bincount(self._group, self._size * self._guess, len(self._sizes)).astype(np.float64)
        scale = max(float(bottom @ counts_of(self._sizes, expected)), 1.0)
        stakes = self._largest_stake(cost, guess, scale)[:, None] * _STAKES
        staked = stakes[:, :, None] * cost[:, None, :]
        # Where a stake is too large for a cell's rate, its items are guessed harmful enough to stay solvent.
        guess = np.maximum(guess[:, None, :], 1 - _MOST_AT_RISK * self._rate / np.maximum(staked, TINY))
        harmful = np.stack([~harms, harms, np.ones_like(harms)], axis=-1)  # A skip always is.
        gains = staked[..., None] * (guess[..., None] - harmful[:, None])
        jumps = np.log1p(np.maximum(gains / self._rate[:, None], -_MOST_AT_RISK))
        drift = (
            stakes * (np.maximum(negative, positive) @ self._size)[:, None] - (staked * guess) @ self._size
        )
        return _Bets(drift, jumps.reshape(*stakes.shape, -1), gains.reshape(*stakes.shape, -1))

    def _largest_stake(self, cost: Floats, guess: Floats, scale: float) -> Floats:
        """What all but a few items allow, or what the widest gap calls for if that is less.

        An item allows κ = r / (c·(1 − m)), at which its error costs all the wealth. A gap g calls for Kelly's
        (1956) stake, about g over the variance per unit of time. No label affects either, so any choice is
        valid.
        """
        # A near-certain guess would invite reckless stakes.
        guess = np.minimum(guess, 1 - np.sqrt(1 - guess) / 2)
        exposure = cost * (1 - guess) / self._rate
        order = np.argsort(-exposure, axis=1, kind="stable")
        first = (np.cumsum(self._size[order], axis=1) > min(self._negligible, self._size.sum() / 4)).argmax(
            axis=1
        )
        rows = np.arange(len(cost))
        limit = exposure[rows, order[rows, first]]
        variance = (np.where(exposure <= limit[:, None], exposure, 0) * cost * guess) @ self._size
        return np.asarray(
            1 / np.maximum(np.maximum(limit, variance / (_WIDEST_GAP * scale)), 1 / _MOST_STAKE)
        )
