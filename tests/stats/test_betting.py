"""Ville's inequality needs a wealth whose mean is at most 1 when the requirement is not met."""

import numpy as np
import pytest

from fhat.stats.intervals.betting import Betting
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.summary import Queue

STRATUM = np.repeat([0, 1, 2], [200, 40, 60])
LABELS = np.concatenate([np.arange(200) < 6, np.arange(40) < 12, np.arange(60) < 50]).astype(np.int8)
RATES = np.array([0.3, 1, 1])
F1 = 100 / (60 + 68)


def head_at(clock, rng, guesses):
    times = rng.exponential(size=300) / RATES[STRATUM]
    due = np.argsort(times)[: (times < clock).sum()]
    cell = 2 * STRATUM + (STRATUM == 2)  # The last stratum is flagged.
    size, kinds = np.bincount(cell).astype(float), (3 * cell + LABELS)[due]
    return Betting(Queue(size, RATES, np.array(guesses), 100, kinds, np.append(times[due], clock)))


@pytest.mark.parametrize("guesses", [(0.03, 0.3, 0.83), (0.005, 0.05, 0.95), (0.6, 0.9, 0.1)])
@pytest.mark.parametrize("direction", [1, -1])
def test_the_wealth_is_fair_on_the_line_however_bad_the_guesses(guesses, direction):
    rng, ratio = np.random.default_rng(0), HEADLINE["f1"].weights
    wealth = np.exp(
        [head_at(0.12, rng, guesses).log_wealth_path(*ratio, F1, direction)[-1] for _ in range(1500)]
    )
    assert wealth.mean() == pytest.approx(1, abs=4 * wealth.std() / np.sqrt(len(wealth)))
    assert wealth.std() > 0.05


def test_the_bounds_close_in_on_the_truth():
    heads = (head_at(clock, np.random.default_rng(0), (0.03, 0.3, 0.83)) for clock in (0.5, 3, 60))
    found = [tuple(head.bound(HEADLINE["f1"], 0.05, side) for side in (-1, 1)) for head in heads]
    assert all(low <= F1 <= high for low, high in found)
    assert np.diff(found).ravel().tolist() == sorted(np.diff(found).ravel(), reverse=True)
    assert found[-1] == (F1, F1)
