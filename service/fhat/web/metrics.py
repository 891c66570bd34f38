"""What `/metrics` shows: the service's counters, and the answers about named models."""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, product
from pathlib import Path

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, InfoMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from fhat import __version__
from fhat.operations import ROUTES
from fhat.stats.types import Notice
from fhat.web.counters import Counters
from fhat.web.gauges import HELP, Exported, groups_of, outdated_by
from fhat.web.logs import log
from fhat.web.series import SeriesStore
from fhat.web.settings import Settings

EXPOSITION = "text/plain; version=0.0.4; charset=utf-8"

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, float("inf"))
"""Seconds, from a probe to the dearest request that the default limits allow."""
_ALERTED = (200, 500, 503)
"""These statuses are shown from the start: Prometheus misses the first rise of a series that it never saw at
0."""

_STATUSES = range(200, 600)
_POSTED = tuple(f"/v1/{name}" for name in ROUTES)
_COUNTED = (*_POSTED, "/", "/docs", "/healthz", "/metrics", "/openapi.yaml", "/readyz", "other")
"""The routes by which requests are counted. A client could vary a path without end."""


def _with(answer: Exported, notice: Notice) -> Exported:
    return replace(answer, notices=(*answer.notices, notice))


class Metrics:
    """The metrics of all processes that are forked after it is made. No fault of a file fails a request."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._with_slices = settings.export_slices
        self._store = SeriesStore(folder / "series.sqlite", settings.max_series, settings.series_ttl_seconds)
        requests = product(["requests"], _COUNTED, _STATUSES)
        durations = product(["seconds"], _COUNTED, (*_BUCKETS, "sum"))
        self._counters = Counters([*requests, *durations, "dropped", "errors"])

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Count an answered request."""
        bucket = _BUCKETS[bisect_left(_BUCKETS, seconds)]
        counts = {("requests", route, status): 1, ("seconds", route, bucket): 1}
        self._counters.add({**counts, ("seconds", route, "sum"): seconds})

    def export(self, answer: object) -> object:
        """Write the series of an answer that names a model. Return it, with a notice if any are missing."""
        if not isinstance(answer, Exported) or answer.model is None:
            return answer
        model = {"model": answer.model, "stage": answer.stage}
        groups = [part for part in groups_of(answer, model) if self._with_slices or "slice" not in part.key]
        try:
            dropped = self._store.write(groups, outdated_by(answer, model))
        except (OSError, sqlite3.Error):
            log.exception("The series of models could not be written.")
            self._counters.add({"errors": 1})
            return _with(answer, Notice.of("series_dropped.store"))
        self._counters.add({"dropped": sum(dropped)})
        return _with(answer, Notice.of("series_dropped", count=dropped.own)) if dropped.own else answer

    def exposition(self) -> bytes:
        """Return Prometheus's text. The service's counters are served even when the rest cannot be read."""
        try:
            lines = self._store.lines()
        except (OSError, sqlite3.Error):
            lines = {}
            log.exception("The series of models could not be read.")
            self._counters.add({"errors": 1})
        families = (
            f"# HELP {name} {HELP[name]}\n"
            f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n{''.join(samples)}"
            for name, samples in lines.items()
        )
        return generate_latest(self) + "".join(families).encode()

    def collect(self) -> Iterator[Metric]:
        """Yield the service's own metrics, as `generate_latest` asks for them."""
        requests = CounterMetricFamily("fhat_requests", "Requests answered.", labels=("route", "status"))
        for route, status in product(_COUNTED, _STATUSES):
            if (total := self._counters["requests", route, status]) or (
                route in _POSTED and status in _ALERTED
            ):
                requests.add_metric((route, str(status)), total)
        seconds = HistogramMetricFamily(
            "fhat_request_duration_seconds", "From headers to answer.", labels=("route",)
        )
        for route in _COUNTED:
            counts = accumulate(self._counters["seconds", route, bucket] for bucket in _BUCKETS)
            buckets = list(zip(map(floatToGoString, _BUCKETS), counts, strict=True))
            seconds.add_metric((route,), buckets, self._counters["seconds", route, "sum"])
        dropped, errors = self._counters["dropped"], self._counters["errors"]
        yield from (requests, seconds)
        yield InfoMetricFamily("fhat_build", "The version of fhat.", {"version": __version__})
        yield CounterMetricFamily("fhat_dropped_series", "Series over FHAT_MAX_SERIES.", dropped)
        yield CounterMetricFamily("fhat_export_errors", "Failures to write or read series.", errors)
