"""Models that give only their answers, or a confidence in them."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import fhat as library
from benchmarks.worlds import ask as run
from benchmarks.worlds import beyond_chance, sparse
from tests.asking import ask, refusal
from tests.command import fhat, fill_in
from tests.inputs.scoring import codes, expected, values

RNG = np.random.default_rng(0)
TRUTH = RNG.choice(["refund", "billing", "other topic"], 600, p=[0.2, 0.3, 0.5])
SAID = np.where(RNG.random(600) < 0.85, TRUTH, RNG.choice(TRUTH, 600))
CONFIDENCE = RNG.uniform(0.55, 1, 600).round(3)
IS, FLAGGED = (TRUTH == "refund").astype(int), (SAID == "refund").astype(int)


@pytest.mark.parametrize(
    ("no", "yes", "option"),
    [(0, 1, ""), (False, True, ""), ("No", "YES", ""), ("keep", "refund", "--positive refund")],
)
def test_yes_or_no_in_any_words(no, yes, option):
    pd.DataFrame({"gold": np.where(IS, yes, no), "llm": np.where(FLAGGED, yes, no)}).to_csv("t.csv")
    line = f"estimate t.csv --columns label=gold,decision=llm {option}"
    assert values(fhat(line, "--format", "json").json["overall"]) == approx(expected(IS, FLAGGED))
    assert "calibrat" not in fhat(line).out.lower()


@pytest.mark.parametrize(
    "names",
    [lambda each: each, lambda each: np.unique(each, return_inverse=True)[1]],
    ids=["words", "numbers"],
)
@pytest.mark.parametrize("way", ["table", "json", "python"])
def test_class_names(way, names):
    truth, said = names(TRUTH), names(SAID)
    if way == "table":
        pd.DataFrame({"label": truth, "decision": said}).to_parquet("t.parquet")
        answer = fhat("estimate t.parquet --format json").json
    elif way == "json":
        answer = ask("estimate", decisions=said.tolist(), labels=truth.tolist())
    else:
        found = library.estimate(decisions=pd.Series(said), labels=pd.Series(truth))
        answer = json.loads(library.to_json(found))
    assert answer["accuracy"]["value"] == approx((truth == said).mean())
    assert values(answer["macro"]) == approx(expected(truth, said, "macro"))


def test_a_class_that_is_never_predicted_comes_from_the_labels_own_table():
    pd.DataFrame({"id": [1, 2, 3, 4], "decision": list("aabb")}).to_csv("t.csv", index=False)
    pd.DataFrame({"id": [4, 3, 2, 1], "label": ["c", "B ", "b", "a"]}).to_csv("l.csv", index=False)
    answer = fhat("estimate t.csv --labels l.csv --format json").json
    assert ([each["name"] for each in answer["categories"]], answer["accuracy"]["value"]) == (
        list("abc"),
        0.5,
    )


def test_two_vocabularies_get_a_notice():
    answer = ask("estimate", decisions=["LABEL_0", "LABEL_1"], labels=["ham", "spam"])
    assert "classes_unmatched" in codes(answer)


@pytest.mark.parametrize("form", ["lists", "columns", "json"])
def test_several_classes_per_item(form):
    truth, said = (RNG.random((200, 3)) < 0.3 for _ in range(2))
    names = np.array(["a", "b", "c"])
    lists = {
        role: [names[row].tolist() for row in each] for role, each in (("label", truth), ("decision", said))
    }
    if form == "json":
        answer = ask("estimate", decisions=lists["decision"], labels=lists["label"], task="multilabel")
    else:
        columns = {
            f"{role}_{name}": each[:, at]
            for role, each in (("label", truth), ("decision", said))
            for at, name in enumerate(names)
        }
        if form == "lists":  # A model that names no class leaves its cell empty.
            columns = {
                "label": ["; ".join(row) or "none" for row in lists["label"]],
                "decision": list(map("; ".join, lists["decision"])),
            }
        pd.DataFrame(columns).to_csv("t.csv")
        answer = fhat("estimate t.csv --task multilabel --format json").json
    assert values(answer["overall"]) == approx(expected(truth, said, "micro"))
    assert values(answer["macro"]) == approx(expected(truth, said, "macro"))


@pytest.mark.parametrize("multiclass", [False, True])
def test_a_plan_a_baseline_and_another_model_on_the_same_labels(multiclass):
    truth, said = (TRUTH, SAID) if multiclass else (IS, FLAGGED)
    table = pd.DataFrame({"id": np.arange(600).astype(str), "decision": said, "label": truth})
    table.drop(columns="label").to_csv("new.csv", index=False)
    table.assign(decision=np.roll(said, 1)).drop(columns="label").to_csv("old.csv", index=False)
    table.assign(decision=truth).drop(columns="label").to_csv("perfect.csv", index=False)
    question = "--require f1=0.5 --scope batch --max-drop f1=0.01 --baseline old.csv"
    assert "calibrat" not in fhat(f"plan new.csv {question} --budget 300").out.lower()
    fill_in("labels.csv", table)
    evidence = f"{question} --baseline-same-order --plan plan.json --labels labels.csv"
    assert fhat(f"gate new.csv {evidence}").status == 0
    assert fhat(f"gate perfect.csv {evidence} --plan-scores new.csv").status == 0


@pytest.mark.slow
def test_a_plans_bounds_hold():
    misses, true = 0, expected(IS, FLAGGED)[2]
    for seed in range(100):
        batch = {"decisions": FLAGGED, "scope": "batch", "confidence": 0.8, "require": {"f1": true}}
        plan = run("plan", **batch, budget=80, seed=seed, stopping="fixed")
        misses += bool(run("gate", **batch, plan=plan.plan, labels=sparse(plan.categories[0].indices, IS)))
    assert not beyond_chance(misses, 100, 0.2)


def test_a_reference_of_decisions_gives_its_rates():
    answer = ask("estimate", decisions=FLAGGED, reference={"decisions": FLAGGED, "labels": IS})
    assert values(answer["overall"]) == approx(expected(IS, FLAGGED), abs=0.02)
    assert (answer["categories"][0]["calibration"], codes(answer)) == (None, set())


def test_without_labels_it_says_so():
    assert codes(ask("estimate", decisions=[0, 1], scale="logit")) == {"needs_labels", "option_unused"}
    assert ask("gate", decisions=FLAGGED, require={"f1": 0.5})["next_step"]["action"] == "new_plan"


@pytest.mark.parametrize(
    ("route", "fields", "pointer", "words"),
    [
        ("matrix", {}, "/scores", "needs_scores"),
        ("calibrate", {}, "/scores", "needs_scores"),
        ("estimate", {"threshold": 0.3}, "/decisions", "decisions_and_threshold"),
        ("estimate", {"decisions": [0.9, 0.2]}, "/decisions/0", "decision_number"),
        ("estimate", {"decisions": []}, "/decisions", "no_decisions"),
        (
            "estimate",
            {"reference": {"scores": [0.5], "decisions": [1], "labels": [1]}},
            "/reference/scores",
            "reference_scores",
        ),
        (
            "estimate",
            {"decisions": None, "scores": [0.9, 0.8], "score_of": "decision"},
            "/decisions",
            "score_of_needs_decision",
        ),
    ],
)
def test_what_cannot_be_done_is_named(route, fields, pointer, words):
    fault = refusal(route, **{"decisions": [1, 0], "labels": [1, 0]} | fields)
    assert (fault.pointer, words == fault.code) == (pointer, True), fault


@pytest.mark.parametrize("scale", ["probability", "logit"])
def test_a_confidence_in_the_decision_is_the_same_as_the_positive_classs_score(scale):
    sure = CONFIDENCE if scale == "probability" else 4 * CONFIDENCE
    positive = np.where(FLAGGED, sure, 1 - sure if scale == "probability" else -sure)
    batch = {"decisions": FLAGGED, "labels": sparse(np.arange(100), IS), "sampling": "random", "scale": scale}
    assert ask("estimate", scores=sure, score_of="decision", **batch) == ask(
        "estimate", scores=positive, **batch
    )


def test_a_confidence_in_the_top_class_claims_the_accuracy():
    pd.DataFrame({"decision": SAID, "score": CONFIDENCE}).to_csv("t.csv")
    answer = fhat("estimate t.csv --score-of decision --format json").json
    assert answer["accuracy"]["value"] == approx(CONFIDENCE.mean())
    assert "scores_spread" in codes(answer)


def test_a_models_own_class_overrules_its_highest_score():
    answer = ask(
        "estimate", classes=["a", "b"], scores=[[0.6, 0.4]] * 2, decisions=["b", "a"], labels=["b", "a"]
    )
    assert answer["accuracy"]["value"] == 1


def test_positive_picks_one_class_of_several():
    scores = {f"score_{name}": (name == SAID) * 0.7 + 0.1 for name in set(TRUTH)}
    pd.DataFrame(scores | {"label": TRUTH}).to_csv("t.csv")
    answer = fhat("estimate t.csv --positive Refund --format json").json
    assert [each["name"] for each in answer["categories"]] == ["refund"]
    assert values(answer["overall"]) == approx(expected(IS, FLAGGED))
    refused = fhat("estimate t.csv --positive refunds")
    assert (refused.codes, "'refund'" in refused.err) == (("positive_unknown",), True)


def test_stray_answers_get_advice_that_works():
    labels = ["bug", "refund"] * 100
    batch = {"decisions": ["not sure", *labels[1:]], "labels": labels, "sampling": "random"}
    held = ask("gate", **batch, require={"f1": 0.8})
    assert (held["verdict"], "classes_unmatched" in codes(held)) == ("undecided", True)
    own = {name: {"require": {"f1": 0.8}} for name in ("bug", "refund")}
    passed = ask("gate", **batch, require={"f1": 0.8}, over="weighted", categories=own)
    assert (passed["verdict"], [len(each["checks"]) for each in passed["categories"]]) == ("pass", [1, 0, 1])
    assert passed["estimate"]["categories"][0]["best"]["recall"]["value"] == 0.99


def test_a_verdict_on_invalid_decisions_does_not_depend_on_the_categorys_name():
    labels = np.arange(1000) % 2
    fields = {"labels": labels, "decisions": [None] * 30 + labels[30:].tolist()}
    asked = {"require": {"accuracy": 0.9}, "sampling": "random"}
    verdicts = {library.gate(categories={name: fields}, **asked).verdict for name in ("a", "default")}
    assert verdicts == {library.gate(**fields, **asked).verdict} == {"pass"}
