"""Which classes a request has: those that it names, or else those that appear in its items."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from fhat.stats.data.ids import name_text
from fhat.wire.names import first_spellings, name_key, tidy
from fhat.wire.requests import BatchRequest

MARK = re.compile(r"-\d+")
"""A negative number, which mostly marks the rows to leave out."""


def class_names(request: BatchRequest) -> Any:
    """The request's `classes` or, where its decisions are names, all that they and the labels name."""
    if request.classes is not None or request.decisions is None:
        return request.classes
    has_scores = request.scores is not None or request.probabilities is not None
    if (has_scores and request.score_of == "positive") or (
        request.task is None and _are_binary(request.decisions)
    ):
        return None
    parts = [request, request.baseline, request.reference]
    decided = names_in(part.decisions for part in parts if part and part.decisions is not None)
    labelled = names_in(part.labels.values for part in (request, request.reference) if part and part.labels)
    # A negative number that is never a decision mostly marks the rows to leave out, and gets an error.
    names = [*decided, *(name for name in labelled if not MARK.fullmatch(name))]
    # A stored plan must draw the same items, so the classes that it names stay as it has them.
    planned = [name for name in names if request.plan and name in request.plan.by_name]
    first = first_spellings([*planned, *map(tidy, names)])
    return sorted({*planned, *first.values()})


def are_classes_seen(request: BatchRequest) -> bool:
    """Tell whether the request's classes, if it has any, are just those that appear in its items."""
    if request.input and request.input.classes_seen:
        return True
    return request.classes is None and request.decisions is not None


def names_in(columns: Iterable[Any]) -> list[str]:
    """Return the different names in these columns, in the order in which they first appear."""
    entries = (entry for column in columns for entry in as_list(column))
    names = dict.fromkeys(
        name for entry in entries for name in (entry if isinstance(entry, list) else [entry])
    )
    texts = (name_text(name) for name in names if name is not None and name == name)
    return [text for text in texts if name_key(text) != "skip"]


def _are_binary(decisions: Any) -> bool:
    """A missing one is no class's name, and gets its own error."""
    if isinstance(decisions, np.ndarray):
        return bool((np.isin(decisions, (0, 1)) | (decisions % 1 != 0)).all())
    return all(each in (0, 1, None) or (isinstance(each, float) and each % 1) for each in decisions)


def as_list(column: Any) -> Any:
    return column.tolist() if isinstance(column, np.ndarray) else column
