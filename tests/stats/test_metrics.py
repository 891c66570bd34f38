"""A ratio metric is one row of the table, and all else follows from it."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

import fhat
from benchmarks.adversary.designs import ENUMERATED, SIMULATED
from benchmarks.adversary.model import FURTHER, ROWS, missed
from benchmarks.adversary.search import Enumerated, climb
from benchmarks.worlds import beyond_chance
from fhat.stats.estimators.lewis import as_sample
from fhat.stats.metrics.statistic import Metric, Statistic
from fhat.stats.metrics.table import HEADLINE


def test_the_range_and_the_better_way_follow_from_the_weights():
    found = {name: (ROWS[name].range, ROWS[name].better) for name in ("f1", "fpr", "prevalence", "cost")}
    assert found == {"f1": ((0, 1), 1), "fpr": ((0, 1), -1), "prevalence": ((0, 1), 0), "cost": ((0, 10), -1)}
    assert Statistic(ROWS["cost"], paired=True).range == (-10, 10)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("name", [*HEADLINE, *FURTHER])
def test_the_directions_cover_every_way_in_which_a_positive_moves_a_statistic(name, paired):
    statistic, rng = Statistic(ROWS[name], paired), np.random.default_rng(0)
    counts = rng.integers(1, 30, (8 if paired else 4, 500)).astype(float)
    for group, ways in enumerate(statistic.directions(1)):
        turned = counts.copy()
        turned[2 * group : 2 * group + 2] += [[-1], [1]]
        moves = set(np.sign((statistic.of(turned) - statistic.of(counts)).round(10)).tolist()) - {0}
        assert moves <= set(ways) if paired else moves == set(ways)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([(1, 0, 0, 0), (0, 1, 1, 1)], "none above"), ([(0, 0, 1, 2), (1, 1, 1, 3)], "one way")],
)
def test_a_row_that_the_bounds_cannot_serve_is_refused(weights, cause):
    with pytest.raises(ValueError, match=cause):
        Metric("odd", "odd", *weights, "", "")


def test_a_rate_gets_clopper_and_pearsons_bounds():
    (found,) = as_sample(np.array([190.0, 7, 10, 40])).bounds([Statistic(ROWS["fpr"])], 0.025, 0.025)
    assert found == approx(tuple(stats.binomtest(10, 200).proportion_ci()))


@pytest.mark.parametrize("scope", ["batch", "future"])
def test_the_adversary_finds_no_population_on_which_a_new_rows_bound_misses_too_often(scope):
    design = replace(ENUMERATED["5 labels on each side"], metrics=FURTHER)
    for found in climb(Enumerated(design, scope, (0.2, 0.05, 0.0001)), np.random.default_rng(0)):
        assert found.level / 10 * (found.level > 0.01) <= found.miss <= found.level * (1 + 1e-9), (
            found.describe()
        )


@pytest.mark.parametrize("name", ["Queue", "Against a baseline, queue"])
@pytest.mark.slow
def test_a_queue_bounds_a_new_row(name):
    design, rng = SIMULATED[f"Further metrics: {name}"], np.random.default_rng(0)
    rates = design.settled(design.column("errors"), "batch")
    outcomes = (design.outcome(rng, "batch", lambda labels: rng.binomial(labels, rates)) for _ in range(12))
    bounds = np.array([design.bounds([each.request], (0.05,))[0, 0] for each in outcomes])
    misses = missed(bounds, design.truth(rates)).sum(axis=0)
    assert not beyond_chance(misses.max(), 12, 0.05, misses.size)
    ranges = np.diff([Statistic(ROWS[each], design.paired).range for each in FURTHER]).ravel()
    assert (np.diff(bounds.mean(axis=0)).ravel() < 0.7 * ranges).all()


GATE = """
import fhat
batch = {"scores": [0.9] * 30 + [0.1] * 170, "labels": [1] * 20 + [0] * 175 + [1] * 5, "sampling": "random"}
answer = fhat.gate(**batch, require={"jaccard": 0.3})
assert "Jaccard index is 0.571" in fhat.render(answer)
print(fhat.to_json(answer.categories[0].checks[0]))
"""


def test_one_more_row_in_the_table_is_enough_to_gate_on_a_metric(tmp_path):
    table = shutil.copytree(Path(fhat.__file__).parent, tmp_path / "fhat") / "stats/metrics/table.py"
    row, first = (
        'Metric("jaccard", "Jaccard index", (0, 0, 0, 1), (0, 1, 1, 1), *_NEITHER),',
        'Metric("precision",',
    )
    table.write_text(table.read_text("utf-8").replace(first, row + first), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    check = json.loads(subprocess.check_output([sys.executable, "-c", GATE], env=environment))
    assert (check["metric"], check["verdict"]) == ("jaccard", "pass")
    assert check["low"] == approx(stats.beta.ppf(0.05, 20, 16))
