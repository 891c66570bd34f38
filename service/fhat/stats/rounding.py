"""Comparing a metric with a limit that it may meet exactly, as 1 of 100 meets 0.01."""

from typing import TypeVar

from fhat.stats.types import Floats

Numbers = TypeVar("Numbers", float, Floats)

_TOLERANCE = 1e-10
"""The relative error that a running sum of a million equal weights may have."""


def lead_over(values: Numbers, limit: float) -> Numbers:
    """Return how far the values lie above the limit. It is 0 where only rounding parts them from it."""
    lead = values - limit
    return lead * (abs(lead) > _TOLERANCE * abs(limit))


def just_under(levels: Floats) -> Floats:
    """Return the least values that reach these levels, which must not be negative."""
    return levels * (1 - _TOLERANCE)
