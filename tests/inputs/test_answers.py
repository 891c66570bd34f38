"""Decisions and labels in other spellings are read rightly, or refused with advice that works."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import fhat as library
from tests.asking import refusal
from tests.command import fhat
from tests.inputs.scoring import codes, expected, values

_rng = np.random.default_rng(5)
NAMES = np.array(["jazz", "folk", "soul"])
HAS = _rng.integers(0, 2, (90, 3))
GIVEN = np.where(_rng.random(HAS.shape) < 0.8, HAS, 1 - HAS)
TRUE = _rng.integers(0, 3, 90)
SAID = np.where(_rng.random(90) < 0.7, TRUE, _rng.integers(0, 3, 90))
MICRO = expected(HAS, GIVEN, "micro")
ESTIMATE = "estimate t.csv --scope batch --format json"


def save(name="t.csv", **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


def lists(matrix, spell=list):
    return [spell(NAMES[row == 1].tolist()) for row in matrix]


def overall(options=""):
    return values(fhat(f"{ESTIMATE} {options}").json["overall"])


def in_python(*scores, **fields):
    return values(json.loads(library.to_json(library.estimate(*scores, scope="batch", **fields)))["overall"])


def test_one_column_is_not_both_the_decisions_and_the_labels():
    save(id=range(90), won=GIVEN[:, 0])
    save("l.csv", id=range(90), won=HAS[:, 0])
    both = "--columns decision=won,label=won"
    assert fhat(f"gate t.csv --scope batch --require f1=0.5 {both}").status == 3
    assert overall(f"{both} --labels l.csv") == approx(expected(HAS[:, 0], GIVEN[:, 0]))


@pytest.mark.parametrize("spell", [tuple, set, lambda names: "{" + ",".join(names) + "}"])
def test_lists_in_other_brackets(spell):
    save(decision=lists(GIVEN, spell), label=lists(HAS, spell))
    assert overall("--task multilabel") == approx(MICRO)


@pytest.mark.parametrize("spell", [list, lambda names: ";".join(names) or "none"])
def test_lists_are_not_taken_for_classes(spell):
    save(decision=lists(GIVEN, spell), label=lists(HAS, spell))
    assert "--task multilabel" in fhat(ESTIMATE).err
    assert overall("--task multilabel") == approx(MICRO)


def test_names_between_spaces_are_not_taken_for_one():
    save(decision=lists(GIVEN, " ".join))
    assert "class_of_several" in fhat(f"{ESTIMATE} --task multilabel").codes


@pytest.mark.parametrize("spell", [np.ndarray.tolist, list, lambda matrix: list(matrix * 1.0)])
@pytest.mark.parametrize("role", ["decision", "score"])
def test_a_0_or_1_for_each_class_is_not_taken_for_the_classes_0_and_1(role, spell):
    save(**{role: GIVEN.tolist()}, label=spell(HAS))
    assert "list_of_bits" in fhat(f"{ESTIMATE} --task multilabel").codes


def test_a_column_of_decisions_per_class():
    save(
        **{f"is_{name}": HAS[:, at] for at, name in enumerate(NAMES)},
        said_jazz=GIVEN[:, 0],
        said_folk=GIVEN[:, 1],
    )
    named = "--columns decision=said_*,label=is_*"
    assert "--task multilabel" in fhat(f"{ESTIMATE} {named}").err
    right = expected(HAS[:, :2], GIVEN[:, :2], "micro")
    assert overall(f"{named} --task multilabel --classes jazz,folk") == approx(right)


def test_a_round_on_lists_of_decisions():
    save(id=range(90), decision=lists(GIVEN))
    fhat("plan t.csv --task multilabel --scope batch --budget 90")
    work = pd.read_csv("labels.csv")
    work["label"] = HAS[work["id"], work["category"].map(NAMES.tolist().index)]
    work.to_csv("labels.csv", index=False)
    assert overall("--task multilabel --plan plan.json --labels labels.csv") == approx(MICRO)


def test_a_round_on_decisions_in_a_column_named_label():
    save(id=range(90), label=GIVEN[:, 0])
    fhat("plan t.csv --columns decision=label --scope batch --budget 90")
    work = pd.read_csv("labels.csv")
    work.assign(labels=HAS[work["id"], 0]).to_csv("labels.csv", index=False)
    right = approx(expected(HAS[:, 0], GIVEN[:, 0]))
    assert overall("--columns decision=label --plan plan.json --labels labels.csv") == right
    save("l.csv", id=range(90), label=HAS[:, 0])
    assert "--columns label=label" in fhat(f"{ESTIMATE} --columns decision=label --labels l.csv").err
    assert overall("--columns decision=label --labels l.csv --columns label=label") == right


@pytest.mark.parametrize("positive", ["0", "false"])
def test_false_and_0_are_one_positive(positive):
    save(decision=GIVEN[:, 0] == 1, label=HAS[:, 0])
    assert overall(f"--positive {positive}") == approx(expected(HAS[:, 0], GIVEN[:, 0], pos_label=0))


def test_a_class_that_only_the_labels_or_the_baseline_name():
    save(decision=SAID % 2, label=TRUE)
    assert "--classes" in fhat(ESTIMATE).err
    assert overall("--classes 0,1,2") == approx(expected(TRUE, SAID % 2, "micro"))
    save(decision=NAMES[SAID], label=NAMES[TRUE], baseline_decision="punk")
    assert overall() == approx(expected(TRUE, SAID, "micro"))


def test_classes_saved_with_an_exponent():
    save(decision=SAID, label=[f"{each:.18e}" for each in TRUE])
    assert overall() == approx(expected(TRUE, SAID, "micro"))


def test_a_negative_label_is_no_class_of_its_own():
    kept = np.arange(90) % 5 > 0
    padded = np.where(kept, TRUE, -100)
    save(decision=SAID, label=padded)
    assert "--ignore-label -100" in fhat(ESTIMATE).err
    assert overall("--ignore-label -100") == approx(expected(TRUE[kept], SAID[kept], "micro"))
    assert "ignore_label: -100" in str(refusal("estimate", decisions=SAID, labels=padded))


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"decision": GIVEN[:, 0], "label": HAS[:, 0]}, "--positive jazz"),
        ({"decision": GIVEN[:, 0], "label": HAS[:, 0]}, "--ignore-label -100"),
        ({"decision": GIVEN[:, 0], "baseline_decision": HAS[:, 0]}, "--baseline-threshold 0.7"),
    ],
)
def test_an_option_without_effect_gets_a_notice(columns, options):
    save(**columns)
    assert "option_unused" in codes(fhat(f"{ESTIMATE} {options}").json)


def test_python_takes_decisions_as_it_takes_labels():
    assert in_python(decisions=GIVEN, labels=HAS, classes=NAMES, task="multilabel") == approx(MICRO)
    given, has = (pd.DataFrame(each, columns=NAMES) for each in (GIVEN, HAS))
    assert in_python(decisions=given, labels=has[NAMES[::-1]], task="multilabel") == approx(MICRO)
    assert in_python(decisions=GIVEN[:, :1], labels=HAS[:, :1]) == approx(expected(HAS[:, 0], GIVEN[:, 0]))
    with pytest.raises(library.InputError) as caught:
        library.estimate(decisions=given["jazz"], labels=has["jazz"][::-1])
    assert caught.value.faults[0].code == "index_reordered"


def test_python_takes_a_reference_of_decisions_as_a_data_frame():
    frame = pd.DataFrame({"decision": NAMES[SAID], "label": NAMES[TRUE]})
    fields = {"decisions": NAMES[SAID], "labels": NAMES[TRUE]}
    assert in_python(decisions=NAMES[SAID], reference=frame) == in_python(
        decisions=NAMES[SAID], reference=fields
    )


def test_pythons_positive():
    jazz = approx(expected(TRUE == 0, SAID == 0))
    assert in_python(decisions=NAMES[SAID], labels=NAMES[TRUE], positive="jazz") == jazz
    pairs = np.column_stack([SAID != 0, SAID == 0]) * 1.0
    assert in_python(pairs, classes=[False, True], labels=TRUE == 0, positive=True) == jazz
    kept = TRUE < 2
    answer = in_python(pairs[:, 1], labels=NAMES[TRUE], positive="jazz", ignore_label="soul")
    assert answer == approx(expected(TRUE[kept] == 0, SAID[kept] == 0))
