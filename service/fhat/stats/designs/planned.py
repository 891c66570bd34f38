"""From a plan to its items, and from their labels back to a sample.

Each item has a permanent random number, its key (Ohlsson, 1995). A fixed plan takes each stratum's lowest
keys, which is a simple random sample of it. A queue turns each key into an exponential time.

Stored plans rest on which items this draws: never change that.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.columns import Labels, Strata
from fhat.stats.data.ids import rounded
from fhat.stats.data.ranks import band_of
from fhat.stats.designs.sample import Crosstab, Sample
from fhat.stats.planning.judge import LEVELS, levels_of
from fhat.stats.planning.plan import CategoryPlan, CategoryPlan2, Plan
from fhat.stats.summary import Queue, Summary
from fhat.stats.types import SKIP, Bools, Floats, Ints, Mismatch
from fhat.words import option, say

_FEW_BLANKS = 3
"""A labeller may pass over so many items by mistake."""


@dataclass(frozen=True)
class Layout:
    """Each item's stratum, and each stratum's size and place."""

    stratum: Ints
    sizes: Ints
    band: Ints
    group: Ints
    cut: Ints
    """Which combination of the caller's strata and slices each stratum is in."""
    judged: "Judged | None" = None


@dataclass(frozen=True)
class Judged:
    """How a judge's levels made a layout of another."""

    base: Layout
    edges: tuple[float, ...]
    level: Ints
    """Each item's level."""
    moves: Ints
    """The stratum of each level of each of the `base` strata."""

    def layout(self) -> Layout:
        """Return the layout after the moves. A stratum that gathers several bands has the place of one."""
        base = self.base
        stratum = self.moves[self.base.stratum * LEVELS + self.level]
        origin = np.zeros(int(self.moves.max()) + 1, np.int64)
        origin[stratum] = base.stratum
        sizes = np.bincount(stratum, minlength=len(origin))
        return Layout(stratum, sizes, base.band[origin], base.group[origin], base.cut[origin], self)


def score_fingerprint(category: Category, scores: Floats) -> str:
    """Return a fingerprint of which item has which score.

    It survives a trip through CSV, JSON or float32, and any order of rows that have ids.
    """
    return category.ids.fingerprint(rounded(scores).view(np.uint32))


def cutting_columns(category: Category) -> list[Strata]:
    """Return what a new plan is cut by: the caller's strata, and then each column of slices, by name."""
    slices = [category.slices[by] for by in sorted(category.slices)]
    return slices if category.strata is None else [category.strata, *slices]


def crossed(columns: Sequence[Strata]) -> Ints:
    """Return each row's position among the combinations of these columns that occur, in sorted order."""
    code = columns[0].codes
    for column in columns[1:]:
        code = np.unique(code * len(column.names) + column.codes, return_inverse=True)[1]
    return code


def _possible_cuts(category: Category, own: CategoryPlan) -> Iterator[Sequence[Strata]]:
    """Yield each set of columns that the plan may have been cut by.

    A plan does not name its columns, and a gate may send more. The layout's fingerprint tells which.
    """
    columns = cutting_columns(category)
    sizes = range(len(columns), 0, -1) if own.by_strata else [0]
    as_spelt = [column.as_spelt or column for column in columns]
    for spelt in [columns, as_spelt] if any(column.as_spelt for column in columns) else [columns]:
        for size in sizes:
            yield from itertools.combinations(spelt, size)


def lay_out(
    category: Category,
    scores: Floats,
    decided: Bools | float,
    edges: tuple[float, ...],
    columns: Sequence[Strata],
    by_baseline: bool,
) -> Layout:
    """Cross the score bands with the decision, which is given or is a threshold, and with the other cuts."""
    coarse = rounded(scores)
    flagged = decided if isinstance(decided, np.ndarray) else coarse >= rounded(np.array(decided))
    code = band_of(np.array(edges, np.float32), coarse)
    code *= 4
    code += flagged
    if by_baseline and category.baseline is not None:
        code += category.baseline.view(np.uint8) * np.uint8(2)
    if columns:
        code += crossed(columns) * (4 * (len(edges) + 1))
    sizes = np.bincount(code)
    used = np.flatnonzero(sizes)
    cut, band = np.divmod(used // 4, len(edges) + 1)
    return Layout((np.cumsum(sizes > 0) - 1)[code], sizes[used], band, used % 4, cut)


def cluster_fingerprint(category: Category) -> str | None:
    """Return a fingerprint of which item is in which cluster, or None without clusters."""
    clusters = category.clusters
    if clusters is None:
        return None
    return category.ids.fingerprint(
        clusters.keys[clusters.codes] if clusters.as_spelt is None else clusters.as_spelt
    )


def _levels(category: Category, own: CategoryPlan2) -> Ints | None:
    """Return the judge's levels, if the plan has a judge. Raise `Mismatch` if it or the clusters differ."""
    level = None if category.judge is None else levels_of(category.judge, own.judge_edges)
    found = (
        ("clusters", "cluster", own.clusters, cluster_fingerprint(category)),
        ("judge", "judge", own.judge, None if level is None else category.ids.fingerprint(level)),
    )
    for field, role, then, now in found:
        if then is not None and now is None:
            raise Mismatch(field, say("plan_field_missing", field=field, role=role))
        if then not in (None, now):
            raise Mismatch(field, say("plan_field_changed", field=field))
    return None if own.judge is None else level


def restore(category: Category, plan: Plan) -> tuple[CategoryPlan, Layout]:
    """Return the category's plan and strata. Raise `Mismatch` if they were drawn on other items."""
    own = plan.by_name.get(category.name)
    if own is None:
        known = ", ".join(repr(name) for name in list(plan.by_name)[:5])
        raise Mismatch("plan", say("plan_category_missing", name=category.name, known=known))
    scores = category.scores if category.plan_scores is None else category.plan_scores
    if sum(own.sizes) != len(scores):
        raise Mismatch("scores", say("plan_items_differ", planned=sum(own.sizes), count=len(scores)))
    if category.ids.fingerprint() != own.ids:
        raise Mismatch(
            "ids",
            say("plan_ids_differ"),
        )
    if score_fingerprint(category, scores) != own.scores:
        raise Mismatch(
            "scores" if category.plan_scores is None else "plan_scores",
            say("plan_scores_differ"),
        )
    decisions = category.decisions if category.plan_decisions is None else category.plan_decisions
    decided = decisions if own.threshold is None else own.threshold
    cuts = (
        ("decisions", own.threshold is None, decisions),
        ("strata", own.by_strata, cutting_columns(category) or None),
        ("baseline", own.by_baseline, category.baseline),
    )
    for field, needed, sent in cuts:
        if needed and sent is None:
            key = f"plan_setting_differs.{field}"
            raise Mismatch(field, say(key))
    assert decided is not None
    level = _levels(category, own) if isinstance(own, CategoryPlan2) else None
    for columns in _possible_cuts(category, own):
        layout = lay_out(category, scores, decided, own.edges, columns, own.by_baseline)
        if (
            level is not None
            and isinstance(own, CategoryPlan2)
            and len(own.moves) == LEVELS * len(layout.sizes)
        ):
            layout = Judged(layout, own.judge_edges, level, np.array(own.moves)).layout()
        if (
            category.ids.fingerprint(layout.stratum) == own.layout
            and tuple(layout.sizes.tolist()) == own.sizes
        ):
            return own, layout
    fields = [field for field, needed, _ in cuts if needed] or ["plan"]
    options = " and ".join(map(option, [*fields, *["slices"] * own.by_strata]))
    key = "plan_strata_differ.decisions" if "decisions" in fields else "plan_strata_differ"
    raise Mismatch(fields[0], say(key, options=options))


def lowest_keys(layout: Layout, keys: Floats, draws: Ints) -> Ints:
    """Return the `draws` items of each stratum that have the lowest keys, in order of key."""
    # Nearly always, the keys up to 8 standard deviations and 30 items beyond the mean are enough to sort.
    reach = (draws + 8 * np.sqrt(draws) + 30) / layout.sizes
    rows = np.flatnonzero(keys < reach[layout.stratum])
    if (np.bincount(layout.stratum[rows], minlength=len(draws)) < draws).any():
        rows = np.arange(len(keys))
    rows = rows[np.lexsort((keys[rows], layout.stratum[rows]))]
    stratum = layout.stratum[rows]
    rows = rows[np.arange(len(rows)) - stratum.searchsorted(stratum) < draws[stratum]]
    return rows[np.argsort(keys[rows])]


def due_times(layout: Layout, keys: Floats, rates: Floats) -> Floats:
    """Return when each item's turn comes in an anytime queue: exponential, at its stratum's rate."""
    times: Floats = np.log1p(-keys)
    times /= (-rates)[layout.stratum]
    return times


def queue(times: Floats, length: int) -> Ints:
    """Return the first `length` items to come due, in that order."""
    rows = np.flatnonzero(times <= np.partition(times, length - 1)[length - 1])
    return rows[np.argsort(times[rows])][:length]


@dataclass(frozen=True, kw_only=True)
class QueueSample(Sample):
    """The unbroken head of a queue."""

    plan: CategoryPlan
    arrivals: Floats
    """When each label came."""
    clock: float
    """When the next item is due."""
    next_row: int
    waiting: int = 0
    """The labels that count once the next few items have theirs."""
    whole: Queue | None = None
    """If these items are a slice, the queue of all the items."""

    def within(self, rows: Ints, table: Crosstab) -> Self:
        arrivals = self.arrivals[self.labels.places_among(rows)]
        return replace(super().within(rows, table), arrivals=arrivals, whole=self.whole or table.queue)

    def before(self, time: float) -> Self:
        """Return the sample as it was when the clock showed `time`."""
        had_come = self.arrivals < time
        return replace(self, labels=self.labels.only(had_come), arrivals=self.arrivals[had_come], clock=time)

    def queue(self, table: Crosstab) -> Queue:
        plan, order = self.plan, np.argsort(self.arrivals)
        kinds = table.label_kind[order]
        times = np.append(self.arrivals[order], self.clock)
        rates = np.array(plan.rates)
        guesses = np.array(plan.guesses)
        return Queue(table.size, rates, guesses, plan.focus, kinds, times, self.whole, plan.favoured_length)

    def summary(self, table: Crosstab) -> Summary:
        assert table.queue is not None
        return table.queue.after(len(self.labels))


def planned_sample(category: Category, plan: Plan) -> Sample:
    """Return the sample of the labels that the plan asked for. Any others are left out.

    In a fixed plan, an item with no label counts as skipped. In a queue, only the unbroken head counts.
    """
    own, layout = restore(category, plan)
    keys = category.ids.keys(plan.seed)
    labels = category.labels
    strata = range(len(own.sizes))
    by_other_model = (
        own.by_baseline or category.plan_scores is not None or category.plan_decisions is not None
    )
    by_score = not (by_other_model or own.by_strata or own.judged_by)
    if plan.stopping == "fixed":
        index = np.sort(lowest_keys(layout, keys, np.array(own.draws)))
        value = np.full(len(keys), SKIP, np.int8)
        value[labels.index] = labels.value
        return Sample(
            stratum=layout.stratum,
            strata=strata,
            labels=Labels(index, value[index]),
            by_score=by_score,
            by_other_model=by_other_model,
        )
    times = due_times(layout, keys, np.array(own.rates))
    came = times[labels.index]
    times[labels.index] = np.inf
    clock = float(times.min())
    few = min(_FEW_BLANKS, len(times) - 1)
    return QueueSample(
        stratum=layout.stratum,
        strata=strata,
        labels=labels.only(came < clock),
        by_score=by_score,
        by_other_model=by_other_model,
        plan=own,
        arrivals=came[came < clock],
        clock=clock,
        next_row=int(times.argmin()),
        waiting=int(np.count_nonzero((clock < came) & (came < np.partition(times, few)[few]))),
    )
