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
        choices = list(map(_portable, schema["anyOf"]))
        is_mixed = sum(choice.get("type") != "null" for choice in choices) > 1
        schema["anyOf"] = list(map(_without_map, choices)) if is_mixed else choices
    return schema


def _without_map(given: Schema) -> Schema:
    """Return the schema, with a map said by a pattern. Java's code for a map among other types is broken."""
    schema = dict(given)
    if isinstance(schema.get("additionalProperties"), dict):
        schema["patternProperties"] = {"": schema.pop("additionalProperties")}
    return schema


def _without_default(given: Schema) -> Schema:
    """Return the schema with its default in its description.

    Given the keyword, a client sends the default as if its caller had chosen it, or makes the field required.
    """
    schema = dict(given)
    default = schema.pop("default", None)
    if default not in (None, [], ""):
        schema["description"] = f"{schema.get('description', '')} Default: `{json.dumps(default)}`.".lstrip()
    return schema
