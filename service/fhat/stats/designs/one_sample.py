"""A plan that is one sample for all the classes of a multiclass model.

One label shows whether the top class is right, and tells of every class too. The sample is stored as each
class's own plan, with a threshold that cuts nothing, so it needs no format of its own.
"""

from dataclasses import replace

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.planned import score_fingerprint
from fhat.stats.planning.plan import CategoryPlan, Plan

_BELOW_ALL = float(np.finfo(np.float32).min)
"""A threshold that flags every item, as the question on the top class does."""


def copied_to(category: Category, planned: CategoryPlan) -> CategoryPlan:
    """Return the plan of one sample under the name and the scores of this category."""
    scores = category.scores if category.plan_scores is None else category.plan_scores
    return replace(
        planned, name=category.name, scores=score_fingerprint(category, scores), threshold=_BELOW_ALL
    )


def is_of_top_class(plan: Plan) -> bool:
    """Tell whether the plan is one sample for all the classes."""
    designs = {(planned.layout, planned.rates, planned.draws) for planned in plan.categories}
    cuts_nothing = all(planned.threshold == _BELOW_ALL and not planned.edges for planned in plan.categories)
    return len(designs) == 1 and cuts_nothing
