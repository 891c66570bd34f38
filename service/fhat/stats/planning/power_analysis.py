"""The power analysis of a category's plan: the gate's test, run at each length of many imagined runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fhat.stats.intervals import checkpoints
from fhat.stats.planning.belief import TRUTHS, Belief
from fhat.stats.planning.frame import Domains, Frame
from fhat.stats.planning.growth import GROWTHS, Mix
from fhat.stats.planning.power import Power, Runs
from fhat.stats.planning.runs import Batches, directions, sceptical
from fhat.stats.planning.sums import expected_sums, sums_of
from fhat.stats.requirement import Requirement
from fhat.stats.types import Bools, Floats, Ints, Slice

_ROUND = (np.array([10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 85]) * 10 ** np.arange(12)[:, None]).ravel()
"""The budgets that are tried: round numbers about a quarter apart."""


def _enough(alphas: Floats) -> Floats:
    """Return the log wealth at a round length at which a bet has likely been won since the last.

    A path that is seen only in steps crosses a level as a whole one does that lies 0.583 standard deviations
    of a step further out (Siegmund, 1985). Near the level L, a step that adds a fifth has the variance 0.4·L.
    """
    level = -np.log(alphas)
    return np.asarray(level - 0.583 * np.sqrt(0.4 * level))


@dataclass(frozen=True)
class PowerAnalysis:
    """How a category will be sampled and judged, and what may be true of it."""

    frame: Frame
    """The strata. The frame's `alpha` is the error rate of the bound that passes."""
    belief: Belief
    rates: Floats
    fail_alpha: float
    """The error rate of the bound that fails."""
    domains: Domains = lambda slice: None
    focus: int | None = None
    """The length around which a queue for the future spreads its error rate. None takes it as well placed."""
    done: int = 0
    """The labels of a queue so far, from which each run goes on."""
    passed: Collection[Requirement] = ()
    """The requirements that those labels have passed for good."""
    with_skips: bool = True
    """Labellers go on skipping as they have."""
    favoured: int = 0
    """The length at which such a queue spends most of its error rate, if any."""
    runs: int = TRUTHS
    """The number of imagined runs: a multiple of ten that divides `TRUTHS`."""
    measured: Mapping[Requirement, float] = field(default_factory=dict)
    """The values that labels have measured. The runs centre on these, as the belief leans on a guess."""
    stratum: Ints | None = None
    """Each item's stratum, by which the same sample can be cut under other decisions."""

    def _offset(self, requirement: Requirement, leads: Floats) -> float:
        """Return what to add to the belief's leads, for their mean to be the one that was measured."""
        if requirement not in self.measured:
            return 0.0
        return requirement.lead(self.measured[requirement]) - float(leads.mean())

    def has(self, slice: Slice | None) -> bool:
        """Tell whether the category has any such items."""
        return slice is None or self.domains(slice) is not None

    def batches(self, slice: Slice | None, turn: int = 0) -> Batches:
        """Return the slice's items, with the truths in an order that differs for each `turn`."""
        frame, belief, rates = self.frame, self.belief, self.rates
        if domain := slice and self.domains(slice):
            belief, rates = domain.belief, rates[domain.strata]
            frame = replace(frame.within(domain), chances=belief.centre)
        frame, mean = frame.condensed(rates)
        step = TRUTHS // self.runs
        truths = np.roll(mean(belief.truths[step // 2 :: step]), turn, axis=0)
        skips = mean(belief.skips) * self.with_skips
        seen = mean(belief.seen)
        seen = seen * np.array([[1], [1], [self.with_skips]])
        return Batches(frame, mean(rates), Belief(frame.chances, truths, skips, seen))

    def frame_of(self, requirement: Requirement) -> Frame:
        """Return the frame of the items that the requirement is about."""
        return self.batches(requirement.slice).frame

    def lengths(self, most: int) -> Ints:
        """Return the numbers of labels worth asking for, up to `most`."""
        items = int(self.frame.sizes.sum())
        lengths = np.append(_ROUND[items > _ROUND], items)
        if self.frame.has_checkpoints:
            lengths = checkpoints.checkpoints(items, self.favoured)
        return lengths[lengths <= most] if lengths[0] <= most else np.array([most])

    def _shares(self, frame: Frame, requirement: Requirement, lengths: Ints, fractions: Floats) -> Floats:
        """Return the share of the error rate at which each length is read."""
        if not (frame.has_checkpoints and self.focus):
            return np.array(frame.share)
        items = round(self.frame.sizes.sum())
        at = checkpoints.checkpoints(items, self.favoured).searchsorted(lengths)
        shares = checkpoints.shares(items, self.focus, self.favoured)
        _, negative, positive = frame.linear(requirement)
        # Once all that bears on the metric is labelled, the later checkpoints' shares are added.
        complete = (1 - fractions) @ (frame.items * (negative != positive)) < 0.5
        return np.where(complete, np.cumsum(shares[::-1])[::-1][at], shares[at])

    def alphas(self, leads: Floats) -> Floats:
        return np.where(directions(leads) > 0, self.frame.alpha, self.fail_alpha)

    def sampled(self, batches: Batches, lengths: Ints, seed: int = 0) -> tuple[Floats, Floats]:
        """Return the time of each length, and the runs' labels by then."""
        # The runs go on to the end, so that they do not depend on how many labels are allowed.
        every = np.union1d(lengths, self.lengths(round(self.frame.sizes.sum())))
        times = self.frame.times_after(self.rates, np.append(self.done, every))
        seen = batches.drawn(times[1:], times[0] * (self.done > 0), seed)
        wanted = every.searchsorted(lengths)
        return times[1:][wanted], seen[:, :, wanted]

    def _run(
        self, requirement: Requirement, batches: Batches, lengths: Ints, times: Floats, seen: Floats
    ) -> Runs:
        frame, true = batches.frame, batches.leads(requirement)
        leads = sceptical(true + self._offset(requirement, true), requirement.span)
        fractions = frame.fractions(batches.rates, times)
        if requirement in self.passed:
            return Runs(np.abs(leads) / requirement.unit, np.ones((len(leads), len(lengths)), np.bool_))
        towards, alphas = directions(leads), self.alphas(leads)
        sums = sums_of(frame, requirement, fractions, seen, towards).moved(towards * (leads - true)[:, None])
        is_decided: Bools
        if frame.anytime and not frame.has_checkpoints:
            wealth = batches.log_wealth(requirement, times, seen, leads)
            is_decided = (wealth >= _enough(alphas)) | (sums.certain >= 0)
        else:
            is_decided = sums.bound(alphas * self._shares(frame, requirement, lengths, fractions)) >= 0
        is_decided &= lengths > self.done
        if frame.anytime:
            is_decided = np.logical_or.accumulate(is_decided, axis=1)
        return Runs(leads / requirement.unit, is_decided)

    def runs_of(self, requirements: Sequence[Requirement], lengths: Ints) -> list[tuple[Requirement, Runs]]:
        """Return each requirement with its runs, read at these numbers of labels."""
        lengths = np.minimum(lengths, round(self.frame.sizes.sum()))
        found: list[tuple[Requirement, Runs]] = []
        for seed, slice in enumerate(dict.fromkeys(asked.slice for asked in requirements)):
            batches = self.batches(slice)
            sample = self.sampled(batches, lengths, seed)
            of_slice = (asked for asked in requirements if asked.slice == slice)
            found += ((asked, self._run(asked, batches, lengths, *sample)) for asked in of_slice)
        return found

    def power(self, requirements: Sequence[Requirement], most: int) -> Power:
        """Return the chances of a verdict on all the requirements, with up to `most` labels."""
        lengths = self.lengths(most)
        return Power.of([runs for _, runs in self.runs_of(requirements, lengths)], lengths)

    def hopeful_lead(self, requirement: Requirement) -> float:
        """Return the lead, plus one standard deviation of the doubt in it."""
        batches = self.batches(requirement.slice)
        leads = batches.leads(requirement)
        of_batch = expected_sums(batches.frame, requirement, np.ones(len(batches.rates))).deviation
        return float(leads.mean() + self._offset(requirement, leads) + np.hypot(leads.std(), of_batch))

    def items_needed(self, requirements: Sequence[Requirement], most: int, by_queue: bool) -> int | None:
        """Return the items, up to `most`, that the batch needs for all its labels to give a verdict."""
        items = self.frame.sizes.sum()
        sizes = np.unique(_ROUND[_ROUND.searchsorted(items * GROWTHS)])
        if not len(sizes := sizes[sizes <= most]):
            return None
        share = self.frame.share if by_queue else 1.0
        growths = np.column_stack([sizes / items] * 2)
        alphas = share * self.frame.alpha, share * self.fail_alpha
        found = [self._mix(requirement).grown(growths, alphas) for requirement in requirements]
        return Power.of(found, sizes).labels_needed()

    def _mix(self, requirement: Requirement) -> Mix:
        """Return the mix that the batch would show with all its labels. A skip counts against a pass."""
        batches = self.batches(requirement.slice)
        frame = batches.frame
        believed, negative, positive = frame.linear(requirement)
        values = np.concatenate([negative, positive, np.minimum(negative, positive)])
        copies = np.concatenate(list(batches.items), axis=-1)
        expected = frame.items @ (negative + frame.chances * (positive - negative))
        # A cluster's errors come together, as those of fewer and heavier items would.
        together = frame.design_effect
        leads = believed - expected + copies @ values
        return Mix(
            requirement,
            leads=leads + self._offset(requirement, batches.leads(requirement)),
            copies=copies / together,
            values=values * together,
            is_positive=np.zeros(len(values), np.bool_),
            unseen=np.array([frame.unseen(requirement)] * 2),
        )
