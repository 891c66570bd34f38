"""A model that is bad just where the design sees poorly gets no pass."""

import numpy as np
import pytest
from scipy.special import expit

import fhat

RANDOM = {"sampling": "random"}


def passes(gate, trials=20):
    return sum(gate(np.random.default_rng(seed)).verdict == "pass" for seed in range(trials))


def test_a_heavy_cluster_may_be_missing_from_a_slice():
    def gate(rng):
        is_german, weights = rng.random(600) < 0.07, np.where(rng.random(600) < 0.03, 20.0, 1.0)
        labels, user = rng.integers(2, size=600), np.arange(600).repeat(10)
        decisions = labels ^ (is_german & (weights > 1))  # The accuracy in German is 0.62.
        columns = {"decisions": decisions[user], "labels": labels[user], "weights": weights[user]}
        slices = {"language": np.where(is_german, "de", "en")[user]}
        return fhat.gate(**columns, clusters=user, slices=slices, require={"accuracy": 0.8}, **RANDOM)

    assert passes(gate) <= 1


def test_a_whole_cluster_may_lie_in_a_slice_that_has_little_of_the_others():
    def gate(rng):
        user, labels = np.arange(100).repeat(20), rng.integers(2, size=2000)
        is_fan = (rng.random(100) < 0.01)[user]
        slices = {"topic": np.where(is_fan | (rng.random(2000) < 0.05), "x", "other")}  # In x it is 0.83.
        columns = {"decisions": labels ^ is_fan, "labels": labels, "clusters": user, "slices": slices}
        return fhat.gate(**columns, require={"accuracy": 0.85}, **RANDOM)

    assert passes(gate) <= 1


def test_a_weighted_mean_on_a_reference_has_an_upper_bound():
    def draw(rng, size):
        labels = rng.random((size, 3)) < 0.3
        return expit(2.5 * (labels - 0.5) + rng.normal(0, 1.3, (size, 3))), labels

    def gate(rng):
        (scores, truth), reference = draw(rng, 2000), draw(rng, 300)
        missed = np.average((truth & (scores < 0.5)).mean(axis=0), weights=truth.sum(axis=0))
        fields = {"classes": list("abc"), "task": "multilabel", "scope": "batch", "trust": "reference"}
        fields["reference"] = {"scores": reference[0], "labels": reference[1].astype(int)}
        return fhat.gate(scores, at_most={"missed": missed - 0.001}, over="weighted", **fields)

    assert passes(gate) <= 1


def test_accuracy_on_a_reference_heeds_a_shift_towards_a_weak_class():
    def draw(rng, size, mix):
        top, sureness = rng.choice(3, size, p=mix), rng.uniform(0.6, 0.99, (size, 1))
        is_right = rng.random(size) < np.array([0.97, 0.97, 0.3])[top]
        scores = np.where(top[:, None] == np.arange(3), sureness, (1 - sureness) / 2)
        return {"scores": scores, "labels": np.where(is_right, top, (top + rng.integers(1, 3, size)) % 3)}

    def gate(rng):
        fields = {
            "classes": [0, 1, 2],
            "trust": "reference",
            "reference": draw(rng, 10_000, [0.35, 0.35, 0.3]),
        }
        scores = draw(rng, 20_000, [0.32, 0.32, 0.36])["scores"]  # Its accuracy is 0.729.
        return fhat.gate(scores, require={"accuracy": 0.75}, **fields)

    assert passes(gate, 3) == 0


def test_a_references_ignored_items_may_be_in_the_batch_too():
    def draw(rng, size):
        is_junk, scores = rng.random(size) < 0.5, rng.random(size)
        labels = np.where(is_junk, -100, rng.random(size) < scores)
        return {"scores": np.where(is_junk, 0.95 + scores / 20, scores), "labels": labels}

    def gate(rng):  # Among the others, the precision is 0.75.
        fields = {"reference": draw(rng, 3000), "ignore_label": -100, "trust": "reference"}
        return fhat.gate(draw(rng, 5000)["scores"], require={"precision": 0.8}, **fields)

    assert passes(gate, 3) == 0


def reviewed(size, share, first, **more):
    labels = np.arange(size) % 2
    scores = np.where(np.arange(size) < share * size, 0.5, 0.1 + 0.8 * labels)
    return {"scores": scores, "labels": labels, "ids": first + np.arange(size), **more}


@pytest.mark.parametrize(
    ("categories", "rate"),
    [
        (
            {
                "a": reviewed(2000, 0.01, 0, weights=[1] * 2000),
                "b": reviewed(400, 0.3, 5000, weights=[100] * 400),
            },
            12020 / 42000,
        ),
        ({name: reviewed(800, 0, 0) for name in "abcde"} | {"z": reviewed(400, 0.5, 5000)}, 200 / 1200),
        ({"a": reviewed(600, 0.1, 0, weights=[300] * 600), "b": reviewed(400, 0.3, 5000)}, 180 / 1000),
    ],
    ids=["weights", "ids with more rows than others", "weights of one alone"],
)
def test_the_share_in_review_is_of_items_by_their_weights(categories, rate):
    answer = fhat.estimate(categories=categories, review=[0.4, 0.6], **RANDOM)
    assert answer.review_rate.value == pytest.approx(rate)


def test_an_averages_slice_has_the_items_of_all_categories():
    language, labels = np.repeat(["en", "de"], [400, 20]), np.arange(420) % 2
    own = {"decisions": labels ^ (language == "de"), "labels": labels, "slices": {"language": language}}
    categories = {f"c{at}": own | {"ids": 1000 * at + np.arange(420)} for at in range(10)}
    answer = fhat.gate(categories=categories, over="micro", require={"f1": 0.9}, min_slice_items=50, **RANDOM)
    assert answer.verdict == "fail"
