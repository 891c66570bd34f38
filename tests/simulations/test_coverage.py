"""Each side of each interval misses no more often than it says. `benchmarks/` has the full runs."""

import pytest

from benchmarks import calibration, categories, coverage
from benchmarks.worlds import Tally, synthetic

pytestmark = pytest.mark.slow

SCOPES = ["batch", "future"]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(
    ("design", "kind", "prevalence", "widest"),
    [
        ("random 20", "tied", 0.5, 0.5),
        ("random 300", "cluster", 0.15, 0.25),
        ("5 strata of 30", "overconfident", 0.02, 0.7),
        ("weighted 200", "cluster", 0.15, 0.4),
    ],
)
def test_labels_cover_whatever_the_scores(design, kind, prevalence, widest, scope):
    tally = coverage.simulate(synthetic(kind, prevalence), 2000, coverage.DESIGNS[design], scope, 200)
    assert not tally.too_often(coverage.ALPHA)
    assert tally.width(("assisted", "f1")) < widest


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("name", ["40 strata of 2", "40 strata, 5 of 6 labelled", "random 900 of 1,000"])
def test_tiny_and_mostly_labelled_strata_cover(name, scope):
    tally = coverage.simulate(*coverage.HARD[name], scope, 250)
    assert not tally.too_often(coverage.ALPHA)
    assert tally.width(("assisted", "f1")) < 0.25


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(("prevalence", "size"), [(0.3, 10), (0.01, 400), (0.3, 2000)])
def test_lewis_covers_on_calibrated_scores(prevalence, size, scope):
    assert not coverage.simulate_lewis(synthetic("calibrated", prevalence), size, scope, 500).too_often(
        coverage.ALPHA
    )


def test_the_check_catches_a_wrong_bound():
    tally = coverage.simulate_lewis(synthetic("cluster", 0.1), 300, "batch", 100)
    assert ("lewis", "recall") in tally.too_often(coverage.ALPHA)


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(
    "move", [lambda _: None, calibration.piled, lambda world: calibration.tilted(world, -4)]
)
def test_a_reference_covers_when_the_scores_move(move, scope):
    world = synthetic("overconfident", 0.1)
    tally = calibration.simulate(
        calibration.draws(world, 300, 100, move(world), scope, 2000), scope, confidence=0.9
    )
    assert not [key for key in tally.too_often(0.05) if key[0] == "ours"]
    assert tally.width(("ours", "f1")) < 0.77


def test_a_changed_prevalence_is_corrected_and_covered():
    world, plain, adjusted = synthetic("calibrated", 0.1, spread=2.5), Tally(), Tally()
    for tally, adjust in ((plain, False), (adjusted, True)):
        calibration.simulate(
            calibration.with_more_positives(world, 4, 50),
            tally=tally,
            adjust_prevalence=adjust,
            confidence=0.9,
        )
    assert ("ours", "precision") in plain.too_often(0.05)
    assert not [key for key in adjusted.too_often(0.05) if key[0] == "ours"]
    assert adjusted.error(("ours", "precision")) < plain.error(("ours", "precision")) / 2


@pytest.mark.parametrize(
    ("kind", "scope", "labelled"),
    [
        ("multiclass", "batch", 300),
        ("multiclass", "future", 300),
        ("copies", "future", 300),
        ("copies", "batch", 0),
    ],
)
def test_averages_cover_although_items_are_shared(kind, scope, labelled):
    tally = categories.averages_covered(kind, scope, labelled, 80)
    assert not tally.too_often(0.05)
    assert tally.width(("macro", "f1")) < 0.2
