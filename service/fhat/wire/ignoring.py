"""Leaves out the items that have `ignore_label`.

They are first read as unlabelled, so that an error names an item by its place as sent. Then their rows are
taken out, unless they are part of a sample. There they stand for unlabelled items which cannot be told from
the others, so they stay as a third outcome.
"""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fhat.stats.data.batch import Category
from fhat.stats.data.ids import name_text
from fhat.stats.designs.random import looks_random
from fhat.stats.designs.weighted import fits_chances
from fhat.stats.types import Ints, Notice
from fhat.wire.columns import LEFT_OUT, SentLabels
from fhat.wire.errors import InputError, shown
from fhat.wire.model import Model
from fhat.wire.requests import BatchRequest, Reference

Holder = TypeVar("Holder", bound=Model)


def _unlabelled(labels: SentLabels, ignored: str) -> SentLabels:
    values = labels.values.tolist() if isinstance(labels.values, np.ndarray) else labels.values
    marked = [
        at for at, each in enumerate(values) if each is not None and name_text(each) in (ignored, LEFT_OUT)
    ]
    kept = [None if each != each else each for each in values]
    for at in marked:
        kept[at] = None
    rows = np.array(marked, np.int64)
    return SentLabels(kept, labels.index, rows if labels.index is None else labels.index[rows])


def with_marks(holder: Holder, ignored: int | str) -> Holder:
    """A request or a part of one, in which each ignored label is null, and its row is marked."""
    changes: dict[str, Any] = {}
    if labels := getattr(holder, "labels", None):
        changes["labels"] = _unlabelled(labels, name_text(ignored))
    if reference := getattr(holder, "reference", None):
        changes["reference"] = with_marks(reference, ignored)
    if categories := getattr(holder, "categories", None):
        changes["categories"] = {name: with_marks(each, ignored) for name, each in categories.items()}
    return holder.model_copy(update=changes)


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
    if request.plan and (own := request.plan.by_name.get(drawn.name)):
        if len(rest.scores) < sum(own.sizes) < len(drawn.scores):
            detail = (
                "Some items had this label when the plan was drawn, and others got it later. Remove the rows "
                "of the former, or mark the latter as skipped."
            )
            raise InputError("/ignore_label", detail)
        return sum(own.sizes) == len(drawn.scores)
    if rest.fully_labelled or not len(rest.labels):
        return False
    if request.sampling == "random":
        return looks_random(drawn, drawn.cluster_size) or not looks_random(rest, rest.cluster_size)
    if request.sampling == "weighted" and drawn.inclusion is not None:
        return bool(drawn.inclusion[drawn.labels.index].min() > 0) and fits_chances(drawn)
    return request.sampling == "stratified"


def without_marked(category: Category, holder: Any, request: BatchRequest) -> Category:
    """`holder` has the labels that the category was read from: it is the request, or a part of it."""
    if request.ignore_label is None:
        return category
    label = shown(request.ignore_label)
    if category.reference:
        category = replace(category, reference=without_marked(category.reference, holder.reference, request))
    if holder.labels is None or (marked := holder.labels.ignored) is None:
        return category
    if not len(marked):
        notice = Notice("option_unused", f"No label is {label}, so `ignore_label` leaves out no item.")
        return replace(category, notices=(*category.notices, notice))
    rows = np.delete(np.arange(len(category.scores)), marked)
    if not len(rows):
        raise InputError("/ignore_label", f"Every item has the label {label}, so none is left.")
    message = f"Items with the label {label} are left out: {category.weight(marked).sum():,.0f}."
    kept, drawn = replace(category.only(rows), sent_rows=rows), _as_drawn(category, marked)
    if not isinstance(holder, Reference) and _were_drawn(drawn, kept, request):
        kept, message = drawn, f"{message} So are the unlabelled items like them, by their estimated share."
    return replace(kept, notices=(*category.notices, Notice("items_ignored", message)))
