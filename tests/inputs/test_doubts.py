"""A table that may have been misread gives no verdict, and its answer says how it was read."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from tests.asking import ask
from tests.command import fhat, model
from tests.inputs.scoring import codes, expected, values

TABLE = model(400).drop(columns="text")
GATE = "gate t.csv --scope batch --require"


def advised(text):
    """The options that a message offers, each as it is to be typed."""
    found = re.findall(r"`(--[\w-]+ [^`]+)`", " ".join(text.split()))
    return list(dict.fromkeys(option.replace("'", "") for option in found))


def test_a_confidence_in_the_predicted_class_passes_no_recall():
    wrong = 1 - TABLE["label"]
    TABLE.assign(said=wrong, score=0.6 + 0.39 * TABLE["score"]).to_csv("t.csv")
    for metric in ("recall", "f1", "accuracy"):
        answer = fhat(f"{GATE} {metric}=0.1 --format json").json
        assert (answer["verdict"], answer["next_step"]["action"]) == ("undecided", "options")
        assert "all_flagged" in codes(answer["estimate"])
    assert fhat(f"{GATE} recall=0.1 --columns decision=said --score-of decision").status == 1
    assert fhat(f"{GATE} recall=0.1 --threshold 0.5").status == 0


def test_precision_on_flagged_items_alone_still_passes():
    TABLE[TABLE["score"] >= 0.5].to_csv("t.csv")
    assert fhat(f"{GATE} precision=0.7").status == 0


def test_an_average_and_a_json_request_are_held_back_too():
    own = {"scores": [0.9] * 20, "labels": [1] * 20}
    answer = ask("gate", categories={"a": own, "b": own}, over="micro", require={"f1": 0.5}, scope="batch")
    assert (answer["verdict"], answer["next_step"]["action"]) == ("undecided", "options")


@pytest.mark.parametrize("name", ["y_pred", "Predicted class", "is_spam"])
def test_unused_decisions_hold_the_verdict_until_either_advice_is_followed(name):
    TABLE.assign(**{name: TABLE["score"] >= 0.97}).to_csv("t.csv")
    held = fhat(f"{GATE} f1=0.8")
    assert (held.status, advised(held.out)[0]) == (3, f"--columns decision={name}")
    assert advised(held.out)[1] == "--threshold 0.5"
    assert fhat(f"{GATE} f1=0.8 --threshold 0.5").status == 0
    own = fhat(f"{GATE} f1=0.8 --format json", "--columns", f"decision={name}").json
    assert own["verdict"] == "fail"
    assert values(own["estimate"]["overall"]) == approx(expected(TABLE["label"], TABLE["score"] >= 0.97))


@pytest.mark.parametrize(
    "column",
    [
        {"y_pred": TABLE["score"] >= 0.5},
        {"baseline_prediction": TABLE["score"][::-1].to_numpy() >= 0.5},
        {"is_weekend": np.arange(400) % 7 < 2},
        {"prediction_time": "2024-05-01"},
    ],
    ids=lambda each: next(iter(each)),
)
def test_other_columns_raise_no_doubt(column):
    TABLE.assign(**column).to_csv("t.csv")
    assert fhat(f"{GATE} f1=0.8").status == 0


def test_rows_in_another_order_are_refused_and_the_advice_matches_them():
    table = TABLE.rename(columns={"id": "ticket"})
    table[["ticket", "score"]].to_csv("t.csv", index=False)
    table[["ticket", "label"]].sample(frac=1, random_state=0).to_csv("l.csv", index=False)
    line = "estimate t.csv --labels l.csv --format json"
    by_ticket, by_order = advised(fhat(line).err)
    assert values(fhat(f"{line} {by_ticket}").json["overall"]) == approx(
        expected(table["label"], table["score"] >= 0.5)
    )
    assert "joined_in_order" in codes(fhat(f"{line} {by_order}").json)


WRITERS = {
    "csv": pd.DataFrame.to_csv,
    "parquet": pd.DataFrame.to_parquet,
    "json": pd.DataFrame.to_json,
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
}


@pytest.mark.parametrize("index_name", [None, "row", "id"])
@pytest.mark.parametrize(
    "order", [slice(None, None, -1), np.random.default_rng(0).permutation(400)], ids=["range", "shuffled"]
)
@pytest.mark.parametrize("ending", WRITERS)
def test_frames_with_indexes_in_different_orders_are_joined_by_them_or_refused(ending, order, index_name):
    table = TABLE.drop(columns="id").rename_axis(index_name)
    WRITERS[ending](table[["score"]], f"t.{ending}")
    WRITERS[ending](table[["label"]].iloc[order], f"l.{ending}")
    result = fhat(f"estimate t.{ending} --labels l.{ending} --format json")
    if result.status == 0:
        assert values(result.json["overall"]) == approx(expected(table["label"], table["score"] >= 0.5))
    else:
        assert result.status == 2
        assert re.search("another order|no id column", result.err)


@pytest.mark.parametrize("ending", WRITERS)
def test_frames_in_one_order_are_matched_with_a_notice(ending):
    WRITERS[ending](TABLE[["score"]], f"t.{ending}")
    WRITERS[ending](TABLE[["label"]], f"l.{ending}")
    assert "joined_in_order" in codes(fhat(f"estimate t.{ending} --labels l.{ending} --format json").json)


def test_every_answer_says_how_the_tables_were_read():
    TABLE.rename(columns={"score": "p"}).assign(note="x").drop(columns="label").to_csv("t.csv")
    TABLE[["id", "label"]].to_csv("l.csv")
    TABLE[["id", "score"]].to_csv("old.csv")
    options = "t.csv --columns score=p --labels l.csv --baseline old.csv --threshold 0.9"
    for command in ("estimate", "gate --require f1=0.5", "plan --dry-run", "calibrate", "matrix"):
        scores, *others = (reading := fhat(f"{command} {options} --format json").json["input"])["tables"]
        assert (scores["columns"], scores["unused"]) == ({"score": ["p"], "id": ["id"]}, ["note"])
        assert {(each["name"], each["joined_by"]) for each in others} == {("l.csv", "id"), ("old.csv", "id")}
        assert [tuple(each.values()) for each in reading["thresholds"]] == [
            ("scores", "given", 0.9),
            ("baseline", "default", 0.5),
        ]
        assert (
            "The model flags scores of 0.9 or more. The baseline flags scores of 0.5 or more, by default."
            in " ".join(fhat(f"{command} {options}").out.split())
        )
    assert "baseline_threshold_assumed" in codes(fhat(f"estimate {options} --format json").json)
    assert "baseline_threshold_assumed" not in codes(
        fhat(f"estimate {options} --baseline-threshold 0.5 --format json").json
    )


def test_an_option_without_effect_gets_a_notice():
    TABLE.to_csv("t.csv")
    assert "option_unused" in codes(fhat("estimate t.csv --baseline-threshold 0.7 --format json").json)


def test_rounding_noise_is_clipped_and_more_is_refused():
    noisy = ask("estimate", scores=[1.00001, 0.9, -0.0004], labels=[1, 0, 0])
    assert "scores_clipped" in codes(noisy)
    assert (
        noisy["categories"][0]["estimates"]
        == ask("estimate", scores=[1, 0.9, 0], labels=[1, 0, 0])["categories"][0]["estimates"]
    )
    pd.DataFrame({"score": [1.002, 0.3]}).to_csv("t.csv")
    assert "line 2" in fhat("estimate t.csv").err


HIGH = TABLE["score"] >= 0.97


@pytest.mark.parametrize("column", [HIGH.map({True: "hold", False: "send"}), HIGH.where(TABLE.index > 0)])
def test_unused_decisions_in_words_or_with_a_gap(column):
    TABLE.assign(prediction=column).to_csv("t.csv")
    assert fhat(f"{GATE} f1=0.8").status == 3


def test_a_flag_that_has_nothing_to_do_with_the_scores_is_a_feature():
    TABLE.assign(holiday_flag=np.arange(400) % 7 < 2).to_csv("t.csv")
    assert fhat(f"{GATE} f1=0.8").status == 0


def test_a_baselines_unused_decisions():
    TABLE.to_csv("t.csv")
    TABLE[["id"]].assign(score=0.4 * TABLE["score"], y_pred=TABLE["label"]).to_csv("old.csv")
    line = "gate t.csv --scope batch --baseline old.csv --max-drop recall=0.01"
    held = fhat(line)
    assert held.status == 3
    assert [fhat(f"{line} {each}").status for each in advised(held.out)[:2]] == [1, 0]


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_unused_decisions_beside_a_score_per_class(task):
    names = np.array(["calm", "rude"])
    own = {"predicted": names[HIGH * 1]} if task == "multiclass" else {"pred_calm": ~HIGH, "pred_rude": HIGH}
    table = {"score_calm": 1 - TABLE["score"], "score_rude": TABLE["score"], "label": names[TABLE["label"]]}
    pd.DataFrame(table | own).to_csv("t.csv")
    line = f"{GATE} f1=0.7 --task {task} --format json"
    held = fhat(f"{GATE} f1=0.7 --task {task}")
    assert held.status == 3
    for option, decided in zip(advised(held.out)[:2], (HIGH, TABLE["score"] >= 0.5), strict=True):
        answer = fhat(f"{line} {option}").json
        assert answer["verdict"] != "undecided"
        assert values(answer["estimate"]["categories"][1]["best"]) == approx(
            expected(TABLE["label"], decided)
        )


@pytest.mark.parametrize("scale", ["margin", "logit"])
def test_percentages_on_another_scale_pass_no_recall(scale):
    TABLE.assign(score=100 * TABLE["score"]).to_csv("t.csv")
    assert fhat(f"{GATE} recall=0.99 --scale {scale}").status == 3
    assert fhat(f"{GATE} recall=0.99 --scale {scale} --threshold 50").status == 1


@pytest.mark.parametrize(
    "column",
    [{"n": TABLE.index * 1.0}, {"n": TABLE.index + 1}, {"score": TABLE["score"]}],
    ids=["as floats", "not all the same", "the scores"],
)
def test_other_signs_of_another_order(column):
    TABLE[["score"]].assign(n=TABLE.index).to_csv("t.csv", index=False)
    TABLE[["label"]].assign(**column).sample(frac=1, random_state=0).to_csv("l.csv", index=False)
    assert "order_differs" in fhat("estimate t.csv --labels l.csv").codes


def test_an_index_that_counts_from_1_is_in_the_same_order():
    TABLE[["score"]].to_csv("t.csv")
    TABLE[["label"]].set_axis(TABLE.index + 1).to_csv("l.csv")
    assert fhat(f"{GATE} f1=0.8 --labels l.csv").status == 0


def test_a_baseline_whose_labels_are_in_another_order():
    TABLE.drop(columns="id").to_csv("t.csv", index=False)
    TABLE.drop(columns="id")[::-1].to_csv("old.csv", index=False)
    assert "order_differs" in fhat("gate t.csv --baseline old.csv --max-drop f1=0.01").codes


def test_a_baseline_whose_score_is_a_confidence_lets_no_drop_pass():
    scores = TABLE["score"].to_numpy()
    batch = {
        "scores": scores * 0.7,
        "labels": TABLE["label"],
        "scope": "batch",
        "max_drop": {"precision": 0.01},
    }
    baseline = {"scores": np.maximum(scores, 1 - scores)}
    held = ask("gate", **batch, baseline=baseline)
    assert (held["verdict"], "all_flagged" in codes(held)) == ("undecided", True)
    assert ask("gate", **batch, baseline=baseline | {"threshold": 0.5})["verdict"] == "pass"


def test_a_confidence_beside_decisions_decides_nothing_that_rests_on_scores():
    scores = TABLE["score"].to_numpy()
    batch = {"scores": np.maximum(scores, 1 - scores), "decisions": scores >= 0.5, "scope": "batch"}
    labelled = batch | {"labels": TABLE["label"]}
    assert ask("gate", **batch, require={"recall": 0.7}, trust="scores")["next_step"]["action"] == "options"
    assert ask("gate", **labelled, require={"precision": 0.5})["verdict"] == "pass"
    assert ask("gate", **labelled, require={"roc_auc": 0.9})["next_step"]["action"] == "options"
    verdicts = [
        ask("gate", **labelled, require={"roc_auc": 0.9}, score_of=each) for each in ("decision", "positive")
    ]
    assert [each["verdict"] for each in verdicts] == ["pass", "fail"]


def test_decisions_and_labels_with_no_class_in_common_give_no_verdict():
    batch = {"decisions": ["LABEL_0", "LABEL_1"] * 5, "labels": ["ham", "spam"] * 5, "scope": "batch"}
    answer = ask("gate", **batch, require={"f1": 0.5}, over="micro")
    assert (answer["verdict"], "classes_unmatched" in codes(answer)) == ("undecided", True)


@pytest.mark.parametrize(("name", "is_doubted"), [("product_pred", True), ("human_decision", False)])
def test_a_columns_name_says_whose_decisions_it_holds(name, is_doubted):
    TABLE.assign(**{name: TABLE["label"]}).to_csv("t.csv", index=False)
    assert ("decisions_unused" in codes(fhat("estimate t.csv --format json").json)) == is_doubted
