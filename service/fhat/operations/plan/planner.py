"""One category's part of a plan: its budget, its items and what they are expected to show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.advice import needs
from fhat.operations.advice.drafts import (
    MOST_PROPOSED,
    Aim,
    Draft,
    forecast_basis,
    is_paired,
    is_verified,
    shortened,
)
from fhat.operations.advice.looks import one_look
from fhat.operations.advice.needs import listing
from fhat.operations.assessment.notices import of_judge
from fhat.operations.plan import expected_bounds
from fhat.operations.plan.expected_bounds import BudgetCurve
from fhat.operations.plan.powers import Powers
from fhat.stats.data.category import Category
from fhat.stats.designs import planned
from fhat.stats.metrics.table import HEADLINE, AnyStatistic, reported, statistic_of
from fhat.stats.planning import allocation
from fhat.stats.planning.plan import CategoryPlan, CategoryPlan3
from fhat.stats.planning.power import POWER, Power
from fhat.stats.requirement import Requirement
from fhat.stats.types import Basis, Floats, Ints, MetricName, Notice, Slice
from fhat.words import say

_REASONABLE = 5000
"""A verdict that takes more labels than this is called out of reach."""
_MODEST = 300
"""A minimum that this many labels would certify is called cheap."""
_WANTED_WIDTH = 0.2
"""A proposed estimate is good to about a tenth either way."""
_NEARLY_ALL = 1.2
"""A slice too small for the wanted width needs only come this near to the width that all its labels give."""


@dataclass(frozen=True)
class SliceForecast:
    """What the labels are expected to show of one slice."""

    by: str
    value: str
    items: int
    labels: int
    """Those that this budget draws in it."""
    chance_of_verdict: float | None
    """Null for a slice that is not gated."""
    labels_needed: int | None
    """The whole plan's budget for a verdict on this slice, four times in five."""
    too_small: bool
    """Even with every label, a verdict is less likely than not."""


@dataclass(frozen=True)
class Forecast:
    """What the labels are expected to show. It is as good as the probabilities that it rests on."""

    basis: Basis | None
    """On `scores` it is their unverified claim. Null for margins, where it is a guess from their ranks."""
    expected: dict[MetricName, float | None]
    width: dict[MetricName, float | None]
    """Of the two-sided interval, with this budget."""
    chance_of_verdict: float | None
    """Of a pass or a fail with this budget, under `require` or `max_drop`."""
    labels_needed: int | None
    """For a verdict four times in five. Null if no number is likely to do."""
    chance_of_verdict_range: tuple[float, float] | None = None
    """Under a hard truth and under an easy one, since the probabilities may be wrong."""
    labels_needed_range: tuple[int | None, int | None] | None = None
    """The labels that bring a verdict one time in ten, and nine times. Null is more than there are."""
    labels_needed_median: int | None = None
    """The labels that bring a verdict half the time."""
    slices: tuple[SliceForecast, ...] = ()
    curve: BudgetCurve | None = None
    """Of the `target`, or of the requirement with the least lead. Null if all are on slices or averages."""


@dataclass(frozen=True)
class CategoryItems:
    """One category's part of the plan."""

    name: str
    budget: int
    forecast: Forecast
    notices: tuple[Notice, ...]
    indices: tuple[int, ...]
    """Positions in the category's `scores`, in labelling order."""


class Planner:
    """The planner of one category, which gives a draft its budget and draws it."""

    def __init__(
        self,
        category: Category,
        draft: Draft,
        goal: Aim,
        asked: int | None,
        fail_alpha: float,
        most: int,
        runs: int,
    ) -> None:
        """Settle the budget. `asked` is the caller's, and `most` the largest that may be proposed."""
        self.category, self.draft, self.goal, self.asked, self.most = category, draft, goal, asked, most
        self.frame, self.rates, self.earlier = draft.frame, draft.rates, draft.earlier
        self.basis = forecast_basis(draft.assessment)
        may_be_averaged = self.frame.anytime and len(draft.assessment.batch.categories) > 1
        has_checkpoints = self.frame.has_checkpoints or may_be_averaged
        self.favoured = min(asked or 0, len(category.scores)) if has_checkpoints else 0
        """The length at which the queue spends most of its error rate. It is set before any label is seen."""
        if self.earlier:
            self.favoured = self.earlier.favoured_length
        self.requirements: Sequence[Requirement] = ()
        """The category's own requirements, without those on an average."""
        self.powers: Powers | None = None
        self._gated_sizes = category.sent_slice_sizes or category.slice_sizes
        if isinstance(goal, Sequence):
            proposed = self._for_verdict(goal, fail_alpha, runs)
        else:
            self.focus = proposed = self.frame.usable(self._for_estimate(goal))
        if self.earlier:
            proposed = self.frame.usable(2 * self.earlier.budget)
        self.budget = min(asked or min(proposed, most), len(category.scores))
        self._read_at = self.budget
        """The budget that the forecast is for. An average's is the one that all its categories have."""

    def _for_verdict(self, requirements: Sequence[Requirement], fail_alpha: float, runs: int) -> int:
        """Return a budget that is enough for a verdict on all but the slices that are too small."""
        most = max(self.most, self.asked or 0)
        self.requirements = requirements
        self.focus = self.draft.focus(requirements)
        self.analysis = replace(
            self.draft.analysis(fail_alpha), focus=self.focus, favoured=self.favoured, runs=runs
        )
        lengths = self.analysis.lengths(most)
        self.powers = Powers.of(self.analysis.runs_of(requirements, lengths), lengths)
        # Where no number is enough, a queue is begun, and its first labels tell more.
        proposed = self.powers.proposed or min(self.focus, MOST_PROPOSED)
        return self.frame.usable(max(proposed, 2 * len(self.rates)))

    def serve_average(
        self, own: Sequence[Requirement], powers: Powers, budget: int, slice_sizes: Mapping[Slice, float]
    ) -> None:
        """Take an average's slices, and its budget unless one was asked for.

        `powers` are for that average and `own` together.
        """
        self.budget = min(self.asked or budget, len(self.category.scores))
        self._read_at = budget
        if not self.earlier:
            self.focus = min(self.focus, powers.within_reach.median() or self.focus)
        self.requirements = own
        self.powers = powers
        self._gated_sizes = {**self._gated_sizes, **slice_sizes}

    @property
    def power(self) -> Power | None:
        """The chances of a verdict on all that is required, if anything is."""
        return self.powers.of_all if self.powers else None

    def _for_estimate(self, target: AnyStatistic) -> int:
        """Return a budget that is enough for the wanted width in the whole, and in each slice."""
        whole = self.frame
        few, mean = whole.condensed(self.rates)
        times = few.times(mean(self.rates), allocation.slowest(self.rates))
        fractions = few.fractions(mean(self.rates), times)
        unit = (
            1.0 if target.metric.better > 0 else Requirement(target, abs(whole.value(target) or 0.0), -1).unit
        )
        narrow = expected_bounds.width(few, target, fractions) <= _WANTED_WIDTH * unit
        domains = list(filter(None, map(self.draft.beliefs.domains, self.category.slice_sizes)))
        for domain in domains:
            part, of_part = whole.within(domain).condensed(self.rates[domain.strata])
            widths = expected_bounds.width(
                part, target, part.fractions(of_part(self.rates[domain.strata]), times)
            )
            narrow &= widths <= max(_WANTED_WIDTH * unit, _NEARLY_ALL * widths[-1])
        most = MOST_PROPOSED * max(len(domains), 1)
        labels = int(np.ceil(fractions[narrow.argmax()] @ few.items)) if narrow.any() else most
        return min(max(labels, 2 * len(self.rates), 30), most)

    def draw(self, keys: Floats) -> tuple[CategoryPlan, CategoryItems]:
        """Return the plan to store and the items to label, given each item's random key."""
        category, layout = self.category, self.draft.strata.layout
        if self.frame.anytime:
            indices = planned.queue(planned.due_times(layout, keys, self.rates), self.budget)
            draws = np.bincount(layout.stratum[indices], minlength=len(layout.sizes))
            (fractions,) = self.frame.fractions(
                self.rates, self.frame.times_after(self.rates, np.array([self.budget]))
            )
        else:
            draws = allocation.share_out(layout.sizes, self.rates, self.budget)
            indices = planned.lowest_keys(layout, keys, draws)
            fractions = draws / layout.sizes
        stored = self.earlier or CategoryPlan3(
            name=category.name,
            ids=category.ids.fingerprint(),
            scores=planned.score_fingerprint(category, category.scores),
            layout=category.ids.fingerprint(layout.stratum),
            threshold=None if category.threshold is None else _unsigned(category.threshold),
            by_strata=bool(planned.cutting_columns(category)),
            by_baseline=is_paired(self.goal),
            budget=0,
            focus=self.focus,
            edges=tuple(map(_unsigned, self.draft.strata.edges)),
            sizes=tuple(layout.sizes.tolist()),
            rates=tuple(self.rates.tolist()),
            guesses=tuple(shortened(self.draft.strata.cautious).tolist()),
            draws=(0,) * len(draws),
            clusters=planned.cluster_fingerprint(category),
            judge=category.ids.fingerprint(layout.judged.level) if layout.judged else None,
            judge_edges=tuple(map(_unsigned, layout.judged.edges)) if layout.judged else (),
            moves=tuple(layout.judged.moves.tolist()) if layout.judged else (),
            named_budget=self.favoured,
        )
        notices = (
            *category.notices,
            *of_judge(category),
            *self._verdict_notices(),
            *self._notices(draws),
        )
        items = CategoryItems(
            category.name, self.budget, self._forecast(fractions, indices), notices, tuple(indices.tolist())
        )
        return replace(stored, budget=self.budget, draws=tuple(draws.tolist())), items

    def _slices(self, indices: Ints) -> Iterator[SliceForecast]:
        drawn = {
            by: np.bincount(column.codes[indices], minlength=len(column.names))
            for by, column in self.category.slices.items()
        }
        too_small = self.powers.too_small if self.powers else ()
        for slice, items in self.category.slice_sizes.items():
            labels = drawn[slice.by][self.category.slices[slice.by].names.index(slice.value)]
            power = self.powers.of_slices.get(slice) if self.powers else None
            chance, needed = (power.chance(self._read_at), power.labels_needed()) if power else (None, None)
            yield SliceForecast(
                slice.by, slice.value, int(items), int(labels), chance, needed, slice in too_small
            )

    def _forecast(self, fractions: Floats, indices: Ints) -> Forecast:
        statistics = {
            statistic.metric.name: statistic for statistic in reported(self.draft.assessment.batch.metrics)
        }
        expected = {name: self.frame.value(statistic) for name, statistic in statistics.items()}
        width = {
            name: None
            if expected[name] is None
            else float(expected_bounds.width(self.frame, statistic, fractions))
            for name, statistic in statistics.items()
        }
        slices = tuple(self._slices(indices))
        if (power := self.power) is None:
            return Forecast(self.basis, expected, width, None, None, slices=slices, curve=self._curve())
        return Forecast(
            self.basis,
            expected,
            width,
            power.chance(self._read_at),
            power.labels_needed(),
            power.chance_range(self._read_at),
            power.labels_range(),
            power.median(),
            slices,
            self._curve(),
        )

    def _curve(self) -> BudgetCurve | None:
        """Return the expected bounds up to twice the budget, or twice what a verdict needs."""
        needed = self.power and self.power.labels_needed()
        most = min(2 * max(self.budget, needed or 0), len(self.category.scores))
        if not isinstance(self.goal, Sequence):
            return expected_bounds.budget_curve(self.frame, self.rates, self.goal, None, most)
        if not (of_whole := [asked for asked in self.requirements if asked.slice is None]):
            return None
        nearest = min(of_whole, key=lambda asked: self.frame.linear(asked)[0] / asked.unit)
        return expected_bounds.budget_curve(self.frame, self.rates, nearest.statistic, nearest.limit, most)

    def _too_small_notices(self, powers: Powers) -> list[Notice]:
        """Return a notice of the slices that are too small for a verdict, if there are any.

        Unverified scores advise leaving a slice out only if even an easy truth would not pass it.
        """
        if not (small := powers.too_small):
            return []
        hopeless = [
            slice for slice in small if is_verified(self.basis) or not powers.of_slices[slice].may_pass
        ]
        otherwise = needs.or_leave_out(self._gated_sizes, hopeless) if hopeless else ""
        slices = listing(list(map(str, small)))
        return [
            Notice.of("slices_too_small", basis=self.basis or "ranks", slices=slices, otherwise=otherwise)
        ]

    def _verdict_notices(self) -> list[Notice]:
        if self.powers is None:
            return []
        power = self.powers.of_all
        notices = []
        needed = power.labels_needed()
        chance = power.chance(self._read_at)
        if self.requirements and is_verified(self.basis) and (needed is None or needed > _REASONABLE):
            cause = (
                say("labels_for_verdict", labels=needed)
                if needed
                else needs.beyond_labels(self.analysis, self.requirements, self.most).reason
            )
            notices.append(Notice.of("out_of_reach", cause=cause, instead=self._cheap_instead()))
        elif needed and self.asked and chance < POWER - 0.1:
            notices.append(
                Notice.of(
                    "budget_too_small", basis=self.basis or "ranks", chance=needs.about(chance), needed=needed
                )
            )
        notices += self._too_small_notices(self.powers)
        if self.basis == "scores":
            notices.append(Notice.of("forecast_unverified", span=needs.span(*power.labels_range())))
        leads = {
            asked: self.analysis.frame_of(asked) if asked.slice else self.frame for asked in self.requirements
        }
        if short := [asked for asked, frame in leads.items() if self.basis and frame.linear(asked)[0] < 0]:
            outcome = (
                "so expect the labels to say fail" if is_verified(self.basis) else "but only labels can tell"
            )
            limit = "minimum" if short[0].sign > 0 else "maximum"
            notices.append(
                Notice.of(
                    "likely_to_fail", basis=self.basis, title=short[0].title, limit=limit, outcome=outcome
                )
            )
        return notices

    def _notices(self, draws: Ints) -> list[Notice]:
        notices = []
        if not self.frame.anytime and (bare := int(((draws == 0) & (self.rates > 1e-9)).sum())):
            notices.append(Notice.of("strata_unsampled", bare=bare, count=len(draws)))
        if self.budget != self.favoured and (usable := self.frame.usable(self.budget)) > self.budget:
            notices.append(Notice.of("between_checkpoints", usable=usable))
        if self.basis is None:
            notices.append(
                Notice.of("forecast_guessed" if self.category.has_scores else "forecast_guessed.decisions")
            )
        if self.earlier and not self.frame.anytime:
            notices.append(one_look(1 - self.frame.alpha))
        if len(self.category.labels) and not self.earlier:
            notices.append(Notice.of("labels_ignored.plan"))
        return notices

    def _cheap_instead(self) -> str:
        """Return a sentence on each metric's highest minimum that a modest budget would likely certify."""
        offers = []
        minimums = (
            asked.statistic.metric for asked in self.requirements if asked.statistic.metric.better > 0
        )
        for statistic in map(statistic_of, dict.fromkeys([*minimums, HEADLINE["precision"].metric])):
            highest = int(20 * ((self.frame.value(statistic) or 0.0) - 0.03))
            for step in range(highest, max(highest - 8, 0), -1):
                goal = [Requirement(statistic, step / 20)]
                rates = allocation.rates_for_verdict(self.analysis.frame, goal, self.analysis.domains)
                power = replace(self.analysis, rates=rates, focus=None).power(goal, _MODEST)
                if labels := power.labels_needed():
                    offers.append(f"{statistic.title} of at least {step / 20:g} with about {labels} labels")
                    break
        return f"Cheap to certify instead: {', or '.join(offers)}." if offers else ""


def _unsigned(number: float) -> float:
    """Return the number, with 0 for -0. JavaScript drops that sign, which would change a plan's checksum."""
    return number + 0.0
