"""What an estimate says of clusters, weights, a prevalence and a judge."""

from collections.abc import Sequence

from fhat.operations.assessment.judge import Judge
from fhat.operations.estimate import CategoryEstimate
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Row, Span, Table
from fhat.reports.words import counted, heading
from fhat.stats.estimators.finding import Interval, Metrics


def facts(categories: Sequence[CategoryEstimate]) -> list[str]:
    """Return a fact on the clusters and effective items of the category with the fewest effective items."""
    effective = [category for category in categories if category.effective_items is not None]
    if not effective:
        return []
    least = min(effective, key=lambda category: category.effective_items or 0)
    clusters = f"{counted(least.clusters, 'cluster')}, " if least.clusters else ""
    items = counted(round(least.effective_items or 0), "independent item")
    is_least = len(effective) > 1 or (least.clusters and least.cluster_correlation is None)
    return [f"{clusters}worth {'at least ' * bool(is_least)}{items}"]


def _interval(found: Interval) -> Cell:
    if found.value is None or found.low is None or found.high is None:
        return Cell("unknown")
    return parts.spanning(Span(found.value, found.low, found.high, "labels"))


def by_prevalence(category: CategoryEstimate) -> Table:
    rows = [
        {
            "Prevalence": parts.number(f"{100 * point.prevalence:.4g}%"),
            "Precision": _interval(point.precision),
        }
        for point in category.by_prevalence
    ]
    note = "The set was drawn by class. The rarer the positives are in production, the more flags are false."
    return Table("Precision by prevalence", rows, note)


def _own(name: Cell, judge: Judge) -> Row:
    saved = judge.labels_saved
    return {
        "Category": name,
        "Judged": parts.count(judge.items),
        "Precision": _interval(judge.precision),
        "Recall": _interval(judge.recall),
        "Accuracy": _interval(judge.accuracy),
        "Labels saved": parts.number("" if saved is None else f"about {saved:,}"),
    }


def _claimed(name: Cell, claims: Metrics | None) -> Row:
    return {
        "Category": name,
        **{heading(metric): parts.estimated(claims, metric, (0, 1)) for metric in parts.MAIN_METRICS},
        "Rests on": parts.basis_of(claims),
    }


def judge(categories: Sequence[CategoryEstimate]) -> list[Table]:
    """Return the tables of how good the judge is, and of what it would have claimed of the model."""
    judged = [
        (parts.category(category.name, categories), category.judge, category.labeled)
        for category in categories
        if category.judge
    ]
    return [
        Table(
            "The judge against the labels",
            [_own(name, judge) for name, judge, labeled in judged if labeled],
            "On the items that it judged.",
        ),
        Table(
            "The model, if the judge were believed",
            [_claimed(name, judge.claims) for name, judge, _ in judged],
            "On the items that it judged. No verdict rests on this.",
        ),
    ]
