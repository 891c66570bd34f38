"""A simple random sample, and a test that it is one."""

import numpy as np

from fhat.stats.counting import binomial_p_value
from fhat.stats.data.category import Category
from fhat.stats.data.constant import constant
from fhat.stats.data.ranks import band_of, just_above
from fhat.stats.designs.sample import Sample
from fhat.stats.planning.judge import LEVELS, level_edges, levels_of
from fhat.stats.types import Floats, Ints

_LABELS_PER_BAND = 20
"""From about this many labels per band, post-stratification is nearly as precise as proportional sampling
(Cochran, 1977, 5A.9)."""
_LABELS_PER_STRATUM = 10
"""The caller's strata likely matter more than score bands do, so they may be smaller."""
_BAND_GROWTH = 3
"""Errors thin out away from the decision, so bands may widen fast."""
_MOST_GROWTHS = 5
"""Further bands cost time, and gain next to nothing."""
_NOT_RANDOM = 1e-4
"""The level of the test. It is strict, since a false alarm costs the caller all the labels."""
_RANK_CUTS = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
"""The shares of rank at which the test cuts. They are closest at the ends, where people like to pick their
items."""


def one_stratum(category: Category) -> Sample:
    """Return the category's labels as a simple random sample of a single stratum."""
    stratum = constant(len(category.scores), 0, np.int64)
    return Sample(stratum=stratum, strata=("all",), labels=category.labels, by_score=True)


def post_stratified(category: Category) -> Sample:
    """Return the sample, cut afterwards into the caller's strata or into score bands.

    Only the number of labels decides the cuts, never their values.
    """
    fraction = category.weight(category.labels.index).sum() / category.items
    stratum, names = (_score_bands if category.strata is None else _ample_strata)(category, fraction)
    if category.judge is not None:
        stratum, names = _with_dissent(category, category.judge, fraction, stratum, names)
    return Sample(
        stratum=stratum,
        strata=names,
        labels=category.labels,
        draw="simple",
        chances=np.full(len(names), fraction),
        by_score=True,
    )


def _with_dissent(
    category: Category, judge: Floats, fraction: float, stratum: Ints, names: list[str]
) -> tuple[Ints, list[str]]:
    """Add a stratum on each side for each of the judge's levels that is ample there, but the commonest."""
    cell = LEVELS * category.flagged + levels_of(judge, level_edges(judge))
    sizes = category.tally(cell, 2 * LEVELS).reshape(2, LEVELS)
    is_apart = sizes * fraction >= _LABELS_PER_STRATUM
    is_apart[[0, 1], sizes.argmax(axis=1)] = False
    added = [f"{side} at level {level}" for side in ("unflagged", "flagged") for level in range(LEVELS)]
    return np.where(is_apart.ravel()[cell], len(names) + cell, stratum), [*names, *added]


def _ample_strata(category: Category, fraction: float) -> tuple[Ints, list[str]]:
    """Split each of the caller's strata by side. The parts that expect few labels form one last stratum."""
    assert category.strata is not None
    names = [f"{side} in {name}" for name in category.strata.names for side in ("unflagged", "flagged")]
    stratum = 2 * category.strata.codes + category.flagged
    ample = category.tally(stratum, len(names)) * fraction >= _LABELS_PER_STRATUM
    return np.where(ample[stratum], stratum, len(names)), [*names, "the rest"]


def _score_bands(category: Category, fraction: float) -> tuple[Ints, list[str]]:
    """Return each row's band of score, and the bands' names. They are narrowest at the decision."""
    first = _LABELS_PER_BAND / fraction
    low, high = (
        side.bands(max(first, side.size / _BAND_GROWTH**_MOST_GROWTHS), _BAND_GROWTH, from_top=not is_flagged)
        for is_flagged, side in enumerate(category.sides)
    )
    names = [f"band {band}" for band in range(len(low) + len(high) + 1)]
    if len(names) == 1:
        return constant(len(category.scores), 0, np.int64), names
    if category.decisions is None:
        return band_of(np.sort(np.concatenate([low, high])), category.scores), names
    return np.where(category.flagged, band_of(high, category.scores), band_of(low, category.scores)), names


def looks_random(category: Category, together: float = 1.0) -> bool:
    """Tell whether the labelled items' scores and slices are consistent with a simple random draw.

    The labels are counted in zones of rank: below each of several cuts, between neighbouring cuts, and among
    the flagged. They are also counted in each slice. Each count is held against the binomial, whose tails are
    wider than the hypergeometric's (Hoeffding, 1963), with Bonferroni's correction. Labels that were drawn
    `together`, so many at a time, count as one.
    """
    index, size = category.labels.index, category.items
    weights = category.weight(index)
    edges = category.ranked.at(np.floor(_RANK_CUTS * size))
    edges = np.sort(np.concatenate([edges, just_above(edges)]))
    labelled = np.bincount(edges.searchsorted(category.scores[index], "right"), weights, len(edges) + 1)
    below = np.array([category.ranked.histogram(edges), labelled]).cumsum(axis=1)[:, :-1]
    flagged = np.array([[category.sides[1].size], [weights @ category.flagged[index]]])
    zones, found = np.hstack([below, below[:, 2::2] - below[:, :-2:2], flagged])
    for column in category.slices.values():
        zones = np.append(zones, category.tally(column.codes, len(column.names)))
        found = np.append(found, np.bincount(column.codes[index], weights, len(column.names)))
    drawn = float(weights.sum())
    if drawn > size / 2:  # The binomial is too wide for a large share, so test the items left out.
        drawn, found = size - drawn, zones - found
    if together > 1 and drawn:
        units = max(np.rint(drawn / together), 1)
        drawn, found = units, np.rint(found * units / drawn)
    return not binomial_p_value(found, drawn, zones / size) < _NOT_RANDOM
