"""How far several raters agree on the same items."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tally:
    """How many raters gave each label to each item. Pairs without a vote are left out."""

    size: int
    """The number of items, rated or not."""
    items: NDArray[Any]
    labels: NDArray[Any]
    votes: NDArray[Any]

    @classmethod
    def of(cls, items: NDArray[Any], labels: NDArray[Any], size: int) -> Self:
        """Return the tally of votes, given an item and a label for each vote, both numbered from 0."""
        kinds = int(labels.max(initial=0)) + 1
        pairs, votes = np.unique(items.astype(np.int64) * kinds + labels, return_counts=True)
        return cls(size, pairs // kinds, pairs % kinds, votes)

    def raters(self) -> NDArray[Any]:
        """Return each item's number of votes."""
        return np.bincount(self.items, self.votes, self.size)

    def differ(self) -> NDArray[np.bool_]:
        """Tell for each item whether it got several different labels."""
        return np.bincount(self.items, minlength=self.size) > 1

    def winners(self, otherwise: int) -> NDArray[Any]:
        """Return each item's label if one has more votes than any other, and else `otherwise`."""
        most = np.zeros(self.size, self.votes.dtype)
        np.maximum.at(most, self.items, self.votes)
        leads = self.votes == most[self.items]
        winners = np.full(self.size, otherwise)
        winners[self.items[leads]] = self.labels[leads]
        return np.where(np.bincount(self.items[leads], minlength=self.size) == 1, winners, otherwise)

    def alpha(self) -> float | None:
        """Return Krippendorff's alpha for nominal labels.

        It is None if the items that have several votes show just one label among them.
        """
        raters = self.raters()[self.items]
        labels, votes, raters = (column[raters > 1] for column in (self.labels, self.votes, raters))
        totals = np.bincount(labels, votes)
        if np.count_nonzero(totals) < 2:
            return None
        observed = (votes * (raters - votes) / (raters - 1)).sum()
        by_chance = (totals * (totals.sum() - totals)).sum() / (totals.sum() - 1)
        return float(1 - observed / by_chance)
