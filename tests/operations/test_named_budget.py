"""A queue does well at the budget that the caller named, and a plan keeps a stricter confidence."""

import numpy as np
import pytest
from scipy.special import expit

from fhat.stats.intervals.checkpoints import checkpoints, shares
from tests.asking import ask, codes, labelled, refusal, sampled

BUDGET = 600
TRUE_F1 = 0.82
"""Of `world`, by a count over ten million of its items."""


def world(seed, sharpness):
    """Return scores that are under-confident at a `sharpness` below 1, and their labels."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(-4, 5, 20_000)
    return expit(sharpness * logits), (rng.random(len(logits)) < expit(logits)).astype(int)


def by_a_plan(scores, truth, minimum, **more):
    asked = {"scores": scores, "require": {"f1": minimum}}
    planned = ask("plan", **asked, budget=BUDGET, **more)
    labels = labelled(truth, [item["id"] for item in planned["items"]])
    return planned, asked | {"plan": planned["plan"], "labels": labels}


@pytest.mark.parametrize("focus", [30, 50_000])
@pytest.mark.parametrize("budget", [7, 500, 600, 20_000])
def test_the_named_budget_gets_at_least_half_of_an_error_rate_that_is_spent_once(focus, budget):
    spent = dict(zip(checkpoints(20_000, budget).tolist(), shares(20_000, focus, budget), strict=True))
    assert sum(spent.values()) == pytest.approx(1)
    assert spent[budget] >= 0.5
    assert min(spent.values()) > 0


def test_the_last_label_of_a_named_budget_counts_and_extending_the_queue_keeps_its_bounds():
    scores, truth = world(0, 0.2)
    planned, asked = by_a_plan(scores, truth, 0.7)
    assert "between_checkpoints" not in codes(planned["categories"][0])

    def lower_bound(**changes):
        return ask("gate", **asked | changes)["categories"][0]["checks"][0]["low"]

    all_but_one = labelled(truth, [item["id"] for item in planned["items"][:-1]])
    assert lower_bound() > lower_bound(labels=all_but_one)
    extended = ask("plan", scores=scores, require={"f1": 0.7}, plan=planned["plan"], budget=900)
    assert lower_bound(plan=extended["plan"]) == lower_bound()


@pytest.mark.slow
@pytest.mark.parametrize("sharpness", [0.2, 4])
def test_a_good_model_passes_about_as_often_as_on_a_random_sample_and_a_bad_one_seldom(sharpness):
    planned = random = bad = 0
    for seed in range(100, 140):
        scores, truth = world(seed, sharpness)
        asked = by_a_plan(scores, truth, TRUE_F1 - 0.06)[1]
        planned += ask("gate", **asked)["verdict"] == "pass"
        bad += ask("gate", **asked | {"require": {"f1": TRUE_F1 + 0.002}})["verdict"] == "pass"
        sample = {"plan": None, "labels": sampled(truth, BUDGET, seed), "sampling": "random"}
        random += ask("gate", **asked | sample)["verdict"] == "pass"
    assert planned >= random - 6  # The difference of two such counts has a standard deviation of 4.
    assert bad <= 6  # A rate of 5% gives more once in 300 times.


def test_a_gate_keeps_to_its_plans_stricter_confidence():
    scores, truth = world(0, 1)
    planned, asked = by_a_plan(scores, truth, 0.7, confidence=0.99)
    strict = ask("gate", **asked, confidence=0.99)
    assert ask("gate", **asked) == ask("gate", **asked, confidence=0.95) == strict
    assert ask("gate", **asked, confidence=0.999)["confidence"] == 0.999
    extended = ask("plan", scores=scores, plan=planned["plan"], budget=700)["plan"]
    assert ask("gate", **asked | {"plan": extended})["confidence"] == 0.99
    assert ask("gate", **by_a_plan(scores, truth, 0.7)[1], confidence=0.9)["confidence"] == 0.9


def test_neither_the_budget_nor_the_confidence_can_be_edited_after_a_look():
    planned, asked = by_a_plan(*world(0, 1), 0.7, confidence=0.99)
    plan = planned["plan"]
    for change in ({"named_budget": 300}, {"confidence": None}):
        edited = plan | {"categories": [plan["categories"][0] | change]}
        assert refusal("gate", **asked | {"plan": edited}).pointer == "/plan"
