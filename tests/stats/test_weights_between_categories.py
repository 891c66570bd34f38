"""Averages keep the weights that categories have against each other."""

import numpy as np
import pytest
from sklearn.metrics import f1_score, recall_score, roc_auc_score

import fhat

SIZE, NOISES, WEIGHTS = 300, (0.35, 0.1), (20, 1)


def categories(rng, size=SIZE):
    found = {}
    for noise, weight in zip(NOISES, WEIGHTS, strict=True):
        labels = rng.integers(2, size=size)
        scores = (0.3 + 0.4 * labels + rng.normal(0, noise, size)).clip(0, 1)
        found[f"c{weight}"] = {
            "scores": scores,
            "labels": labels,
            "weights": weight * rng.uniform(1, 2, size),
        }
    return found


def by_scikit_learn(sent):
    def values(scores, labels, weights):
        of_counts = [
            metric(labels, scores >= 0.5, sample_weight=weights) for metric in (recall_score, f1_score)
        ]
        return [*of_counts, roc_auc_score(labels, scores, sample_weight=weights)]

    columns = [list(own.values()) for own in sent.values()]
    positives = [labels @ weights for _, labels, weights in columns]
    weighted = np.average([values(*own) for own in columns], axis=0, weights=positives)
    return np.array([values(*np.hstack(columns)), weighted])


def intervals(sent):
    answer = fhat.estimate(categories=sent, metrics=["roc_auc"], sampling="random")
    found = [(own.recall, own.f1, own.metrics["roc_auc"]) for own in (answer.overall, answer.weighted)]
    return np.array([[(each.low, each.value, each.high) for each in own] for own in found]).transpose(2, 0, 1)


def test_the_values_are_those_of_scikit_learn():
    sent = categories(np.random.default_rng(0))
    assert intervals(sent)[1] == pytest.approx(by_scikit_learn(sent))


@pytest.mark.slow
def test_the_intervals_hold_the_truth_and_are_about_as_wide_as_the_heavy_category_needs():
    rng = np.random.default_rng(1)
    truth = by_scikit_learn(categories(rng, 200_000))
    lows, values, highs = np.array([intervals(categories(rng)) for _ in range(100)]).swapaxes(0, 1)
    assert (lows > truth).sum(axis=0).max() <= 7
    assert (highs < truth).sum(axis=0).max() <= 7
    assert np.all((highs - lows).mean(axis=0) < 6 * values.std(axis=0))


def test_a_light_category_does_not_carry_a_recall_at_a_rate():
    sent = categories(np.random.default_rng(2), 2000)
    answer = fhat.gate(categories=sent, require={"recall_at_fpr:0.1": 0.58}, over="micro", sampling="random")
    assert answer.verdict == "fail"
