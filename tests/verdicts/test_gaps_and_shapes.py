"""Tables whose gaps or shape could flatter a model."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fhat as library
from tests.command import fhat
from tests.verdicts.gating import FAIL, PASS, UNDECIDED, assert_in_doubt, gate

CLASSES = np.array(["cat", "dog", "bird"])
NAMED = "--classes cat,dog,bird"


def answers(size=900, right=0.9, seed=0, classes=CLASSES):
    rng = np.random.default_rng(seed)
    true = np.arange(size) % len(classes)
    said = np.where(rng.random(size) < right, true, (true + 1) % len(classes))
    return pd.DataFrame({"decision": classes[said], "label": classes[true]}).astype(object)


def invalid_rate(answer):
    return next(check["value"] for check in answer["checks"] if check["metric"] == "invalid_rate")


def test_a_failed_answer_without_a_label_is_an_item():
    table = answers(1000)
    table.loc[100:, "label"] = None
    table.loc[104::5, "decision"] = None
    result = gate(table, f"{NAMED} --at-most invalid_rate=0.05")
    assert (result.status, invalid_rate(result.json)) == (FAIL, pytest.approx(0.18))


def test_a_spreadsheets_empty_rows_at_the_end_are_no_items(tmp_path):
    (tmp_path / "saved.csv").write_text(answers().to_csv(index=False) + ",\n" * 300)
    result = fhat(
        f"gate {tmp_path}/saved.csv --sampling random {NAMED} --at-most invalid_rate=0.05 --format json"
    )
    assert (result.status, invalid_rate(result.json)) == (PASS, 0)


@pytest.mark.parametrize(
    ("classes", "options", "no_answer"),
    [(np.array([0, 1]), "--max-drop f1=0.02", 0), (CLASSES, f"{NAMED} --max-drop accuracy=0.02", "invalid")],
)
def test_a_baseline_with_lost_rows_lets_no_worse_model_pass(classes, options, no_answer):
    table = answers(3000, 0.85, classes=classes)
    table["baseline_decision"] = answers(3000, 0.97, seed=1, classes=classes)["decision"]
    assert gate(table, options).status == FAIL
    table.loc[1500:, "baseline_decision"] = None
    assert_in_doubt(gate(table, options).json, "baseline_incomplete")
    table.loc[1500:, "baseline_decision"] = no_answer
    table.loc[1500:1600, "baseline_decision"] = table["label"]
    assert gate(table, options).status == PASS


@pytest.mark.parametrize(("classes", "options"), [(np.array([0, 1]), "f1"), (CLASSES, "accuracy")])
def test_a_few_gaps_in_the_baseline_hold_no_better_model_up(classes, options):
    table = answers(3000, 0.97, classes=classes)
    table["baseline_decision"] = answers(3000, 0.85, seed=1, classes=classes)["decision"]
    table.loc[::100, "baseline_decision"] = None
    assert gate(table, f"--max-drop {options}=0.02").status == PASS


@pytest.mark.parametrize("key", ["labels", "names"])
def test_scores_go_by_the_names_that_are_listed_beside_them(tmp_path, key):
    """The top class is always listed first, and is right for half of the items."""
    orders = [["cat", "dog"], ["dog", "cat"]] * 100
    rows = [{"truth": "cat", key: order, "scores": [0.9, 0.1]} for order in orders]
    (tmp_path / "zero_shot.jsonl").write_text("\n".join(map(json.dumps, rows)))
    answer = library.estimate(tmp_path / "zero_shot.jsonl", columns={"label": "truth"}, sampling="random")
    assert answer.accuracy.value == 0.5


def test_classes_in_long_form_do_not_pass_on_their_right_noes():
    table = answers(1500, 0.5, classes=np.array(list("abcde")))
    long = pd.concat(
        pd.DataFrame(
            {
                "id": table.index,
                "category": name,
                "score": np.where(table["decision"] == name, 0.8, 0.05),
                "label": (table["label"] == name).astype(int),
            }
        )
        for name in "abcde"
    )
    assert_in_doubt(gate(long, "--require accuracy=0.7").json, "categories_exclusive")
    assert gate(long, "--require accuracy=0.7 --task multilabel").status == PASS
    assert gate(long, "--require recall=0.3").status == PASS


def test_invalid_answers_may_cluster_where_nothing_is_labelled():
    table = answers(2000).drop(columns="label").assign(origin=[f"u{at % 20}" for at in range(2000)])
    table.loc[(table.index % 20 < 3) & (table.index < 1500), "decision"] = "I cannot say"
    options = f"{NAMED} --at-most invalid_rate=0.15"
    assert_in_doubt(gate(table, options).json, "errors_cluster")
    assert gate(table, f"{options} --columns cluster=origin").status == UNDECIDED
    table["origin"] = np.random.default_rng(0).permutation(table["origin"])
    assert gate(table, options).status == PASS


def test_a_band_does_not_take_thousands_for_decimals(tmp_path):
    (tmp_path / "incomes.csv").write_text("score;label;income\n" + "0,9;1;900\n0,1;1;45.000\n" * 50)
    with pytest.raises(library.InputError) as caught:
        library.estimate(tmp_path / "incomes.csv", by="income:1000")
    assert caught.value.faults[0].code == "number_ambiguous"


def test_a_nested_key_does_not_replace_a_plain_one(tmp_path):
    (tmp_path / "both.jsonl").write_text('{"a": {"b": 0.9}, "a_b": 0.1}\n' * 2)
    with pytest.raises(library.InputError) as caught:
        library.estimate(tmp_path / "both.jsonl", columns={"score": "a_b"})
    assert caught.value.faults[0].code == "key_twice"


def test_a_number_among_named_classes_is_an_invalid_answer():
    table = answers(1000)
    table.loc[:9, "decision"] = "42"
    assert invalid_rate(gate(table, f"{NAMED} --at-most invalid_rate=0.05").json) == pytest.approx(0.01)


def test_a_counting_index_is_the_id_if_columns_says_so():
    scores = pd.DataFrame({"score": [0.9, 0.1, 0.8]}).rename_axis("id")
    labels = pd.DataFrame({"id": [2, 1, 0], "label": [0, 0, 1]})
    answer = library.estimate(scores, labels=labels, columns={"id": "id"}, scope="batch")
    assert (answer.overall.precision.value, answer.overall.recall.value) == (0.5, 1)


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (pl.LazyFrame({"score": [0.9]}), "frame_lazy"),
        (pd.DataFrame({"score": [0.9], "key": [2**70]}), "frame_unreadable"),
    ],
)
def test_a_frame_that_cannot_be_read_says_why(frame, code):
    with pytest.raises(library.InputError) as caught:
        library.estimate(frame)
    assert caught.value.faults[0].code == code


@pytest.mark.parametrize("tags", [["prod", "eu"], ["prod", "eu", "v2"]])
def test_tags_beside_a_list_of_scores_are_not_the_names_of_its_classes(tmp_path, tags):
    def recall(labels, beside):
        rows = [{"score": [0.2, 0.8], "label": labels[1]}, {"score": [0.7, 0.3], "label": labels[1]}]
        rows += [{"score": [0.9, 0.1], "label": labels[0]}]
        (tmp_path / "t.jsonl").write_text("".join(json.dumps(row | {"x": beside}) + "\n" for row in rows))
        return library.estimate(tmp_path / "t.jsonl", scope="batch").categories[-1].best.recall.value

    assert recall([0, 1], tags) == recall(["ham", "spam"], ["ham", "spam"]) == 0.5
