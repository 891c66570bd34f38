"""An audit's factor has a mean of 1 on the line, and the alarm spends its rate once."""

import itertools

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from benchmarks.trend import CALIBRATED, Routine, delays, pooling_of
from fhat.operations.trend import alarms
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.records import alarm
from fhat.stats.records.alarm import Round, last_episode, log_factors
from fhat.stats.records.audits import Audited
from fhat.stats.records.record import AuditCell
from fhat.stats.requirement import Requirement
from tests.asking import ask
from tests.operations.test_trend import audits

F1 = Requirement(HEADLINE["f1"], 0.8)


def mean_factor(drawn, cells):
    """Over every outcome. A cell is whether it is flagged, its size, its labels and its positives."""
    total = 0
    for found in itertools.product(*(range(labels + 1) for _, _, labels, _ in cells)):
        chance, seen = 1, []
        for (flagged, size, labels, positives), own in zip(cells, found, strict=True):
            chance *= stats.binom.pmf(own, labels, positives / size)
            seen.append(AuditCell("any", flagged, size, (labels - own, own, 0), labels / size))
        total += chance * np.exp(log_factors(Audited(drawn, tuple(seen), ()), F1))
    return total


def test_a_stratified_audits_factor_has_a_mean_of_at_most_1_on_the_line():
    like = mean_factor("planned", [(True, 500, 5, 400), (False, 500, 5, 100)])
    unlike = mean_factor("planned", [(True, 100, 4, 10), (True, 400, 2, 390), (False, 5000, 3, 100)])
    assert all(like <= 1 + 1e-12)
    assert all(unlike <= 1 + 1e-12)
    assert like[:4] == approx(1, abs=0.01)


def test_a_random_audits_factor_has_a_mean_of_1_on_the_line():
    def factor(flagged, seen):
        return np.exp(log_factors(Audited("random", (AuditCell("all", flagged, 9, seen, 1 / 9),), ()), F1))

    outcomes = [
        factor(True, (0, 1, 0)),
        factor(True, (1, 0, 0)),
        factor(False, (0, 1, 0)),
        factor(False, (1, 0, 0)),
    ]
    assert np.array([0.2, 0.07, 0.03, 0.7]) @ outcomes == approx(1)


def test_a_weighted_audits_factor_has_a_mean_of_at_most_1_on_the_line():
    chance, total = 0.002, 0
    for right, wrong in itertools.product(range(12), repeat=2):
        others = [(1 / chance - 1) ** power * each for power in (1, 2, 3) for each in (wrong, right, 0)]
        cell = AuditCell("sampled", True, 900, (wrong, right, 0), chance, tuple(others))
        likelihood = stats.binom.pmf([right, wrong], [600, 300], chance).prod()
        total += likelihood * np.exp(log_factors(Audited("weighted", (cell,), ()), F1))
    assert all(total <= 1)
    assert total == approx(1, abs=0.01)


@pytest.mark.parametrize(("factor", "is_raised"), [(99, False), (101, True)])
def test_one_audit_must_outweigh_its_share_of_the_promised_time(factor, is_raised, monkeypatch):
    monkeypatch.setattr(alarm, "log_factors", lambda *_: np.full(6, np.log(factor)))
    assert bool(last_episode([Round([None], 0.01, 0)], F1)) == is_raised


def test_audits_that_say_nothing_never_raise_it():
    true_negatives = Audited("random", (AuditCell("all", False, 100, (10, 0, 0), 0.1),), ())
    assert last_episode([Round([true_negatives], 0.01, 0)] * 1000, F1) is None


def test_the_requirements_share_the_rate_and_a_pause_saves_little(monkeypatch):
    spent = []
    monkeypatch.setattr(alarms, "last_episode", lambda rounds, _: spent.append([own.share for own in rounds]))
    records = [*audits([9, 9]), *audits([9], first=5), *audits([9], first=300)]
    ask("trend", records=records, require={"precision": 0.8, "f1": 0.8}, false_alarm_every="100d")
    assert spent == [approx([0.005, 0.005, 0.015, 0.1])] * 2


@pytest.mark.slow
def test_a_fall_shows_within_six_days_of_ten_labels():
    found = delays(Routine("flagged"), np.random.default_rng(0), trials=40, stock=300)
    assert np.median(found) <= 6
    assert found.min() > 0


@pytest.mark.slow
def test_thirty_plans_of_ten_are_nearly_one_of_three_hundred():
    tally = pooling_of(CALIBRATED, Routine("plan", "f1", size=500), np.random.default_rng(0), trials=8)
    assert tally.width("pooled") < 1.3 * tally.width("one")
    assert not tally.too_often(0.025)
