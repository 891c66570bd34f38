"""Categories that are taken to err together, since nothing shows how their errors depend on each other.

Each goes as far as its own bound at the whole error rate, and their distances add. For normal errors that
holds at any correlation. Queues may each have been stopped at a lucky moment, so they share the error rate.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals import gaffke
from fhat.stats.intervals.evidence import Evidence, Look, stacks
from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.units import Units
from fhat.stats.types import Floats, Ints

_USUAL_QUESTIONS = 8
"""Four metrics have this many bounds. It sets only the size of a stack."""


class _Looks:
    """The looks of all categories at one error rate, in stacks."""

    def __init__(self, evidences: Sequence[Evidence], alpha: float) -> None:
        alpha /= len(evidences) if any(evidence.anytime for evidence in evidences) else 1
        owners: dict[Look, list[int]] = {}
        for place, evidence in enumerate(evidences):
            for look in evidence.looks(alpha)[-1:] if evidence.anytime else evidence.looks(alpha):
                owners.setdefault(look, []).append(place)
        self._stacks: list[tuple[Ints, Units, Floats]] = []
        for stack in stacks(list(owners), _USUAL_QUESTIONS):
            looks = [look for look in stack for _ in owners[look]]
            places = np.array([place for look in stack for place in owners[look]])
            alphas = alpha * np.array([[look.share] for look in looks])
            self._stacks.append((places, Units.stacked([look.units for look in looks]), alphas))

    def furthest(self, gains: Floats) -> Floats:
        """Return the fields of each category's furthest point under any of its readings, as one array."""
        found, least = np.empty((len(Point._fields), *gains.shape)), np.full(gains.shape[:-1], np.inf)
        for places, units, alphas in self._stacks:
            points = gaffke.furthest(units, gains[places], alphas)
            values = (points.total * gains[places]).sum(axis=-1)
            np.minimum.at(least, places, values)
            look, question = np.nonzero(values == least[places])
            found[:, places[look], question] = np.array(points)[:, look, question]
        return found


class Together:
    """The categories' counts side by side, as one vector."""

    def __init__(self, evidences: Sequence[Evidence]) -> None:
        self.categories, self._evidences = len(evidences), evidences
        self._looks: dict[float, _Looks] = {}

    def totals(self, alpha: float) -> tuple[Floats, Floats]:
        """Return the estimate of the counts, and those that are certain."""
        units = [evidence.looks(alpha)[-1].units for evidence in self._evidences]
        certain = np.array([own.certain for own in units])
        return np.concatenate([own.estimate for own in units]), certain.ravel() * certain.any(axis=1).all()

    def furthest(self, gains: Floats, alpha: Floats) -> Point:
        """Return the likeliest counts at which each question's value by its gains is at its lower bound."""
        by_category = gains.reshape(len(gains), self.categories, -1).swapaxes(0, 1)
        found = np.empty((len(Point._fields), *by_category.shape))
        for level in set(alpha.tolist()):
            if level not in self._looks:
                self._looks[level] = _Looks(self._evidences, level)
            found[:, :, alpha == level] = self._looks[level].furthest(by_category[:, alpha == level])
        return Point(*found.swapaxes(1, 2).reshape(-1, *gains.shape))
