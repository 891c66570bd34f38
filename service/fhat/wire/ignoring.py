"""Leaves out the items that have `ignore_label`.

They are first read as unlabelled, so that an error names an item by its place as sent. Then their rows are
taken out, unless they are part of a sample. There they stand for unlabelled items which cannot be told from
the others, so they stay as a third outcome.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhat.stats.data.batch import TOP_CLASS
from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.tally import combined
from fhat.stats.designs.random import looks_random
from fhat.stats.designs.weighted import fits_chances
from fhat.stats.types import Ints, Notice
from fhat.wire.batch_fields import BatchRequest, IgnoredItems
from fhat.wire.errors import InputError
from fhat.wire.item_fields import CategoryFields
from fhat.wire.outputs import ignored_rows
from fhat.wire.requests import CalibrateRequest, PlanRequest
from fhat.wire.review import decided_rows
from fhat.wire.vocabulary import Vocabulary
from fhat.words import say

_IMMATERIAL = 0.1
"""A bias of so many standard errors takes an error rate of 5% to 6.1%. The unseen unit allows for more."""


def _as_drawn(category: Category, marked: Ints) -> Category:
    """Return the category in which the marked rows are drawn items, with an outcome that adds to no count."""
    ignored = np.zeros(len(category.scores), np.bool_)
    ignored[marked] = True
    return replace(category.with_skips(ignored), ignored=ignored)


def _is_sample(category: Category, request: BatchRequest) -> bool:
    """Tell whether the category's labels look like the sample that the request declares."""
    if request.sampling == "random":
        return looks_random(category, category.cluster_size)
    if request.sampling == "weighted" and category.inclusion is not None:
        return bool(category.inclusion[category.labels.index].min() > 0) and fits_chances(category)
    return request.sampling == "stratified"


def _origins(drawn: Category, rest: Category, request: BatchRequest, ranking: Category) -> set[IgnoredItems]:
    """Return the ways in which the ignored items may have come about.

    Labellers may have found them in a sample, so that unlabelled ones are like them. Or they are padding,
    which is marked in every row that has it before any item is drawn. `drawn` is the category with the
    ignored items, and `rest` without. A review band goes by the scores of `ranking`.
    """
    if request.plan and (planned := request.plan.by_name.get(drawn.name)):
        size = sum(planned.sizes)
        decided = decided_rows(request, ranking)
        if decided is not None and size == len(decided):
            return {"drawn"}
        if len(rest.scores) < size < len(drawn.scores) and decided is None:
            raise InputError("/ignore_label", say("ignored_before_and_after"))
        return {"drawn" if size == len(drawn.scores) else "padding"}
    if rest.fully_labelled or not len(rest.labels):
        return {"padding"}
    if isinstance(request, PlanRequest):  # A plan on all the items holds either way, and takes more of them.
        return {request.ignored_items or "drawn"}
    if request.sampling in (None, "selected", "by_class"):
        return {"padding"}
    if request.ignored_items:
        return {request.ignored_items}
    readings: dict[IgnoredItems, Category] = {"drawn": drawn, "padding": rest}
    found = {way for way, category in readings.items() if _is_sample(category, request)}
    decided = decided_rows(request, ranking)
    index = drawn.labels.index
    if decided is None or not np.isin(index[drawn.is_kept(index)], decided).all():
        return found
    # The band has no other labels, so the sample may have been drawn outside it.
    readings = {"drawn": drawn.only(decided), "padding": drawn.only(decided[drawn.is_kept(decided)])}
    return found | {way for way, part in readings.items() if len(part.labels) and _is_sample(part, request)}


def _is_material(drawn: Category, request: BatchRequest, decided: Ints | None) -> bool:
    """Tell whether taking padding for drawn items could move a count by much of its standard error.

    Among items that the model treats alike, the other labels' weights would shrink by the marked ones'
    share, and n labels err by at least 1/√n. `decided` are the rows outside any review band.
    """
    if request.sampling == "stratified":  # One stratum may have few labels.
        return True
    index = drawn.labels.index
    treatments: list[NDArray[Any]] = [drawn.groups(paired=True)[index]]
    if drawn.invalid is not None:
        treatments.append(drawn.invalid[index])
    if decided is not None:
        treatments.append(np.isin(index, decided))
    group = combined(treatments)
    weights = drawn.weight(index) / (1 if drawn.inclusion is None else drawn.inclusion[index])
    marked_share = np.bincount(group, weights * ~drawn.is_kept(index)) / np.bincount(group, weights)
    return bool((marked_share > _IMMATERIAL / np.sqrt(np.bincount(group))).any())


def _is_fitting(request: BatchRequest) -> bool:
    """Tell whether the request is for a new calibrator, whose labels are the reference of later batches."""
    return isinstance(request, CalibrateRequest) and request.calibrator is None


def _doubted(categories: Sequence[Category], doubt: Doubt) -> list[Category]:
    return [replace(category, doubts=(*category.doubts, doubt)) for category in categories]


def _noted(categories: Sequence[Category], notice: Notice) -> list[Category]:
    return [replace(category, notices=(*category.notices, notice)) for category in categories]


def _of_own_labels(categories: Sequence[Category], marked: Ints, request: BatchRequest) -> list[Category]:
    """Return the categories without the marked items, unless those are part of the sample."""
    label = request.ignore_label
    if not len(marked):
        if request.plan and request.plan.stopping == "anytime" and request.scope == "batch":
            # A later label may be one, and a queue must keep to one method from its first look to its last.
            categories = [own if own.fully_labelled else _as_drawn(own, marked) for own in categories]
        return _noted(categories, Notice.of("option_unused.ignore_label", label=label))
    count = categories[0].weight(marked).sum()
    kept = _without(categories, marked, label)
    top = categories[-1] if categories[-1].name == TOP_CLASS else None
    drawn = [_as_drawn(category, marked) for category in categories]
    of_classes = [(whole, rest) for whole, rest in zip(drawn, kept, strict=True) if whole.name != TOP_CLASS]
    # A class that only the labels name has another's sample.
    planned = [pair for pair in of_classes if request.plan and pair[0].name in request.plan.by_name]
    origins = [_origins(whole, rest, request, top or whole) for whole, rest in planned or of_classes]
    if {"padding"} in origins:
        if _is_fitting(request) and not kept[0].fully_labelled and len(kept[0].labels):
            kept = _doubted(kept, Doubt(Notice.of("items_ignored.calibrator"), is_of_sample=True))
        return _noted(kept, Notice.of("items_ignored", label=label, count=count))
    is_open = all(len(own) > 1 for own in origins)
    if is_open and any(_is_material(own, request, decided_rows(request, top or own)) for own in drawn):
        readings = {"marked first": {"ignored_items": "padding"}}
        drawn = _doubted(drawn, Doubt(Notice.of("items_ignored.in_doubt"), readings, is_of_sample=True))
    return _noted(drawn, Notice.of("items_ignored.sample", label=label, count=count))


def _of_references(
    references: Sequence[Category], marked: Ints, label: object, may_remain: bool
) -> list[Category]:
    """Return the references without the marked items or, if their like `may_remain` in the batch, with skips.

    Otherwise such items of the batch would count as the others of their score band do.
    """
    count = references[0].weight(marked).sum()
    if not may_remain:
        return _noted(
            _without(references, marked, label), Notice.of("items_ignored", label=label, count=count)
        )
    is_marked = np.isin(np.arange(len(references[0].scores)), marked)
    skipped = [reference.with_skips(is_marked) for reference in references]
    return _noted(skipped, Notice.of("items_ignored.unknown", label=label, count=count))


def _is_rid_of_them(category: Category, request: BatchRequest) -> bool:
    """Tell whether all of the batch's items to ignore were marked and removed, and not just a few at hand."""
    is_padding = (
        not len(category.labels) or request.plan is not None or request.sampling in ("random", "weighted")
    )
    return category.fully_labelled or (category.sent is not None and is_padding)


def _without(categories: Sequence[Category], marked: Ints, label: object) -> list[Category]:
    rows = np.delete(np.arange(len(categories[0].scores)), marked)
    if not len(rows):
        raise InputError("/ignore_label", say("all_ignored", label=label))
    return [category.keeping(rows) for category in categories]


def without_marked(
    categories: Sequence[Category],
    holder: CategoryFields,
    request: BatchRequest,
    vocabulary: Vocabulary,
) -> Sequence[Category]:
    """Return the categories and their references, in which `ignore_label` has had its effect.

    They are one category, or all the classes of a model, and so keep the same rows. `holder` has the labels
    that they were read from: it is the request, or a part of it.
    """
    if request.ignore_label is None:
        return categories
    is_fitting = _is_fitting(request) and holder.calibrator is None
    if holder.labels is not None:
        marked, first = ignored_rows(holder.labels, vocabulary), categories[0]
        is_whole = len(marked) > 0 and len(first.labels) + len(marked) == len(first.scores)
        if is_fitting and is_whole and holder.reference is None:
            return _of_references(categories, marked, request.ignore_label, request.sampling != "by_class")
        categories = _of_own_labels(categories, marked, request)
    if holder.reference is None or not len(marked := ignored_rows(holder.reference.labels, vocabulary)):
        return categories
    may_remain = is_fitting or not _is_rid_of_them(categories[0], request)
    may_remain &= holder.reference.sampling != "by_class"  # Such a set has no items but those of the classes.
    references = [category.reference for category in categories if category.reference]
    pairs = zip(categories, _of_references(references, marked, request.ignore_label, may_remain), strict=True)
    return [replace(category, reference=reference) for category, reference in pairs]
