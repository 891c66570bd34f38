"""A work list goes through Label Studio and comes back, and so do tasks that fhat did not write."""

import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from fhat.wire.limits import Limits
from fhat.wire.tables.upload import read_table_request
from tests.command import fhat, fill_in, model, rows_of
from tests.inputs.label_studio import FORMATS, annotation, export, task
from tests.inputs.scoring import codes, expected, values
from tests.tables import plain
from tests.web.in_process import in_process

every_format = pytest.mark.parametrize("format", FORMATS)
ESTIMATE = "estimate s.csv --scope batch --format json --labels"
SCORES = pd.DataFrame({"id": [1, 2, 3, 4], "score": [0.8, 0.7, 0.1, 0.3], "text": ["w", "x", "y", "z"]})
TRUTH = ["yes", "no", "no", "yes"]
RIGHT = approx((0.5, 0.5, 0.5))


def measured(name, *options):
    return values(fhat(ESTIMATE, name, *options).json["categories"][0]["best"])


def tasks_in(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def printed(result, start):
    return [line.strip() for line in result.err.splitlines() if line.strip().startswith(start)]


def run(line, *more):
    return fhat(*shlex.split(line)[1:], *more)


def kinds():
    """By kind of model: its table, its true labels, and its options."""
    one, two = model(120), model(60, categories=["a", "b"])
    wide = two.pivot(index="id", columns="category", values="score").add_prefix("score_").reset_index()
    shares = wide.assign(score_b=1 - wide["score_a"])
    return {
        "binary": (one, one, ""),
        "words": (one, one.assign(label=one["label"].map({0: "other", 1: "spam"})), "--positive spam"),
        "own names": (one.rename(columns={"id": "key"}), one, "--columns id=key"),
        "categories": (two, two, ""),
        "multilabel": (wide, two, "--task multilabel"),
        "multiclass": (shares, one.assign(label=one["label"].map({0: "b", 1: "a"})), ""),
    }


@every_format
@pytest.mark.parametrize("kind", kinds())
def test_a_round_gives_the_answer_of_the_csv_list(kind, format):
    table, truth, options = kinds()[kind]
    table.drop(columns="label", errors="ignore").to_csv("s.csv", index=False)
    plan = f"plan s.csv --budget 30 {options}"
    assert fhat(plan).status == 0
    made = fhat(f"{plan} --work-list tasks.json")
    Path("labels.csv").write_text(re.sub("^\ufeff?key", "id", Path("labels.csv").read_text()))
    labels = fill_in("labels.csv", truth, 25)["label"]
    tasks = tasks_in("tasks.json")
    for each, label in zip(tasks, labels, strict=True):
        each["annotations"] = [annotation(label)] if label else []
    (config,), (command,) = printed(made, "<View>"), printed(made, "fhat ")
    assert set(labels) - {""} <= {each.get("value") for each in ElementTree.fromstring(config).iter("Choice")}
    assert command.endswith("--labels tasks-export.json")
    answers = [
        run(command.replace("tasks-export.json", name), "--format", "json")
        for name in (export(tasks, format, config), "labels.csv")
    ]
    assert answers[0].findings == answers[1].findings


def test_tasks_show_what_the_csv_list_shows_under_names_that_survive():
    table = model(50).drop(columns="label").assign(prediction=1, annotator="Ann", **{"the title": "=1+1"})
    table.to_csv("s.csv", index=False)
    fhat("plan s.csv --budget 20")
    made = fhat("plan s.csv --budget 20 --work-list tasks.json")
    assert tasks_in("tasks.json") == [
        {
            "data": {
                "fhat_id": row["id"],
                "fhat_order": int(row["order"]),
                "text": row["text"],
                "annotator_source": "Ann",
                "the_title": "=1+1",
            }
        }
        for row in rows_of("labels.csv")
    ]
    shown = re.findall(r'"\$(\w+)"', printed(made, "<View>")[0])
    assert shown == ["fhat_id", "text", "annotator_source", "the_title"]


@every_format
def test_items_without_ids_come_back_by_position_under_a_config_of_the_users_own(format):
    SCORES.drop(columns="id").to_csv("s.csv", index=False)
    fhat("plan s.csv --budget 4 --work-list tasks.json")
    tasks = [
        task(each["data"], annotation(TRUTH[int(each["data"]["fhat_position"])], control="spam"))
        for each in tasks_in("tasks.json")
    ]
    assert measured(export(tasks, format)) == RIGHT


def test_an_undecided_gate_extends_the_tasks_with_their_labels():
    table = model(600)
    table.drop(columns="label").to_csv("s.csv", index=False)
    truth = dict(zip(table["id"], table["label"].astype(str), strict=True))
    made = fhat("plan s.csv --require f1=0.8 --budget 20 --work-list tasks.json")
    first = [
        task(each["data"], annotation(truth[each["data"]["fhat_id"]])) for each in tasks_in("tasks.json")
    ]
    Path(export(first, "JSON")).rename("tasks-export.json")
    undecided = run(printed(made, "fhat ")[0])
    assert undecided.status == 3
    plan, gate = printed(undecided, "fhat ")
    assert run(plan).status == 0
    longer = tasks_in("tasks-2.json")
    carried = [each["annotations"][0]["result"] for each in longer if "annotations" in each]
    assert carried == [each["annotations"][0]["result"] for each in first]
    assert len(longer) > len(first)
    Path(export(longer, "JSON")).rename("tasks-2-export.json")
    again = run(gate, "--format", "json").json["estimate"]["categories"][0]
    assert again["labeled"] == len(first)


def foreign(order=range(4), **data):
    """Tasks that the user made from the scores, in that order."""
    return [
        task(
            {"text": SCORES["text"][at], **{key: cells[at] for key, cells in data.items()}},
            annotation(TRUTH[at], control="mood"),
        )
        for at in order
    ]


@every_format
def test_task_numbers_serve_as_ids_with_a_notice(format):
    SCORES.to_csv("s.csv", index=False)
    name = export(foreign(), format)
    assert measured(name) == RIGHT
    assert "joined_by_task_number" in codes(fhat(ESTIMATE, name).json)


@every_format
def test_task_numbers_that_are_other_items_are_refused(format):
    SCORES.to_csv("s.csv", index=False)
    name = export(foreign([1, 0, 2, 3]), format)
    refused = fhat(ESTIMATE, name)
    assert refused.status == 2
    assert "column 'text'" in refused.err
    assert "task_number_is_no_id" in refused.codes
    assert measured(name, "--columns", "id=text") == RIGHT


def test_the_json_export_keeps_the_ids_that_json_min_overwrites():
    SCORES.assign(id=[5, 6, 7, 8]).to_csv("s.csv", index=False)
    tasks = foreign([3, 2, 0, 1], id=[5, 6, 7, 8])
    assert fhat(ESTIMATE, export(tasks, "JSON_MIN")).codes[0] == "id_unknown"
    assert measured(export(tasks, "JSON")) == measured(export(tasks, "CSV")) == RIGHT
    assert "joined_by_task_number" not in codes(fhat(ESTIMATE, "export.json").json)


@every_format
def test_several_choices_are_several_classes_and_no_choice_is_none(format):
    pd.DataFrame(
        {"id": [1, 2, 3, 4], "score_a": [0.9, 0.8, 0.1, 0.7], "score_b": [0.6, 0.1, 0.9, 0.2]}
    ).to_csv("s.csv")
    chosen = [("a", "b"), ("b",), ("b",), ()]
    name = export([task({"text": "t"}, annotation(*each, control="topic")) for each in chosen], format)
    answer = fhat(ESTIMATE, name, "--task", "multilabel", "--columns", "label=topic").json
    right = expected([[1, 1], [0, 1], [0, 1], [0, 0]], [[1, 1], [1, 0], [0, 1], [1, 0]], "micro")
    assert values(answer["overall"]) == approx(right)


def test_cancelled_is_a_skip_and_neither_predictions_nor_data_are_labels():
    SCORES.to_csv("s.csv", index=False)
    tasks = [
        task({"label": "no"}, annotation(cancelled=True), annotation("yes")),
        task({"label": "no"}, annotation("yes", cancelled=True)),
        task({"label": "no"}, predictions=[annotation("yes")]),
        task({"label": "no"}, annotation()),
    ]
    Path("l.csv").write_text("id,label\n1,yes\n2,skip\n3,\n4,skip\n")
    answers = [fhat(ESTIMATE, name, "--sampling", "random") for name in (export(tasks, "JSON"), "l.csv")]
    assert answers[0].json["categories"][0]["best"] == answers[1].json["categories"][0]["best"]
    assert "labels_skipped" in codes(answers[0].json)
    assert "label_without_annotation" in fhat(ESTIMATE, export(tasks, "JSON_MIN")).codes


@every_format
def test_two_questions_need_the_name_of_one(format):
    SCORES.to_csv("s.csv", index=False)
    tasks = foreign()
    for each in tasks:
        each["annotations"][0]["result"] += annotation("no", control="rude")["result"]
    name = export(tasks, format)
    assert "any of 'mood', 'rude'. Say which with `--columns label=NAME`" in fhat(ESTIMATE, name).err
    assert measured(name, "--columns", "label=mood") == RIGHT


@pytest.mark.parametrize("format", ["JSON_MIN", "CSV"])
def test_the_models_own_column_named_label_is_not_taken_for_the_answers(format):
    said = ["yes", "yes", "no", "no"]
    SCORES.assign(label=said).to_csv("s.csv", index=False)
    name = export(foreign(label=said), format)
    assert "label_column_unclear" in fhat(ESTIMATE, name, "--columns", "decision=label").codes
    assert measured(name, "--columns", "decision=label,label=mood") == RIGHT


@every_format
def test_a_question_per_class_is_a_wide_table(format):
    SCORES.rename(columns={"score": "score_a"}).assign(score_b=0.9).to_csv("s.csv", index=False)
    tasks = [task({"text": "t"}, annotation(label, control="label_a")) for label in TRUTH]
    for each in tasks:
        each["annotations"][0]["result"] += annotation("yes", control="label_b")["result"]
    answer = fhat(ESTIMATE, export(tasks, format), "--task", "multilabel").json
    assert [values(each["best"]) for each in answer["categories"]] == [RIGHT, approx((1, 1, 1))]


@every_format
def test_several_annotations_are_several_raters(format):
    SCORES.to_csv("s.csv", index=False)
    tasks = foreign()
    tasks[0]["annotations"].append(annotation("yes", by=2, control="mood"))
    tasks[1]["annotations"].append(annotation("yes", by=2, control="mood"))
    name, options = export(tasks, format), []
    if format != "JSON":
        options = re.search(r"--columns rater=\w+", fhat(ESTIMATE, name).err)[0].split()
    (agreement,) = fhat(ESTIMATE, name, *options).json["input"]["agreement"]
    assert (agreement["items"], agreement["differing"]) == (2, ["2"])


@pytest.mark.parametrize("annotations", ["text", [1], [{"id": 1}], [{"result": [{"value": 1}]}]])
def test_broken_annotations_are_refused_with_their_record(annotations):
    SCORES.to_csv("s.csv", index=False)
    Path("l.json").write_text(json.dumps([{"id": 1, "data": {"text": "w"}, "annotations": annotations}]))
    assert fhat(ESTIMATE, "l.json").fault == (
        "l.json, record 1, column 'annotations'",
        "annotations_invalid",
        {},
    )


@every_format
def test_the_service_takes_an_export_and_its_raters_vote(format, tmp_path):
    SCORES.to_csv("s.csv", index=False)
    tasks = foreign()
    tasks[0]["annotations"] += [
        annotation("no", by=2, control="mood"),
        annotation("yes", by=3, control="mood"),
    ]
    client = in_process(tmp_path)
    with open("s.csv", "rb") as scores, open(export(tasks, format), "rb") as labels:
        form = {"scores": scores, "labels": labels, "columns": "rater=annotator", "raters": "majority"}
        answer = client.post("/v1/estimate", data=form).json
    assert values(answer["categories"][0]["best"]) == RIGHT
    assert answer["input"]["agreement"][0]["differing"] == ["1"]
    assert "raters_voted" in codes(answer)


def test_an_upload_reads_an_export_alike_whichever_part_comes_first():
    scores = b"id,score,tone\na,0.9,calm\nb,0.2,loud\n"
    export = (
        b"annotation_id,annotator,created_at,id,lead_time,updated_at,tone,answer\n"
        b"1,1,2026-01-01,a,1,2026-01-01,calm,yes\n2,1,2026-01-01,b,1,2026-01-01,loud,no\n"
    )
    parts = [("scores", (scores, "text/csv")), ("labels", (export, "text/csv"))]
    for order in (parts, parts[::-1]):
        assert plain(read_table_request("estimate", dict(order), (), Limits()))["labels"] == [1, 0]
