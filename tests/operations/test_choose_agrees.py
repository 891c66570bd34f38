"""A choice finds what a gate would pass, and a gate passes what was chosen."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import fhat
from tests import command

RANDOM = {"sampling": "random"}


@pytest.fixture
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def timid(size=2000, noise=1.3):
    """Return scores that are far less sure than they could be, and their labels."""
    rng = np.random.default_rng(0)
    labels = (rng.random(size) < 0.3) * 1
    return expit(2 * (2 * labels - 1) + noise * rng.normal(size=size)).round(4), labels


def calibrated(seed, size):
    rng = np.random.default_rng(seed)
    odds = rng.normal(0, 2.5, size)
    return odds, (rng.random(size) < expit(odds)) * 1


@pytest.mark.parametrize(("kind", "digits"), [(np.float32, 2), (np.float16, 2), (np.float16, 5)])
def test_a_gate_flags_the_same_items_at_the_chosen_threshold(kind, digits):
    odds, labels = calibrated(8, 5000)
    scores = expit(odds).round(digits).astype(kind)
    for minimum in np.linspace(0.7, 0.95, 12):
        asked = {"labels": labels, "scope": "batch", "require": {"precision": minimum}}
        chosen = fhat.choose(scores, maximize="recall", **asked).chosen
        gate = fhat.gate(scores, threshold=chosen.threshold, **asked)
        assert (gate.verdict, gate.categories[0].checks[0].value) == ("pass", chosen.checks[0].value)


def test_two_limits_are_met_far_from_where_the_scores_promise_it():
    scores, labels = timid()
    assert fhat.choose(scores, labels=labels, **RANDOM, require={"precision": 0.85, "recall": 0.81})


def test_a_drop_is_kept_to_as_a_minimum_would_be():
    scores, labels = timid()
    baseline = {
        "scores": np.where(np.random.default_rng(1).random(2000) < 0.2, 0.1, scores),
        "threshold": 0.5,
    }
    asked = {"require": {"precision": 0.85}, "max_drop": {"recall": 0.02}}
    assert fhat.choose(scores, labels=labels, baseline=baseline, **RANDOM, **asked)


def test_an_undecided_choice_shows_bounds_that_are_undecided_and_what_would_settle_them():
    scores, labels = timid(500)
    answer = fhat.choose(scores, labels=labels, **RANDOM, require={"precision": 0.85, "recall": 0.81})
    assert answer.verdict == "undecided"
    assert any(check.low < check.min for check in answer.candidates[0].checks)
    assert answer.next_step.items > 500


@pytest.mark.parametrize("shift", [-3, -4])
def test_a_band_that_a_gate_passes_is_not_failed_for_scores_that_run_low(shift):
    for seed in range(3):
        odds, labels = calibrated(seed, 3000)
        asked = {
            "labels": labels,
            "require": {"precision": 0.87, "recall": 0.87},
            "at_most": {"review_rate": 0.45},
        }
        assert fhat.gate(
            expit(odds + shift), review=expit([shift - 1.3, shift + 1.3]).tolist(), **asked, **RANDOM
        )
        assert fhat.choose(expit(odds + shift), review="search", **asked, **RANDOM).verdict != "fail"


def test_no_band_takes_a_bad_slice_out_of_the_gate_by_making_it_small():
    rng = np.random.default_rng(0)
    is_bad = np.arange(4000) < 400
    scores = softmax(rng.normal(0, np.where(is_bad, 1, 5)[:, None], (4000, 3)), axis=1)
    is_right = ~is_bad & (rng.random(4000) < scores.max(axis=1))
    labels = (scores.argmax(axis=1) + ~is_right) % 3
    asked = {"labels": labels, "classes": [0, 1, 2], "require": {"accuracy": 0.85}, "slices": {"bad": is_bad}}
    assert fhat.gate(scores, review=[0, 0.8], min_slice_items=100, **asked, **RANDOM).verdict == "fail"
    chosen = fhat.choose(scores, review="search", min_slice_items=100, **asked, **RANDOM).chosen
    assert chosen is None or not (scores.max(axis=1)[is_bad] >= chosen.review[1]).any()


def test_a_choice_says_which_small_slice_would_fail():
    scores, labels = timid()
    is_bad = np.arange(2000) < 80
    asked = {"require": {"precision": 0.8}, "slices": {"bad": is_bad}, "min_slice_items": 100}
    answer = fhat.choose(scores, labels=np.where(is_bad, 1 - labels, labels), **asked, **RANDOM)
    assert [own.items for own in answer.chosen.slices if own.would_fail] == [80]


@pytest.mark.usefixtures("_elsewhere")
def test_the_printed_policy_sets_the_threshold_of_a_named_category():
    scores, labels = timid()
    table = pd.DataFrame({"category": "spam", "score": scores, "label": labels})
    answer = fhat.choose(table, **RANDOM, require={"precision": 0.9}, maximize="recall")
    Path("fhat.toml").write_text(f"threshold = 0.1\n{answer.policy}")
    assert fhat.gate(table, policy="fhat.toml", **RANDOM, require={"precision": 0.9})


@pytest.mark.usefixtures("_elsewhere")
def test_a_plan_for_candidates_serves_their_choice_beside_an_earlier_threshold():
    truth = command.model()
    truth[["id", "score"]].to_csv("a.csv", index=False)
    truth[["id"]].assign(score=truth.score**2).to_csv("b.csv", index=False)
    Path("fhat.toml").write_text("threshold = 0.62\nrequire.f1 = 0.5\n")
    assert command.fhat("plan a.csv b.csv --budget 300").status == 0
    command.fill_in("labels.csv", truth)
    assert command.fhat("choose a.csv b.csv --plan plan.json --labels labels.csv").status == 0


def test_a_threshold_that_passes_between_those_that_are_tried_is_not_failed():
    odds, labels = calibrated(0, 20_000)
    scores = expit(odds)
    for threshold in (0.412, 0.503, 0.617):
        flagged = labels[scores >= threshold]
        limits = {"precision": flagged.mean() - 0.001, "recall": flagged.sum() / labels.sum() - 0.001}
        asked = {"labels": labels, "scope": "batch", "require": limits}
        assert fhat.gate(scores, threshold=threshold, **asked)
        assert fhat.choose(scores, **asked).verdict != "fail"
    assert (
        fhat.choose(scores, labels=labels, scope="batch", require={"precision": 0.9, "recall": 0.9}).verdict
        == "fail"
    )


def test_a_threshold_is_kept_however_its_class_is_spelt():
    scores, labels = timid()
    batch = {"classes": ["Cat", "dog"], "task": "multilabel", "labels": np.c_[labels, labels]}
    answer = fhat.choose(
        np.c_[scores, scores], categories={"cat": {"threshold": 0.01}}, require={"f1": 0.8}, **batch, **RANDOM
    )
    assert (answer.verdict, answer.candidates[0].categories[0].threshold) == ("fail", 0.01)


def test_the_limits_of_an_average_of_one_category_hold_beside_its_own():
    scores, labels = timid()
    categories = {"a": {"scores": scores, "labels": labels, "require": {"precision": 0.9}}}
    verdicts = [
        fhat.choose(categories=categories, require={"recall": least}, over="macro", **RANDOM).verdict
        for least in (0.5, 0.999)
    ]
    assert verdicts == ["pass", "fail"]


def test_another_reading_of_a_search_may_have_fewer_rows():
    scores, labels = timid()
    table = pd.DataFrame({"score": scores, "label": labels, "sample_weight": np.arange(2000) % 4 * 0.5})
    assert fhat.choose(table, require={"precision": 0.97, "recall": 0.97}, **RANDOM).verdict == "fail"


@pytest.mark.parametrize(
    ("scale", "least", "most_reviewed"), [("probability", 0.7, 0.1), ("margin", 0.93, 0.9)]
)
def test_the_gate_passes_the_band_of_a_choice_that_is_empty_or_on_margins(scale, least, most_reviewed):
    scores, labels = timid()
    limits = {"require": {"precision": least, "recall": least}, "at_most": {"review_rate": most_reviewed}}
    asked = {"scores": scores, "labels": labels, "scale": scale, **limits, **RANDOM}
    assert fhat.gate(**asked, **tomllib.loads(fhat.choose(**asked, review="search").policy)).verdict == "pass"


def test_no_threshold_is_chosen_or_certified_at_which_selected_labels_refute_the_reference():
    rng = np.random.default_rng(1)
    known, scores = rng.random(6000), rng.random(3000)
    labels = np.where(scores > 0.9, rng.random(3000) < 0.55, None)
    reference = {"scores": known, "labels": rng.random(6000) < known}
    batch = {"labels": labels, "sampling": "selected", "reference": reference, "trust": "reference"}
    assert fhat.choose(scores, require={"precision": 0.8}, **batch).verdict != "pass"
    (found,) = fhat.matrix(scores, min_precision=0.9, **batch).categories
    assert (found.advice.certified, *found.certified_points[:3]) == (None,) * 4


def test_a_choice_on_a_reference_may_ship_only_on_the_gates_condition():
    scores, labels = timid()
    asked = {"reference": {"scores": scores, "labels": labels}, "trust": "reference", "require": {"f1": 0.7}}
    reports = (fhat.render(route(scores, threshold=0.5, **asked)) for route in (fhat.gate, fhat.choose))
    of_gate, of_choice = (report.partition("Next:")[2].split()[:20] for report in reports)
    assert of_gate == of_choice != []


@pytest.mark.parametrize("trust", ["scores", "reference"])
def test_selected_labels_that_refute_the_top_scores_stop_all_that_tries_other_thresholds(trust):
    rng = np.random.default_rng(1)
    known, scores = rng.random(6000), rng.random(3000)
    batch = {
        "labels": np.where(scores > 0.97, rng.random(3000) < 0.6, None),
        "sampling": "selected",
        "trust": trust,
    }
    if trust == "reference":
        batch["reference"] = {"scores": known, "labels": rng.random(6000) < known}
    assert fhat.gate(scores, require={"precision": 0.6}, **batch).verdict == "pass"
    assert fhat.choose(scores, require={"precision": 0.8}, **batch).verdict == "undecided"
    assert fhat.gate(scores, require={"recall_at_precision:0.8": 0.1}, **batch).verdict == "undecided"


def test_a_tuned_threshold_is_not_held_against_a_baseline_whose_own_nobody_gave():
    scores, labels = timid()
    asked = {"labels": labels, "max_drop": {"f1": 0.1}, **RANDOM}
    baselines = ({"scores": scores}, {"scores": scores, "threshold": 0.5})
    assert [fhat.choose(scores, baseline=old, **asked).verdict for old in baselines] == ["undecided", "pass"]
