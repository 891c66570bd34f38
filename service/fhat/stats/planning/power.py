"""The chance that a number of labels gives a verdict.

It is the predictive power (Spiegelhalter, Freedman and Blackburn, 1986): the power under each plausible
truth, averaged over those truths. Under one truth, a pass has the chance Φ((lead − distance to the bound)/σ).
The power at the estimate alone promises too much, since a lead that is half as large takes four times the
labels.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import EllipsisType

import numpy as np
from scipy.special import ndtr

from fhat.stats.intervals import checkpoints
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.belief import Belief
from fhat.stats.planning.forecast import Domains, Outlook, Terms, is_exactly_linear
from fhat.stats.progress import check_in
from fhat.stats.requirement import Requirement
from fhat.stats.types import Floats, Ints, Pooling, Slice

POWER = 0.8
"""A budget is enough when it gives a verdict four times in five."""
_RANGE = (0.1, 0.9)
"""A range leaves out the tenth of the truths at each end."""
_ROUND = (np.array([10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 85]) * 10 ** np.arange(12)[:, None]).ravel()
"""The budgets that are tried: round numbers about a quarter apart."""
_GROWTHS = np.array([1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50])
"""The larger batches that are tried. A model that needs more is too near its minimum to be worth it."""
_TYPICAL_LEAD = 0.2
"""The standard deviation of a lead before any evidence: people set minimums near what their models reach."""
_MOST_STRETCH = 5.0
"""Bounds that lie further out than this many times their forecast are still at the metric's ends."""
_ROUNDING = 1e-7
"""A value on the minimum passes, whatever rounding has done to its lead."""


@dataclass(frozen=True)
class Power:
    """The chances of a pass and of a fail, with a row per plausible truth and a column per length."""

    lengths: Ints
    passes: Floats
    fails: Floats
    spare: bool = False
    """Ask for one length more than seems enough. Without that, queues for the future on wrong scores gave a
    verdict just two times in three. It costs little, since a queue stops at its first verdict."""

    @cached_property
    def verdicts(self) -> Floats:
        """The chance of either."""
        return np.minimum(self.passes + self.fails, 1)

    def _at(self, chances: Floats, labels: int) -> Floats:
        reached = int(self.lengths.searchsorted(labels, "right"))
        return chances[:, reached - 1] if reached else np.zeros(len(chances))

    def chance(self, labels: int) -> float:
        """Of a verdict within that many labels."""
        return float(self._at(self.verdicts, labels).mean())

    def chances(self, labels: int) -> tuple[float, float]:
        """Of a pass, and of a fail, within that many labels."""
        return float(self._at(self.passes, labels).mean()), float(self._at(self.fails, labels).mean())

    def chance_range(self, labels: int) -> tuple[float, float]:
        """Of a verdict, under a hard truth and under an easy one. It is widened to hold `chance`."""
        low, high = np.quantile(self._at(self.verdicts, labels), _RANGE).tolist()
        return min(low, self.chance(labels)), max(high, self.chance(labels))

    @property
    def may_pass(self) -> bool:
        """With the most labels and under an easy truth, a pass is as likely as not."""
        return bool(np.quantile(self.passes[:, -1], _RANGE[1]) >= 0.5)

    @property
    def most(self) -> int:
        """The most labels that there can be."""
        return int(self.lengths[-1])

    def labels_for(self, chance: float, least: int = 0) -> int | None:
        """The fewest labels, from `least` on, that give a verdict with that chance. None if none do."""
        enough = (self.verdicts.mean(axis=0) >= chance) & (self.lengths >= min(least, self.most))
        return int(self.lengths[enough.argmax()]) if enough.any() else None

    def labels_needed(self, least: int = 0) -> int | None:
        """The fewest labels, from `least` on, that are enough."""
        first = self.labels_for(POWER)
        return first and self.labels_for(POWER, max(first + self.spare, least))

    def labels_range(self, least: int = 0) -> tuple[int | None, int | None]:
        """The labels by which a verdict has come one time in ten, and nine times in ten."""
        return self.labels_for(_RANGE[0], least), self.labels_for(
            _RANGE[1], self.labels_needed(least) or least
        )

    def median(self, least: int = 0) -> int | None:
        """The labels by which a verdict has come half the time."""
        return self.labels_for(0.5, least)


@dataclass(frozen=True)
class Prospect:
    """How a category will be sampled and judged, and what may be true of it."""

    outlook: Outlook
    """Its `alpha` is that of the bound that passes."""
    belief: Belief
    rates: Floats
    fail_alpha: float
    """That of the bound that fails."""
    domains: Domains = lambda slice: None
    focus: int | None = None
    """The length around which a queue for the future spreads its error rate. None takes it as well placed."""
    done: int = 0
    bounds: Mapping[Requirement, tuple[float, float]] = field(default_factory=dict)
    """Those that a queue has reached with the `done` labels so far."""
    with_skips: bool = True
    """Labellers go on skipping as they have."""
    favoured: int = 0
    """The length at which such a queue spends most of its error rate, if any."""

    def about(self, slice: Slice | None) -> tuple[Outlook, Belief, Ints | EllipsisType] | None:
        """The outlook of those items, what may be true of them, and their strata among the whole's."""
        if slice is None:
            return self.outlook, self.belief, ...
        if (domain := self.domains(slice)) is None:
            return None
        return (
            replace(self.outlook.within(domain), chances=domain.belief.centre),
            domain.belief,
            domain.strata,
        )

    def outlook_of(self, requirement: Requirement) -> Outlook:
        """Of the items that it is about."""
        found = self.about(requirement.slice)
        assert found is not None
        return found[0]

    def _lengths(self, most: int) -> Ints:
        """The numbers of labels worth asking for, up to `most`."""
        items = int(self.outlook.sizes.sum())
        lengths = np.append(_ROUND[items > _ROUND], items)
        if self.outlook.has_checkpoints:
            lengths = checkpoints.checkpoints(items, self.favoured)
        return lengths[lengths <= most] if lengths[0] <= most else np.array([most])

    def _shares(
        self, outlook: Outlook, requirement: Requirement, lengths: Ints, fractions: Floats
    ) -> Floats | float:
        """The share of the error rate at which each length is read."""
        if not (outlook.has_checkpoints and self.focus):
            return outlook.share
        items = round(self.outlook.sizes.sum())
        at = checkpoints.checkpoints(items, self.favoured).searchsorted(lengths)
        shares = checkpoints.shares(items, self.focus, self.favoured)
        _, negative, positive = outlook.linear(requirement)
        # Once all that bears on the metric is labelled, the later checkpoints' shares are added.
        complete = (1 - fractions) @ (outlook.items * (negative != positive)) < 0.5
        return np.where(complete, np.cumsum(shares[::-1])[::-1][at], shares[at])

    def _times(self, lengths: Ints) -> Floats:
        if (key := lengths.tobytes()) not in self._known_times:
            self._known_times[key] = self.outlook.times_after(self.rates, lengths)
        return self._known_times[key]

    @cached_property
    def _known_times(self) -> dict[bytes, Floats]:
        """Those of some lengths, which all the requirements need."""
        return {}

    def _reading(self, requirement: Requirement, lengths: Ints, turn: int = 0) -> "_Reading":
        check_in()
        found = self.about(requirement.slice)
        assert found is not None
        outlook, belief, strata = found
        outlook, mean = outlook.condensed(self.rates[strata])
        fractions = outlook.fractions(mean(self.rates[strata]), self._times(lengths))
        truths = np.roll(mean(belief.truths), turn, axis=0)[:, None, :]
        terms = outlook.terms(requirement, fractions, truths, mean(belief.skips) * self.with_skips)
        shares = self._shares(outlook, requirement, lengths, fractions)
        return _Reading(terms, outlook.alpha * shares, self.fail_alpha * shares, requirement.span)

    def power(self, requirements: Sequence[Requirement], most: int) -> Power:
        """For up to `most` labels."""
        lengths = self._lengths(most)
        found = _power([self._anchored(each, lengths) for each in requirements], lengths)
        return replace(found, spare=self.outlook.has_checkpoints)

    def _anchored(self, requirement: Requirement, lengths: Ints) -> "_Reading":
        """Where a queue's bounds lie further out than was forecast, later ones are taken to as well."""
        reading, at = self._reading(requirement, lengths), int(lengths.searchsorted(self.done, "right")) - 1
        if requirement not in self.bounds or at < 0:
            return reading
        value = self.outlook_of(requirement).linear(requirement)[0]
        low, high = sorted(map(requirement.lead, self.bounds[requirement]))
        forecast = np.median(reading.distances()[..., at], axis=1)
        stretch = np.array([value - low, high - value]) / np.maximum(forecast, _ROUNDING)
        return replace(reading, stretch=np.clip(stretch, 1, _MOST_STRETCH)[:, None, None])

    def hopeful_lead(self, requirement: Requirement) -> float:
        """The lead, plus one standard deviation of the doubt in it."""
        terms = self._reading(requirement, np.array([int(self.outlook.sizes.sum())])).terms
        return float(terms.lead.mean() + np.sqrt(terms.lead.var() + terms.batch_variance.mean()))

    def items_needed(self, requirements: Sequence[Requirement], most: int) -> int | None:
        """The items, up to `most`, to which the batch must grow for its labels to speak for the future."""
        items = float(self.outlook.sizes.sum())

        def is_enough(wanted: int) -> bool:
            growth, whole = wanted / items, np.array([wanted])
            larger = replace(self, outlook=replace(self.outlook, sizes=self.outlook.sizes * growth))
            readings = [larger._reading(each, whole) for each in requirements]
            # When a mean of n items grows to one of k·n, it moves with k − 1 times the larger one's variance.
            return bool(_power(readings, whole, unseen=growth - 1).labels_needed())

        sizes = [
            each for each in np.unique(_ROUND[_ROUND.searchsorted(items * _GROWTHS)]).tolist() if each <= most
        ]
        if not (sizes and is_enough(sizes[-1])):
            return None
        return int(sizes[bisect_left(sizes, True, hi=len(sizes) - 1, key=is_enough)])


@dataclass(frozen=True)
class _Reading:
    """A requirement's terms, and the error rates of its two bounds."""

    terms: Terms
    low: Floats | float
    high: Floats | float
    span: float
    """Of the metric's range."""
    stretch: Floats | float = 1.0

    def distances(self) -> Floats:
        """From the estimate to the bound that passes, and to the one that fails."""
        return self.stretch * np.array([self.terms.distance(0, self.low), self.terms.distance(1, self.high)])


def _sceptical(leads: Floats) -> Floats:
    """The leads after a normal prior around 0, which counts for more the less they are known.

    With a prior variance τ², their mean and their variance v both shrink by the weight τ² / (τ² + v).
    """
    weight = _TYPICAL_LEAD**2 / (_TYPICAL_LEAD**2 + leads.var())
    return np.asarray(weight * leads.mean() + np.sqrt(weight) * (leads - leads.mean()))


def _power(readings: Sequence[_Reading], lengths: Ints, unseen: float = 0.0) -> Power:
    """A pass needs every requirement, and a fail only one.

    Beside its sampling variance, the estimate moves with `unseen` times its batch variance.
    """
    passes, fails = np.array(1.0), np.array(0.0)
    for each in readings:
        terms = each.terms
        error = np.sqrt(terms.sampling_variance + unseen * terms.batch_variance) + _ROUNDING / 100
        lead = each.span * _sceptical(terms.lead / each.span) + _ROUNDING
        below, above = each.distances()
        passes = passes * ndtr((lead - below) / error)
        fails = np.maximum(fails, ndtr((-lead - above) / error))
    # A verdict that fewer labels would give is not lost by asking for more.
    return Power(lengths, *np.maximum.accumulate([passes, fails], axis=2))


def _weight(outlook: Outlook, statistic: AnyStatistic, over: Pooling) -> float:
    """A category's, in an average. In a micro average of counts, that is its metric's first denominator."""
    if over == "micro" and isinstance(statistic, Statistic):
        return float(outlook.counts(statistic.paired) @ statistic.weights[1])
    return 1.0 if over == "macro" else float(outlook.sizes @ outlook.chances)


def power_of_average(
    prospects: Sequence[Prospect], requirements: Sequence[Requirement], over: Pooling, most: int, apart: bool
) -> Power:
    """For a fixed plan with up to `most` labels per category.

    With `apart`, each category errs on its own, as estimates from labels do. One model's scores err alike in
    all.
    """
    lengths = max(prospects, key=lambda each: each.outlook.sizes.sum())._lengths(most)
    readings = []
    for requirement in requirements:
        statistic, having = (
            requirement.statistic,
            [each for each in prospects if each.about(requirement.slice)],
        )
        outlooks = [each.outlook_of(requirement) for each in having]
        weights = np.array([max(_weight(each, statistic, over), 1.0) for each in outlooks])
        weights = weights / weights.sum()
        # A ratio of sums is linear around the limit, and any other average around each category's own value.
        pivots = np.array([each.value(statistic) or 0.0 for each in outlooks])
        if over == "micro" and is_exactly_linear(statistic):
            pivots[:] = requirement.limit
        parts = [
            each._reading(replace(requirement, limit=pivot), lengths, turn * apart)
            for turn, (each, pivot) in enumerate(zip(having, pivots.tolist(), strict=True))
        ]
        pooled = Terms.pooled([each.terms for each in parts], weights)
        pooled = replace(pooled, lead=pooled.lead + requirement.lead(weights @ pivots))
        readings.append(replace(parts[0], terms=pooled))
    return _power(readings, lengths)
