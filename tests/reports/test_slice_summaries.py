"""What a gate on slices says of what it did not check, and what it advises."""

import re

import numpy as np
import pandas as pd
import pytest

import fhat
from tests.asking import ask, codes, refusal
from tests.operations.test_slices import BATCH, LABELS, LANGUAGE, SCORES

LOW = {"require": {"recall": 0.55}}


def summary(**fields):
    return ask("gate", **BATCH | fields)["summary"]


@pytest.mark.parametrize("own", [{"slice_at_most": {"fpr": 0.5}}, {"slice_require": {}}])
def test_a_pass_says_what_slices_need_not_meet(own):
    assert summary(**LOW).startswith("FAIL")
    assert "Not required" not in summary(**LOW)
    assert re.match("PASS.*Not required of slices: recall", summary(**LOW, **own))


def test_a_small_slice_that_would_fail_is_named():
    answer = ask("gate", **BATCH, **LOW, min_slice_items=1000)
    assert [each["value"] for each in answer["categories"][0]["slices"] if each["would_fail"]] == ["sw"]
    assert re.match("PASS.*Of those, language 'sw' would fail", answer["summary"])


def test_a_column_with_no_gap_to_check_is_named():
    assert "No gap is checked by 'language'" in summary(max_gap={"recall": 0.5}, min_slice_items=2000)
    assert "No gap" not in summary(max_gap={"recall": 0.5})


def test_a_slice_with_nothing_to_find_is_not_told_to_flag_more():
    is_clean = LANGUAGE == "sw"
    clean = {"scores": np.where(is_clean, 0.01, SCORES), "labels": np.where(is_clean, 0, LABELS)}
    text = summary(**clean, **LOW)
    assert "threshold" not in text
    assert "`slice_at_most`" in text
    assert summary(**clean, **LOW, slice_at_most={"fpr": 0.5}).startswith("PASS")


def test_the_advised_least_size_leaves_out_every_undecided_slice():
    site = np.repeat(["big", "a", "b", "c"], [len(SCORES) - 36, 8, 12, 16])
    request = {"scores": 0.1 + 0.8 * LABELS, "slices": {"site": site}, "require": {"recall": 0.9}}
    (least,) = re.findall(r"`min_slice_items: (\d+)`", summary(**request))
    assert summary(**request, min_slice_items=int(least)).startswith("PASS")


def test_a_reference_turns_no_slice_away():
    reference = {"scores": SCORES, "labels": LABELS}
    answer = ask("gate", scores=SCORES, slices=BATCH["slices"], reference=reference, trust="reference", **LOW)
    assert answer["next_step"]["action"] == "new_plan"


def test_a_macro_average_says_that_a_slice_lacks_a_class():
    names = ["cat", "dog", "fox"] * 100 + ["cat", "dog"] * 100
    site = {"site": ["a"] * 300 + ["b"] * 200}
    request = {"decisions": names, "labels": names, "slices": site, "sampling": "random"}
    text = ask("gate", **request, over="macro", require={"f1": 0.85})["summary"]
    assert re.match("UNDECIDED.*site 'b'.*undefined in 1 of the categories", text)


@pytest.mark.parametrize("metric", ["cost", "missed"])
def test_an_average_per_item_and_class_gates_no_multiclass_model(metric):
    request = {"decisions": list("abcd") * 50, "labels": list("abdc") * 50, "sampling": "random"}
    request |= {"error_costs": {"false_positive": 0, "false_negative": 1}}
    assert "`accuracy`" in str(refusal("gate", **request, over="micro", at_most={metric: 0.2}))
    assert "one_against_rest" in codes(ask("estimate", **request))


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["1.0", "2.0", "", "2.0"], ["", "1", "2"]),
        (["1.0", "1", "1.1", "1"], ["1", "1.1"]),
        (["en", " en", "en ", "de"], ["de", "en"]),
        (pd.Series(pd.to_datetime(["2026-01-02", None] * 2)).dt.date, ["", "2026-01-02"]),
    ],
)
def test_values_as_tools_write_them(column, values):
    answer = fhat.estimate([0.1, 0.9] * 2, slices={"s": column})
    assert sorted(each.value for each in answer.categories[0].slices) == values
