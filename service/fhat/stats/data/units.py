"""What makes a set of items other than independent and alike: clusters, weights, or a draw by class.

A unit is what was drawn independently: a cluster or, without clusters, an item.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats.data.ids import Ids
from fhat.stats.rounding import lead_over
from fhat.stats.types import Floats, Hashes, Ints

_PREVALENCES = 5
"""How many prevalences are tried in a range. Most metrics are worst at an end, but MCC and differences may
turn."""


def size_biased_mean(sizes: Floats | Ints) -> float:
    """Return Σm²/Σm: the size of the unit that a random item is in."""
    return float(sizes @ sizes / sizes.sum())


def large_size(sizes: Floats) -> float:
    """Return Σm³/Σm²: the mean size, with each unit counted by what it adds to a variance."""
    return float(sizes**2 @ sizes / (sizes @ sizes))


def relative_to_all(means: Sequence[float | None], sizes: Sequence[float]) -> Floats:
    """Return the mean weights of sets of these sizes, scaled so that all their items have a mean of 1.

    A set without weights counts as an average one, so that the others' unit makes no difference.
    """
    sent = np.array([mean or 0.0 for mean in means])
    if not sent.any() or lead_over(float(sent[sent > 0].min()), float(sent.max())) == 0:
        return np.ones(len(sent))
    relative = sent / sent.max()  # So that no sum overflows.
    return np.where(sent > 0, relative / np.average(relative, weights=(sent > 0) * sizes), 1)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Which rows belong together."""

    keys: Hashes
    """A well-mixed word for each cluster's name, in rising order."""
    codes: Ints
    """The position of each row's cluster in `keys`."""
    least_size: float = 1.0
    """The fewest items that a random item's cluster is taken to hold.

    The caller may expect larger clusters than these, and those of a slice may by chance all be small.
    """
    least_largest_size: float = 1.0
    """The fewest items that the largest cluster is taken to hold."""
    least_largest_weight: float = 1.0
    """The least that the heaviest cluster is taken to weigh, where there are weights."""
    as_spelt: Hashes | None = None
    """Where spellings of one name were merged, each row's own key. A plan's fingerprint rests on those."""

    @staticmethod
    def of(names: Ids) -> "Clusters":
        """Return the clusters of rows that have these names of clusters, one per row."""
        return Clusters(*np.unique(names.codes, return_inverse=True))

    @property
    def short_keys(self) -> Hashes:
        """The keys in 31 bits, which every language's integers hold. They still rise."""
        return self.keys >> np.uint64(33)

    def only(self, rows: Ints) -> "Clusters":
        """Return these rows' clusters. The codes stay, so that a cluster is the same unit in every slice."""
        as_spelt = None if self.as_spelt is None else self.as_spelt[rows]
        return replace(self, codes=self.codes[rows], as_spelt=as_spelt)


@dataclass(frozen=True, eq=False)
class Weights:
    """How much each row's items count, with a mean of 1 over the whole set."""

    each: Floats
    heaviest: float
    """The largest weight in the whole set, of which these rows may be a slice. Heavy items that are rare on
    one side of the threshold, or in one slice, may be missing there by chance: a bound that took them as
    absent missed 37% of the time."""

    def only(self, rows: Ints) -> "Weights":
        """Return the weights of these rows."""
        return Weights(self.each[rows], self.heaviest)


@dataclass(frozen=True)
class ByClass:
    """Positives and negatives were drawn apart, in numbers that say nothing of their shares."""

    prevalence: tuple[float, float] | None
    """The least and the most that the share of positives is in production. None if nobody has said."""
    weights: tuple[float, float] = (1.0, 1.0)
    """The weight of the heaviest negative, and that of a positive."""
    has_one_negative: bool = True
    """The negatives are one random sample, and not a mix of other classes."""
    is_whole: bool = True
    """False for a slice, in which the classes' numbers are left to chance."""

    @property
    def is_range(self) -> bool:
        """Whether more than one prevalence is possible."""
        return self.prevalence is not None and self.prevalence[0] < self.prevalence[1]

    @property
    def middle(self) -> float | None:
        """The prevalence that the weights give, and so that of the values."""
        return None if self.prevalence is None else sum(self.prevalence) / 2

    @property
    def tilts(self) -> Floats:
        """For each prevalence to try, the factors on the weights of the negatives and of the positives."""
        if not (self.prevalence and self.middle and self.is_range):
            return np.ones((1, 2))
        least, most = (math.log(share / (1 - share)) for share in self.prevalence)
        shares = 1 / (1 + np.exp(-np.linspace(least, most, _PREVALENCES)))
        return np.column_stack([(1 - shares) / (1 - self.middle), shares / self.middle])

    def of_slice(self) -> "ByClass":
        """Return the same draw, as it applies to a slice of the rows."""
        return replace(self, is_whole=False)
