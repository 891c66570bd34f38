"""POST /v1/trend: how is it doing over time, and has it broken?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby

import msgspec

from fhat.operations.trend import words
from fhat.operations.trend.alarms import Watch, foremost
from fhat.operations.trend.answer import CategoryTrend, Period, SliceTrend, TrendAnswer, status_of
from fhat.operations.trend.doubts import doubts_of, doubts_of_slice
from fhat.operations.trend.history import Histories, Moment, by_slice, distinct
from fhat.operations.trend.watched import further_metrics, limits_of
from fhat.stats.estimators.finding import Confusion, Estimate, Finding, bound_all, disagree, estimates_of
from fhat.stats.metrics.table import HEADLINE, AnyMetric, AnyStatistic, statistic_of
from fhat.stats.records.audits import Audited
from fhat.stats.records.claims import claim_of
from fhat.stats.records.pooling import pooled
from fhat.stats.records.record import CategoryRecord
from fhat.stats.types import MetricName, Notice, Slice
from fhat.wire.allowances import refuse_steps
from fhat.wire.limits import Limits
from fhat.wire.times import seconds_in
from fhat.wire.trend import TrendRequest
from fhat.wire.work import Steps

__all__ = ["AnyStatistic", "Confusion", "Estimate", "TrendAnswer", "bound_all", "statistic_of", "trend"]

_A_MONDAY = datetime(1969, 12, 29, tzinfo=UTC)
_GAP_ALPHA = 0.002
"""The error rate of each end of the intervals that show a gap. It is strict, as trends are run daily."""


@dataclass(frozen=True)
class _Reader:
    """The terms on which moments are turned into estimates."""

    future: bool
    alpha: float
    further: Sequence[AnyMetric]

    def by_labels(self, audits: Sequence[Audited]) -> Finding | None:
        return pooled(audits, self.future) if any(audit.labeled for audit in audits) else None

    def periods(self, spans: Sequence[tuple[datetime, Sequence[Moment]]]) -> list[Period]:
        """Return the period of each start and its moments. Their bounds are worked out at once."""
        parts = [[part for moment in moments for part in moment.wholes] for _, moments in spans]
        audits = [_audits(moments) for _, moments in spans]
        claims = [claim_of(of_period, self.future) for of_period in parts]
        findings = list(map(self.by_labels, audits))
        estimates = estimates_of([*findings, *(claim for claim, _ in claims)], self.further, self.alpha)
        periods = []
        for place, (start, _) in enumerate(spans):
            items = sum(part.items for part in parts[place])
            labeled = sum(audit.labeled for audit in audits[place])
            claim, drift = claims[place]
            claimed = estimates.get(claim)
            found = estimates.get(findings[place])
            periods.append(Period(start, int(items), int(labeled), found or claimed, claimed, drift))
        return periods

    def gap(self, audits: Sequence[Audited]) -> tuple[dict[MetricName, float], MetricName | None]:
        """Return each metric's claim less what the labels find, and the first whose gap is beyond chance."""
        audits = [audit for audit in audits if len(_claiming(audit)) == len(audit.parts)]
        claim, _ = claim_of([part for audit in audits for part in _claiming(audit)], self.future)
        found = self.by_labels(audits)
        gaps = {}
        real = []
        for name, statistic in HEADLINE.items() if claim and found else ():
            assert claim is not None and found is not None
            claimed, seen = (finding.bounded(statistic, _GAP_ALPHA, _GAP_ALPHA) for finding in (claim, found))
            if claimed.value is not None and seen.value is not None:
                gaps[name] = claimed.value - seen.value
                real += [name] * disagree(claimed, seen)
        return gaps, next(iter(real), None)


def _claiming(audit: Audited) -> list[CategoryRecord]:
    return [part for part in audit.parts if isinstance(part, CategoryRecord) and part.claimed]


def _audits(moments: Sequence[Moment]) -> list[Audited]:
    return [audit for moment in moments for audit in moment.audits]


def _by_period(moments: Sequence[Moment], seconds: int) -> Iterator[tuple[datetime, list[Moment]]]:
    step = timedelta(seconds=seconds)
    for number, of_period in groupby(moments, lambda moment: (moment.time - _A_MONDAY) // step):
        yield _A_MONDAY + number * step, list(of_period)


def _since(newest: datetime, window: str) -> datetime:
    if window == "all":
        return _A_MONDAY
    return newest - min(timedelta(seconds=seconds_in(window)), newest - _A_MONDAY)


def _slices(watches: Mapping[Slice, Watch], since: datetime, reader: _Reader) -> list[SliceTrend]:
    recent = [[moment for moment in watch.moments if moment.time > since] for watch in watches.values()]
    findings = [reader.by_labels(_audits(moments)) for moments in recent]
    estimates = estimates_of(findings, reader.further, reader.alpha)
    return [
        SliceTrend(
            by=slice.by,
            value=slice.value,
            items=int(sum(part.items for moment in moments for part in moment.parts)),
            labeled=int(sum(audit.labeled for audit in _audits(moments))),
            pooled=estimates.get(finding),
            require=watch.limited.require,
            at_most=watch.limited.at_most,
            alarm=watch.alarm(),
        )
        for (slice, watch), moments, finding in zip(watches.items(), recent, findings, strict=True)
    ]


def _category(
    name: str, watch: Watch, watches: Mapping[Slice, Watch], since: datetime, reader: _Reader, step: int
) -> CategoryTrend:
    recent = [moment for moment in watch.moments if moment.time > since]
    whole, *periods = reader.periods([(since, recent), *_by_period(watch.moments, step)])
    audits = _audits(recent)
    gap, outdated = reader.gap(audits)
    alarm = watch.alarm()
    slices = _slices(watches, since, reader)
    current = [
        pair
        for pair in zip(watches.values(), slices, strict=True)
        if not watch.is_stale(pair[0].moments[-1].time)
    ]
    doubts = doubts_of(watch, watches.values(), alarm, whole.best, since)
    for its_watch, slice_trend in current:
        doubts = doubts_of_slice(its_watch, slice_trend.alarm, slice_trend.pooled) | doubts
    alarm = foremost([alarm, *(slice_trend.alarm for _, slice_trend in current)])
    notices = list(doubts.values())
    if "labels_not_pooled" not in doubts and (unused := sum(moment.unused for moment in watch.moments)):
        notices.append(Notice.of("labels_not_pooled", count=unused))
    return CategoryTrend(
        name=name,
        items=whole.items,
        labeled=whole.labeled,
        audited_items=int(sum(part.items for audit in audits for part in audit.parts)),
        pooled=whole.best,
        claimed=whole.claimed,
        gap=gap,
        drift=whole.drift,
        periods=tuple(periods),
        last_audit=watch.last_audit(),
        require=watch.limited.require,
        at_most=watch.limited.at_most,
        alarm=alarm,
        doubts=tuple(doubts),
        status=status_of(alarm.raised, bool(doubts)),
        notices=(*notices, *words.of_claims(periods[-1].drift, outdated, gap)),
        slices=tuple(slices),
    )


def _steps(
    found: Mapping[str, Sequence[Moment]],
    sliced: Mapping[str, Mapping[Slice, Sequence[Moment]]],
    step: int,
    metrics: int,
) -> Steps:
    """Yield the work of a trend with so many further metrics."""
    for name, moments in found.items():
        yield "categories", "category of a trend", 1
        yield "slices", "audited period", len(sliced[name])
        yield "records", "recorded part", len(moments) + sum(map(len, sliced[name].values()))
        for _, of_period in _by_period(moments, step):
            is_audited = any(audit.labeled for audit in _audits(of_period))
            yield "periods", "audited period" if is_audited else "period", 1
            yield "`metrics`", "metric of an audited period" if is_audited else "metric of a period", metrics


def trend(request: TrendRequest, limits: Limits) -> TrendAnswer:
    """Return each category's series, its pooled estimate, its alarm and its doubts."""
    records, notices = distinct(request.records, request.model)
    histories = Histories(records, request.categories or ())
    size = len(msgspec.json.encode(request.records)) if limits.allowance(is_small=True) else 0
    refuse_steps([("records", "recorded part", histories.added_parts())], size, limits, {})
    found = histories.moments()
    step = seconds_in(request.period)
    limits.check("max_categories", len(found), "categories", "/records")
    periods = sum(1 for moments in found.values() for _ in _by_period(moments, step))
    limits.check("max_periods", periods, "periods over all the categories", "/period")
    limited = limits_of(request, list(found))
    reader = _Reader(
        request.scope == "future", (1 - request.confidence) / 2, further_metrics(request, limits)
    )
    newest = records[-1].time
    since = _since(newest, request.window)
    now = max(newest, datetime.fromisoformat(request.as_of)) if request.as_of else newest
    stale_after = timedelta(seconds=seconds_in(request.stale_after))
    sliced = {name: by_slice(moments) for name, moments in found.items()}
    limits.check("max_periods", periods + sum(map(len, sliced.values())), "periods and slices", "/records")
    refuse_steps(_steps(found, sliced, step, len(reader.further)), size, limits, {})
    if (request.slice_require or request.slice_at_most) and not any(sliced.values()):
        notices += (Notice.of("option_unused.slice_limits"),)
    of_slices = {
        (name, slice): limited[name].of_slice(request, slice) for name in found for slice in sliced[name]
    }
    # The model raises an alarm when any requirement does, so they share the rate. Slices get half of it.
    counts = [sum(len(watched.requirements) for watched in kind.values()) for kind in (limited, of_slices)]
    seconds = [seconds_in(request.false_alarm_every) * count * (2 if all(counts) else 1) for count in counts]
    categories = []
    for name, moments in found.items():
        watch = Watch(moments, limited[name], seconds[0], now, stale_after)
        watches = {
            slice: Watch(of_slice, of_slices[name, slice], seconds[1], now, stale_after)
            for slice, of_slice in sliced[name].items()
        }
        categories.append(_category(name, watch, watches, since, reader, step))
    statuses = {category.status for category in categories}
    return TrendAnswer(
        status=status_of("alarm" in statuses, "undecided" in statuses),
        summary=words.summary(categories, request.window, request.false_alarm_every),
        model=request.model,
        stage=request.stage,
        confidence=request.confidence,
        scope=request.scope,
        period=request.period,
        window=request.window,
        false_alarm_every=request.false_alarm_every,
        stale_after=request.stale_after,
        records=len(records),
        categories=tuple(categories),
        notices=notices,
    )
