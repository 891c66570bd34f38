"""All the classes' scores in one cell: a list, a Spark vector, or a list of classes with their scores."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fhat.wire.answers import is_number
from fhat.wire.errors import InputError
from fhat.wire.formats.arrow import plain
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.formats.rows import cell_text
from fhat.wire.names import heading_key, name_key, tidy
from fhat.wire.tables.cells import check_length, expanded, is_text
from fhat.words import say

_PLAIN_LIST = re.compile(r"\[[^\[{]*\]")
_ENTRY = re.compile(r"[^\s,'\"\[\]]+")
"""An entry of a plain list, which NumPy writes with spaces and others with commas."""
_LIKE_CLASS_NAMES = re.compile(r"(.*[_.])?(display|class|label)_?names|(.*[_.])?classes")
_SPARK = {"type", "size", "indices", "values"}
_GLANCE = 100
"""The rows that show whether scores may be ranked."""
_SUM_TOLERANCE = 0.05
"""Rounded probabilities of all the classes may miss a sum of 1 by this much."""

_Readers: TypeAlias = dict[Any, Callable[[], Cells]]
"""The reader of each class's column, by the class's name or else by its position."""


def sum_to_one(columns: Iterable[NDArray[Any]]) -> bool:
    """Tell whether each row has the probabilities of classes that exclude each other."""
    return bool((np.abs(sum(columns) - 1) < _SUM_TOLERANCE).all())


def holds_vectors(grid: Grid, at: int) -> bool:
    """Tell whether the column holds lists or objects, going by its first cell."""
    if at in grid.vectors:
        return True
    if grid.types and pa.types.is_primitive(grid.types[at]):
        return False  # Spares a column of numbers a second reading.
    column = grid.column(at)
    return is_text(column) and (column[0].as_py() or "").lstrip().startswith(("[", "{"))


def _decoded(text: str) -> Any:
    if _PLAIN_LIST.fullmatch(text):
        return _ENTRY.findall(text)
    try:
        return json.loads(text)
    except ValueError:
        return ast.literal_eval(text)  # As pandas writes Python's objects.


def _by_class(text: str, grid: Grid) -> dict[Any, Any]:
    """Return a cell's scores, by their class's name or else by their position."""
    value = _decoded(text.strip())
    if isinstance(value, dict) and value.keys() == _SPARK:
        if value["indices"] is None:
            return dict(enumerate(value["values"]))
        grid.source.limits.check("max_categories", value["size"], "classes in a table")
        return dict.fromkeys(range(value["size"]), 0) | dict(
            zip(value["indices"], value["values"], strict=True)
        )
    if isinstance(value, list) and isinstance(value[0], dict):
        return {str(entry["label"]): entry["prob" if "prob" in entry else "score"] for entry in value}
    return value if isinstance(value, dict) else dict(enumerate(value))


def column_of_names(grid: Grid, at: int, labelled: Callable[[], set[str]]) -> int | None:
    """Return the column that names each row's scores, whose order may differ from row to row.

    `labelled` gives the keys of the words among the table's labels.
    """
    first = "" if at in grid.vectors else grid.column(at)[0].as_py()
    if "{" in first and not _is_spark(first):
        return None  # The scores have their names with them.
    is_ranked = partial(_is_ranked, grid, at, len(grid))
    for other, heading in enumerate(grid.names):
        key = heading_key(heading)
        is_named_so = _LIKE_CLASS_NAMES.fullmatch(key) and key not in grid.source.layout.chosen
        with nullcontext() if is_named_so else suppress(InputError):  # Any other column may be unreadable.
            may_number = _has_whole_numbers(grid, other) and _is_ranked(grid, at, _GLANCE)
            may_name = other != at and (is_named_so or may_number or other not in grid.vectors)
            is_list = may_name and holds_vectors(grid, other)
            if is_list and (is_named_so or _list_classes(_texts(grid, other), labelled, is_ranked)):
                return other
    return None


def _has_whole_numbers(grid: Grid, at: int) -> bool:
    return at in grid.vectors and bool(pa.types.is_integer(grid.types[at].value_type))


def _is_ranked(grid: Grid, at: int, count: int) -> bool:
    """Tell whether the scores of the first `count` rows all come highest first, as from a top k.

    Two may do so by chance, since one class may always be the likelier.
    """
    if at in grid.vectors:
        rows = grid.vectors[at]()[:count].to_pylist()
    else:
        rows = [_ENTRY.findall(text or "") for text in grid.column(at)[:count].to_pylist()]
    try:
        scores = np.array(rows, np.float64)
    except (ValueError, TypeError):
        return False
    return scores.ndim == 2 and scores.shape[1] > 2 and bool((np.diff(scores) <= 0).all())


def _is_spark(text: str) -> bool:
    return all(key in text for key in _SPARK)


def _texts(grid: Grid, at: int) -> list[str]:
    texts, source = expanded(grid, at), grid.source
    source.limits.check_slow_table(f"{source.name} {at}", texts.nbytes, "lists")
    return [text or "" for text in texts.to_pylist()]


def _list_classes(
    texts: Sequence[str], labelled: Callable[[], set[str]], is_ranked: Callable[[], bool]
) -> bool:
    """Tell whether every cell lists the same words, and either their order varies or labels have them too.

    Any other list that is the same in every row is likely one of tags. Different numbers name scores only
    if those are ranked, since otherwise they are likely the ranks.
    """
    try:
        orders = {tuple(_listed_names(text)) for text in set(texts)}
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return False
    names, *others = map(sorted, orders)
    if len(set(names)) < 2 or any(other != names for other in others):
        return False
    if all(map(is_number, names)):
        return bool(others) and len(set(names)) == len(names) and is_ranked()
    return bool(others) or not labelled().isdisjoint(map(name_key, names))


def _listed_names(text: str) -> list[str]:
    """Return the names in a list as JSON or Python writes it."""
    return list(map(str, ast.literal_eval(text.strip())))


def _entry_type(grid: Grid, at: int) -> Any:
    """Return the type of a list's entries. Narrow floats keep theirs, so 0.7 reaches the threshold 0.7."""
    kind = getattr(grid.types[at], "value_type", None) if grid.types else None
    return kind if kind in (pa.float32(), pa.float16()) else pa.string()


def _column(cells: list[bytes], kind: Any) -> Cells:
    if kind == pa.string():
        return pa.array(cells, kind)
    return pa.array([float(cell) if cell else None for cell in cells], pa.float32())


def _check_size(grid: Grid, classes: int) -> None:
    grid.source.limits.check("max_categories", classes, "classes in a table")
    grid.source.limits.check("max_rows", classes * len(grid), "scores in a table")


def _of_typed_lists(grid: Grid, at: int) -> _Readers | None:
    """Return the readers of typed lists, or None if those differ in length or some are missing."""
    lists = grid.vectors[at]()
    shortest, longest = (length.as_py() for length in pc.min_max(pc.list_value_length(lists)).values())
    if lists.null_count or not 0 < shortest == longest:
        return None
    _check_size(grid, longest)
    scores = plain(lists.flatten())
    return {place: partial(_every, scores, place, longest) for place in range(longest)}


def _every(scores: Cells, first: int, step: int) -> Cells:
    return scores.take(np.arange(first, len(scores), step))


def _of_texts(grid: Grid, at: int, names_at: int | None) -> _Readers:
    """Return the readers of cells that are written out, and raise at the first that is not as the others."""
    columns: dict[Any, list[bytes]] = {}
    row_names = None if names_at is None else _texts(grid, names_at)
    for row, text in enumerate(_texts(grid, at)):
        try:
            scores = _by_class(text, grid)
            if row_names and list(scores) == list(range(len(scores))):
                scores = dict(zip(_listed_names(row_names[row]), scores.values(), strict=True))
        except InputError:
            raise
        except (ValueError, SyntaxError, LookupError, TypeError, RecursionError, MemoryError):
            raise grid.error(say("not_a_vector", text=text), row, at) from None
        if not row:
            _check_size(grid, len(scores))
            columns = {name: [] for name in scores}
        if scores.keys() != columns.keys():
            raise grid.error(
                say("vectors_differ", scores=scores, place=grid.place(0), columns=columns), row, at
            )
        for name, score in scores.items():
            columns[name].append(cell_text(score))
    return {name: partial(_column, cells, _entry_type(grid, at)) for name, cells in columns.items()}


def spread(grid: Grid, at: int, classes: Sequence[str], names_at: int | None) -> tuple[Grid, dict[str, int]]:
    """Return the grid with a further column for each class, and where those are.

    `classes` name a list's positions, unless the column `names_at` does so row by row.
    """
    is_typed = at in grid.vectors and names_at is None
    columns = (_of_typed_lists(grid, at) if is_typed else None) or _of_texts(grid, at, names_at)
    names = [tidy(str(name)) for name in columns]
    check_length(grid, at, max(map(len, names), default=0))
    if classes and list(columns) == list(range(len(columns))):
        if len(classes) != len(names):
            raise grid.error(say("vector_length", count=len(names), classes=len(classes)), None, at)
        names = list(map(tidy, classes))
    readers: list[Callable[[], Cells]] = [partial(grid.column, place) for place in range(len(grid.names))]
    readers += columns.values()
    headings = [*grid.names, *(f"{grid.names[at]}[{name}]" for name in names)]
    types = [*grid.types, *[_entry_type(grid, at)] * len(names)] if grid.types else ()
    wider = replace(grid, names=headings, column=lambda place: readers[place](), types=types)
    return wider, {name: len(grid.names) + place for place, name in enumerate(names)}
