"""The bet that ends an alarm: a bet against "the requirement is still unmet".

An item's margin m is what it adds to `Statistic.margin`, signed so that a batch meets the requirement just
when its margins sum to M ≥ 0. An audit drew each item with a known chance π. For a rate θ that the design
alone fixes, and that keeps every term positive, the audit's factor is

    e = ∏ (1 + θ·m/π), over the drawn items.

Its mean is at most exp(θ·M), and so at most 1 while the requirement is unmet:

- Where items are drawn independently, the mean is ∏ (1 + θ·m) over all the items, and 1 + x ≤ exp(x).
- Where n of a stratum's N items are drawn, the mean is at most (1 + θ·m̄·N/n)ⁿ ≤ exp(θ·N·m̄), by Maclaurin's
  inequality. Strata are drawn independently, and a simple random sample is one stratum.
- A finished queue is taken as independent draws, as in its estimate. That is not proved, only simulated.

A skip is taken as an error, which only lowers e. So are all the items of a cell that had too little chance of
a label: they give the factor exp(θ·Σm). Only right answers raise e, so missing labels never end an alarm.
"""

import numpy as np

from fhat.stats.records.audits import Audited
from fhat.stats.types import SKIP, Floats

STAKES = np.array([0.1, 0.54, 0.85])
"""The shares of the wealth that the weightiest error loses. The best is the share of the allowed errors that
the model does not make."""
PRIOR = np.array([0.05, 0.9, 0.05])
"""The wealth is this weighted mean over the stakes. It favours a model that makes half the allowed errors,
which a few labels a day can show within two weeks. A narrower lead takes large audits, and a wider one shows
at any stake."""
_HOPED_FOR = 0.5
"""The share of a flawless batch's margin that a repaired model is taken to have, in choosing θ."""


def _most_risk(risks: Floats, costs: Floats, room: float) -> float | None:
    """Return the largest −m/π to bet on, or None if no choice would let a repaired model gain.

    θ is a stake over this risk, and the cells of a higher risk are given up at their `costs`. So a few items
    with next to no chance are given up, since they would keep θ small for all the others.
    """
    choices = np.unique(risks[(risks > 0) & np.isfinite(risks)])
    gains = np.array([(_HOPED_FOR * room - costs[risks > choice].sum()) / choice for choice in choices])
    return float(choices[gains.argmax()]) if gains.max(initial=0) > 0 else None


def log_factors(audit: Audited, margins: Floats) -> Floats:
    """Return log e for each stake. `margins` has a row for each decision, and a column for each label."""
    by_cell = margins[[int(cell.flagged) for cell in audit.cells]]
    by_cell = np.column_stack([by_cell, by_cell.min(axis=1)])
    best, worst = by_cell.max(axis=1), by_cell[:, SKIP]
    sizes, chances = np.array([(cell.size, cell.chance) for cell in audit.cells]).T
    risks = np.divide(-worst, chances, np.full(len(sizes), np.inf), where=chances > 0)
    most_risk = _most_risk(risks, sizes * (best - worst), sizes @ best)
    if most_risk is None:
        return np.zeros(len(STAKES))
    rates = STAKES / most_risk
    found = rates * (sizes * worst)[risks > most_risk].sum()
    for at in np.flatnonzero(risks <= most_risk):
        cell = audit.cells[at]
        labels = np.array(cell.seen)
        if cell.others:
            # Only the sum of the weights 1/π is kept. The logarithm is concave, so its chord lies below it.
            labels = (labels + cell.others[: len(labels)]) * chances[at]
        found += np.log1p(np.outer(rates, by_cell[at] * audit.weight_of(cell) / chances[at])) @ labels
    return np.asarray(found / audit.together)
