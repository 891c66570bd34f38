"""What holds up a gate of several categories, grouped by what would settle it."""

import math
from collections.abc import Sequence

from fhat.operations.advice.needs import Remedy
from fhat.operations.gate.answer import Blocker, CategoryVerdict, every_check
from fhat.operations.gate.checks import Check
from fhat.stats.types import Verdict

WORST_FIRST: tuple[Verdict, ...] = ("fail", "undecided", "pass")


def lead(check: Check) -> float:
    """Return how far the check's value lies on the good side of its limit. An undefined one is the worst."""
    return -math.inf if check.value is None else check.lead(check.value)


def _rank(category: CategoryVerdict) -> tuple[int, float]:
    return WORST_FIRST.index(category.verdict), min(map(lead, every_check(category)), default=math.inf)


def worst_first(categories: Sequence[CategoryVerdict]) -> list[CategoryVerdict]:
    """Return the categories by verdict, and then by their least lead over a limit.

    Within a verdict, one with an undefined value comes first, and one without checks last.
    """
    return sorted(categories, key=_rank)


def blockers_among(categories: Sequence[CategoryVerdict]) -> tuple[Blocker, ...]:
    """Group the categories that have not passed by what they need, in the order of each group's worst."""
    groups: dict[tuple[Verdict, Remedy, bool], list[CategoryVerdict]] = {}
    for category in worst_first(categories):
        if category.verdict == "fail" and (category.checks or category.slices):
            groups.setdefault(("fail", "better_model", False), []).append(category)
        elif category.needs:
            groups.setdefault(("undecided", category.needs, bool(category.labels_needed)), []).append(
                category
            )
    return tuple(
        Blocker(
            verdict=verdict,
            needs=needs,
            labels_needed=max(category.labels_needed or 0 for category in alike) or None,
            categories=tuple(category.name for category in alike),
        )
        for (verdict, needs, _), alike in groups.items()
    )
