"""Bounds on an area under a curve, such as ROC AUC or average precision, by `gaffke` on bands of score.

1. Items that no label speaks for get the labels that do most harm. For a given number of positives those are
   the lowest scores, or the highest, and many numbers are tried. The search for the bound starts there.
2. The unseen unit is mostly a positive below all the others, or a negative above them.
3. The items of a band count as tied. So the bands give only the distance to the bound, which is added to the
   area without those ties.
4. On few positives an area is biased, which widens the bound on that side.

Several categories may share their items, so in a micro average they are taken to err together.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from scipy import sparse

from fhat.stats.data.ranks import Ranked
from fhat.stats.data.roc import Roc, band_edges
from fhat.stats.intervals import gaffke
from fhat.stats.intervals.gaffke import Point
from fhat.stats.intervals.rank_units import RankUnits
from fhat.stats.intervals.search import allowing_for_curvature, bias, bounds_by_search
from fhat.stats.intervals.units import Units, by_group, counts_in, gains_at, in_columns
from fhat.stats.metrics.ranking import Area
from fhat.stats.types import SIDES, SKIP, Floats, Side, opposite

_SPLITS = 129
"""The numbers of unknown positives that are tried: evenly spaced, and as many again towards each end."""
_MOST_BIASING = 32
"""The kinds of unit whose bias is allowed for. Where more than these matter, it is next to none."""
_SIDES = np.array(SIDES)


def _split(unknown: Floats, tried: Floats, side: Side) -> Floats:
    """Shaped (label, band, try). So many from the top are positives for an upper bound, or else negatives."""
    before = np.cumsum(unknown) - unknown
    top = np.clip(tried - before[:, None], 0, unknown[:, None])
    return np.array([top, unknown[:, None] - top][::-side])


def _worst_labels(area: Area, masses: Floats, unknown: Floats, side: Side) -> Floats:
    """Each band's `unknown` items by label, as they move the area of `masses` furthest towards `side`."""
    total = unknown.sum()
    if not total:
        return np.zeros_like(masses)
    few = np.minimum(np.geomspace(1, max(total, 1), _SPLITS // 2), total)
    tried = np.concatenate([np.linspace(0, total, _SPLITS), few, total - few])
    options = _split(unknown, tried, side)
    return np.asarray(options[:, :, (side * area.of(masses[:, :, None] + options)).argmax()])


def _settled_area(area: Area, roc: Roc, unknown: Ranked, side: Side) -> float:
    """Bands find the worst number of positives, and the area is then taken without their ties."""
    if not unknown.size:
        return roc.value(area)
    edges = band_edges([*roc.classes(), unknown])
    by_label = _worst_labels(area, roc.banded(edges), unknown.histogram(edges)[::-1], side).sum(axis=1)
    masses = _split(unknown.masses[::-1], by_label[[int(side > 0)]], side)[:, :, 0]
    return Roc.pooled([roc, Roc.of_falling(unknown.values[::-1], masses)]).value(area)


def _settled_difference(area: Area, rocs: Sequence[Roc], unknown: Sequence[Ranked], side: Side) -> float:
    """The estimate after step 1, from each model's answered items and its `unknown` ones, if any."""
    by_model = zip(rocs, unknown or [Ranked.pooled([])] * len(rocs), (side, opposite(side)), strict=False)
    own, *baseline = (_settled_area(area, *each) for each in by_model)
    return own - sum(baseline)


def _starts(area: Area, parts: Sequence[Units], models: Sequence[slice]) -> Floats:
    """Return the summed estimate after step 1 for each side. A baseline's unknown items go the other way."""
    by_outcome = np.maximum(by_group(np.sum([units.estimate for units in parts], axis=0)).T, 0)

    def labelled(bands: slice, side: Side) -> Floats:
        masses, unknown = by_outcome[:SKIP, bands], by_outcome[SKIP, bands]
        return in_columns((masses + _worst_labels(area, masses, unknown, side)).T)

    return np.array([np.concatenate(list(map(labelled, models, (side, opposite(side))))) for side in SIDES])


def _tangent(area: Area, models: Sequence[slice], counts: Floats) -> tuple[Floats, Floats]:
    """Return the model's area less the baseline's, and its gradient, for each row of counts."""
    masses = counts.reshape(len(counts), counts.shape[1] // 2, 2).T
    feasible = np.maximum(masses, 0)
    values, gradients = np.zeros(len(counts)), np.empty(masses.shape)
    for bands, sign in zip(models, (1, -1), strict=False):
        values += sign * area.of(feasible[:, bands])
        gradients[:, bands] = sign * area.gradient(feasible[:, bands])
    values += (gradients * (masses - feasible)).sum(axis=(0, 1))
    return values, gradients.T.reshape(counts.shape)


def _bias(area: Area, models: Sequence[slice], parts: Sequence[Units], start: Floats) -> float:
    """Return the area's bias. It shrinks faster than the noise, so only the weightiest kinds are tried."""

    def difference(counts: Floats) -> Floats:
        masses = np.maximum(counts.reshape(len(counts), -1, 2).T, 0)
        own, *baseline = (area.of(masses[:, bands]) for bands in models)
        return np.asarray(own - sum(baseline))

    gains, found = gains_at(start[None], _tangent(area, models, counts_in(start[None]))[1]), 0.0
    for units in parts:
        kinds = np.argsort(-units.copies * units.values(gains)[0] ** 2)[:_MOST_BIASING]
        if len(kinds):
            found += float(units.copies[kinds] @ bias(difference, start, units.vectors[kinds].toarray()))
    return found


def _banded_bounds(
    area: Area, parts: Sequence[Units], alphas: Floats, models: Sequence[slice], odds: float
) -> Floats:
    """Return both bounds with the bands' ties, at so many times the odds of a positive."""
    if odds != 1:
        tilt = sparse.diags_array(np.tile([1, odds, 1, 1], models[-1].stop), format="csr")
        parts = [units.mapped(tilt) for units in parts]
    tangent, starts = partial(_tangent, area, models), _starts(area, parts, models)

    def furthest(gains: Floats) -> Point:
        points = [gaffke.furthest(units, gains, alpha) for units, alpha in zip(parts, alphas, strict=True)]
        seen, mass, unseen = np.swapaxes(points, 0, 1)
        return Point(seen.sum(axis=0), mass.mean(axis=0), (mass * unseen).sum(axis=0) / mass.mean(axis=0))

    bounds = bounds_by_search(tangent, furthest, _SIDES, starts, np.zeros(1))
    biased = _bias(area, models, parts, starts.mean(axis=0))
    return np.asarray(bounds + _SIDES * np.maximum(-_SIDES * biased, 0))


def area_bounds(area: Area, parts: Sequence[RankUnits], rocs: Sequence[Roc], alphas: Floats) -> Floats:
    """Return the lower and the upper bound on the area of all these categories' items together.

    `rocs` are each model's answered items, and `alphas` has each category's error rates of the two bounds.
    """
    with_unknown = [part.unknown_scores for part in parts if part.unknown_scores]
    unknown = [Ranked.pooled(own) for own in zip(*with_unknown, strict=True)]
    edges = [np.unique(scores[scores > -np.inf]) for scores in parts[0].scores]
    if len(parts) > 1:
        classes = [ranked for roc in rocs for ranked in roc.classes()]
        edges = [np.append(band_edges([*classes, *unknown]), np.inf)] * len(rocs)
    models = [slice(*ends) for ends in pairwise(accumulate((len(own) + 1 for own in edges), initial=0))]
    banded, alphas = [part.in_bands(edges) for part in parts], allowing_for_curvature(alphas, area.curvature)
    by_odds = np.array([_banded_bounds(area, banded, alphas, models, odds) for odds in parts[0].odds])
    bounds = np.array([by_odds[:, 0].min(), by_odds[:, 1].max()])
    tied, _ = _tangent(area, models, counts_in(_starts(area, banded, models)))
    untied = [_settled_difference(area, rocs, unknown, side) for side in SIDES]
    return np.asarray(untied + (bounds - tied))
