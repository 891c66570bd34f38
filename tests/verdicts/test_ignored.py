"""In a sample, an ignored label is a third outcome: unlabelled items like it are left out too."""

import numpy as np
import pytest

from tests.asking import ask, codes, labelled, refusal
from tests.verdicts.gating import assert_in_doubt

SIZE = 6000
MINIMUM = {"recall": 0.8}


def world(recall, seed=0):
    """Return scores and labels in which most items with a very high score are not for this model to judge.

    Were their unlabelled peers kept, they would count as the true positives that lie beside them.
    """
    rng = np.random.default_rng(seed)
    ignored, positives = 2400, 900
    found = round(recall * positives)
    sizes = [ignored, found, positives - found, SIZE - ignored - positives]
    scores = np.repeat([0.8, 0.8, 0.2, 0.2], sizes) + rng.uniform(-0.15, 0.15, SIZE)
    order = rng.permutation(SIZE)
    return scores[order].round(5), np.repeat([-100, 1, 1, 0], sizes)[order]


def drawn(design, scores, truth, seed, scope):
    """Return the fields of a sample of about 700 items."""
    rng, strata = np.random.default_rng(seed), (scores > 0.5) * 1
    if design == "random":
        return {"sampling": "random", "labels": labelled(truth, rng.choice(SIZE, 700, replace=False))}
    if design == "weighted":
        chances = np.where(strata, 0.08, 0.16)
        labels = labelled(truth, np.flatnonzero(rng.random(SIZE) < chances))
        return {"sampling": "weighted", "inclusion_probabilities": chances, "labels": labels}
    if design == "stratified":
        rows = [rng.choice(np.flatnonzero(strata == at), 350, replace=False) for at in (0, 1)]
        return {"sampling": "stratified", "strata": strata, "labels": labelled(truth, np.concatenate(rows))}
    planned = ask("plan", scores=scores, require=MINIMUM, budget=700, stopping=design, seed=seed, scope=scope)
    return {"plan": planned["plan"], "labels": labelled(truth, [item["id"] for item in planned["items"]])}


def gate(design, recall, seed=0, scope="future"):
    scores, truth = world(recall, seed)
    sample = drawn(design, scores, truth, seed, scope)
    return ask("gate", scores=scores, **sample, ignore_label=-100, require=MINIMUM, scope=scope)


each_design = pytest.mark.parametrize("design", ["random", "stratified", "weighted", "fixed", "anytime"])
each_scope = pytest.mark.parametrize("scope", ["future", "batch"])


@each_design
@each_scope
def test_a_good_model_passes_and_a_bad_one_is_measured_without_the_ignored_items(design, scope):
    good, bad = gate(design, 0.99, scope=scope), gate(design, 0.6, scope=scope)
    assert good["verdict"] == "pass"
    assert bad["verdict"] != "pass"
    (category,) = bad["estimate"]["categories"]
    assert category["best"]["recall"]["value"] == pytest.approx(0.6, abs=0.12)
    assert (category["skipped"], "labels_skipped" in codes(category)) == (0, False)


@pytest.mark.slow
@each_design
@each_scope
def test_a_model_just_under_its_minimum_seldom_passes(design, scope):
    passes = sum(gate(design, 0.798, seed, scope)["verdict"] == "pass" for seed in range(100))
    assert passes <= 10  # A rate of 5% gives more about once in a hundred times.


def test_padding_that_was_marked_before_the_draw_is_simply_left_out():
    scores, truth = world(0.6)
    rows = np.flatnonzero(truth != -100)
    sample = np.random.default_rng(0).choice(len(rows), 400, replace=False)
    labels = labelled(truth, np.append(np.flatnonzero(truth == -100), rows[sample]))
    padded = ask("estimate", scores=scores, labels=labels, sampling="random", ignore_label=-100)
    plain = ask("estimate", scores=scores[rows], labels=labelled(truth[rows], sample), sampling="random")
    assert padded["overall"] == plain["overall"]


def test_padding_within_strata_gives_no_pass_that_its_own_reading_denies():
    scores, truth = world(0.6)
    truth = np.where(truth == -100, 0, truth)
    scores = np.where(truth == 0, 0.2, scores)
    negatives, others = np.flatnonzero(truth == 0), np.flatnonzero(scores < 0.5)
    padding = negatives[:4500]
    rest = np.setdiff1d(others, padding)
    truth[padding] = -100
    rows = np.concatenate([padding, rest[::8], np.flatnonzero(scores > 0.5)])
    asked = {"scores": scores, "labels": labelled(truth, rows), "strata": (scores > 0.5) * 1}
    answer = ask("gate", **asked, sampling="stratified", ignore_label=-100, require=MINIMUM)
    assert_in_doubt(answer, "items_ignored")


def test_a_plan_on_padded_items_takes_its_labels_and_says_so_when_more_are_ignored():
    scores, truth = world(0.99)
    padding, asked = (
        np.flatnonzero(truth == -100),
        {"scores": scores, "ignore_label": -100, "require": MINIMUM},
    )
    planned = ask("plan", **asked, labels=labelled(truth, padding), budget=500, stopping="fixed")
    rows = np.append(padding, [item["id"] for item in planned["items"]])
    assert ask("gate", **asked, plan=planned["plan"], labels=labelled(truth, rows))["verdict"] == "pass"
    truth[rows[-1]] = -100
    assert (
        refusal("gate", **asked, plan=planned["plan"], labels=labelled(truth, rows)).pointer
        == "/ignore_label"
    )
