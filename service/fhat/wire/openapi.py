"""The OpenAPI document and the JSON Schemas, derived from the request and answer types."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from fhat import __version__
from fhat.stats.planning.plan import CategoryPlan
from fhat.wire import portable
from fhat.wire.errors import Fault
from fhat.wire.formats import CSV, MEDIA_TYPES, TSV
from fhat.wire.portable import Schema

JSON = "application/json"
FORM = "multipart/form-data"
JSON_LINES = ("application/jsonl", "application/x-ndjson")
HTML = "text/html"
PROBLEM = "application/problem+json"

_COMPONENT = "#/components/schemas/{model}"
_BINARY = {"type": "string", "format": "binary"}
_FORM = "`scores` is the table. A further table or an object is a part with the name of its JSON field."
_FILES = {
    "labels": "A table of labels for some or all of the items.",
    "reference": "A table of other items, with this model's scores and their labels.",
    "baseline": "A table of the old model's scores or decisions, for the same items.",
    "plan": "The answer of `/v1/plan` that chose the labelled items.",
    "calibrator": "The answer of `/v1/calibrate`.",
    "plan_scores": "The table that the plan was made from, if that was another model's.",
    "training": "A table of the training items' scores and labels.",
}
"""The fields that a form may send as files."""
_OPTIONS = (
    "Only with a table: the fields of the JSON body, and how to read the table. In `/docs`, write them as "
    'one object, such as `{"require": {"f1": 0.8}, "sampling": "random"}`. Elsewhere, write limits and '
    "costs as pairs, such as `require=f1=0.8,recall=0.9`."
)
_ERRORS = {
    400: "The bytes are not what their type says.",
    401: "The bearer token is missing or wrong.",
    408: "The upload stalled.",
    413: "The request is over a limit, which the message names.",
    414: "The query string is too long. Send long options as parts of a form.",
    415: "The media type or encoding is not one that fhat reads.",
    422: "A field is invalid. `errors` points at it and says what to change.",
    500: "The service failed, or ran out of time. Its log has the cause, under the `X-Request-ID`.",
    503: "The service is busy. Try again after `Retry-After` seconds.",
}
_ABOUT = """\
How good is a classifier, and may it ship? Send its scores, with few labels or none.

A body is JSON, or a table with its options in the query string. Any body may be sent with \
`Content-Encoding: gzip`. No answer depends on an earlier request.
"""


@dataclass(frozen=True)
class Problem:
    """An error, in the form of RFC 9457."""

    type: str
    title: str
    """The name of the status."""
    status: int
    detail: str
    """The first fault."""
    errors: tuple[Fault, ...]
    """At most 20 things to change."""


@dataclass(frozen=True)
class Endpoint:
    """What the document says about one `POST /v1/<name>`."""

    request: type[BaseModel]
    answer: type
    examples: Mapping[str, Mapping[str, Any]]
    """JSON bodies, by what they show."""
    table: str
    """A CSV body, or for a trend one of JSON Lines."""
    table_options: Mapping[str, str]
    """The query string that goes with `table`."""


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """Tell whether the field is required. An answer always has all its fields."""
        return self.mode == "serialization" or super().field_is_required(field, total)

    def dataclass_schema(self, schema: Any) -> Schema:
        """Return a dataclass's schema. A plan requires only the fields that all its formats have."""
        found = super().dataclass_schema(schema)
        if issubclass(schema["cls"], CategoryPlan):
            found["required"] = [name for name in found["required"] if name in CategoryPlan.__annotations__]
        return found


def _definitions(kinds: Mapping[type, JsonSchemaMode], template: str) -> tuple[dict[type, Schema], Schema]:
    """Return a reference to each of `kinds`, and the schemas that those lead to."""
    # A plain dataclass takes its settings, and so its descriptions, from the type around it.
    config = ConfigDict(use_attribute_docstrings=True)
    inputs = [(kind, mode, TypeAdapter(list[kind], config=config)) for kind, mode in kinds.items()]  # type: ignore[valid-type]
    lists, shared = TypeAdapter.json_schemas(inputs, ref_template=template, schema_generator=_Generator)
    return {kind: lists[kind, mode]["items"] for kind, mode in kinds.items()}, shared["$defs"]


def json_schema(kind: type, mode: JsonSchemaMode) -> Schema:
    """Return a self-contained schema of what is read (`validation`) or written (`serialization`)."""
    references, definitions = _definitions({kind: mode}, "#/$defs/{model}")
    root = definitions.pop(references[kind]["$ref"].rpartition("/")[2])
    return {"$schema": _Generator.schema_dialect, **root, **({"$defs": definitions} if definitions else {})}


def document(endpoints: Mapping[str, Endpoint]) -> Schema:
    """Return the OpenAPI document of the whole service."""
    kinds: dict[type, JsonSchemaMode] = {Problem: "serialization"}
    for endpoint in endpoints.values():
        kinds |= {endpoint.request: "validation", endpoint.answer: "serialization"}
    references, definitions = _definitions(kinds, _COMPONENT)
    schemas = portable.components(definitions)
    paths = {
        f"/v1/{name}": _post(name, endpoint, references, schemas) for name, endpoint in endpoints.items()
    }
    status = {"type": "object", "properties": {"status": {"const": "ok"}}, "required": ["status"]}
    text = {"type": "string"}
    paths["/healthz"] = _get("healthz", "Is the process alive?", JSON, status)
    paths["/readyz"] = _get("readyz", "Does it take requests?", JSON, status)
    paths["/metrics"] = _get("metrics", "The latest estimates, for Prometheus.", "text/plain", text, 401)
    paths["/openapi.yaml"] = _get("openapi", "This document.", "application/yaml", {})
    problem = {PROBLEM: {"schema": references[Problem]}}
    responses: Schema = {
        f"E{code}": {"description": why, "content": problem} for code, why in _ERRORS.items()
    }
    responses["E503"]["headers"] = {"Retry-After": {"schema": {"type": "integer", "format": "int32"}}}
    token = {"type": "http", "scheme": "bearer", "description": "Needed when FHAT_API_TOKEN is set."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "fhat", "version": __version__, "description": _ABOUT},
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {"securitySchemes": {"token": token}, "responses": responses, "schemas": schemas},
    }


def _errors(*codes: int) -> Schema:
    return {str(code): {"$ref": f"#/components/responses/E{code}"} for code in codes}


def _get(name: str, summary: str, media_type: str, schema: Schema, *errors: int) -> Schema:
    success = {"description": "OK", "content": {media_type: {"schema": schema}}}
    operation = {"operationId": name, "tags": ["Operations"], "summary": summary}
    return {
        "get": operation
        | ({} if errors else {"security": []})
        | {"responses": {"200": success} | _errors(*errors)}
    }


def _post(name: str, endpoint: Endpoint, references: Mapping[type, Schema], schemas: Schema) -> Schema:
    request = schemas[references[endpoint.request]["$ref"].rpartition("/")[2]]
    question, mark, rest = request["description"].partition("?")
    examples = {
        f"example{at}": {"summary": summary, "value": body}
        for at, (summary, body) in enumerate(endpoint.examples.items(), 1)
    }
    bodies = {
        JSON: {"schema": references[endpoint.request], "examples": examples},
        **{media_type: {"schema": _BINARY} for media_type in MEDIA_TYPES},
        CSV: {"schema": {"type": "string"}, "example": endpoint.table},
        TSV: {"schema": {"type": "string"}, "example": endpoint.table.replace(",", "\t")},
        FORM: {"schema": _form(request)},
    }
    if "records" in request["properties"]:
        lines = {"schema": {"type": "string"}, "example": endpoint.table}
        bodies = {JSON: bodies[JSON], **dict.fromkeys(JSON_LINES, lines)}
    answers = {JSON: {"schema": references[endpoint.answer]}, HTML: {"schema": {"type": "string"}}}
    success = {"description": f"The answer, or a report of it for `Accept: {HTML}`.", "content": answers}
    operation = {"operationId": name, "tags": ["Questions"], "summary": question + mark}
    return {
        "post": operation
        | ({"description": rest.strip()} if rest else {})
        | {
            "parameters": [_options(request, endpoint.table_options)],
            "requestBody": {"required": True, "content": bodies},
            "responses": {"200": success} | _errors(*_ERRORS),
        }
    }


def _form(request: Schema) -> Schema:
    files = {"scores": "The table."}
    if "scores" in request["properties"]:
        files |= {name: about for name, about in _FILES.items() if name in request["properties"]}
        files["policy"] = (
            "A policy file, such as `fhat.toml`. The options override it, so clear their example."
        )
    parts = {name: _BINARY | {"description": about} for name, about in files.items()}
    return {"type": "object", "properties": parts, "required": ["scores"], "description": _FORM}


def _options(request: Schema, needed: Mapping[str, str]) -> Schema:
    """Return the query as one exploded object, so an explorer shows one box and sends no default with JSON.

    Limits and costs have no type here. An explorer needs objects, which generated clients garble in a query.
    """
    plain: Schema = {}
    for name, field in request["properties"].items():
        kind = field.get("anyOf", [field])[0]
        if kind.get("type") in ("string", "number", "integer", "boolean"):
            plain[name] = {key: value for key, value in kind.items() if key != "description"}
    examples: Schema = {"none": {"summary": "None, as with JSON", "value": {}}}
    if needed:
        examples["table"] = {"summary": "With the example table", "value": needed}
    # How a file's labels were drawn is for its owner to declare.
    if for_file := {name: value for name, value in needed.items() if name != "sampling"}:
        examples["file"] = {"summary": "With a file of your own", "value": for_file}
    return {
        "name": "options",
        "in": "query",
        "description": _OPTIONS,
        "style": "form",
        "explode": True,
        "schema": {"type": "object", "properties": plain},
        "examples": examples,
    }
