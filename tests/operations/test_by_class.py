"""A set in which each class was drawn apart."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import beta
from sklearn import metrics as sk

from benchmarks.drawn_sets import balanced, precision_at
from tests.asking import ask, assert_alike, codes, confusion, only, refusal

SET = confusion(tp=800, fp=10, fn=200, tn=990) | {"sampling": "by_class"}
SCORED = balanced(np.random.default_rng(0), 0.8, 0.02)
SHARES = {"a": 0.7, "b": 0.25, "c": 0.05}
TRUE = np.repeat(list(SHARES), 300)
DECIDED = np.where(np.arange(900) % 5 == 0, np.random.default_rng(0).choice(list(SHARES), 900), TRUE)
CLASSES = {"decisions": DECIDED, "labels": TRUE, "sampling": "by_class"}


def test_precision_is_that_of_production():
    best = only("estimate", **SET, prevalence=0.02, metrics=["prevalence"])["best"]
    assert best["precision"]["value"] == approx(0.02 * 0.8 / (0.02 * 0.8 + 0.98 * 0.01))
    # Nearly all the doubt is in the false positive rate, whose exact bounds these are.
    ends = [precision_at(0.02, 0.8, rate) for rate in (beta.ppf(0.975, 11, 990), beta.ppf(0.025, 10, 991))]
    assert [best["precision"]["low"], best["precision"]["high"]] == approx(ends, abs=0.015)
    assert best["metrics"]["prevalence"] == approx({"value": 0.02, "low": 0.02, "high": 0.02, "reason": None})


@pytest.mark.parametrize("prevalence", [None, 0.02, [0.01, 0.4]])
def test_each_classs_rate_has_its_exact_bounds(prevalence):
    best = only("estimate", **SET, prevalence=prevalence, metrics=["fpr"])["best"]
    assert (best["recall"]["low"], best["recall"]["high"]) == approx(
        beta.ppf([0.025, 0.975], [800, 801], [201, 200])
    )
    assert best["metrics"]["fpr"]["high"] == approx(beta.ppf(0.975, 11, 990))


def test_without_a_prevalence_only_what_does_not_depend_on_it_has_a_value():
    free = {"recall", "fnr", "specificity", "fpr", "balanced_accuracy", "roc_auc", "recall_at_fpr:0.05"}
    others = {
        "precision",
        "f1",
        "accuracy",
        "npv",
        "mcc",
        "missed",
        "average_precision",
        "recall_at_precision:0.5",
    }
    found = only("estimate", **SCORED, metrics=sorted(free | others))
    metrics = found["best"]["metrics"]
    assert {name for name, each in metrics.items() if each["value"] is not None} == free
    assert all("prevalence" in metrics[each]["reason"] for each in others)
    assert (found["calibration"], "lewis" in found["estimates"]) == (None, False)
    assert ask("gate", **SCORED, require={"recall": 0.7})["verdict"] == "pass"
    answer = ask("gate", **SCORED, require={"precision": 0.01}, trust="scores")
    assert (answer["verdict"], answer["next_step"]["action"]) == ("undecided", "options")


@pytest.mark.parametrize("prevalence", [0.01, 0.013, 0.2, 0.43, 0.6])
def test_a_range_covers_every_prevalence_in_it(prevalence):
    names = ["precision", "f1", "accuracy", "npv", "mcc", "average_precision"]
    ranged, own = (
        only("estimate", **SCORED, prevalence=each, metrics=names)["best"]["metrics"]
        for each in ([0.01, 0.6], prevalence)
    )
    for name in names:
        assert (
            ranged[name]["low"] - 0.01 < own[name]["low"] < own[name]["high"] < ranged[name]["high"] + 0.01
        ), name


def test_the_ranking_is_scikit_learns_with_the_classes_weights():
    weights = np.where(SCORED["labels"], 0.02, 0.98)
    found = only("estimate", **SCORED, prevalence=0.02, metrics=["roc_auc", "average_precision"])["best"][
        "metrics"
    ]
    for name, score in (("roc_auc", sk.roc_auc_score), ("average_precision", sk.average_precision_score)):
        assert found[name]["value"] == approx(
            score(SCORED["labels"], SCORED["scores"], sample_weight=weights)
        )
    assert found["roc_auc"]["high"] - found["roc_auc"]["low"] < 0.02


def test_a_confusion_matrix_is_its_items():
    rows = {"scores": [0.8, 0.8, 0.2, 0.2], "labels": [1, 0, 1, 0], "counts": [800, 10, 200, 990]}
    found = only("estimate", **rows, sampling="by_class", prevalence=0.02)
    assert_alike(found["best"], only("estimate", **SET, prevalence=0.02)["best"])
    assert (found["items"], found["labeled"], found["predicted_positive"]) == (2000, 2000, 810)


def test_the_answer_shows_precision_by_prevalence():
    found = only("estimate", **SET, prevalence=0.02)
    curve = {each["prevalence"]: each["precision"] for each in found["by_prevalence"]}
    assert [each["value"] for each in curve.values()] == approx(
        [precision_at(each, 0.8, 0.01) for each in curve]
    )
    assert curve[0.02] == approx(found["best"]["precision"])


def test_an_undeclared_set_is_offered_both_words():
    answer = ask("gate", **SET | {"sampling": None}, require={"f1": 0.5})
    for text in (answer["summary"], answer["categories"][0]["notices"][0]["message"]):
        assert "`sampling: random`" in text
        assert "`sampling: by_class`" in text


def test_advice_asks_for_the_class_that_is_lacking():
    goal = {"sampling": "by_class", "prevalence": 0.02, "require": {"precision": 0.62}}
    answer = ask("gate", **confusion(400, 2, 100, 498), **goal)
    step = answer["next_step"]
    assert step["positives"] == 500
    assert f"Add {step['negatives'] - 500:,} negatives" in answer["summary"]
    wrong = round(step["negatives"] * 0.004)
    larger = confusion(400, wrong, 100, step["negatives"] - wrong)
    assert ask("gate", **larger, **goal, confidence=step["confidence"])["verdict"] == "pass"


@pytest.mark.parametrize(
    "sent",
    [
        {"prevalence": SHARES},
        {"prevalence": {"a": 0.7, "c": 0.05}},
        {"categories": {name: {"prevalence": share} for name, share in SHARES.items()}},
    ],
)
def test_classes_take_a_share_each(sent):
    answer, weights = ask("estimate", **CLASSES, **sent), [SHARES[each] for each in TRUE]
    right = sk.precision_score(TRUE, DECIDED, average=None, sample_weight=weights)
    assert [each["best"]["precision"]["value"] for each in answer["categories"]] == approx(right)
    assert answer["accuracy"]["value"] == approx(sk.accuracy_score(TRUE, DECIDED, sample_weight=weights))
    assert answer["macro"]["f1"]["value"] == approx(
        sk.f1_score(TRUE, DECIDED, average="macro", sample_weight=weights)
    )


def test_classes_without_shares_have_just_recall_and_its_macro_average():
    answer = ask("estimate", **CLASSES, metrics=["fpr"])
    assert answer["macro"]["recall"]["value"] == approx(sk.balanced_accuracy_score(TRUE, DECIDED))
    assert [answer[each]["recall"]["value"] for each in ("overall", "weighted")] == [None, None]
    assert answer["categories"][0]["best"]["metrics"]["fpr"]["value"] is None
    gate = {**CLASSES, "require": {"recall": 0.5}}
    assert [ask("gate", **gate, over=each)["verdict"] for each in ("macro", "micro")] == ["pass", "undecided"]


def test_one_share_for_the_positive_class_assumes_the_others_mix():
    found = only("estimate", **CLASSES, positive="c", prevalence=[0.04, 0.06])
    assert "class_mix_assumed" in codes(found)
    assert "class_mix_assumed" not in codes(only("estimate", **CLASSES, positive="c", prevalence=SHARES))


def test_each_category_has_its_own():
    own = confusion(800, 10, 200, 990)
    answer = ask(
        "estimate",
        categories={"a": own, "b": own | {"prevalence": 0.5}},
        sampling="by_class",
        prevalence=0.02,
    )
    found = [each["best"]["precision"]["value"] for each in answer["categories"]]
    assert found == approx([precision_at(each, 0.8, 0.01) for each in (0.02, 0.5)])


@pytest.mark.parametrize("prevalence", [0.02, [0.015, 0.025]])
def test_a_balanced_reference_speaks_for_production(prevalence):
    batch = balanced(np.random.default_rng(1), 0.8, 0.02, 1000, 49_000)
    found = only("estimate", scores=batch["scores"], reference=SCORED | {"prevalence": prevalence})
    precision, true = found["best"]["precision"], precision_at(0.02, 0.8, 0.02)
    assert true - 0.25 < precision["low"] < true < precision["high"] < true + 0.25
    assert "scores_drifted" not in codes(found)


def test_a_slice_keeps_a_references_range():
    scores = balanced(np.random.default_rng(1), 0.8, 0.02, 200, 9800)["scores"]
    reference = SCORED | {"prevalence": [0.01, 0.05]}
    found = only("estimate", scores=scores, reference=reference, slices={"s": np.arange(10_000) % 2})
    assert found["slices"][0]["best"]["precision"]["low"] < found["best"]["precision"]["low"] + 0.02


def test_a_calibrator_learns_productions_probabilities():
    found = only("calibrate", **SCORED, prevalence=0.02)
    assert found["calibrator"]["prevalence"] == approx(0.02, abs=0.003)


@pytest.mark.parametrize(
    ("route", "request_", "at"),
    [
        ("estimate", SET | {"prevalence": 2}, "/prevalence"),
        ("estimate", SET | {"prevalence": [0.3, 0.1]}, "/prevalence"),
        ("estimate", SET | {"prevalence": {"spam": 0.1}}, "/prevalence/spam"),
        ("estimate", SET | {"sampling": "random", "prevalence": 0.02}, "/prevalence"),
        ("estimate", SET | {"scope": "batch"}, "/scope"),
        (
            "estimate",
            {"scores": [0.9, 0.1, 0.2], "labels": [1, 0, None], "sampling": "by_class"},
            "/sampling",
        ),
        (
            "estimate",
            {"scores": [0.9, 0.1, 0.2], "labels": [1, 0, "skip"], "sampling": "by_class"},
            "/sampling",
        ),
        ("estimate", {"scores": [0.9, 0.1], "labels": [1, 1], "sampling": "by_class"}, "/labels"),
        ("estimate", {"scores": [0.9], "reference": SCORED}, "/reference/prevalence"),
        ("estimate", CLASSES | {"prevalence": 0.02}, "/prevalence"),
        ("estimate", CLASSES | {"prevalence": SHARES | {"a": 0.5}}, "/prevalence"),
        ("estimate", CLASSES | {"prevalence": SHARES | {"a": [0.6, 0.8]}}, "/prevalence"),
        ("estimate", CLASSES | {"task": "multilabel"}, "/sampling"),
        ("plan", SET, "/sampling"),
        (
            "calibrate",
            {"scores": [0.9], "reference": SCORED | {"prevalence": [0.01, 0.03]}, "adjust_prevalence": True},
            "/reference/prevalence",
        ),
        ("matrix", SET, "/prevalence"),
        ("calibrate", SET | {"prevalence": [0.01, 0.03]}, "/prevalence"),
    ],
)
def test_refusals(route, request_, at):
    assert refusal(route, **request_).pointer == at
