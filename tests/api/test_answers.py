"""An answer in Python: as a dict, a frame and flat metrics, in pytest and in a notebook."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score

import fhat
from tests.command import ROOT

DATA = ROOT / "examples/data"
ODD_NAMES = ["$x$ <script>", "a/b", "a?b", "a_b", "macro", "..", "é" * 100, "a.b"]


@pytest.fixture(scope="module")
def styles():
    return pd.read_csv(DATA / "styles.csv")


def every_answer(styles):
    scores, labels = styles.score.to_numpy(), styles.label.to_numpy()
    random = {"labels": labels, "sampling": "random"}
    record = fhat.estimate(scores, **random, include_record=True, time="2026-01-01").record
    runs = [{"method": "m", "category": "c", "trial": at, "estimate": 0.9, "truth": 0.8} for at in range(2)]
    return [
        fhat.estimate(scores),
        fhat.gate(scores, **random, require={"f1": 0.9}),
        fhat.choose(scores, **random, require={"precision": 0.9}, maximize="recall"),
        fhat.plan(scores, budget=50),
        fhat.calibrate(scores, **random),
        fhat.matrix(scores, **random),
        fhat.backtest(runs, min=0.8),
        fhat.trend([record]),
    ]


def test_every_answer_has_every_form(styles):
    for answer in every_answer(styles):
        frame, metrics = answer.to_frame(), answer.to_metrics()
        assert answer.to_dict() == json.loads(fhat.to_json(answer))
        assert set(frame.value.dropna()) <= set(metrics.values())
        assert {type(number) for number in metrics.values()} == {float}
        assert 20 < len(repr(answer)) < 500
        assert "<table" in answer._repr_html_()


def test_a_gates_frame_has_its_checks_and_the_other_estimates(styles):
    answer = fhat.gate(styles, by="slant", require={"f1": 0.95}, sampling="random")
    frame = answer.to_frame().fillna({"slice": "all"}).set_index(["slice", "metric"])
    assert frame.index.is_unique
    for name, part in [("all", styles), *styles.groupby("slant")]:
        assert frame.value[name, "f1"] == pytest.approx(f1_score(part.label, part.score >= 0.5))
        assert frame.value[name, "recall"] == pytest.approx(recall_score(part.label, part.score >= 0.5))
    assert frame.verdict.dropna().xs("f1", level=1).to_dict() == {
        "all": "pass",
        "left": "pass",
        "right": "undecided",
        "upright": "pass",
    }
    metrics = answer.to_metrics()
    assert metrics["passed"] == 0
    assert metrics["f1_low"] == answer.categories[0].checks[0].low
    assert metrics["slant.right.recall"] == frame.value["right", "recall"]


def test_a_multiclass_model_has_its_accuracy_and_averages_once():
    table = pd.read_csv(DATA / "digits.csv")
    decided = table.filter(like="score_").idxmax(axis=1).str.removeprefix("score_")
    answer = fhat.gate(table, require={"accuracy": 0.8, "f1": 0.8}, over="macro", sampling="random")
    metrics, frame = answer.to_metrics(), answer.to_frame()
    assert metrics["accuracy"] == pytest.approx(accuracy_score(table.label, decided))
    assert metrics["macro.f1"] == pytest.approx(f1_score(table.label, decided, average="macro"))
    assert metrics["one.f1"] == pytest.approx(f1_score(table.label == "one", decided == "one"))
    assert sorted(frame.dropna(subset="verdict").low) == sorted(
        [metrics["accuracy_low"], metrics["macro.f1_low"]]
    )
    assert len(repr(answer)) < 300


@pytest.fixture(scope="module")
def of_odd_names():
    labels = np.arange(200) % 2
    categories = {name: {"scores": labels * 0.8 + 0.1, "labels": labels} for name in ODD_NAMES}
    return fhat.gate(
        categories=categories, require={"f1": 0.9}, metrics=["recall_at_precision:0.9"], sampling="random"
    )


def test_any_category_gets_a_name_of_its_own_that_mlflow_takes(of_odd_names):
    names = list(of_odd_names.to_metrics())
    assert len([name for name in names if name.endswith(".f1")]) == len(ODD_NAMES) + 3
    assert all(re.fullmatch(r"\w[\w. -]{0,249}", name, re.ASCII) and ".." not in name for name in names)


def test_a_notebook_gets_no_style_sheet_and_no_users_markup(of_odd_names):
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(of_odd_names._repr_html_())
    assert "svg" in tags
    assert not tags & {"style", "script", "link", "html", "body"}
    assert any("$x$ <script>" in text for text in texts)


def test_pytest_shows_the_summary_of_a_gate_that_does_not_pass(tmp_path):
    (tmp_path / "fhat.toml").write_text('sampling = "random"\nrequire.f1 = 0.999\n')
    call = f"fhat.gate(pandas.read_csv({str(DATA / 'test-set.csv')!r}), policy='fhat.toml')"
    (tmp_path / "test_model.py").write_text(f"import fhat, pandas\ndef test_it():\n    assert {call}\n")
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert fhat.gate(DATA / "test-set.csv", policy=tmp_path / "fhat.toml").summary in done.stdout


def test_a_test_set_with_names_of_its_own_is_not_taken_for_the_scores_of_two_classes(styles):
    frame = styles[["label", "score"]].set_axis(["y_true", "y_prob"], axis=1)
    with pytest.raises(fhat.InputError, match="y_prob"):
        fhat.gate(frame, sampling="random", require={"f1": 0.9})


def test_advice_is_written_as_keywords_that_work():
    def keywords(answer):
        return [eval(f"dict({found})") for found in re.findall(r"`(\w+=[^`]+)`", answer.next_step.advice)]

    asked = {"require": {"f1": 0.9}, "sampling": "random"}
    by_clusters, one_by_one = keywords(fhat.gate(DATA / "kinds.csv", **asked))
    assert fhat.gate(DATA / "kinds.csv", **asked, **one_by_one).verdict == "fail"
    assert fhat.gate(DATA / "kinds.csv", **asked, **by_clusters).estimate.categories[0].clusters == 10
    scores = np.arange(200) % 2
    assert fhat.gate(
        scores,
        labels=scores,
        require={"f1": 0.9},
        **keywords(fhat.gate(scores, labels=scores, require={"f1": 0.9}))[0],
    )


def test_a_category_named_default_among_others_keeps_its_name_in_the_metrics():
    categories = {name: {"scores": [0.9, 0.1], "labels": [1, 0]} for name in ("default", "fraud")}
    metrics = fhat.estimate(categories=categories).to_metrics()
    assert ("default.f1" in metrics, "f1" in metrics) == (True, False)
