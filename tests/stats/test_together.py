"""Work that is shared or cut short for speed gives what the plain way gives."""

import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from fhat.stats import logistic
from fhat.stats.calibration.cox import intercepts_and_slopes
from fhat.stats.calibration.observations import Observations
from fhat.stats.data.ranks import Ranked, labels_in_order
from fhat.stats.data.tally import tally
from tests.asking import ask, population


def _categories(count):
    """Of several sizes, and with no label, a sample, or every label."""
    found = {}
    for at in range(count):
        scores, truth = population(150 + 97 * (at % 13) ** 2, seed=at)
        drawn = np.random.default_rng(at).permutation(len(scores))[: (0, 40 + at, 100, None)[at % 4]]
        labels = {"labels": {"index": drawn, "value": truth[drawn]}} if len(drawn) else {}
        found[f"c{at}"] = {"scores": scores, **labels}
    return found


def _rounded(answer):
    return json.loads(json.dumps(answer), parse_float=lambda number: round(float(number), 8))


def test_a_category_gets_the_same_answer_among_many_as_alone():
    """They fill several blocks."""
    categories = _categories(70)
    together = ask("estimate", categories=categories, sampling="random")["categories"]
    for found, (name, own) in zip(together, categories.items(), strict=True):
        (alone,) = ask("estimate", categories={name: own}, sampling="random")["categories"]
        assert _rounded(found) == _rounded(alone)


def test_stacked_regressions_match_scikit_learns():
    """They differ in length, and in the steps that they need."""
    rng, regressions, right = np.random.default_rng(0), [], []
    for size in (*range(30, 60), 500, 3000):
        features = rng.normal(0, rng.choice([0.1, 1, 30]), (3, size))
        labels = (rng.random(size) < expit(rng.normal(size=3) @ features)) * 1.0
        weights = rng.uniform(0.5, 2, size)
        regressions.append(logistic.Regression(features, weights * labels, weights, np.zeros(3), np.ones(3)))
        peer = LogisticRegression(fit_intercept=False, tol=1e-12, solver="newton-cholesky")
        right.append(peer.fit(features.T, labels, weights).coef_[0])
    assert np.array(logistic.fit_each(regressions)) == approx(np.array(right), abs=1e-4)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("center", "spread", "slope", "digits"),
    [(-9, 3, 1.4, 17), (0, 2, 0.3, 17), (-1, 2, 2.3, 2), (0, 0.02, 60, 17), (0, 4, 12, 17), (0, 9, -1, 3)],
)
def test_coxs_fit_on_levels_is_that_on_the_rows(center, spread, slope, digits, weighted):
    rng = np.random.default_rng(0)
    scores = np.sort(expit(rng.normal(center, spread, 20_000)).round(digits))
    odds = logit(scores.clip(1e-15, 1 - 1e-15))
    labels, weights = (rng.random(len(odds)) < expit(slope * odds)) * 1.0, 1 + weighted * 9 * scores
    (found,) = intercepts_and_slopes([Observations(scores, labels, np.ones(len(odds)), weights, True)])
    peer = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(
        odds[:, None], labels, weights
    )
    assert found == approx([peer.intercept_[0], peer.coef_[0, 0]], abs=1e-4, rel=1e-4)


@pytest.mark.parametrize(
    ("values", "sizes", "positives"),
    [
        ([0.5, 0.52], [1500, 500], [10, 450]),  # A fit on their one level has no optimum,
        ([0.5, 0.52], [2700, 300], [1350, 160]),  # or a slightly wrong one.
        *(([0.99, high], [500, 500], [45, 53]) for high in (0.9901, 0.992, 0.994)),  # Far from the labels.
        *(([0.018, high], [500, 500], [480, 479]) for high in (0.0182, 0.02, 0.025)),
    ],
)
def test_coxs_fit_on_two_close_scores_goes_through_both_rates(values, sizes, positives):
    labels = np.concatenate([np.arange(size) < count for size, count in zip(sizes, positives, strict=True)])
    answer = ask("estimate", scores=np.repeat(values, sizes), labels=labels * 1, sampling="random")
    found = answer["categories"][0]["calibration"]
    line = np.polyfit(logit(values), logit(np.divide(positives, sizes)), 1)
    assert (found["slope"], found["intercept"]) == approx(line.tolist(), rel=1e-4, abs=1e-4)


def test_labels_follow_sorted_scores_with_negatives_first_among_ties():
    rng = np.random.default_rng(0)
    scores, labels = rng.integers(-20, 20, 300) / 7, rng.integers(2, size=300)
    found = labels_in_order(np.sort(scores), scores[labels == 1])
    assert found.tolist() == labels[np.lexsort((labels, scores))].tolist()


@pytest.mark.parametrize("edges", [3, 80])
def test_a_side_of_a_long_column_is_its_own_items(edges):
    scores, edges = np.random.default_rng(0).random(70_000).round(3), np.linspace(0, 1, edges).round(3)
    for side, own in zip(
        Ranked(scores).split(0.5), (scores[scores < 0.5], scores[scores >= 0.5]), strict=True
    ):
        assert (side.size, side.total(), side.total(np.square)) == approx((len(own), own.sum(), own @ own))
        assert side.below(edges).tolist() == np.sort(own).searchsorted(edges).tolist()
        assert np.array_equal(side.values, np.sort(own))


@pytest.mark.parametrize("size", [0, 2, 3, 6, 20])
def test_a_tally_counts_every_code(size):
    codes = np.random.default_rng(0).integers(3, size=6000).astype(np.int8)
    assert tally(codes, size).tolist() == np.bincount(codes, minlength=size).tolist()
