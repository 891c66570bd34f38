"""Bounds from tilted draws, against exact tails and against plain draws."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks import tilting
from fhat.stats.intervals.cells import plain_cell, power_sums, weighted_cell
from fhat.stats.intervals.evidence import draws_needed, quantile, rank_of_bound
from fhat.stats.intervals.method_by_design import from_cells
from fhat.stats.metrics.table import HEADLINE

PRECISION = HEADLINE["precision"]


def _evidence(rows, future):
    cells = [plain_cell(group, size, np.array([*seen, 0.0])) for group, size, seen in rows]
    counts = np.zeros((2, 2))
    for group, size, seen in rows:
        counts[group] += size * np.array(seen) / max(sum(seen), 1)
    return from_cells(cells, counts.ravel(), future)


def _aim(alpha):
    return rank_of_bound(draws_needed(alpha), alpha) / draws_needed(alpha)


@pytest.mark.parametrize("alpha", [0.003, 0.00025])
@pytest.mark.parametrize("future", [False, True])
def test_one_cell_gets_the_tail_of_the_exact_distribution(future, alpha):
    """In the batch, half of the items have a label, so the binomials matter as much as the gammas."""
    tails = []
    for wrong in range(100, 700, 20):
        right, size = 4000 - wrong, 8000
        evidence = _evidence([(0, 0, (0, 0)), (1, size, (wrong, right))], future)
        low = evidence.far_bounds()(PRECISION, alpha, -1)
        if future:
            tails.append(stats.beta.cdf(low, right, wrong + 1))
        else:  # Halfway between the chances of lying beyond the bound, and of reaching it.
            most = round(low * size) - right
            tails.append(stats.betabinom.cdf([most - 1, most], 4000, right, wrong + 1).mean())
    assert np.mean(tails) == approx(_aim(alpha), rel=0.06)
    assert max(tails) < 1.5 * _aim(alpha)


@pytest.mark.parametrize("alpha", [0.003, 0.00025])
def test_with_no_error_seen_the_imaginary_label_alone_gives_the_exact_bound(alpha):
    low = _evidence([(0, 0, (0, 0)), (1, 10**6, (0, 200))], future=True).far_bounds()(PRECISION, alpha, -1)
    assert low**200 == approx(_aim(alpha), rel=0.05)


def test_tilts_that_serve_badly_give_no_bound():
    """Among so few labels, a bound's draws are far from linear in their variates."""
    tails, asked = [], 0
    for right in range(2, 12):
        for wrong in (1, 2, 3):
            bound = _evidence([(0, 0, (0, 0)), (1, 10**6, (wrong, right))], future=True).far_bounds()
            high, asked = bound(PRECISION, 0.00025, 1), asked + 1
            tails += [] if high is None else [stats.beta.sf(high, right + 1, wrong)]
    assert len(tails) < asked
    assert max(tails, default=0) < 2 * _aim(0.00025)


@pytest.mark.parametrize("future", [False, True])
def test_an_event_too_rare_for_the_pilot_still_moves_the_bound(future):
    """In the batch, the one open item is a miss. For the future, a rare but heavy label is."""
    recall, alpha = HEADLINE["recall"], 0.00026
    for size in range(1200, 1240):
        evidence = _evidence([(0, size + 2, (size, 1)), (1, 101, (0, 100))], future=False)
        if future:
            powers = power_sums(np.array([[size, 0, 0], [0, 5, 0], [0, 0.002, 0]]), np.array([2, 2, 900]))
            heavy = weighted_cell(0, 10**4, np.array([size, 5, 0.0]), powers, 900)
            evidence = from_cells([heavy, plain_cell(1, 101, np.array([0, 100, 0.0]))], evidence.counts, True)
        plain = quantile(evidence.draws(draws_needed(alpha)).of(recall, -1), alpha, -1)
        assert evidence.bound(recall, alpha, -1) == plain
        assert future or plain <= 101 / 103


def test_without_a_tilted_bound_plain_draws_give_it():
    evidence = _evidence([(0, 5000, (4, 1)), (1, 3000, (1, 3))], future=True)
    f1, alpha = HEADLINE["f1"], 0.00025
    assert evidence.far_bounds()(f1, alpha, 1) is None
    plain = quantile(evidence.draws(draws_needed(alpha)).of(f1, 1), alpha, 1)
    assert evidence.bound(f1, alpha, 1) == plain < 1


@pytest.mark.slow
def test_many_cells_get_the_tail_that_plain_draws_show():
    rngs = np.random.default_rng(11).spawn(30)
    shares = np.concatenate([tilting.tails(*tilting.sample(rng), rng, 200_000) for rng in rngs])
    for level, own in zip(tilting.LEVELS, shares.T, strict=True):
        assert np.mean(~np.isnan(own)) > 0.3
        assert np.nanmean(own) == approx(_aim(level) / level, rel=0.1)
        assert np.nanmax(own) < 1.8
