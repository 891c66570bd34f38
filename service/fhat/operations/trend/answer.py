"""What a trend answers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from fhat.operations.answer import Answer
from fhat.stats.calibration.drift import Drift
from fhat.stats.estimators.finding import Estimate
from fhat.stats.types import MetricName, Notice, Scope, Slice

Status: TypeAlias = Literal["alarm", "undecided", "quiet"]
Doubt: TypeAlias = Literal[
    "limit_missed",
    "nothing_flagged",
    "records_missing",
    "audits_missing",
    "audits_awaited",
    "metric_undefined",
    "labels_skipped",
    "labels_not_pooled",
    "input_in_doubt",
]


@dataclass(frozen=True)
class Period:
    """The batches of one step of the series."""

    start: datetime
    items: int
    labeled: int
    """By randomly drawn labels."""
    best: Estimate | None
    """From those labels if there are any, for the batches that they were drawn from. Otherwise `claimed`."""
    claimed: Estimate | None
    """From the scores or the reference alone, for all the batches."""
    drift: Drift | None


@dataclass(frozen=True)
class Alarm:
    """Whether random labels show that a limit is no longer met. It goes by all the records, whatever the
    window."""

    raised: bool
    at: datetime | None
    """The time of the batch whose labels raised it. An alarm that has ended keeps it."""
    metric: MetricName | None
    """The metric whose limit was missed. An alarm that has ended keeps it."""
    cleared_at: datetime | None
    """If none is raised now: the time of the batch whose labels showed that the limit is met again."""
    slice: Slice | None = None
    """The slice that missed the limit. Null if the whole category did."""


@dataclass(frozen=True)
class SliceTrend:
    """The items that have one value in one column of `slices`. Its sizes and estimate are the window's."""

    by: str
    value: str
    items: int
    labeled: int
    pooled: Estimate | None
    """From its random labels, if it has any."""
    require: dict[MetricName, float]
    at_most: dict[MetricName, float]
    alarm: Alarm


@dataclass(frozen=True)
class CategoryTrend:
    """One category. Its sizes, estimates, drift and gap are the window's."""

    name: str
    items: int
    labeled: int
    audited_items: int
    """Those of the batches that have random labels."""
    pooled: Estimate | None
    """From all those labels, for the audited batches. Without any, `claimed`."""
    claimed: Estimate | None
    """From the scores or the reference alone, for all the batches."""
    gap: dict[MetricName, float]
    """On the audited batches: what is claimed, less what the labels find."""
    drift: Drift | None
    periods: tuple[Period, ...]
    """Those that have a record, from the oldest on."""
    last_audit: datetime | None
    """The time of the newest batch with random labels."""
    require: dict[MetricName, float]
    at_most: dict[MetricName, float]
    alarm: Alarm
    """The oldest that is raised, of the whole or of a slice, or else the one that ended last."""
    doubts: tuple[Doubt, ...]
    """Why the trend cannot vouch for this category. The notice of the same code says what to do."""
    status: Status
    """As the answer's, for this category."""
    notices: tuple[Notice, ...]
    slices: tuple[SliceTrend, ...] = ()

    @property
    def is_watched(self) -> bool:
        """Whether the category or a slice of it has a limit."""
        return bool(
            self.require or self.at_most or any(slice.require or slice.at_most for slice in self.slices)
        )


@dataclass(frozen=True, repr=False)
class TrendAnswer(Answer):
    """Each category over time, and whether it has broken."""

    status: Status
    """`alarm`: some category's is raised. `undecided`: none is, but some category has `doubts`. `quiet`:
    neither, which is no pass."""
    summary: str
    model: str | None
    stage: str
    confidence: float
    scope: Scope
    period: str
    window: str
    false_alarm_every: str
    stale_after: str
    records: int
    """Those that count: one for each `batch_id`."""
    categories: tuple[CategoryTrend, ...]
    notices: tuple[Notice, ...] = ()

    def __bool__(self) -> bool:
        """True only while it is quiet, so that `assert answer` fails on an alarm or a doubt."""
        return self.status == "quiet"


def status_of(is_raised: bool, is_doubted: bool) -> Status:
    """Return the status of a category or of an answer. An alarm outranks a doubt."""
    if is_raised:
        return "alarm"
    return "undecided" if is_doubted else "quiet"
