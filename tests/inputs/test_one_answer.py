"""One batch gets one answer, in every format and through every front end."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv
from scipy.special import softmax

import fhat as api
from tests.asking import assert_alike
from tests.command import fhat
from tests.web.in_process import in_process

NAMES = np.array(["ants", "bees", "wasps"])
WRITERS = {
    "batch.csv": lambda frame, path: frame.to_csv(path, index=False),
    "batch.parquet": lambda frame, path: frame.to_parquet(path),
    "batch.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


def random_batch(seed):
    """Return a batch of a random kind as a frame, its options for a table, and the same as a request."""
    rng = np.random.default_rng(seed)
    size, kind = (
        int(rng.integers(60, 300)),
        ("binary", "classes", "decisions", "words", "yes or no")[seed % 5],
    )
    logits = 2 * rng.normal(size=(size, 3))
    shares, true = (
        softmax(logits, axis=1).round(6),
        NAMES[(logits + rng.gumbel(size=(size, 3))).argmax(axis=1)],
    )
    frame, options = {"id": [f"item-{at}" for at in range(size)]}, {}
    if kind == "binary":
        frame |= {"score": shares[:, 0], "label": (true == "ants") * 1}
        request = {"scores": frame["score"], "labels": frame["label"]}
    elif kind == "classes":
        frame |= {f"score_{name}": column for name, column in zip(NAMES, shares.T, strict=True)} | {
            "label": true
        }
        request = {"scores": shares, "labels": true, "classes": NAMES}
    elif kind != "decisions":  # An LLM's answers, in its own spellings, and some of them empty.
        words = NAMES if kind == "words" else np.array(["yes", "no", "no"])
        said = np.where(
            rng.random(size) < 0.5, np.char.title(words)[shares.argmax(axis=1)], words[shares.argmax(axis=1)]
        )
        frame |= {
            "decision": np.where(rng.random(size) < 0.05, "", said),
            "label": words[NAMES.searchsorted(true)],
        }
        request = {"decisions": frame["decision"], "labels": frame["label"]}
    else:
        frame |= {"decision": NAMES[shares.argmax(axis=1)], "label": true}
        request = {"decisions": frame["decision"], "labels": true}
    if rng.random() < 0.5:
        frame["language"], options["by"] = rng.choice(["de", "en"], size), ["language"]
        request["slices"] = {"language": frame["language"]}
    if rng.random() < 0.5:
        frame["user"], options["columns"] = rng.integers(size // 3, size=size), {"cluster": "user"}
        request["clusters"] = frame["user"]
    return pd.DataFrame(frame), options, request | {"ids": frame["id"]}


def as_text(options):
    return {
        name: ",".join(value if isinstance(value, list) else map("=".join, value.items()))
        for name, value in options.items()
    }


def in_python(*scores, **keywords):
    return json.loads(api.to_json(api.gate(*scores, **keywords, sampling="random", require={"f1": 0.5})))


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=pytest.mark.slow if seed > 4 else ()) for seed in range(15)]
)
def test_every_way_in_gives_the_same_gate(seed, tmp_path):
    frame, options, request = random_batch(seed)
    client, text = in_process(tmp_path), as_text(options)
    body = json.dumps(request | {"sampling": "random", "require": {"f1": 0.5}}, default=np.ndarray.tolist)
    Path("request.json").write_text(body)
    answers = [
        client.post("/v1/gate", data=body, content_type="application/json").json,
        fhat("gate request.json --format json").json,
        in_python(**request),
        in_python(frame, **options),
        in_python(pl.from_pandas(frame), **options),
        in_python(pa.Table.from_pandas(frame).to_reader(), **options),
    ]
    text |= {"sampling": "random", "require": "f1=0.5"}
    for name, write in WRITERS.items():
        write(frame, name)
        flags = (f"--{option}={value}" for option, value in text.items())
        form = text | {"scores": (io.BytesIO(Path(name).read_bytes()), name)}
        answers += [
            fhat("gate", name, *flags, "--format=json").json,
            client.post("/v1/gate", data=form).json,
            in_python(name, **options),
        ]
    for answer in answers[1:]:
        assert_alike(
            *(
                {key: own[key] for key in ("verdict", "categories", "next_step")}
                for own in (answer, answers[0])
            ),
            ignore=["message", "advice", "reason"],
        )
        assert_alike(answer["estimate"]["overall"], answers[0]["estimate"]["overall"])


SCORES = pd.DataFrame({"id": range(100), "p": np.repeat([0.9, 0.1], 50)})
TRUTH = pd.DataFrame({"id": range(100), "label": np.repeat([1, 0, 1, 0], [40, 10, 5, 45])})[::-1]


@pytest.mark.parametrize("labels", ["frame", "path", "parts"])
def test_python_joins_second_tables_by_id(labels):
    for at, part in enumerate((TRUTH, TRUTH[:30], TRUTH[30:])):
        part.to_csv(f"{at}.csv", index=False)
    given = {
        "frame": TRUTH,
        "path": "0.csv",
        "parts": [Path("1.csv"), Path("2.csv")],
    }
    baseline = SCORES.assign(p=0.9)[::-1]
    answer = api.estimate(
        SCORES, columns={"score": "p"}, labels=given[labels], baseline=baseline, sampling="random"
    )
    assert answer.overall.precision.value == pytest.approx(0.8)
    assert answer.categories[0].difference.precision.value == pytest.approx(0.8 - 0.45)


def test_python_takes_a_policy_and_keywords_override_it():
    Path("gate.toml").write_text(
        'version = 1\nsampling = "random"\ncolumns = {score = "p"}\nrequire = {f1 = 0.99}'
    )
    assert api.gate(SCORES, labels=TRUTH, policy="gate.toml").verdict == "fail"
    assert api.gate(SCORES, labels=TRUTH, policy="gate.toml", require={"f1": 0.5}).verdict == "pass"


def test_a_plan_and_a_calibrator_work_on_a_frame():
    options = {"columns": {"score": "p"}}
    calibrated = api.calibrate(SCORES, labels=TRUTH, sampling="random", **options)
    plan = api.plan(SCORES, calibrator=calibrated, budget=40, **options)
    labels = TRUTH[TRUTH["id"].isin([item.id for item in plan.items])]
    answer = api.estimate(SCORES, labels=labels, plan=plan, calibrator=calibrated, **options)
    assert (answer.categories[0].labeled, answer.overall.basis) == (40, "labels")
    assert "calibrated" in answer.categories[0].estimates


def test_a_fault_in_a_frame_names_its_row_and_column():
    frame = pd.DataFrame({"score": [0.2, 0.4, 1.7], "label": [0, 1, 1]})
    with pytest.raises(api.InputError) as caught:
        api.estimate(frame)
    assert (caught.value.flaws[0].spot.line, caught.value.flaws[0].spot.column) == (3, "score")


def test_a_column_of_words_among_numbers_is_read_as_a_file_has_it():
    frame = pd.DataFrame({"score": [0.2, 0.4, 0.7], "label": [0, "skip", 1]})
    (category,) = api.estimate(frame, sampling="random").categories
    assert (category.labeled, category.skipped) == (2, 1)


def test_a_frame_of_scores_by_class_keeps_its_meaning():
    scores = pd.DataFrame({"cat": [0.9, 0.2], "dog": [0.1, 0.8]})
    assert [own.name for own in api.estimate(scores, labels=["cat", "dog"]).categories] == ["cat", "dog"]


@pytest.mark.parametrize("is_file", [False, True])
def test_a_frame_of_classes_with_ids_is_joined_to_a_table_of_labels(is_file):
    scores = pd.DataFrame({"id": [7, 8], "score_cat": [0.9, 0.2], "score_dog": [0.1, 0.8]})
    labels = pd.DataFrame({"id": [8, 7], "label": ["dog", "cat"]})
    labels.to_csv("labels.csv", index=False)
    assert api.estimate(scores, labels="labels.csv" if is_file else labels).accuracy.value == 1


def test_a_class_named_id_is_no_column_of_ids():
    scores, labels = (
        pd.DataFrame({"id": [0.9, 0.2], "en": [0.1, 0.8]}),
        pd.DataFrame({"id": [1, 0], "en": [0, 1]}),
    )
    assert api.estimate(scores, labels=labels, task="multilabel").overall.f1.value == 1


def test_an_option_for_tables_is_refused_beside_a_column():
    with pytest.raises(api.InputError) as caught:
        api.estimate([0.1, 0.9], by="language")
    assert caught.value.faults[0].pointer == "/by"


@pytest.mark.parametrize("name", ["labels", "weights", "slices", "reference"])
def test_a_column_is_refused_beside_a_table_since_its_order_and_words_are_not_the_tables(name):
    column = TRUTH["label"]
    given = {"slices": {"part": column}, "reference": {"scores": column, "labels": column}}.get(name, column)
    with pytest.raises(api.InputError) as caught:
        api.estimate(SCORES, columns={"score": "p"}, **{name: given})
    assert caught.value.faults[0].pointer == f"/{name}"


def test_the_bands_of_pandas_are_slices():
    frame = SCORES.assign(band=pd.cut(SCORES["id"], 2))
    assert [
        own.items for own in api.estimate(frame, columns={"score": "p"}, by="band").categories[0].slices
    ] == [50, 50]


def test_a_frame_beside_classes_keeps_its_labels():
    frame = pd.DataFrame({"decision": ["ants", "bees", "oops"], "label": ["ants", "bees", "bees"]})
    assert api.estimate(frame, classes=["ants", "bees"]).accuracy.value == pytest.approx(2 / 3)


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_systems_share_labels_though_their_classes_stand_in_other_orders(task):
    truth = np.arange(600) % 3
    scores = pd.DataFrame(0.85 * np.eye(3)[truth] + 0.05, columns=[f"score_{name}" for name in NAMES])
    scores.to_csv("a.csv", index_label="id")
    scores[scores.columns[::-1]].to_csv("b.csv", index_label="id")
    pd.DataFrame({"label": NAMES[truth]}).to_csv("labels.csv", index_label="id")
    line = f"matrix a.csv b.csv --labels labels.csv --sampling random --task {task} --format json"
    assert [system["counts"][0][-1] for system in fhat(line).json["systems"]] == [3, 3]


@pytest.mark.parametrize("name", ["batch.csv", "batch.parquet"])
def test_two_different_columns_of_one_name_are_refused(name):
    table = pa.table([[0.1, 0.9], [0.8, 0.2], [0, 1]], names=["score", "score", "label"])
    (pq.write_table if name.endswith("parquet") else csv.write_csv)(table, name)
    assert fhat(f"estimate {name}").codes == ("columns_alike",)


def test_a_parquet_column_is_not_taken_for_a_records_field_of_the_same_path():
    pq.write_table(pa.table({"m.p": [0.9, 0.8], "m": [{"p": 0.1}, {"p": 0.2}]}), "batch.parquet")
    answer = fhat("estimate batch.parquet --columns score=m.p --format json").json
    assert answer["categories"][0]["best"]["precision"]["value"] == pytest.approx(0.85)
