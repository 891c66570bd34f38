"""A trusted reference on scores that have moved."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks.adversary.label_shift import Shifted
from benchmarks.adversary.model import assessed
from benchmarks.worlds import ask, beyond_chance, truth
from fhat.stats.calibration.prevalence import Prevalence, Shift
from fhat.stats.estimators.label_shift import under_label_shift
from fhat.stats.estimators.reference import Banded
from fhat.stats.metrics.table import HEADLINE

BALANCED = Shifted(then=0.5, now=0.075, labels=2000, separation=2.0)
"""Precision is 0.84 in the reference, and 0.3 in the batch."""


def request(population, seed=0):
    found, true = population.trial(np.random.default_rng(seed), "future")
    return found | {"trust": "reference"}, true


@pytest.mark.parametrize("seed", range(5))
def test_a_balanced_reference_does_not_pass_a_rare_class(seed):
    fields, true = request(BALANCED, seed)
    assert ask("gate", **fields, require={"precision": 0.7}).verdict == "undecided"
    answer = ask("gate", **fields, require={"precision": 0.6})
    check = answer.categories[0].checks[0]
    assert true["precision"] == approx(0.3, abs=0.01)
    assert (answer.verdict, check.suggests) == ("undecided", "pass")
    assert "`adjust_prevalence`" in answer.summary


def test_it_still_decides_where_both_readings_agree():
    fields, _ = request(BALANCED)
    verdicts = [ask("gate", **fields, require={"precision": each}).verdict for each in (0.1, 0.95)]
    assert verdicts == ["pass", "fail"]


def test_a_correction_does_not_decide_alone_either():
    fields, true = request(Shifted(then=0.1, now=0.5, labels=5000, separation=2.0))
    plain, corrected = (
        ask("gate", **fields, require={"precision": 0.7}, adjust_prevalence=each) for each in (False, True)
    )
    assert true["precision"] > 0.8
    assert [each.categories[0].checks[0].suggests for each in (plain, corrected)] == ["fail", "pass"]
    assert plain.verdict == corrected.verdict == "undecided"


@pytest.mark.parametrize("over", ["micro", "macro"])
def test_an_average_needs_both_readings(over):
    (first, _), (second, _) = request(BALANCED), request(BALANCED, 1)
    categories = {
        name: {key: each[key] for key in ("scores", "reference")}
        for name, each in zip("ab", (first, second), strict=True)
    }
    answer = ask(
        "gate",
        categories=categories,
        scale="margin",
        trust="reference",
        require={"precision": 0.7},
        over=over,
    )
    assert (answer.verdict, answer.checks[0].suggests) == ("undecided", "pass")


def test_trusted_scores_do_not_pass_in_its_place():
    fields, _ = request(BALANCED)
    fields["reference"]["scores"] *= 2  # These are the log odds in the balanced set.
    fields |= {"scores": 2 * fields["scores"], "scale": "logit", "trust": "scores"}
    assert ask("gate", **fields, require={"precision": 0.7}).verdict == "undecided"


def test_the_matrix_certifies_under_both_readings():
    rng = np.random.default_rng(0)
    fields, _ = request(BALANCED)
    scores, labels = BALANCED.items(rng, BALANCED.now, 200_000)
    points = [each for each in ask("matrix", **fields).categories[0].certified_points if each]
    assert points
    assert all(each.precision <= truth(scores >= each.threshold, labels)["precision"] for each in points)


def test_a_drift_that_no_share_of_positives_explains_has_one_reading():
    rng = np.random.default_rng(0)
    known = rng.random(5000)
    reference = {"scores": known, "labels": (rng.random(5000) < known).astype(np.int8)}
    answer = ask(
        "gate",
        scores=rng.uniform(0.3, 0.8, 5000),
        reference=reference,
        trust="reference",
        require={"precision": 0.6},
    )
    assert answer.estimate.categories[0].drift.drifted
    assert answer.verdict == "pass"


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001])
def test_the_prevalence_is_bounded_at_the_level_that_is_asked_for(alpha):
    """With two scores, the share of positives is (q − fpr)/(recall − fpr), as Rogan and Gladen have it."""
    reference = {"scores": [0.9, 0.9, 0.1, 0.1], "labels": [1, 0, 1, 0], "counts": [800, 300, 200, 700]}
    own = assessed(
        {"scores": [0.9, 0.1], "counts": [5 * 10**6] * 2, "reference": reference, "adjust_prevalence": True}
    )
    error = np.sqrt(0.4**2 * 0.8 * 0.2 / 1000 + 0.6**2 * 0.3 * 0.7 / 1000) / 0.5
    shares = 1 / (1 + np.exp(-np.array(own.calibrated.shift.tilts(alpha))[[2, 0, 1]]))
    assert shares == approx(stats.norm.ppf([0.5, alpha, 1 - alpha], 0.4, error), abs=0.004)

    # The interval for precision follows.
    evidence, precision = own.findings["calibrated"].evidence, HEADLINE["precision"]
    at_least = 0.8 * shares[1] / (0.8 * shares[1] + 0.3 * (1 - shares[1]))
    margin = stats.norm.isf(alpha) * np.sqrt(1 / 800 + 1 / 300) * at_least * (1 - at_least)
    assert evidence.bound(precision, alpha, -1) == approx(at_least - margin, abs=0.008)


def test_bands_that_saw_no_negative_do_not_stay_positive_as_positives_grow_rare():
    """The adversary's worst case. Tilted band by band, a third of these lower bounds missed."""
    population, rng = Shifted(0.5, 0.02, labels=300, separation=2.5, spread=0.6), np.random.default_rng(0)
    misses = sum(population.corrected_misses(rng, "future", (0.2,))[0] for _ in range(150))
    assert not beyond_chance(misses.max(), 150, 0.2, misses.size)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_tilted_rate_and_its_items_add_their_distances(side):
    reference = {"scores": [0.9, 0.9, 0.1, 0.1], "labels": [1, 0, 1, 0], "counts": [3000, 2000, 1000, 4000]}
    own = assessed({"scores": [0.9, 0.1], "counts": [5000, 5000], "reference": reference})
    banded = Banded.of(own.calibrated.calibrator, own.category.sides, 0.5)
    evidence = under_label_shift(banded, lambda alpha: [np.log(0.5)], own.best_counts, future=False)
    level = 0.05 if side < 0 else 0.95
    rate = stats.beta.ppf(level, 3000 + (side > 0), 2000 + (side < 0))
    expected = stats.binom.ppf(level, 5000, 0.5 * rate / (0.5 * rate + 1 - rate))
    assert 5000 * evidence.bound(HEADLINE["precision"], 0.05, side) == approx(expected, abs=3)


@pytest.mark.parametrize("adjusted", [False, True])
def test_skipped_reference_labels_do_not_hide_a_fall_in_prevalence(adjusted):
    """The labellers skipped the negatives that score high, so the others look like few positives."""
    fields, true = request(Shifted(then=0.3, now=0.03, labels=10_000, separation=2.0))
    known = fields["reference"]
    hard = (known["labels"] == 0) & (known["scores"] > 0.5)
    known["labels"] = [
        "skip" if skipped else label for skipped, label in zip(hard, known["labels"].tolist(), strict=True)
    ]
    answer = ask(
        "gate", **fields, require={"precision": true["precision"] + 0.005}, adjust_prevalence=adjusted
    )
    assert answer.verdict == "undecided"


def test_a_small_batch_at_another_threshold_keeps_the_references_own_mix_of_scores():
    population, rng = Shifted(then=0.05, now=0.6, labels=10_000, separation=3.0), np.random.default_rng(0)
    scores, labels = population.items(rng, population.then, population.labels)
    (fitted,) = ask("calibrate", scores=scores, labels=labels.astype(np.int8), scale="margin").categories
    fields = {
        "calibrator": fitted.calibrator,
        "scale": "margin",
        "threshold": -1.5,
        "adjust_prevalence": True,
    }
    lows = [
        ask("estimate", scores=population.items(rng, 0.6, 100)[0], **fields).overall.precision.low
        for _ in range(30)
    ]
    true = 0.6 * stats.norm.cdf(3) / (0.6 * stats.norm.cdf(3) + 0.4 / 2)
    assert not beyond_chance(sum(low > true for low in lows), 30, 0.025)
    assert np.mean(lows) > true - 0.2


@pytest.mark.slow
@pytest.mark.parametrize("size", [300, 3000])
def test_the_bounds_hold_where_decisions_know_more_than_the_scores(size):
    def draw(size):
        labels = rng.random(size) < 0.2
        scores = rng.normal(size=size) + 1.5 * labels
        agrees = rng.normal(size=size) + 2.5 * labels > 1.25
        return {"scores": scores, "decisions": (scores > 0.6) & agrees, "labels": labels.astype(np.int8)}

    rng, misses = np.random.default_rng(size), np.zeros(2)
    recall = stats.norm.sf(0.6 - 1.5) * stats.norm.sf(1.25 - 2.5)
    for _ in range(300):
        batch = draw(5000) | {"labels": None, "reference": draw(size)}
        found = ask("estimate", **batch, scale="margin", confidence=0.9).overall.recall
        misses += [found.low > recall, found.high < recall]
    assert not beyond_chance(misses.max(), 300, 0.05, 4)


def test_the_upper_bound_covers_a_peak_between_the_tilts_bounds():
    """Accuracy is highest where the odds on the two sides mirror each other, which is at a tilt of log 2."""
    reference = {"scores": [0.9, 0.9, 0.1, 0.1], "labels": [1, 0, 1, 0], "counts": [9e5, 2e5, 1e5, 18e5]}
    own = assessed({"scores": [0.9, 0.1], "counts": [5e6, 5e6], "reference": reference})
    shift = Shift([Prevalence(now=0.9, then=0.5, error=0.3)], least=0.01)
    evidence = under_label_shift(
        Banded.of(own.calibrated.calibrator, own.category.sides, 0.5), shift.tilts, own.best_counts, True
    )
    assert evidence.bounds([HEADLINE["accuracy"]], 0.01, 0.01)[0][1] == approx(0.9, abs=0.003)
