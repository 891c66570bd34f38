"""References under label shift. The batch's scores change with the population here, so each is simulated."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from benchmarks.adversary.model import Design, missed
from benchmarks.worlds import ask, truth

_METRICS = ("precision", "recall", "f1")
_BATCH = 20_000


@dataclass(frozen=True)
class Shifted:
    """Normal margins in each class, which stay as they are while the share of positives changes."""

    then: float
    now: float
    labels: int
    separation: float
    spread: float = 1.0
    """Of the positives' margins. Unless it is 1, no logistic curve fits."""

    def items(self, rng, share, size):
        labels = rng.random(size) < share
        return rng.normal(self.separation * (labels - 0.5), np.where(labels, self.spread, 1)), labels

    def trial(self, rng, scope):
        """A request, and the truth that it is about."""
        then, known = self.items(rng, self.then, self.labels)
        scores, labels = self.items(rng, self.now, _BATCH)
        true = truth(scores >= 0, labels)
        if scope == "future":
            tp = self.now * ndtr(self.separation / 2 / self.spread)
            flagged = tp + (1 - self.now) * ndtr(-self.separation / 2)
            true = {"precision": tp / flagged, "recall": tp / self.now, "f1": 2 * tp / (flagged + self.now)}
        reference = {"scores": then, "labels": known.astype(np.int8)}
        return {"scores": scores, "scale": "margin", "reference": reference, "scope": scope}, true

    def corrected_misses(self, rng, scope, levels):
        """Which bounds of `adjust_prevalence` missed, shaped (level, metric, lower or upper)."""
        request, true = self.trial(rng, scope)
        (bounds,) = Design("reference", (), metrics=_METRICS).bounds(
            [request | {"adjust_prevalence": True}], levels
        )
        return missed(bounds, np.array([true[each] for each in _METRICS]))

    def false_passes(self, rng, scope, levels):
        """Whether a gate that trusts the reference passed drifted scores, just under a minimum precision."""
        request, true = self.trial(rng, scope)
        request |= {"trust": "reference", "require": {"precision": true["precision"] + 1e-6}}
        answers = (ask("gate", **request, confidence=1 - level) for level in levels)
        return np.array([[bool(each) and each.estimate.categories[0].drift.drifted] for each in answers])


POPULATIONS = [
    Shifted(then, now, labels, separation, spread)
    for (then, now), labels, (separation, spread) in itertools.product(
        [(0.5, 0.02), (0.5, 0.15), (0.2, 0.05), (0.05, 0.3)],
        [300, 3000],
        [(1.0, 1.0), (2.5, 0.6), (2.5, 1.6)],
    )
]


def race(events, scope, levels, trials):
    """Each level's highest rate of `events`, a method of `Shifted`, with its population and standard error.

    Every population gets a few trials. The worst at each level gets `trials` fresh ones.
    """
    rng = np.random.default_rng(0)

    def rates(population, count, tried):
        found = np.mean([events(population, rng, scope, tried) for _ in range(count)], axis=0)
        return found.reshape(len(tried), -1).max(axis=1)

    first = np.array([rates(each, trials // 20, levels) for each in POPULATIONS])
    # Few trials show no miss at a strict level, so the looser levels break the ties.
    ranks = np.cumsum(first * 100.0 ** np.arange(len(levels)), axis=1)
    for level, worst in zip(levels, ranks.argmax(axis=0), strict=True):
        rate = float(rates(POPULATIONS[worst], trials, (level,))[0])
        yield rate, (rate * (1 - rate) / trials) ** 0.5, POPULATIONS[worst]
