"""The draws behind one bound of an average, summed a category at a time."""

import numpy as np
from numpy.typing import NDArray

from fhat.stats.intervals.weighted_mean import WeightedMean
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.types import Floats, Side


class SummedDraws:
    """Of one statistic and side, for each kind of average."""

    def __init__(
        self, statistic: Statistic, side: Side, counts: Floats, weighted: float, size: int, together: bool
    ) -> None:
        """`counts` are the sum of all, and `weighted` is that average's value.

        If all may err `together`, each category's draws are sorted before they are added.
        """
        self.statistic, self.side, self._together = statistic, side, together
        self._slopes = statistic.slopes(counts)
        self._sums, self._values = np.zeros((len(self._slopes), size)), np.zeros(size)
        self._positions = np.arange(self._sums.size).reshape(self._sums.shape)
        self._weighted, self._categories = WeightedMean(weighted, side), 0

    def add_to_micro(self, sums: Floats) -> None:
        """Of `Draws.sums`, each draw adds the variant that goes furthest along the slopes at the estimate."""
        variants = self.statistic.extremes(sums).reshape(-1, *self._sums.shape)
        chosen = variants[0]
        if len(variants) > 1:
            furthest = _first_largest(self.side * self._slopes @ variants)
            chosen = variants.take(self._positions + furthest * np.intp(chosen.size))
        self._sums += chosen[:, np.argsort(self._slopes @ chosen)] if self._together else chosen

    def add_to_macro(self, values: Floats) -> None:
        """A category's own draws."""
        self._values += np.sort(values) if self._together else values
        self._categories += 1

    def add_to_weighted(self, values: Floats, least: Floats, most: Floats) -> None:
        """The same, with the draws behind the two bounds on its positives."""
        self._weighted.add(values, least, most, self._together)

    def averages(self, least: Floats, most: Floats) -> list[Floats]:
        """Micro, macro and weighted, given the sums of all the categories' `least` and `most`."""
        macro = self._values / max(self._categories, 1)
        return [self.statistic.of_sums(self._sums), macro, self._weighted.result(least, most)]


def _first_largest(values: Floats) -> NDArray[np.unsignedinteger]:
    """`argmax` along the first axis, which takes NumPy three times as long where that axis is short."""
    falling = np.arange(len(values), 0, -1, dtype=np.min_scalar_type(len(values)))[:, None]
    is_largest = (values == values.max(axis=0)).view(np.uint8)
    return np.asarray(falling[0] - (is_largest * falling).max(axis=0))
