"""Selected labels object to an estimate at other thresholds when it is wrong there, and hardly ever else."""

import numpy as np
import pytest

import fhat

TRIALS, SIZE = 100, 2000
PICKS = {
    "the highest": lambda scores, truth: scores > 0.8,
    "all errors": lambda scores, truth: (scores > 0.5) != truth,
}


def world(rng, wrong_from=np.inf):
    scores = rng.beta(0.6, 0.6, SIZE)
    return scores, rng.random(SIZE) < np.where(scores < wrong_from, scores, 0.4)


def objections(trust, pick, trials, **fault):
    rng, count = np.random.default_rng(0), 0
    for _ in range(trials):
        scores, truth = world(rng, **fault)
        rows = np.flatnonzero(PICKS[pick](scores, truth))
        fields = {"labels": {"index": rows, "value": truth[rows]}, "sampling": "selected", "trust": trust}
        if trust == "reference":
            fields["reference"] = dict(zip(("scores", "labels"), world(rng), strict=True))
        count += fhat.matrix(scores, **fields).categories[0].advice.certified is None
    return count


@pytest.mark.slow
@pytest.mark.parametrize("pick", PICKS)
@pytest.mark.parametrize("trust", ["scores", "reference"])
def test_a_right_estimate_is_seldom_objected_to(trust, pick):
    assert objections(trust, pick, TRIALS) <= 0.05 * TRIALS


@pytest.mark.parametrize("trust", ["scores", "reference"])
def test_a_fault_among_the_highest_scores_alone_is_objected_to(trust):
    assert objections(trust, "the highest", 5, wrong_from=0.99) == 5
