"""An undecided gate's next step: its numbers, its words and the risk that it owns up to."""

import re

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.adversary.label_shift import Shifted
from benchmarks.advice import SCOPES, STARTS, User
from benchmarks.worlds import ask, sparse, synthetic
from fhat import render
from fhat.operations import run
from fhat.wire.limits import Limits
from tests.asking import confusion

WORLD = synthetic("calibrated", 0.2, size=8000)
SCORES, LABELS = WORLD.batch(np.random.default_rng(0), 8000)
F1 = WORLD.truth["f1"]
REFERENCE = dict(zip(("scores", "labels"), WORLD.batch(np.random.default_rng(1), 300), strict=True))
RANDOM = {"labels": sparse(np.arange(50), LABELS), "sampling": "random"}
NEAR = {"require": {"f1": F1 - 0.07}}


def in_text(summary, pattern):
    found = re.search(pattern, summary)
    return found and float(found[1].replace(",", ""))


def codes(category):
    return {notice.code for notice in category.notices}


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("start", STARTS)
def test_the_summary_names_the_numbers_of_the_next_step(scope, start):
    for seed in range(10):  # The first that is undecided, with a number of labels.
        question = {"scope": scope, "require": {"f1": F1 - 0.05}}
        user = User({"a": WORLD}, question, np.random.default_rng(seed), 60_000)
        if (answer := user.start(start)).categories[0].labels_needed:
            break
    step, (category,) = answer.next_step, answer.categories
    is_queue, is_second_look = start == "queue", start in ("random sample", "fixed plan")
    assert step.action == category.needs == ("more_labels" if is_queue else "new_plan")
    assert in_text(answer.summary, r"`budget: (\d+)`") == step.budget
    assert in_text(answer.summary, r"up to ([\d,]+)") == (category.labels_needed if is_queue else None)
    assert category.labels_needed == step.budget - user.done * is_queue
    assert (step.confidence, step.total_risk) == ((0.99, 0.06) if is_second_look else (0.95, 0.05))
    assert in_text(answer.summary, r"`confidence: ([\d.]+)`") == (0.99 if is_second_look else None)
    assert in_text(answer.summary, r"at most ([\d.]+)%") == (6 if is_second_look else None)
    assert ("`sampling`" in answer.summary) == (start == "random sample")
    assert len(step.advice.split()) <= 45
    low, high = category.labels_needed_range
    assert (f"from {low:,} " in answer.summary) == (start == "no labels")
    assert low <= category.labels_needed_median <= category.labels_needed <= (high or np.inf)
    (planned,) = user.plan(budget=step.budget).categories
    assert "between_checkpoints" not in codes(planned)


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("count", [1, 30])
def test_before_any_label_the_gate_prices_the_very_plan_that_it_advises(scope, count):
    rare = synthetic("calibrated", 0.03, spread=12, size=8000).scores
    categories = {str(at): {"scores": np.roll(rare, 250 * at)} for at in range(count)}
    batch = {"categories": categories, "scope": scope, "require": {"f1": 0.4}}
    gated, planned = ask("gate", **batch).categories, ask("plan", **batch).categories
    assert [each.labels_needed for each in gated] == [each.forecast.labels_needed for each in planned]
    assert [each.labels_needed_range for each in gated] == [e.forecast.labels_needed_range for e in planned]
    unflattened = ask("plan", **batch, items_per_label=count).categories[0].forecast
    assert (unflattened == planned[0].forecast) == (count == 1)
    assert gated[0].labels_needed


def test_a_second_look_is_priced_at_its_stricter_confidence():
    batch = {"scores": SCORES, "reference": REFERENCE, "scope": "batch", **NEAR}
    second = ask("gate", **batch, trust="reference")
    assert (second.next_step.confidence, ask("gate", **batch).next_step.confidence) == (0.99, 0.95)
    loose, strict = (ask("plan", **batch, confidence=each).categories[0].budget for each in (0.95, 0.99))
    assert loose < strict == second.next_step.budget


def test_however_many_looks_follow_they_add_a_quarter_to_the_first_ones_risk():
    confidence, risks = 0.95, []
    for _ in range(4):
        risks.append(1 - confidence)
        step = ask("gate", scores=SCORES, **RANDOM, **NEAR, scope="batch", confidence=confidence).next_step
        assert step.total_risk == approx(risks[-1] + 1 - step.confidence)
        confidence = step.confidence
    assert (sum(risks), confidence) == (approx(0.0624), 0.9999)


def test_more_items_for_a_labelled_set_are_a_second_look():
    answer = ask("gate", **confusion(45, 5, 5, 45), sampling="random", require={"f1": 0.84})
    step = answer.next_step
    assert (step.action, step.confidence, step.total_risk) == ("more_items", 0.99, 0.06)
    assert in_text(answer.summary, r"Add about ([\d,]+) labelled rows") == step.items - 100 > 0
    assert "one_look" in codes(answer.categories[0])


def test_a_model_on_its_minimum_is_told_to_improve_and_not_to_move_the_minimum():
    answer = ask("gate", **confusion(800, 200, 200, 800), sampling="random", require={"f1": 0.8})
    assert answer.next_step.action == "better_model"
    assert not re.search(r"`require|0\.7", answer.next_step.advice)


def queued(budget, **goal):
    plan = ask("plan", scores=SCORES, budget=budget, **goal)
    return {"scores": SCORES, "plan": plan.plan, "labels": sparse(plan.categories[0].indices, LABELS)}


def test_a_queue_for_precision_gives_way_to_a_new_plan_for_f1():
    question = {"require": {"f1": F1 - 0.3}}
    step = ask("gate", **queued(100, require={"precision": 0.7}), **question).next_step
    assert (step.action, step.confidence) == ("new_plan", 0.99)
    assert step.budget < (SCORES >= 0.5).sum()
    assert ask("gate", **queued(step.budget, **question, confidence=0.99), **question, confidence=0.99)


def test_a_queue_that_has_labelled_all_that_bears_on_its_metric_is_not_sent_on():
    scores, labels = np.where(np.arange(3000) < 97, 0.9, 0.01), (np.arange(3000) < 97).astype(int)
    batch = {"scores": scores, "require": {"precision": 0.975}}
    plan = ask("plan", **batch, budget=100)
    answer = ask("gate", **batch, plan=plan.plan, labels=sparse(plan.categories[0].indices, labels))
    assert answer.next_step.action == "more_items"


def test_a_gate_on_an_average_is_advised_one_fixed_plan():
    categories = {name: {"scores": SCORES, "labels": RANDOM["labels"]} for name in "abc"}
    answer = ask("gate", categories=categories, sampling="random", over="macro", scope="batch", **NEAR)
    step = answer.next_step
    assert (step.action, step.stopping, step.confidence) == ("new_plan", "fixed", 0.99)
    assert f"`stopping: fixed` and `budget: {step.budget}`" in answer.summary


def test_with_many_categories_it_says_which_labels_can_settle_and_what_the_others_need():
    rare = synthetic("calibrated", 0.002, size=8000)
    scores, labels = rare.batch(np.random.default_rng(2), 8000)
    categories = {
        "common": {"scores": SCORES, "labels": RANDOM["labels"], "require": {"f1": F1 - 0.12}},
        "rare": {"scores": scores, "labels": sparse(np.arange(50), labels), "require": {"f1": 0.25}},
        "mute": {"scores": SCORES / 3, "labels": RANDOM["labels"], "require": {"precision": 0.5}},
    }
    answer = ask("gate", categories=categories, sampling="random")
    assert [each.needs for each in answer.categories] == ["new_plan", "more_items", "flagged_items"]
    labels = answer.categories[0].labels_needed
    assert re.search(f"'mute'.* {labels:,} .*'common'.*'rare'", answer.summary)
    assert [(each.needs, each.labels_needed, each.categories) for each in answer.blockers] == [
        ("flagged_items", None, ("mute",)),
        ("new_plan", labels, ("common",)),
        ("more_items", None, ("rare",)),
    ]
    common, rare, mute = (each.checks[0] for each in answer.categories)
    assert mute.value is None
    assert common.value - common.min < rare.value - rare.min
    assert answer.next_step.chance_of_pass < 0.05
    assert answer.next_step.action == "flagged_items"  # More items could not pass the gate.
    assert (
        ask("gate", categories=categories, sampling="random", min_categories=2).next_step.action
        == "more_items"
    )
    rows = [line.split()[0] for line in render(answer).splitlines() if line.endswith("a lower threshold")]
    assert rows == ["mute"]


def test_a_named_budget_is_one_that_the_plan_may_have():
    request = {"scores": SCORES, "scope": "batch", **NEAR}
    limits = Limits(max_budget=ask("gate", **request).next_step.budget - 1)
    assert run("gate", request, limits).next_step.budget is None
    assert run("plan", request, limits).categories[0].budget <= limits.max_budget


@pytest.mark.parametrize("power", [0.25, 1, 4], ids=["under-confident", "calibrated", "over-confident"])
def test_unverified_scores_turn_nobody_away_and_suggest_no_other_minimum(power):
    scores = SCORES[:1500] ** power / (SCORES[:1500] ** power + (1 - SCORES[:1500]) ** power)
    for minimum in (0.4, 0.6, 0.8, 0.95):
        batch = {"scores": scores, "require": {"f1": minimum}}
        plan = ask("plan", **batch)
        forecast = plan.categories[0].forecast
        assert codes(plan.categories[0]) & {"forecast_unverified", "out_of_reach"} == {"forecast_unverified"}
        assert forecast.chance_of_verdict_range[0] <= forecast.chance_of_verdict_range[1]
        assert ask("gate", **batch).next_step.action == "new_plan"


def test_scores_that_claim_to_make_no_error_are_not_promised_a_verdict():
    scores = np.where(SCORES >= 0.5, 1 - 1e-6, 1e-6)
    forecast = ask("plan", scores=scores, require={"f1": 0.8}, budget=300).categories[0].forecast
    assert forecast.expected["f1"] > 0.999
    assert forecast.chance_of_verdict_range[0] < 0.2 < forecast.chance_of_verdict < 0.8


@pytest.mark.parametrize(
    ("fields", "basis"), [({}, "scores"), ({"reference": REFERENCE}, "reference"), (RANDOM, "labels")]
)
def test_the_answer_says_what_its_chances_and_forecasts_rest_on(fields, basis):
    answer = ask("gate", scores=SCORES, **NEAR, **fields)
    assert answer.probability_basis == answer.categories[0].labels_needed_basis == basis


def test_a_queue_is_not_given_up_because_its_first_bounds_are_wide():
    rng = np.random.default_rng(0)
    scores, labels = synthetic("calibrated", 0.2, spread=6, size=7000).batch(rng, 7000)
    baseline = {"scores": np.clip(scores + rng.normal(0, 0.1, 7000), 0, 1)}
    batch = {"scores": scores, "baseline": baseline, "max_drop": {"f1": 0.01}}
    plan = ask("plan", **batch, budget=1000)
    looks = [
        ask("gate", **batch, plan=plan.plan, labels=sparse(plan.categories[0].indices[:n], labels))
        for n in (30, 50, 70, 1000)
    ]
    assert looks[-1].verdict == "pass"
    assert {each.next_step.action for each in looks if each.next_step} == {"more_labels"}


def test_with_nothing_flagged_no_labels_are_asked_for():
    answer = ask("gate", scores=SCORES / 3, require={"f1": 0.3})
    assert answer.next_step.action == "flagged_items"
    assert (answer.next_step.budget, answer.categories[0].labels_needed) == (None, None)


def test_a_reference_whose_drift_has_two_readings_promises_nothing():
    request, _ = Shifted(then=0.5, now=0.05, labels=2000, separation=2.0).trial(
        np.random.default_rng(0), "future"
    )
    request["require"] = {"precision": 0.6}
    answer = ask("gate", **request, trust="reference")
    assert answer.categories[0].checks[0].suggests == "pass"
    assert answer.probability_met <= 0.5
    assert (
        answer.categories[0].labels_needed_basis
        == ask("plan", **request).categories[0].forecast.basis
        == "scores"
    )


def test_a_plan_for_several_categories_names_its_whole_cost():
    own = {"scores": SCORES, "labels": RANDOM["labels"]}
    batch = {"categories": {"a": own, "b": own}, "require": {"f1": F1 - 0.12}}
    step = ask("gate", **batch, sampling="random").next_step
    plan = ask("plan", **batch, budget=step.budget, confidence=step.confidence)
    assert f" {sum(len(each.indices) for each in plan.categories):,} " in step.advice


def test_a_queue_that_has_seen_little_of_a_rare_class_goes_on_before_its_batch_is_called_too_small():
    world = synthetic("calibrated", 0.01, size=30_000)
    actions = []
    for seed in range(8):
        question = {"scope": "future", "require": {"f1": world.truth["f1"] - 0.05}}
        user = User({"a": world}, question, np.random.default_rng(seed))
        step = user.work(user.plan(budget=300, stopping="anytime")).next_step
        actions += [step.action] if step else []
    assert set(actions) == {"more_labels"}


def test_a_queue_on_a_large_batch_is_not_drawn_out_for_thousands_of_labels_in_the_hope_of_luck():
    rng = np.random.default_rng(1)
    scores = np.append(rng.uniform(0.7, 1, 300), rng.beta(1, 300, 50_000))
    truth = rng.random(len(scores)) < scores
    question = {"scores": scores, "require": {"precision": truth[:300].mean() - 0.02, "recall": 0.3}}
    plan = ask("plan", **question, budget=2500, stopping="anytime", seed=1)
    index = np.array(plan.categories[0].indices)
    answer = ask("gate", **question, plan=plan.plan, labels={"index": index, "value": truth[index]})
    assert answer.next_step.action == "more_items"
