"""The request of `/v1/trend`. Attribute docstrings are the API's reference."""

from typing import Annotated, Any, TypeAlias

import msgspec
from pydantic import Field, PlainValidator, ValidationInfo

from fhat.stats.records.record import Record
from fhat.stats.types import Scope
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.fields import Flag, Help, InPolicy
from fhat.wire.metric_fields import ErrorCosts, KnownMetric, Maximums, Minimums, SliceMaximums, SliceMinimums
from fhat.wire.model import Model, Name
from fhat.wire.times import Duration, Time, Window
from fhat.words import Message, say

_RECORD = msgspec.json.Decoder(Record)
_LIST = msgspec.json.Decoder(list[msgspec.Raw])
_LEAST_BYTES = 40
"""The least size of an object in a record. Counting them bounds the memory of a list of tiny ones."""


def _fault(sent: Any, error: Exception) -> Message:
    try:
        version = (msgspec.json.decode(sent) if isinstance(sent, msgspec.Raw | str) else sent)["version"]
    except (msgspec.MsgspecError, RecursionError, KeyError, TypeError, UnicodeError):
        version = None
    if isinstance(version, int) and version > 2:
        return say("version_too_new", name="record", version=version)
    return say("record_invalid", error=error)


def as_record(sent: Any) -> Record:
    """Return the record that was sent as JSON text or as an object."""
    try:
        return _RECORD.decode(sent) if isinstance(sent, msgspec.Raw | str) else msgspec.convert(sent, Record)
    except (msgspec.MsgspecError, RecursionError, OverflowError, UnicodeError) as error:
        raise InputError("", _fault(sent, error)) from None


def _records(sent: Any, info: ValidationInfo) -> list[Record]:
    if isinstance(sent, msgspec.Raw):
        assert info.context is not None
        info.context.check("max_record_bytes", len(sent), "bytes of records")
        info.context.check("max_record_bytes", _LEAST_BYTES * bytes(sent).count(b"{"), "bytes of records")
        sent = _LIST.decode(sent)
    if not isinstance(sent, list) or not sent:
        raise InputError("", say("not_records"))
    found = []
    for at, entry in enumerate(sent):
        with within(pointer(at)):
            found.append(entry if isinstance(entry, Record) else as_record(entry))
    return found


Records: TypeAlias = Annotated[list[Record], PlainValidator(_records, json_schema_input_type=list[Record])]


class CategoryLimits(Model):
    """What one category must reach. These replace the request's."""

    require: Minimums | None = None
    at_most: Maximums | None = None


class TrendRequest(Model):
    """How is it doing over time, and has it broken?"""

    records: Records
    """Those with one `batch_id` are one batch, and need one `time`. The last of them that has random labels
    counts, or else the last. Otherwise their order does not matter."""
    period: Annotated[
        Duration,
        InPolicy("The step of a trend's series."),
        Flag(Help.TIME, "The step of the series, such as 6h.", "LENGTH"),
    ] = "1d"
    """The step of the series. Periods begin at midnight UTC, and weeks on Monday."""
    window: Annotated[
        Window, InPolicy(), Flag(Help.TIME, "How far back the pooled estimate reaches.", "LENGTH")
    ] = "all"
    """How far back from the newest record the pooled estimate reaches, such as `7d`."""
    require: Minimums | None = None
    """The minimums that the alarm watches, for each category that has none of its own."""
    at_most: Maximums | None = None
    """The maximums, likewise."""
    slice_require: SliceMinimums | None = None
    """Minimums for each recorded slice. Without this or `slice_at_most`, it must meet what the whole must."""
    slice_at_most: SliceMaximums | None = None
    """Maximums for each slice. If what is sent of these two is empty, slices are only shown."""
    categories: dict[Name, CategoryLimits] | None = None
    false_alarm_every: Annotated[
        Duration, InPolicy(), Flag(Help.TIME, "The least mean time between those.", "LENGTH")
    ] = "365d"
    """A model that meets its limits raises an alarm no more often than this, on average."""
    stale_after: Annotated[
        Duration, InPolicy(), Flag(Help.TIME, "How old the newest audit may be.", "LENGTH")
    ] = "7d"
    """How old the newest audited batch may be before the trend cannot vouch for the model."""
    as_of: Annotated[
        Time | None, Flag(Help.TIME, "The present.  [default: the newest record's time]", "TIME")
    ] = None
    """The present, so that records which have stopped coming show. By default, the newest record's time."""
    metrics: Annotated[list[KnownMetric], Field(max_length=1000)] = []  # noqa: RUF012
    """Further metrics of the counts to report. Those that a limit names are added."""
    error_costs: ErrorCosts | None = None
    """What each kind of error costs. It adds the metric `cost`."""
    scope: Scope = "future"
    """`future`: the traffic that the batches came from. `batch`: their very items."""
    confidence: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.95
    model: Name | None = None
    """Names the model in `/metrics`, which shows only requests that have one."""
    stage: Name = "production"
    """For `/metrics`."""
