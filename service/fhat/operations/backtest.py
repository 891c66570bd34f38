"""`/v1/backtest`: how wrong were past estimates, once the truth came in?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fhat.operations.answer import Answer
from fhat.stats import backtest as stats
from fhat.stats.types import Floats, Notice
from fhat.wire.backtest import BacktestRequest, Run
from fhat.wire.limits import Limits
from fhat.wire.reading import Input


@dataclass(frozen=True)
class CategoryErrors:
    """One method's errors in one category."""

    name: str
    runs: int
    bias: float
    mean_absolute_error: float
    sd: float | None
    """The sample standard deviation of the error. Null with one trial."""


@dataclass(frozen=True)
class MethodRecord:
    """One method's errors, each being estimate − truth. Figures are null when `runs` is 0."""

    name: str
    runs: int
    """Runs that have an estimate and a truth."""
    undefined_runs: int
    """Runs that lack one of them. They are in no error, loss or sign test."""
    mean_truth: float | None = None
    bias: float | None = None
    """The mean error. Above 0, the method is optimistic."""
    mean_absolute_error: float | None = None
    mean_sd: float | None = None
    """The mean `sd` of the categories that have two trials or more. Null if none has."""
    expected_loss: float | None = None
    """The chance of a wrong decision, when a model is deployed if its estimate reaches `min`."""
    bad_deploy: float | None = None
    """The part of `expected_loss` that is wrong deployments."""
    missed_deploy: float | None = None
    """The part that is wrong rejections."""
    observed_loss: float | None = None
    """The share of the runs that were decided wrongly at `min`, with no normal model."""
    loss_curve: tuple[stats.Loss, ...] = ()
    """The same at each of `min_levels`."""
    coverage: stats.Coverage | None = None
    """Null when no run has an interval and a truth."""
    categories: tuple[CategoryErrors, ...] = ()
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class SignTest:
    """Two methods, on the runs of the same category and trial."""

    a: str
    b: str
    wins: int
    """Pairs in which `a` had the smaller absolute error."""
    losses: int
    """Pairs in which `b` had."""
    ties: int
    """Pairs with equal absolute errors. The test leaves them out."""
    unpaired: int
    """Runs of either method that have no partner. The test leaves them out."""
    p_value: float
    """Exact and two-sided, with no correction for the number of tests. 1 when no pair differs."""


@dataclass(frozen=True, repr=False)
class BacktestAnswer(Answer):
    """How wrong each method was, and which was less wrong."""

    min: float
    methods: tuple[MethodRecord, ...]
    """In order of first appearance."""
    sign_tests: tuple[SignTest, ...]
    """One for every two methods."""
    input: Input | None = None
    """How the tables were read, if there were any."""


def backtest(request: BacktestRequest, limits: Limits) -> BacktestAnswer:
    """Return each method's record, and the sign tests between the methods."""
    methods: dict[str, list[Run]] = defaultdict(list)
    for run in request.runs:
        methods[run.method].append(run)
    limits.check("max_methods", len(methods), "methods", "/runs")
    limits.check("max_categories", len({run.category for run in request.runs}), "categories", "/runs")
    work = len(request.runs) * max(len(request.min_levels), len(methods))
    limits.check("max_rows", work, "runs times minimums, or runs times methods", "/runs")
    minimums = [request.min, *request.min_levels]
    records = tuple(_record(name, runs, minimums) for name, runs in methods.items())
    return BacktestAnswer(request.min, records, tuple(_sign_tests(methods)))


def _column(runs: list[Run], field: str) -> Floats:
    """Return that field of each run, with NaN for null."""
    return np.array([getattr(run, field) for run in runs], dtype=np.float64)


def _defined(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.estimate is not None and run.truth is not None]


def _record(name: str, sent: list[Run], minimums: list[float]) -> MethodRecord:
    coverage = stats.coverage(_column(sent, "low"), _column(sent, "high"), _column(sent, "truth"))
    runs = _defined(sent)
    undefined = len(sent) - len(runs)
    if not runs:
        return MethodRecord(name, 0, undefined, coverage=coverage, notices=tuple(_notices(undefined, 0)))
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault(run.category, len(numbers)) for run in runs], dtype=np.int64)
    estimates = _column(runs, "estimate")
    truths = _column(runs, "truth")
    errors, sizes = estimates - truths, np.bincount(groups)
    biases, sds = stats.moments(errors, groups)
    absolutes, _ = stats.moments(np.abs(errors), groups)
    rows = zip(numbers, sizes.tolist(), biases.tolist(), absolutes.tolist(), sds.tolist(), strict=True)
    loss, *curve = stats.losses(estimates, truths, groups, minimums)
    return MethodRecord(
        name=name,
        runs=len(runs),
        undefined_runs=undefined,
        mean_truth=float(truths.mean()),
        bias=float(errors.mean()),
        mean_absolute_error=float(np.abs(errors).mean()),
        mean_sd=float(sds[sizes > 1].mean()) if sizes.max() > 1 else None,
        expected_loss=loss.expected_loss,
        bad_deploy=loss.bad_deploy,
        missed_deploy=loss.missed_deploy,
        observed_loss=loss.observed_loss,
        loss_curve=tuple(curve),
        coverage=coverage,
        categories=tuple(
            CategoryErrors(category, size, bias, absolute, sd if size > 1 else None)
            for category, size, bias, absolute, sd in rows
        ),
        notices=tuple(_notices(undefined, int(np.sum(sizes == 1)))),
    )


def _notices(undefined: int, single: int) -> Iterator[Notice]:
    if undefined:
        yield Notice.of("undefined_runs", undefined=undefined)
    if single:
        yield Notice.of("single_trial", single=single)


def _sign_tests(methods: dict[str, list[Run]]) -> Iterator[SignTest]:
    slots: dict[tuple[str, str], int] = {}
    columns = []
    for name, sent in methods.items():
        runs = _defined(sent)
        at = np.array([slots.setdefault((run.category, run.trial), len(slots)) for run in runs], np.int64)
        columns.append((name, at, _column(runs, "estimate") - _column(runs, "truth")))
    for done, (a, at_a, errors_a) in enumerate(columns, 1):
        by_slot = np.full(len(slots), np.nan)
        by_slot[at_a] = errors_a
        for b, at_b, errors_b in columns[done:]:
            wins, losses, ties = stats.signs(by_slot[at_b], errors_b)
            unpaired = len(at_a) + len(at_b) - 2 * (wins + losses + ties)
            yield SignTest(a, b, wins, losses, ties, unpaired, stats.sign_test(wins, losses))
