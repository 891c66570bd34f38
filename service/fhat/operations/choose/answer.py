"""What a choice answers."""

from dataclasses import dataclass

from fhat.operations.answer import Answer
from fhat.operations.gate.checks import Check
from fhat.operations.gate.goals import SliceVerdict
from fhat.operations.gate.next_step import NextStep
from fhat.stats.types import Basis, MetricName, Notice, Scope, Verdict
from fhat.wire.reading import Input


@dataclass(frozen=True)
class Trial:
    """One threshold that was tried. Only those within `passing` are certified, whatever their bounds."""

    threshold: float
    """For a band, its end that moves: the lower, or for classes the upper."""
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Searched:
    """How the checks move with a threshold."""

    trials: tuple[Trial, ...]
    """A selection, by rising threshold."""
    passing: tuple[tuple[float, float], ...]
    """The ranges in which every threshold that was tried passes."""
    at: float
    """The one that was picked."""


@dataclass(frozen=True)
class CategoryChoice:
    """One category of a candidate."""

    name: str
    verdict: Verdict
    threshold: float | None
    """Null with `decisions`, and for multiclass."""
    checks: tuple[Check, ...]
    slices: tuple[SliceVerdict, ...]
    searched: Searched | None = None
    """For the first few categories of the candidate that comes first, if its thresholds were searched."""


@dataclass(frozen=True)
class CandidateChoice:
    """A candidate at its best setting that passes, or else at the one that comes nearest."""

    name: str
    verdict: Verdict
    could_be_best: bool
    """The labels neither fail it nor show that another is better."""
    value: float | None
    """Of the `objective`. It was picked on these labels, so it flatters a little."""
    value_basis: Basis | None
    """What `value` rests on. It is not `labels` where a plan for other metrics leaves many items out.

    It is null for a guess, where the model has no probabilities for those.
    """
    threshold: float | None
    """Null with several categories, with `decisions`, and for multiclass."""
    review: tuple[float, float] | None
    review_rate: float | None
    """The share of these items that lie in that band."""
    checks: tuple[Check, ...]
    """Those of the model as a whole and, if it has just one category, that one's."""
    slices: tuple[SliceVerdict, ...]
    categories: tuple[CategoryChoice, ...]
    is_searched: bool
    """Its threshold or its band was searched for."""
    searched: Searched | None = None
    """As a category's, for the band of a multiclass model."""


@dataclass(frozen=True)
class SideEffect:
    """A metric that the chosen threshold moves, and that nothing limits."""

    metric: MetricName
    value: float
    """With several categories, their mean."""
    basis: Basis | None
    """What `value` rests on, or null for a guess."""


@dataclass(frozen=True, repr=False)
class ChooseAnswer(Answer):
    """The best model and setting that meet every requirement, with the promise of a gate."""

    verdict: Verdict
    """`pass` if one is chosen, and `fail` if every candidate fails at every setting that was tried."""
    summary: str
    headline: str
    """The start of `summary`, without the verdict's word and without advice."""
    chosen: CandidateChoice | None
    candidates: tuple[CandidateChoice, ...]
    """The best first. Among those that do not pass, that is the nearest to its limits."""
    objective: MetricName
    is_maximized: bool
    policy: str
    """The lines of `fhat.toml` that set what was chosen."""
    next_step: NextStep | None
    """For an undecided choice: what would settle the candidate that comes first."""
    model: str | None
    confidence: float
    scope: Scope
    notices: tuple[Notice, ...]
    side_effects: tuple[SideEffect, ...] = ()
    """Where the chosen threshold was searched for: its precision or recall, if that has no limit."""
    input: Input | None = None
    """How the tables were read, if there were any."""

    def __bool__(self) -> bool:
        """True for a pass alone, as a gate's answer is."""
        return self.verdict == "pass"
