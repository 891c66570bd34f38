"""A fully labelled set whose items count unequally."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn import metrics as sk

from tests.asking import ask, assert_alike, codes, only, population, refusal, sampled

SCORES, LABELS = population(1500)
SCORES = SCORES.round(2)
WEIGHTS = np.random.default_rng(0).lognormal(size=1500)
WHOLE = {"scores": SCORES, "labels": LABELS, "sampling": "random"}
OF_DECISIONS = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "accuracy": sk.accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "balanced_accuracy": sk.balanced_accuracy_score,
}
OF_SCORES = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}


def scikit_learns(rows, weights):
    found = {
        name: each(LABELS[rows], SCORES[rows] >= 0.5, sample_weight=weights[rows])
        for name, each in OF_DECISIONS.items()
    }
    return found | {
        name: each(LABELS[rows], SCORES[rows], sample_weight=weights[rows])
        for name, each in OF_SCORES.items()
    }


@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize(
    "weights", [WEIGHTS, WEIGHTS.round(), WEIGHTS * 1e12], ids=["any", "with zeros", "huge"]
)
def test_values_are_scikit_learns_in_the_whole_and_in_slices(weights, scope):
    odd = np.arange(1500) % 2
    request = {
        "weights": weights,
        "scope": scope,
        "metrics": [*OF_DECISIONS, *OF_SCORES],
        "slices": {"odd": odd},
    }
    found = only("estimate", **WHOLE, **request)
    for best, rows in ((found["best"], odd >= 0), (found["slices"][1]["best"], odd == 1)):
        values = {name: each["value"] for name, each in best["metrics"].items()}
        assert values == approx(scikit_learns(rows, weights), abs=1e-9)
        assert all(
            (each["high"] - each["low"] < 1e-9) == (scope == "batch") for each in best["metrics"].values()
        )
    assert (found["items"], found["slices"][1]["items"]) == ((weights > 0).sum(), (weights * odd > 0).sum())
    assert ("weights_exact" in codes(found)) == (scope == "batch")
    assert ("items_ignored" in codes(found)) == (weights.min() == 0)


def test_averages_of_classes_are_scikit_learns():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=1500)
    decisions = np.where(rng.random(1500) < 0.7, labels, rng.integers(4, size=1500))
    answer = ask("estimate", decisions=decisions, labels=labels, weights=WEIGHTS, sampling="random")
    for field, average in (("overall", "micro"), ("macro", "macro"), ("weighted", "weighted")):
        right = sk.f1_score(labels, decisions, average=average, sample_weight=WEIGHTS)
        assert answer[field]["f1"]["value"] == approx(right, abs=1e-9)


@pytest.mark.parametrize("route", ["estimate", "matrix", "calibrate"])
def test_equal_weights_change_nothing(route):
    assert ask(route, **WHOLE, weights=np.full(1500, 7.5)) == ask(route, **WHOLE)


def test_only_the_weights_ratios_matter():
    assert_alike(ask("estimate", **WHOLE, weights=WEIGHTS), ask("estimate", **WHOLE, weights=WEIGHTS * 1000))


def test_a_weight_is_no_count():
    sizes = np.where(SCORES >= 0.5, 1, 50)
    weighted, counted = (only("estimate", **WHOLE, **{field: sizes}) for field in ("weights", "counts"))
    assert weighted["best"]["recall"]["value"] == approx(counted["best"]["recall"]["value"])
    assert weighted["best"]["recall"]["low"] < 0.95 * counted["best"]["recall"]["low"]
    assert weighted["effective_items"] == approx(sizes.sum() ** 2 / (sizes**2).sum(), abs=0.1)


def test_rows_with_counts_are_their_items():
    few = {"scores": [0.9, 0.9, 0.1, 0.1], "labels": [1, 0, 1, 0], "weights": [1, 1, 20, 20]}
    counts = [90, 10, 3, 200]
    items = {name: np.repeat(each, counts) for name, each in few.items()}
    found = only("estimate", **few, counts=counts, sampling="random")
    assert_alike(found["best"], only("estimate", **items, sampling="random")["best"])


def test_a_heavy_item_may_be_where_none_was_seen():
    """A review log's unflagged rows are heavy, and another model may flag one of them next."""
    request = {**WHOLE, "slices": {"flagged": SCORES >= 0.5}}
    found, plain = (
        only("estimate", **request, weights=np.where(SCORES >= 0.5, 1, 50)),
        only("estimate", **request),
    )
    assert found["best"]["precision"]["low"] < plain["best"]["precision"]["low"] - 0.1
    assert found["slices"][1]["best"]["accuracy"]["low"] < plain["slices"][1]["best"]["accuracy"]["low"] - 0.1


def test_a_reference_takes_weights():
    kept = np.flatnonzero((LABELS == 1) | (np.arange(1500) % 5 == 0))
    reference = {"scores": SCORES[kept], "labels": LABELS[kept], "weights": np.where(LABELS[kept], 1, 5)}
    found, true = (
        only("estimate", scores=SCORES, reference=reference),
        sk.precision_score(LABELS, SCORES >= 0.5),
    )
    precision = found["best"]["precision"]
    assert precision["low"] < true < precision["high"]
    assert precision["value"] == approx(true, abs=0.04)
    assert "scores_drifted" not in codes(found)


def test_weights_do_not_say_that_the_set_is_random():
    answer = ask("gate", scores=SCORES, labels=LABELS, weights=WEIGHTS, require={"f1": 0.1})
    assert (answer["verdict"], answer["next_step"]["action"]) == ("undecided", "sampling")


def test_a_few_heavy_items_get_a_notice():
    assert "few_units" in codes(only("estimate", **WHOLE, weights=WEIGHTS**4))
    assert "few_units" not in codes(only("estimate", **WHOLE, weights=WEIGHTS))


@pytest.mark.parametrize(
    ("route", "more", "at", "said"),
    [
        ("estimate", {"labels": sampled(LABELS, 100)}, "/weights", "weights_need_labels"),
        ("estimate", {"sampling": "selected"}, "/weights", "weights_and_sampling"),
        ("estimate", {"sampling": "by_class"}, "/weights", "weights_and_sampling"),
        ("estimate", {"weights": -WEIGHTS}, "/weights/0", "weight_negative"),
        ("estimate", {"weights": 0 * WEIGHTS}, "/weights", "weights_all_zero"),
        ("plan", {}, "/weights", "plan_and_weights"),
    ],
)
def test_refusals(route, more, at, said):
    fault = refusal(route, **WHOLE | {"weights": WEIGHTS} | more)
    assert (fault.pointer, said == fault.code) == (at, True)


def test_rows_of_weight_zero_are_as_if_they_had_not_been_sent_beside_a_weak_baseline():
    scores, labels = population()
    old = (scores + np.random.default_rng(1).normal(0, 0.45, len(scores))).clip(0, 1)
    weights = np.arange(len(scores)) % 3

    def checks(rows):
        batch = {"scores": scores[rows], "labels": labels[rows], "weights": weights[rows]}
        answer = ask(
            "gate", baseline={"scores": old[rows]}, max_drop={"f1": 0.01}, sampling="random", **batch
        )
        return answer["categories"][0]["checks"]

    assert checks(weights >= 0) == checks(weights > 0)
