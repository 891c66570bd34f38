import json
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import fhat
from tests import command
from tests.command import model

SCORES, LABELS = [0.9, 0.8, 0.7, 0.2], [1, None, 0, 1]


def test_every_public_name_is_there():
    assert all(callable(getattr(fhat, name)) for name in fhat.__all__)
    assert not hasattr(fhat, "nothing")


@pytest.mark.parametrize(
    "labels",
    [
        (1, None, 0, 1),
        [1, float("nan"), 0, np.int64(1)],
        np.array([1, np.nan, 0, 1]),
        np.ma.array([1, 0, 0, 1], mask=[0, 1, 0, 0]),
        pd.Series(LABELS, dtype="Int64"),
        pd.Series([True, None, False, True], dtype="boolean"),
        pd.Series(LABELS, dtype="category"),
        pd.Series(LABELS, dtype="int8[pyarrow]", index=[9, 8, 7, 6]),
        pa.chunked_array([LABELS]),
        {"index": np.array([0, 2, 3]), "value": pd.Series([1, 0, 1])},
    ],
)
def test_any_kind_of_column_gives_the_same_answer(labels):
    expected = fhat.estimate(SCORES, labels=LABELS, sampling="random")
    assert expected.categories[0].labeled == 3
    assert fhat.estimate(pd.Series(SCORES), labels=labels, sampling="random", bins=np.int64(10)) == expected


def test_float32_is_compared_in_its_own_precision():
    assert (
        fhat.estimate(pd.Series([0.7], dtype="float32"), threshold=0.7).categories[0].predicted_positive == 1
    )
    assert fhat.estimate([0.3], threshold=np.float32(0.3)).categories[0].predicted_positive == 1


@pytest.mark.parametrize(
    ("given", "pointer"),
    [
        ({"scores": pd.Series([0.5, None], dtype="Float64")}, "/scores/1"),
        ({"scores": np.ma.array([0.5, 0.5], mask=[0, 1])}, "/scores/1"),
        ({"scores": np.array([[0.1, 0.9], [0.7, 0.3]])}, "/scores"),
        ({"scores": SCORES, "treshold": 0.5}, "/treshold"),
        ({"scores": SCORES, "calibrator": "calibrator.json"}, "/calibrator"),
        ({"scores": SCORES, "reference": pd.DataFrame({"score": SCORES})}, "/reference"),
        ({"scores": SCORES, "reference": model(9, categories=["a", "b"])}, "/reference"),
        ({"scores": SCORES, "labels": ["ham", "spam", "spma", None], "positive": "spam"}, "/labels/2"),
        ({"scores": np.eye(2), "classes": ["a", "b"], "positive": "c"}, "/positive"),
        ({"scores": pd.Series([0.9, 0.1]), "baseline": pd.Series([0, 1], index=[1, 0])}, "/baseline/scores"),
        ({"scores": pd.Series([0.9, 0.1]), "labels": pd.Series([0, 1], index=[1, 0])}, "/labels"),
        (
            {"scores": np.eye(2), "classes": ["a", "b"], "task": "multilabel", "labels": np.eye(2) * 2},
            "/labels/0",
        ),
    ],
)
def test_bad_input(given, pointer):
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate(**given)
    assert caught.value.faults[0].pointer == pointer


def test_a_data_frames_columns_are_classes_and_are_matched_by_name():
    scores = pd.DataFrame({"zebra": [0.7, 0.6], "ant": [0.8, 0.1]})
    expected = fhat.estimate(
        scores.to_numpy(), classes=list(scores), labels=[["zebra"], []], task="multilabel"
    )
    for labels in (pd.DataFrame({"ant": [0, 0], "zebra": [True, False]}), np.array([[1, 0], [0, 0]])):
        assert fhat.estimate(scores, labels=labels, task="multilabel") == expected


def kept_forms(kept):
    text = fhat.to_json(kept)
    return kept, text, text.encode("utf-16"), json.loads(text)


def test_a_plan_serves_as_it_is_or_from_its_json():
    truth = model()
    planned = fhat.plan(truth["score"], ids=truth["id"], require={"f1": 0.6}, budget=300)
    labels = truth["label"].where(truth.index.isin(planned.categories[0].indices))
    answers = [
        fhat.gate(truth["score"], ids=truth["id"], labels=labels, plan=plan, require={"f1": 0.6})
        for plan in (*kept_forms(planned.plan), *kept_forms(planned))
    ]
    assert all(each == answers[0] for each in answers)
    assert answers[0].verdict == "pass"
    assert "<testsuite" in fhat.render(answers[0], "junit")


def test_a_calibrator_serves_in_any_form(tmp_path):
    test, saved = model(300), tmp_path / "saved.json"
    test.to_csv(tmp_path / "test.csv")
    assert command.fhat("calibrate --sampling random", tmp_path / "test.csv", "--save", saved).status == 0
    fitted = fhat.calibrate(test["score"], labels=test["label"], sampling="random")
    expected = fhat.estimate(SCORES, calibrator=fitted.categories[0].calibrator)
    for form in (*kept_forms(fitted), saved, json.loads(saved.read_text())):
        assert fhat.estimate(SCORES, calibrator=form) == expected


def test_calibrators_go_to_categories_and_classes_by_name():
    sets = {name: model(300, at) for at, name in enumerate("78")}
    parts = {
        name: {"scores": each["score"] ** int(name), "labels": each["label"]} for name, each in sets.items()
    }
    fitted = fhat.calibrate(categories=parts, sampling="random")
    own = {each.name: {"calibrator": each.calibrator} for each in fitted.categories}
    expected = fhat.estimate(categories={name: {"scores": SCORES} | own[name] for name in "87"})
    assert (
        fhat.estimate(categories={name: {"scores": SCORES} for name in "87"}, calibrator=fitted) == expected
    )
    assert (
        fhat.estimate(categories={name: {"scores": SCORES, "calibrator": fitted} for name in "87"})
        == expected
    )
    wide = {"scores": pd.DataFrame({8: SCORES, 7: SCORES}), "task": "multilabel"}
    assert fhat.estimate(**wide, calibrator=fitted) == fhat.estimate(**wide, categories=own)
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate(categories={"9": {"scores": SCORES}}, calibrator=fitted)
    (fault,) = caught.value.faults
    assert (fault.code, fault.parameters["absent"]) == ("calibrator_missing", ["9"])


def test_a_bare_baseline_a_frame_as_reference_and_words_as_labels():
    own, other = model(300), model(300, 1)
    expected = fhat.estimate(
        own["score"],
        labels=[None, "skip", *own["label"][2:]],
        baseline={"scores": other["score"]},
        reference={"scores": other["score"], "labels": other["label"]},
    )
    words = {0: "ham", 1: "spam"}
    for kind in (pd.DataFrame, pa.table):
        assert expected == fhat.estimate(
            own["score"],
            labels=[pd.NA, "skip", *own["label"][2:].map(words)],
            baseline=other["score"],
            reference=kind(other.assign(label=other["label"].map(words))),
            positive="spam",
        )


@pytest.mark.parametrize("prefix", ["", "score_"])
def test_a_frame_as_reference_with_a_column_per_class(prefix):
    test = model(200)
    scores, labels = (
        pd.DataFrame({"a": 1 - test["score"], "b": test["score"]}),
        test["label"].map({0: "a", 1: "b"}),
    )
    frame = scores[["b", "a"]].add_prefix(prefix).assign(label=labels)
    expected = fhat.estimate(scores, reference={"scores": scores, "labels": labels})
    assert fhat.estimate(scores, reference=frame) == expected


def test_runs_as_a_data_frame():
    runs = [{"trial": 1, "estimate": 0.8, "truth": 0.7}, {"trial": 2, "estimate": None, "truth": 0.7}]
    answer = fhat.backtest(pd.DataFrame(runs), min=0.75)
    assert answer == fhat.backtest(runs)
    assert answer.methods[0].bias == pytest.approx(0.1)


@pytest.mark.parametrize("cells", [[[0.1, 0.2], [0.3]], [[0.1, 0.2], [0.3, 0.4]]])
def test_a_list_in_a_frame_of_class_scores_is_named(cells):
    with pytest.raises(fhat.InputError, match="/scores/0/0"):
        fhat.estimate(pd.DataFrame({"a": cells, "b": [0.1, 0.2]}))


@pytest.mark.parametrize("holder", ["categories", "candidates", "systems", None])
def test_a_shared_column_in_another_order_is_refused_wherever_the_scores_stand(holder):
    frame = pd.DataFrame({"score": np.linspace(0, 1, 200), "group": np.arange(200) // 100})
    labels = (frame["score"] > 0.4).astype(int)
    model = {"scores": frame["score"].to_numpy()}
    if holder:
        model = {holder: {"a": {"scores": frame["score"]}}}
    if holder == "categories":
        model[holder]["a"]["labels"] = labels
    else:
        model["labels"] = labels
    route = {"candidates": partial(fhat.choose, require={"f1": 0.5}), "systems": fhat.matrix}
    ask = partial(route.get(holder, fhat.estimate), sampling="random", **model)
    assert ask(slices={"group": frame["group"]})
    with pytest.raises(fhat.InputError) as caught:
        ask(slices={"group": frame["group"].sample(frac=1, random_state=0)})
    assert caught.value.faults[0].code == "index_reordered"


def test_candidates_must_be_in_one_order_but_categories_need_not():
    scores = pd.Series(np.linspace(0, 1, 200))
    labels = (scores > 0.4).astype(int)
    both = {"a": {"scores": scores}, "b": {"scores": scores[::-1]}}
    with pytest.raises(fhat.InputError) as caught:
        fhat.choose(candidates=both, labels=labels.to_numpy(), require={"f1": 0.5})
    assert caught.value.faults[0].code == "index_reordered"
    both["a"]["labels"], both["b"]["labels"] = labels, labels[::-1]
    first, second = fhat.estimate(categories=both).categories
    assert first.best.f1.value == second.best.f1.value
