"""Where a request has a second plausible reading, a verdict must hold under both."""

import numpy as np
import pandas as pd
import pytest

from tests.asking import ask, refusal
from tests.verdicts.gating import PASS, assert_in_doubt, fields, gate, is_wrong, outcomes, worse_and_better


def two_models(worse_by):
    """Return a model and a baseline that are both meant to be cut at 0.8, where the baseline is perfect."""
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 2000)
    baseline = np.where(labels, 0.9, rng.uniform(0, 0.79, 2000))
    scores = np.where(rng.random(2000) < worse_by, 1 - baseline, baseline)
    return {"scores": scores, "labels": labels, "threshold": 0.8, "baseline": {"scores": baseline}}


@pytest.mark.parametrize("in_categories", [False, True])
def test_a_baseline_without_a_threshold_may_have_the_models(in_categories):
    def answer(batch):
        batch = {"categories": {"a": batch, "b": batch}} if in_categories else batch
        return ask("gate", **batch, sampling="random", max_drop={"f1": 0.02})

    bad = two_models(0.15)
    assert_in_doubt(answer(bad), "baseline_threshold_assumed")
    assert answer(bad | {"baseline": bad["baseline"] | {"threshold": 0.8}})["verdict"] == "fail"
    assert answer(bad | {"baseline": bad["baseline"] | {"threshold": 0.5}})["verdict"] == "pass"
    assert answer(two_models(0))["verdict"] == "pass"


def test_a_models_decisions_show_the_threshold_that_the_baseline_may_share():
    def answer(batch):
        decided = batch | {"threshold": None, "decisions": batch["scores"] >= 0.8}
        return ask("gate", **decided, sampling="random", max_drop={"f1": 0.02})

    assert_in_doubt(answer(two_models(0.15)), "baseline_threshold_assumed")
    assert answer(two_models(0))["verdict"] == "pass"


def test_a_baselines_scores_may_be_confidences():
    worse, better = worse_and_better()
    scores = better["score"].to_numpy()
    baseline = {"scores": np.maximum(scores, 1 - scores), "decisions": scores >= 0.5}
    asked = fields(worse) | {"baseline": baseline}
    assert_in_doubt(ask("gate", **asked, max_drop={"roc_auc": 0.02}), "score_of_assumed")
    assert ask("gate", **asked, max_drop={"f1": 0.4}, metrics=["roc_auc"])["verdict"] == "pass"


def test_lists_that_are_each_sorted_by_score_are_not_taken_for_independent():
    rng, categories = np.random.default_rng(0), {}
    for at in range(6):  # Nothing shows that these err on different items.
        own = outcomes(200 + at, 50, 50, 200 - at, seed=at)
        own = own.assign(score=np.where(own["score"] > 0.5, 0.5, 0) + rng.uniform(0, 0.4, len(own)))
        own = own.sort_values("score")
        categories[str(at)] = {"scores": own["score"].to_numpy(), "labels": own["label"].to_numpy()}
    answer = ask("estimate", categories=categories, sampling="random")
    together = np.mean([category["best"]["f1"]["low"] for category in answer["categories"]])
    assert answer["macro"]["f1"]["low"] == pytest.approx(together, abs=0.005)


def balanced(wolves_called_dog):
    labels = np.repeat(["dog", "wolf", "car", "boat", "chair"], 400)
    decisions = labels.copy()
    decisions[400 : 400 + wolves_called_dog] = "dog"
    return {"decisions": decisions, "labels": labels, "sampling": "by_class", "positive": "dog"}


@pytest.mark.parametrize("prevalence", [0.2, [0.2, 0.3]])
def test_one_prevalence_leaves_the_mix_of_the_other_classes_open(prevalence):
    asked = {"prevalence": prevalence, "require": {"precision": 0.8}}
    assert_in_doubt(ask("gate", **balanced(60), **asked), "class_mix_assumed")
    assert ask("gate", **balanced(2), **asked)["verdict"] == "pass"
    assert ask("gate", **balanced(60), **asked | {"require": {"recall": 0.9}})["verdict"] == "pass"
    shares = {"dog": 0.2, "wolf": 0.77, "car": 0.01, "boat": 0.01, "chair": 0.01}
    assert ask("gate", **balanced(60), **asked | {"prevalence": shares})["verdict"] == "fail"


def test_rows_with_counts_may_each_have_one_label():
    few = fields(outcomes(18, 2, 2, 18)) | {"counts": [50] * 40, "require": {"f1": 0.85}}
    assert_in_doubt(ask("gate", **few), "counts_labelled")
    assert ask("gate", **few, labels_per="item")["verdict"] == "pass"
    once = ask("gate", **few, labels_per="row")
    assert (once["verdict"], once["next_step"]["action"]) == ("undecided", "more_items")
    many = fields(outcomes(495, 5, 5, 495)) | {"counts": [1, 2, 9, 3] * 250, "require": {"f1": 0.85}}
    assert ask("gate", **many)["verdict"] == "pass"


def test_a_tally_of_labelled_items_is_in_no_doubt():
    table = outcomes(900, 100, 100, 900).round(2)
    tally = table.value_counts().reset_index()
    grouped = ask("gate", **fields(tally), counts=tally["count"].to_numpy(), require={"f1": 0.885})
    assert grouped["verdict"] == "pass"


def test_a_confusion_matrix_of_classes_is_a_tally():
    labels, decisions = np.repeat(["a", "b", "c"], 3), np.tile(["a", "b", "c"], 3)
    matrix = {"labels": labels, "decisions": decisions, "counts": np.where(labels == decisions, 300, 4)}
    assert ask("gate", **matrix, sampling="random", require={"f1": 0.9})["verdict"] == "pass"


def test_weights_in_scope_batch_may_stand_for_unreviewed_items():
    table = outcomes(40, 2, 0, 20)
    asked = fields(table) | {"weights": np.where(table["score"] > 0.5, 1, 50), "scope": "batch"}
    assert_in_doubt(ask("gate", **asked, require={"recall": 0.9}), "weights_exact")
    assert ask("gate", **asked, require={"recall": 0.9}, labels_per="item")["verdict"] == "pass"
    assert ask("gate", **asked, require={"recall": 0.1})["verdict"] == "pass"


def with_errors_blank(table, share):
    wrong = table.index[is_wrong(table)]
    return table.assign(
        label=table["label"].astype("Int64").mask(table.index.isin(wrong[: int(share * len(wrong))]))
    )


def test_a_few_blank_labels_may_be_skips():
    bad = with_errors_blank(outcomes(220, 30, 30, 220), 0.6)
    assert_in_doubt(gate(bad, "--require f1=0.9").json, "labels_blank")
    assert_in_doubt(ask("gate", **fields(bad), require={"f1": 0.9}), "labels_blank")
    assert gate(bad, "--require f1=0.9 --blank-labels not_drawn").status == PASS
    as_skips = gate(bad, "--require f1=0.9 --blank-labels skip").json
    written = gate(bad.astype(object).fillna({"label": "skip"}), "--require f1=0.9").json
    assert as_skips["categories"] == written["categories"]
    assert gate(with_errors_blank(outcomes(245, 5, 5, 245), 0.6), "--require f1=0.9").status == PASS


def test_blanks_in_a_list_of_drawn_items_may_be_skips_too():
    table = outcomes(2200, 300, 300, 2200).reset_index(names="id")
    drawn = with_errors_blank(table[:500], 0.6)[["id", "label"]]
    assert_in_doubt(gate(table[["id", "score"]], "--require f1=0.9", labels=drawn).json, "labels_blank")
    assert gate(table[["id", "score"]], "--require f1=0.7", labels=drawn).status == PASS


def test_blanks_in_a_stratum_that_was_all_but_wholly_labelled_may_be_skips():
    table = with_errors_blank(outcomes(170, 30, 0, 1800), 0.8)
    table["stratum"] = table["score"] > 0.5
    table.loc[~table["stratum"] & (table.index % 10 > 0), "label"] = None
    assert_in_doubt(gate(table, "--sampling stratified --require precision=0.9").json, "labels_blank")
    assert gate(table, "--sampling stratified --require precision=0.7").status == PASS


def test_blanks_in_a_weighted_list_may_be_skips():
    table = outcomes(1700, 300, 0, 2000).reset_index(names="id").assign(inclusion_probability=0.125)
    drawn = with_errors_blank(table[:500], 0.8)[["id", "label"]]
    scores, asked = table.drop(columns="label"), "--sampling weighted --require precision"
    assert_in_doubt(gate(scores, f"{asked}=0.9", labels=drawn).json, "labels_blank")
    assert gate(scores, f"{asked}=0.9 --blank-labels skip", labels=drawn).status != PASS
    assert gate(scores, f"{asked}=0.7", labels=drawn).status == PASS


def test_blank_classes_may_be_skips():
    labels = ["cat", "dog", "fox"] * 100
    asked = {"decisions": labels, "sampling": "random", "over": "micro", "require": {"f1": 0.9}}
    assert_in_doubt(ask("gate", **asked, labels=[None] * 45 + labels[45:]), "labels_blank")
    assert ask("gate", **asked, labels=[None] * 3 + labels[3:])["verdict"] == "pass"


def test_probabilities_that_do_not_sum_to_one_may_be_of_several_labels():
    labels = np.tile([0, 1, 2], 100)
    asked = {"classes": [0, 1, 2], "labels": labels, "sampling": "random", "require": {"precision": 0.9}}
    eager = np.where(np.eye(3)[labels], 0.9, 0.6)
    assert_in_doubt(ask("gate", scores=eager, **asked), "not_multiclass")
    assert ask("gate", scores=eager, task="multiclass", **asked)["verdict"] == "pass"
    assert ask("gate", scores=np.where(np.eye(3)[labels], 0.9, 0.2), **asked)["verdict"] == "pass"


def test_a_verdict_says_up_to_which_size_of_cluster_it_holds():
    asked = fields(outcomes(495, 5, 5, 495)) | {"clusters": np.arange(1000) // 4, "require": {"f1": 0.9}}
    seen, larger = ask("gate", **asked), ask("gate", **asked, max_cluster_items=200)
    assert (seen["verdict"], seen["max_cluster_items"]) == ("pass", 4)
    assert (larger["verdict"], larger["max_cluster_items"]) == ("undecided", 200)
    singles = asked | {"clusters": np.arange(1000), "max_cluster_items": 200}
    assert ask("gate", **singles)["verdict"] == "undecided"
    assert refusal("gate", **asked, max_cluster_items=3).pointer == "/max_cluster_items"
    assert refusal("gate", **asked | {"clusters": None}, max_cluster_items=3).pointer == "/max_cluster_items"


def test_a_verdict_says_which_classes_it_covers_unless_they_were_named():
    names = ["cat", "dog", "fox"] * 100
    asked = {"decisions": names, "labels": names, "sampling": "random", "require": {"f1": 0.9}}
    table = pd.DataFrame({"decision": names, "label": names})
    for answer in (ask("gate", **asked), gate(table, "--require f1=0.9").json):
        assert (answer["verdict"], answer["classes_seen"]) == ("pass", names[:3])
        assert all(name in answer["summary"] for name in names[:3])
    assert ask("gate", **asked, classes=names[:3])["classes_seen"] == []
    assert gate(table, "--require f1=0.9 --classes cat,dog,fox").json["classes_seen"] == []
