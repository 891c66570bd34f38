"""Bounds on several cells, where an exact one is known, and on the adversary's worst cases."""

import itertools

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks import widths
from benchmarks.adversary.designs import ENUMERATED
from benchmarks.adversary.search import Enumerated
from benchmarks.worlds import ask, sparse, synthetic
from tests.error_rates.exact import flagged, lower, most_marked, upper

SCOPES = ["batch", "future"]


def _precision(errors, size, labels, confidence=0.95, scope="future"):
    """The gate's check on equal strata, with this many errors among each one's labels."""
    strata, place = np.divmod(np.arange(len(errors) * size), size)
    values = (place >= np.array(errors)[strata]).astype(np.int8)
    return (
        ask(
            "gate",
            scores=np.full(len(strata), 0.9),
            labels=sparse(np.flatnonzero(place < labels), values),
            sampling="stratified",
            strata=strata,
            require={"precision": 0.96},
            confidence=confidence,
            scope=scope,
        )
        .categories[0]
        .checks[0]
    )


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_60_right_labels_in_12_strata_prove_no_more_than_60_random_ones(confidence, scope):
    found = _precision([0] * 12, 400, 5, confidence, scope)
    assert lower(60, 60, 1 - confidence) - 0.004 < found.low <= lower(60, 60, 1 - confidence) + 1e-4
    assert found.verdict == ("pass" if confidence == 0.8 else "undecided")


def _uneven(strata, scope, confidence):
    """Each stratum is given as its items, its wrong labels and its right ones."""
    stratum = np.repeat(np.arange(len(strata)), [size for size, _, _ in strata])
    labels = [[0] * wrong + [1] * right + [None] * (size - wrong - right) for size, wrong, right in strata]
    request = {
        "scores": np.full(len(stratum), 0.9),
        "labels": list(itertools.chain(*labels)),
        "strata": stratum,
    }
    return ask(
        "estimate", **request, sampling="stratified", scope=scope, confidence=confidence
    ).overall.precision


@pytest.mark.parametrize("scope", SCOPES)
def test_strata_of_uneven_weight_prove_no_more_than_as_many_random_labels(scope):
    """Both strata may err at one rate."""
    low = _uneven([(4000, 0, 5), (42_000, 0, 55)], scope, 0.9).low
    assert lower(60, 60, 0.05) - 0.004 < low <= lower(60, 60, 0.05) + 1e-4


def test_a_strict_bound_allows_for_a_heavy_cell_among_light_ones():
    """Five wrong labels of five, from 500 items of which 77% are right, come 6 times in 10,000."""
    high = _uneven([(2000, 0, 10), (500, 5, 0), (300, 1, 19), (60, 0, 30)], "batch", 0.9998).high
    assert 2860 * high >= 2345 + most_marked(0, 5, 500, 1e-4)


@pytest.mark.parametrize("alpha", [0.05, 0.005, 1e-4])
def test_two_halves_of_a_cell_have_nearly_its_exact_bound(alpha):
    low = _uneven([(50_000, 10, 490)] * 2, "batch", 1 - 2 * alpha).low
    exact = most_marked(20, 1000, 100_000, alpha)
    assert exact <= 100_000 * (1 - low) < 1.01 * exact


@pytest.mark.parametrize("scope", SCOPES)
def test_the_unseen_unit_is_also_split_between_the_two_sides(scope):
    """Five right labels on each side prove no more than ten random ones."""
    rows = np.arange(20_000)
    scores = np.where(rows < 10_000, 0.9, 0.1)
    labels = sparse(np.flatnonzero(rows % 10_000 < 5), (scores > 0.5).astype(np.int8))
    fields = {"sampling": "stratified", "strata": rows // 10_000, "scope": scope}

    low = (
        ask("gate", scores=scores, labels=labels, require={"accuracy": 0.5}, **fields)
        .categories[0]
        .checks[0]
        .low
    )
    assert lower(10, 10, 0.05) - 0.012 < low <= lower(10, 10, 0.05)


@pytest.mark.parametrize(
    ("name", "scope", "level", "most_errors", "rates"),
    [
        ("12 strata × 5 labels", "future", 0.05, 3, (0.02, 0.12)),
        ("12 strata × 5 labels", "batch", 0.01, 4, (0.05, 0.15)),
        ("12 strata × 5 labels", "batch", 0.0001, 4, (0.12, 0.25)),
        ("12 strata, 5 of 10 labelled", "batch", 0.05, 5, (0.02, 0.2)),
        ("4 strata × 5 labels", "future", 0.05, 20, (0.05, 0.95)),
        ("8 strata, 2 labels each", "batch", 0.2, 5, (0.05, 0.3)),
    ],
)
def test_the_adversarys_worst_populations_are_missed_at_the_stated_rate(
    name, scope, level, most_errors, rates
):
    design = ENUMERATED[name]
    bank = Enumerated(design, scope, (level,), most_errors)
    tried = (design.settled(np.full(len(design.block), rate), scope) for rate in np.linspace(*rates, 400))
    worst = max(bank.miss(each)[0][0, 0, 0] for each in tried)
    assert level / 2 < worst <= level


@pytest.mark.parametrize("over", ["micro", "macro"])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_ten_near_copies_know_no_more_than_one_category(confidence, over):
    """Each has another number of items."""
    categories = {
        str(at): flagged(360, 400, 20_000 + at) | {"ids": np.arange(20_000 + at)} for at in range(10)
    }
    fields = {"sampling": "random", "require": {"precision": 0.8}, "confidence": confidence}
    found = ask("gate", categories=categories, over=over, **fields).checks[0]
    for bound, exact in ((found.low, lower), (found.high, upper)):
        assert 0.96 < (bound - 0.9) / (exact(360, 400, 1 - confidence) - 0.9) < 1.16


def test_categories_whose_items_cannot_be_matched_err_all_together():
    categories = {str(at): flagged(360, 400, 20_000 + at) for at in range(10)}
    found = ask("gate", categories=categories, over="micro", sampling="random", require={"precision": 0.8})
    assert 0.99 < (found.checks[0].low - 0.9) / (lower(360, 400, 0.05) - 0.9) < 1.1


@pytest.mark.parametrize("scope", SCOPES)
def test_a_proportional_sample_of_20_strata_is_about_as_good_as_a_random_one(scope):
    assert 0.95 < widths.over_clopper_pearson(synthetic("calibrated", 0.05), 25, scope, 10) < 1.3


def test_sparse_cells_are_not_pooled_when_the_labels_were_also_picked_by_decision():
    """Two flagged and two other items of each stratum. Half of the strata have 40 right, and half 2 wrong."""
    strata, place = np.divmod(np.arange(8000), 200)
    scores = np.where(place < np.where(strata % 2, 40, 2), 0.9, 0.1)
    labels = sparse(np.flatnonzero((place < 2) | (place >= 198)), (scores > 0.5) * (strata % 2))
    found = ask("estimate", scores=scores, labels=labels, sampling="stratified", strata=strata, scope="batch")
    assert 0.8 < found.overall.precision.low < found.overall.precision.high == approx(40 / 42)


def test_a_sparse_cell_with_no_label_may_still_be_wholly_wrong_if_its_stratum_is_heavy():
    """Stratum 1 holds half the flagged items, and its ten labels of 10,000 happened to miss them."""
    rows = np.arange(11_000)
    scores = np.where((rows < 1000) | (rows >= 10_500), 0.9, 0.1)
    scores[500:1000] = 0.1
    index = np.concatenate([np.arange(0, 1000, 60), 1000 + np.arange(10)])
    labels = sparse(index, (scores > 0.5).astype(np.int8))
    found = ask("estimate", scores=scores, labels=labels, sampling="stratified", strata=(rows >= 1000) * 1)
    assert found.overall.precision.low < 0.5


@pytest.mark.parametrize("scope", SCOPES)
def test_a_drop_is_bounded_nearly_as_closely_as_by_a_paired_bootstrap(scope):
    assert 1 < widths.over_bootstrap(synthetic("calibrated", 0.3), 0.3, scope, 20)[0] < 1.4


def test_categories_with_labels_on_different_items_still_share_their_batch():
    """Copies whose scores settle every label. Their average is known no better than the batch's own value."""
    rng, scores = np.random.default_rng(0), np.repeat([0.9, 0.4, 0.01], [6000, 6000, 8000])
    labels = (scores > 0.1).astype(np.int8)
    categories = {
        str(at): {
            "scores": scores,
            "strata": (10 * scores).astype(int),
            "ids": np.arange(20_000),
            "labels": sparse(rng.choice(20_000, 5000, replace=False), labels),
        }
        for at in range(8)
    }
    recall = ask("estimate", categories=categories, sampling="stratified").overall.recall
    assert (recall.high - recall.low) / 2 == approx(1.96 * np.sqrt(0.25 / 12_000), rel=0.12)
