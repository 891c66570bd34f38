"""Fitting a calibrator to labels: isotonic, Platt, beta, or a spline where the scores need one."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.calibrator import Bands, Calibrator, FitMethod, features
from fhat.stats.calibration.observations import Observations
from fhat.stats.calibration.spline import fit_spline, least_probability
from fhat.stats.data.ranks import Ranked, just_above
from fhat.stats.designs.by_unit import labels_together, largest_weights
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import SKIP, TINY, Floats, Scale

Method: TypeAlias = FitMethod | Literal["auto"]

_FOLDS = 5
"""The usual number of folds: each fit sees nearly all the labels, at five times the cost."""
_FIRST_BAND = 5
"""The labels of the band at the decision. With fewer, bands would often be empty in the batch."""
_BAND_GROWTH = 1.3
"""The bands grow slowly, since the bounds take the scores within a band to mean the same."""
_MOST_WORTH = 1e15
"""The most labels that a band is worth. Very light positives could make it more than a calibrator may
store."""
_SLACK = 1e-6
"""Several times the relative rounding of float32."""


def standard(scale: Scale, scores: Floats, center: float) -> tuple[float, float]:
    """Return a centre and a spread that bring margins to the size of log odds."""
    if scale != "margin":
        return 0.0, 1.0
    low, high = float(scores.min()), float(scores.max())
    return min(max(center, low), high), max(high / 8 - low / 8, TINY) if high > low else 1.0


def smoothed(labels: Floats, weights: Floats) -> Floats:
    """Return platt's targets: as if each class had one more label of each kind."""
    positives = float(weights @ labels)
    negatives = float(weights.sum()) - positives
    return labels * ((positives + 1) / (positives + 2)) + (1 - labels) / (negatives + 2)


def is_separated(scores: Floats, labels: Floats) -> bool:
    """Tell whether there are both classes, and some threshold makes no error."""
    positives = scores[labels > 0]
    negatives = scores[labels < 1]
    return bool(len(positives) and len(negatives) and positives.min() > negatives.max())


def _isotonic(blank: Calibrator, seen: Observations) -> Calibrator:
    starts, levels = seen.isotonic(seen.evidence)
    ends = np.append(starts[1:], len(seen.scores)) - 1
    knots, first = np.unique(seen.scores[np.column_stack([starts, ends]).ravel()], return_index=True)
    steps = tuple(levels[first // 2].tolist())
    return replace(blank, method="isotonic", coefficients=(), knots=tuple(knots.tolist()), levels=steps)


def _logistic(blank: Calibrator, method: FitMethod, seen: Observations) -> Calibrator:
    """Fit Platt's (1999) or beta calibration, by maximum likelihood on the smoothed targets."""
    weights = seen.evidence
    slopes = features(method, blank.scale, seen.scores, blank.center, blank.spread)
    rows = np.vstack([np.ones(len(weights)), slopes])
    positives = weights * smoothed(seen.labels, weights)
    free = np.ones(len(rows), np.bool_)
    while True:
        start = np.zeros(free.sum())
        coefficients = np.zeros(len(rows))
        start[0] = logistic.logit(np.array(positives.sum() / weights.sum()))
        coefficients[free] = logistic.fit(rows[free], positives, weights, start, np.full(len(start), 1e-7))
        # Beta calibration (Kull et al., 2017) must rise, so a term that falls is dropped.
        if method != "beta" or coefficients[1:].min() >= 0:
            return replace(blank, method=method, coefficients=tuple(coefficients.tolist()))
        free[1 + coefficients[1:].argmin()] = False


def _log_likelihood(curve: Calibrator, seen: Observations) -> float:
    odds = logistic.logit(curve.apply(seen.scores), least_probability(seen))
    return float(seen.information @ (seen.labels * odds - logistic.softplus(odds)))


def _automatic(blank: Calibrator, seen: Observations) -> Calibrator:
    """Return the spline, unless the scores as they are do as well by Akaike's (1974) criterion."""
    seen = seen.coarse()
    spline = fit_spline(blank, seen)
    if blank.scale == "margin":
        return spline.curve
    identity = _curve(blank, "identity", seen)
    gain = _log_likelihood(spline.curve, seen) - _log_likelihood(identity, seen)
    return spline.curve if gain > spline.degrees_of_freedom else identity


def _curve(blank: Calibrator, method: Method, seen: Observations) -> Calibrator:
    if method == "auto":
        return _automatic(blank, seen)
    if method == "identity":
        return replace(blank, method=method, coefficients=())
    if method == "isotonic":
        return _isotonic(blank, seen)
    return _logistic(blank, method, seen)


def held_out(blank: Calibrator, method: Method, seen: Observations) -> Observations:
    """Return each label beside its probability from a curve fitted without it.

    Each class is dealt round the folds in order of score, so neither row order nor `counts` matters.
    """
    positives = np.cumsum(seen.counts * seen.labels)
    ends = np.where(seen.labels > 0, positives, positives[-1] + np.cumsum(seen.counts * (1 - seen.labels)))
    rows, counts, chances = [], [], []
    for fold in range(_FOLDS):
        held = (ends + fold) // _FOLDS - (ends - seen.counts + fold) // _FOLDS
        rest = replace(seen, counts=seen.counts - held).take(seen.counts > held)
        rows.append(np.flatnonzero(held))
        counts.append(held[rows[-1]])
        scores = seen.scores[rows[-1]]
        chances.append(
            _curve(blank, method, rest).apply(scores) if len(rest.scores) else np.full(len(scores), 0.5)
        )
    return replace(
        seen.take(np.concatenate(rows)), scores=np.concatenate(chances), counts=np.concatenate(counts)
    )


def _fences(drawn: Ranked, widest: float) -> Floats:
    """Return edges around all the labels, and around each tie that fills a band.

    They keep a label from speaking for far-off scores.
    """
    values = np.unique(drawn.values)
    tied = values[drawn.histogram(values)[1:] >= max(widest, _FIRST_BAND)]
    first = np.append(values[:1], tied)
    last = np.append(values[-1:], tied)
    with np.errstate(over="ignore"):  # The slack takes in the same score at another precision.
        fences = np.append(first - np.abs(first) * _SLACK, just_above(last + np.abs(last) * _SLACK))
    return fences[np.isfinite(fences)]


def _unit_weights(table: Crosstab, mass: Floats) -> Floats:
    """Return what one independent label weighs in each band, whose `mass` is by outcome.

    A cluster counts as one. With negatives of the weight h₀ and positives of h₁, a rate r has the variance of
    labels that all weigh r·h₀ + (1 − r)·h₁ (the delta method).
    """
    negative, positive = largest_weights(table.category)
    rates = mass[:, 1] / np.maximum(mass.sum(axis=1), TINY)
    return np.asarray(positive + rates * (negative - positive))


def _bands(table: Crosstab, flagged: bool) -> Bands:
    """Return one side's bands, narrowest at the decision, where the share of positives changes fastest."""
    category, labels = table.category, table.labels
    mine = category.flagged[labels.index] == flagged
    scores = category.scores[labels.index[mine]]
    count = table.label_count[mine]
    weight = table.label_weight[mine]
    drawn = Ranked(scores, count)
    widest = max(np.sqrt(drawn.size), drawn.size / 100)
    edges = drawn.bands(_FIRST_BAND, _BAND_GROWTH, from_top=not flagged, widest=widest)
    edges = np.union1d(edges, _fences(drawn, widest))
    band = edges.searchsorted(scores, "right")
    size = len(edges) + 1
    heaviest = np.ones(size)
    np.maximum.at(heaviest, band, weight)
    if not table.sample.by_score:  # A band's heaviest items may be just those that got no label.
        rows = np.flatnonzero(category.flagged == flagged)
        np.maximum.at(heaviest, edges.searchsorted(category.scores[rows], "right"), table.weights(rows))
    mass = (
        np.bincount(3 * band + labels.value[mine], count * weight, 3 * size).reshape(-1, 3).astype(np.float64)
    )
    unsampled = (table.summary.drawn == 0)[table.cell] & (category.flagged == flagged)
    rows = np.flatnonzero(unsampled)
    mass[:, SKIP] += np.bincount(
        edges.searchsorted(category.scores[rows], "right"), category.weight(rows), size
    )
    heaviest = (heaviest - 1) * labels_together(table) + _unit_weights(table, mass)
    heaviest = np.maximum(heaviest, mass.sum(axis=1) / _MOST_WORTH)
    items = category.sides[flagged].histogram(edges)
    worth = (mass / heaviest[:, None]).round(6)
    expected = worth.sum(axis=1) if table.sample.by_score else (items / heaviest).round(6)
    columns = (edges, items / category.unit_size, *worth.T, expected)
    return Bands(*(tuple(column.tolist()) for column in columns))


def fit_calibrator(table: Crosstab, method: Method, random: bool) -> Calibrator:
    """Fit a calibrator to a category's labels, of which at least one is answered.

    `random` says that they were drawn fairly.
    """
    category = table.category
    seen = Observations.of(table, category.scores)
    center, spread = standard(category.scale, seen.scores, category.cut)
    blank = Calibrator(
        version=1,
        method="platt",
        basis="scores",
        scale=category.scale,
        threshold=category.threshold,
        score_range=(float(seen.scores[0]), float(seen.scores[-1])),
        labeled=float(seen.counts.sum()) / seen.together,
        prevalence=0.0,
        center=center,
        spread=spread,
        coefficients=(0.0, 0.0),
        separated=is_separated(seen.scores, seen.labels),
    )
    curve = _curve(blank, method, seen)
    ranked = category.ranked
    curve = replace(curve, prevalence=min(ranked.total(curve.apply) / ranked.size, 1.0))
    return with_bands(curve, table) if random else curve


def with_bands(curve: Calibrator, table: Crosstab) -> Calibrator:
    """Return the calibrator with what these labels, which were drawn fairly, show in each band."""
    return replace(curve, basis="reference", unflagged=_bands(table, False), flagged=_bands(table, True))


def cross_validated(calibrator: Calibrator, method: Method, seen: Observations) -> Observations:
    """Return `held_out` for the `method` that `calibrator` was fitted with, in order of probability."""
    blank = replace(calibrator, method="platt", coefficients=(0.0, 0.0), knots=(), levels=())
    tried = held_out(blank, "identity" if calibrator.method == "identity" else method, seen)
    return tried.rescored(tried.scores)
