"""What the labels say of a judge, what it would have claimed, and what it saved."""

from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.design import Design
from fhat.operations.assessment.ranking import ByScores
from fhat.stats.data.category import Category
from fhat.stats.estimators.finding import Estimate, Finding, Interval, Ranking, estimates_of
from fhat.stats.estimators.lewis import by_scores
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.planning import judge
from fhat.stats.planning.savings import labels_saved
from fhat.stats.types import Bools, Ints
from fhat.wire.outputs import as_margins

_NO_SAMPLE = Interval(None, None, None, "No randomly drawn label is on an item that the judge has seen.")


@dataclass(frozen=True)
class Judge:
    """On the items that the judge has seen."""

    items: int
    threshold: float
    """Its least grade that is taken as a yes."""
    precision: Interval
    """With the next two: its own, against the labels."""
    recall: Interval
    accuracy: Interval
    claims: Estimate | None
    """The model's metrics, if the judge were believed. They never decide a gate."""
    labels_saved: int | None
    """About how many more labels the same bound on F1 would have taken without it. Null where it had no say
    in how the labels were drawn or stratified."""


def _own_metrics(assessment: Assessment, judged: Category, rows: Ints, says_yes: Bools) -> list[Interval]:
    """Return the judge's own precision, recall and accuracy against the labels.

    The judge is taken as a model that gives only decisions, and the items that it saw as a slice.
    """
    table, design = assessment.sampled, assessment.design
    sample = table and (table.sample if len(rows) == len(table.cell) else table.sample.within(rows, table))
    if not (sample and len(sample.labels) and design.method):
        return [_NO_SAMPLE] * 3
    model = replace(judged, scores=as_margins(says_yes), scale="margin", decisions=says_yes, has_scores=False)
    as_model = Assessment(model, assessment.batch, Design(sample, design.method))
    found = as_model.findings[design.method]
    return [
        found.bounded(HEADLINE[name], as_model.alpha, as_model.alpha)
        for name in ("precision", "recall", "accuracy")
    ]


def _claims(assessment: Assessment, judged: Category, says_yes: Bools) -> Estimate:
    believed = says_yes.astype(np.float64)
    evidence = by_scores(judged, believed, assessment.future)
    ranking = Ranking(ByScores(judged, believed, assessment.future)) if judged.has_scores else None
    found = Finding("judge", "scores", evidence, evidence.counts, ranking=ranking, by_class=judged.by_class)
    return estimates_of([found], assessment.batch.metrics, assessment.alpha)[found]


def _saved(assessment: Assessment) -> int | None:
    category, plan, table = assessment.category, assessment.batch.plan, assessment.sampled
    is_planned = plan is not None and plan.by_name[category.name].judged_by is not None
    if table is None or assessment.chances is None or category.fully_labelled:
        return None
    if category.counts is not None or assessment.design.ignores_judge:
        return None
    if not (is_planned or assessment.design.is_simple):
        return None
    return labels_saved(table, assessment.prior, assessment.chances, assessment.future, is_planned)


def judge_of(assessment: Assessment) -> Judge | None:
    """Return what is known of the category's judge, or None without one."""
    category = assessment.category
    if (grades := category.judge) is None:
        return None
    threshold = judge.least_yes(grades, category.judge_threshold)
    rows = np.flatnonzero(~np.isnan(grades))
    if not len(rows):
        return Judge(0, threshold, _NO_SAMPLE, _NO_SAMPLE, _NO_SAMPLE, None, None)
    bare = replace(category, judge=None, reference=None, calibrator=None, training=None, slices={})
    judged = bare if len(rows) == len(grades) else bare.only(rows)
    says_yes = grades[rows] >= threshold
    precision, recall, accuracy = _own_metrics(assessment, judged, rows, says_yes)
    claims = _claims(assessment, judged, says_yes)
    items = int(judged.unweighted.items)
    return Judge(items, threshold, precision, recall, accuracy, claims, _saved(assessment))
