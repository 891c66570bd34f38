"""A trend's summary, and the notices that are no doubts."""

from collections.abc import Iterator, Mapping, Sequence

from fhat.operations.advice.needs import named
from fhat.operations.trend.answer import CategoryTrend, Doubt, SliceTrend
from fhat.operations.trend.history import when
from fhat.stats.calibration.drift import Drift
from fhat.stats.metrics.table import HEADLINE, metric_named
from fhat.stats.types import MetricName, Notice, Slice
from fhat.wire.digits import Digits
from fhat.words import capitalized, option

_RESTS_ON = {"labels": "{:,} labels", "reference": "the reference", "scores": "the scores alone"}
_REASONS: dict[Doubt, str] = {
    "limit_missed": "the whole pooled interval misses a limit",
    "nothing_flagged": "it has stopped flagging, or nearly",
    "records_missing": "records have stopped coming",
    "audits_missing": "a limit has no fresh random labels",
    "audits_awaited": "the first random labels have yet to come",
    "metric_undefined": "a metric with a limit is undefined",
    "labels_skipped": "skipped items may hide a fall",
    "labels_not_pooled": "the newest labels are left out",
    "input_in_doubt": "the input may have been misread",
}


def of_claims(
    drift: Drift | None, outdated: MetricName | None, gap: Mapping[MetricName, float]
) -> Iterator[Notice]:
    """Yield the notices on claims that have drifted, or that the labels contradict.

    `drift` is the newest period's, and `outdated` a metric whose gap is beyond chance.
    """
    if drift and drift.drifted:
        yield Notice.of("scores_drifted.trend", distance=drift.distance)
    if outdated:
        points = 100 * gap[outdated]
        yield Notice.of(
            "calibration_outdated",
            title=HEADLINE[outdated].title,
            points=abs(points),
            direction="higher" if points > 0 else "lower",
        )


def _alarmed(category: CategoryTrend) -> CategoryTrend | SliceTrend:
    """Return the slice that the category's alarm is about, or else the category."""
    return next(
        (slice for slice in category.slices if Slice(slice.by, slice.value) == category.alarm.slice), category
    )


def _title(category: CategoryTrend, name: MetricName) -> str:
    slice = category.alarm.slice
    return metric_named(name).title + (f" in {slice}" if slice else "")


def _pooled(category: CategoryTrend, window: str) -> str:
    name = category.alarm.metric or next(iter({**category.require, **category.at_most}), "f1")
    over = "Over all the records" if window == "all" else f"Over the last {window}"
    alarmed = _alarmed(category)
    if (pooled := alarmed.pooled) is None:
        return f"{over}, there is no estimate."
    found = pooled.interval(name)
    title = _title(category, name)
    if found.value is None or found.low is None or found.high is None:
        return f"{over}, {title} is undefined."
    basis = _RESTS_ON[pooled.basis].format(alarmed.labeled)
    return f"{over}, {title} is {Digits().interval(found.value, found.low, found.high)}, by {basis}."


def _broken(category: CategoryTrend) -> str:
    name, at = category.alarm.metric, category.alarm.at
    assert name is not None and at is not None
    alarmed = _alarmed(category)
    limits = [f"under its minimum of {alarmed.require[name]:g}"] if name in alarmed.require else []
    limits += [f"over its maximum of {alarmed.at_most[name]:g}"] if name in alarmed.at_most else []
    return f"the labels up to {when(at)} show that {_title(category, name)} has gone {' or '.join(limits)}"


def _named(categories: Sequence[CategoryTrend]) -> str:
    return named(category.name for category in categories)


def _of_alarms(categories: Sequence[CategoryTrend], false_alarm_every: str) -> Iterator[str]:
    raised = [category for category in categories if category.alarm.raised]
    if not raised:
        return
    first, *others = sorted(raised, key=lambda category: category.alarm.at or 0)
    text = _broken(first) if len(categories) == 1 else f"in {first.name!r}, {_broken(first)}"
    yield f"ALARM: {capitalized(text)}."
    if others:
        yield f"Likewise {_named(others)}."
    yield f"A false alarm comes at most once in {false_alarm_every}, on average."


def _of_doubts(categories: Sequence[CategoryTrend]) -> str:
    """Return the reasons for doubt as one clause, which is empty if there are none."""
    clauses = []
    for doubt, reason in _REASONS.items():
        if doubted := [category for category in categories if doubt in category.doubts]:
            clauses.append(reason if len(categories) == 1 else f"in {_named(doubted)}, {reason}")
    return "; ".join(clauses)


def summary(categories: Sequence[CategoryTrend], window: str, false_alarm_every: str) -> str:
    """Return one line for a log."""
    doubts = _of_doubts(categories)
    sentences = list(_of_alarms(categories, false_alarm_every))
    if sentences:
        if doubts:
            sentences.append(f"Also, {doubts}.")
    elif doubts:
        sentences.append(f"UNDECIDED: There is no alarm, but the trend cannot vouch for the model: {doubts}.")
    elif any(category.is_watched for category in categories):
        sentences.append("No alarm. That is no pass: a small fall takes many labels to show.")
    else:
        sentences.append(
            f"Nothing is watched. For an alarm, send {option('require')} or {option('at_most')}."
        )
    if len(categories) == 1:
        alarm = categories[0].alarm
        if alarm.at and alarm.cleared_at:
            sentences.append(f"The alarm of {when(alarm.at)} ended on {when(alarm.cleared_at)}.")
        sentences.append(_pooled(categories[0], window))
    codes = {notice.code for category in categories for notice in category.notices}
    if "calibration_outdated" in codes and not any(category.alarm.raised for category in categories):
        sentences.append(
            "The audits contradict what the scores claim. Read their errors, and calibrate again."
        )
    return " ".join(sentences)
