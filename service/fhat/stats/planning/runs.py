"""Imagined runs of a plan: each has a plausible truth, and a sample of it that grows.

The draws have a fixed seed, so the same question gets the same forecast. No bound rests on them.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fhat.stats.intervals.bets import Cells
from fhat.stats.planning.belief import TRUTHS, Belief
from fhat.stats.planning.frame import Frame
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Floats

FEWEST_RUNS = TRUTHS // 8
"""So few runs give a chance to within about seven points, and a number of labels to within a third."""
_MOST_RUNS = 1200
"""The most runs of all of a request's requirements, unless that leaves each too few. So many take a tenth of
a second."""
_TYPICAL_LEAD = 0.2
"""The standard deviation of a lead before any evidence: people set minimums near what their models reach."""
_ROUNDING = 1e-7
"""A value on the minimum passes, whatever rounding has done to its lead."""


def runs_for(requirements: int) -> int:
    """Return the runs for each of so many requirements in one request."""
    choices = (TRUTHS, TRUTHS // 2, TRUTHS // 4)
    return next((runs for runs in choices if runs * requirements <= _MOST_RUNS), FEWEST_RUNS)


def sceptical(leads: Floats, span: float) -> Floats:
    """Return the leads after a normal prior around 0, which counts for more the less they are known.

    With a prior variance τ², their mean and their variance v both shrink by the weight τ² / (τ² + v).
    """
    prior = (_TYPICAL_LEAD * span) ** 2
    weight = prior / (prior + leads.var())
    return np.asarray(weight * leads.mean() + np.sqrt(weight) * (leads - leads.mean()) + _ROUNDING)


def directions(leads: Floats) -> Floats:
    """Return a column with 1 for each run whose right verdict is a pass, and −1 for the others."""
    return np.where(leads >= 0, 1.0, -1.0)[:, None]


@dataclass(frozen=True)
class Batches:
    """The items that a requirement is about, as they may truly be. Like strata are merged."""

    frame: Frame
    rates: Floats
    belief: Belief

    @cached_property
    def items(self) -> Floats:
        """Each stratum's items, shaped (outcome, run, stratum)."""
        truths, skips = self.belief.truths, self.belief.skips
        shares = np.array([(1 - truths) * (1 - skips), truths * (1 - skips), skips + 0 * truths])
        return np.asarray(self.frame.items * shares)

    def leads(self, requirement: Requirement) -> Floats:
        """Return each run's true lead."""
        believed, negative, positive = self.frame.linear(requirement)
        surplus = (self.belief.truths - self.frame.chances) * self.frame.items
        return np.asarray(believed + surplus @ (positive - negative))

    def drawn(self, times: Floats, start: float, seed: int) -> Floats:
        """Return the labels, shaped (outcome, run, time, stratum). Those by the time `start` are known."""
        rng = np.random.default_rng(seed)
        known = (start > 0) * self.frame.items * self.belief.seen[:, None]
        left = np.maximum(self.items - known, 0)
        whole = np.ceil(left).astype(np.int64)
        fractions = self.frame.fractions(self.rates, np.append(start, np.maximum(times, start)))
        further = (fractions - fractions[0]) / np.maximum(1 - fractions[0], TINY)
        # A last column takes the items that are never drawn.
        steps = np.diff(np.minimum(further, 1 - TINY), axis=0, append=1).T.clip(0)
        drawn = rng.multinomial(whole, steps)[..., :-1].cumsum(axis=-1)
        # Each stratum keeps its exact truth, which whole numbers would blur.
        worth = np.divide(left, whole, np.zeros(left.shape), where=whole > 0)
        # An average is read at its shortest queue, where a longer one had only a share of its labels.
        so_far = np.minimum(self.frame.fractions(self.rates, times) / np.maximum(fractions[0], TINY), 1)
        return np.asarray(known[:, :, None] * so_far + worth[:, :, None] * drawn.swapaxes(-1, -2), order="C")

    def log_wealth(self, requirement: Requirement, times: Floats, seen: Floats, leads: Floats) -> Floats:
        """Return the log wealth of the bets on each run's right verdict, shaped (run, time)."""
        frame = self.frame
        _, negative, positive = self.frame.linear(requirement)
        guesses = frame.chances if frame.guesses is None else frame.guesses
        scale = 1 / (float(np.abs(positive - negative).max()) or 1.0)
        cells = Cells(frame.group, frame.items, self.rates, guesses)
        bets = cells.bets(np.outer([scale, -scale], negative), np.outer([scale, -scale], positive), scale)
        # What the lead has beyond the items' sum counts as part of B.
        beyond = leads - (negative + self.belief.truths * (positive - negative)) @ frame.items
        drift = bets.drift + np.multiply.outer(beyond, scale * bets.stakes * [[1], [-1]])
        # A label that has come by the time t, with the chance f at the rate r, is t/f − 1/r old on average.
        ages = times[:, None] / frame.fractions(self.rates, times) - 1 / self.rates
        by_kind = np.moveaxis(np.array([seen, seen * ages]), 1, -1).reshape(2, len(leads), len(times), -1)
        wealth = replace(bets, drift=drift[:, None]).log_wealth(times[:, None, None], *by_kind)
        return np.where(directions(leads) > 0, wealth[..., 0], wealth[..., 1])
