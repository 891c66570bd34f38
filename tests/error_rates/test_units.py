"""Clusters, weights, a draw by class and a judge keep the error rate."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import beta

from benchmarks import drawn_sets, judge
from benchmarks.adversary.model import assessed
from benchmarks.worlds import ask, beyond_chance, sparse
from fhat.stats.metrics.table import HEADLINE
from tests.error_rates.exact import lower, upper

PRECISION = HEADLINE["precision"]


def flagged_clusters(right, wrong, size=20, **more):
    labels = np.repeat([1, 0], [right * size, wrong * size])
    clusters = np.arange(len(labels)) // size
    request = {"scores": np.full(len(labels), 0.9), "threshold": 0.5, "labels": labels, "clusters": clusters}
    return request | {"sampling": "random"} | more


def evidence(request):
    return assessed(request).best.evidence


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.0025, 1e-7])
@pytest.mark.parametrize(("right", "wrong"), [(25, 0), (90, 10), (3000, 8)])
def test_clusters_that_are_right_or_wrong_as_one_have_clopper_and_pearsons_bound(right, wrong, alpha):
    found = evidence(flagged_clusters(right, wrong, 3)).bound(PRECISION, alpha, -1)
    assert 0.9 * alpha < beta.cdf(found, right, wrong + 1) <= alpha


def test_the_unseen_cluster_is_one_of_the_large():
    sizes = np.repeat([3, 30], [80, 16])
    request = flagged_clusters(720, 0, 1, clusters=np.repeat(np.arange(96), sizes))
    # Three of the large ones can stay unseen, one time in twenty.
    assert evidence(request).bound(PRECISION, 0.05, -1) < 720 / (720 + 2.9 * 30)


def test_the_unseen_item_is_the_heaviest():
    request = flagged_clusters(500, 0, 1, clusters=None, weights=np.repeat([1.0, 10.0], [480, 20]))
    assert evidence(request).bound(PRECISION, 0.05, -1) == approx(
        680 / (680 + 10 * -math.log(0.05)), abs=0.004
    )


def test_clusters_drawn_from_a_batch_hide_whole_clusters():
    request = flagged_clusters(300, 0, scope="batch")
    request["labels"] = sparse(np.arange(600), request["labels"])
    # 30 of 300 clusters miss 26 bad ones, one time in twenty.
    assert evidence(request).bound(PRECISION, 0.05, -1) == approx(1 - 27 / 300, abs=0.01)


@pytest.mark.parametrize("scope", ["future", "batch"])
def test_without_labels_a_cluster_counts_as_one_item(scope):
    found = evidence(flagged_clusters(100, 0, labels=None, scope=scope))
    assert found.bounds([PRECISION], 0.05, 0.05) == [approx((lower(90, 100, 0.05), upper(90, 100, 0.05)))]


def test_an_areas_unseen_positive_is_a_cluster():
    labels = np.repeat([1, 0], 500)
    request = {"scores": np.linspace(1, 0, 1000), "labels": labels, "clusters": np.arange(1000) // 10}
    found = ask("estimate", **request, sampling="random", metrics=["roc_auc"], confidence=0.9).overall
    assert lower(50, 50, 0.01) < found.metrics["roc_auc"].low < lower(50, 50, 0.05)


def test_on_clusters_of_which_a_few_are_wholly_wrong_only_our_bound_holds():
    population = drawn_sets.clustered(20, wholly_wrong=0.02, errors=0.03, clusters=20_000)
    naive, bootstrap, ours = (round(300 * each[0]) for each in drawn_sets.compared(population, 100, 300))
    assert [beyond_chance(each, 300, 0.05) for each in (naive, bootstrap, ours)] == [True, True, False]


def test_on_correlated_clusters_the_bound_is_near_the_bootstraps():
    _, bootstrap, ours = drawn_sets.compared(drawn_sets.clustered(10, 0.3, clusters=20_000), 200, 40)
    assert bootstrap[1] < ours[1] < 1.7 * bootstrap[1]


@pytest.mark.parametrize(
    ("design", "scope"),
    [
        *((each, "future") for each in drawn_sets.PARTLY if "queue" not in each),
        ("A third of the clusters", "batch"),
    ],
)
@pytest.mark.slow
def test_partly_labelled_clusters(design, scope):
    population = drawn_sets.clustered(50, 0.4, errors=0.3, clusters=5000)
    missed, _ = drawn_sets.partly_missed(population, 60, design, scope, 200)
    assert not beyond_chance(missed, 200, 0.05)


def test_a_queue_on_clusters_is_no_surer_than_all_their_labels():
    fields, labels = drawn_sets.clustered(50, 0.4, clusters=5000).draw(np.random.default_rng(0), 60)
    queue = drawn_sets.PARTLY["A queue of 500"](np.random.default_rng(0), fields, labels)
    whole = {"labels": labels, "sampling": "random"}
    (low, value), (least, true) = (drawn_sets.lower_bound(fields | each) for each in (queue, whole))
    assert value - low > true - least


@pytest.mark.parametrize(("declared", "true"), [(0.02, 0.02), ([0.01, 0.03], 0.01), ([0.01, 0.03], 0.03)])
def test_a_balanced_set_covers_productions_precision(declared, true):
    below, above, _ = drawn_sets.by_class_misses(0.8, 0.01, declared, true, 300)
    assert not beyond_chance(round(300 * max(below, above)), 300, 0.05, 2)


@pytest.mark.parametrize("name", ["Random", "Inverted", "The model's decisions"])
@pytest.mark.slow
def test_a_bad_judge_brings_no_false_passes(name):
    assert not beyond_chance(judge.false_passes(judge.BAD[name], "fixed", 150), 150, 0.05)


def test_a_large_cluster_that_was_not_drawn_may_be_wholly_wrong():
    clusters = np.append(np.arange(4000) // 4, np.full(4000, 1000))
    request = flagged_clusters(8000, 0, 1, clusters=clusters, scope="batch")
    request["labels"] = sparse(np.arange(400), request["labels"])
    assert evidence(request).bound(PRECISION, 0.05, -1) < 0.5


def test_a_slice_of_small_clusters_may_get_a_large_one_next():
    sizes = np.repeat([2, 100], [500, 10])
    clusters = np.repeat(np.arange(510), sizes)
    request = flagged_clusters(2000, 0, 1, clusters=clusters, slices={"s": clusters < 100})
    assert ask("estimate", **request).categories[0].slices[1].best.precision.low < 200 / (200 + 2 * 100)


def test_a_range_of_prevalence_has_the_bounds_of_its_two_ends():
    """Precision rises with the prevalence."""
    counts = [180, 20, 20, 180]
    balanced = {"scores": np.repeat([0.8, 0.8, 0.2, 0.2], counts), "labels": np.repeat([1, 0, 1, 0], counts)}
    least, most, either = (
        ask("estimate", **balanced, sampling="by_class", prevalence=each).categories[0].best.precision
        for each in (0.02, 0.3, [0.02, 0.3])
    )
    assert (either.low, either.high) == approx((least.low, most.high), rel=0.05)
