"""The fields that name metrics: lists of names, and limits by name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from fhat.stats.metrics.statistic import Metric
from fhat.stats.metrics.table import (
    FAMILIES,
    FAMILY_PATTERN,
    TABLE,
    TOP_K_PATTERN,
    AnyMetric,
    cost,
    metric_named,
)
from fhat.wire.errors import InputError, pointer, within
from fhat.wire.model import Model, Name
from fhat.wire.names import closest
from fhat.words import say

_MOST_COST = 1e15
"""The highest cost of an error. Times any number of items, it is still far from overflow."""
_NAMES = (*TABLE, "cost")
_PATTERNS = (FAMILY_PATTERN, TOP_K_PATTERN)
_EXAMPLES = ("f2", "recall_at_fpr:0.01", "recall_at_precision:0.9", "top_k_accuracy:3")


def _known(name: str) -> AnyMetric:
    try:
        return metric_named(name)
    except ValueError as error:
        raise InputError("", say("metric_unknown.range", name=name, error=error)) from None
    except KeyError:
        examples = _EXAMPLES if name.partition(":")[0] + ":" in FAMILIES else ()
        near = closest(name, examples[1:] or [*_NAMES, *_EXAMPLES])
        hint = (
            say("did_you_mean", name=near)
            if near
            else say("metrics_known", names=", ".join([*_NAMES, *_EXAMPLES]))
        )
        raise InputError("", say("metric_unknown", name=name, hint=hint)) from None


def _checked_name(name: str) -> str:
    return _known(name).name


@dataclass(frozen=True)
class _Limits:
    """What one field of limits takes."""

    ways: tuple[int, ...]
    """The values of `better` that its metrics may have."""
    instead: str | None
    """The field in which any other metric belongs."""
    example: str
    of_values: bool = True
    """False where a limit is on a difference, which is from 0 to the range's width."""
    may_be_empty: bool = False

    def _range(self, metric: AnyMetric) -> tuple[float, float]:
        least, most = (0, _MOST_COST) if metric.name == "cost" else metric.range
        return (least, most) if self.of_values else (0, most - least)

    def check(self, sent: dict[str, float | None]) -> dict[str, float]:
        for name, limit in sent.items():
            with within(pointer(name)):
                metric = _known(name)
                least, most = self._range(metric)
                if limit is not None and metric.better not in self.ways:
                    key = {1: "takes_minimum", -1: "takes_maximum", 0: "cannot_drop"}[metric.better]
                    raise InputError("", say(key, metric=metric.title, field=self.instead))
                if limit is not None and not least <= limit <= most:
                    raise InputError("", say("limit_out_of_range", limit=limit, least=least, most=most))
        limits = {name: limit for name, limit in sent.items() if limit is not None}
        if not (limits or self.may_be_empty):
            raise InputError("", say("no_metric", example=self.example))
        # In the table's order, so that the order of the keys changes no answer.
        return {name: limits[name] for name in (*_NAMES, *sorted(limits)) if name in limits}

    def _schema(self, metric: AnyMetric) -> dict[str, Any]:
        least, most = self._range(metric)
        number = {"type": "number", "minimum": least, "maximum": most}
        return {"anyOf": [number, {"type": "null"}], "default": None}

    def type(self) -> Any:
        named = {
            metric.name: self._schema(metric)
            for metric in map(metric_named, _NAMES)
            if metric.better in self.ways
        }
        schema = {"type": "object", "properties": named, "additionalProperties": False}
        if 1 in self.ways:
            schema["patternProperties"] = dict.fromkeys(_PATTERNS, self._schema(metric_named("f2")))
        checks = (BeforeValidator(_whole_keys), AfterValidator(self.check))
        return Annotated[dict[Name, float | None], *checks, WithJsonSchema(schema)]


def _whole_keys(sent: Any) -> Any:
    """Refuse a metric's name that was split, since TOML reads a bare key with a dot as two."""
    for name, value in sent.items() if isinstance(sent, dict) else ():
        if isinstance(value, dict) and len(value) == 1 and str(key := next(iter(value))).isdigit():
            raise InputError(pointer(name), say("key_unquoted", name=name, key=key))
    return sent


if TYPE_CHECKING:
    Minimums: TypeAlias = dict[str, float]
    Maximums = Minimums
    SliceMinimums = Minimums
    SliceMaximums = Minimums
    Drops = Minimums
    Gaps = Minimums
else:
    Minimums = _Limits((0, 1), "at_most", "f1=0.8").type()
    Maximums = _Limits((0, -1), "require", "fpr=0.01").type()
    SliceMinimums = _Limits((0, 1), "slice_at_most", "f1=0.8", may_be_empty=True).type()
    SliceMaximums = _Limits((0, -1), "slice_require", "fpr=0.01", may_be_empty=True).type()
    Drops = _Limits((-1, 1), None, "f1=0.02", of_values=False).type()
    Gaps = _Limits((-1, 0, 1), None, "recall=0.1", of_values=False).type()

KnownMetric: TypeAlias = Annotated[
    Name,
    AfterValidator(_checked_name),
    WithJsonSchema(
        {
            "anyOf": [
                {"enum": list(_NAMES), "type": "string"},
                *({"type": "string", "pattern": pattern} for pattern in _PATTERNS),
            ]
        }
    ),
]
_Cost: TypeAlias = Annotated[float, Field(ge=0, le=_MOST_COST)]


class ErrorCosts(Model):
    """What each kind of error costs, in any one unit."""

    false_positive: _Cost
    false_negative: _Cost

    @model_validator(mode="after")
    def _not_free(self) -> Self:
        if max(self.false_positive, self.false_negative) < 1 / _MOST_COST:
            raise InputError("", say("costs_all_zero"))
        return self

    def metric(self) -> Metric:
        """Return the metric `cost`, at these prices."""
        return cost(self.false_positive, self.false_negative)
