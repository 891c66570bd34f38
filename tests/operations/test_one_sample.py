"""A plan for a multiclass model's share of right items."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import beta
from sklearn.metrics import f1_score

import fhat
from benchmarks.worlds import beyond_chance

CLASSES = list("abcdef")


def model(seed, accuracy, size=3000):
    """Return true classes, and decisions that are each right with that chance."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(6, size, p=[0.4, 0.25, 0.15, 0.1, 0.06, 0.04])
    decided = np.where(rng.random(size) < accuracy, truth, (truth + rng.integers(1, 6, size)) % 6)
    return np.array(CLASSES)[truth], np.array(CLASSES)[decided]


def labels_of(plan, truth, count=None):
    index = [item.id for item in plan.items[:count]]
    return {"index": index, "value": truth[index].tolist()}


def test_all_classes_draw_the_same_items():
    _, decisions = model(0, 0.95)
    plan = fhat.plan(decisions=decisions, classes=CLASSES, require={"accuracy": 0.9}, budget=300)
    assert len(plan.items) == 300
    assert {category.indices for category in plan.categories} == {tuple(item.id for item in plan.items)}


def test_a_good_model_passes_on_about_as_few_labels_as_a_random_sample_takes():
    passes = 0
    for seed in range(10):
        truth, decisions = model(seed, 0.95)
        batch = {"decisions": decisions, "classes": CLASSES, "require": {"accuracy": 0.9}}
        plan = fhat.plan(**batch, budget=350, seed=seed)
        passes += fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).verdict == "pass"
    assert passes >= 8


def test_a_fixed_plan_gives_the_exact_bound_of_its_right_items():
    truth, decisions = model(1, 0.9)
    batch = {"decisions": decisions, "classes": CLASSES, "require": {"accuracy": 0.8}}
    plan = fhat.plan(**batch, budget=200, stopping="fixed")
    labels = labels_of(plan, truth)
    right = (truth == decisions)[labels["index"]].sum()
    (check,) = fhat.gate(**batch, plan=plan, labels=labels).checks
    assert check.low == pytest.approx(beta.ppf(0.05, right, 201 - right), abs=0.002)


def test_it_measures_each_class_and_another_model():
    truth, decisions = model(2, 0.8)
    better = np.where(np.random.default_rng(0).random(len(truth)) < 0.75, truth, decisions)
    plan = fhat.plan(decisions=decisions, classes=CLASSES, require={"accuracy": 0.7}, budget=1000)
    sent = {"classes": CLASSES, "plan": plan, "labels": labels_of(plan, truth)}
    own = fhat.estimate(decisions=decisions, **sent)
    other = fhat.estimate(decisions=better, plan_decisions=decisions, **sent)
    assert own.macro.recall.value == pytest.approx(0.8, abs=0.05)
    assert other.accuracy.value == pytest.approx((better == truth).mean(), abs=0.02)


def test_a_longer_plan_keeps_its_items_and_refuses_others():
    _, decisions = model(3, 0.95)
    batch = {"classes": CLASSES, "require": {"accuracy": 0.9}}
    first = fhat.plan(decisions=decisions, **batch, budget=100)
    longer = fhat.plan(decisions=decisions, **batch, budget=250, plan=first)
    assert (longer.items[:100], len(longer.items)) == (first.items, 250)
    with pytest.raises(fhat.InputError):
        fhat.plan(decisions=decisions[::-1], **batch, budget=250, plan=first)


def test_a_small_slice_gets_the_labels_that_it_needs():
    truth, decisions = model(4, 0.98, 8000)
    slices = {"language": np.where(np.arange(8000) < 800, "de", "en")}
    batch = {"decisions": decisions, "classes": CLASSES, "slices": slices, "require": {"accuracy": 0.9}}
    plan = fhat.plan(**batch, budget=400)
    assert sum(item.id < 800 for item in plan.items) > 130
    assert fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).verdict == "pass"


def test_the_top_k_get_a_plan_that_passes_early():
    rng = np.random.default_rng(5)
    truth = rng.integers(0, 6, 3000)
    scores = softmax(2 * (rng.normal(size=(3000, 6)) + 2 * np.eye(6)[truth]), axis=1)
    batch = {"scores": scores, "classes": CLASSES, "require": {"top_k_accuracy:2": 0.85}}
    plan = fhat.plan(**batch)
    labels = labels_of(plan, np.array(CLASSES)[truth], 300)
    assert fhat.gate(**batch, plan=plan, labels=labels).verdict == "pass"


@pytest.mark.slow
def test_an_advised_budget_mostly_leads_to_a_verdict():
    verdicts = []
    for seed in range(16):
        truth, decisions = model(seed, 0.94)
        batch = {"decisions": decisions, "classes": CLASSES, "require": {"accuracy": 0.9}}
        plan = fhat.plan(**batch, budget=100, seed=seed)
        step = fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).next_step
        if step and step.budget:
            assert (step.action, step.confidence) == ("more_labels", 0.95)
            plan = fhat.plan(**batch, plan=plan, budget=step.budget)
            verdicts.append(fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).verdict)
    assert verdicts.count("pass") >= 0.7 * len(verdicts) > 3


@pytest.mark.slow
def test_a_model_on_its_minimum_seldom_passes_at_any_look():
    passes = 0
    for seed in range(300):
        truth, decisions = model(seed, 0.85, 600)
        batch = {"decisions": decisions, "classes": CLASSES, "require": {"accuracy": 0.85}, "confidence": 0.8}
        plan = fhat.plan(**batch, budget=300, seed=seed)
        # A queue keeps the best bound of its checkpoints, so its last look stands for all.
        passes += fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).verdict == "pass"
    assert passes <= 0.2 * 300


def test_an_unfinished_plan_by_class_is_finished_first():
    truth, decisions = model(0, 0.95)
    batch = {"decisions": decisions, "classes": CLASSES}
    plan = fhat.plan(**batch, require={"f1": 0.8}, budget=200, stopping="fixed")
    labels = labels_of(plan, truth, len(plan.items) * 3 // 4)
    answer = fhat.gate(**batch, require={"accuracy": 0.9}, plan=plan, labels=labels)
    assert answer.next_step.action == "missing_labels"


def scored(seed, sharpness):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 6, 4000)
    logits = rng.normal(size=(4000, 6)) + 2.9 * np.eye(6)[truth]
    return np.array(CLASSES)[truth], softmax(sharpness * logits, axis=1)


def test_the_classes_calibrators_serve_the_forecast():
    (labels, earlier), (truth, scores) = scored(0, 1), scored(1, 1)
    fitted = fhat.calibrate(earlier, classes=CLASSES, labels=labels, sampling="random")
    categories = {category.name: {"calibrator": category.calibrator} for category in fitted.categories}
    plan = fhat.plan(scores, classes=CLASSES, categories=categories, require={"accuracy": 0.85})
    right = np.mean(np.array(CLASSES)[scores.argmax(axis=1)] == truth)
    assert plan.categories[0].forecast.expected["accuracy"] == pytest.approx(right, abs=0.06)


def test_a_further_limit_does_not_raise_the_chance_of_a_pass():
    truth, scores = scored(2, 2.9)
    batch = {
        "classes": CLASSES,
        "labels": {"index": list(range(80)), "value": truth[:80]},
        "sampling": "random",
    }
    hard = {"top_k_accuracy:2": 0.992}
    alone, both = (fhat.gate(scores, **batch, require=limits) for limits in (hard, {"accuracy": 0.87} | hard))
    assert both.next_step.chance_of_pass <= alone.next_step.chance_of_pass + 0.05


def test_a_plan_extended_without_limits_still_forecasts_accuracy():
    _, scores = scored(3, 2.9)
    first = fhat.plan(scores, classes=CLASSES, require={"accuracy": 0.85}, budget=100)
    forecast = fhat.plan(scores, classes=CLASSES, plan=first, budget=200).categories[0].forecast
    assert forecast.curve.value == pytest.approx(forecast.expected["accuracy"])


def test_each_class_counts_against_the_limit_on_labels(monkeypatch):
    monkeypatch.setenv("FHAT_MAX_BUDGET", "600")
    batch = {"decisions": model(0, 0.95)[1], "classes": CLASSES, "require": {"accuracy": 0.9}}
    assert len(fhat.plan(**batch).items) <= 100
    with pytest.raises(fhat.InputError):
        fhat.plan(**batch, budget=101)


@pytest.mark.parametrize("stopping", ["anytime", "fixed"])
def test_a_plan_for_each_class_serves_one_that_the_model_never_named(stopping):
    truth, decisions = model(7, 0.97)
    decisions[decisions == "f"] = "a"
    batch = {"decisions": decisions, "require": {"f1": 0.5}, "over": "macro", "scope": "batch"}
    plan = fhat.plan(**batch, budget=60, stopping=stopping)
    for budget in (200, len(truth)):
        plan = fhat.plan(**batch, plan=plan, labels=labels_of(plan, truth), budget=budget)
        (check,) = fhat.gate(**batch, plan=plan, labels=labels_of(plan, truth)).checks
        assert check.low - 1e-9 <= f1_score(truth, decisions, average="macro") <= check.high + 1e-9
    assert check.high - check.low < 1e-6


@pytest.mark.parametrize(
    "limits", [{"require": {"accuracy": 0.8}}, {"require": {"f1": 0.7}, "over": "weighted"}]
)
@pytest.mark.parametrize("way", ["confidence", "ignored", "candidates", "one names it", "first class gone"])
def test_a_class_that_the_model_never_named_leaves_every_kind_of_plan_usable(limits, way):
    truth, decisions = model(7, 0.97)
    decisions[decisions == "f"] = "a"
    batch, judged, judge = {"decisions": decisions, **limits}, {}, fhat.gate
    if way == "confidence":
        batch |= {"scores": np.random.default_rng(0).uniform(0.5, 1, len(truth)), "score_of": "decision"}
    elif way == "ignored":
        truth, batch = np.where(np.arange(len(truth)) % 10, truth, "x"), batch | {"ignore_label": "x"}
    elif way in ("candidates", "one names it"):
        others = np.where(np.arange(len(truth)) % 10, decisions, "b" if way == "candidates" else "f")
        candidates = {"good": {"decisions": decisions}, "worse": {"decisions": others}}
        batch, judge = {"candidates": candidates, **limits}, fhat.choose
    else:
        batch["decisions"] = np.where(np.arange(len(truth)) < 3, "A first", decisions)
        judged = {"decisions": decisions, "plan_decisions": batch["decisions"]}
    plan = fhat.plan(**batch, budget=200, stopping="fixed")
    plan = fhat.plan(**batch, plan=plan, labels=labels_of(plan, truth), budget=400)
    assert "f" in labels_of(plan, truth)["value"]
    assert judge(**batch | judged, plan=plan, labels=labels_of(plan, truth)).verdict == "pass"


def test_labels_may_name_a_class_that_the_model_never_did():
    truth, decisions = model(7, 0.97)
    decisions[decisions == "f"] = "a"
    batch = {"decisions": decisions, "require": {"accuracy": 0.85}}
    plan = fhat.plan(**batch, budget=300)
    labels = labels_of(plan, truth)
    answer = fhat.gate(**batch, plan=plan, labels=labels)
    assert (answer.verdict, len(answer.categories)) == ("pass", 6)
    assert answer.checks[0].value == pytest.approx(np.mean(truth == decisions), abs=0.04)
    longer = fhat.plan(**batch, plan=plan, labels=labels, budget=400)
    assert labels_of(longer, truth, 300) == labels


def with_confidence(seed, size=4000):
    """Return true classes, and an LLM's answers. Each is right as often as it says, unless it is junk."""
    rng = np.random.default_rng(seed)
    truth, sure = rng.integers(6, size=size), rng.uniform(0.5, 1, size)
    decided = np.array(CLASSES, object)[np.where(rng.random(size) < sure, truth, (truth + 1) % 6)]
    decided[rng.random(size) < 0.01] = "sorry"
    sent = {"decisions": decided, "scores": sure, "score_of": "decision", "classes": CLASSES}
    return np.array(CLASSES)[truth], sent


@pytest.mark.parametrize("planned", [{"review": [0, 0.8]}, {"review": "search"}, {}], ids=str)
def test_beside_a_review_band_a_fixed_plan_gives_the_exact_bound_of_the_items_that_are_left(planned):
    truth, sent = with_confidence(0)
    sent["require"] = {"accuracy": 0.8}
    plan = fhat.plan(**sent, **planned, budget=500, stopping="fixed")
    labels = labels_of(plan, truth)
    is_right = (truth == sent["decisions"])[[at for at in labels["index"] if sent["scores"][at] >= 0.8]]
    (check,) = fhat.gate(**sent, review=[0, 0.8], plan=plan, labels=labels).checks
    assert len(plan.items) == 500
    assert check.low == pytest.approx(beta.ppf(0.05, is_right.sum(), (~is_right).sum() + 1), abs=0.004)


def test_the_top_k_beside_a_band_rest_on_a_plan_for_all_items():
    rng = np.random.default_rng(0)
    truth = rng.integers(6, size=3000)
    scores = softmax(rng.normal(size=(3000, 6)) + np.eye(6)[truth], axis=1)
    sent = {"scores": scores, "classes": CLASSES, "require": {"top_k_accuracy:3": 0.5}}
    plan = fhat.plan(**sent, budget=800, stopping="fixed")
    labels = labels_of(plan, np.array(CLASSES)[truth])
    (check,) = fhat.gate(**sent, review=[0, 0.35], plan=plan, labels=labels).checks
    is_hit = (np.argsort(-scores, axis=1)[:, :3] == truth[:, None]).any(axis=1)[scores.max(axis=1) >= 0.35]
    assert is_hit.mean() - 0.06 < check.low < is_hit.mean() < check.high


def test_the_plan_for_a_band_automates_about_as_much_as_a_random_sample_and_the_next_is_larger():
    truth, sent = with_confidence(1)
    sent |= {"require": {"accuracy": 0.85}, "review": "search"}
    assert fhat.choose(**sent).next_step.budget is None
    plan = fhat.plan(**sent)
    labels = labels_of(plan, truth)
    planned = fhat.choose(**sent, plan=plan, labels=labels).chosen
    random = fhat.choose(**sent, sampling="random", labels=labels).chosen
    assert planned.review_rate == pytest.approx(random.review_rate, abs=0.05)
    small = fhat.plan(**sent, budget=40)
    assert fhat.choose(**sent, plan=small, labels=labels_of(small, truth)).next_step.budget >= len(plan.items)


@pytest.mark.slow
@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
@pytest.mark.parametrize("planned", [{"review": [0, 0.8]}, {}], ids=str)
def test_a_band_that_just_misses_its_minimum_seldom_passes(planned, stopping):
    passes = 0
    for seed in range(150):
        truth, sent = with_confidence(seed, 1500)
        sent |= {"require": {"accuracy": 0.99 * 0.9 + 1e-6}, "confidence": 0.8}
        plan = fhat.plan(**sent, **planned, budget=600, stopping=stopping)
        looks = (150, 300, 600) if stopping == "anytime" else (600,)
        gates = (
            fhat.gate(**sent, review=[0, 0.8], plan=plan, labels=labels_of(plan, truth, n)) for n in looks
        )
        passes += any(gates)
    assert not beyond_chance(passes, 150, 0.2, 4)


def test_no_room_for_missed_positives_is_claimed_for_the_share_of_right_items():
    _, sent = with_confidence(0)
    (check,) = fhat.gate(**sent, require={"accuracy": 0.6}, trust="scores").checks
    assert (check.verdict, check.unseen_positives_to_overturn) == ("pass", None)


def test_a_model_s_own_confidence_is_not_taken_for_a_cluster():
    truth, sent = with_confidence(0)
    table = {"decision": sent["decisions"], "label": truth, "confidence": sent["scores"].round(2)}
    assert fhat.gate(pd.DataFrame(table), classes=CLASSES, sampling="random", require={"accuracy": 0.6})


@pytest.mark.parametrize("budget", [30, 400])
def test_a_band_is_searched_for_within_the_cap_on_reviews_however_few_the_labels(budget):
    truth, sent = with_confidence(0)
    sent |= {"require": {"accuracy": 0.8}, "at_most": {"review_rate": 0.7}}
    sent |= {"review": "search", "maximize": "accuracy"}
    assert fhat.choose(**sent).next_step.action == "new_plan"
    plan = fhat.plan(**sent, budget=budget)
    answer = fhat.choose(**sent, plan=plan, labels=labels_of(plan, truth))
    assert answer.candidates[0].review_rate <= 0.7
    assert bool(answer) == (budget > 100)
