"""What a trend reports and watches. A record has counts at one threshold, and so only their metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fhat.stats.metrics.statistic import Metric
from fhat.stats.metrics.table import HEADLINE, AnyMetric, is_of_model, metric_named, statistic_of
from fhat.stats.requirement import Requirement
from fhat.stats.types import MetricName, Slice
from fhat.wire.asked import is_of_ranking
from fhat.wire.errors import InputError, pointer
from fhat.wire.limits import Limits
from fhat.wire.names import nearest
from fhat.wire.trend import CategoryLimits, TrendRequest
from fhat.words import say


@dataclass(frozen=True)
class Limited:
    """One category's limits."""

    require: dict[MetricName, float]
    at_most: dict[MetricName, float]
    requirements: Sequence[Requirement]

    def of_slice(self, request: TrendRequest, slice: Slice) -> "Limited":
        """Return the request's limits on slices or, without any, these."""
        limited = self
        if request.slice_require is not None or request.slice_at_most is not None:
            limited = _limits(request, request.slice_require or {}, request.slice_at_most or {})
        return replace(limited, requirements=[replace(asked, slice=slice) for asked in limited.requirements])


def _metric(request: TrendRequest, name: str) -> AnyMetric:
    if name != "cost":
        return metric_named(name)
    if request.error_costs is None:
        raise InputError("/error_costs", say("error_costs_needed"))
    return request.error_costs.metric()


def _limits(
    request: TrendRequest, require: dict[MetricName, float], at_most: dict[MetricName, float]
) -> Limited:
    minimums = [Requirement(statistic_of(_metric(request, name)), limit) for name, limit in require.items()]
    maximums = [
        Requirement(statistic_of(_metric(request, name)), limit, -1) for name, limit in at_most.items()
    ]
    return Limited(require, at_most, minimums + maximums)


def _limited(request: TrendRequest) -> Iterator[tuple[str, str]]:
    """Yield each metric that a limit names, with a pointer to it."""
    of_categories = {
        pointer("categories", name): limits for name, limits in (request.categories or {}).items()
    }
    holders: dict[str, TrendRequest | CategoryLimits] = {"": request, **of_categories}
    for at, holder in holders.items():
        for field in ("require", "at_most", "slice_require", "slice_at_most"):
            yield from ((name, at + pointer(field, name)) for name in getattr(holder, field, None) or ())


def further_metrics(request: TrendRequest, limits: Limits) -> list[AnyMetric]:
    """Return the metrics that each estimate has under `metrics`."""
    for at, name in enumerate(request.metrics):
        if is_of_ranking(metric_named(name)):
            raise InputError(pointer("metrics", at), say("record_lacks_scores", name=name))
    for name, place in [*((name, "/metrics") for name in request.metrics), *_limited(request)]:
        if is_of_model(name):
            raise InputError(place, say("record_lacks_metric", name=name))
    names = [*request.metrics, *(name for name, _ in _limited(request) if name not in HEADLINE)]
    names = list(dict.fromkeys(names + ["cost"] * bool(request.error_costs)))
    limits.check("max_metrics", len(names), "metrics", "/metrics")
    return [_metric(request, name) for name in names]


def limits_of(request: TrendRequest, names: Sequence[str]) -> dict[str, Limited]:
    """Return the limits of each category, by its name."""
    has_classes = any(record.are_classes and len(record.categories) > 2 for record in request.records)
    for name, at in _limited(request):
        if has_classes and name == "accuracy" and not at.startswith("/categories"):
            raise InputError(at, say("alarm_on_accuracy"))
        if not isinstance(metric_named(name), Metric):
            raise InputError(at, say("alarm_on_metric", name=name))
    for name in request.categories or ():
        if name not in names:
            raise InputError(
                pointer("categories", name),
                say("category_unknown.records", name=name, hint=nearest(name, names)),
            )
    found = {}
    for name in names:
        sent = (request.categories or {}).get(name, CategoryLimits())
        found[name] = _limits(
            request, sent.require or request.require or {}, sent.at_most or request.at_most or {}
        )
    return found
