"""What the gate answers."""

from dataclasses import dataclass
from typing import Protocol

from fhat.operations.advice.needs import Remedy
from fhat.operations.answer import Answer
from fhat.operations.estimate import EstimateAnswer
from fhat.operations.gate.checks import Check
from fhat.operations.gate.goals import SliceVerdict
from fhat.operations.gate.next_step import NextStep
from fhat.operations.matrix import MatrixAnswer
from fhat.stats.records.record import Record
from fhat.stats.types import Basis, Notice, Scope, Verdict
from fhat.wire.reading import Input


@dataclass(frozen=True)
class ExpectedLoss:
    """Each decision's cost times the chance that it is wrong. It is advice, and never changes the verdict."""

    deploy: float
    reject: float


@dataclass(frozen=True)
class CategoryVerdict:
    """One category's checks.

    With none of its own, it shares the verdict of the average that it is part of.
    """

    name: str
    verdict: Verdict
    basis: Basis | None
    """The weakest that its checks show."""
    checks: tuple[Check, ...]
    probability_met: float | None
    expected_loss: ExpectedLoss | None
    labels_needed: int | None
    """A forecast of what settles it four times in five, under `next_step`: further labels along an `anytime`
    queue, or else the size of a new plan.
    """
    labels_needed_reason: str | None
    """Why `labels_needed` is null."""
    notices: tuple[Notice, ...]
    needs: Remedy | None = None
    """What would settle it, in the terms of `next_step.action`. Null once it is decided."""
    labels_needed_range: tuple[int | None, int | None] | None = None
    """The labels that bring a verdict one time in ten, and nine times. Null is more than there are."""
    labels_needed_basis: Basis | None = None
    """What that forecast rests on. On `scores` it is their unverified claim, and if null, a guess."""
    labels_needed_median: int | None = None
    """The labels that bring a verdict half the time."""
    slices: tuple[SliceVerdict, ...] = ()
    """The category's verdict covers them."""
    items_needed: int | None = None
    """With `needs: more_items`: the scored items that it takes in all, if a number can be named."""


@dataclass(frozen=True)
class Blocker:
    """Categories that have not passed, and that the same step would settle."""

    verdict: Verdict
    needs: Remedy
    """In the terms of `next_step.action`. Those that have failed need a `better_model`."""
    labels_needed: int | None
    """The most that any of them needs. Null where no number of labels is likely to do."""
    categories: tuple[str, ...]
    """The worst first."""


@dataclass(frozen=True, repr=False)
class GateAnswer(Answer):
    """Pass, fail or undecided, with the bounds that were used."""

    verdict: Verdict
    summary: str
    """For the CI log: the verdict, its cause and what to do next."""
    model: str | None
    stage: str
    confidence: float
    scope: Scope
    trust: Basis
    checks: tuple[Check, ...]
    """Those of `over` and `min_categories`."""
    probability_met: float | None
    """That all is met, taking the categories as independent."""
    expected_loss: ExpectedLoss | None
    categories: tuple[CategoryVerdict, ...]
    estimate: EstimateAnswer
    """What /v1/estimate answers for the same batch."""
    matrix: MatrixAnswer | None = None
    """With `include_matrix`."""
    probability_basis: Basis | None = None
    """What `probability_met` and `expected_loss` rest on. On `scores` they are the scores' own claim."""
    next_step: NextStep | None = None
    """For an undecided gate."""
    input: Input | None = None
    """How the tables were read, if there were any."""
    slices: tuple[SliceVerdict, ...] = ()
    """Those of the average, under `over`."""
    record: Record | None = None
    """With `include_record`."""
    notices: tuple[Notice, ...] = ()
    """About the request as a whole, with those of `estimate`."""
    headline: str = ""
    """The start of `summary`, without the verdict's word and without advice."""
    blockers: tuple[Blocker, ...] = ()
    """What holds up a gate of several categories, the worst first. Empty for a pass."""
    max_cluster_items: int | None = None
    """With clusters: the verdict holds for clusters of up to this many items."""
    classes_seen: tuple[str, ...] = ()
    """Where `classes` was not given: those that appear in the items. The verdict covers no others."""
    another_threshold_may_pass: bool = False
    """For a fail: by the estimates, the model meets its limits at some other threshold.
    `/v1/choose` can tell."""

    def __bool__(self) -> bool:
        """Return True for a pass alone, so that `assert fhat.gate(...)` cannot ship a model that failed."""
        return self.verdict == "pass"


class Checked(Protocol):
    """A gate, one of its categories, or the outcome of a goal."""

    @property
    def checks(self) -> tuple[Check, ...]: ...

    @property
    def slices(self) -> tuple[SliceVerdict, ...]: ...


def every_check(owner: Checked) -> list[Check]:
    """Return the owner's checks, and then those of its slices."""
    return [*owner.checks, *(check for slice in owner.slices for check in slice.checks)]
