"""Cells, facts and notices that several routes share."""

import math
from collections.abc import Iterable, Sequence, Sized
from typing import Protocol

from fhat.operations.choose import ChooseAnswer
from fhat.operations.estimate import EstimateAnswer
from fhat.operations.gate.answer import GateAnswer
from fhat.operations.matrix import Matrix, MatrixAnswer, SystemMatrix
from fhat.operations.matrix.category_curve import CategoryReach
from fhat.operations.trend.answer import TrendAnswer
from fhat.reports.rows import Cell, Notice, Span
from fhat.reports.words import level, some
from fhat.stats import types
from fhat.stats.estimators.finding import Metrics
from fhat.stats.metrics.table import HEADLINE, metric_named
from fhat.stats.types import Basis
from fhat.wire.digits import Digits

MAIN_METRICS = ("precision", "recall", "f1")
"""The metrics that get a column. Accuracy is near 1 for any rare category, so it stands with the counts."""
_REACHES = (0.05, 0.1, 0.2, 0.5)
"""Round ends for an axis."""

_SMALL, _FINE_DIGITS = 0.02, 4
"""An interval that ends below the first shows too little in three digits."""

_MILD = {
    "counts_labelled",
    "items_ignored",
    "judge_grades",
    "labels_ignored",
    "macro_incomplete",
    "matrix_estimated",
    "no_positives",
    "one_look",
    "prevalence_adjusted",
    "scores_clipped",
    "single_trial",
    "training_set_biased",
}
"""Notices that explain. Any other, known here or not, is shown as a warning."""


class _Sliced(Protocol):
    @property
    def by(self) -> str: ...
    @property
    def value(self) -> str: ...


class Owner(Protocol):
    """A category, a system or a method, which has notices of its own."""

    @property
    def name(self) -> str: ...
    @property
    def notices(self) -> Sequence[types.Notice]: ...


def number(text: str, detail: str = "") -> Cell:
    return Cell(text, detail, "number")


def count(value: float | None) -> Cell:
    return number("-" if value is None else f"{value:,.0f}")


def forecast(labels: int | None, between: Sequence[int | None] | None) -> Cell:
    """Return a cell for a number of labels, with its range if it has one."""
    text = "unknown" if labels is None else f"{labels:,}"
    if not between or between[0] is None:
        return number(text)
    low, high = between
    return number(text, f"({low:,} to {high:,})" if high else f"({low:,} or more)")


def category(name: str, among: Sized) -> Cell:
    """Return a cell for a category's name, empty for a request's one unnamed category so the column goes."""
    return Cell("" if len(among) == 1 and name == "default" else name, kind="category")


def basis(name: Basis | None) -> Cell:
    return Cell(name, kind="basis") if name else Cell("none")


def basis_of(estimate: Metrics | None) -> Cell:
    return basis(estimate.basis if estimate else None)


def p_value(value: float | None) -> Cell:
    """Return a cell for a p-value, which is never rounded across the customary 0.05."""
    return number("-" if value is None else "<0.001" if value < 0.001 else Digits(limit=0.05).value(value))


def spanning(span: Span) -> Cell:
    """Return a cell for a value and its bounds.

    An axis that reaches below 0 is of differences or correlations, which get a sign.
    """
    # A small rate needs more digits: a false positive rate of 0.0004 is not 0.
    places = _FINE_DIGITS if span.least == 0 < span.high < _SMALL else 3
    digits = Digits(places, span.least < 0, span.limit, span.is_maximum)
    return Cell(digits.value(span.value), "[{}, {}]".format(*digits.bounds(span.low, span.high)), span=span)


def axis(metric: str, numbers: Iterable[float | None], is_difference: bool = False) -> tuple[float, float]:
    """Return the ends of an axis for these values of a metric. Where lower is better, they may be tiny."""
    row = metric_named(metric)
    known = [abs(value) for value in numbers if value is not None]
    if row.better > 0 and not is_difference:
        return row.range
    largest = max(known, default=0)
    end = reach(known) if row.better > 0 and largest <= 1 else 1.25 * largest or 1.0
    return -end * is_difference, end


def has_metric(estimate: Metrics, metric: str) -> bool:
    """Tell whether the estimate has the metric. A category has none of those of the whole model."""
    return metric in HEADLINE or metric in estimate.metrics


def ends(estimates: Iterable[Metrics | None], metric: str) -> list[float | None]:
    """Return both bounds of the metric from each of the estimates that has it."""
    return [
        end
        for estimate in estimates
        if estimate and has_metric(estimate, metric)
        for end in (estimate.interval(metric).low, estimate.interval(metric).high)
    ]


def further_metrics(answer: EstimateAnswer) -> list[str]:
    """Return the names of the further metrics that the estimate was asked for."""
    best = next((category.best for category in answer.categories if category.best), None)
    return list(found.metrics) if (found := answer.overall or best) else []


def estimated(
    estimate: Metrics | None, metric: str, ends: tuple[float, float], claim: float | None = None
) -> Cell:
    """Return a cell for the estimate of a metric, on an axis with those ends."""
    if estimate is None:
        return Cell("unknown")
    if not has_metric(estimate, metric):
        return Cell("")
    interval = estimate.interval(metric)
    if interval.value is None or interval.low is None or interval.high is None:
        return Cell("undefined")
    numbers = interval.value, interval.low, interval.high
    return spanning(Span(*numbers, estimate.basis, claim=claim, least=ends[0], most=ends[1]))


def slice_name(slice: _Sliced) -> Cell:
    """Return a cell that names the slice by its column and its value."""
    return Cell(f"{slice.by}: {slice.value or '(empty)'}", kind="category")


def reach(numbers: Iterable[float | None]) -> float:
    """Return half the length of an axis around 0 that holds these differences."""
    largest = max((abs(value) for value in numbers if value is not None), default=0)
    return next((end for end in _REACHES if largest < end), 1.0)


def round_axis(numbers: Sequence[float]) -> tuple[float, float]:
    """Return the ends of a chart's axis that holds these numbers, and whose five steps are round."""
    least, most = min(numbers), max(numbers)
    unit = 10.0 ** math.floor(math.log10((most - least) / 5 or 1))
    steps = (unit * factor for factor in (1, 2, 4, 5, 10, 20))
    step = next(size for size in steps if (math.ceil(most / size) - 5) * size <= least)
    top = math.ceil(most / step) * step
    bottom = max(top - 5 * step, 0) if least >= 0 else top - 5 * step
    return bottom, bottom + 5 * step


def titled(route: str, answer: EstimateAnswer | GateAnswer | ChooseAnswer | TrendAnswer) -> str:
    return f"{route} of {answer.model}" if answer.model else route


def name_of(system: Matrix | CategoryReach) -> str:
    """Return the system's name, which is empty for the only system of a matrix."""
    return system.name if isinstance(system, SystemMatrix | CategoryReach) else ""


def of_system(title: str, system: Matrix) -> str:
    return f"{title}: {name_of(system)}" if name_of(system) else title


def bases_of(systems: Sequence[Matrix | CategoryReach]) -> str:
    """Return in words the basis that the systems share, or else each one's."""
    bases = {system.basis for system in systems}
    if len(bases) == 1:
        return str(bases.pop())
    return ", ".join(f"{system.basis} for '{name_of(system)}'" for system in systems)


def terms(answer: EstimateAnswer | ChooseAnswer | MatrixAnswer | TrendAnswer) -> list[str]:
    scope = "for future items" if answer.scope == "future" else "for this batch only"
    return [f"{level(answer.confidence)} confidence", scope]


def notices(
    general: Iterable[types.Notice], owners: Sequence[Owner], noun: str = "categories"
) -> list[Notice]:
    """Return the general notices, and one for each code among the owners', with warnings first."""
    found = [Notice(notice.code, notice.code not in _MILD, notice.message, ()) for notice in general]
    codes: dict[str, dict[str, list[str]]] = {}
    for owner in owners:
        for notice in owner.notices:
            codes.setdefault(notice.code, {}).setdefault(notice.message, []).append(owner.name)
    for code, messages in codes.items():
        names = list(dict.fromkeys(name for whose in messages.values() for name in whose))
        if len(names) == 1:
            text = f"In {some(names)}: " * (len(owners) > 1) + " ".join(messages)
            found.append(Notice(code, code not in _MILD, text, ()))
            continue
        where = f"In {len(names):,} of {len(owners):,} {noun}: {some(names)}."
        if len(names) == len(owners):
            where = f"In both {noun}." if len(names) == 2 else f"In all {len(names):,} {noun}."
        of_first = [message for message, whose in messages.items() if names[0] in whose]
        example = f" For {some(names[:1])}:" if len(messages) > len(of_first) else ""
        text = f"{where}{example} {' '.join(of_first)}"
        found.append(Notice(code, code not in _MILD, text, list(messages.items())))
    return sorted(found, key=lambda notice: not notice.serious)
