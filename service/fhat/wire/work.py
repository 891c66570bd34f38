"""One estimate of a request's work, from all its dimensions.

The figures are somewhat under what `benchmarks/work.py` measures on the machine of docs/speed.md. So a
request that is refused by them would not have fitted, and the service's clock stops those that turn out
dearer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from fhat.stats.data.batch import Batch, Category
from fhat.stats.metrics.ranking import Area, OperatingPoint
from fhat.stats.progress import Work
from fhat.wire.requests import BatchRequest, EstimateRequest, GateRequest, MatrixRequest

_PER_ROW, _PER_LABEL, _PER_STRATUM = 1e-8, 5e-8, 2e-6
"""Seconds, like those that follow."""
_PER_CATEGORY, _PER_REFERENCE = 5e-4, 2e-3
_PER_SAMPLE, _PER_METRIC = 1e-3, 1e-4
_PER_AREA, _PER_POINT = 0.003, 0.03
"""Of the bounds on a metric of the ranking, in a category or a slice."""
_BYTES_PER_ROW, _BYTES_PER_PLANNED_ROW, _BYTES_PER_STRATUM = 12, 40, 2000
"""What stays in memory for each, until the answer is made."""
_GRANTED_PER_CATEGORY, _GRANTED_PER_QUEUE = 0.1, 1.0
"""Seconds for a request whose work is mostly its many categories: about twice what an undecided gate takes.
Such requests have always been answered, and must be on a slow machine too."""


def _seconds(category: Category, batch: Batch, has_bounds: bool) -> Iterator[tuple[str, float]]:
    """By the dimension that a caller would cut."""
    rows, slices = len(category.scores), len(category.slice_sizes)
    yield "scores", (_PER_ROW * rows + _PER_LABEL * len(category.labels)) * (1 + len(category.slices))
    yield "`strata`", _PER_STRATUM * len(category.strata.names if category.strata else ()) * (1 + slices)
    has_sample = bool(len(category.labels) or category.reference or category.calibrator)
    each = _PER_CATEGORY + _PER_SAMPLE * has_bounds * has_sample
    yield "categories", each + _PER_REFERENCE * bool(category.reference)
    yield "`slices`", each * slices
    kinds = Counter(type(metric) for metric in batch.metrics)
    of_counts = (len(batch.metrics) - kinds[Area] - kinds[OperatingPoint]) * _PER_METRIC
    yield "`metrics`", of_counts * has_bounds * (1 + slices)
    is_sampled = has_sample and not category.fully_labelled
    of_ranking = kinds[Area] * _PER_AREA + kinds[OperatingPoint] * _PER_POINT * is_sampled
    yield "metrics of the ranking", of_ranking * has_bounds * (1 + slices)


def work_of(batch: Batch, request: BatchRequest) -> Work:
    """Of the batch that was read from this request."""
    has_bounds = isinstance(request, EstimateRequest | GateRequest)
    seconds: dict[str, float] = defaultdict(float)
    memory: dict[str, float] = defaultdict(float)
    for category in batch.categories:
        for dimension, own in _seconds(category, batch, has_bounds):
            seconds[dimension] += own
        is_lean = has_bounds and (category.fully_labelled or not len(category.labels))
        memory["scores"] += len(category.scores) * (_BYTES_PER_ROW if is_lean else _BYTES_PER_PLANNED_ROW)
        memory["`strata`"] += _BYTES_PER_STRATUM * len(category.strata.names if category.strata else ())
    is_taxonomy = seconds["categories"] > sum(seconds.values()) / 2 and not isinstance(request, MatrixRequest)
    each = _GRANTED_PER_QUEUE if batch.plan and batch.plan.stopping == "anytime" else _GRANTED_PER_CATEGORY
    return Work(dict(seconds), dict(memory), each * len(batch.categories) * is_taxonomy)
