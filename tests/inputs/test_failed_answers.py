"""A model's failed answers count against that model, in every format, and against no other."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fhat as library
from tests.asking import ask
from tests.command import fhat, fill_in

RNG = np.random.default_rng(0)
TRUTH = RNG.choice(["cat", "dog", "eel"], 900)
SAID = np.where(RNG.random(900) < 0.95, TRUTH, RNG.choice(TRUTH, 900))
STRAYING = np.where(np.arange(900) == 7, "unsure", SAID)
LISTS = [["cat"], ["dog"], ["cat", "dog"], ["dog"]] * 50


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "frame"])
@pytest.mark.parametrize("says_none", [False, True])
def test_a_missing_list_of_classes_is_invalid(ending, says_none):
    decisions = [None] * 30 + [[] if says_none else ["cat"]] + LISTS[31:]
    table = pd.DataFrame({"id": range(200), "label": LISTS, "decision": decisions})
    table.to_csv("t.csv", index=False)
    table.to_json("t.jsonl", orient="records", lines=True)
    table.to_parquet("t.parquet")
    answer = library.estimate(
        table if ending == "frame" else f"t.{ending}", task="multilabel", metrics=["invalid_rate"]
    )
    assert answer.invalid_rate.value == pytest.approx(0.15)


@pytest.mark.parametrize(("none", "rate"), [("", 0), ("none", 0.25)])
def test_an_empty_cell_means_no_class_if_nothing_else_does(none, rate):
    table = pd.DataFrame({"label": ["cat", "dog", "cat", "dog"], "decision": ["cat; dog", "dog", "", none]})
    answer = library.estimate(table, task="multilabel", metrics=["invalid_rate"])
    assert answer.invalid_rate.value == rate


def test_a_class_that_a_table_s_lists_invent_is_pointed_out():
    table = pd.DataFrame({"label": LISTS, "decision": [["oil"], *LISTS[1:]]})
    answer = library.estimate(table, task="multilabel")
    assert "classes_unmatched" in {notice.code for notice in answer.categories[0].notices}


def test_another_candidate_s_stray_word_does_not_block_a_clean_model():
    for name, said in ("clean", SAID), ("straying", STRAYING):
        pd.DataFrame({"id": range(900), "label": TRUTH, "decision": said}).to_csv(f"{name}.csv", index=False)
    answer = fhat("choose clean.csv straying.csv --require f1=0.8 --sampling random --format json").json
    assert answer["chosen"]["name"] == "clean"


@pytest.mark.parametrize(("labelled", "verdict"), [(900, "pass"), (800, "undecided")])
def test_a_baseline_s_own_word_may_be_a_class_until_every_item_has_a_label(labelled, verdict):
    fields = {"decisions": SAID.tolist(), "baseline": {"decisions": STRAYING.tolist()}, "sampling": "random"}
    labels = np.where(np.random.default_rng(1).permutation(900) < labelled, TRUTH, None).tolist()
    answer = ask("gate", **fields, labels=labels, require={"f1": 0.8}, max_drop={"f1": 0.05})
    assert answer["verdict"] == verdict


def test_the_labels_that_an_extended_plan_leaves_behind_are_counted():
    truth = pd.DataFrame({"id": range(900), "label": TRUTH})
    said = np.where(np.arange(900) % 20, SAID, "unsure")
    pd.DataFrame({"id": range(900), "decision": said}).to_csv("t.csv", index=False)
    fhat("plan t.csv --require f1=0.8 --budget 60")
    before = len(fill_in("labels.csv", truth))
    files = "--plan plan.json --labels labels.csv --save plan-2.json --work-list labels-2.csv"
    done = fhat(f"plan t.csv --require f1=0.8 --classes cat,dog,eel --budget 70 {files}")
    left = before - pd.read_csv("labels-2.csv")["label"].count()
    assert left > 0
    assert f"{left} labels" in done.err


def test_wrong_items_without_ids_have_their_position_and_the_table_s_index():
    pd.DataFrame({"score": [0.9, 0.1, 0.8], "label": [1, 1, 1]}, index=[2, 0, 1]).to_csv("t.csv")
    for _ in range(2):  # The second run knows the file as its own.
        assert fhat("estimate t.csv --errors wrong.csv").status == 0
    assert pd.read_csv("wrong.csv")[["position", "index"]].to_numpy().tolist() == [[1, 0]]


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_no_list_is_drawn_until_it_is_clear_how_many_classes_an_item_has(task):
    pd.DataFrame(RNG.random((300, 3)), columns=["score_a", "score_b", "score_c"]).to_csv("t.csv", index=False)
    assert "--task" in fhat("plan t.csv --budget 30").err
    assert not Path("labels.csv").exists()
    assert fhat(f"plan t.csv --budget 30 --task {task}").status == 0


def test_a_matrix_compares_systems_of_which_one_has_a_stray_word():
    tables = [
        pd.DataFrame({"system": name, "id": range(900), "label": TRUTH, "decision": said, "score": 0.9})
        for name, said in (("clean", SAID), ("straying", STRAYING))
    ]
    pd.concat(tables).to_csv("t.csv", index=False)
    assert fhat("matrix t.csv --score-of decision --sampling random").status == 0


@pytest.mark.parametrize("way", ["table", "json", "python"])
def test_a_binary_task_takes_stray_words_for_invalid_without_any_label(way):
    decisions, asked = ["yes", "no", "no", "unsure"], {"task": "binary", "metrics": ["invalid_rate"]}
    if way == "json":
        rate = ask("estimate", decisions=decisions, **asked)["invalid_rate"]["value"]
    elif way == "table":
        rate = library.estimate(pd.DataFrame({"decision": decisions}), **asked).invalid_rate.value
    else:
        rate = library.estimate(decisions=decisions, **asked).invalid_rate.value
    assert rate == 0.25
    with pytest.raises(library.InputError):
        library.estimate(pd.DataFrame({"decision": decisions}), classes=["yes", "no"], **asked)


@pytest.mark.parametrize(("cut", "verdict"), [(0.5, "pass"), (0.8, "undecided")])
@pytest.mark.parametrize("written", [list, lambda names: "; ".join(names) or "none"])
def test_unused_lists_of_decisions_that_differ_from_the_threshold_s_keep_it_from_a_pass(
    cut, verdict, written
):
    scores, names = np.random.default_rng(0).random((500, 2)), np.array(["a", "b"])
    table = pd.DataFrame(scores, columns=["score_a", "score_b"])
    table["label"] = [names[row >= 0.5].tolist() for row in scores]
    table["y_pred"] = [written(names[row >= cut].tolist()) for row in scores]
    assert (
        library.gate(table, task="multilabel", sampling="random", require={"recall": 0.9}).verdict == verdict
    )


def test_an_unused_column_of_decisions_that_is_empty_raises_no_doubt():
    scores = {f"score_{name}": [0.9 if name in own else 0.1 for own in LISTS] for name in ("cat", "dog")}
    table = pd.DataFrame({**scores, "label": LISTS, "y_pred": None})
    assert library.gate(table, task="multilabel", sampling="random", require={"recall": 0.9})


def test_a_short_typed_list_may_name_clusters():
    users = np.arange(2000) // 50
    table = pd.DataFrame({"score": 0.9, "label": users % 10 > 0, "user_id": users[:, None].tolist()})
    assert library.gate(table, sampling="random", require={"precision": 0.87}).verdict == "undecided"
    assert library.gate(
        table.drop(columns="user_id").sample(frac=1, random_state=0),
        sampling="random",
        require={"precision": 0.87},
    )


@pytest.mark.parametrize("over", ["each", "macro"])
@pytest.mark.parametrize("labelled", [3000, 1000])
def test_a_word_that_no_label_has_fails_no_good_model_unless_it_is_named_as_a_class(over, labelled):
    truth = np.array(["ants", "bees", "wasps"] * 1000, object)
    table = pd.DataFrame({"decision": np.where(np.arange(3000) % 50, truth, "unsure"), "label": truth})
    table.loc[labelled:, "label"] = None
    asked = {"sampling": "random", "require": {"f1": 0.9}, "over": over}
    for sent in ({"scores": table}, {"decisions": table["decision"], "labels": table["label"]}):
        verdicts = [
            library.gate(**sent, **asked, classes=classes).verdict
            for classes in (None, ["ants", "bees", "wasps"], ["ants", "bees", "wasps", "unsure"])
        ]
        assert verdicts == ["undecided", "pass", "fail"]
    assert library.gate(table, sampling="random", require={"accuracy": 0.9}).verdict == "pass"
    assert library.gate(table, **asked | {"require": {"recall": 0.999}}).verdict == "fail"


@pytest.mark.parametrize("sure", [False, True], ids=["decisions", "with confidences"])
@pytest.mark.parametrize("metric", ["f1", "accuracy"])
def test_a_plan_that_took_a_stray_word_for_a_class_fails_no_good_model(sure, metric):
    truth = np.array(["ants", "bees", "wasps"] * 700, object)
    batch = {"decisions": np.where(np.arange(2100) % 100, truth, "dunno")}
    if sure:
        batch |= {"scores": np.random.default_rng(0).uniform(0.6, 1, 2100), "score_of": "decision"}
    batch |= {"require": {metric: 0.93}, "over": "macro" if metric == "f1" else "each"}
    plan = library.plan(**batch, budget=1000, stopping="fixed")
    assert "classes_unmatched" in {notice.code for notice in plan.categories[0].notices}
    index = sorted(item.id for item in plan.items)
    batch |= {"plan": plan, "labels": {"index": index, "value": truth[index]}}
    assert library.gate(**batch).verdict == ("undecided" if metric == "f1" else "pass")
    assert library.gate(**batch, classes=["ants", "bees", "wasps"]).verdict == "pass"


def test_an_estimated_mistake_says_how_many_labels_it_rests_on():
    labels = np.where(np.arange(900) < 300, TRUTH, None)
    answer = library.estimate(decisions=SAID, labels=labels, sampling="random")
    assert sum(mistake.labeled for mistake in answer.confusions) == (SAID != TRUTH)[:300].sum()
    assert all(mistake.items == pytest.approx(3 * mistake.labeled, rel=0.2) for mistake in answer.confusions)


@pytest.mark.parametrize(("least", "verdict"), [(0.8, "pass"), (0.995, "fail")])
def test_a_stray_word_leaves_the_accuracy_under_a_plan_for_each_class_as_it_is(least, verdict):
    batch = {"decisions": np.where(np.arange(900) % 25, SAID, "unsure")}
    plan = library.plan(**batch, require={"precision": 0.8}, budget=200, stopping="fixed")
    index = sorted(item.id for item in plan.items)
    labels = {"index": index, "value": TRUTH[index]}
    assert library.gate(**batch, plan=plan, labels=labels, require={"accuracy": least}).verdict == verdict


def test_a_stray_word_does_not_thin_out_a_macro_false_positive_rate():
    sent = {
        "decisions": np.tile(STRAYING, 30),
        "labels": np.tile(TRUTH, 30),
        "scope": "batch",
        "over": "macro",
    }
    true = np.mean([(name == STRAYING)[name != TRUTH].mean() for name in ("cat", "dog", "eel")])
    assert library.gate(**sent, at_most={"fpr": 0.9 * true}).verdict == "undecided"
    assert library.gate(**sent, at_most={"fpr": 1.1 * true}).verdict == "pass"


def test_a_plan_serves_candidates_with_confidences_of_which_one_has_a_stray_word():
    sure = np.random.default_rng(0).uniform(0.6, 1, 900)
    candidates = {
        name: {"decisions": said, "scores": sure} for name, said in {"a": SAID, "b": STRAYING}.items()
    }
    asked = {"candidates": candidates, "score_of": "decision", "require": {"accuracy": 0.8}}
    plan = library.plan(**asked, budget=200, stopping="fixed")
    index = sorted(item.id for item in plan.items)
    assert (
        library.choose(**asked, plan=plan, labels={"index": index, "value": TRUTH[index]}).verdict == "pass"
    )


@pytest.mark.parametrize("limit", ["max_drop", "max_gap"])
def test_a_stray_word_does_not_thin_out_a_macro_drop_or_gap(limit):
    truth = np.array(["ants", "bees", "wasps"] * 1000, object)
    good = np.where(np.arange(3000) % 500, truth, "unsure")
    is_hard = np.arange(3000) >= 1500
    said = np.where(is_hard & (np.arange(3000) % 5 == 1), np.roll(truth, 1), good)
    sent = {"decisions": said, "labels": truth, "scope": "batch", "over": "macro"}
    if limit == "max_drop":  # It is 0.1, and with a fourth class 0.075.
        sent |= {"baseline": {"decisions": good}, "max_drop": {"f1": 0.09}}
    else:
        sent |= {"slices": {"hard": is_hard}, "max_gap": {"f1": 0.18}}
    assert library.gate(**sent).verdict == "undecided"
    assert library.gate(**sent, classes=["ants", "bees", "wasps"]).verdict == "fail"


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
@pytest.mark.parametrize("later", [{}, {"classes": ["cat", "dog", "eel", "fox"]}], ids=["seen", "named"])
@pytest.mark.parametrize("route", ["gate", "choose"])
@pytest.mark.parametrize(
    "asked",
    [
        {"require": {"accuracy": 0.6}},
        {"require": {"recall": 0.3}},
        {"require": {"f1": 0.5}, "positive": "cat"},
    ],
    ids=["accuracy", "each", "positive"],
)
def test_a_plan_on_confidences_outlasts_a_change_of_the_known_classes(asked, route, later, stopping):
    """The labels bring a fox to light, which no model names, and `classes` may then rule out a stray word."""
    truth = np.where(np.arange(900) % 15, TRUTH, "fox")
    sure = np.random.default_rng(0).uniform(0.6, 1, 900)
    straying = {"decisions": np.where(np.arange(900) % 50, SAID, "unsure"), "scores": sure}
    candidates = {"a": {"decisions": SAID, "scores": sure[::-1]}, "b": straying}
    sent = asked | {"score_of": "decision"} | (straying if route == "gate" else {"candidates": candidates})

    def labels_of(plan):
        index = sorted(item.id for item in plan.items)
        return {"plan": plan, "labels": {"index": index, "value": truth[index]}}

    first = library.plan(**sent, budget=100, stopping=stopping)
    longer = library.plan(**sent, **later, **labels_of(first), budget=200)
    for plan in first, longer:
        assert set(first.categories[0].indices) <= set(plan.categories[0].indices)
        verdict = getattr(library, route)(**sent, **later, **labels_of(plan)).verdict
    if "recall" not in asked["require"]:
        assert verdict == "pass"
    elif later:
        assert verdict == "fail"


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_a_plan_lets_no_rival_s_stray_word_move_the_ranking_of_low_confidences(stopping):
    sure = np.random.default_rng(0).uniform(0.05, 1, 900)
    own = {"decisions": SAID, "scores": sure}
    straying = {"decisions": np.where(np.arange(900) % 2, SAID, "unsure"), "scores": sure[::-1]}
    sent = {"score_of": "decision", "scope": "batch"}
    alone = library.estimate(**own, **sent, labels=TRUTH, metrics=["roc_auc"])
    area = min(category.best.metrics["roc_auc"].value for category in alone.categories)
    for lead, verdict in (0.005, "pass"), (-0.005, "fail"):
        asked = sent | {"candidates": {"a": own, "b": straying}, "require": {"roc_auc": area - lead}}
        plan = library.plan(**asked, budget=100, stopping=stopping)
        assert library.choose(**asked, plan=plan, labels=TRUTH).verdict == verdict


def test_a_plan_for_candidates_serves_a_review_band_though_only_one_has_a_stray_word():
    sure = np.random.default_rng(0).uniform(0.5, 1, 900)
    straying = {"decisions": np.where(np.arange(900) % 50, SAID, "unsure"), "scores": sure[::-1]}
    candidates = {"a": {"decisions": SAID, "scores": sure}, "b": straying}
    sent = {"candidates": candidates, "score_of": "decision", "review": [0, 0.6], "require": {"f1": 0.5}}
    plan = library.plan(**sent, budget=100)
    assert library.choose(**sent, plan=plan, labels=TRUTH).verdict == "pass"
