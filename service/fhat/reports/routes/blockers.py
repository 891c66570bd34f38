"""What holds a release up, and what would settle each category."""

from fhat.operations.gate.answer import CategoryVerdict, GateAnswer
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Table
from fhat.reports.words import counted

MOST_NAMED = 4
"""The most categories that a row names, so that it fits a terminal."""
_NEEDS = {
    "new_plan": "labels (number unknown)",
    "more_labels": "more labels (number unknown)",
    "more_items": "more scored items",
    "better_model": "a better model",
    "flagged_items": "a lower threshold",
    "missing_labels": "the missing labels",
    "options": "an option: see the warning",
    "sampling": "a declared sampling",
    "item_rows": "a row per item",
}


def _in_words(needs: str, labels: int | None, answer: GateAnswer) -> str:
    if labels:
        return counted(labels, "more label" if needs == "more_labels" else "label")
    is_test_set = all(
        category.labeled + category.skipped == category.items for category in answer.estimate.categories
    )
    if needs == "more_items" and is_test_set:
        return "more labelled items"
    return _NEEDS[needs]


def need_of(category: CategoryVerdict, answer: GateAnswer) -> Cell:
    """Return what a category needs that has not passed."""
    needs = "better_model" if category.verdict == "fail" else category.needs or "new_plan"
    labels = category.labels_needed
    words = _in_words(needs, labels, answer)
    if items := category.items_needed:
        return Cell(words, f"({items:,} in all)")
    is_unverified = category.labels_needed_basis in (None, "scores")
    between = category.labels_needed_range if is_unverified else None
    if not (detail := parts.forecast(labels, between).detail):
        return Cell(words)
    return Cell(words if labels else "labels", detail)


def table(answer: GateAnswer) -> Table:
    """Return a table with a row for each thing that is needed. It has none for a pass, or one category."""
    rows = []
    for blocker in answer.blockers:
        names = blocker.categories
        needs = _in_words(blocker.needs, blocker.labels_needed, answer)
        more = f"and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
        rows.append(
            {
                "Needs": Cell(f"up to {needs} each" if blocker.labels_needed and names[1:] else needs),
                "Verdict": Cell(blocker.verdict, kind="verdict"),
                "Categories": parts.count(len(names)),
                "Worst first": Cell(", ".join(names[:MOST_NAMED]), more, "names", names=names),
            }
        )
    return Table("What holds the release up", rows)
