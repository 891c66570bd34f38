"""Slices, gaps and weighted averages get their share of the error rate."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.adversary.model import assessed
from benchmarks.metrics import averaged
from benchmarks.slices import worst_gap_miss, wrong_verdicts
from benchmarks.worlds import ask, beyond_chance, sparse
from fhat.stats.intervals.checkpoints import shares
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import Slice
from tests.error_rates.exact import lower, upper

RIGHT = (90, 80, 70)
THREE = {
    "scores": np.full(300, 0.9),
    "threshold": 0.5,
    "labels": np.concatenate([np.arange(100) < each for each in RIGHT]),
    "slices": {"s": np.repeat([0, 1, 2], 100)},
}


def test_slices_share_the_error_rate_of_a_fail_and_not_that_of_a_pass():
    (category,) = ask("gate", **THREE, sampling="random", require={"precision": 0.8}).categories
    found = [(each.checks[0].low, each.checks[0].high) for each in category.slices]
    assert found == [approx((lower(each, 100, 0.05), upper(each, 100, 0.05 / 4))) for each in RIGHT]


def test_a_gap_is_the_distance_between_two_bounds():
    (check,) = (
        ask("gate", **THREE, sampling="random", max_gap={"precision": 0.1}, confidence=0.8)
        .categories[0]
        .checks
    )
    assert check.high == approx(upper(90, 100, 0.2) - lower(70, 100, 0.2))
    assert check.low == approx(lower(90, 100, 0.2 / 6) - upper(70, 100, 0.2 / 6))
    assert check.low > 0


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001])
def test_a_gaps_bound_holds_at_every_pair_of_rates(alpha):
    assert alpha / 2 < worst_gap_miss((5, 30), alpha) <= alpha


def test_a_queues_slices_are_read_at_the_wholes_checkpoints_and_halve_a_gaps_rate():
    batch = {key: THREE[key] for key in ("scores", "threshold", "slices")} | {"max_gap": {"precision": 0.5}}
    plan = ask("plan", **batch, budget=75).plan
    drawn = np.array(ask("plan", **batch, budget=75).categories[0].indices)
    request = batch | {"plan": plan, "labels": sparse(drawn, np.ones(300))}
    whole = assessed({key: each for key, each in request.items() if key != "max_gap"})
    evidence = [whole.within(Slice("s", str(each))).best.evidence for each in range(3)]
    lows = [each.bound(HEADLINE["precision"], 0.025, -1) for each in evidence]
    assert ask("gate", **request).categories[0].checks[0].high == approx(1 - min(lows))
    looks = zip((10, 15, 20, 30, 50, 70, 75), shares(300, plan.categories[0].focus, 75), strict=False)
    seen = [(int((drawn[:length] < 100).sum()), share) for length, share in looks]
    assert lows[0] == approx(max(lower(n, n, 0.025 * share) for n, share in seen if n), abs=0.01)


@pytest.mark.parametrize("is_one_bad", [True, False])
@pytest.mark.slow
def test_twenty_slices(is_one_bad):
    assert not beyond_chance(wrong_verdicts("random", "future", 60, is_one_bad), 60, 0.05)


@pytest.mark.slow
def test_averages_of_categories_that_err_together():
    assert averaged("future", 60, ("precision", "mcc")).too_often(0.05) == []
