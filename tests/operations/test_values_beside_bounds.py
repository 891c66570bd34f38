"""The values that stand beside valid bounds are near the truth too, and advice can be followed to its end."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import f1_score, precision_score, recall_score

import fhat

CLASSES = list("abcdefgh")


def fraud(size=20_000, separations=(3.6, 4.4, 4.0)):
    """Return labels of which 2% are positive, and the calibrated scores of several models."""
    rng = np.random.default_rng(1)
    labels = (rng.random(size) < 0.02) * 1
    odds = (gap * (rng.normal(size=size) + gap * labels) - gap**2 / 2 + logit(0.02) for gap in separations)
    return labels, dict(zip("abc", map(expit, odds), strict=False))


def router(rng, labels, errors):
    wrong = (labels + rng.integers(1, 8, len(labels))) % 8
    return np.array(CLASSES)[np.where(rng.random(len(labels)) < errors, wrong, labels)]


def of_plan(plan, labels):
    index = sorted({at for category in plan.categories for at in category.indices})
    return {"plan": plan, "labels": {"index": index, "value": labels[index].tolist()}}


def test_the_change_from_a_baseline_does_not_side_with_the_model():
    rng = np.random.default_rng(0)
    truth = rng.integers(8, size=3000)
    labels, new, old = np.array(CLASSES, object)[truth], router(rng, truth, 0.1), router(rng, truth, 0.05)
    sent = {"decisions": new, "baseline": {"decisions": old}, "classes": CLASSES, "sampling": "random"}
    drawn = (np.where(rng.random(3000) < 0.05, labels, None) for _ in range(10))
    values = [fhat.gate(**sent, labels=own, max_drop={"accuracy": 0.5}).checks[0].value for own in drawn]
    assert np.mean(values) == pytest.approx((new == labels).mean() - (old == labels).mean(), abs=0.02)


@pytest.mark.parametrize("separations", [(4.4,), (3.6, 4.4, 4.0)])
@pytest.mark.parametrize(
    ("least", "objective", "metric"), [(0.9, "recall", recall_score), (0.7, "f1", f1_score)]
)
def test_a_choice_on_a_plan_for_precision_values_the_unflagged_items_by_their_scores(
    separations, least, objective, metric
):
    labels, scores = fraud(separations=separations)
    asked = {"candidates": {name: {"scores": own} for name, own in scores.items()}, "maximize": objective}
    asked["require"] = {"precision": least}
    chosen = fhat.choose(**asked, **of_plan(fhat.plan(**asked, budget=400), labels)).chosen
    flagged = scores[chosen.name] >= chosen.threshold
    assert (chosen.value, chosen.value_basis) == (pytest.approx(metric(labels, flagged), abs=0.04), "scores")
    assert chosen.checks[0].value == pytest.approx(precision_score(labels, flagged), abs=0.04)
    assert metric(labels, flagged) > 0.85


def test_a_queue_that_has_reached_every_flagged_item_is_not_to_go_on_for_precision():
    labels, scores = fraud(separations=(4.4,))
    sent = {"scores": scores["a"], "clusters": np.arange(20_000) // 3}
    plan = fhat.plan(**sent, require={"precision": 0.85}, budget=1000)
    value = precision_score(labels, scores["a"] >= 0.5)
    answer = fhat.gate(**sent, **of_plan(plan, labels), require={"precision": round(value - 0.03, 2)})
    assert answer.next_step.action in ("more_items", "better_model")


@pytest.mark.parametrize("least", [0.915, 0.925])
def test_a_multiclass_model_with_a_lead_is_advised_a_plan_that_passes(least):
    rng = np.random.default_rng(1)
    truth = rng.integers(8, size=3000)
    labels = np.array(CLASSES, object)[truth]
    sent = {"decisions": router(rng, truth, 0.06), "classes": CLASSES, "require": {"accuracy": least}}
    step = fhat.gate(
        **sent, labels=np.where(np.arange(3000) < 250, labels, None), sampling="random"
    ).next_step
    assert (step.action, step.stopping) == ("new_plan", "anytime")
    plan = fhat.plan(**sent, budget=step.budget, confidence=step.confidence)
    assert fhat.gate(**sent, **of_plan(plan, labels)).verdict == "pass"


def test_a_plan_for_precision_does_not_take_the_baselines_other_flags_for_positives():
    labels, scores = fraud(separations=(4.4,))
    baseline = np.random.default_rng(2).random(len(labels)) < np.where(labels, 0.6, 0.05)
    plan = fhat.plan(scores["a"], require={"precision": 0.85}, budget=200, stopping="fixed")
    sent = {"baseline": {"decisions": baseline}, **of_plan(plan, labels)}
    (check,) = fhat.gate(scores["a"], **sent, max_drop={"recall": 0.01}).categories[0].checks
    change = recall_score(labels, scores["a"] >= 0.5) - recall_score(labels, baseline)
    assert check.value == pytest.approx(change, abs=0.15)


def test_a_plan_for_a_baseline_keeps_the_models_own_values_near_and_says_what_is_guessed():
    rng = np.random.default_rng(0)
    truth = rng.integers(8, size=3000)
    labels, new, old = np.array(CLASSES, object)[truth], router(rng, truth, 0.05), router(rng, truth, 0.08)
    sent = {
        "decisions": new,
        "baseline": {"decisions": old},
        "classes": CLASSES,
        "max_drop": {"accuracy": 0.01},
    }
    estimate = fhat.gate(**sent, **of_plan(fhat.plan(**sent, budget=50), labels)).estimate
    assert estimate.accuracy.value == pytest.approx(0.95, abs=0.05)
    assert "values_guessed" in {notice.code for notice in estimate.categories[0].notices}


def test_a_choice_among_multiclass_models_passes_on_its_own_plan():
    rng = np.random.default_rng(0)
    truth = rng.integers(8, size=4000)
    labels, good = np.array(CLASSES, object)[truth], router(rng, truth, 0.05)
    candidates = {"good": {"decisions": good}, "worse": {"decisions": router(rng, truth, 0.08)}}
    asked = {
        "candidates": candidates,
        "classes": CLASSES,
        "require": {"accuracy": 0.9},
        "maximize": "accuracy",
    }
    chosen = fhat.choose(**asked, **of_plan(fhat.plan(**asked, budget=100), labels)).chosen
    assert (chosen.name, chosen.value_basis) == ("good", "labels")
    assert chosen.checks[0].value == pytest.approx((good == labels).mean(), abs=0.008)


def test_a_choice_says_when_only_a_far_worse_setting_could_be_shown_to_pass():
    labels, scores = fraud(separations=(4.0,))
    asked = {"scores": scores["a"], "require": {"recall": 0.8}, "maximize": "precision"}
    few = fhat.choose(**asked, **of_plan(fhat.plan(**asked, budget=1500), labels))
    every = fhat.choose(**asked, labels=labels, sampling="random")
    assert few.chosen.value < every.chosen.value - 0.1
    assert ["choice_cautious" in {notice.code for notice in own.notices} for own in (few, every)] == [
        True,
        False,
    ]


def test_skips_in_a_queue_that_has_reached_every_flagged_item_are_to_be_answered():
    labels, scores = fraud(separations=(4.4,))
    asked = {"scores": scores["a"], "require": {"precision": 0.88}, "scope": "batch"}
    answers = np.where(np.arange(len(labels)) % 6 == 0, "skip", labels.astype(object))
    assert (
        fhat.gate(**asked, **of_plan(fhat.plan(**asked, budget=1000), answers)).next_step.action
        == "missing_labels"
    )


def test_a_class_with_few_labelled_positives_does_not_turn_a_good_model_away():
    def action(seed):
        rng = np.random.default_rng(seed)
        truth = rng.integers(8, size=4000)
        labels = np.where(np.arange(4000) < 200, np.array(CLASSES, object)[truth], None)
        sent = {"decisions": router(rng, truth, 0.05), "classes": CLASSES, "labels": labels}
        return fhat.gate(**sent, require={"recall": 0.82}, sampling="random").next_step.action

    assert list(map(action, range(6))).count("new_plan") >= 5


def test_a_choice_ships_no_threshold_that_flags_nearly_everything_while_a_good_one_is_within_reach():
    labels, scores = fraud(separations=(4.0,))
    asked = {"scores": scores["a"], "require": {"recall": 0.8}}
    for budget in 100, 200, 400:
        answer = fhat.choose(**asked, **of_plan(fhat.plan(**asked, maximize="f1", budget=budget), labels))
        assert (scores["a"] >= answer.candidates[0].threshold).mean() < 0.3
        assert answer.chosen or answer.next_step.action == "new_plan"
    assert "choice_cautious" in {notice.code for notice in answer.notices}


def test_with_every_label_of_a_batch_a_poor_threshold_is_shipped_if_no_other_meets_the_limit():
    labels = np.arange(2000) < 40
    scores = np.where(labels, 0.9, np.linspace(0, 0.5, 2000))
    scores[0] = 0.01
    answer = fhat.choose(scores, labels=labels, scope="batch", require={"recall": 0.98})
    assert answer.chosen.threshold <= 0.01


def test_a_chosen_threshold_comes_with_the_precision_that_it_costs():
    labels, scores = fraud(separations=(4.0,))
    answer = fhat.choose(scores["a"], labels=labels, sampling="random", require={"recall": 0.9})
    (effect,) = answer.side_effects
    assert (effect.metric, effect.basis) == ("precision", "labels")
    assert effect.value == pytest.approx(labels[scores["a"] >= answer.chosen.threshold].mean())


def test_flagging_everything_is_no_way_to_close_a_gap():
    labels, scores = fraud(3000, separations=(2.5,))
    sent = {"labels": labels, "sampling": "random", "slices": {"half": np.arange(3000) % 2}}
    answer = fhat.choose(scores["a"], **sent, require={"recall": 0.88}, max_gap={"recall": 0.3})
    assert (scores["a"] >= answer.candidates[0].threshold).mean() < 0.5


def test_a_category_s_own_limit_is_no_side_effect_of_a_choice():
    labels, scores = fraud(separations=(4.0,))
    own = {"scores": scores["a"], "labels": labels, "require": {"recall": 0.8}}
    answer = fhat.choose(categories={"fraud": own}, sampling="random")
    assert [effect.metric for effect in answer.side_effects] == ["precision"]
