"""The forecast of a verdict, on one stratum of flagged items, where the binomial gives the answer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.worlds import ask, sparse
from fhat.stats.metrics.table import HEADLINE, metric_named, statistic_of
from fhat.stats.planning.belief import believe
from fhat.stats.planning.frame import Frame
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.planning.sums import reach
from fhat.stats.requirement import Requirement

ITEMS, ALPHA = 10**8, 0.05
AT_LEAST = Requirement(HEADLINE["precision"], 0.8)


def analysis(labels, anytime=False):
    """After that many labels, of which nine in ten were positive."""
    sizes, group, seen = np.array([float(ITEMS)]), np.array([1]), np.array([[0.1, 0.9, 0]]) * labels
    belief = believe(sizes, group, 0.9 * sizes, np.array([0.9]), seen, seen.sum(axis=1))
    return PowerAnalysis(Frame(sizes, group, belief.centre, ALPHA, False, anytime), belief, np.ones(1), ALPHA)


@pytest.mark.parametrize("labels", [50, 100, 200])
def test_with_a_known_truth_it_is_near_the_exact_binomial_tests_power(labels):
    """That power is a sawtooth in the number of labels, so it is taken over a tenth either way."""
    nearby = np.arange(labels * 9 // 10, labels * 11 // 10 + 1)
    exact = stats.binom.sf(stats.binom.isf(ALPHA, nearby, 0.8), nearby, 0.9).mean()
    assert analysis(10**6).power([AT_LEAST], ITEMS).chance(labels) == pytest.approx(exact, abs=0.08)


def test_the_same_lead_costs_more_labels_the_less_sure_it_is():
    unsure, fair, sure = (
        analysis(each).power([AT_LEAST], ITEMS).labels_needed() for each in (20, 100, 10**6)
    )
    assert unsure >= 2 * sure
    assert unsure > fair > sure


def test_a_queue_goes_on_from_its_labels():
    """Fifty labels with five errors are a better start than none, and far better than fifty with nine."""
    fresh = analysis(10**6, anytime=True)

    def needed(errors):
        belief = replace(fresh.belief, seen=np.array([[errors], [50 - errors], [0]]) / ITEMS)
        return replace(fresh, belief=belief, done=50).power([AT_LEAST], ITEMS).median()

    assert needed(3) < needed(5) < needed(12)


@pytest.mark.parametrize("scope", ["batch", "future"])
@pytest.mark.parametrize("metric", ["precision", "recall", "f1", "mcc"])
@pytest.mark.parametrize("towards", [1, -1])
def test_an_imagined_sample_gets_the_bound_that_the_gate_gives_it(scope, metric, towards):
    sizes, labels = np.array([6000, 1500, 500, 400, 600]), np.array([300, 150, 100, 100, 100])
    positives, group = np.array([2, 9, 25, 70, 95]), np.array([0, 0, 0, 1, 1])
    stratum = np.repeat(np.arange(5), sizes)
    place = np.arange(len(stratum)) - stratum.searchsorted(stratum)
    answers = sparse(np.flatnonzero(place < labels[stratum]), (place < positives[stratum]) * 1)
    request = {"decisions": group[stratum], "strata": stratum, "labels": answers, "sampling": "stratified"}
    found = ask("estimate", **request, scope=scope, confidence=0.9, metrics=[metric]).categories[0]
    interval = found.estimates["stratified"].metrics[metric]
    bound = interval.low if towards > 0 else interval.high

    frame = Frame(sizes * 1.0, group, positives / labels, ALPHA, scope == "future", anytime=False)
    at_the_bound = Requirement(statistic_of(metric_named(metric)), bound)
    distance = reach(frame, at_the_bound, labels / sizes)[int(towards < 0)]
    assert distance == pytest.approx(abs(interval.value - bound), rel=0.06)
