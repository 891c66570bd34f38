"""A multilabel model gets one answer, whether its classes come in lists, in columns or as arrays."""

import numpy as np
import pandas as pd
import pytest

import fhat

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
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_positive_class_is_judged_alone(form):
    policy = DRAWN | {"require": {"precision": 0.8}, "over": "micro"}
    assert fhat.gate(**form, **policy).verdict == "pass"
    answer = fhat.gate(**form, **policy, positive="Jazz")
    assert answer.verdict == "fail"
    assert answer.checks[0].value == pytest.approx(HAS[SAID[:, 0], 0].mean())


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_limits_for_another_class_than_the_positive_are_refused(form):
    with pytest.raises(fhat.InputError) as caught:
        fhat.gate(**form, **DRAWN, positive="jazz", categories={"rock": {"require": {"f1": 0.5}}})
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


def test_a_word_for_yes_that_is_also_a_class_leaves_every_class_judged():
    table = pd.DataFrame(spread(score=SCORES, label=HAS))
    table["label_rock"] = np.where(HAS[:, 1], "rock", "pop")
    assert fhat.gate(table, **DRAWN, positive="rock", require={"precision": 0.8}).verdict == "fail"


@pytest.mark.parametrize("over", ["each", "micro"])
@pytest.mark.parametrize(("lost", "verdict"), [(1, "pass"), (400, "undecided")])
def test_a_baselines_empty_decisions_hold_back_a_pass_only_if_it_needs_them(over, lost, verdict):
    said = lists(SAID if lost > 1 else HAS)
    old = [None] * lost + lists(HAS)[lost:]
    policy = DRAWN | {"max_drop": {"recall": 0.02 if lost > 1 else 0.1}, "over": over}
    table = pd.DataFrame({"decision": said, "label": lists(HAS), "baseline_decision": old})
    arrays = {"decisions": said, "labels": lists(HAS), "baseline": {"decisions": old}}
    assert [fhat.gate(table, **policy).verdict, fhat.gate(**arrays, **policy).verdict] == [verdict] * 2
