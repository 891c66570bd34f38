"""Leaves out the items that have `ignore_label`.

They are first read as unlabelled, so that an error names an item by its place as sent. Then their rows are
taken out, unless they are part of a sample. There they stand for unlabelled items which cannot be told from
the others, so they stay as a third outcome.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fhat.stats.data.batch import Category
from fhat.stats.designs.random import looks_random
from fhat.stats.designs.weighted import fits_chances
from fhat.stats.types import Ints, Notice
from fhat.wire.answers import Vocabulary
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError
from fhat.wire.item_fields import Reference
from fhat.wire.kinds import SentLabels
from fhat.words import say


def ignored_rows(sent: SentLabels | None, vocabulary: Vocabulary) -> Ints:
    """Return the items that have `ignore_label`."""
    if sent is None or vocabulary.ignore_label is None:
        return np.empty(0, np.int64)
    return sent.rows(np.flatnonzero(vocabulary.ignored(sent.column)))


def _as_drawn(category: Category, marked: Ints) -> Category:
    """Return the category in which the marked rows are drawn items, with an outcome that adds to no count."""
    ignored = np.zeros(len(category.scores), np.bool_)
    ignored[marked] = True
    return replace(category.with_skips(ignored), ignored=ignored)


def _were_drawn(drawn: Category, rest: Category, request: BatchRequest) -> bool:
    """Tell whether the labellers found the ignored items in a sample, so that unlabelled ones are like them.

    The other case is padding, which is marked in every row that has it before any item is drawn. `drawn` is
    the category with the ignored items, and `rest` without.
    """
    if request.plan and (planned := request.plan.by_name.get(drawn.name)):
        if len(rest.scores) < sum(planned.sizes) < len(drawn.scores):
            raise InputError("/ignore_label", say("ignored_before_and_after"))
        return sum(planned.sizes) == len(drawn.scores)
    if rest.fully_labelled or not len(rest.labels):
        return False
    if request.sampling == "random":
        return looks_random(drawn, drawn.cluster_size) or not looks_random(rest, rest.cluster_size)
    if request.sampling == "weighted" and drawn.inclusion is not None:
        return bool(drawn.inclusion[drawn.labels.index].min() > 0) and fits_chances(drawn)
    return request.sampling == "stratified"


def without_marked(
    category: Category, holder: Any, request: BatchRequest, vocabulary: Vocabulary
) -> Category:
    """Return the category without the items that have `ignore_label`, unless they are part of its sample.

    `holder` has the labels that the category was read from: it is the request, or a part of it.
    """
    if request.ignore_label is None:
        return category
    label = request.ignore_label
    if category.reference:
        category = replace(
            category, reference=without_marked(category.reference, holder.reference, request, vocabulary)
        )
    if holder.labels is None:
        return category
    marked = ignored_rows(holder.labels, vocabulary)
    if not len(marked):
        notice = Notice.of("option_unused.ignore_label", label=label)
        return replace(category, notices=(*category.notices, notice))
    rows = np.delete(np.arange(len(category.scores)), marked)
    if not len(rows):
        raise InputError("/ignore_label", say("all_ignored", label=label))
    key, count = "items_ignored", category.weight(marked).sum()
    kept, drawn = category.keeping(rows), _as_drawn(category, marked)
    if not isinstance(holder, Reference) and _were_drawn(drawn, kept, request):
        kept, key = drawn, "items_ignored.sample"
    return replace(kept, notices=(*category.notices, Notice.of(key, label=label, count=count)))
