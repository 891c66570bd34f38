"""Options as text, from a query string, a form or a command line, as the fields of a request."""

import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError, Unreadable, pointer, within
from fhat.wire.fields import plain_types
from fhat.wire.item_fields import ROLES
from fhat.wire.json_body import read_json
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from fhat.wire.model import validate
from fhat.wire.names import nearest
from fhat.wire.table_options import TableOptions, settings_of
from fhat.words import say

_OF_LAYOUT = [field.name for field in fields(Layout)]
_TRUTHS = {"true": True, "1": True, "yes": True, "": True, "false": False, "0": False, "no": False}
_OF_METRICS = ("target", "metrics", "maximize", "minimize")
"""The options whose values name metrics. These may be in any letter case, as the keys of pairs may."""
_MAXIMUMS = ("at_most", "slice_at_most", "max_gap")
"""The options whose pairs may be written with <=, as the others' may with >=."""
_PAIR_END = re.compile(r",(?=\s*[\w.:]+\s*[=><])")


def read_options(route: str, options: Iterable[tuple[str, str]], limits: Limits) -> dict[str, Any]:
    """Return the options as typed settings. An object or a list may be spread over repeats of an option."""
    known = settings_of(route)
    settings: dict[str, Any] = {}
    for name, text in options:
        if name not in known:
            raise InputError(pointer(name), say("option_unknown", name=name, hint=nearest(name, known)))
        text = text.lower() if name in _OF_METRICS else text
        value = _value(name, text.strip(), set(plain_types(known[name].annotation)), limits)
        is_new = name not in settings
        earlier = settings.setdefault(name, value)
        if is_new:
            continue
        if isinstance(earlier, list) and isinstance(value, list):
            earlier.extend(value)
        elif isinstance(earlier, dict) and isinstance(value, dict) and not earlier.keys() & value.keys():
            earlier.update(value)
        else:
            raise InputError(pointer(name), say("given_twice", name=name))
    return settings


def read_object(name: str, text: str, limits: Limits) -> Any:
    """Return the JSON value of one field, held to the same rules as in a JSON body."""
    try:
        document = read_json(f'{{"{name}":{text}}}'.encode(errors="replace"), limits)
    except Unreadable:
        raise Unreadable(pointer(name), say("json_invalid.option")) from None
    except InputError as error:
        raise error.below("" if error.faults[0].pointer else pointer(name)) from None
    if len(document) > 1:
        raise InputError(pointer(name), say("several_json_values"))
    return document[name]


def take_layout(settings: dict[str, Any], limits: Limits) -> Layout:
    """Remove from `settings` those that say how to read tables, and return them as a layout."""
    given = {name: settings.pop(name) for name in _OF_LAYOUT if name in settings}
    validate(TableOptions, {name: given[name] for name in given.keys() & TableOptions.model_fields}, limits)
    validate(BatchRequest, {name: given[name] for name in given.keys() - TableOptions.model_fields}, limits)
    return Layout(**{name: value for name, value in given.items() if value is not None})


def _value(name: str, text: str, kinds: set[Any], limits: Limits) -> Any:
    if text.startswith(("{", "[")) and (str not in kinds or kinds & {dict, list}):
        return read_object(name, text, limits)
    with within(pointer(name)):
        if not kinds & {dict, list}:
            return _scalar(name, text, kinds)
        limits.check("max_categories", text.count(","), "values in an option")
        if name == "review":
            return text if text == "search" else [_scalar(name, end, {float}) for end in text.split(",")]
        if name.endswith("prevalence"):
            return _shares(text)
        if dict in kinds:
            return _pairs(name, text, kinds)
        return [_scalar(name, piece.strip(), kinds) for piece in text.split(",")]


def _shares(text: str) -> Any:
    """Parse a share such as `0.02`, a range such as `0.01,0.03`, or either by name: `cat=0.1,dog=0.2,0.3`."""
    found: dict[str | None, list[float]] = {}
    name = None
    for piece in text.split(","):
        key, equals, number = (part.strip() for part in piece.rpartition("="))
        if equals and (key in found or None in found):
            raise InputError(pointer(key), say("given_twice.share"))
        name = key if equals else name
        try:
            found.setdefault(name, []).append(float(number))
        except ValueError:
            raise InputError("", say("not_a_number.share", number=number)) from None
    shares = {name: ends if len(ends) > 1 else ends[0] for name, ends in found.items()}
    return shares.get(None, shares)


def _pairs(name: str, text: str, kinds: set[Any]) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for pair in _PAIR_END.split(text) if text or float not in kinds else ():
        key, equals, value = (piece.strip() for piece in pair.partition("="))
        key = key.removesuffix("<" if name in _MAXIMUMS else ">").strip().lower()
        if not equals:
            example = "score=probability" if str in kinds else "f1=0.8"
            raise InputError("", say("not_a_pair", pair=pair, example=example))
        if key in pairs:
            raise InputError(pointer(key), say("given_twice.key", key=key))
        pairs[key] = _scalar(name, value, kinds)
    return pairs


def _scalar(name: str, text: str, kinds: set[Any]) -> Any:
    if str in kinds:
        return text
    kind, wanted = (int, "a whole number") if int in kinds else (float, "a number such as 0.8")
    try:
        if bool in kinds:
            wanted = "true or false"
            return _TRUTHS[text.lower()]
        if kinds & {int, float}:
            return kind(text)
    except (KeyError, ValueError):
        raise InputError("", say("option_value_invalid", text=text, wanted=wanted)) from None
    if name in ROLES:
        raise InputError("", say("option_is_column", name=name, role=ROLES[name].name))
    raise InputError("", say("option_is_column.or_part", name=name))
