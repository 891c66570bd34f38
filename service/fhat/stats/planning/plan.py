"""The plan that callers store. It lists no items; they follow from the seed and the ids.

It has the oldest format that holds it, so that as many releases as possible can read it. Format 2 adds a
judge and clusters. Format 3 adds a queue's named budget, and a confidence stricter than the default.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import blake2b
from operator import attrgetter
from typing import Any, Literal, Self, TypeVar

from fhat.stats.planning.judge import LEVELS
from fhat.stats.types import LARGEST_WHOLE, Stopping

_FIELDS_OF_FORMAT_1 = attrgetter(
    *("name", "ids", "scores", "layout", "threshold", "by_strata", "by_baseline"),
    *("budget", "focus", "edges", "sizes", "rates", "guesses", "draws"),
)
"""What a stored plan's checksum covers, in order. Never change it: a further field needs a new format."""
_FURTHER_IN_FORMAT_2 = attrgetter("clusters", "judge", "judge_edges", "moves")


@dataclass(frozen=True, kw_only=True)
class CategoryPlan:
    """One category's strata. The last four fields have an entry for each stratum that has items."""

    name: str
    ids: str
    """A fingerprint of the ids."""
    scores: str
    """A fingerprint of which id has which score, at float32 precision."""
    layout: str
    """A fingerprint of which id is in which stratum."""
    threshold: float | None = None
    """Null for a plan that was drawn on `decisions`."""
    by_strata: bool
    """The caller's `strata` or `slices` cut it too."""
    by_baseline: bool
    """The baseline's decisions cut it too."""
    budget: int
    focus: int
    """The labels that a verdict was forecast to take. A queue spends most of its error rate near there."""
    edges: tuple[float, ...]
    """The scores at which a new band starts."""
    sizes: tuple[int, ...]
    rates: tuple[float, ...]
    """How fast each stratum is sampled, relative to the fastest."""
    guesses: tuple[float, ...]
    """The share of positives expected before any label. It affects cost, never validity."""
    draws: tuple[int, ...]
    """The labels asked for."""

    def __post_init__(self) -> None:
        if not len(self.sizes) == len(self.rates) == len(self.guesses) == len(self.draws):
            raise ValueError("each stratum needs a size, a rate, a guess and a number of draws")
        in_range = (
            all(0 <= n <= size < LARGEST_WHOLE for n, size in zip(self.draws, self.sizes, strict=True))
            and all(1e-30 <= rate <= 1 for rate in self.rates)
            and all(0 <= guess <= 1 for guess in self.guesses)
            and len(self.edges) <= 200
            and all(abs(edge) <= 3.5e38 for edge in self.edges)
            and list(self.edges) == sorted(self.edges)
            and self.budget == sum(self.draws)
            and 1 <= self.focus < LARGEST_WHOLE
        )
        if not in_range:
            raise ValueError("a number of its strata is out of range")

    @property
    def judged_by(self) -> str | None:
        """The fingerprint of the plan's judge, if it has one."""
        return None

    @property
    def favoured_length(self) -> int:
        """The length at which a queue spends most of its error rate, or 0 if there is none."""
        return 0

    def covered(self) -> tuple[Any, ...]:
        """Return the values that the checksum covers."""
        return tuple(_FIELDS_OF_FORMAT_1(self))


@dataclass(frozen=True, kw_only=True)
class CategoryPlan2(CategoryPlan):
    """One category's strata, in format 2."""

    clusters: str | None = None
    """A fingerprint of which id is in which cluster."""
    judge: str | None = None
    """A fingerprint of which id has which of the judge's levels."""
    judge_edges: tuple[float, ...] = ()
    """The grades at which a new level starts."""
    moves: tuple[int, ...] = ()
    """The stratum of each level of each stratum that there would be without the judge."""

    def __post_init__(self) -> None:
        super().__post_init__()
        in_range = (
            len(self.judge_edges) == (0 if self.judge is None else LEVELS - 2)
            and all(abs(edge) <= 3.5e38 for edge in self.judge_edges)
            and list(self.judge_edges) == sorted(self.judge_edges)
            and all(0 <= stratum < len(self.sizes) for stratum in self.moves)
        )
        if not in_range:
            raise ValueError("a number of its judge is out of range")

    @property
    def judged_by(self) -> str | None:
        return self.judge

    def covered(self) -> tuple[Any, ...]:
        return (*super().covered(), *_FURTHER_IN_FORMAT_2(self))


@dataclass(frozen=True, kw_only=True)
class CategoryPlan3(CategoryPlan2):
    """One category's strata. The fields of format 3 that an older plan lacks are empty."""

    named_budget: int = 0
    """The `budget` that the caller named for a new queue, or 0. Extending the queue does not change it."""
    confidence: float | None = None
    """Where it is stricter than the default, that for which the plan was made. Later answers keep to it."""
    spread_over: int = 0
    """The classes that shared what each confidence left, or 0 if those are the plan's categories."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.spread_over and not 2 <= self.spread_over < LARGEST_WHOLE:
            raise ValueError("its number of classes is out of range")
        if not (0 <= self.named_budget <= sum(self.sizes) and 0 <= (self.confidence or 0) <= 0.9999):
            raise ValueError("its named budget or its confidence is out of range")

    @property
    def favoured_length(self) -> int:
        return self.named_budget

    def covered(self) -> tuple[Any, ...]:
        own = (*super().covered(), self.named_budget, self.confidence)
        return (*own, self.spread_over) if self.spread_over else own


def checksum(seed: int, stopping: Stopping, categories: tuple[CategoryPlan, ...]) -> str:
    """Return the checksum that shows whether a plan was edited.

    Strata or sizes changed after a look at labels would bias the answer.
    """
    text = json.dumps([seed, stopping, [category.covered() for category in categories]])
    return blake2b(text.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Plan:
    """Store it as it is, and send it as `plan` with the same items and their labels."""

    version: Literal[1]
    seed: int
    stopping: Stopping
    categories: tuple[CategoryPlan, ...]
    checksum: str

    def __post_init__(self) -> None:
        if not 0 <= self.seed < LARGEST_WHOLE or self.checksum != checksum(
            self.seed, self.stopping, self.categories
        ):
            raise ValueError("it was changed after it was made")

    @property
    def least_confidence(self) -> float:
        """The confidence below which no answer on this plan's labels is given."""
        return 0.0

    @property
    def spread_over(self) -> int:
        """The classes that shared what each confidence left. It is 1 where the plan does not tell."""
        return getattr(self.categories[0], "spread_over", 0) or len(self.categories)

    def with_categories(self, categories: Sequence[CategoryPlan]) -> Self:
        """Return the plan for these categories, which must be in its format."""
        own = tuple(categories)
        return replace(self, categories=own, checksum=checksum(self.seed, self.stopping, own))

    @cached_property
    def by_name(self) -> dict[str, CategoryPlan]:
        """Each category's plan."""
        return {category.name: category for category in self.categories}


@dataclass(frozen=True)
class Plan2(Plan):
    """A plan that rests on a judge or on clusters. Send those again with it too."""

    version: Literal[2]  # type: ignore[assignment]
    categories: tuple[CategoryPlan2, ...]


@dataclass(frozen=True)
class Plan3(Plan):
    """A queue with a budget that the caller named, or a plan with a strict confidence or unlisted classes."""

    version: Literal[3]  # type: ignore[assignment]
    categories: tuple[CategoryPlan3, ...]

    @property
    def least_confidence(self) -> float:
        return max((category.confidence or 0.0 for category in self.categories), default=0.0)


FORMATS = (Plan, Plan2, Plan3)
_Format = TypeVar("_Format", bound=CategoryPlan)


def _in_format(kind: type[_Format], categories: Sequence[CategoryPlan3]) -> tuple[_Format, ...]:
    names = [field.name for field in fields(kind)]
    return tuple(kind(**{name: getattr(category, name) for name in names}) for category in categories)


def sealed(
    seed: int, stopping: Stopping, categories: Sequence[CategoryPlan], confidence: float | None, spread: int
) -> Plan:
    """Return the plan with its checksum, in the oldest format that holds all of it."""
    spread = 0 if spread == len(categories) else spread
    third = tuple(
        replace(CategoryPlan3(**vars(category)), confidence=confidence, spread_over=spread)
        for category in categories
    )
    if confidence or spread or any(category.named_budget for category in third):
        return Plan3(3, seed, stopping, third, checksum(seed, stopping, third))
    if any(category.clusters or category.judge for category in third):
        second = _in_format(CategoryPlan2, third)
        return Plan2(2, seed, stopping, second, checksum(seed, stopping, second))
    first = _in_format(CategoryPlan, third)
    return Plan(1, seed, stopping, first, checksum(seed, stopping, first))
