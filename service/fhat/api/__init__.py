"""The Python API. Import its names from `fhat`."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, Literal, Unpack, cast

from fhat import operations, reports
from fhat.api import fields, kinds
from fhat.api.arrays import as_document, as_runs
from fhat.api.service import RETRIES, TIMEOUT, Service
from fhat.api.stored import as_records
from fhat.api.tables import is_table, read_tables, refuse_doubted_frames, refuse_without_table
from fhat.operations.backtest import BacktestAnswer
from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.choose import ChooseAnswer
from fhat.operations.estimate import EstimateAnswer
from fhat.operations.gate import GateAnswer
from fhat.operations.matrix import MatrixAnswer
from fhat.operations.plan import PlanAnswer
from fhat.operations.trend import TrendAnswer
from fhat.wire.limits import Limits
from fhat.words.front_ends import FRAMES, PYTHON, worded_for


class _Routes:
    """Keywords are the fields of the route's request. Bad input raises `InputError`."""

    def _run(self, route: str, document: Mapping[str, Any]) -> Any:
        return operations.run(route, document, Limits())

    @worded_for(PYTHON)
    def _of_batch(self, route: str, scores: Any, given: Mapping[str, Any]) -> Any:
        if not is_table(scores, given):
            refuse_without_table(given)
            document = as_document(scores, given)
            refuse_doubted_frames(given)
            return self._run(route, document)
        with worded_for(FRAMES):
            return self._run(route, read_tables(route, scores, given))

    def estimate(
        self, scores: kinds.Column | kinds.Table | None = None, **given: Unpack[fields.Estimate]
    ) -> EstimateAnswer:
        """How good is this classifier, and how sure are we?"""
        return cast(EstimateAnswer, self._of_batch("estimate", scores, given))

    def gate(
        self, scores: kinds.Column | kinds.Table | None = None, **given: Unpack[fields.Gate]
    ) -> GateAnswer:
        """May it ship? The answer is true only for a pass."""
        return cast(GateAnswer, self._of_batch("gate", scores, given))

    def choose(
        self, scores: kinds.Column | kinds.Table | kinds.Tables | None = None, **given: Unpack[fields.Choose]
    ) -> ChooseAnswer:
        """Which of these should ship, and at which threshold? Several tables come in a dict, by name."""
        return cast(ChooseAnswer, self._of_batch("choose", scores, given))

    def plan(
        self, scores: kinds.Column | kinds.Table | kinds.Tables | None = None, **given: Unpack[fields.Plan]
    ) -> PlanAnswer:
        """Which items should we label? Keep the answer or its `plan`, and pass it with the labels."""
        return cast(PlanAnswer, self._of_batch("plan", scores, given))

    def calibrate(
        self, scores: kinds.Column | kinds.Table | None = None, **given: Unpack[fields.Calibrate]
    ) -> CalibrateAnswer:
        """What probability does a score stand for?"""
        return cast(CalibrateAnswer, self._of_batch("calibrate", scores, given))

    def matrix(
        self, scores: kinds.Column | kinds.Table | None = None, **given: Unpack[fields.Matrix]
    ) -> MatrixAnswer:
        """How many categories, and which, reach each precision and recall?"""
        return cast(MatrixAnswer, self._of_batch("matrix", scores, given))

    @worded_for(PYTHON)
    def backtest(
        self, runs: Sequence[Mapping[str, Any]] | kinds.Array, **given: Unpack[fields.Backtest]
    ) -> BacktestAnswer:
        """How wrong were past estimates? `runs` is a list of dicts, or a data frame with a row per run."""
        return cast(BacktestAnswer, self._run("backtest", as_document(None, given) | {"runs": as_runs(runs)}))

    @worded_for(PYTHON)
    def trend(self, records: Iterable[Any] | Path, **given: Unpack[fields.Trend]) -> TrendAnswer:
        """How is it doing over time, and has it broken? `records` are those of answers, or a file of them."""
        return cast(
            TrendAnswer, self._run("trend", as_document(None, given) | {"records": as_records(records)})
        )


class Client(_Routes):
    """The same calls, answered by the service at `url`. Raises `ServiceError` when that gives no answer.

    `token` defaults to FHAT_API_TOKEN. `timeout` is the longest silence, in seconds. A service that is
    busy or cannot be reached is tried `retries` more times.
    """

    def __init__(
        self, url: str, *, token: str | None = None, timeout: float = TIMEOUT, retries: int = RETRIES
    ) -> None:
        self._service = Service(url, token, timeout, retries)

    def _run(self, route: str, document: Mapping[str, Any]) -> Any:
        return self._service.post(route, document)


_HERE = _Routes()
estimate, gate, choose, plan = _HERE.estimate, _HERE.gate, _HERE.choose, _HERE.plan
calibrate, matrix, backtest, trend = _HERE.calibrate, _HERE.matrix, _HERE.backtest, _HERE.trend


def to_json(answer: object) -> str:
    """An answer as the service sends it, or a part of one, such as a plan to store."""
    return operations.to_json(answer).decode()


def partition_records(partition: kinds.Table, number: int, **given: Unpack[fields.Estimate]) -> list[str]:
    """Return the record of one partition of a large table as JSON, or none if it has no rows.

    It is for the workers of Dask or Spark, and needs `time`. `trend` adds the partitions' records up. A task
    that runs twice counts once, since its `batch_id` follows from the time and the partition's `number`.
    """
    if not len(cast(Sized, partition)):
        return []
    given["batch_id"] = f"{given.get('batch_id') or given.get('time')}/{number}"
    given["include_record"] = True
    return [to_json(estimate(partition, **given).record)]


@worded_for(PYTHON)
def render(
    answer: object, format: Literal["text", "markdown", "junit", "html"] = "text", *, verbose: bool = False
) -> str:
    """An answer as a report. `verbose` text has every table, as the other formats do.

    For the page's matrix, ask with `include_matrix=True`.
    """
    return reports.render(answer, format, verbose=verbose)
