"""One table that holds several models."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import softmax
from sklearn.metrics import f1_score

import fhat
from tests.inputs.test_safeguards import LABELS, TABLE, refusal

ASKED = {"require": {"f1": 0.7}, "sampling": "random"}
DECIDED = np.where(np.arange(1000) % 10, LABELS, 1 - LABELS)
MODELS = {"bert": TABLE, "llm": TABLE.drop(columns="score").assign(decision=DECIDED)}


def stacked(models, column="system"):
    return pd.concat([table.assign(**{column: name}) for name, table in models.items()], ignore_index=True)


def found(answer):
    return {entry.name: (entry.verdict, entry.threshold, entry.checks) for entry in answer.candidates}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("path", ["both.csv", "both.parquet"])
def test_a_model_of_scores_stacked_on_one_of_decisions_is_read_as_two_requests_are(path, order):
    both = stacked(MODELS)[::order].sort_values("id", kind="stable")
    (both.to_csv if path.endswith("csv") else both.to_parquet)(path, index=False)
    candidates = {"bert": {"scores": TABLE["score"]}, "llm": {"decisions": DECIDED}}
    answer = fhat.choose(path, **ASKED)
    assert found(answer) == found(fhat.choose(candidates=candidates, labels=LABELS, **ASKED))
    [table] = answer.input.tables
    assert (table.columns.keys(), table.unused) == ({"system", "id", "label", "score", "decision"}, ())


@pytest.mark.parametrize("decision", [None, "?"])
def test_a_model_whose_run_failed_is_not_judged_by_its_confidences(decision):
    failed = TABLE.assign(decision=decision, score=np.maximum(TABLE.score, 1 - TABLE.score))
    assert refusal(fhat.choose, stacked({"b": failed}), **ASKED) == "decisions_unknown"
    both = stacked({"a": TABLE.assign(decision=DECIDED.astype(str)), "b": failed})
    assert refusal(fhat.choose, both, score_of="decision", **ASKED)


def test_a_bad_cell_of_the_second_model_is_found_at_its_own_line():
    both = stacked({"a": TABLE, "b": TABLE})
    both.loc[1500, "score"] = None
    both.to_csv("both.csv", index=False)
    with pytest.raises(fhat.InputError, match="line 1502"):
        fhat.choose("both.csv", **ASKED)


@pytest.mark.parametrize("column", ["system", "model", "Model Name", "epoch"])
@pytest.mark.parametrize(("rows", "has_ids"), [(997, False), (300, True)])
def test_models_are_not_mixed_because_one_has_lost_rows(column, rows, has_ids):
    both = stacked({"a": TABLE, "b": TABLE[:rows]}, column).drop(columns=[] if has_ids else "id")
    assert refusal(fhat.gate, both, **ASKED) == "models_stacked"


def test_a_column_of_that_name_may_mean_something_else():
    phones = TABLE.assign(model=np.arange(1000) % 2)
    for options in ({"by": ["model"]}, {"columns": {"system": ""}}):
        assert fhat.estimate(phones, **options).categories[0].items == 1000
    by_category = phones.assign(category=phones["model"].map({0: "a", 1: "b"}))
    assert [category.items for category in fhat.estimate(by_category).categories] == [500, 500]
    assert fhat.estimate(phones.assign(model=np.arange(1000) % 3 // 2)).categories[0].items == 1000


def test_score_of_is_for_the_candidates_that_give_a_confidence():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=600)
    scores = softmax(rng.normal(size=(600, 3)) + 2.5 * np.eye(3)[labels], axis=1)
    decided = scores.argmax(axis=1)
    candidates = {"all": {"scores": scores}, "top": {"scores": scores.max(axis=1), "decisions": decided}}
    batch = {"labels": labels, "classes": [0, 1, 2], "score_of": "decision", "over": "macro"}
    answer = fhat.choose(candidates=candidates, **batch, **ASKED)
    expected = f1_score(labels, decided, average="macro")
    assert [entry.checks[0].value for entry in answer.candidates] == approx([expected] * 2)
