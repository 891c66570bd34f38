"""Simulated and moment-matched bounds, where an exact one is known, and on the adversary's worst cases."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks import widths
from benchmarks.adversary.designs import ENUMERATED
from benchmarks.adversary.search import Enumerated
from benchmarks.worlds import ask, sparse, synthetic
from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.intervals.cells import plain_cell, power_sums, weighted_cell
from fhat.stats.intervals.evidence import draws_needed, quantile
from fhat.stats.intervals.exact import future_bound, skewed_quantile
from fhat.stats.intervals.method_by_design import from_cells
from fhat.stats.metrics.table import DIFFERENCES, HEADLINE
from tests.error_rates.exact import flagged, lower, most_marked, upper

SCOPES = ["batch", "future"]


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.01, 0.0025, 0.00025])
def test_a_quantile_leaves_a_little_under_the_error_rate_beyond_it(alpha):
    size = draws_needed(alpha)
    draws = np.arange(1.0, size + 1) / size
    for beyond in (quantile(draws, alpha, -1), 1 + 1 / size - quantile(draws, alpha, 1)):
        assert beyond == approx(alpha - np.sqrt(alpha * (1 - alpha) / size), abs=0.51 / size)
    assert alpha * size >= (25 if alpha > 0.001 else 5)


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


@pytest.mark.parametrize("future", [False, True])
def test_the_imaginary_label_goes_on_from_the_heaviest_stratum_to_the_next(future):
    """Both strata may err at one rate, so 5 and 55 right labels prove no more than 60 random ones."""
    cells = [plain_cell(1, size, np.array([0, right, 0.0])) for size, right in [(4000, 5), (42_000, 55)]]
    evidence = from_cells([plain_cell(0, 0, np.zeros(3)), *cells], np.array([0, 0, 0, 46_000.0]), future)
    low = evidence.bound(HEADLINE["precision"], 0.05, -1)
    assert lower(60, 60, 0.05) - 0.004 < low <= lower(60, 60, 0.05) + 1e-4


@pytest.mark.parametrize("scope", SCOPES)
def test_the_imaginary_label_is_also_split_between_the_two_sides(scope):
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
    assert level / 2 < worst <= 1.03 * level


def test_a_strict_bound_allows_for_a_heavy_cell_among_light_ones():
    """Five wrong labels of five, from 500 items of which 77% are right, come 6 times in 10,000."""
    seen = [(2000, 0, 10), (500, 5, 0), (300, 1, 19), (60, 0, 30)]
    cells = [plain_cell(1, size, np.array([wrong, right, 0.0])) for size, wrong, right in seen]
    evidence = from_cells([plain_cell(0, 0, np.zeros(3)), *cells], np.array([0, 0, 515, 2345.0]), False)
    assert evidence.positives(1, 1e-4, 1) >= 2345 + most_marked(0, 5, 500, 1e-4)


@pytest.mark.parametrize("alpha", [0.005, 1e-4, 1e-8])
def test_the_moment_bound_is_near_the_exact_one_for_two_halves_of_a_cell(alpha):
    cells = [plain_cell(1, 50_000, np.array([10.0, 490, 0]))] * 2
    evidence = from_cells([plain_cell(0, 0, np.zeros(3)), *cells], np.array([0, 0, 2000, 98_000.0]), False)
    exact = most_marked(20, 1000, 100_000, alpha)
    assert exact <= 100_000 - evidence.positives(1, alpha, -1) < 1.03 * exact


def test_the_skewed_quantile_is_pearsons_type_three():
    assert skewed_quantile(3, 4, 6, 0.001) == approx(stats.pearson3.isf(0.001, 6 / 8, 3, 2))
    assert skewed_quantile(3, 4, -6, 0.001) == approx(stats.norm.isf(0.001, 3, 2))


def _two_cells(future):
    cells = [plain_cell(0, 5000, np.array([195.0, 5, 0])), plain_cell(1, 1000, np.array([10.0, 90, 0]))]
    return from_cells(cells, np.array([4875, 125, 100, 900.0]), future)


@pytest.mark.parametrize("parts", [1, 3])
def test_the_box_shares_it_among_parts_groups_and_the_step_to_the_future(parts):
    def counts(share):
        return 1000 - most_marked(10, 100, 1000, share), most_marked(5, 200, 5000, share)

    hits, misses = counts(0.01 / parts / 2)
    assert box_bound([_two_cells(False)] * parts, HEADLINE["recall"], 0.01, -1) == approx(
        hits / (hits + misses)
    )
    share = 0.005 / parts / 3
    hits, misses = counts(share)
    trials = hits + 5000 - most_marked(195, 200, 5000, share)
    right = trials * hits / (hits + misses)
    expected = stats.beta.ppf(0.005, right, trials - right + 1)
    assert box_bound([_two_cells(True)] * parts, HEADLINE["recall"], 0.01, -1) == approx(expected)


def test_the_step_to_the_future_covers_a_difference_in_accuracy():
    """Of 1,000 items the models disagree on 100, and each is right on half of those."""
    counts = np.array([800, 0, 25, 25, 25, 25, 0, 100.0])
    exact = (2 * lower(50, 100, 1e-4) - 1) * 100 / 1000
    assert 1.15 * exact < future_bound(DIFFERENCES["accuracy"], 0.0, counts, 1e-4, -1) < exact


@pytest.mark.parametrize("over", ["micro", "macro"])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_ten_near_copies_know_no_more_than_one_category(confidence, over):
    """Each has another number of items, so that no two share their draws."""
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


@pytest.mark.parametrize("alpha", [0.05, 0.0025])
def test_errors_of_unequal_weights_keep_their_lower_tail(alpha):
    """The adversary's worst reference: one heavy error and four light.

    Each label's own mass is the reference.
    """
    weights, labels = np.array([1, 0.15]), np.array([[1.0, 9, 0], [4, 50, 0]])
    cell = weighted_cell(1, 1e7, np.zeros(3), power_sums(labels, weights), 1.0)
    evidence = from_cells([plain_cell(0, 0, np.zeros(3)), cell], np.array([0, 0, 1e6, 9e6]), future=False)
    errors = 1 - np.quantile(evidence.draws(400_000).of(HEADLINE["precision"], 1), 1 - alpha)
    rng = np.random.default_rng(0)
    wrong, right = (
        weights @ rng.gamma(own[:, None], size=(2, 400_000)) for own in (labels[:, 0], np.array([10, 50]))
    )
    assert errors == approx(np.quantile(wrong / (wrong + right), alpha), rel=0.05)


def test_categories_with_labels_on_different_items_still_share_their_batch():
    """Copies whose scores settle every label. Their average is known no better than the batch's own value."""
    rng, scores = np.random.default_rng(0), np.repeat([0.9, 0.4, 0.01], [6000, 6000, 8000])
    labels = (scores > 0.1).astype(np.int8)
    categories = {
        str(at): {
            "scores": scores,
            "strata": (10 * scores).astype(int),
            "labels": sparse(rng.choice(20_000, 5000, replace=False), labels),
        }
        for at in range(8)
    }
    recall = ask("estimate", categories=categories, sampling="stratified").overall.recall
    assert (recall.high - recall.low) / 2 == approx(1.96 * np.sqrt(0.25 / 12_000), rel=0.12)
