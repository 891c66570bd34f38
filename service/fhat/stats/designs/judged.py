"""Whether a judge is independent of which items were labelled, as strata that are cut by it must be."""

import numpy as np

from fhat.stats.counting import binomial_p_value
from fhat.stats.designs.sample import Crosstab
from fhat.stats.planning.judge import LEVELS, level_edges, levels_of
from fhat.stats.types import Floats

_LEAKED = 0.01
"""The level of the test. It is loose, since a false alarm costs only what the judge would have saved."""


def looks_independent(table: Crosstab, judge: Floats) -> bool:
    """Tell whether each of the judge's levels has as many labels as its items' chances explain.

    That fails if only labelled items were judged, or if labels have overwritten the judge's answers. Each
    count is held against the binomial at the mean chance, whose tails are the wider (Hoeffding, 1956).
    """
    category = table.category
    cell = LEVELS * category.flagged + levels_of(judge, level_edges(judge))
    weights = table.chance_weights(np.arange(len(cell)))
    chances = np.divide(1, weights, np.zeros(len(cell)), where=weights > 0)
    sizes, expected = (category.tally(cell, 2 * LEVELS, per_row) for per_row in (None, chances))
    found = np.bincount(cell[table.labels.index], table.label_count, 2 * LEVELS)
    has_items = sizes > 0
    trials = sizes[has_items]
    return (
        not binomial_p_value(found[has_items], trials, np.minimum(expected[has_items] / trials, 1)) < _LEAKED
    )
