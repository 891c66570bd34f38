"""Each category over time, its audits and its alarm."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import ceil

from fhat.operations.trend.answer import CategoryTrend, SliceTrend, TrendAnswer
from fhat.reports.routes import parts
from fhat.reports.routes.parts import MAIN_METRICS
from fhat.reports.rows import Block, Cell, Chart, Fold, Point, Report, Section, Series, Table
from fhat.reports.words import counted, decimal, heading, level
from fhat.stats.calibration.drift import Drift
from fhat.stats.estimators.finding import Estimate

_BRIEF_PERIODS = 14
"""The periods that a table shows in a brief text."""
_STATUSES = ("alarm", "undecided", "quiet")
"""The statuses, in the order in which their categories are listed."""
_TONES = {"alarm": "alarm", "undecided": "undecided", "quiet": "neutral"}
_AFTER_AN_ALARM = (
    "Read the newest audits' errors, and roll back or retrain. The alarm ends once audits show that the "
    "limit is met, and more labels show that sooner. A new model starts afresh, without this one's scores, "
    "labels and records."
)


def report(answer: TrendAnswer) -> Report:
    categories = sorted(answer.categories, key=lambda category: _STATUSES.index(category.status))
    first = categories[0]

    def folds() -> Iterator[Fold]:
        for category in categories:
            yield Fold(category.name, [_alarm(category)], _of_category(category, answer))

    series = Section("Each category", [], folds)
    if len(categories) == 1:
        series = Section("Over time", _of_category(first, answer))
    return Report(
        title=parts.titled("Trend", answer) + ": alarm" * (answer.status == "alarm"),
        summary=answer.summary,
        tone=_TONES[answer.status],
        next_step=_AFTER_AN_ALARM if answer.status == "alarm" else "",
        facts=[counted(answer.records, "record"), f"periods of {answer.period}", *parts.terms(answer)],
        notices=parts.notices(answer.notices, categories),
        sections=[Section("Pooled", [_pooled(answer, categories)]), series],
    )


def _of_category(category: CategoryTrend, answer: TrendAnswer) -> list[Block]:
    limited = _watched(category)[: None if category.require or category.at_most else 1]
    blocks = [*_charts(category), *(_periods(category, name) for name in limited)]
    return [*blocks, _slices(category)] if category.slices else blocks


def _slices(category: CategoryTrend) -> Table:
    rows = [
        {
            "Slice": parts.slice_name(slice),
            "Alarm": _alarm(slice),
            **{heading(name): _value(slice.pooled, name) for name in _shown(slice)},
            "Items": parts.count(slice.items),
            "Labels": parts.count(slice.labeled),
        }
        for slice in sorted(category.slices, key=lambda slice: not slice.alarm.raised)
    ]
    return Table("Slices, pooled", rows)


def _when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if time else ""


def _watched(category: CategoryTrend | SliceTrend) -> list[str]:
    """Return the metrics that have limits, with that of an alarm first."""
    names = list({**category.require, **category.at_most}) or list(MAIN_METRICS)
    return sorted(names, key=lambda name: name != category.alarm.metric)


def _shown(category: CategoryTrend | SliceTrend) -> list[str]:
    """Return the watched metrics, and then any further ones that were asked for."""
    return [*_watched(category), *(category.pooled.metrics if category.pooled else ())]


def _alarm(category: CategoryTrend | SliceTrend) -> Cell:
    alarm = category.alarm
    if alarm.raised:
        where = (
            f" in {parts.slice_name(alarm.slice).text}"
            if alarm.slice and isinstance(category, CategoryTrend)
            else ""
        )
        return Cell("RAISED", f"{_when(alarm.at)}, {alarm.metric}{where}")
    ended = ""
    if alarm.cleared_at:
        ended = f"{_when(alarm.at)} to {_when(alarm.cleared_at)}, {alarm.metric}"
    if isinstance(category, CategoryTrend) and category.status == "undecided":
        return Cell("UNDECIDED", ended and f"ended: {ended}")
    if ended:
        return Cell("ended", ended)
    return Cell("none" if category.require or category.at_most else "")


def _drifted(drift: Drift | None) -> Cell:
    return parts.number(decimal(drift.distance), "drifted" * drift.drifted) if drift else Cell("")


def _value(estimate: Estimate | None, name: str) -> Cell:
    return parts.estimated(estimate, name, parts.axis(name, parts.ends([estimate], name)))


def _pooled(answer: TrendAnswer, categories: Sequence[CategoryTrend]) -> Table:
    rows = [
        {
            "Category": parts.category(category.name, categories),
            "Alarm": _alarm(category),
            **{heading(name): _value(category.pooled, name) for name in _shown(category)},
            "Rests on": parts.basis_of(category.pooled),
            "Items": parts.count(category.items),
            "Labels": parts.count(category.labeled),
            "Claim too high by": parts.number(
                decimal(category.gap[name], signed=True)
                if (name := _watched(category)[0]) in category.gap
                else ""
            ),
            "Drift": _drifted(category.drift),
        }
        for category in categories
    ]
    note = f"In brackets: two-sided {level(answer.confidence)} intervals."
    note += " Labels speak for the batches that they were drawn from."
    if any(row["Claim too high by"].text for row in rows):
        note += " The claim is the value without labels."
    return Table("All the records" if answer.window == "all" else f"The last {answer.window}", rows, note)


def _periods(category: CategoryTrend, name: str) -> Table:
    rows = [
        {
            "Period": Cell(_when(period.start)),
            "Items": parts.count(period.items),
            "Claimed": _value(period.claimed, name) if period.claimed else Cell(""),
            "Labels": parts.count(period.labeled),
            "Audited": _value(period.best, name) if period.labeled else Cell(""),
            "Drift": _drifted(period.drift),
        }
        for period in reversed(category.periods)
    ]
    return Table(f"{heading(name)} by period", rows, "In UTC, the newest first.", _BRIEF_PERIODS)


def _charts(category: CategoryTrend) -> Iterator[Block]:
    periods, alarm = category.periods, category.alarm
    times = [period.start for period in periods]
    events = {event: time for event, time in (("Alarm", alarm.at), ("Ended", alarm.cleared_at)) if time}
    last = max([times[-1], *events.values()])
    # Whole days or hours, so that a tick stands at the time that it names.
    unit, form = (
        (timedelta(days=1), "%m-%d") if (last - times[0]).days >= 3 else (timedelta(hours=1), "%d. %H:%M")
    )
    step = unit * max(ceil((last - times[0]) / unit / 5), 1)
    start = times[0]
    ticks = [f"{start + step * at:{form}}" for at in range(6)]

    def along(time: datetime) -> float:
        return (time - start) / (5 * step)

    def points(name: str, are_audits: bool) -> Iterator[Point]:
        for time, period in zip(times, periods, strict=True):
            estimate = (period.best if period.labeled else None) if are_audits else period.claimed
            if estimate and (interval := estimate.interval(name)).value is not None:
                tip = f"{_when(period.start)}: {_value(estimate, name).whole}" * are_audits
                yield Point(along(time), interval.value, interval.low, interval.high, tip)

    for name in _watched(category):
        limits = {
            kind: by_metric[name]
            for kind, by_metric in (("Minimum", category.require), ("Maximum", category.at_most))
            if name in by_metric
        }
        claims = list(points(name, False))
        audits = list(points(name, True))
        top = parts.axis(name, [*limits.values(), *(point.high for point in (*claims, *audits))])[1]
        series = [Series("Claimed without labels", "band", claims), Series("Audits", "dots", audits)]
        series += [
            Series(f"{kind}, {limit:g}", "line", [Point(0, limit), Point(1, limit)], faint=True)
            for kind, limit in limits.items()
        ]
        if alarm.metric == name and not alarm.slice:
            for event, time in events.items():
                x = along(time)
                rule = [Point(x, 0), Point(x, top)]
                series.append(Series(f"{event}, {_when(time)}", "rule", rule, faint=event == "Ended"))
        note = "One period's few labels say little. The alarm adds them up."
        shown = [line for line in series if line.points]
        yield Chart(heading(name), "Time (UTC)", heading(name), shown, note, top, ticks=ticks)
