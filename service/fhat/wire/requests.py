"""The registry of fields: the requests of the routes that take a batch of scores.

Each field is declared here once. Its type checks it and gives its schema, and its docstring is the API's
reference. A `Role` makes it a column of tables, a `Flag` an option of the command line, and `InPolicy` a key
of the policy file. It is a keyword in Python anyway. After a change here, run `make schemas`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, model_validator

from fhat.stats.data.batch import Category
from fhat.stats.metrics.table import AnyMetric, metric_named
from fhat.stats.types import Basis, Sampling, Scale, Scope, Stopping
from fhat.wire.backtest import BacktestRequest
from fhat.wire.errors import InputError
from fhat.wire.fields import Flag, Help, InPolicy, Role, marked
from fhat.wire.kinds import (
    ClassNames,
    CountColumn,
    DecisionColumn,
    JudgeColumn,
    LabelColumn,
    NameColumn,
    NumberColumn,
    ScoreColumn,
    SliceColumn,
)
from fhat.wire.metric_fields import (
    Drops,
    ErrorCosts,
    Gaps,
    KnownMetric,
    Maximums,
    Minimums,
    SliceMaximums,
    SliceMinimums,
)
from fhat.wire.model import Model, Name, Prevalence, Prevalences, Share
from fhat.wire.reading import SentInput
from fhat.wire.stored import StoredCalibrator, StoredPlan
from fhat.wire.times import Time
from fhat.wire.trend import TrendRequest
from fhat.words import say

Task = Literal["multiclass", "multilabel"]
ScoreOf = Literal["positive", "decision"]
LabelsPer = Literal["item", "row"]
BlankLabels = Literal["not_drawn", "skip"]
Over = Literal["each", "micro", "macro", "weighted"]
CalibrationMethod = Literal[
    "auto", "isotonic", "platt", "beta", "simple", "simple_mixed", "committee", "committee_mixed"
]
Fit = Literal["newton", "smoothed"]
LIMIT_FIELDS = ("require", "at_most", "max_drop", "slice_require", "slice_at_most", "max_gap")
"""Those that give a number for each of some metrics."""
_MOST_NAMES = 1000
"""Bounds the faults of one list. `max_metrics` is the limit that callers meet."""
MOST_READINGS = 8
"""A gate could not try the combinations of more doubts anyway."""
MOST_SLICE_COLUMNS = 8
"""To restore a plan, every choice among them may have to be tried."""


class Costs(Model):
    """What each wrong decision costs, in any one unit."""

    bad_deploy: Annotated[float, Field(ge=0, le=1e15)] = 1
    """Deploying a model that misses a requirement."""
    missed_deploy: Annotated[float, Field(ge=0, le=1e15)] = 1
    """Rejecting a model that meets them all."""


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
    """An item is flagged when `score >= threshold`. Default 0.5, or 0 on the other two scales."""
    decisions: Annotated[DecisionColumn | None, Role("decision")] = None
    """The model's own answers, in place of a threshold or of any scores: 0 or 1, a class name, or a list."""
    labels: Annotated[LabelColumn | None, Role("label")] = None
    """Per item 0, 1, true, false, null (not drawn) or "skip" (drawn, but not judged); or sparse."""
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


class BatchRequest(CategoryFields):
    """One category at the top level, or several under `categories` or `classes`."""

    categories: dict[Name, CategoryFields] | None = None
    """By name. Beside `classes`, it may give a class its own threshold, calibrator or minimums."""
    classes: ClassNames | None = None
    """The names of the columns of `scores`. A label is then a class name, or a list of them."""
    task: Annotated[
        Task | None,
        InPolicy("For a table with a column per class."),
        Flag(Help.SCORES, "For a score per class.  [default: multiclass]"),
    ] = None
    """With `classes`. `multiclass`, the default, flags each item's highest score."""
    scale: Annotated[Scale, InPolicy("What the scores are."), Flag(Help.SCORES, "What the scores are.")] = (
        "probability"
    )
    """What the scores are. Never guessed. A margin is any ranking score."""
    score_of: Annotated[
        ScoreOf | None,
        InPolicy(),
        Flag(Help.SCORES, "decision: a score is the confidence in the predicted class."),
    ] = None
    """`decision`: a score is the model's confidence in the class under `decisions`, whichever that is.
    Left out, a score speaks for the `positive`, and is in doubt where it looks like a confidence."""
    positive: Annotated[
        Name | None,
        InPolicy('The label that means yes, such as "spam".'),
        Flag(Help.SCORES, "The label that means yes, such as spam.", "LABEL"),
    ] = None
    """With `classes`: judge only this one, against all the others."""
    ignore_label: Annotated[
        int | Name | None,
        InPolicy(),
        Flag(Help.SCORES, "Leave out the rows with this label, such as -100.", "LABEL"),
    ] = None
    """Items with this label, such as -100, are left out. In a sample, so are the unlabelled items like
    them."""
    blank_labels: Annotated[
        BlankLabels | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "What a few empty labels mean.  [default: both must agree]"),
    ] = None
    """What a few null labels among many mean: those items were `not_drawn`, or each is a `skip`. Unless it is
    given, a verdict must hold for both."""
    labels_per: Annotated[
        LabelsPer | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "With counts or weights: what got a label.  [default: both must agree]"),
    ] = None
    """With `counts` or `weights`: whether every `item` was labelled, or each `row` once for all that it
    stands for. Unless it is given or plain, a verdict must hold for both."""
    max_cluster_items: Annotated[
        Annotated[int, Field(ge=1, le=2**53)] | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "The largest cluster to allow for.  [default: the largest seen]", "N"),
    ] = None
    """The largest cluster that the verdict should allow for. Default: the largest seen."""
    float32: Annotated[bool, Flag(Help.SCORES, "Compare with the threshold as 32-bit floats.")] = False
    """The scores were 32-bit floats, so compare them with thresholds at that precision."""
    sampling: Annotated[
        Sampling | None,
        InPolicy("How the labelled items were chosen. Not used when there is a plan."),
        Flag(Help.EVIDENCE, "How they were chosen, without a plan."),
    ] = None
    """How the labelled items were chosen. Undeclared, partial labels count as `selected`."""
    prevalence: Annotated[
        Prevalences | None,
        InPolicy(),
        Flag(
            Help.EVIDENCE,
            "With by_class: positives in production, as 0.02, 0.01,0.03 or cat=0.1,dog=0.9.",
            "SHARE",
        ),
    ] = None  # type: ignore[assignment]
    """With `sampling: by_class`: the share of positives in production, or its least and its most. Or either,
    by category or class."""
    judge_threshold: Annotated[
        float | None,
        InPolicy(),
        Flag(Help.EVIDENCE, "The judge's least grade for a yes.  [default: over the middle]", "X"),
    ] = None
    """The least grade of `judge` that means yes, for the figures on the judge. Default: 0.5 for grades from
    0 to 1, and otherwise the first over the middle of those that it gave."""
    plan: StoredPlan | None = None
    """The object that `/v1/plan` returned, unchanged, in place of `sampling`."""
    scope: Annotated[Scope, InPolicy(), Flag(Help.QUESTION, "Items like these, or these very items.")] = (
        "future"
    )
    """`future`: the items are a sample of what the model will meet. `batch`: these very items."""
    confidence: Annotated[
        float,
        Field(ge=0.5, le=0.9999),
        InPolicy(),
        Flag(Help.QUESTION, "One less the chance of a wrong verdict.", "X"),
    ] = 0.95
    adjust_prevalence: Annotated[bool, Flag(Help.EVIDENCE, "Correct for a changed share of positives.")] = (
        False
    )
    """Correct the `calibrated` estimate for a changed share of positives (Saerens's EM)."""
    bins: Annotated[int, Field(ge=1), Flag(Help.OUTPUT, "Bins of the reliability table.", "N")] = 10
    """Equal-width bins of `ece` and the reliability table."""
    model: Annotated[
        Name | None,
        InPolicy("Names the model in reports and in `/metrics`."),
        Flag(Help.OUTPUT, "Names the model in reports and in the service's /metrics.", "NAME"),
    ] = None
    """Names the model in `/metrics`, which shows only requests that have one."""
    stage: Annotated[
        Name | None, Flag(Help.OUTPUT, "For /metrics, such as production or candidate.", "NAME")
    ] = None
    """For `/metrics`. Default: `production` on estimate, `candidate` on gate."""
    input: SentInput | None = None
    """Filled in where the request is made from tables, and returned in the answer."""


Batched = TypeVar("Batched", bound=BatchRequest)


class MeasuringRequest(BatchRequest):
    """A batch, and what to measure beyond precision, recall, F1 and accuracy."""

    metrics: Annotated[
        list[KnownMetric],
        Field(max_length=_MOST_NAMES),
        InPolicy(),
        Flag(Help.QUESTION, "Further metrics to report, such as fpr,mcc,roc_auc.", "NAME,..."),
    ] = []  # noqa: RUF012
    """Further metrics to report, such as `fpr` or `roc_auc`. Those that a limit names are added."""
    error_costs: Annotated[
        ErrorCosts | None,
        InPolicy(),
        Flag(Help.QUESTION, "For the metric cost: false_positive=2,false_negative=50.", "KIND=COST,..."),
    ] = None
    """What each kind of error costs. It adds the metric `cost`."""

    def metric(self, name: str) -> AnyMetric:
        """By its name, with this request's costs."""
        return self.error_costs.metric() if name == "cost" and self.error_costs else metric_named(name)


class RecordingRequest(MeasuringRequest):
    """A batch that may be followed over time."""

    include_record: Annotated[bool, Flag(Help.TIME, "Add the record to the JSON.")] = False
    """Also return the `record` to keep for `/v1/trend`."""
    time: Annotated[
        Time | None, Flag(Help.TIME, "When the batch was scored: 2026-01-31T14:00:00Z, or a date.", "TIME")
    ] = None
    """When the batch was scored, in RFC 3339. A record needs it."""
    batch_id: Annotated[
        Name | None, Flag(Help.TIME, "Records with one id count once.  [default: a fingerprint]", "ID")
    ] = None
    """Of records with one id, the one with most labels counts. Default: from `time` and the scores."""

    @model_validator(mode="after")
    def _has_time(self) -> Self:
        if self.include_record and self.time is None:
            raise InputError("/time", say("time_needed"))
        return self


class EstimateRequest(RecordingRequest):
    """How good is this classifier, and how sure are we?"""

    include_matrix: Annotated[bool, Flag(Help.OUTPUT, "Add the P&R matrix.")] = False
    """Also return the P&R matrix at its default levels."""


class RequiringRequest(MeasuringRequest):
    """A batch, and what it must reach."""

    categories: dict[Name, RequiringCategory] | None = None  # type: ignore[assignment]
    """By name. Beside `classes`, it may give a class its own threshold, calibrator or minimums."""
    require: Annotated[
        Minimums | None,
        InPolicy(),
        Flag(Help.QUESTION, "Minimums, such as f1=0.8,precision=0.9.", "METRIC=MIN,..."),
    ] = None
    """Minimums, for each category that has none of its own."""
    max_drop: Annotated[
        Drops | None,
        InPolicy("How much worse than the baseline each metric may be."),
        Flag(Help.QUESTION, "How much worse than --baseline it may be.", "METRIC=DROP,..."),
    ] = None
    """How much worse than `baseline` each metric may be."""
    at_most: Annotated[
        Maximums | None, InPolicy(), Flag(Help.QUESTION, "Maximums, such as fpr=0.01.", "METRIC=MAX,...")
    ] = None
    """Maximums, for each category that has none of its own."""
    slice_require: Annotated[
        SliceMinimums | None,
        InPolicy(),
        Flag(
            Help.SLICES,
            "Minimums for each slice, in place of all the whole's limits; '' for none.",
            "METRIC=MIN,...",
        ),
    ] = None
    """Minimums for each slice. Without this or `slice_at_most`, a slice must meet what the whole must."""
    slice_at_most: Annotated[
        SliceMaximums | None,
        InPolicy(),
        Flag(Help.SLICES, "Maximums for each slice, likewise.", "METRIC=MAX,..."),
    ] = None
    """Maximums for each slice. If what is sent of these two is empty, slices are only shown."""
    max_gap: Annotated[
        Gaps | None,
        InPolicy(),
        Flag(Help.SLICES, "How far apart a column's slices may be.", "METRIC=GAP,..."),
    ] = None
    """How far apart a metric may be in the slices of one column."""
    min_slice_items: Annotated[
        int, Field(ge=0), InPolicy(), Flag(Help.SLICES, "Smaller slices are only shown.", "N")
    ] = 0
    """Smaller slices are shown, and not gated."""

    @property
    def has_limits(self) -> bool:
        """Whether any stands at the top level."""
        return any(getattr(self, field) for field in LIMIT_FIELDS)


class GateRequest(RequiringRequest, RecordingRequest):
    """May it ship?"""

    trust: Annotated[Basis, InPolicy(), Flag(Help.QUESTION, "The weakest basis that may decide.")] = "labels"
    """The weakest basis that may decide."""
    over: Annotated[Over, InPolicy(), Flag(Help.QUESTION, "What the limits apply to.")] = "each"
    """What the top-level limits apply to. `weighted` is the mean weighted by each category's positives."""
    min_categories: Annotated[
        Annotated[int, Field(ge=1)] | None,
        InPolicy(),
        Flag(Help.QUESTION, "Pass when at least this many categories do.", "N"),
    ] = None
    """Pass when at least this many categories do."""
    costs: Annotated[
        Costs, InPolicy(), Flag(Help.QUESTION, "Such as bad_deploy=5,missed_deploy=1.", "KIND=COST,...")
    ] = Costs()
    readings: Annotated[dict[str, BatchRequest], Field(max_length=MOST_READINGS)] | None = None
    """Filled in with `input`: for each of its doubts, the fields that differ under the other reading."""
    include_matrix: bool = False
    """Also return the P&R matrix at its default levels."""


class PlanRequest(RequiringRequest):
    """Which items should we label? Send an earlier `plan` with a larger `budget` to extend it."""

    budget: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Flag(Help.QUESTION, "Labels per category.  [default: proposed]", "N"),
    ] = None
    """Labels per category. Proposed when missing."""
    target: Annotated[
        KnownMetric | None,
        Flag(
            Help.QUESTION,
            "The metric to estimate well, in place of --require.  [default: f1]",
            "[f1|precision|recall|METRIC]",
        ),
    ] = None
    """The metric to estimate well, in place of `require`. Default `f1`."""
    stopping: Annotated[
        Stopping | None,
        Flag(Help.QUESTION, "One look at the end, or any number.  [default: anytime with --require]"),
    ] = None
    """Default: `anytime` with `require` or `max_drop`, otherwise `fixed`."""
    items_per_label: Annotated[
        float, Field(ge=1), Flag(Help.QUESTION, "Keep the list within X times --budget items.", "X")
    ] = 3
    """With many categories, keep the work list within about this many times `budget`. More buys accuracy."""
    seed: Annotated[
        Annotated[int, Field(ge=0, lt=2**53)] | None,
        Flag(Help.QUESTION, "Draw other items.  [default: from the scores]", "N"),
    ] = None
    """Default: from the scores' fingerprint."""


class CalibrateRequest(BatchRequest):
    """What probability does a score stand for?"""

    method: Annotated[CalibrationMethod, Flag(Help.QUESTION, "The last four learn from --training.")] = "auto"
    """The last four learn from `training`, with the batch as their unlabelled pool."""
    fit: Annotated[Fit, Flag(Help.QUESTION, "How they learn from --training.")] = "newton"
    """For the methods that learn from `training`: 25 plain Newton steps, or Platt's smoothed targets."""
    include_probabilities: Annotated[bool, Flag(Help.OUTPUT, "Add each item's probability to the JSON.")] = (
        False
    )
    """Also return each item's calibrated probability."""


Levels = Annotated[list[Share], Field(min_length=1, fail_fast=True)]


class MatrixRequest(BatchRequest):
    """How many categories, and which, reach each precision and recall?"""

    precision_levels: Annotated[
        Levels | None, Flag(Help.QUESTION, "The rows.  [default: 1.0 down to 0.0 by 0.1]", "P,...")
    ] = None
    """Default: 1.0 down to 0.0 by 0.1."""
    recall_levels: Annotated[
        Levels | None, Flag(Help.QUESTION, "The columns.  [default: 0.1 up to 1.0 by 0.1]", "R,...")
    ] = None
    """Default: 0.1 up to 1.0 by 0.1."""
    min_precision: Annotated[
        Share, Flag(Help.QUESTION, "Advise the threshold with most recall at this.", "P")
    ] = 0.8
    """The precision at which threshold advice seeks the most recall."""
    max_fpr: Annotated[
        Share | None,
        InPolicy(),
        Flag(Help.QUESTION, "Also advise the threshold with most recall at this.", "P"),
    ] = None
    """Also advise the threshold with most recall at this false positive rate."""
    error_costs: ErrorCosts | None = None
    """What each kind of error costs. It adds advice on the threshold of least cost."""
    trust: Basis = "labels"
    """The weakest basis that may certify."""
    systems: dict[Name, BatchRequest] | None = None
    """Several batches on the same categories, by name. Top-level fields are the default for each."""


def own_fields(request: BatchRequest, category: Category) -> CategoryFields:
    """Return the part of the request that holds the category's columns."""
    return request.categories[category.name] if request.categories and category.at else request


def sent_fields(part: Model) -> dict[str, Any]:
    """Return the fields that a request, or a part of one, was given. Its categories give theirs likewise."""
    sent = {name: getattr(part, name) for name in part.model_fields_set}
    if sent.get("categories"):
        sent["categories"] = {name: sent_fields(own) for name, own in sent["categories"].items()}
    return sent


def changed(request: Batched, changes: Mapping[str, Any]) -> Batched:
    """Return the request with these fields replaced. Under `categories`, each one's own fields are."""
    fields = dict(changes)
    if changes.get("categories") is not None:
        fields["categories"] = dict(request.categories or {})
        for name, own in changes["categories"].items():
            fields["categories"][name] = (
                fields["categories"].get(name, CategoryFields()).model_copy(update=own)
            )
    return request.model_copy(update=fields)


REQUESTS: dict[str, type[Model]] = {
    "estimate": EstimateRequest,
    "gate": GateRequest,
    "plan": PlanRequest,
    "calibrate": CalibrateRequest,
    "matrix": MatrixRequest,
    "backtest": BacktestRequest,
    "trend": TrendRequest,
}
ROLES = marked(CategoryFields, Role)
"""Each per-item column's role, by its field. A reference's field of the same name has the same role."""
SHARED = tuple(name for name, role in ROLES.items() if role.shared)
