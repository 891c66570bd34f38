"""The plan for an average, and a gate's advice on it, beside slices and the categories' own limits."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import precision_score

import fhat
from tests.error_rates.test_averages_of_queues import NAMES, gate, request, world


def with_own(batch, names, **limits):
    categories = {name: own | (limits if name in names else {}) for name, own in batch["categories"].items()}
    return batch | {"categories": categories}


@pytest.fixture(scope="module")
def tags():
    return world(np.random.default_rng(0), 3000, 3.5)


@pytest.mark.parametrize(
    "of_model",
    [{"require": {"top_k_accuracy:2": 0.9}}, {"at_most": {"invalid_rate": 0.05}, "over": "macro"}],
)
def test_a_limit_on_the_model_beside_one_class_s_own_is_planned_and_passes(of_model):
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=2000)
    scores = softmax(3 * (rng.normal(size=(2000, 4)) + 3 * np.eye(4)[truth]), axis=1)
    names = np.array(NAMES)
    batch = {"scores": scores, "classes": NAMES, "categories": {"a": {"require": {"f1": 0.8}}}}
    batch |= of_model
    undecided = fhat.gate(**batch)
    step = undecided.next_step
    assert step.action == "new_plan"
    of_others = "new_plan" if "require" in of_model else None
    assert [category.needs for category in undecided.categories] == ["new_plan", *[of_others] * 3]
    plan = fhat.plan(**batch, budget=400)
    assert plan.plan.stopping == step.stopping
    index = [item.id for item in plan.items]
    labels = {"index": index, "value": names[truth[index]].tolist()}
    assert fhat.gate(**batch, plan=plan, labels=labels).verdict == "pass"


def test_queues_go_on_where_only_the_average_is_open(tags):
    truth, scores = tags
    batch = with_own(request(scores, require={"f1": 0.84}), NAMES, require={"precision": 0.5})
    plan = fhat.plan(**batch, over="macro", budget=150)
    first = gate(batch, plan, truth, [150] * 4, "macro")
    assert {category.verdict for category in first.categories} == {"pass"}
    step = first.next_step
    assert (step.action, step.confidence) == ("more_labels", 0.95)
    plan = fhat.plan(**batch, over="macro", plan=plan, budget=step.budget)
    assert gate(batch, plan, truth, [step.budget] * 4, "macro").verdict == "pass"


@pytest.mark.parametrize("ahead", [1500, 3000])
def test_the_shortest_queue_is_topped_up(tags, ahead):
    truth, scores = tags
    batch = request(scores, require={"f1": 0.8})
    plan = fhat.plan(**batch, over="macro", budget=3000)
    answer = gate(batch, plan, truth, [ahead, ahead, ahead, 50], "macro")
    step = answer.next_step
    assert (step.action, step.budget <= 1500) == ("more_labels", True)
    assert [category.labels_needed for category in answer.categories[:3]] == [0, 0, 0]
    assert gate(batch, plan, truth, [ahead, ahead, ahead, step.budget], "macro").verdict == "pass"


def test_easy_limits_of_the_categories_do_not_hide_the_average_s_cost(tags):
    truth, scores = tags
    alone = request(scores, require={"recall": 0.8})
    both = with_own(alone, NAMES, require={"precision": 0.5})
    plans = [fhat.plan(**batch, over="macro", budget=100) for batch in (alone, both)]
    chances = [plan.categories[0].forecast.chance_of_verdict for plan in plans]
    assert chances[1] <= chances[0] + 0.1
    plan = fhat.plan(**both, over="macro")
    assert gate(both, plan, truth, [plan.categories[0].budget] * 4, "macro").verdict == "pass"


def test_a_plan_for_an_average_pays_for_a_gap(tags):
    _, scores = tags
    batch = request(scores, require={"f1": 0.6}, slices={"side": ["left", "right"] * 1500}, over="macro")
    plain, with_gap = (fhat.plan(**batch, **more, budget=300) for more in ({}, {"max_gap": {"f1": 0.1}}))
    assert (
        with_gap.categories[0].forecast.chance_of_verdict < plain.categories[0].forecast.chance_of_verdict / 2
    )


def test_a_plan_for_an_average_names_a_slice_that_is_too_small(tags):
    _, scores = tags
    batch = request(scores, require={"f1": 0.75}, slices={"side": ["left"] * 2960 + ["right"] * 40})
    (category, *_) = fhat.plan(**batch, over="macro", stopping="fixed").categories
    assert {slice.value: slice.too_small for slice in category.forecast.slices} == {
        "left": False,
        "right": True,
    }
    assert "slices_too_small" in {notice.code for notice in category.notices}
    assert category.budget < 1500


@pytest.mark.parametrize("stopping", ["anytime", "fixed"])
def test_an_uneven_plan_is_extended_to_the_named_budget_and_no_further(tags, stopping, monkeypatch):
    _, scores = tags
    batch = request(scores, require={"f1": 0.8})
    first = fhat.plan(**batch, stopping=stopping)
    earlier = [category.budget for category in first.categories]
    asked = min(earlier) + 10
    wanted = [max(asked, budget) for budget in earlier]
    assert len(set(wanted)) > 1
    monkeypatch.setenv("FHAT_MAX_BUDGET", str(sum(wanted)))
    longer = fhat.plan(**batch, over="macro", plan=first, budget=asked)
    assert [category.budget for category in longer.categories] == wanted
    assert len({category.forecast.chance_of_verdict for category in longer.categories}) == 1


def classes(seed, skill=3):
    """Return each item's class, and scores whose top two hold it for 99.5% of the items by default."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=3000)
    logits = rng.normal(size=(3000, 3)) + skill * np.eye(3)[truth]
    return np.array(NAMES)[truth], softmax(skill * logits, axis=1)


def labelled(batch, plan, truth, **options):
    index = [item.id for item in plan.items]
    return fhat.gate(**batch, **options, plan=plan, labels={"index": index, "value": truth[index].tolist()})


BESIDE_TOP_K = [
    {"categories": {"a": {"require": {"precision": 0.7}}}},
    {"at_most": {"fpr": 0.2}, "over": "macro"},
    {"at_most": {"fpr": 0.2}, "review": [0, 0.6], "scope": "batch"},
    {"at_most": {"fpr": 0.2}, "review": [0, 0.6]},
]


@pytest.mark.slow
@pytest.mark.parametrize("beside", BESIDE_TOP_K)
@pytest.mark.parametrize("first", [None, 12])
def test_the_advised_plan_serves_the_top_k_beside_other_limits(beside, first):
    verdicts = []
    for seed in range(3):
        truth, scores = classes(seed)
        batch = {"scores": scores, "classes": NAMES[:3], "require": {"top_k_accuracy:2": 0.92}} | beside
        answer = labelled(batch, fhat.plan(**batch, budget=first), truth) if first else fhat.gate(**batch)
        step = answer.next_step
        assert step.action == "new_plan"
        assert step.budget <= 1200
        plan = fhat.plan(**batch, budget=step.budget, stopping=step.stopping, confidence=step.confidence)
        verdicts.append(labelled(batch, plan, truth, confidence=step.confidence).verdict)
    assert verdicts == ["pass"] * 3


@pytest.mark.parametrize("seed", range(3))
def test_beside_only_a_band_the_advised_queue_passes_the_top_k_within_200_labels(seed):
    truth, scores = classes(seed)
    batch = {
        "scores": scores,
        "classes": NAMES[:3],
        "require": {"top_k_accuracy:2": 0.92},
        "review": [0, 0.6],
    }
    step = fhat.gate(**batch).next_step
    plan = fhat.plan(**batch, budget=step.budget, stopping=step.stopping)
    index = [item.id for item in plan.items[:200]]
    assert fhat.gate(**batch, plan=plan, labels={"index": index, "value": truth[index].tolist()})


def test_a_plan_counts_the_top_k_in_its_budget_and_its_chance():
    truth, scores = classes(0)
    batch = {"scores": scores, "classes": NAMES[:3], "require": {"top_k_accuracy:2": 0.95}} | BESIDE_TOP_K[0]
    assert fhat.plan(**batch, budget=40).categories[0].forecast.chance_of_verdict < 0.1
    assert labelled(batch, fhat.plan(**batch), truth).verdict == "pass"


def test_a_plan_forecasts_a_gap_in_the_top_k_around_their_own_value():
    truth, scores = classes(0, skill=1.5)
    slices = {"side": ["left", "right"] * 1500}
    batch = {"scores": scores, "classes": NAMES[:3], "slices": slices, "max_gap": {"top_k_accuracy:2": 0.15}}
    batch |= {"at_most": {"fpr": 0.4}, "over": "macro"}
    assert labelled(batch, fhat.plan(**batch), truth).verdict == "pass"


def never_flagging(scores, **limits):
    """Return a request in which the last of the four categories flags nothing."""
    return with_own(request(scores, **limits), NAMES[3:], threshold=1.0)


@pytest.mark.parametrize("require", [{"precision": 0.8}, {"mcc": 0.7}])
@pytest.mark.parametrize("labels", [0, 100, 3000])
def test_a_category_that_flags_nothing_is_what_holds_a_macro_average_back(tags, require, labels):
    truth, scores = tags
    batch = never_flagging(scores, require=require)
    if labels:
        answer = gate(batch, fhat.plan(**batch, over="macro", budget=labels), truth, [labels] * 4, "macro")
    else:
        answer = fhat.gate(**batch, over="macro")
    assert (answer.next_step.action, answer.next_step.chance_of_pass) == ("flagged_items", 0)
    assert [(blocker.needs, blocker.categories) for blocker in answer.blockers] == [("flagged_items", ("d",))]


def test_a_weighted_average_is_held_back_by_the_positives_of_a_category_that_flags_nothing(tags):
    truth, scores = tags
    batch = never_flagging(scores, require={"precision": 0.9})
    plan = fhat.plan(**batch, over="weighted", budget=500, stopping="fixed")
    assert gate(batch, plan, truth, [500] * 4, "weighted").next_step.action == "flagged_items"


@pytest.mark.parametrize(("over", "minimum"), [("macro", 0.66), ("weighted", 0.78)])
def test_the_forecast_allows_for_a_category_that_flags_nothing(tags, over, minimum):
    truth, scores = tags
    batch = never_flagging(scores, require={"precision": minimum})
    plan = fhat.plan(**batch, over=over, budget=30, stopping="fixed")
    step = gate(batch, plan, truth, [30] * 4, over).next_step
    assert (step.action, step.chance_of_pass > 0.7) == ("new_plan", True)
    plan = fhat.plan(**batch, over=over, budget=step.budget, stopping="fixed", confidence=step.confidence)
    assert gate(batch, plan, truth, [step.budget] * 4, over).checks[0].low > minimum - 0.01


def test_the_forecast_for_an_average_allows_for_a_wrong_cluster_of_the_largest_size():
    rng, over = np.random.default_rng(0), "micro"
    truth, scores = world(rng, 1000, 4)
    batch = request(scores, require={"recall": 0.85}, clusters=rng.integers(333, size=1000))
    step = gate(batch, fhat.plan(**batch, over=over, budget=130), truth, [130] * 4, over).next_step
    everything = fhat.plan(**batch, over=over, budget=1000, stopping="fixed")
    assert gate(batch, everything, truth, [1000] * 4, over).verdict == "undecided"
    assert step.chance_of_pass < 0.2


def test_a_category_that_flags_everything_holds_a_macro_mcc_back(tags):
    batch = with_own(request(tags[1], require={"mcc": 0.7}), NAMES[3:], threshold=0.0)
    answer = fhat.gate(**batch, over="macro")
    assert [(blocker.needs, blocker.categories) for blocker in answer.blockers] == [("flagged_items", ("d",))]


@pytest.mark.slow
def test_a_plan_for_weighted_precision_counts_the_positives_and_its_advice_works():
    passed = []
    for seed in range(6):
        truth, scores = world(np.random.default_rng(seed), 12_000, np.array([3.5, 3.5, 2, 1.5]))
        true = precision_score(truth, scores >= 0.5, average="weighted")
        batch = request(scores, require={"precision": true - 0.07})
        first = fhat.plan(**batch, over="weighted", budget=40, stopping="fixed", seed=seed)
        step = gate(batch, first, truth, [40] * 4, "weighted").next_step
        advised = {"budget": step.budget, "stopping": step.stopping, "confidence": step.confidence}
        plan = fhat.plan(**batch, over="weighted", seed=seed, **advised)
        passed.append(step.budget <= 1000 and bool(gate(batch, plan, truth, [step.budget] * 4, "weighted")))
    assert sum(passed) >= 4


def test_a_category_without_positives_is_what_holds_a_macro_average_back(tags):
    truth, scores = tags
    batch = request(scores, require={"mcc": 0.5})
    plan = fhat.plan(**batch, over="macro", budget=300, stopping="fixed")
    answer = gate(batch, plan, truth * [1, 1, 1, 0], [300] * 4, "macro")
    assert [(blocker.needs, blocker.categories) for blocker in answer.blockers] == [("more_items", ("d",))]
    assert answer.next_step.chance_of_pass == 0


def test_a_plan_visits_a_slice_that_has_no_bearing_on_an_average(tags):
    truth, scores = tags
    scores = scores.copy()
    scores[::2, 3] = 0.9  # All of that side is flagged, and so says nothing of the unflagged.
    batch = request(scores, require={"npv": 0.6}, slices={"side": ["left", "right"] * 1500})
    plan = fhat.plan(**batch, over="micro", budget=100, stopping="fixed")
    assert gate(batch, plan, truth, [100] * 4, "micro").verdict == "pass"


def test_a_category_that_flags_nothing_does_not_cheapen_a_fail_of_a_micro_average(tags):
    truth, scores = tags
    batch = never_flagging(scores, require={"mcc": 0.9})
    step = fhat.gate(**batch, over="micro").next_step
    plan = fhat.plan(**batch, over="micro", budget=step.budget, stopping=step.stopping)
    assert gate(batch, plan, truth, [step.budget] * 4, "micro").verdict == "fail"


def test_a_budget_that_gave_no_verdict_is_not_advised_again(tags):
    truth, scores = tags
    batch = request(scores, require={"mcc": 0.38})
    plan = fhat.plan(**batch, over="macro", budget=96, stopping="fixed")
    step = gate(batch, plan, truth * [1, 1, 1, 0], [96] * 4, "macro").next_step
    assert step.budget >= 144


def test_a_rare_category_is_not_given_up_after_one_flagged_item(tags):
    truth, scores = tags
    truth, scores = truth.copy(), scores * [1, 1, 1, 0.4]
    truth[:, 3] &= np.arange(3000) % 10 == 0
    scores[np.flatnonzero(~truth[:, 3])[0], 3] = 0.9
    batch = request(scores, require={"roc_auc": 0.8}, scope="batch")
    plan = fhat.plan(**batch, over="macro", budget=100, stopping="fixed")
    truth[list(plan.categories[3].indices), 3] = False
    assert gate(batch, plan, truth, [100] * 4, "macro").next_step.action == "new_plan"
