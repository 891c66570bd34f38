"""A table that holds a gate back does so on every road by which it can reach a verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fhat

RNG = np.random.default_rng(0)
SCORES = expit(RNG.normal(-1.5, 3, 3000)).round(2)
TABLE = pd.DataFrame({"id": range(3000), "score": SCORES, "label": (RNG.random(3000) < SCORES) * 1})
REVERSED = TABLE.assign(score=(1 - SCORES).round(2))
RANDOM = {"sampling": "random"}


def bare(table):
    return table[["id", "score"]]


def by_plan(table, **asked):
    plan = fhat.plan(bare(table), budget=1500, stopping="fixed", seed=1, **asked)
    drawn = table[table.id.isin([int(item.id) for item in plan.items])]
    return fhat.gate(bare(table), plan=plan, labels=drawn[["id", "label"]], **asked)


def as_tally(table, **asked):
    tally = table.groupby(["score", "label"]).size().rename("count").reset_index()
    return fhat.gate(tally, labels_per="item", **RANDOM, **asked)


def by_chances(table, **asked):
    chances = np.where(table.score >= 0.5, 0.4, 0.9)
    labels = table.label.where(np.random.default_rng(1).random(len(table)) < chances)
    return fhat.gate(table.assign(label=labels, inclusion_probability=chances), sampling="weighted", **asked)


def as_reference(table, **asked):
    return fhat.gate(bare(table), reference=table, trust="reference", **asked)


def as_calibrator(table, **asked):
    return fhat.gate(bare(table), calibrator=fhat.calibrate(table, **RANDOM), trust="reference", **asked)


def as_batch(table, **asked):
    return fhat.gate(table, scope="batch", **asked)


@pytest.mark.parametrize("road", [by_plan, as_tally, by_chances, as_reference, as_calibrator, as_batch])
def test_reversed_scores_pass_no_minimum(road):
    assert [road(table, require={"recall": 0.1}).verdict for table in (TABLE, REVERSED)] == [
        "pass",
        "undecided",
    ]


def test_reversed_scores_show_among_few_negatives():
    rng = np.random.default_rng(0)
    labels = np.arange(300) >= 9
    verdicts = [
        fhat.gate(
            1 - expit(rng.normal(3 * labels - 4, 1)), labels=labels, **RANDOM, require={"recall": 0.6}
        ).verdict
        for _ in range(20)
    ]
    assert verdicts.count("pass") <= 1


def test_one_corrected_label_does_not_hide_that_the_others_are_the_models_own():
    table = TABLE.assign(label=(SCORES >= 0.5) * 1.0, target=TABLE.label)
    corrected = pd.DataFrame({"id": [0], "label": [1 - table.label[0]]})
    table.loc[0, "label"] = np.nan
    assert fhat.gate(table, labels=corrected, **RANDOM, require={"precision": 0.95}).verdict == "undecided"


def test_a_reversed_reference_fails_no_model_and_is_no_obstacle_to_labels():
    asked = {"reference": REVERSED, "require": {"f1": 0.6}}
    assert fhat.gate(bare(TABLE), trust="reference", **asked).verdict == "undecided"
    assert fhat.gate(TABLE, **RANDOM, **asked).verdict == "pass"


def test_a_sample_that_is_mostly_errors_does_not_look_reversed_by_its_weights():
    is_wrong = (TABLE.score >= 0.5) != TABLE.label
    chances = np.where(is_wrong, 1, 0.05)
    labels = TABLE.label.where(np.random.default_rng(1).random(len(TABLE)) < chances)
    sample = TABLE.assign(label=labels, inclusion_probability=chances)
    assert fhat.gate(sample, sampling="weighted", require={"recall": 0.3}).verdict == "pass"


@pytest.mark.parametrize("column", [{"threshold": 0.95}, {"y_pred": (SCORES >= 0.95) * 1}])
def test_a_reference_that_shows_another_threshold_holds_the_default_back(column):
    table, asked = TABLE.assign(**column), {"require": {"recall": 0.6}}
    found = [as_reference(table, threshold=threshold, **asked).verdict for threshold in (None, 0.5, 0.95)]
    assert found == ["undecided", "pass", "fail"]


@pytest.mark.parametrize("kept", [["score"], []])
def test_a_table_of_labels_that_are_the_models_own_answers_passes_nothing(kept):
    labels = TABLE[["id", *kept]].assign(label=(SCORES >= 0.5) * 1, target=TABLE.label)
    asked = {"labels": labels, "require": {"precision": 0.95}, **RANDOM}
    columns = (None, {"label": "target"}, {"label": "label"})
    found = [fhat.gate(bare(TABLE), columns=named, **asked).verdict for named in columns]
    assert found == ["undecided", "fail", "pass"]


@pytest.mark.parametrize(
    ("part", "column"),
    [
        ("baseline", {"threshold": 0.2}),
        ("baseline", {"y_pred": (SCORES >= 0.2) * 1}),
        ("reference", {"split": np.where(TABLE.id % 5, "train", "test")}),
        ("reference", {"user_id": TABLE.id // 10}),
        ("reference", {"freq": 1 + TABLE.id % 7}),
    ],
)
def test_a_frame_beside_arrays_is_refused_where_a_table_would_be_in_doubt(part, column):
    frame = TABLE.assign(text=TABLE.id.map("Item {}".format), language=np.where(TABLE.id % 3, "en", "de"))
    assert fhat.estimate(SCORES, **{part: frame}).categories
    with pytest.raises(fhat.InputError) as caught:
        fhat.estimate(SCORES, **{part: frame.assign(**column)})
    assert caught.value.faults[0].code == "frame_column_unused"


def test_one_group_that_holds_the_errors_shows_among_very_many_rows():
    size = 200_000
    is_wrong = np.arange(size) < 60
    labels = np.arange(size) % 2
    table = pd.DataFrame(
        {"decision": labels ^ is_wrong, "label": labels, "source": [f"s{at}" for at in range(size)]}
    )
    asked = {"require": {"accuracy": 0.9996}, **RANDOM}
    assert fhat.gate(table, **asked).verdict == "pass"
    assert fhat.gate(table.assign(source=table.source.mask(is_wrong, "one")), **asked).verdict == "undecided"
