"""Columns whose names, as tools write them, suggest another role than they have."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import softmax
from sklearn.metrics import f1_score

import fhat
from tests.inputs.test_safeguards import LABELS, SCORES, TABLE, codes, refusal

RANDOM = {"sampling": "random"}
STRICT = {"require": {"f1": 0.95}, **RANDOM}
DECIDED = (SCORES >= 0.5) * 1
F1 = f1_score(LABELS, DECIDED)
RNG = np.random.default_rng(0)
TRUTH = RNG.integers(3, size=600)
SHARES = softmax(RNG.normal(size=(600, 3)) + 2 * np.eye(3)[TRUTH], axis=1)
RANKED = np.argsort(-SHARES, axis=1)
NAMES = np.array(["ant", "bee", "wasp"])


def by_class(answer):
    return [category.best.f1.value for category in sorted(answer.categories, key=lambda found: found.name)]


@pytest.mark.parametrize(
    "table",
    [
        {"churned": LABELS, "Label": DECIDED, "Score": SCORES},
        {"y_true": RNG.permutation(LABELS), "label": DECIDED, "score": SCORES},
        {"species": NAMES[TRUTH], "label": NAMES[RANKED[:, 0]], "decision": NAMES[RANKED[:, 0]]},
        {"species": NAMES[TRUTH], "Label": NAMES[RANKED[:, 0]]}
        | {f"Score_{name}": column for name, column in zip(NAMES, SHARES.T, strict=True)},
    ],
)
def test_a_models_own_answers_under_the_name_label_pass_nothing(table):
    frame, truth = pd.DataFrame(table), next(iter(table))
    answer = fhat.gate(frame, **STRICT)
    assert (answer.verdict, answer.input.doubts[0].reading) == ("undecided", f"label={truth}")
    assert fhat.gate(frame, columns={"label": truth}, **STRICT).verdict == "fail"
    assert fhat.gate(frame, columns={"label": "label"}, **STRICT).verdict == "pass"


@pytest.mark.parametrize(
    "other", [{"is_mobile": RNG.permutation(LABELS)}, {"target": DECIDED}, {"old_pred": LABELS}]
)
def test_a_flawless_model_passes_beside_columns_that_are_no_other_truth(other):
    assert fhat.gate(pd.DataFrame({"label": DECIDED, "score": SCORES, **other}), **STRICT).verdict == "pass"


def test_chance_agreement_on_a_few_rows_raises_no_doubt():
    rng = np.random.default_rng(1)
    frames = (
        pd.DataFrame(rng.integers(2, size=(40, 5)))
        .add_prefix("x")
        .assign(label=DECIDED[:40], score=SCORES[:40])
        for _ in range(20)
    )
    assert sum("labels_may_be_decisions" in codes(fhat.estimate(frame)) for frame in frames) <= 1


def test_a_second_opinion_raises_no_doubt_about_labels_that_the_model_sometimes_misses():
    assert "labels_may_be_decisions" not in codes(
        fhat.estimate(pd.DataFrame({"label": LABELS, "score": SCORES, "gold": DECIDED}))
    )


@pytest.mark.parametrize("path", ["top.jsonl", "top.parquet"])
@pytest.mark.parametrize("is_sorted", [True, False])
def test_numbers_name_the_scores_of_a_top_k_and_leave_those_in_class_order(path, is_sorted):
    scores = np.take_along_axis(SHARES, RANKED, axis=1) if is_sorted else SHARES
    frame = pd.DataFrame({"label": TRUTH, "indices": RANKED.tolist(), "scores": scores.tolist()})
    frame.to_parquet(path) if path.endswith("parquet") else frame.to_json(path, orient="records", lines=True)
    assert by_class(fhat.estimate(path, **RANDOM)) == approx(f1_score(TRUTH, RANKED[:, 0], average=None))


def test_scores_in_class_order_stay_so_although_the_first_rows_look_ranked():
    frame = pd.DataFrame({"label": TRUTH, "top": RANKED.tolist(), "scores": SHARES.tolist()})
    frame = pd.concat([frame] * 2).sort_values("top")
    assert by_class(fhat.estimate(frame, **RANDOM)) == approx(f1_score(TRUTH, RANKED[:, 0], average=None))


@pytest.mark.parametrize(("name", "key"), [("LABEL_{}", "score"), ("{}", "prob")])
def test_numbered_labels_meet_the_classes_of_a_pipeline_or_a_warehouse(name, key):
    scores = [
        [{"label": name.format(at), key: shares[at]} for at in order]
        for shares, order in zip(SHARES, RANKED, strict=True)
    ]
    pd.DataFrame({"label": TRUTH, "scores": scores}).to_json("all.jsonl", orient="records", lines=True)
    expected = f1_score(TRUTH, RANKED[:, 0], average=None)
    assert by_class(fhat.estimate("all.jsonl", **RANDOM)) == approx(expected)


def test_the_tag_of_a_spark_vector_is_no_decision():
    def vectors(values):
        return [{"type": 1, "size": None, "indices": None, "values": [1 - value, value]} for value in values]

    table = {"label": LABELS, "rawPrediction": vectors(10 * SCORES), "probability": vectors(SCORES)}
    pd.DataFrame(table).to_json("spark.jsonl", orient="records", lines=True)
    answer = fhat.gate("spark.jsonl", columns={"score": "probability_values"}, require={"f1": 0.75}, **RANDOM)
    assert (answer.verdict, answer.categories[0].checks[0].value) == ("pass", approx(F1))


def test_a_graders_mark_under_the_name_score_fails_nothing():
    frame = pd.DataFrame({"label": LABELS, "response_output": DECIDED, "score": (LABELS == DECIDED) * 1})
    answer = fhat.gate(frame, require={"f1": 0.75}, **RANDOM)
    assert (answer.verdict, answer.input.doubts[0].reading) == ("undecided", "decision=response_output")


def test_the_time_of_a_call_is_not_proposed_as_its_score():
    table = {"outputs.label": DECIDED, "reference.label": LABELS, "execution_time": RNG.random(1000)}
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate(pd.DataFrame(table))
    assert '{"label": "reference.label", "decision": "outputs.label"}' in str(caught.value)


@pytest.mark.parametrize(
    "column",
    [{"split": ["Train", "test"] * 500}, {"is_train": [True, False] * 500}, {"set": ["val", "train"] * 500}],
)
def test_training_rows_decide_nothing_until_the_model_is_said_not_to_have_learnt_them(column):
    frame, asked = TABLE.assign(**column), {"require": {"f1": 0.7}, **RANDOM}
    answer = fhat.gate(frame, **asked)
    assert (answer.verdict, answer.next_step.action) == ("undecided", "options")
    assert fhat.choose(frame, **asked).verdict == "undecided"
    assert fhat.calibrate(frame, **RANDOM).categories[0].calibrator.basis == "scores"
    assert fhat.gate(frame, columns={"held_out": ""}, **asked).verdict == "pass"


@pytest.mark.parametrize("split", ["train", ["val", "test"] * 500])
def test_a_split_that_sets_no_training_rows_apart_raises_no_doubt(split):
    assert fhat.gate(TABLE.assign(split=split), require={"f1": 0.7}, **RANDOM).verdict == "pass"


def test_a_column_of_thresholds_is_not_passed_over_unless_the_threshold_is_searched_for():
    frame, asked = TABLE.assign(threshold=0.8), {"require": {"recall": 0.7}, **RANDOM}
    verdicts = [fhat.gate(frame, threshold=threshold, **asked).verdict for threshold in (None, 0.5, 0.8)]
    assert verdicts == ["undecided", "pass", "fail"]
    assert fhat.gate(TABLE.assign(threshold=0.5), **asked).verdict == "pass"
    assert fhat.choose(frame, **asked).verdict == "pass"
    assert fhat.gate(frame, require={"roc_auc": 0.7}, **RANDOM).verdict == "pass"


def test_the_other_classs_probability_may_fail_but_never_pass():
    timid = 1 - SCORES / 2  # It flags nearly all, and the positives least.
    asked = {"labels": LABELS, "threshold": 0.55, **RANDOM}
    answer = fhat.gate(timid, require={"recall": 0.7}, **asked)
    assert (answer.verdict, answer.categories[0].checks[0].suggests) == ("undecided", "pass")
    assert fhat.gate(timid, require={"precision": 0.7}, **asked).verdict == "fail"
    assert (
        fhat.gate(timid, decisions=DECIDED, labels=LABELS, require={"recall": 0.7}, **RANDOM).verdict
        == "pass"
    )


def test_reversal_is_not_inferred_from_oversampled_errors_or_from_one_category():
    is_wrong = DECIDED != LABELS
    is_kept = is_wrong | (np.arange(1000) % 20 == 0)
    weights = np.where(is_wrong, 1, 20)[is_kept]
    asked = {"require": {"recall": 0.6}, **RANDOM}
    assert fhat.gate(SCORES[is_kept], labels=LABELS[is_kept], weights=weights, **asked).verdict == "pass"
    categories = {name: {"scores": SCORES, "labels": LABELS} for name in "abcde"}
    categories["f"] = {"scores": 1 - SCORES, "labels": LABELS}
    assert fhat.gate(categories=categories, over="micro", **asked).verdict == "pass"


@pytest.mark.parametrize("task", [None, "multilabel"])
def test_a_tag_for_each_token_is_no_list_of_classes(task):
    tags = [["O", "PER", "O"], ["O", "O", "LOC"]] * 10
    assert refusal(fhat.estimate, decisions=tags, labels=tags, task=task) == "list_of_tags"


def test_columns_from_two_different_splits_are_not_matched_by_position():
    first, second = (TABLE.sample(800, random_state=seed) for seed in (0, 1))
    assert refusal(fhat.estimate, first["score"], labels=second["label"]) == "index_reordered"
    assert fhat.estimate(first["score"].reset_index(drop=True), labels=first["label"], **RANDOM).overall
