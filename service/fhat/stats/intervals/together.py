"""Categories that are taken to err together, since nothing shows how their errors depend on each other.

Each goes as far as its own bound at the whole error rate, and their distances add. For normal errors that
holds at any correlation. Queues may each have been stopped at a lucky moment, so they share the error rate.
"""

from collections.abc import Sequence

import numpy as np

from fhat.stats.intervals.evidence import Evidence
from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.stacks import Stacks
from fhat.stats.types import Floats


class _Looks:
    """The looks of all categories at one error rate."""

    def __init__(self, evidences: Sequence[Evidence], alpha: float) -> None:
        alpha /= len(evidences) if any(evidence.anytime for evidence in evidences) else 1
        by_category = [
            evidence.looks(alpha)[-1:] if evidence.anytime else evidence.looks(alpha)
            for evidence in evidences
        ]
        looks = [look for its_looks in by_category for look in its_looks]
        self._owners = np.repeat(np.arange(len(evidences)), list(map(len, by_category)))
        self._stacks = Stacks([look.units for look in looks])
        self._alphas = alpha * np.array([[look.share] for look in looks])

    def furthest(self, gains: Floats) -> Floats:
        """Return the fields of each category's furthest point under any of its readings, as one array."""
        owners, gains_of_looks = self._owners, gains[self._owners]
        points = self._stacks.furthest(gains_of_looks, self._alphas, np.arange(len(owners)))
        values = np.vecdot(points.total, gains_of_looks)
        least = np.full(gains.shape[:-1], np.inf)
        np.minimum.at(least, owners, values)
        look, question = np.nonzero(values == least[owners])
        found = np.empty((len(Point._fields), *gains.shape))
        found[:, owners[look], question] = np.array(points)[:, look, question]
        return found


class Together:
    """The categories' counts side by side, as one vector."""

    def __init__(self, evidences: Sequence[Evidence]) -> None:
        self.categories, self._evidences = len(evidences), evidences
        self._looks: dict[float, _Looks] = {}

    def totals(self, alpha: float) -> tuple[Floats, Floats]:
        """Return the estimate of the counts, and those that are certain."""
        units = [evidence.looks(alpha)[-1].units for evidence in self._evidences]
        certain = np.array([sample.certain for sample in units])
        return np.concatenate([sample.estimate for sample in units]), certain.ravel() * certain.any(
            axis=1
        ).all()

    def furthest(self, gains: Floats, alpha: Floats) -> Point:
        """Return the likeliest counts at which each question's value by its gains is at its lower bound."""
        by_category = gains.reshape(len(gains), self.categories, -1).swapaxes(0, 1)
        found = np.empty((len(Point._fields), *by_category.shape))
        for level in set(alpha.tolist()):
            if level not in self._looks:
                self._looks[level] = _Looks(self._evidences, level)
            found[:, :, alpha == level] = self._looks[level].furthest(by_category[:, alpha == level])
        return Point(*found.swapaxes(1, 2).reshape(-1, *gains.shape))
