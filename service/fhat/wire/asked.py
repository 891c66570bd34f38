"""The metrics and slices that a request asks for, checked against what its categories have."""

from collections.abc import Iterator, Sequence

from fhat.stats.data.category import Category
from fhat.stats.metrics.statistic import Compound, Metric
from fhat.stats.metrics.table import HEADLINE, INVALID_RATE, REVIEW_RATE, AnyMetric, is_of_model
from fhat.stats.types import Notice
from fhat.wire.batch_fields import BatchRequest, holders_of
from fhat.wire.errors import InputError, pointer
from fhat.wire.limits import Limits
from fhat.wire.requests import LIMIT_FIELDS, MeasuringRequest, RecordingRequest
from fhat.words import say

_LIMITS_ON_SLICES = ("slice_require", "slice_at_most", "max_gap")
_OF_SLICES = (*_LIMITS_ON_SLICES, "min_slice_items")
_AS_ONE_AGAINST_REST = ("balanced_accuracy", "mcc", "cost", "missed")
"""The metrics that mean something else for several classes."""


def is_of_ranking(metric: AnyMetric) -> bool:
    """Tell whether the metric is one of the ranking, and so needs scores."""
    return not isinstance(metric, Metric | Compound)


def model_metrics(
    request: BatchRequest,
    metrics: dict[AnyMetric, str],
    categories: Sequence[Category],
    has_top_class: bool,
    are_seen: bool,
) -> tuple[AnyMetric, ...]:
    """Return those of the `metrics` that are of the model as a whole, and refuse any that it cannot have.

    A model with invalid decisions or a review band always gets that share.
    `are_seen` says that nothing named its classes.
    """
    asked = {metric: at for metric, at in metrics.items() if is_of_model(metric.name)}
    for name, at in _named(request) if isinstance(request, MeasuringRequest) else ():
        if is_of_model(name) and at.startswith(("/categories", "/max_drop", "/target")):
            raise InputError(at, say("metric_of_model", name=name))
    has_band = getattr(request, "review", None) is not None
    lacks_classes = are_seen and any(1 not in category.labels.value for category in categories)
    for metric, at in asked.items():
        if metric == REVIEW_RATE:
            if not has_band:
                raise InputError(at, say("review_needed"))
            if request.sampling == "by_class":
                raise InputError(at, say("review_rate_by_class"))
        elif metric != INVALID_RATE:
            if not (has_top_class and categories[0].has_scores) or request.score_of == "decision":
                raise InputError(at, say("top_k_needs_classes", name=metric.name))
        elif request.sampling == "by_class":
            raise InputError(at, say("invalid_rate_by_class"))
        elif lacks_classes or (are_seen and request.positive):
            raise InputError(at, say("invalid_rate_needs_classes"))
    has_invalid = any(category.invalid is not None for category in categories) and not (
        are_seen or request.sampling == "by_class"
    )
    shown = {INVALID_RATE: has_invalid, REVIEW_RATE: has_band and request.sampling != "by_class"}
    return tuple(dict.fromkeys([*asked, *filter(shown.get, shown)]))


def _named(request: MeasuringRequest) -> Iterator[tuple[str, str]]:
    """Yield each metric that a limit, a plan's target or a choice names, with a pointer to it."""
    for at, holder in holders_of(request).items():
        for field in LIMIT_FIELDS:
            yield from ((name, at + pointer(field, name)) for name in getattr(holder, field, None) or ())
    for field in ("target", "maximize", "minimize"):
        if name := getattr(request, field, None):
            yield name, pointer(field)


def further_metrics(request: BatchRequest, limits: Limits) -> dict[AnyMetric, str]:
    """Return the metrics that the answer has under `metrics`, each with a pointer to its first mention."""
    if not isinstance(request, MeasuringRequest):
        return {}
    named = [(name, pointer("metrics", at)) for at, name in enumerate(request.metrics)]
    named += [mention for mention in _named(request) if mention[0] not in HEADLINE]
    named += [("cost", "/error_costs")] if request.error_costs else []
    first = dict(reversed(named))
    limits.check("max_metrics", len(first), "metrics", "/metrics")
    if "cost" in first and request.error_costs is None:
        raise InputError("/error_costs", say("error_costs_needed"))
    return {request.metric(name): first[name] for name, _ in named}


def refuse_misleading(request: BatchRequest) -> None:
    """Refuse a limit on an average that would mislead for a model that picks one of over two classes."""
    is_averaged = getattr(request, "over", "each") != "each"
    for name, at in _named(request) if isinstance(request, MeasuringRequest) else ():
        if name in _AS_ONE_AGAINST_REST and is_averaged and not at.startswith(("/categories", "/target")):
            raise InputError(at, say(f"average_misleads.{name}"))


def check_asked(
    request: BatchRequest, metrics: dict[AnyMetric, str], categories: Sequence[Category], limits: Limits
) -> None:
    """Refuse what these categories cannot answer."""
    if any(category.traits for category in categories) and not isinstance(request, RecordingRequest):
        raise InputError("/explain", say("explain_unused"))
    drops = getattr(request, "max_drop", None) or {}
    for category in categories:
        if drops and category.baseline is None:
            raise InputError(category.at + "/baseline", say("baseline_needed"))
        for metric in filter(is_of_ranking, metrics):
            if not category.has_scores:
                raise InputError(metrics[metric], say("needs_scores.metric", name=metric.name))
            if metric.name in drops and category.baseline_scores is None:
                raise InputError(category.at + "/baseline", say("baseline_needs_scores", name=metric.name))
    slices = sum(len(column.names) for category in categories for column in category.slices.values())
    limits.check("max_categories", slices, "slices in all the categories", "/slices")
    for field in () if slices else _OF_SLICES:
        if getattr(request, field, None):
            raise InputError(pointer(field), say("slices_needed", field=field))
    _check_every_category_is_sliced(request, categories)


def _check_every_category_is_sliced(request: BatchRequest, categories: Sequence[Category]) -> None:
    """Refuse a category without slices, which a limit on slices would pass unchecked.

    An average needs each column in each category.
    """
    columns = dict.fromkeys(name for category in categories for name in category.slices)
    is_averaged = getattr(request, "over", "each") != "each"
    limits_slices = any(getattr(request, field, None) for field in _LIMITS_ON_SLICES)
    for category in categories:
        lacking = [name for name in columns if name not in category.slices]
        if lacking and (is_averaged or (limits_slices and not category.slices)):
            raise InputError(
                category.at + "/slices",
                say("category_unsliced", name=category.name, by=lacking[0]),
            )


def unused_slices(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Notice]:
    """Yield a notice if slices came to a route that takes them only to restore a plan, and there is none."""
    if (
        any(category.slices for category in categories)
        and not isinstance(request, MeasuringRequest)
        and not request.plan
    ):
        yield Notice.of("option_unused.slices")
