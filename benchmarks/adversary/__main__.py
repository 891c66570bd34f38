"""Prints each design's worst miss rate at each level, in percent, and the populations beyond chance."""

import numpy as np

from benchmarks.adversary.designs import ENUMERATED, SIMULATED
from benchmarks.adversary.label_shift import Shifted, race
from benchmarks.adversary.search import LEVELS, worst
from benchmarks.adversary.units import BY_CLUSTER, FUTURE
from benchmarks.adversary.wealth import shortfalls
from benchmarks.worlds import arguments, row

SCOPES = ("batch", "future")
HEADS = [f"{100 * each:g}%" for each in LEVELS]


def _report(name, scope, found):
    """`found` has a rate, its standard error and a population for each level."""
    row(
        name,
        scope,
        *(f"{100 * rate:.3g}" + f" ± {100 * error:.2g}" * (error > 0) for rate, error, _ in found),
    )
    for level, (rate, error, population) in zip(LEVELS, found, strict=True):
        if rate - 2 * error > level * (1 + 1e-9):
            print(f"    beyond chance at {100 * level:g}%: {population}")


def _search(designs, trials, only, scopes=SCOPES):
    row("Design", "Scope", *HEADS)
    for name, design in designs.items():
        for scope in scopes if any(word in name for word in only) else ():
            _report(
                name,
                scope,
                [(each.miss, each.error, each.describe()) for each in worst(design, scope, trials)],
            )


def enumerated(options):
    _search(ENUMERATED, None, options.only)


def simulated(options):
    _search(SIMULATED, options.trials, options.only)


def units(options):
    _search(FUTURE, options.trials, options.only, ["future"])
    _search(BY_CLUSTER, options.trials, options.only)


def label_shift(options):
    row("Claim", "Scope", *HEADS)
    claims = {
        "`adjust_prevalence`": Shifted.corrected_misses,
        "A pass on drifted scores": Shifted.false_passes,
    }
    for name, events in claims.items():
        for scope in SCOPES:
            _report(name, scope, list(race(events, scope, LEVELS, options.trials // 2)))


def wealth(options):
    row("Level", "Bounds", "Wealth not monotone", "Stepped over a θ", "Least wealth there, over 1/α")
    for level, head in zip(LEVELS, HEADS, strict=True):
        rng = np.random.default_rng(0)
        found = [
            each for _ in range(options.trials // 10) for each in shortfalls(SIMULATED["Queue"], rng, level)
        ]
        rises, shares = np.array(found).T
        row(head, len(found), int(rises.sum()), int((shares < 1 - 1e-9).sum()), float(shares.min()))


if __name__ == "__main__":
    arguments(
        __doc__, 600, {each.__name__: each for each in (enumerated, simulated, units, label_shift, wealth)}
    )
