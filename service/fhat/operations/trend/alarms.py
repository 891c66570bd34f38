"""One category's alarm, from its audits over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from fhat.operations.trend.answer import Alarm
from fhat.operations.trend.history import Moment
from fhat.operations.trend.watched import Limited
from fhat.stats.records.alarm import Round, last_episode, skips_as_errors
from fhat.stats.requirement import Requirement

_FIRST_GAP = timedelta(days=1)
"""The time that is taken to have passed before the first audit."""
_YEAR = timedelta(days=365)
_MOST_SHARE = 0.1
"""The most Δ or Y that one audit may spend. After a long pause, chance would raise or end an alarm."""


def foremost(alarms: Sequence[Alarm]) -> Alarm:
    """Return the oldest alarm that is still raised, or else the one that ended last."""
    if raised := [alarm for alarm in alarms if alarm.raised]:
        return min(raised, key=lambda alarm: (alarm.at, alarm.metric))
    ended = (alarm for alarm in alarms if alarm.cleared_at)
    return max(ended, key=lambda alarm: (alarm.cleared_at, alarm.at), default=Alarm(False, None, None, None))


@dataclass(frozen=True)
class Watch:
    """One category's or one slice's history, and the terms on which it is watched."""

    moments: Sequence[Moment]
    limited: Limited
    seconds: float
    """Each requirement may raise a false alarm once in so many seconds."""
    now: datetime
    stale_after: timedelta

    @property
    def requirements(self) -> Sequence[Requirement]:
        """The limits that are watched."""
        return self.limited.requirements

    def is_stale(self, time: datetime) -> bool:
        """Tell whether a batch of that time is too old to speak for the present."""
        return self.now - time > self.stale_after

    def last_audit(self, groups: Sequence[int] | None = None) -> datetime | None:
        """Return the time of the newest audit with labels, or with labels that bear on these groups."""
        for moment in reversed(self.moments):
            if any(audit.labeled if groups is None else audit.bears_on(groups) for audit in moment.audits):
                return moment.time
        return None

    def alarm(self) -> Alarm:
        """Return the foremost of the requirements' alarms."""
        times, rounds = self._rounds()
        alarms = []
        for requirement in self.requirements:
            if episode := last_episode(rounds, requirement):
                end = None if episode.last is None else times[episode.last]
                metric = requirement.statistic.metric
                alarms.append(Alarm(end is None, times[episode.first], metric.name, end, requirement.slice))
        return foremost(alarms)

    def hidden_by_skips(self) -> datetime | None:
        """Return the time of an alarm that would now be raised if the skipped items were errors."""
        times, rounds = self._rounds()
        if not any(audit.skipped for audited in rounds for audit in audited.audits):
            return None
        for requirement in self.requirements:
            at_worst = [
                replace(audited, audits=[skips_as_errors(audit, requirement) for audit in audited.audits])
                for audited in rounds
            ]
            episode = last_episode(at_worst, requirement)
            if episode and episode.last is None:
                return times[episode.first]
        return None

    def _rounds(self) -> tuple[list[datetime], list[Round]]:
        """Return the times that have audits, and the round of each."""
        times: list[datetime] = []
        rounds = []
        for moment in self.moments:
            if moment.audits and self.requirements:
                gap = moment.time - times[-1] if times else _FIRST_GAP
                share = min(gap.total_seconds() / self.seconds, _MOST_SHARE)
                times.append(moment.time)
                rounds.append(Round(moment.audits, share, min(gap / _YEAR, _MOST_SHARE)))
        return times, rounds
