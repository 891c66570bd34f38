"""The fields of a request that hold one category's items. `requests` says how a field is declared."""

from typing import Annotated, Literal

from pydantic import Field

from fhat.wire.fields import Flag, Help, InPolicy, Role, marked
from fhat.wire.kinds import (
    CountColumn,
    DecisionColumn,
    JudgeColumn,
    LabelColumn,
    NameColumn,
    NumberColumn,
    ScoreColumn,
    SliceColumn,
    TraitColumn,
)
from fhat.wire.metric_fields import (
    Maximums,
    Minimums,
)
from fhat.wire.model import Model, Name, Prevalence, Prevalences
from fhat.wire.stored import StoredCalibrator

MOST_SLICE_COLUMNS = 8
"""The most columns to slice by. To restore a plan, every choice among them may have to be tried."""


class Reference(Model):
    """A labelled random sample of other items, scored by the same model."""

    scores: ScoreColumn | None = None
    """Needed when the batch has `scores`."""
    labels: LabelColumn
    decisions: DecisionColumn | None = None
    """Needed when the batch has `decisions`."""
    counts: CountColumn | None = None
    clusters: NameColumn | None = None
    weights: NumberColumn | None = None
    sampling: Literal["random", "by_class"] = "random"
    prevalence: Prevalences | None = None
    """With `by_class`: the share of positives among the batch's items."""


class Baseline(Model):
    """The model in production, on the same items."""

    scores: ScoreColumn | None = None
    threshold: float | None = None
    """Default: 0.5 on the scale `probability`, otherwise 0."""
    decisions: DecisionColumn | None = None
    """In place of `scores` and `threshold`."""
    same_order: bool = False
    """Declares that it is in the order of the batch's items, even if it bears no relation to them."""


class Training(Model):
    """The model's own training set. It is taken to be biased."""

    scores: NumberColumn | None = None
    """The model's scores of its training items."""
    labels: LabelColumn
    members: ScoreColumn | None = None
    """A row per training item and a column per committee member: the members' margins."""
    held_out: NumberColumn | None = None
    """Each item's score from the model trained without it. Gives the `leave_one_out` estimate."""


class CategoryFields(Model):
    """One category's items."""

    scores: Annotated[ScoreColumn | None, Role("score")] = None
    """One finite number per item. With `classes`, a row per item and a column per class."""
    probabilities: ScoreColumn | None = None
    """A synonym of `scores` that fixes `scale` to `probability`."""
    threshold: Annotated[
        float | None,
        InPolicy("For each category that has none of its own."),
        Flag(Help.SCORES, "Flag an item when score >= X.  [default: 0.5, or 0 on the other scales]", "X"),
    ] = None
    """An item is flagged when `score >= threshold`. Left out, 0.5 is assumed, or 0 on the other two scales.
    That is in doubt where the input suggests another."""
    decisions: Annotated[DecisionColumn | None, Role("decision")] = None
    """The model's own answers, in place of a threshold or of any scores: 0 or 1, a class name, or a list."""
    labels: Annotated[LabelColumn | None, Role("label")] = None
    """A list with 0, 1, true, false, a class or a list of classes per item. Null is not drawn, and "skip" is
    drawn but not judged. Or only some items, by position: `{"index": [3, 8], "value": [1, 0]}`."""
    ids: Annotated[NameColumn | None, Role("id", shared=True)] = None
    """An id per item. Default: its position. Top-level `ids` serve every category."""
    counts: Annotated[CountColumn | None, Role("count", shared=True)] = None
    """How many items the row stands for: all unlabelled, or each labelled alike."""
    strata: Annotated[NameColumn | None, Role("stratum", shared=True)] = None
    """A stratum name or number per item."""
    inclusion_probabilities: Annotated[NumberColumn | None, Role("inclusion_probability", shared=True)] = None
    """Each item's chance of having been labelled. Only with `sampling: weighted`."""
    reference: Reference | None = None
    calibrator: StoredCalibrator | None = None
    """The object that `/v1/calibrate` returned for this category."""
    plan_scores: Annotated[ScoreColumn | None, Role("plan_score")] = None
    """The scores that `plan` was drawn on. Declares that this model never learnt from its labels."""
    plan_decisions: Annotated[DecisionColumn | None, Role("plan_decision")] = None
    """The decisions that `plan` was drawn on, when `decisions` are others."""
    baseline: Baseline | None = None
    training: Training | None = None
    members: Annotated[ScoreColumn | None, Role("member")] = None
    """A row per item and a column per committee member: the members' margins."""
    slices: Annotated[dict[Name, SliceColumn], Field(max_length=MOST_SLICE_COLUMNS)] | None = None
    """By a column's name, a value per item, such as its language. Null is a value of its own."""
    explain: dict[Name, TraitColumn] | None = None
    """By a column's name, a name, a number or a text per item. Estimate and gate search them for
    weak spots."""
    clusters: Annotated[NameColumn | None, Role("cluster", shared=True)] = None
    """Items with one value belong together, such as a user's messages. The future is then new clusters."""
    weights: Annotated[NumberColumn | None, Role("weight", shared=True)] = None
    """In a fully labelled set: scikit-learn's `sample_weight`, or how many items each one stands for."""
    prevalence: Prevalence | None = None
    """With `sampling: by_class`: the share of positives in production, or its least and its most."""
    judge: Annotated[JudgeColumn | None, Role("judge")] = None
    """A cheap second opinion, such as an LLM's: 0 or 1, a grade, a probability, a class name, or null.
    Higher means more likely positive. It is never taken as a label."""


class RequiringCategory(CategoryFields):
    """One category's items, and what it must reach."""

    require: Minimums | None = None
    """Minimums. A category's own replace the request's."""
    at_most: Maximums | None = None
    """Maximums. A category's own replace the request's."""


ROLES = marked(CategoryFields, Role)
"""Each per-item column's role, by its field. A reference's field of the same name has the same role."""
SHARED = tuple(name for name, role in ROLES.items() if role.shared)
