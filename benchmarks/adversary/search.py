"""Hill climbing over populations, on a bank of outcomes whose bounds are worked out once."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaln, expit, logit

from benchmarks.adversary.model import log_choose, missed

LEVELS = (0.2, 0.05, 0.01, 0.0025, 0.0001)
"""Confidence 0.8, 0.95 and 0.99; then a gate with 20 chances to be wrong, and one with 500."""
_MOST_OUTCOMES = 30_000
_MOST_DISTINCT = 400
_STEPS = 2000


@dataclass(frozen=True)
class Found:
    """A population, and how often one bound misses on it."""

    miss: float
    error: float
    """The standard error of `miss`, which is 0 where the outcomes were enumerated."""
    level: float
    metric: str
    side: str
    rates: np.ndarray

    def describe(self):
        return f"{self.metric}, {self.side} bound, error rates {np.round(self.rates, 4).tolist()}"


def _with_few_errors(labels, most):
    """Every vector of errors per cell that has at most `most` in all."""
    outcomes = np.zeros((1, 0), np.int64)
    for size in labels:
        grown = [np.column_stack([outcomes, np.full(len(outcomes), n)]) for n in range(min(size, most) + 1)]
        outcomes = np.vstack(grown)
        outcomes = outcomes[outcomes.sum(axis=1) <= most]
    return outcomes


def _bounds_of(design, outcomes, levels):
    """The outcomes' bounds, worked out for a few dozen at once."""
    requests, found = (outcome.request for outcome in outcomes), []
    while some := list(itertools.islice(requests, 50)):
        found.append(design.bounds(some, levels))
    return np.concatenate(found)


class Enumerated:
    """Every outcome of a stratified design, or as many as there is room for, those with fewest errors first.

    A miss rate is then a sum with no noise. Outcomes that are left out count as no miss, which is right for
    a lower bound that the listed outcomes with most errors already keep. For the future, the sizes of the
    strata are held fixed.
    """

    def __init__(self, design, scope, levels=LEVELS, most_errors=None):
        self.design, self.scope, self.levels = design, scope, levels
        self.labels = design.column("labels").astype(int)
        for most in range(self.labels.sum() + 1) if most_errors is None else [most_errors]:
            self.errors = _with_few_errors(self.labels, most)
            # Like cells can change places without changing the bounds.
            ordered = np.sort(self.errors + design.block * (most + 1), axis=1) % (most + 1)
            distinct, self.kind = np.unique(ordered, axis=0, return_inverse=True)
            if len(self.errors) > _MOST_OUTCOMES or len(distinct) > _MOST_DISTINCT:
                break
        rng = np.random.default_rng(0)
        outcomes = (design.outcome(rng, scope, lambda _, errors=errors: errors) for errors in distinct)
        self.bounds = _bounds_of(design, outcomes, levels)
        self._entries = self.errors * len(self.labels) + np.arange(len(self.labels))

    def miss(self, rates):
        """Each bound's miss rate and its standard error, both shaped (level, metric, lower or upper)."""
        counts = np.arange(self.errors.max() + 1)[:, None]
        with np.errstate(invalid="ignore"):
            table = self.design.log_likelihood(rates, self.labels, counts, self.scope)
        logs = np.where(counts <= self.labels, table, -np.inf).take(self._entries).sum(axis=1)
        chances = np.bincount(self.kind.ravel(), np.exp(logs))
        found = np.tensordot(chances, missed(self.bounds, self.design.truth(rates)), 1)
        return found, np.zeros(found.shape)


class Simulated:
    """Outcomes drawn from many populations, and reweighted to any one of them by importance sampling.

    Each block's error rate is drawn from a beta distribution with these means and concentrations.
    """

    def __init__(self, design, scope, levels, trials, rng, means=None, concentrations=None):
        self.design, self.scope, self.levels = design, scope, levels
        if means is None:
            means = np.array([each.errors for each in design.blocks])
            concentrations = 1.5 / np.minimum(means, 1 - means)
        wrong, right = means * concentrations, (1 - means) * concentrations

        def errors_of(labels):
            return rng.binomial(labels, rng.beta(wrong, right)[design.block])

        outcomes = [design.outcome(rng, scope, errors_of, resized=scope == "future") for _ in range(trials)]
        self.labels = np.array([outcome.labels for outcome in outcomes])
        self.errors = np.array([outcome.errors for outcome in outcomes])
        self.bounds = _bounds_of(design, outcomes, levels)
        self.members = design.block[:, None] == np.arange(len(design.blocks))
        seen, found = self.labels @ self.members, self.errors @ self.members
        self.log_proposal = log_choose(self.labels, self.errors).sum(axis=1)
        self.log_proposal += (betaln(wrong + found, right + seen - found) - betaln(wrong, right)).sum(axis=1)

    def weights(self, rates):
        logs = self.design.log_likelihood(rates, self.labels, self.errors, self.scope).sum(axis=1)
        return np.exp(logs - self.log_proposal)

    def miss(self, rates):
        """Each bound's miss rate and its standard error, both shaped (level, metric, lower or upper)."""
        weights, misses = self.weights(rates), missed(self.bounds, self.design.truth(rates))
        mean, square = (np.tensordot(weights**power, misses, 1) / len(weights) for power in (1, 2))
        return mean, np.sqrt(np.maximum(square - mean**2, 0) / len(weights))

    def again(self, found, trials, rng):
        """`found`, measured on fresh outcomes near those that missed. The search's own figure flatters it."""
        at = self.design.metrics.index(found.metric), ("lower", "upper").index(found.side)
        misses = missed(self.bounds[:, self.levels.index(found.level)], self.design.truth(found.rates))
        weights = self.weights(found.rates) * misses[:, *at]
        if not weights.any():
            return found
        seen, wrong = (weights @ each @ self.members / weights.sum() for each in (self.labels, self.errors))
        fresh = Simulated(
            self.design, self.scope, (found.level,), trials, rng, (wrong + 1) / (seen + 2), 3 * seen + 6
        )
        miss, error = (float(each[0, *at]) for each in fresh.miss(found.rates))
        return replace(found, miss=miss, error=error)


def _moved(rates, design, rng, by_cell):
    """A nearby population. Steps come in all sizes, since misses peak just where the truth meets a bound."""
    blocks = rng.random(len(design.blocks)) < 0.5
    blocks[rng.integers(len(blocks))] = True
    steps = (rng.normal(size=len(blocks)) * blocks * 10 ** rng.uniform(-3, 0.7))[design.block]
    if by_cell and rng.random() < 0.3:
        steps *= rng.random(len(steps)) < rng.random()
    return expit(np.clip(logit(np.clip(rates, 1e-9, 1 - 1e-9)) + steps, -14, 14))


def climb(bank, rng):
    """The worst population that is found for each level."""
    design = bank.design
    shape = (len(bank.levels), len(design.metrics), 2)
    scores, best = np.full(shape, -1.0), np.empty((*shape, len(design.block)))
    for step in range(_STEPS):
        if step < _STEPS / 10:
            start = np.array([each.errors for each in design.blocks]) * rng.lognormal(
                -0.5, 1.2, len(design.blocks)
            )
            rates = np.minimum(start[design.block], 0.98)
        else:
            parent = best[tuple(rng.integers(each) for each in shape)]
            if rng.random() < 0.5:
                level = rng.integers(shape[0])
                parent = best[level][np.unravel_index(scores[level].argmax(), shape[1:])]
            rates = _moved(parent, design, rng, by_cell=isinstance(bank, Enumerated))
        miss, error = bank.miss(design.settled(rates, bank.scope))
        score = miss - 2 * error  # One heavy outcome must not lead the search.
        best[score > scores], scores = rates, np.maximum(score, scores)
    found = []
    for at, level in enumerate(bank.levels):
        metric, side = np.unravel_index(scores[at].argmax(), shape[1:])
        rates = design.settled(best[at, metric, side], bank.scope)
        miss, error = (float(each[at, metric, side]) for each in bank.miss(rates))
        found.append(Found(miss, error, level, design.metrics[metric], ("lower", "upper")[side], rates))
    return found


def worst(design, scope, trials=None, levels=LEVELS):
    """Each level's worst population: by enumeration, or on `trials` outcomes and then on fresh ones."""
    rng = np.random.default_rng(0)
    if trials is None:
        return climb(Enumerated(design, scope, levels), rng)
    bank = Simulated(design, scope, levels, trials, rng)
    return [bank.again(each, trials // 2, rng) for each in climb(bank, rng)]
