"""A baseline or labels that seem to be of other items give no verdict."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.asking import ask
from tests.command import fhat
from tests.verdicts.gating import FAIL, PASS, assert_in_doubt, fields, gate, outcomes, worse_and_better


@pytest.mark.parametrize("order", ["shuffled", "sorted", "both sorted"])
def test_a_baseline_in_another_order_lets_no_drop_pass(order):
    model, baseline = worse_and_better()
    baseline = (
        baseline.sample(frac=1, random_state=1) if order == "shuffled" else baseline.sort_values("score")
    )
    model = model.sort_values("score") if order == "both sorted" else model
    assert_in_doubt(gate(model, "--max-drop f1=0.08", baseline=baseline[["score"]]).json, "rows_unrelated")
    assert gate(model, "--require f1=0.5", baseline=baseline[["score"]]).status == PASS
    sent = fields(model) | {"baseline": {"scores": baseline["score"].to_numpy()}, "max_drop": {"f1": 0.08}}
    assert_in_doubt(ask("gate", **sent), "rows_unrelated")


def test_positions_that_only_count_the_rows_vouch_for_no_order():
    model, baseline = worse_and_better()
    renumbered = baseline[["score"]].sample(frac=1, random_state=1).assign(position=range(len(model)))
    assert_in_doubt(gate(model, "--max-drop f1=0.08", baseline=renumbered).json, "rows_unrelated")
    assert gate(model, "--max-drop f1=0.08 --baseline-same-order", baseline=renumbered).status == PASS


def test_a_baseline_in_order_decides_and_a_useless_one_can_be_vouched_for():
    worse, better = worse_and_better()
    assert gate(better, "--max-drop f1=0.02", baseline=worse[["score"]]).status == PASS
    assert gate(worse, "--max-drop f1=0.02", baseline=better[["score"]]).status == FAIL
    coin = pd.DataFrame({"score": np.random.default_rng(0).random(len(better))})
    assert gate(better, "--max-drop f1=0.02 --baseline-same-order", baseline=coin).status == PASS
    baseline = {"scores": coin["score"].to_numpy(), "same_order": True}
    assert ask("gate", **fields(better), baseline=baseline, max_drop={"f1": 0.02})["verdict"] == "pass"


def test_labels_in_another_order_fail_no_model():
    table = outcomes(480, 20, 20, 480)
    shuffled = table[["label"]].sample(frac=1, random_state=1)
    assert_in_doubt(gate(table[["score"]], "--require f1=0.9", labels=shuffled).json, "rows_unrelated")
    assert gate(table[["score"]], "--require f1=0.9 --columns id=", labels=shuffled).status == FAIL
    assert gate(table[["score"]], "--require f1=0.9", labels=table[["label"]]).status == PASS


def shuffled(column, share):
    """Return the column's values, of which this share have changed places."""
    rng, values = np.random.default_rng(1), column.to_numpy().copy()
    rows = rng.choice(len(values), int(share * len(values)), replace=False)
    values[rows] = values[rng.permutation(rows)]
    return values


def compared(model, scores, how, options="--max-drop f1=0.02"):
    """Gate the model against a baseline's scores, which are handed over in one of three ways."""
    if how == "pasted":
        return gate(model.assign(baseline_score=scores), options)
    baseline = pd.DataFrame({"score": scores})
    if how == "numbered":
        model, baseline = model.reset_index(names="id"), baseline.reset_index(names="id")
    return gate(model, options, baseline=baseline)


@pytest.mark.parametrize("how", ["pasted", "numbered", "in order"])
@pytest.mark.parametrize("share", [1, 0.8])
def test_a_baseline_that_is_wholly_or_mostly_shuffled_lets_no_drop_pass(how, share):
    worse, better = worse_and_better()
    assert_in_doubt(compared(worse, shuffled(better["score"], share), how).json, "rows_unrelated")
    assert compared(better, worse["score"], how).status == PASS


def probable(labels, separation, seed, boldness=1):
    """Return probabilities for these labels, which are calibrated at a `boldness` of 1."""
    margins = separation * (labels - 0.5) + np.random.default_rng(seed).normal(size=len(labels))
    return expit(boldness * separation * margins)


@pytest.mark.parametrize("form", ["one score", "two classes", "some ignored"])
def test_a_baseline_that_is_half_shuffled_belies_its_scores(form):
    labels = pd.Series(np.arange(2000) % 2)
    table = pd.DataFrame({"label": labels, "score": probable(labels, 2.5, seed=0)})
    options = "--max-drop f1=0.02"
    if form == "some ignored":
        table.loc[::7, "label"] = -100
        options += " --ignore-label -100"

    def answer(scores):
        model, baseline = table, pd.DataFrame({"score": scores})
        if form == "two classes":
            model, baseline = (
                own.assign(score_0=1 - own["score"]).rename(columns={"score": "score_1"}).sort_index(axis=1)
                for own in (model, baseline)
            )
        return gate(model, options, baseline=baseline)

    assert_in_doubt(answer(shuffled(probable(labels, 3.5, seed=1), 0.5)).json, "rows_unrelated")
    assert answer(probable(labels, 1.2, seed=1)).status == PASS
    assert answer(probable(labels, 1.5, seed=1, boldness=3)).status == PASS


def test_a_shuffled_baseline_that_flags_nothing_lets_no_drop_in_the_ranking_pass():
    worse, better = (table.assign(score=table["score"] / 10) for table in worse_and_better())
    options = "--max-drop roc_auc=0.02"
    assert_in_doubt(compared(worse, shuffled(better["score"], 0.8), "pasted", options).json, "rows_unrelated")
    assert compared(better, worse["score"], "pasted", options).status == PASS


def test_a_baseline_of_classes_may_be_mostly_shuffled():
    labels = pd.Series(["cat", "dog", "fox", "owl"] * 250)
    worse, options = shuffled(labels, 0.3), "--max-drop f1=0.02 --over macro"
    table = pd.DataFrame({"label": labels, "decision": worse, "baseline_decision": shuffled(labels, 0.8)})
    assert_in_doubt(gate(table, options).json, "rows_unrelated")
    assert gate(table.assign(decision=labels, baseline_decision=worse), options).status == PASS


def test_a_cautious_baseline_is_in_no_doubt():
    model = outcomes(480, 20, 20, 480)
    assert compared(model, model["score"].where(model.index % 5 == 0, 0.1), "pasted").status == PASS


def test_a_tally_shows_the_order_of_its_baseline_in_its_counts():
    def tallied(model, scores):
        tally = model.assign(baseline_score=scores).round(1).value_counts().reset_index()
        return gate(tally, "--max-drop f1=0.02 --labels-per item")

    worse, better = worse_and_better()
    assert_in_doubt(tallied(worse, shuffled(better["score"], 0.8)).json, "rows_unrelated")
    assert tallied(better, shuffled(better["score"], 0.2)).status == PASS


@pytest.mark.parametrize("form", ["table", "categories", "request"])
def test_the_advice_makes_a_weak_baseline_usable(form):
    model = outcomes(480, 20, 20, 480)
    table = model.assign(baseline_score=shuffled(model["score"], 0.9))
    if form == "categories":
        table["category"] = np.where(table.index % 2, "a", "b")
    name = "request.json" if form == "request" else "scores.csv"
    table.to_csv("scores.csv", index=False)
    sent = {"scores": table["score"].tolist(), "labels": table["label"].tolist()}
    sent["baseline"] = {"scores": table["baseline_score"].tolist()}
    Path("request.json").write_text(json.dumps(sent))

    line = f"gate {name} --sampling random --max-drop f1=0.02"
    advised = re.search(r"`(--baseline[^`]*)`", fhat(line).out)[1]
    assert fhat(f"{line} {advised}").status == PASS
