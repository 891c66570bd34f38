"""The policy file, `fhat.toml`. It is a stored format. Attribute docstrings are its reference."""

import tomllib
from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import Field, create_model

from fhat.stats.types import Scale
from fhat.wire.errors import InputError, Unreadable, within
from fhat.wire.fields import InPolicy, marked
from fhat.wire.formats.grid import Source
from fhat.wire.formats.text import decode
from fhat.wire.metric_fields import Maximums, Minimums
from fhat.wire.model import Model, Name, Prevalence, validate
from fhat.wire.requests import LIMIT_FIELDS
from fhat.wire.table_options import DECLARING
from fhat.words import say
from fhat.words.front_ends import JSON, worded_for

VERSION = 1
OF_REFERENCE = ("reference_sampling", "reference_prevalence")
"""The keys that describe a table of the reference."""
_MAX_BYTES = 2**20
"""The size of the largest policy: room for 10,000 categories. The TOML parser is slow, so no more."""
_FIRST_KEYS = """
    version require categories max_drop over min_categories trust confidence scope sampling costs threshold
    baseline_threshold scale model task classes columns positive systems
"""
"""The keys that format 1 began with, in the order of its schema. None may ever go. Later keys follow them."""


class CategoryPolicy(Model):
    """What one category must reach, and where it is cut."""

    require: Minimums | None = None
    """Minimums. They replace the file's top-level `require` for this category."""
    threshold: float | None = None
    """An item is flagged when `score >= threshold`."""
    at_most: Maximums | None = None
    """Maximums. They replace the file's top-level `at_most` for this category."""
    prevalence: Prevalence | None = None
    """With `sampling = "by_class"`: its share in production."""


class SystemPolicy(Model):
    """One of the systems that `matrix` compares."""

    scale: Scale | None = None
    threshold: float | None = None


class _OwnKeys(Model):
    """The keys that are not simply a field of a request."""

    version: Literal[1] = 1
    """The version of this file's format."""
    categories: dict[Name, CategoryPolicy] | None = None
    """By name. Each must be in the scores."""
    systems: dict[Name, SystemPolicy] | None = None
    """By name, for `matrix`."""


def _keys() -> dict[str, Any]:
    """Return the type and the default of each key. A setting has its field's type, and may be left out."""
    keys: dict[str, Any] = dict.fromkeys(_FIRST_KEYS.split())
    keys |= {name: (field.annotation, field) for name, field in _OwnKeys.model_fields.items()}
    for request in DECLARING:
        for name, mark in marked(request, InPolicy).items():
            field = request.model_fields[name]
            description = mark.description or field.description
            keys[name] = (field.rebuild_annotation() | None, Field(None, description=description))
    return keys


Policy = create_model(
    "Policy",
    __base__=Model,
    __doc__="What a model must reach, and how its scores are read. "
    "Each command takes the keys that it knows.",
    **_keys(),
)


def with_policy(
    settings: Mapping[str, Any],
    policy: Model,
    known: Collection[str],
    has_reference: bool,
    has_several: bool = False,
) -> dict[str, Any]:
    """Return `settings`, with the policy's values for the `known` options that they leave open.

    The last two say whether there is a table of a reference, and whether there are those of several models.
    """
    unused = set() if has_reference else set(OF_REFERENCE)
    if "plan" in settings or "budget" in known:
        unused |= {"sampling", "prevalence"}
    if settings.get("sampling", "by_class") != "by_class":
        unused.add("prevalence")
    if "target" in settings:
        unused |= set(LIMIT_FIELDS)
    asked = policy.model_dump(exclude_none=True).keys() | settings.keys()
    is_for_choice = has_several or asked & {"maximize", "minimize"} or settings.get("review") == "search"
    if "maximize" in known and ("budget" not in known or is_for_choice):
        unused.add("threshold")  # It is that of the model which was chosen last.
    if settings.keys() & {"maximize", "minimize"}:
        unused |= {"maximize", "minimize"}
    stated = policy.model_dump(exclude_none=True, include=set(known) - unused)
    if "require" not in known or "require" in unused:
        for category in stated.get("categories", {}).values():
            category.pop("require", None)
            category.pop("at_most", None)
    for category in stated.get("categories", {}).values():
        for key in unused & {"prevalence", "threshold"}:
            category.pop(key, None)
    for category in stated.get("categories", {}).values() if "records" in known else ():
        for key in category.keys() - {"require", "at_most"}:
            del category[key]
    merged = {**stated, **settings}
    if "columns" in stated and isinstance(settings.get("columns"), dict):
        merged["columns"] = stated["columns"] | settings["columns"]
    if "categories" in stated and isinstance(given := settings.get("categories"), dict):
        merged["categories"] = dict(stated["categories"])
        for name, own in given.items():
            earlier = stated["categories"].get(str(name), {})
            merged["categories"][str(name)] = earlier | own if isinstance(own, dict) else own
    return merged


def read_policy(data: bytes, source: Source) -> Model:
    """Return the policy in a TOML file. Its faults point below `/policy`."""
    if len(data) > _MAX_BYTES:
        raise InputError("/policy", say("policy_too_large", max_bytes=_MAX_BYTES))
    text = decode(data, source)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable("/policy", say("toml_invalid", error=error)) from None
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError("/policy/version", say("version_too_new.policy", version=version))
    with within("/policy"), worded_for(JSON):  # Its keys have the fields' own names.
        return validate(Policy, document, source.limits)
