"""Items that a sample could not have reached are unknown to the metrics of the ranking too."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import fhat


def labels_of(truth, rows):
    return {"index": np.asarray(rows), "value": truth[np.asarray(rows)]}


@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize("least_chance", [0, 1e-6])
def test_a_weighted_sample_says_nothing_of_items_without_a_chance(scope, least_chance):
    rng = np.random.default_rng(0)
    scores = rng.beta(0.5, 2, 5000)
    truth = (rng.random(5000) < np.select([scores > 0.5, scores > 0.1], [0.97, 0.02], 0.25)).astype(int)
    chances = np.where(scores > 0.1, 0.3, least_chance)
    labels = labels_of(truth, np.flatnonzero(rng.random(5000) < chances))
    fields = {"sampling": "weighted", "inclusion_probabilities": chances, "scope": scope}
    answer = fhat.estimate(scores, labels=labels, metrics=["roc_auc", "average_precision"], **fields)
    found = answer.categories[0].best.metrics
    assert found["roc_auc"].low < roc_auc_score(truth, scores)
    assert found["average_precision"].low < average_precision_score(truth, scores)


@pytest.mark.parametrize("seed", range(6))
def test_a_queue_for_precision_says_nothing_of_the_unflagged(seed):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.2, 2, 4000)
    truth = (rng.random(4000) < np.where(scores > 0.5, 0.99, 0.15)).astype(int)
    made = fhat.plan(scores, require={"precision": 0.9}, budget=50)
    labels = labels_of(truth, made.categories[0].indices)
    answer = fhat.estimate(scores, labels=labels, plan=made.plan, metrics=["average_precision"])
    assert answer.categories[0].best.metrics["average_precision"].low < average_precision_score(truth, scores)
