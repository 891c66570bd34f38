"""With weights too, a value that meets its limit exactly has met it."""

import numpy as np
import pytest

import fhat

SCORES = np.linspace(0.99, 0.01, 200)
ONE_EARLY_NEGATIVE = np.r_[np.ones(10), 0, np.ones(90), np.zeros(99)].astype(int)
PERFECT = np.repeat([1, 0], 100)


@pytest.mark.parametrize("seed", range(12))
def test_a_weighted_false_positive_rate_of_just_the_level_meets_it(seed):
    rng = np.random.default_rng(seed)
    weights = np.r_[rng.integers(1, 4, 101), rng.permutation([1, 2, 3] * 33)]
    weights[10] = 2  # Of the negatives' 200.
    batch = {"labels": ONE_EARLY_NEGATIVE, "weights": weights, "labels_per": "item", "scope": "batch"}
    worse = SCORES.copy()
    worse[[101, 102]] = SCORES[50]
    assert fhat.gate(SCORES, require={"recall_at_fpr:0.01": 0.9}, **batch).verdict == "pass"
    assert fhat.gate(SCORES, at_most={"fpr": 0.01}, threshold=SCORES[100], **batch).verdict == "pass"
    drop = {"baseline": {"scores": SCORES}, "max_drop": {"recall_at_fpr:0.01": 0.01}}
    assert fhat.gate(worse, **drop, **batch).verdict == "fail"


@pytest.mark.parametrize("prevalence", [0.01, 0.02, 0.05, 0.1, 0.3])
def test_a_perfect_ranking_fills_the_matrix_at_any_prevalence(prevalence):
    answer = fhat.matrix(SCORES, labels=PERFECT, sampling="by_class", prevalence=prevalence)
    assert np.all(np.array(answer.counts) == 1)
