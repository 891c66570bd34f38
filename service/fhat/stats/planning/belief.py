"""What may be true of each stratum, going by the probabilities and by the labels so far.

It serves forecasts alone, and no bound rests on it. In each group the log odds of the unlabelled items are
off by one normal amount. Its variance is that of the log of a Poisson rate: the prior's precision grows by
1 for each error that the labels are expected to hold.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from fhat.stats.logistic import expit, logit
from fhat.stats.types import SKIP, Floats, Ints

_PRIOR_VARIANCE = 1.0
"""Without labels, a group's errors are within a factor of e of the guess two times in three."""
_MOST_VARIANCE = 2.0
"""Where a group should hold under one error, the variance of a count's log is no guide."""
TRUTHS = 240
"""The number of truths that are imagined. With a sample from each, a chance of four in five is known to about
two points."""
_STEPS = np.array([1 / TRUTHS, (5**0.5 - 1) / 2, 2**0.5, 3**0.5])
"""An even grid, and then three irrational numbers."""
_NORMALS = ndtri((np.arange(TRUTHS)[:, None] + 0.5) * _STEPS % 1)
"""Normal deviates, shaped (truth, group). Multiples of irrational steps (a Kronecker sequence) fill a cube
evenly."""


@dataclass(frozen=True)
class Belief:
    """What may be true of each stratum, in shares of its items."""

    centre: Floats
    """The positives, at the best guess."""
    truths: Floats
    """The positives, with a row for each of many equally likely truths."""
    skips: Floats
    """The items that a labeller would skip."""
    seen: Floats
    """The items that have been labelled, with a row for each outcome."""


def believe(
    sizes: Floats, group: Ints, expected: Floats, guesses: Floats, seen: Floats, evidence: Floats
) -> Belief:
    """Return what may be true of each stratum.

    `expected` is each stratum's positives by the best probabilities, and `seen` its labels by outcome.
    `guesses` are the shares to fall back on while `evidence`, the randomly drawn labels that those
    probabilities learnt from, is scant.
    """

    def by_group(per_stratum: Floats) -> Floats:
        return np.asarray(np.bincount(group, per_stratum)[group])

    unanswered = sizes - seen[:, :SKIP].sum(axis=1)
    learnt = np.clip((expected - seen[:, 1]) / np.maximum(unanswered, 1), 0, 1)
    telling = np.maximum(learnt * (1 - learnt), guesses * (1 - guesses))
    on_guess = 1 / (1 + _PRIOR_VARIANCE * by_group(evidence * telling))
    rates = on_guess * guesses + (1 - on_guess) * learnt

    per_item = rates * (1 - rates)
    errors = unanswered * per_item
    all_errors = np.maximum(by_group(errors), 1e-9)
    shared = 1 / (1 / _PRIOR_VARIANCE + by_group(evidence * per_item))
    # Labels in one stratum say little of another, so the doubt is no less than that of separate strata.
    separate = by_group(errors**2 / (1 / _PRIOR_VARIANCE + evidence * per_item)) / all_errors**2
    variance = np.minimum(np.maximum(shared, separate) + 1 / all_errors, _MOST_VARIANCE)
    drawn = expit(logit(rates) + np.sqrt(variance) * _NORMALS[:, group])

    skips = by_group(seen[:, SKIP]) / np.maximum(by_group(seen.sum(axis=1)), 1)
    centre, truths = ((seen[:, 1] + unanswered * shares) / sizes for shares in (rates, drawn))
    return Belief(centre, truths, skips, seen.T / sizes)
