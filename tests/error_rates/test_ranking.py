"""The bounds on metrics of the ranking are at their error rate."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.adversary.designs import ENUMERATED
from benchmarks.adversary.model import assessed
from benchmarks.adversary.search import Enumerated
from benchmarks.metrics import AREAS, DESIGNS, WORLDS, beside_others, tally_of
from benchmarks.worlds import ask, sparse
from fhat.stats.choosing.grid import thresholds_of
from fhat.stats.curves import threshold_grid
from fhat.stats.data.roc import Roc
from fhat.stats.intervals.areas import BandedArea, area_bounds
from fhat.stats.intervals.checkpoints import shares
from fhat.stats.intervals.operating_points import operating_bound
from fhat.stats.metrics.table import TABLE, metric_named, statistic_of
from tests.asking import population
from tests.error_rates.exact import lower, upper

AUC = statistic_of(TABLE["roc_auc"])
SCORES, LABELS = population(2000)


def separated(positives, negatives=20_000):
    labels = (np.arange(positives + negatives) < positives) * 1
    return {"scores": 0.2 + 0.6 * labels, "labels": labels, "sampling": "random"}


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001, 1e-6])
def test_with_no_error_seen_an_area_has_clopper_and_pearsons_bound(alpha):
    """The positives that a sample missed may all lie below every negative."""
    found = assessed(separated(30)).best.bounded(AUC, alpha, alpha)
    assert 1 - found.low == approx(1 - lower(30, 30, alpha), rel=0.02)


def test_in_a_batch_an_unseen_unit_stands_for_the_items_that_a_sample_can_miss():
    request = separated(1000, 9000) | {"scope": "batch"}
    found = assessed(request | {"labels": sparse(np.arange(0, 10_000, 10), request["labels"])}).best
    hidden = np.log(0.05) / np.log(0.9)
    as_ties = hidden / (1000 + hidden) / 2
    assert 1 - found.bounded(AUC, 0.05, 0.05).low == approx(as_ties, rel=0.1)


@pytest.mark.slow
def test_the_populations_on_which_the_adversary_broke_an_area():
    design = replace(ENUMERATED["Ranking: 3 strata"], metrics=("roc_auc", "average_precision"))
    levels = np.array([0.2, 0.05, 0.01])
    outcomes = Enumerated(design, "batch", tuple(levels))
    populations = {
        "average precision at its turning point": [0.98, 0.955, 0.0073],
        "a curved area": [0.42, 0.52, 0.2547],
        "the one error seen is the only one": [0.005, 0, 0],
        "a few errors among the highest scores": [0.03, 0, 0],
    }
    for name, rates in populations.items():
        misses, _ = outcomes.miss(design.settled(np.array(rates), "batch"))
        assert (misses.max(axis=(1, 2)) <= levels).all(), name


def test_average_precision_is_covered_at_its_turning_point():
    """With 90 of the 1,000 low scores positive it is at its least, and 20 labels often find none of them."""
    scores = np.repeat([0.9, 0.1], [10, 1000])
    truth = average_precision_score(np.arange(1010) < 100, scores)
    assert stats.hypergeom.pmf(0, 1000, 90, 20) > 0.1
    labels = sparse(np.arange(30), (scores > 0.5) * 1)
    batch = {"scores": scores, "labels": labels, "strata": (scores > 0.5) * 1, "sampling": "stratified"}
    answer = ask("gate", **batch, scope="batch", require={"average_precision": 0.5})
    assert 0.8 * truth < answer.categories[0].checks[0].low < truth


@pytest.mark.slow
def test_beside_delong_and_the_bootstrap():
    misses, distances = beside_others(0.8, 200, 0, 25)
    assert 1.05 < distances[2] / distances[1] < 1.3
    misses, _ = beside_others(0.99, 30, 0.04, 50)
    assert misses[2] <= 0.12 < min(misses[:2])


@pytest.mark.parametrize("design", ["300 weighted", "Reference of 1,000"])
@pytest.mark.slow
def test_an_area_is_covered(design):
    tally = tally_of([WORLDS["flat precision"]], DESIGNS[design], "future", AREAS, 80)
    assert tally.too_often(0.05) == []
    assert tally.width("roc_auc") < 0.2


def test_the_skipped_vary_as_much_as_any_outcome():
    """Skips among the lowest scores count as positives there, so they must give those positives' bound."""
    request = separated(300) | {
        "scores": np.concatenate([np.full(200, 0.9), np.full(100, 0.1), np.full(20_000, 0.5)])
    }
    skipped = ["skip" if 200 <= at < 300 else each for at, each in enumerate(request["labels"].tolist())]
    lows = [assessed(request | each).best.bounded(AUC, 0.05, 0.05).low for each in ({}, {"labels": skipped})]
    assert lows[1] == approx(lows[0], abs=0.004)


def test_a_queue_reads_an_area_at_its_checkpoints_share():
    first = ask("plan", scores=SCORES, require={"roc_auc": 0.8}, budget=300)
    plan = ask("plan", scores=SCORES, require={"roc_auc": 0.8}, budget=320, plan=first.plan)
    drawn = plan.categories[0].indices
    found = [
        assessed({"scores": SCORES, "plan": plan.plan, "labels": sparse(drawn[:n], LABELS)})
        for n in (300, 320)
    ]
    (units, rocs), share = (
        found[0].at_any_threshold.units,
        shares(2000, plan.plan.categories[0].focus, 300)[9],
    )
    right = area_bounds([BandedArea(AUC.metric, [units], rocs)], np.full((1, 1, 2), 0.05 * share))[0]
    assert np.array([own.at_any_threshold.bounds(AUC, 0.05, 0.05) for own in found]) == approx(
        np.array([right] * 2)
    )


@pytest.mark.parametrize(
    ("name", "chances"), [("recall_at_fpr:0.1", 1), ("recall_at_precision:0.9", 1 + 5 * np.log(2000))]
)
def test_an_operating_point_splits_its_rate_between_the_threshold_and_the_recall(name, chances):
    metric, roc, rates = metric_named(name), Roc.of(SCORES, np.array([1.0 - LABELS, LABELS])), {}

    def bound_at(threshold, statistic, alpha, side):
        rates[statistic == metric.constraint, side] = alpha
        return statistic.value(np.bincount(2 * (threshold <= SCORES) + LABELS, minlength=4).astype(float))

    assert [operating_bound(metric, roc, bound_at, 0.05, side) for side in (-1, 1)] == approx(
        [roc.value(metric)] * 2
    )
    constraint = {(True, metric.worse): 0.025 / chances, (True, -metric.worse): 0.025}
    assert rates == approx(constraint | {(False, -1): 0.025, (False, 1): 0.025})


POINT = statistic_of(metric_named("recall_at_fpr:0.1"))
WHOLE = {"scores": SCORES, "labels": LABELS, "sampling": "random", "metrics": [POINT.metric.name, "roc_auc"]}


def test_two_models_operating_points_share_the_rate():
    found = assessed(WHOLE | {"baseline": {"scores": SCORES}})
    own = found.best.bounded(POINT, 0.025, 0.025)
    assert found.difference.bounded(replace(POINT, paired=True), 0.05, 0.05).low == approx(own.low - own.high)


def test_copies_of_a_category_average_to_its_own_bounds():
    category = {"scores": SCORES, "labels": LABELS}
    request = {
        "categories": dict.fromkeys("abc", category),
        "sampling": "random",
        "metrics": WHOLE["metrics"],
    }
    answer, own = ask("estimate", **request, confidence=0.9), assessed(WHOLE).best
    area = own.bounded(AUC, 0.05, 0.05)
    assert answer.macro.metrics["roc_auc"].low == approx(area.low)
    assert area.value - answer.overall.metrics["roc_auc"].low == approx(area.value - area.low, rel=0.1)
    assert answer.macro.metrics[POINT.metric.name].low == approx(own.bounded(POINT, 0.05 / 3, 0.05).low)
    assert answer.weighted.metrics["roc_auc"].low == approx(area.low)


def test_certified_thresholds():
    costs = {"false_positive": 1, "false_negative": 1}
    batch = {key: WHOLE[key] for key in ("scores", "labels", "sampling")}
    advice = ask("matrix", **batch, error_costs=costs, max_fpr=0.1).categories[0].advice
    errors = int(((advice.certified_cost.threshold <= SCORES) != LABELS).sum())
    assert advice.certified_cost.cost == approx(
        upper(errors, 2000, 0.05 / (len(threshold_grid(assessed(batch).category)) + 1))
    )
    tried = len(thresholds_of(assessed(batch).category))
    flagged, point = advice.certified_at_fpr.threshold <= SCORES, advice.certified_at_fpr
    assert point.recall == approx(lower(int(flagged @ LABELS), int(LABELS.sum()), 0.005 / tried))
    assert 0.09 < upper(int(flagged @ (1 - LABELS)), int((1 - LABELS).sum()), 0.045) <= point.fpr == 0.1


@pytest.mark.parametrize("scope", ["batch", "future"])
def test_a_references_areas_rest_on_its_labels_where_no_rising_curve_fits_them(scope):
    scores, rates = np.array([0.95, 0.7, 0.3, 0.02]), np.array([0.94, 0.69, 0.33, 0.0])
    sizes = np.array([3000, 3000, 8000, 46_000])
    for order in ([0, 1, 2, 3], [3, 0, 1, 2]):
        positives = np.rint(sizes * rates[order]).astype(int)
        labels = np.concatenate([np.arange(size) < own for size, own in zip(sizes, positives, strict=True)])
        reference = {"scores": np.repeat(scores, sizes), "labels": labels * 1}
        request = {"scores": reference["scores"], "reference": reference, "scope": scope}
        found = assessed(request).findings["calibrated"].bounded(AUC, 0.05, 0.05)
        true = roc_auc_score(labels, reference["scores"])
        assert found.low < true < found.high
        assert min(true - found.low, found.high - true) < 0.01
