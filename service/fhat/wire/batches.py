"""A request in any of its three forms, as one validated `Batch`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fhat.stats.data.batch import TOP_CLASS, Batch
from fhat.stats.data.category import Category
from fhat.stats.data.doubt import Doubt
from fhat.stats.data.ids import name_text
from fhat.stats.designs.unplanned_classes import covering, with_lent_sample, without_unplanned
from fhat.stats.planning.plan import Plan
from fhat.stats.types import Notice
from fhat.wire import direction, doubts, order
from fhat.wire.asked import check_asked, further_metrics, is_of_ranking, model_metrics, unused_slices
from fhat.wire.batch_fields import BatchRequest, own_fields
from fhat.wire.blanks import with_blanks
from fhat.wire.categories import read_category
from fhat.wire.class_doubts import of_listed_classes
from fhat.wire.class_names import answers_of, without_others_answers
from fhat.wire.classes import PER_CLASS, Classes, is_one_share, positive_of
from fhat.wire.errors import InputError, path_of, pointer, within
from fhat.wire.ignoring import without_marked
from fhat.wire.item_fields import SHARED, CategoryFields
from fhat.wire.limits import Limits
from fhat.wire.outputs import Rules, unused_options
from fhat.wire.requests import ChoiceFields, MeasuringRequest, PlanRequest
from fhat.wire.review import under_review
from fhat.wire.slices import with_one_spelling
from fhat.wire.vocabulary import Vocabulary
from fhat.wire.weighting import as_drawn, check_names, with_units
from fhat.words import say

_INHERITED = ("threshold", "slices", "explain", "prevalence", *SHARED)
"""The top-level fields that serve each category that has none of its own."""
_SETTINGS = ("scope", "sampling", "adjust_prevalence")
"""The attributes of a batch that are taken from the request's fields of those names."""
_MOST_UNSEEN = 10
"""Unlabelled items that a weighted sample may imply beyond twice those that there are. More is no chance."""


def read_batch(request: BatchRequest, limits: Limits, at: str = "") -> Batch:
    """Return the batch of a request that stands at pointer `at`, or raise `InputError`."""
    with within(at):
        metrics = further_metrics(request, limits)
        vocabulary = Vocabulary(limits, ignore_label=request.ignore_label)
        rules = Rules(
            request.scale, request.float32, vocabulary, request.score_of, any(map(is_of_ranking, metrics))
        )
        names, are_seen = classes_of(request, rules)
        read = _as_drawn(request, names, with_one_spelling(_read_kept(request, names, are_seen, rules)))
        top_class = read.pop(TOP_CLASS, None)
        categories = tuple(read.values())
        if are_seen:
            rules.add(of_listed_classes(categories) if categories[0].at else ())
            categories = without_others_answers(request, categories)
        if doubts.were_sent_together(request, categories) and not doubts.share_rows(request, categories):
            categories = tuple(map(_with_ids, categories))
        _check_whole(request, categories, limits)
        check_asked(request, metrics, categories, limits)
        of_model = model_metrics(request, metrics, categories, top_class is not None, are_seen)
    rules.add(doubts.of_request(request, categories))
    notices = (*(request.input.notices if request.input else ()), *rules.notices)
    notices += tuple(unused_slices(request, categories))
    if not any(category.has_scores for category in categories) and request.baseline is None:
        notices += tuple(unused_options(request))
    found = _doubts(request, categories, names is not None, rules)
    plan = request.plan
    if plan and top_class:
        plan, categories = _as_planned(request, plan, categories)
    batch = Batch(
        categories=tuple(
            replace(
                category,
                at=at + category.at,
                notices=(*notices, *_notices(category, found[category.name])),
                doubts=found[category.name],
            )
            for category in categories
        ),
        plan=plan,
        top_class=top_class and replace(top_class, at=at),
        metrics=tuple(metric for metric in metrics if metric not in of_model),
        model_metrics=of_model,
        confidence=max(request.confidence, request.plan.least_confidence if request.plan else 0),
        shares_rows=doubts.share_rows(request, categories),
        classes_seen=are_seen and (len(categories) > 1 or not request.positive),
        expects_ignored=request.ignore_label is not None and request.ignored_items != "padding",
        tries=getattr(request, "tries", 1),
        **{name: getattr(request, name) for name in _SETTINGS},
    )
    return under_review(request, batch) if isinstance(request, MeasuringRequest) else batch


def _as_planned(
    request: BatchRequest, plan: Plan, classes: tuple[Category, ...]
) -> tuple[Plan, tuple[Category, ...]]:
    """Return the plan and the classes, where the labels may name a class that the plan does not."""
    if isinstance(request, PlanRequest):
        classes = without_unplanned(plan, classes) or classes
    plan = covering(plan, classes)
    if isinstance(request, ChoiceFields) and request.candidates:  # Its plan is matched to them later.
        return plan, classes
    return with_lent_sample(plan, classes)


def _with_ids(category: Category) -> Category:
    """Return the category with its rows' positions as ids, unless it has others."""
    return replace(category, ids=category.ids.only(np.arange(len(category.scores))))


def _notices(category: Category, own_doubts: Sequence[Doubt]) -> Iterator[Notice]:
    """Yield what there is to say of one category's input. Reversed scores are not always a doubt."""
    yield from category.notices
    yield from _of_reference(category)
    of_direction = (*direction.of_direction(category), *direction.of_reference(category))
    yield from dict.fromkeys([*(doubt.notice for doubt in own_doubts), *of_direction])


def _of_reference(category: Category) -> Iterator[Notice]:
    """Yield the notices of rows that were left out of the category's reference."""
    for notice in category.reference.notices if category.reference else ():
        if notice.code == "items_ignored":
            yield notice.in_reference()


def classes_of(request: BatchRequest, rules: Rules) -> tuple[list[str] | None, bool]:
    """Return the request's classes if it has any, and whether they are just those that its items name."""
    with within("/decisions"):
        if answers := answers_of(request, rules.vocabulary):
            rules.add(map(Doubt, answers.doubts()))
            return answers.classes(), True
    names = None if request.classes is None else list(map(name_text, request.classes.tolist()))
    return names, request.input is not None and request.input.classes_seen


def _doubts(
    request: BatchRequest, categories: Sequence[Category], are_classes: bool, rules: Rules
) -> dict[str, tuple[Doubt, ...]]:
    """Return all the doubts that concern each category, by its name."""
    shared = tuple(rules.doubts.values())
    share_rows = doubts.share_rows(request, categories)
    found: dict[str, tuple[Doubt, ...]] = {}
    for group in [categories] if share_rows else [[category] for category in categories]:
        of_order = tuple(order.doubts(request, group))
        for category in group:
            own = (doubt for doubt in shared if not doubt.categories or category.name in doubt.categories)
            of_outputs = doubts.of_outputs(request, category.unweighted, are_classes)
            found[category.name] = (*own, *of_order, *of_outputs, *category.doubts)
    return found


def require_scores(batch: Batch, purpose: str) -> None:
    """Refuse a model that gives only decisions. `purpose` begins a sentence."""
    for category in batch.categories:
        if not category.has_scores:
            raise InputError(category.at + "/scores", say("needs_scores.route", purpose=purpose))


def rows_of(categories: tuple[Category, ...]) -> int:
    """Return how many scores count towards the limit on rows, with those of the references."""
    references = [category.reference for category in categories if category.reference]
    return sum(len(sample.scores) for sample in (*categories, *references))


def _as_drawn(
    request: BatchRequest, names: list[str] | None, read: dict[str, Category]
) -> dict[str, Category]:
    """Return the categories with the weights of their design, and the threshold of their judge."""
    classes = 0
    if names is None:
        check_names(request.prevalence, list(request.categories or read))
    elif request.task != "multilabel":
        classes = 2 if request.positive and is_one_share(request) else len(names)
    if request.judge_threshold is not None and all(category.judge is None for category in read.values()):
        raise InputError("/judge_threshold", say("judge_needed"))
    found = {}
    for name, category in read.items():
        category = (
            replace(category, judge_threshold=request.judge_threshold)
            if category.judge is not None
            else category
        )
        category = with_units(category, request)
        found[name] = as_drawn(category, request, None if name == TOP_CLASS else classes)
    return found


def _read_kept(
    request: BatchRequest, names: list[str] | None, are_seen: bool, rules: Rules
) -> dict[str, Category]:
    """Return the categories, in which blank and ignored labels mean what the request says."""
    if request.ignore_label is not None and getattr(request, "include_probabilities", False):
        raise InputError("/ignore_label", say("ignored_and_probabilities"))
    sent = _read_categories(request, names, are_seen, rules)
    read = [
        with_blanks(
            category, own_fields(request, category), request, rules.vocabulary, sent.get(TOP_CLASS, category)
        )
        for category in sent.values()
    ]
    groups = [[category] for category in read] if names is None else [read]
    return {
        category.name: category
        for group in groups
        for category in without_marked(group, own_fields(request, group[0]), request, rules.vocabulary)
    }


def _read_categories(
    request: BatchRequest, names: list[str] | None, are_seen: bool, rules: Rules
) -> dict[str, Category]:
    if request.plan is not None and request.sampling is not None:
        raise InputError("/sampling", say("plan_and_sampling"))
    if names is not None and request.task == "binary":
        raise InputError("/task", say("binary_and_classes"))
    has_classes = names is not None or (request.task == "multilabel" and request.categories)
    if not has_classes and request.task not in (None, "binary"):
        raise InputError(
            "/task",
            say("classes_needed.categories" if request.categories else "classes_needed", field="task"),
        )
    if not has_classes and request.positive is not None:
        raise InputError("/positive", say("classes_needed", field="positive"))
    rules.limits.check("max_bins", request.bins, "bins", "/bins")
    if names is not None:
        classes = Classes(request, names, are_seen, rules)
        return {
            name: classes.marked(_one_of_several(name, fields, request, classes.rules, True))
            for name, fields in classes.categories().items()
        }
    if request.categories is None:
        return {"default": read_category("default", request, rules)}
    _check_named(request, request.categories, rules.limits)
    judged = [positive_of(request, list(request.categories))] if request.positive else request.categories
    return {name: _one_of_several(name, request.categories[name], request, rules, False) for name in judged}


def _check_named(request: BatchRequest, categories: Mapping[str, CategoryFields], limits: Limits) -> None:
    if not categories:
        raise InputError("/categories", say("no_categories"))
    limits.check("max_categories", len(categories), "categories", "/categories")
    for field in CategoryFields.model_fields:
        if field not in _INHERITED and getattr(request, field) is not None:
            raise InputError(pointer(field), say("field_outside_category", field=field))


def _one_of_several(
    name: str, own: CategoryFields, request: BatchRequest, rules: Rules, is_class: bool
) -> Category:
    """Read one of several categories or classes. An error points to where the caller sent the field."""
    at = pointer("categories", name)
    inherited = {field: getattr(request, field) for field in _INHERITED if getattr(own, field) is None}
    if own.decisions is not None and not is_class:
        inherited.pop("threshold", None)
    try:
        category = read_category(name, own.model_copy(update=inherited), rules, at)
    except InputError as error:
        field, *_ = path_of(error.flaws[0].pointer) or [""]
        if field in inherited and not is_class:
            raise error.changed(lambda flaw: replace(flaw, category=name)) from None
        is_own = not is_class or (field in PER_CLASS and getattr(own, field) is not None)
        raise error.below(at if is_own else "") from None
    require, at_most = (getattr(own, field, None) or {} for field in ("require", "at_most"))
    return replace(category, require=require, at_most=at_most, at="" if is_class else at)


def _check_whole(request: BatchRequest, categories: tuple[Category, ...], limits: Limits) -> None:
    # A table with a column per class gives `categories` that all have the same items.
    is_wide = len(categories) > 1 and len({len(category.scores) for category in categories}) == 1
    limits.check("max_class_scores" if is_wide else "max_rows", rows_of(categories), "scores")
    limits.check("max_cells", len(categories) * request.bins, "categories times bins", "/bins")
    for category in categories:
        with within(category.at):
            _check_design(request, category)
    if request.adjust_prevalence and not any(
        category.reference or category.calibrator for category in categories
    ):
        raise InputError("/adjust_prevalence", say("nothing_to_adjust"))


def _check_design(request: BatchRequest, category: Category) -> None:
    """Raise `InputError` unless the fields that say how labels were drawn fit together."""
    chances, labelled = category.inclusion, category.labels.index
    # A plan that follows a weighted sample has no use for that sample's chances, which may stay in the table.
    if request.plan is None and (chances is not None) != (request.sampling == "weighted"):
        raise InputError("/inclusion_probabilities", say("inclusion_and_sampling"))
    if request.sampling == "stratified" and category.strata is None:
        raise InputError("/strata", say("strata_needed"))
    if request.plan is not None and category.counts is not None:
        raise InputError("/counts", say("plan_and_counts"))
    for field in ("plan_scores", "plan_decisions"):
        if request.plan is None and getattr(category, field) is not None:
            raise InputError(pointer(field), say("plan_needed", field=field))
    if chances is None or request.plan is not None:
        return
    # On average, a label with the chance π stands for at least 1 − π unlabelled items.
    implied = category.weight(labelled) @ (1 - chances[labelled])
    if implied > _MOST_UNSEEN + 2 * (category.items - sum(category.items_by_label)):
        raise InputError("/labels", say("unlabelled_missing"))
