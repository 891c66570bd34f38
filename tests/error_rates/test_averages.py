"""Averages over categories keep the error rate, and over classes they are as tight as a bootstrap's."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.averages import POPULATIONS, Classes, over_bootstrap, over_exact_drop, tally_of
from benchmarks.worlds import ask, sparse
from tests.error_rates.exact import lower


@pytest.mark.parametrize("name", ["10 classes × 100 items", "100 × 20"])
def test_macro_f1_lies_about_as_far_out_as_a_bootstraps(name):
    assert 0.7 < over_bootstrap(POPULATIONS[name], 3) < 1.3


@pytest.mark.parametrize("case", [(10, 1000, 0, 0), (100, 2000, 10, 0), (10, 1000, 30, 25)])
def test_a_drop_in_accuracy_has_the_exact_paired_bound(case):
    assert over_exact_drop(*case) == approx(1, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "scope"),
    [
        (Classes(60, 720), "future"),
        (Classes(60, 180), "future"),
        (Classes(30, 600, right=(0.3, 0.95), tail=1.3), "future"),
        (Classes(30, 900, skipped=0.3), "future"),
        (Classes(60, 3000, labelled=0.2), "future"),
        (Classes(30, 600, labelled=0.9), "batch"),
    ],
)
def test_means_over_classes_miss_no_more_often_than_promised(population, scope):
    assert tally_of(population, scope, 150).too_often(0.05) == []


def test_the_upper_bound_allows_for_the_bias_of_f1_on_few_items():
    """On 400 classes of 12 items, the bias is about twice the noise."""
    tally = tally_of(Classes(400, 4800, right=(0.6, 0.7)), "future", 4)
    assert tally.coverage(("macro", "f1")) == 1


def test_a_class_that_was_not_seen_could_have_any_value():
    labels = np.arange(900) % 9
    request = {"decisions": labels, "labels": labels, "classes": list(range(10)), "sampling": "random"}
    (check,) = ask("gate", **request, over="macro", require={"recall": 0.9}).checks
    assert 0.89 < check.low < 0.9


def test_an_item_with_several_labels_may_be_wrong_in_them_all():
    request = {"scores": np.full((100, 8), 0.9), "labels": [list("abcdefgh")] * 100, "task": "multilabel"}
    request |= {
        "classes": list("abcdefgh"),
        "sampling": "random",
        "threshold": 0.5,
        "require": {"precision": 0.9},
    }
    for over in ("micro", "macro", "weighted"):
        assert ask("gate", **request, over=over).checks[0].low == approx(lower(100, 100, 0.05), abs=2e-4)


def shuffled_copies(with_ids):
    """Eight copies of 400 flagged items, of which 40 are wrong, each in an order of its own."""
    orders = (np.random.default_rng(seed).permutation(400) for seed in range(8))
    lists = ({"scores": np.full(400, 0.9), "labels": (order >= 40) * 1, "ids": order} for order in orders)
    return {str(at): own if with_ids else own | {"ids": None} for at, own in enumerate(lists)}


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("over", ["micro", "macro", "weighted"])
def test_copies_in_another_order_know_no_more_than_one(over, with_ids):
    request = {"categories": shuffled_copies(with_ids), "sampling": "random", "require": {"precision": 0.8}}
    assert ask("gate", **request, over=over).checks[0].low == approx(lower(360, 400, 0.05), abs=2e-4)


def test_many_unlabelled_items_still_show_that_categories_share_their_batch():
    """The scores settle every label, so the average is known as well as the batch's own value."""
    scores = np.repeat([0.9, 0.4, 0.01], [18_000, 18_000, 24_000])
    labels, ids = (scores > 0.1).astype(np.int8), np.arange(60_000)
    categories = {}
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(ids)
        own = {"scores": scores[order], "strata": (10 * scores[order]).astype(int), "ids": order}
        categories[str(seed)] = own | {"labels": sparse(np.arange(6000), labels[order])}
    recall = ask("estimate", categories=categories, sampling="stratified").overall.recall
    assert (recall.high - recall.low) / 2 == approx(1.96 * np.sqrt(0.25 / 36_000), rel=0.08)


def test_an_upper_bound_next_to_one_lies_as_far_out_for_copies_as_for_one_of_them():
    """With one miss, the bound at a strict level leaves a recall of 0.99999 possible."""
    cluster = np.repeat(np.arange(50), 8)
    copy = {"scores": np.where(cluster < 25, 0.9, 0.1), "labels": (cluster <= 25) * 1}
    categories = dict.fromkeys("abcde", copy)
    answer = ask("estimate", categories=categories, clusters=cluster, sampling="random", confidence=0.9998)
    assert 1 - answer.macro.recall.high == approx(lower(1, 26, 1e-4), rel=0.2)
