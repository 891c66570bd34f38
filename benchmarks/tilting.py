"""Tilted bounds against plain draws: `python -m benchmarks.tilting`.

For random samples of cells, it counts how many plain draws lie beyond each tilted bound, as a share of the
error rate. Both kinds of draws aim at 0.6 to 0.8. The last columns show how far plain draws scatter.
"""

import argparse

import numpy as np
from scipy.stats import gamma

from benchmarks.worlds import row
from fhat.stats.intervals.evidence import draws_needed, rank_of_bound
from fhat.stats.intervals.imaginary_label import label_masses
from fhat.stats.intervals.method_by_design import from_labels
from fhat.stats.metrics.table import metric_named, statistic_of
from fhat.stats.summary import Summary

METRICS = ("precision", "recall", "f1", "accuracy", "fpr", "mcc")
LEVELS = (0.003, 0.001, 0.00025)
_AT_ONCE = 10_000


def sample(rng):
    """The evidence of up to eight strata, from tiny to large, and whether a baseline cuts them too."""
    groups, strata = rng.choice([2, 2, 2, 4]), rng.integers(1, 9)
    size = np.rint(10 ** rng.uniform(1, rng.uniform(2, 5), groups * strata))
    labels = np.minimum(np.rint(10 ** rng.uniform(0.3, rng.uniform(1, 2.7), len(size))), size).astype(int)
    errors = rng.choice([0, 0.01, 0.1, 0.3], len(size)) * rng.choice([0.1, 1, 1])
    rates = np.where(np.arange(len(size)) % 2, 1 - errors, errors)
    skips = rng.choice([0, 0, 0, 0.05])
    seen = rng.multinomial(
        labels, np.array([(1 - rates) * (1 - skips), rates * (1 - skips), 0 * rates + skips]).T
    )
    chances = labels.reshape(strata, -1).sum(axis=1) / size.reshape(strata, -1).sum(axis=1)
    summary = Summary.of("quota", range(strata), size, seen.astype(float), chances)
    return from_labels(summary, future=bool(rng.integers(2))), groups == 4


def tails(evidence, paired, rng, draws):
    """For each level, side and two metrics: the share of the level that lies beyond the bound.

    The share is NaN where the tilts gave no bound.
    """
    statistics = [statistic_of(metric_named(each), paired) for each in rng.choice(METRICS, 2, replace=False)]
    cases = [(each, side) for each in statistics for side in (-1, 1)]
    bound = evidence.far_bounds()
    bounds = np.array([[bound(each, level, side) for level in LEVELS] for each, side in cases], float)
    beyond, masses = np.zeros(bounds.shape), label_masses(draws)
    for part in masses.reshape(-1, _AT_ONCE):
        plain = evidence._simulate(rng, part)
        for at, (each, side) in enumerate(cases):
            beyond[at] += (side * (plain.of(each, side) - bounds[at, :, None]) > 1e-12).sum(axis=1)
    return np.where(np.isnan(bounds), np.nan, beyond / draws / LEVELS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--draws", type=int, default=10**6)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rngs = np.random.default_rng(options.seed).spawn(options.samples)
    found = np.concatenate([tails(*sample(rng), rng, options.draws) for rng in rngs])
    row("Error rate", "Bounds by tilts", "Mean share beyond", "99th percentile", "Most", "Plain mean", "99th")
    for level, shares in zip(LEVELS, found.T, strict=True):
        known = shares[~np.isnan(shares)]
        size = draws_needed(level)
        plain = gamma(rank_of_bound(size, level), scale=1 / (size * level))  # An order statistic's tail.
        tilted = known.mean(), np.quantile(known, 0.99), known.max()
        row(str(level), len(known) / len(shares), *tilted, plain.mean(), plain.ppf(0.99))


if __name__ == "__main__":
    main()
