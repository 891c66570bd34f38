"""Cutting a category into strata, and sharing a budget among them.

Neyman (1934): the variance of a total is least when each stratum is sampled at a rate proportional to the
standard deviation of what its items add. That is c·√(p·(1 − p)) for a share p of positives that each cost c.

The shares p are guesses, and all else here is heuristic. It affects what labels cost, and never a bound's
error rate.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.data.batch import TOP_CLASS
from fhat.stats.data.category import Category
from fhat.stats.data.ids import rounded
from fhat.stats.designs.planned import Judged, Layout, crossed, cutting_columns, lay_out
from fhat.stats.logistic import expit, logit
from fhat.stats.metrics.table import AnyStatistic, is_of_model
from fhat.stats.planning import judge
from fhat.stats.planning.frame import Domains, Frame
from fhat.stats.planning.judge_strata import judge_moves, level_sizes
from fhat.stats.planning.sums import expected_sums
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Floats, Ints, Side, Slice

IDLE = 1e-12
"""The relative rate of a stratum that says nothing of the requirement: it gets what the others can't use."""
_NEARLY_IDLE = 1e-9
"""A relative rate far above `IDLE`, and far below any rate that is meant."""
_FLOORS = 0.5 ** np.arange(1, 9)
"""The least standard deviations of a label that are tried, from that of a coin's downwards."""
_RANK_SHARE = 0.3
"""The weight of the guess from rank alone. It is enough that positives which the scores rule out are still
looked for, and was tuned on real tables."""
_GROWTH = 3.0
"""Each band's size over the last's. Errors thin out with rank, and six to ten bands give nearly all the
gain."""
_NEARLY = 1.03
"""Floors that need up to 3% more labels than the best are as good, for all that a forecast can tell."""
_MOST_SPLITS = 30
"""With more of the caller's strata, score bands would leave most cells without a label."""
_SLICES_PER_SPLIT = 10
"""Each slice needs as many labels as the whole would, so slices leave room for more bands than strata do."""
_FEWEST_ITEMS = 10
"""The fewest items of a band. A smaller one would be labelled whole, whatever its rate."""
_LEADS = {False: (0.05, 0.15), True: (0.01, 0.1)}
"""The leads over a minimum, and over a `max_drop`, that rates are tuned to. A smaller one takes most of the
batch and a larger one few labels, whatever the rates."""
_FROM_MEAN = 0.01
"""How far a category is taken to lie from a weighted average, in a requirement's unit. The plan for an
average takes the roots of the rates, and 0.03 or more then gave wider bounds on precision."""
_FOUR_IN_FIVE = 0.84
"""The normal quantile for a power of 80%."""
_TO_BE_SEEN = 8
"""The labels for items that have no bearing on a metric. With none, their average would rest on scores."""
_EARLY = (5e-4, 0.2)
"""The expected labels at which a stratum gets its first label and its second."""


@dataclass(frozen=True)
class Stratification:
    """A category's strata, with two beliefs about each one's share of positives."""

    edges: tuple[float, ...]
    layout: Layout
    believed: Floats
    """The shares by the probabilities, which serve forecasts."""
    cautious: Floats
    """The shares blended with a guess from rank alone, so that over-confident scores starve no stratum."""


def _edges(category: Category) -> tuple[float, ...]:
    """Return the edges of bands that grow away from the decision.

    They go by rank, so they suit margins and any miscalibration. The first unflagged band has half as many
    items as are flagged, since most misses lie that near.
    """
    if category.name == TOP_CLASS:  # Its plan is stored with each class, whose scores do not show its bands.
        return ()
    low, high = category.sides
    splits = 1 if category.strata is None else len(category.strata.names)
    if category.slices:
        splits = max(splits, (int(crossed(cutting_columns(category)).max()) + 1) // _SLICES_PER_SPLIT)
    if splits > _MOST_SPLITS:
        return ()
    growth = _GROWTH * splits**0.5
    edges = np.concatenate(
        [
            low.bands(
                max(_FEWEST_ITEMS, min(high.size / 2, low.size / 8)) * splits**0.5, growth, from_top=True
            ),
            high.bands(max(_FEWEST_ITEMS, high.size / 6) * splits**0.5, growth, from_top=False),
        ]
    )
    return tuple(np.unique(rounded(edges)).tolist())


def _by_rank(layout: Layout) -> Floats:
    """Return a guess at each stratum's share of positives, from its rank alone.

    In a typical classifier, errors are even odds at the decision, and thin out with rank by a power law.
    The first r items from the decision hold s·(1 − (1 + r/s)^−½) errors, so the side has s in all: a fifth of
    the flagged items among those, and 0.7 times as many among the others. Where a baseline disagrees, the
    guess moves halfway to even odds.
    """
    guesses = np.empty(len(layout.sizes))
    flagged = layout.group % 2 == 1
    flags = float(layout.sizes[flagged].sum())
    for mine, away, scale in (
        (flagged, 1, flags / 5),
        (~flagged, -1, 0.7 * min(flags, layout.sizes.sum() - flags)),
    ):
        place = away * layout.band[mine]
        place = place - place.min(initial=0)
        sizes = np.bincount(place, layout.sizes[mine])
        scale = max(scale, 5.0)
        errors = scale * (1 - (1 + np.concatenate([[0], np.cumsum(sizes)]) / scale) ** -0.5)
        rate = (np.diff(errors) / np.maximum(sizes, 1))[place]
        guesses[mine] = 1 - rate if away > 0 else rate
    return np.where(np.isin(layout.group, (1, 2)) & (layout.group.max() > 1), (guesses + 0.5) / 2, guesses)


def _without_judge(
    category: Category, chances: Floats | None, by_baseline: bool, more: Sequence[float] = ()
) -> Stratification:
    edges = tuple(sorted({*_edges(category), *more}))
    decided = category.flagged if category.threshold is None else category.threshold
    layout = lay_out(category, category.scores, decided, edges, cutting_columns(category), by_baseline)
    return believe(category, edges, layout, chances)


def stratify(
    category: Category, chances: Floats | None, by_baseline: bool, more: Sequence[float] = ()
) -> Stratification:
    """Return the strata of a new plan, with `more` edges. `chances` are the best probabilities, if any."""
    plain = _without_judge(category, chances, by_baseline, more)
    if category.judge is None:
        return plain
    edges = judge.level_edges(category.judge)
    level = judge.levels_of(category.judge, edges)
    moves = judge_moves(plain.layout, level, plain.cautious)
    return believe(category, plain.edges, Judged(plain.layout, edges, level, moves).layout(), chances)


def judge_shifts(category: Category, chances: Floats | None) -> Floats | None:
    """Return what the judge is guessed to add to each item's log odds, or None without a judge."""
    if category.judge is None:
        return None
    plain = _without_judge(replace(category.unweighted, counts=None, strata=None, slices={}), chances, False)
    level = judge.levels_of(category.judge, judge.level_edges(category.judge))
    sizes, shares = level_sizes(plain.layout, level), plain.cautious
    return np.asarray(
        judge.shifts(sizes, shares, judge.log_ratios(sizes, shares))[plain.layout.stratum, level]
    )


def believe(
    category: Category, edges: tuple[float, ...], layout: Layout, chances: Floats | None
) -> Stratification:
    """Attach beliefs to a layout."""
    if judged := layout.judged:
        plain = believe(category, edges, judged.base, chances)
        sizes = level_sizes(judged.base, judged.level)
        ratios = judge.log_ratios(sizes, plain.cautious)

        def moved(shares: Floats) -> Floats:
            positives = sizes * expit(logit(shares)[:, None] + judge.shifts(sizes, shares, ratios))
            return np.asarray(np.minimum(np.bincount(judged.moves, positives.ravel()) / layout.sizes, 1))

        return Stratification(edges, layout, moved(plain.believed), moved(plain.cautious))
    by_rank = _by_rank(layout)
    if chances is None:
        return Stratification(edges, layout, by_rank, by_rank)
    believed = np.clip(np.bincount(layout.stratum, chances) / layout.sizes, 0, 1)
    return Stratification(edges, layout, believed, (1 - _RANK_SHARE) * believed + _RANK_SHARE * by_rank)


def slowest(rates: Floats) -> float:
    """Return the lowest rate of a stratum that is not idle."""
    return float(rates[rates > _NEARLY_IDLE * rates.max()].min())


def _scaled(rates: Floats) -> Floats:
    top = rates.max()
    return np.maximum(rates / top, IDLE) if top > 0 else np.ones(len(rates))


def _costs(frame: Frame, requirement: Requirement) -> Floats:
    _, negative, positive = frame.linear(requirement)
    return np.abs(positive - negative)


def _parts(frame: Frame, domains: Domains, slice: Slice | None) -> tuple[Frame, Ints]:
    """Return the frame of a slice's items, or else of all items, and the strata that they lie in."""
    domain = slice and domains(slice)
    return (frame.within(domain), domain.strata) if domain else (frame, np.arange(len(frame.sizes)))


def rates_for_target(
    frame: Frame, statistic: AnyStatistic, domains: Domains, slices: Iterable[Slice]
) -> Floats:
    """Return Neyman's rates, which give the least variance for the labels, and the same to each slice.

    With rates c·σ·t, the variance is Σ N·c·σ / t. A believed value near an end of its range would make one
    side's errors seem free, so it is kept a tenth away.
    """
    wanted = np.zeros(len(frame.sizes))
    least, most = statistic.metric.range
    for slice in (None, *slices):
        part, strata = _parts(frame, domains, slice)
        share = ((part.value(statistic) or 0.0) - least) / (most - least)
        value = least + min(max(share, 0.1), 0.9) * (most - least)
        rates = _costs(part, Requirement(statistic, value)) * part.deviations
        wanted[strata] = np.maximum(wanted[strata], rates * (part.sizes @ rates))
    return _scaled(wanted)


def _rates_until_verdict(frame: Frame, requirement: Requirement) -> Floats:
    """Return the rates for one requirement.

    They have the floor that brings its bound near in the fewest labels, and are scaled to do so at time 1.
    """
    costs = _costs(frame, requirement)
    if not costs.any():
        return np.full(len(costs), _TO_BE_SEEN / frame.sizes.sum())
    nearest, furthest = requirement.unit * np.array(_LEADS[requirement.statistic.paired])
    believed = frame.linear(requirement)[0]
    lead = min(max(believed, nearest), furthest)
    rates = costs / costs.max() * np.maximum(frame.deviations, _FLOORS[:, None])
    few, mean = frame.condensed(costs)
    times = few.times(mean(rates), slowest(rates))
    fractions = few.fractions(mean(rates), times)
    sums = expected_sums(replace(few, future=False), requirement, fractions)
    distance = believed - sums.bound(few.alpha * few.share) + _FOUR_IN_FIVE * sums.deviation
    distance = np.minimum.accumulate(distance, axis=-1)
    spent = fractions @ few.items
    needs = [np.interp(-lead, -distance[row], spent[row]) for row in range(len(rates))]
    # A queue may as well end in a fail, which is proved by finding errors. So it takes the lowest floor
    # that costs a pass next to nothing.
    best = int(np.flatnonzero(np.array(needs) <= min(needs) * (_NEARLY if frame.anytime else 1))[-1])
    return np.asarray(rates[best] * np.interp(-lead, -distance[best], times))


def rates_for_width(
    frame: Frame, statistic: AnyStatistic, domains: Domains, slices: Iterable[Slice]
) -> Floats:
    """Return the rates for an estimate with a judge, which are those for a verdict with a typical lead.

    A judge leaves so few errors in the large strata that Neyman's rates starve them. The value was then
    steadier, and the interval no narrower than without the judge.
    """
    sign: Side = -1 if statistic.metric.better < 0 else 1
    requirements = []
    for slice in (None, *slices):
        at_value = Requirement(
            statistic, _parts(frame, domains, slice)[0].value(statistic) or 0.0, sign, slice
        )
        lead = at_value.unit * float(np.mean(_LEADS[statistic.paired]))
        requirements.append(replace(at_value, limit=statistic.clipped(at_value.limit - sign * lead)))
    return rates_for_verdict(frame, requirements, domains)


def rates_for_verdict(frame: Frame, requirements: Sequence[Requirement], domains: Domains) -> Floats:
    """Return Neyman's rates with a floor, since a bound also pays for the errors that no label has found.

    Each stratum takes the highest rate that any requirement wants, so all come due together, on the whole and
    on each slice. The budget plays no part, so a larger one keeps every item.

    An item whose class is not among its top k may lie anywhere, so a limit on those wants even rates. They
    weigh as much as the others, so that neither kind of limit takes more than twice its own labels.
    """
    wanted, even = np.zeros((2, len(frame.sizes)))
    for requirement in requirements:
        part, strata = _parts(frame, domains, requirement.slice)
        if is_of_model(requirement.statistic.metric.name):
            even[strata] = np.maximum(even[strata], 1 / part.sizes.sum())
        else:
            wanted[strata] = np.maximum(wanted[strata], _rates_until_verdict(part, requirement))
    return _scaled(np.maximum(per_label(wanted, frame), per_label(even, frame)))


def with_weights(requirements: Sequence[Requirement]) -> list[Requirement]:
    """Return the requirements of a category in a weighted average, which must also count its positives.

    No label has yet shown whether it lies above that average or below, so the rates serve both.
    """
    return [
        replace(asked, above_mean=side * _FROM_MEAN * asked.unit)
        for asked in requirements
        for side in (1, -1)
    ]


def per_label(rates: Floats, frame: Frame) -> Floats:
    """Return the rates, scaled so that they draw one label from the frame."""
    return np.asarray(rates / max(float(rates @ frame.sizes), TINY))


def share_out(sizes: Ints, rates: Floats, budget: int) -> Ints:
    """Return each stratum's labels under a fixed plan. No stratum loses one when the budget grows.

    Labels fall due at each stratum's rate, and its first two fall due early, since a stratum with no label is
    unknown.
    """

    def due(times: Floats) -> Ints:
        amount = times[:, None] * (sizes * rates)
        early = np.searchsorted(_EARLY, amount, "right")
        return np.asarray(np.minimum(np.maximum(np.floor(amount + 0.5), early), sizes), dtype=np.int64)

    if budget >= sizes.sum():
        return sizes
    # Search for the time at which the budget is spent, among 33 at once, down to double precision.
    low = 1e-4 / float(sizes.sum())
    high = 1 / float(rates.min())
    for _ in range(12):
        times = low * (high / low) ** np.linspace(0, 1, 33)
        times[-1] = high
        draws = due(times)
        last = int((draws.sum(axis=1) <= budget).sum()) - 1
        low = times[last]
        high = times[last + 1]
        spare = budget - draws[last].sum()
        if spare == 0:
            break
    tied = draws[last + 1] - draws[last]
    return np.asarray(draws[last] + np.clip(spare - (np.cumsum(tied) - tied), 0, tied))
