"""Names that the whole package shares."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fhat.words import Message, say

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]

Scale: TypeAlias = Literal["probability", "logit", "margin"]
Scope: TypeAlias = Literal["future", "batch"]
Sampling: TypeAlias = Literal["random", "stratified", "weighted", "selected", "by_class"]
Stopping: TypeAlias = Literal["fixed", "anytime"]
Basis: TypeAlias = Literal["labels", "reference", "scores"]
Verdict: TypeAlias = Literal["pass", "fail", "undecided"]
MetricName: TypeAlias = str
Pooling: TypeAlias = Literal["micro", "macro", "weighted"]
"""How categories are averaged: by their summed counts, by their mean, or by a mean weighted by positives."""
Side: TypeAlias = Literal[-1, 1]
"""-1 for a lower bound, 1 for an upper."""

SIDES: tuple[Side, Side] = (-1, 1)
BASES: tuple[Basis, ...] = ("labels", "reference", "scores")
"""The bases, the strongest first."""

TINY = 1e-300
"""Stands in for 0 below a division, where the numerator is then 0 too."""

LARGEST_WHOLE = 2**53
"""The number up to which a float, and so every reader of JSON, holds each whole number."""

SKIP = 2
"""The label of an item that was drawn, but that the labeller could not judge."""


def opposite(side: Side) -> Side:
    """Return the other side."""
    return -1 if side > 0 else 1


def weakest(bases: Iterable[Basis | None]) -> Basis | None:
    """Return the weakest of these bases, which is what a result that needs them all rests on."""
    return max(filter(None, bases), key=BASES.index, default=None)


def is_trusted(basis: Basis, trust: Basis) -> bool:
    """Tell whether `basis` may decide, given that `trust` is the weakest basis that may."""
    return BASES.index(basis) <= BASES.index(trust)


@dataclass(frozen=True)
class Notice:
    """Something that the caller should know about an answer."""

    code: str
    """A stable name to act on."""
    message: str
    """What was seen, and what to do about it."""
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)
    """The values that `message` speaks of."""

    @staticmethod
    def of(key: str, /, **parameters: Any) -> "Notice":
        """Return the notice of a template in `fhat.words`."""
        message = say(key, **parameters)
        return Notice(message.code, message.text, dict(message.parameters))

    def in_reference(self) -> "Notice":
        """Return the notice as it is given of a category's reference."""
        return replace(self, message=say("in_reference", message=self.message).text)


@dataclass(frozen=True)
class Slice:
    """The items that have one value in one column."""

    by: str
    value: str

    def __str__(self) -> str:
        return f"{self.by} {self.value!r}" if self.value else f"{self.by} (empty)"


class Mismatch(ValueError):
    """A stored plan or calibrator does not fit the batch that it came with."""

    def __init__(self, field: str, message: Message) -> None:
        super().__init__(message.text)
        self.field, self.message = field, message
