"""Slices are domains of the one sample."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn import metrics as sk

import fhat
from tests.asking import ask, codes, labelled, only, population, refusal, sampled

SIZE = 6000
_rng = np.random.default_rng(14)
LANGUAGE = _rng.choice(["en", "de", "sw"], SIZE, p=[0.7, 0.25, 0.05])
REGION = _rng.choice(["EU", "US"], SIZE)
FAIR, LABELS = population(SIZE)
SCORES = np.where(LANGUAGE == "sw", FAIR**6, FAIR)
SLICES = {"language": LANGUAGE, "region": REGION}
BATCH = {"scores": SCORES, "labels": LABELS, "slices": SLICES, "sampling": "random"}


def by_value(owner, field):
    return {each["value"]: each[field] for each in owner["slices"]}


@pytest.mark.parametrize("by", SLICES)
def test_values_and_gaps_are_fairlearns(by):
    functions = {"precision": sk.precision_score, "recall": sk.recall_score, "fpr": false_positive_rate}
    frame = MetricFrame(metrics=functions, y_true=LABELS, y_pred=SCORES >= 0.5, sensitive_features=SLICES[by])
    areas = MetricFrame(metrics=sk.roc_auc_score, y_true=LABELS, y_pred=SCORES, sensitive_features=SLICES[by])
    answer = ask("gate", **BATCH, scope="batch", max_gap=dict.fromkeys([*functions, "roc_auc"], 1))
    slices = [each for each in answer["estimate"]["categories"][0]["slices"] if each["by"] == by]
    assert len(slices) == len(frame.by_group)
    for each in slices:
        found = each["best"] | each["best"]["metrics"]
        right = dict(frame.by_group.loc[each["value"]], roc_auc=areas.by_group[each["value"]])
        assert {name: found[name]["value"] for name in right} == approx(right, abs=1e-9)
    gaps = {each["metric"]: each["value"] for each in answer["categories"][0]["checks"] if each["by"] == by}
    assert gaps == approx(dict(frame.difference(), roc_auc=areas.difference()), abs=1e-9)


def test_the_whole_counts_each_item_once():
    whole, sliced = (only("estimate", **BATCH | {"slices": each}) for each in (None, SLICES))
    assert sliced == whole | {"slices": sliced["slices"]}
    assert sum(each["items"] for each in sliced["slices"]) == 2 * SIZE


def test_a_bad_slice_fails_a_model_that_passes_as_a_whole():
    assert ask("gate", **BATCH | {"slices": None}, require={"recall": 0.65})["verdict"] == "pass"
    answer = ask("gate", **BATCH, require={"recall": 0.65})
    verdicts = by_value(answer["categories"][0], "verdict")
    assert (answer["verdict"], verdicts.pop("sw"), set(verdicts.values())) == ("fail", "fail", {"pass"})
    assert "'sw'" in answer["headline"]


@pytest.mark.parametrize(
    ("fields", "verdict", "of_worst"),
    [
        ({"slice_require": {"recall": 0.1}}, "pass", "pass"),
        ({"slice_require": {}}, "pass", None),
        ({"slice_at_most": {"fnr": 0.4}}, "fail", "fail"),
        ({"min_slice_items": 400}, "pass", None),
        ({"slice_require": {}, "max_gap": {"recall": 0.2}}, "fail", None),
        ({"min_slice_items": 400, "max_gap": {"recall": 0.2}}, "pass", None),
    ],
    ids=str,
)
def test_what_a_slice_must_meet(fields, verdict, of_worst):
    answer = ask("gate", **BATCH, require={"recall": 0.65}, **fields)
    assert (answer["verdict"], by_value(answer["categories"][0], "verdict")["sw"]) == (verdict, of_worst)
    assert bool(re.search("400 .*'sw'", answer["headline"])) == ("min_slice_items" in fields)


def test_a_slice_of_a_random_sample_has_the_exact_bound_of_its_own_labels():
    labels = sampled(LABELS, 60)
    batch = {"scores": np.full(SIZE, 0.9), "threshold": 0.5, "slices": {"region": REGION}}
    check = only("gate", **batch, labels=labels, sampling="random", require={"precision": 0.5})["slices"][0][
        "checks"
    ][0]
    own = labels["value"][REGION[labels["index"]] == "EU"]
    assert check["low"] == approx(stats.beta.ppf(0.05, own.sum(), len(own) - own.sum() + 1))


def test_labels_keep_their_weights_in_a_slice():
    """Right items are drawn ten times as often as wrong ones, in a slice where half are wrong."""
    labels, slices = np.arange(SIZE) % 2, np.arange(SIZE) % 4 // 2
    chances = np.where(labels, 0.5, 0.05)
    drawn = np.flatnonzero(np.random.default_rng(0).random(SIZE) < chances)
    batch = {"scores": np.full(SIZE, 0.9), "slices": {"s": slices}, "labels": labelled(labels, drawn)}
    for design in ({"inclusion_probabilities": chances}, {"strata": labels}):
        sampling = "stratified" if "strata" in design else "weighted"
        for each in only("estimate", **batch, **design, sampling=sampling)["slices"]:
            found = each["best"]["precision"]
            assert 0.35 < found["low"] < 0.5 < found["high"] < 0.65


@pytest.mark.parametrize("trust", ["labels", "reference", "scores"])
def test_a_slice_without_a_label_never_passes(trust):
    drawn = np.flatnonzero(LANGUAGE != "sw")
    batch = {"scores": FAIR, "slices": {"language": LANGUAGE}, "strata": LANGUAGE, "sampling": "stratified"}
    batch |= {"labels": labelled(LABELS, drawn), "reference": {"scores": FAIR, "labels": LABELS}}
    category = only("gate", **batch, slice_require={"f1": 0.3}, max_gap={"f1": 0.5}, trust=trust)
    assert by_value(category, "verdict") == {"de": "pass", "en": "pass", "sw": "undecided"}
    assert [each["verdict"] for each in category["checks"]] == ["undecided"]


def test_labels_that_favour_a_slice_are_no_random_sample():
    drawn = np.union1d(sampled(LABELS, 300)["index"], np.flatnonzero(LANGUAGE == "sw"))
    assert "sample_not_random" in codes(
        only("estimate", **BATCH | {"scores": FAIR, "labels": labelled(LABELS, drawn)})
    )


def test_what_stands_against_the_whole_stands_against_its_slices():
    undeclared = only(
        "gate", **BATCH | {"sampling": None}, slice_require={"recall": 0.1}, max_gap={"recall": 0.9}
    )
    assert {
        *by_value(undeclared, "verdict").values(),
        *(each["verdict"] for each in undeclared["checks"]),
    } == {"undecided"}


def test_an_average_is_gated_in_each_slice():
    names = np.array(["ham", "spam"])
    batch = {
        "decisions": names[(SCORES >= 0.5) * 1],
        "labels": names[LABELS],
        "slices": {"language": LANGUAGE},
    }
    answer = ask("gate", **batch, scope="batch", over="micro", require={"f1": 0.83})
    right = pd.Series((SCORES >= 0.5) == LABELS).groupby(LANGUAGE).mean().to_dict()
    assert {name: checks[0]["value"] for name, checks in by_value(answer, "checks").items()} == approx(right)
    assert {
        name: best["f1"]["value"] for name, best in by_value(answer["estimate"], "best").items()
    } == approx(right)
    assert (answer["verdict"], by_value(answer, "verdict")["sw"]) == ("fail", "fail")


def test_missing_values_are_one_slice_in_json_and_in_python():
    values = ["a", None, "", 7, 7.0, True]
    assert by_value(only("estimate", scores=[0.5] * 6, slices={"s": values}), "items") == {
        "": 2,
        "a": 1,
        "true": 1,
        "7": 2,
    }
    frame = pd.DataFrame(
        {"text": ["a", None, np.nan], "bins": pd.cut([1, 9, np.nan], [0, 5, 10]), "n": [10, 9, None]}
    )
    found = json.loads(fhat.to_json(fhat.estimate([0.5] * 3, slices=frame)))["categories"][0]["slices"]
    assert [each["value"] for each in found] == ["", "a", "", "(0.0, 5.0]", "(5.0, 10.0]", "", "9", "10"]


def test_strata_are_said_not_to_be_gated():
    batch = BATCH | {"strata": LANGUAGE, "require": {"recall": 0.65}}
    assert [
        "strata_not_gated" in codes(only("gate", **batch | {"slices": each})) for each in (None, SLICES)
    ] == [True, False]


@pytest.mark.parametrize(
    ("fields", "at"),
    [
        ({"slices": {"s": ["a"]}}, "/slices/s"),
        ({"slice_require": {"f1": 0.5}}, "/slice_require"),
        ({"slices": {"s": ["a", "a"]}, "max_gap": {"f1": 0.5}}, "/max_gap"),
        (
            {
                "slices": {"s": ["a", "b"]},
                "require": None,
                "slice_require": {"f1": 0.5},
                "min_slice_items": 2,
            },
            "/min_slice_items",
        ),
    ],
)
def test_a_limit_with_nothing_to_check_is_refused(fields, at):
    assert refusal("gate", scores=[0.9, 0.2], **fields).pointer == at


QUESTION = {"scores": FAIR, "slices": {"language": LANGUAGE}, "require": {"precision": 0.6}, "scope": "batch"}


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_a_plan_gives_each_slice_enough_labels(stopping):
    plan = ask("plan", **QUESTION, stopping=stopping, reference={"scores": FAIR, "labels": LABELS})
    drawn, forecast = plan["categories"][0]["indices"], plan["categories"][0]["forecast"]
    assert by_value(forecast, "labels") == pd.Series(LANGUAGE[drawn]).value_counts().to_dict()
    assert by_value(forecast, "labels")["sw"] > 0.15 * len(drawn) < 100
    gate = QUESTION | {"plan": plan["plan"], "labels": labelled(LABELS, drawn)}
    assert ask("gate", **gate)["verdict"] == "pass"
    assert len(only("gate", **gate | {"slices": SLICES})["slices"]) == 5
    assert "`slices`" in refusal("gate", **gate | {"slices": None}).detail


def test_a_plan_names_the_slices_that_are_too_small_and_its_advice_works():
    slices = {"language": np.where(np.arange(SIZE) < 12, "xh", LANGUAGE)}
    question = QUESTION | {"slices": slices, "scope": "future", "stopping": "fixed"}
    plan = ask("plan", **question)
    assert [
        name for name, small in by_value(plan["categories"][0]["forecast"], "too_small").items() if small
    ] == ["xh"]
    assert "language 'xh'" in plan["summary"]
    assert "`min_slice_items: 13`" in plan["summary"]
    assert "slices_too_small" not in codes(only("plan", **question, min_slice_items=13))


def test_an_undecided_slice_gets_advice_that_brings_a_verdict():
    first = ask("gate", **QUESTION, labels=sampled(LABELS, 300), sampling="random")
    step = first["next_step"]
    assert (by_value(first["categories"][0], "verdict")["sw"], step["action"]) == ("undecided", "new_plan")
    again = QUESTION | {"confidence": step["confidence"]}
    plan = ask("plan", **again, budget=step["budget"])
    drawn = plan["categories"][0]["indices"]
    assert ask("gate", **again, plan=plan["plan"], labels=labelled(LABELS, drawn))["verdict"] == "pass"


def test_a_category_without_the_slices_is_never_left_out_of_their_limits():
    scores, labels = population(200)
    plain = {"scores": scores, "labels": labels}
    sliced, otherwise = (plain | {"slices": {name: np.arange(200) % 2}} for name in ("group", "other"))
    goal = {"sampling": "random", "require": {"recall": 0.4}, "slice_require": {"recall": 0.3}}
    for last, over in ((plain, "each"), (plain, "macro"), (otherwise, "micro")):
        fault = refusal("gate", categories={"z": last, "x": sliced}, over=over, **goal)
        assert fault.pointer == "/categories/z/slices"
    categories = {"x": sliced, "z": otherwise}
    assert all(each["slices"] for each in ask("gate", categories=categories, **goal)["categories"])
    assert ask("estimate", categories=categories, sampling="random")["slices"] == []
