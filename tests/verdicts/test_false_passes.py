"""How often a model just under its minimum passes, when the request leaves out what would say so."""

import numpy as np
import pandas as pd
import pytest

from tests.verdicts.gating import PASS, gate

pytestmark = pytest.mark.slow

TRIALS = 200
MOST_PASSES = 18
"""A rate of 5% gives more than this less than once in a hundred times."""
ERROR_RATE = 0.1
"""Half of the items are positive and errors fall on both alike, so F1 is 0.9."""
MINIMUM = "--require f1=0.901"


def table_with(is_wrong, rng):
    labels = rng.integers(0, 2, len(is_wrong))
    return pd.DataFrame({"score": 0.1 + 0.8 * (labels ^ is_wrong), "label": labels})


def clustered(rng, clusters, size, correlation):
    """Return items whose clusters have beta-distributed error rates, with this intraclass correlation."""
    spread = 1 / correlation - 1
    rates = rng.beta(ERROR_RATE * spread, (1 - ERROR_RATE) * spread, clusters)
    table = table_with(rng.random(clusters * size) < np.repeat(rates, size), rng)
    return table.assign(origin=np.repeat(np.arange(clusters), size))


def passes(make, options=""):
    tables = (make(np.random.default_rng(seed)) for seed in range(TRIALS))
    return sum(gate(table, f"{MINIMUM} {options}").status == PASS for table in tables)


@pytest.mark.parametrize("shape", [(50, 20, 0.3), (200, 5, 0.6), (20, 50, 0.1), (100, 10, 0.05)], ids=str)
def test_with_clusters_in_an_unused_column(shape):
    assert passes(lambda rng: clustered(rng, *shape)) <= MOST_PASSES


def test_with_a_few_users_whose_items_are_all_wrong():
    def make(rng):
        table = table_with(np.repeat(rng.random(20) < ERROR_RATE, 50), rng)
        return table.assign(user_id=np.repeat(np.arange(20), 50))

    assert passes(make) <= MOST_PASSES


def test_with_rare_large_clusters_that_hold_all_errors():
    """A tenth of all items are in clusters of 100, and about one set in six has none of those."""
    small, large = 4, 100
    large_share = ERROR_RATE * small / (ERROR_RATE * small + (1 - ERROR_RATE) * large)

    def make(rng):
        is_large = rng.random(400) < large_share
        sizes = np.where(is_large, large, small)
        table = table_with(np.repeat(is_large, sizes), rng)
        return table.assign(cluster=np.repeat(np.arange(400), sizes))

    assert passes(make, f"--max-cluster-items {large}") <= MOST_PASSES


def test_with_some_errors_left_blank():
    def make(rng):
        is_wrong = rng.random(500) < ERROR_RATE
        table = table_with(is_wrong, rng)
        return table.assign(label=table["label"].mask(is_wrong & (rng.random(500) < 0.4)))

    assert passes(make) <= MOST_PASSES


def test_with_rows_that_were_labelled_once_for_all_their_copies():
    def make(rng):
        return table_with(rng.random(200) < ERROR_RATE, rng).assign(count=rng.geometric(0.02, 200))

    assert passes(make) <= MOST_PASSES
