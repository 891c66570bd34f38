"""Whether a model that failed would do at another threshold. It is a hint, and no verdict rests on it."""

from dataclasses import replace

from fhat.operations.gate.verdict import Judgement, Standing
from fhat.stats.choosing.grid import Grid, sureness
from fhat.stats.metrics.statistic import Statistic
from fhat.stats.requirement import Requirement


def _may_pass(standing: Standing) -> bool:
    """Tell whether only a threshold's own metrics failed, and the estimates meet all limits at some other.

    A goal that limits a gap gets no hint, since each slice is looked at by itself.
    """
    if standing.goal.gaps:
        return False
    failed = [asked for asked, judged in standing.outcome.judged.items() if judged.check.verdict == "fail"]
    if not all(isinstance(asked, Requirement) and isinstance(asked.statistic, Statistic) for asked in failed):
        return False
    whole = standing.subject.assessed.findings[standing.subject.name].assessment
    if whole.category.threshold is None or whole.batch.review or whole.category.lacks_prevalence:
        return False
    grid = Grid.of_thresholds(whole.category)
    is_met = grid.flagged > 0
    for slice in dict.fromkeys(asked.slice for asked in standing.goal.requirements):
        of_slice = whole.within(slice)
        if of_slice.chances is None:
            return False
        its_grid = replace(grid, category=of_slice.category)
        requirements = [asked for asked in standing.goal.requirements if asked.slice == slice]
        counts = its_grid.counts(of_slice.chances)
        is_met &= sureness(its_grid.unpaired(requirements, of_slice.chances), counts) > 0
    return bool(is_met.any()) and not any(asked.statistic.paired for asked in failed)


def may_another_pass(judgement: Judgement) -> bool:
    """Tell whether other thresholds look as if they would mend every category that failed."""
    failed = (standing for standing in judgement.categories if standing.outcome.verdict == "fail")
    return judgement.shared.outcome.verdict != "fail" and all(map(_may_pass, failed))
