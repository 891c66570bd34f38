"""A calibrator has the safeguards that the same labels have as a reference."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fhat


def draw(size, prevalence, seed, apart=2.5):
    rng = np.random.default_rng(seed)
    labels = (rng.random(size) < prevalence).astype(int)
    return expit(apart * (rng.normal(size=size) + apart * labels) - apart**2 / 2), labels


def codes(answer):
    return {notice.code for notice in answer.categories[0].notices}


@pytest.mark.parametrize(("columns", "verdict"), [({}, "undecided"), ({"weight": ""}, "pass")])
def test_a_calibrator_does_not_settle_a_doubt_on_its_sample(columns, verdict):
    scores, labels = draw(3000, 0.5, 0)
    frame = pd.DataFrame({"score": scores, "label": labels, "sample_weight": np.where(labels, 1, 4.0)})
    made = fhat.calibrate(frame, sampling="random", columns=columns)
    answer = fhat.gate(
        draw(20_000, 0.5, 1)[0], calibrator=made, trust="reference", require={"precision": 0.8}
    )
    assert answer.verdict == verdict


@pytest.mark.parametrize("is_adjusted", [False, True])
def test_no_calibrator_is_made_for_an_unknown_prevalence(is_adjusted):
    reference = dict(zip(("scores", "labels"), draw(2000, 0.5, 0), strict=True), sampling="by_class")
    with pytest.raises(fhat.InputError) as caught:
        fhat.calibrate(draw(2000, 0.1, 1)[0], reference=reference, adjust_prevalence=is_adjusted)
    assert caught.value.faults[0].code == "prevalence_needed"


def test_a_reference_heeds_decisions_that_know_more_than_the_scores():
    def decided(size, seed):
        scores, labels = draw(size, 0.2, seed, 1.5)
        agrees = np.random.default_rng(seed + 9).normal(size=size) + 2.5 * labels > 1.25
        return {"scores": scores, "decisions": (scores > 0.4) & agrees, "labels": labels}

    batch = decided(50_000, 1)
    truth, flagged = batch.pop("labels") == 1, batch["decisions"]
    made = fhat.calibrate(**decided(5000, 0), sampling="random")
    of_all, of_three = (
        fhat.calibrate(
            batch["scores"][rows], decisions=flagged[rows], calibrator=made, include_probabilities=True
        )
        for rows in (slice(None), slice(3))
    )
    assert of_three.categories[0].probabilities == of_all.categories[0].probabilities[:3]
    best = fhat.estimate(**batch, calibrator=made).categories[0].best
    assert best.precision.value == pytest.approx(truth[flagged].mean(), abs=0.03)
    assert best.recall.value == pytest.approx(flagged[truth].mean(), abs=0.03)


def test_adjusted_probabilities_are_the_ones_diagnosed():
    scores, labels = draw(2000, 0.3, 0)
    made = fhat.calibrate(scores, labels=labels, sampling="random")
    scores, labels = draw(50_000, 0.3, 1)
    kept = (scores > 0.15) & (scores < 0.6)
    fields = {"labels": labels[kept], "sampling": "random", "include_probabilities": True}
    answer = fhat.calibrate(scores[kept], calibrator=made, adjust_prevalence=True, **fields)
    (category,) = answer.categories
    assert category.after.brier == pytest.approx(np.mean((category.probabilities - labels[kept]) ** 2))
    assert {"scores_drifted", "prevalence_unexplained"} <= codes(answer)


def test_reversed_scores_are_noticed_wherever_the_labels_are():
    scores, labels = draw(2000, 0.3, 0)
    assert "scores_reversed" in codes(fhat.calibrate(1 - scores, labels=labels, sampling="random"))
    reference = {"scores": 1 - scores, "labels": labels}
    assert "scores_reversed" in codes(fhat.estimate(1 - scores, reference=reference))


def test_one_ignored_label_leaves_a_sample_fit_for_a_calibrator():
    scores, labels = draw(4000, 0.3, 0)
    labels[0] = -100
    sample = {"index": np.arange(1200), "value": labels[:1200]}
    made = fhat.calibrate(scores, labels=sample, sampling="random", ignore_label=-100)
    assert made.categories[0].calibrator.basis == "reference"


@pytest.mark.parametrize("as_table", [False, True])
def test_the_calibrator_of_one_class_serves_that_class(as_table, tmp_path):
    rng = np.random.default_rng(0)
    scores = rng.dirichlet(np.ones(3), 600)
    labels = np.array(["a", "b", "c"])[(rng.random((600, 1)) > scores.cumsum(axis=1)).sum(axis=1)]
    batch = {"scores": scores, "classes": ["a", "b", "c"], "positive": "b"}
    fitted = fhat.calibrate(**batch, labels=labels, sampling="random")
    if as_table:
        pd.DataFrame(scores, columns=["score_a", "score_b", "score_c"]).to_csv(
            tmp_path / "a.csv", index=False
        )
        batch = {"scores": tmp_path / "a.csv", "positive": "b"}
    (category,) = fhat.estimate(**batch, calibrator=fitted).categories
    assert (category.name, category.best.basis) == ("b", "reference")
