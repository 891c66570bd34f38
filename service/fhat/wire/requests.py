"""The registry of fields: the requests of the routes that take a batch of scores.

Each field is declared once: here, in `batch_fields` or in `item_fields`. Its type checks it and gives its
schema, and its docstring is the API's reference. A `Role` makes it a column of tables, a `Flag` an option of
the command line, and `InPolicy` a key of the policy file. It is a keyword in Python anyway. After a change,
run `make schemas`.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fhat.stats.metrics.table import AnyMetric, metric_named
from fhat.stats.types import LARGEST_WHOLE, Basis, Stopping
from fhat.wire.backtest import BacktestRequest
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError
from fhat.wire.fields import Flag, Help, InPolicy
from fhat.wire.item_fields import RequiringCategory
from fhat.wire.kinds import DecisionColumn, ScoreColumn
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
from fhat.wire.model import Model, Name, Share
from fhat.wire.times import Time
from fhat.wire.trend import TrendRequest
from fhat.words import say

Over = Literal["each", "micro", "macro", "weighted"]
CalibrationMethod = Literal[
    "auto", "isotonic", "platt", "beta", "simple", "simple_mixed", "committee", "committee_mixed"
]
Fit = Literal["newton", "smoothed"]
LIMIT_FIELDS = ("require", "at_most", "max_drop", "slice_require", "slice_at_most", "max_gap")
"""The fields of limits, which give a number for each of some metrics."""
Band = Annotated[list[float], Field(min_length=2, max_length=2)] | Literal["search"]

_MOST_NAMES = 1000
"""The longest list of metrics, which bounds its faults. `max_metrics` is the limit that callers meet."""
MOST_READINGS = 8
"""The most other readings of a request. A gate could not try the combinations of more doubts anyway."""


class Costs(Model):
    """What each wrong decision costs, in any one unit."""

    bad_deploy: Annotated[float, Field(ge=0, le=1e15)] = 1
    """Deploying a model that misses a requirement."""
    missed_deploy: Annotated[float, Field(ge=0, le=1e15)] = 1
    """Rejecting a model that meets them all."""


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
    tries: Annotated[
        int,
        Field(ge=1, le=10_000),
        InPolicy(),
        Flag(Help.QUESTION, "How many models this test set is to judge in all.", "N"),
    ] = 1
    """How many models these labels are to judge in all. Each gets that share of the error rate."""
    review: Annotated[
        Band | None,
        InPolicy(),
        Flag(
            Help.QUESTION, "Scores from LOW up to HIGH go to people. choose also takes: search.", "LOW,HIGH"
        ),
    ] = None
    """`[low, high]`: items with `low <= score < high` go to people, and the metrics are those of the others.
    For classes, the score is that of the decided class, or of the `positive` one. A multiclass model's
    logits go through the softmax first. A choice also takes `search`."""

    def metric(self, name: str) -> AnyMetric:
        """Return the metric of that name, with this request's costs."""
        return self.error_costs.metric() if name == "cost" and self.error_costs else metric_named(name)


class RecordingRequest(MeasuringRequest):
    """A batch whose errors may be looked into, and that may be followed over time."""

    include_errors: Annotated[
        int,
        Field(ge=0, lt=LARGEST_WHOLE),
        InPolicy(),
        Flag(Help.OUTPUT, "Show so many wrong items, the most confident first.", "N"),
    ] = 0
    """Also return so many `wrong_items`, the most confident first."""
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
    over: Annotated[Over, InPolicy(), Flag(Help.QUESTION, "What the limits apply to.")] = "each"
    """What the top-level limits apply to. `weighted` is the mean weighted by each category's positives."""

    @property
    def has_limits(self) -> bool:
        """Whether any limit stands at the top level of the request."""
        return any(getattr(self, field) for field in LIMIT_FIELDS)


class JudgingRequest(RequiringRequest):
    """A batch, and how its verdict comes about."""

    trust: Annotated[Basis, InPolicy(), Flag(Help.QUESTION, "The weakest basis that may decide.")] = "labels"
    """The weakest basis that may decide."""
    min_categories: Annotated[
        Annotated[int, Field(ge=1)] | None,
        InPolicy(),
        Flag(Help.QUESTION, "Pass when at least this many categories do.", "N"),
    ] = None
    """Pass when at least this many categories do."""
    readings: Annotated[dict[str, BatchRequest], Field(max_length=MOST_READINGS)] | None = None
    """Filled in with `input`: for each of its doubts, the fields that differ under the other reading."""


class GateRequest(JudgingRequest, RecordingRequest):
    """May it ship?"""

    costs: Annotated[
        Costs, InPolicy(), Flag(Help.QUESTION, "Such as bad_deploy=5,missed_deploy=1.", "KIND=COST,...")
    ] = Costs()
    include_matrix: bool = False
    """Also return the P&R matrix at its default levels."""


class Output(Model):
    """What a model gave for the items of one category, or for those of all."""

    scores: ScoreColumn | None = None
    """As the batch's `scores` would be."""
    decisions: DecisionColumn | None = None
    threshold: float | None = None
    """If none is given here or in the request, it is searched for."""


class Candidate(Output):
    """One of several models or prompts on the same items."""

    categories: dict[Name, Output] | None = None
    """Where the batch has `categories`, its output for each."""


class ChoiceFields(RequiringRequest):
    """A batch, the models to choose among, and what makes one the best."""

    candidates: dict[Name, Candidate] | None = None
    """By name, in place of the batch's own `scores` or `decisions`."""
    maximize: Annotated[
        KnownMetric | None,
        InPolicy(),
        Flag(Help.QUESTION, "Of all that pass, pick the one with most of this.  [default: f1]", "METRIC"),
    ] = None
    """The metric by which to pick among all that pass. Left out, a choice goes by F1.

    In a plan, it asks for the labels that decide a choice.
    """
    minimize: Annotated[
        KnownMetric | None,
        InPolicy(),
        Flag(Help.QUESTION, "Or the one with least of this, such as cost or review_rate.", "METRIC"),
    ] = None
    """The same, where less is better. Default: `review_rate` where a band is searched for, or `cost` with
    `error_costs`."""

    @property
    def is_choice(self) -> bool:
        """Whether the request says anything of a choice."""
        return bool(self.candidates is not None or self.maximize or self.minimize or self.review == "search")


class ChooseRequest(JudgingRequest, ChoiceFields):
    """Which of these should ship, and at which threshold?"""


class PlanRequest(ChoiceFields):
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
    """Left out, it is `anytime` with `require` or `max_drop`, unless the service would refuse a gate on so
    many queues and slices. Otherwise it is `fixed`."""
    items_per_label: Annotated[
        float, Field(ge=1), Flag(Help.QUESTION, "Keep the list within X times --budget items.", "X")
    ] = 3
    """With many categories, keep the work list within about this many times `budget`. More buys accuracy."""
    seed: Annotated[
        Annotated[int, Field(ge=0, lt=LARGEST_WHOLE)] | None,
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


def limited_metrics(request: BatchRequest) -> list[str]:
    """Return a metric's name for each limit at the top level of the request."""
    return [name for field in LIMIT_FIELDS for name in getattr(request, field, None) or ()]


REQUESTS: dict[str, type[Model]] = {
    "estimate": EstimateRequest,
    "gate": GateRequest,
    "choose": ChooseRequest,
    "plan": PlanRequest,
    "calibrate": CalibrateRequest,
    "matrix": MatrixRequest,
    "backtest": BacktestRequest,
    "trend": TrendRequest,
}
