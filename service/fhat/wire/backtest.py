"""The request of `/v1/backtest`. Attribute docstrings are the API's reference."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from fhat.wire.column import Column
from fhat.wire.errors import InputError, path_of
from fhat.wire.fields import Flag, Help
from fhat.wire.model import Model, Name, Share, flaws_of
from fhat.wire.reading import SentInput
from fhat.words import say


def _as_name(value: Any) -> Any:
    """Return a whole number as text, so that trial 1 is the same from a table and from JSON."""
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return str(int(value)) if whole else value


Key: TypeAlias = Annotated[Name, BeforeValidator(_as_name), WithJsonSchema({"type": ["string", "integer"]})]
"""The name of a method, category or trial. A whole number stands for its digits, and so may have any size."""


def _no_percentage(value: Any) -> Any:
    if type(value) in (int, float) and 1 < value <= 100:
        raise InputError("", say("percentage.run", value=value))
    return value


Ratio: TypeAlias = Annotated[Share, BeforeValidator(_no_percentage)]


class Run(Model):
    """One past estimate of a metric, and the truth that came later. Both lie from 0 to 1."""

    method: Key = "default"
    """What made the estimate."""
    category: Key = "default"
    trial: Key = "1"
    """Tells apart the runs of one method and category. Methods are paired on category and trial."""
    estimate: Ratio | None
    """Null if it was undefined."""
    truth: Ratio | None
    """Null if it was undefined."""
    low: Ratio | None = None
    """With `high`, the estimate's interval."""
    high: Ratio | None = None

    @model_validator(mode="after")
    def _whole_interval(self) -> Self:
        if (self.low is None) != (self.high is None):
            missing = "/low" if self.low is None else "/high"
            raise InputError(missing, say("interval_incomplete"))
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError("/low", say("interval_reversed", low=self.low, high=self.high))
        return self


class BacktestRequest(Model):
    """How wrong were past estimates, once the truth came in?"""

    runs: Annotated[list[Run], Field(min_length=1, fail_fast=True)]
    """All of one metric."""
    min: Annotated[Ratio, Flag(Help.QUESTION, "The minimum at which a model would have shipped.", "X")] = 0.75
    """The minimum at which a model would have been deployed."""
    min_levels: Annotated[
        list[Ratio],
        Field(fail_fast=True),
        Flag(Help.QUESTION, "Further minimums, for each method's loss curve.", "X,..."),
    ] = Field(default_factory=list)
    """Further minimums, for each method's `loss_curve`."""
    input: SentInput | None = None
    """Filled in where the request is made from tables, and returned in the answer."""

    @field_validator("min", mode="before")
    @classmethod
    def _one_minimum(cls, value: Any) -> Any:
        if isinstance(value, list):
            raise InputError("", say("min_is_list"))
        return value

    @field_validator("runs", "min_levels", mode="before")
    @classmethod
    def _within_limits(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, list) and info.context is not None:
            limit, what = ("max_runs", "runs") if info.field_name == "runs" else ("max_levels", "minimums")
            info.context.check(limit, len(value), what)
        return value

    @field_validator("runs", mode="wrap")
    @classmethod
    def _each_once(cls, sent: Any, read: ValidatorFunctionWrapHandler) -> list[Run]:
        column = sent if isinstance(sent, Column) else Column(sent)
        try:
            runs: list[Run] = read(column.values)
        except ValidationError as error:
            flaw = flaws_of(error)[0]
            position, key, *_ = *path_of(flaw.pointer), "", ""
            raise column.error(flaw.message, int(position) if position else None, key) from None
        seen: dict[tuple[str, str, str], int] = {}
        for at, run in enumerate(runs):
            first = seen.setdefault((run.method, run.category, run.trial), at)
            if first != at:
                raise column.error(
                    say(
                        "run_twice",
                        method=run.method,
                        category=run.category,
                        trial=run.trial,
                        place=column.place(first),
                    ),
                    at,
                )
        return runs
