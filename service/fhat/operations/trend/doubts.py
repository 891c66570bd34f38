"""Why a trend cannot vouch for a category: each way in which a broken model could keep its alarm silent."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias, cast

import numpy as np

from fhat.operations.advice.needs import listing
from fhat.operations.trend.alarms import Watch
from fhat.operations.trend.answer import Alarm, Doubt
from fhat.operations.trend.history import Moment, when
from fhat.stats.estimators.finding import Estimate
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.records.flagging import lull
from fhat.stats.requirement import Requirement
from fhat.stats.types import Notice

_Found: TypeAlias = Iterator[Notice]
"""The notices of some doubts, whose codes they have."""
_TRACE = 0.01
"""So small a share of the items may have been misread. A tiny batch can raise a doubt by chance."""


def _misses(requirement: Requirement, pooled: Estimate) -> bool:
    """Tell whether the whole pooled interval is on the wrong side of the limit."""
    interval = pooled.interval(requirement.statistic.metric.name)
    best = interval.high if requirement.sign > 0 else interval.low
    return best is not None and requirement.lead(best) < 0


def _of_interval(watch: Watch, alarm: Alarm, pooled: Estimate | None) -> _Found:
    """Yield a doubt if the whole pooled interval misses a limit.

    The alarm may be slower than the interval, as when the largest batches are the bad ones.
    """
    failing = [limit for limit in watch.requirements if pooled and _misses(limit, pooled)]
    missed = [limit.title for limit in failing]
    if pooled is None or not missed:
        return
    if pooled.basis != "labels":
        yield Notice.of("limit_missed.unlabelled", limits=listing(missed))
    elif alarm.cleared_at and any(limit.statistic.metric.name == alarm.metric for limit in failing):
        days = max((watch.moments[-1].time - alarm.cleared_at).days, 1)
        yield Notice.of("limit_missed.before_repair", limits=listing(missed), days=days)
    else:
        yield Notice.of("limit_missed", limits=listing(missed))


def _of_flagging(watch: Watch) -> _Found:
    items = np.array([sum(part.items for part in moment.parts) for moment in watch.moments], float)
    flagged = np.array([sum(part.flagged for part in moment.wholes) for moment in watch.moments], float)
    if found := lull(items, flagged):
        yield Notice.of(
            "nothing_flagged",
            since=when(watch.moments[found.first].time),
            flagged=flagged[found.first :].sum(),
            items=items[found.first :].sum(),
            usual_percent=100 * found.usual_rate,
        )


def _is_unwatched(watch: Watch, requirement: Requirement) -> bool:
    assert isinstance(requirement.statistic, Statistic)
    last = watch.last_audit(requirement.statistic.groups)
    return last is None or watch.is_stale(last)


def _of_audits(watch: Watch, limits: Sequence[Requirement], pooled: Estimate | None) -> _Found:
    """Yield the first reason, if any, for which some limit has no labels to go by."""
    first = watch.moments[0].time
    newest = watch.moments[-1].time
    audited = watch.last_audit()
    unwatched = [limit.title for limit in limits if _is_unwatched(watch, limit)]
    undefined = [
        limit.title
        for limit in limits
        if pooled is None or pooled.interval(limit.statistic.metric.name).value is None
    ]
    if watch.is_stale(newest):
        yield Notice.of("records_missing", newest=when(newest), now=when(watch.now))
    elif audited is None and not watch.is_stale(first):
        yield Notice.of("audits_awaited")
    elif unwatched and audited:
        yield Notice.of("audits_missing.since", limits=listing(unwatched), newest=when(audited))
    elif unwatched:
        yield Notice.of("audits_missing", limits=listing(unwatched))
    elif undefined:
        yield Notice.of("metric_undefined", limits=listing(undefined))


def _of_skips(watch: Watch) -> _Found:
    if at := watch.hidden_by_skips():
        skipped = sum(audit.skipped for moment in watch.moments for audit in moment.audits)
        yield Notice.of("labels_skipped.alarm", skipped=skipped, since=when(at))


def _of_unused_labels(watch: Watch) -> _Found:
    """Yield a doubt if labels that are part of no audit have come since the last audit.

    A record does not keep what such labels say, so they may show a fall.
    """
    audited = watch.last_audit()
    if unused := sum(moment.unused for moment in watch.moments if audited is None or moment.time > audited):
        yield Notice.of("labels_not_pooled.newest", count=unused)


def _in_doubt(moment: Moment, names: Set[str]) -> Iterator[tuple[str, float]]:
    """Yield the code of a doubt on which these metrics depend, and the items, for each part that has one.

    A further metric is taken to depend on every reading.
    """
    has_unflagged = any(part.flagged < part.items for part in moment.wholes)
    for part in moment.wholes:
        for doubt in part.doubts:
            if doubt.code == "all_flagged" and has_unflagged:  # The table was sorted before it was split.
                continue
            if names - HEADLINE.keys() or not names.isdisjoint(doubt.metrics):
                yield doubt.code, part.items
                break


def _of_input(watch: Watch, limits: Sequence[Requirement], since: datetime) -> _Found:
    """Yield a doubt if a limit depends on how more than a trace of the window's audited items were read."""
    names = {limit.statistic.metric.name for limit in limits}
    recent = [moment for moment in watch.moments if moment.time > since]
    audited = [moment for moment in recent if any(audit.labeled for audit in moment.audits)] or recent
    doubted = [(moment.time, code, items) for moment in audited for code, items in _in_doubt(moment, names)]
    total = sum(part.items for moment in audited for part in moment.parts)
    if sum(items for *_, items in doubted) > _TRACE * total:
        newest, code, _ = doubted[-1]
        yield Notice.of("input_in_doubt", first=when(doubted[0][0]), last=when(newest), notice=code)


def _by_code(notices: Iterable[Notice]) -> dict[Doubt, Notice]:
    return {cast(Doubt, notice.code): notice for notice in notices}


def doubts_of(
    watch: Watch, slices: Iterable[Watch], alarm: Alarm, pooled: Estimate | None, since: datetime
) -> dict[Doubt, Notice]:
    """Return the category's doubts, each with what was seen and what to do about it.

    The window begins after `since`. The limits of its `slices` need its audits as much as its own do.
    """
    asked = (limit for its_watch in (watch, *slices) for limit in its_watch.requirements)
    limits = list({limit.statistic: replace(limit, slice=None) for limit in asked}.values())
    found = list(_of_flagging(watch))
    if limits:
        found += [
            *_of_audits(watch, limits, pooled),
            *_of_unused_labels(watch),
            *_of_input(watch, limits, since),
        ]
    if not alarm.raised:  # These two only ask whether it should be.
        found += [*_of_interval(watch, alarm, pooled), *_of_skips(watch)]
    return _by_code(found)


def doubts_of_slice(watch: Watch, alarm: Alarm, pooled: Estimate | None) -> dict[Doubt, Notice]:
    """Return a slice's doubts.

    It may be too small for any audit, so only what its labels show can raise one.
    """
    return {} if alarm.raised else _by_code([*_of_interval(watch, alarm, pooled), *_of_skips(watch)])
