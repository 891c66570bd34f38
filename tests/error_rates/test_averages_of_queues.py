"""An average of categories that each have a queue, which is read whenever the caller likes."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binom
from sklearn.metrics import f1_score

import fhat

SHARES = np.array([0.3, 0.2, 0.1, 0.05])
NAMES = list("abcd")


def world(rng, size, separation):
    """Return four tags' labels, and scores whose errors are shared in part."""
    truth = rng.random((size, 4)) < SHARES
    noise = 0.7 * rng.normal(size=(size, 1)) + 0.7 * rng.normal(size=(size, 4))
    return truth, expit(separation * (noise + separation * truth) - separation**2 / 2 + logit(SHARES))


def request(scores, **more):
    categories = {name: {"scores": scores[:, at]} for at, name in enumerate(NAMES)}
    return {"categories": categories, "ids": np.arange(len(scores)), **more}


def gate(batch, plan, truth, lengths, over):
    categories = {}
    for at, (drawn, length) in enumerate(zip(plan.categories, lengths, strict=True)):
        index = list(drawn.indices[:length])
        labels = {"index": index, "value": truth[index, at].tolist()}
        categories[drawn.name] = batch["categories"][drawn.name] | {"labels": labels}
    return fhat.gate(**batch | {"categories": categories}, plan=plan, over=over)


@pytest.mark.parametrize("over", ["macro", "micro"])
def test_a_queue_bounds_an_average_nearly_as_well_as_a_fixed_plan(over):
    distances = {"anytime": 0, "fixed": 0}
    for seed in range(4):
        truth, scores = world(np.random.default_rng(seed), 3000, 3.5)
        batch = request(scores, require={"f1": 0.8})
        for stopping in distances:
            plan = fhat.plan(**batch, budget=300, stopping=stopping, seed=seed)
            (check,) = gate(batch, plan, truth, [300] * 4, over).checks
            distances[stopping] += check.value - check.low
    assert distances["anytime"] < 1.5 * distances["fixed"]


def test_labels_beyond_the_named_budget_do_not_undo_what_it_showed():
    truth, scores = world(np.random.default_rng(0), 3000, 3.5)
    batch = request(scores, require={"f1": 0.8})
    plan = fhat.plan(**batch, budget=280, over="macro")
    longer = fhat.plan(**batch, plan=plan, budget=300, over="macro")
    before = gate(batch, plan, truth, [280] * 4, "macro").checks[0]
    after = gate(batch, longer, truth, [300] * 4, "macro").checks[0]
    assert after.low >= before.low - 1e-9


def test_running_ahead_in_one_queue_does_not_move_an_average_s_bound():
    truth, scores = world(np.random.default_rng(0), 2000, 3)
    batch = request(scores, require={"f1": 0.7})
    plan = fhat.plan(**batch, budget=500)
    even, uneven = (
        gate(batch, plan, truth, lengths, "macro") for lengths in ([200] * 4, [200, 500, 310, 270])
    )
    assert even.checks[0].low == pytest.approx(uneven.checks[0].low)


@pytest.mark.slow
def test_an_undecided_average_goes_on_along_its_queues_and_mostly_passes():
    verdicts = []
    for seed in range(10):
        truth, scores = world(np.random.default_rng(seed), 3000, 3.5)
        batch = request(scores, require={"f1": 0.84})
        plan = fhat.plan(**batch, budget=150, seed=seed)
        step = gate(batch, plan, truth, [150] * 4, "macro").next_step
        if step and step.action == "more_labels" and step.budget:
            plan = fhat.plan(**batch, plan=plan, budget=step.budget)
            verdicts.append(gate(batch, plan, truth, [step.budget] * 4, "macro").verdict)
    assert verdicts.count("pass") >= 0.7 * len(verdicts) > 3


@pytest.mark.slow
@pytest.mark.parametrize(("scope", "over"), [("batch", "macro"), ("future", "micro")])
def test_a_model_on_its_minimum_seldom_passes_at_any_look(scope, over):
    trials, passes = 120, 0
    truth, scores = world(np.random.default_rng(1000), 1_000_000, 2.5)
    of_future = f1_score(truth, scores >= 0.5, average=over)
    for seed in range(trials):
        truth, scores = world(np.random.default_rng(seed), 600, 2.5)
        true = of_future if scope == "future" else f1_score(truth, scores >= 0.5, average=over)
        batch = request(scores, require={"f1": true + 1e-6}, scope=scope, confidence=0.7)
        plan = fhat.plan(**batch, budget=300, seed=seed)
        looks = (gate(batch, plan, truth, [length] * 4, over) for length in (150, 200, 300))
        passes += any(look.verdict == "pass" for look in looks)
    assert passes <= binom.ppf(0.99, trials, 0.3)


def test_a_plan_for_an_average_has_one_budget_and_does_better_on_fewer_items():
    items, lows = np.zeros((2, 2))
    for seed in range(4):
        truth, scores = world(np.random.default_rng(seed), 3000, 3.5)
        batch = request(scores, require={"f1": 0.8})
        for at, over in enumerate(("each", "macro")):
            plan = fhat.plan(**batch, budget=300, over=over, seed=seed)
            items[at] += len(plan.items)
            lows[at] += gate(batch, plan, truth, [300] * 4, "macro").checks[0].low
    assert (items[1] < items[0], lows[1] > lows[0]) == (True, True)
    assert len({category.budget for category in fhat.plan(**batch, over="macro").categories}) == 1
