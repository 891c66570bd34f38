"""Probabilities from a model's own training set: section 4.2 of Schütze, Velipasaoglu and Pedersen (2006).

An actively learned training set is biased, and so are these. Their basis is never better than `scores`.
"""

from dataclasses import replace

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.calibrator import Calibrator, TrainingMethod, features, vote_share
from fhat.stats.calibration.fitting import is_separated, smoothed
from fhat.stats.data.category import Category
from fhat.stats.data.columns import Training
from fhat.stats.estimators.lewis import as_sample
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.types import TINY, Floats

_UNCERTAIN = 0.25
"""The paper's d: the margin within which a pool item's class is in doubt."""
_LEAN = 1 / 6
"""The paper's ε: how far such an item's probability leans from one half."""
_COMMITTEE = 5
"""The paper's number of members."""
_NEAREST = 1000
"""The paper's number of items on which members are compared."""
_NEWTON_STEPS = 25
"""On separated labels Newton's method never converges, so this sets how steep the curve gets."""


def least_correlated(scores: Floats, members: Floats) -> tuple[int, ...]:
    """Return the columns of five members that are unlike each other, or all if there are no more.

    Start from the last member, and add the one least like any so far. Likeness is the correlation on the
    1,000 items nearest the boundary, half of them above it if there are.
    """
    if members.shape[1] <= _COMMITTEE:
        return tuple(range(members.shape[1]))
    order = np.argsort(np.abs(scores), kind="stable")
    above = order[scores[order] >= 0][: _NEAREST // 2]
    near = members[np.concatenate([above, order[scores[order] < 0][: _NEAREST - len(above)]])]
    near = near / max(float(np.abs(near).max()), TINY)
    near = near - near.mean(axis=0)
    near = near / np.maximum(np.linalg.norm(near, axis=0), TINY)
    chosen = [members.shape[1] - 1]
    likeness = np.full(members.shape[1], -np.inf)
    while len(chosen) < _COMMITTEE:
        likeness = np.maximum(likeness, near[:, chosen[-1]] @ near)
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return tuple(chosen)


def fit_on_training(pool: Category, method: TrainingMethod, smooth: bool) -> Calibrator:
    """Fit a calibrator to the training set by Simple, Simple-Mixed, Committee or Committee-Mixed.

    The mixed ones also learn from guesses at `pool`.
    """
    training = pool.training
    assert training is not None
    labels = training.labels.astype(np.float64)
    scores = training.scores
    voters = None
    chosen: tuple[int, ...] = ()
    pool_scores = pool.scores
    if method.startswith("committee"):
        assert pool.members is not None
        chosen = least_correlated(pool.scores, pool.members)
        voters = pool.members[:, chosen]
        pool_scores = (voters / len(chosen)).sum(axis=1)
        guesses = vote_share(voters)
        if method == "committee_mixed":
            assert training.members is not None
            scores = (training.members[:, chosen] / len(chosen)).sum(axis=1)
    else:
        leaning = np.where(pool.scores > 0, 0.5 + _LEAN, 0.5 - _LEAN)
        guesses = np.where(np.abs(pool.scores) > _UNCERTAIN, pool.scores > 0, leaning)

    coefficients: tuple[float, ...] = ()
    separated, known = False, pool.scores
    if method != "committee":
        assert scores is not None
        weights = np.ones(len(labels))
        known = pool.scores if method.endswith("mixed") else scores
        if method.endswith("mixed"):
            scores = np.concatenate([scores, pool_scores])
            labels = np.concatenate([labels, guesses])
            weights = np.concatenate([weights, pool.weight(np.arange(len(pool_scores)))])
        separated = is_separated(scores, labels)
        rows = np.vstack([np.ones(len(scores)), features(method, "margin", scores, 0.0, 1.0)])
        targets = smoothed(labels, weights) if smooth else labels
        fitted = logistic.fit(rows, weights * targets, weights, np.zeros(2), np.zeros(2), _NEWTON_STEPS)
        coefficients = tuple(fitted.tolist())
    calibrator = Calibrator(
        version=1,
        method=method,
        basis="scores",
        scale=pool.scale,
        threshold=pool.threshold,
        score_range=(float(known.min()), float(known.max())),
        labeled=len(training.labels),
        prevalence=0.0,
        coefficients=coefficients,
        members=chosen,
        separated=separated,
    )
    return replace(
        calibrator, prevalence=float(np.average(calibrator.apply(pool.scores, voters), weights=pool.counts))
    )


def leave_one_out(training: Training, cut: float) -> Evidence:
    """Return the evidence in the training items' held-out decisions (section 4.1), taken as a sample."""
    assert training.held_out is not None
    return as_sample(
        np.bincount(2 * (training.held_out >= cut) + training.labels, minlength=4).astype(np.float64)
    )
