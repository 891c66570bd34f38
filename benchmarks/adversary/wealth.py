"""A queue's bound on a batch is sought on a coarse grid first. Does it step over a θ that is not rejected?"""

import numpy as np

from benchmarks.adversary.model import assessed
from fhat.stats.intervals.betting import Betting
from fhat.stats.metrics.counts import corners
from fhat.stats.metrics.table import HEADLINE


def shortfalls(design, rng, alpha, steps=100):
    """For one random population and queue, and for each metric and side: whether the wealth rises anywhere
    on the way to the bound, and the least share of 1/α that it reaches there.

    If that share is never under s, Ville's inequality keeps the miss rate under α/s.
    """
    rates = np.minimum(design.column("errors") * rng.lognormal(0, 1, len(design.block)), 0.9)
    request = design.outcome(rng, "batch", lambda labels: rng.binomial(labels, rates)).request
    length = rng.integers(1, len(request["labels"]["index"]) + 1)
    request["labels"] = {name: each[:length] for name, each in request["labels"].items()}
    table = assessed(request).table()
    evidence, summary = Betting(table.queue), table.summary
    sizes, negatives, positives = (summary.by_group(each) for each in (summary.size, *summary.seen.T[:2]))
    extremes = corners(sizes, positives, sizes - negatives)
    for statistic in HEADLINE.values():
        possible = statistic.of(extremes)
        ends = [evidence.bound(statistic, alpha, side) for side in (-1, 1)]
        for side, certain, bound in zip((-1, 1), (possible.min(), possible.max()), ends, strict=True):
            if abs(bound - certain) > 1e-3:
                thetas = np.linspace(certain, bound, steps)[1:]
                wealth = [evidence.log_wealth_path(*statistic.weights, each, side).max() for each in thetas]
                yield bool((np.diff(wealth) > 1e-9).any()), float(np.exp(min(min(wealth) + np.log(alpha), 0)))
