"""The estimators' parts, against SciPy, brute force and cases worked by hand."""

import itertools

import numpy as np
import pytest
from scipy import stats

from fhat.stats.data.ranks import Ranked, band_of
from fhat.stats.estimators.lewis import lewis
from fhat.stats.intervals import checkpoints
from fhat.stats.intervals.bonferroni import box_bound
from fhat.stats.intervals.bootstrap import _two_weights
from fhat.stats.intervals.cells import plain_cell
from fhat.stats.intervals.evidence import quantile
from fhat.stats.intervals.exact import hypergeometric_bound
from fhat.stats.intervals.method_by_design import from_cells
from fhat.stats.metrics.table import DIFFERENCES, HEADLINE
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


def _flagged(size, wrong, right, future):
    cells = [plain_cell(0, 0, np.zeros(3)), plain_cell(1, size, np.array([wrong, right, 0.0]))]
    return from_cells(cells, np.array([0, 0, wrong, right]) * size / (wrong + right), future)


@pytest.mark.parametrize("future", [False, True])
@pytest.mark.parametrize(("size", "wrong", "right"), [(1000, 0, 30), (1000, 6, 24), (100, 4, 86)])
def test_the_draws_of_one_cell_give_its_exact_bounds(size, wrong, right, future):
    evidence, precision = _flagged(size, wrong, right, future), HEADLINE["precision"]
    for side in (-1, 1):
        simulated = quantile(evidence.draws(100_000).of(precision, side), 0.05, side)
        assert simulated == pytest.approx(evidence.closed_form(precision, 0.05, side), abs=0.003)


@pytest.mark.parametrize("future", [False, True])
@pytest.mark.parametrize("metric", list(HEADLINE))
def test_the_bound_for_tiny_error_rates_is_wider_than_the_simulated_one(metric, future):
    rows = [(0, 5000, [99, 0, 0]), (0, 300, [45, 5, 0]), (1, 200, [8, 31, 1]), (1, 400, [1, 19, 0])]
    evidence = from_cells(
        [plain_cell(g, n, np.array(seen, float)) for g, n, seen in rows],
        np.array([5270, 30, 60, 540.0]),
        future,
    )
    for side in (-1, 1):
        simulated = quantile(evidence.draws(200_000).of(HEADLINE[metric], side), 0.001, side)
        assert 0 <= side * (box_bound([evidence], HEADLINE[metric], 0.001, side) - simulated) < 0.27


@pytest.mark.parametrize("shape", [(3, 2, 1), (40, 1, 1), (500, 0.1, 5), (3000, 5, 0.2)])
def test_lewis_quantiles_are_those_of_the_poisson_binomial(shape):
    chances = np.random.default_rng(0).beta(*shape[1:], shape[0])
    mass = np.ones(1)
    for chance in chances:
        mass = np.convolve(mass, [1 - chance, chance])
    evidence = lewis((Ranked(np.empty(0)), Ranked(chances)), future=False)
    for alpha, side in itertools.product((0.05, 0.001), (-1, 1)):
        exact = mass.cumsum().searchsorted(alpha if side < 0 else 1 - alpha)
        assert 0 <= side * (evidence.positives(1, alpha, side) - exact) <= 1


def test_metrics_and_differences_by_hand():
    counts = np.array([80, 5, 3, 12.0])
    assert [each.value(counts) for each in HEADLINE.values()] == [12 / 15, 12 / 17, 24 / 32, 92 / 100]
    # The baseline flags two more negatives, and misses four of the model's positives.
    paired = np.array([78, 5, 0, 4, 2, 0, 3, 8.0])
    assert DIFFERENCES["f1"].value(paired) == pytest.approx(24 / 32 - 16 / 30)
    for statistic, at in ((HEADLINE["f1"], counts), (DIFFERENCES["recall"], paired)):
        numeric = [
            (statistic.value(at + step) - statistic.value(at)) / 1e-4 for step in 1e-4 * np.eye(len(at))
        ]
        assert statistic.gradient(at) == pytest.approx(numeric, abs=1e-5)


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


@pytest.mark.parametrize("spread", [0, 1e-12, 1e-8, 1e-6, 1e-3, 1, 10])
def test_two_weights_keep_the_sums_of_any_weights(spread):
    rng = np.random.default_rng(0)
    for largest in rng.choice([1, 1, 1.7, 0.3, 1e-14], 300):
        weights = largest * np.exp(-spread * rng.exponential(size=rng.integers(1, 20)))
        sums = np.array([(weights**power).sum() for power in (1, 2, 3)])
        sizes, labels = np.array(_two_weights(*sums.tolist())).T
        assert (labels >= 0).all()
        assert [labels @ sizes**power for power in (1, 2, 3)] == pytest.approx(sums, rel=1e-6, abs=1e-14)
