"""A review band, and a test set that judges many tries."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import beta

import fhat
from tests.asking import ask, labelled, population, refusal, values

RANDOM = {"sampling": "random"}
SCORES, LABELS = population(4000)
BAND = [0.2, 0.8]
IS_DECIDED = (SCORES < 0.2) | (SCORES >= 0.8)


def test_the_metrics_are_those_of_the_items_outside_the_band():
    answer = ask("estimate", scores=SCORES, labels=LABELS, **RANDOM, review=BAND)
    rest = ask("estimate", scores=SCORES[IS_DECIDED], labels=LABELS[IS_DECIDED], **RANDOM)
    assert answer["overall"]["f1"] == rest["overall"]["f1"]
    count, size = (~IS_DECIDED).sum(), len(SCORES)
    exact = count / size, beta.ppf(0.025, count, size - count + 1), beta.ppf(0.975, count + 1, size - count)
    assert [answer["review_rate"][end] for end in ("value", "low", "high")] == pytest.approx(exact)


@pytest.mark.parametrize("float32", [False, True])
def test_the_lower_end_goes_to_people_and_the_upper_is_flagged_whatever_the_default_threshold(float32):
    sent = {"scores": [0.6, 0.7, 0.8, 0.9], "labels": [0, 1, 1, 1], "scope": "batch", "float32": float32}
    answer = ask("estimate", **sent, review=[0.7, 0.9])
    assert (answer["review_rate"]["value"], values(answer["overall"])["accuracy"]) == (0.5, 1)


def test_for_classes_the_band_is_on_the_top_score():
    rng = np.random.default_rng(0)
    scores, labels = softmax(rng.normal(0, 2, (500, 3)), axis=1), rng.integers(3, size=500)
    answer = ask("estimate", scores=scores, labels=labels, classes=[0, 1, 2], **RANDOM, review=[0, 0.7])
    is_decided = scores.max(axis=1) >= 0.7
    assert answer["accuracy"]["value"] == pytest.approx((scores.argmax(axis=1) == labels)[is_decided].mean())


def test_an_item_goes_to_people_for_any_of_its_labels():
    sent = {
        "scores": [[0.5, 0.9], [0.1, 0.5], [0.9, 0.1], [0.1, 0.9]],
        "classes": ["a", "b"],
        "task": "multilabel",
    }
    assert ask("estimate", **sent, review=BAND)["review_rate"]["value"] == 0.5


def test_a_slice_that_goes_wholly_to_people_fails_a_maximum_on_the_share():
    slices = {"kind": np.where(~IS_DECIDED & (np.arange(4000) < 1000), "hard", "usual")}
    sent = {"scores": SCORES, "labels": LABELS, **RANDOM, "review": BAND, "require": {"f1": 0.8}}
    verdicts = [
        ask("gate", **sent, at_most={"review_rate": 0.4}, slices=by)["verdict"] for by in (None, slices)
    ]
    assert verdicts == ["pass", "fail"]


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
@pytest.mark.parametrize("planned_with", [BAND, None])
def test_a_plan_serves_a_band_whether_or_not_it_was_drawn_with_it(stopping, planned_with):
    sent = {"scores": SCORES, "require": {"f1": 0.8}}
    plan = ask("plan", **sent, review=planned_with, budget=1000, stopping=stopping)
    drawn = plan["categories"][0]["indices"]
    assert IS_DECIDED[drawn].all() == bool(planned_with)
    given = {"review": BAND, "plan": plan["plan"], "labels": labelled(LABELS, drawn)}
    assert ask("gate", **sent, **given)["verdict"] == "pass"
    assert ask("gate", **sent | {"require": {"f1": 0.895}}, **given)["next_step"]["action"]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"review": [0.8, 0.2]}, "review_invalid"),
        ({"review": [0, 1]}, "review_invalid"),
        ({"threshold": 0.9}, "review_invalid"),
        ({"review": "search"}, "review_unsupported"),
        ({"review": None, "at_most": {"review_rate": 0.2}}, "review_needed"),
        ({"scores": None, "decisions": [0, 1]}, "needs_scores"),
    ],
)
def test_a_band_that_cannot_be_laid_is_refused(changes, code):
    assert refusal("gate", **{"scores": [0.1, 0.9], "review": BAND} | changes).code == code


@pytest.mark.parametrize("route", ["gate", "estimate"])
def test_each_of_several_tries_gets_its_share_of_the_error_rate(route):
    sent = {"scores": SCORES, "labels": LABELS, **RANDOM} | (
        {"require": {"f1": 0.7}} if route == "gate" else {}
    )
    tried, strict = ask(route, **sent, tries=10), ask(route, **sent, confidence=0.995)
    one, other = (
        own["categories"][0]["checks"][0] if route == "gate" else own["overall"]["f1"]
        for own in (tried, strict)
    )
    assert (one["low"], tried["confidence"]) == (pytest.approx(other["low"]), 0.95)


def test_a_band_that_holds_every_item_is_refused_with_clusters_too():
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate([0.4, 0.5, 0.6, 0.55], review=[0.1, 0.9], clusters=[0, 0, 1, 1])
    assert caught.value.faults[0].code == "review_invalid"


def test_a_search_passes_over_bands_that_hold_the_whole_reference():
    def draw(size, surest):
        top, sureness = rng.integers(3, size=size), rng.uniform(0.5, surest, (size, 1))
        scores = np.where(top[:, None] == np.arange(3), sureness, (1 - sureness) / 2)
        return {"scores": scores, "labels": np.where(rng.random(size) < sureness[:, 0], top, (top + 1) % 3)}

    rng = np.random.default_rng(0)
    sent = {"reference": draw(200, 0.9), "scores": draw(1000, 0.99)["scores"], "classes": [0, 1, 2]}
    answer = fhat.choose(**sent, review="search", require={"accuracy": 0.95}, trust="reference")
    assert answer.verdict != "pass"


@pytest.mark.parametrize("as_matrix", [False, True])
def test_an_invalid_decision_goes_to_people_only_if_its_score_lies_in_the_band(as_matrix):
    labels = np.arange(1000) % 3
    decisions = np.where(np.isin(np.arange(1000) // 50, [0, 1, 19]), "no idea", labels.astype(str))
    confidence = np.where(np.arange(1000) < 800, 0.95, 0.5)
    matrix = np.where(labels[:, None] == np.arange(3), confidence[:, None], (1 - confidence[:, None]) / 2)
    sent = {"scores": matrix} if as_matrix else {"scores": confidence, "score_of": "decision"}
    sent |= {"decisions": decisions, "labels": labels, "classes": [0, 1, 2], **RANDOM}
    answer = fhat.estimate(**sent, review=[0, 0.65], metrics=["invalid_rate"])
    assert [answer.accuracy.value, answer.invalid_rate.value] == pytest.approx([7 / 8, 1 / 8])
    assert answer.review_rate.value == pytest.approx(0.2)
    assert not answer.notices
    assert not fhat.choose(**sent, review="search", require={"accuracy": 0.95})
