"""The tests behind notices raise a false alarm at their stated rates. Each is tried just on both sides."""

import numpy as np
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks.worlds import ask, sparse
from tests.error_rates.exact import flagged


def codes(**fields):
    return {notice.code for notice in ask("estimate", **fields).categories[0].notices}


def first_under(level, tail):
    """The least count at which a falling tail probability is under `level`."""
    return next(count for count in range(10**4) if tail(count) < level)


def test_lewis_bounds_on_a_batch_are_an_item_beyond_the_binomial_quantiles_at_most():
    found = ask("estimate", scores=np.full(1000, 0.8), scope="batch").overall.precision
    low, high = stats.binom.interval(0.95, 1000, 0.8)
    assert (1000 * found.low, 1000 * found.high) == approx((low - 0.5, high + 0.5), abs=0.51)


def test_the_test_of_calibration_corrects_for_its_zones_and_sides():
    scores = np.repeat([0.3, 0.7], [100, 200])
    labels = np.concatenate([np.arange(100) < 30, np.arange(200) < 160]).astype(np.int8)
    found = ask("estimate", scores=scores, labels=labels, sampling="random").categories[0].calibration
    assert found.p_value == approx(2 * 3 * stats.binom.sf(159, 200, 0.7))


def test_zones_of_one_size_are_still_two_tests():
    labels = np.concatenate([np.arange(200) < 60, np.arange(200) < 160]).astype(np.int8)
    found = ask("estimate", scores=np.repeat([0.3, 0.7], 200), labels=labels, sampling="random")
    assert found.categories[0].calibration.p_value == approx(2 * 3 * stats.binom.sf(159, 200, 0.7))


def test_scores_are_called_miscalibrated_at_five_percent():
    errors = first_under(0.025, lambda count: stats.binom.sf(count - 1, 1000, 0.1))
    found = ["scores_miscalibrated" in codes(**flagged(1000 - each, 1000)) for each in (errors - 1, errors)]
    assert found == [False, True]


def test_positives_are_called_missed_at_one_percent():
    hidden = first_under(0.01, lambda count: stats.binom.sf(count - 1, 1000, 0.05))
    fields = (
        {"scores": np.full(1000, 0.05), "labels": (np.arange(1000) < each) * 1}
        for each in (hidden - 1, hidden)
    )
    assert ["missed_positives" in codes(**each) for each in fields] == [False, True]


def test_selected_labels_refute_the_scores_at_half_a_percent():
    errors = first_under(0.005, lambda count: stats.binom.sf(count - 1, 1000, 0.1))
    fields = (flagged(0, each, 1000) | {"sampling": "selected"} for each in (errors - 1, errors + 1))
    assert ["scores_miscalibrated" in codes(**each) for each in fields] == [False, True]


def test_a_random_sample_is_doubted_at_one_in_ten_thousand_over_27_zones_and_two_sides():
    scores = np.repeat([0.1, 0.9], 50_000)
    high = first_under(1e-4 / 54, lambda count: stats.binom.sf(count - 1, 1000, 0.5))
    draws = (np.append(np.arange(1000 - each), 50_000 + np.arange(each)) for each in (high - 1, high))
    found = [
        codes(scores=scores, labels=sparse(each, (scores > 0.5) * 1), sampling="random") for each in draws
    ]
    assert ["sample_not_random" in each for each in found] == [False, True]


def _drifted(then, now):
    """Each is the number of items with a low, a middling and a flagged score."""
    known, scores = (np.repeat([0.1, 0.3, 0.9], each) for each in (then, now))
    return "scores_drifted" in codes(scores=scores, reference={"scores": known, "labels": (known > 0.5) * 1})


def test_more_flagged_items_are_told_from_chance_at_half_a_percent():
    count = first_under(0.0025, lambda count: stats.binom.sf(count - 1, count + 40, 0.5))
    found = [_drifted([1000, 960, 40], [1000, 1000 - each, each]) for each in (count - 1, count)]
    assert found == [False, True]


def test_a_moved_distribution_is_told_from_chance_at_half_a_percent():
    """For two samples of n, a gap of d on one side has the Kolmogorov–Smirnov tail exp(−n·d²)."""
    count = first_under(0.005, lambda count: np.exp(-200 * (count / 200) ** 2))
    found = [_drifted([80, 80, 40], [80 + each, 80 - each, 40]) for each in (count - 1, count)]
    assert found == [False, True]
