"""Where an error proposes a command, that command gives the right values."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import softmax

import fhat as library
from tests.command import fhat
from tests.inputs.scoring import expected, values

_rng = np.random.default_rng(13)
NAMES = np.array(["ants", "bees", "wasps"])
LOGITS = 2 * _rng.normal(size=(120, 3))
SHARES = softmax(LOGITS, axis=1)
TOP, TRUE = NAMES[SHARES.argmax(axis=1)], NAMES[(LOGITS + _rng.gumbel(size=LOGITS.shape)).argmax(axis=1)]
SCORE, YES = SHARES[:, 0], (TRUE == "ants") * 1
MACRO = expected(TRUE, TOP, "macro")


def as_proposed(line):
    refused = fhat(f"{line} --format json")
    assert refused.status == 2
    command = shlex.split(refused.err.partition("That is: ")[2])
    assert command[0] == "fhat", refused.err
    return fhat(*command[1:]).json


def headline(answer):
    return values(answer["macro"] or answer["categories"][0]["best"])


def per_class(scores, prefix=""):
    return {prefix + name: column for name, column in zip(NAMES, scores.T, strict=True)}


@pytest.mark.parametrize(
    ("columns", "right"),
    [
        ({"churn_probability": SCORE, "ground_truth": YES}, expected(YES, SCORE >= 0.5)),
        ({"age": YES + 30, "risk": SCORE, "target": YES}, expected(YES, SCORE >= 0.5)),
        ({"y_true": YES, "y_pred": (SCORE > 0.7) * 1}, expected(YES, SCORE > 0.7)),
        ({"y_true": YES, "y_pred": (SCORE > 0.7) * 1, "y_prob": SCORE}, expected(YES, SCORE > 0.7)),
        ({"late": YES, "predicted_late": (SCORE > 0.7) * 1}, expected(YES, SCORE > 0.7)),
        ({"gold": TRUE, "prediction": TOP}, MACRO),
        ({"actual": TRUE, "predicted": TOP, "confidence": SHARES.max(axis=1)}, MACRO),
        ({**per_class(SHARES), "label": TRUE}, MACRO),
        ({"predict": TOP, **per_class(SHARES, "p"), "truth": TRUE}, MACRO),
        ({**per_class(SHARES, "prob."), "label": TRUE}, MACRO),
        ({"probs": SHARES.tolist(), "label": NAMES.searchsorted(TRUE)}, MACRO),
    ],
    ids=lambda each: ",".join(each) if isinstance(each, dict) else "",
)
def test_a_table_without_the_usual_names(columns, right):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    assert headline(as_proposed("estimate t.csv --scope batch")) == approx(right)


def test_margins_in_columns_that_the_labels_name():
    pd.DataFrame({**per_class(LOGITS), "label": TRUE}).to_csv("t.csv", index=False)
    assert headline(as_proposed("estimate t.csv --scope batch --scale logit")) == approx(MACRO)


def test_a_submission_with_its_solution():
    scores = _rng.random((120, 3))
    truth = (_rng.random(scores.shape) < scores) * 1
    pd.DataFrame({"id": range(120), **per_class(scores)}).to_csv("submission.csv", index=False)
    pd.DataFrame({"id": range(120), **per_class(truth)})[::-1].to_csv("solution.csv", index=False)
    answer = as_proposed("estimate submission.csv --labels solution.csv --scope batch")
    assert values(answer["overall"]) == approx(expected(truth, scores >= 0.5, "micro"))


def test_a_binary_submission_and_its_solution_share_the_columns_name():
    pd.DataFrame({"id": range(120), "churn": SCORE}).to_csv("submission.csv", index=False)
    pd.DataFrame({"id": range(120), "churn": YES})[::-1].to_csv("solution.csv", index=False)
    line = "estimate submission.csv --labels solution.csv --scope batch"
    assert headline(as_proposed(line)) == approx(expected(YES, SCORE >= 0.5))


def test_a_missing_header_is_named_and_no_classes_are_made_of_its_numbers():
    pd.DataFrame(SHARES).to_csv("t.tsv", sep="\t", header=False, index=False)
    refused = fhat("estimate t.tsv")
    assert refused.codes == ("header_missing",)
    assert "--classes" not in refused.err


@pytest.mark.parametrize("is_binary", [True, False])
def test_a_negative_label_is_offered_for_leaving_out(is_binary):
    scores = {"score": SCORE} if is_binary else {f"score_{at}": SHARES[:, at] for at in range(3)}
    truth, decided = (YES, SCORE >= 0.5) if is_binary else (NAMES.searchsorted(TRUE), SHARES.argmax(axis=1))
    kept = np.arange(120) % 4 > 0
    pd.DataFrame({**scores, "label": np.where(kept, truth, -100)}).to_csv("t.csv", index=False)
    assert "--ignore-label -100" in fhat("estimate t.csv").err
    answer = fhat("estimate t.csv --scope batch --format json --ignore-label -100").json
    assert headline(answer) == approx(
        expected(truth[kept], decided[kept], "binary" if is_binary else "macro")
    )
    assert answer["categories"][0]["items"] == 90


def test_of_a_yes_and_a_no_the_yes_is_proposed():
    pd.DataFrame({"p0": 1 - SCORE, "p1": SCORE, "y": YES}).to_csv("t.csv", index=False)
    assert headline(as_proposed("estimate t.csv --scope batch")) == approx(expected(YES, SCORE >= 0.5))


def test_lists_of_decisions():
    said, has = SHARES > 0.3, np.equal.outer(TRUE, NAMES)
    lists = [[NAMES[row].tolist() for row in each] for each in (said, has)]
    pd.DataFrame({"predicted": lists[0], "gold": lists[1]}).to_csv("t.csv", index=False)
    assert headline(as_proposed("estimate t.csv --scope batch")) == approx(expected(has, said, "macro"))


@pytest.mark.parametrize(
    ("submission", "solution", "right"),
    [
        ({"alive": (SCORE > 0.7) * 1}, {"alive": YES}, expected(YES, SCORE > 0.7)),
        ({"label": TOP}, {"label": TRUE}, MACRO),
        ({"label": SCORE}, {"label": YES}, expected(YES, SCORE >= 0.5)),
        (per_class(SHARES), per_class(np.equal.outer(TRUE, NAMES) * 1), MACRO),
        (per_class(SHARES), {"species": TRUE}, MACRO),
    ],
    ids=["decisions", "classes as label", "scores as label", "one-hot", "names"],
)
def test_other_submissions(submission, solution, right):
    pd.DataFrame({"id": range(120), **submission}).to_csv("t.csv", index=False)
    pd.DataFrame({"id": range(120), **solution})[::-1].to_csv("l.csv", index=False)
    assert headline(as_proposed("estimate t.csv --labels l.csv --scope batch")) == approx(right)


def test_options_under_which_the_table_is_still_unreadable_are_not_proposed():
    Path("t.csv").write_text("id,prob,truth\na,0.9,1\nb,0.2,0\n")
    assert "--columns label=truth,score=prob" in fhat("estimate t.csv").err
    Path("t.csv").write_text("id,prob,truth\na,0.9,cat\nb,0.2,dog\nc,0.4,fox\n")
    assert "score=prob" not in fhat("estimate t.csv").err


def test_a_column_that_may_be_the_truth_or_the_model_s_action_is_pointed_out_but_not_proposed():
    pd.DataFrame({"is_ant": YES, "prob": SCORE}).to_csv("t.csv", index=False)
    assert as_proposed("estimate t.csv")["categories"][0]["labeled"] == 0
    assert "'is_ant'" in fhat("estimate t.csv --columns score=prob").err


PROPOSED = [
    ({"churn_probability": SCORE, "ground_truth": YES}, expected(YES, SCORE >= 0.5)),
    ({**per_class(SHARES), "actual": TRUE}, MACRO),
]


@pytest.mark.parametrize(("columns", "right"), PROPOSED)
def test_the_keywords_that_are_proposed_in_python_work_when_pasted(columns, right):
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    with pytest.raises(library.InputError) as refused:
        library.estimate("t.csv")
    keywords = ", ".join(re.findall("`(.+?=.+?)`", str(refused.value)))
    answer = eval(f"library.estimate('t.csv', {keywords})")
    assert headline(answer.to_dict()) == approx(right)


@pytest.mark.parametrize("columns", [columns for columns, _ in PROPOSED])
def test_the_lines_that_an_audit_proposes_for_its_policy_work_when_pasted(columns):
    Path("scores").mkdir()
    pd.DataFrame(columns).to_csv("scores/2026-01-01.csv", index=False)
    Path("fhat.toml").write_text("\n".join(re.findall("`(.+? = .+?)`", fhat("audit .").err)))
    fhat("audit .")
    assert Path("records/2026-01-01.jsonl").exists()
