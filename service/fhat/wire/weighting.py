"""Weights, clusters and a draw by class: checked against the rest of a request, and turned into units."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fhat.stats.data.category import Category
from fhat.stats.data.units import ByClass, size_biased_mean
from fhat.stats.designs.reweighted import by_class, reweighted
from fhat.stats.designs.tallied import labelled_once
from fhat.stats.types import SKIP, Notice
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.item_fields import Reference
from fhat.wire.names import nearest
from fhat.wire.requests import CalibrateRequest, PlanRequest
from fhat.words import say

Range = tuple[float, float]

_SUM_TOLERANCE = 0.02
"""Rounded shares of classes may miss a sum of 1 by this much."""


def _as_range(sent: Any) -> Range | None:
    if sent is None:
        return None
    return (sent[0], sent[-1]) if isinstance(sent, list) else (sent, sent)


def sent_for(name: str, sent: Any) -> Range | None:
    """Return a category's least and most prevalence, out of a `prevalence` in any of its forms."""
    return _as_range(sent.get(name) if isinstance(sent, dict) else sent)


def check_names(sent: Any, known: list[str]) -> None:
    """Refuse a `prevalence` for a category that there is not."""
    for name in sent if isinstance(sent, dict) else ():
        if name not in known:
            hint = say("use_one_number") if known == ["default"] else nearest(name, known)
            raise InputError(
                pointer("prevalence", name), say("category_unknown.prevalence", name=name, hint=hint)
            )


def class_shares(sent: Any, names: list[str], own: Mapping[str, Any] | None = None) -> list[float] | None:
    """Return each class's share in production, from `prevalence` and their `own`. One may be left out."""
    check_names(sent, names)
    given = {name: _as_range(share) for name, share in (own or {}).items() if share is not None}
    if sent is None and not given:
        return None
    if sent is not None and not isinstance(sent, dict):
        raise InputError("/prevalence", say("prevalence_per_class"))
    ranges = [given.get(name) or sent_for(name, sent) for name in names]
    if any(ends and ends[0] < ends[1] for ends in ranges):
        raise InputError("/prevalence", say("prevalence_range"))
    if len(absent := [name for name, ends in zip(names, ranges, strict=True) if ends is None]) > 1:
        raise InputError("/prevalence", say("prevalence_incomplete", absent=absent))
    total = sum(ends[0] for ends in ranges if ends)
    if total >= 1 if absent else abs(total - 1) > _SUM_TOLERANCE:
        raise InputError("/prevalence", say("prevalence_sum", total=total))
    return [ends[0] / (1 if absent else total) if ends else 1 - total for ends in ranges]


def _without_weightless(category: Category) -> Category:
    weights = category.sent_weights
    assert weights is not None
    rows = np.flatnonzero(weights)
    if not len(rows):
        raise InputError("/weights", say("weights_all_zero"))
    if len(rows) == len(weights):
        return category
    notice = Notice.of("items_ignored.weightless", count=len(weights) - len(rows))
    return replace(category.keeping(rows), notices=(*category.notices, notice))


def _weighted(category: Category) -> Category:
    if not category.fully_labelled:
        raise InputError("/weights", say("weights_need_labels"))
    category = _without_weightless(category)
    assert category.sent_weights is not None
    return reweighted(category, category.sent_weights)


def _by_class(category: Category, design: ByClass) -> Category:
    values = category.labels.value
    if not category.fully_labelled or SKIP in values:
        is_of_reference = category.reference and not len(values)
        raise InputError(
            "/sampling", say("by_class_unlabelled.reference" if is_of_reference else "by_class_unlabelled")
        )
    if values.min() == values.max():
        key = "by_class_one_class" if category.name == "default" else "by_class_one_class.named"
        raise InputError(
            "/labels", say(key, missing="negative" if values[0] else "positive", name=category.name)
        )
    if category.reference or category.calibrator:
        raise InputError("/sampling", say("by_class_and_reference"))
    return by_class(category, design, category.sent_weights)


def _check_weights(holder: BatchRequest | Reference, category: Category) -> None:
    """Refuse weights or a draw by class where no method is sound."""
    is_by_class = holder.sampling == "by_class"
    if category.sent_prevalence and not is_by_class:
        raise InputError("/prevalence", say("prevalence_needs_by_class"))
    if category.sent_weights is None and not is_by_class:
        return
    if isinstance(holder, PlanRequest) or getattr(holder, "plan", None) is not None:
        field = "sampling" if is_by_class else "weights"
        raise InputError(pointer(field), say("plan_and_weights", field=field))
    if is_by_class and getattr(holder, "scope", None) == "batch":
        raise InputError("/scope", say("by_class_and_batch"))
    if holder.sampling not in (None, "random", "by_class"):
        raise refusal_of_weights(holder.sampling)


def refusal_of_weights(sampling: str | None) -> InputError:
    """Return the error for weights that come beside those of another design."""
    return InputError("/weights", say("weights_and_sampling", sampling=sampling))


def _drawn(category: Category, holder: BatchRequest | Reference, classes: int | None) -> Category:
    """Return the category with the weights of its design. `holder` says how its rows were drawn."""
    _check_weights(holder, category)
    if holder.sampling != "by_class" or classes is None:
        return category if category.sent_weights is None else _weighted(category)
    if category.sent_weights is not None and not classes:
        raise refusal_of_weights("by_class")
    return _by_class(category, ByClass(category.sent_prevalence, has_one_negative=classes <= 2))


def with_units(category: Category, request: BatchRequest) -> Category:
    """Return the category with the clusters that `labels_per` and `max_cluster_items` speak of."""
    if request.labels_per == "row":
        reference = category.reference and labelled_once(category.reference)
        category = replace(labelled_once(category), reference=reference)
    if (most := request.max_cluster_items) is None:
        return category
    if category.clusters is None:
        raise InputError("/max_cluster_items", say("clusters_needed"))
    sizes = category.tally(category.clusters.codes, 0)
    if most < sizes.max():
        raise InputError("/max_cluster_items", say("cluster_too_large", size=sizes.max()))
    if most == sizes.max():
        return category
    least_size = size_biased_mean(np.append(sizes, most))
    return replace(
        category, clusters=replace(category.clusters, least_size=least_size, least_largest_size=most)
    )


def as_drawn(category: Category, request: BatchRequest, classes: int | None) -> Category:
    """Return the category with the weights of its design, and its reference with its own.

    `classes` are those that a set may have been drawn by: 0 without any, and None for the question whether
    the top class is right, whose labels are no classes.
    """
    own = (request.categories or {}).get(category.name)
    sent = own.reference if own and own.reference else request.reference
    if (reference := category.reference) and sent:
        with within(category.at + "/reference"):
            is_unknown = sent.sampling == "by_class" and not reference.sent_prevalence and classes is not None
            if is_unknown and not (request.adjust_prevalence or isinstance(request, CalibrateRequest)):
                raise InputError("/prevalence", say("reference_prevalence_needed"))
            category = replace(category, reference=_drawn(reference, sent, classes))
    with within(category.at):
        return _drawn(category, request, classes)
