"""A simple random sample of each of the caller's strata (Cochran, 1977, chapter 5)."""

from fhat.stats.data.category import Category
from fhat.stats.designs.sample import Sample


def stratified(category: Category) -> Sample:
    """Return the labels as a sample of the category's `strata`, which it must have."""
    assert category.strata is not None
    return Sample(stratum=category.strata.codes, strata=category.strata.names, labels=category.labels)
