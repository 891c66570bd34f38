"""What it costs to look at the labels more than once."""

from fhat.stats.types import Notice


def percent(share: float) -> str:
    """Return the share as a percentage, without trailing zeros."""
    return f"{100 * share:.6g}%"


def one_look(confidence: float) -> Notice:
    """Return the notice on what a second look costs, for labels that are no queue."""
    alpha = 1 - confidence
    return Notice.of("one_look", twice=percent(2 * alpha), once=percent(alpha))
