"""The keywords of the Python API, for type checkers and editors.

A type checker cannot run `wire.requests`, which gives their meanings. So they are spelt out here, and a
test holds the two together.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.plan import PlanAnswer
from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.planning.plan import Plan
from fhat.stats.types import Basis, Sampling, Scale, Scope, Stopping
from fhat.wire.layout import Raters
from fhat.wire.requests import BlankLabels, CalibrationMethod, Fit, LabelsPer, Over, ScoreOf, Task


class Array(Protocol):
    """A NumPy array, a data frame or one of its columns."""

    def __array__(self) -> Any: ...


class Frame(Protocol):
    """A table with Arrow's stream interface, such as a pandas or a Polars frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table: TypeAlias = Frame | str | PathLike[str]
Column: TypeAlias = Array | Sequence[Any]
Labels: TypeAlias = Column | Mapping[str, Column]
PerMetric: TypeAlias = Mapping[str, float]
Prevalence: TypeAlias = float | Sequence[float]
Json: TypeAlias = Mapping[str, Any] | str | bytes | Path
"""Decoded, as text, or in a file."""


class Reference(TypedDict, total=False):
    scores: Column
    labels: Labels
    decisions: Column
    counts: Column
    clusters: Column
    weights: Column
    sampling: Literal["random", "by_class"]
    prevalence: Prevalence | Mapping[Any, Prevalence]


class Baseline(TypedDict, total=False):
    scores: Column
    threshold: float
    decisions: Column
    same_order: bool


class Training(TypedDict, total=False):
    scores: Column
    labels: Labels
    members: Column
    held_out: Column


class _Items(TypedDict, total=False):
    probabilities: Column | None
    threshold: float | None
    decisions: Column | None
    labels: Labels | Table | None
    ids: Column | None
    counts: Column | None
    strata: Column | None
    inclusion_probabilities: Column | None
    reference: Reference | Array | Table | None
    calibrator: Calibrator | CalibrateAnswer | Json | None
    plan_scores: Column | Table | None
    plan_decisions: Column | None
    baseline: Baseline | Column | Table | None
    training: Training | Array | Table | None
    members: Column | None
    slices: Mapping[str, Column] | Array | None
    clusters: Column | None
    weights: Column | None
    prevalence: Prevalence | Mapping[Any, Prevalence] | None
    judge: Column | None


class Category(_Items, total=False):
    scores: Column
    require: PerMetric | None
    at_most: PerMetric | None


class _Batch(_Items, total=False):
    categories: Mapping[str, Category] | None
    classes: Column | None
    task: Task | None
    scale: Scale
    score_of: ScoreOf
    ignore_label: int | str | None
    blank_labels: BlankLabels | None
    labels_per: LabelsPer | None
    max_cluster_items: int | None
    float32: bool
    sampling: Sampling | None
    judge_threshold: float | None
    plan: Plan | PlanAnswer | Json | None
    scope: Scope
    confidence: float
    adjust_prevalence: bool
    bins: int
    model: str | None
    stage: str | None


class System(_Batch, total=False):
    scores: Column


class _Request(_Batch, total=False):
    positive: str | int | None
    columns: Mapping[str, str] | None
    by: str | Sequence[str] | None
    policy: str | PathLike[str] | None
    encoding: str | None
    raters: Raters | None
    baseline_threshold: float | None
    baseline_same_order: bool | None
    reference_sampling: Literal["random", "by_class"] | None
    reference_prevalence: Prevalence | Mapping[Any, Prevalence] | None


class _Measuring(_Request, total=False):
    metrics: Sequence[str]
    error_costs: Mapping[str, float] | None


class _Recording(TypedDict, total=False):
    include_record: bool
    time: str | date | None
    batch_id: str | None


class Estimate(_Measuring, _Recording, total=False):
    include_matrix: bool


class _Requiring(_Measuring, total=False):
    require: PerMetric | None
    max_drop: PerMetric | None
    at_most: PerMetric | None
    slice_require: PerMetric | None
    slice_at_most: PerMetric | None
    max_gap: PerMetric | None
    min_slice_items: int


class Gate(_Requiring, _Recording, total=False):
    trust: Basis
    over: Over
    min_categories: int | None
    costs: Mapping[str, float]
    include_matrix: bool


class Planning(_Requiring, total=False):
    budget: int | None
    target: str | None
    stopping: Stopping | None
    items_per_label: float
    seed: int | None


class Calibrate(_Request, total=False):
    method: CalibrationMethod
    fit: Fit
    include_probabilities: bool


class Matrix(_Request, total=False):
    precision_levels: Column | None
    recall_levels: Column | None
    min_precision: float
    max_fpr: float | None
    error_costs: Mapping[str, float] | None
    trust: Basis
    systems: Mapping[str, System] | None


class Backtest(TypedDict, total=False):
    min: float
    min_levels: Column


class Trend(TypedDict, total=False):
    period: str
    window: str
    require: PerMetric | None
    at_most: PerMetric | None
    slice_require: PerMetric | None
    slice_at_most: PerMetric | None
    categories: Mapping[str, Mapping[str, PerMetric]] | None
    false_alarm_every: str
    stale_after: str
    as_of: str | date | None
    metrics: Sequence[str]
    error_costs: Mapping[str, float] | None
    scope: Scope
    confidence: float
    model: str | None
    stage: str
