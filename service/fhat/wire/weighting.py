"""Weights, clusters and a draw by class: checked against the rest of a request, and turned into units."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fhat.stats.data.batch import Category
from fhat.stats.data.units import ByClass, size_biased_mean
from fhat.stats.designs.reweighted import by_class, reweighted
from fhat.stats.designs.tallied import labelled_once
from fhat.stats.types import SKIP, Notice
from fhat.wire.errors import InputError, pointer, shown, within
from fhat.wire.names import listed, nearest
from fhat.wire.requests import BatchRequest, PlanRequest, Reference

Range = tuple[float, float]

_SUM_TOLERANCE = 0.02
"""Rounded shares of classes may miss a sum of 1 by this much."""
_EXAMPLE = '{"cat": 0.7, "dog": 0.2, "fox": 0.1}'


def _as_range(sent: Any) -> Range | None:
    if sent is None:
        return None
    return (sent[0], sent[-1]) if isinstance(sent, list) else (sent, sent)


def sent_for(name: str, sent: Any) -> Range | None:
    """A category's range, out of a `prevalence` in any of its forms."""
    return _as_range(sent.get(name) if isinstance(sent, dict) else sent)


def check_names(sent: Any, known: list[str]) -> None:
    """Refuse a `prevalence` for a category that there is not."""
    for name in sent if isinstance(sent, dict) else ():
        if name not in known:
            remedy = "Send just the number." if known == ["default"] else nearest(name, known)
            raise InputError(pointer("prevalence", name), f"There is no {shown(name)}. {remedy}")


def class_shares(sent: Any, names: list[str], own: Mapping[str, Any] | None = None) -> list[float] | None:
    """Each class's share in production, from `prevalence` and the classes' `own`. One may be left out."""
    check_names(sent, names)
    given = {name: _as_range(each) for name, each in (own or {}).items() if each is not None}
    if sent is None and not given:
        return None
    if sent is not None and not isinstance(sent, dict):
        detail = f"Give each class its share, such as {_EXAMPLE}, or name the `positive` one."
        raise InputError("/prevalence", detail)
    ranges = [given.get(name) or sent_for(name, sent) for name in names]
    if any(each and each[0] < each[1] for each in ranges):
        detail = (
            "One class's share moves all the others', so each needs one number. Ask once for each mix that "
            "you expect, or name the `positive` class and send its range."
        )
        raise InputError("/prevalence", detail)
    if len(absent := [name for name, each in zip(names, ranges, strict=True) if each is None]) > 1:
        raise InputError("/prevalence", f"There is no share for {listed(absent)}. Give each class its own.")
    total = sum(each[0] for each in ranges if each)
    if total >= 1 if absent else abs(total - 1) > _SUM_TOLERANCE:
        raise InputError("/prevalence", f"The classes' shares sum to {total:.3g}. All together must make 1.")
    return [each[0] / (1 if absent else total) if each else 1 - total for each in ranges]


def _without_weightless(category: Category) -> Category:
    weights = category.sent_weights
    assert weights is not None
    rows = np.flatnonzero(weights)
    if not len(rows):
        raise InputError("/weights", "Every weight is 0, so no item counts.")
    if len(rows) == len(weights):
        return category
    notice = Notice("items_ignored", f"Rows of weight 0 are left out: {len(weights) - len(rows):,}.")
    return replace(category.only(rows), notices=(*category.notices, notice))


def _weighted(category: Category) -> Category:
    if not category.fully_labelled:
        detail = (
            "With `weights`, every row needs a label. Send only the labelled rows, each with the number of "
            "items that it stands for. Or send `inclusion_probabilities` with `sampling: weighted`."
        )
        raise InputError("/weights", detail)
    category = _without_weightless(category)
    assert category.sent_weights is not None
    return reweighted(category, category.sent_weights)


def _by_class(category: Category, design: ByClass) -> Category:
    values = category.labels.value
    if not category.fully_labelled or SKIP in values:
        detail = (
            "In a set that was drawn by class, every row has a label, 0 or 1, and none is skipped. To judge "
            "unlabelled items by such a set, send it as `reference`, with `reference.sampling: by_class`."
        )
        if category.reference and not len(values):
            detail = "This describes the batch's labels, and it has none. Send `reference.sampling` instead."
        raise InputError("/sampling", detail)
    if values.min() == values.max():
        what = "a negative" if values[0] else "a positive"
        where = f" of {shown(category.name)}" * (category.name != "default")
        raise InputError(
            "/labels",
            f"No item is {what}{where}. A set that was drawn by class needs both. "
            "For that one class's rate, such as recall, say `sampling: random`.",
        )
    if category.reference or category.calibrator:
        detail = "Every item has a label, so a `reference` or a `calibrator` adds nothing. Remove it."
        raise InputError("/sampling", detail)
    return by_class(category, design, category.sent_weights)


def _check_weights(holder: BatchRequest | Reference, category: Category) -> None:
    """Refuse weights or a draw by class where no method is sound."""
    is_by_class = holder.sampling == "by_class"
    if category.sent_prevalence and not is_by_class:
        raise InputError("/prevalence", "`prevalence` goes with `sampling: by_class`. Send both.")
    if category.sent_weights is None and not is_by_class:
        return
    if isinstance(holder, PlanRequest) or getattr(holder, "plan", None) is not None:
        field = "sampling" if is_by_class else "weights"
        detail = (
            "A plan draws from all the scored items as they come, each of which counts once. Send a random "
            f"sample of production without `{field}`. A set that is labelled already needs no plan."
        )
        raise InputError(pointer(field), detail)
    if is_by_class and getattr(holder, "scope", None) == "batch":
        detail = (
            "A set that was drawn by class speaks of production, with `scope: future`. For these very items, "
            "remove `sampling` and `prevalence`."
        )
        raise InputError("/scope", detail)
    if holder.sampling not in (None, "random", "by_class"):
        raise refusal_of_weights(holder.sampling)


def refusal_of_weights(sampling: str | None) -> InputError:
    """Where they come beside another design's."""
    detail = (
        f"`weights` go with `sampling: random`, and not with `{sampling}`. Multiply each weight by the "
        "number of items that its row stands for, and say `random`."
    )
    return InputError("/weights", detail)


def _drawn(category: Category, holder: BatchRequest | Reference, classes: int | None) -> Category:
    """`holder` says how the category's rows were drawn."""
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
        raise InputError("/max_cluster_items", "`max_cluster_items` needs `clusters`. Send both, or neither.")
    sizes = category.tally(category.clusters.codes, 0)
    if most < sizes.max():
        detail = f"A cluster here has {sizes.max():,.0f} items. Allow for at least that many."
        raise InputError("/max_cluster_items", detail)
    if most == sizes.max():
        return category
    least_size = size_biased_mean(np.append(sizes, most))
    return replace(category, clusters=replace(category.clusters, least_size=least_size, least_large=most))


def as_drawn(category: Category, request: BatchRequest, classes: int | None) -> Category:
    """With its weights, and its reference with its own.

    `classes` are those that a set may have been drawn by: 0 without any, and None for the question whether
    the top class is right, whose labels are no classes.
    """
    own = (request.categories or {}).get(category.name)
    sent = own.reference if own and own.reference else request.reference
    if (reference := category.reference) and sent:
        with within(category.at + "/reference"):
            is_unknown = sent.sampling == "by_class" and not reference.sent_prevalence and classes is not None
            if is_unknown and not request.adjust_prevalence:
                detail = (
                    "Send the share of positives in production as `reference.prevalence`, such as 0.02. Or "
                    "let `adjust_prevalence` estimate it from the batch's scores."
                )
                raise InputError("/prevalence", detail)
            category = replace(category, reference=_drawn(reference, sent, classes))
    with within(category.at):
        return _drawn(category, request, classes)
