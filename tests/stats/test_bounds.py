"""The estimators' parts, against SciPy, brute force and cases worked by hand."""

import itertools

import numpy as np
import pytest
from scipy import stats

from benchmarks.adversary.model import assessed
from fhat.stats.data.ranks import Ranked, band_of
from fhat.stats.intervals import checkpoints
from fhat.stats.intervals.exact import hypergeometric_bound
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE, TABLE, statistic_of
from fhat.stats.planning import allocation, overlap


@pytest.mark.parametrize(
    ("found", "drawn", "size"), [(0, 20, 100), (3, 20, 100), (20, 20, 100), (7, 90, 100), (40, 500, 20_000)]
)
def test_the_hypergeometric_bound_inverts_scipys_test(found, drawn, size):
    marked = np.arange(size + 1)
    assert (
        hypergeometric_bound(found, drawn, size, 0.05)
        == marked[stats.hypergeom.cdf(found, size, marked, drawn) > 0.05].max()
    )


def test_the_hypergeometric_bound_of_a_vast_batch_is_the_binomial_one():
    assert hypergeometric_bound(3, 100, 10**12, 0.025) / 1e12 == pytest.approx(
        stats.beta.ppf(0.975, 4, 97), rel=1e-6
    )


@pytest.mark.parametrize("shape", [(3, 2, 1), (40, 1, 1), (500, 0.1, 5), (3000, 5, 0.2)])
def test_lewis_bounds_are_near_the_quantiles_of_the_poisson_binomial(shape):
    chances = np.random.default_rng(0).beta(*shape[1:], shape[0])
    mass = np.ones(1)
    for chance in chances:
        mass = np.convolve(mass, [1 - chance, chance])
    evidence = assessed({"scores": chances, "threshold": 0, "scope": "batch"}).best.evidence
    for alpha, side in itertools.product((0.05, 0.001), (-1, 1)):
        exact = mass.cumsum().searchsorted(alpha if side < 0 else 1 - alpha)
        found = len(chances) * evidence.bound(HEADLINE["precision"], alpha, side)
        assert -0.5 <= side * (found - exact) <= 1.5


def test_metrics_and_differences_by_hand():
    counts = np.array([80, 5, 3, 12.0])
    assert [each.value(counts) for each in HEADLINE.values()] == [12 / 15, 12 / 17, 24 / 32, 92 / 100]
    # The baseline flags two more negatives, and misses four of the model's positives.
    paired = np.array([78, 5, 0, 4, 2, 0, 3, 8.0])
    assert statistic_of(HEADLINE["f1"].metric, True).value(paired) == pytest.approx(24 / 32 - 16 / 30)
    others = [(Statistic(TABLE[name], paired=True), paired) for name in ("mcc", "balanced_accuracy")]
    for statistic, at in (
        (HEADLINE["f1"], counts),
        (statistic_of(HEADLINE["recall"].metric, True), paired),
        *others,
    ):
        numeric = [
            (statistic.value(at + step) - statistic.value(at)) / 1e-4 for step in 1e-4 * np.eye(len(at))
        ]
        assert statistic.gradient(at) == pytest.approx(numeric, abs=1e-5)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_an_areas_gradient_is_its_finite_difference(name):
    area, masses = TABLE[name], np.array([[0, 0, 3, 9, 0, 40.0], [0, 7, 4, 0, 2, 1]])
    numeric = [
        (area.of(masses + step) - area.of(masses)) / 1e-6 for step in 1e-6 * np.eye(12).reshape(12, 2, 6)
    ]
    assert area.gradient(masses).ravel() == pytest.approx(numeric, abs=1e-6)


def test_a_long_column_answers_alike_before_and_after_its_sort():
    values, edges = np.random.default_rng(0).integers(0, 50, 200_000) / 50, np.array([0.1, 0.5, 0.98])
    lazy, eager = Ranked(values), Ranked(np.sort(values), rising=True)
    assert lazy.histogram(edges).tolist() == eager.histogram(edges).tolist()
    assert [each.total() for each in lazy.split(0.5)] == pytest.approx(
        [each.total() for each in eager.split(0.5)]
    )
    assert (band_of(edges, values) == np.digitize(values, edges)).all()


@pytest.mark.parametrize("power", [-320, -44, 0, 38, 300])
def test_a_long_column_is_counted_exactly_at_many_edges(power):
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(size=30_000) * 10.0**power, [0.0, -0.0, 0.5] * 100])
    edges = np.concatenate([values[:60], np.nextafter(values[:60], np.inf), [0.0, -0.0, 0.5, np.inf]])
    assert Ranked(values).below(edges).tolist() == [(values < edge).sum() for edge in edges]


def test_no_stratum_loses_a_label_when_the_budget_grows():
    sizes, rates = np.array([5000, 300, 300, 12, 1, 40]), np.array([0.02, 0.3, 0.3, 1, 1, allocation.IDLE])
    shares = np.array(
        [allocation.share_out(sizes, rates, budget) for budget in [*range(1, 200), *range(5600, 5654)]]
    )
    assert shares.sum(axis=1).tolist() == [*range(1, 200), *range(5600, 5654)]
    assert (np.diff(shares, axis=0) >= 0).all()
    assert (shares <= sizes).all()


@pytest.mark.parametrize("items", [1, 10, 999, 10**7])
def test_the_checkpoints_spend_the_error_rate_once(items):
    assert checkpoints.shares(items, 300).sum() == pytest.approx(1)
    assert checkpoints.checkpoints(items)[-1] == items


def test_flattening_meets_its_bound_on_independent_categories():
    sizes, rates, rng = np.array([9000, 900, 100]), np.array([0.01, 0.1, 1]), np.random.default_rng(0)
    flat = overlap.flattened(rates, overlap.flattening([(sizes, rates)] * 30, 3))
    highest = np.max([rng.permutation(np.repeat(flat, sizes)) for _ in range(30)], axis=0)
    assert 2.4 < highest.sum() / (sizes @ flat) < 3.1
