"""The one bound, against a simulation of its definition, against Clopper and Pearson, and by brute force."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks.adversary.model import ROWS, assessed
from benchmarks.worlds import ask, sparse, synthetic
from fhat.stats.intervals.evidence import Evidence, Look, Question, bounds_of
from fhat.stats.intervals.units import Units, in_columns
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE

PRECISION, F1 = HEADLINE["precision"], HEADLINE["f1"]
SIDES = pytest.mark.parametrize("side", [-1, 1])


def evidence_of(counts, copies, possible):
    """Units are given by their tn, fn, fp and tp."""
    vectors, possible = (in_columns(np.reshape(own, (-1, 2, 2)) * 1.0) for own in (counts, possible))
    return Evidence.of(
        np.dot(copies, counts), True, Look(Units.of(vectors, np.array(copies, float), possible))
    )


@SIDES
@pytest.mark.parametrize("alpha", [0.2, 0.05, 1e-3, 1e-7])
@pytest.mark.parametrize(("wrong", "right"), [(1, 1), (1, 30), (12, 20), (300, 5), (10**8, 10**9)])
def test_two_values_have_clopper_and_pearsons_bound(wrong, right, alpha, side):
    found = evidence_of(np.eye(4), [0, 0, wrong, right], np.eye(4)).bound(PRECISION, alpha, side)
    rate = stats.beta.cdf(found, right, wrong + 1) if side < 0 else stats.beta.sf(found, right + 1, wrong)
    assert 0.85 * alpha < rate < 1.001 * alpha or min(found, 1 - found) < 1e-5


@SIDES
@pytest.mark.parametrize("seed", range(4))
def test_a_ratios_bound_is_where_gaffkes_p_value_is_the_error_rate(seed, side):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.exponential(size=(25, 1)) * [5, 0.3, 0.3, 2])
    possible = counts.sum(axis=1).max() * np.eye(4)
    bound = evidence_of(counts, np.ones(25), possible).bound(F1, 0.05, side)
    gains = -side * (np.array([0, 0, 0, 2]) - bound * np.array([0, 1, 1, 2]))
    sums = rng.exponential(size=(200_000, 26)) @ np.append(counts @ gains, (possible @ gains).min())
    assert (sums <= 0).mean() == approx(0.05, abs=0.003)


def test_errors_that_do_most_harm_in_both_classes_are_split_between_them():
    """Five right items of each class prove no more than ten right items."""
    found = evidence_of(np.eye(4), [5, 0, 0, 5], np.eye(4)).bound(
        Statistic(ROWS["balanced_accuracy"]), 0.05, -1
    )
    assert found == approx(0.05 ** (1 / 10), abs=0.002)


def test_mcc_has_bounds_where_decisions_and_labels_are_exactly_independent():
    (found,) = evidence_of(np.eye(4), [800, 200, 80, 20], np.eye(4)).bounds(
        [Statistic(ROWS["mcc"])], 0.05, 0.05
    )
    assert (np.array(found) / stats.norm.interval(0.9, 0, 1100**-0.5)).tolist() == approx([1.07] * 2, abs=0.1)


def stratified(errors, scope="future"):
    """Five labels among 1,000 unflagged items and five among 500 flagged, with so many errors in each."""
    flagged = np.arange(1500) >= 1000
    index = np.append(np.arange(5), 1000 + np.arange(5))
    is_wrong = np.arange(1500) % 1000 < np.where(flagged, errors[1], errors[0])
    request = {"scores": 0.1 + 0.8 * flagged, "labels": sparse(index, (is_wrong != flagged) * 1)}
    return assessed(request | {"strata": flagged * 1, "sampling": "stratified", "scope": scope}).best.evidence


@SIDES
@pytest.mark.parametrize("metric", ["recall", "f1", "mcc"])
def test_a_stricter_error_rate_never_gives_a_tighter_bound(metric, side):
    evidences = list(map(stratified, itertools.product(range(6), repeat=2)))
    questions = [Question(Statistic(ROWS[metric]), alpha, side) for alpha in (0.2, 0.05, 0.01, 0.0025, 1e-4)]
    assert (side * np.diff(bounds_of(evidences, questions)) > -0.002).all()


@pytest.mark.parametrize("seed", range(6))
def test_what_labels_prove_of_a_difference_is_its_extreme_over_all_other_labels(seed):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(4), rng.integers(8, 30, 4))
    labels, is_open = rng.random(len(group)) < rng.random(4)[group], rng.random(len(group)) < 0.6
    decisions, baseline = group % 2, group // 2
    request = {
        "decisions": decisions,
        "baseline": {"decisions": baseline},
        "sampling": "selected",
        "scope": "batch",
    }
    proof = assessed(request | {"labels": sparse(np.flatnonzero(~is_open), labels * 1)}).by_labels_alone(True)
    known, unknown = (np.bincount(group, own, 4) for own in (labels & ~is_open, is_open))
    positives = known + np.array(list(itertools.product(*(range(int(count) + 1) for count in unknown))))
    own, other = (
        2 * positives[:, flagged].sum(axis=1) / (positives.sum(axis=1) + model.sum())
        for flagged, model in (([1, 3], decisions), ([2, 3], baseline))
    )
    (found,) = proof.bounds([Statistic(F1.metric, paired=True)], 0.05, 0.05)
    assert found == approx(((own - other).min(), (own - other).max()), abs=3e-4)


def test_the_units_of_two_samples_add_to_those_of_their_union():
    scores, labels = synthetic("calibrated", 0.3).batch(np.random.default_rng(0), 900)
    request = {"scores": scores, "labels": labels, "clusters": np.arange(900) // 3}
    parts = [
        {name: column[rows] for name, column in request.items()} for rows in (slice(300), slice(300, None))
    ]
    one, other = (
        assessed(part | {"sampling": "random"}).best.evidence.looks(0.05)[0].units for part in parts
    )
    (found,) = Evidence.of(np.zeros(4), True, Look(one + other)).bounds([F1], 0.025, 0.025)
    whole = ask("estimate", **request, sampling="random").overall.f1
    assert found == approx((whole.low, whole.high))


def test_a_queue_has_the_tightest_of_its_looks_bounds_though_their_searches_end_early():
    rng = np.random.default_rng(0)
    questions = [Question(own, 0.05, side) for own in (F1, Statistic(ROWS["mcc"])) for side in (-1, 1)]
    labels = rng.multinomial(25, [0.5, 0.1, 0.1, 0.3], (30, 4)).cumsum(axis=1)
    fixed = [[evidence_of(np.eye(4), seen, np.eye(4)) for seen in queue] for queue in labels]
    queues = [
        replace(Evidence.of(own[-1].counts, True, *(look.looks(0)[0] for look in own)), anytime=True)
        for own in fixed
    ]
    sides = np.array([question.side for question in questions])
    outwards = sides * np.array([bounds_of(own, questions) for own in fixed])
    assert (outwards.argmin(axis=1) < 3).any()
    assert sides * np.array(bounds_of(queues, questions)) == approx(outwards.min(axis=1), abs=1e-9)


def with_skips(rng, size):
    """A category beside a baseline. Those of some sizes have skips on only one side of the decision."""
    scores, labels = synthetic("calibrated", 0.3).batch(rng, size)
    is_skipped = (rng.random(size) < 0.4) & ((scores > 0.5) | (size % 3 == 0))
    labels = ["skip" if skip else int(label) for skip, label in zip(is_skipped, labels, strict=True)]
    baseline = {"scores": np.clip(scores + rng.normal(0, 0.3, size), 0, 1)}
    return {"scores": scores, "labels": labels, "baseline": baseline}


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["future", "batch"])
def test_a_categorys_bounds_are_the_same_alone_and_among_others(scope):
    rng = np.random.default_rng(1)
    categories = {str(size): with_skips(rng, size) for size in (*range(20, 60, 2), 300, 2000)}
    shared = {"sampling": "random", "scope": scope, "metrics": ["roc_auc", "average_precision", "mcc"]}

    def bounds(category):
        names = ["recall", "f1", *shared["metrics"]]
        intervals = [own.interval(name) for own in (category.best, category.difference) for name in names]
        return [end for own in intervals for end in (own.low, own.high)]

    for category in ask("estimate", categories=categories, **shared).categories:
        (alone,) = ask("estimate", **categories[category.name], **shared).categories
        assert bounds(category) == approx(bounds(alone), abs=1e-6)
