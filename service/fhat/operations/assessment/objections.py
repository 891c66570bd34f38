"""Where the data contradict an estimate. It is then still shown, but decides no gate, whatever is trusted."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import gammainc

from fhat.operations.assessment.calibrated import Calibrated
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.ranking import cut_at
from fhat.stats.calibration.diagnostics import Calibration
from fhat.stats.calibration.reliability import LOW
from fhat.stats.curves import threshold_grid
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.finding import Estimate, Method, Objection, disagree
from fhat.stats.estimators.lewis import by_scores
from fhat.stats.intervals.evidence import Evidence
from fhat.stats.metrics.table import HEADLINE, RATES_OF_POSITIVES
from fhat.stats.types import Floats, Notice
from fhat.wire.digits import Digits

_MISCALIBRATED = 0.05
"""The usual level, for the test of calibration. A false alarm costs little, since random labels decide."""
_SURPLUS = 0.005
"""The error rate of the test for a surplus in each of four counts, so 2% in all."""
_HIDDEN = 0.01
"""The level for hidden positives. It is stricter, since this tail is also part of the test of calibration."""
_WORTH_SAYING = 0.01
"""Many labels reject any scores. An error under a point changes no decision."""
_HIDDEN_SHARE = 0.05
"""Hidden positives that are a smaller share of all the positives are strays, and no cluster."""
_MOST_PLACES = 3
"""The strata that a message names."""


def _objection(against: Method, notice: Notice) -> Objection:
    reason = f"The data contradict this estimate: see the notice `{notice.code}`."
    return Objection(against, reason, notice)


def _p_value(p: float) -> str:
    return f"= {p:.2g}" if p else "near 0"


def against_scores(assessment: Assessment, chances: Floats, found: Calibration) -> Iterator[Objection]:
    """Yield what the labels, and the diagnostics `found` from them, hold against the scores' `chances`."""
    if assessment.design.is_selected:
        if surplus := _surplus(assessment.table(), by_scores(assessment.category, chances, False)):
            yield _objection("lewis", Notice.of("scores_miscalibrated.selected", surplus=surplus))
        return
    assert found.p_value is not None and found.ece is not None and found.hidden_p_value is not None
    errors = {metric: error or 0.0 for metric, error in (found.lewis_error or {}).items()}
    worst = max(errors, key=lambda metric: abs(errors[metric]))
    points = errors[worst]
    if found.p_value < _MISCALIBRATED and max(abs(points) / 100, found.ece) >= _WORTH_SAYING:
        yield _objection(
            "lewis",
            Notice.of(
                "scores_miscalibrated",
                p=_p_value(found.p_value),
                title=HEADLINE[worst].title,
                points=abs(points),
                direction="high" if points > 0 else "low",
            ),
        )
    if found.hidden_p_value < _HIDDEN and (found.hidden_share or 0) >= _HIDDEN_SHARE:
        where = _hiding_places(assessment, chances)
        yield _objection(
            "lewis", Notice.of("missed_positives", hidden_share=found.hidden_share, low=LOW, where=where)
        )


def against_calibrator_by_sample(estimates: Mapping[Method, Estimate]) -> Iterator[Objection]:
    """Yield an objection if the calibrator and random labels differ by more than both intervals allow."""
    for metric in ("f1", "recall", "precision"):  # The first that disagrees is named.
        claim, found = (getattr(estimates[method], metric) for method in ("calibrated", "assisted"))
        if disagree(claim, found):
            assert found.value is not None and found.low is not None and found.high is not None
            yield _objection(
                "calibrated",
                Notice.of(
                    "reference_contradicted",
                    title=HEADLINE[metric].title,
                    value=claim.value,
                    found=Digits().interval(found.value, found.low, found.high),
                ),
            )
            return


def against_calibrator_by_selected(assessment: Assessment, calibrated: Calibrated) -> Iterator[Objection]:
    """Yield an objection if selected labels found more of an outcome than the calibrator allows."""
    evidence = assessment.findings["calibrated"].evidence
    if calibrated.basis == "scores":
        evidence = by_scores(assessment.category, calibrated.chances, False)
    if surplus := _surplus(assessment.table(), evidence):
        yield _objection("calibrated", Notice.of("reference_contradicted.selected", surplus=surplus))


def against_shift(calibrated: Calibrated) -> Iterator[Objection]:
    """Yield an objection to each change since the reference that neither reading of a drift allows for."""
    if calibrated.basis == "reference" and calibrated.category.name in calibrated.batch.under_another_mix:
        yield _objection("calibrated", Notice.of("class_mix_changed"))
    if calibrated.is_adjusted and not calibrated.explains_scores(calibrated.shift.tilt):
        yield _objection("calibrated", Notice.of("prevalence_unexplained"))


def at_other_thresholds(assessment: Assessment) -> Iterator[Objection]:
    """Yield an objection if selected labels contradict the estimate at any threshold.

    A gate holds them against its own threshold alone. Whatever tries others must heed this too.
    """
    table, best = assessment.table(), assessment.best
    if not (table and best and best.ranking and best.basis != "labels"):
        return
    for threshold in threshold_grid(table.category).tolist():
        category = cut_at(table.category, table.category.scores, threshold)
        if best.basis == "scores" and assessment.prior is not None:  # Its finding has the labels in it.
            evidence: Evidence | None = by_scores(category, assessment.prior, False)
        else:
            evidence = assessment.at_any_threshold.at_threshold(0, threshold)
        if evidence and (surplus := _surplus(Crosstab(category, table.sample), evidence, _SURPLUS)):
            key = "reference_contradicted" if best.method == "calibrated" else "scores_miscalibrated"
            notice = Notice.of(f"{key}.selected", surplus=f"{surplus} at the threshold {threshold:.3g}")
            yield Objection(best.method, notice.message, notice)
            return


def _surplus(table: Crosstab | None, evidence: Evidence, by_chance: float = 1) -> str | None:
    """Return a clause on an outcome of which the labels found more than `evidence` allows in all items.

    It counts only if Poisson's tail beyond that limit is under `by_chance`. Among many thresholds, some flag
    so few items that chance alone takes them past it.
    """
    assert table is not None
    summary = table.summary
    rates = evidence.bounds(RATES_OF_POSITIVES, _SURPLUS, _SURPLUS)
    for group, name in enumerate(("unflagged", "flagged")):
        size = summary.by_group(summary.size)[group]
        low, high = rates[group]
        most_positives, most_negatives = (np.floor(round(size * rate, 6)) for rate in (high, 1 - low))
        for outcome, most, kind in ((1, most_positives, "positives"), (0, most_negatives, "negatives")):
            found = summary.by_group(summary.seen[:, outcome])[group]
            if found > most and gammainc(found, most + 1) <= by_chance:
                where = f"among the {name} items, where at most {most:,.0f} should be"
                return f"they found {found:,.0f} {kind} {where}"
    return None


def _hiding_places(assessment: Assessment, chances: Floats) -> str:
    category, table = assessment.category, assessment.table()
    if category.strata is None or table is None:
        return ""
    index = table.labels.index
    hidden = table.label_count * table.label_weight * (table.labels.value == 1) * (chances[index] < LOW)
    shares = np.bincount(category.strata.codes[index], hidden) / hidden.sum()
    worst = [at for at in np.argsort(-shares, kind="stable")[:_MOST_PLACES].tolist() if shares[at] > 0]
    return ", mostly in " + ", ".join(
        f"stratum {category.strata.names[at]!r} ({shares[at]:.0%})" for at in worst
    )
