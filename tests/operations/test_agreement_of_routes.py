"""A choice agrees with the gate at its threshold, and a trend of parts with the estimate of the whole."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import fhat

TIME = "2026-01-05"


def batch(size, seed, spread=3):
    rng = np.random.default_rng(seed)
    scores = expit(rng.normal(-1, spread, size)).round(4)
    return scores, (rng.random(size) < scores).astype(int), rng


def trend_of(parts, **fields):
    records = [fhat.partition_records(part, at, time=TIME, **fields)[0] for at, part in enumerate(parts)]
    return fhat.trend(list(map(json.loads, records)))


def test_an_easy_limit_on_the_whole_does_not_hide_the_slices_threshold():
    scores, labels, rng = batch(50_000, 1)
    fields = {
        "labels": labels,
        "sampling": "random",
        "slices": {"language": rng.choice(["de", "en"], 50_000)},
    }
    answer = fhat.choose(
        scores, require={"f1": 0.5}, slice_require={"precision": 0.9, "recall": 0.5}, **fields
    )
    assert answer.verdict == "pass"


def test_no_choice_fails_where_a_threshold_passes_in_every_slice():
    for seed in range(15):
        scores, labels, rng = batch(1000, seed)
        part, flagged = rng.integers(2, size=1000), scores >= 0.5
        precision = min(labels[flagged & (part == at)].mean() for at in (0, 1))
        recall = min(flagged[(labels == 1) & (part == at)].mean() for at in (0, 1))
        limits = {"precision": precision - 0.002, "recall": recall - 0.002}
        assert (
            fhat.choose(scores, labels=labels, slices={"part": part}, scope="batch", require=limits).verdict
            != "fail"
        )


def test_the_chosen_threshold_passes_the_gate_on_the_same_sample():
    agreed = 0
    for seed in range(20):
        scores, labels, _ = batch(4000, seed, 4)
        fields = {"labels": {"index": np.arange(1000), "value": labels[:1000]}, "sampling": "random"}
        fields["require"] = {"precision": 0.8}
        threshold = fhat.choose(scores, maximize="recall", **fields).chosen.threshold
        agreed += fhat.gate(scores, threshold=threshold, **fields).verdict == "pass"
    assert agreed == 20


@pytest.mark.parametrize("is_labelled", [False, True])
@pytest.mark.parametrize("is_split_by_user", [False, True])
def test_a_cluster_is_one_unit_however_the_table_is_split(is_labelled, is_split_by_user):
    scores, labels, rng = batch(6000, 0, 4)
    table = pd.DataFrame(
        {"score": scores, "user": np.arange(100).repeat(60)} | ({"label": labels} if is_labelled else {})
    )
    fields = {"columns": {"cluster": "user"}, "sampling": "random"}
    part = table["user"] % 30 if is_split_by_user else rng.integers(30, size=6000)
    whole = fhat.estimate(table, **fields).overall.precision
    found = trend_of([table[part == at] for at in range(30)], **fields).categories[0].pooled.precision
    assert 0.9 < (found.value - found.low) / (whole.value - whole.low) < 1.4


def test_a_cluster_that_is_spread_over_parts_may_lie_in_one_slice():
    scores, labels, rng = batch(6000, 0, 4)
    columns = {"user": np.arange(100).repeat(60), "topic": np.where(rng.random(6000) < 0.1, "a", "b")}
    table, part = pd.DataFrame({"score": scores, "label": labels, **columns}), rng.integers(20, size=6000)
    fields = {"columns": {"cluster": "user"}, "sampling": "random", "by": "topic"}
    whole, split = (trend_of(parts, **fields) for parts in ([table], [table[part == at] for at in range(20)]))
    lows = [answer.categories[0].slices[0].pooled.accuracy.low for answer in (whole, split)]
    assert lows[1] == pytest.approx(lows[0], abs=0.06)


def test_a_class_is_one_in_all_its_spellings():
    table = pd.DataFrame({"decision": ["cat", "dog", "fox"] * 20, "label": ["cat", "dog", "cat"] * 20})
    answer = trend_of([table, table.map(str.title)], sampling="random")
    assert [category.items for category in answer.categories] == [120] * 3


def test_the_matrix_has_the_estimates_micro_f1():
    categories = {}
    for weight, (scores, labels, _) in {1: batch(300, 0, 6), 50: batch(300, 1, 1)}.items():
        categories[f"c{weight}"] = {"scores": scores, "labels": labels, "weights": [weight] * 300}
    answer = fhat.estimate(categories=categories, sampling="random", include_matrix=True)
    assert answer.matrix.micro_f1 == pytest.approx(answer.overall.f1.value)
