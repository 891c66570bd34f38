"""An alarm seldom ends while its limit is unmet, and soon ends once it is met."""

import itertools

import numpy as np
import pytest
from scipy import stats

from benchmarks.trend import CALIBRATED, Routine, days_to_end, statuses, with_metric
from benchmarks.worlds import beyond_chance
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.records.alarm import Round, last_episode
from fhat.stats.records.audits import Audited
from fhat.stats.records.record import AuditCell
from fhat.stats.records.recovery import log_factors
from fhat.stats.requirement import Requirement

F1 = HEADLINE["f1"].margin(0.8).reshape(2, 2)
PRECISION = Requirement(HEADLINE["precision"], 0.85)


def mean_factor(cells, skips_errors=False):
    """Return the mean over every outcome. A cell is whether it is flagged, its size, labels and positives."""
    total = 0
    for found in itertools.product(*(range(labels + 1) for _, _, labels, _ in cells)):
        chance, seen = 1, []
        for (flagged, size, labels, positives), own in zip(cells, found, strict=True):
            chance *= stats.hypergeom.pmf(own, size, positives, labels)
            outcomes = (0, own, labels - own) if skips_errors and flagged else (labels - own, own, 0)
            seen.append(AuditCell("any", flagged, size, outcomes, labels / size))
        total += chance * np.exp(log_factors(Audited("planned", tuple(seen), ()), F1))
    return total


@pytest.mark.parametrize("skips_errors", [False, True])
@pytest.mark.parametrize(
    "cells",
    [
        [(True, 500, 5, 400), (False, 500, 5, 100)],
        [(True, 100, 6, 100), (True, 400, 2, 300), (False, 1000, 5, 100)],
        [(True, 500, 8, 400), (False, 460, 8, 60), (False, 40, 0, 40)],  # Errors hide where no label goes.
    ],
)
def test_a_stratified_audits_factor_has_a_mean_of_at_most_1_on_the_line(cells, skips_errors):
    found = mean_factor(cells, skips_errors)
    assert all(found <= 1 + 1e-12)
    assert 0.98 < found[0] < 1


def test_a_weighted_audits_factor_has_a_mean_of_at_most_1_where_errors_have_the_least_chance():
    chances, total = np.array([0.002, 0.0039]), 0
    for seen in itertools.product(range(10), range(16)):
        others = [[*(1 / chances - 1) ** power * seen, 0] for power in (1, 2, 3)]
        cell = AuditCell("sampled", True, 900, (*seen, 0), chances[0], tuple(np.ravel(others)))
        likelihood = stats.binom.pmf(seen, [300, 600], chances).prod()
        total += likelihood * np.exp(log_factors(Audited("weighted", (cell,), ()), F1))
    assert all(total <= 1)
    assert total[0] > 0.99


def test_a_weighted_batch_whose_labels_have_not_come_gains_nothing():
    cell = AuditCell("sampled", True, 900, (0, 0, 0), 0.01, (0,) * 9)
    assert not log_factors(Audited("weighted", (cell,), ()), F1).any()


def ends(*spells, runs=200):
    """Return the day of the last spell on which each alarm ends. A spell is a precision and its days."""
    rng, found = np.random.default_rng(0), []
    days = [
        Round(
            [Audited("random", (AuditCell("all", True, 500, (10 - own, own, 0), 0.02),), ())], 1e-9, 1 / 365
        )
        for own in range(11)
    ]
    before = sum(length for _, length in spells[:-1])
    for _ in range(runs):
        right = np.concatenate([rng.binomial(10, precision, length) for precision, length in spells])
        last = last_episode([days[own] for own in right], PRECISION).last
        found.append(np.inf if last is None else last + 1 - before)
    return np.array(found)


@pytest.mark.slow
def test_a_model_at_its_limit_seldom_ends_the_alarm():
    assert not beyond_chance(np.isfinite(ends((0.2, 5), (0.85, 40), runs=600)).sum(), 600, 0.06)


@pytest.mark.parametrize(
    ("spells", "most_days"),
    [([(0.2, 10)], 11), ([(0.2, 5), (0.84, 60)], 25), ([(0.2, 5), (0.82, 60), (0.6, 6)], 12)],
)
def test_a_full_repair_need_not_make_up_for_the_days_before_it(spells, most_days):
    assert np.median(ends(*spells, (0.93, 30), runs=60)) <= most_days


@pytest.mark.slow
@pytest.mark.parametrize("routine", [Routine("plan"), Routine("weighted", labels=20)])
def test_a_repair_to_72_percent_keeps_the_alarm_on_and_one_to_97_ends_it_within_two_weeks(routine):
    rng = np.random.default_rng(0)
    fallen, partial, full = (
        routine.stock(rng, with_metric(CALIBRATED, "precision", level), 100) for level in (0.2, 0.72, 0.97)
    )
    assert np.isinf(days_to_end(rng, "precision", [(fallen, 5), (partial, 90)], 20)).mean() >= 0.9
    assert (days_to_end(rng, "precision", [(fallen, 5), (full, 14)], 20) <= 14).mean() >= 0.9


@pytest.mark.slow
def test_a_sound_model_of_many_categories_is_nearly_always_quiet():
    rng = np.random.default_rng(0)
    stock = Routine("flagged").stock(rng, with_metric(CALIBRATED, "precision", 0.93), 300)
    assert statuses(rng, stock, categories=10, trials=20)["quiet"] >= 19
