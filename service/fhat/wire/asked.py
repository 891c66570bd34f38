"""The metrics and slices that a request asks for, checked against what its categories have."""

from collections.abc import Iterator, Sequence

from fhat.stats.data.batch import Category
from fhat.stats.metrics.statistic import Compound, Metric
from fhat.stats.metrics.table import HEADLINE, AnyMetric
from fhat.stats.types import Notice
from fhat.wire.errors import InputError, pointer, shown
from fhat.wire.limits import Limits
from fhat.wire.requests import LIMIT_FIELDS, BatchRequest, MeasuringRequest

_LIMITS_ON_SLICES = ("slice_require", "slice_at_most", "max_gap")
_OF_SLICES = (*_LIMITS_ON_SLICES, "min_slice_items")
_SHARE_RIGHT = "require `accuracy`"
_AS_ONE_AGAINST_REST = {
    "balanced_accuracy": "This would average each class against the rest, where most decisions are an easy "
    "no. For the usual balanced accuracy of several classes, send `recall` with `over: macro`.",
    "mcc": "This would average each class against the rest, which is not the MCC of several classes. Gate "
    "each class with `over: each`, or send `f1` with `over: macro`.",
    "cost": "This would be the cost per item and class, which is far less than that per item. Each wrong "
    "item is one false positive and one false negative. So gate each class, or for the share that is right "
    f"{_SHARE_RIGHT}.",
    "missed": "This would be a share of all items and classes, which is far less than that of the items. For "
    f"the share that is not missed, {_SHARE_RIGHT}.",
}
"""The metrics that mean something else for several classes."""


def is_of_ranking(metric: AnyMetric) -> bool:
    """It needs scores."""
    return not isinstance(metric, Metric | Compound)


def _named(request: MeasuringRequest) -> Iterator[tuple[str, str]]:
    """Each metric that a limit or a plan's target names, with a pointer to it."""
    holders = {
        "": request,
        **{pointer("categories", name): own for name, own in (request.categories or {}).items()},
    }
    for at, holder in holders.items():
        for field in LIMIT_FIELDS:
            yield from ((name, at + pointer(field, name)) for name in getattr(holder, field, None) or ())
    if target := getattr(request, "target", None):
        yield target, "/target"


def further_metrics(request: BatchRequest, limits: Limits) -> dict[AnyMetric, str]:
    """Those that the answer has under `metrics`, each with a pointer to where it was first named."""
    if not isinstance(request, MeasuringRequest):
        return {}
    named = [(name, pointer("metrics", at)) for at, name in enumerate(request.metrics)]
    named += [each for each in _named(request) if each[0] not in HEADLINE]
    named += [("cost", "/error_costs")] if request.error_costs else []
    first = dict(reversed(named))
    limits.check("max_metrics", len(first), "metrics", "/metrics")
    if "cost" in first and request.error_costs is None:
        example = '{"false_positive": 2, "false_negative": 50}'
        raise InputError("/error_costs", f"`cost` needs `error_costs`, such as {example}.")
    return {request.metric(name): first[name] for name, _ in named}


def refuse_misleading(request: BatchRequest) -> None:
    """For a model that picks one of more than two classes."""
    is_averaged = getattr(request, "over", "each") != "each"
    for name, at in _named(request) if isinstance(request, MeasuringRequest) else ():
        if name in _AS_ONE_AGAINST_REST and is_averaged and not at.startswith(("/categories", "/target")):
            raise InputError(at, _AS_ONE_AGAINST_REST[name])


def check_asked(
    request: BatchRequest, metrics: dict[AnyMetric, str], categories: Sequence[Category], limits: Limits
) -> None:
    """Refuse what these categories cannot answer."""
    drops = getattr(request, "max_drop", None) or {}
    for category in categories:
        if drops and category.baseline is None:
            detail = "`max_drop` needs the scores of the model in production. Send `baseline`."
            raise InputError(category.at + "/baseline", detail)
        for metric in filter(is_of_ranking, metrics):
            if not category.has_scores:
                raise InputError(
                    metrics[metric], f"`{metric.name}` needs `scores`, and this model gives only decisions."
                )
            if metric.name in drops and category.baseline_scores is None:
                detail = f"A drop in `{metric.name}` needs the baseline's scores, and not just its decisions."
                raise InputError(category.at + "/baseline", detail)
    slices = sum(len(column.names) for each in categories for column in each.slices.values())
    limits.check("max_categories", slices, "slices in all the categories", "/slices")
    for field in () if slices else _OF_SLICES:
        if getattr(request, field, None):
            raise InputError(
                pointer(field), f"`{field}` needs `slices`, or from a table `by`. Send them, or remove it."
            )
    _check_every_category_is_sliced(request, categories)


def _check_every_category_is_sliced(request: BatchRequest, categories: Sequence[Category]) -> None:
    """Otherwise a limit on slices would pass without it. An average needs each column in each category."""
    columns = dict.fromkeys(name for each in categories for name in each.slices)
    is_averaged = getattr(request, "over", "each") != "each"
    limits_slices = any(getattr(request, field, None) for field in _LIMITS_ON_SLICES)
    for category in categories:
        lacking = [name for name in columns if name not in category.slices]
        if lacking and (is_averaged or (limits_slices and not category.slices)):
            raise InputError(
                category.at + "/slices",
                f"Category {shown(category.name)} has no slices by {shown(lacking[0])}, so the limits on "
                "slices would leave it out. Send that column for it too.",
            )


def unused_slices(request: BatchRequest, categories: Sequence[Category]) -> Iterator[Notice]:
    """The other routes take them only to restore a plan."""
    if (
        any(each.slices for each in categories)
        and not isinstance(request, MeasuringRequest)
        and not request.plan
    ):
        yield Notice("option_unused", "This answer is about all the items, so the slices are not used.")
