"""Are the probabilities calibrated? Every figure from labels is weighted by the sampling design.

The Brier score's parts are those of Dimitriadis, Gneiting and Jordan (2021).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fhat.stats import logistic
from fhat.stats.calibration.cox import intercepts_and_slopes
from fhat.stats.calibration.observations import Observations
from fhat.stats.calibration.reliability import LOW, Bin, Reliability, bin_edges, heaviest_by_band
from fhat.stats.data.category import Category
from fhat.stats.data.ranks import Ranked
from fhat.stats.designs.sample import Crosstab
from fhat.stats.types import SKIP, Floats, MetricName

_EXTREME = np.array([np.nextafter(LOW, 1), 0.9])
"""The edges of `extreme_share`, which includes both 0.1 and 0.9."""


@dataclass(frozen=True)
class BrierParts:
    """brier = miscalibration − discrimination + uncertainty, by isotonic regression (CORP)."""

    miscalibration: float
    discrimination: float
    uncertainty: float


@dataclass(frozen=True)
class Calibration:
    """Diagnostics of the probabilities. All but the first two need labels."""

    histogram: tuple[float, ...]
    """The items in each of `bins` equal-width bins."""
    extreme_share: float
    """The share of probabilities within 0.1 of 0 or 1."""
    ece: float | None = None
    """The mean gap between probability and share of positives, over `bins` equal-width bins."""
    brier: float | None = None
    brier_parts: BrierParts | None = None
    log_loss: float | None = None
    """With probabilities kept 1e-15 from 0 and 1."""
    slope: float | None = None
    """Of the logistic regression of label on log odds: 1 if calibrated, less if over-confident."""
    intercept: float | None = None
    p_value: float | None = None
    """Of the test that the probabilities are calibrated."""
    hidden_share: float | None = None
    """The share of positives whose probability is under 0.1."""
    hidden_p_value: float | None = None
    """Of the test that no more positives lie there than the probabilities say."""
    lewis_error: dict[MetricName, float | None] | None = None
    """Lewis's estimate less the labels', in points (hundredths)."""
    biased: bool = False
    """The labels were selected, so these figures describe just them."""
    reliability: tuple[Bin, ...] = ()
    """The equal-width bins that have labels."""
    reliability_near_zero: tuple[Bin, ...] = ()
    """The probabilities under 0.1, by powers of ten."""


@dataclass(frozen=True)
class Probabilities:
    """A probability for each row of a category, and the labels to hold them against."""

    ranked: Ranked
    seen: Observations | None
    """The answered labels beside their probabilities, or None where no label is an answer."""
    heaviest: Floats | None
    """The largest weight in each band, as `heaviest_by_band` gives it."""

    @staticmethod
    def of(category: Category, chances: Floats, table: Crosstab | None) -> "Probabilities":
        """Return a category's probabilities, `chances`, together with the labels of `table`."""
        ranked = category.ranked if chances is category.scores else Ranked(chances, category.counts)
        if table is None or not table.seen[:, :SKIP].any():
            return Probabilities(ranked, None, None)
        return Probabilities(ranked, Observations.of(table, chances), heaviest_by_band(table, chances))


def _describe(chances: Ranked, bins: int) -> Calibration:
    """Return what the probabilities show by themselves."""
    low, high = chances.below(_EXTREME).tolist()
    histogram = chances.histogram(bin_edges(bins)[1])
    return Calibration(tuple(histogram.tolist()), 1 - (high - low) / chances.size)


def _losses(seen: Observations) -> tuple[float, BrierParts, float]:
    """Return the Brier score, its parts, and the log loss."""
    errors = seen.scores - seen.labels
    prevalence = min(seen.positives / seen.total, 1.0)
    brier = min(float(seen.weighted(errors) @ errors) / seen.total, 1.0)
    starts, levels = seen.isotonic(seen.mass)
    refined = float(np.add.reduceat(seen.mass, starts) @ (levels * (1 - levels))) / seen.total
    uncertainty = prevalence * (1 - prevalence)
    parts = BrierParts(max(brier - refined, 0.0), max(uncertainty - refined, 0.0), uncertainty)
    of_label = np.where(seen.labels > 0, seen.scores, 1 - seen.scores)
    logs = np.log(np.maximum(of_label, logistic.CLIP, out=of_label), out=of_label)
    return brier, parts, 0.0 - float(seen.mass @ logs) / seen.total


def diagnose(sets: Sequence[Probabilities], bins: int, alpha: float) -> list[Calibration]:
    """Return the diagnostics of each set. Many at a time cost far less than one after another."""
    found = [_describe(chances.ranked, bins) for chances in sets]
    labelled = {at: chances.seen for at, chances in enumerate(sets) if chances.seen}
    if not labelled:
        return found
    seen = list(labelled.values())
    bands = Reliability(seen, bins)
    fits = intercepts_and_slopes(seen)
    p_values, hidden_p_values = bands.p_values(np.array([sets[at].heaviest for at in labelled]))
    eces, hidden_shares = bands.ece(), bands.hidden_shares()
    tables = bands.tables(alpha)
    tables_near_zero = bands.tables_near_zero(alpha)
    for row, at in enumerate(labelled):
        brier, parts, log_loss = _losses(seen[row])
        found[at] = replace(
            found[at],
            ece=eces[row],
            brier=brier,
            brier_parts=parts,
            log_loss=log_loss,
            intercept=fits[row][0],
            slope=fits[row][1],
            p_value=p_values[row],
            hidden_share=hidden_shares[row],
            hidden_p_value=hidden_p_values[row],
            reliability=tables[row],
            reliability_near_zero=tables_near_zero[row],
        )
    return found
