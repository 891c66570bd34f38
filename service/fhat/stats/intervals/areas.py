"""Bounds on an area under a curve, such as ROC AUC or average precision, by `gaffke` on bands of score.

1. Items that no label speaks for get the labels that do most harm. For a given number of positives those are
   the lowest scores, or the highest, and many numbers are tried. The search for the bound starts there.
2. The unseen unit is mostly a positive below all the others, or a negative above them.
3. The items of a band count as tied. So the bands give only the distance to the bound, which is added to the
   area without those ties.
4. On few positives an area is biased, which widens the bound on that side.

Several categories may share their items, so in a micro average they are taken to err together.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fhat.stats.data.ranks import Ranked
from fhat.stats.data.roc import Roc, band_edges
from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.rank_units import RankUnits
from fhat.stats.intervals.search import allowing_for_curvature, bias, bounds_by_search
from fhat.stats.intervals.stacks import Stacks
from fhat.stats.intervals.units import Units, by_group, counts_in, gains_at, in_columns
from fhat.stats.metrics.ranking import Area
from fhat.stats.types import SIDES, SKIP, Floats, Ints, Side, opposite

_SPLITS = 129
"""The numbers of unknown positives that are tried: evenly spaced, and as many again towards each end."""
_MOST_BIASING = 32
"""The kinds of unit whose bias is allowed for. Where more than these matter, it is next to none."""
_BANDS_APART = 16
"""Areas are searched together if they have equally many bands, and with steps of this size many do."""
_MOST_READINGS = 128
"""The most readings in one search, so that its arrays stay near the processor's cache."""
_SIDES = np.array(SIDES)


def _split(unknown: Floats, tried: Floats, side: Side) -> Floats:
    """Return the unknown items by label for each number that is `tried`, shaped (label, band, try).

    So many from the top are positives for an upper bound, or else negatives.
    """
    before = np.cumsum(unknown) - unknown
    top = np.clip(tried - before[:, None], 0, unknown[:, None])
    return np.array([top, unknown[:, None] - top][::-side])


def _worst_labels(area: Area, masses: Floats, unknown: Floats, side: Side) -> Floats:
    """Return each band's `unknown` items by label, so as to move the area furthest towards `side`."""
    total = unknown.sum()
    if not total:
        return np.zeros_like(masses)
    few = np.minimum(np.geomspace(1, max(total, 1), _SPLITS // 2), total)
    tried = np.concatenate([np.linspace(0, total, _SPLITS), few, total - few])
    options = _split(unknown, tried, side)
    return np.asarray(options[:, :, (side * area.of(masses[:, :, None] + options)).argmax()])


def _settled_area(area: Area, roc: Roc, unknown: Ranked, side: Side) -> float:
    """Return the area with the `unknown` items labelled so as to move it furthest towards `side`.

    Bands find the worst number of positives, and the area is then taken without their ties.
    """
    if not unknown.size:
        return roc.value(area)
    edges = band_edges([*roc.classes(), unknown])
    by_label = _worst_labels(area, roc.banded(edges), unknown.histogram(edges)[::-1], side).sum(axis=1)
    masses = _split(unknown.masses[::-1], by_label[[int(side > 0)]], side)[:, :, 0]
    return Roc.pooled([roc, Roc.of_falling(unknown.values[::-1], masses)]).value(area)


def _settled_difference(area: Area, rocs: Sequence[Roc], unknown: Sequence[Ranked], side: Side) -> float:
    """Return the estimate after step 1, from each model's answered items and its `unknown` ones, if any."""
    by_model = zip(rocs, unknown or [Ranked.pooled([])] * len(rocs), (side, opposite(side)), strict=False)
    own, *baseline = (_settled_area(area, *model) for model in by_model)
    return own - sum(baseline)


def _starts(area: Area, parts: Sequence[Units], models: Sequence[slice]) -> Floats:
    """Return the summed estimate after step 1 for each side. A baseline's unknown items go the other way."""
    by_outcome = np.maximum(by_group(np.sum([units.estimate for units in parts], axis=0)).T, 0)

    def labelled(bands: slice, side: Side) -> Floats:
        masses = by_outcome[:SKIP, bands]
        unknown = by_outcome[SKIP, bands]
        return in_columns((masses + _worst_labels(area, masses, unknown, side)).T)

    return np.array([np.concatenate(list(map(labelled, models, (side, opposite(side))))) for side in SIDES])


def _tangent(area: Area, models: Sequence[slice], counts: Floats) -> tuple[Floats, Floats]:
    """Return the model's area less the baseline's, and its gradient, for counts along the last axis."""
    masses = counts.reshape(-1, counts.shape[-1] // 2, 2).T
    feasible = np.maximum(masses, 0)
    values = np.zeros(masses.shape[-1])
    gradients = np.empty(masses.shape)
    for bands, sign in zip(models, (1, -1), strict=False):
        values += sign * area.of(feasible[:, bands])
        gradients[:, bands] = sign * area.gradient(feasible[:, bands])
    values += (gradients * (masses - feasible)).sum(axis=(0, 1))
    return values.reshape(counts.shape[:-1]), gradients.T.reshape(counts.shape)


def _bias(area: Area, models: Sequence[slice], parts: Sequence[Units], start: Floats) -> float:
    """Return the area's bias. It shrinks faster than the noise, so only the weightiest kinds are tried."""

    def difference(counts: Floats) -> Floats:
        masses = np.maximum(counts.reshape(len(counts), -1, 2).T, 0)
        own, *baseline = (area.of(masses[:, bands]) for bands in models)
        return np.asarray(own - sum(baseline))

    gains = gains_at(start[None], _tangent(area, models, counts_in(start[None]))[1])
    found = 0.0
    for units in parts:
        kinds = np.argsort(-units.copies * units.values(gains)[0] ** 2)[:_MOST_BIASING]
        if len(kinds):
            found += float(units.copies[kinds] @ bias(difference, start, units.vectors[kinds].toarray()))
    return found


def _filled_up(edges: Floats) -> Floats:
    """Return the edges with empty bands on top, which bring the bands to a multiple of `_BANDS_APART`."""
    return np.append(edges, np.full(-(len(edges) + 1) % _BANDS_APART, np.inf))


def _models(ends: Sequence[int]) -> list[slice]:
    """Return each model's bands, given where they end."""
    return [slice(*pair) for pair in pairwise([0, *ends])]


class _Reading(NamedTuple):
    """An area at one prevalence."""

    parts: list[Units]
    """Each category's units, by bands."""
    starts: Floats
    shifts: Floats
    """What steps 3 and 4 add to each of the two bounds."""


class BandedArea:
    """The area of some categories' items together, with all that its bounds at any error rate need."""

    def __init__(self, area: Area, parts: Sequence[RankUnits], rocs: Sequence[Roc]) -> None:
        """Put the categories' units into common bands. `rocs` are each model's answered items."""
        with_unknown = [part.unknown_scores for part in parts if part.unknown_scores]
        unknown = [Ranked.pooled(scores) for scores in zip(*with_unknown, strict=True)]
        edges = [_filled_up(np.unique(scores[scores > -np.inf])) for scores in parts[0].scores]
        if len(parts) > 1:
            classes = [ranked for roc in rocs for ranked in roc.classes()]
            edges = [np.append(band_edges([*classes, *unknown]), np.inf)] * len(rocs)
        self.area = area
        self.ends = tuple(accumulate(len(model_edges) + 1 for model_edges in edges))
        banded = [part.in_bands(edges) for part in parts]
        starts = _starts(area, banded, _models(self.ends))
        untied = [_settled_difference(area, rocs, unknown, side) for side in SIDES]
        by_ties = untied - _tangent(area, _models(self.ends), counts_in(starts))[0]
        self.readings = [self._reading(_Reading(banded, starts, by_ties), odds) for odds in parts[0].odds]

    def _reading(self, plain: _Reading, odds: float) -> _Reading:
        """Return the reading at so many times the odds of a positive, with its bias allowed for."""
        (parts, starts, shifts), models = plain, _models(self.ends)
        if odds != 1:
            tilt = sparse.diags_array(np.tile([1, odds, 1, 1], self.ends[-1]), format="csr")
            parts = [units.mapped(tilt) for units in parts]
            starts = _starts(self.area, parts, models)
        biased = _bias(self.area, models, parts, starts.mean(axis=0))
        return _Reading(parts, starts, shifts + _SIDES * np.maximum(-_SIDES * biased, 0))


def _searched(area: Area, ends: Sequence[int], readings: Sequence[_Reading], alphas: Floats) -> Floats:
    """Return both bounds of readings with the same bands, at error rates shaped (reading, category, side)."""
    stacks = Stacks([units for reading in readings for units in reading.parts])
    categories = alphas.shape[1]
    alphas = allowing_for_curvature(alphas, area.curvature)

    def furthest(gains: Floats, samples: Ints) -> Point:
        parts = (categories * samples[:, None] + np.arange(categories)).ravel()
        point = stacks.furthest(gains.repeat(categories, axis=0), alphas[samples].reshape(-1, 2), parts)
        seen, mass, unseen = (field.reshape(len(samples), categories, *gains.shape[1:]) for field in point)
        return Point(seen.sum(axis=1), mass.mean(axis=1), (mass * unseen).sum(axis=1) / mass.mean(axis=1))

    tangent = partial(_tangent, area, _models(ends))
    starts = np.array([reading.starts for reading in readings])
    bounds = bounds_by_search(tangent, furthest, _SIDES, starts, np.zeros(1))
    return np.asarray(bounds + [reading.shifts for reading in readings])


def area_bounds(areas: Sequence[BandedArea], alphas: Floats) -> Floats:
    """Return the lower and the upper bound of each area, at error rates shaped (area, category, side).

    They must be of one metric. Asking for many at once is far quicker.
    """
    alike: dict[tuple[int, ...], list[tuple[int, _Reading]]] = defaultdict(list)
    for place, banded in enumerate(areas):
        alike[banded.ends] += [(place, reading) for reading in banded.readings]
    lower = np.full(len(areas), np.inf)
    upper = np.full(len(areas), -np.inf)
    for ends, pairs in alike.items():
        for first in range(0, len(pairs), _MOST_READINGS):
            places, readings = map(list, zip(*pairs[first : first + _MOST_READINGS], strict=True))
            bounds = _searched(areas[0].area, ends, readings, alphas[places])
            np.minimum.at(lower, places, bounds[:, 0])
            np.maximum.at(upper, places, bounds[:, 1])
    return np.column_stack([lower, upper])
