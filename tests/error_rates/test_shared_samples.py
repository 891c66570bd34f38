"""Bounds that rest on labels which were drawn for something else: an earlier reference, or another class."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import fhat
from benchmarks.worlds import beyond_chance

pytestmark = pytest.mark.slow


def test_a_trend_s_bounds_hold_on_a_reference_that_grows():
    rng, misses = np.random.default_rng(0), np.zeros(2)
    for _ in range(120):
        scores = rng.random(360)
        labels = (rng.random(360) < scores).astype(int)
        records = [
            fhat.estimate(
                rng.random(3000),
                reference={"scores": scores[:size], "labels": labels[:size]},
                include_record=True,
                time=f"2026-01-0{day}",
            )
            for day, size in enumerate(range(310, 361, 10), 1)
        ]
        found = fhat.trend(records, confidence=0.9).categories[0].claimed.precision
        misses += [found.low > 0.75, found.high < 0.75]  # That is the mean of the scores over a half.
    assert not beyond_chance(misses.max(), 120, 0.05, 2)


def test_a_mean_s_bounds_hold_with_a_class_that_the_model_never_named():
    rng, misses = np.random.default_rng(0), np.zeros(2)
    for seed in range(60):
        truth = rng.choice(list("abcz"), 1000, p=[0.4, 0.25, 0.2, 0.15])
        decisions = np.where((truth == "z") | (rng.random(1000) < 0.1), rng.choice(list("abc"), 1000), truth)
        batch = {"decisions": decisions, "require": {"f1": 0.5}, "over": "weighted", "scope": "batch"}
        plan = fhat.plan(**batch, budget=200, stopping="fixed", seed=seed)
        index = [item.id for item in plan.items]
        (check,) = fhat.gate(
            **batch, plan=plan, labels={"index": index, "value": truth[index].tolist()}
        ).checks
        true = f1_score(truth, decisions, average="weighted")
        misses += [check.low > true, check.high < true]
    assert not beyond_chance(misses.max(), 60, 0.05, 2)
