"""An estimate, a gate or a trend as series for Prometheus."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from fhat.operations.estimate import EstimateAnswer, SliceEstimate
from fhat.operations.gate import GateAnswer
from fhat.operations.gate.goals import SliceVerdict
from fhat.operations.trend import TrendAnswer
from fhat.stats.estimators.finding import Estimate, Interval
from fhat.stats.metrics.table import HEADLINE
from fhat.web.series import Family, Group

Exported = EstimateAnswer | GateAnswer | TrendAnswer

_ENDS = {"": "value", "_low": "low", "_high": "high"}
"""The field of an interval that each of its three series shows, by the part of their name that differs."""


def _interval_help(name: str, subject: str, unit: str = "") -> dict[str, str]:
    return {
        f"{name}{unit}": f"The best estimate of {subject}. NaN if it is undefined.",
        f"{name}_low{unit}": f"The lower end of the interval of {subject}.",
        f"{name}_high{unit}": f"The upper end of the interval of {subject}.",
    }


HELP = {
    "fhat_items": "Items in the latest batch.",
    "fhat_labeled_items": "Labelled items in the latest batch.",
    "fhat_calibration_error_ratio": "The expected calibration error. NaN without labels.",
    "fhat_drift_ratio": "The Kolmogorov-Smirnov distance from the reference's scores. NaN without one.",
    "fhat_drifted": "1 if the scores no longer look like the reference's, else 0. NaN without one.",
    "fhat_estimate_timestamp_seconds": "When the latest estimate was made.",
    "fhat_category_verdict": "The category's latest verdict: 1 pass, 0 undecided, -1 fail.",
    "fhat_category_verdict_timestamp_seconds": "When the category was last gated.",
    **_interval_help("fhat_metric", "a further metric"),
    "fhat_metric_timestamp_seconds": "When a further metric was last estimated.",
    **_interval_help("fhat_slice_metric", "a metric in a slice"),
    "fhat_slice_metric_timestamp_seconds": "When a metric in a slice was last estimated.",
    "fhat_metric_minimum": "The minimum of a further metric in the latest gate. NaN if there was none.",
    "fhat_metric_maximum": "The maximum of a further metric in the latest gate. NaN if there was none.",
    "fhat_metric_limit_timestamp_seconds": "When a further metric was last part of a gate.",
    "fhat_slice_verdict": "The slice's latest verdict: 1 pass, 0 undecided, -1 fail. NaN if it was not "
    "gated.",
    "fhat_slice_verdict_timestamp_seconds": "When the slice was last part of a gate.",
    "fhat_verdict": "The model's latest verdict: 1 pass, 0 undecided, -1 fail.",
    "fhat_verdict_timestamp_seconds": "When the model was last gated.",
    "fhat_scored_items_total": "Items in all requests.",
    "fhat_labels_total": "Labelled items in all requests.",
    "fhat_drifted_items_total": "Items in requests whose scores no longer looked like the reference's.",
    "fhat_true_positives_total": "The true positives that the best estimates expect.",
    "fhat_false_positives_total": "The false positives that the best estimates expect.",
    "fhat_false_negatives_total": "The false negatives that the best estimates expect.",
    "fhat_counters_start_timestamp_seconds": "When the counters with these labels began at 0.",
    "fhat_pooled_items": "Items in the latest trend's window.",
    "fhat_pooled_labeled_items": "Random labels in the latest trend's window.",
    "fhat_trend_timestamp_seconds": "When the latest trend was made.",
    "fhat_alarm": "1 from when audits show that a limit is missed until they show that it is met, else 0.",
    "fhat_undecided": "1 if the trend has no alarm but cannot vouch for the category, else 0. NaN if it only "
    "awaits its first labels.",
    "fhat_last_audit_time_seconds": "The time of the newest audited batch or, without any, of the first.",
    "fhat_alarm_timestamp_seconds": "When a trend last set the alarm.",
}
for _metric in HEADLINE:
    HELP |= _interval_help(f"fhat_{_metric}", _metric, "_ratio")
    HELP |= _interval_help(f"fhat_pooled_{_metric}", f"{_metric} in the latest trend's window", "_ratio")
    HELP[f"fhat_{_metric}_required_ratio"] = f"The latest gate's minimum of {_metric}. NaN if there was none."

_VERDICTS = {"pass": 1, "undecided": 0, "fail": -1}
_OF_MODEL = ("accuracy", "invalid_rate", "review_rate")


def _headline(prefix: str, estimate: Estimate | None) -> dict[str, float | None]:
    return {
        f"{prefix}_{metric}{part}_ratio": getattr(getattr(estimate, metric), end) if estimate else None
        for metric in HEADLINE
        for part, end in _ENDS.items()
    }


def _estimates(answer: EstimateAnswer, model: dict[str, str]) -> Iterator[Group]:
    for category in answer.categories:
        best, calibration, drift = category.best, category.calibration, category.drift
        gauges = _headline("fhat", best) | {
            "fhat_items": category.items,
            "fhat_labeled_items": category.labeled,
            "fhat_calibration_error_ratio": calibration.ece if calibration else None,
            "fhat_drift_ratio": drift.distance if drift else None,
            "fhat_drifted": int(drift.drifted) if drift else None,
        }
        key = model | {"category": category.name}
        basis = {"basis": best.basis if best else "none"}
        yield Group("fhat_estimate_timestamp_seconds", key, basis, gauges)


def _counters(answer: EstimateAnswer, model: dict[str, str]) -> Iterator[Group]:
    for category in answer.categories:
        best = category.best
        counters: dict[str, float] = {
            "fhat_scored_items_total": category.items,
            "fhat_labels_total": category.labeled,
            "fhat_drifted_items_total": category.items if category.drift and category.drift.drifted else 0,
        }
        if best and best.confusion:
            counters["fhat_true_positives_total"] = best.confusion.tp
            counters["fhat_false_positives_total"] = best.confusion.fp
            counters["fhat_false_negatives_total"] = best.confusion.fn
        key = model | {"category": category.name, "basis": best.basis if best else "none"}
        yield Group("fhat_counters_start_timestamp_seconds", key, {}, {}, counters)


def _alarms(answer: TrendAnswer, model: dict[str, str]) -> Iterator[Group]:
    """Yield the alarm of each watched category. A trend that watches nothing leaves the alarm as it is."""
    for category in (category for category in answer.categories if category.is_watched):
        audited = category.last_audit or category.periods[0].start
        is_new = category.doubts == ("audits_awaited",)
        gauges = {
            "fhat_alarm": int(category.alarm.raised),
            "fhat_undecided": None if is_new else int(category.status == "undecided"),
            "fhat_last_audit_time_seconds": audited.timestamp(),
        }
        yield Group("fhat_alarm_timestamp_seconds", model | {"category": category.name}, {}, gauges)


def _pooled(answer: TrendAnswer, model: dict[str, str]) -> Iterator[Group]:
    for category in answer.categories:
        gauges = _headline("fhat_pooled", category.pooled)
        gauges |= {"fhat_pooled_items": category.items, "fhat_pooled_labeled_items": category.labeled}
        basis = {"basis": category.pooled.basis if category.pooled else "none"}
        yield Group("fhat_trend_timestamp_seconds", model | {"category": category.name}, basis, gauges)


def _verdicts(answer: GateAnswer, model: dict[str, str]) -> Iterator[Group]:
    yield Group("fhat_verdict_timestamp_seconds", model, {}, {"fhat_verdict": _VERDICTS[answer.verdict]})
    for category in answer.categories:
        minimums = {check.metric: check.min for check in category.checks if check.kind == "require"}
        gauges = {f"fhat_{metric}_required_ratio": minimums.get(metric) for metric in HEADLINE}
        gauges["fhat_category_verdict"] = _VERDICTS[category.verdict]
        key = model | {"category": category.name}
        basis = {"basis": category.basis or "none"}
        yield Group("fhat_category_verdict_timestamp_seconds", key, basis, gauges)


def _of_metrics(
    name: str, key: dict[str, str], basis: str, intervals: Mapping[str, Interval]
) -> Iterator[Group]:
    for metric, interval in intervals.items():
        gauges = {name + part: getattr(interval, end) for part, end in _ENDS.items()}
        yield Group(f"{name}_timestamp_seconds", key | {"metric": metric}, {"basis": basis}, gauges)


def _slice_labels(slice: SliceEstimate | SliceVerdict) -> dict[str, str]:
    """Return a slice's labels. Its column is `slice_by`, since `by` is a word of PromQL."""
    return {"slice_by": slice.by, "slice": slice.value}


def _further_estimates(answer: EstimateAnswer, model: dict[str, str]) -> Iterator[Group]:
    """Yield the estimates of the further metrics and the slices, if any were asked for.

    Those of the model as a whole have an empty `category`.
    """
    of_model = {name: found for name in _OF_MODEL if (found := getattr(answer, name))}
    basis = answer.overall.basis if answer.overall else "none"
    yield from _of_metrics("fhat_metric", model | {"category": ""}, basis, of_model)
    keys = [model | {"category": category.name} for category in answer.categories]
    for category, key in zip(answer.categories, keys, strict=True):
        if best := category.best:
            yield from _of_metrics("fhat_metric", key, best.basis, best.metrics)
    for category, key in zip(answer.categories, keys, strict=True):
        for slice in category.slices:
            if best := slice.best:
                intervals = {name: getattr(best, name) for name in HEADLINE} | best.metrics
                yield from _of_metrics("fhat_slice_metric", key | _slice_labels(slice), best.basis, intervals)


def _further_verdicts(answer: GateAnswer, model: dict[str, str]) -> Iterator[Group]:
    """Yield the further metrics' limits and the slices' verdicts. An average's have an empty `category`."""
    for category, estimate in zip(answer.categories, answer.estimate.categories, strict=True):
        limits = {(check.metric, check.kind): check.limit for check in category.checks}
        for metric in estimate.best.metrics if estimate.best else ():
            gauges = {
                "fhat_metric_minimum": limits.get((metric, "require")),
                "fhat_metric_maximum": limits.get((metric, "at_most")),
            }
            key = model | {"category": category.name, "metric": metric}
            yield Group("fhat_metric_limit_timestamp_seconds", key, {}, gauges)
    for name, slices in [("", answer.slices), *((gated.name, gated.slices) for gated in answer.categories)]:
        for slice in slices:
            key = model | {"category": name} | _slice_labels(slice)
            verdict = _VERDICTS.get(slice.verdict or "")
            yield Group("fhat_slice_verdict_timestamp_seconds", key, {}, {"fhat_slice_verdict": verdict})


def outdated_by(answer: Exported, model: dict[str, str]) -> list[Family]:
    """Return the series of the further metrics and the slices, which the answer may no longer ask for."""
    if isinstance(answer, TrendAnswer):
        return []
    kinds = ["metric", "slice_metric"]
    names = ["", *(category.name for category in answer.categories)]
    if isinstance(answer, GateAnswer):
        kinds += ["metric_limit", "slice_verdict"]
    return [
        (f"fhat_{kind}_timestamp_seconds", model | {"category": name}) for kind in kinds for name in names
    ]


def groups_of(answer: Exported, model: dict[str, str]) -> list[Group]:
    """Return the answer's series, ranked with those that alerts need first, as the last may find no room."""
    if isinstance(answer, TrendAnswer):
        by_rank = {0: _alarms(answer, model), 4: _pooled(answer, model)}
    else:
        estimate = answer.estimate if isinstance(answer, GateAnswer) else answer
        by_rank = {2: _estimates(estimate, model), 3: _counters(estimate, model)}
        by_rank[6] = _further_estimates(estimate, model)
        if isinstance(answer, GateAnswer):
            by_rank |= {1: _verdicts(answer, model), 5: _further_verdicts(answer, model)}
    return [replace(group, rank=rank) for rank, groups in by_rank.items() for group in groups]
