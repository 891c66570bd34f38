"""Imagined runs of a plan: a plausible truth, a growing sample of it, and the gate's test at each length.

The draws have a fixed seed, so the same question gets the same forecast. No bound rests on them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.intervals import checkpoints
from fhat.stats.intervals.bets import Cells
from fhat.stats.lazy import cached_property
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.metrics.table import AnyStatistic
from fhat.stats.planning.belief import TRUTHS, Belief
from fhat.stats.planning.outlook import Domains, Outlook, is_exactly_linear
from fhat.stats.planning.power import Power, Runs
from fhat.stats.planning.sums import Sums, expected_sums, sums_of
from fhat.stats.progress import check_in
from fhat.stats.requirement import Requirement
from fhat.stats.types import TINY, Bools, Floats, Ints, Pooling, Slice

_ROUND = (np.array([10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 85]) * 10 ** np.arange(12)[:, None]).ravel()
"""The budgets that are tried: round numbers about a quarter apart."""
_GROWTHS = np.array([1.25, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 20, 30, 50])
"""The larger batches that are tried. A model that needs more is too near its minimum to be worth it."""
FEWEST_RUNS = TRUTHS // 4
"""They give a chance to within about seven points, and a number of labels to within a third."""
_MOST_RUNS = 2400
"""Of all of a request's requirements, unless that leaves each too few. So many take a fifth of a second."""
_MIXES = 4
"""The larger batches that are drawn under each truth. The chance rises so slowly that it takes more runs."""
_TYPICAL_LEAD = 0.2
"""The standard deviation of a lead before any evidence: people set minimums near what their models reach."""
_ROUNDING = 1e-7
"""A value on the minimum passes, whatever rounding has done to its lead."""


def runs_for(requirements: int) -> int:
    """Return the runs for each of so many requirements in one request."""
    return next((runs for runs in (TRUTHS, TRUTHS // 2) if runs * requirements <= _MOST_RUNS), FEWEST_RUNS)


def _sceptical(leads: Floats, span: float) -> Floats:
    """Return the leads after a normal prior around 0, which counts for more the less they are known.

    With a prior variance τ², their mean and their variance v both shrink by the weight τ² / (τ² + v).
    """
    prior = (_TYPICAL_LEAD * span) ** 2
    weight = prior / (prior + leads.var())
    return np.asarray(weight * leads.mean() + np.sqrt(weight) * (leads - leads.mean()) + _ROUNDING)


def _towards(leads: Floats) -> Floats:
    """Return a column with 1 for each run whose right verdict is a pass, and −1 for the others."""
    return np.where(leads >= 0, 1.0, -1.0)[:, None]


@dataclass(frozen=True)
class _Batches:
    """The items that a requirement is about, as they may truly be. Like strata are merged."""

    outlook: Outlook
    rates: Floats
    belief: Belief

    @cached_property
    def items(self) -> Floats:
        """Each stratum's items, shaped (outcome, run, stratum)."""
        truths, skips = self.belief.truths, self.belief.skips
        shares = np.array([(1 - truths) * (1 - skips), truths * (1 - skips), skips + 0 * truths])
        return np.asarray(self.outlook.items * shares)

    def leads(self, requirement: Requirement) -> Floats:
        """Return each run's true lead."""
        believed, negative, positive = self.outlook.linear(requirement)
        surplus = (self.belief.truths - self.outlook.chances) * self.outlook.items
        return np.asarray(believed + surplus @ (positive - negative))

    def drawn(self, times: Floats, start: float, seed: int) -> Floats:
        """Return the labels, shaped (outcome, run, time, stratum). Those by the time `start` are known."""
        rng = np.random.default_rng(seed)
        known = (start > 0) * self.outlook.items * self.belief.seen[:, None]
        left = np.maximum(self.items - known, 0)
        whole = np.floor(left + rng.random(left.shape)).astype(np.int64)
        fractions = self.outlook.fractions(self.rates, np.append(start, np.maximum(times, start)))
        further = (fractions - fractions[0]) / np.maximum(1 - fractions[0], TINY)
        # A last column takes the items that are never drawn.
        steps = np.diff(np.minimum(further, 1 - TINY), axis=0, append=1).T.clip(0)
        drawn = rng.multinomial(whole, steps)[..., :-1].cumsum(axis=-1)
        # Each stratum keeps its exact truth, which whole numbers would blur.
        drawn = (
            known[..., None]
            + drawn * np.divide(left, whole, np.zeros(left.shape), where=whole > 0)[..., None]
        )
        return np.ascontiguousarray(drawn.swapaxes(-1, -2))

    def grown(self, growths: Floats) -> Floats:
        """Return the items of ever larger batches, as `drawn` does. Their mix is a Bayesian bootstrap's."""
        rng, items = np.random.default_rng(0), self.items.repeat(_MIXES, axis=1)
        means = rng.gamma(items)[:, :, None] * np.diff(growths, prepend=1)[:, None]
        return np.asarray(items[:, :, None] + rng.poisson(means).cumsum(axis=2))

    def log_wealth(self, requirement: Requirement, times: Floats, seen: Floats, leads: Floats) -> Floats:
        """Return that of the bets on each run's right verdict, shaped (run, time)."""
        outlook, (_, negative, positive) = self.outlook, self.outlook.linear(requirement)
        guesses = outlook.chances if outlook.guesses is None else outlook.guesses
        scale = 1 / max(float(np.abs(positive - negative).max()), TINY)
        cells = Cells(outlook.group, outlook.items, self.rates, guesses)
        bets = cells.bets(np.outer([scale, -scale], negative), np.outer([scale, -scale], positive), scale)
        # What the lead has beyond the items' sum counts as part of B.
        beyond = (
            leads - self.belief.truths @ (outlook.items * (positive - negative)) - outlook.items @ negative
        )
        drift = bets.drift + np.multiply.outer(beyond, scale * bets.stakes * [[1], [-1]])
        # A label that has come by the time t, with the chance f at the rate r, is t/f − 1/r old on average.
        ages = times[:, None] / outlook.fractions(self.rates, times) - 1 / self.rates
        by_kind = [
            np.moveaxis(each, 0, -1).reshape(len(leads), len(times), -1) for each in (seen, seen * ages)
        ]
        wealth = replace(bets, drift=drift[:, None]).log_wealth(times[:, None, None], *by_kind)
        return np.where(_towards(leads) > 0, wealth[..., 0], wealth[..., 1])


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
    """The labels of a queue so far, from which each run goes on."""
    passed: Collection[Requirement] = ()
    """The requirements that those have passed for good."""
    with_skips: bool = True
    """Labellers go on skipping as they have."""
    favoured: int = 0
    """The length at which such a queue spends most of its error rate, if any."""
    runs: int = TRUTHS
    """A multiple of ten that divides `TRUTHS`."""

    def has(self, slice: Slice | None) -> bool:
        """Tell whether the category has any such items."""
        return slice is None or self.domains(slice) is not None

    def _batches(self, slice: Slice | None, turn: int = 0) -> _Batches:
        """Return the slice's items, with the truths in an order that differs for each `turn`."""
        outlook, belief, rates = self.outlook, self.belief, self.rates
        if domain := slice and self.domains(slice):
            belief, rates = domain.belief, rates[domain.strata]
            outlook = replace(outlook.within(domain), chances=belief.centre)
        outlook, mean = outlook.condensed(rates)
        step = TRUTHS // self.runs
        truths = np.roll(mean(belief.truths[step // 2 :: step]), turn, axis=0)
        skips, seen = mean(belief.skips) * self.with_skips, mean(belief.seen)
        seen = seen * np.array([[1], [1], [self.with_skips]])
        return _Batches(outlook, mean(rates), Belief(outlook.chances, truths, skips, seen))

    def outlook_of(self, requirement: Requirement) -> Outlook:
        """Return that of the items that it is about."""
        return self._batches(requirement.slice).outlook

    def _lengths(self, most: int) -> Ints:
        """Return the numbers of labels worth asking for, up to `most`."""
        items = int(self.outlook.sizes.sum())
        lengths = np.append(_ROUND[items > _ROUND], items)
        if self.outlook.has_checkpoints:
            lengths = checkpoints.checkpoints(items, self.favoured)
        return lengths[lengths <= most] if lengths[0] <= most else np.array([most])

    def _shares(self, outlook: Outlook, requirement: Requirement, lengths: Ints, fractions: Floats) -> Floats:
        """Return the share of the error rate at which each length is read."""
        if not (outlook.has_checkpoints and self.focus):
            return np.array(outlook.share)
        items = round(self.outlook.sizes.sum())
        at = checkpoints.checkpoints(items, self.favoured).searchsorted(lengths)
        shares = checkpoints.shares(items, self.focus, self.favoured)
        _, negative, positive = outlook.linear(requirement)
        # Once all that bears on the metric is labelled, the later checkpoints' shares are added.
        complete = (1 - fractions) @ (outlook.items * (negative != positive)) < 0.5
        return np.where(complete, np.cumsum(shares[::-1])[::-1][at], shares[at])

    def _alphas(self, leads: Floats) -> Floats:
        return np.where(_towards(leads) > 0, self.outlook.alpha, self.fail_alpha)

    def _sampled(self, batches: _Batches, lengths: Ints, seed: int = 0) -> tuple[Floats, Floats]:
        """Return the time of each length, and the runs' labels by then."""
        check_in()
        # The runs go on to the end, so that they do not depend on how many labels are allowed.
        every = np.union1d(lengths, self._lengths(round(self.outlook.sizes.sum())))
        times = self.outlook.times_after(self.rates, np.append(self.done, every))
        seen, wanted = batches.drawn(times[1:], times[0] * (self.done > 0), seed), every.searchsorted(lengths)
        return times[1:][wanted], seen[:, :, wanted]

    def _run(
        self, requirement: Requirement, batches: _Batches, lengths: Ints, times: Floats, seen: Floats
    ) -> Runs:
        outlook, true = batches.outlook, batches.leads(requirement)
        leads, fractions = _sceptical(true, requirement.span), outlook.fractions(batches.rates, times)
        if requirement in self.passed:
            return Runs(np.abs(leads) / requirement.unit, np.ones((len(leads), len(lengths)), np.bool_))
        towards, alphas = _towards(leads), self._alphas(leads)
        sums = sums_of(outlook, requirement, fractions, seen, towards).moved(
            towards * (leads - true)[:, None]
        )
        is_decided: Bools
        if outlook.anytime and not outlook.has_checkpoints:
            wealth = batches.log_wealth(requirement, times, seen, leads)
            is_decided = (wealth >= -np.log(alphas)) | (sums.certain >= 0)
        else:
            is_decided = sums.bound(alphas * self._shares(outlook, requirement, lengths, fractions)) >= 0
        is_decided &= lengths > self.done
        if outlook.anytime:
            is_decided = np.logical_or.accumulate(is_decided, axis=1)
        return Runs(leads / requirement.unit, is_decided)

    def runs_of(self, requirements: Sequence[Requirement], most: int) -> tuple[dict[Requirement, Runs], Ints]:
        """Return each requirement's runs with up to `most` labels, and the lengths that they were read at."""
        lengths, found = self._lengths(most), dict[Requirement, Runs]()
        for seed, slice in enumerate(dict.fromkeys(requirement.slice for requirement in requirements)):
            batches = self._batches(slice)
            sample = self._sampled(batches, lengths, seed)
            own = [requirement for requirement in requirements if requirement.slice == slice]
            found |= {requirement: self._run(requirement, batches, lengths, *sample) for requirement in own}
        return found, lengths

    def power(self, requirements: Sequence[Requirement], most: int) -> Power:
        """Return the chances of a verdict on all of them, with up to `most` labels."""
        runs, lengths = self.runs_of(requirements, most)
        return Power.of(list(runs.values()), lengths)

    def hopeful_lead(self, requirement: Requirement) -> float:
        """Return the lead, plus one standard deviation of the doubt in it."""
        batches = self._batches(requirement.slice)
        leads = batches.leads(requirement)
        of_batch = expected_sums(batches.outlook, requirement, np.ones(len(batches.rates))).deviation
        return float(leads.mean() + np.hypot(leads.std(), of_batch))

    def items_needed(self, requirements: Sequence[Requirement], most: int, by_queue: bool) -> int | None:
        """Return the items, up to `most`, that the batch needs for all its labels to give a verdict."""
        items = self.outlook.sizes.sum()
        sizes = np.unique(_ROUND[_ROUND.searchsorted(items * _GROWTHS)])
        if not len(sizes := sizes[sizes <= most]):
            return None
        share, found = self.outlook.share if by_queue else 1.0, []
        for requirement in requirements:
            batches = self._batches(requirement.slice)
            grown, whole = batches.grown(sizes / items), np.ones(len(batches.rates))
            largest = grown[:, :, -1]
            true = sums_of(batches.outlook, requirement, whole, largest, np.ones(1), largest.sum(axis=0)).lead
            leads = _sceptical(true, requirement.span)
            towards = _towards(leads)
            sums = sums_of(batches.outlook, requirement, whole, grown, towards, grown.sum(axis=0))
            # The items at hand keep their lead, and only the new ones are shrunk.
            sums = sums.moved(towards * np.outer(leads - true, 1 - items / sizes))
            found.append(Runs(leads / requirement.unit, sums.bound(self._alphas(leads) * share) >= 0))
        return Power.of(found, sizes).labels_needed()


def _weight(outlook: Outlook, statistic: AnyStatistic, over: Pooling) -> float:
    """Return a category's in an average. In a micro average of counts, that is its first denominator."""
    if over == "micro" and isinstance(statistic, Statistic):
        return float(outlook.counts(statistic.paired) @ statistic.weights[1])
    return 1.0 if over == "macro" else float(outlook.items @ outlook.chances)


def _run_of_average(
    prospects: Sequence[Prospect],
    requirement: Requirement,
    over: Pooling,
    lengths: Ints,
    apart: bool,
    are_matched: bool,
) -> Runs:
    statistic = requirement.statistic
    parts = [prospect._batches(requirement.slice, turn * apart) for turn, prospect in enumerate(prospects)]
    weights = np.array([max(_weight(part.outlook, statistic, over), 1.0) for part in parts])
    weights = weights / weights.sum()
    # A ratio of sums is linear around the limit, and any other average around each category's own value.
    pivots = np.array([part.outlook.value(statistic) or 0.0 for part in parts])
    if over == "micro" and is_exactly_linear(statistic):
        pivots[:] = requirement.limit
    around = [replace(requirement, limit=pivot) for pivot in pivots.tolist()]
    true = weights @ np.array([part.leads(own) for part, own in zip(parts, around, strict=True)])
    leads = _sceptical(true + requirement.lead(weights @ pivots), requirement.span)
    towards, sums = _towards(leads), []
    for seed, (prospect, part, own) in enumerate(zip(prospects, parts, around, strict=True)):
        times, seen = prospect._sampled(part, lengths, seed)
        sums.append(sums_of(part.outlook, own, part.outlook.fractions(part.rates, times), seen, towards))
    alphas = prospects[0]._alphas(leads)
    if are_matched:
        bounds = Sums.mean(sums, weights).bound(alphas)
    else:
        bounds = np.tensordot(weights, [own.bound(alphas) for own in sums], 1)
    return Runs(leads / requirement.unit, bounds + towards * (leads - true)[:, None] >= 0)


def power_of_average(
    prospects: Sequence[Prospect],
    requirements: Sequence[Requirement],
    over: Pooling,
    most: int,
    apart: bool,
    are_matched: bool,
) -> Power:
    """Return the chances of a verdict from a fixed plan with up to `most` labels per category.

    With `apart`, each category errs on its own, as estimates from labels do. One model's scores err alike in
    all. Unless the categories' items `are_matched`, the gate takes them to err together.
    """
    lengths = max(prospects, key=lambda prospect: prospect.outlook.sizes.sum())._lengths(most)
    runs = []
    for requirement in requirements:
        having = [prospect for prospect in prospects if prospect.has(requirement.slice)]
        runs.append(_run_of_average(having, requirement, over, lengths, apart, are_matched))
    return Power.of(runs, lengths)
