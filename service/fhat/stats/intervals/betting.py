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

import numpy as np

from fhat.stats.intervals.bets import Bets, Cells
from fhat.stats.metrics.counts import corners, counts_of, group_sizes
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.summary import Queue
from fhat.stats.types import TINY, Floats, Side, opposite

_BRANCHES = 32
"""The values of θ in one vectorised step, which costs hardly more than one value."""
_GRID = _BRANCHES**3
"""The values of θ that may be tried, which three rounds of `_BRANCHES` narrow down to one."""
_NUISANCE = 0.15
"""The share of α that bounds the baseline's own metric, in a paired test. It moves the bound little."""


class Betting:
    """The bounds on a batch's ratios, and on their differences from a baseline's, from one queue."""

    def __init__(self, queue: Queue) -> None:
        self._summary = summary = queue.after(queue.length)
        self.counts = summary.counts
        used = summary.size > 0
        stratum = np.flatnonzero(used) // summary.groups
        self._cells = Cells(
            summary.group[used], summary.size[used], queue.rates[stratum], queue.guesses[stratum]
        )
        self._kinds = 3 * (np.cumsum(used) - 1)[queue.kinds // 3] + queue.kinds % 3
        self._times = queue.times
        self._sizes = group_sizes(self.counts)
        negatives, positives = (summary.by_group(summary.seen[:, outcome]) for outcome in (0, 1))
        self._possible = corners(self._sizes, positives, self._sizes - negatives)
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
        """Return the bound on the metric of the model (0) or of the baseline (1)."""
        top, bottom = statistic.weights[2 * model : 2 * model + 2]
        return self._ratio_bound(top, bottom, statistic.metric.range, alpha, side)

    def _ratio_bound(
        self, top: Floats, bottom: Floats, within: tuple[float, float], alpha: float, side: Side
    ) -> float:
        """Return the last θ, from `side`, up to which the wealth has at some time rejected top/bottom."""
        if (unit := within[1]) != 1:  # The stakes are tuned to shares, and a cost may be of any size.
            return unit * self._ratio_bound(top / unit, bottom, (within[0] / unit, 1), alpha, side)
        possible = np.clip(top @ self._possible / np.maximum(bottom @ self._possible, TINY), *within)
        certain = float(possible.min() if side < 0 else possible.max())
        first, last = within[::-side]
        enough = -np.log(alpha)

        def theta(steps: Floats) -> Floats:
            return first + (last - first) * steps / _GRID

        def rejected_at(length: int) -> int:
            """Return how many steps of the grid the first `length` labels reject."""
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
        """Return the log wealth at these θ after `length` labels.

        It is cached, since a category's and its averages' bounds try the same coarse θ at each error rate.
        """
        key = (np.concatenate([top, bottom, thetas[[0, -1]]]).tobytes(), side, length)
        if key not in self._tried:
            self._tried[key] = self._log_wealth(self._bets(top, bottom, thetas, side), length)
        return self._tried[key]

    def _log_wealth(self, bets: Bets, length: int) -> Floats:
        """Return the log wealth for each θ, just before the label that follows the first `length`."""
        now = self._times[length]
        kinds = self._kinds[:length]
        size = 3 * len(self._cells.size)
        seen = np.bincount(kinds, minlength=size)
        ages = np.bincount(kinds, now - self._times[:length], size)
        return bets.log_wealth(now, seen.astype(np.float64), ages.astype(np.float64))

    def log_wealth_path(self, top: Floats, bottom: Floats, theta: float, side: Side) -> Floats:
        """Return the log wealth against top/bottom at `theta` or on its `side`, after 0, 1, ... labels."""
        return self._bets(top, bottom, np.array([theta]), side).log_wealth_path(self._kinds, self._times)

    def _bets(self, top: Floats, bottom: Floats, thetas: Floats, side: Side) -> Bets:
        cells, weights = self._cells, -side * (top - thetas[:, None] * bottom)
        expected = np.bincount(cells.group, cells.size * cells.guess, len(self._sizes)).astype(np.float64)
        scale = max(float(bottom @ counts_of(self._sizes, expected)), 1.0)
        return cells.bets(weights[:, 2 * cells.group], weights[:, 2 * cells.group + 1], scale)
