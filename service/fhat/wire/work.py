"""A request's work, predicted from its dimensions alone, so that the same request always fares alike.

The prices are fitted to random requests of `benchmarks/work.py`, so that few take longer than predicted.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from pydantic import BaseModel

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Strata
from fhat.stats.metrics.ranking import Area, OperatingPoint
from fhat.stats.metrics.table import reported
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.candidates import Entrant
from fhat.wire.column import Column
from fhat.wire.kinds import SentLabels
from fhat.wire.limits import SMALL, Limits
from fhat.wire.memory import memory_of, memory_of_forecasts, strata_of
from fhat.wire.requests import (
    ChoiceFields,
    GateRequest,
    MeasuringRequest,
    PlanRequest,
    RecordingRequest,
    limited_metrics,
)

Steps: TypeAlias = Iterable[tuple[str, str, float]]
"""Steps of work, each as the dimension that a caller would cut, the kind of step, and how many there are."""

_PRICES = {
    "row": 7e-7,
    "row without a score": 1e-7,
    "category": 0.0022,
    "fit": 0.0072,
    "fit for a plan": 0.023,
    "curve": 0.006,
    "clustered curve": 0.03,
    "part": 0.0021,
    "sampled part": 0.0055,
    "part of a queue": 0.02,
    "stratum": 1.8e-5,
    "stratum of a queue": 5.3e-4,
    "metric": 8.2e-4,
    "average": 0.01,
    "metric of a queue": 0.0087,
    "area": 0.014,
    "point": 0.03,
    "sampled point": 0.21,
    "ranked row": 8.8e-7,
    "search": 0.03,
    "search on units": 0.3,
    "searched row": 9e-6,
    "limit in a search": 0.02,
    "byte to explain": 1e-8,
    "column to explain": 0.002,
    "wrong item": 1e-5,
    "draft": 0.0028,
    "forecast": 0.0097,
    "forecast of a plan": 0.0065,
    "forecast of a queue": 0.01,
    "forecast on strata": 0.0034,
    "recorded part": 1e-4,
    "category of a trend": 0.025,
    "period": 3e-4,
    "audited period": 0.0013,
    "metric of a period": 4e-5,
    "metric of an audited period": 2e-4,
}
"""Seconds for each kind of step. A part is a category, or a slice of one."""
_GATES_OF_A_BAND, _LINES_OF_A_BAND = 150, 8
"""The search for a band costs about so many gates for classes, and otherwise so many for a threshold."""
_FORECAST_SECONDS, _MOST_FORECAST_SECONDS = 4, 60
"""What a gate may spend on forecasts for each mebibyte of data, and in all. No verdict needs them."""
SMALL_WORK_SECONDS = 8
"""What a small request may take by default."""
_SMALL_WITH_FORECASTS = 7
"""Its forecasts never take it beyond this, which stays under ten seconds on a busy machine too."""


def _of_reading(request: BatchRequest, category: Category) -> Steps:
    dimension, kind = ("scores", "row") if category.has_scores else ("decisions", "row without a score")
    yield dimension, kind, len(category.scores) * (1 + len(category.slices))
    yield "categories", "category", 1
    yield "`explain`", "byte to explain", sum(column.values.nbytes for column in category.traits.values())
    yield "`explain`", "column to explain", len(category.traits)
    yield (
        "`include_errors`",
        "wrong item",
        min(getattr(request, "include_errors", 0), len(category.labels)) / 2,
    )
    fits = bool(category.reference) + (category.judge is not None)
    yield "categories", "fit for a plan" if isinstance(request, PlanRequest) else "fit", fits
    if not isinstance(request, MeasuringRequest) or getattr(request, "include_matrix", False):
        yield "categories", "clustered curve" if category.clusters else "curve", 1


def steps_of_bounds(batch: Batch, category: Category, is_queue: bool) -> Steps:
    """Yield the steps of a category's bounds, on all its items and on each slice."""
    slices = len(category.slice_sizes)
    kinds = Counter(map(type, batch.metrics))
    areas, points = kinds[Area], kinds[OperatingPoint]
    models = 1 if category.baseline is None else 2
    is_sampled = not category.fully_labelled
    for dimension, parts in (("categories", models), ("`slices`", models * slices)):
        yield dimension, "part of a queue" if is_queue else "sampled part" if is_sampled else "part", parts
    parts = (1 + slices) * models
    yield "`strata`", "stratum of a queue" if is_queue else "stratum", parts * strata_of(category)
    yield (
        "`metrics`",
        "metric of a queue" if is_queue else "metric",
        parts * (len(batch.metrics) - areas - points),
    )
    ranking = "metrics of the ranking" if areas + points > 1 else "`slices`" if slices else "categories"
    yield ranking, "area", parts * areas
    yield ranking, "sampled point" if is_sampled or category.clusters else "point", parts * points
    yield (
        ranking if areas + points > 1 else "scores",
        "ranked row",
        (areas + points) * models * len(category.scores) * (1 + len(category.slices)),
    )


def _of_forecasts(request: BatchRequest, category: Category, share: float) -> Steps:
    """Yield the steps of a category's forecasts. `share` is that of the categories which get one."""
    slices = len(category.slice_sizes)
    strata = strata_of(category)
    checks = (
        share * (len(limited_metrics(request)) + len(category.require) + len(category.at_most)) * (1 + slices)
    )
    is_plan = isinstance(request, PlanRequest)
    yield "categories", "draft", share
    yield "`slices`" if slices else "categories", "forecast of a plan" if is_plan else "forecast", checks
    yield "categories", "forecast of a queue", checks * (request.plan is not None and not is_plan)
    yield "`strata`", "forecast on strata", checks * math.sqrt(strata)  # Like strata are merged.
    yield "`strata`", "stratum", share * strata


def steps_of_verdict(request: BatchRequest, batch: Batch) -> Steps:
    """Yield the steps of an answer without its forecasts."""
    is_queue = bool(batch.plan and batch.plan.stopping == "anytime")
    for category in batch.categories:
        yield from _of_reading(request, category)
        if isinstance(request, MeasuringRequest) and not isinstance(request, PlanRequest):
            yield from steps_of_bounds(batch, category, is_queue)
    if isinstance(request, RecordingRequest):
        yield from steps_of_averages(batch)


def steps_of_averages(batch: Batch) -> Steps:
    """Yield the steps of the categories' averages on each slice."""
    if len(batch.categories) > 1:
        yield "`slices`", "average", len(batch.slice_sizes) * len(reported(batch.metrics))


def steps_of_candidate(entrant: Entrant, batch: Batch) -> Steps:
    """Yield the steps of one candidate's verdict, and of its searches."""
    request = entrant.request
    has_band = entrant.request.review == "search"
    gates = _GATES_OF_A_BAND if has_band and batch.top_class else 1
    for dimension, kind, count in steps_of_verdict(request, batch):
        yield "`candidates`" if dimension == "categories" else dimension, kind, count * gates
    for category in batch.categories if not batch.top_class else ():
        if has_band or entrant.is_searched(category):
            lines = (1 + len(category.slice_sizes)) * (_LINES_OF_A_BAND if has_band else 1)
            is_plain = request.sampling in (None, "random") and not (
                batch.plan or category.clusters or category.weights
            )
            is_plain &= category.fully_labelled or (batch.scope == "future" and category.judge is None)
            yield "searches", "search" if is_plain else "search on units", lines
            yield "searches", "searched row", 0 if is_plain else lines * len(category.scores)
            yield "searches", "limit in a search", lines * len(limited_metrics(request))


def _of_all_forecasts(request: BatchRequest, batch: Batch, share: float) -> Steps:
    for category in batch.categories:
        yield from _of_forecasts(request, category, share)


def most_forecasts(batch: Batch, request: GateRequest, limits: Limits) -> int:
    """Return how many categories an undecided gate has the time and the memory to make a forecast for."""
    size = limits.counted_bytes(least_bytes(request))
    count = len(batch.categories)
    spare = min(_FORECAST_SECONDS * max(size / SMALL, 1), _MOST_FORECAST_SECONDS)
    if size < SMALL:
        verdict = sum(seconds_of(steps_of_verdict(request, batch)).values())
        spare = min(spare, max(_SMALL_WITH_FORECASTS - verdict, 0))
    share = spare / sum(seconds_of(_of_all_forecasts(request, batch, 1)).values())
    if allowed := limits.allowance(size < SMALL):
        room = max(allowed.memory - sum(memory_of(request, [batch]).values()), 0)
        share = min(share, room / memory_of_forecasts(batch))
    return int(min(share, 1) * count)


def steps_of(request: BatchRequest, batch: Batch, limits: Limits) -> Steps:
    """Yield the steps of the batch that was read from this request, as if its gate were undecided."""
    yield from steps_of_verdict(request, batch)
    if isinstance(request, GateRequest):
        share = most_forecasts(batch, request, limits) / len(batch.categories)
        yield from _of_all_forecasts(request, batch, share)
    elif isinstance(request, PlanRequest):
        yield from _of_all_forecasts(request, batch, 1)


def steps_of_choice(request: ChoiceFields, candidates: Sequence[tuple[Entrant, Batch]]) -> Steps:
    """Yield the steps of these candidates and their searches, as if the choice were undecided."""
    for entrant, batch in candidates:
        yield from steps_of_candidate(entrant, batch)
    yield from _of_all_forecasts(request, candidates[0][1], 1)


def seconds_of(steps: Steps) -> dict[str, float]:
    """Return the time that the steps take, by dimension."""
    seconds: dict[str, float] = defaultdict(float)
    for dimension, kind, count in steps:
        seconds[dimension] += _PRICES[kind] * count
    return seconds


def _bytes_of_names(column: Column) -> int:
    """Return what a column's names take beyond one character each."""
    if len(column) >= SMALL or getattr(column.values, "ndim", 1) > 1:
        return 0
    words = column.words
    lengths = np.array([len("".join(word or "")) for word in words.values], np.int64)
    return int(np.maximum(lengths - 1, 0)[words.codes].sum())


def least_bytes(part: Any) -> int:
    """Return the size of the shortest JSON that could hold the columns in this part of a request.

    An entry takes a digit and a comma, a fraction two more characters, and a decision its name. So neither
    blanks nor compression make a difference.
    """
    if isinstance(part, BaseModel | dict):
        decisions = getattr(part, "decisions", None)
        return sum(map(least_bytes, dict(part).values())) + (_bytes_of_names(decisions) if decisions else 0)
    if isinstance(part, SentLabels):
        return least_bytes(part.column) * (1 if part.index is None else 2)
    values = part.codes if isinstance(part, Strata) else part.values if isinstance(part, Column) else ()
    if not isinstance(values, np.ndarray):
        return 2 * len(values)
    may_have_fractions = values.dtype.kind == "f" and values.size < SMALL
    return 2 * (
        values.size + (int(np.count_nonzero(values != np.trunc(values))) if may_have_fractions else 0)
    )
