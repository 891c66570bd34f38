"""A multilabel model gets one answer, whether its classes come in lists, in columns or as arrays."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fhat
from tests import command

NAMES = ["jazz", "rock", "soul"]
RNG = np.random.default_rng(0)
HAS = RNG.random((900, 3)) < [0.1, 0.5, 0.5]
SAID = HAS ^ (RNG.random(HAS.shape) < [0.1, 0.01, 0.01])
SCORES = np.where(SAID, 0.6, 0.1) + 0.3 * RNG.random(HAS.shape)
DRAWN = {"task": "multilabel", "sampling": "random"}


def lists(marks):
    return [[name for name, mark in zip(NAMES, row, strict=True) if mark] for row in marks]


def spread(**matrices):
    return {f"{role}_{name}": own[:, at] for role, own in matrices.items() for at, name in enumerate(NAMES)}


FORMS = {
    "arrays": {"scores": SCORES, "labels": HAS, "classes": NAMES},
    "columns": {"scores": pd.DataFrame(spread(score=SCORES, label=HAS))},
    "labels in lists": {"scores": pd.DataFrame(spread(score=SCORES) | {"label": lists(HAS)})},
    "lists": {"scores": pd.DataFrame({"decision": lists(SAID), "label": lists(HAS)})},
    "two tables": {
        "scores": pd.DataFrame(spread(score=SCORES)).reset_index(names="id"),
        "labels": pd.DataFrame(spread(label=HAS)).reset_index(names="id"),
    },
    "categories": {
        "categories": {name: {"scores": SCORES[:, at], "labels": HAS[:, at]} for at, name in enumerate(NAMES)}
    },
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_positive_class_is_judged_alone(form):
    policy = DRAWN | {"require": {"precision": 0.8}, "over": "micro"}
    assert fhat.gate(**form, **policy).verdict == "pass"
    answer = fhat.gate(**form, **policy, positive="Jazz")
    assert answer.verdict == "fail"
    assert answer.checks[0].value == pytest.approx(HAS[SAID[:, 0], 0].mean())


@pytest.mark.parametrize("form", ["arrays", "columns", "lists", "two tables"])
def test_a_misspelt_positive_class_is_refused(form):
    with pytest.raises(fhat.InputError) as caught:
        fhat.gate(**FORMS[form], **DRAWN, positive="jaz", require={"precision": 0.8}, over="micro")
    assert caught.value.faults[0].code == "positive_unknown"


@pytest.mark.parametrize("form", ["arrays", "columns", "lists"])
def test_limits_for_another_class_than_the_positive_are_refused(form):
    with pytest.raises(fhat.InputError) as caught:
        fhat.gate(**FORMS[form], **DRAWN, positive="jazz", categories={"rock": {"require": {"f1": 0.5}}})
    assert caught.value.faults[0].code == "limits_beside_positive"


def test_a_plan_and_a_calibrator_of_the_positive_class_serve_arrays_and_tables_alike():
    options = {"task": "multilabel", "positive": "rock"}
    table = pd.DataFrame(spread(score=SCORES)).reset_index(names="id")
    calibrator = fhat.calibrate(**FORMS["columns"], **options, sampling="random")
    plan = fhat.plan(table, **options, calibrator=calibrator, budget=50)
    assert plan.items == fhat.plan(SCORES, classes=NAMES, **options, calibrator=calibrator, budget=50).items
    rows = [item.id for item in plan.items]
    labels = pd.DataFrame({"id": rows, "category": "rock", "label": HAS[rows, 1]})
    (category,) = fhat.estimate(table, labels=labels, plan=plan, **options).categories
    assert (category.name, category.labeled) == ("rock", 50)


@pytest.mark.parametrize("form", ["columns", "two tables"])
def test_a_word_for_yes_that_is_also_a_class_leaves_every_class_judged(form):
    *_, last = sent = dict(FORMS[form])
    sent[last] = sent[last].assign(label_rock=np.where(HAS[:, 1], "rock", "pop"))
    assert fhat.gate(**sent, **DRAWN, positive="rock", require={"precision": 0.8}).verdict == "fail"


@pytest.mark.parametrize("positive", [0, 1])
def test_a_number_that_may_be_a_class_or_the_yes_is_refused_and_the_advice_works(positive):
    table = pd.DataFrame(
        np.hstack([SCORES, HAS]), columns=[f"{role}_{at}" for role in ("score", "label") for at in "012"]
    )
    table.to_csv("t.csv", index=False)
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate("t.csv", **DRAWN, positive=positive)
    assert caught.value.faults[0].code == "positive_unclear"
    (alone,) = fhat.estimate("t.csv", **DRAWN, classes=[positive]).categories
    assert alone.best.precision.value == pytest.approx(HAS[SAID[:, positive], positive].mean())


def test_the_positive_one_of_two_numbered_classes_does_not_turn_their_columns_of_labels():
    is_one, said = HAS[:, 1], SCORES[:, 1]
    pd.DataFrame(
        {"score_0": 1 - said, "score_1": said, "label_0": 1 * ~is_one, "label_1": 1 * is_one}
    ).to_csv("t.csv", index=False)
    assert fhat.estimate("t.csv", positive=0).overall.precision.value == pytest.approx(
        1 - is_one[said < 0.5].mean()
    )


def test_the_command_picks_a_class_of_a_whole_request():
    Path("r.json").write_text(json.dumps(FORMS["categories"] | DRAWN, default=np.ndarray.tolist))
    line = "gate r.json --require precision=0.8 --over micro"
    assert (command.fhat(line).status, command.fhat(f"{line} --positive jazz").status) == (0, 1)


def test_no_work_list_asks_for_just_one_class_of_an_item():
    matrix = {"scores": SCORES, "classes": NAMES}
    by_class = {"categories": {name: {"scores": SCORES[:, at]} for at, name in enumerate(NAMES)}}
    for name, request in {"matrix.json": matrix, "by-class.json": by_class}.items():
        Path(name).write_text(json.dumps(request | {"task": "multilabel"}, default=np.ndarray.tolist))
    assert command.fhat("plan matrix.json --budget 20 --work-list w.csv").codes == ("lists_beside_request",)
    Path("r.csv").write_text("label\nnone\n")
    assert command.fhat("estimate matrix.json --reference r.csv").codes == ("lists_beside_request",)
    assert command.fhat("plan matrix.json --budget 20 --save p.json").status == 0
    assert (Path("p.json").exists(), Path("labels.csv").exists()) == (True, False)
    assert command.fhat("plan by-class.json --budget 20").status == 0
    assert set(pd.read_csv("labels.csv")["category"]) == set(NAMES)


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [("label_a,label_b,decision", "1,1,a;b", {}), ("label,a_p,b_p", "a,1,0", {"decision": "*_p"})],
)
def test_an_empty_row_is_a_failed_answer_beside_any_columns_by_class(header, row, columns):
    said_none = {"1,1,a;b": "0,0,none", "a,1,0": "none,0,1"}[row]
    Path("t.csv").write_text(f"{header}\n" + f"{row}\n,,\n{said_none}\n{row}\n" * 50)
    assert (
        fhat.estimate("t.csv", task="multilabel", columns=columns, classes=["a", "b"]).invalid_rate.value
        == 0.25
    )


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_row_of_empty_decisions_by_class_is_a_failed_answer(name):
    table = pd.DataFrame(spread(decision=SAID * 1), dtype="Int64")
    table.iloc[1::5] = None
    (table.to_csv if name == "t.csv" else table.to_excel)(name, index=False)
    assert fhat.estimate(name, task="multilabel").invalid_rate.value == pytest.approx(0.2)


def test_a_stray_word_beside_a_class_that_is_never_said_is_a_miss():
    said = [["unsure"], *lists(SAID & [False, True, True])[1:]]
    table = pd.DataFrame({"decision": said, "label": lists(HAS)})
    assert fhat.gate(table, **DRAWN, classes=NAMES, require={"recall": 0.5}).verdict == "fail"


@pytest.mark.parametrize("over", ["each", "micro"])
@pytest.mark.parametrize(("lost", "verdict"), [(1, "pass"), (400, "undecided")])
def test_a_baselines_empty_decisions_hold_back_a_pass_only_if_it_needs_them(over, lost, verdict):
    said = lists(SAID if lost > 1 else HAS)
    old = [None] * lost + lists(HAS)[lost:]
    policy = DRAWN | {"max_drop": {"recall": 0.02 if lost > 1 else 0.1}, "over": over}
    table = pd.DataFrame({"decision": said, "label": lists(HAS), "baseline_decision": old})
    arrays = {"decisions": said, "labels": lists(HAS), "baseline": {"decisions": old}}
    assert [fhat.gate(table, **policy).verdict, fhat.gate(**arrays, **policy).verdict] == [verdict] * 2


def test_a_word_for_yes_may_be_named_before_there_are_labels():
    table = pd.DataFrame(spread(score=SCORES)).reset_index(names="id")
    assert len(fhat.plan(table, task="multilabel", positive="present", budget=20).categories) == 3
