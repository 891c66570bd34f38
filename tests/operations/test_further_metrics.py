"""Fully labelled, every metric is scikit-learn's. Limits on them are read the right way round."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.special import softmax
from sklearn import metrics as sk

from benchmarks.metrics import AREAS, POINTS, of_ranking
from tests.asking import ask, confusion, labelled, only, population, refusal, sampled

COSTS = {"false_positive": 2, "false_negative": 50}
SCORES, LABELS = population(1500)


def by_sklearn(scores, decided, labels):
    _, fp, fn, _ = sk.confusion_matrix(labels, decided).ravel()
    return of_ranking(scores, labels.astype(float)) | {
        "specificity": sk.recall_score(labels, decided, pos_label=0),
        "fpr": 1 - sk.recall_score(labels, decided, pos_label=0),
        "fnr": 1 - sk.recall_score(labels, decided),
        "npv": sk.precision_score(labels, decided, pos_label=0),
        "balanced_accuracy": sk.balanced_accuracy_score(labels, decided),
        "mcc": sk.matthews_corrcoef(labels, decided),
        "f2": sk.fbeta_score(labels, decided, beta=2),
        "f0.5": sk.fbeta_score(labels, decided, beta=0.5),
        "prevalence": labels.mean(),
        "missed": fn / len(labels),
        "cost": (2 * fp + 50 * fn) / len(labels),
    }


EVERY = {"metrics": list(by_sklearn(SCORES, SCORES >= 0.5, LABELS)), "error_costs": COSTS}


def further(estimate, end="value"):
    return {name: each[end] for name, each in estimate["metrics"].items()}


@pytest.mark.parametrize("digits", [9, 1, 0], ids=["distinct", "tied", "two scores"])
def test_a_labelled_batch_has_scikit_learns_values_and_no_doubt(digits):
    scores, old = SCORES.round(digits), population(1500, seed=1)[0] / 2 + SCORES / 2
    category = only(
        "estimate", scores=scores, labels=LABELS, baseline={"scores": old}, scope="batch", **EVERY
    )
    right, before = by_sklearn(scores, scores >= 0.5, LABELS), by_sklearn(old, old >= 0.5, LABELS)
    for end in ("value", "low", "high"):
        assert further(category["best"], end) == approx(right, abs=1e-9)
        assert further(category["difference"], end) == approx(
            {k: right[k] - before[k] for k in right}, abs=1e-9
        )


def test_a_long_column_has_them_too():
    scores, labels = population(150_000)
    scores = scores.round(4)
    best = only("estimate", scores=scores, labels=labels, sampling="random", metrics=AREAS)["best"]
    assert further(best) == approx(of_ranking(scores, labels.astype(float), AREAS), abs=1e-9)


def test_counts_are_repeated_rows():
    counts = np.random.default_rng(0).integers(1, 5, 300)
    rows = np.repeat(np.arange(300), counts)
    best = only("estimate", scores=SCORES[:300], labels=LABELS[:300], counts=counts, scope="batch", **EVERY)[
        "best"
    ]
    assert further(best) == approx(by_sklearn(SCORES[rows], SCORES[rows] >= 0.5, LABELS[rows]), abs=1e-9)


def test_scores_alone_give_the_values_that_they_imply():
    found = further(only("estimate", scores=SCORES, metrics=[*AREAS, *POINTS])["best"])
    assert found == approx(of_ranking(SCORES, SCORES), abs=1e-9)


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_the_three_averages_are_scikit_learns(task):
    rng = np.random.default_rng(0)
    scores = softmax(2 * rng.normal(size=(400, 3)) + [1, 0, -1], axis=1).round(2)
    truth, decided = rng.random(scores.shape) < scores, scores >= 0.5
    if task == "multiclass":
        truth = np.eye(3, dtype=bool)[(np.log(scores + 0.01) + rng.gumbel(size=scores.shape)).argmax(axis=1)]
        decided = np.eye(3, dtype=bool)[scores.argmax(axis=1)]
    labels = [np.flatnonzero(each).tolist() for each in truth]
    answer = ask(
        "estimate", classes=[0, 1, 2], task=task, scores=scores, labels=labels, scope="batch", **EVERY
    )
    each = [by_sklearn(*own) for own in zip(scores.T, decided.T, truth.T * 1, strict=True)]
    assert further(answer["overall"]) == approx(
        by_sklearn(scores.ravel(), decided.ravel(), truth.ravel() * 1)
    )
    for average, weights in (("macro", None), ("weighted", truth.sum(axis=0))):
        right = {name: np.average([own[name] for own in each], weights=weights) for name in each[0]}
        for end in ("value", "low", "high"):
            assert further(answer[average], end) == approx(right, abs=1e-9)
        assert right["roc_auc"] == approx(sk.roc_auc_score(truth, scores, average=average))
        assert answer[average]["f1"]["value"] == approx(
            sk.f1_score(truth, decided, average=average), abs=1e-9
        )
    per_item, *flattered = (
        own["parameters"] for own in answer["notices"] if own["code"] == "one_against_rest"
    )
    assert (per_item["count"], len(flattered)) == (3, task == "multiclass")


def test_asking_for_more_changes_nothing_else():
    several = {
        name: {"scores": SCORES**power, "labels": sampled(LABELS, 200)}
        for name, power in (("a", 1), ("b", 2))
    }
    plain, more = (
        ask("estimate", categories=several, sampling="random", **each) for each in ({}, {"metrics": ["mcc"]})
    )
    assert plain["macro"]["metrics"] == {}
    for average in ("overall", "macro", "weighted"):
        assert more[average]["f1"] == approx(plain[average]["f1"])


@pytest.mark.parametrize(("limit", "verdict"), [(0.02, "pass"), (0.01, "undecided"), (0.004, "fail")])
def test_a_maximum_is_held_against_the_upper_bound(limit, verdict):
    (check,) = only("gate", **confusion(90, 10, 10, 990), sampling="random", at_most={"fpr": limit})["checks"]
    assert (check["kind"], check["max"], check["verdict"]) == ("at_most", limit, verdict)
    assert check["high"] == approx(stats.beta.isf(0.05, 11, 990))


def test_the_bound_that_passes_has_the_whole_error_rate():
    limits = {"require": {"recall": 0.5}, "at_most": {"fpr": 0.5}}
    checks = only("gate", **confusion(90, 10, 10, 990), sampling="random", **limits)["checks"]
    assert [(each["low_confidence"], each["high_confidence"]) for each in checks] == [
        (0.95, 0.975),
        (0.975, 0.95),
    ]


def test_a_drop_is_a_rise_where_lower_is_better():
    batch = {
        "scores": SCORES,
        "labels": LABELS,
        "scope": "batch",
        "baseline": {"scores": SCORES, "threshold": 0.5},
    }
    verdicts = {
        threshold: only("gate", **batch, threshold=threshold, max_drop={"fpr": 0.01})["verdict"]
        for threshold in (0.2, 0.8)
    }
    assert verdicts == {0.2: "fail", 0.8: "pass"}


def test_a_weighted_average_is_gated():
    categories = {"common": confusion(90, 0, 10, 0), "rare": confusion(2, 0, 8, 90)}
    batch = {"categories": categories, "scope": "batch", "require": {"recall": 0.8}}
    assert [ask("gate", **batch, over=each)["verdict"] for each in ("weighted", "macro")] == ["pass", "fail"]


def test_a_categorys_own_maximum_replaces_the_requests():
    categories = {"a": confusion(9, 5, 1, 95), "b": confusion(9, 5, 1, 95) | {"at_most": {"fpr": 0.05}}}
    answer = ask("gate", categories=categories, scope="batch", at_most={"fpr": 0.04})
    assert [each["verdict"] for each in answer["categories"]] == ["fail", "pass"]


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
@pytest.mark.parametrize(
    "limits",
    [
        {"at_most": {"fpr": 0.17}},
        {"at_most": {"cost": 7}, "error_costs": COSTS},
        {"require": {"mcc": 0.45}},
        {"require": {"roc_auc": 0.85}},
        {"require": {"average_precision": 0.7}},
        {"require": {"recall_at_fpr:0.1": 0.45}},
    ],
    ids=str,
)
def test_a_plans_proposed_labels_bring_a_pass(limits, stopping):
    scores, labels = population(8000, seed=3)
    batch = {"scores": scores, "scope": "batch", **limits}
    plan = ask("plan", **batch, stopping=stopping, reference={"scores": SCORES, "labels": LABELS})
    drawn = plan["categories"][0]["indices"]
    assert len(drawn) <= 1500
    assert ask("gate", **batch, plan=plan["plan"], labels=labelled(labels, drawn))["verdict"] == "pass"


def test_a_plan_for_the_false_positive_rate_labels_mostly_flagged_items():
    plan = only("plan", scores=SCORES, at_most={"fpr": 0.15}, budget=100)
    assert (SCORES[plan["indices"]] >= 0.5).mean() > 0.7


def test_no_area_passes_on_a_reference_whose_scores_have_drifted():
    request = {
        "reference": {"scores": SCORES, "labels": LABELS},
        "trust": "reference",
        "require": {"roc_auc": 0.8},
    }
    scores, labels = population(6000, seed=5)
    rarer = scores[(labels == 0) | (np.arange(6000) % 6 == 0)]
    assert [ask("gate", scores=each, **request)["verdict"] for each in (scores, rarer)] == [
        "pass",
        "undecided",
    ]


@pytest.mark.parametrize(
    ("fields", "at", "said"),
    [
        ({"require": {"fpr": 0.1}}, "/require/fpr", "takes_maximum"),
        ({"at_most": {"mcc": 0.1}}, "/at_most/mcc", "takes_minimum"),
        ({"max_drop": {"prevalence": 0.1}}, "/max_drop/prevalence", "cannot_drop"),
        ({"require": {"auc": 0.9}}, "/require/auc", "metric_unknown"),
        ({"require": {"f0": {"5": 0.9}}}, "/require/f0", "key_unquoted"),
        ({"metrics": ["recall_at_fpr"]}, "/metrics/0", "metric_unknown"),
        ({"metrics": ["recall_at_fpr:2"]}, "/metrics/0", "metric_unknown"),
        ({"at_most": {"cost": 1}}, "/error_costs", "error_costs_needed"),
        ({"error_costs": dict.fromkeys(COSTS, 0)}, "/error_costs", "costs_all_zero"),
        ({"scores": None, "decisions": [1, 0], "metrics": ["roc_auc"]}, "/metrics/0", "needs_scores"),
        (
            {"baseline": {"decisions": [1, 0]}, "max_drop": {"roc_auc": 0}},
            "/baseline",
            "baseline_needs_scores",
        ),
        (
            {
                "classes": [0, 1, 2],
                "scores": [[1, 0, 0]],
                "over": "macro",
                "require": {"balanced_accuracy": 0.5},
            },
            "/require/balanced_accuracy",
            "average_misleads",
        ),
    ],
)
def test_refusals(fields, at, said):
    fault = refusal("gate", **{"scores": [0.9, 0.2]} | fields)
    assert (fault.pointer, said == fault.code) == (at, True), fault


def cost_at(threshold, scores, chances):
    return np.where(scores >= threshold, 2 * (1 - chances), 50 * chances).mean()


def test_the_advised_thresholds_are_the_best_of_all():
    advice = only("matrix", scores=SCORES, labels=LABELS, scope="batch", error_costs=COSTS, max_fpr=0.05)[
        "advice"
    ]
    least = min(cost_at(each, SCORES, LABELS) for each in SCORES)
    for point in (advice["least_cost"], advice["certified_cost"]):
        assert point["cost"] == approx(least) == cost_at(point["threshold"], SCORES, LABELS)
    for point in (advice["most_recall_at_fpr"], advice["certified_at_fpr"]):
        assert point["recall"] == approx(of_ranking(SCORES, LABELS * 1.0)["recall_at_fpr:0.05"])
        assert point["fpr"] == approx((SCORES[LABELS == 0] >= point["threshold"]).mean())
        assert point["fpr"] <= 0.05


def test_flagging_nothing_may_cost_least_and_scores_alone_certify_nothing():
    advice = only("matrix", scores=[0.3, 0.1], error_costs={"false_positive": 9, "false_negative": 1})[
        "advice"
    ]
    assert advice["least_cost"]["threshold"] > 0.3
    assert (advice["least_cost"]["cost"], advice["certified_cost"]) == (approx(0.2), None)


def test_a_difference_is_bounded_from_every_way_to_label_the_skipped_even_where_two_tie():
    baseline = {"decisions": [0, 0, 0, 1, 1, 0, 0, 1], "same_order": True}
    batch = {"decisions": [0] * 5 + [1] * 3, "labels": [1] + ["skip"] * 7, "baseline": baseline}
    assert ask("gate", **batch, sampling="random", max_drop={"npv": 0.8})["verdict"] == "undecided"
