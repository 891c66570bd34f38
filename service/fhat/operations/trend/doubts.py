"""Why a trend cannot vouch for a category: each way in which a broken model could keep its alarm silent."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from fhat.operations.advice.needs import listing
from fhat.operations.trend.alarms import Watch
from fhat.operations.trend.answer import Alarm, Doubt, interval_of
from fhat.operations.trend.history import when
from fhat.operations.trend.words import of_unused_labels
from fhat.stats.estimators.finding import Estimate
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.records.flagging import lull
from fhat.stats.requirement import Requirement

_Found: TypeAlias = Iterator[tuple[Doubt, str]]
"""Doubts, each with its message."""

_HOW_TO_AUDIT = (
    "Label a few items of each day with /v1/plan, for the same limits, and send their batch again."
)


def _misses(requirement: Requirement, pooled: Estimate) -> bool:
    """Tell whether the whole pooled interval is on the wrong side of the limit."""
    interval = interval_of(pooled, requirement.statistic.metric.name)
    best = interval.high if requirement.sign > 0 else interval.low
    return best is not None and requirement.lead(best) < 0


def _of_interval(watch: Watch, alarm: Alarm, pooled: Estimate | None) -> _Found:
    """The alarm may be slower than the interval, as when the largest batches are the bad ones."""
    missed = [limit.title for limit in watch.requirements if pooled and _misses(limit, pooled)]
    if pooled is None or not missed:
        return
    if pooled.basis != "labels":
        advice = f"It rests on no label. {_HOW_TO_AUDIT}"
    elif alarm.cleared_at:
        days = max((watch.moments[-1].time - alarm.cleared_at).days, 1)
        advice = f"To leave out the time before the alarm ended, send `window: {days}d`."
    else:
        advice = "Read the audits' errors. If the model has been repaired since, send a shorter `window`."
    yield "limit_missed", f"The whole pooled interval of {listing(missed)} misses its limit. {advice}"


def _of_flagging(watch: Watch) -> _Found:
    items = np.array([sum(part.items for part in moment.parts) for moment in watch.moments], float)
    flagged = np.array([sum(part.flagged for part in moment.wholes) for moment in watch.moments], float)
    if found := lull(items, flagged):
        message = (
            f"From {when(watch.moments[found.first].time)} on, the model has flagged "
            f"{flagged[found.first :].sum():,.0f} of {items[found.first :].sum():,.0f} items, where it used "
            f"to flag {100 * found.usual_rate:.3g}%. No limit on precision can show this, so check that it "
            "works. If it is the traffic that has changed, send only the records from that time on."
        )
        yield "nothing_flagged", message


def _is_unwatched(watch: Watch, requirement: Requirement) -> bool:
    assert isinstance(requirement.statistic, Statistic)
    last = watch.last_audit(requirement.statistic.groups)
    return last is None or watch.is_stale(last)


def _of_audits(watch: Watch, pooled: Estimate | None) -> _Found:
    """Give the first reason, if any, for which some limit has no labels to go by."""
    first, newest, audited = watch.moments[0].time, watch.moments[-1].time, watch.last_audit()
    unwatched = [limit.title for limit in watch.requirements if _is_unwatched(watch, limit)]
    undefined = [
        limit.title
        for limit in watch.requirements
        if pooled is None or interval_of(pooled, limit.statistic.metric.name).value is None
    ]
    if watch.is_stale(newest):
        message = (
            f"There is no record after {when(newest)}, and it is now {when(watch.now)}. Check the job that "
            "sends them. If this category is retired, set limits for just the others, under `categories`."
        )
        yield "records_missing", message
    elif audited is None and not watch.is_stale(first):
        message = f"No batch has random labels yet, and only those can raise the alarm. {_HOW_TO_AUDIT}"
        yield "audits_awaited", message
    elif unwatched:
        message = (
            f"No recent batch has random labels that bear on {listing(unwatched)}, and only those can raise "
            f"the alarm. {_HOW_TO_AUDIT} If audits are meant to be rare or late, raise `stale_after`."
        )
        if audited:
            message = f"The newest audit is of {when(audited)}. {message}"
        yield "audits_missing", message
    elif undefined:
        message = (
            f"The pooled estimate of {listing(undefined)} is undefined, so nothing shows that its limit is "
            "met. Label more items, or send a longer `window`."
        )
        yield "metric_undefined", message


def _of_skips(watch: Watch) -> _Found:
    if at := watch.hidden_by_skips():
        skipped = sum(audit.skipped for moment in watch.moments for audit in moment.audits)
        message = (
            f"{skipped:,.0f} drawn items were skipped or left blank. The alarm must take them as right, but "
            f"if they are errors it has been due since {when(at)}. Label them, and send their batches again."
        )
        yield "labels_skipped", message


def _of_unused_labels(watch: Watch) -> _Found:
    """A record does not keep what such labels say, so those after the last audit may show a fall."""
    audited = watch.last_audit()
    if unused := sum(moment.unused for moment in watch.moments if audited is None or moment.time > audited):
        yield "labels_not_pooled", f"The newest {of_unused_labels(unused)}"


def doubts_of(watch: Watch, alarm: Alarm, pooled: Estimate | None) -> dict[Doubt, str]:
    """Return the category's doubts, each with what was seen and what to do about it."""
    found = dict(_of_flagging(watch))
    if watch.requirements:
        found.update(_of_audits(watch, pooled))
        found.update(_of_unused_labels(watch))
        if not alarm.raised:  # These two only ask whether it should be.
            found.update(_of_interval(watch, alarm, pooled))
            found.update(_of_skips(watch))
    return found


def doubts_of_slice(watch: Watch, alarm: Alarm, pooled: Estimate | None) -> dict[Doubt, str]:
    """Return a slice's doubts. It may be too small for any audit, so only its interval can raise one."""
    return {} if alarm.raised else dict(_of_interval(watch, alarm, pooled))
