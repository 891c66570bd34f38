"""One precision per batch. JSON cannot say it per column, and a service must answer as this process does."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fhat.wire.column import Column

_SCORES = ("scores", "probabilities")
_OWN_THRESHOLD = ("baseline", "reference", "training")
"""The parts of a request that inherit no threshold."""
_LARGEST_HALF = float(np.finfo(np.float16).max)


def one_precision(batch: Mapping[str, Any]) -> dict[str, Any]:
    """Return the batch at one precision.

    With float32 scores, all is compared as float32. Otherwise a float32 0.7 of another model is 0.7.
    """
    batch = half_precision(batch)
    if isinstance(systems := batch.get("systems"), dict):
        by_name = {
            name: one_precision(system) if isinstance(system, dict) else system
            for name, system in systems.items()
        }
        return {**batch, "systems": by_name}
    if any(_has_type(column, np.float32) for column in _scores(batch)):
        return {**batch, "float32": True}
    return _widened(batch)


def half_precision(fields: Mapping[str, Any], threshold: Any = None) -> dict[str, Any]:
    """Return the fields with float16 scores as float32, and their threshold rounded as they were.

    `threshold` is an inherited one.
    """
    threshold = fields.get("threshold", threshold)
    found = dict(fields)
    for name, value in fields.items():
        if isinstance(value, dict) and name not in ("plan", "calibrator"):
            found[name] = half_precision(value, None if name in _OWN_THRESHOLD else threshold)
        elif _has_type(value, np.float16):
            found[name] = _with_values(value, _values(value).astype(np.float32))
            if (
                name in _SCORES
                and "decisions" not in fields
                and isinstance(threshold, float)
                and abs(threshold) <= _LARGEST_HALF
            ):
                found["threshold"] = float(np.float16(threshold))
    return found


def _values(column: Any) -> Any:
    return column.values if isinstance(column, Column) else column


def _with_values(column: Any, values: Any) -> Column:
    return replace(column, values=values) if isinstance(column, Column) else Column(values)


def _has_type(column: Any, kind: type) -> bool:
    return isinstance(values := _values(column), np.ndarray) and values.dtype == kind


def _scores(batch: Mapping[str, Any]) -> Iterator[Any]:
    yield from map(batch.get, _SCORES)
    for parts in (batch.get("categories"), batch.get("candidates")):
        for part in parts.values() if isinstance(parts, dict) else ():
            yield from _scores(part) if isinstance(part, Mapping) else ()


def _widened(fields: Mapping[str, Any]) -> dict[str, Any]:
    wide = dict(fields)
    for name, value in fields.items():
        if isinstance(value, dict):
            wide[name] = _widened(value)
        elif name in (*_SCORES, "plan_scores") and _has_type(value, np.float32):
            shortest = pa.array(_values(value).ravel()).cast(pa.string())
            wide[name] = _with_values(
                value, shortest.cast(pa.float64()).to_numpy().reshape(_values(value).shape)
            )
    return wide
