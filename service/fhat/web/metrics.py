"""What `/metrics` shows: the service's counters, and the answers about named models."""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, InfoMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from fhat import __version__
from fhat.stats.types import Notice
from fhat.web.gauges import HELP, Exported, groups_of, outdated_by
from fhat.web.logs import log
from fhat.web.series import SeriesStore
from fhat.web.settings import Settings
from fhat.web.tallies import Tallies

EXPOSITION = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, float("inf"))
"""Seconds, from a probe to the dearest request that the default limits allow."""
_ALERTED = (200, 500, 503)
"""These statuses are shown from the start: Prometheus misses the first rise of a series that it never saw at
0."""


def _store(settings: Settings, folder: Path) -> SeriesStore:
    return SeriesStore(folder / "series.sqlite", settings.max_series, settings.series_ttl_seconds)


def _with(answer: Exported, notice: Notice) -> Exported:
    return replace(answer, notices=(*answer.notices, notice))


class Exporter:
    """Writes the series of the answers that name a model. No fault of their file fails a request."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._store = _store(settings, folder)
        self._with_slices = settings.export_slices

    def export(self, answer: object) -> tuple[object, dict[str, int]]:
        """Return the answer, with a notice if not all of it could be shown, and what there is to count."""
        if not isinstance(answer, Exported) or answer.model is None:
            return answer, {}
        model = {"model": answer.model, "stage": answer.stage}
        groups = [part for part in groups_of(answer, model) if self._with_slices or "slice" not in part.key]
        try:
            dropped = self._store.write(groups, outdated_by(answer, model))
        except (OSError, sqlite3.Error):
            log.exception("The series of models could not be written.")
            return _with(answer, Notice.of("series_dropped.store")), {"errors": 1}
        if dropped.own:
            answer = _with(answer, Notice.of("series_dropped", count=dropped.own))
        return answer, {"dropped": sum(dropped)}


class Metrics:
    """One worker's view of the metrics that all workers share. No fault of their files fails a request."""

    def __init__(self, settings: Settings, folder: Path, routes: Sequence[str]) -> None:
        self._store = _store(settings, folder)
        self._tallies = Tallies(folder / "tallies.sqlite")
        self._routes = routes

    def count_request(self, route: str, status: int, seconds: float, more: Mapping[str, int]) -> None:
        """Count a request, and `more`, which its export counted. `route` must have no space in it."""
        bucket = bisect_left(_BUCKETS, seconds)
        counts = {f"status {route} {status}": 1, f"bucket {route} {bucket}": 1}
        self._tallies.add({**counts, f"seconds {route}": seconds, **more})

    def exposition(self) -> bytes:
        """Return Prometheus's text. The service's counters are served even when the rest cannot be read."""
        try:
            lines = self._store.lines()
        except (OSError, sqlite3.Error):
            lines = {}
            log.exception("The series of models could not be read.")
            self._tallies.add({"errors": 1})
        families = (
            f"# HELP {name} {HELP[name]}\n"
            f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n{''.join(samples)}"
            for name, samples in lines.items()
        )
        return generate_latest(self) + "".join(families).encode()

    def collect(self) -> Iterator[Metric]:
        """Yield the service's own metrics, as `generate_latest` asks for them."""
        totals = self._tallies.totals()
        answered = {tuple(key.split()[1:]) for key in totals if key.startswith("status ")}
        answered |= {(route, str(status)) for route in self._routes for status in _ALERTED}
        requests = CounterMetricFamily("fhat_requests", "Requests answered.", labels=("route", "status"))
        for route, status in sorted(answered):
            requests.add_metric((route, status), totals[f"status {route} {status}"])
        seconds = HistogramMetricFamily(
            "fhat_request_duration_seconds", "From headers to answer.", labels=("route",)
        )
        for route in sorted({route for route, _ in answered}):
            counts = accumulate(totals[f"bucket {route} {at}"] for at in range(len(_BUCKETS)))
            buckets = list(zip(map(floatToGoString, _BUCKETS), counts, strict=True))
            seconds.add_metric((route,), buckets, totals[f"seconds {route}"])
        yield from (requests, seconds)
        yield InfoMetricFamily("fhat_build", "The version of fhat.", {"version": __version__})
        yield CounterMetricFamily("fhat_dropped_series", "Series over FHAT_MAX_SERIES.", totals["dropped"])
        yield CounterMetricFamily("fhat_export_errors", "Failures to write or read series.", totals["errors"])
