"""How soon the alarm comes and ends, how seldom either is wrong, and what pooling small audits costs."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy.optimize import brentq

from benchmarks.worlds import Tally, World, arguments, ask, real, row, sparse, synthetic
from fhat.stats.records.record import Record

START = datetime(2026, 1, 1, tzinfo=UTC)
CALIBRATED = synthetic("calibrated", 0.3, spread=8.0)


def with_metric(world, metric, value):
    """The same scores, with the chances of an error scaled until the metric has that value."""
    flagged = (world.scores >= world.threshold) * 1.0
    errors = np.abs(flagged - world.chances) + 0.01

    def scaled(factor):
        return World(world.scores, np.abs(flagged - np.minimum(factor * errors, 1)))

    return scaled(brentq(lambda factor: scaled(factor).truth[metric] - value, 0, 50))


@dataclass(frozen=True)
class Routine:
    """How each day's batch is audited. `drawn` is `plan`, `queue`, `flagged`, `random` or `weighted`."""

    drawn: str
    metric: str = "precision"
    labels: int = 10
    size: int = 1000

    def audit(self, rng, scores, labels, minimum=0.85):
        """The fields of the request that brings the labels."""
        if self.drawn in ("plan", "queue"):
            stopping = "fixed" if self.drawn == "plan" else "anytime"
            goal = {"require": {self.metric: minimum}, "budget": self.labels, "stopping": stopping}
            made = ask("plan", scores=scores, **goal, seed=int(rng.integers(2**32)))
            return {"plan": made.plan, "labels": sparse(made.categories[0].indices, labels)}
        if self.drawn == "weighted":
            chances = np.minimum((scores + 0.1) * self.labels / (scores + 0.1).sum(), 1)
            chosen = sparse(np.flatnonzero(rng.random(len(scores)) < chances), labels)
            return {"sampling": "weighted", "inclusion_probabilities": chances, "labels": chosen}
        if self.drawn == "flagged":
            chosen = sparse(rng.permutation(np.flatnonzero(scores >= 0.5))[: self.labels], labels)
            return {"sampling": "stratified", "strata": (scores >= 0.5) * 1, "labels": chosen}
        chosen = sparse(rng.permutation(len(scores))[: self.labels], labels)
        return {"sampling": "random", "labels": chosen}

    def record(self, rng, world, day=0, minimum=0.85):
        scores, labels = world.batch(rng, self.size)
        time = (START + timedelta(days=day)).isoformat()
        audit = self.audit(rng, scores, labels, minimum)
        return ask("estimate", scores=scores, **audit, include_record=True, time=time).record

    def stock(self, rng, world, count, minimum=0.85):
        """Days are independent, so runs can be dealt from one stock of them."""
        return [self.record(rng, world, minimum=minimum) for _ in range(count)]


def dealt(rng, *spells):
    """The records of a run: so many days from each stock in turn."""
    days = [stock[at] for stock, length in spells for at in rng.integers(len(stock), size=length)]
    return [
        Record(version=1, time=START + timedelta(days=day), batch_id=str(day), categories=each.categories)
        for day, each in enumerate(days)
    ]


def first_episode(records, metric, every="365d"):
    """Return the first alarm against a minimum of 0.85, or None. A trend gives only the newest."""
    request = {"require": {metric: 0.85}, "false_alarm_every": every, "period": "100y", "window": "1d"}
    alarm = ask("trend", records=records, **request).categories[0].alarm
    if alarm.at is None:
        return None
    before = records[: (alarm.at - START).days]
    return (first_episode(before, metric, every) if before else None) or alarm


def first_alarm(records, metric, every="365d"):
    """Return the day of the first alarm, from 0, or None."""
    alarm = first_episode(records, metric, every)
    return alarm and (alarm.at - START).days


ROUTINES = {
    "Precision, a plan of 10": Routine("plan"),
    "Precision, 10 flagged items": Routine("flagged"),
    "Precision, 30 random items": Routine("random", labels=30),
    "Precision, 20 weighted": Routine("weighted", labels=20),
    "F1, a plan of 30": Routine("plan", "f1", 30),
    "Recall, a plan of 30": Routine("plan", "recall", 30),
}


def delays(routine, rng, trials, stock=300):
    """In days of labels, after 17 days at 0.93 and a fall to 0.65. Negative if the alarm came before."""
    good, bad = (
        routine.stock(rng, with_metric(CALIBRATED, routine.metric, each), stock) for each in (0.93, 0.65)
    )
    days = [first_alarm(dealt(rng, (good, 17), (bad, 60)), routine.metric) for _ in range(trials)]
    return np.array([np.inf if each is None else each - 16 - (each < 17) for each in days])


def alarm(options):
    heads = ("Median delay", "90th percentile", "Early", "On the line: a month", "Mean days, of 60 promised")
    row("Audits", *heads)
    for name, routine in ROUTINES.items():
        rng = np.random.default_rng(0)
        found = delays(routine, rng, options.trials)
        line = routine.stock(rng, with_metric(CALIBRATED, routine.metric, 0.85), 5000)
        monthly = [first_alarm(dealt(rng, (line, 30)), routine.metric) for _ in range(4 * options.trials)]
        runs = [
            first_alarm(dealt(rng, (line, 300)), routine.metric, every="60d") for _ in range(options.trials)
        ]
        watched = sum(300 if each is None else each + 1 for each in runs)
        row(
            name,
            *np.quantile(found, [0.5, 0.9], method="higher"),
            np.mean(found < 0),
            np.mean([each is not None for each in monthly]),
            watched / max(sum(each is not None for each in runs), 1),
        )


def days_to_end(rng, metric, spells, trials):
    """Return the days of the last spell until the first alarm ends, in the runs that had one before it.

    `spells` are as for `dealt`. An alarm that never ends gives infinity.
    """
    repaired_on = sum(length for _, length in spells[:-1])
    alarms = [first_episode(dealt(rng, *spells), metric) for _ in range(trials)]
    timely = [alarm for alarm in alarms if alarm and (alarm.at - START).days < repaired_on]
    ends = [(alarm.cleared_at - START).days + 1 if alarm.cleared_at else np.inf for alarm in timely]
    return np.array(ends) - repaired_on


def recovery(options):
    """A model falls from 0.93 to 0.20 for five days, and is then repaired to each level for 90."""
    unmet, met = (0.72, 0.84), (0.93, 0.97)
    heads = [f"{level}: still on" for level in unmet] + [f"{level}: median, by day 14" for level in met]
    row("Audits", *heads)
    for name, routine in (ROUTINES | {"Precision, a queue of 10": Routine("queue")}).items():
        rng = np.random.default_rng(1)
        stocks = {
            level: routine.stock(rng, with_metric(CALIBRATED, routine.metric, level), count)
            for level, count in {0.2: 30, 0.72: 200, 0.84: 1000, 0.93: 1000, 0.97: 200}.items()
        }
        fall = [(stocks[0.93], 5), (stocks[0.2], 5)]
        days = {
            level: days_to_end(rng, routine.metric, [*fall, (stocks[level], 90)], options.trials)
            for level in unmet + met
        }
        cells = [np.mean(np.isinf(days[level])) for level in unmet]
        cells += [f"{np.median(days[level]):g}, {np.mean(days[level] <= 14):.2f}" for level in met]
        row(name, *cells)


def with_categories(rng, stock, count, days):
    """Return the records of a run in which each of so many categories is dealt from the stock."""
    records = []
    for day in range(days):
        drawn = rng.integers(len(stock), size=count)
        parts = [replace(stock[at].categories[0], name=str(number)) for number, at in enumerate(drawn)]
        records.append(
            Record(version=1, time=START + timedelta(days=day), batch_id=str(day), categories=tuple(parts))
        )
    return records


def statuses(rng, stock, categories, trials):
    """Count the statuses of trends that are asked on a random day of the first two months."""
    request = {"require": {"precision": 0.85}, "period": "100y"}
    runs = (with_categories(rng, stock, categories, rng.integers(1, 61)) for _ in range(trials))
    return Counter(ask("trend", records=records, **request).status for records in runs)


def quiet(options):
    """How often the trend of a sound model, with a plan of ten labels a day, does not exit with 0."""
    row("Precision", "Categories", "Undecided", "Alarm")
    for level in (0.93, 0.87):
        rng = np.random.default_rng(1)
        stock = Routine("plan").stock(rng, with_metric(CALIBRATED, "precision", level), 1000)
        for categories in (1, 20):
            found = statuses(rng, stock, categories, options.trials)
            row(level, categories, found["undecided"] / options.trials, found["alarm"] / options.trials)


def pooling_of(world, routine, rng, trials):
    """A tally of thirty audits pooled, and of one plan with as many labels on all their items."""
    tally, true, metric = Tally(), world.truth[routine.metric], routine.metric
    whole = Routine(routine.drawn, metric, 30 * routine.labels, 30 * routine.size)
    for _ in range(trials):
        records = [routine.record(rng, world, day, true - 0.1) for day in range(30)]
        found = getattr(ask("trend", records=records, period="1y").categories[0].pooled, metric)
        tally.add("pooled", found.value, found.low, found.high, true)
        scores, labels = world.batch(rng, whole.size)
        one = ask("estimate", scores=scores, **whole.audit(rng, scores, labels, true - 0.1))
        found = getattr(one.categories[0].best, metric)
        tally.add("one", found.value, found.low, found.high, true)
    return tally


def pooling(options):
    row("Scores", "Audits", "Worst miss of 2.5%", "Width", "Over one sample's")
    worlds = {kind: synthetic(kind, 0.2) for kind in ("calibrated", "overconfident", "cluster")}
    if options.data:
        found = real(options.data, "goemotions-supervised")
        worlds |= {name: found[name] for name in ("admiration", "neutral")}
    routines = [Routine("plan"), Routine("plan", "f1"), Routine("random", "f1"), Routine("weighted", "f1")]
    for name, world in worlds.items():
        for routine in routines:
            tally = pooling_of(world, routine, np.random.default_rng(0), options.trials // 2)
            width = tally.width("pooled")
            how = f"{routine.metric}, {routine.drawn}"
            row(name, how, tally.worst_miss(["pooled"]), width, width / tally.width("one"))


if __name__ == "__main__":
    arguments(__doc__, 200, {each.__name__: each for each in (alarm, recovery, quiet, pooling)})
