"""The memory that a request keeps until it is answered, predicted from its dimensions alone."""

from collections import defaultdict
from collections.abc import Sequence

from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.requests import MeasuringRequest, PlanRequest

_BYTES_PER_ROW = 12
"""A row's score, decision and label."""
_BYTES_PER_NUMBER = 8
"""Each further number that is worked out for a row, such as its stratum or its probability."""
_BYTES_PER_SHARED_LABEL = 130
"""What the averages take for each labelled item that several categories have."""
_BYTES_PER_UNEQUAL_LABEL = 150
"""What a label takes beyond that if the items have weights or clusters."""
_BYTES_PER_STRATUM = 8800
"""What a stratum takes in each part, with its forecast."""


def strata_of(category: Category) -> int:
    """Return the caller's strata, each of which a judge cuts in about three."""
    return len(category.strata.names if category.strata else ()) * (1 if category.judge is None else 3)


def _of_rows(request: BatchRequest, category: Category) -> int:
    """Return what a category's rows keep. A sample or a plan adds a number, and with scores two more."""
    has_bounds = isinstance(request, MeasuringRequest) and not isinstance(request, PlanRequest)
    is_lean = has_bounds and (category.fully_labelled or not len(category.labels))
    numbers = 0 if is_lean else 3 if category.has_scores else 1
    return len(category.scores) * (_BYTES_PER_ROW + numbers * _BYTES_PER_NUMBER)


def _of_slices(request: BatchRequest, category: Category) -> int:
    """Return what a category's slices keep. Each column copies its rows, half as large without scores."""
    saved = 0 if category.has_scores else len(category.scores) * _BYTES_PER_ROW // 2
    return len(category.slices) * (_of_rows(request, category) - saved)


def memory_of(request: BatchRequest, batches: Sequence[Batch]) -> dict[str, float]:
    """Return the bytes that these batches keep without a gate's forecasts, by the dimension to cut."""
    memory: dict[str, float] = defaultdict(float)
    for category in (category for batch in batches for category in batch.categories):
        memory["scores" if category.has_scores else "decisions"] += _of_rows(request, category)
        memory["`slices`"] += _of_slices(request, category)
        if category.weights or category.clusters:
            memory["labels"] += _BYTES_PER_UNEQUAL_LABEL * len(category.labels)
        memory["`strata`"] += _BYTES_PER_STRATUM * strata_of(category) * (1 + len(category.slice_sizes))
    for batch in batches:
        if len(batch.categories) > 1:
            memory["labels"] += _BYTES_PER_SHARED_LABEL * len(batch.categories[0].labels)
    return memory


def memory_of_forecasts(batch: Batch) -> int:
    """Return the bytes that forecasts for all the categories would add.

    Each row gets a stratum and a probability, and its score is sorted, also in each column of slices.
    """
    numbers = sum(
        len(category.scores) * (2 + category.has_scores) * (1 + len(category.slices))
        for category in batch.categories
    )
    return numbers * _BYTES_PER_NUMBER
