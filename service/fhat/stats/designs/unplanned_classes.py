"""The classes that only a plan's labels have brought to light, as the model never named them.

A label tells of every class, so another class's sample is one of theirs too.
"""

from collections.abc import Sequence
from dataclasses import replace

from fhat.stats.data.category import Category
from fhat.stats.designs.one_sample import copied_to, is_of_top_class
from fhat.stats.planning.plan import Plan


def covering(plan: Plan, classes: Sequence[Category]) -> Plan:
    """Return the plan, with the classes that only its labels have brought to light if it is one sample."""
    unnamed = [category for category in classes if category.name not in plan.by_name]
    if not (0 < len(unnamed) < len(classes) and is_of_top_class(plan)):
        return plan
    return plan.with_categories([*plan.categories, *(copied_to(own, plan.categories[0]) for own in unnamed)])


def _drawn_as(category: Category, other: Category) -> Category:
    """Return the category with the columns by which the other's sample was drawn."""
    return replace(
        category,
        plan_scores=other.scores if other.plan_scores is None else other.plan_scores,
        plan_decisions=other.decisions if other.plan_decisions is None else other.plan_decisions,
    )


def _is_unplanned(plan: Plan, category: Category) -> bool:
    return category.name not in plan.by_name and not category.flagged.any()


def without_unplanned(plan: Plan, classes: Sequence[Category]) -> tuple[Category, ...]:
    """Return the classes that the plan has or the model flags. A longer plan is for just those."""
    return tuple(own for own in classes if not _is_unplanned(plan, own))


def with_lent_sample(plan: Plan, classes: Sequence[Category]) -> tuple[Plan, tuple[Category, ...]]:
    """Return the plan and the classes, of which the unplanned have the sample of the first planned."""
    by_name = {own.name: own for own in classes}
    unplanned = sorted(own.name for own in classes if _is_unplanned(plan, own))
    lent = next((own for own in plan.categories if own.name in by_name), None)
    # A baseline and a judge cut a plan by columns that each class has of its own.
    if not unplanned or lent is None or lent.by_baseline or lent.judged_by:
        return plan, tuple(classes)
    by_name |= {name: _drawn_as(by_name[name], by_name[lent.name]) for name in unplanned}
    added = (replace(lent, name=name) for name in unplanned)
    return plan.with_categories([*plan.categories, *added]), tuple(by_name.values())
