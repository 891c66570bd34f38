"""The forecast for limits on all the categories together: on an average, or on the model's top k."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fhat.operations.advice.drafts import Beliefs
from fhat.operations.advice.undefined import without_a_value
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.of_model import batch_for
from fhat.stats.designs.shared_items import are_matched
from fhat.stats.metrics.table import TOP_K, AnyMetric
from fhat.stats.planning.average_power import lengths_of_average, run_of_average
from fhat.stats.planning.power import Runs
from fhat.stats.planning.power_analysis import PowerAnalysis
from fhat.stats.requirement import Requirement
from fhat.stats.types import Bools, Ints, Pooling


def _under(flags: Bools, analysis: PowerAnalysis, assessment: Assessment) -> PowerAnalysis:
    """Return the analysis of the same sample of a category, with its strata cut by other decisions."""
    assert analysis.stratum is not None
    assert analysis.frame.guesses is not None
    used, cell, sizes = np.unique(2 * analysis.stratum + flags, return_inverse=True, return_counts=True)
    stratum, group = np.divmod(used, 2)
    guesses = analysis.frame.guesses[stratum]
    beliefs = Beliefs(assessment, cell, group, guesses, labelled=True)
    frame = replace(
        analysis.frame,
        sizes=sizes.astype(np.float64),
        group=group,
        chances=beliefs.whole.centre,
        guesses=guesses,
        ranks=beliefs.ranks,
    )
    rates = analysis.rates[stratum]
    return replace(
        analysis, frame=frame, belief=beliefs.whole, rates=rates, domains=beliefs.domains, stratum=cell
    )


def _of_top_k(
    metric: AnyMetric, analyses: Sequence[PowerAnalysis], assessments: Sequence[Assessment]
) -> list[PowerAnalysis]:
    """Return the classes' analyses as the gate reads them for the top k, where those are the flagged."""
    classes = batch_for(metric, assessments[0].batch).categories
    return list(map(_under, (category.flagged for category in classes), analyses, assessments))


def pooled_runs(
    analyses: Sequence[PowerAnalysis],
    assessments: Sequence[Assessment],
    requirements: Sequence[Requirement],
    over: Pooling,
    most: int,
    measured: Mapping[Requirement, float | None],
    apart: bool,
) -> tuple[list[Runs], Ints]:
    """Return each requirement's runs with up to `most` labels per category, and the lengths they are read at.

    `measured` has the values that labels have measured. With `apart`, each category errs on its own.
    """
    batch = assessments[0].batch
    lengths = lengths_of_average(analyses, most)
    metrics = {asked.statistic.metric for asked in requirements}
    of_top_k = {
        metric: _of_top_k(metric, analyses, assessments)
        for metric in metrics
        if metric.name.startswith(TOP_K)
    }
    runs = []
    for asked in requirements:
        metric = asked.statistic.metric
        statistic, pooling = batch.as_average(asked.statistic, "micro" if metric in of_top_k else over)
        parts, meant = of_top_k.get(metric, analyses), replace(asked, statistic=statistic)
        lacking = without_a_value(assessments, meant)
        runs.append(
            run_of_average(
                parts, meant, pooling, lengths, measured.get(asked), apart, are_matched(batch), lacking
            )
        )
    return runs, lengths
