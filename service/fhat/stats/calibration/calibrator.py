"""The calibrator that callers store: format version 1, and how it turns scores into probabilities."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from fhat.stats.logistic import expit, logit, softplus
from fhat.stats.types import LARGEST_WHOLE, Floats, Scale

FitMethod: TypeAlias = Literal["identity", "isotonic", "platt", "beta"]
TrainingMethod: TypeAlias = Literal["simple", "simple_mixed", "committee", "committee_mixed"]

_COEFFICIENTS = {"platt": 2, "beta": 3, "simple": 2, "simple_mixed": 2, "committee_mixed": 2}
"""The number of coefficients that each logistic method has."""
_MOST_BANDS = 1000
"""Several times what a fit makes, so this only bounds the work on an edited calibrator."""
_PIECE = 2**14
"""Long columns go in pieces, whose intermediate results stay in the processor's cache."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _rising(values: tuple[float, ...]) -> bool:
    array = np.array(values)
    return bool(np.isfinite(array).all() and (array[1:] >= array[:-1]).all())


@dataclass(frozen=True)
class Bands:
    """Narrow score bands on one side of the decision, and what the labels in each showed."""

    edges: tuple[float, ...]
    """Each band but the first starts at an edge."""
    items: tuple[float, ...]
    """The reference's items, labelled or not."""
    negatives: tuple[float, ...]
    """Labels. Under unequal weights, the number of equal ones that they are worth at least."""
    positives: tuple[float, ...]
    skipped: tuple[float, ...]
    expected: tuple[float, ...]
    """The sum of those three that the design would give on average.

    Where scores alone decided, their very sum.
    """

    def __post_init__(self) -> None:
        _require(len(self.edges) < _MOST_BANDS and _rising(self.edges), "the bands' edges must rise")
        columns = (self.items, self.negatives, self.positives, self.skipped, self.expected)
        _require(all(len(column) == len(self.edges) + 1 for column in columns), "each band needs its counts")
        _require(
            all(0 <= count <= LARGEST_WHOLE for column in columns for count in column),
            "a count is out of range",
        )

    @property
    def labels(self) -> Floats:
        """The labels, with a row per band and a column per outcome."""
        return np.array([self.negatives, self.positives, self.skipped]).T


@dataclass(frozen=True, kw_only=True)
class Calibrator:
    """Store it as it is, and send it as `calibrator` with later batches of the same model."""

    version: Literal[1]
    method: FitMethod | TrainingMethod
    basis: Literal["reference", "scores"]
    """`scores` if it learnt from selected labels or a training set."""
    scale: Scale
    threshold: float | None = None
    """Where the bands are cut. Null if they are cut by `decisions`."""
    score_range: tuple[float, float]
    """The lowest and highest score that it learnt from."""
    labeled: float
    prevalence: float
    """The mean probability that it gives the items it learnt from."""
    center: float = 0.0
    """Margins are taken less `center` and over `spread`."""
    spread: float = 1.0
    coefficients: tuple[float, ...] = ()
    """Of a logistic curve: the intercept, then the slopes."""
    knots: tuple[float, ...] = ()
    """Of an isotonic curve: the scores between which it is straight."""
    levels: tuple[float, ...] = ()
    """The probability at each knot."""
    members: tuple[int, ...] = ()
    """Of a committee: the chosen columns of `members`."""
    separated: bool = False
    """The scores separate the labels perfectly, so the labels cannot show how steep the curve is."""
    unflagged: Bands | None = None
    flagged: Bands | None = None

    def __post_init__(self) -> None:
        wanted = _COEFFICIENTS.get(self.method, 0)
        _require(len(self.coefficients) == wanted, f"method {self.method} has {wanted} coefficients")
        _require(
            all(abs(coefficient) < 1e100 for coefficient in self.coefficients),
            "a coefficient is out of range",
        )
        _require(bool(self.knots) == (self.method == "isotonic"), "method isotonic, and no other, has knots")
        _require(
            len(self.knots) == len(self.levels) and _rising(self.knots), "knots must rise, each with a level"
        )
        _require(
            all(0 <= chance <= 1 for chance in (*self.levels, self.prevalence)),
            "a probability is out of range",
        )
        _require(bool(self.members) == self.method.startswith("committee"), "only a committee has members")
        _require(len(self.members) <= 5 and min(self.members, default=0) >= 0, "a committee has five members")
        _require(0 < self.spread < np.inf and np.isfinite(self.center), "spread must be above 0")
        _require(self.method != "identity" or self.scale != "margin", "a margin is no probability")
        has_bands = self.unflagged is not None and self.flagged is not None
        _require(has_bands or self.basis == "scores", "basis reference needs the bands")
        _require(self.basis == "scores" or not self.members, "a committee has basis scores")

    def bands_at(self, threshold: float | None) -> tuple[Bands, Bands]:
        """Return the bands that speak for the unflagged items, and for the flagged.

        At another threshold than the calibrator's own, all bands serve both sides.
        """
        low, high = self.unflagged, self.flagged
        assert low is not None and high is not None
        return (low, high) if threshold == self.threshold else (self.all_bands(),) * 2

    def all_bands(self) -> Bands:
        """Return both sides' bands in a row. They must be cut by a threshold."""
        low, high = self.unflagged, self.flagged
        assert low is not None and high is not None and self.threshold is not None
        cut = min(max([self.threshold, *low.edges]), *high.edges, np.inf)
        return Bands(
            tuple(sorted((*low.edges, cut, *high.edges))),
            low.items + high.items,
            low.negatives + high.negatives,
            low.positives + high.positives,
            low.skipped + high.skipped,
            low.expected + high.expected,
        )

    def apply(self, scores: Floats, members: Floats | None = None) -> Floats:
        """Return each item's probability. A committee reads `members`, which holds just its own columns."""
        if self.method == "identity":
            return scores if self.scale == "probability" else expit(scores)
        if len(scores) > _PIECE and members is None:
            return np.concatenate(
                [self.apply(scores[at : at + _PIECE]) for at in range(0, len(scores), _PIECE)]
            )
        if self.method == "isotonic":
            return np.asarray(np.clip(np.interp(scores / 4, np.array(self.knots) / 4, self.levels), 0, 1))
        if self.members:
            assert members is not None
            if self.method == "committee":
                return vote_share(members)
            scores = (members / len(self.members)).sum(axis=1)
        rows = features(self.method, self.scale, scores, self.center, self.spread)
        return expit(self.coefficients[0] + np.array(self.coefficients[1:]) @ rows)


def vote_share(members: Floats) -> Floats:
    """Return the share of a committee's members whose margin says yes."""
    return np.asarray((members >= 0).mean(axis=1))


def features(method: str, scale: Scale, scores: Floats, center: float, spread: float) -> Floats:
    """Return what a logistic curve is linear in: the log odds, or for beta calibration ln p and −ln(1−p)."""
    if scale == "probability":
        odds = logit(scores)
    else:
        with np.errstate(over="ignore"):
            odds = np.clip((scores - center) / spread, -1e6, 1e6)
    if method != "beta":
        return odds[None]
    upper = softplus(odds)
    return np.array([odds - upper, upper])
