"""Records within cells, merged cells and uneven parts give the answer that a plain table gives."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, precision_score

import fhat
from tests.command import fhat as run
from tests.command import model

CLASSES = np.array(["billing", "other", "tech"])
RANDOM = {"sampling": "random"}


def answers(size=200):
    rng = np.random.default_rng(0)
    labels = rng.choice(CLASSES, size)
    return labels.tolist(), np.where(rng.random(size) < 0.8, labels, "other").tolist()


def saved(rows, form):
    if form == "jsonl":
        Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return "rows.jsonl"
    if form == "parquet":
        pd.DataFrame(rows).to_parquet("rows.parquet", row_group_size=70)
        return "rows.parquet"
    return pd.DataFrame(rows) if form == "pandas" else pl.DataFrame(rows)


def refusal(table, **fields):
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate(table, **fields, **RANDOM)
    return caught.value.faults[0].code


FORMS = pytest.mark.parametrize("form", ["jsonl", "parquet", "pandas", "polars"])


@FORMS
def test_the_names_of_a_zero_shot_pipeline_are_not_the_truth(form):
    rng = np.random.default_rng(0)
    scores, truth = rng.random((200, 3)), rng.random((200, 3)) < 0.3
    rows = [
        {"labels": CLASSES[np.argsort(-own)].tolist(), "scores": sorted(own.tolist(), reverse=True)}
        | {"gold": CLASSES[is_true].tolist()}
        for own, is_true in zip(scores, truth, strict=True)
    ]
    asked = {"task": "multilabel", "require": {"precision": 0.9}, **RANDOM}
    assert fhat.gate(saved(rows, form), **asked).verdict == "undecided"
    answer = fhat.gate(saved(rows, form), columns={"label": "gold"}, **asked)
    found = {category.name: category.checks[0].value for category in answer.categories}
    assert [found[name] for name in CLASSES] == pytest.approx(
        precision_score(truth, scores >= 0.5, average=None)
    )


@FORMS
@pytest.mark.parametrize(
    ("nested", "column"),
    [
        (lambda word: {"label": word, "score": 0.9}, "pred_label"),
        (lambda word: [{"message": {"content": word}}], "pred_message_content"),
    ],
)
def test_a_field_of_a_record_is_a_column_in_every_format(form, nested, column):
    labels, decisions = answers()
    rows = [{"pred": nested(word), "label": label} for word, label in zip(decisions, labels, strict=True)]
    answer = fhat.estimate(saved(rows, form), columns={"decision": column}, **RANDOM)
    assert answer.accuracy.value == pytest.approx(accuracy_score(labels, decisions))


@FORMS
def test_an_empty_list_of_records_is_an_invalid_answer_and_a_long_one_is_refused(form):
    rows = [{"pred": [{"text": label}], "label": label} for label in answers()[0]]
    fields = {"columns": {"decision": "pred_text"}, "classes": CLASSES.tolist()}
    rows[0]["pred"], rows[100]["pred"] = [], None
    assert fhat.estimate(saved(rows, form), **fields, **RANDOM).accuracy.value == pytest.approx(0.99)
    rows[150]["pred"] *= 2
    assert refusal(saved(rows, form), **fields) == (
        "class_column_missing" if form == "jsonl" else "several_records"
    )


def test_a_narrow_float_in_a_record_reaches_its_own_threshold():
    frame = pl.DataFrame({"p": pl.Series([0.7, 0.2], dtype=pl.Float32), "label": [1, 0]})
    frame = frame.select(pl.struct("p").alias("out"), "label")
    answer = fhat.estimate(frame, columns={"score": "out_p"}, threshold=0.7, **RANDOM)
    assert answer.categories[0].best.recall.value == 1


def test_records_are_not_cut_into_classes():
    labels, decisions = answers()
    rows = pd.DataFrame(
        {"decision": [str({"label": word, "score": 0.9}) for word in decisions], "label": labels}
    )
    assert refusal(rows, task="multilabel") == "records_as_classes"


def test_a_merged_cell_holds_for_all_its_rows():
    table = model(300).assign(region=np.repeat(["APAC", "EU", "US"], 100)).set_index(["region", "id"])
    table.to_excel("merged.xlsx")
    table.to_csv("plain.csv")
    merged, plain = (fhat.estimate(path, by="region", **RANDOM) for path in ("merged.xlsx", "plain.csv"))
    assert merged.categories[0].slices == plain.categories[0].slices
    assert len(merged.categories[0].slices) == 3


def test_a_part_in_json_may_leave_out_its_empty_columns():
    table = model(300)[["score", "label"]]
    table[:200].drop(columns="label").to_json("part-0.json", orient="records", lines=True)
    table[200:].to_json("part-1.json", orient="records", lines=True)
    (category,) = fhat.estimate("part-*.json", **RANDOM).categories
    assert (category.items, category.labeled) == (300, 100)


def test_a_link_to_a_hidden_folder_is_read():
    for folder, rows in (("day=1", model(150)), ("_store", model(100))):
        Path("table", folder).mkdir(parents=True)
        rows.drop(columns="id").to_csv(f"table/{folder}/a.csv", index=False)
    Path("table/day=2").symlink_to("_store")
    assert fhat.estimate("table/*/a.csv", **RANDOM).categories[0].items == 250


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("has_scores", [False, True])
def test_frames_are_joined_by_id_beside_classes(kind, has_scores):
    labels, decisions = answers()
    outputs = {"decision": decisions}
    if has_scores:
        outputs = {name: [0.8 if word == name else 0.1 for word in decisions] for name in CLASSES.tolist()}
    ids = list(range(len(labels)))
    truth = kind({"id": ids[::-1], "label": labels[::-1]})
    answer = fhat.estimate(kind({"id": ids, **outputs}), labels=truth, classes=CLASSES.tolist(), **RANDOM)
    assert answer.accuracy.value == pytest.approx(accuracy_score(labels, decisions))


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_the_fields_of_a_record_are_proposed(form):
    labels, decisions = answers()
    rows = [
        {"pred": {"label": word, "score": 0.9}, "label": label}
        for word, label in zip(decisions, labels, strict=True)
    ]
    (flaw,) = run("estimate", saved(rows, form)).flaws
    assert flaw.options["columns"] == "decision=pred_label,score=pred_score"


@pytest.mark.parametrize("are_named", [True, False])
def test_labels_may_be_called_classes(are_named):
    def scores(label):
        values = [0.9 * (name == label) for name in CLASSES]
        named = [{"label": name, "score": value} for name, value in zip(CLASSES, values, strict=True)]
        return named if are_named else values

    rows = [{"score": scores(label), "true_classes": [label]} for label in answers()[0]]
    fields = {"columns": {"label": "true_classes"}, "task": "multilabel", "classes": CLASSES.tolist()}
    assert fhat.gate(saved(rows, "jsonl"), **fields, require={"f1": 0.8}, **RANDOM).verdict == "pass"


def test_parts_in_json_that_name_a_column_differently_are_refused():
    table = model(300)[["score", "label"]]
    table[:200].rename(columns={"label": "gold"}).to_json("part-0.json", orient="records", lines=True)
    table[200:].to_json("part-1.json", orient="records", lines=True)
    assert refusal("part-*.json") == "parts_differ"


def test_an_arrow_table_needs_no_further_option():
    table = pa.table({"score": [0.9, 0.2], "label": [1, 0]})
    assert fhat.estimate(table).categories[0].labeled == 2
    assert refusal(table, explain=True) == "not_names"
