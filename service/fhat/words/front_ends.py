"""How each front end writes an option or a route, and which of them a message is being worded for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fhat.words.shell import command_line

INNER_FIELDS = {
    "baseline_threshold": "baseline.threshold",
    "baseline_same_order": "baseline.same_order",
    "reference_sampling": "reference.sampling",
    "reference_prevalence": "reference.prevalence",
}
"""The options that stand beside tables for a field of an inner object."""
_COLUMNS = {
    "scores": "score",
    "decisions": "decision",
    "ids": "id",
    "counts": "count",
    "strata": "stratum",
    "inclusion_probabilities": "inclusion_probability",
    "clusters": "cluster",
    "weights": "weight",
    "judge": "judge",
    "members": "member",
    "plan_decisions": "plan_decision",
}
"""The fields that a table has as a column."""
_WITHOUT_FLAG = ("categories", "systems", "candidates", "records", "runs", "probabilities")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_NEXT_ROLE = re.compile(r",(?=\w+=)")


class Json:
    """A JSON request. Options are the request's fields."""

    name = "json"

    def option(self, name: str, value: str) -> str:
        """Return the option with its value, if that is not empty."""
        return _field(INNER_FIELDS[name], value) if name in INNER_FIELDS else self._setting(name, value)

    def _setting(self, name: str, value: str) -> str:
        return _field(name, value)

    def route(self, name: str) -> str:
        """Return what the caller knows the route as."""
        return f"/v1/{name}"

    def limits(self, name: str, text: str) -> str:
        """Return the option with the limits in `text`, such as f1=0.8."""
        return json.dumps({name: _limits(text)})


class Tables(Json):
    """Tables, which have some of a request's fields as their columns."""

    name = "tables"

    def option(self, name: str, value: str) -> str:
        if name in _COLUMNS:
            return f"the column `{_COLUMNS[name]}`"
        return self._setting("by" if name == "slices" else name, value)


class Query(Tables):
    """Tables that are sent to the service, with options in the query string or in a form's fields."""

    def _setting(self, name: str, value: str) -> str:
        return f"`{name}={value}`" if value else f"`{name}`"

    def limits(self, name: str, text: str) -> str:
        return f"{self.option(name, text)} in the query, or in /docs {super().limits(name, text)}"


class Python(Json):
    """Arrays in Python. Options are keywords."""

    name = "python"

    def _setting(self, name: str, value: str) -> str:
        if name == "verbose":
            return "`fhat.render(answer, verbose=True)`"
        return f"`{name}={_literal(name, value)}`" if value else f"`{name}`"

    def route(self, name: str) -> str:
        return f"`fhat.{name}`"

    def limits(self, name: str, text: str) -> str:
        return f"`{name}={json.dumps(_limits(text))}`"


class Frames(Tables, Python):
    """Whole tables in Python."""

    name = "frames"


class Command(Tables):
    """The command line."""

    name = "command"

    def _setting(self, name: str, value: str) -> str:
        if name in _WITHOUT_FLAG:
            return _field(name, value)
        return f"`{command_line(['--' + name.replace('_', '-'), *filter(None, [value])])}`"

    def route(self, name: str) -> str:
        return f"`fhat {name}`"

    def limits(self, name: str, text: str) -> str:
        return self.option(name, text)


class Audit(Command):
    """The trend that ends `fhat audit`, which takes its settings from its folder and has drawn its lists."""

    name = "audit"

    def _setting(self, name: str, value: str) -> str:
        return (
            f"`{name} = {_literal(name, value, ' = ')}` in fhat.toml" if value else f"`{name}` in fhat.toml"
        )

    def route(self, name: str) -> str:
        return "`fhat label FOLDER` or the lists in to-label/" if name == "plan" else super().route(name)


def _literal(name: str, value: str, colon: str = ": ") -> str:
    """Return an option's text as Python writes its value or, with an equals sign for the colon, as TOML."""
    typed: object = value
    if name == "columns":
        typed = dict(pair.split("=", 1) for pair in _NEXT_ROLE.split(value))
    elif name == "classes":
        typed = value.split(",")
    elif name in ("by", "explain"):
        typed = [value]
    elif _NUMBER.fullmatch(value):
        return value
    return json.dumps(typed, ensure_ascii=False, separators=(", ", colon))


def _limits(text: str) -> dict[str, float]:
    return {metric: float(number) for metric, number in (pair.split("=") for pair in text.split(","))}


def _field(name: str, value: str) -> str:
    return f"`{name}: {value}`" if value else f"`{name}`"


JSON, TABLES, PYTHON, FRAMES, COMMAND = Json(), Query(), Python(), Frames(), Command()
AUDIT = Audit()
BY_NAME = {front_end.name: front_end for front_end in (JSON, TABLES, PYTHON, FRAMES, COMMAND, AUDIT)}
HEADER = "Fhat-Wording"
"""By this header, a client has the service word its answer for the client's own front end."""
_CURRENT = ContextVar("front_end", default=JSON)
current = _CURRENT.get


@contextmanager
def worded_for(front_end: Json) -> Iterator[None]:
    """Word all messages in this context for that front end."""
    token = _CURRENT.set(front_end)
    try:
        yield
    finally:
        _CURRENT.reset(token)
