"""A whole table as the first argument: a path, or a data frame."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import numpy as np

from fhat.api.arrays import as_document, by_role, column_names
from fhat.api.stored import unwrapped
from fhat.wire.batch_fields import BatchRequest
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats.arrow import read_frame
from fhat.wire.formats.files import LOCAL_BYTES, read_file, read_table
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.item_fields import ROLES
from fhat.wire.limits import Limits
from fhat.wire.names import heading_key
from fhat.wire.policy import read_policy, with_policy
from fhat.wire.precision import one_precision
from fhat.wire.table_options import TableOptions, settings_of
from fhat.wire.tables.clustering import LIKE_UNITS
from fhat.wire.tables.document import Document
from fhat.wire.tables.options import take_layout
from fhat.wire.tables.request import TABLE_PARTS, TableRequest
from fhat.words import say

OF_TABLES = ("policy", *(name for name in TableOptions.model_fields if name not in BatchRequest.model_fields))
"""The keywords that only a whole table has a use for."""
_PER_ITEM = tuple(dict.fromkeys([*TABLE_PARTS, *ROLES, "probabilities", "slices"]))
_OF_LAYOUT = ("columns", "by", "explain", "classes", "positive", "ignore_label")
_OF_SCORES = ("scale", "score_of", "classes", "task", "positive", "ignore_label")
_OF_READING = {"baseline": _OF_SCORES, "reference": (*_OF_SCORES, "threshold")}
"""The keywords that bear on how each frame is read."""
_OF_CUTS = ("decisions_unused", "threshold_unused")
"""The doubts that matter in a baseline, which gives nothing but a model's output."""


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_frame(value: Any) -> bool:
    """Tell whether the value is a data frame. One column has the stream too, but no columns or schema."""
    return hasattr(value, "__arrow_c_stream__") and (hasattr(value, "columns") or hasattr(value, "schema"))


def is_table(scores: Any, given: Mapping[str, Any]) -> bool:
    """Tell whether the first argument is a whole table. Any other data frame has a column for each class."""
    if hasattr(scores, "collect_schema") and hasattr(scores, "collect"):
        raise InputError("/scores", say("frame_lazy"))
    if isinstance(scores, Mapping):
        return bool(scores) and all(_is_path(table) or _is_frame(table) for table in scores.values())
    if _is_path(scores) or not _is_frame(scores):
        return _is_path(scores)
    if isinstance(given.get("explain"), str | list | tuple):
        return True
    if not hasattr(scores, "__array__") or any(given.get(name) is not None for name in OF_TABLES):
        return True
    roles = by_role(scores)
    if "decision" in roles and np.asarray(scores[roles["decision"]]).dtype.kind == "f":
        del roles["decision"]  # These are the scores of a class of that name.
    if (classes := given.get("classes")) is not None:
        roles = {role: name for role, name in roles.items() if name not in list(classes)}
    others = [given[name] for name in _PER_ITEM if given.get(name) is not None]
    are_frames = all(map(_is_frame, others))
    are_joined = others and are_frames and "id" in roles and all("id" in by_role(other) for other in others)
    has_known_output = classes is not None or any(
        heading_key(str(name)).startswith(("score_", "decision_")) for name in column_names(scores)
    )
    if (are_joined and has_known_output) or any(map(_is_path, others)):
        return True
    if classes is not None and others and not (are_frames and roles.keys() & {"label", "decision"}):
        return False
    # Beside its scores, a test set with names of its own has whole numbers or words. Class scores have none.
    is_mixed = classes is None and given.get("labels") is None and _has_several_kinds(scores)
    return is_mixed or not roles.keys().isdisjoint({"score", "label", "decision"})


def _has_several_kinds(frame: Any) -> bool:
    columns = [np.asarray(frame[name]) for name in column_names(frame)]
    return len({column.dtype.kind for column in columns if len(column) and np.ndim(column[0]) == 0}) > 1


def _grid(table: Any, source: Source) -> Grid:
    return read_table(os.fspath(table), source) if _is_path(table) else read_frame(table, source)


def _tables(scores: Any, given: dict[str, Any]) -> list[tuple[str, str | None, Any]]:
    """Remove the second tables from the keywords, and return every table with its part and its model."""
    named = scores.items() if isinstance(scores, Mapping) else [(None, scores)]
    found = [("scores", name if name is None else str(name), table) for name, table in named]
    for name in (name for name in _PER_ITEM if name in given):
        tables = given[name] if isinstance(given[name], list | tuple) else [given[name]]
        # A list of words is a column of labels, so the files of a list must be `Path`s.
        has_words = tables is given[name] and any(isinstance(table, str) for table in tables)
        are_tables = tables and not has_words and all(_is_path(table) or _is_frame(table) for table in tables)
        if not (are_tables and name in TABLE_PARTS):
            raise InputError(pointer(name), say("column_beside_table", name=name))
        found += [(name, None, table) for table in tables]
        del given[name]
    return found


def _settings(
    route: str, given: dict[str, Any], limits: Limits, has_reference: bool, has_several: bool
) -> dict[str, Any]:
    """Return the keywords as the command line's options would be, with the policy's."""
    policy = given.pop("policy", None)
    settings = {name: given.pop(name) for name in _OF_LAYOUT if name in given}
    for name in settings.keys() & {"by", "explain", "classes"}:
        names = settings[name]
        if not isinstance(names, Iterable):
            raise InputError(pointer(name), say("not_names", value=names))
        settings[name] = [names] if isinstance(names, str) and name != "classes" else list(map(str, names))
    if "positive" in settings:
        settings["positive"] = str(settings["positive"])
    if "calibrator" in given:
        settings["calibrator"] = msgspec.to_builtins(unwrapped("calibrator", given.pop("calibrator")))
    settings |= as_document(None, given)
    if policy is None:
        return settings
    if not _is_path(policy):
        raise InputError("/policy", say("not_a_policy"))
    source = Source("policy", os.fspath(policy), limits)
    return with_policy(
        settings,
        read_policy(read_file(source.name, source), source),
        settings_of(route),
        has_reference,
        has_several,
    )


def read_tables(route: str, scores: Any, keywords: Mapping[str, Any]) -> Document:
    """Return the request that these tables make, as they would on the command line."""
    given = {name: value for name, value in keywords.items() if value is not None}
    limits = Limits(max_body_bytes=LOCAL_BYTES)
    if isinstance(scores, Mapping) and route not in ("choose", "plan", "matrix"):
        raise InputError("/scores", say("several_tables"))
    tables = _tables(scores, given)
    settings = _settings(
        route, given, limits, "reference" in (part for part, _, _ in tables), isinstance(scores, Mapping)
    )
    layout = take_layout(settings, limits)
    grids = [
        _grid(
            table, Source(part, os.fspath(table) if _is_path(table) else name or part, limits, layout, name)
        )
        for part, name, table in tables
    ]
    document = TableRequest(grids, settings).build(route).document
    document.update(one_precision(document))
    return document


def refuse_without_table(given: Mapping[str, Any]) -> None:
    """Raise `InputError` for a keyword that says how to read a table, where there is none."""
    for name in (name for name in OF_TABLES if given.get(name) is not None):
        raise InputError(pointer(name), say("needs_table", name=name))


def refuse_doubted_frames(given: Mapping[str, Any]) -> None:
    """Refuse a frame beside columns if, as a table, it would have a second reading, which no option settles.

    Errors that merely seem to cluster do not count, since chance would then refuse one call in twenty.
    """
    for part in ("baseline", "reference"):
        if not _is_frame(frame := given.get(part)):
            continue
        options = {name: given.get(name) for name in _OF_READING[part]}
        try:
            doubts = read_tables("estimate", frame, options)["input"].doubts
        except InputError:  # Its columns are named as only a frame's may be.
            continue
        for doubt in doubts:
            name = doubt.parameters.get("name") or doubt.column
            is_by_chance = doubt.code == "errors_cluster" and not LIKE_UNITS.fullmatch(heading_key(str(name)))
            if name and not is_by_chance and (part == "reference" or doubt.code in _OF_CUTS):
                raise InputError(pointer(part), say("frame_column_unused", name=name))
