"""A cheap second opinion, which guides the labels and is never believed."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn import metrics as sk

from benchmarks import judge as measured
from benchmarks.worlds import synthetic
from tests.asking import ask, assert_alike, codes, labelled, only, refusal, sampled

WORLD = synthetic("cluster", 0.05, size=8000)
BATCH, LABELS = measured.batch_of(WORLD, measured.GOOD)
PLAIN = {name: each for name, each in BATCH.items() if name != "judge"}
SCORES, JUDGE = BATCH["scores"], BATCH["judge"]


def planned(batch, labels=LABELS, **more):
    answer = ask("plan", **batch, budget=300, seed=1, **more)
    return {"plan": answer["plan"], "labels": labelled(labels, answer["categories"][0]["indices"])}


def test_without_labels_its_claims_rest_on_nothing_and_decide_nothing():
    found = only("estimate", **BATCH)
    assert found["judge"]["claims"]["f1"]["value"] == approx(sk.f1_score(JUDGE, SCORES >= 0.5))
    assert (found["judge"]["claims"]["basis"], found["judge"]["precision"]["value"]) == ("scores", None)
    assert_alike(found, only("estimate", **PLAIN), ignore=["judge"])
    decisions = {"decisions": JUDGE, "judge": JUDGE, "require": {"f1": 0.5}, "trust": "scores"}
    assert ask("gate", **decisions)["verdict"] == "undecided"


def test_its_own_metrics_are_against_the_labels_on_the_items_that_it_saw():
    seen = np.arange(8000) % 3 > 0
    grades = [int(1 + 4 * each) if is_seen else None for each, is_seen in zip(JUDGE, seen, strict=True)]
    found = only("estimate", **PLAIN, judge=grades, labels=LABELS)["judge"]
    right = [
        each(LABELS[seen], JUDGE[seen]) for each in (sk.precision_score, sk.recall_score, sk.accuracy_score)
    ]
    assert [found[each]["value"] for each in ("precision", "recall", "accuracy")] == approx(right)
    assert (found["items"], found["threshold"]) == (seen.sum(), 5)
    assert (
        only("estimate", **PLAIN, judge=grades, labels=LABELS, judge_threshold=1)["judge"]["recall"]["value"]
        == 1
    )


def test_a_good_one_shortens_the_bound_and_steadies_the_value():
    (error, distance, saved), (plain_error, plain_distance, _) = (
        measured.estimates(each, LABELS, 12) for each in (BATCH, PLAIN)
    )
    assert error < 0.6 * plain_error
    assert distance < 0.75 * plain_distance
    # A plan without the judge, and with the labels that it is said to save, bounds F1 about as closely.
    goal = {"require": {"f1": round(measured.true_f1(BATCH, LABELS) - 0.1, 2)}, "stopping": "fixed"}
    plans = (
        measured.planned(**PLAIN, labels=LABELS, **goal, budget=measured.BUDGET + round(saved), seed=seed)
        for seed in range(12)
    )
    lows = [measured.ask("estimate", **PLAIN, **drawn, confidence=0.9).overall.f1.low for drawn in plans]
    assert measured.true_f1(BATCH, LABELS) - np.mean(lows) == approx(distance, rel=0.2)


def test_it_cuts_a_random_sample_afterwards():
    request = {"labels": sampled(LABELS, 2000), "sampling": "random"}
    own, plain = (only("estimate", **each, **request) for each in (BATCH, PLAIN))
    assert own["best"]["recall"]["high"] - own["best"]["recall"]["low"] < 0.8 * (
        plain["best"]["recall"]["high"] - plain["best"]["recall"]["low"]
    )
    assert own["judge"]["labels_saved"] > 300


@pytest.mark.parametrize("name", ["Random", "The model's decisions"])
def test_a_useless_one_draws_the_same_items_as_none(name):
    batch, _ = measured.batch_of(WORLD, measured.BAD[name])
    assert planned(batch)["labels"]["index"].tolist() == planned(PLAIN)["labels"]["index"].tolist()
    assert only("estimate", **batch, **planned(batch))["judge"]["labels_saved"] == 0


def test_an_inverted_one_guides_as_well():
    inverted = planned(PLAIN | {"judge": 1 - JUDGE})
    assert set(inverted["labels"]["index"]) == set(planned(BATCH)["labels"]["index"])


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_a_plan_needs_the_same_judge_again_and_can_be_extended(stopping):
    goal = {"require": {"f1": 0.2}}
    drawn = planned(BATCH, stopping=stopping, **goal)
    assert (drawn["plan"]["version"], planned(PLAIN)["plan"]["version"]) == (2, 1)
    assert ask("gate", **BATCH, **drawn, **goal)["verdict"] == "pass"
    assert refusal("gate", **PLAIN, **drawn).pointer == "/judge"
    assert refusal("gate", **PLAIN, **drawn, judge=np.roll(JUDGE, 1)).pointer == "/judge"
    longer = ask("plan", **BATCH, **goal, plan=drawn["plan"], budget=600)
    assert longer["plan"]["version"] == 2
    assert set(drawn["labels"]["index"]) < set(longer["categories"][0]["indices"])


def test_an_edited_plan_of_format_2_is_refused():
    drawn = planned(BATCH)
    drawn["plan"]["categories"][0]["judge"] = None
    assert refusal("estimate", **BATCH, **drawn).pointer == "/plan"


def test_it_guides_a_model_without_scores():
    decided = {"decisions": (SCORES >= 0.5) * 1, "scope": "batch"}
    (error, distance, _), (plain_error, plain_distance, _) = (
        measured.estimates(each, LABELS, 12) for each in (decided | {"judge": JUDGE}, decided)
    )
    assert error < 0.6 * plain_error
    assert distance < plain_distance


def test_it_names_classes():
    rng, names = np.random.default_rng(0), np.array(["cat", "dog", "fox"])
    true = rng.choice(names, 900)
    decided, judge = (np.where(rng.random(900) < each, true, rng.choice(names, 900)) for each in (0.6, 0.9))
    batch = {"decisions": decided, "judge": [None, *judge[1:]], "scope": "batch"}
    found = [each["judge"] for each in ask("estimate", **batch, labels=true)["categories"]]
    assert [each["recall"]["value"] for each in found] == approx(
        sk.recall_score(true[1:], judge[1:], average=None)
    )
    assert [each["claims"]["f1"]["value"] for each in found] == approx(
        sk.f1_score(judge[1:], decided[1:], average=None)
    )
    answer = ask("plan", **batch, budget=100)
    labels = labelled(true, sorted({at for each in answer["categories"] for at in each["indices"]}))
    macro = ask("estimate", **batch, plan=answer["plan"], labels=labels)["macro"]["f1"]
    assert macro["low"] < sk.f1_score(true, decided, average="macro") < macro["high"]
    assert refusal("estimate", **batch | {"judge": ["cow"] * 900}).pointer == "/judge/0"


def test_one_that_saw_nothing_changes_nothing():
    batch = PLAIN | {"judge": [None] * 8000}
    found = only("estimate", **batch, **planned(batch))
    assert (found["judge"]["items"], found["judge"]["claims"]) == (0, None)
    assert_alike(found["best"], only("estimate", **PLAIN, **planned(PLAIN))["best"], within=0.01)


@pytest.mark.parametrize(
    ("more", "at"),
    [
        ({"judge": [1, "spam"]}, "/judge/1"),
        ({"judge": [1]}, "/judge"),
        ({"judge_threshold": 2}, "/judge_threshold"),
    ],
)
def test_refusals(more, at):
    assert refusal("estimate", scores=[0.9, 0.1], **more).pointer == at


@pytest.mark.parametrize("leak", ["only the labelled", "only the errors found", "overwritten"])
def test_one_that_knows_of_the_labels_is_left_out(leak):
    request = {"labels": sampled(LABELS, 2000), "sampling": "random"}
    is_labelled = np.isin(np.arange(8000), request["labels"]["index"])
    judge = {
        "only the labelled": np.where(is_labelled, JUDGE, None),
        "only the errors found": np.where(is_labelled & ((SCORES >= 0.5) != LABELS), LABELS, None),
        "overwritten": np.where(is_labelled, LABELS, SCORES >= 0.5),
    }[leak]
    found = only("estimate", **PLAIN, **request, judge=judge)
    assert "judge_unused" in codes(found)
    assert found["best"] == only("estimate", **PLAIN, **request)["best"]
    assert found["judge"]["accuracy"]["value"] > 0.95
    assert "judge_unused" not in codes(only("estimate", **BATCH, **request))


@pytest.mark.parametrize(
    ("judge", "threshold", "said"),
    [
        ([0, 1, -1], 1, True),
        ([0, 3, 2], 2, True),
        ([0.2, 0.3, 0], 0.5, True),
        (["No", "yes", None], 0.5, False),
    ],
)
def test_grades_that_may_be_misread_get_a_notice(judge, threshold, said):
    found = only("estimate", scores=[0.1, 0.9, 0.5], judge=judge)
    assert (found["judge"]["threshold"], "judge_grades" in codes(found)) == (threshold, said)
