"""Would the tests notice a wrong error rate? Run as `python -m benchmarks.mutations`.

Each place that spends or shares an error rate is broken in turn, in a copy of the package, and a test in
`tests/error_rates` must then fail. A new such place gets a line here.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]

MUTATIONS = {
    "test_gate_levels.py": {
        "operations/assessment/category.py": [
            ("(1 - batch.confidence) / 2", "1 - batch.confidence"),
        ],
        "operations/assessment/review.py": [
            ("statistics, alpha, alpha", "statistics, 2 * alpha, alpha"),
        ],
        "operations/estimate.py": [
            ("bounds(statistics, alpha, alpha)", "bounds(statistics, 2 * alpha, alpha)"),
            ("average.estimate(over, alpha)", "average.estimate(over, 2 * alpha)"),
        ],
        "operations/gate/__init__.py": [
            ("/ max(1, *chances_to_pass)", ""),
        ],
        "operations/gate/checks.py": [
            ("alpha / (len(checks) - wanted + 1)", "alpha"),
            ("alpha / (pooled + sum(checks))", "alpha"),
            ("(pooled + sum(checks))", "max(sum(checks), 1)"),
            ("wanted * max(checks)", "max(checks)"),
        ],
        "operations/gate/next_step.py": [
            ("1 - alpha / _STRICTER", "1 - alpha"),
        ],
        "operations/matrix/__init__.py": [
            (".confidence) / len(assessments)", ".confidence)"),
        ],
        "operations/matrix/category_curve.py": [
            ("alpha /= 2 * len(grid)", "alpha /= 2"),
            ("alpha /= 2 * len(grid)", "alpha /= len(grid)"),
            (" and not assessment.design.is_queue", ""),
            ("bounds(statistics, alpha, None)", "bounds(statistics, 2 * alpha, None)"),
        ],
        "stats/curves.py": [
            ("positives - hits, alpha)", "positives - hits, 2 * alpha)"),
        ],
        "stats/calibration/reliability.py": [
            ("both[::-1], alpha)", "both[::-1], 2 * alpha)"),
        ],
        "stats/intervals/exact.py": [
            ("betaincinv(successes, failures + 1, alpha)", "betaincinv(successes, failures, alpha)"),
            ("betainccinv(successes + 1, failures, alpha)", "betainccinv(successes, failures, alpha)"),
            ("middle, size) > alpha", "middle, size) > 1.5 * alpha"),
        ],
    },
    "test_queues.py": {
        "stats/intervals/betting.py": [
            ("enough = -np.log(alpha)", "enough = -np.log(5 * alpha)"),
            ("enough = -np.log(alpha)", "enough = -np.log(1.1 * alpha)"),
            ("alpha *= 1 - _NUISANCE", "pass"),
            ("np.array([0.2, 0.3,", "np.array([0.3, 0.3,"),
            ("(0, 1), alpha, side)", "(0, 1), 2 * alpha, side)"),
            ("0, alpha / 2, side)", "0, alpha, side)"),
            ("1, alpha / 2, opposite", "1, alpha, opposite"),
        ],
        "stats/intervals/checkpoints.py": [
            ("(1 - reserve) * weights", "weights"),
            ("alpha * self._share(at, statistic)", "alpha * self._share(at, statistic) ** (side > 0)"),
            ("alpha * self._share(at, statistic)", "alpha * self._share(at, statistic) ** (side < 0)"),
            ("self._shares[at:].sum()", "self._shares.sum()"),
            ("group, alpha * share, side", "group, alpha, side"),
        ],
        "stats/intervals/category_averages.py": [
            ("low / len(parts)", "low"),
            ("high / len(parts)", "high"),
        ],
    },
    "test_simulated_bounds.py": {
        "stats/intervals/evidence.py": [
            ("expected = alpha * size", "expected = 1.2 * alpha * size"),
            ("_BEYOND = 25", "_BEYOND = 10"),
        ],
        "stats/intervals/bonferroni.py": [
            ("copies = len(parts) *", "copies ="),
            ("        alpha /= 2\n", ""),
            ("alpha / len(parts) / len(needed)", "alpha / len(needed)"),
            ("alpha / len(parts) / len(needed)", "alpha / len(parts)"),
        ],
        "stats/intervals/exact.py": [
            ("(-ndtri(alpha) * deviation", "(-ndtri(20 * alpha) * deviation"),
            ("gammainccinv(shape, alpha)", "gammainccinv(shape, 2 * alpha)"),
        ],
        "stats/intervals/imaginary_label.py": [
            ("return -np.log((np.arange", "return -0.9 * np.log((np.arange"),
            ("            if is_last:\n", "            if True:\n"),
        ],
        "stats/intervals/placements.py": [
            ("{1: 1, 2: 4}", "{1: 1, 2: 1}"),
        ],
        "stats/intervals/bootstrap.py": [
            ("_LOST_DEGREES = 2", "_LOST_DEGREES = 1"),
        ],
        "stats/intervals/bootstrap_batch.py": [
            ("max(third + 2 * slope**3, 2 * slope * both)", "third + 2 * slope**3"),
        ],
        "stats/intervals/category_covariance.py": [
            ("np.maximum(whole[0] - shown[0], 0)", "0"),
        ],
        "stats/intervals/cells.py": [
            ("not summary.drew_as_designed", "False"),
        ],
        "stats/intervals/category_averages.py": [
            ("quantile(draws[0], low, -1)", "quantile(draws[0], 1.5 * low, -1)"),
            ("quantile(draws[1], high, 1)", "quantile(draws[1], 1.5 * high, 1)"),
            ("skewness = third / variance**1.5", "skewness = -2.0"),
        ],
        "stats/intervals/summed_draws.py": [
            ("chosen[:, np.argsort(self._slopes @ chosen)]", "chosen"),
        ],
    },
    "test_tilting.py": {
        "stats/intervals/tilting.py": [
            ("rank_of_bound(plain, alpha) / plain", "alpha"),
            ("shape * math.log1p(-tilt)", "-shape * tilt"),
            ("trials * np.log1p(gained)", "trials * gained"),
            ("_RARE = 0.1", "_RARE = 0"),
            ("found if error <= _MOST_ERROR else None", "found"),
        ],
    },
    "test_references.py": {
        "stats/calibration/prevalence.py": [
            ("float(-ndtri(alpha))", "1.96"),
            ("self.tilt, *between.tolist()]", "self.tilt]"),
            ("for each in splits)", "for each in [])"),
        ],
        "stats/estimators/label_shift.py": [
            ("self._readings(low), self", "self._readings(_ADVICE_LEVEL), self"),
            ("self._draws(draws_needed(alpha), alpha)", "self.draws(draws_needed(alpha))"),
            ("positives(group, alpha / 2, side)", "positives(group, alpha, side)"),
            ("(1 - 2 * share), alpha / 2)", "(1 - 2 * share), alpha)"),
        ],
        "operations/gate/checks.py": [
            ("why_not or _two_readings(rival)", "why_not"),
        ],
        "operations/assessment/category.py": [
            ("(self.rival(self.best) or self.best).ranking", "self.best.ranking"),
        ],
    },
    "test_slices.py": {
        "operations/gate/goals.py": [
            ("levels.passing / halves", "levels.passing"),
            ("levels.failing / (2 * len(found))", "levels.failing / 2"),
        ],
        "operations/requirements.py": [
            ("len(self.requirements) + len(self.gaps)", "min(len(self.requirements) + len(self.gaps), 1)"),
        ],
        "stats/intervals/checkpoints.py": [
            ("queue.whole or queue", "queue"),
        ],
        "stats/intervals/bonferroni.py": [
            ("alpha / len(ratios)", "alpha"),
            ("alpha / len(sizes)", "alpha"),
            ("alpha / (1 + evidence.future)", "alpha"),
        ],
        "stats/intervals/weighted_mean.py": [
            ("alpha / 2 / len(evidence)", "alpha / len(evidence)"),
            ("furthest(gap * most, gap * least)", "gap * least"),
        ],
    },
    "test_ranking.py": {
        "stats/intervals/areas.py": [
            ("quantile(draws, alpha, side) if", "quantile(draws, 1.5 * alpha, side) if"),
            ("-math.log(alpha / 2)", "-math.log(alpha)"),
            (" * model.scatter(size)", ""),
            ("draws -= 2 * bias", "draws -= 0 * bias"),
            ("_masses if summary.future else _counts", "_masses"),
            ("area.least(seen, added)", "area.of(seen + added)"),
        ],
        "stats/designs/by_rank.py": [
            ("-1 / np.log1p(-1 / heaviest[is_open])", "1"),
        ],
        "stats/intervals/rank_evidence.py": [
            ("alpha * self.share", "alpha"),
            ("alpha / len(self.rocs)", "alpha"),
        ],
        "stats/intervals/operating_points.py": [
            ("alpha / chances", "alpha"),
            ("_ruled_out(metric, roc, bound_at, alpha / 2)", "_ruled_out(metric, roc, bound_at, alpha)"),
            ("_RECALL, alpha / 2", "_RECALL, alpha"),
        ],
        "stats/intervals/rank_averages.py": [
            ("alpha / len(self._rankings)", "alpha"),
            ("share / 2", "share"),
            ("alpha * ranking.evidence.share", "4 * alpha"),
        ],
        "operations/matrix/threshold_advice.py": [
            ("alpha / len(grid)", "alpha"),
            ("_RECALL, alpha / 2", "_RECALL, alpha"),
        ],
    },
    "test_units.py": {
        "stats/intervals/bootstrap_units.py": [
            ("self._summary.heaviest / self._summary.growth", "np.ones(2) / self._summary.growth"),
            ("single.ravel()", "masses.ravel()"),
            ("-math.log(alpha / 2)", "-math.log(alpha)"),
            ("for each in by_class.tilts]", "for each in by_class.tilts[-4:]]"),
            ("totals[..., None] + noise", "totals[..., None] + 0.7 * noise"),
        ],
        "stats/data/units.py": [
            ("sizes**2 @ sizes / (sizes @ sizes)", "sizes @ sizes / sizes.sum()"),
        ],
        "stats/designs/by_unit.py": [
            ("(future or table.sample.by_cluster)", "future"),
            ("return ClusteredQueue(table.queue, before)", "return table.queue"),
            ("return totals, vectors.reshape(", "return totals, 0.3 * vectors.reshape("),
        ],
        "stats/designs/by_rank.py": [
            ("if by_unit and future:", "if False:"),
        ],
        "stats/intervals/bonferroni.py": [
            (" * max(part.unit_size for part in parts)", ""),
            ("found / evidence.unit_size, (items - found) / evidence.unit_size", "found, items - found"),
        ],
        "stats/data/batch.py": [
            ("np.arange(len(self.scores))) / self.unit_size", "np.arange(len(self.scores)))"),
            (".max()), clusters.least_large)", ".max()), 1)"),
        ],
    },
    "test_alarm.py": {
        "stats/records/alarm.py": [
            ("(_PRIOR, wealth) >= 1", "(_PRIOR, wealth) >= 0.9"),
            ("evidence.max() >= _LEAST_EVIDENCE and ", ""),
            ("added.ravel() / most)", "(added.ravel() - 0.1) / most)"),
            ("cell.size / drawn / (1 - _STAKES)", "cell.size / drawn / (1 - _STAKES) * 1.1"),
            ("else -_STAKES * expected", "else -_STAKES * expected * 0.9"),
        ],
        "operations/trend/alarms.py": [("self.seconds, _MOST_SHARE)", "self.seconds, 1)")],
        "operations/trend/__init__.py": [
            ("len(own.requirements) for own in limited.values()", "1 for own in limited.values()"),
        ],
    },
    "test_recovery.py": {
        "stats/records/alarm.py": [
            ("_RECOVERED = 20", "_RECOVERED = 10"),
            ("if under_peak < 0:", "if under_peak < 1:"),
            ("if under_peak < 0:", "if False:"),
            ("min(under_peak, _RELAPSE)", "under_peak"),
            ("_log(rounds[at].years)", "-np.inf"),
        ],
        "stats/records/recovery.py": [
            (" @ labels", "[:, :SKIP] @ labels[:SKIP]"),
            ("(sizes * worst)[risks > most_risk].sum()", "0"),
            ("own[at] / chances[at]", "own[at] / chances.max()"),
            ("if cell.others:", "if False:"),
        ],
    },
    "test_notices.py": {
        "stats/estimators/lewis.py": [
            ("[alpha if side < 0 else 1 - alpha]", "[2 * alpha if side < 0 else 1 - alpha]"),
        ],
        "stats/calibration/reliability.py": [
            ("* 2 * distinct", "* 2"),
        ],
        "stats/designs/random.py": [
            ("_NOT_RANDOM / (2 * len(tails))", "_NOT_RANDOM"),
        ],
        "stats/calibration/drift.py": [
            ("_DRIFT_ALPHA / 2, side", "_DRIFT_ALPHA, side"),
            ("-np.log(_DRIFT_ALPHA)", "-np.log(2 * _DRIFT_ALPHA)"),
        ],
        "operations/assessment/objections.py": [
            ("_MISCALIBRATED = 0.05", "_MISCALIBRATED = 0.1"),
            ("_SURPLUS = 0.005", "_SURPLUS = 0.01"),
            ("_HIDDEN = 0.01", "_HIDDEN = 0.02"),
        ],
    },
}
"""By the tests that should notice, and by file: what stands there, and what takes its place."""
CASES = [
    (tests, file, *each) for tests, files in MUTATIONS.items() for file, own in files.items() for each in own
]


def is_noticed(tests, file, right, wrong):
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copytree(ROOT / "service/fhat", Path(folder, "fhat")) / file
        source = path.read_text(encoding="utf-8")
        if source.count(right) != 1:
            raise SystemExit(f"{right!r} stands {source.count(right)} times in {file}. Update this list.")
        path.write_text(source.replace(right, wrong), encoding="utf-8")
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-x",
            "-q",
            "-p",
            "no:cacheprovider",
            f"tests/error_rates/{tests}",
        ]
        run = subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONPATH": folder}, capture_output=True)
    return run.returncode == 1 and b"AssertionError" in run.stdout  # A crash would prove nothing.


if __name__ == "__main__":
    cases = [each for each in CASES if all(word in " ".join(each) for word in sys.argv[1:])]
    with ThreadPoolExecutor(2) as threads:
        unnoticed = [
            case
            for case, noticed in zip(cases, threads.map(lambda case: is_noticed(*case), cases), strict=True)
            if not noticed
        ]
    for _, file, right, wrong in unnoticed:
        print(f"No test noticed {wrong!r} for {right!r} in {file}")
    print(f"{len(cases) - len(unnoticed)} of {len(cases)} mutations were noticed")
    sys.exit(bool(unnoticed))
