"""The table of metrics, and each one by its name."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from fhat.stats.metrics.ranking import (
    Area,
    OperatingPoint,
    RankStatistic,
    average_precision,
    average_precision_gradient,
    roc_auc,
    roc_auc_gradient,
)
from fhat.stats.metrics.statistic import Compound, Metric, Statistic
from fhat.stats.types import Floats

AnyMetric: TypeAlias = Metric | Compound | Area | OperatingPoint
AnyStatistic: TypeAlias = Statistic | RankStatistic

# Why a denominator is 0: in the batch, and among the labelled items.
_NO_ITEMS = ("There are no items.", "Every labelled item was skipped.")
_NO_POSITIVES = ("No item is positive.", "No labelled item is positive.")
_NO_NEGATIVES = ("No item is negative.", "No labelled item is negative.")
_NONE_FLAGGED = ("No item is flagged.", "No labelled item is flagged.")
_ALL_FLAGGED = ("Every item is flagged.", "Every labelled item is flagged.")
_NEITHER = ("No item is flagged, and none is positive.", "No labelled item is flagged or positive.")

# fmt: off
_RATIOS = {metric.name: metric for metric in (
    #                                                      tn fn fp tp   tn fn fp tp
    Metric("precision",   "precision",                    (0, 0, 0, 1), (0, 0, 1, 1), *_NONE_FLAGGED),
    Metric("recall",      "recall",                       (0, 0, 0, 1), (0, 1, 0, 1), *_NO_POSITIVES),
    Metric("f1",          "F1",                           (0, 0, 0, 2), (0, 1, 1, 2), *_NEITHER),
    Metric("accuracy",    "accuracy",                     (1, 0, 0, 1), (1, 1, 1, 1), *_NO_ITEMS),
    Metric("specificity", "specificity",                  (1, 0, 0, 0), (1, 0, 1, 0), *_NO_NEGATIVES),
    Metric("fpr",         "false positive rate",          (0, 0, 1, 0), (1, 0, 1, 0), *_NO_NEGATIVES),
    Metric("fnr",         "false negative rate",          (0, 1, 0, 0), (0, 1, 0, 1), *_NO_POSITIVES),
    Metric("npv",         "negative predictive value",    (1, 0, 0, 0), (1, 1, 0, 0), *_ALL_FLAGGED),
    Metric("prevalence",  "prevalence",                   (0, 1, 0, 1), (1, 1, 1, 1), *_NO_ITEMS),
    Metric("missed",      "share of missed positives",    (0, 1, 0, 0), (1, 1, 1, 1), *_NO_ITEMS),
)}
# fmt: on
_MARGINS = np.array([_RATIOS[name].denominator for name in ("recall", "specificity", "precision", "npv")])
"""The sums of the confusion matrix's rows and columns."""


def _mean(parts: Floats) -> Floats:
    return np.asarray(parts.mean(axis=0))


def _matthews(parts: Floats) -> Floats:
    """Return the geometric mean of informedness and markedness, which have one sign (Powers, 2011)."""
    informedness = parts[0] + parts[1] - 1
    markedness = parts[2] + parts[3] - 1
    return np.asarray(np.sign(informedness) * np.sqrt(np.maximum(informedness * markedness, 0)))


def _balanced_accuracy_gradient(counts: Floats, least: float) -> Floats:
    return (_RATIOS["recall"].gradient(counts, least) + _RATIOS["specificity"].gradient(counts, least)) / 2


def _matthews_gradient(counts: Floats, least: float) -> Floats:
    """Differentiate (tp·tn − fp·fn) over the root of the product of the table's four margins."""
    margins = np.maximum(counts @ _MARGINS.T, least)
    root = np.sqrt(margins).prod(axis=-1, keepdims=True)
    of_top = counts[..., ::-1] * np.array([1, -1, -1, 1])
    top = (of_top * counts).sum(axis=-1, keepdims=True) / 2
    return np.asarray((of_top - top / 2 * ((1 / margins) @ _MARGINS)) / root)


def _ratios(*names: str) -> tuple[Metric, ...]:
    return tuple(_RATIOS[name] for name in names)


_OTHERS: tuple[AnyMetric, ...] = (
    Compound(
        "balanced_accuracy",
        "balanced accuracy",
        _ratios("recall", "specificity"),
        _mean,
        _balanced_accuracy_gradient,
    ),
    Compound(
        "mcc", "MCC", _ratios("recall", "specificity", "precision", "npv"), _matthews, _matthews_gradient
    ),
    Area("roc_auc", "ROC AUC", roc_auc, roc_auc_gradient, needs_negatives=True),
    Area(
        "average_precision",
        "average precision",
        average_precision,
        average_precision_gradient,
        needs_negatives=False,
        curvature=0.55,
    ),
)
INVALID_RATE = Metric("invalid_rate", "share of invalid decisions", (0, 0, 1, 0), (1, 0, 1, 0), *_NO_ITEMS)
"""The false positive rate of the question "is this an item to ignore?", if it flags invalid decisions."""
REVIEW_RATE = Metric("review_rate", "share of items sent to review", (0, 0, 1, 0), (1, 0, 1, 0), *_NO_ITEMS)
"""The same, if it flags the items in the review band."""
OF_DECISIONS = {metric.name: metric for metric in (INVALID_RATE, REVIEW_RATE)}
"""The metrics that need no labels."""
TOP_K = "top_k_accuracy:"
TOP_K_PATTERN = f"^{TOP_K}([1-9][0-9]{{0,4}})$"
TABLE: dict[str, AnyMetric] = {**_RATIOS, **{metric.name: metric for metric in _OTHERS}, **OF_DECISIONS}
HEADLINE = {name: Statistic(_RATIOS[name]) for name in ("precision", "recall", "f1", "accuracy")}
"""Every estimate has a field for each of these."""
PREVALENCE = Statistic(_RATIOS["prevalence"])
FPR = Statistic(_RATIOS["fpr"])
RATES_OF_POSITIVES = (
    Statistic(Metric("for", "false omission rate", (0, 1, 0, 0), (1, 1, 0, 0), *_ALL_FLAGGED)),
    HEADLINE["precision"],
)
"""The share of positives among the unflagged items, and among the flagged."""


@lru_cache(maxsize=256)
def cost(false_positive: float, false_negative: float) -> Metric:
    """Return the mean cost per item, given what each kind of error costs."""
    return Metric("cost", "cost per item", (0, false_negative, false_positive, 0), (1, 1, 1, 1), *_NO_ITEMS)


def _f_beta(name: str, beta: float) -> Metric:
    """Return Van Rijsbergen's (1979) mean of precision and recall, where recall counts β times as much."""
    return Metric(name, name.upper(), (0, 0, 0, 1 + beta**2), (0, beta**2, 1, 1 + beta**2), *_NEITHER)


def _at_fpr(name: str, level: float) -> OperatingPoint:
    return OperatingPoint(name, f"recall at a false positive rate of {level:g}", FPR, level)


def _at_precision(name: str, level: float) -> OperatingPoint:
    return OperatingPoint(name, f"recall at a precision of {level:g}", HEADLINE["precision"], level)


def _top_k(name: str, k: int) -> Metric:
    """Return the micro recall of a model that flags each item's k highest classes."""
    return Metric(name, f"top-{k} accuracy", (0, 0, 0, 1), (0, 1, 0, 1), *_NO_ITEMS)


def is_of_model(name: str) -> bool:
    """Tell whether this metric is a share of the model's items, which no category's own counts give."""
    return name in OF_DECISIONS or name.startswith(TOP_K)


FAMILIES: dict[str, tuple[Callable[[str, float], AnyMetric], float, float]] = {
    "f": (_f_beta, 0.01, 100),
    "recall_at_fpr:": (_at_fpr, 0, 1),
    "recall_at_precision:": (_at_precision, 0, 1),
}
"""The metrics whose name ends in a number, by what stands before it, with the least and the most that it may
be. Beyond those, Fβ is precision or recall to four digits."""
FAMILY_PATTERN = f"^({'|'.join(FAMILIES)})([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$"


@lru_cache(maxsize=256)
def metric_named(name: str) -> AnyMetric:
    """Return the metric of that name. For `cost`, each error costs 1.

    Raise `KeyError` if there is none, and `ValueError` if the number in its name is out of range.
    """
    if name == "cost":
        return cost(1, 1)
    if top_k := re.fullmatch(TOP_K_PATTERN, name):
        return _top_k(name, int(top_k[1]))
    if name in TABLE or not (found := re.fullmatch(FAMILY_PATTERN, name)):
        return TABLE[name]
    make, least, most = FAMILIES[found[1]]
    if not least <= float(found[2]) <= most:
        raise ValueError(f"The number after `{found[1]}` lies from {least:g} to {most:g}.")
    return make(name, float(found[2]))


def is_within_classes(metric: AnyMetric, labels: tuple[int, ...]) -> bool:
    """Tell whether the metric is made of rates among the items of one of these labels.

    Such a metric is the same at any prevalence.
    """
    if isinstance(metric, Area):
        return metric.needs_negatives and len(labels) > 1
    parts = (
        (_RATIOS["recall"], *metric.constraint.metric.parts)
        if isinstance(metric, OperatingPoint)
        else metric.parts
    )
    return all(any(not any(part.denominator[1 - label :: 2]) for label in labels) for part in parts)


@lru_cache(maxsize=256)
def statistic_of(metric: AnyMetric, paired: bool = False) -> AnyStatistic:
    """Return the model's metric or, if `paired`, its difference from the baseline's."""
    return (
        Statistic(metric, paired) if isinstance(metric, Metric | Compound) else RankStatistic(metric, paired)
    )


def reported(further: Sequence[AnyMetric], paired: bool = False) -> list[AnyStatistic]:
    """Return the statistics of the headline metrics and then of the further ones, each once."""
    metrics = dict.fromkeys([*(statistic.metric for statistic in HEADLINE.values()), *further])
    return [statistic_of(metric, paired) for metric in metrics]
