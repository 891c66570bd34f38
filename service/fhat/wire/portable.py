"""The contract's schemas, in the form from which code generators make working clients.

Each rule here answers a fault that openapi-python-client, openapi-typescript or openapi-generator showed.
"""

import json
import re
from typing import Any

Schema = dict[str, Any]

_FORMATS = {"integer": "int64", "number": "double"}
"""The numbers' formats. Without them, Java and Go take 32 bits, too few for a plan's seed or its rates."""
_DIRECTION = re.compile(r"-(Input|Output)$")
"""What pydantic adds to the name of a type that is both read and written."""


def components(definitions: Schema) -> Schema:
    """Return the named schemas. A type that is both read and written has one, so that it can be sent back."""
    return {
        _DIRECTION.sub("", name): _portable(schema)
        for name, schema in definitions.items()
        if not name.endswith("-Output")
    }


def _portable(given: Schema) -> Schema:
    schema = _without_default(given)
    if "$ref" in schema:
        schema["$ref"] = _DIRECTION.sub("", schema["$ref"])
    if isinstance(schema.get("type"), str) and schema["type"] in _FORMATS:
        schema["format"] = _FORMATS[schema["type"]]
    if "prefixItems" in schema:  # Generators leave a tuple's entries without a type. Ours are all alike.
        schema["items"] = schema.pop("prefixItems")[0]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _portable(schema[key])
    for key in schema.keys() & {"properties", "patternProperties"}:
        schema[key] = {name: _portable(inner) for name, inner in schema[key].items()}
    if "anyOf" in schema:
        schema["anyOf"] = list(map(_portable, schema["anyOf"]))
    if patterns := schema.pop("patternProperties", None):  # Go drops such keys, and a limit with them.
        schema["additionalProperties"] = next(iter(patterns.values()))
    return _without_hard_union(schema)


def _without_hard_union(schema: Schema) -> Schema:
    """Return the schema without a union that Java cannot write, or whose numbers Go rounds to 32 bits.

    Those are lists of types, and unions with an array. The value is then of any type, or a list of any.
    """
    kinds = [choice.get("type") for choice in schema.get("anyOf", ())]
    others = [kind for kind in kinds if kind != "null"]
    if not (isinstance(schema.get("type"), list) or (len(others) > 1 and "array" in others)):
        return schema
    untyped = {key: value for key, value in schema.items() if key not in ("type", "anyOf")}
    if set(others) != {"array"}:
        return untyped
    return untyped | {"anyOf": [{"type": "array", "items": {}}, *[{"type": "null"}] * ("null" in kinds)]}


def _without_default(given: Schema) -> Schema:
    """Return the schema with its default in its description.

    Given the keyword, a client sends the default as if its caller had chosen it, or makes the field required.
    """
    schema = dict(given)
    default = schema.pop("default", None)
    if default not in (None, [], ""):
        schema["description"] = f"{schema.get('description', '')} Default: `{json.dumps(default)}`.".lstrip()
    return schema
