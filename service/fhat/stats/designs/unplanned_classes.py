"""The classes that only a plan's labels have brought to light, as the model never named them.

A label tells of every class, so another class's sample is one of theirs too.
"""

from collections.abc import Sequence
from dataclasses import replace

from fhat.stats.data.category import Category
from fhat.stats.planning.plan import Plan


def _drawn_as(category: Category, other: Category) -> Category:
    """Return the category with the columns by which the other's sample was drawn."""
    return replace(
        category,
        plan_scores=other.scores if other.plan_scores is None else other.plan_scores,
        plan_decisions=other.decisions if other.plan_decisions is None else other.plan_decisions,
    )


def without_unplanned(plan: Plan, classes: Sequence[Category]) -> tuple[Category, ...]:
    """Return the classes that the plan has or the model flags. A longer plan is for just those."""
    return tuple(own for own in classes if own.name in plan.by_name or own.flagged.any())


def with_lent_sample(plan: Plan, classes: Sequence[Category]) -> tuple[Plan, tuple[Category, ...]]:
    """Return the plan and the classes, of which the unplanned have the sample of the plan's first."""
    by_name = {own.name: own for own in classes}
    unplanned = sorted(by_name.keys() - {own.name for own in without_unplanned(plan, classes)})
    lent = plan.categories[0]
    # A baseline and a judge cut a plan by columns that each class has of its own.
    if not unplanned or lent.name not in by_name or lent.by_baseline or lent.judged_by:
        return plan, tuple(classes)
    by_name |= {name: _drawn_as(by_name[name], by_name[lent.name]) for name in unplanned}
    added = (replace(lent, name=name) for name in unplanned)
    return plan.with_categories([*plan.categories, *added]), tuple(by_name.values())
