"""Whether today's JSON Schemas and answers keep to a release's. Each function yields what is broken.

Schemas are compared by structure, so their names and the way that they are split may change.
"""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime

_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}
_TYPES |= {datetime: "string"}  # Python's answers have times, which JSON writes as text.
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_OTHER_LIMITS = ("pattern", "multipleOf", "uniqueItems")
_PROSE = ("description", "title", "examples", "example")


def without_prose(schema):
    """`schema` without its descriptions, and with references by name alone."""
    if isinstance(schema, list):
        return [without_prose(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: without_prose(value) for key, value in schema.items() if key not in _PROSE}
    if "properties" in schema:
        kept["properties"] = {name: without_prose(each) for name, each in schema["properties"].items()}
    if "$ref" in schema:
        kept["$ref"] = schema["$ref"].rpartition("/")[2]
    return kept


def inlined(schema, named):
    """`schema` with each reference replaced by the schema of that name."""
    if isinstance(schema, list):
        return [inlined(each, named) for each in schema]
    if not isinstance(schema, dict):
        return schema
    own = {key: inlined(value, named) for key, value in schema.items() if key != "$ref"}
    return inlined(named[schema["$ref"]], named) | own if "$ref" in schema else own


def alternatives(schema):
    """The kinds of value that `schema` allows, each as a schema with one `type`."""
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [each for choice in choices for each in alternatives(choice)]
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        by_type = {}
        for value in values:
            by_type.setdefault(_TYPES[type(value)], []).append(value)
        return [{"type": name, "enum": own} for name, own in by_type.items()]
    names = schema.get("type", [*_TYPES.values(), "array", "object"])
    return [schema | {"type": name} for name in ([names] if isinstance(names, str) else names)]


def _holding(type_name, schema):
    """The alternatives of `schema` that can hold a value of this type."""
    wider = "number" if type_name == "integer" else type_name
    return [each for each in alternatives(schema) if each["type"] in (type_name, wider)]


def _fewest(attempts, otherwise):
    """The breaks of the alternative that fits best."""
    return min(map(list, attempts), key=len, default=[otherwise])


def _field(schema, name):
    """The schema of an object's field, also where the object is a map. None if it has no such field."""
    if name in schema.get("properties", {}):
        return schema["properties"][name]
    values = schema.get("additionalProperties")
    is_key = name in schema.get("propertyNames", {}).get("enum", [name])
    return values if isinstance(values, dict) and is_key else None


def _contents(then, now, at):
    """The items of an array and the values and keys of a map, as both schemas describe them."""
    for key, step in (("items", "/[]"), ("additionalProperties", "/*")):
        if isinstance(then.get(key), dict):
            inner = now.get(key, {})
            yield then[key], {"type": []} if inner is False else inner, at + step
    for position, item in enumerate(then.get("prefixItems", ())):
        items = dict(enumerate(now.get("prefixItems", ())))
        yield item, items.get(position, now.get("items", {})), f"{at}/{position}"


def request_breaks(then, now, at=""):
    """Where `now` refuses a value that `then` took, or reads an absent one otherwise."""
    for kind in alternatives(then):
        attempts = (_narrowings(kind, each, at) for each in _holding(kind["type"], now))
        yield from _fewest(attempts, f"{at} no longer takes {kind['type']}")


def _narrowings(then, now, at):
    if "enum" in now and not ("enum" in then and set(then["enum"]) <= set(now["enum"])):
        yield f"{at} took {then.get('enum', 'any value')}, and takes only {now['enum']}"
    tighter = [key for key in _FLOORS if now.get(key, -math.inf) > then.get(key, -math.inf)]
    tighter += [key for key in _CEILINGS if now.get(key, math.inf) < then.get(key, math.inf)]
    tighter += [key for key in _OTHER_LIMITS if key in now and now[key] != then.get(key)]
    for key in tighter:
        yield f"{at} has the {key} {now[key]}, and had {then.get(key)}"
    for name in set(now.get("required", ())) - set(then.get("required", ())):
        yield f"{at}/{name} is newly required"
    for name, field in then.get("properties", {}).items():
        today = _field(now, name)
        if today is None:
            yield f"{at}/{name} is gone"
            continue
        if "default" in field and not _is_same_default(field["default"], today.get("default")):
            yield f"{at}/{name} has the default {today.get('default')}, and had {field['default']}"
        yield from request_breaks(field, today, f"{at}/{name}")
    if "propertyNames" in then:
        keys = [each.get("propertyNames", {}) | {"type": "string"} for each in (then, now)]
        yield from request_breaks(*keys, f"{at}/(keys)")
    for inner in _contents(then, now, at):
        yield from request_breaks(*inner)


def _is_same_default(then, now):
    if isinstance(then, dict) and isinstance(now, dict):
        return then.items() <= now.items()
    return then == now


def answer_breaks(then, now, at=""):
    """Where `now` lacks a field or a named value of `then`, or allows a type that `then` did not."""
    for kind in alternatives(now):
        attempts = (_losses(each, kind, at) for each in _holding(kind["type"], then))
        yield from _fewest(attempts, f"{at} may now be {kind['type']}")


def _losses(then, now, at):
    if "enum" in now and (lost := set(then.get("enum", ())) - set(now["enum"])):
        yield f"{at} is never {sorted(lost)} now"
    for name, field in then.get("properties", {}).items():
        if name in now.get("required", ()):
            yield from answer_breaks(field, _field(now, name), f"{at}/{name}")
        elif name in then.get("required", ()):
            yield f"{at}/{name} is gone, or may be absent"
    for inner in _contents(then, now, at):
        yield from answer_breaks(*inner)


def misfits(value, schema, read, at=""):
    """Where an answer lacks a field or has another type. `read(object, name)` gets a field."""
    type_name = next((name for kind, name in _TYPES.items() if isinstance(value, kind)), None)
    type_name = type_name or ("array" if isinstance(value, Sequence) else "object")
    attempts = (_inner_misfits(value, each, read, at) for each in _holding(type_name, schema))
    yield from _fewest(attempts, f"{at} is {type_name}")


def _inner_misfits(value, schema, read, at):
    for name in schema.get("required", ()):
        try:
            field = read(value, name)
        except (AttributeError, KeyError):
            yield f"{at}/{name} is missing"
        else:
            yield from misfits(field, schema["properties"][name], read, f"{at}/{name}")
    if schema["type"] == "array":
        items = dict(enumerate(schema.get("prefixItems", ())))
        for position, item in enumerate(value):
            yield from misfits(item, items.get(position, schema.get("items", {})), read, f"{at}/{position}")
    elif isinstance(values := schema.get("additionalProperties"), dict):
        if not isinstance(value, Mapping):
            yield f"{at} is not a mapping"
            return
        for key, item in value.items():
            yield from misfits(item, values, read, f"{at}/{key}")
