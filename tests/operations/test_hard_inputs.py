"""Small inputs that break other tools, and the right answer on each route that they touch."""

import itertools
import json
import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from fhat.wire.errors import InputError
from tests.asking import (
    EXTRAS,
    ROUTES,
    ask,
    ask_any,
    ask_bytes,
    assert_alike,
    codes,
    confusion,
    only,
    population,
    refusal,
)

EDGES = [at / 10 for at in range(1, 10)]


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize(
    ("scores", "labels", "figure", "right"),
    [
        ([0.92, 1.0], [1, 0], "ece", 0.46),
        ([0.2, 0.8], [1, 1], "ece", 0.5),
        ([0.9, 0.7], [1, 1], "brier", 0.05),
        ([0, 0.5], [1, 0], "log_loss", -(math.log(1e-15) + math.log(0.5)) / 2),
        ([1, 0.5], [0, 1], "log_loss", -(math.log(1e-15) + math.log(0.5)) / 2),
    ],
)
def test_diagnostics(scores, labels, figure, right, float32):
    batch = {"scores": scores, "labels": labels, "float32": float32}
    assert only("estimate", **batch)["calibration"][figure] == approx(right)
    assert only("calibrate", **batch)["before"][figure] == approx(right)


@pytest.mark.parametrize("float32", [False, True])
def test_a_score_on_an_edge_starts_its_bin_and_the_last_bin_holds_1(float32):
    found = only("estimate", scores=[0, *EDGES, 1], labels=[0] * 11, float32=float32)["calibration"]
    assert found["histogram"] == [1] * 9 + [2]
    assert [each["labeled"] for each in found["reliability"]] == [1] * 9 + [2]


@pytest.mark.parametrize(
    ("batch", "precision", "recall", "f1"),
    [
        ({"scale": "logit", "scores": [0.2, 0.4], "labels": [1, 1]}, 1, 1, 1),
        ({"scale": "logit", "scores": [0.2, 0.4, -3], "labels": [1, 1, 0]}, 1, 1, 1),
        ({"scale": "margin", "scores": [0.2, 0.4, 0], "labels": [1, 1, 1]}, 1, 1, 1),
        ({"scores": [0.1] * 4, "labels": [1, 0, 0, 0]}, None, 0, 0),
        ({"scores": [0.1, 0.2], "labels": [0, 0]}, None, None, None),
        ({"scores": [0.9, 0.2], "labels": [0, 0]}, 0, None, 0),
        ({"scores": [0.6, 0.6, 0.1], "labels": [1, 0, 0], "threshold": 0.6}, 0.5, 1, 2 / 3),
        ({"scores": [0.3, 0.1], "decisions": [1, 0], "labels": [1, 0]}, 1, 1, 1),
        ({"scores": [0.3, 0.9], "decisions": [True, False], "labels": [True, False]}, 1, 1, 1),
        ({"scores": [0.9, 0.1], "labels": [1.0, 0.0]}, 1, 1, 1),
    ],
)
@pytest.mark.parametrize("scope", ["future", "batch"])
def test_metrics(batch, precision, recall, f1, scope):
    batch = batch | {"sampling": "random", "scope": scope}
    right = {"precision": precision, "recall": recall, "f1": f1}
    category = only("estimate", **batch)
    for estimate in (category["best"], category["estimates"]["sample"], category["estimates"]["stratified"]):
        assert {metric: estimate[metric]["value"] for metric in right} == approx(right)
        assert all(estimate[metric]["reason"] for metric in right if right[metric] is None)
    checks = only("gate", **batch, require=dict.fromkeys(right, 0.5))["checks"]
    assert {check["metric"]: check["value"] for check in checks} == approx(right)
    assert ask("matrix", **batch)["micro_f1"] == approx(f1)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("scores", "pointer", "words"),
    [
        ([89, 12], "/scores/0", ["Item 0", "scale"]),
        ([0.5, -1.2, 3], "/scores/1", ["Item 1", "scale"]),
        ([[0.1, 0.9], [0.7, 0.3]], "/scores", ["positive class"]),
        ([0.9, None], "/scores/1", ["Item 1"]),
        ([None, None], "/scores/0", ["Item 0"]),
        ([0.9, ""], "/scores/1", ["Item 1"]),
        ([0.9, "0.5"], "/scores/1", ["Item 1"]),
        ([0.9, True], "/scores/1", ["Item 1"]),
        ([0.9, math.nan], "/scores/1", ["Item 1", "NaN"]),
        ([math.inf, 0.9], "/scores/0", ["Item 0", "Infinity"]),
        ([0.9, -math.inf], "/scores/1", ["Item 1", "Infinity"]),
    ],
)
def test_scores_that_are_no_probabilities(route, scores, pointer, words):
    fault = refusal(route, scores=scores)
    assert fault.pointer == pointer
    assert all(word in fault.detail for word in words)


def test_a_number_too_large_for_a_float_names_its_row():
    with pytest.raises(InputError, match="Item 1") as caught:
        ask_bytes("estimate", b'{"scale": "margin", "scores": [1, 1e999]}')
    assert caught.value.status == 422


@pytest.mark.parametrize("route", ROUTES)
def test_a_mix_of_minus_one_zero_and_one_is_refused(route):
    assert refusal(route, scores=[0.9, 0.5, 0.1], labels=[1, 0, -1]).pointer == "/labels/2"


@pytest.mark.parametrize("metric", ["precision", "recall", "f1"])
@pytest.mark.parametrize("trust", ["labels", "scores"])
@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize("over", ["each", "micro", "macro"])
def test_nothing_flagged_and_nothing_positive_never_passes(metric, trust, scope, over):
    batch = {"scores": [0.1, 0.2], "labels": [0, 0], "sampling": "random", "scope": scope}
    answer = ask("gate", **batch, require={metric: 0}, trust=trust, over=over)
    assert answer["verdict"] == "undecided"
    assert "undefined" in answer["summary"]


@pytest.mark.parametrize("method", ["auto", "isotonic", "platt", "beta"])
def test_scores_outside_the_calibrators_range(method):
    calibrator = only("calibrate", scores=[0.2, 0.4, 0.6], labels=[0, 0, 1], method=method)["calibrator"]
    batch = {"scores": [0.1, 0.9], "calibrator": calibrator}
    low, high = only("calibrate", **batch, include_probabilities=True)["probabilities"]
    assert 0 <= low < high <= 1
    for route in ("estimate", "gate", "calibrate", "matrix"):
        assert "scores_out_of_range" in codes(ask_any(route, **batch)["categories"][0]), route


@pytest.mark.parametrize("positive", range(4))
def test_ties_make_one_point(positive):
    answer = ask("matrix", scores=[0.3] * 4, labels=[int(at == positive) for at in range(4)])
    assert answer["categories"][0]["curve"] == [
        approx({"threshold": 0.3, "precision": 0.25, "recall": 1, "f1": 0.4})
    ]
    assert answer["counts"] == [[0] * 10] * 8 + [[1] * 10] * 3


@pytest.mark.parametrize(("float32", "flagged"), [(True, 1), (False, 0)])
def test_float32_is_compared_in_its_own_precision_and_json_as_sent(float32, flagged):
    batch = {"scores": [float(np.float32(0.7)), 0.1], "labels": [1, 0], "threshold": 0.7, "float32": float32}
    category = only("estimate", **batch)
    assert (category["predicted_positive"], category["threshold"]) == (flagged, 0.7)
    assert only("gate", **batch, require={"recall": 1}, scope="batch")["checks"][0]["value"] == flagged
    assert ask("matrix", **batch)["micro_f1"] == flagged


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("names", [["zebra", "ant", "moth"], [2, 0, 1]])
def test_class_names_follow_their_columns(order, names):
    batch = {"classes": [names[at] for at in order], "scores": [[[0.7, 0.2, 0.1][at] for at in order]]}
    assert ask("estimate", **batch)["accuracy"]["value"] == approx(0.7)
    assert [ask("estimate", **batch, labels=[name])["accuracy"]["value"] for name in names] == [1, 0, 0]


def test_no_errors_seen_is_not_certainty():
    batch = {"scores": [0.9] * 20, "labels": [1] * 20, "sampling": "random"}
    precision = only("estimate", **batch)["best"]["precision"]
    assert (precision["low"], precision["high"]) == approx((0.832, 1), abs=5e-4)
    assert ask("gate", **batch, require={"precision": 0.9})["verdict"] == "undecided"
    assert ask("matrix", **batch)["certified_counts"][1] == [0] * 10


@pytest.mark.parametrize("trust", ["labels", "reference", "scores"])
@pytest.mark.parametrize("rule", [{}, {"over": "micro"}, {"over": "macro"}, {"min_categories": 1}])
def test_a_balanced_test_set_is_asked_how_it_was_drawn(trust, rule):
    batch = confusion(400, 100, 100, 400) | {"require": {"f1": 0.5}, "trust": trust} | rule
    answer = ask("gate", **batch)
    assert answer["verdict"] == "undecided"
    assert answer["next_step"]["action"] == "sampling"
    assert ask("gate", **batch, sampling="random")["verdict"] == "pass"
    assert ask("gate", **batch, scope="batch")["verdict"] == "pass"


def test_a_balanced_test_set_gets_a_notice_elsewhere():
    batch = confusion(400, 100, 100, 400)
    for part in (only("estimate", **batch), only("calibrate", **batch), ask("matrix", **batch)):
        assert "sampling_assumed" in codes(part)


@pytest.mark.parametrize("goal", [{}, {"target": "precision"}, {"require": {"f1": 0.5}, "stopping": "fixed"}])
def test_a_stratum_smaller_than_its_share_is_labelled_whole(goal):
    scores = np.concatenate([np.linspace(0.6, 0.95, 12), np.random.default_rng(0).beta(0.2, 60, 5000)])
    indices = only("plan", scores=scores, budget=300, **goal)["indices"]
    assert len(set(indices)) == len(indices) == 300
    assert set(range(12)) <= set(indices)


def test_scores_crowded_near_zero_get_an_ordinary_plan():
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.random(200), 10 ** rng.uniform(-300, -30, 19_800)])
    answer = ask("plan", scores=scores, budget=300)
    indices = answer["categories"][0]["indices"]
    assert len(set(indices)) == 300
    assert min(indices) < 200 <= max(indices)
    assert len(json.dumps(answer["plan"])) < 3000


@pytest.mark.parametrize("route", ROUTES)
def test_a_byte_order_mark_and_line_breaks_change_nothing(route):
    scores, labels = population(40)
    fields = {"scores": scores.tolist(), "labels": labels.tolist()}
    saved = json.dumps(fields | EXTRAS.get(route, {}), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert_alike(ask_bytes(route, saved), ask_any(route, **fields), within=0)
