"""Categories that are judged on the same units. A unit carries what they have in common.

Their counts stand side by side as one vector. One unseen unit may be wrong in all of them. Where they are
classes, it has one label and one decision by each model, and so harms at most three.
"""

from dataclasses import dataclass

import numpy as np

from fhat.stats.intervals.units import COLUMNS, Units, Vectors, worst
from fhat.stats.types import Bools, Floats, Ints

_ROLES = {4: [(3,), (1, 2)], 8: [(7,), (1, 6), (2, 5), (3, 4), (1, 2, 4)]}
"""By the number of counts, the ways to give the label (1), the model's decision (2) and the baseline's (4) to
some classes. A class's sum of them is the position of the count that the item adds to."""


@dataclass(frozen=True, eq=False)
class SharedUnits(Units):
    """Units whose `vectors`, `possible` and `half_steps` are stacked by category, and are those of items.

    The `possible` units have the labels 0 and 1 in turn.
    """

    members: Vectors
    """For each kind of unit, its items of each category's each kind, apart from the `usual`. Its last column
    has all its items."""
    usual: Ints
    """Each category's commonest kind of item. Leaving that out keeps `members` sparse."""
    are_classes: bool = False
    is_thin: Bools | None = None
    """The classes in which the unseen unit is always wrong, shaped (category, question)."""

    def _by_category(self, gains: Floats) -> Floats:
        return gains.reshape(len(gains), len(self.usual), -1).swapaxes(0, 1)

    @staticmethod
    def _side_by_side(vectors: Floats) -> Floats:
        return vectors.swapaxes(0, 1).reshape(vectors.shape[1], -1)

    def values(self, gains: Floats) -> Floats:
        of_items = self.vectors @ self._by_category(gains).swapaxes(1, 2)
        of_usual = of_items[np.arange(len(self.usual)), self.usual]
        of_members = np.vstack([(of_items - of_usual[:, None]).reshape(-1, len(gains)), of_usual.sum(axis=0)])
        return np.ascontiguousarray((self.members @ of_members).T)

    def total(self, masses: Floats) -> Floats:
        of_members = self.members.T @ masses.T
        of_items = of_members[:-1].reshape(len(self.usual), -1, len(masses))
        of_items[np.arange(len(self.usual)), self.usual] = of_members[-1] - of_items.sum(axis=1)
        return self._side_by_side(of_items.swapaxes(1, 2) @ self.vectors)

    def half_step(self, gains: Floats) -> Floats:
        share = min(2 / len(self.usual), 1) if self.are_classes else 1
        return share * self._side_by_side(worst(self.half_steps, self._by_category(gains)))

    def unseen(self, gains: Floats) -> Floats:
        gains = self._by_category(gains)
        if not self.are_classes:
            return self._side_by_side(worst(self.possible, gains))
        if self.is_thin is None:
            return self._side_by_side(self._of_classes(gains))
        is_thin = self.is_thin[..., None]
        return self._side_by_side(worst(self.possible, gains * is_thin) + self._of_classes(gains * ~is_thin))

    def _of_classes(self, gains: Floats) -> Floats:
        """Return the worst unit that is a true negative in all classes but those of its label and decisions.

        Each of those goes to the class where it does most harm. That may be one class twice, which is safe.
        """
        outcome = np.arange(self.possible.shape[1]) % 2
        of_label = np.where(outcome[:, None], self.possible[..., 1::COLUMNS], self.possible[..., 0::COLUMNS])
        group = of_label.argmax(axis=-1)
        counts = 2 * of_label.shape[-1]
        by_role = [
            worst(self.possible * (2 * group + outcome == role)[..., None], gains) for role in range(counts)
        ]
        changes = np.array(by_role) - by_role[0]
        harms = (changes * gains).sum(axis=-1)
        classes = harms.argmin(axis=1)
        most = np.minimum(harms.min(axis=1), 0)
        is_taken = np.array([np.isin(np.arange(counts), way) for way in _ROLES[counts]])
        role, question = np.nonzero(is_taken[(is_taken @ most).argmin(axis=0)].T & (most < 0))
        np.add.at(
            by_role[0], (classes[role, question], question), changes[role, classes[role, question], question]
        )
        return by_role[0]
