"""A change alarm with a stated rate of false alarms: the e-detector of Shin, Ramdas and Rinaldo (2023).

A fixed bound that is read every day raises false alarms, and a test since the first day is slow after a long
good run. So each audit is a bet against the requirement, whose factor e has a mean of at most 1 while it is
met. A little new wealth is put in before each:

    R ← (R + Δ)·e,

where Δ is the time since the last audit over the time that is promised between false alarms. Then R less the
sum of the Δ is a supermartingale, so R takes at least that time, on average, to reach 1. That is proved for a
model that meets the requirement on each audited batch's scores. Where their mix varies by chance too,
`benchmarks/trend.py` measures it.

Where up to k labels come from one cluster, each factor is taken to the power 1/k. By Hölder's inequality, the
mean of a cluster's product is then no more than it would be for independent labels.

An alarm ends only when the opposite bet, of `recovery.py`, shows that the requirement is met. Its factor f
has a mean of at most 1 while the requirement is unmet. A try begins with the wealth W = 1, and goes on by

    W ← (W + Y)·f,

where Y is the time since the last audit, in years. W less the sum of the Y is a supermartingale, so by
Ville's (1939) inequality a try of y years reaches 20, and ends the alarm wrongly, with a chance of at most
(1 + y)/20. The Y keep a long spell just under the limit from holding up a later repair for ever.

A new try begins whenever the labels make the case against the model stronger than it has been since the
alarm, or show a relapse, so that a repair need not first make up for the bad days. No rule that ends soon
after any repair can bound the chance over all tries. But a model near its limit gets few tries, and one far
from it has next to no chance in any. `benchmarks/trend.py` measures the total.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fhat.stats.metrics.statistic import Statistic
from fhat.stats.records import recovery
from fhat.stats.records.audits import Audited
from fhat.stats.requirement import Requirement
from fhat.stats.types import SKIP, Floats

_STAKES = np.array([0.008, 0.035, 0.11, 0.21, 0.33, 0.6])
"""The shares of the wealth that a right answer loses. The best is the share of the right answers that have
turned wrong, and one that is off by half is nearly as good."""
_PRIOR = np.array([0.05, 0.08, 0.17, 0.35, 0.27, 0.08])
"""R is this weighted mean over the stakes. It favours falls that a few labels a day can show within a week:
a smaller one takes large audits, and a collapse shows at any stake."""
_LEAST_EVIDENCE = math.log(20)
"""Audits that say next to nothing would in time bring R to 1 by the Δ alone. So some run of them must also
have multiplied a stake this much."""
_RECOVERED = 20
"""The wealth that ends an alarm. It gives a try the gate's usual 5% chance of a wrong pass."""
_STILL_BROKEN = 2
"""The position of the stake whose every new peak begins a new try. That of 0.11 keeps rising for a model
well under its limit, and soon falls for one near it."""
_RELAPSE = math.log(100)
"""A rise of that bet by this much begins a new try too, however far under its peak. A model at its limit
takes years to give one by chance."""
_AMPLE = 100
"""A logarithm of wealth that is far above any threshold, and far below overflow."""
_LEAST_ROOM = 1e-6
"""The least room for errors, as a share of one's cost. A minimum of 1 leaves none, and the stakes are shares
of that room."""


def _of_simple_sample(audit: Audited, margins: Floats) -> Floats:
    """Return log e for each stake, with each label a draw from a population of mean margin at least 0."""
    seen = np.array([cell.seen for cell in audit.cells])
    added = np.column_stack([margins, margins.max(axis=1)])  # A skip is taken as right.
    added = np.array([added[int(cell.flagged)] * audit.weight_of(cell) for cell in audit.cells])
    most = max(margins.max(), _LEAST_ROOM * np.ptp(margins))
    return np.asarray(np.log1p(-_STAKES[:, None] * added.ravel() / most) @ seen.ravel())


def _of_cells(audit: Audited, margins: Floats) -> Floats:
    """Return log e for each stake, for an audit that is no simple random sample.

    With K the margin of a batch without errors, the requirement is that the errors cost at most K in all.
    Given the n labels that bear on it and their cells, each multiplies the wealth by 1 − λ·K/n, and an error
    of the cost c that stands for w items adds λ·w·c to that. By Maclaurin's inequality the product's mean is
    at most 1. Labels of unequal chances are a Poisson process, in which an error gives 1 + λ·w·c. Only their
    sum of weights is kept, so the logarithm is taken on its chord.
    """
    costs = np.ptp(margins, axis=1)
    errors = margins.argmin(axis=1)
    room = sum(cell.size * margins[int(cell.flagged)].max() for cell in audit.cells)
    bearing = [cell for cell in audit.cells if costs[int(cell.flagged)] and cell.chance]
    equal = sum(sum(cell.seen) for cell in bearing if not cell.others)
    expected = sum(cell.size * (cell.chance or 0) for cell in bearing if cell.others)
    rate = _STAKES * (equal or expected) / max(room, _LEAST_ROOM * costs.max())
    found = equal * np.log1p(-_STAKES) if equal else -_STAKES * expected
    for cell in bearing:
        cost = costs[int(cell.flagged)]
        error = errors[int(cell.flagged)]
        drawn = sum(cell.seen)
        if cell.others and cell.chance:
            share = (cell.seen[error] + cell.others[error]) * cell.chance
            found += share * np.log1p(rate * cost / cell.chance)
        elif drawn:
            found += cell.seen[error] * np.log1p(rate * cost * cell.size / drawn / (1 - _STAKES))
    return np.asarray(found)


def _margins(requirement: Requirement) -> Floats:
    """Return what an item adds to the good side of the limit, by its decision and then its label."""
    assert isinstance(requirement.statistic, Statistic)
    return (requirement.sign * requirement.statistic.margin(requirement.limit)).reshape(2, SKIP)


def log_factors(audit: Audited, requirement: Requirement) -> Floats:
    """Return log e for each stake. The requirement must be on one ratio of the counts."""
    margins = _margins(requirement)
    if margins.min() >= 0:  # Any model meets it.
        return np.zeros(len(_STAKES))
    return (_of_simple_sample if audit.drawn == "random" else _of_cells)(audit, margins) / audit.together


def skips_as_errors(audit: Audited, requirement: Requirement) -> Audited:
    """Return the audit as it would be if every skipped item had the label that harms the requirement."""
    return audit.with_skips_as(_margins(requirement).argmin(axis=1).tolist())


@dataclass(frozen=True)
class Round:
    """The audits of one time, which are bet on together."""

    audits: Sequence[Audited]
    share: float
    """Δ: the time since the last round, as a share of the time that is promised between false alarms."""
    years: float
    """Y: the same time, in years."""


@dataclass(frozen=True)
class Episode:
    """An alarm, by the positions of the rounds that began it and that ended it."""

    first: int
    last: int | None


def _log(value: float) -> float:
    return math.log(value) if value else -math.inf


def _mean_wealth(prior: Floats, log_wealth: Floats) -> float:
    return float(prior @ np.exp(np.minimum(log_wealth, _AMPLE)))


def _raised_at(rounds: Sequence[Round], start: int, requirement: Requirement) -> int | None:
    """Return the position of the first round from `start` on that raises an alarm."""
    wealth = np.full(len(_STAKES), -np.inf)
    evidence = np.zeros(len(_STAKES))
    for at in range(start, len(rounds)):
        factor = sum(log_factors(audit, requirement) for audit in rounds[at].audits)
        wealth = np.logaddexp(wealth, _log(rounds[at].share)) + factor
        evidence = np.maximum(evidence, 0) + factor
        if evidence.max() >= _LEAST_EVIDENCE and _mean_wealth(_PRIOR, wealth) >= 1:
            return at
    return None


def _ended_at(rounds: Sequence[Round], start: int, requirement: Requirement) -> int | None:
    """Return the position of the first round from `start` on that ends an alarm."""
    margins = _margins(requirement)
    fresh = np.zeros(len(recovery.STAKES))
    wealth, under_peak = fresh, 0.0
    for at in range(start, len(rounds)):
        wealth = np.logaddexp(wealth, _log(rounds[at].years))
        for audit in rounds[at].audits:
            wealth += recovery.log_factors(audit, margins)
            under_peak -= log_factors(skips_as_errors(audit, requirement), requirement)[_STILL_BROKEN]
        under_peak = min(under_peak, _RELAPSE)
        if under_peak < 0:
            wealth, under_peak = fresh, 0.0
        elif _mean_wealth(recovery.PRIOR, wealth) >= _RECOVERED:
            return at
    return None


def last_episode(rounds: Sequence[Round], requirement: Requirement) -> Episode | None:
    """Return the requirement's newest alarm, if it has had any. The rounds are in order of time."""
    found, start = None, 0
    while (first := _raised_at(rounds, start, requirement)) is not None:
        found = Episode(first, _ended_at(rounds, first + 1, requirement))
        if found.last is None:
            break
        start = found.last + 1
    return found
