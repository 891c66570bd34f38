"""An answer's numbers as flat rows, for a data frame and for an experiment tracker."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, TypeAlias, get_args

from fhat.operations.backtest import BacktestAnswer
from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.choose import ChooseAnswer
from fhat.operations.estimate import EstimateAnswer
from fhat.operations.gate.answer import Checked, GateAnswer
from fhat.operations.gate.checks import Check
from fhat.operations.matrix import MatrixAnswer
from fhat.operations.plan import PlanAnswer
from fhat.operations.trend.answer import TrendAnswer
from fhat.stats.estimators.finding import Metrics
from fhat.stats.metrics.table import HEADLINE, is_of_model
from fhat.stats.types import Basis, Verdict
from fhat.wire.requests import Over

Place: TypeAlias = Mapping[str, str]
"""Whose number it is, by those of `_PLACES` that apply. The model as a whole has none."""
_PLACES = ("candidate", "system", "method", "average", "category", "by", "slice")
_EVERY_FRAMES_PLACES = {"category", "by", "slice"}
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][\w -]{0,39}", re.ASCII)
"""Every store of MLflow takes these characters, and five such parts stay within its 250."""
_KEPT = 31
"""The characters that are kept of any other name, so that it is as long with its checksum."""


@dataclass(frozen=True)
class Figure:
    """One metric of one place. A check also has its limit and its verdict, and its bounds are one-sided."""

    place: Place
    metric: str
    value: float | None
    low: float | None = None
    high: float | None = None
    basis: Basis | None = None
    check: Mapping[str, float | Verdict | None] = field(default_factory=dict)


def _category(name: str, among: Sized) -> Place:
    """Return a category's place. The one category of a request that names none is the model as a whole."""
    return {} if name == "default" and len(among) == 1 else {"category": name}


def _estimated(place: Place, found: Metrics | None, ending: str = "") -> Iterator[Figure]:
    if found is None:
        return
    for name in dict.fromkeys([*HEADLINE, *found.metrics]):
        interval = found.interval(name)
        whose = _of_model(place) if is_of_model(name) else place
        yield Figure(whose, name + ending, interval.value, interval.low, interval.high, found.basis)


def _of_model(place: Place) -> Place:
    return {key: name for key, name in place.items() if key not in ("average", "category")}


def _check(place: Place, check: Check, is_multiclass: bool) -> Figure:
    if check.over != "each":
        place = {**place, "average": check.over}
    if check.kind == "min_categories" or is_of_model(check.metric):
        place = _of_model(place)
    if is_multiclass and check.metric == "accuracy" and "category" not in place:
        place = _of_model(place)
    if check.by is not None:
        place = {**place, "by": check.by}
    ending = {"max_drop": "_change", "max_gap": "_gap", "min_categories": "_passing"}.get(check.kind, "")
    limits = {"min": check.min if check.max is None else None, "max": check.max, "verdict": check.verdict}
    return Figure(place, check.metric + ending, check.value, check.low, check.high, check.basis, limits)


def _checked(place: Place, owner: Checked, is_multiclass: bool) -> Iterator[Figure]:
    yield from (_check(place, check, is_multiclass) for check in owner.checks)
    for slice in owner.slices:
        within = {**place, "by": slice.by, "slice": slice.value}
        yield from (_check(within, check, is_multiclass) for check in slice.checks)


def _fields(place: Place, source: object, names: Iterable[str], ending: str = "") -> Iterator[Figure]:
    """Yield numbers that have no bounds."""
    return (Figure(place, name + ending, getattr(source, name)) for name in names if source)


@singledispatch
def _figures(answer: object) -> Iterator[Figure]:
    raise TypeError(type(answer))


@_figures.register
def _of_estimate(answer: EstimateAnswer) -> Iterator[Figure]:
    for name in ("accuracy", "invalid_rate", "review_rate"):
        if found := getattr(answer, name):
            basis = answer.overall.basis if name == "accuracy" and answer.overall else "labels"
            yield Figure({}, name, found.value, found.low, found.high, basis)
    if len(answer.categories) > 1:
        whole: Place = {}
        wholes = [(whole, answer.overall, answer.macro, answer.weighted)]
        wholes += [
            ({"by": slice.by, "slice": slice.value}, slice.best, slice.macro, slice.weighted)
            for slice in answer.slices
        ]
        for place, *averages in wholes:
            for name, average in zip(("micro", "macro", "weighted"), averages, strict=True):
                yield from _estimated({**place, "average": name}, average)
    for category in answer.categories:
        within = _category(category.name, answer.categories)
        yield from _estimated(within, category.best)
        yield from _estimated(within, category.difference, "_change")
        for slice in category.slices:
            yield from _estimated({**within, "by": slice.by, "slice": slice.value}, slice.best)


@_figures.register
def _of_gate(answer: GateAnswer) -> Iterator[Figure]:
    is_multiclass = answer.estimate.accuracy is not None
    yield from _checked({}, answer, is_multiclass)
    for category in answer.categories:
        yield from _checked(_category(category.name, answer.categories), category, is_multiclass)
    yield from _of_estimate(answer.estimate)


@_figures.register
def _of_choice(answer: ChooseAnswer) -> Iterator[Figure]:
    for candidate in answer.candidates:
        place = {"candidate": candidate.name} if len(answer.candidates) > 1 else {}
        yield from _checked(place, candidate, is_multiclass=False)
        for category in candidate.categories:
            within = {**place, **_category(category.name, candidate.categories)}
            yield from _checked(within, category, is_multiclass=False) if candidate.categories[1:] else ()
            yield from _fields(within, category, ["threshold"])
        yield Figure(place, answer.objective, candidate.value)
        if candidate.review:
            yield Figure(place, "review_from", candidate.review[0])
            yield Figure(place, "review_to", candidate.review[1])


@_figures.register
def _of_trend(answer: TrendAnswer) -> Iterator[Figure]:
    for category in answer.categories:
        place = _category(category.name, answer.categories)
        yield from _estimated(place, category.pooled)
        yield Figure(place, "alarm", float(category.alarm.raised))
        for slice in category.slices:
            yield from _estimated({**place, "by": slice.by, "slice": slice.value}, slice.pooled)


@_figures.register
def _of_matrix(answer: MatrixAnswer) -> Iterator[Figure]:
    systems = [({"system": system.name}, system.categories) for system in answer.systems]
    for place, categories in systems or [({}, answer.categories)]:
        for category in categories:
            within = {**place, **_category(category.name, categories)}
            levels = answer.precision_levels, category.recall_at_precision, category.certified_points
            for precision, recall, certified in zip(*levels, strict=True):
                low = certified.recall if certified else None
                yield Figure(within, f"recall_at_precision:{precision}", recall, low, basis=category.basis)


@_figures.register
def _of_plan(answer: PlanAnswer) -> Iterator[Figure]:
    for category in answer.categories:
        yield from _fields(_category(category.name, answer.categories), category, ["budget"])
        yield from _fields(
            _category(category.name, answer.categories),
            category.forecast,
            ["chance_of_verdict", "labels_needed"],
        )


@_figures.register
def _of_calibration(answer: CalibrateAnswer) -> Iterator[Figure]:
    for category in answer.categories:
        for ending, found in {"_before": category.before, "_after": category.after}.items():
            yield from _fields(
                _category(category.name, answer.categories), found, ["ece", "brier", "log_loss"], ending
            )


@_figures.register
def _of_backtest(answer: BacktestAnswer) -> Iterator[Figure]:
    for method in answer.methods:
        place = {"method": method.name}
        yield from _fields(place, method, ["bias", "mean_absolute_error", "expected_loss"])
        for category in method.categories:
            yield from _fields(
                {**place, "category": category.name}, category, ["bias", "mean_absolute_error"]
            )


def _distinct(answer: object) -> list[Figure]:
    """Return every check of the answer, and the first other figure of each place and metric that has none."""
    found, seen = [], set()
    for figure in _figures(answer):
        key = (frozenset(figure.place.items()), figure.metric)
        if figure.check or key not in seen:
            found.append(figure)
        seen.add(key)
    return found


def as_frame(answer: object) -> Any:
    """Return the figures as a pandas frame."""
    import pandas

    figures = _distinct(answer)
    used = _EVERY_FRAMES_PLACES.union(*(figure.place for figure in figures))
    rows = [{**figure.place, **vars(figure), **figure.check} for figure in figures]
    checks = ["min", "max", "verdict"] if isinstance(answer, GateAnswer | ChooseAnswer) else []
    columns = [
        *(name for name in _PLACES if name in used),
        "metric",
        "value",
        "low",
        "high",
        "basis",
        *checks,
    ]
    numbers = {name: float for name in ("value", "low", "high", "min", "max") if name in columns}
    return pandas.DataFrame(rows, columns=columns).astype(numbers)


def _part(name: str) -> str:
    """Return a user's name as a part of a metric's. A checksum keeps those apart that had to be changed."""
    if _PLAIN_NAME.fullmatch(name) and name not in get_args(Over):
        return name
    kept = re.sub(r"\W", "_", name[:_KEPT], flags=re.ASCII)
    return f"{kept}_{zlib.crc32(name.encode(errors='replace')):08x}"


def as_metrics(answer: object) -> dict[str, float]:
    """Return the figures that are defined, by names such as `billing.language.de.recall_low`."""
    metrics = {"passed": float(bool(answer))} if isinstance(answer, GateAnswer | ChooseAnswer) else {}
    for figure in _distinct(answer):
        place = figure.place
        parts = [place[key] if key == "average" else _part(place[key]) for key in _PLACES if key in place]
        name = ".".join([*parts, re.sub(r"[^\w.-]", "_", figure.metric)])
        for ending, number in {"": figure.value, "_low": figure.low, "_high": figure.high}.items():
            if number is not None and math.isfinite(number):
                metrics.setdefault(name + ending, float(number))
    return metrics
