"""Arrays and data-frame columns as a request's document. pandas is never imported."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from fhat.api.stored import spread_calibrators, unwrapped
from fhat.stats.data.ids import name_text
from fhat.wire.answers import BLANK, spelt_decisions
from fhat.wire.column import Column
from fhat.wire.errors import InputError, entry_error, pointer, within
from fhat.wire.fields import plain_types
from fhat.wire.limits import Limits
from fhat.wire.names import Finder, folded
from fhat.wire.precision import one_precision
from fhat.wire.requests import REQUESTS
from fhat.wire.tables.unused import LIKE_WEIGHTS
from fhat.wire.vocabulary import Vocabulary
from fhat.words import say

_Orders: TypeAlias = dict[str, Any]
"""The different pandas indexes among the columns of the same items, each by the first field that has it."""

_BY_NAME = ("categories", "systems", "candidates")
_STORED = ("plan", "calibrator")
_FIELDS = {name: field for request in REQUESTS.values() for name, field in request.model_fields.items()}
_LISTS = ("classes", *(name for name, field in _FIELDS.items() if list in plain_types(field.annotation)))
_NAMING_CLASSES = ("labels", "decisions", "plan_decisions", "judge")
_PER_CLASS = ("scores", "probabilities", "plan_scores", *_NAMING_CLASSES)
_OTHER_ITEMS = ("reference", "training")
_YES_OR_NO = ("value", *_NAMING_CLASSES)
_OF_A_FRAME = {
    "reference": ("scores", "labels", "decisions", "counts"),
    "training": ("scores", "labels", "held_out"),
    "baseline": ("scores", "decisions"),
}
"""The columns that a data frame gives by their names alone. Like a table's usual names, a closed list."""


def as_document(scores: Any, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the document of the request that has these scores and fields."""
    given = {"scores": scores, **fields}
    positive, words = _plain(given.pop("positive", None)), None
    if positive is not None:
        words = Vocabulary(Limits(), str(positive), _plain(given.get("ignore_label")))
    document = _object(given, (), None, {}, words)
    if (
        isinstance(positive, bool)
        and "positive" in document
        and str(positive) not in document.get("classes", ())
    ):
        document["positive"] = str(int(positive))  # As such classes are named.
    return one_precision(document)


def _object(
    fields: Mapping[str, Any],
    path: tuple[str, ...],
    classes: list[Any] | None,
    orders: _Orders,
    words: Vocabulary | None,
) -> dict[str, Any]:
    """Return the fields of the request, or of the part at `path`, as a document.

    `classes` and `orders` come from the enclosing object. `words` says how to read a yes and a no of the
    caller's own.
    """
    given = {name: value for name, value in fields.items() if value is not None}
    scores = given.get("scores", given.get("probabilities"))
    output = given.get("decisions") if scores is None else scores
    if "classes" not in given and classes is None and _has_classes(output, scores is None):
        given["classes"] = column_names(output)
    if "classes" in given:
        classes = _list(given["classes"])
    if words is not None and (
        classes is not None or _decides_classes(given, words) or _names_a_category(given, words)
    ):
        given = given | ({} if path else {"positive": words.positive})
        words = None
    _require_order(output, orders, (*path, "decisions" if scores is None else "scores"))
    document: dict[str, Any] = {}
    # The parts by name come last, to be held against every column that they share.
    for name, value in sorted(given.items(), key=lambda field: field[0] in _BY_NAME):
        here = (*path, name)
        if name in _STORED:
            document[name] = unwrapped(name, value)
        elif isinstance(value, date):
            document[name] = value.isoformat()
        elif name == "prevalence":
            document[name] = _prevalence(value)
        elif name in ("slices", "explain"):
            document[name] = _slices(value, orders, here)
        elif name in _BY_NAME and isinstance(value, Mapping):
            document[name] = dict(value)
            for key, inner in value.items():
                if isinstance(inner, Mapping):
                    shared = orders if name == "candidates" else dict(orders)
                    document[name][key] = _object(inner, (*here, key), classes, shared, words)
        elif isinstance(value, Mapping) or name in _OF_A_FRAME:
            part = value if isinstance(value, Mapping) else _fields_of(value, here, classes, given.get("ids"))
            document[name] = _object(part, here, classes, {} if name in _OTHER_ITEMS else orders, words)
        elif name in _LISTS:
            document[name] = _classes(value) if name == "classes" else _list(value)
        else:
            _require_order(value, orders, here)
            document[name] = _field(value, here, classes if name in _PER_CLASS else None)
            if words is not None and name in _YES_OR_NO:
                document[name] = _yes_or_no(document[name], here, words)
    spread_calibrators(document, path)
    return document


def _prevalence(value: Any) -> Any:
    """Return a prevalence: a number, a range, or either by name, from a mapping or from `value_counts`."""
    if hasattr(value, "items"):
        return {name_text(_plain(name)): _prevalence(share) for name, share in value.items()}
    plain = _list(value)
    return [_plain(end) for end in plain] if isinstance(plain, list) else plain


def _slices(value: Any, orders: _Orders, path: tuple[str, ...]) -> Any:
    """Return columns by name, from a mapping of columns, a data frame, or one column that has a name."""
    if hasattr(value, "columns"):
        value = {name: value[name] for name in column_names(value)}
    elif getattr(value, "name", None) is not None:
        value = {value.name: value}
    if not isinstance(value, Mapping):
        raise InputError(pointer(*path), say("slices_unnamed"))
    for name, column in value.items():
        _require_order(column, orders, (*path, str(name)))
    return {str(name): _slice_values(column) for name, column in value.items()}


def _slice_values(column: Any) -> Any:
    """Return a column's values for slicing. Arrow reads a long column of texts ten times as fast as a list.

    Bins, dates and the like become text.
    """
    if hasattr(column, "__array__") and np.asarray(column).dtype.kind in "OU":
        with suppress(pa.ArrowException):
            return pa.array(np.asarray(column), pa.string(), from_pandas=True)
    plain = _plain(column)
    if not isinstance(plain, list):
        return plain
    plain = [value.item() if isinstance(value, np.generic) else value for value in plain]
    plain = [None if value != value else value for value in plain]  # NaT
    return [value if isinstance(value, str | int | float | None) else str(value) for value in plain]


def _has_classes(output: Any, is_decisions: bool) -> bool:
    """Tell whether the output is a data frame with a column per class. One column of decisions is not."""
    return hasattr(output, "columns") and len(column_names(output)) > is_decisions


def _decides_classes(given: Mapping[str, Any], words: Vocabulary) -> bool:
    """Tell whether the decisions, or those of a candidate, are more than a yes and a no."""
    if isinstance(candidates := given.get("candidates"), Mapping):
        shared = {name: value for name, value in given.items() if name != "candidates"}
        outputs = (own for own in candidates.values() if isinstance(own, Mapping))
        return any(_decides_classes({**shared, **own}, words) for own in outputs)
    decisions = _list(given.get("decisions"))
    has_scores = given.get("scores", given.get("probabilities")) is not None
    if not isinstance(decisions, list) or (has_scores and given.get("score_of") != "decision"):
        return False
    return given["task"] != "binary" if "task" in given else not words.are_yes_or_no(Column(decisions))


def _names_a_category(given: Mapping[str, Any], words: Vocabulary) -> bool:
    """Tell whether `positive` names one of the categories of a multilabel model."""
    names = given.get("categories") if given.get("task") == "multilabel" else None
    return isinstance(names, Mapping) and Finder(map(str, names)).find(str(words.positive)) is not None


def _fields_of(value: Any, path: tuple[str, ...], classes: list[Any] | None, ids: Any) -> dict[str, Any]:
    """Return the fields in a baseline's bare scores, or in a frame whose columns are named as a table's."""
    if not hasattr(value, "columns"):
        if path[-1] in _OTHER_ITEMS:
            raise InputError(pointer(*path), say("not_a_frame"))
        return {"scores": value}
    columns = {role: value[name] for role, name in by_role(value).items()}
    if "category" in columns and len(set(_list(columns["category"]))) > 1:
        raise InputError(pointer(*path), say("frame_of_categories"))
    if path[-1] == "baseline" and ids is not None and "id" in columns and _list(columns["id"]) != _list(ids):
        raise InputError(pointer(*path), say("frame_ids_differ"))
    for role, column in columns.items() if path[-1] == "reference" else ():
        is_of_design = LIKE_WEIGHTS.fullmatch(role) or role.startswith("inclusion_probabilit")
        if (is_of_design or role == "system") and len(set(_list(column))) > 1:
            raise InputError(pointer(*path), say("frame_column_unused", name=by_role(value)[role]))
    found = {name: columns.get(name.removesuffix("s")) for name in _OF_A_FRAME[path[-1]]}
    has_scores = found.get("decisions") is None or any(
        role.startswith("score") or name in (classes or ()) for role, name in by_role(value).items()
    )
    if classes is not None and has_scores:
        found["scores"] = value
        if "label" not in columns and any(name.startswith("label_") for name in columns):
            found["labels"] = value
    for name in ("scores", "labels") if path[-1] == "reference" else ():
        if found[name] is None and (name == "labels" or has_scores):
            raise InputError(
                pointer(*path), say("column_missing.frame", name=name[:-1], names=column_names(value))
            )
    return found


def _yes_or_no(sent: Any, path: tuple[str, ...], words: Vocabulary) -> Any:
    """Return a column of two words of the caller's own as a request has it."""
    if not isinstance(values := _list(sent), list):
        return sent
    column = Column(values)
    with within(pointer(*path)):
        if path[-1].endswith("decisions"):
            return spelt_decisions(words.decisions(column), column)
        if path[-1] != "judge":
            return words.spelt(words.binary(column))
        if not words.are_yes_or_no(column):
            return sent
        with suppress(InputError):  # They may be two grades after all.
            return Vocabulary(words.limits).spelt(words.binary(column).clip(BLANK)).tolist()
    return sent


def column_names(frame: Any) -> list[Any]:
    """Return the names of a data frame's columns."""
    return list(frame.column_names if isinstance(frame, pa.Table) else frame.columns)


def by_role(frame: Any) -> dict[str, Any]:
    """Return the frame's column names, by their singular in lower case."""
    return {folded(str(name)).removesuffix("s"): name for name in column_names(frame)}


def _require_order(column: Any, orders: _Orders, path: tuple[str, ...]) -> None:
    """Refuse a column whose index is another's, reordered. fhat matches by position, and pandas by index.

    An index of other entries is added to the `orders`, unless both are shuffled draws from the same rows.
    """
    if not hasattr(column, "iloc") or any(column.index.equals(order) for order in orders.values()):
        return
    for field, order in orders.items():
        if (len(column.index), column.index.nlevels) != (len(order), order.nlevels):
            continue
        is_shared = column.index.isin(order)
        if is_shared.all():
            raise InputError(pointer(*path), say("index_reordered", field=field))
        are_shuffled = (
            index.is_unique and not index.is_monotonic_increasing for index in (column.index, order)
        )
        if is_shared.any() and all(are_shuffled):
            raise InputError(pointer(*path), say("index_reordered.other_rows", field=field))
    orders[".".join(map(str, path))] = column.index


def _field(value: Any, path: tuple[str, ...], classes: list[Any] | None) -> Any:
    if classes is not None and hasattr(value, "columns"):
        columns = list(map(_plain, _by_class(value, classes, path)))
        if all(isinstance(column, np.ndarray) and column.ndim == 1 for column in columns):
            value = np.stack(columns, axis=1)
        else:  # As objects, the cells stay what they are, and the checks name the first that is wrong.
            value = np.stack([np.fromiter(column, object) for column in columns], axis=1)
    value = _plain(value)
    if path[-1] not in _NAMING_CLASSES or getattr(value, "ndim", 1) != 2:
        return value
    if classes is None:
        return _plain(value[:, 0]) if value.shape[1] == 1 else value  # As a network with one output gives it.
    with within(pointer(*path)):
        return _class_lists(value, classes)


def _by_class(frame: Any, classes: list[Any], path: tuple[str, ...]) -> Iterator[Any]:
    """Yield the frame's column for each class, which is named after it with or without the role in front."""
    names = column_names(frame)
    finder = Finder(map(str, names))
    role = path[-1].removesuffix("s")
    for name in classes:
        places = [at for at in map(finder.find, (f"{role}_{name}", str(name))) if at is not None]
        if not places:
            raise InputError(pointer(*path), say("class_column_missing.frame", name=name))
        yield frame[names[places[0]]]


def _classes(value: Any) -> Any:
    """Return the classes' names, with True and False as 1 and 0, since such labels are read so."""
    names = _list(value)
    if not isinstance(names, list):
        return names
    return [int(name) if isinstance(name, bool) else name for name in names]


def _list(value: Any) -> Any:
    plain = _plain(value)
    return plain.tolist() if isinstance(plain, np.ndarray) else plain


def _plain(value: Any) -> Any:
    """Return a plain scalar, a list, or an array of numbers, with None or NaN for all that is missing."""
    if isinstance(value, tuple | range | list):
        return [None if _is_missing(item) else item for item in value]
    if hasattr(value, "toarray"):
        value = value.toarray()
    if not hasattr(value, "__array__"):
        return value
    if np.ma.is_masked(value):
        return value.tolist()
    array = np.asarray(value)
    if array.ndim == 0:
        # Through text, a float32 threshold of 0.7 stays 0.7.
        return float(str(array)) if array.dtype.kind == "f" else array.item()
    if array.dtype.kind in "mM":
        return array.astype(str).tolist()
    return _plain(array.tolist()) if array.dtype.kind in "OUT" and array.ndim == 1 else array


def _is_missing(item: Any) -> bool:
    return type(item).__name__ in ("NAType", "NaTType") or (isinstance(item, float) and item != item)


def _class_lists(matrix: Any, classes: list[Any]) -> list[Any]:
    """Return a 0/1 matrix with a column per class as each item's list of classes."""
    if matrix.shape[1] != len(classes):
        raise InputError("", say("class_columns", columns=matrix.shape[1], count=len(classes)))
    lists: list[Any] = []
    for at, row in enumerate(map(_plain, matrix.tolist())):
        if all(cell is None for cell in row):
            lists.append(None)
        elif all(cell in (0, 1) for cell in row):
            lists.append([name for name, cell in zip(classes, row, strict=True) if cell])
        else:
            raise entry_error(say("row_of_bits", row=row), at)
    return lists


def as_runs(runs: Any) -> Any:
    """Return a backtest's runs as plain dicts, from a data frame or from mappings."""
    if hasattr(runs, "columns"):
        names = column_names(runs)
        rows = zip(*(_list(runs[name]) for name in names), strict=True)
        runs = [dict(zip(names, row, strict=True)) for row in rows]
    if not isinstance(runs, Sequence) or not all(isinstance(run, Mapping) for run in runs):
        return runs
    return [dict(zip(run, _plain([_plain(value) for value in run.values()]), strict=True)) for run in runs]
