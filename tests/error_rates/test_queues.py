"""All the looks at a queue share one error rate."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks.adversary.model import ROWS, assessed
from benchmarks.widths import queue_over_random
from benchmarks.worlds import ask, sparse, synthetic
from fhat.stats.intervals.betting import Betting
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE

LENGTHS = [10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000]


class Queue:
    def __init__(self, scores, labels, goal, **fields):
        self.batch, self.labels, self.goal = {"scores": scores, **fields}, labels, goal
        self.plan = ask("plan", **self.batch, **goal, budget=len(scores))

    def after(self, length):
        head = self.plan.categories[0].indices[:length]
        return {**self.batch, "plan": self.plan.plan, "labels": sparse(head, self.labels)}

    def check(self, length):
        return ask("gate", **self.after(length), **self.goal).categories[0].checks[0]


def uniform(label, size=2000, **fields):
    """Flagged items that all have this label."""
    return Queue(
        np.full(size, 0.9), np.full(size, label, np.int8), {"require": {"precision": 0.97}}, **fields
    )


def mixed(goal=None, **fields):
    scores, labels = synthetic("calibrated", 0.2).batch(np.random.default_rng(0), 2000)
    return Queue(scores, labels, goal or {"require": {"f1": 0.7}}, **fields)


def test_the_checkpoints_spend_it_once_on_each_side():
    """With n right labels and no wrong one, an exact bound at error rate a is a^(1/n), which gives a back."""
    right, wrong = uniform(1), uniform(0)
    assert sum(right.check(length).low ** length for length in LENGTHS) == approx(0.05)
    assert sum((1 - wrong.check(length).high) ** length for length in LENGTHS) == approx(0.05)
    assert right.check(149).low == right.check(100).low < right.check(150).low


def test_a_look_gets_the_later_ones_shares_once_nothing_is_left_that_bears_on_it():
    scores = np.where(np.arange(2000) < 100, 0.9, 0.1)
    queue = Queue(scores, (scores > 0.5).astype(np.int8), {"require": {"precision": 0.9}})
    assert sum(queue.check(length).low ** length for length in LENGTHS[:7]) == approx(0.05)
    assert queue.check(2000).low == queue.check(100).low


@pytest.mark.parametrize("metric", ["precision", "recall", "f1"])
def test_a_queue_that_is_labelled_to_its_end_is_nearly_as_good_as_a_random_sample(metric):
    assert 1 < queue_over_random(synthetic("calibrated", 0.3), metric) < 1.3


@pytest.mark.parametrize(
    ("scope", "lengths"), [("future", LENGTHS[2:10]), ("batch", range(20, 400, 9))], ids=["future", "batch"]
)
def test_more_labels_never_loosen_a_bound(scope, lengths):
    queue = mixed(scope=scope)
    late = np.array(queue.plan.categories[0].indices[100:150])
    queue.labels[late[::4]] = queue.batch["scores"][late[::4]] < 0.5  # A run of bad luck.
    lows, highs = np.array([(each.low, each.high) for each in map(queue.check, lengths)]).T
    assert (np.diff(lows) >= 0).all()
    assert (np.diff(highs) <= 0).all()
    assert highs[-1] - lows[-1] < (highs[0] - lows[0]) / 2


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001])
@pytest.mark.parametrize("metric", list(HEADLINE))
def test_a_batchs_bound_is_where_the_wealth_reaches_one_over_the_error_rate(metric, alpha):
    evidence = Betting(assessed(mixed(scope="batch").after(300)).table().queue)
    for side in (-1, 1):
        bound = evidence.bound(HEADLINE[metric], alpha, side)
        at, within = (
            np.exp(evidence.log_wealth_path(*HEADLINE[metric].weights, theta, side).max())
            for theta in (bound, bound - side * 1e-4)
        )
        assert within < 1 / alpha <= at


@pytest.mark.parametrize("length", [30, 100, 300])
def test_a_batch_that_a_clean_queue_rules_out_would_seldom_give_one(length):
    errors = round(2000 * (1 - uniform(1, scope="batch").check(length).low)) + 1
    assert 0.05**3 < stats.hypergeom.pmf(0, 2000, errors, length) < 0.05


@pytest.mark.parametrize("metric", ["f1", "f2"])
def test_against_a_baseline_the_two_bets_spend_it_once(metric, monkeypatch):
    scores, _ = synthetic("calibrated", 0.2).batch(np.random.default_rng(0), 2000)
    queue = mixed({"max_drop": {"f1": 0.05}}, scope="batch", baseline={"scores": scores, "threshold": 0.7})
    evidence, spent = Betting(assessed(queue.after(100)).table(paired=True).queue), []
    monkeypatch.setattr(
        evidence, "_ratio_bound", lambda top, bottom, within, alpha, side: spent.append(alpha) or 0.5
    )
    evidence.bound(Statistic(ROWS[metric], paired=True), 0.05, -1)
    assert len(spent) == 2
    assert sum(spent) == approx(0.05)


def test_the_stakes_share_a_wealth_of_one():
    evidence = Betting(assessed(uniform(1, 10**5, scope="batch").after(1)).table().queue)
    # At the guessed rate the wealth has no drift, so before the first label it is what it was at the start.
    guess = uniform(1, 10**5, scope="batch").plan.plan.categories[0].guesses[0]
    assert evidence.log_wealth_path(*HEADLINE["precision"].weights, guess, -1)[0] == approx(0, abs=1e-6)


@pytest.mark.parametrize("over", ["macro", "micro"])
def test_an_average_of_queues_spends_it_once(over):
    """Where all is right, the unseen item is wrong in every category, so the bound is that of one."""
    scores, labels = np.full(2000, 0.9), np.ones(2000, np.int8)
    batch = {"require": {"precision": 0.97}, "ids": np.arange(2000)}
    plan = ask("plan", categories={name: {"scores": scores} for name in "abcd"}, **batch, budget=2000)

    def low(length):
        own = {"scores": scores, "labels": sparse(plan.categories[0].indices[:length], labels)}
        answer = ask("gate", categories=dict.fromkeys("abcd", own), plan=plan.plan, **batch, over=over)
        return answer.checks[0].low

    assert sum(low(length) ** length for length in LENGTHS) == approx(0.05, rel=0.05)
