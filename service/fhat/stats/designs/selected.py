"""Labels that speak for their own items alone: those that were picked at will, and those of a whole set."""

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.designs.random import one_stratum
from fhat.stats.designs.sample import Sample

UNLABELLED_AND_LABELLED = ("unlabelled", "labelled")


def selected(category: Category) -> Sample:
    """Return a sample of two strata: the unlabelled items, which are unknown, and the labelled ones."""
    if category.fully_labelled:
        return one_stratum(category)
    stratum = category.is_labelled.astype(np.int64)
    return Sample(stratum=stratum, strata=UNLABELLED_AND_LABELLED, labels=category.labels)
