"""The classes that only a plan's labels have brought to light, as the model never named them.

A label tells of every class, so another class's sample is one of theirs too.
"""

from collections.abc import Sequence
from dataclasses import replace

from fhat.stats.data.category import Category
from fhat.stats.designs.one_sample import copied_to, is_of_top_class
from fhat.stats.planning.plan import CategoryPlan, Plan


def _drawn_as(category: Category, other: Category) -> Category:
    """Return the category with the columns by which the other's sample was drawn."""
    return replace(
        category,
        plan_scores=other.scores if other.plan_scores is None else other.plan_scores,
        plan_decisions=other.decisions if other.plan_decisions is None else other.plan_decisions,
    )


def _is_copy(planned: CategoryPlan, lent: CategoryPlan) -> bool:
    """Tell whether a class's plan was lent to it, as it may have been before the plan was extended."""
    return (planned.scores, planned.layout) == (lent.scores, lent.layout)


def covering(plan: Plan, classes: Sequence[Category]) -> tuple[Plan, tuple[Category, ...]]:
    """Return the plan and the classes, of which those that it lacked have the sample of another."""
    lender = next((own for own in classes if own.name in plan.by_name and own.flagged.any()), None)
    if lender is None:
        return plan, tuple(classes)
    lent = plan.by_name[lender.name]
    if is_of_top_class(plan):
        added = [copied_to(own, lent) for own in classes if own.name not in plan.by_name]
    elif lent.by_baseline or lent.judged_by:  # Those are cut by columns that each class has of its own.
        added = []
    else:
        borrowers = [
            own.name
            for own in classes
            if _is_copy(plan.by_name.get(own.name, lent), lent) and not own.flagged.any()
        ]
        classes = [_drawn_as(own, lender) if own.name in borrowers else own for own in classes]
        added = [replace(lent, name=name) for name in borrowers if name not in plan.by_name]
    return plan.with_categories([*plan.categories, *added]) if added else plan, tuple(classes)
