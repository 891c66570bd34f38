"""A file that holds a whole JSON request, in place of a table."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
import pyarrow as pa

from fhat.wire.batches import classes_of
from fhat.wire.candidates import request_of
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats import JSON_TABLE, format_of
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.formats.text import decode
from fhat.wire.layout import Layout
from fhat.wire.model import validate
from fhat.wire.outputs import Rules
from fhat.wire.requests import REQUESTS
from fhat.wire.tables.items import CategoryName, Items
from fhat.wire.tables.request import TableRequest
from fhat.wire.tables.rows import Rows
from fhat.wire.tables.sheet import Sheet
from fhat.wire.vocabulary import Vocabulary
from fhat.words import say

_OF_A_REQUEST = {"scores", "probabilities", "categories", "systems", "candidates", "runs"}
_OF_TABLES = ("columns", "classes", "positive", "raters")
"""The options that say how to read tables, and that a whole request may have no use for."""


def request_body(data: bytes, source: Source) -> bytes | None:
    """Return the file's content in UTF-8, if it is a request as the service takes it."""
    if format_of(data, source.name) is not JSON_TABLE:
        return None
    body = decode(data, source).encode()
    try:
        # NaN is not JSON, but it should get the request reader's message.
        keys = msgspec.json.decode(body.replace(b"NaN", b"0"), type=dict[str, msgspec.Raw])
    except (msgspec.MsgspecError, RecursionError):
        return None
    # A list of decisions beside nothing but other lists is a table by columns.
    lists = {key for key, value in keys.items() if memoryview(value)[0] == ord("[")} - {"classes"}
    has_settings = "decisions" in lists and len(lists) < len(keys)
    return body if has_settings or keys.keys() & _OF_A_REQUEST else None


def _outline(route: str, whole: dict[str, Any], source: Source) -> Items:
    """Return a request's items as a table of categories and ids, to which others can be joined."""
    if "systems" in whole:
        raise InputError("/systems", say("systems_beside_tables"))
    request: Any = validate(REQUESTS[route], whole, source.limits)
    if candidates := getattr(request, "candidates", None):
        request = request_of(request, next(iter(candidates.values())))
    vocabulary = Vocabulary(source.limits, ignore_label=request.ignore_label)
    classes, _ = classes_of(request, Rules(request.scale, request.float32, vocabulary))
    parts = request.categories if request.categories and classes is None else {None: request}
    groups: dict[CategoryName, Rows] = {}
    ids: list[str] = []
    size = 0
    for name, part in parts.items():
        scores = next(
            (output for output in (part.scores, part.probabilities, part.decisions) if output is not None),
            None,
        )
        part_ids = request.ids if part.ids is None else part.ids
        groups[name] = slice(size, size := size + (0 if scores is None else len(scores)))
        ids += [] if part_ids is None else map(str, part_ids.tolist())
    if ids and len(ids) != size:
        raise InputError("/ids", say("ids_incomplete"))
    headings = ["id"] * bool(ids) + ["category"] * (None not in groups)
    source = Source(
        "scores",
        source.name,
        source.limits,
        Layout(positive=source.layout.positive, ignore_label=request.ignore_label),
    )
    grid = Grid(source, headings, lambda _: pa.array(ids, pa.string()), range(size), "item")
    return Items(Sheet(grid), groups, classes)


def has_lists(items: Items | None, fields: Mapping[str, Any]) -> bool:
    """Tell whether the items are a multilabel request's, to which a table would give one class each."""
    return bool(items and items.classes and fields.get("task") == "multilabel")


def has_reference(fields: Any) -> bool:
    """Tell whether a request, or one of its categories or systems, has a reference."""
    if not isinstance(fields, dict):
        return False
    groups = (fields.get(key) for key in ("categories", "systems"))
    parts = (part for group in groups if isinstance(group, dict) for part in group.values())
    return fields.get("reference") is not None or any(map(has_reference, parts))


def with_tables(
    route: str,
    whole: dict[str, Any],
    source: Source,
    grids: Sequence[Grid],
    settings: dict[str, Any],
    from_policy: Collection[str],
) -> TableRequest:
    """Return the whole request, with the second tables joined to it and the settings over its own."""
    layout = source.layout
    if layout.by:
        raise InputError("/by", say("by_beside_request"))
    if layout.explain:
        raise InputError("/explain", say("needs_table", name="explain"))
    if layout.ignore_label is not None:
        whole["ignore_label"] = layout.ignore_label
    may_name_class = layout.positive and "systems" not in whole
    needs_items = grids or may_name_class or route == "plan" or settings.keys() & {"categories", "calibrator"}
    items = _outline(route, whole, source) if needs_items else None
    has_labels = any(grid.source.part in ("labels", "reference", "training") for grid in grids)
    if has_labels and has_lists(items, whole | settings):
        raise InputError("/task", say("lists_beside_request"))
    request = TableRequest(grids, settings).extend(whole, items)
    settled = {*from_policy, *(["positive"] if items and items.positive else [])}
    for name in () if grids else _OF_TABLES:
        value = getattr(layout, name)
        if value and name not in settled and whole.get(name) != value:
            raise InputError(pointer(name), say("option_beside_request", name=name))
    return request
