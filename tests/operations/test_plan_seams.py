"""Queues and advice beside a review band, an ignored label or a gap."""

import re

import numpy as np
import pytest

import fhat


def batch(size, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.4, 0.4, size)
    return scores, (rng.random(size) < np.where(scores > 0.5, 0.95, 0.05)).astype(int)


@pytest.mark.parametrize("seed", range(3))
def test_the_first_ignored_label_widens_no_bound_of_a_queue(seed):
    (scores, truth), asked = batch(3000, seed), {"require": {"precision": 0.8}, "scope": "batch"}
    made = fhat.plan(scores, budget=300, **asked)
    queue, labels = made.categories[0].indices, [None] * 3000

    def low():
        answer = fhat.gate(scores, labels=labels, plan=made.plan, ignore_label="n/a", **asked)
        return answer.categories[0].checks[0].low

    for row in queue[:40]:
        labels[row] = int(truth[row])
    before, labels[queue[40]] = low(), "n/a"
    assert low() >= before - 1e-9


def test_a_slice_of_all_items_has_the_queues_bound_beside_a_band():
    (scores, truth), asked = batch(5000), {"require": {"f1": 0.8}}
    made = fhat.plan(scores, budget=100, **asked)
    rows = np.array(made.categories[0].indices)
    fields = {"labels": {"index": rows, "value": truth[rows]}, "slices": {"part": ["all"] * 4999 + ["one"]}}
    answer = fhat.gate(scores, plan=made.plan, review=[0.3, 0.7], min_slice_items=5, **fields, **asked)
    (category,) = answer.categories
    assert category.slices[0].checks[0].low == pytest.approx(category.checks[0].low, abs=0.005)


def test_the_advised_least_slice_counts_the_items_in_review():
    scores = np.repeat([0.9, 0.1, 0.9, 0.1, 0.5], [1000, 1000, 6, 6, 8])
    fields = {
        "labels": scores > 0.5,
        "sampling": "random",
        "slices": {"language": ["en"] * 2000 + ["fi"] * 20},
    }
    fields |= {"require": {"precision": 0.9}, "review": [0.4, 0.6]}
    least = re.search(r"min_slice_items=(\d+)", fhat.gate(scores, **fields).next_step.advice)[1]
    assert fhat.gate(scores, min_slice_items=int(least), **fields).verdict == "pass"


def test_the_advised_size_of_a_weighted_set_counts_the_items_in_review():
    scores, truth = batch(300)
    weights = np.random.default_rng(0).uniform(1, 2, 300)
    asked = {"sampling": "random", "require": {"precision": 0.93}, "review": [0.499, 0.501]}
    plain = fhat.gate(scores, labels=truth, weights=weights, **asked).next_step.items
    columns = zip((scores, truth, weights), (0.5, 0, 1.5), strict=True)
    scores, truth, weights = (np.append(column, [more] * 900) for column, more in columns)
    found = fhat.gate(scores, labels=truth, weights=weights, **asked).next_step.items
    assert found == pytest.approx(4 * plain, rel=0.15)


def test_a_gap_that_nothing_can_break_is_planned_for():
    slices = {"part": ["a", "b"] * 500}
    made = fhat.plan(batch(1000)[0] - 0.5, scale="margin", slices=slices, max_gap={"recall": 1}, budget=50)
    assert len(made.categories[0].indices) == 50


def test_a_plan_after_a_sample_with_ignored_items_takes_more_of_them():
    scores, truth = batch(2000)
    truth[::10], asked = -100, {"ignore_label": -100, "require": {"f1": 0.8}}
    made = fhat.plan(scores, labels={"index": np.arange(80), "value": truth[:80]}, budget=300, **asked)
    rows = np.union1d(np.arange(80), made.categories[0].indices)
    assert fhat.gate(scores, labels={"index": rows, "value": truth[rows]}, plan=made.plan, **asked)


def test_a_plan_that_covers_every_item_has_no_use_for_earlier_chances():
    scores, truth = batch(200)
    made = fhat.plan(scores, require={"f1": 0.8}, budget=200, stopping="fixed")
    fields = {"labels": truth, "plan": made.plan, "inclusion_probabilities": np.full(200, 0.1)}
    assert fhat.gate(scores, require={"f1": 0.8}, **fields)


def test_only_the_listed_blanks_of_a_weighted_sample_are_its_skips():
    scores, truth = batch(4000)
    chances = np.where(scores > 0.5, 0.8, 0.1)
    rows = np.flatnonzero(np.random.default_rng(1).random(4000) < chances)
    labels = {"index": rows, "value": [None] * 3 + truth[rows[3:]].tolist()}
    fields = {"sampling": "weighted", "inclusion_probabilities": chances, "blank_labels": "skip"}
    assert fhat.estimate(scores, labels=labels, **fields).categories[0].skipped == 3
