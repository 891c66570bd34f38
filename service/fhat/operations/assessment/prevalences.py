"""How precision depends on the share of positives, for a set that was drawn by class."""

from dataclasses import dataclass, replace

import numpy as np

from fhat.operations.assessment.category import Assessment
from fhat.stats.designs.by_unit import ItemUnits, from_labels
from fhat.stats.designs.reweighted import by_class
from fhat.stats.designs.sample import Crosstab
from fhat.stats.estimators.finding import Finding, Interval
from fhat.stats.metrics.table import HEADLINE

_SHOWN = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5)
"""Round shares, from a rare class to a balanced set."""


@dataclass(frozen=True)
class AtPrevalence:
    """What precision would be, were that the share of positives."""

    prevalence: float
    precision: Interval


def by_prevalence(assessment: Assessment) -> tuple[AtPrevalence, ...]:
    """Return the precision at rising prevalences, which include the caller's own.

    There are none unless the negatives are one random sample.
    """
    category, sample, alpha = assessment.category, assessment.design.sample, assessment.alpha
    if not (category.by_class and category.by_class.has_one_negative and sample):
        return ()
    found = []
    for share in np.union1d(_SHOWN, category.by_class.prevalence or ()).tolist():
        there = by_class(category.unweighted, replace(category.by_class, prevalence=(share, share)), None)
        evidence = from_labels(ItemUnits(Crosstab(there, sample), future=True))
        finding = Finding("weighted", "labels", evidence, evidence.counts)
        found.append(AtPrevalence(share, finding.bounded(HEADLINE["precision"], alpha, alpha)))
    return tuple(found)
