"""The English of errors and notices. Other packages name a code and its parameters, and get a message.

A template is a format string. Its parameters are filled in once and never read again, so a user's text stays
as it is. Beside Python's own syntax, a template has these:

    {name!r}                  a user's value, in quotes and cut to length
    {names!l}                 the first few of a list of them
    {count!p}                 an "s" unless the count is 1
    {field!o}                 the option that a parameter names
    {option.scale}            an option, as the front end at hand writes it
    {option.scale:margin}     an option with a value
    {route.plan}              a route, or its command
    {limits.require:f1=0.8}   an option that takes limits, ready to paste
"""

import math
import string
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from fhat.words import (
    file_errors,
    input_notices,
    notices,
    of_front_ends,
    request_errors,
    route_errors,
    service_errors,
    table_errors,
)
from fhat.words.front_ends import current

_CATALOGUES = (
    file_errors,
    input_notices,
    notices,
    of_front_ends,
    request_errors,
    route_errors,
    service_errors,
    table_errors,
)
TEMPLATES = {key: text for catalogue in _CATALOGUES for key, text in catalogue.TEMPLATES.items()}
_LONGEST_VALUE = 60
"""Of a value in a message, so that the remedy stays in sight."""
_MOST_LISTED = 12
"""Names that fit a line or two of a message."""
_LONGEST_PARAMETER = 200
"""A longer text is a misplaced document, and no name."""


@dataclass(frozen=True)
class Message:
    """What was seen and what to do about it, as data and in English."""

    code: str
    parameters: Mapping[str, Any]
    text: str

    def __str__(self) -> str:
        return self.text


def say(key: str, /, **parameters: Any) -> Message:
    """Return the message of a template. Its code is the key, up to any dot that picks one of its wordings."""
    text = _Formatter().vformat(TEMPLATES[key], (), _MARKUP | parameters)
    plain = {name: _plain(value) for name, value in parameters.items()}
    return Message(key.partition(".")[0], plain, text.strip())


def option(name: str, value: object = "") -> str:
    """Return an option, and perhaps its value, as the front end at hand writes it."""
    return current().option(name, str(value))


def route(name: str) -> str:
    """Return a route as the front end at hand knows it."""
    return current().route(name)


def limits(name: str, text: str) -> str:
    """Return an option with limits such as f1=0.8, as the front end at hand takes it."""
    return current().limits(name, text)


def shown(value: object) -> str:
    """Return a caller's value, cut to fit a message."""
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def listed(names: Iterable[object]) -> str:
    """Return the first few of a caller's names, for a message."""
    every = list(names)
    rest = f" and {len(every) - _MOST_LISTED:,} more" if len(every) > _MOST_LISTED else ""
    return ", ".join(map(shown, every[:_MOST_LISTED])) + rest


def _plain(value: Any) -> Any:
    """Return a parameter as JSON has it, and no larger than a reader needs. A message becomes its code."""
    if isinstance(value, Message):
        return value.code
    if isinstance(value, str):
        return value[:_LONGEST_PARAMETER]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Collection):
        return [_plain(entry) for entry in islice(value, _MOST_LISTED)]
    if isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)[:_LONGEST_PARAMETER]


class _Term:
    """A field of a template that is worded by a function of its attribute and its format."""

    def __init__(self, word: Callable[..., str], *path: str) -> None:
        self._word, self._path = word, path

    def __getattr__(self, name: str) -> "_Term":
        return _Term(self._word, name)

    def __format__(self, value: str) -> str:
        return self._word(*self._path, *filter(None, [value]))


class _Formatter(string.Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return value if conversion is None else _CONVERSIONS[conversion](value)


_MARKUP = {"option": _Term(option), "route": _Term(route), "limits": _Term(limits)}
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "r": shown,
    "l": listed,
    "p": lambda count: "" if count == 1 else "s",
    "o": lambda name: _Term(option, name),
}


def capitalized(text: str) -> str:
    """Return the text with a capital first letter. Unlike `str.capitalize`, it leaves "ROC AUC" as it is."""
    return text[:1].upper() + text[1:]
