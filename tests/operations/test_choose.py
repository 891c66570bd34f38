"""Choosing among models, thresholds and bands."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

import fhat as library
from tests.asking import ask, labelled, population, refusal, sampled
from tests.command import fhat, fill_in

RANDOM = {"sampling": "random"}
PRECISE = {"require": {"precision": 0.85}, "maximize": "recall"}
SCORES, LABELS = population(6000)


def noisy(spread, seed=1):
    odds = np.log(SCORES / (1 - SCORES))
    return {"scores": expit(odds + spread * np.random.default_rng(seed).normal(size=len(odds))).round(6)}


CANDIDATES = {"poor": noisy(6), "good": noisy(0), "fair": noisy(2.5)}


def by_name(answer):
    return {own["name"]: own for own in answer["candidates"]}


def classes(size=4000):
    rng = np.random.default_rng(0)
    scores = softmax(rng.normal(0, 4, (size, 4)), axis=1)
    labels = (scores.cumsum(axis=1) < rng.random((size, 1))).sum(axis=1)
    return {"scores": scores, "labels": labels, "classes": [0, 1, 2, 3], **RANDOM}


def test_the_chosen_threshold_has_the_exact_bound_of_its_own_counts():
    answer = ask("choose", scores=SCORES, labels=LABELS, **RANDOM, **PRECISE)
    chosen, (check,) = answer["chosen"], answer["chosen"]["checks"]
    hits = LABELS[chosen["threshold"] <= SCORES]
    assert (answer["verdict"], check["value"]) == ("pass", pytest.approx(hits.mean()))
    level = 1 - check["low_confidence"]
    assert check["low"] == pytest.approx(beta.ppf(level, hits.sum(), len(hits) - hits.sum() + 1))
    assert 0.85 <= check["low"] < 0.865
    assert level <= 0.05 + 1e-12
    assert chosen["value"] == pytest.approx(hits.sum() / LABELS.sum())


def test_a_gate_on_the_printed_policy_passes_too():
    sent = {"scores": SCORES, "labels": LABELS, **RANDOM, "require": {"precision": 0.8, "recall": 0.55}}
    answer = ask("choose", **sent)
    assert ask("gate", **sent, **tomllib.loads(answer["policy"]))["verdict"] == "pass"


@pytest.mark.parametrize(
    ("require", "maximize", "is_higher"), [("precision", "recall", False), ("recall", "precision", True)]
)
def test_the_threshold_moves_the_way_that_the_objective_wants(require, maximize, is_higher):
    def threshold(least):
        asked = {"require": {require: least}, "maximize": maximize}
        return ask("choose", scores=SCORES, labels=LABELS, **RANDOM, **asked)["chosen"]["threshold"]

    assert (threshold(0.6) > threshold(0.9)) == is_higher


def test_the_best_candidate_is_chosen_in_any_order_and_the_others_are_ruled_out():
    sent = {"labels": LABELS, **RANDOM, "require": {"f1": 0.62}}
    answer = ask("choose", candidates=CANDIDATES, **sent)
    assert [(own["name"], own["verdict"], own["could_be_best"]) for own in answer["candidates"]] == [
        ("good", "pass", True),
        ("fair", "pass", False),
        ("poor", "fail", False),
    ]
    assert answer == ask("choose", candidates=dict(reversed(CANDIDATES.items())), **sent)


def test_a_near_twin_could_still_be_the_best():
    twins = {"a": noisy(0.3), "b": noisy(0.3, seed=2)}
    answer = ask("choose", candidates=twins, labels=sampled(LABELS, 500), **RANDOM, require={"f1": 0.5})
    assert [own["could_be_best"] for own in answer["candidates"]] == [True, True]


def test_given_thresholds_and_decisions_get_a_gates_checks_at_their_share_of_the_error_rate():
    sent = {"labels": LABELS, **RANDOM, "require": {"f1": 0.7}}
    models = {"cut": {"scores": SCORES, "threshold": 0.4}, "said": {"decisions": SCORES > 0.6}}
    found = by_name(ask("choose", candidates=models, **sent))
    for name, model in models.items():
        assert found[name]["checks"] == ask("gate", **model, **sent, tries=2)["categories"][0]["checks"]
    assert (found["cut"]["threshold"], found["said"]["threshold"]) == (0.4, None)


def test_each_category_gets_its_own_threshold_and_share_of_the_error_rate():
    categories = {"a": {"scores": SCORES, "labels": LABELS}, "b": {"scores": SCORES**4, "labels": LABELS}}
    answer = ask("choose", categories=categories, **RANDOM, **PRECISE)
    first, second = answer["chosen"]["categories"]
    assert second["threshold"] == pytest.approx(first["threshold"] ** 4, abs=0.03)
    assert min(own["checks"][0]["low_confidence"] for own in (first, second)) >= 0.975 - 1e-12
    assert tomllib.loads(answer["policy"])["categories"]["b"] == {"threshold": second["threshold"]}


def test_a_weak_slice_raises_the_threshold_and_a_baseline_lowers_it():
    is_weak = np.arange(len(SCORES)) % 3 == 0
    scores = np.where(is_weak, SCORES**0.3, SCORES)
    sent = {"scores": scores, "labels": LABELS, **RANDOM}
    plain = ask("choose", **sent, **PRECISE)["chosen"]["threshold"]
    sliced = ask("choose", **sent, **PRECISE, slices={"weak": is_weak})["chosen"]["threshold"]
    assert sliced > plain
    assert LABELS[is_weak & (scores >= sliced)].mean() > 0.85
    old = {"baseline": {"decisions": scores > 0.5}, "max_drop": {"recall": 0.03}}
    kept = ask("choose", **sent, **old, require={"precision": 0.5}, maximize="precision")["chosen"]
    assert 0.5 < kept["threshold"] < 0.6


def test_a_requirement_that_no_threshold_moves_still_binds():
    sent = {"scores": SCORES, "labels": LABELS, **RANDOM}
    assert ask("choose", **sent, require={"precision": 0.8, "roc_auc": 0.99})["verdict"] == "fail"
    assert ask("choose", **sent, require={"precision": 0.8, "roc_auc": 0.9})["verdict"] == "pass"


@pytest.mark.parametrize("labels", [{}, {"labels": LABELS}, {"labels": sampled(LABELS, 3000)}])
def test_nothing_is_chosen_on_scores_or_on_labels_of_no_declared_design(labels):
    answer = ask("choose", scores=SCORES, **labels, **PRECISE)
    assert (answer["verdict"], answer["chosen"], answer["policy"]) == ("undecided", None, "")


def test_a_trusted_reference_can_choose_a_threshold():
    sent = {"scores": population(seed=5)[0], "reference": {"scores": SCORES, "labels": LABELS}, **PRECISE}
    sent["require"] = {"precision": 0.78}
    assert ask("choose", **sent)["verdict"] == "undecided"
    assert 0.5 < ask("choose", **sent, trust="reference")["chosen"]["threshold"] < 0.9


def test_a_doubt_about_the_input_leaves_only_what_passes_both_ways():
    labels = [None if row % 12 == 0 else label for row, label in enumerate(LABELS.tolist())]
    sent = {"scores": SCORES, "labels": labels, **RANDOM, **PRECISE}
    either, not_drawn, skip = (
        ask("choose", **sent, blank_labels=meant)["chosen"]["threshold"]
        for meant in (None, "not_drawn", "skip")
    )
    assert either == pytest.approx(skip, abs=0.02)
    assert either > not_drawn + 0.05


def test_the_advised_labels_settle_an_undecided_choice():
    sent = {"scores": SCORES, "require": {"f1": 0.7}}
    step = ask("choose", **sent, labels=sampled(LABELS, 150, seed=4), **RANDOM)["next_step"]
    more = {"confidence": step["confidence"], "maximize": "f1"}
    plan = ask("plan", **sent, **more, budget=step["budget"])
    given = labelled(LABELS, plan["categories"][0]["indices"])
    assert ask("choose", **sent, **more, plan=plan["plan"], labels=given)["verdict"] == "pass"


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_a_plan_for_several_labels_where_they_disagree_and_chooses_the_best(stopping):
    sent = {"candidates": CANDIDATES, "threshold": 0.5, "require": {"f1": 0.6}}
    plan = ask("plan", **sent, budget=700, stopping=stopping)
    drawn = plan["categories"][0]["indices"]
    votes = np.sum([own["scores"] >= 0.5 for own in CANDIDATES.values()], axis=0)
    is_split = votes % 3 > 0
    assert is_split[drawn].mean() > 1.5 * is_split.mean()
    sent["candidates"] = dict(reversed(CANDIDATES.items()))
    answer = ask("choose", **sent, plan=plan["plan"], labels=labelled(LABELS, drawn))
    assert (answer["chosen"]["name"], answer["notices"]) == ("good", [])


def test_a_plan_that_was_drawn_on_one_candidate_serves_them_all():
    plan = ask("plan", **CANDIDATES["fair"], budget=1500)
    given = labelled(LABELS, plan["categories"][0]["indices"])
    answer = ask("choose", candidates=CANDIDATES, plan=plan["plan"], labels=given, require={"f1": 0.6})
    assert answer["chosen"]["name"] == "good"


def test_the_narrowest_band_meets_the_limits_and_a_gate_agrees():
    sent = {"scores": SCORES, "labels": LABELS, **RANDOM, "require": {"precision": 0.9, "recall": 0.9}}
    answer = ask("choose", **sent, review="search")
    (low, high), rate = answer["chosen"]["review"], answer["chosen"]["review_rate"]
    assert rate == pytest.approx(np.mean((low <= SCORES) & (high > SCORES)))
    assert 0.33 < rate < 0.5  # The truth allows 0.33.
    assert f"Automate {int(100 * (1 - rate))}%" in answer["summary"]
    assert ask("gate", **sent, **tomllib.loads(answer["policy"]))["verdict"] == "pass"
    assert ask("choose", **sent, review="search", at_most={"review_rate": 0.6})["verdict"] == "pass"
    assert ask("choose", **sent, review="search", at_most={"review_rate": 0.05})["verdict"] != "pass"


def test_a_band_for_classes_sends_the_least_sure_to_people():
    sent = classes()
    chosen = ask("choose", **sent, require={"accuracy": 0.95}, review="search")["chosen"]
    is_decided = sent["scores"].max(axis=1) >= chosen["review"][1]
    right = (sent["scores"].argmax(axis=1) == sent["labels"])[is_decided].mean()
    assert (chosen["checks"][0]["value"], chosen["review_rate"]) == pytest.approx(
        (right, 1 - is_decided.mean())
    )
    assert 0.955 < right < 0.97


@pytest.mark.parametrize(
    ("changes", "code", "pointer"),
    [
        ({"minimize": "fpr"}, "two_objectives", "/minimize"),
        ({"maximize": "fpr"}, "objective_reversed", "/maximize"),
        ({"candidates": {}}, "no_candidates", "/candidates"),
        ({"scores": [0.1]}, "beside_candidates", "/scores"),
        ({"candidates": {"a": {"scores": [0.1, 7]}}}, "not_probability", "/candidates/a/scores/1"),
        ({"labels": [1]}, "length_differs", "/labels"),
        (
            {"labels": None, "candidates": {"a": {"scores": [0.1]}, "b": {"scores": [0.1, 0.2]}}},
            "candidates_differ",
            "/candidates/b",
        ),
        ({"review": "search", "threshold": 0.5}, "search_unsupported", "/review"),
        ({"review": "search", "require": {"roc_auc": 0.8}}, "search_unsupported", "/review"),
        ({"require": None}, "no_requirement", "/require"),
    ],
)
def test_what_has_no_sound_method_is_refused(changes, code, pointer):
    sent = {"candidates": {"a": {"scores": [0.1, 0.9]}}, "labels": [0, 1], **RANDOM, **PRECISE}
    fault = refusal("choose", **sent | changes)
    assert (fault.code, fault.pointer) == (code, pointer)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A file for each candidate, in an order of its own."""
    monkeypatch.chdir(tmp_path)
    frames = {}
    for seed, (name, own) in enumerate(CANDIDATES.items()):
        frame = pd.DataFrame(
            {"id": [f"i{row}" for row in range(len(LABELS))], "score": own["scores"], "label": LABELS}
        )
        frames[name] = frame.sample(frac=1, random_state=seed)
        frames[name].to_csv(f"{name}.csv", index=False)
    return frames


def test_files_frames_and_a_column_of_systems_give_the_choice_of_a_request(files):
    expected = ask("choose", candidates=CANDIDATES, labels=LABELS, **RANDOM, **PRECISE)["summary"]
    options = "--sampling random --require precision=0.85 --maximize recall --format json"
    pd.concat([own.assign(system=name) for name, own in files.items()]).to_csv("long.csv", index=False)
    Path("fhat.toml").write_text("threshold = 0.99\n")
    for tables in ("poor.csv good.csv fair.csv", "long.csv"):
        done = fhat(f"choose {tables} {options}")
        assert (done.status, done.json["summary"]) == (0, expected)
    assert library.choose(files, **RANDOM, **PRECISE).summary == expected


def test_labels_that_differ_between_the_files_are_refused(files):
    files["fair"].assign(label=1 - files["fair"].label).to_csv("fair.csv", index=False)
    assert "labels_conflict" in fhat("choose good.csv fair.csv --sampling random --require f1=0.5").codes


def test_the_printed_commands_lead_from_a_plan_to_a_choice(files):
    for name, frame in files.items():
        frame.drop(columns="label").to_csv(f"{name}.csv", index=False)
    planned = fhat("plan poor.csv good.csv fair.csv --require f1=0.6 --budget 700")
    fill_in("labels.csv", files["good"])
    done = fhat(planned.err.splitlines()[-1].strip().removeprefix("fhat "), "--format", "json")
    assert (done.status, done.json["chosen"]["name"]) == (0, "good")


def test_a_failed_gate_prints_a_search_that_passes_only_where_a_threshold_can_help(files):
    failed = fhat("gate good.csv --sampling random --require precision=0.92")
    assert fhat(failed.err.splitlines()[-1].strip().removeprefix("fhat ")).status == 0
    hopeless = {"scores": SCORES, "require": {"f1": 0.95}}
    for model in (hopeless, {"decisions": SCORES > 0.5, "require": {"precision": 0.92}}):
        answer = library.gate(**model, labels=LABELS, **RANDOM)
        assert (answer.verdict, answer.another_threshold_may_pass) == ("fail", False)
        assert "threshold" not in library.render(answer)


@pytest.mark.parametrize("drop", [0.01, 0.9])
def test_no_other_threshold_is_suggested_that_would_lose_too_much_to_the_baseline(drop):
    batch = {"scores": SCORES, "labels": LABELS, "baseline": {"scores": SCORES, "threshold": 0.5}}
    asked = batch | {"require": {"precision": 0.92}, "max_drop": {"recall": drop}} | RANDOM
    answer = library.gate(**asked)
    assert answer.verdict == "fail"
    assert answer.another_threshold_may_pass == (library.choose(**asked).verdict == "pass") == (drop > 0.5)


@pytest.mark.parametrize("format", ["text", "markdown", "junit", "html"])
@pytest.mark.parametrize(
    "asked", [PRECISE, {"require": {"f1": 0.99}}, {"require": {"accuracy": 0.95}, "review": "search"}]
)
def test_every_format_shows_the_choice(format, asked):
    answer = library.choose(candidates=CANDIDATES, labels=LABELS, **RANDOM, **asked)
    assert "good" in library.render(answer, format)
    assert json.loads(library.to_json(answer))["verdict"] == answer.verdict


def test_a_model_of_confidences_and_one_of_probabilities_are_each_read_as_a_gate_reads_them():
    decided = SCORES >= 0.5
    sure = {"scores": np.where(decided, SCORES, 1 - SCORES), "decisions": decided}
    plain = noisy(1) | {"threshold": 0.5}
    asked = {"labels": LABELS, **RANDOM, "require": {"roc_auc": 0.5}}
    found = by_name(ask("choose", candidates={"sure": sure, "plain": plain}, score_of="decision", **asked))
    for name, scores in (("sure", SCORES), ("plain", plain["scores"])):
        assert found[name]["checks"][0]["value"] == pytest.approx(roc_auc_score(LABELS, scores))
    assert refusal("choose", candidates={"plain": plain}, score_of="decision", **asked)


def test_without_a_pass_the_candidate_that_is_nearest_to_its_limits_comes_first():
    def flagging(right, wrong):
        return {"decisions": np.r_[np.arange(100) < right, np.arange(400) < wrong]}

    candidates = {"eager": flagging(95, 28), "careful": flagging(50, 9)}
    asked = {"labels": np.arange(500) < 100, "require": {"precision": 0.8}, **RANDOM}
    first, second = ask("choose", candidates=candidates, **asked)["candidates"]
    assert (first["name"], first["verdict"], second["verdict"]) == ("careful", "undecided", "undecided")
    assert first["value"] < second["value"]


def test_the_columns_that_are_proposed_for_predict_proba_choose_as_a_yes_or_no_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"0": 1 - SCORES, "1": SCORES, "y_true": LABELS})
    frame.to_csv("proba.csv", index=False)
    asked = "--require recall=0.92 --sampling random --format json"
    command = fhat(f"choose proba.csv {asked}").err.split("That is: fhat ")[1]
    plain = ask("choose", scores=SCORES, labels=LABELS, require={"recall": 0.92}, **RANDOM)
    assert fhat(command).json["chosen"]["threshold"] == pytest.approx(plain["chosen"]["threshold"])
